"""The logistic map, which the improved krill herd uses in place of random numbers."""

import numpy as np

from ..compiler import compiled


def logistic(z: np.ndarray) -> np.ndarray:
    return 4 * z * (1 - z)


def logistic_orbit(z: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """Advance one logistic orbit per entry of `z`, in place, and return the points visited."""
    return _orbit(z, length, rng.random(len(z)))


@compiled
def _orbit(z: np.ndarray, length: int, spare: np.ndarray) -> np.ndarray:
    points = np.empty((length, len(z)))
    for i in range(length):
        for q in range(len(z)):
            image = 4 * z[q] * (1 - z[q])
            stuck = image <= 0 or image >= 1 or image == 0.75  # at a fixed point, or one step from it
            points[i, q] = z[q] = spare[q] if stuck else image
    return points
