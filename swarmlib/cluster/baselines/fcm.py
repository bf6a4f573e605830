"""Fuzzy c-means (Bezdek, Ehrlich and Full 1984)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ...settings import ClusterCount, Fuzzifier, Natural, NonNegative
from ..base import MAX_CELLS, Clusterer
from ..core.points import Points
from ..starts import Init, one_start


def descend(
    points: Points, centres: np.ndarray, m: float, tol: float = 1e-7, stop: str = "centres"
) -> Iterator[tuple[np.ndarray, float]]:
    """Yield the centres and their J, at the start and after each step, until they have settled."""
    limit, before, settled = tol * points.box[1].max(), np.inf, False
    while True:
        objective, moved = points.fuzzy_step(centres[None], m)
        yield centres, objective[0]
        if settled or (stop == "objective" and points.in_squared_units(before - objective[0]) < tol):
            return
        settled = stop == "centres" and np.abs(moved[0] - centres).max() <= limit
        centres, before = moved[0], objective[0]


class FuzzyClusterer(Clusterer):
    """The fitted side of a fuzzy model. Labels are the nearest centres, which have the largest memberships."""

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each row's memberships, which sum to 1. A row on one or more centres belongs to those alone."""
        return self._points(X).memberships(self._centres(), self.m)

    def _cluster_count(self, points: Points) -> int:
        if points.n * self.n_clusters > MAX_CELLS:
            raise ValueError(f"Rows times n_clusters is past the limit of {MAX_CELLS:,} memberships.")
        return super()._cluster_count(points)

    def _describe(self, points: Points, centres: np.ndarray) -> None:
        self.labels_, self.membership_ = points.nearest(centres)[0], points.memberships(centres, self.m)
        self.objective_ = float(points.in_squared_units(points.fuzzy_objective(centres[None], self.m)[0]))


@dataclass(repr=False, eq=False)
class FuzzyCMeans(FuzzyClusterer):
    """Minimise J = Σ u^m ‖x - v‖² by updating memberships u and centres v in turn.

    Parameters
    ----------
    m : the fuzzifier, above 1. Near 1 the clusters are hard.
    init : as for `RMFOKMeans`, or "memberships" for random ones. That customary start tends to split a large
        cluster and miss a small one, so the default is k-means++.
    stop, tol : "centres" stops once no coordinate moves by more than `tol` times the data's widest range;
        "objective" once J falls by less than `tol`, as MATLAB's `fcm` does.

    Attributes
    ----------
    membership_ : shape (rows, clusters).
    objective_ : J. `history_` holds it at the start and after each step, and `path_` the centres.
    """

    n_clusters: ClusterCount = 3
    m: Fuzzifier = 2.0
    init: Init | Literal["memberships"] = "k-means++"
    max_iter: Natural = 1000
    tol: NonNegative = 1e-7
    stop: Literal["centres", "objective"] = "centres"
    random_state: Any = None
    verbose: bool = False

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        steps = descend(points, self._start(points, rng), self.m, self.tol, self.stop)
        path, history = [], []
        with self._progress() as tick:
            for centres, objective in islice(steps, self.max_iter + 1):
                path.append(centres)
                history.append(objective)
                tick()
        self.path_, self.history_ = points.frame.outward(np.array(path)), points.in_squared_units(history)
        self.n_iter_, self.n_evaluations_ = len(path) - 1, len(path)
        return path[-1]

    def _start(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        k, init = self._cluster_count(points), self.init
        if isinstance(init, str) and init == "memberships":
            u = rng.random((k, points.n))
            weights = (u / u.sum(axis=0)) ** self.m
            return weights @ points.rows / weights.sum(axis=1, keepdims=True)
        return one_start(points, k, init, rng)
