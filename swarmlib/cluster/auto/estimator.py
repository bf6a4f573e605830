"""`AutoClustering`: collect the partitions that pass a test, and take the finest."""

import warnings
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils.validation import check_is_fitted, validate_data

from ...settings import ClusterCount, Range, check_settings
from ..base import MAX_CELLS
from ..choose_k import is_plain
from ..core.points import Points
from ..memetic import MemeticKMeans
from . import views
from .candidates import Candidate, candidates, finest, is_natural
from .cloud import is_one_cloud
from .groups import Groups
from .rounds import means
from .shapes import dense_groups

SAMPLE = 2500  # rows; the choice is quadratic in them
FULL_COVARIANCE = 6  # columns; in more, a group's rows seldom suffice to estimate one


@dataclass(repr=False, eq=False)
class AutoClustering(ClusterMixin, BaseEstimator):
    """Clusters a raw table, and chooses the scaling, the kind of group and their number. One is an answer.

    A few far rows are set aside first. In the raw and in the standardised columns it then seeks round groups,
    by k-means for every k, and groups of any shape, by density. A partition counts only if the rows thin out
    between its groups, and the finest that counts wins. If no gap shows, but the rows are too lopsided for one
    cloud, the k-means partition with the best silhouette stands as overlapping groups. Where round groups touch,
    a Gaussian mixture redraws their borders.

    Parameters
    ----------
    n_clusters : None to choose. A number is kept, and `kind_` tells whether the rows bear it out.
    scale : "auto" to choose, or "standard", "minmax" or "none".
    max_clusters : the most round groups that are tried. It warns if it may have found too few for that.

    Attributes
    ----------
    labels_ : from 0, the largest group first, and -1 for an outlier.
    n_clusters_, n_found_ : the number of groups, and that which it would choose by itself.
    kind_ : "round", "shaped", "overlapping", "one", or "imposed" by `n_clusters` alone.
    scale_ : the chosen scaling. "within" divides a column with wide gaps by its deviation between them.
    groups_ : the model, as plain numbers. Its `assign(X)` gives an outlier its nearest group too.
    """

    n_clusters: ClusterCount | None = None
    scale: Literal["auto", "standard", "minmax", "none"] = "auto"
    max_clusters: Annotated[int, Range(2, 500)] = 120
    random_state: Any = None

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Cluster the rows of X. `y` is ignored."""
        check_settings(self)
        if np.prod(getattr(X, "shape", 0), dtype=float) > MAX_CELLS:
            raise ValueError(f"X has more than {MAX_CELLS:,} values, which is past the limit.")
        data, rng = validate_data(self, X, dtype=np.float64), np.random.default_rng(self.random_state)
        if (k := self.n_clusters) and k > len(data):
            raise ValueError(f"n_clusters={k} is more than the number of rows, n_samples={len(data)}.")
        sample = views.without_copies(data[np.sort(rng.permutation(len(data))[:SAMPLE])])
        smooth = views.unrounded(sample, rng)
        one_cloud, near = is_one_cloud(smooth, rng), ~views.far_rows(smooth)
        sample, smooth = sample[near], smooth[near]
        scales = views.scalings(smooth, self.scale)
        found = list(candidates(smooth, scales, one_cloud, self.max_clusters, rng))
        best = finest(found, columns := int(np.count_nonzero(np.ptp(sample, axis=0))))
        self.n_found_, self.at_ceiling_ = best.k, best.kind == "round" and best.k > 0.9 * self.max_clusters
        if self.at_ceiling_ and not k:
            message = f"It found {best.k} groups, near max_clusters={self.max_clusters}. There may be more."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        if k and (matching := [c for c in found if c.k == k]):
            best = finest(matching, columns)
        elif k:
            too_few = Points(sample).distinct(k) < k or (len(data) > SAMPLE and 10 * k > SAMPLE)
            sample, scale = data if too_few else sample, scales[best.scaling]
            labels = _k_means((sample - sample[0]) / scale, k, rng)
            natural = not too_few and is_natural(smooth / scale, labels, best.kind, best.labels)
            best = Candidate("round" if natural else "imposed", best.scaling, labels)
        self.kind_, self.scale_ = best.kind, best.scaling
        self.groups_ = _groups(sample, best, scales[best.scaling], data)
        self.labels_, self.n_clusters_ = self._labels(data), len(self.groups_.reach)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Each row's group, or -1 if it is unlike any."""
        check_is_fitted(self, "groups_")
        return self._labels(validate_data(self, X, dtype=np.float64, reset=False))

    def regroup(self, X: np.ndarray, seed: int) -> np.ndarray:
        """Labels for other rows, found afresh but in the chosen scaling and kind, and if round as many."""
        Z = self.groups_.scaled(views.unrounded(views.without_copies(X), np.random.default_rng(seed)))
        rows = self.groups_.scaled(X)
        if self.kind_ == "shaped":
            return dense_groups(views.distances(Z))[pairwise_distances_argmin(rows, Z)]
        labels = _k_means(Z, min(self.n_clusters_, len(Z)), seed)
        if len(self.groups_.covariances):
            return _mixture(Z, labels).predict(rows)
        return pairwise_distances_argmin(rows, means(Z, labels))

    def _labels(self, X: np.ndarray) -> np.ndarray:
        labels, outliers = self.groups_.assign(X)
        return np.where(outliers, -1, labels)


def _k_means(Z: np.ndarray, k: int, seed: Any) -> np.ndarray:
    labels = MemeticKMeans(k, pop_size=3, patience=20, random_state=seed).fit_predict(Z)
    return np.unique(labels, return_inverse=True)[1]


def _groups(sample: np.ndarray, best: Candidate, scale: np.ndarray, data: np.ndarray) -> Groups:
    sample, labels = sample[best.labels >= 0], best.labels[best.labels >= 0]
    origin = np.median(sample, axis=0)
    Z = (sample - origin) / scale
    if best.kind == "shaped":
        return Groups(origin, 1 / scale, Z, labels).completed(sample, data)
    groups = Groups(origin, 1 / scale, means(Z, labels), np.arange(best.k))
    if best.kind in ("round", "overlapping") and not is_plain(Points(Z), labels):
        mixture = _mixture(Z, labels)
        if np.bincount(mixture.predict(Z), minlength=best.k).min() >= views.smallest_group(len(Z)):
            groups = replace(
                groups, landmarks=mixture.means_, covariances=mixture.covariances_, shares=mixture.weights_
            )
    return groups.completed(sample, data)


def _mixture(Z: np.ndarray, labels: np.ndarray) -> Any:
    """K-means puts a border halfway, even between a wide group and a narrow one."""
    from sklearn.mixture import GaussianMixture  # a slow import, which groups that lie apart never need

    centres, d = means(Z, labels), Z.shape[1]
    within = max(np.mean((Z - centres[labels]) ** 2), 1e-12)
    # Without a wide ridge, a column that is nearly constant in one group would decide everything.
    form, unit, ridge = ("full", np.eye(d), 0.01) if d <= FULL_COVARIANCE else ("diag", np.ones(d), 0.3)
    mixture = GaussianMixture(
        len(centres), covariance_type=form, reg_covar=ridge * within, means_init=centres
    )
    mixture.set_params(
        weights_init=np.bincount(labels) / len(Z), precisions_init=np.array([unit / within] * len(centres))
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return mixture.fit(Z)
