"""Within a sweep, a run that several points have in common is computed once."""

import hashlib
import io
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

from ..protocol.results import SHARED_RUNS

WORTH_KEEPING = 0.005  # seconds
# A user's own class or function may read a notebook's parameters, which its name would not tell.
SELF_CONTAINED = {"swarmlib", "sklearn", "numpy", "scipy", *sys.stdlib_module_names}


class _Fingerprint(pickle.Pickler):
    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, type | FunctionType) and part.__module__.split(".")[0] not in SELF_CONTAINED:
            raise pickle.PicklingError(f"{part} is a user's own.")
        return NotImplemented


def shared(run: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
    """`run(*arguments)`, or its result from another point. The sweep names the folder, and empties it."""
    if not (folder := os.environ.get(SHARED_RUNS)):
        return run(*arguments)
    pickler = _Fingerprint(content := io.BytesIO())
    pickler.fast = True  # equal values then give equal bytes, whether or not they are one object
    try:
        pickler.dump((run, arguments))
    except (pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError):
        return run(*arguments)
    path = Path(folder, hashlib.sha256(content.getvalue()).hexdigest())
    with suppress(OSError, EOFError, pickle.UnpicklingError):  # not there, or not whole yet
        os.utime(path)
        return pickle.loads(path.read_bytes())
    result = run(*arguments)
    if result["seconds"] > WORTH_KEEPING:
        with suppress(OSError, pickle.PicklingError, AttributeError), open(path, "xb") as file:
            pickle.dump(result, file)
    return result
