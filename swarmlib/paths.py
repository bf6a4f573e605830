"""Where the data and notebooks lie: inside the package when installed, beside it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
ROOT = PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent
DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"
BUNDLED = ("iris", "wine", "glass", "zoo", "seeds", "wdbc", "control_charts")
PAPERS = ("rmfo_kmeans", "ikh_kmeans", "fafcm", "faap", "mmpa_gmm")
MAX_FILE_BYTES = 250_000_000  # of a table; a million rows of twenty numbers take about 200 MB


def notebook_path(name: str) -> Path:
    """Find a notebook by its file name without the number, such as "fafcm"."""
    paths = {path.stem[3:]: path for path in sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))}
    if name not in paths:
        raise ValueError(f"There is no notebook {name!r}. Choose from {', '.join(paths)}.")
    return paths[name]
