"""Two ways to spare affinity propagation work: a sample that stands for all rows, and runs that are not repeated."""

import math
from bisect import bisect

import numpy as np

from .core.affinity import check_size
from .core.points import Points
from .starts import draw

FEWEST_DELEGATES = 400
ALIKE = 0.02  # preferences that differ by less than this share seldom give another partition


def central_rows(points: Points, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In each occupied cluster of these centres, the row nearest to its mean; and the clusters' sizes."""
    labels = np.unique(points.nearest(centres)[0], return_inverse=True)[1]
    means, sizes, _ = points.summarise(labels)
    order = np.lexsort((np.square(points.rows - means[labels]).sum(axis=1), labels))
    return order[(np.cumsum(sizes) - sizes).astype(int)], sizes


def delegates(points: Points) -> Points:
    """About 10√n rows, each weighted by the rows around it. They are spread out, so no small cluster lacks one."""
    check_size(points)
    if points.n <= (count := max(FEWEST_DELEGATES, 10 * math.isqrt(points.n))):
        return points
    rows, sizes = central_rows(
        points, draw(points, points.distinct(count), "k-means++", np.random.default_rng(0))
    )
    chosen = points.subset(rows)
    chosen.weights = sizes
    return chosen if chosen.n > 2 else points


class Memory:
    """The exemplars that each preference gave. The damping decides how a run gets there, and hardly where."""

    def __init__(self) -> None:
        self.preferences: list[float] = []
        self.exemplars: list[tuple[int, ...]] = []

    def add(self, preference: float, exemplars: tuple[int, ...]) -> None:
        self.exemplars.insert(place := bisect(self.preferences, preference), exemplars)
        self.preferences.insert(place, preference)

    def recall(self, preference: float) -> tuple[int, ...] | None:
        """Those of a very close preference, or of the two on either side if they agree."""
        place = bisect(self.preferences, preference)
        around = range(max(place - 1, 0), min(place + 1, len(self.preferences)))
        for i in sorted(around, key=lambda i: abs(self.preferences[i] - preference)):
            agree = len(around) == 2 and self.exemplars[place - 1] == self.exemplars[place]
            if agree or math.isclose(self.preferences[i], preference, rel_tol=ALIKE):
                return self.exemplars[i]
        return None
