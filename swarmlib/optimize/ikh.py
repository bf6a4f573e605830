"""The improved krill herd: a chaotic start, a herd split three ways, elite guidance and mutation."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from ..compiler import compiled
from ..settings import Range
from .kh import KH
from .swarm import Swarm


@dataclass(repr=False, eq=False)
class IKH(KH):
    """The krill herd with the changes of Liu, Zhou, Li and Quan. Their details are our readings.

    chaotic_start : start from the best N of `pool` × N points of a logistic orbit.
    split : regular krill also try their logistic image, and degenerate krill a new point of the orbit.
        `split_by` the "means" of the costs, or by their "ranks" into 20%, 60% and 20%.
    replacement : "repaired" keeps a chaotic point only if it beats the krill's own best. "literal" is the
        paper's rule: the best new point replaces a random krill, unless it beats the whole herd.
    elite : steer by the best point ever seen; otherwise by the best krill of the moment.
    mutation : worse krill diffuse more, and the best not at all (eqs. 13-14). `mutation_by` the "level" of
        a krill's cost between the best and the worst, or by that "cost" itself.
    """

    chaotic_start: bool = True
    split: bool = True
    replacement: Literal["repaired", "literal"] = "repaired"
    elite: bool = True
    mutation: bool = True
    pool: Annotated[int, Range(1, 100)] = 2
    split_by: Literal["means", "ranks"] = "means"
    mutation_by: Literal["level", "cost"] = "level"

    def place(self, swarm: Swarm) -> None:
        swarm.orbit = swarm.rng.random(swarm.dim)
        if not self.chaotic_start:
            return super().place(swarm)
        pool = self.chaotic_points(swarm, self.pool * swarm.size)
        cost = swarm.evaluate(pool)
        best = cost.argsort(kind="stable")[: swarm.size]
        swarm.x, swarm.cost = pool[best], cost[best]

    def chaotic_points(self, swarm: Swarm, count: int) -> np.ndarray:
        return swarm.low + swarm.width * logistic_orbit(swarm.orbit, count, swarm.rng)  # eq. 12

    def guide(self, swarm: Swarm) -> tuple[np.ndarray, float]:
        best = swarm.cost.argmin()
        return super().guide(swarm) if self.elite else (swarm.x[best], swarm.cost[best])

    def restlessness(self, level: np.ndarray, cost: np.ndarray) -> np.ndarray:
        if not self.mutation:
            return super().restlessness(level, cost)
        return level if self.mutation_by == "level" else np.where(np.isfinite(cost), np.abs(cost), 1.0)

    def step(self, swarm: Swarm) -> None:
        _, regular, degenerate = (groups if self.split_by == "means" else ranked_groups)(swarm.cost)
        before = swarm.x[regular]
        super().step(swarm)  # every krill swims; the elite do nothing more
        if not self.split:
            return
        herd_best = swarm.cost.min()
        newcomers = self.chaotic_points(swarm, len(degenerate))
        self.keep_if_better(swarm, regular, logistic_image(before, swarm.low, swarm.width))
        if self.replacement == "repaired":
            replaced = self.keep_if_better(swarm, degenerate, newcomers)
            swarm.drift[replaced] = 0
        elif len(degenerate):
            self.replace_one(swarm, degenerate, newcomers, herd_best)

    def replace_one(
        self, swarm: Swarm, degenerate: np.ndarray, newcomers: np.ndarray, herd_best: float
    ) -> None:
        """The paper's rule: the best newcomer always joins the herd, however bad it is."""
        cost = swarm.evaluate(newcomers)
        best = cost.argmin()
        if cost[best] < herd_best:
            victim = degenerate[swarm.cost[degenerate].argmin()]
        else:
            victim = swarm.rng.integers(swarm.size)
        swarm.x[victim], swarm.cost[victim], swarm.drift[victim] = newcomers[best], cost[best], 0

    def keep_if_better(self, swarm: Swarm, krill: np.ndarray, trials: np.ndarray) -> np.ndarray:
        """Move each of these krill to its trial point if that is better, and return those that moved."""
        cost = swarm.evaluate(trials)
        better = cost < swarm.cost[krill]
        if self.replacement == "repaired":
            better &= cost < swarm.memory_cost[krill]
        moved = krill[better]
        swarm.x[moved], swarm.cost[moved] = trials[better], cost[better]
        return moved


@compiled
def groups(cost: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The indices of the elite, regular and degenerate krill: split at the mean, then at each half's mean."""
    usable = np.isfinite(cost)
    middle = cost[usable].sum() / usable.sum()
    better, worse = usable & (cost <= middle), usable & (cost > middle)
    elite = cost <= cost[better].sum() / better.sum()
    degenerate = (cost >= cost[worse].sum() / worse.sum()) | (cost == np.inf)
    return np.flatnonzero(elite), np.flatnonzero(~elite & ~degenerate), np.flatnonzero(degenerate & ~elite)


def ranked_groups(cost: np.ndarray) -> list[np.ndarray]:
    """The best fifth, the middle, and the worst fifth."""
    return np.split(cost.argsort(kind="stable"), [len(cost) // 5, len(cost) - len(cost) // 5])


def logistic_image(x: np.ndarray, low: np.ndarray, width: np.ndarray) -> np.ndarray:
    """Where z ← 4 z (1 - z) sends points, with z measured in widths of the box."""
    z = (x - low) / np.where(width > 0, width, 1)
    return low + width * (4 * z * (1 - z))


def logistic_orbit(z: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """Advance one logistic orbit per entry of `z`, in place, and return the points visited."""
    return _orbit(z, length, rng.random(len(z)))


@compiled
def _orbit(z: np.ndarray, length: int, spare: np.ndarray) -> np.ndarray:
    points = np.empty((length, len(z)))
    for i in range(length):
        for q in range(len(z)):
            image = 4 * z[q] * (1 - z[q])
            stuck = image <= 0 or image >= 1 or image == 0.75  # at a fixed point, or one step from it
            points[i, q] = z[q] = spare[q] if stuck else image
    return points
