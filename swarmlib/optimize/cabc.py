"""The cooperative artificial bee colony.

Zou, Zhu, Chen and Sui (2010), doi:10.1155/2010/459796, Algorithm 2. Half of the population are food sources.
For each coordinate j there is an employed phase (one bee per source) and an onlooker phase (sources drawn in
proportion to their fitness). A bee first tries its source's coordinate j inside the best vector, and then
moves one random coordinate q of the source, keeping an improvement:

    x_iq ← x_iq + U(-1, 1) (x_iq - x_lq),    l another source

After all coordinates, the source that has failed most often restarts if it has passed `limit`. The bees of
one phase fly at once, and the best vector takes up a better source at once, not at the end of the cycle.
"""

from dataclasses import dataclass

import numpy as np

from ..compiler import compiled
from ..settings import Count
from .cpso import substituted
from .swarm import Optimizer, Swarm


@dataclass(repr=False, eq=False)
class CABC(Optimizer):
    """`limit` is the number of failures after which a source may be abandoned."""

    limit: Count = 100
    min_pop_size = 4
    source_clips = True

    def start(self, swarm: Swarm) -> None:
        swarm.move_to(swarm.uniform(swarm.size // 2))
        swarm.failures = np.zeros(len(swarm.x), dtype=np.intp)

    def step(self, swarm: Swarm) -> None:
        employed = np.arange(len(swarm.x))
        for j in range(swarm.dim):
            self.visit(swarm, employed, j)
            self.visit(swarm, _roulette(swarm.cost, swarm.rng.random(len(employed))), j)
        tired = swarm.failures.argmax()
        if swarm.failures[tired] > self.limit:
            swarm.replace([tired], swarm.uniform(1))
            swarm.failures[tired] = 0

    def visit(self, swarm: Swarm, sources: np.ndarray, j: int) -> None:
        swarm.evaluate(substituted(swarm.best_x, j, swarm.x[sources, j]))  # the driver keeps the best
        trials = _bee_moves(swarm.x, sources, swarm.rng.random((len(sources), 3)))
        _settle(swarm.x, swarm.cost, swarm.failures, sources, trials, swarm.evaluate(trials))


@compiled
def _roulette(cost: np.ndarray, r: np.ndarray) -> np.ndarray:
    wheel = np.cumsum(np.where(cost >= 0, 1 / (1 + cost), 1 - cost))  # Karaboga's fitness
    return np.minimum(np.searchsorted(wheel, r * wheel[-1]), len(cost) - 1)


@compiled
def _bee_moves(x: np.ndarray, sources: np.ndarray, r: np.ndarray) -> np.ndarray:
    trials = x[sources]
    for bee, i in enumerate(sources):
        q = int(r[bee, 0] * x.shape[1])
        other = (i + 1 + int(r[bee, 1] * (len(x) - 1))) % len(x)
        trials[bee, q] += (2 * r[bee, 2] - 1) * (x[i, q] - x[other, q])
    return trials


@compiled
def _settle(
    x: np.ndarray,
    cost: np.ndarray,
    failures: np.ndarray,
    sources: np.ndarray,
    trials: np.ndarray,
    trial_cost: np.ndarray,
) -> None:
    for bee, i in enumerate(sources):
        failures[i] += 1
        if trial_cost[bee] < cost[i]:
            cost[i], failures[i] = trial_cost[bee], 0
            for q in range(x.shape[1]):
                x[i, q] = trials[bee, q]
