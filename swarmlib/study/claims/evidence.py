"""Checks of one method against its rivals, on each problem that a claim is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ...rounding import denoised
from ..curves import first_within
from . import statistics
from .statistics import Check, Estimate, deviation, mean

INDICES = ("accuracy", "purity", "RI", "ari", "nmi", "f_measure", "PC")  # compared by their difference


class Undecided(Exception):
    """Carries the verdict, `not run` or `untestable`, and the reason."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """The runs that bear on a claim, the problems that it is about, and how hard it is made to pass."""

    runs: pd.DataFrame
    problems: Sequence[str]
    thresholds: str = "usual"

    def bar(self, lenient: float, usual: float, strict: float) -> float:
        return {"lenient": lenient, "usual": usual, "strict": strict}[self.thresholds]

    @property
    def win(self) -> float:
        """The least lead that counts: about what a table of four digits shows."""
        return self.bar(0.0001, 0.001, 0.01)

    @property
    def tie(self) -> float:
        """How far a method may trail, and still be level."""
        return self.bar(0.05, 0.01, 0.001)

    def on(self, *problems: str) -> "Evidence":
        return replace(self, problems=problems)

    def rows(self, method: str, problem: str) -> pd.DataFrame:
        rows = self.runs[(self.runs["method"] == method) & (self.runs["problem"] == problem)]
        if rows.empty:
            raise Undecided("not run", f"needs {method} on {problem}")
        return rows

    def values(self, method: str, problem: str, column: str = "objective") -> np.ndarray:
        """A run whose objective is NaN has failed, so all else about it is unknown too."""
        rows = self.rows(method, problem)
        failed = rows.get("objective", rows[column]).isna()
        return np.where(failed, np.nan, rows[column].to_numpy(dtype=float))

    def leads(self, method: str, rivals: Sequence[str], column: str, at_least: float, **how: Any) -> list:
        """A lead over each rival on each problem. `how` is for `statistics.lead`."""
        checks, name = [], how.get("by", mean).__name__
        for problem, rival in product(self.problems, rivals):
            what = f"{name} {column}, {method} against {rival}"
            a, b = (self.values(one, problem, column) for one in (method, rival))
            checks.append(statistics.lead(problem, what, a, b, at_least, index=column in INDICES, **how))
        return checks

    def lower(self, method: str, rivals: Sequence[str], column: str = "objective") -> list[Estimate]:
        return self.leads(method, rivals, column, self.win)

    def higher(self, method: str, rivals: Sequence[str], column: str) -> list[Estimate]:
        return self.leads(method, rivals, column, self.win, lower=False)

    def no_worse(self, method: str, rivals: Sequence[str], column: str = "objective", **how: Any) -> list:
        return self.leads(method, rivals, column, -self.tie, **how)

    def best(self, method: str, rivals: Sequence[str], column: str = "objective", **how: Any) -> list:
        """First place, which may be shared. A tie of all is neither a first place nor a refutation."""
        checks = []
        for problem in self.problems:
            level = self.on(problem).no_worse(method, rivals, column, **how)
            widest = max(level, key=lambda estimate: round(estimate.value, 6))
            checks += [*level, replace(widest, at_least=self.win, can_fail=False)]
        return checks

    def steadier(self, method: str, rivals: Sequence[str], column: str = "objective") -> list[Estimate]:
        """The `best` deviation, which stays open at a worse mean: a steady failure is no pass."""
        level = self.no_worse(method, rivals, column, lower=column not in INDICES)
        return self.best(method, rivals, column, by=deviation) + [replace(e, can_fail=False) for e in level]

    def share(self, method: str, what: str, condition: str, **limits: Any) -> list[Estimate]:
        """The share of runs that meet a condition on their columns is `at_least` or `at_most` some limit."""
        checks = []
        for problem in self.problems:
            rows = self.rows(method, problem)
            known = rows.filter({"objective", *re.findall(r"\w+", condition)}).notna().all(axis=1)
            met = np.where(known, rows.eval(condition), np.nan)
            checks.append(statistics.share(problem, f"{method} {what}", met, **limits))
        return checks

    def ratio(self, method: str, rival: str, column: str, **limits: Any) -> list[Estimate]:
        """The method's mean, as a share of the rival's, is `at_least` or `at_most` some limit."""
        checks, what = [], f"mean {column}, {method} / {rival}:"
        for problem in self.problems:
            a, b = (self.values(one, problem, column) for one in (method, rival))
            checks.append(statistics.resampled(problem, what, lambda a, b: mean(a) / mean(b), a, b, **limits))
        return checks

    def gain(self, method: str, rival: str, column: str, claimed: Sequence[float]) -> list[Estimate]:
        """The relative gain in the mean is a win, and at least half of each problem's `claimed` per cent.

        If our rival is so good that an index would have to pass 1, that is our doing and refutes nothing.
        """
        checks = []
        for problem, figure in zip(self.problems, claimed):
            limit = 1 + max(self.win, self.bar(0.25, 0.5, 0.9) * figure / 100)
            possible = column not in INDICES or limit * self.values(rival, problem, column).mean() <= 1
            checks += self.on(problem).ratio(method, rival, column, at_least=limit, can_fail=possible)
        return checks

    def race(self, method: str, rival: str) -> "Evidence":
        """With `needed`, the iterations to come within 1% of the worse of the two final values from one seed.

        Both get there, so it tells apart even two methods that never come near the optimum.
        """
        runs = pd.concat([self.rows(one, problem) for problem in self.problems for one in (method, rival)])
        ends = runs.assign(end=[history[-1] for history in runs["history"]])
        worse = ends.groupby(["problem", "run"])["end"].transform("max").to_numpy()
        return replace(self, runs=runs.assign(needed=first_within(runs, worse + 0.01 * abs(worse))))

    def guides(self, methods: Sequence[str], column: str, index: str, at_least: float) -> list:
        """Of these methods' pooled runs, the half that is lower in `column` leads the other in `index`."""
        checks: list[Check | Estimate] = []
        for problem in self.problems:
            rows = pd.concat([self.rows(method, problem) for method in methods])
            values, outcomes = denoised(rows[column]), rows[index].to_numpy()
            splits = values < np.median(values), values <= np.median(values)
            low = min(splits, key=lambda split: abs(split.mean() - 0.5))
            enough = min(low.sum(), (~low).sum()) >= statistics.FEWEST_TO_RESAMPLE
            if not (enough and values[low].mean() < (1 - self.tie) * values[~low].mean()):
                checks.append(Check(problem, None, f"the runs are too few, or too much alike in {column}"))
                continue
            what, halves = f"mean {index}, lower against higher {column}", (outcomes[low], outcomes[~low])
            checks.append(statistics.lead(problem, what, *halves, at_least, lower=False, index=True))
        return checks
