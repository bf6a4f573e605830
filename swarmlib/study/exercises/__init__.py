"""The checks that students call. A wrong answer raises `WrongAnswer`, with a hint where we know the slip."""

from typing import Any

from ..text import say
from .examples import WrongAnswer
from .lesson import LESSON
from .papers import PAPERS

CHECKS = {"swarms_by_example": LESSON} | PAPERS


def check(notebook: str, number: int, *answer: Any) -> None:
    if number not in range(1, len(own := CHECKS.get(notebook, [])) + 1):
        raise ValueError(f"{notebook} has {len(own)} exercises, counted from 1; got {number!r}.")
    if not answer:
        raise WrongAnswer(f"Give your answer after the number, as in check({number}, answer).")
    own[number - 1](*answer)
    say(f"✓ Your answer to exercise {number} is right.")
