"""A hybrid genetic algorithm: OUR STAND-IN for a baseline that the krill herd paper names but never defines.

Parents win binary tournaments, children are arithmetic blends, and one gene in d gets Gaussian noise that
fades over the run. One elite survives. The hybrid part is a compass search: in each generation the elite
tries ± s on every coordinate, and s halves after a sweep that finds nothing better.
"""

from dataclasses import dataclass

import numpy as np

from ..settings import NonNegative, Share
from .swarm import Optimizer, Swarm


@dataclass(repr=False, eq=False)
class HGA(Optimizer):
    """`mutation_scale` is the first deviation of the noise, in box widths."""

    crossover_rate: Share = 0.9
    mutation_scale: NonNegative = 0.1
    min_pop_size = 2

    def start(self, swarm: Swarm) -> None:
        swarm.stride = 0.1
        super().start(swarm)

    def step(self, swarm: Swarm) -> None:
        elite = swarm.cost.argmin()
        children = self.breed(swarm)
        swarm.x[0], swarm.cost[0] = swarm.x[elite], swarm.cost[elite]
        swarm.replace(slice(1, None), children)
        self.refine_elite(swarm)

    def breed(self, swarm: Swarm) -> np.ndarray:
        rng, count = swarm.rng, swarm.size - 1
        a, b = rng.integers(swarm.size, size=(2, 2, count))
        mothers, fathers = swarm.x[np.where(swarm.cost[a] <= swarm.cost[b], a, b)]
        blend = rng.random((count, 1)) * (rng.random((count, 1)) < self.crossover_rate)
        children = mothers + blend * (fathers - mothers)
        i, q = (rng.random(children.shape) < 1 / swarm.dim).nonzero()
        deviation = self.mutation_scale * (1 - swarm.progress) * swarm.width[q]
        children[i, q] += deviation * rng.standard_normal(len(i))
        return children

    def refine_elite(self, swarm: Swarm) -> None:
        elite = swarm.cost.argmin()
        centre, cost_before = swarm.x[elite].copy(), swarm.cost[elite]
        for first in range(0, swarm.dim, 64):  # in slices, so that memory stays linear in the dimension
            strides = swarm.stride * swarm.width * np.eye(min(64, swarm.dim - first), swarm.dim, first)
            trials = centre + np.concatenate([strides, -strides])
            cost = swarm.evaluate(trials)
            if cost.min() < swarm.cost[elite]:
                swarm.x[elite], swarm.cost[elite] = trials[cost.argmin()], cost.min()
        if swarm.cost[elite] == cost_before:
            swarm.stride /= 2
