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
from typing import Any, Literal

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

    def leaders(self, swarm: Swarm) -> tuple[np.ndarray, np.ndarray]:
        """Their positions and their weights."""
        return swarm.best_x[None], np.ones(1)

    def step(self, swarm: Swarm) -> None:
        cf = (1 - swarm.progress) ** (2 * swarm.progress)
        swarm.move_if_better(self.moves(swarm, cf))
        swarm.move_if_better(self.jump(swarm, cf))

    def moves(self, swarm: Swarm, cf: float) -> np.ndarray:
        return self.hunt(swarm, self.phase(swarm), cf)

    def hunt(self, swarm: Swarm, phase: int, cf: float) -> np.ndarray:
        rng, (leaders, weights) = swarm.rng, self.leaders(swarm)
        n_roaming = {1: swarm.size, 2: swarm.size // 2, 3: 0}[phase]
        roaming, closing = swarm.x[:n_roaming], swarm.x[n_roaming:]
        pr = self.step_size * rng.random(roaming.shape)
        total = np.zeros_like(swarm.x)
        for elite, weight in zip(leaders, weights):
            if len(roaming):
                s = (brownian if phase == 1 else levy)(rng, roaming.shape)
                total[:n_roaming] += weight * (roaming + pr * s * (elite - s * roaming))
            if len(closing):
                s = (brownian if phase == 2 else levy)(rng, closing.shape)
                total[n_roaming:] += weight * (elite + self.step_size * cf * s * (s * elite - closing))
        return total / weights.sum()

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
        The `circle_map` is the "improved" one, which is nearly uniform, or the "classic".
    random_schedule : draw the phase, for the swarm or `per_agent`. Its chance is (1 - s)² for phase 1 and s²
        for phase 3, where s is τ for "square" `curves`, or a "cosine" or "sigmoid" of τ.
    hierarchy : `follow` the three best agents by the "mean" of three moves, by a mean that is "weighted" by
        their fitness, or with "shared" random steps, which is one move towards their middle.
    """

    chaotic_start: bool = True
    random_schedule: bool = True
    hierarchy: bool = True
    circle_map: Literal["improved", "classic"] = "improved"
    curves: Literal["square", "cosine", "sigmoid"] = "square"
    per_agent: bool = False
    follow: Literal["mean", "weighted", "shared"] = "mean"

    def start(self, swarm: Swarm) -> None:
        if not self.chaotic_start:
            return super().start(swarm)
        z = circle_sequence(swarm.rng.random(), swarm.size * swarm.dim, self.circle_map == "classic")
        swarm.move_to(swarm.low + swarm.width * z.reshape(swarm.size, swarm.dim))
        middle = swarm.low + swarm.width / 2
        swarm.move_if_better(middle + swarm.rng.random(swarm.x.shape) * (middle - swarm.x))

    def phase(self, swarm: Swarm) -> int:
        if not self.random_schedule:
            return super().phase(swarm)
        r, (f1, f2) = swarm.rng.random(), self.schedule(swarm.progress, self.curves)
        return 1 if r < f1 else 3 if r > f2 else 2

    @staticmethod
    def schedule(progress: Any, curves: str = "square") -> tuple[Any, Any]:
        """The paper's F₁ and F₂."""
        if curves == "cosine":
            progress = (1 - np.cos(np.pi * progress)) / 2
        elif curves == "sigmoid":
            progress = 1 / (1 + np.exp(5 - 10 * progress))
        return (1 - progress) ** 2, 1 - progress**2

    def moves(self, swarm: Swarm, cf: float) -> np.ndarray:
        if not self.per_agent:
            return super().moves(swarm, cf)
        phases, moved = np.array([self.phase(swarm) for _ in swarm.x]), swarm.x.copy()
        for phase in np.unique(phases):
            moved[phases == phase] = self.hunt(swarm, phase, cf)[phases == phase]
        return moved

    def leaders(self, swarm: Swarm) -> tuple[np.ndarray, np.ndarray]:
        if not self.hierarchy:
            return super().leaders(swarm)
        best = swarm.cost.argsort(kind="stable")[:3]
        leaders, cost = swarm.x[best], swarm.cost[best]
        if self.follow == "shared":
            return leaders.mean(axis=0, keepdims=True), np.ones(1)
        weighted = (
            self.follow == "weighted" and 0 < cost[0] < np.inf
        )  # fitness is 1 / cost, where that exists
        return leaders, cost[0] / cost if weighted else np.ones(len(best))
