"""Affinity propagation at a fixed preference, or at the best of a grid: the plain baselines of FAAP."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ..rules import Count, Range
from .affinity import Messages
from .faap import BOXES, Box, ExemplarClusterer, Fitness, exemplar_cost
from .points import Points

GRID_POINTS = 20


@dataclass(repr=False, eq=False)
class PlainAffinityPropagation(ExemplarClusterer):
    """`preference` is a number, the "median" similarity, or a logarithmic "grid" over FAAP's `box`.

    `fitness` picks among the grid's converged runs, as in `FAAP`, and is the `objective_`. `n_iter_` counts
    the message iterations of all runs. If none converged, `converged_` is False and there is a warning.
    """

    preference: float | Literal["median", "grid"] = "median"
    damping: Annotated[float, Range(0, 0.999)] = 0.5
    fitness: Fitness = "distance"
    max_iter: Count = 5000
    convergence_iter: Count = 50
    box: Box = "paper"
    random_state: Any = None

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        messages, cost, found = Messages(points), exemplar_cost(points, self.fitness), []
        for preference in self._preferences(messages, points.frame.unit):
            converged = messages.run(preference, self.damping, self.max_iter, self.convergence_iter)
            exemplars = tuple(messages.exemplars())
            found.append((not converged, cost(exemplars), exemplars))
        failed, lowest, exemplars = min(found)
        if failed:
            warnings.warn("Affinity propagation did not converge.", ConvergenceWarning, stacklevel=3)
        self.objective_ = float(points.in_squared_units(lowest)) if self.fitness == "distance" else lowest
        self.converged_, self.n_iter_, self.n_evaluations_ = not failed, messages.total_iterations, len(found)
        self.cluster_centers_indices_, self.n_clusters_ = np.array(exemplars), len(exemplars)
        return points.rows[self.cluster_centers_indices_]

    def _preferences(self, messages: Messages, unit: float) -> list[float]:
        if self.preference == "grid":
            # Rounded, since processors differ in a power's last bit, and the messages can magnify that.
            return [float(f"{p:.6g}") for p in np.geomspace(*BOXES[self.box](messages), GRID_POINTS)]
        return [messages.median if self.preference == "median" else float(self.preference) / unit / unit]
