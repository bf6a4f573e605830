"""The one way in which kernels are compiled.

Two rules hold for every kernel:

- It calls only kernels of its own file, because Numba's cache does not notice changes in other files.
- It is compiled without `fastmath`, so its sums keep their order and every processor gets the same bits.
"""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    try:
        return njit(function, nogil=True, error_model="numpy", cache=True)
    except RuntimeError:  # a read-only installation with no home folder has nowhere to keep a cache
        return njit(function, nogil=True, error_model="numpy")
