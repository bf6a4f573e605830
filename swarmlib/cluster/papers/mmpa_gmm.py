"""MMPA-GMM: a Gaussian mixture started by modified marine predators (Zhang, Zhang, Yuan and Ye)."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, Self

import numpy as np

from ...optimize import Walls
from ...settings import Budget, ClusterCount, Count, Natural, PopSize, Positive
from ..base import SwarmClusterer
from ..baselines.mixture import LocalEM, MixtureClusterer
from ..core.em import Mixture
from ..core.points import Points
from ..starts import Init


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
    max_iter, max_evals : with neither, 200 iterations.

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

    @classmethod
    def as_stated(cls, n_clusters: int = 3, **changes: Any) -> Self:
        """The paper's method: one search from the optimiser's own start, with no floor on a cluster's size."""
        stated = cls(n_clusters, min_cluster_size=1, reg_covar=1e-6, init="uniform", walls="source")
        return stated.set_params(**changes)

    def search_then_em(self, points: Points, k: int, em: LocalEM, rng: np.random.Generator) -> Mixture:
        # 1. The predators seek the centres whose partition has the lowest S_Dbw.
        fitness = partial(points.s_dbw, smallest=self._floor(points, k))
        swarm = self._search_centres(points, k, fitness, self._budget(max_iter=200), rng)
        self._report(swarm)
        # 2. Each point joins the nearest of the best centres.
        self.start_labels_ = points.nearest(points.decode(swarm.best_x))[0]
        # 3. EM starts from that partition's proportions, means and covariances.
        return em.finish(self.start_labels_)

    def _floor(self, points: Points, k: int) -> int:
        if self.min_cluster_size == "balanced":
            return max(points.d + 1, math.ceil(points.n / (2 * k)))
        return points.d + 1 if self.min_cluster_size == "auto" else int(self.min_cluster_size)

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        k, em = self._cluster_count(points), LocalEM(points, self.reg_covar)
        return self._keep_mixture(em, self._contested(em, self.search_then_em(points, k, em, rng), k, rng))
