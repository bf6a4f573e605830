"""What a name stands for: a bundled table, a notebook's own, a user's file, or something in their code."""

import os
import re
from collections.abc import Container
from pathlib import Path
from typing import Literal, NamedTuple

from ..paths import ROOT

DATA = ROOT / "data"
BUNDLED = ("iris", "wine", "glass", "zoo", "seeds", "wdbc", "control_charts", "cancer", "cmc", "ecoli")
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


class Code(NamedTuple):
    path: Path
    name: str

    def __str__(self) -> str:
        return f"{self.path}:{self.name}"


def find_code(given: object) -> Code | None:
    """What FILE.py:NAME refers to, if `given` has that form."""
    if not isinstance(given, str) or not (
        parts := re.fullmatch(r"(.+\.py)(?::+(.*))?", given, re.IGNORECASE)
    ):
        return None
    if not (path := Path(os.path.abspath(Path(parts[1]).expanduser()))).is_file():
        raise ValueError(f"There is no file {parts[1]!r}: looked at {path}.")
    if not parts[2]:
        raise ValueError(f"Say which class or function of {parts[1]} is meant, as in {parts[1]}:NAME.")
    return Code(path, parts[2])


def imported_from(folder: Path, *code: str) -> dict[str, bytes]:
    """The Python files and packages in a folder that the code imports, directly or not."""
    found, unread = {}, list(code)
    while unread:
        for name in re.findall(r"\w+", " ".join(re.findall(r"(?m)^\s*(?:from|import) .*", unread.pop()))):
            package = [] if name == __name__.split(".")[0] else sorted((folder / name).rglob("*.py"))
            for path in [folder / f"{name}.py", *package]:
                if path.is_file() and (relative := path.relative_to(folder).as_posix()) not in found:
                    found[relative] = path.read_bytes()
                    unread.append(found[relative].decode(errors="replace"))
    return found
