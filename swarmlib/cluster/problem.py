"""Clustering as a plain problem for `minimize`: one point of the search holds all k centres."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from ..optimize import Problem
from ..settings import ClusterCount, check
from .core.points import Points
from .starts import draw

Error = Literal["sse", "distance_sum", "mean_distance"]
Objective = Error | Literal["davies_bouldin", "s_dbw"] | Callable
EMPTY = 1e100  # for each empty cluster, in place of a user's objective, whose scale is unknown


def score(points: Points, objective: Objective, population: np.ndarray) -> np.ndarray:
    """The objective of each set of centres. An error is in the frame's units, so that it cannot overflow."""
    if isinstance(objective, str):
        return getattr(points, objective)(population)
    X, values = points.frame.outward(points.rows), []
    X.flags.writeable = False
    for centres in population:
        labels = points.nearest(centres)[0]
        empty = np.sum(np.bincount(labels, minlength=len(centres)) == 0)
        values.append(EMPTY * empty if empty else objective(X, labels, points.frame.outward(centres)))
        if not isinstance(values[-1], Real):
            raise ValueError(f"{name_of(objective)} must return one number; got {values[-1]!r}.")
    return np.array(values, dtype=float)


def in_data_units(points: Points, objective: Objective, values: np.ndarray) -> np.ndarray:
    if objective == "sse":
        return points.in_squared_units(values)
    return points.frame.unit * values if objective in ("distance_sum", "mean_distance") else values


def check_objective(objective: Objective, k: int) -> None:
    check("objective", objective, Objective)
    if k < 2 and objective in ("davies_bouldin", "s_dbw"):
        raise ValueError(f"{objective} compares clusters, so it needs at least two, and rows that differ.")


@dataclass(eq=False)
class CentreScore:
    """The formula of a `centre_problem`."""

    X: np.ndarray
    k: int
    objective: Objective

    @cached_property
    def points(self) -> Points:
        return Points(self.X)

    def __reduce__(self) -> tuple:  # without `points`, so that equal problems pickle alike
        return CentreScore, (self.X, self.k, self.objective)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        values = score(self.points, self.objective, self.points.frame.inward(x.reshape(len(x), self.k, -1)))
        return in_data_units(self.points, self.objective, values)

    def labels(self, x: np.ndarray) -> np.ndarray:
        return self.points.nearest(self.points.frame.inward(x.reshape(self.k, -1)))[0]

    def restart_locally(self, func: Callable, bounds: Any, max_evals: int, seed: int) -> None:
        """The ordinary rival: K-means, or for a sum of distances K-medians, restarted until `func` stops it.

        A step and its score are one pass over the data, so they cost one evaluation.
        """
        points, rng = self.points, np.random.default_rng(seed)
        step = (
            points.median_step if self.objective in ("distance_sum", "mean_distance") else points.kmeans_step
        )
        for _ in range(max_evals):
            centres = draw(points, self.k, "k-means++", rng)
            func(np.tile(points.frame.outward(centres).ravel(), (5 + int(np.log(self.k)), 1)))  # its passes
            while abs((moved := step(centres)) - centres).max() > 1e-7 * points.radius:
                func(points.frame.outward(centres := moved).ravel())


def centre_problem(X: ArrayLike, n_clusters: int, objective: Objective = "sse") -> Problem:
    """An objective of k centres, joined into one vector, within the data's bounding box.

    The objectives are those of `CentreSearch`.
    """
    check("n_clusters", n_clusters, ClusterCount)
    data = check_array(X, dtype=np.float64)
    check_objective(objective, n_clusters if np.ptp(data, axis=0).any() else 1)
    box = np.tile(np.column_stack([data.min(axis=0), data.max(axis=0)]), (n_clusters, 1))
    return Problem(name_of(objective), CentreScore(data, n_clusters, objective), box)


def name_of(objective: Objective) -> str:
    return objective if isinstance(objective, str) else getattr(objective, "__name__", "objective")
