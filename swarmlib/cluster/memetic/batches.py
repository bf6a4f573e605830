"""Mini-batch k-means (Sculley 2010) with momentum, on batches that double in size.

Overlapping clusters drift for hundreds of steps before they settle. Small batches cover most of that way cheaply.
"""

from collections.abc import Callable
from itertools import count

import numpy as np

from ..core import screen
from ..core.points import Points
from .limits import Limits

STEPS = 10  # at each size
MOMENTUM = 0.5


def glide(
    points: Points, centres: np.ndarray, rng: np.random.Generator, limits: Limits, spread: Callable
) -> np.ndarray:
    """It ends at a third of the rows, unless there is no time for them all. A batch's noise grows with the features."""
    ahead, first = centres, len(centres) * max(25, points.d)
    for step in count():
        size = first * 2 ** (step // STEPS)
        if (size > points.n // 3 and not limits.late(4 * points.n)) or limits.late(
            size := min(size, points.n // 3)
        ):
            break
        which = np.sort(rng.integers(points.n, size=size))

        def summed(part: np.ndarray, at: np.ndarray = ahead) -> tuple[np.ndarray, np.ndarray]:
            return screen.sums(points.rows, points.weights, part, at)

        parts = list(spread(summed, np.array_split(which, 2 * (size * (points.d + 16) // 2**19) or 1)))
        sums, sizes = np.sum([own for own, _ in parts], axis=0), np.sum([own for _, own in parts], axis=0)
        means = np.divide(sums, sizes, out=centres.copy(), where=sizes > 0)
        centres, ahead = means, means + MOMENTUM * (means - centres)
    return centres
