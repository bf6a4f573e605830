"""Fuzzy c-means (Bezdek, Ehrlich and Full 1984)."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist
from sklearn.exceptions import ConvergenceWarning

from ...settings import ClusterCount, Fuzzifier, Natural, NonNegative
from ..base import MAX_CELLS, Clusterer
from ..contest import LocalMethod
from ..core.points import Points
from ..memetic.search import quick_search
from ..starts import Init, one_start

MAX_STEPS = 1000
FUZZIFIERS = (2.0, 1.7, 1.5, 1.4, 1.3, 1.2, 1.15, 1.1, 1.05, 1.02, 1.01)
APART = 0.8  # by `closest_pair`; K-means puts the halves of one bell curve 1.6 apart
COINCIDING = 0.08
TRIAL_ROWS = 5000  # enough to choose among them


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


def closest_pair(points: Points, centres: np.ndarray) -> float:
    """The smallest gap between centres, in deviations of their points along the line that joins them."""
    if len(centres) < 2:
        return math.inf
    pair = np.transpose(np.triu_indices(len(centres), 1))[pdist(centres).argmin()]
    line = centres[pair[0]] - centres[pair[1]]
    theirs = points.nearest(centres[pair])[1] <= 1.01 * points.nearest(centres)[1]  # a third may coincide too
    along = points.rows[theirs] @ line
    return line @ line / along.std() if len(along) and along.std() else 0.0


def suitable_fuzzifier(points: Points, k: int) -> float:
    """2, unless that draws centres together, as it does in many dimensions.

    It is tried from a k-means solution and from random memberships, and the lower J is judged. Their seed is
    fixed, so that every fit of the same data has the same objective.
    """
    rng = np.random.default_rng(0)
    if points.n > max(TRIAL_ROWS, 20 * k):
        points = points.subset(rng.permutation(points.n)[: max(TRIAL_ROWS, 20 * k)])
    hard = quick_search(points, points.distinct(k), rng)
    starts = hard.centres, points.summarise(rng.permutation(hard.labels))[0]
    for m in FUZZIFIERS:
        ends = [list(islice(descend(points, start, m, tol=1e-5), 200))[-1] for start in starts]
        centres, _ = min(ends, key=lambda end: end[1])
        if closest_pair(points, centres) >= min(APART, closest_pair(points, hard.centres) / 2):
            break
    return m


class LocalFCM(LocalMethod):
    """It crawls across long plateaus, between optima that differ little, so it gets more time."""

    most_tries, work, hope = 100, 3e9, 100

    def __init__(self, points: Points, m: float, keep_apart: bool) -> None:
        self.points, self.m, self.keep_apart = points, m, keep_apart

    def flaws(self, model: np.ndarray, k: int) -> int:
        return int(self.keep_apart and closest_pair(self.points, model) < COINCIDING)

    def descend(self, labels: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
        """With Nesterov's momentum, which crosses a plateau in far fewer steps."""
        centres = plain = self.points.summarise(labels)[0]
        lowest, streak = np.inf, 0
        for _ in range(MAX_STEPS):
            (objective,), (moved,) = self.points.fuzzy_step(centres[None], self.m)
            if streak and objective > lowest:  # it overshot, so go back to the plain step
                centres, streak = plain, 0
                continue
            yield centres, math.log(objective + 1e-300)
            if np.abs(moved - centres).max() <= 1e-7 * self.points.box[1].max():
                return
            centres = moved + streak / (streak + 3) * (moved - plain)
            plain, lowest, streak = moved, objective, streak + 1

    def cost(self, model: np.ndarray) -> float:
        return math.log(self.points.fuzzy_objective(model[None], self.m)[0] + 1e-300)


class FuzzyClusterer(Clusterer):
    """The fitted side of a fuzzy model. Labels are the nearest centres, which have the largest memberships."""

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each row's memberships, which sum to 1. A row on one or more centres belongs to those alone."""
        return self._points(X).memberships(self._centres(), self.m_)

    def _cluster_count(self, points: Points) -> int:
        if points.n * self.n_clusters > MAX_CELLS:
            raise ValueError(f"Rows times n_clusters is past the limit of {MAX_CELLS:,} memberships.")
        k = super()._cluster_count(points)
        self.m_ = suitable_fuzzifier(points, k) if isinstance(self.m, str) else float(self.m)
        return k

    def _best_of_starts(self, points: Points, centres: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self._contested(LocalFCM(points, self.m_, self.m == "auto"), centres, len(centres), rng)

    def _describe(self, points: Points, centres: np.ndarray) -> None:
        self.labels_, self.membership_ = points.nearest(centres)[0], points.memberships(centres, self.m_)
        self.objective_ = float(points.in_squared_units(points.fuzzy_objective(centres[None], self.m_)[0]))
        near = pdist(centres).min(initial=np.inf) < COINCIDING * math.hypot(*points.box[1])  # a quick look
        if near and closest_pair(points, centres) < COINCIDING:
            message = f"With m={self.m_:g}, some centres coincide. Lower m, or ask for fewer clusters."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)


@dataclass(repr=False, eq=False)
class FuzzyCMeans(FuzzyClusterer):
    """Minimise J = Σ u^m ‖x - v‖² by updating memberships u and centres v in turn.

    Parameters
    ----------
    m : the fuzzifier, above 1. Near 1 the clusters are hard. "auto" is 2, or less where 2 would make centres
        coincide, as it does on wide data.
    init : as for `RMFOKMeans`, or "memberships" for random ones. That customary start tends to split a large
        cluster and miss a small one, so "auto" keeps the lowest J of that run and of other starts.
    stop, tol : "centres" stops once no coordinate moves by more than `tol` times the data's widest range;
        "objective" once J falls by less than `tol`, as MATLAB's `fcm` does.

    Attributes
    ----------
    m_, membership_ : the fuzzifier used, and the memberships, shape (rows, clusters).
    objective_ : J. `history_` holds it at the start and after each step of the first run, and `path_` the centres.
    """

    n_clusters: ClusterCount = 3
    m: Fuzzifier | Literal["auto"] = "auto"
    init: Init | Literal["auto", "memberships"] = "auto"
    max_iter: Natural = 1000
    tol: NonNegative = 1e-7
    stop: Literal["centres", "objective"] = "centres"
    random_state: Any = None
    verbose: bool = False

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        steps = descend(points, self._start(points, rng), self.m_, self.tol, self.stop)
        path, history = [], []
        with self._progress() as tick:
            for centres, objective in islice(steps, self.max_iter + 1):
                path.append(centres)
                history.append(objective)
                tick()
        self.path_, self.history_ = points.frame.outward(np.array(path)), points.in_squared_units(history)
        self.n_iter_, self.n_evaluations_ = len(path) - 1, len(path)
        return self._best_of_starts(points, path[-1], rng)

    def _start(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        k, init = self._cluster_count(points), self._own_init("memberships")
        if isinstance(init, str) and init == "memberships":
            u = rng.random((k, points.n))
            weights = (u / u.sum(axis=0)) ** self.m_
            return weights @ points.rows / weights.sum(axis=1, keepdims=True)
        return one_start(points, k, init, rng)
