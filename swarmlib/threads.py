"""Keeping the numerical libraries to one thread."""

from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


def one_thread() -> Any:
    """That gives the same sums in the same order, however many workers there are."""
    return _pools().limit(limits=1)


@cache
def _pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (these load their libraries, so that the controller finds them)
    import sklearn  # noqa: F401

    return ThreadpoolController()
