"""The statistics behind a verdict. Each function turns samples into a `Check` with an estimate."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from ...rounding import denoised
from ..tables import number

FEWEST_RUNS = 5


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


def shift(a: np.ndarray, b: np.ndarray) -> tuple[float, float, float]:
    """The Hodges-Lehmann estimate of a - b, the median of all differences, with its 95% interval."""
    differences = np.sort(np.subtract.outer(a[:2000], b[:2000]), axis=None)
    margin = 1.96 * np.sqrt(differences.size * (len(a[:2000]) + len(b[:2000]) + 1) / 12)
    rank = max(0, int(differences.size / 2 - margin) - 1)
    return float(np.median(differences)), differences[rank], differences[-1 - rank]


def interval(value: float, low: float, high: float) -> str:
    return f"{number(float(value), 3)} [{number(float(low), 3)}, {number(float(high), 3)}]"


def rank_test(case: str, what: str, a: ArrayLike, b: ArrayLike, lower: bool = True) -> Check:
    """Whether `a` tends to be lower than `b`, or higher."""
    a, b = denoised(a), denoised(b)
    if too_few(a, b):
        return TOO_FEW
    test = stats.mannwhitneyu(a, b, method="asymptotic")
    smallest = stats.mannwhitneyu(np.arange(len(a)), len(a) + np.arange(len(b)), method="asymptotic").pvalue
    below = test.statistic < len(a) * len(b) / 2
    p = 1.0 if np.ptp(np.concatenate([a, b])) == 0 else test.pvalue
    return Check(case, bool(below == lower), f"{what} = {interval(*shift(a, b))}", p, smallest)


def spread_test(case: str, what: str, a: ArrayLike, b: ArrayLike) -> Check:
    """Whether `a` has the smaller standard deviation, by permuting the distances from each sample's median.

    A rank test would not do: it overlooks rare failures, which are what a deviation is about.
    """

    def difference(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
        return a.std(axis=axis, ddof=1) - b.std(axis=axis, ddof=1)

    if too_few(a, b):
        return TOO_FEW
    a, b = (denoised(sample) - np.median(denoised(sample)) for sample in (a, b))
    test = stats.permutation_test((a, b), difference, n_resamples=4999, batch=500, rng=0)
    estimate = f"{what} = {interval(*bootstrap(difference, a, b))}"
    smallest = 2 / min(5000, math.comb(len(a) + len(b), len(a)))
    return Check(case, bool(test.statistic < 0), estimate, test.pvalue, smallest)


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
    a, b = denoised(a), denoised(b)
    if too_few(a):
        return TOO_FEW
    if not np.ptp(a) or not np.ptp(b):
        return Check(case, False, f"{what}: none, as one of them never varies")
    rho, p = stats.spearmanr(a, b)
    low, high = np.tanh(np.arctanh(rho * (1 - 1e-12)) + np.array([-1.96, 1.96]) * 1.06 / np.sqrt(len(a) - 3))
    return Check(case, bool(rho < 0), f"{what} = {interval(rho, low, high)}", p)


def bootstrap(statistic: Callable[..., Any], *samples: ArrayLike) -> tuple[float, float, float]:
    """A statistic, which must take `axis`, with its 95% percentile interval."""
    rng, arrays = np.random.default_rng(0), [denoised(sample) for sample in samples]
    draws = statistic(*(rng.choice(array, (2000, len(array))) for array in arrays), axis=-1)
    low, high = np.quantile(draws, [0.025, 0.975])
    return float(statistic(*arrays, axis=-1)), low, high


def parts(**named: list[Check]) -> list[Check]:
    """Join the parts of a compound claim. Each part on each data set is then a case of its own."""
    return [replace(check, case=f"{name} on {check.case}") for name, own in named.items() for check in own]
