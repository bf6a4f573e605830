"""The statistics behind a verdict. There are no p-values: the interval is the test."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from ...rounding import denoised
from ..formats import number

FEWEST_TO_RESAMPLE = 10
Interval = Callable[[float], Any]  # from the risk of missing the true value to the two ends


@dataclass(frozen=True)
class Check:
    """One condition of one case. It holds, fails or, with None, stays open."""

    case: str
    holds: bool | None
    estimate: str


@dataclass(frozen=True)
class Estimate:
    """A measured quantity that a claim needs to be `at_least` or `at_most` some margin."""

    case: str
    what: str
    runs: int
    value: float
    interval: Interval
    at_least: float = -math.inf
    at_most: float = math.inf
    can_fail: bool = True

    def check(self, risk: float) -> Check:
        """It holds or fails only if its whole interval lies on one side of the margin. NaN lies on neither."""
        low, high = self.interval(risk)
        inside = self.at_least <= low and high <= self.at_most
        outside = high < self.at_least or low > self.at_most
        limits = {"≥": self.at_least, "≤": self.at_most}
        needs = " and ".join(f"{sign} {_percent(x)}" for sign, x in limits.items() if math.isfinite(x))
        text = f"{self.what} {_percent(self.value)} [{_percent(low)}, {_percent(high)}]; needs {needs}"
        return Check(self.case, True if inside else False if outside and self.can_fail else None, text)


def _percent(value: float) -> str:
    decimals = 3 if abs(value) < 0.01 else 1
    return number(round(100 * float(value), decimals)) + "%" if math.isfinite(value) else "?"


def _unknown(risk: float) -> tuple[float, float]:
    return math.nan, math.nan


def share(case: str, what: str, successes: ArrayLike, **limits: Any) -> Estimate:
    """A share of the runs, with Clopper and Pearson's exact interval."""
    flags = np.asarray(successes, dtype=float)
    if np.isnan(flags).any() or not len(flags):
        return Estimate(case, what, len(flags), math.nan, _unknown, **limits)
    test = stats.binomtest(int(flags.sum()), len(flags))
    what += f" in {test.k} of {test.n}, or"
    return Estimate(case, what, test.n, test.statistic, lambda risk: test.proportion_ci(1 - risk), **limits)


def difference(a: Estimate, b: Estimate, **limits: Any) -> Estimate:
    """Of two independent estimates, with an interval made from theirs (Newcombe 1998)."""

    def interval(risk: float) -> tuple[float, float]:
        (a_low, a_high), (b_low, b_high) = a.interval(risk), b.interval(risk)
        below = math.hypot(a.value - a_low, b_high - b.value)
        above = math.hypot(a_high - a.value, b.value - b_low)
        return gap - below, gap + above

    gap, what = a.value - b.value, f"{a.what} {_percent(a.value)}; {b.what} {_percent(b.value)}; a lead of"
    return Estimate(a.case, what, min(a.runs, b.runs), gap, interval, **limits)


def resampled(case: str, what: str, statistic: Callable[..., Any], a: Any, b: Any, **limits: Any) -> Estimate:
    """A statistic of two samples, with Hesterberg's (2015) expanded percentile interval from a bootstrap."""
    samples, n = [denoised(a), denoised(b)], min(len(a), len(b))
    if n < FEWEST_TO_RESAMPLE or not np.isfinite(np.concatenate(samples)).all():
        why = "too few runs" if n < FEWEST_TO_RESAMPLE else "a run has no finite value"
        return Estimate(case, f"{what} ({why})", n, math.nan, _unknown, **limits)
    rng, batches = np.random.default_rng(0), 1 + max(map(len, samples)) // 250
    with np.errstate(divide="ignore", invalid="ignore"):
        value = statistic(*samples)
        batch = 4000 // batches
        draws = [statistic(*(rng.choice(s, (batch, len(s))) for s in samples)) for _ in range(batches)]

    def interval(risk: float) -> Any:
        # The draws cannot show a tail of under 0.5%, so one beyond that is extended as a normal tail would be.
        reach = math.sqrt(n / (n - 1)) * stats.t.isf(risk / 2, n - 1)
        shares = stats.norm.cdf(np.array([-1, 0, 1]) * (seen := min(reach, 2.576)))
        low, middle, high = map(float, np.quantile(draws, shares, method="nearest"))
        return middle + (low - middle) * reach / seen, middle + (high - middle) * reach / seen

    return Estimate(case, what, n, value, interval, **limits)


def mean(samples: np.ndarray) -> np.ndarray:
    return samples.mean(axis=-1)


def deviation(samples: np.ndarray) -> np.ndarray:
    return samples.std(axis=-1, ddof=1)


def minimum(samples: np.ndarray, of: int = 30) -> np.ndarray:
    """The lowest value to expect in so many runs. A sample's own would fall with its size."""
    n = samples.shape[-1]
    return (np.sort(samples) * -np.diff((1 - np.arange(n + 1) / n) ** of)).sum(axis=-1)


def lead(
    case: str,
    what: str,
    a: Any,
    b: Any,
    at_least: float,
    lower: bool = True,
    by: Callable[[np.ndarray], np.ndarray] = mean,
    index: bool = False,
) -> Estimate:
    """How much better `a` is than `b`: as a share of the larger mean or, for an `index`, of 1."""

    def gap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        scale = 1 if index else np.maximum(np.maximum(abs(mean(a)), abs(mean(b))), 1e-300)
        return (by(b) - by(a) if lower else by(a) - by(b)) / scale

    samples = [denoised(np.asarray(sample, dtype=float)) for sample in (a, b)]
    if all(len(s) > 1 and np.isfinite(s).all() for s in samples):
        shown = (float(by(s)) if np.ptp(s) or by is not deviation else 0.0 for s in samples)
        what += f" ({' against '.join(number(value) for value in shown)})"
    return resampled(case, f"{what}, a lead of", gap, *samples, at_least=at_least)


def parts(**named: list) -> list:
    """Join the parts of a compound claim. Each part on each data set is then a case of its own."""
    return [replace(check, case=f"{name} on {check.case}") for name, own in named.items() for check in own]
