"""Chaotic maps of the unit interval, which two of the papers use in place of random numbers."""

import numpy as np

from ..compiler import compiled
from .functions import cos_turns


def circle_sequence(z: float, length: int) -> np.ndarray:
    """The values that follow z under z ← (3.85 z + 0.4 - 0.7 / (3.85 π) sin(3.85 π z)) mod 1."""
    values = np.empty(length)
    for i in range(length):
        sine = cos_turns(3.85 * z / 2 - 0.25)  # chaos would magnify any difference between platforms' sines
        values[i] = z = (3.85 * z + 0.4 - 0.7 / (3.85 * np.pi) * sine) % 1
    return values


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
