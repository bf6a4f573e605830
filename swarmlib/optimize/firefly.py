"""The firefly algorithm.

Yang (2009), "Firefly algorithms for multimodal optimization", without the attraction floor and the step
decay of his later code. Firefly i moves towards each strictly brighter j, with a fresh ρ ~ U(0, 1) for each
coordinate of each move:

    x_i ← x_i + β₀ exp(-γ r²) (x_j - x_i) + α (ρ - 1/2)

The attractors stay frozen for the generation and are visited dimmest first. A firefly with no brighter one
takes the random term alone. Distances and α are in widths of the box, so the settings suit any units. Each
firefly is evaluated once per generation, not after every move.
"""

from dataclasses import dataclass

import numpy as np

from ..compiler import compiled
from ..settings import NonNegative
from .swarm import Optimizer, Swarm


@dataclass(repr=False, eq=False)
class FA(Optimizer):
    """Attraction `beta0`, light absorption `gamma` and random step `alpha`, as the FAFCM paper sets them."""

    beta0: NonNegative = 1.0
    gamma: NonNegative = 0.9
    alpha: NonNegative = 0.1
    source_clips = True

    def step(self, swarm: Swarm) -> None:
        order = swarm.cost.argsort(kind="stable")  # brightest first
        cost = swarm.cost[order]
        frozen = (swarm.x[order] - swarm.low) / np.where(swarm.width > 0, swarm.width, 1)
        x = frozen.copy()
        first_dimmer = cost.searchsorted(cost, side="right").tolist()
        beta0, gamma, alpha = float(self.beta0), float(self.gamma), float(self.alpha)
        for j in reversed(range(swarm.size)):
            dimmer = x[first_dimmer[j] :]
            _attract(dimmer, frozen[j], beta0, gamma, alpha, swarm.rng.random(dimmer.shape))
        brightest = x[: first_dimmer[0]]
        brightest += alpha * (swarm.rng.random(brightest.shape) - 0.5)
        swarm.move_to(swarm.low + swarm.width * x[order.argsort()])


@compiled
def _attract(
    x: np.ndarray, light: np.ndarray, beta0: float, gamma: float, alpha: float, rho: np.ndarray
) -> None:
    for i in range(len(x)):
        r2 = 0.0
        for q in range(len(light)):
            r2 += (light[q] - x[i, q]) ** 2
        beta = beta0 * np.exp(-gamma * r2)
        for q in range(len(light)):
            x[i, q] += beta * (light[q] - x[i, q]) + alpha * (rho[i, q] - 0.5)
