"""FAAP: affinity propagation tuned by a firefly swarm (Ma, Zhang and Liang)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from ...optimize import FA, Swarm, Walls
from ...settings import Budget, Count, Natural, PopSize, Positive
from ..base import SwarmClusterer
from ..core.affinity import Messages
from ..core.points import Points
from ..exemplars import ExemplarClusterer, Fitness, choosable, exemplar_cost, useful_box
from ..shortcuts import Memory, central_rows, delegates


def paper_box(messages: Messages, top: float = 0.5) -> tuple[float, float]:
    """Eqs. 11-12: from the preference at which two clusters first beat one, to `top` times the median similarity."""
    one, two = messages.net_similarities()
    if one - two >= top * messages.median:
        raise ValueError("The paper's range of preferences is empty for this data. Use box='useful'.")
    return one - two, top * messages.median


class Trial(NamedTuple):
    """One run of affinity propagation."""

    preference: float
    damping: float
    clusters: int
    cost: float
    messages: int


@dataclass(repr=False, eq=False)
class FAAP(SwarmClusterer, ExemplarClusterer):
    """Each firefly is a pair (preference, damping), scored by a whole run of affinity propagation.

    `as_stated()` is the paper's method. Its fitness always wants more clusters, and its box can be empty or
    miss the preferences that matter, so the defaults differ.

    Parameters
    ----------
    fitness : "separation" takes the finest plainly separated partition or, if there is none, the best
        silhouette. Also "silhouette", "calinski", "distance" (to the exemplars), "sse" (around the means),
        or a function of the labels to minimise. Runs that do not converge, or give 1 or n clusters, score inf.
    box : "paper" is linear in the preference, with damping from 0.5 to 0.95. "useful" is logarithmic over
        the preferences that give about 2 to 2√n clusters, with damping from 0.8, where runs seldom oscillate.
    top, spacing : the paper's box ends at `top` times the median similarity, and may be "log" for "linear".
    squared : whether similarities, and the "distance", are of squared distances or of plain ones.
    shortcuts : beyond 400 rows, pass the messages among a weighted sample; and repeat no run whose result is
        as good as known. Such a trial has no messages.
    max_iter, max_evals : with neither, 20 generations.
    max_messages, convergence_iter : a run ends at the first, or once its exemplars have stood for the second.

    Attributes
    ----------
    n_clusters_, cluster_centers_indices_ : the number of exemplars, and their rows.
    preference_, damping_ : the best pair. `objective_` is its fitness, lower being better.
    trials_ : a row for every evaluation in order, with the fields of `Trial`. `n_messages_` sums the last.
    """

    fitness: Fitness | Callable[[np.ndarray], float] = "separation"
    box: Literal["useful", "paper"] = "useful"
    optimizer: Any = "fa"
    pop_size: PopSize = 10
    max_iter: Natural | None = None
    max_evals: Budget | None = None
    max_messages: Count = 5000
    convergence_iter: Count = 50
    random_state: Any = None
    verbose: bool = False
    walls: Walls = "reflect"
    top: Positive = 0.5
    spacing: Literal["linear", "log"] = "linear"
    squared: bool = True
    shortcuts: bool = True

    @classmethod
    def as_stated(cls, **changes: Any) -> Self:
        """The paper's method: the distance as the fitness, in its own box. The fireflies' settings are ours."""
        fireflies = FA(gamma=1.0, alpha=0.2)
        stated = cls(fitness="distance", box="paper", optimizer=fireflies, walls="source", shortcuts=False)
        return stated.set_params(**changes)

    def search(self, points: Points, rng: np.random.Generator) -> tuple[Swarm, list[tuple[Trial, tuple]]]:
        """Run the fireflies. Returns their swarm, and each trial with its exemplars."""
        voters, known = delegates(points) if self.shortcuts else points, Memory()
        messages, cost = choosable(voters, self.squared), exemplar_cost(points, self.fitness, self.squared)
        box, tried = paper_box(messages, self.top) if self.box == "paper" else useful_box(messages), []

        def elect(preference: float, damping: float) -> tuple[tuple[int, ...], int]:
            if self.shortcuts and (exemplars := known.recall(preference)):
                return exemplars, 0
            if not messages.run(preference, damping, self.max_messages, self.convergence_iter):
                return (), messages.iterations
            rows = messages.exemplars()
            exemplars = tuple(
                rows if voters is points else np.sort(central_rows(points, voters.rows[rows])[0])
            )
            known.add(preference, exemplars)
            return exemplars, messages.iterations

        def dimness(firefly: np.ndarray) -> float:
            exemplars, spent = elect(*(pair := self._decode(firefly, *box)))
            tried.append((Trial(*pair, len(exemplars), cost(exemplars), spent), exemplars))  # eq. 7
            return cost(exemplars)

        budget = self._budget(max_iter=20)
        return self._search(lambda swarm: list(map(dimness, swarm)), 2, budget, rng, self._start(rng)), tried

    def _decode(self, z: np.ndarray, lowest: float, highest: float) -> tuple[float, float]:
        """The preference and the damping that a point of the unit square stands for."""
        damping = 0.5 + 0.45 * z[1] if self.box == "paper" else 0.8 + 0.15 * z[1]
        if self.box == "paper" and self.spacing == "linear":
            return lowest + z[0] * (highest - lowest), damping
        return lowest * (highest / lowest) ** z[0], damping

    def _start(self, rng: np.random.Generator) -> np.ndarray | None:
        """In our box, a firefly to each slice of the preferences: a narrow one can hold the only good ones."""
        slices = (np.arange(self.pop_size) + 0.5) / self.pop_size
        return np.column_stack([slices, rng.random(self.pop_size)]) if self.box == "useful" else None

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        swarm, tried = self.search(points, rng)
        if swarm.best_cost == math.inf:
            raise ValueError(
                "No run converged to 2 or more clusters. Raise max_messages, pop_size or max_iter."
            )
        best, exemplars = min(tried, key=lambda pair: pair[0].cost)
        self._report(swarm)
        self.history_ = self._in_own_units(points, self.history_)
        self.preference_, self.damping_ = (
            float(self._as_similarity(points, best.preference)),
            float(best.damping),
        )
        preference, damping, clusters, cost, messages = np.array([trial for trial, _ in tried]).T
        preference, cost = self._as_similarity(points, preference), self._in_own_units(points, cost)
        self.trials_ = np.column_stack([preference, damping, clusters, cost, messages])
        self.objective_, self.n_messages_ = float(self.history_[-1]), int(messages.sum())
        return self._keep_exemplars(points, exemplars)
