"""Finding a notebook, ours by its name or anyone's by its path, and reading it without running it."""

import json
import re
from pathlib import Path
from typing import Any

from ..paths import ROOT
from .parameters import Parameters
from .sources import imported_from

NOTEBOOKS = ROOT / "notebooks"


def shipped() -> dict[str, Path]:
    """Our notebooks, by their file names without the number."""
    return {path.stem[3:]: path for path in sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))}


def papers() -> list[str]:
    """Those of our notebooks that quote verdicts."""
    return [name for name, path in shipped().items() if b"<!-- verdicts -->" in path.read_bytes()]


def marked(marker: str) -> re.Pattern[str]:
    """The part of a Markdown text from <!-- marker --> to <!-- /marker -->."""
    return re.compile(f"<!-- {marker} -->.*?<!-- /{marker} -->", re.DOTALL)


def tagged(cell: dict[str, Any], *tags: str) -> bool:
    return any(tag in cell["metadata"].get("tags", []) for tag in tags)


class Notebook:
    """`name` names its results folder, and `content` is the file as it was when this was made."""

    def __init__(self, given: str | Path) -> None:
        ours = shipped()
        self.path = ours.get(str(given)) or Path(given).expanduser()
        if self.path.suffix != ".ipynb" or not self.path.is_file():
            raise ValueError(
                f"There is no notebook {str(given)!r}. Give a path, or one of {', '.join(ours)}."
            )
        own = self.path.stem + "_own" * (self.path.stem in ours)  # a copy must not replace our results
        self.name = next((name for name, path in ours.items() if path.samefile(self.path)), own)
        self.content = self.path.read_bytes()
        try:
            cells = [cell for cell in json.loads(self.content)["cells"] if cell["cell_type"] == "code"]
        except (ValueError, KeyError, TypeError):
            raise ValueError(f"{given} is not a Jupyter notebook.") from None
        self.code = ["".join(cell["source"]) for cell in cells]
        self.parameters = Parameters(
            next(("".join(c["source"]) for c in cells if tagged(c, "parameters")), "")
        )
        self.modules = imported_from(self.path.parent, *self.code)  # they travel with it
        if "output_dir" not in self.parameters.defaults:
            raise ValueError(f"{given} needs a cell tagged 'parameters' that sets output_dir = None.")

    @property
    def own_files(self) -> dict[str, list[str]]:
        """`datasets`, if its default names files. As in JupyterLab, those lie beside the notebook."""
        named = self.parameters.defaults.get("datasets") or []
        found = [str(self.path.parent / Path(n).expanduser()) if Path(n).suffix else n for n in named]
        return {"datasets": found} if found != named else {}
