"""Our default for `MMPAGMM`: several searches with a floor on a cluster's size, chosen among after EM."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..optimize import Swarm
from ..rounding import denoised
from .baselines.mixture import deviations
from .choose_k import is_plain
from .core.points import Points

# The default's searches: the smallest cluster allowed, as a share of the mean size, and whether the features
# are standardised first. A mixture does not care for the features' units, but S_Dbw does.
GUARDS = ((1 / 25, False), (1 / 2, False), (4 / 5, False), (1 / 5, True), (1 / 2, True), (4 / 5, True))


def guarded_starts(
    model: Any, points: Points, k: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, Swarm]]:
    """The partitions that the searches offer to EM."""
    # Centres given as `init` are in the data's own units, so they rule out the standardised view.
    standard = Points(points.rows / deviations(points)) if isinstance(model.init, str) else points
    budget = model._budget(len(GUARDS), max_iter=200)
    for share, rescale in GUARDS:
        view, floor = standard if rescale else points, math.ceil(share * points.n / k)
        first: list[np.ndarray] = []

        def fitness(population: np.ndarray, view=view, floor=floor, first=first) -> np.ndarray:  # type: ignore
            first.extend(() if first else population)
            return view.s_dbw(population, floor)

        swarm = model._search_centres(view, k, fitness, budget, rng)
        yield view.nearest(view.decode(swarm.best_x))[0], swarm
        # Where clusters have only a few points, S_Dbw can lead the swarm away from a plain partition.
        tightest = view.nearest(first[view.sse(np.array(first)).argmin()])[0]
        if is_plain(view, tightest):
            yield tightest, swarm


def best_guarded(model: Any, points: Points, k: int, rng: np.random.Generator) -> Any:
    """The best mixture: plainly separated, then with no collapsed component, then the most likely."""

    def merit(fit: tuple) -> tuple:
        labels = fit[0].predict(points.rows / model._scale)
        smallest = np.bincount(labels, minlength=k).min()
        return smallest > 0, is_plain(points, labels), smallest > points.d, denoised(fit[0].lower_bound_)

    fits = [
        (model._run_em(points, labels), labels, swarm)
        for labels, swarm in guarded_starts(model, points, k, rng)
    ]
    mixture, model.start_labels_, winner = max(fits, key=merit)
    model._report(winner, *(swarm for *_, swarm in fits))
    return mixture
