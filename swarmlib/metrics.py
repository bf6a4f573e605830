"""The indices that scikit-learn lacks. None depends on the names or the types of the labels."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.special import entr
from sklearn.utils import check_array

from .cluster.core import scores
from .cluster.core.points import Frame, Points

MAX_LABELS = 10_000  # distinct ones; the indices hold a table of every pair


def _codes(labels: ArrayLike) -> np.ndarray:
    """Labels as 0, 1, 2, ... in order of appearance."""
    array = np.asarray(labels, dtype=object)  # or NumPy would turn 1 and "1" into the same text
    if array.ndim != 1 or not len(array):
        raise ValueError(f"Labels must be a non-empty flat sequence; got shape {array.shape}.")
    seen: dict[object, int] = {}
    codes = np.array([seen.setdefault(label, len(seen)) for label in array.tolist()])
    if any(isinstance(label, float) and math.isnan(label) for label in seen):
        raise ValueError("Labels must not be NaN.")
    if len(seen) > MAX_LABELS:
        raise ValueError(f"There are {len(seen):,} distinct labels; the limit is {MAX_LABELS:,}.")
    return codes


def _counts(y: ArrayLike, labels: ArrayLike) -> np.ndarray:
    """How many points of each class (rows) lie in each cluster (columns)."""
    classes, clusters = _codes(y), _codes(labels)
    if len(classes) != len(clusters):
        raise ValueError(f"y has {len(classes)} entries, but labels has {len(clusters)}.")
    rows, columns = classes.max() + 1, clusters.max() + 1
    return np.bincount(classes * columns + clusters, minlength=rows * columns).reshape(rows, columns)


def accuracy(y: ArrayLike, labels: ArrayLike) -> float:
    """The share of points that are right under the best one-to-one matching of clusters to classes."""
    counts = _counts(y, labels)
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / counts.sum())


def purity(y: ArrayLike, labels: ArrayLike) -> float:
    """The share of points that belong to their cluster's commonest class. It rises with more clusters."""
    counts = _counts(y, labels)
    return float(counts.max(axis=0).sum() / counts.sum())


def f_measure(y: ArrayLike, labels: ArrayLike) -> float:
    """Each class's F-score with its best cluster, weighted by class size."""
    counts = _counts(y, labels)
    class_sizes = counts.sum(axis=1)
    f_scores = 2 * counts / (class_sizes[:, None] + counts.sum(axis=0))
    return float(np.average(f_scores.max(axis=1), weights=class_sizes))


def _memberships(u: ArrayLike) -> np.ndarray:
    array = check_array(u, dtype=np.float64, input_name="u")
    if array.min() < 0 or not np.allclose(array.sum(axis=1), 1, atol=1e-4):
        raise ValueError("u must have a row per point, of memberships that sum to 1. Is it transposed?")
    return array


def partition_coefficient(u: ArrayLike) -> float:
    """Bezdek's PC: from 1/k for even memberships to 1 for hard ones."""
    return float((_memberships(u) ** 2).sum(axis=1).mean())


def partition_entropy(u: ArrayLike) -> float:
    """Bezdek's PE, in natural logarithms: from 0 for hard memberships to ln k for even ones."""
    return float(entr(_memberships(u)).sum(axis=1).mean())


def _rows(X: ArrayLike, labels: Any) -> np.ndarray:
    data = np.asarray(X, dtype=float)
    data = data[:, None] if data.ndim == 1 else data
    if data.ndim != 2 or data.shape[:1] != np.shape(labels) or not data.size or not np.isfinite(data).all():
        raise ValueError(f"X must have one row per label, with no NaN or infinity; got shape {data.shape}.")
    return data


def s_dbw(X: ArrayLike, labels: ArrayLike, spread: str = "variance") -> float:
    """Halkidi's S_Dbw: the scatter within clusters plus the density between them. Lower is better.

    `spread="std"` uses standard deviations in place of variances, as the s-dbw package does with
    `method="Halkidi", nearest_centr=False`. That form depends on the data's units.
    """
    if spread not in ("variance", "std"):
        raise ValueError(f"spread must be 'variance' or 'std'; got {spread!r}.")
    data, codes = _rows(X, labels), _codes(labels)
    points = Points(data, Frame(data[0], 1.0) if spread == "std" else None)
    if not codes.any() or not points.spread:
        raise ValueError("S_Dbw needs at least two clusters, and rows that are not all alike.")
    whole = points.spread if spread == "variance" else points.radius
    return scores.s_dbw(points.rows, points.columns, codes, codes.max() + 1, whole, spread == "std")


def squared_error(X: ArrayLike, labels: ArrayLike) -> float:
    """The k-means error of any partition: the summed squared distances to the means of its clusters."""
    points = Points(_rows(X, labels))
    return float(points.in_squared_units(points.partition_error(_codes(labels))))
