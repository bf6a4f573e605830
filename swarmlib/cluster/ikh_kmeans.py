"""K-means by an improved krill herd, which chooses its own k (Liu, Zhou, Li and Quan)."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from ..rules import ClusterCount, Count, Natural, PopSize, Range, Share
from .base import SwarmClusterer
from .choose_k import compactness_and_proximity, paper_score, separation
from .lloyd import settle
from .points import Points
from .starts import Init


@dataclass(repr=False, eq=False)
class IKHKMeans(SwarmClusterer):
    """Each krill is a set of centres, scored by its squared error. With "auto", each k gets a search.

    The paper's method is `init="uniform", polish=False, k_rule="printed"` with `IKH(replacement="literal")`.
    The defaults differ in all four: the herd alone ends far from a k-means optimum, and the paper's score
    depends on the data's units.

    Parameters
    ----------
    n_clusters : a number, or "auto" to try 2 to `max_clusters`.
    k_rule : "separation" takes the finest plainly separated partition or, if there is none, the best
        silhouette. "printed" is the paper's C_p, with weight `alpha`; "corrected" has 1 - α for its 1 + α.
    polish : run K-means to convergence from the herd's answer.
    max_iter, max_evals : with neither, 10,000 evaluations for each k. `max_iter` limits each search, and
        `max_evals` is shared among them.

    Attributes
    ----------
    n_clusters_ : the number of occupied clusters. Empty ones are dropped.
    k_scores_, k_labels_, k_centers_ : the score, the partition and the centres for each k tried.
    objective_, inertia_ : the squared error. `history_` follows it in the chosen k's search.
    """

    n_clusters: ClusterCount | Literal["auto"] = "auto"
    max_clusters: Annotated[int, Range(2, 1000)] = 10
    k_rule: Literal["separation", "printed", "corrected"] = "separation"
    alpha: Share = 0.5
    polish: bool = True
    init: Init = "k-means++"
    optimizer: Any = "ikh"
    pop_size: PopSize = 30
    max_iter: Natural | None = None
    max_evals: Count | None = None
    random_state: Any = None
    verbose: bool = False

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        counts = self._counts_to_try(points)
        budget, swarms, found = self._budget(len(counts), max_evals=10_000), {}, {}
        self.k_scores_, self.k_labels_ = {}, {}
        for k in counts:
            swarms[k] = self._search_centres(points, k, points.sse, budget, rng)
            centres = points.decode(swarms[k].best_x)
            centres = settle(points, centres).centres if self.polish else centres
            occupied, labels = np.unique(points.nearest(centres)[0], return_inverse=True)
            found[k], self.k_labels_[k] = centres[occupied], labels
            self.k_scores_[k] = self._score(points, labels, found[k])
        self.k_centers_ = {k: points.frame.outward(centres) for k, centres in found.items()}
        chosen = max(counts, key=lambda k: self.k_scores_[k])
        self._report(swarms[chosen], *swarms.values())
        self.history_, self.n_clusters_ = points.in_squared_units(self.history_), len(found[chosen])
        return found[chosen]

    def _counts_to_try(self, points: Points) -> list[int]:
        if self.n_clusters != "auto":
            return [self._cluster_count(points)]
        if not isinstance(self.init, str):
            raise ValueError("init holds centres, so n_clusters must be their number, not 'auto'.")
        most = points.distinct(self.max_clusters)
        return list(range(min(2, most), most + 1))

    def _score(self, points: Points, labels: np.ndarray, centres: np.ndarray) -> float:
        if self.k_rule == "separation":
            return separation(points, labels)
        parts = compactness_and_proximity(points, labels, centres)
        return paper_score(*parts, self.alpha, corrected=self.k_rule == "corrected")
