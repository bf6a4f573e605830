"""The marine predators algorithm, and its modified form.

Faramarzi, Heidarinejad, Mirjalili and Gandomi (2020), Expert Systems with Applications 152. E is the best
position so far, CF = (1 - τ)^(2τ), and for each coordinate R is uniform, B normal and L a Lévy step:

    phase 1, all agents          x + P R B (E - B x)
    phase 2, the first half      x + P R L (E - L x)
    phase 2, the second half     E + P CF B (B E - x)
    phase 3, all agents          E + P CF L (L E - x)

Each phase takes a third of the budget. A jump ("fish-aggregating devices") follows every move, and an agent
keeps either only if it is no worse, so an iteration costs two evaluations per agent.
"""

from dataclasses import dataclass

import numpy as np

from ..settings import NonNegative, Share
from .elementary import circle_sequence
from .swarm import Optimizer, Swarm

LEVY_SCALE = 0.05 * 0.6965745  # Mantegna's σ for index 1.5, damped as in Faramarzi's code


def brownian(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    return rng.standard_normal(shape)


def levy(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    return LEVY_SCALE * rng.standard_normal(shape) / np.cbrt(rng.standard_normal(shape) ** 2)


@dataclass(repr=False, eq=False)
class MPA(Optimizer):
    """`step_size` is P, and `fads` the chance of a long jump."""

    step_size: NonNegative = 0.5
    fads: Share = 0.2
    source_clips = True

    def phase(self, swarm: Swarm) -> int:
        return 1 if swarm.progress < 1 / 3 else 2 if swarm.progress < 2 / 3 else 3

    def leaders(self, swarm: Swarm) -> np.ndarray:
        return swarm.best_x[None]

    def step(self, swarm: Swarm) -> None:
        cf = (1 - swarm.progress) ** (2 * swarm.progress)
        swarm.move_if_better(self.hunt(swarm, self.phase(swarm), cf))
        swarm.move_if_better(self.jump(swarm, cf))

    def hunt(self, swarm: Swarm, phase: int, cf: float) -> np.ndarray:
        rng, leaders = swarm.rng, self.leaders(swarm)
        n_roaming = {1: swarm.size, 2: swarm.size // 2, 3: 0}[phase]
        roaming, closing = swarm.x[:n_roaming], swarm.x[n_roaming:]
        pr = self.step_size * rng.random(roaming.shape)
        total = np.zeros_like(swarm.x)
        for elite in leaders:
            if len(roaming):
                s = (brownian if phase == 1 else levy)(rng, roaming.shape)
                total[:n_roaming] += roaming + pr * s * (elite - s * roaming)
            if len(closing):
                s = (brownian if phase == 2 else levy)(rng, closing.shape)
                total[n_roaming:] += elite + self.step_size * cf * s * (s * elite - closing)
        return total / len(leaders)

    def jump(self, swarm: Swarm, cf: float) -> np.ndarray:
        rng, x = swarm.rng, swarm.x
        if rng.random() < self.fads:
            return x + cf * swarm.uniform() * (rng.random(x.shape) < self.fads)
        r = rng.random()
        return x + (self.fads * (1 - r) + r) * (x[rng.permutation(len(x))] - x[rng.permutation(len(x))])


@dataclass(repr=False, eq=False)
class MMPA(MPA):
    """MPA with the three modifications of Zhang, Zhang, Yuan and Ye. Their formulas are our readings.

    chaotic_start : place agents by the Circle map, then keep each one's quasi-opposite if that is no worse.
    random_schedule : draw the phase. Its chance is (1 - τ)² for phase 1 and τ² for phase 3.
    hierarchy : average the moves towards the three best agents.
    """

    chaotic_start: bool = True
    random_schedule: bool = True
    hierarchy: bool = True

    def start(self, swarm: Swarm) -> None:
        if not self.chaotic_start:
            return super().start(swarm)
        z = circle_sequence(swarm.rng.random(), swarm.size * swarm.dim)
        swarm.move_to(swarm.low + swarm.width * z.reshape(swarm.size, swarm.dim))
        middle = swarm.low + swarm.width / 2
        swarm.move_if_better(middle + swarm.rng.random(swarm.x.shape) * (middle - swarm.x))

    def phase(self, swarm: Swarm) -> int:
        if not self.random_schedule:
            return super().phase(swarm)
        r, (f1, f2) = swarm.rng.random(), self.schedule(swarm.progress)
        return 1 if r < f1 else 3 if r > f2 else 2

    @staticmethod
    def schedule(progress: float) -> tuple[float, float]:
        """The paper's F₁ and F₂."""
        return (1 - progress) ** 2, 1 - progress**2

    def leaders(self, swarm: Swarm) -> np.ndarray:
        return swarm.x[swarm.cost.argsort(kind="stable")[:3]] if self.hierarchy else super().leaders(swarm)
