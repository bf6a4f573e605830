"""Clustering as a plain problem for `minimize`: one point of the search holds all k centres."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from ..optimize import Problem
from ..settings import ClusterCount, check
from .core.points import Points

Error = Literal["sse", "distance_sum", "mean_distance"]


def centre_problem(X: ArrayLike, n_clusters: int, error: Error = "sse") -> Problem:
    """An error of k centres, joined into one vector, within the data's bounding box.

    "sse" is the k-means error, "distance_sum" the sum of distances, and "mean_distance" the sum over
    clusters of their mean distance (inf if one is empty).
    """
    check("n_clusters", n_clusters, ClusterCount)
    check("error", error, Error)
    data = check_array(X, dtype=np.float64)
    points = Points(data)
    score, origin = getattr(points, error), np.tile(points.frame.origin, n_clusters)
    unit = points.frame.unit

    def formula(x: np.ndarray) -> np.ndarray:
        values = unit * score(((x - origin) / unit).reshape(len(x), n_clusters, points.d))
        return unit * values if error == "sse" else values

    box = np.column_stack([data.min(axis=0), data.max(axis=0)])
    return Problem(error, formula, np.tile(box, (n_clusters, 1)))
