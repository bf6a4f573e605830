"""Writing a results folder: whole or not at all, and never over a file that the user made or changed."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

FORMAT_VERSION = 2
RECORD = "run.json"  # written last, so a folder that has it is whole
MANIFEST = ".swarmlib-files.json"  # the name and size of every file that we wrote
DIGESTS = ".swarmlib-digests.json"  # and what each may hold, if nobody has changed it
STAGING = ".swarmlib-staging"
SHARED_RUNS = "SWARMLIB_SHARED_RUNS"  # the variable that tells a kernel where its sweep keeps those
PROGRESS = "SWARMLIB_PROGRESS"  # the one that tells it that a command passes its bars on
VERDICTS = ("reproduced", "partly", "not reproduced", "inconclusive", "untestable", "not run")
_UNIT = r"(?:\s?[$€£¥₹₩₽%]\s?)?"
_SIGNED_NUMBER = re.compile(rf"\s*[+-]{_UNIT}(?:[\d.,]|(?<=\d)[\s'’]\d{{3}})*(?:[eE][+-]?\d+)?{_UNIT}\s*")


def manifest(folder: Path) -> dict[str, int]:
    if not (folder / MANIFEST).is_file():
        return {}
    listed = json.loads((folder / MANIFEST).read_bytes())
    return {name: size for name, size in listed.items() if _stays_inside(name)}


def _stays_inside(name: str) -> bool:
    anchored = os.path.isabs(name) or os.path.splitdrive(name)[0]
    return not anchored and ".." not in name.replace("\\", "/").split("/")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _digests(folder: Path) -> dict[str, list[str]]:
    return json.loads((folder / DIGESTS).read_bytes()) if (folder / DIGESTS).is_file() else {}


def changed(folder: Path, names: Iterable[str] | None = None) -> list[str]:
    """Those of our files that someone has changed since we wrote them. An emptied one holds nobody's work."""
    sizes, digests = manifest(folder), _digests(folder)

    def differs(name: str) -> bool:
        if not (path := folder / name).is_file() or not (now := path.stat()).st_size:
            return False
        if name in digests:
            return _digest(path.read_bytes()) not in digests[name]
        # The first release kept no digests.
        return now.st_size != sizes[name] or now.st_mtime > (folder / MANIFEST).stat().st_mtime + 2

    return [name for name in (sizes if names is None else names) if name in sizes and differs(name)]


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


def guarded(cell: object) -> object:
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
    ours, names = manifest(folder), list(names)
    faults = [
        f"{folder / n} was not written by swarmlib"
        for n in names
        if n not in ours and os.path.lexists(folder / n)
    ]
    for fault in faults + [
        f"{folder / name} was changed since swarmlib wrote it" for name in changed(folder, names)
    ]:
        raise FileExistsError(f"{fault}. Move it, or choose another folder.")


def check_results_folder(folder: Path, notebook: str, *more_names: str) -> None:
    """Fail before a notebook runs if its results, or `more_names` beside them, could not be written."""
    check_kind(folder, notebook)
    check_free(folder, ["runs.csv", "curves.csv", "claims.csv", RECORD, *more_names])


def write_folder(folder: Path, files: dict[str, bytes], keep_others: bool = False) -> None:
    """Put `files` into the folder and, unless `keep_others`, remove our earlier ones that nobody has changed.

    Everything reaches the disk under other names first, and a failure puts the old results back.
    """
    check_free(folder, files)
    old, digests = manifest(folder), _digests(folder)
    sizes = {name: len(content) for name, content in files.items()}
    new = {name: [_digest(content)] for name, content in files.items()}
    stale = set() if keep_others else set(old) - set(files) - set(changed(folder, set(old) - set(files)))
    # In case we are killed midway, both the old content and the new first count as ours.
    now = {name: _digest((folder / name).read_bytes()) for name in files if (folder / name).is_file()}
    either = digests | new | {name: [*new[name], digest] for name, digest in now.items()}
    steps: list[tuple[str, bytes | None]] = [(DIGESTS, as_json(either)), (MANIFEST, as_json(old | sizes))]
    steps += [(name, None) for name in {RECORD} & set(files) | stale]
    steps += sorted(files.items(), key=lambda file: file[0] == RECORD)
    steps.append((DIGESTS, as_json(digests | new if keep_others else new)))
    steps += [] if keep_others else [(MANIFEST, as_json(sizes))]
    (staging := folder / STAGING).mkdir(exist_ok=True)
    try:
        _carry_out(folder, staging, steps)
    finally:
        shutil.rmtree(staging)


def _carry_out(folder: Path, staging: Path, steps: list[tuple[str, bytes | None]]) -> None:
    """Write or, for None, remove each file in turn. If one fails, such as one that Excel has open, undo all."""
    backups = {name: staging / f"old {number}" for number, (name, _) in enumerate(steps)}
    for name, backup in backups.items():
        (folder / name).parent.mkdir(exist_ok=True)
        if (folder / name).is_file():
            shutil.copy2(folder / name, backup)
    for number, (_, content) in enumerate(steps):
        if content is not None:
            with open(staging / str(number), "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
    touched: dict[str, None] = {}
    try:
        for number, (name, content) in enumerate(steps):
            if content is None:
                (folder / name).unlink(missing_ok=True)
            else:
                os.replace(staging / str(number), folder / name)
            touched[name] = None
    except BaseException as error:
        with suppress(OSError):  # the record comes back only after all that it vouches for
            for done in sorted(touched, key=lambda name: (name in (MANIFEST, DIGESTS), name == RECORD)):
                if backups[done].exists():
                    os.replace(backups[done], folder / done)
                else:
                    (folder / done).unlink(missing_ok=True)
        if isinstance(error, PermissionError):
            raise PermissionError(
                f"{folder / name} cannot be replaced. Close it in any other program."
            ) from error
        raise
