"""RMFO-KMC: moth-flame optimisation alternated with K-means (Guo, Xu, Huang, Zhang and Chen)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, Self

import numpy as np

from ...optimize import MFO, Swarm, Walls
from ...settings import Budget, ClusterCount, Natural, PopSize
from ..base import Clusterer
from ..contest import LocalKMeans
from ..core.lloyd import settle
from ..core.points import Points
from ..starts import Init, one_start, swarm_start
from ..tally import Tally


class ClusterMoths(MFO):
    """Moths that seek the centre of one cluster. They are scored once its next members are known."""

    def step(self, swarm: Swarm) -> None:
        if swarm.nit:
            swarm.rescore()  # the old flames too, since the members may have changed
        swarm.x = self.fly(swarm, swarm.next_progress)


def _members(points: Points, labels: np.ndarray, j: int) -> Points:
    """The points of cluster j. An empty one gets them all, which draws its centre back into the data."""
    return points.subset(inside) if (inside := labels == j).any() else points


@dataclass(repr=False, eq=False)
class RMFOKMeans(Clusterer):
    """Each cluster has a swarm of moths that seeks its centre; a K-means step follows each iteration.

    `as_stated()` is the paper's method. The defaults differ, because the paper's start can put two
    centres into one cluster, and because the best centres by the paper's fitness need not be cluster means.

    Parameters
    ----------
    init : "k-means++", "mmdp" (the max-min distance product), "random" (rows), "uniform", or centres. "auto"
        starts as the paper does, and then keeps the lowest squared error of that result and of other starts.
    fitness : "mean_distance" is Φ, the sum over clusters of the mean distance to the centre; "distance_sum"
        is J, the sum of all distances.
    kmeans_step : False leaves the moths alone, which the paper calls RMFO (or MFO, with `init="random"`).
        "converged" makes a whole run of K-means in each iteration, which counts as one evaluation.
    encoding : a swarm "per_cluster", or one swarm of "joint" moths, each of which holds all the centres.
    flame_memory, distance_to : as for `MFO`.
    polish : run K-means to convergence from the best centres.
    max_iter, max_evals : with neither, 100 iterations. Scoring a moth, a flame or a set of centres is one
        evaluation. An iteration that `max_evals` cannot pay for in full is not begun.

    Attributes
    ----------
    objective_ : the fitness of the final centres. `inertia_` is their squared error.
    history_ : the best fitness so far. `path_` holds the current centres after each iteration.
    history_distances_ : the point-to-centre distances computed by each entry of `history_`.
    """

    n_clusters: ClusterCount = 3
    init: Init | Literal["auto"] = "auto"
    fitness: Literal["mean_distance", "distance_sum"] = "mean_distance"
    kmeans_step: bool | Literal["converged"] = True
    flame_memory: bool = True
    polish: bool = True
    pop_size: PopSize = 30
    max_iter: Natural | None = None
    max_evals: Budget | None = None
    random_state: Any = None
    verbose: bool = False
    walls: Walls = "reflect"
    encoding: Literal["per_cluster", "joint"] = "per_cluster"
    distance_to: Literal["own", "circled"] = "own"

    @classmethod
    def as_stated(cls, n_clusters: int = 3, **changes: Any) -> Self:
        """The paper's method: from the max-min distance product, with no final run of K-means."""
        return cls(n_clusters, init="mmdp", polish=False, walls="source").set_params(**changes)

    def alternate(
        self, points: Points, centres: np.ndarray, tally: Tally, rng: np.random.Generator
    ) -> Iterator[np.ndarray]:
        """Yield the centres after each iteration. `tally` scores them, and keeps the best."""
        swarms = self._release_moths(points, centres, tally, rng)
        while True:
            labels, centres = points.nearest(centres)[0], centres.copy()
            for j, swarm in enumerate(swarms):
                swarm.func = tally.mean_distance_to(_members(points, labels, j))  # f_j, eq. 8
                swarm.step()
                centres[j] = swarm.memory[0]  # the best flame
            tally.score(centres)
            if self.kmeans_step:
                centres = self._kmeans(points, centres, tally)  # eq. 7
                tally.score(centres)
                for swarm, centre in zip(swarms, centres):
                    swarm.x[-1] = centre  # in the place of the last moth
            yield centres

    def alternate_jointly(
        self, points: Points, centres: np.ndarray, tally: Tally, rng: np.random.Generator
    ) -> Iterator[np.ndarray]:
        """The same with one swarm. Each moth holds all the centres, and starts from a draw of its own."""
        draws = swarm_start(points, len(centres), self._own_init("mmdp"), self.pop_size, rng)
        moths = np.vstack([points.encode(centres), *([] if draws is None else draws[1:])])
        rule = MFO(flame_memory=self.flame_memory, distance_to=self.distance_to)
        cube, settings = [(0, 1)] * centres.size, (self.pop_size, self.n_iter_, None, rng, moths, self.walls)
        swarm = Swarm(lambda x: tally.score(points.decode(x)), cube, rule, *settings)
        while True:
            swarm.step()
            centres = points.decode(swarm.best_x if self.flame_memory else swarm.x[swarm.cost.argmin()])
            if self.kmeans_step:
                centres = self._kmeans(points, centres, tally)
                swarm.replace([-1], points.encode(centres))
            yield centres

    def _kmeans(self, points: Points, centres: np.ndarray, tally: Tally) -> np.ndarray:
        moved = points.kmeans_step(centres)
        for _ in range(100 if self.kmeans_step == "converged" else 0):
            if (moved == centres).all():
                break
            centres, moved = moved, points.kmeans_step(moved)
            tally.distances += points.n * len(centres)
        return moved

    def _release_moths(
        self, points: Points, centres: np.ndarray, tally: Tally, rng: np.random.Generator
    ) -> list[Swarm]:
        """One moth on each centre and the rest in its cluster's bounding box; they may roam the data's."""
        labels, (low, width), swarms = points.nearest(centres)[0], points.box, []
        rule = ClusterMoths(flame_memory=self.flame_memory, distance_to=self.distance_to)
        bounds = np.column_stack([low, low + width])
        for j, centre in enumerate(centres):
            members = _members(points, labels, j)
            moths = members.decode(rng.random(self.pop_size * points.d))
            moths[0] = centre
            fitness, n_iter = tally.mean_distance_to(members), self._iterations(len(centres))
            swarms.append(Swarm(fitness, bounds, rule, self.pop_size, n_iter, None, rng, moths, self.walls))
        return swarms

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        start = one_start(points, self._cluster_count(points), self._own_init("mmdp"), rng)
        tally, self.n_iter_ = Tally(points, self.fitness, start), self._iterations(len(start))
        loop = self.alternate_jointly if self.encoding == "joint" else self.alternate
        with self._progress(self.n_iter_) as tick:
            for centres in islice(loop(points, start, tally, rng), self.n_iter_):
                tally.record(centres)
                tick()
        self.path_, self.history_, self.history_evaluations_, self.history_distances_ = tally.curves()
        self.n_evaluations_ = tally.evaluations
        if not self.polish:
            return tally.best
        return self._contested(LocalKMeans(points), settle(points, tally.best).centres, len(start), rng)

    def _iterations(self, k: int) -> int:
        if self.max_evals is None:
            return 100 if self.max_iter is None else self.max_iter
        affordable = int(self.max_evals - 1) // (2 * self.pop_size * k + 1 + bool(self.kmeans_step))
        return affordable if self.max_iter is None else min(self.max_iter, affordable)

    def _describe(self, points: Points, centres: np.ndarray) -> None:
        super()._describe(points, centres)
        self.objective_ = float(getattr(points, self.fitness)(centres[None])[0] * points.frame.unit)
