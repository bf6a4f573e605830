"""Affinity propagation at a fixed preference, or at the best of a grid: the plain baselines of FAAP."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ...settings import Count, Range
from ..core.affinity import Messages
from ..core.points import Points
from ..exemplars import ExemplarClusterer, Fitness, exemplar_cost

GRID_POINTS = 20


@dataclass(repr=False, eq=False)
class PlainAffinityPropagation(ExemplarClusterer):
    """`preference` is a number, the "median" similarity, or a function that gives the ends of a logarithmic grid.

    `squared` is as in `FAAP`. `fitness` picks among the grid's converged runs, and is the `objective_`.
    `n_iter_` counts the message iterations of all runs. If none converged, `converged_` is False and there is a
    warning.
    """

    preference: float | Literal["median"] | Callable[[Messages], tuple[float, float]] = "median"
    damping: Annotated[float, Range(0, 0.999)] = 0.5
    fitness: Fitness = "distance"
    max_iter: Count = 5000
    convergence_iter: Count = 50
    random_state: Any = None
    squared: bool = True

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        messages, cost = Messages(points, self.squared), exemplar_cost(points, self.fitness, self.squared)
        found, self.n_iter_ = [], 0
        for preference in self._preferences(messages, points.frame.unit):
            converged = messages.run(preference, self.damping, self.max_iter, self.convergence_iter)
            exemplars = tuple(messages.exemplars())
            found.append((not converged, cost(exemplars), exemplars))
            self.n_iter_ += messages.iterations
        failed, lowest, exemplars = min(found)
        if failed:
            warnings.warn("Affinity propagation did not converge.", ConvergenceWarning, stacklevel=4)
        self.objective_ = float(self._in_own_units(points, lowest))
        self.converged_, self.n_evaluations_ = not failed, len(found)
        return self._keep_exemplars(points, exemplars)

    def _preferences(self, messages: Messages, unit: float) -> list[float]:
        if callable(self.preference):
            # A grid of round numbers: processors differ in a power's last bit, and the messages can magnify that.
            return [float(f"{p:.6g}") for p in np.geomspace(*self.preference(messages), GRID_POINTS)]
        if self.preference == "median":
            return [messages.median]
        return [float(self.preference) / unit / (unit if self.squared else 1)]
