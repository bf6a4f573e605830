"""Ways to choose the first centres."""

from typing import Literal

import numpy as np

from .core import scores
from .core.points import Points

Init = Literal["k-means++", "mmdp", "random", "uniform"] | np.ndarray | list
CAREFUL_DRAWS = 10  # of k-means++, so that a small cluster beside a large one is all but never missed


def mmdp(rows: np.ndarray, k: int, first: int) -> list[int]:
    """The rows chosen by the max-min distance product, starting from row `first`. Ties go to the lowest."""
    chosen, nearest, farthest = [first], np.full(len(rows), np.inf), np.zeros(len(rows))
    while len(chosen) < k:
        distance = np.sqrt(((rows - rows[chosen[-1]]) ** 2).sum(axis=1))
        nearest, farthest = np.minimum(nearest, distance), np.maximum(farthest, distance)
        chosen.append(int((nearest * farthest).argmax()))
    return chosen


def draw(points: Points, k: int, init: Init, rng: np.random.Generator) -> np.ndarray:
    """One set of k centres, in the frame of `points`."""
    if not isinstance(init, str):
        return points.frame.inward(init)[:k]
    if init == "k-means++":
        seeds = points.rows[
            scores.spread_out(points.columns, points.weights, rng.random((k, 4 + int(np.log(k)))))
        ]
        return points.kmeans_step(seeds)  # a seed on a cluster's rim would hide how good the draw is
    if init == "mmdp":
        return points.rows[mmdp(points.rows, k, int(rng.integers(points.n)))]
    if init == "random":
        return points.rows[points.distinct_rows(k, rng.permutation(points.n))]
    return points.decode(rng.random(k * points.d))


def one_start(points: Points, k: int, init: Init, rng: np.random.Generator) -> np.ndarray:
    """The start of a method that follows a single set of centres."""
    count = CAREFUL_DRAWS if isinstance(init, str) and init == "k-means++" else 1
    draws = np.array([draw(points, k, init, rng) for _ in range(count)])
    return draws[points.sse(draws).argmin()] if count > 1 else draws[0]


def swarm_start(points: Points, k: int, init: Init, size: int, rng: np.random.Generator) -> np.ndarray | None:
    """The encoded members that `init` fixes. The optimiser places the others in its own way."""
    fixed = {"uniform": 0, "k-means++": min(size, CAREFUL_DRAWS)}
    count = fixed.get(init, size) if isinstance(init, str) else 1
    return points.encode(np.array([draw(points, k, init, rng) for _ in range(count)])) if count else None
