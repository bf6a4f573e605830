"""Scores for choosing the number of clusters. Higher is better."""

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn import config_context

from ..rounding import denoised
from .core.points import Points

PLAIN_GAP = 3  # in summed radii. The halves of one cluster reach 1.7; clusters ten radii apart reach 5.
SILHOUETTE_ROWS = 2000  # the silhouette is quadratic in the rows, so larger data is sampled


def is_plain(points: Points, labels: np.ndarray) -> bool:
    """Whether every two clusters lie far apart for their radii.

    No radius counts as smaller than the pooled one, so a few points split off a cluster do not pass. Nor do
    neighbouring values of rounded data.
    """
    centres, sizes, radii = points.summarise(labels)
    k = len(centres)
    if k < 2 or points.distinct(2 * k) < 2 * k:  # with hardly more values than clusters, radii mean nothing
        return False
    radii = np.maximum(radii, np.sqrt((sizes * radii**2).sum() / (points.n - k)))
    i, j = np.triu_indices(k, 1)
    gaps = pdist(centres)
    return bool(
        (gaps >= PLAIN_GAP * (radii[i] + radii[j])).all() and gaps.min() >= PLAIN_GAP * points.resolution
    )


def silhouette(points: Points, labels: np.ndarray, between_copies: float = 0.0) -> float:
    """The mean silhouette. Copies of a row count as `between_copies` apart."""
    from sklearn.metrics import silhouette_score  # a slow import, which most fits never need

    sample = np.random.default_rng(0).permutation(points.n)[:SILHOUETTE_ROWS]
    if not 1 < len(np.unique(labels[sample])) < len(sample):
        return -1.0
    if between_copies:
        distances = pdist(points.rows[sample])
        distances[distances == 0] = between_copies
        return denoised(silhouette_score(squareform(distances), labels[sample], metric="precomputed"))
    with config_context(working_memory=4):  # megabytes, so that no n × n array is made
        return denoised(silhouette_score(points.rows[sample], labels[sample]))


def separation(points: Points, labels: np.ndarray) -> float:
    """The number of clusters if they are plainly separated, and otherwise the silhouette, which is below 1.

    So the finest plain partition wins. The silhouette alone would merge small clusters that lie far from a
    large one. Rows that were rounded to the same values count as one step apart, or every distinct row would
    make a perfect cluster.
    """
    return (
        len(np.unique(labels)) if is_plain(points, labels) else silhouette(points, labels, points.resolution)
    )


def calinski(points: Points, labels: np.ndarray) -> float:
    from sklearn.metrics import calinski_harabasz_score

    usable = 1 < len(np.unique(labels)) < points.n
    return denoised(calinski_harabasz_score(points.rows, labels)) if usable else 0.0
