"""MMPA-GMM: a Gaussian mixture started by modified marine predators (Zhang, Zhang, Yuan and Ye)."""

import math
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from ...optimize import Walls
from ...settings import Budget, ClusterCount, Count, Natural, PopSize, Positive
from ..base import SwarmClusterer
from ..baselines.mixture import MAX_STEPS, LocalEM, MixtureClusterer
from ..core import scores
from ..core.em import Mixture
from ..core.points import Points
from ..starts import Init, swarm_start


@dataclass(repr=False, eq=False)
class MMPAGMM(SwarmClusterer, MixtureClusterer):
    """Each agent is a set of centres, scored by its partition's S_Dbw. EM then runs from the best partition.

    `as_stated()` is the paper's method. S_Dbw is lowest when clusters are single points, so by default the
    search has a floor on their size. EM then runs from other starts too, and the most likely mixture wins. One
    with a collapsed component (fewer points than a covariance needs) wins only if all have one.

    Parameters
    ----------
    min_cluster_size : a number, "auto" for d + 1, or "balanced" for max(d + 1, n / 2k).
    reg_covar : added to each variance. None means a millionth of that feature's variance, which suits any
        units.
    em_start : the "partition"'s proportions, means and covariances; or equal weights and the swarm's centres,
        with "identity" covariances, the partition's "pooled" one, or variances that are "searched" too.
    s_dbw : the form of the index, by "halkidi", "kim" or "tong".
    max_iter, max_evals : with neither, 200 iterations; under `init="auto"` down to 10, as the table grows.

    Attributes
    ----------
    weights_, cluster_centers_, covariances_ : the mixture, in the data's units.
    objective_ : the negative mean log-likelihood.
    start_labels_, history_ : the swarm's partition, and its best S_Dbw so far.
    """

    n_clusters: ClusterCount = 3
    min_cluster_size: Count | Literal["auto", "balanced"] = "auto"
    reg_covar: Positive | None = None
    init: Init | Literal["auto"] = "auto"
    optimizer: Any = "mmpa"
    pop_size: PopSize = 50
    max_iter: Natural | None = None
    max_evals: Budget | None = None
    random_state: Any = None
    verbose: bool = False
    walls: Walls = "reflect"
    em_start: Literal["partition", "identity", "pooled", "searched"] = "partition"
    s_dbw: Literal["halkidi", "kim", "tong"] = "halkidi"

    @classmethod
    def as_stated(cls, n_clusters: int = 3, **changes: Any) -> Self:
        """The paper's method: one search from the optimiser's own start, with no floor on a cluster's size."""
        stated = cls(n_clusters, min_cluster_size=1, reg_covar=1e-6, init="uniform", walls="source")
        return stated.set_params(**changes)

    def search_then_em(
        self, points: Points, k: int, em: LocalEM, rng: np.random.Generator, effort: float
    ) -> Mixture:
        def fitness(agents: np.ndarray) -> np.ndarray:
            centres, variances = self._decode(points, agents)
            return points.s_dbw(centres, self._floor(points, k), self.s_dbw, variances)

        # 1. The predators seek the centres whose partition has the lowest S_Dbw.
        dim, init = k * points.d, swarm_start(points, k, self._own_init("uniform"), self.pop_size, rng)
        if self.em_start == "searched":
            dim, init = 2 * dim, None if init is None else np.hstack([init, np.ones_like(init)])
        self._report(
            swarm := self._search(fitness, dim, self._budget(max_iter=round(200 * effort)), rng, init)
        )
        # 2. Each point joins one of the best centres, and 3. EM starts from them.
        return em.finish(
            self._first_mixture(points, em, *self._decode(points, swarm.best_x)), round(MAX_STEPS * effort)
        )

    def _decode(self, points: Points, agents: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """The centres and, if they are searched, the variances: from a hundredth of the data's to all of it."""
        if self.em_start != "searched":
            return points.decode(agents), None
        places, sizes = np.split(agents, 2, axis=-1)
        centres = points.decode(places)
        return centres, (0.01 + 0.99 * sizes.reshape(centres.shape)) * points.deviations**2

    def _first_mixture(self, points: Points, em: LocalEM, centres: np.ndarray, variances: Any) -> Mixture:
        k, identity = len(centres), np.eye(points.d)
        if variances is None:
            self.start_labels_ = points.nearest(centres)[0]
        else:
            self.start_labels_ = scores.likeliest(points.columns, centres, variances)
        partition = Mixture.of_partition(em.columns, self.start_labels_, em.ridge)
        if self.em_start == "partition":
            return partition
        if self.em_start == "searched":
            covariances = (variances / em.scale**2 + em.ridge)[:, None] * identity
        else:
            pooled = np.average(partition.covariances, axis=0, weights=partition.weights)
            covariances = np.array([pooled if self.em_start == "pooled" else identity] * k)
        return Mixture(np.full(k, 1 / k), centres / em.scale, covariances)

    def _floor(self, points: Points, k: int) -> int:
        if self.min_cluster_size == "balanced":
            return max(points.d + 1, math.ceil(points.n / (2 * k)))
        return points.d + 1 if self.min_cluster_size == "auto" else int(self.min_cluster_size)

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        k, em = self._cluster_count(points), LocalEM(points, self.reg_covar)
        # On a large table the swarm's start seldom wins, so a default spends less on it.
        effort = float(np.clip(1e4 / (points.n * k * (points.d + 4)), 0.05, 1)) if self._is_auto() else 1.0
        best = self._contested(em, own := self.search_then_em(points, k, em, rng, effort), k, rng)
        return self._keep_mixture(em, em.finish(best) if best is own and effort < 1 else best)
