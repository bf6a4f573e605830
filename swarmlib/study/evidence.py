"""Checks of one method against its rivals, on each problem that a claim is about."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .checks import TOO_FEW, Check, bootstrap, compare, compare_spread, interval, share, too_few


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
        return self._against(method, rivals, column, compare)

    def higher(self, method: str, rivals: Iterable[str], column: str) -> list[Check]:
        return self._against(method, rivals, column, partial(compare, lower=False))

    def no_worse(
        self, method: str, rivals: Iterable[str], column: str = "objective", lower: bool = True
    ) -> list[Check]:
        """No rival is significantly better."""
        checks = self._against(method, rivals, column, partial(compare, lower=lower))
        return [replace(check, unless_significant=True) for check in checks]

    def steadier(self, method: str, rivals: Iterable[str], column: str = "objective") -> list[Check]:
        """A smaller standard deviation than each rival's."""
        return self._against(method, rivals, column, compare_spread, f"sd of {column}")

    def share(
        self, method: str, what: str, test: Callable[[Any], Any], column: str = "objective", **limits: float
    ) -> list[Check]:
        """The share of runs whose `column` passes `test` is `at_least` or `at_most` some limit."""
        return [
            share(p, f"{method} {what}", test(self.values(method, p, column)), **limits)
            for p in self.problems
        ]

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

    def gain(self, method: str, rival: str, column: str, problem: str, claimed: float) -> list[Check]:
        """The relative gain in the mean reaches the paper's figure, within our interval, and is above zero."""

        def relative(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
            return 100 * (a.mean(axis=axis) / b.mean(axis=axis) - 1)

        samples = [self.values(name, problem, column) for name in (method, rival)]
        if too_few(*samples):
            return [TOO_FEW]
        value, low, high = bootstrap(relative, *samples)
        estimate = (
            f"{column} gain over {rival} {value:+.1f}% [{low:+.1f}, {high:+.1f}]; paper {claimed:+.1f}%"
        )
        return [Check(problem, bool(low > 0 and high >= claimed), estimate)]

    def _against(
        self, method: str, rivals: Iterable[str], column: str, test: Callable[..., Check], what: str = ""
    ) -> list[Check]:
        pairs = [(problem, rival) for problem in self.problems for rival in list(rivals)]
        return [
            test(
                problem,
                f"{what or column}, {method} − {rival}",
                *(self.values(m, problem, column) for m in (method, rival)),
            )
            for problem, rival in pairs
        ]
