"""Global-best particle swarm optimisation.

Kennedy and Eberhart (1995), with the inertia weight w of Shi and Eberhart (1998). With p a particle's best
position, g the swarm's, and fresh r₁, r₂ ~ U(0, 1) for each coordinate:

    v ← w v + c₁ r₁ (p - x) + c₂ r₂ (g - x),    x ← x + v

Velocities start at zero. All particles move at once, so g changes only between iterations. A wall that
reflects a particle also reverses its velocity; clipping leaves it pressing on the wall.
"""

from dataclasses import dataclass

import numpy as np

from ..compiler import compiled
from ..settings import NonNegative, Positive
from .swarm import Optimizer, Swarm


@dataclass(repr=False, eq=False)
class PSO(Optimizer):
    """`inertia` is a constant, or a (first, last) pair to fall between. `max_speed` is in box widths."""

    inertia: NonNegative | tuple[NonNegative, NonNegative] = (0.9, 0.4)
    c1: NonNegative = 2.0
    c2: NonNegative = 2.0
    max_speed: Positive | None = 0.2

    def start(self, swarm: Swarm) -> None:
        swarm.velocity = np.zeros((swarm.size, swarm.dim))
        swarm.speed_cap = self.max_speed * swarm.width if self.max_speed else np.full(swarm.dim, np.inf)
        super().start(swarm)

    def step(self, swarm: Swarm) -> None:
        swarm.remember_own_best()
        first, last = self.inertia if isinstance(self.inertia, tuple | list) else (self.inertia,) * 2
        weights = first + (last - first) * swarm.progress, float(self.c1), float(self.c2)
        r = swarm.rng.random((2, *swarm.x.shape))
        accelerate(swarm.velocity, swarm.x, swarm.memory, swarm.best_x, *weights, r, swarm.speed_cap)
        swarm.move_to(swarm.coast(swarm.velocity))


@compiled
def accelerate(
    v: np.ndarray,
    x: np.ndarray,
    p: np.ndarray,
    g: np.ndarray,
    w: float,
    c1: float,
    c2: float,
    r: np.ndarray,
    cap: np.ndarray,
) -> None:
    for i in range(len(x)):
        for q in range(len(g)):
            pull = c1 * r[0, i, q] * (p[i, q] - x[i, q]) + c2 * r[1, i, q] * (g[q] - x[i, q])
            v[i, q] = min(max(w * v[i, q] + pull, -cap[q]), cap[q])
