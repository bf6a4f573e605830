"""What the methods built on affinity propagation share: scoring exemplars, and the useful preferences."""

import math
from collections.abc import Callable
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import choose_k
from .base import Clusterer
from .core.affinity import Messages
from .core.points import Points

Fitness = Literal["separation", "silhouette", "calinski", "distance", "sse"]


def choosable(points: Points, squared: bool) -> Messages:
    """The messages of data for which there is a number of clusters to choose."""
    if points.n < 3 or points.distinct(2) < 2:
        raise ValueError(
            f"Choosing the number of clusters needs 3 rows or more, not all alike; got n_samples={points.n}."
        )
    return Messages(points, squared)


def exemplar_cost(
    points: Points, fitness: Fitness | Callable[[np.ndarray], float], squared: bool
) -> Callable[..., float]:
    """The cost of a tuple of exemplars' row numbers, lower being better. Many settings give the same tuple."""

    @cache
    def cost(exemplars: tuple[int, ...]) -> float:
        if not 1 < len(exemplars) < points.n:
            return math.inf
        labels, errors = points.nearest(points.rows[list(exemplars)])
        if callable(fitness):
            return min(math.inf, float(fitness(labels)))  # this turns NaN into inf
        if fitness == "sse":
            return points.partition_error(labels)
        if fitness == "distance":
            return float((errors if squared else np.sqrt(errors)).sum())
        return -getattr(choose_k, fitness)(points, labels)

    return cost


def useful_box(messages: Messages) -> tuple[float, float]:
    """The preferences at which about 2 to 2√n exemplars pay for themselves, judged by adding them greedily."""
    gains = messages.greedy_gains(min(messages.n_distinct, 2 * math.isqrt(messages.mass) + 2))
    return -2 * gains[0], -gains[-1] / 2


class ExemplarClusterer(Clusterer):
    """Its centres are rows of the data, and its objective is set by the search for them."""

    def _describe(self, points: Points, centres: np.ndarray) -> None:
        self.labels_ = points.nearest(centres)[0]

    def _keep_exemplars(self, points: Points, exemplars: tuple[int, ...]) -> np.ndarray:
        self.cluster_centers_indices_, self.n_clusters_ = np.array(exemplars), len(exemplars)
        return points.rows[self.cluster_centers_indices_]

    def _in_own_units(self, points: Points, cost: ArrayLike) -> np.ndarray:
        """Of the fitnesses, only the two errors have a unit."""
        if self.fitness == "distance":
            return self._as_similarity(points, cost)
        return points.in_squared_units(cost) if self.fitness == "sse" else np.asarray(cost)

    def _as_similarity(self, points: Points, value: ArrayLike) -> np.ndarray:
        return points.in_squared_units(value) if self.squared else np.multiply(value, points.frame.unit)
