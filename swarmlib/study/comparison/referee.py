"""One run of a comparison. Every entrant meets the same referee, which counts, stops it and keeps its curve."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...optimize import Problem, Walls, minimize
from ...threads import one_thread
from ..one_run import is_optimizer, timed
from ..sharing import shared
from ..user_code import described
from .suites import for_run

LOCAL = "local"  # stands for a clustering problem's own local method
CHECKPOINTS = 120  # of a curve, spaced evenly in the logarithm


@dataclass(frozen=True)
class Rules:
    max_evals: int
    pop_size: int
    walls: Walls


class BudgetSpent(BaseException):
    """Not an Exception, which a solver might catch and ignore."""


class Referee:
    """The objective as an entrant sees it."""

    def __init__(self, problem: Problem, budget: int) -> None:
        self.problem, self.values, self.count = problem, np.empty(budget), 0
        self.best_x, self.lowest = problem.bounds.mean(axis=1), np.inf

    def __call__(self, x: ArrayLike) -> Any:
        """For a solver: one point, or an (n, d) array. A point outside the box is scored at the wall."""
        points, (low, high) = np.asarray(x, dtype=float), self.problem.bounds.T
        if points.ndim not in (1, 2) or points.shape[-1] != len(low):
            raise ValueError(
                f"func takes a point of {len(low)} numbers, or rows of such; got {points.shape}."
            )
        inside = np.fmin(np.fmax(points, low), high).reshape(-1, len(low))
        values = self.score(inside) if len(inside) else np.empty(0)
        return values if points.ndim == 2 else float(values[0])

    def score(self, batch: np.ndarray) -> np.ndarray:
        """For points that are in the box."""
        if (room := len(self.values) - self.count) < len(batch):
            if room:
                self.score(batch[:room])
            raise BudgetSpent
        values = self.values[self.count : self.count + len(batch)]
        values[:] = self.problem(batch)
        self.count += len(batch)
        if (lowest := np.fmin.reduce(values)) < self.lowest:
            self.best_x, self.lowest = batch[(values == lowest).argmax()].copy(), lowest
        return values.copy()

    def row(self) -> dict[str, Any]:
        if not np.isfinite(self.lowest):
            raise ValueError("It found no finite value." if self.count else "It evaluated nothing.")
        ticks = np.unique(
            np.geomspace(1, len(self.values), CHECKPOINTS).round().astype(int).clip(1, self.count)
        )
        curve = np.fmin.accumulate(np.fmin(self.values[: self.count], np.inf))[ticks - 1]
        curve -= getattr(self.problem.formula, "lowest", 0)  # only now: it would tell an entrant the optimum
        return {"objective": curve[-1], "history": curve, "history_evaluations": ticks, "model": self.best_x}


@contextmanager
def _seeded_globally(seed: int) -> Iterator[None]:
    """Much code draws from the global generators, and its runs should repeat too."""
    before = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])  # noqa: NPY002


def refereed(rules: Rules, entrant: Any, problem: Problem, seed: int, stop_at: int = 0) -> dict[str, Any]:
    """A run's row. One that raises has a `failure`, and counts as having found nothing."""
    referee = Referee(problem, stop_at or rules.max_evals)

    def play() -> dict[str, Any]:
        own: Any = (
            getattr(problem.formula, "restart_locally", None) if entrant == LOCAL else deepcopy(entrant)
        )
        try:
            if is_optimizer(own):
                limits: Any = {"max_evals": len(referee.values), "walls": rules.walls, "random_state": seed}
                minimize(
                    referee.score,
                    problem.bounds,
                    own,
                    getattr(own, "pop_size", rules.pop_size),
                    batched=True,
                    **limits,
                )
            else:
                own(referee, problem.bounds.copy(), rules.max_evals, seed)
        except (Exception, SystemExit, BudgetSpent):
            if referee.count < len(referee.values):  # else it is our stop, which a solver may have wrapped
                raise
        return referee.row()

    try:
        with one_thread(), _seeded_globally(seed):
            row = timed(play)
        row |= row["model"]
    except (Exception, SystemExit) as error:
        row = {"objective": np.inf, "history": np.array([np.inf]), "history_evaluations": np.array([1])}
        row |= {"failure": described(error)}
    return row | {"n_evaluations": referee.count}


def kept_run(rules: Rules, cache: Path | None, entrant: Any, problem: Problem, seed: int, run: int) -> dict:
    return shared(refereed, rules, entrant, for_run(problem, run), seed, lasting=cache)
