"""RMFO-KMC: moth-flame optimisation alternated with K-means (Guo, Xu, Huang, Zhang and Chen)."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from ..optimize import MFO, Swarm
from ..rules import ClusterCount, Count, Natural, PopSize
from .base import Clusterer
from .lloyd import settle
from .points import Points
from .starts import Init, one_start


def cluster_fitness(members: Points, moths: np.ndarray) -> np.ndarray:
    """f_j: the mean distance from each moth to the members of its cluster."""
    return members.distance_sum(moths[:, None]) / members.n


@dataclass(repr=False, eq=False)
class RMFOKMeans(Clusterer):
    """Each cluster has a swarm of moths that seeks its centre; a K-means step follows each iteration.

    The paper's method is `init="mmdp", polish=False`. The defaults differ, because that start can put two
    centres into one cluster, and because the best centres by the paper's fitness need not be cluster means.

    Parameters
    ----------
    init : "k-means++", "mmdp" (the max-min distance product), "random" (rows), "uniform", or centres.
    fitness : "mean_distance" is Φ, the sum over clusters of the mean distance to the centre; "distance_sum"
        is J, the sum of all distances.
    kmeans_step : False leaves the moths alone, which the paper calls RMFO (or MFO, with `init="random"`).
    flame_memory : False keeps no flames from earlier iterations.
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
    init: Init = "k-means++"
    fitness: Literal["mean_distance", "distance_sum"] = "mean_distance"
    kmeans_step: bool = True
    flame_memory: bool = True
    polish: bool = True
    pop_size: PopSize = 30
    max_iter: Natural | None = None
    max_evals: Count | None = None
    random_state: Any = None
    verbose: bool = False

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        k, mfo = self._cluster_count(points), MFO(flame_memory=self.flame_memory)
        fitness, n_iter = getattr(points, self.fitness), self._iterations(k)
        best = centres = one_start(points, k, self.init, rng)
        lowest, swarms = fitness(best[None])[0], self._release_moths(points, centres, rng)
        path, evaluations, distances = [centres], 1, points.n * k
        records = [(lowest, evaluations, distances)]
        with self._progress(n_iter) as tick:
            for iteration in range(1, n_iter + 1):
                labels, centres = points.nearest(centres)[0], centres.copy()
                for j in np.unique(labels):
                    members, swarm = points.subset(labels == j), swarms[j]
                    swarm.func = partial(cluster_fitness, members)
                    swarm.rescore()  # the old flames too, since the cluster's members may have changed
                    scored = len(swarm.x) + len(swarm.memory)
                    evaluations, distances = evaluations + scored, distances + scored * members.n
                    swarm.x = mfo.fly(swarm, iteration / n_iter)
                    centres[j] = swarm.memory[0]  # the best flame
                candidates = [centres]
                if self.kmeans_step:
                    candidates.append(centres := points.kmeans_step(centres))
                    for swarm, centre in zip(swarms, centres):
                        swarm.x[-1] = centre
                for candidate, value in zip(candidates, fitness(np.array(candidates))):
                    best, lowest = (candidate, value) if value < lowest else (best, lowest)
                # Scoring a set of centres also assigns the points, so assignments cost no further distances.
                evaluations, distances = (
                    evaluations + len(candidates),
                    distances + len(candidates) * points.n * k,
                )
                records.append((lowest, evaluations, distances))
                path.append(centres)
                tick()
        history, self.history_evaluations_, self.history_distances_ = map(np.array, zip(*records))
        self.history_, self.path_ = history * points.frame.unit, points.frame.outward(np.array(path))
        self.n_iter_, self.n_evaluations_ = n_iter, evaluations
        return settle(points, best).centres if self.polish else best

    def _release_moths(self, points: Points, centres: np.ndarray, rng: np.random.Generator) -> list[Swarm]:
        """One moth on each centre and the rest in its cluster's bounding box; they may roam the data's."""
        labels, (low, width), swarms = points.nearest(centres)[0], points.box, []
        for j, centre in enumerate(centres):
            members = points.subset(labels == j) if (labels == j).any() else points
            moths = members.decode(rng.random(self.pop_size * points.d))
            moths[0] = centre
            unscored, bounds = lambda x: np.zeros(len(x)), np.column_stack([low, low + width])
            swarms.append(Swarm(unscored, bounds, MFO(), self.pop_size, random_state=rng, init=moths))
        return swarms

    def _iterations(self, k: int) -> int:
        if self.max_evals is None:
            return 100 if self.max_iter is None else self.max_iter
        affordable = (self.max_evals - 1) // (2 * self.pop_size * k + 1 + self.kmeans_step)
        return affordable if self.max_iter is None else min(self.max_iter, affordable)

    def _describe(self, points: Points, centres: np.ndarray) -> None:
        super()._describe(points, centres)
        self.objective_ = float(getattr(points, self.fitness)(centres[None])[0] * points.frame.unit)
