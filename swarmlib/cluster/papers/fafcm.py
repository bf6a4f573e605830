"""FAFCM: fuzzy c-means started by a firefly swarm (Lin, Liu and Tong 2014)."""

from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Literal, Self

import numpy as np

from ...optimize import Swarm, Walls
from ...settings import Budget, ClusterCount, Fuzzifier, Natural, PopSize
from ..base import SwarmClusterer
from ..baselines.fcm import MAX_STEPS, FuzzyClusterer, descend
from ..core.points import Points
from ..starts import Init


@dataclass(repr=False, eq=False)
class FAFCM(SwarmClusterer, FuzzyClusterer):
    """Each firefly is a set of centres, scored by J. Fuzzy c-means then runs from the best set.

    The swarm searches the data's bounding box as a unit cube, so the paper's γ and α suit any units.
    `as_stated()` is the paper's method. That can miss a small cluster, so by default fuzzy c-means
    also runs from other starts, and the lowest J wins.

    Parameters
    ----------
    fcm_step : where a step of fuzzy c-means acts in each generation: on the "best" centres so far, on "all"
        fireflies, or on "none". The paper's main loop is lost; "best" is our reading.
    optimizer : a name or an object, as for `minimize`. With PSO this is PSOFCM.
    max_iter, max_evals : limits of the search; with neither, 50 generations. A step of fuzzy c-means and the
        score of its result count as one evaluation. The final run comes on top.

    Attributes
    ----------
    m_, membership_, objective_ : as for `FuzzyCMeans`.
    history_ : the best J so far, up to the final run. That run took `n_final_steps_` steps.
    """

    n_clusters: ClusterCount = 3
    m: Fuzzifier | Literal["auto"] = "auto"
    fcm_step: Literal["best", "all", "none"] = "best"
    init: Init | Literal["auto"] = "auto"
    optimizer: Any = "fa"
    pop_size: PopSize = 20
    max_iter: Natural | None = None
    max_evals: Budget | None = None
    random_state: Any = None
    verbose: bool = False
    walls: Walls = "reflect"

    @classmethod
    def as_stated(cls, n_clusters: int = 3, **changes: Any) -> Self:
        """The paper's method: every firefly starts at random."""
        return cls(n_clusters, m=2.0, init="uniform", walls="source").set_params(**changes)

    def search(self, points: Points, k: int, rng: np.random.Generator) -> Swarm:
        """Steps 1 to 3: the fireflies minimise J, and fuzzy c-means helps in each generation."""

        def stepped(positions: np.ndarray) -> np.ndarray:
            return points.encode(points.fuzzy_step(points.decode(positions), self.m_)[1])  # eqs. 3-4

        def refine(swarm: Swarm) -> None:
            if self.fcm_step == "best":
                swarm.replace([swarm.cost.argmin()], stepped(swarm.best_x[None]))
            elif self.fcm_step == "all":
                swarm.replace(slice(None), stepped(swarm.x))

        objective = partial(points.fuzzy_objective, m=self.m_)  # lower is brighter, eq. 7
        return self._search_centres(points, k, objective, self._budget(max_iter=50), rng, then=refine)

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        swarm = self.search(points, self._cluster_count(points), rng)
        steps = descend(points, points.decode(swarm.best_x), self.m_)  # step 4
        final_run = list(islice(steps, MAX_STEPS + 1))
        self._report(swarm)
        self.history_, self.n_final_steps_ = points.in_squared_units(self.history_), len(final_run) - 1
        return self._best_of_starts(points, final_run[-1][0], rng)
