"""The claims ledger: each claim's rule is applied to the runs, and the verdict is computed.

A claim covers one or more cases, usually data sets. It is `reproduced` if it holds in all of them (or in as
many as the paper says), `partly` if in some, and `not reproduced` if in none. Comparisons are two-sided
Mann-Whitney tests (for spread, permutation tests) at the 5% level, with Holm's correction over the
comparisons of one claim.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from ..verdicts import badge
from .tables import number
from .text import show_html

LEVEL = 0.05
FEWEST_RUNS = 5


class Undecided(Exception):
    """Carries the verdict, `not run` or `untestable`, and the reason."""


@dataclass(frozen=True)
class Check:
    """One condition of one case. With a `p`, it holds only if that is significant too.

    `unless_significant` turns this round: the check holds unless the evidence is significantly against it.
    Its `p` is not corrected, since that would make a claim easier to pass the more it claims.
    """

    case: str
    holds: bool
    estimate: str
    p: float | None = None
    smallest_p: float = 0.0
    unless_significant: bool = False


TOO_FEW = Check("", False, "", p=1.0, smallest_p=1.0)  # returned, not raised, since a missing run outranks it


def too_few(*samples: Any) -> bool:
    return min(map(len, samples)) < FEWEST_RUNS


def holm(p_values: ArrayLike) -> np.ndarray:
    p = np.asarray(p_values, dtype=float)
    order, adjusted = p.argsort(kind="stable"), np.empty(len(p))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)))
    return adjusted


def settled(values: ArrayLike) -> np.ndarray:
    """Values to nine digits, so that rounding noise ties."""
    return np.array([float(f"{value:.9g}") for value in np.asarray(values, dtype=float)])


def shift(a: np.ndarray, b: np.ndarray) -> tuple[float, float, float]:
    """The Hodges-Lehmann estimate of a - b, the median of all differences, with its 95% interval."""
    differences = np.sort(np.subtract.outer(a[:2000], b[:2000]), axis=None)
    margin = 1.96 * np.sqrt(differences.size * (len(a[:2000]) + len(b[:2000]) + 1) / 12)
    rank = max(0, int(differences.size / 2 - margin) - 1)
    return float(np.median(differences)), differences[rank], differences[-1 - rank]


def interval(value: float, low: float, high: float) -> str:
    return f"{number(float(value), 3)} [{number(float(low), 3)}, {number(float(high), 3)}]"


def compare(case: str, what: str, a: ArrayLike, b: ArrayLike, lower: bool = True) -> Check:
    """Whether `a` tends to be lower than `b`, or higher."""
    a, b = settled(a), settled(b)
    if too_few(a, b):
        return TOO_FEW
    test = stats.mannwhitneyu(a, b, method="asymptotic")
    smallest = stats.mannwhitneyu(np.arange(len(a)), len(a) + np.arange(len(b)), method="asymptotic").pvalue
    below = test.statistic < len(a) * len(b) / 2
    p = 1.0 if np.ptp(np.concatenate([a, b])) == 0 else test.pvalue
    return Check(case, bool(below == lower), f"{what} = {interval(*shift(a, b))}", p, smallest)


def compare_spread(case: str, what: str, a: ArrayLike, b: ArrayLike) -> Check:
    """Whether `a` has the smaller standard deviation, by permuting the distances from each sample's median.

    A rank test would not do: it overlooks rare failures, which are what a deviation is about.
    """

    def difference(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
        return a.std(axis=axis, ddof=1) - b.std(axis=axis, ddof=1)

    if too_few(a, b):
        return TOO_FEW
    a, b = (settled(sample) - np.median(settled(sample)) for sample in (a, b))
    test = stats.permutation_test((a, b), difference, n_resamples=4999, batch=500, rng=0)
    estimate = f"{what} = {interval(*bootstrap(difference, a, b))}"
    return Check(
        case,
        bool(test.statistic < 0),
        estimate,
        test.pvalue,
        2 / min(5000, math.comb(len(a) + len(b), len(a))),
    )


def share(case: str, what: str, successes: ArrayLike, at_least: float = 0, at_most: float = 1) -> Check:
    """Whether a share of runs lies within limits, with its Wilson interval."""
    flags = np.asarray(successes, dtype=bool)
    if too_few(flags):
        return TOO_FEW
    low, high = stats.binomtest(int(flags.sum()), len(flags)).proportion_ci(method="wilson")
    estimate = f"{what} in {flags.sum()} of {len(flags)} [{low:.0%}, {high:.0%}]"
    return Check(case, bool(at_least <= flags.mean() <= at_most), estimate)


def correlation(case: str, what: str, a: ArrayLike, b: ArrayLike) -> Check:
    """Whether Spearman's rank correlation is negative, with Fisher's interval."""
    a, b = settled(a), settled(b)
    if too_few(a):
        return TOO_FEW
    if not np.ptp(a) or not np.ptp(b):
        return Check(case, False, f"{what}: none, as one of them never varies")
    rho, p = stats.spearmanr(a, b)
    low, high = np.tanh(np.arctanh(rho * (1 - 1e-12)) + np.array([-1.96, 1.96]) * 1.06 / np.sqrt(len(a) - 3))
    return Check(case, bool(rho < 0), f"{what} = {interval(rho, low, high)}", p)


def bootstrap(statistic: Callable[..., Any], *samples: ArrayLike) -> tuple[float, float, float]:
    """A statistic, which must take `axis`, with its 95% percentile interval."""
    rng, arrays = np.random.default_rng(0), [settled(sample) for sample in samples]
    draws = statistic(*(rng.choice(array, (2000, len(array))) for array in arrays), axis=-1)
    low, high = np.quantile(draws, [0.025, 0.975])
    return float(statistic(*arrays, axis=-1)), low, high


def parts(**named: list[Check]) -> list[Check]:
    """Join the parts of a compound claim. Each part on each data set is then a case of its own."""
    return [replace(check, case=f"{name} on {check.case}") for name, own in named.items() for check in own]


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


def judge(test: Callable[[], list[Check]], needed: int | None = None) -> tuple[str, list[str]]:
    """The verdict, and the lines of the estimate."""
    try:
        checks = test()
    except Undecided as undecided:
        return undecided.args[0], [undecided.args[1]]
    tested = [check for check in checks if check.p is not None]
    if any(check.smallest_p * len(tested) >= LEVEL for check in tested):
        return "untestable", ["too few runs to decide"]
    adjusted, lines = iter(holm([check.p or 0.0 for check in tested])), []
    cases: dict[str, bool] = {}
    for check in checks:
        holds, note = check.holds, ""
        if check.p is not None:
            corrected = next(adjusted)
            p = check.p if check.unless_significant else corrected
            holds = (holds or p >= LEVEL) if check.unless_significant else (holds and p < LEVEL)
            note = ", p < 0.001" if p < 0.001 else f", p = {p:.2g}"
        cases[check.case] = cases.get(check.case, True) and holds
        lines.append(f"{'✓' if holds else '✗'} {check.case}: {check.estimate}{note}")
    passed = [case for case, holds in cases.items() if holds]
    verdict = (
        "reproduced" if len(passed) >= (needed or len(cases)) else "partly" if passed else "not reproduced"
    )
    named = f" ({', '.join(passed)})" if 0 < len(passed) < len(cases) else ""
    return verdict, [f"Holds in {len(passed)} of {len(cases)}{named}", *lines]


class Ledger:
    """The claims of one paper."""

    def __init__(self) -> None:
        self.rows: dict[str, dict[str, str]] = {}

    def claim(
        self, name: str, says: str, readings: dict[str, Any] | None = None, needed: int | None = None
    ) -> Callable[[Callable[..., list[Check]]], None]:
        """Decorate a function that returns a claim's checks. Its docstring is the rule, in words.

        With `readings`, the function gets each value in turn: first the paper as stated, then our repair.
        `needed` is the number of cases that the paper claims, if not all.
        """

        def record(test: Callable[..., list[Check]]) -> None:
            row = {"claim": name, "paper_says": says, "rule": " ".join((test.__doc__ or "").split())}
            for prefix, (reading, value) in zip(["", "alternative_"], (readings or {"": None}).items()):
                verdict, lines = judge(partial(test, value) if readings else test, needed)
                outcome = {"reading": reading, "estimate": "\n".join(lines), "verdict": verdict}
                row |= {prefix + part: text for part, text in outcome.items()}
            self.rows[name] = row

        return record

    def table(self) -> pd.DataFrame:
        parts = [
            f"{prefix}{part}"
            for prefix in ("", "alternative_")
            for part in ("reading", "estimate", "verdict")
        ]
        return pd.DataFrame(list(self.rows.values()), columns=["claim", "paper_says", "rule", *parts])

    def show(self) -> None:
        cell = '<td style="text-align:left;vertical-align:top">{}</td>'
        html = [
            "".join(cell.format(f"<b>{title}</b>") for title in ("Claim", "Our rule", "Verdict and estimate"))
        ]
        plain = []
        for row in self.rows.values():
            outcomes, words = [], []
            for prefix in ("", "alternative_") if "alternative_verdict" in row else ("",):
                verdict, reading = row[f"{prefix}verdict"], row[f"{prefix}reading"]
                head, *lines = map(escape, row[f"{prefix}estimate"].split("\n"))
                folded = (
                    f"<details><summary>{head}</summary>{'<br>'.join(lines)}</details>"
                    if lines
                    else f"<p>{head}</p>"
                )
                outcomes.append(f"{badge(verdict)} <i>{escape(reading)}</i>{folded}")
                words.append(verdict)
            claim = f"<b>{escape(row['claim'])}</b> {escape(row['paper_says'])}"
            html.append("".join(map(cell.format, (claim, escape(row["rule"]), "".join(outcomes)))))
            plain.append(f"{row['claim']}: {' | '.join(words)}")
        show_html(
            '<table style="table-layout:fixed;width:100%">'
            + "\n".join(f"<tr>{r}</tr>" for r in html)
            + "</table>",
            "\n".join(plain),
        )
