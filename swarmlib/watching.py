"""Whether a person is waiting for this process."""

import os
import sys

from .protocol.results import PROGRESS


def someone_is_watching() -> bool:
    """True at a terminal or in JupyterLab; false under papermill and nbval, which would store the bar."""
    if os.environ.get(PROGRESS):
        return True
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        return bool(shell.kernel.get_parent().get("content", {}).get("allow_stdin"))  # type: ignore[union-attr]
    return sys.stderr.isatty()
