"""The fitted side of a Gaussian mixture. scikit-learn runs EM."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from ..base import MAX_CELLS, Clusterer
from ..core.points import Points

MAX_FEATURES = 2000  # each full covariance is factorised in every EM step


def deviations(points: Points) -> np.ndarray:
    deviation = points.columns.std(axis=1)
    return np.where(deviation > 0, deviation, deviation.max() or 1.0)


class MixtureClusterer(Clusterer):
    """A subclass has `reg_covar`, and ends `_find_centres` with `_keep_mixture`."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable component of each row."""
        return self.predict_proba(X).argmax(axis=1)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        standard = self._points(X).rows / self._scale
        return self._mixture.predict_proba(standard)

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """The mean log-likelihood of X."""
        return self._log_likelihood(self._points(X))

    def _cluster_count(self, points: Points) -> int:
        k = super()._cluster_count(points)
        if points.d > MAX_FEATURES or k * max(points.n, points.d**2) > MAX_CELLS or points.n < 2:
            raise ValueError(
                f"A mixture needs at least 2 rows, and is limited to {MAX_FEATURES:,} features and to "
                f"{MAX_CELLS:,} posteriors or covariances; got n_samples={points.n}, {points.d} features, k={k}."
            )
        own_units = np.full(points.d, 1 / points.frame.unit)
        self._scale = deviations(points) if self.reg_covar is None else own_units
        return k

    def _run_em(self, points: Points, labels: np.ndarray) -> GaussianMixture:
        """EM from a partition's proportions, means and covariances."""
        X = points.rows / self._scale
        clusters, ridge = [X[labels == j] for j in np.unique(labels)], self.reg_covar or 1e-6
        covariances = [np.cov(rows.T, bias=True) + ridge * np.eye(X.shape[1]) for rows in clusters]
        precisions = np.linalg.inv(covariances)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # only the winner matters
            return GaussianMixture(
                len(clusters),
                weights_init=[len(rows) / len(X) for rows in clusters],
                means_init=[rows.mean(axis=0) for rows in clusters],
                precisions_init=(precisions + precisions.transpose(0, 2, 1)) / 2,
                reg_covar=ridge,
                tol=1e-6,
                max_iter=500,
                random_state=0,
            ).fit(X)

    def _keep_mixture(self, mixture: GaussianMixture) -> np.ndarray:
        self._mixture = mixture
        if not mixture.converged_:
            warnings.warn("EM did not converge in 500 iterations.", ConvergenceWarning, stacklevel=4)
        return mixture.means_ * self._scale

    def _log_likelihood(self, points: Points) -> float:
        volume = np.log(self._scale).sum() + points.d * np.log(self._frame.unit)
        return float(self._mixture.score(points.rows / self._scale) - volume)

    def _describe(self, points: Points, centres: np.ndarray) -> None:
        self.labels_ = self._mixture.predict_proba(points.rows / self._scale).argmax(axis=1)
        self.weights_, self.objective_ = self._mixture.weights_, -self._log_likelihood(points)
        covariances = self._mixture.covariances_ * np.outer(self._scale, self._scale)
        self.covariances_ = points.in_squared_units(covariances)
