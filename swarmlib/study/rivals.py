"""An ordinary rival, in the form that `repeat` runs."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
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
