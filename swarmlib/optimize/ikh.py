"""The improved krill herd: a chaotic start, a herd split three ways, elite guidance and mutation."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..compiler import compiled
from .kh import KH
from .logistic import logistic, logistic_orbit
from .swarm import Swarm


@dataclass(repr=False, eq=False)
class IKH(KH):
    """The krill herd with the changes of Liu, Zhou, Li and Quan. Their details are our readings.

    chaotic_start : start from the better half of 2N points of a logistic orbit.
    split : regular krill also try their logistic image, and degenerate krill a new point of the orbit.
    replacement : "repaired" keeps a chaotic point only if it beats the krill's own best. "literal" is the
        paper's rule: the best new point replaces a random krill, unless it beats the whole herd.
    elite : steer by the best point ever seen; otherwise by the best krill of the moment.
    mutation : worse krill diffuse more, and the best not at all (eqs. 13-14).
    """

    chaotic_start: bool = True
    split: bool = True
    replacement: Literal["repaired", "literal"] = "repaired"
    elite: bool = True
    mutation: bool = True

    def place(self, swarm: Swarm) -> None:
        swarm.orbit = swarm.rng.random(swarm.dim)
        if not self.chaotic_start:
            return super().place(swarm)
        pool = self.chaotic_points(swarm, 2 * swarm.size)
        cost = swarm.evaluate(pool)
        best = cost.argsort(kind="stable")[: swarm.size]
        swarm.x, swarm.cost = pool[best], cost[best]

    def chaotic_points(self, swarm: Swarm, count: int) -> np.ndarray:
        return swarm.low + swarm.width * logistic_orbit(swarm.orbit, count, swarm.rng)  # eq. 12

    def guide(self, swarm: Swarm) -> tuple[np.ndarray, float]:
        best = swarm.cost.argmin()
        return super().guide(swarm) if self.elite else (swarm.x[best], swarm.cost[best])

    def restlessness(self, level: np.ndarray) -> np.ndarray:
        return level if self.mutation else super().restlessness(level)

    def step(self, swarm: Swarm) -> None:
        before, (_, regular, degenerate) = swarm.x, groups(swarm.cost)
        super().step(swarm)
        if not self.split:
            return
        unit = (before[regular] - swarm.low) / np.where(swarm.width > 0, swarm.width, 1)
        fresh = self.chaotic_points(swarm, len(degenerate))
        trials = np.concatenate([swarm.low + swarm.width * logistic(unit), fresh])
        cost, owners = swarm.evaluate(trials), np.concatenate([regular, degenerate])
        accepted = cost < swarm.cost[owners]
        if self.replacement == "repaired":
            accepted &= cost < swarm.memory_cost[owners]
        elif len(degenerate):
            accepted[len(regular) :] = False
            best = len(regular) + cost[len(regular) :].argmin()
            beats_herd = cost[best] < swarm.cost.min()
            victim = (
                degenerate[swarm.cost[degenerate].argmin()] if beats_herd else swarm.rng.integers(swarm.size)
            )
            accepted[owners == victim] = False
            owners[best], accepted[best] = victim, True
        swarm.x[owners[accepted]], swarm.cost[owners[accepted]] = trials[accepted], cost[accepted]
        swarm.drift[owners[len(regular) :][accepted[len(regular) :]]] = 0


@compiled
def groups(cost: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The indices of the elite, regular and degenerate krill: split at the mean, then at each half's mean."""
    usable = np.isfinite(cost)
    middle = cost[usable].sum() / usable.sum()
    better, worse = usable & (cost <= middle), usable & (cost > middle)
    elite = cost <= cost[better].sum() / better.sum()
    degenerate = (cost >= cost[worse].sum() / worse.sum()) | (cost == np.inf)
    return np.flatnonzero(elite), np.flatnonzero(~elite & ~degenerate), np.flatnonzero(degenerate & ~elite)
