"""Writing a results folder: whole or not at all, and never over a file that is not ours."""

import json
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

FORMAT_VERSION = 1
RECORD = "run.json"  # written last, so a folder that has it is whole
MANIFEST = ".swarmlib-files.json"  # the name and size of every file that we wrote
STAGING = ".swarmlib-staging"
SHARED_RUNS = "SWARMLIB_SHARED_RUNS"  # the variable that tells a kernel where its sweep keeps those
PROGRESS = "SWARMLIB_PROGRESS"  # the one that tells it that a command passes its bars on
VERDICTS = ("reproduced", "partly", "not reproduced", "inconclusive", "untestable", "not run")
_SIGNED_NUMBER = re.compile(r"[+-][$€£¥]?[\d.,]*([eE][+-]?\d+)?%?")


def manifest(folder: Path) -> dict[str, int]:
    if not (folder / MANIFEST).is_file():
        return {}
    listed = json.loads((folder / MANIFEST).read_bytes())
    return {name: size for name, size in listed.items() if _stays_inside(name)}


def _stays_inside(name: str) -> bool:
    anchored = os.path.isabs(name) or os.path.splitdrive(name)[0]
    return not anchored and ".." not in name.replace("\\", "/").split("/")


def is_whole(folder: Path) -> bool:
    try:
        sizes = manifest(folder)
        return RECORD in sizes and all(os.path.getsize(f"{folder}/{n}") == s for n, s in sizes.items())
    except (OSError, ValueError):
        return False


def read_record(folder: Path, name: str = RECORD) -> dict:
    record = json.loads((folder / name).read_bytes())
    if record.get("format_version", 0) > FORMAT_VERSION:
        raise ValueError(f"{folder} was written by a newer swarmlib (format {record['format_version']}).")
    return record


def as_json(value: object) -> bytes:
    return json.dumps(value, indent=1, ensure_ascii=False).encode()


def as_text(cell: object) -> object:
    """Keep a spreadsheet from running text as a formula. Numbers keep their sign."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky and not _SIGNED_NUMBER.fullmatch(str(cell)) else cell


def check_kind(folder: Path, kind: str) -> None:
    """Fail if the folder holds results of another kind, which writing would replace."""
    ours, found = manifest(folder), kind
    if "index.html" in ours:
        found = "reproduce"
    elif "readings.json" in ours:
        found = "readings"
    elif "sweep.json" in ours and (folder / "sweep.json").exists():
        found = f"a sweep of {read_record(folder, 'sweep.json')['notebook']}"
    elif RECORD in ours and (folder / RECORD).exists():
        found = read_record(folder)["notebook"]
    if found != kind:
        raise FileExistsError(f"{folder} holds the results of {found}. Choose another folder.")


def check_free(folder: Path, names: Iterable[str]) -> None:
    """Fail unless the folder can be made and none of `names` in it is someone else's."""
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise PermissionError(f"{folder} is not writable.")
    ours = manifest(folder)
    for name in names:
        if name not in ours and os.path.lexists(folder / name):
            raise FileExistsError(
                f"{folder / name} was not written by swarmlib. Move it, or choose another folder."
            )


def check_results_folder(folder: Path, notebook: str, *more_names: str) -> None:
    """Fail before a notebook runs if its results, and `more_names` beside them, could not be written."""
    check_kind(folder, notebook)
    check_free(folder, ["runs.csv", "curves.csv", "claims.csv", RECORD, *more_names])


def write_folder(folder: Path, files: dict[str, bytes], keep_others: bool = False) -> None:
    """Put `files` into the folder, and remove our earlier files unless `keep_others`.

    Everything reaches the disk under other names first, so a failure or a full disk leaves the old results.
    """
    check_free(folder, files)
    old, staging = manifest(folder), folder / STAGING
    sizes = {name: len(content) for name, content in files.items()}
    moves = [(MANIFEST, as_json(old | sizes)), *sorted(files.items(), key=lambda file: file[0] == RECORD)]
    if not keep_others:
        moves.append((MANIFEST, as_json(sizes)))
    staging.mkdir(exist_ok=True)
    try:
        for number, (name, content) in enumerate(moves):
            (folder / name).parent.mkdir(exist_ok=True)
            with open(staging / str(number), "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for name in ({RECORD} & set(sizes)) | (set() if keep_others else set(old) - set(sizes)):
            (folder / name).unlink(missing_ok=True)
        for number, (name, _) in enumerate(moves):
            os.replace(staging / str(number), folder / name)
    finally:
        shutil.rmtree(staging)
