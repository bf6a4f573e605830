"""MMPA-GMM: a Gaussian mixture started by modified marine predators (Zhang, Zhang, Yuan and Ye)."""

import math
import warnings
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from ..optimize import Swarm
from ..rules import ClusterCount, Count, Natural, PopSize, Positive
from .base import MAX_CELLS, SwarmClusterer
from .choose_k import is_plain
from .points import Points
from .starts import Init

# The default's searches: the smallest cluster allowed, as a share of the mean size, and whether the features
# are standardised first. A mixture does not care for the features' units, but S_Dbw does.
GUARDS = ((1 / 25, False), (1 / 2, False), (4 / 5, False), (1 / 5, True), (1 / 2, True), (4 / 5, True))
MAX_FEATURES = 2000  # each full covariance is factorised in every EM step


def _deviations(points: Points) -> np.ndarray:
    deviation = points.columns.std(axis=1)
    return np.where(deviation > 0, deviation, deviation.max() or 1.0)


@dataclass(repr=False, eq=False)
class MMPAGMM(SwarmClusterer):
    """Each agent is a set of centres, scored by its partition's S_Dbw. EM then runs from the best partition.

    The paper's method is `min_cluster_size=1, init="uniform", reg_covar=1e-6`. S_Dbw is lowest when clusters
    are single points, so by default there are six searches with different floors on a cluster's size. EM
    runs from each winner, and from a first agent whose clusters are plainly separated.
    A plainly separated result is preferred, then one with no collapsed component (fewer points than a
    covariance needs), then the higher likelihood.

    Parameters
    ----------
    min_cluster_size : "auto", or one floor: a number, or "balanced" for max(d + 1, n / 2k).
    reg_covar : added to each variance. None means a millionth of that feature's variance, which suits any
        units.
    max_iter, max_evals : with neither, 200 iterations per search. `max_evals` is shared among the searches.

    Attributes
    ----------
    weights_, cluster_centers_, covariances_ : the mixture, in the data's units.
    objective_ : the negative mean log-likelihood.
    start_labels_, history_ : the partition that EM started from, and the best S_Dbw so far in its search.
    """

    n_clusters: ClusterCount = 3
    min_cluster_size: Count | Literal["auto", "balanced"] = "auto"
    reg_covar: Positive | None = None
    init: Init = "k-means++"
    optimizer: Any = "mmpa"
    pop_size: PopSize = 50
    max_iter: Natural | None = None
    max_evals: Count | None = None
    random_state: Any = None
    verbose: bool = False

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable component of each row."""
        return self.predict_proba(X).argmax(axis=1)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        standard = self._points(X).rows / self._scale
        return self._mixture.predict_proba(standard)

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """The mean log-likelihood of X."""
        return self._log_likelihood(self._points(X))

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        k = self._cluster_count(points)
        if points.d > MAX_FEATURES or k * max(points.n, points.d**2) > MAX_CELLS or points.n < 2:
            raise ValueError(
                f"A mixture needs at least 2 rows, and is limited to {MAX_FEATURES:,} features and to "
                f"{MAX_CELLS:,} posteriors or covariances; got n_samples={points.n}, {points.d} features, k={k}."
            )
        self._scale = (
            _deviations(points) if self.reg_covar is None else np.full(points.d, 1 / points.frame.unit)
        )
        searches = self._searches(points, k)
        budget = self._budget(len(searches), max_iter=200)
        starts = [start for view, floor in searches for start in self._starts(view, k, floor, budget, rng)]
        scaled = points.rows / self._scale
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # only the winner matters
            fits = [(self._run_em(scaled, labels), labels, swarm) for labels, swarm in starts]
        self._mixture, self.start_labels_, winner = max(fits, key=lambda fit: self._merit(points, fit[0], k))
        if not self._mixture.converged_:
            warnings.warn("EM did not converge in 500 iterations.", ConvergenceWarning, stacklevel=3)
        self._report(winner, *(swarm for _, swarm in starts))
        return self._mixture.means_ * self._scale

    def _starts(
        self, view: Points, k: int, floor: int, budget: dict[str, Any], rng: np.random.Generator
    ) -> list[tuple[np.ndarray, Swarm]]:
        """Run one search, and return the partitions that it offers to EM."""
        first: list[np.ndarray] = []

        def fitness(population: np.ndarray) -> np.ndarray:
            if not first:
                first.extend(population)
            return view.s_dbw(population, floor)

        swarm = self._search_centres(view, k, fitness, budget, rng)
        starts = [(view.nearest(view.decode(swarm.best_x))[0], swarm)]
        if self.min_cluster_size == "auto":
            # Where clusters have only a few points, S_Dbw can lead the swarm away from a plain partition.
            tightest = view.nearest(first[view.sse(np.array(first)).argmin()])[0]
            if is_plain(view, tightest):
                starts.append((tightest, swarm))
        return starts

    def _searches(self, points: Points, k: int) -> list[tuple[Points, int]]:
        """Each search's view of the data, and its floor on a cluster's size."""
        if self.min_cluster_size == "balanced":
            return [(points, max(points.d + 1, math.ceil(points.n / (2 * k))))]
        if self.min_cluster_size != "auto":
            return [(points, int(self.min_cluster_size))]
        # Centres given as `init` are in the data's own units, so they rule out the standardised view.
        standard = Points(points.rows / _deviations(points)) if isinstance(self.init, str) else points
        return [
            (standard if rescale else points, math.ceil(share * points.n / k)) for share, rescale in GUARDS
        ]

    def _run_em(self, X: np.ndarray, labels: np.ndarray) -> GaussianMixture:
        clusters, ridge = [X[labels == j] for j in np.unique(labels)], self.reg_covar or 1e-6
        covariances = [np.cov(rows.T, bias=True) + ridge * np.eye(X.shape[1]) for rows in clusters]
        precisions = np.linalg.inv(covariances)
        return GaussianMixture(
            len(clusters),
            weights_init=[len(rows) / len(X) for rows in clusters],
            means_init=[rows.mean(axis=0) for rows in clusters],
            precisions_init=(precisions + precisions.transpose(0, 2, 1)) / 2,
            reg_covar=ridge,
            tol=1e-6,
            max_iter=500,
            random_state=0,
        ).fit(X)

    def _merit(self, points: Points, mixture: GaussianMixture, k: int) -> tuple[Any, ...]:
        labels = mixture.predict(points.rows / self._scale)
        sizes = np.bincount(labels, minlength=k)
        return (
            sizes.min() > 0,
            is_plain(points, labels),
            sizes.min() > points.d,
            round(mixture.lower_bound_, 9),
        )

    def _log_likelihood(self, points: Points) -> float:
        volume = np.log(self._scale).sum() + points.d * np.log(self._frame.unit)
        return float(self._mixture.score(points.rows / self._scale) - volume)

    def _describe(self, points: Points, centres: np.ndarray) -> None:
        self.labels_ = self._mixture.predict_proba(points.rows / self._scale).argmax(axis=1)
        self.weights_, self.objective_ = self._mixture.weights_, -self._log_likelihood(points)
        self.covariances_ = points.in_squared_units(
            self._mixture.covariances_ * np.outer(self._scale, self._scale)
        )
