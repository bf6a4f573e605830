"""Moth-flame optimisation.

Mirjalili (2015), "Moth-flame optimization algorithm", Knowledge-Based Systems 89.

The flames F are the best positions seen, best first. At the share τ of the budget, moth i spirals round
flame min(i, n_f), with a fresh t ~ U(-1 - τ, 1) for each coordinate:

    n_f = round(N - τ (N - 1))
    M_i ← |F_i - M_i| exp(b t) cos(2π t) + F_min(i, n_f)

As in Mirjalili's code, the distance is to flame i even when the moth circles flame n_f. Unlike that code, we
merge the current moths into the flames, not the previous ones, so that no evaluation is wasted.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from ..settings import Range
from .elementary import cos_turns
from .swarm import Optimizer, Swarm


def active_flames(pop_size: int, progress: float) -> int:
    return int(pop_size - progress * (pop_size - 1) + 0.5 + 1e-9)  # halves round upward, as in MATLAB


@dataclass(repr=False, eq=False)
class MFO(Optimizer):
    """`spiral` is b. With `flame_memory=False` the flames are just the current moths, sorted.

    `distance_to` is the flame of the moth's "own" rank, or the one that is "circled".
    """

    spiral: Annotated[float, Range(0, 100)] = 1.0
    flame_memory: bool = True
    distance_to: Literal["own", "circled"] = "own"
    source_clips = True

    def step(self, swarm: Swarm) -> None:
        swarm.move_to(self.fly(swarm, swarm.next_progress))

    def fly(self, swarm: Swarm, progress: float) -> np.ndarray:
        """Rebuild the flames and return the moths' next positions."""
        if not self.flame_memory:
            swarm.memory, swarm.memory_cost = swarm.memory[:0], swarm.memory_cost[:0]
        swarm.remember_best(swarm.size)
        moths, flames = swarm.x, swarm.memory
        circled = np.minimum(np.arange(swarm.size), active_flames(swarm.size, progress) - 1)
        t = 1 - (2 + progress) * swarm.rng.random(moths.shape)
        spiral = np.exp(self.spiral * t) * cos_turns(t)  # cos_turns(t) is cos(2π t)
        distance = np.abs((flames if self.distance_to == "own" else flames[circled]) - moths)
        return distance * spiral + flames[circled]
