"""The grey wolf optimiser.

Mirjalili, Mirjalili and Lewis (2014), Advances in Engineering Software 69. The three best positions so far
lead. With a = 2 (1 - τ) and fresh r₁, r₂ ~ U(0, 1) for each leader E and coordinate, every wolf moves to

    the mean over E of   E - (2 a r₁ - a) |2 r₂ E - x|

The term 2 r₂ E scales a position, not a difference, so the method works best near the origin.
"""

import numpy as np

from ..compiler import compiled
from .swarm import Optimizer, Swarm


class GWO(Optimizer):
    """It has no settings."""

    min_pop_size = 3
    source_clips = True

    def step(self, swarm: Swarm) -> None:
        swarm.remember_best(3)
        r = swarm.rng.random((3, 2, *swarm.x.shape))
        swarm.move_to(_encircle(swarm.x, swarm.memory, 2 * (1 - swarm.progress), r))


@compiled
def _encircle(x: np.ndarray, leaders: np.ndarray, a: float, r: np.ndarray) -> np.ndarray:
    total = np.zeros_like(x)
    for e, leader in enumerate(leaders):
        r1, r2 = r[e, 0], r[e, 1]
        for i in range(len(x)):
            for q in range(len(leader)):
                total[i, q] += leader[q] - (2 * a * r1[i, q] - a) * abs(2 * r2[i, q] * leader[q] - x[i, q])
    return total / 3
