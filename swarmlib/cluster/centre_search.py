"""Clustering by any optimiser and any objective, with nothing else to help."""

import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ..optimize import Walls
from ..settings import Budget, ClusterCount, Natural, PopSize
from .base import SwarmClusterer
from .core.points import Points
from .problem import Objective, check_objective, in_data_units, score
from .starts import Init


@dataclass(repr=False, eq=False)
class CentreSearch(SwarmClusterer):
    """The optimiser moves k centres in the data's bounding box, and each row joins the nearest.

    No K-means starts or polishes the search, so the result shows the optimiser, and can be poor.

    Parameters
    ----------
    optimizer : a name or an object, as for `minimize`. It sees the box as a unit cube.
    objective : what it minimises. "distance_sum" and "sse" add up the rows' distances to their centres, plain
        or squared, and "mean_distance" the clusters' mean distances. "davies_bouldin" and "s_dbw" are indices
        of the partition. Or give a function `f(X, labels, centres)`. Centres that leave a cluster empty get
        a penalty in place of an index or a function.
    max_iter, max_evals : limits of the search; with neither, 10,000 evaluations.

    Attributes
    ----------
    objective_, history_ : the objective's final value, and the best so far by iteration.
    """

    n_clusters: ClusterCount = 3
    optimizer: Any = "cmaes"
    objective: Objective = "distance_sum"
    max_evals: Budget | None = None
    max_iter: Natural | None = None
    pop_size: PopSize = 30
    init: Init = "uniform"
    walls: Walls = "reflect"
    random_state: Any = None
    verbose: bool = False

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        check_objective(self.objective, k := self._cluster_count(points))
        fitness = partial(score, points, self.objective)
        swarm = self._search_centres(points, k, fitness, self._budget(max_evals=10_000), rng)
        self._report(swarm)
        self.history_ = in_data_units(points, self.objective, self.history_)
        return points.decode(swarm.result().x)

    def _describe(self, points: Points, centres: np.ndarray) -> None:
        super()._describe(points, centres)
        self.objective_ = float(self.history_[-1])
        if empty := len(centres) - len(np.unique(self.labels_)):
            message = f"The search left {empty} of {len(centres)} clusters empty. Try a larger max_evals."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
