"""FAAP: affinity propagation tuned by a firefly swarm (Ma, Zhang and Liang)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np

from ..rules import Count, Natural, PopSize
from . import choose_k
from .affinity import Messages
from .base import Clusterer, SwarmClusterer
from .points import Points

Fitness = Literal["separation", "silhouette", "calinski", "distance"]


def choosable(points: Points) -> Messages:
    """The messages of data for which there is a number of clusters to choose."""
    if points.n < 3 or points.distinct(2) < 2:
        raise ValueError(
            f"Choosing the number of clusters needs 3 rows or more, not all alike; got n_samples={points.n}."
        )
    return Messages(points)


def exemplar_cost(points: Points, fitness: Fitness | Callable[[np.ndarray], float]) -> Callable[..., float]:
    """The cost of a tuple of exemplars' row numbers, lower being better. Many settings give the same tuple."""

    @cache
    def cost(exemplars: tuple[int, ...]) -> float:
        if not 1 < len(exemplars) < points.n:
            return math.inf
        labels, squared = points.nearest(points.rows[list(exemplars)])
        if callable(fitness):
            return min(math.inf, float(fitness(labels)))  # this turns NaN into inf
        return float(squared.sum()) if fitness == "distance" else -getattr(choose_k, fitness)(points, labels)

    return cost


def paper_box(messages: Messages) -> tuple[float, float]:
    """Eqs. 11-12: from the preference at which two clusters first beat one, to half the median similarity."""
    one, two = messages.net_similarities()
    if one - two >= messages.median / 2:
        raise ValueError("The paper's range of preferences is empty for this data. Use box='useful'.")
    return one - two, messages.median / 2


def useful_box(messages: Messages) -> tuple[float, float]:
    """The preferences at which about 2 to 2√n exemplars pay for themselves, judged by adding them greedily."""
    gains = messages.greedy_gains(min(messages.n_distinct, 2 * math.isqrt(messages.n) + 2))
    return -2 * gains[0], -gains[-1] / 2


Box = Literal["useful", "paper"]
BOXES = {"useful": useful_box, "paper": paper_box}


class ExemplarClusterer(Clusterer):
    """Its centres are rows of the data, and its objective is set by the search for them."""

    def _describe(self, points: Points, centres: np.ndarray) -> None:
        self.labels_ = points.nearest(centres)[0]


@dataclass(repr=False, eq=False)
class FAAP(SwarmClusterer, ExemplarClusterer):
    """Each firefly is a pair (preference, damping), scored by a whole run of affinity propagation.

    The paper's method is `fitness="distance", box="paper"`. That fitness always wants more clusters, and that
    box can be empty or miss the preferences that matter, so the defaults differ.

    Parameters
    ----------
    fitness : "separation" takes the finest plainly separated partition or, if there is none, the best
        silhouette. Also "silhouette", "calinski", "distance" (the squared error around the exemplars), or a
        function of the labels to minimise. Runs that do not converge, or give 1 or n clusters, score inf.
    box : "paper" is linear in the preference, with damping from 0.5 to 0.95. "useful" is logarithmic over
        the preferences that give about 2 to 2√n clusters, with damping from 0.8, where runs seldom oscillate.
    max_iter, max_evals : with neither, 20 generations.
    max_messages, convergence_iter : a run ends at the first, or once its exemplars have stood for the second.

    Attributes
    ----------
    n_clusters_, cluster_centers_indices_ : the number of exemplars, and their rows.
    preference_, damping_ : the best pair. `objective_` is its fitness, lower being better.
    trials_ : for every evaluation in order, the preference, damping, clusters, cost and message iterations.
    """

    fitness: Fitness | Callable[[np.ndarray], float] = "separation"
    box: Box = "useful"
    optimizer: Any = "fa"
    pop_size: PopSize = 10
    max_iter: Natural | None = None
    max_evals: Count | None = None
    max_messages: Count = 5000
    convergence_iter: Count = 50
    random_state: Any = None
    verbose: bool = False

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        messages, cost = choosable(points), exemplar_cost(points, self.fitness)
        lowest, highest = BOXES[self.box](messages)
        trials, found = [], []

        def run(z: np.ndarray) -> float:
            if self.box == "paper":
                preference, damping = lowest + z[0] * (highest - lowest), 0.5 + 0.45 * z[1]
            else:
                preference, damping = lowest * (highest / lowest) ** z[0], 0.8 + 0.15 * z[1]
            before = messages.total_iterations
            converged = messages.run(preference, damping, self.max_messages, self.convergence_iter)
            found.append(tuple(messages.exemplars()) if converged else ())
            trials.append(
                (preference, damping, len(found[-1]), cost(found[-1]), messages.total_iterations - before)
            )
            return cost(found[-1])

        # One firefly to each slice of the preferences, since a narrow slice can hold the only good ones.
        slices = (np.arange(self.pop_size) + 0.5) / self.pop_size
        init = np.column_stack([slices, rng.random(self.pop_size)]) if self.box == "useful" else None
        swarm = self._search(lambda batch: list(map(run, batch)), 2, self._budget(max_iter=20), rng, init)
        if swarm.best_cost == math.inf:
            raise ValueError(
                "No run converged to 2 or more clusters. Raise max_messages, pop_size or max_iter."
            )
        self._report(swarm)
        self.trials_ = np.array(trials)
        best = int(self.trials_[:, 3].argmin())
        self.trials_[:, 0] = points.in_squared_units(self.trials_[:, 0])
        if self.fitness == "distance":
            self.history_, self.trials_[:, 3] = map(
                points.in_squared_units, (self.history_, self.trials_[:, 3])
            )
        self.preference_, self.damping_, _, self.objective_, _ = map(float, self.trials_[best])
        self.cluster_centers_indices_, self.n_clusters_ = np.array(found[best]), len(found[best])
        return points.rows[self.cluster_centers_indices_]
