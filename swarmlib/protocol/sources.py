"""What the name of a data set stands for: a bundled table, a notebook's own, or a user's file."""

import os
from collections.abc import Container
from pathlib import Path
from typing import Literal, NamedTuple

from ..paths import ROOT

DATA = ROOT / "data"
BUNDLED = ("iris", "wine", "glass", "zoo", "seeds", "wdbc", "control_charts")
MAX_FILE_BYTES = 250_000_000  # of a table; a million rows of twenty numbers take about 200 MB


class Source(NamedTuple):
    kind: Literal["bundled", "generated", "file"]
    name: str  # as tables show it
    address: str  # finds it again from any folder


def find_source(given: str | os.PathLike, generated: Container[str] = ()) -> Source:
    """A `Path` is always a file. `generated` names the data sets that a notebook makes itself."""
    if isinstance(given, str) and given.lower() in BUNDLED:
        return Source("bundled", given.lower(), given.lower())
    if given in generated:
        return Source("generated", str(given), str(given))
    if not (path := Path(given).expanduser()).is_file():
        what = f"{str(given)!r} is neither a file nor a bundled data set ({', '.join(BUNDLED)})"
        raise ValueError(f"{what}: there is no file at {path.absolute()}.")
    return Source("file", path.name + " (file)" * (path.name.lower() in BUNDLED), os.path.abspath(path))
