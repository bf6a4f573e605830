"""Naming things by their content, and keeping a folder of such things small."""

import hashlib
import re
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions, version
from pathlib import Path

from ..paths import PACKAGE
from .sources import BUNDLED, DATA

NUMERICAL = ("numpy", "scipy", "scikit-learn", "numba", "cma", "ioh")  # their versions change results


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:16]


def library_digest() -> str:
    """Of the code and the bundled data, whichever line ends they were checked out with."""
    files = [*sorted(PACKAGE.rglob("*.py"), key=Path.as_posix), *(DATA / f"{name}.csv" for name in BUNDLED)]
    return digest(*(path.read_bytes().replace(b"\r\n", b"\n") for path in files))


def software() -> dict[str, str]:
    """All the code that a result rests on."""
    return {"swarmlib": library_digest()} | {name: version(name) for name in NUMERICAL}


@cache
def installed() -> dict[str, str]:
    """Every package's version. Of two copies, Python imports the first."""
    found = [package.metadata for package in distributions()][::-1]
    return dict(
        sorted({re.sub("[_.]", "-", p["Name"].lower()): p["Version"] for p in found if "Name" in p}.items())
    )


def make_room(folder: Path, most_bytes: int) -> None:
    """Make the folder, or drop from it the files that were used longest ago."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileNotFoundError):  # another thread is at it
        files, total = {path: path.stat() for path in folder.iterdir()}, 0
        for path in sorted(files, key=lambda path: -files[path].st_mtime):
            if (total := total + files[path].st_size) > most_bytes:
                path.unlink()
