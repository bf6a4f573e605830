"""`MemeticKMeans`: the search of `search.py` as an estimator."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import numba
import numpy as np
from numpy.typing import ArrayLike

from ...rounding import denoised
from ...settings import ClusterCount, Count, Positive
from ...threads import one_thread
from ..base import FLOATS, Clusterer
from ..core.points import Points
from ..starts import Init
from .limits import Limits
from .search import Evolution, effort


@dataclass(repr=False, eq=False)
class MemeticKMeans(Clusterer):
    """K-means that searches for the global optimum. It is ours, not from the five papers.

    Parameters
    ----------
    max_time : seconds for the whole fit, which then returns the best so far. Without it the search stops by its
        own progress, and `random_state` fixes the result, however many cores there are.
    pop_size, patience : the members, and the children in a row that may fail to improve on the best. None
        picks both by the size of the data, since a small problem can afford a far longer search.
    init : the start of the first member, as for `RMFOKMeans`.

    Attributes
    ----------
    inertia_, objective_ : the squared error.
    history_, history_seconds_ : the best error after each k-means run on all the rows, and when that ended.
    """

    n_clusters: ClusterCount = 3
    max_time: Positive | None = None
    pop_size: Count | None = None
    patience: Count | None = None
    init: Init = "k-means++"
    random_state: Any = None
    verbose: bool = False

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X. A row of weight 2 counts as two rows, and one of weight 0 is only labelled."""
        self._limits = Limits(self.max_time or math.inf)
        data = self._checked(X, FLOATS)
        if sample_weight is None:
            return self._fit(Points(data))
        weights = _weights(sample_weight, len(data))
        counted, unit = weights > 0, weights.max()
        if counted.sum() < self.n_clusters <= len(data):
            raise ValueError(
                f"n_clusters={self.n_clusters}, but only {counted.sum()} rows have any sample_weight."
            )
        rows = data if counted.all() else data[counted]
        self._fit(Points(rows, weights=weights[counted] / unit))
        self.inertia_ = self.objective_ = unit * self.inertia_
        self.history_: np.ndarray = unit * self.history_
        self.labels_ = self.labels_ if counted.all() else self.predict(X)
        return self

    def score(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the weighted squared error of X."""
        points = self._points(X)
        weights = _weights(1 if sample_weight is None else sample_weight, points.n)
        return -float(points.in_squared_units(weights @ points.nearest(self._centres())[1]))

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        k, limits = self._cluster_count(points), self._limits
        pop_size, patience, work = effort(points, k)
        limits.work = math.inf if self.pop_size or self.patience else work
        with _threads(points) as spread, self._progress() as tick:
            limits.reserve_labelling(points, k)
            search = Evolution(points, k, rng, limits, spread)
            centres = search.run(
                self.init, self.pop_size or pop_size, self.patience or patience, tick, hasty=not self.patience
            )
        self.history_, self.history_seconds_ = points.in_squared_units(search.history), np.array(search.times)
        # In order of position, so that the same clusters get the same numbers, however they were found.
        return centres[np.lexsort(denoised(points.frame.outward(centres)).T[::-1])]

    def _describe(self, points: Points, centres: np.ndarray) -> None:
        with _threads(points) as spread:
            self._keep_labels(points, *points.nearest(centres, spread))
        if not len(self.history_):  # time ran out on a sample
            self.history_, self.history_seconds_ = (
                np.array([self.inertia_]),
                np.array([self._limits.elapsed()]),
            )
        self.n_iter_ = len(self.history_)
        del self._limits


def _weights(given: ArrayLike, n: int) -> np.ndarray:
    weights = np.full(n, given, dtype=float) if np.isscalar(given) else np.asarray(given, dtype=float)
    if weights.shape != (n,) or not np.isfinite(weights).all() or weights.min() < 0 or not weights.any():
        raise ValueError(f"sample_weight must hold {n} finite weights, none negative and not all zero.")
    return weights


@contextmanager
def _threads(points: Points) -> Iterator[Callable]:
    """A `map` that uses every core, where the data is large enough to gain."""
    if not points.large:
        yield map
        return
    count = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    with one_thread(), ThreadPoolExecutor(count) as pool:
        yield lambda work, tasks, *more: (pool.map if min(count, len(tasks)) > 1 else map)(work, tasks, *more)
