"""The cooperative particle swarm, CPSO-S.

van den Bergh and Engelbrecht (2004), IEEE Transactions on Evolutionary Computation 8(3). Each coordinate has
a swarm of its own, and a particle is scored by putting it into the best vector so far. Column q of `swarm.x`
is swarm q. An iteration visits every coordinate, so it costs pop_size × dimension evaluations.

The velocity rule is PSO's, with the inertia falling from 1 to 0.
"""

from dataclasses import dataclass

import numpy as np

from ..settings import NonNegative, Positive
from .pso import accelerate
from .swarm import Optimizer, Swarm


@dataclass(repr=False, eq=False)
class CPSO(Optimizer):
    """`acceleration` is both c₁ and c₂. `max_speed` is in box widths."""

    acceleration: NonNegative = 1.49
    max_speed: Positive = 0.2

    def start(self, swarm: Swarm) -> None:
        super().start(swarm)
        swarm.velocity, swarm.own_best = np.zeros_like(swarm.x), swarm.x.copy()
        swarm.own_cost = np.full_like(swarm.x, np.inf)

    def step(self, swarm: Swarm) -> None:
        cost = np.empty_like(swarm.x)
        for q in range(swarm.dim):
            cost[:, q] = swarm.evaluate(substituted(swarm.best_x, q, swarm.x[:, q]))
        better = cost < swarm.own_cost
        swarm.own_best[better], swarm.own_cost[better] = swarm.x[better], cost[better]
        weights = 1 - swarm.progress, float(self.acceleration), float(self.acceleration)
        r, cap = swarm.rng.random((2, *swarm.x.shape)), self.max_speed * swarm.width
        accelerate(swarm.velocity, swarm.x, swarm.own_best, swarm.best_x, *weights, r, cap)
        swarm.x = swarm.coast(swarm.velocity)
        swarm.cost = cost.mean(axis=1)  # rows are never scored whole; hybrids need only a ranking


def substituted(context: np.ndarray, q: int, values: np.ndarray) -> np.ndarray:
    """Copies of `context` with coordinate q set to each of `values`."""
    batch = context[None].repeat(len(values), axis=0)
    batch[:, q] = values
    return batch
