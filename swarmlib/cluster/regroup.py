"""Where a k-means solution has too few centres, and where too many."""

import numpy as np

from ..compiler import compiled
from .lloyd import Solution
from .points import Points

SPLIT_ROWS = 64  # of each cluster: enough to tell one group of points from two


def splits(points: Points, solution: Solution, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """For each cluster, the gain from one trial split in two, and the two halves' centres."""
    r = rng.random((2, len(solution.centres)))
    return _splits(points.rows, solution.labels, solution.centres, solution.sizes, solution.bounds[0], r)


@compiled
def _splits(
    rows: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    sizes: np.ndarray,
    upper: np.ndarray,
    r: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    k, d = centres.shape
    ends, order = np.cumsum(sizes), np.empty(len(rows), np.intp)
    place = ends - sizes
    for i in range(len(rows)):
        order[place[labels[i]]] = i
        place[labels[i]] += 1
    gains, halves = np.zeros(k), np.empty((k, 2, d))
    for j in range(k):
        halves[j, 0], halves[j, 1] = centres[j], centres[j]
        if sizes[j] < 2:
            continue
        stride = 1 + sizes[j] // (SPLIT_ROWS + 4 * d)
        sample = order[ends[j] - sizes[j] + int(r[0, j] * stride) : ends[j] : stride]
        wheel = np.cumsum(upper[sample] ** 2)
        seed = sample[min(np.searchsorted(wheel, r[1, j] * wheel[-1]), len(sample) - 1)]
        gains[j] = _two_means(rows, sample, seed, halves[j]) * sizes[j] / len(sample)
    return gains, halves


@compiled
def _two_means(rows: np.ndarray, sample: np.ndarray, seed: int, halves: np.ndarray) -> float:
    """A few steps of 2-means, from a cut through the centre that faces `seed`. Returns the error saved."""
    d, gain = rows.shape[1], 0.0
    normal, middle, sums = rows[seed] - halves[0], halves[0].copy(), np.empty((2, d))
    for _ in range(3):
        sums[:], beyond = 0, 0
        for i in sample:
            along = 0.0
            for q in range(d):
                along += (rows[i, q] - middle[q]) * normal[q]
            side = int(along > 0)
            beyond += side
            for q in range(d):
                sums[side, q] += rows[i, q]
        if beyond == 0 or beyond == len(sample):
            break
        gain = 0.0
        for q in range(d):
            halves[0, q], halves[1, q] = sums[0, q] / (len(sample) - beyond), sums[1, q] / beyond
            normal[q], middle[q] = halves[1, q] - halves[0, q], (halves[0, q] + halves[1, q]) / 2
            gain += normal[q] ** 2 * beyond * (len(sample) - beyond) / len(sample)
    return gain


def cheapest_merges(
    solution: Solution, count: int, boldness: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Merge `count` pairs of clusters by Ward's cost, blurred by `boldness`.

    Returns the merged centres, and the indices of the untouched ones.
    """
    blur = 1 + boldness * rng.random(len(solution.centres))
    return _merges(solution.centres.copy(), solution.sizes + 1e-9, count, blur)


@compiled
def _merges(
    centres: np.ndarray, sizes: np.ndarray, count: int, blur: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    k = len(centres)
    alive, touched = np.ones(k, np.bool_), np.zeros(k, np.bool_)
    cost, partner, stale = np.empty(k), np.zeros(k, np.intp), np.ones(k, np.bool_)
    for _ in range(count):
        for a in np.flatnonzero(stale):
            cost[a] = np.inf
            for b in range(k if alive[a] else 0):
                squared = 0.0
                for q in range(centres.shape[1]):
                    squared += (centres[a, q] - centres[b, q]) ** 2
                ward = squared * sizes[a] * sizes[b] / (sizes[a] + sizes[b]) * blur[a] * blur[b]
                if ward < cost[a] and alive[b] and b != a:
                    cost[a], partner[a] = ward, b
        a = cost.argmin()
        b = partner[a]
        centres[a] += (centres[b] - centres[a]) * sizes[b] / (sizes[a] + sizes[b])
        sizes[a], alive[b], touched[a], touched[b] = sizes[a] + sizes[b], False, True, True
        stale = (partner == a) | (partner == b)
        stale[a] = stale[b] = True
    return centres[alive & touched], np.flatnonzero(~touched)
