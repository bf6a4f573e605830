"""K-means by an improved krill herd, which chooses its own k (Liu, Zhou, Li and Quan)."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.exceptions import ConvergenceWarning

from ...optimize import IKH, Walls
from ...settings import Budget, ClusterCount, Natural, PopSize, Range, Share
from ..base import SwarmClusterer
from ..choose_k import calinski, separation, silhouette
from ..contest import LocalKMeans
from ..core.lloyd import settle
from ..core.points import Points
from ..starts import Init


def compactness_and_proximity(
    points: Points, labels: np.ndarray, centres: np.ndarray, width: float = 1.0, power: int = 1
) -> tuple[float, float]:
    """C_v and Prox (eqs. 3-5). `width` is 2σ² in the data's own units; a `power` of 2 compares variances."""
    radii, whole = points.summarise(labels)[2], points.summarise(np.zeros(points.n))[2][0]
    gaps = points.in_squared_units(pdist(centres, "sqeuclidean")) / width
    return np.mean((radii / whole) ** power) if whole else 0.0, np.exp(-gaps).mean() if len(gaps) else 1.0


def chosen_k(model: "IKHKMeans", X: np.ndarray, alpha: float = 0.5, **form: Any) -> int:
    """The k whose search has the highest C_p. The searches do not depend on the score, so any form will do."""
    points, scores = Points(X), {}
    for k, centres in model.k_centers_.items():
        terms = compactness_and_proximity(points, model.k_labels_[k], points.frame.inward(centres), **form)
        scores[k] = paper_score(*terms, alpha)
    return max(scores, key=scores.__getitem__)


def scores_of(X: np.ndarray, labels: np.ndarray, alpha: float = 0.5, **form: Any) -> dict[str, float]:
    """A partition's score by both forms of the paper's rule, and by three others."""
    points = Points(X)
    terms = compactness_and_proximity(points, labels, points.summarise(labels)[0], **form)
    papers = {"printed": paper_score(*terms, alpha), "corrected": paper_score(*terms, alpha, corrected=True)}
    return papers | {rule.__name__: rule(points, labels) for rule in (silhouette, calinski, separation)}


def paper_score(compactness: float, proximity: float, alpha: float = 0.5, corrected: bool = False) -> float:
    """C_p (eq. 6) as printed, or with the 1 - α that its 1 + α seems to stand for."""
    return 1 - (alpha * compactness + (1 - alpha if corrected else 1 + alpha) * proximity)


@dataclass(repr=False, eq=False)
class IKHKMeans(SwarmClusterer):
    """Each krill is a set of centres, scored by its squared error. With "auto", each k gets a search.

    `as_stated()` is the paper's method. The defaults differ, because the herd alone ends far from a k-means
    optimum, and the paper's score depends on the data's units.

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
    init: Init | Literal["auto"] = "auto"
    optimizer: Any = "ikh"
    pop_size: PopSize = 30
    max_iter: Natural | None = None
    max_evals: Budget | None = None
    random_state: Any = None
    verbose: bool = False
    walls: Walls = "reflect"

    @classmethod
    def as_stated(cls, n_clusters: int | Literal["auto"] = "auto", **changes: Any) -> Self:
        """The paper's method: its own start, replacement rule and score, and no K-means step."""
        stated = cls(n_clusters, k_rule="printed", polish=False, init="uniform", walls="source")
        return stated.set_params(optimizer=IKH(replacement="literal")).set_params(**changes)

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        counts = self._counts_to_try(points)
        budget, herds, found, starts = self._budget(len(counts), max_evals=10_000), {}, {}, {}
        for k in counts:
            herds[k] = self._search_centres(points, k, points.sse, budget, rng)  # eq. 15
            centres = points.decode(herds[k].best_x)
            if self.polish:
                centres = self._contested(LocalKMeans(points), settle(points, centres).centres, k, rng)
            starts[k] = self.best_start_
            found[k] = centres[np.unique(points.nearest(centres)[0])]  # the occupied ones
        self.k_labels_ = {k: points.nearest(found[k])[0] for k in counts}
        self.k_scores_ = {k: self._score(points, self.k_labels_[k], found[k]) for k in counts}
        self.k_centers_ = {k: points.frame.outward(found[k]) for k in counts}
        chosen = max(counts, key=self.k_scores_.__getitem__)
        if self.n_clusters == "auto" and self.k_rule == "separation" and chosen == self.max_clusters:
            message = f"It chose max_clusters={chosen}, the most that it tried. There may be more."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        self._report(herds[chosen], *herds.values())
        self.history_, self.n_clusters_ = points.in_squared_units(self.history_), len(found[chosen])
        self.best_start_ = starts[chosen]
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
