"""The runs' curves: as a table, and read at a target or at an iteration."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .runs import KEYS


def kept_entries(history: np.ndarray) -> np.ndarray:
    """The iterations that figures draw and files keep: both ends, and each change of value.

    A long curve is first thinned to its first 30 entries, which a logarithmic axis spreads out, and 201 more.
    """
    kept = np.arange(len(history))
    if len(kept) > 301:
        kept = np.union1d(kept[:30], np.linspace(0, kept[-1], 201).round().astype(int))
    values, changed = np.asarray(history)[kept], np.ones(len(kept), bool)
    changed[1:-1] = values[1:-1] != values[:-2]
    return kept[changed]


def curves(runs: pd.DataFrame) -> pd.DataFrame:
    """Each run's objective by iteration and evaluations. A value stands until the next row."""
    kept = list(map(kept_entries, runs["history"]))
    table = runs[KEYS].iloc[np.repeat(np.arange(len(runs)), list(map(len, kept)))].reset_index(drop=True)

    def joined(column: str) -> np.ndarray:
        return np.concatenate([np.empty(0, int), *(np.asarray(h)[i] for h, i in zip(runs[column], kept))])

    iterations = np.concatenate([np.empty(0, int), *kept])
    evaluations, values = joined("history_evaluations"), joined("history")
    return table.assign(iteration=iterations, evaluations=evaluations, objective=values)


def first_within(runs: pd.DataFrame, target: ArrayLike, never: float = np.inf) -> list[float]:
    """For each run, the first iteration whose value is at most `target`: one number, or one for each run."""
    reached = [np.flatnonzero(h <= t) for h, t in zip(runs["history"], np.broadcast_to(target, len(runs)))]
    return [int(iterations[0]) if len(iterations) else never for iterations in reached]


def at_iteration(runs: pd.DataFrame, curve: str, iteration: str) -> list[float]:
    """Each run's value of one column's curve, at the iteration in another. That may be inf, for never."""
    pairs = zip(runs.get(curve, []), runs.get(iteration, []))
    return [values[min(int(i), len(values) - 1)] if i < np.inf else i for values, i in pairs]
