"""MMPA-GMM: a Gaussian mixture started by modified marine predators (Zhang, Zhang, Yuan and Ye)."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from sklearn.mixture import GaussianMixture

from ...settings import ClusterCount, Count, Natural, PopSize, Positive
from ..base import SwarmClusterer
from ..baselines.mixture import MixtureClusterer
from ..core.points import Points
from ..guards import best_guarded
from ..starts import Init


@dataclass(repr=False, eq=False)
class MMPAGMM(SwarmClusterer, MixtureClusterer):
    """Each agent is a set of centres, scored by its partition's S_Dbw. EM then runs from the best partition.

    `as_stated()` is the paper's method. S_Dbw is lowest when clusters are single points, so by default there
    are six searches with different floors on a cluster's size.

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

    @classmethod
    def as_stated(cls, n_clusters: int = 3, **changes: Any) -> Self:
        """The paper's method: one search from the optimiser's own start, with no floor on a cluster's size."""
        return cls(n_clusters, min_cluster_size=1, reg_covar=1e-6, init="uniform").set_params(**changes)

    def search_then_em(self, points: Points, k: int, rng: np.random.Generator) -> GaussianMixture:
        # 1. The predators seek the centres whose partition has the lowest S_Dbw.
        fitness = partial(points.s_dbw, smallest=self._floor(points, k))
        swarm = self._search_centres(points, k, fitness, self._budget(max_iter=200), rng)
        self._report(swarm)
        # 2. Each point joins the nearest of the best centres.
        self.start_labels_ = points.nearest(points.decode(swarm.best_x))[0]
        # 3. EM starts from that partition's proportions, means and covariances.
        return self._run_em(points, self.start_labels_)

    def _floor(self, points: Points, k: int) -> int:
        balanced = max(points.d + 1, math.ceil(points.n / (2 * k)))
        return balanced if self.min_cluster_size == "balanced" else int(self.min_cluster_size)

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        fit = partial(best_guarded, self) if self.min_cluster_size == "auto" else self.search_then_em
        return self._keep_mixture(fit(points, self._cluster_count(points), rng))
