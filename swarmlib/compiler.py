"""The one way in which kernels are compiled.

Two rules hold for every kernel:

- It calls only kernels of its own file, because Numba's cache does not notice changes in other files.
- It is compiled without `fastmath`, so its sums keep their order whatever vector instructions there are.
"""

import logging
import multiprocessing
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache

from .watching import someone_is_watching

SILENCE = 1.0  # seconds of compiling, after which the user is told


class _Cache(FunctionCache):
    spent, since, told = 0.0, 0.0, False

    def load_overload(self, *arguments: Any) -> Any:
        """A full disk or a killed job can leave a file cut short. Then the kernel is compiled again."""
        _Cache.since = time.perf_counter()
        try:
            return super().load_overload(*arguments)
        except (EOFError, pickle.UnpicklingError):
            with suppress(OSError):
                self.flush()

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # it works all the same
            super().save_overload(*arguments)
        _Cache.spent, _Cache.since = _Cache.spent - _Cache.since + time.perf_counter(), time.perf_counter()
        if _Cache.spent > SILENCE and not _Cache.told:
            _Cache.told = True
            stored = "ipykernel" in sys.modules and not someone_is_watching()  # in an executed notebook
            if not (stored or multiprocessing.parent_process()):
                logging.getLogger("swarmlib").warning(
                    "swarmlib is compiling its kernels. This happens only once."
                )


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    kernel = njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # a read-only installation with no home folder has nowhere to keep a cache
        kernel._cache = _Cache(function)  # type: ignore[attr-defined]
    return kernel
