"""Ordinary rivals, in the form that `repeat` runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize
from sklearn.base import BaseEstimator, ClusterMixin, clone


@dataclass(repr=False, eq=False)
class Restarts(ClusterMixin, BaseEstimator):
    """Refit `estimator` until `max_evals` iterations are spent, cutting the last fit short.

    `best_` is the fit with the lowest objective, and `history_` the best value so far over all of them.
    """

    estimator: Any
    max_evals: int
    random_state: Any = None

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        rng, fits, spent = np.random.default_rng(self.random_state), [], 0
        while spent < self.max_evals:
            limit = min(self.estimator.max_iter, self.max_evals - spent - 1)
            fits.append(clone(self.estimator).set_params(random_state=rng, max_iter=limit).fit(X))
            spent += fits[-1].n_evaluations_
        self.best_, self.n_evaluations_ = min(fits, key=lambda fit: fit.objective_), spent
        self.labels_, self.objective_ = self.best_.labels_, self.best_.objective_
        self.history_ = np.minimum.accumulate(np.concatenate([fit.history_ for fit in fits]))
        return self


def differential_evolution(pop_size: int, max_evals: int) -> Callable[..., Any]:
    """SciPy's differential evolution with its default strategy, on the same budget and with no final polish."""

    def run(problem: Callable[..., np.ndarray], bounds: np.ndarray, random_state: int) -> Any:
        rng, lowest = np.random.default_rng(random_state), []

        def batch(columns: np.ndarray) -> np.ndarray:
            lowest.append((values := problem(columns.T)).min())
            return values

        start = bounds[:, 0] + np.ptp(bounds, axis=1) * rng.random((pop_size, len(bounds)))
        options = {"tol": 0, "polish": False, "vectorized": True, "updating": "deferred"}
        result = optimize.differential_evolution(
            batch, bounds, maxiter=max_evals // pop_size - 1, init=start, rng=rng, **options
        )
        result.history = np.minimum.accumulate(lowest)
        result.history_nfev = pop_size * np.arange(1, len(lowest) + 1)
        result.nfev = result.history_nfev[-1]  # SciPy counts calls, not points
        return result

    return run
