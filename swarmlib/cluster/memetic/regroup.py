"""Where a k-means solution has too few centres, and where too many."""

import numpy as np

from ...compiler import compiled
from ..core.lloyd import Solution
from ..core.points import Points

SPLIT_ROWS = 64  # of each cluster: enough to tell one group of points from two


def splits(points: Points, solution: Solution, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """For each cluster, the gain from one trial split in two, and the two halves' centres."""
    r = rng.random((2, len(solution.centres)))
    return _splits(points.rows, points.weights, solution.labels, solution.centres, solution.bounds[0], r)


@compiled
def _splits(
    rows: np.ndarray,
    own_weights: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    upper: np.ndarray,
    r: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    (k, d), sizes = centres.shape, np.bincount(labels, minlength=len(centres))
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
        members = order[ends[j] - sizes[j] : ends[j]]
        sample, weights = _sample(members, own_weights, upper, SPLIT_ROWS + 4 * d, r[0, j])
        wheel = np.cumsum(weights * upper[sample] ** 2)
        seed = sample[min(np.searchsorted(wheel, r[1, j] * wheel[-1]), len(sample) - 1)]
        is_far = upper[seed] ** 2 > 9 * wheel[-1] / weights.sum()
        gains[j] = _two_means(rows, sample, weights, rows[seed], 0.5 if is_far else 0.0, halves[j])
    return gains, halves


@compiled
def _sample(
    members: np.ndarray, own: np.ndarray, upper: np.ndarray, count: int, r: float
) -> tuple[np.ndarray, np.ndarray]:
    """About `count` weighted members. Half are picked by their error, so a few far points are never missed."""
    if len(members) <= count:
        return members, own[members]
    mass, error = 0.0, 1e-300
    for i in members:
        mass, error = mass + own[i], error + own[i] * upper[i] ** 2
    sample, weights, taken = np.empty(count + 2, np.intp), np.empty(count + 2), 0
    base, slope = count / 2 / mass, count / 2 / error
    for i in members:
        chance = min(1.0, own[i] * (base + slope * upper[i] ** 2))
        r += chance
        if r >= 1 and taken < len(sample):
            sample[taken], weights[taken], taken, r = i, own[i] / chance, taken + 1, r - 1
    return sample[:taken], weights[:taken]


@compiled
def _two_means(
    rows: np.ndarray,
    sample: np.ndarray,
    weights: np.ndarray,
    seed: np.ndarray,
    way: float,
    halves: np.ndarray,
) -> float:
    """A few steps of 2-means, from a cut that lies part of the `way` from the centre to `seed`.

    Returns the error saved.
    """
    d, gain, normal = rows.shape[1], 0.0, seed - halves[0]
    middle, sums, mass = halves[0] + way * normal, np.empty((2, d)), np.empty(2)
    for _ in range(3):
        sums[:], mass[:] = 0, 0
        for i, weight in zip(sample, weights):
            along = 0.0
            for q in range(d):
                along += (rows[i, q] - middle[q]) * normal[q]
            side = int(along > 0)
            mass[side] += weight
            for q in range(d):
                sums[side, q] += weight * rows[i, q]
        if not mass[0] or not mass[1]:
            break
        gain = 0.0
        for q in range(d):
            halves[0, q], halves[1, q] = sums[0, q] / mass[0], sums[1, q] / mass[1]
            normal[q], middle[q] = halves[1, q] - halves[0, q], (halves[0, q] + halves[1, q]) / 2
            gain += normal[q] ** 2 * mass[0] * mass[1] / (mass[0] + mass[1])
    return gain


def cheapest_merges(
    solution: Solution, count: int, boldness: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Merge `count` pairs of clusters by Ward's cost, blurred by `boldness`.

    Returns the merged centres, and the indices of the untouched ones.
    """
    blur = 1 + boldness * rng.random(len(solution.centres))
    return _merges(solution.centres.copy(), solution.sizes + 1e-12 * solution.sizes.max(), count, blur)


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
