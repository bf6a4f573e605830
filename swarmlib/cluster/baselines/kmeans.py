"""Plain K-means, step by step: the baseline of the moth-flame paper."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...settings import ClusterCount, Natural
from ..base import Clusterer
from ..core.points import Points
from ..starts import Init, one_start


@dataclass(repr=False, eq=False)
class PlainKMeans(Clusterer):
    """Assign, take means, repeat until nothing moves. An empty cluster keeps its centre.

    It exists to be watched: `path_` holds the centres at the start and after each step, and `history_` their
    squared errors. For results, use `MemeticKMeans` or scikit-learn's `KMeans`.
    """

    n_clusters: ClusterCount = 3
    init: Init = "k-means++"
    max_iter: Natural = 100
    random_state: Any = None

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        path = [one_start(points, self._cluster_count(points), self.init, rng)]
        while len(path) <= self.max_iter and (len(path) < 2 or (path[-1] != path[-2]).any()):
            path.append(points.kmeans_step(path[-1]))
        self.path_, self.n_iter_ = points.frame.outward(np.array(path)), len(path) - 1
        self.history_, self.n_evaluations_ = points.in_squared_units(points.sse(np.array(path))), len(path)
        return path[-1]
