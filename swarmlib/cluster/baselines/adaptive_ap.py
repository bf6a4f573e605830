"""Adaptive affinity propagation (Wang, Zhang, Li, Zhang and Guo 2007), condensed from Wang's procedure."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ...settings import Count
from ..core.affinity import Messages
from ..core.points import Points
from ..exemplars import ExemplarClusterer, Fitness, choosable, exemplar_cost, useful_box


class Oscillation:
    """Watches the number of exemplars, and tells when the damping should rise."""

    def __init__(self) -> None:
        self.counts: deque[int] = deque(maxlen=7)
        self.calm: deque[bool] = deque(maxlen=40)
        self.iteration = self.last_adjustment = 0

    def seen(self, k: int) -> bool:
        self.iteration += 1
        self.counts.append(k)
        self.calm.append(len(set(list(self.counts)[-6:])) == 1 or k < self.counts[0])  # steady, or falling
        waited = self.iteration - self.last_adjustment
        return self.iteration > 100 and (waited > 150 or (waited > 40 and sum(self.calm) < 0.66 * 40))


@dataclass(repr=False, eq=False)
class AdaptiveAffinityPropagation(ExemplarClusterer):
    """One long run that lowers the preference whenever the exemplars are stable, and keeps the best partition.

    Wang's method is `fitness="silhouette", scan="wang"`. It starts at half the median similarity, falls in
    small steps and discards partitions with a cluster of under three points. That can start past the right
    partition or never reach it, so the default scan falls by a tenth at a time over FAAP's useful range.

    Parameters
    ----------
    fitness, squared : as for `FAAP`.
    max_iter, convergence_iter : the limit on message iterations, and how many make the exemplars stable.
    random_state : unused; the result never depends on a seed.

    Attributes
    ----------
    n_clusters_, cluster_centers_indices_, preference_, damping_, objective_ : as for `FAAP`.
    history_ : the best fitness so far, for each stable partition. `n_iter_` counts message iterations.
    converged_ : whether the scan got down to two clusters within `max_iter`.
    """

    fitness: Fitness = "separation"
    scan: Literal["useful", "wang"] = "useful"
    max_iter: Count = 50_000
    convergence_iter: Count = 50
    random_state: Any = None
    verbose: bool = False
    squared: bool = True

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        messages, cost = choosable(points, self.squared), exemplar_cost(points, self.fitness, self.squared)
        stable = {tuple(messages.exemplars()): settings for settings in self._scan(messages)}
        usable = [exemplars for exemplars in stable if cost(exemplars) < math.inf]
        if not usable:
            raise ValueError("The messages never settled on 2 or more clusters. Raise max_iter.")
        if self.scan == "wang":
            sizes = {e: np.bincount(points.nearest(points.rows[list(e)])[0]) for e in usable}
            usable = [exemplars for exemplars in usable if sizes[exemplars].min() >= 3] or usable
        best = min(usable, key=cost)
        self.history_ = self._in_own_units(points, np.minimum.accumulate(list(map(cost, usable))))
        self.preference_, self.damping_ = float(self._as_similarity(points, stable[best][0])), stable[best][1]
        self.objective_, self.n_iter_ = float(self.history_[-1]), messages.iterations
        return self._keep_exemplars(points, best)

    def _scan(self, messages: Messages) -> Iterator[tuple[float, float]]:
        """Steer the run, and yield the preference and damping whenever the exemplars are stable."""
        preference = messages.median / 2 if self.scan == "wang" else useful_box(messages)[1]
        damping = 0.5 if self.scan == "wang" else 0.8
        watch, stalled, previous_k, self.converged_ = Oscillation(), 0, 0, False
        # Both rows of a cluster of two are equally good exemplars, and would flicker for ever. So the rows'
        # preferences are graded by up to 2%, in a fixed order that is unrelated to theirs.
        grades = np.random.default_rng(0).permutation(np.linspace(1, 1.02, messages.n))

        def lowered(k: int, boost: int) -> float:
            if self.scan == "wang":
                return preference + boost * 0.01 * messages.median / (0.1 * math.sqrt(k + 50))
            return preference * 1.1

        with self._progress(self.max_iter) as tick:
            while watch.iteration < self.max_iter:
                messages.advance(preference * grades, damping)
                k = int(np.count_nonzero(messages.is_exemplar))
                overtime = messages.stable_for - self.convergence_iter
                oscillating = watch.seen(k)
                if overtime >= 0 and overtime % 10 == 0:
                    yield preference, damping
                    if k <= 2:
                        self.converged_ = True
                        return
                    stalled, previous_k = stalled + 1 if k == previous_k else 1, k
                    preference, watch.last_adjustment = lowered(k, stalled), watch.iteration
                elif oscillating:
                    damping = max(0.7, min(0.9, round(damping + 0.05, 2)))
                    watch.last_adjustment = watch.iteration
                    preference = lowered(k, 1) if damping >= 0.85 else preference
                tick()
