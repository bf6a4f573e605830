"""The one way in which kernels are compiled.

Two rules hold for every kernel:

- It calls only kernels of its own file, because Numba's cache does not notice changes in other files.
- It is compiled without `fastmath`, so its sums keep their order whatever vector instructions there are.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache


class _Cache(FunctionCache):
    def load_overload(self, *arguments: Any) -> Any:
        """A full disk or a killed job can leave a file cut short. Then the kernel is compiled again."""
        try:
            return super().load_overload(*arguments)
        except (EOFError, pickle.UnpicklingError):
            with suppress(OSError):
                self.flush()

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # it works all the same
            super().save_overload(*arguments)


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    kernel = njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # a read-only installation with no home folder has nowhere to keep a cache
        kernel._cache = _Cache(function)  # type: ignore[attr-defined]
    return kernel
