"""Scores for choosing the number of clusters. Higher is better."""

import numpy as np
from scipy.spatial.distance import pdist
from sklearn import config_context

from ..rounding import denoised
from .core.points import Points

PLAIN_GAP = 3  # in summed radii. The halves of one cluster reach 1.7; clusters ten radii apart reach 5.
SILHOUETTE_ROWS = 2000  # the silhouette is quadratic in the rows, so larger data is sampled


def is_plain(points: Points, labels: np.ndarray) -> bool:
    """Whether every two clusters lie far apart for their radii.

    No radius counts as smaller than the pooled one, so a few points split off a cluster do not pass.
    """
    centres, sizes, radii = points.summarise(labels)
    k = len(centres)
    if k < 2 or points.distinct(2 * k) < 2 * k:  # with hardly more values than clusters, radii mean nothing
        return False
    radii = np.maximum(radii, np.sqrt((sizes * radii**2).sum() / (points.n - k)))
    i, j = np.triu_indices(k, 1)
    return bool((pdist(centres) >= PLAIN_GAP * (radii[i] + radii[j])).all())


def silhouette(points: Points, labels: np.ndarray) -> float:
    from sklearn.metrics import silhouette_score  # a slow import, which most fits never need

    sample = np.random.default_rng(0).permutation(points.n)[:SILHOUETTE_ROWS]
    if not 1 < len(np.unique(labels[sample])) < len(sample):
        return -1.0
    with config_context(working_memory=4):  # megabytes, so that no n × n array is made
        return denoised(silhouette_score(points.rows[sample], labels[sample]))


def separation(points: Points, labels: np.ndarray) -> float:
    """The number of clusters if they are plainly separated, and otherwise the silhouette, which is below 1.

    So the finest plain partition wins. The silhouette alone would merge small clusters that lie far from a
    large one.
    """
    return len(np.unique(labels)) if is_plain(points, labels) else silhouette(points, labels)


def calinski(points: Points, labels: np.ndarray) -> float:
    from sklearn.metrics import calinski_harabasz_score

    usable = 1 < len(np.unique(labels)) < points.n
    return denoised(calinski_harabasz_score(points.rows, labels)) if usable else 0.0
