"""The tests that referees of optimisers expect, after Demšar (2006) and Derrac and others (2011)."""

import math

import numpy as np
import pandas as pd
from scipy import stats

ALPHA = 0.05


def holm(p: pd.Series) -> pd.Series:
    """Holm's (1979) adjusted p-values."""
    return (p.sort_values() * np.arange(len(p), 0, -1)).cummax().clip(upper=1).reindex(p.index)


def smallest_p(n: int, m: int) -> float:
    """What the rank-sum test gives when two samples do not overlap."""
    return min(1, 2 / math.comb(n + m, n))


def rank_sum(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """Wilcoxon's two-sided p, and Vargha and Delaney's A: the chance that a run of `a` ends lower."""
    sizes, pooled = (np.size(a), np.size(b)), np.concatenate([a, b])
    # With ties SciPy would approximate, which for a few runs is too coarse.
    few_and_tied = (
        math.comb(len(pooled), sizes[0]) <= 4000 and min(sizes) > 1 and len(set(pooled)) < len(pooled)
    )
    test = stats.mannwhitneyu(b, a, method=stats.PermutationMethod() if few_and_tied else "auto")
    return np.nan_to_num(test.pvalue, nan=1), test.statistic / math.prod(sizes)


def duels(runs: pd.DataFrame, method: str) -> pd.DataFrame:
    """One method against each other on each problem, with Holm's correction over the others."""
    tables = {}
    for problem, own in runs.groupby("problem", sort=False):
        samples = {name: values.to_numpy() for name, values in own.groupby("method", sort=False)["objective"]}
        tests = {name: rank_sum(samples[method], other) for name, other in samples.items() if name != method}
        table = pd.DataFrame.from_dict(tests, "index", float, ["p", "A"])
        tables[problem] = table.assign(p_holm=holm(table["p"]))
    found = pd.concat(tables, names=["problem", "rival"])
    return found.assign(outcome=np.where(found["p_holm"] < ALPHA, np.where(found["A"] > 0.5, "+", "−"), "="))


def friedman(scores: pd.DataFrame) -> tuple[pd.Series, float, float]:
    """Rank the methods (rows) on each problem (columns), lower being better.

    Returns the mean ranks, Friedman's p and Nemenyi's critical difference; the last two need three of each.
    """
    ranks, (k, n) = scores.rank(), scores.shape
    means = ranks.mean(axis=1).sort_values(kind="stable")
    if min(k, n) < 3 or (scores.nunique() == 1).all():
        return means, np.nan, np.nan
    critical = stats.studentized_range.isf(ALPHA, k, np.inf) * math.sqrt(k * (k + 1) / (12 * n))
    return means, stats.friedmanchisquare(*ranks.to_numpy()).pvalue, critical
