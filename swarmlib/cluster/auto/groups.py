"""Fitted groups as plain numbers, which is all that labelling a new row needs."""

from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.spatial import KDTree
from sklearn.metrics import pairwise_distances_argmin


@dataclass(frozen=True, eq=False)
class Groups:
    """A row x is scaled to (x - origin) * weights, and joins the group of the nearest landmark.

    The landmarks are the groups' centres or, for groups of any shape, some of their rows. With `covariances`,
    the row joins the most probable component of that mixture instead.
    """

    origin: np.ndarray
    weights: np.ndarray
    landmarks: np.ndarray
    labels: np.ndarray  # of the landmarks
    covariances: np.ndarray = field(default_factory=lambda: np.empty(0))  # full, or only their diagonals
    shares: np.ndarray = field(default_factory=lambda: np.empty(0))
    reach: np.ndarray = field(default_factory=lambda: np.empty(0))  # of each group, from its landmarks
    bounds: np.ndarray = field(
        default_factory=lambda: np.empty(0)
    )  # of each column, however little it weighs

    def scaled(self, X: np.ndarray) -> np.ndarray:
        return ((X - self.origin) * self.weights).clip(-1e100, 1e100)

    def nearest(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's group, and its distance from that landmark."""
        Z = self.scaled(X)
        if len(self.covariances):
            chosen = np.argmin(
                list(map(partial(_surprise, Z), self.landmarks, self.covariances, self.shares)), axis=0
            )
        else:
            chosen = pairwise_distances_argmin(Z, self.landmarks)
        return self.labels[chosen], np.linalg.norm(Z - self.landmarks[chosen], axis=1)

    def assign(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's group, and whether it is unlike any."""
        labels, gaps = self.nearest(X)
        return labels, (gaps > self.reach[labels]) | ((self.bounds[0] > X) | (self.bounds[1] < X)).any(axis=1)

    def completed(self, ordinary: np.ndarray, X: np.ndarray) -> Self:
        """With the groups numbered from 0 by their size in X, and reaching well past their `ordinary` rows."""
        present, first, sizes = np.unique(self.nearest(X)[0], return_index=True, return_counts=True)
        numbers = np.full(self.labels.max() + 1, -1)
        numbers[present[np.lexsort([first, -sizes])]] = np.arange(len(present))
        kept = numbers[self.labels] >= 0  # a centre may have no rows
        parts = {
            name: own[kept]
            for name in ("landmarks", "covariances", "shares")
            if len(own := getattr(self, name))
        }
        groups = replace(self, labels=numbers[self.labels[kept]], **parts)
        labels, gaps = groups.nearest(ordinary)
        if len(groups.landmarks) > len(present):  # they are landmarks themselves
            labels, gaps = groups.labels, KDTree(groups.landmarks).query(groups.landmarks, [6])[0][:, 0]
        own = [gaps[labels == j] if j in labels else gaps for j in range(len(present))]
        usual, rim = np.array([np.quantile(group, [0.5, 0.95]) for group in own]).T
        reach = (rim + 2.5 * np.maximum(rim - usual, rim / 5)) * (1 + 3 / np.array(list(map(len, own))))
        low, high = ordinary.min(axis=0), ordinary.max(axis=0)
        margin = np.where(high > low, (high - low) * (1 + 10 / len(ordinary)), 1e300)
        bounds = np.array([low - margin, high + margin])
        return replace(groups, reach=np.maximum(reach, np.median(reach)) + 1e-9, bounds=bounds)

    def as_lists(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name).tolist() for part in fields(self)}

    @classmethod
    def from_lists(cls, lists: dict[str, Any]) -> Self:
        return cls(*(np.array(lists[part.name]) for part in fields(cls)))


def _surprise(Z: np.ndarray, mean: np.ndarray, covariance: np.ndarray, share: float) -> np.ndarray:
    """Twice minus the logarithm of a component's weighted density, but for a constant."""
    if covariance.ndim == 1:
        white, spread = (Z - mean) / np.sqrt(covariance), covariance
    else:
        spread, axes = np.linalg.eigh(covariance)
        white = (Z - mean) @ axes / np.sqrt(spread)
    return np.einsum("ij,ij->i", white, white) + np.log(spread).sum() - 2 * np.log(share)
