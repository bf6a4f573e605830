"""What makes a default trustworthy: the method's own answer must beat other starts of the same local method.

The local method is K-means, fuzzy c-means or EM. It runs from a quick `MemeticKMeans`, from ordinary restarts,
and from swaps on the best result so far. `as_stated`, and any `init` but "auto", get none of this.
"""

import math
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import numpy as np

from ..rounding import DIGITS
from .choose_k import is_plain
from .core.lloyd import settle
from .core.points import Points
from .memetic.search import quick_search
from .starts import draw

FEWEST_TRIES = 4
NOISE = 10.0**-DIGITS  # a smaller gain is rounding, and must not steer the later swaps
TIE = 1e-5  # two runs to the same optimum can stop this far apart


class LocalMethod:
    """Its model is whatever `descend` improves: the centres, unless a subclass says otherwise."""

    points: Points
    most_tries = 6  # restarts, and as many swaps
    work = 4e8  # for the restarts, and again for the swaps; a step costs rows × clusters × (features + 4)
    hope = 50  # a run is given up once this many more steps at its present pace could not beat the best

    def work_for(self, k: int) -> float:
        return self.work

    def descend(self, labels: np.ndarray) -> Iterator[tuple[Any, float]]:
        """Yield models from this partition to a local optimum, with their costs."""
        raise NotImplementedError

    def cost(self, model: Any) -> float:
        """The objective as a logarithm, so that its differences have no unit."""
        raise NotImplementedError

    def assign(self, model: Any) -> np.ndarray:
        return self.points.nearest(model)[0]

    def flaws(self, model: Any, k: int) -> int:
        """Fewer flaws win, whatever the cost."""
        return 0

    def is_flat(self, model: Any) -> bool:
        return False


class LocalKMeans(LocalMethod):
    """Few tries are enough, since the memetic search leaves little to find."""

    def __init__(self, points: Points) -> None:
        self.points = points

    def descend(self, labels: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
        solution = settle(self.points, self.points.summarise(labels)[0], single_moves=True)
        yield solution.centres, self.cost(solution.centres)

    def cost(self, model: np.ndarray) -> float:
        return math.log(self.points.sse(model[None])[0] + 1e-300)


class Contest:
    """`best` is the best model so far, and `winner` names its start. The method's own wins a tie."""

    def __init__(self, local: LocalMethod, own: Any, k: int, rng: np.random.Generator) -> None:
        self.local, self.points, self.k, self.rng, self.steps = local, local.points, k, rng, 0
        self.winner, self.cost = "own", local.cost(own)
        self.keep("own", own, self.cost)

    def run(self) -> tuple[str, Any]:
        points, k, rng = self.points, self.k, self.rng
        tightest = quick_search(points, k, rng).labels
        if k == 1 or is_plain(points, tightest):
            # Plain clusters are the answer, even where a fuzzy error or a likelihood would rather split one.
            self.keep("memetic", *self.follow(tightest, to_beat=math.inf))
            return self.winner, self.best
        self.enter("memetic", tightest)
        standard = Points(points.rows / points.deviations)  # only K-means depends on the units
        for i in self.tries():
            if i % 6 == 0:
                self.enter("restart", rng.permutation(tightest))  # like random memberships
            else:
                view = standard if i % 3 == 1 else points
                self.enter("restart", settle(view, draw(view, k, "k-means++", rng)).labels)
        for _ in self.tries():
            if len(np.unique(self.labels)) == k:
                self.enter("swap", swapped(points, self.labels, rng))
        return self.winner, self.best

    def tries(self) -> Iterator[int]:
        """Count up for as long as the data's size allows."""
        last_step = self.steps + self.local.work_for(self.k) / (self.points.n * self.k * (self.points.d + 4))
        return takewhile(lambda i: i < FEWEST_TRIES or self.steps < last_step, range(self.local.most_tries))

    def enter(self, name: str, start: np.ndarray) -> None:
        model, cost = self.follow(start, to_beat=math.inf if self.flaws and name != "swap" else self.cost)
        if cost == math.inf:
            return
        if name == "swap" and self.local.is_flat(model) and not self.flat:
            return  # given the chance, swaps would hunt down every set of rows that share a value
        if (self.local.flaws(model, self.k), cost + NOISE) < (self.flaws, self.cost):
            self.keep(name, model, cost)

    def follow(self, start: np.ndarray, to_beat: float) -> tuple[Any, float]:
        """Run the local method to its end. A hopeless run is given up, and costs infinity."""
        last = None, math.inf
        for model, cost in self.local.descend(start):
            self.steps += 1
            if cost - self.local.hope * (last[1] - cost) > to_beat:
                return model, math.inf
            last = model, cost
        return last

    def keep(self, name: str, model: Any, cost: float) -> None:
        self.winner = name if abs(cost - self.cost) > TIE else self.winner
        self.best, self.cost, self.flaws = model, cost, self.local.flaws(model, self.k)
        self.labels, self.flat = self.local.assign(model), self.local.is_flat(model)


def swapped(points: Points, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Share out one cluster among its neighbours, and cut another in two."""
    centres = points.summarise(labels)[0]
    gone = rng.integers(len(centres))
    others = np.delete(np.arange(len(centres)), gone)
    labels = np.where(labels == gone, others[points.nearest(centres[others])[0]], labels)
    members = np.flatnonzero(labels == labels[seed := rng.integers(points.n)])
    offsets = points.rows[members] - (middle := points.rows[members].mean(axis=0))
    labels[members[offsets @ (points.rows[seed] - middle) > 0]] = gone
    return labels
