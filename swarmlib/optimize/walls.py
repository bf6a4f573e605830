"""The box: reading its bounds, and what becomes of a point that leaves it."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import Bounds

from ..compiler import compiled

# "clip" is the custom, but members that are clipped to one wall no longer differ in that coordinate, and most
# update rules can then never leave it. "source" follows the optimiser's source, and reflects if that is silent.
Walls = Literal["reflect", "clip", "source"]


def read_bounds(bounds: ArrayLike | Bounds) -> tuple[np.ndarray, np.ndarray]:
    pairs = np.column_stack([bounds.lb, bounds.ub]) if isinstance(bounds, Bounds) else bounds
    box = np.asarray(pairs, dtype=float)
    if box.ndim != 2 or box.shape[1] != 2 or not len(box):
        raise ValueError(f"bounds must be a sequence of (low, high) pairs; got shape {box.shape}.")
    if not (np.abs(box) <= 1e150).all() or (box[:, 0] > box[:, 1]).any():
        raise ValueError("bounds must be finite (within ±1e150), with low <= high in each pair.")
    return box[:, 0].copy(), box[:, 1].copy()


@compiled
def confine(
    x: np.ndarray, low: np.ndarray, high: np.ndarray, reflect: bool, velocity: np.ndarray | None
) -> None:
    """Bring the rows of x into the box, in place. A reflected coordinate's velocity is reversed."""
    for i in range(len(x)):
        inside = True
        for q in range(len(low)):  # a quick look first, since most points have not strayed
            inside &= (low[q] <= x[i, q]) & (x[i, q] <= high[q])
        for q in range(0 if inside else len(low)):
            value, width = x[i, q], high[q] - low[q]
            if reflect and (value < low[q] or value > high[q]):
                beyond = max(low[q] - value, value - high[q])
                beyond = beyond if beyond <= width else width - abs(beyond % (2 * width) - width)
                value = low[q] + beyond if value < low[q] else high[q] - beyond
                if velocity is not None:
                    velocity[i, q] = -velocity[i, q]
            value = value if value > low[q] else low[q]  # a NaN fails the test, and so lands on low
            x[i, q] = value if value < high[q] else high[q]
