"""Trying a student's function on small examples that were worked by hand."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class WrongAnswer(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this, and not our code, which may give the answer away."""
        return [f"Not yet. {self}"]


def require(condition: Any, hint: str) -> None:
    if not condition:
        raise WrongAnswer(hint)


class Example(NamedTuple):
    arguments: tuple[Any, ...]
    right: Any
    slips: dict[str, Any] = {}  # a hint, and the wrong result that calls for it


def by_examples(*examples: Example) -> Callable[[Any], None]:
    def check(function: Any) -> None:
        require(callable(function), "Give the function itself, without brackets after its name.")
        for arguments, right, slips in examples:
            got = function(*(np.array(a) if isinstance(a, list) else a for a in arguments))
            require(got is not None, "Your function returns nothing. Does it end with `return`?")
            hint = next((hint for hint, wrong in slips.items() if _same(got, wrong)), "Work it out by hand.")
            asked = ", ".join(map(str, arguments))
            require(_same(got, right), f"For ({asked}) yours gives {got}, not {np.round(right, 4)}. {hint}")

    return check


def _same(got: Any, expected: Any) -> bool:
    try:
        got = np.squeeze(np.asarray(got, dtype=float))
    except (TypeError, ValueError):
        return False
    return got.shape == np.shape(expected) and np.allclose(got, expected, rtol=1e-3, atol=1e-9)
