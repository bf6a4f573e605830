"""Where `data/` and `notebooks/` lie: inside the package when installed, beside it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
ROOT = PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent
