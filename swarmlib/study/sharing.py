"""Computing a run only once: within a sweep and, for a comparison's rivals, from one day to the next."""

import hashlib
import io
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

from platformdirs import user_cache_path

from ..protocol.fingerprints import make_room, software
from ..protocol.results import SHARED_RUNS

WORTH_KEEPING = 0.005  # seconds
MAX_CACHE_BYTES = 200_000_000
# A user's own class or function may read a notebook's parameters, which its name would not tell.
SELF_CONTAINED = {"swarmlib", "sklearn", "numpy", "scipy", *sys.stdlib_module_names}
_software = cache(software)


class _Fingerprint(pickle.Pickler):
    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, type | FunctionType) and part.__module__.split(".")[0] not in SELF_CONTAINED:
            raise pickle.PicklingError(f"{part} is a user's own.")
        return NotImplemented


def lasting_cache() -> Path | None:
    """The user's folder of kept runs, unless it is turned off or cannot be written."""
    if not (home := os.environ.get("SWARMLIB_CACHE", user_cache_path("swarmlib", False))):
        return None
    try:
        make_room(folder := Path(home).expanduser().absolute() / "swarmlib-runs", MAX_CACHE_BYTES)
    except OSError:
        return None
    return folder


def shared(
    run: Callable[..., dict[str, Any]], *arguments: Any, lasting: Path | None = None
) -> dict[str, Any]:
    """`run(*arguments)`, or its kept result. Unless it is `lasting`, a sweep names the folder, and empties it."""
    if not (folder := lasting or os.environ.get(SHARED_RUNS)):
        return run(*arguments)
    pickler = _Fingerprint(content := io.BytesIO())
    pickler.fast = True  # equal values then give equal bytes, whether or not they are one object
    try:
        pickler.dump((run, arguments, lasting and _software()))
    except (pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError):
        return run(*arguments)
    path = Path(folder, hashlib.sha256(content.getvalue()).hexdigest())
    with suppress(OSError, EOFError, pickle.UnpicklingError):  # not there, or not whole yet
        os.utime(path)
        return pickle.loads(path.read_bytes())
    result = run(*arguments)
    if (lasting or result["seconds"] > WORTH_KEEPING) and "failure" not in result:
        with suppress(OSError, pickle.PicklingError, AttributeError):
            path.write_bytes(pickle.dumps(result))
    return result
