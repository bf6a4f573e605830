"""Memetic k-means: a population of k-means optima that recombine and mutate.

The mutation follows the idea of breathing k-means (Fritzke 2020): add centres where the error is high, settle,
and take away as many where they are least missed. The crossover follows HG-means (Gribel and Vidal 2019):
match the parents' centres, and take some from each. Every child is settled by k-means with Hartigan's moves.

Large data is searched in a sample and in growing batches first, so that few passes need every row.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ..core.lloyd import Solution, settle
from ..core.points import Points
from ..core.scores import WIDE
from ..starts import Init, draw
from .batches import glide
from .limits import Limits
from .regroup import cheapest_merges, splits

SAMPLE_ROWS = 50  # per cluster, for a first rough solution of large data
ROUGH = 1e-3  # an interim run of k-means ends once a pass gains less than this share of the error
FINE = 1e-6  # and any other once it gains less than this
HOPE = 30  # a child is given up once this many more passes at its present pace could not beat its parent
NOISE = 0.02  # times clusters per row: a sample is settled no finer, since another would differ by more
LEAST_WORK, RUNS = 5e10, 4  # large data gets this much work, and that of so many more runs like its first


class Evolution:
    """The operators of one search, and the best solution that they have made."""

    def __init__(
        self,
        points: Points,
        k: int,
        rng: np.random.Generator,
        limits: Limits,
        spread: Callable = map,
        fine: float = FINE,
    ) -> None:
        self.points, self.k, self.rng, self.limits, self.spread, self.fine = (
            points,
            k,
            rng,
            limits,
            spread,
            fine,
        )
        self.history: list[float] = []
        self.times: list[float] = []
        self.best: Solution

    @property
    def late(self) -> bool:
        """Whether there is no time for another run of k-means, which takes a few passes at least."""
        return self.limits.late(4 * self.points.n)

    @property
    def over(self) -> bool:
        return self.late or self.limits.work < 0 or (bool(self.history) and self.best.error == 0)

    def settle(
        self,
        centres: np.ndarray,
        parent: Solution | None = None,
        keep: np.ndarray | None = None,
        tolerance: float = 0.0,
        to_beat: float = math.inf,
    ) -> Solution:
        """Run k-means until a pass gains less than `tolerance` of the error, or too little to matter."""

        def enough(error: float, gain: float) -> bool:
            hopeless = error - HOPE * gain > to_beat
            return gain < tolerance * error or hopeless or self.limits.late(self.points.n)

        solution = settle(self.points, centres, parent, keep, True, enough, self.spread)
        self.limits.work -= solution.work
        return solution

    def record(self, solution: Solution) -> Solution:
        if not self.history or solution.error < self.best.error:
            self.best = solution
        self.history.append(self.best.error)
        self.times.append(self.limits.elapsed())
        return solution

    def breathe(self, parent: Solution, depth: int, boldness: float) -> Solution:
        """Split `depth` clusters, settle, merge `depth` pairs, and settle. `boldness` adds chance to both."""
        gains, halves = splits(self.points, parent, self.rng)
        chosen = np.argsort(-gains * self.rng.random(self.k) ** boldness)[:depth]
        kept = np.delete(np.arange(self.k), chosen)
        grown = self.settle(
            halves[chosen].reshape(2 * depth, -1), parent, kept, tolerance=max(ROUGH, self.fine)
        )
        if self.late:
            return parent
        merged, kept = cheapest_merges(grown, depth, boldness, self.rng)
        return self.record(self.settle(merged, grown, kept, tolerance=self.fine, to_beat=parent.error))

    def descend(self, solution: Solution) -> Solution:
        """Breathe, less deeply after each failure, until nothing more is gained."""
        depth = min(max(2, self.k // 8), self.k - 1)
        while depth and not self.over:
            child = self.breathe(solution, depth, boldness=0.0)
            if child.error > solution.error * (1 - self.fine):
                depth //= 2
            solution = min(solution, child, key=lambda s: s.error)
        return solution

    def first_centres(self, init: Init) -> np.ndarray:
        """Drawn from small data, and otherwise the solution of a sample."""
        points, k, large = self.points, self.k, self.points.large
        size = k * (min(max(400 // (points.d + 2), 6), 100) if large else SAMPLE_ROWS)
        if not isinstance(init, str) or points.n <= 4 * size:
            return draw(points, k, init, self.rng)
        sample = points.subset(self.rng.choice(points.n, size, replace=False))
        rough = Evolution(sample, k, self.rng, self.limits, self.spread, NOISE * k / size if large else FINE)
        if not large:
            return rough.found(rough.first_centres(init)).centres
        centres = draw(sample, k, init, self.rng)
        centres = rough.found(centres).centres if points.d <= WIDE else centres
        return glide(points, centres, self.rng, self.limits, self.spread)

    def found(self, centres: np.ndarray) -> Solution:
        """A new member, owing nothing to the others."""
        return self.descend(self.record(self.settle(centres, tolerance=self.fine)))

    def cross(self, mother: Solution, father: Solution) -> Solution:
        """Give the mother the father's centres in one region where the two differ."""
        gaps = cdist(mother.centres, father.centres, "sqeuclidean")
        partners = linear_sum_assignment(gaps)[1]
        differing = np.flatnonzero(gaps[np.arange(self.k), partners] > 1e-12 * mother.error / self.points.n)
        if len(differing) < 2:
            return mother
        around = cdist(mother.centres[[self.rng.choice(differing)]], mother.centres[differing])[0]
        region = differing[around.argsort()[: self.rng.integers(1, len(differing) // 2 + 2)]]
        kept = np.delete(np.arange(self.k), region)
        inherited = father.centres[partners[region]]
        return self.record(self.settle(inherited, mother, kept, tolerance=self.fine, to_beat=mother.error))

    def run(
        self,
        init: Init,
        pop_size: int,
        patience: int,
        tick: Callable[[], Any] = lambda: None,
        hasty: bool = False,
    ) -> np.ndarray:
        """The best centres. A `hasty` search is cut short if all its first members agree."""
        centres = self.first_centres(init)
        if self.late and self.points.large:
            return centres
        first = self.record(self.settle(centres, tolerance=self.fine))
        self.limits.work += (1 + RUNS) * first.work
        population = [self.descend(first)]
        while len(population) < pop_size and not self.over and self.k > 1:
            population.append(self.found(self.first_centres("k-means++")))
        if hasty and len(population) > 4 and all(_twins(member, self.best) for member in population):
            patience = min(patience, 8 * self.k**2)
        stale = 0
        while stale < patience and not self.over and self.k > 1:
            record, (i, j) = self.best.error, self.rng.permutation(2 * len(population))[:2] % len(population)
            child = self.cross(population[i], population[j]) if self.rng.random() < 0.5 else population[i]
            if child is population[i]:
                child = self.breathe(child, int(self.rng.integers(1, min(3, self.k - 1) + 1)), boldness=2.0)
            # A child competes only with its mother, and never joins its own twin, which keeps the members diverse.
            twin = any(_twins(child, member) for member in population)
            if child.error < population[i].error and not twin:
                population[i] = child
            stale = 0 if self.best.error < record * (1 - self.fine) else stale + 1
            tick()
        if not self.points.large:  # to the very end, which on large data is a long way for nothing
            self.record(self.settle(self.best.centres[:1], self.best, np.arange(1, self.k)))
        return self.best.centres


def _twins(one: Solution, other: Solution) -> bool:
    return math.isclose(one.error, other.error, rel_tol=1e-9)


def effort(points: Points, k: int) -> tuple[int, int, float]:
    """The default population, patience and work: in full for small problems, and less as each child costs more."""
    size = points.n * k * (points.d + 4)
    share, large = min(1.0, math.sqrt(500_000 / size)), points.large
    pop_size = 1 if large and size > 5e7 else max(2, round(min(4 + k, 40) * share))
    return pop_size, max(10, round(min(200 * k, 4000) * share**1.5)), LEAST_WORK if large else math.inf


def quick_search(points: Points, k: int, rng: np.random.Generator) -> Solution:
    """A short search, for other methods to start from."""
    pop_size, patience, work = effort(points, k)
    search = Evolution(points, k, rng, Limits(work=work))
    search.run("k-means++", min(pop_size, 6), min(patience, 150), hasty=True)
    return search.best
