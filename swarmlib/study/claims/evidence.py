"""Checks of one method against its rivals, on each problem that a claim is about."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from .statistics import (
    TOO_FEW,
    Check,
    bootstrap,
    correlation,
    interval,
    rank_test,
    share,
    spread_test,
    too_few,
)


class Undecided(Exception):
    """Carries the verdict, `not run` or `untestable`, and the reason."""


class Evidence:
    """The runs that bear on a claim, and the problems that the claim is about."""

    def __init__(self, runs: pd.DataFrame, problems: Sequence[str]) -> None:
        self.runs, self.problems = runs, problems

    def on(self, *problems: str) -> "Evidence":
        return Evidence(self.runs, problems)

    def rows(self, method: str, problem: str) -> pd.DataFrame:
        rows = self.runs[(self.runs["method"] == method) & (self.runs["problem"] == problem)]
        if rows.empty:
            raise Undecided("not run", f"needs {method} on {problem}")
        return rows

    def values(self, method: str, problem: str, column: str = "objective") -> np.ndarray:
        return self.rows(method, problem)[column].to_numpy()

    def lower(self, method: str, rivals: Iterable[str], column: str = "objective") -> list[Check]:
        return self._against(method, rivals, column, rank_test)

    def higher(self, method: str, rivals: Iterable[str], column: str) -> list[Check]:
        return self._against(method, rivals, column, partial(rank_test, lower=False))

    def no_worse(
        self, method: str, rivals: Iterable[str], column: str = "objective", lower: bool = True
    ) -> list[Check]:
        """No rival is significantly better."""
        checks = self._against(method, rivals, column, partial(rank_test, lower=lower))
        return [replace(check, unless_significant=True) for check in checks]

    def steadier(self, method: str, rivals: Iterable[str], column: str = "objective") -> list[Check]:
        """A smaller standard deviation than each rival's."""
        return self._against(method, rivals, column, spread_test, f"sd of {column}")

    def share(self, method: str, what: str, condition: str, **limits: float) -> list[Check]:
        """The share of runs that meet a condition on their columns is `at_least` or `at_most` some limit."""
        met = {problem: self.rows(method, problem).eval(condition) for problem in self.problems}
        return [share(problem, f"{method} {what}", flags, **limits) for problem, flags in met.items()]

    def correlation(self, methods: Iterable[str], column: str, other: str) -> list[Check]:
        """Over the pooled runs of these methods, one column falls as the other rises."""
        pooled = {p: pd.concat([self.rows(method, p) for method in methods]) for p in self.problems}
        return [correlation(p, "rank correlation", rows[column], rows[other]) for p, rows in pooled.items()]

    def ratio(self, method: str, rival: str, column: str, at_most: float) -> list[Check]:
        """The ratio of the medians is at most a limit."""

        def of_medians(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
            return np.median(a, axis=axis) / np.maximum(np.median(b, axis=axis), 1e-9)

        checks = []
        for problem in self.problems:
            samples = [self.values(name, problem, column) for name in (method, rival)]
            found = bootstrap(of_medians, *samples)
            estimate = f"{column}, {method} / {rival} = {interval(*found)}; limit {at_most:.3g}"
            checks.append(TOO_FEW if too_few(*samples) else Check(problem, found[0] <= at_most, estimate))
        return checks

    def gain(self, method: str, rival: str, column: str, claimed: Sequence[float]) -> list[Check]:
        """The relative gain in the mean is above zero and, within our interval, reaches each problem's figure."""

        def relative(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
            return 100 * (a.mean(axis=axis) / b.mean(axis=axis) - 1)

        checks = []
        for problem, figure in zip(self.problems, claimed):
            samples = [self.values(name, problem, column) for name in (method, rival)]
            value, low, high = bootstrap(relative, *samples)
            ours = f"{column} gain over {rival} {value:+.1f}% [{low:+.1f}, {high:+.1f}]"
            check = Check(problem, low > 0 and high >= figure, f"{ours}; paper {figure:+.1f}%")
            checks.append(TOO_FEW if too_few(*samples) else check)
        return checks

    def _against(
        self, method: str, rivals: Iterable[str], column: str, test: Callable[..., Check], what: str = ""
    ) -> list[Check]:
        checks = []
        for problem, rival in product(self.problems, rivals):
            samples = [self.values(name, problem, column) for name in (method, rival)]
            checks.append(test(problem, f"{what or column}, {method} − {rival}", *samples))
        return checks
