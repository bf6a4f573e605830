"""Where a k-means solution has too few centres, and where too many.

The kernels keep to plain loops, which Numba compiles several times sooner than operations on whole arrays.
"""

import numpy as np

from ...compiler import compiled
from ..core.lloyd import Solution
from ..core.points import Points

SPLIT_ROWS = 64  # of each cluster: enough to tell one group of points from two


def splits(points: Points, solution: Solution, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """For each cluster, the gain from one trial split in two, and the two halves' centres."""
    r = rng.random((2, len(solution.centres)))
    halves, counts = (
        np.repeat(solution.centres[:, None], 2, axis=1),
        np.bincount(solution.labels, minlength=r.shape[1]),
    )
    starts = counts.cumsum() - counts
    return _splits(
        points.rows, points.weights, solution.labels, starts, solution.bounds[0], r, halves
    ), halves


@compiled
def _splits(
    rows: np.ndarray,
    own_weights: np.ndarray,
    labels: np.ndarray,
    place: np.ndarray,
    upper: np.ndarray,
    r: np.ndarray,
    halves: np.ndarray,
) -> np.ndarray:
    order, gains, start = np.empty(len(rows), np.intp), np.empty(len(place)), np.intp(0)
    for i in range(len(rows)):  # cluster by cluster
        order[place[labels[i]]] = i
        place[labels[i]] += 1
    for j in range(len(place)):
        members, start, gains[j] = order[start : place[j]], place[j], 0.0
        if len(members) < 2:
            continue
        sample, weights = _sample(members, own_weights, upper, SPLIT_ROWS + 4 * rows.shape[1], r[0, j])
        mass, error, seed = 0.0, 0.0, 0
        for c in range(len(sample)):
            mass, error = mass + weights[c], error + weights[c] * upper[sample[c]] ** 2
        wheel = r[1, j] * error
        for c in range(len(sample)):  # the seed is drawn by its error
            seed, wheel = sample[c], wheel - weights[c] * upper[sample[c]] ** 2
            if wheel <= 0:
                break
        is_far = upper[seed] ** 2 > 9 * error / mass
        gains[j] = _two_means(rows, sample, weights, seed, 0.5 if is_far else 0.0, halves[j])
    return gains


@compiled
def _sample(
    members: np.ndarray, own: np.ndarray, upper: np.ndarray, count: int, r: float
) -> tuple[np.ndarray, np.ndarray]:
    """About `count` weighted members. Half are picked by their error, so a few far points are never missed."""
    mass, error = 0.0, 1e-300
    for i in members:
        mass, error = mass + own[i], error + own[i] * upper[i] ** 2
    sample, weights, taken = np.empty(count + 2, np.intp), np.empty(count + 2), 0
    base, slope = count / 2 / mass, count / 2 / error
    for i in members:
        chance = min(1.0, own[i] * (base + slope * upper[i] ** 2)) if len(members) > count else 1.0
        r += chance
        if r >= 1 and taken < len(sample):
            sample[taken], weights[taken], taken, r = i, own[i] / chance, taken + 1, r - 1
    return sample[:taken], weights[:taken]


@compiled
def _two_means(
    rows: np.ndarray,
    sample: np.ndarray,
    weights: np.ndarray,
    seed: int,
    way: float,
    halves: np.ndarray,
) -> float:
    """A few steps of 2-means, from a cut that lies part of the `way` from the centre to row `seed`.

    Returns the error saved.
    """
    d, gain = rows.shape[1], 0.0
    normal, middle, sums, mass = np.empty(d), np.empty(d), np.empty((2, d)), np.empty(2)
    for q in range(d):
        normal[q] = rows[seed, q] - halves[0, q]
        middle[q] = halves[0, q] + way * normal[q]
    for _ in range(3):
        for q in range(d):
            sums[0, q] = sums[1, q] = mass[0] = mass[1] = 0.0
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
    centres, alive, touched = solution.centres.copy(), np.ones(len(blur), bool), np.zeros(len(blur), bool)
    _merge(centres, solution.sizes + 1e-12 * solution.sizes.max(), count, blur, alive, touched)
    return centres[alive & touched], (~touched).nonzero()[0]


@compiled
def _merge(
    centres: np.ndarray,
    sizes: np.ndarray,
    count: int,
    blur: np.ndarray,
    alive: np.ndarray,
    touched: np.ndarray,
) -> None:
    k, kept, gone = len(centres), -1, -1
    cost, partner = np.empty(k), np.empty(k, np.intp)
    for merged in range(count):
        cheapest = 0
        for a in range(k):
            if not merged or a in (kept, gone) or partner[a] in (kept, gone):  # its cost is stale
                cost[a], partner[a] = np.inf, 0
                for b in range(k if alive[a] else 0):
                    squared = 0.0
                    for q in range(centres.shape[1]):
                        squared += (centres[a, q] - centres[b, q]) ** 2
                    ward = squared * sizes[a] * sizes[b] / (sizes[a] + sizes[b]) * blur[a] * blur[b]
                    if ward < cost[a] and alive[b] and b != a:
                        cost[a], partner[a] = ward, b
            cheapest = a if cost[a] < cost[cheapest] else cheapest
        kept, gone = cheapest, int(partner[cheapest])
        for q in range(centres.shape[1]):
            centres[kept, q] += (
                (centres[gone, q] - centres[kept, q]) * sizes[gone] / (sizes[kept] + sizes[gone])
            )
        sizes[kept] += sizes[gone]
        alive[gone], touched[kept], touched[gone] = False, True, True
