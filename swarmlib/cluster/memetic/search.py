"""Memetic k-means: a population of k-means optima that recombine and mutate.

The mutation follows the idea of breathing k-means (Fritzke 2020): add centres where the error is high, settle,
and take away as many where they are least missed. The crossover follows HG-means (Gribel and Vidal 2019):
match the parents' centres, and take some from each. Every child is settled by k-means with Hartigan's moves.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Self

import numba
import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ...rounding import denoised
from ...settings import ClusterCount, Count, Positive
from ..base import FLOATS, Clusterer
from ..core.lloyd import CHUNK, Solution, settle
from ..core.points import Points
from ..starts import Init, draw
from .regroup import cheapest_merges, splits

SAMPLE_ROWS = 50  # per cluster, for a first rough solution of large data
ROUGH = 1e-3  # an interim run of k-means ends once a pass gains less than this share of the error
FINE = 1e-6  # and any other once it gains less than this
HOPE = 30  # a child is given up once this many more passes at its present pace could not beat its parent


class Evolution:
    """The operators of one search, and the best solution that they have made."""

    def __init__(
        self, points: Points, k: int, rng: np.random.Generator, deadline: float, spread: Callable
    ) -> None:
        self.points, self.k, self.rng, self.deadline, self.spread = points, k, rng, deadline, spread
        self.history: list[float] = []
        self.times: list[float] = []
        self.best: Solution

    @property
    def over(self) -> bool:
        return perf_counter() > self.deadline or (bool(self.history) and self.best.error == 0)

    def settle(
        self,
        centres: np.ndarray,
        parent: Solution | None = None,
        keep: np.ndarray | None = None,
        tolerance: float = 0.0,
        to_beat: float = math.inf,
    ) -> Solution:
        """Run k-means until a pass gains less than `tolerance` of the error, or too little to matter."""

        def enough(error: float, gain: float) -> bool:
            hopeless = error - HOPE * gain > to_beat
            return gain < tolerance * error or hopeless or perf_counter() > self.deadline

        return settle(
            self.points, centres, parent, keep, single_moves=True, enough=enough, spread=self.spread
        )

    def record(self, solution: Solution) -> Solution:
        if not self.history or solution.error < self.best.error:
            self.best = solution
        self.history.append(self.best.error)
        self.times.append(perf_counter())
        return solution

    def breathe(self, parent: Solution, depth: int, boldness: float) -> Solution:
        """Split `depth` clusters, settle, merge `depth` pairs, and settle. `boldness` adds chance to both."""
        gains, halves = splits(self.points, parent, self.rng)
        chosen = np.argsort(-gains * self.rng.random(self.k) ** boldness)[:depth]
        kept = np.delete(np.arange(self.k), chosen)
        grown = self.settle(halves[chosen].reshape(2 * depth, -1), parent, kept, tolerance=ROUGH)
        merged, kept = cheapest_merges(grown, depth, boldness, self.rng)
        return self.record(self.settle(merged, grown, kept, tolerance=FINE, to_beat=parent.error))

    def descend(self, solution: Solution) -> Solution:
        """Breathe, less deeply after each failure, until nothing more is gained."""
        depth = min(max(2, self.k // 8), self.k - 1)
        while depth and not self.over:
            child = self.breathe(solution, depth, boldness=0.0)
            if child.error > solution.error * (1 - FINE):
                depth //= 2
            solution = min(solution, child, key=lambda s: s.error)
        return solution

    def found(self, init: Init) -> Solution:
        """A new member, owing nothing to the others."""
        points, size = self.points, SAMPLE_ROWS * self.k
        if isinstance(init, str) and points.n > 4 * size:
            sample = points.subset(self.rng.choice(points.n, size, replace=False))
            rough = Evolution(sample, self.k, self.rng, self.deadline, map)
            centres = sample.frame.outward(rough.found(init).centres)
        else:
            centres = draw(points, self.k, init, self.rng)
        return self.descend(self.record(self.settle(centres, tolerance=FINE)))

    def cross(self, mother: Solution, father: Solution) -> Solution:
        """Give the mother the father's centres in one region where the two differ."""
        gaps = cdist(mother.centres, father.centres, "sqeuclidean")
        partners = linear_sum_assignment(gaps)[1]
        differing = np.flatnonzero(gaps[np.arange(self.k), partners] > 1e-12 * mother.error / self.points.n)
        if len(differing) < 2:
            return mother
        around = cdist(mother.centres[[self.rng.choice(differing)]], mother.centres[differing])[0]
        region = differing[around.argsort()[: self.rng.integers(1, len(differing) // 2 + 2)]]
        kept = np.delete(np.arange(self.k), region)
        inherited = father.centres[partners[region]]
        return self.record(self.settle(inherited, mother, kept, tolerance=FINE, to_beat=mother.error))

    def run(self, init: Init, pop_size: int, patience: int, tick: Callable[[], Any]) -> Solution:
        population = [self.found(init)]
        while len(population) < pop_size and not self.over and self.k > 1:
            population.append(self.found("k-means++"))
        stale = 0
        while stale < patience and not self.over and self.k > 1:
            record, (i, j) = self.best.error, self.rng.permutation(2 * len(population))[:2] % len(population)
            child = self.cross(population[i], population[j]) if self.rng.random() < 0.5 else population[i]
            if child is population[i]:
                child = self.breathe(child, int(self.rng.integers(1, min(3, self.k - 1) + 1)), boldness=2.0)
            # A child competes only with its mother, and never joins its own twin, which keeps the members diverse.
            twin = any(math.isclose(child.error, member.error, rel_tol=1e-9) for member in population)
            if child.error < population[i].error and not twin:
                population[i] = child
            stale = 0 if self.best.error < record * (1 - FINE) else stale + 1
            tick()
        return self.record(self.settle(self.best.centres[:1], self.best, np.arange(1, self.k)))


@dataclass(repr=False, eq=False)
class MemeticKMeans(Clusterer):
    """K-means that searches for the global optimum. It is ours, not from the five papers.

    Parameters
    ----------
    max_time : seconds after which the best solution so far is returned. Without it the search stops by its
        own progress, and `random_state` fixes the result, however many cores there are.
    pop_size, patience : the members, and the children in a row that may fail to improve on the best. None
        picks both by the size of the data, since a small problem can afford a far longer search.
    init : the start of the first member, as for `RMFOKMeans`.

    Attributes
    ----------
    inertia_, objective_ : the squared error.
    history_, history_seconds_ : the best error after each k-means run, and when that run ended.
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
        start, k = perf_counter(), self._cluster_count(points)
        threads = numba.config.NUMBA_NUM_THREADS if points.n > 2 * CHUNK else 1  # type: ignore[attr-defined]
        pop_size, patience = effort(points, k)
        with ThreadPoolExecutor(threads) as pool, self._progress() as tick:
            deadline = start + (self.max_time or math.inf)
            search = Evolution(points, k, rng, deadline, pool.map if threads > 1 else map)
            search.run(self.init, self.pop_size or pop_size, self.patience or patience, tick)
        self.history_ = points.in_squared_units(search.history)
        self.history_seconds_ = np.array(search.times) - start
        self.n_iter_ = len(search.history)
        # In order of position, so that the same clusters get the same numbers, however they were found.
        return search.best.centres[np.lexsort(denoised(points.frame.outward(search.best.centres)).T[::-1])]


def _weights(given: ArrayLike, n: int) -> np.ndarray:
    weights = np.full(n, given, dtype=float) if np.isscalar(given) else np.asarray(given, dtype=float)
    if weights.shape != (n,) or not np.isfinite(weights).all() or weights.min() < 0 or not weights.any():
        raise ValueError(f"sample_weight must hold {n} finite weights, none negative and not all zero.")
    return weights


def effort(points: Points, k: int) -> tuple[int, int]:
    """The default population and patience: in full for small problems, and less as each child costs more."""
    share = min(1.0, math.sqrt(500_000 / (points.n * k * (points.d + 4))))
    return max(2, round(min(4 + k, 40) * share)), max(10, round(min(200 * k, 4000) * share**1.5))


def quick_search(points: Points, k: int, rng: np.random.Generator) -> Solution:
    """A short search, for other methods to start from."""
    pop_size, patience = effort(points, k)
    return Evolution(points, k, rng, math.inf, map).run(
        "k-means++", min(pop_size, 6), min(patience, 150), lambda: None
    )
