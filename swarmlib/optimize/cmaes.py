"""CMA-ES with restarts, run by Hansen's `cma` package.

Hansen and Ostermeier (2001); the restarts are Auger and Hansen's (2005). It draws points from a normal
distribution, and moves its mean, size and shape towards the better ones. Once it has converged, it starts
afresh with twice as many points in a generation.

It sizes its own generations, so the swarm is only a window on them: an iteration is the next `pop_size`
points. It samples without bounds, in widths of the box, and each point is mirrored into the box whatever
`walls` says: clipping would make all outside one plateau, on which it gets lost.
"""

import math
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from ..settings import Range
from .swarm import Optimizer, Swarm
from .walls import confine

FULL_COVARIANCE = 100  # dimensions; beyond them it is too slow to learn, so only the variances adapt
MOST_POINTS = 1000  # in a generation: on a flat objective the restarts follow one another at once


@dataclass(repr=False, eq=False)
class CMAES(Optimizer):
    """`sigma` is the first deviation, in widths of the box."""

    sigma: Annotated[float, Range(1e-9, 1)] = 0.2

    def start(self, swarm: Swarm) -> None:
        swarm.strategy, swarm.asked, swarm.scores = None, [], []
        swarm.origin = np.clip(0, swarm.low, swarm.high)  # measured from here, no digits are lost
        super().start(swarm)

    def step(self, swarm: Swarm) -> None:
        member = 0
        while member < swarm.size:
            if len(swarm.scores) == len(swarm.asked):
                self.next_generation(swarm)
            unit = np.array(swarm.asked[len(swarm.scores) :][: swarm.size - member])[:, : swarm.dim]
            confine(x := swarm.origin + swarm.width * unit, swarm.low, swarm.high, True, None)
            swarm.replace(members := slice(member, member + len(x)), x)
            member += len(x)
            swarm.scores += swarm.cost[members].clip(-1e300, 1e300).tolist()  # cma needs finite ones

    def next_generation(self, swarm: Swarm) -> None:
        if swarm.strategy is None:
            swarm.strategy = self.strategy(swarm, swarm.best_x, max(6, 4 + int(3 * math.log(swarm.dim))))
        else:
            swarm.strategy.tell(swarm.asked, swarm.scores)
            if swarm.strategy.stop():
                points = min(2 * swarm.strategy.popsize, MOST_POINTS)
                swarm.strategy = self.strategy(swarm, swarm.uniform(1)[0], points)
        swarm.asked, swarm.scores = swarm.strategy.ask(), []

    def strategy(self, swarm: Swarm, start: np.ndarray, points: int) -> Any:
        import cma  # a slow import, which the other optimisers never need

        options: dict[str, Any] = {"popsize": points}
        options |= {"CMA_diagonal": swarm.dim > FULL_COVARIANCE, "maxstd": 1 / 3}
        options |= {"tolfun": 0, "tolfunhist": 0}  # those would depend on the objective's units
        options |= {
            "tolx": 1e-20,
            "tolxstagnation": False,
        }  # a box may be far wider than the detail that matters
        options |= {"randn": lambda *shape: swarm.rng.standard_normal(shape), "seed": np.nan}
        options |= {"verbose": -10}  # no files, read or written
        mean = (start - swarm.origin) / np.where(swarm.width > 0, swarm.width, 1)
        # It needs two coordinates, so a single one gets a companion that is ignored.
        return cma.CMAEvolutionStrategy(np.resize(mean, max(2, swarm.dim)), self.sigma, options)
