"""Round groups: k-means for every k, and a test of whether the rows thin out between its clusters."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from ..core.lloyd import settle
from ..core.points import Points
from ..memetic.limits import Limits
from ..memetic.regroup import splits
from ..memetic.search import ROUGH, Evolution


def partitions(points: Points, most: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The labels for k = 2, 3, ... Each splits a cluster of the one before, and breathes as `MemeticKMeans` does."""
    solution = settle(points, points.rows[:1])
    for k in range(2, points.distinct(most) + 1):
        search, (gains, halves) = Evolution(points, k, rng, Limits()), splits(points, solution, rng)
        kept = np.delete(np.arange(k - 1), gains.argmax())
        solution = search.record(search.settle(halves[gains.argmax()], solution, kept, tolerance=ROUGH))
        solution = search.descend(solution)
        yield np.unique(solution.labels, return_inverse=True)[1]


def silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    """scikit-learn's, as one matrix product, since it is wanted for a hundred partitions."""
    members, rows = np.eye(labels.max() + 1, dtype=distances.dtype)[labels], np.arange(len(labels))
    sums, sizes = distances @ members, members.sum(axis=0)
    own = sums[rows, labels] / np.maximum(sizes[labels] - 1, 1)
    sums[rows, labels] = np.inf
    other = (sums / sizes).min(axis=1)
    return float(
        np.where(sizes[labels] > 1, (other - own) / np.maximum(np.maximum(own, other), 1e-30), 0).mean()
    )


def means(Z: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([Z[labels == j].mean(axis=0) for j in range(labels.max() + 1)])


class Valleys(NamedTuple):
    """Over each cluster's weakest border. In a single cloud, no midpoint has fewer rows than both its ends."""

    ratio: float  # of the rows midway to those at the thinner end
    sureness: float  # the mean shortfall, in standard errors
    weakest: float  # the least

    def are_deep(self, one_of_many: bool = False) -> bool:
        """If many partitions are tried, each border must be sure by itself."""
        return self.ratio < 0.55 and (self.weakest > 3 if one_of_many else self.sureness > 2)

    def are_shallow(self) -> bool:
        return self.ratio < 0.75 and self.sureness > 2


def valleys(Z: np.ndarray, labels: np.ndarray) -> Valleys:
    centres = means(Z, labels)
    squared, apart = cdist(Z, centres, "sqeuclidean"), cdist(centres, centres, "sqeuclidean")

    def border(a: int, b: int) -> tuple[float, int, int]:
        """Count the rows in three equal pieces of a tube through two centres."""
        along = (squared[:, a] - squared[:, b] + apart[a, b]) / max(2 * apart[a, b], 1e-300)
        aside = squared[:, a] - along**2 * apart[a, b]
        in_a, in_b = labels == a, labels == b
        along[in_a] = _left_out(along[in_a], squared[in_a, a] / max(apart[a, b], 1e-300))
        along[in_b] = 1 - _left_out(1 - along[in_b], squared[in_b, b] / max(apart[a, b], 1e-300))
        along = along[aside <= np.quantile(aside[in_a | in_b], 0.75) + 1e-9]
        first, middle, last = ((abs(along - at) < 0.2).sum() for at in (0, 0.5, 1))
        return (
            (min(first, last) - middle) / math.sqrt(min(first, last) + middle + 1),
            min(first, last),
            middle,
        )

    def neighbours(a: int) -> list[int]:
        """Of its three nearest, those with no third centre in between."""
        return [b for b in apart[a].argsort()[1:4] if (apart[a] + apart[b]).min() >= 0.999 * apart[a, b]]

    sureness, ends, middles = np.array(
        [min(border(a, b) for b in neighbours(a)) for a in range(len(centres))]
    ).T
    return Valleys(middles.sum() / max(1, ends.sum()), sureness.mean(), sureness.min())


def _left_out(along: np.ndarray, squared: np.ndarray) -> np.ndarray:
    """Where a cluster's rows would lie if each had no part in its centre, from which they are `squared` away.

    In many columns, that pull alone would open a valley in one cloud.
    """
    pull = 1 / max(1, len(along) - 1)
    return (
        (1 + pull) * (along + pull * squared) / np.maximum(1 + 2 * pull * along + pull**2 * squared, 1e-300)
    )
