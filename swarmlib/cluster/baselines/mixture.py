"""The fitted side of a Gaussian mixture, and EM as a local method."""

import warnings
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from ..base import MAX_CELLS, Clusterer
from ..contest import LocalMethod
from ..core.em import Mixture
from ..core.points import Points

MAX_FEATURES = 2000  # each full covariance is factorised in every step
MAX_STEPS = 500
LEAST_WORK = 2e7
TOLERANCE = 1e-6  # in the mean log-likelihood


class LocalEM(LocalMethod):
    """It works in units of `scale`, in which the same ridge suits every feature."""

    most_tries = 300  # a mixture of a small table has very many optima

    def __init__(self, points: Points, reg_covar: float | None) -> None:
        self.points, self.ridge = points, reg_covar or 1e-6
        self.scale = points.deviations if reg_covar is None else np.full(points.d, 1 / points.frame.unit)
        self.columns = points.columns / self.scale[:, None]
        whole = Mixture.of_partition(self.columns, np.zeros(points.n), self.ridge)
        self.flat_directions = self.count_flat(whole)

    def work_for(self, k: int) -> float:
        """With many rows for each parameter, there are few chance optima to look for."""
        d = self.points.d
        return max(LEAST_WORK, self.work / max(1, self.points.n / (k * (d + 1) * (d + 2) / 2)) ** 2)

    def descend(self, labels: np.ndarray) -> Iterator[tuple[Mixture, float]]:
        return self.climb(Mixture.of_partition(self.columns, labels, self.ridge))

    def climb(self, start: Mixture) -> Iterator[tuple[Mixture, float]]:
        before, settled = -np.inf, False
        for mixture, likelihood in islice(start.climb(self.columns, self.ridge), MAX_STEPS + 1):
            yield mixture, -likelihood
            if settled:
                return
            settled, before = abs(likelihood - before) < TOLERANCE, likelihood

    def finish(self, start: Mixture, steps: int = MAX_STEPS) -> Mixture:
        return deque(islice(self.climb(start), steps + 1), maxlen=1)[0][0]

    def cost(self, model: Mixture) -> float:
        return -model.posteriors(self.columns)[1]

    def assign(self, model: Mixture) -> np.ndarray:
        return model.posteriors(self.columns)[0].argmax(axis=0)

    def flaws(self, model: Mixture, k: int) -> int:
        """One for a collapsed component, with fewer points than a covariance needs; two for an empty one."""
        smallest = np.bincount(self.assign(model), minlength=k).min()
        return int(smallest <= self.points.d) + int(smallest == 0)

    def is_flat(self, model: Mixture) -> bool:
        """Whether a component has only the ridge for a variance in more directions than the whole data has."""
        return self.count_flat(model) > self.flat_directions

    def count_flat(self, model: Mixture) -> int:
        return (np.linalg.eigvalsh(model.covariances) < 10 * self.ridge).sum(axis=1).max()


class MixtureClusterer(Clusterer):
    """A subclass ends `_find_centres` with `_keep_mixture`."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable component of each row."""
        return self.predict_proba(X).argmax(axis=1)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return self._posteriors(self._points(X))[0]

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """The mean log-likelihood of X."""
        return self._posteriors(self._points(X))[1]

    def _cluster_count(self, points: Points) -> int:
        k = super()._cluster_count(points)
        if points.d > MAX_FEATURES or k * max(points.n, points.d**2) > MAX_CELLS or points.n < 2:
            raise ValueError(
                f"A mixture needs at least 2 rows, and is limited to {MAX_FEATURES:,} features and to "
                f"{MAX_CELLS:,} posteriors or covariances; got n_samples={points.n}, {points.d} features, k={k}."
            )
        return k

    def _keep_mixture(self, em: LocalEM, mixture: Mixture) -> np.ndarray:
        self._mixture, self._scale = mixture, em.scale
        (_, likelihood), (_, next_one) = islice(mixture.climb(em.columns, em.ridge), 2)
        if next_one - likelihood > 10 * TOLERANCE:
            warnings.warn(f"EM did not converge in {MAX_STEPS} iterations.", ConvergenceWarning, stacklevel=5)
        return mixture.means * em.scale

    def _posteriors(self, points: Points) -> tuple[np.ndarray, float]:
        gamma, likelihood = self._mixture.posteriors(points.columns / self._scale[:, None])
        return gamma.T, float(likelihood - np.log(self._scale).sum() - points.d * np.log(self._frame.unit))

    def _describe(self, points: Points, centres: np.ndarray) -> None:
        gamma, likelihood = self._posteriors(points)
        self.labels_, self.weights_ = gamma.argmax(axis=1), self._mixture.weights
        self.objective_ = -likelihood
        covariances = self._mixture.covariances * np.outer(self._scale, self._scale)
        self.covariances_ = points.in_squared_units(covariances)
