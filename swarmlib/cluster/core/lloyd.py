"""K-means run to a local optimum, measuring only the points whose cluster is in doubt.

After Hamerly (2010), each point carries an upper bound on the distance to its own centre and a lower bound on
that to any other. While the first stays below the second, the point cannot change cluster. The bounds
survive when a few centres are exchanged, so a solution's neighbours are cheap to try.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...compiler import compiled
from .points import Points

Clusters = tuple[np.ndarray, ...]  # the points' labels, and each cluster's mean, count of points and weight


@dataclass
class Solution:
    """A partition and its squared error. A size is a total weight. `bounds` has two rows, the upper and the lower.

    `work` is what it cost, in the multiplications of distances that would have taken as long.
    """

    centres: np.ndarray
    sizes: np.ndarray
    error: float
    labels: np.ndarray
    bounds: np.ndarray
    work: float


def settle(
    points: Points,
    new_centres: np.ndarray,
    parent: Solution | None = None,
    keep: np.ndarray | None = None,
    single_moves: bool = False,
    enough: Callable[[float, float], bool] | None = None,
    spread: Callable = map,
) -> Solution:
    """Run k-means from `new_centres`, together with the centres of `parent` that `keep` indexes.

    An empty cluster takes the worst-fitted point. `single_moves` uses Hartigan's test, which allows for the
    shift of both means and so escapes many of Lloyd's fixed points. `enough` gets the error and the last
    pass's gain, and may end the run. `spread` is a `map` that may use threads; the result does not depend on it.
    """
    rows, weights, centres = points.rows, points.weights, points.checked(new_centres, 2).copy()
    if parent is None or keep is None:
        labels, bounds = np.zeros(points.n, np.intp), np.zeros((2, points.n))
        bounds[0] = np.inf
    else:
        renamed = np.full(len(parent.centres), -1)
        renamed[keep] = np.arange(len(keep))
        labels, bounds = parent.labels.copy(), parent.bounds.copy()
        _inherit(labels, bounds, renamed, points.nearest(centres, spread)[1])
        centres = np.concatenate([parent.centres[keep], centres])
    live, mass, _ = points.moments(labels, centres, spread)  # the means as points move; `centres` lags
    k, work = len(centres), points.n * (points.d + 8) * 100
    clusters, drift, caution = (
        (labels, live, np.bincount(labels, minlength=k), mass),
        np.zeros((3, k)),
        np.ones(k),
    )
    drift[2], reach = (
        np.inf,
        np.zeros((len(points.chunks), k)),
    )  # each cluster's highest upper bound, by chunk

    def examine(chunk: slice, reach: np.ndarray) -> tuple[int, tuple]:
        doubtful, own = _doubtful(labels, bounds, drift, caution, reach, chunk.start, chunk.stop)
        found = doubtful, *points.nearest_other(doubtful, centres, own)
        if len(points.chunks) > 1:  # the moves are made by one thread, so leave it few
            count = _sift(labels, bounds, caution, reach, *found)
            found = tuple(values[:count].copy() for values in found)
        return len(doubtful), found

    error = 0.0
    for sweep in range(10_000):
        hartigan, gain, moves = single_moves and sweep > 0, 0.0, 0
        for measured, found in spread(examine, points.chunks, reach):  # a move touches only its own chunk
            gained, moved = _move_points(rows, weights, clusters, bounds, reach[0], *found, hartigan)
            gain, moves, work = gain + gained, moves + moved, work + measured * (k + 30) * (points.d + 12)
        moves += _advance(rows, weights, clusters, bounds, reach, centres, drift, caution, single_moves)
        work += 200 * points.n
        if enough:
            error = error - gain if sweep else points.moments(labels, centres, spread)[2]
        if sweep and (not moves or (enough and enough(error, gain))):
            break
    _doubtful(
        labels, bounds, drift, caution * 0, reach[0], 0, points.n
    )  # only to bring the bounds up to date
    means, sizes, error = points.moments(labels, centres, spread)  # free of `live`'s rounding
    return Solution(means, sizes, error, labels, bounds, work)


@compiled
def _inherit(labels: np.ndarray, bounds: np.ndarray, renamed: np.ndarray, to_new: np.ndarray) -> None:
    for i in range(len(labels)):
        bounds[1, i] = min(bounds[1, i], np.sqrt(to_new[i]))
        if renamed[labels[i]] < 0:  # its centre is gone
            bounds[0, i], bounds[1, i] = np.inf, 0.0
        labels[i] = max(renamed[labels[i]], 0)


@compiled
def _doubtful(
    labels: np.ndarray,
    bounds: np.ndarray,
    drift: np.ndarray,
    caution: np.ndarray,
    reach: np.ndarray,
    start: int,
    stop: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Loosen the bounds by the centres' last moves. Returns the points whose bounds now overlap, and their labels."""
    found, own, count = np.empty(stop - start + 1, np.intp), np.empty(stop - start + 1, np.intp), 0
    for cluster in range(len(reach)):
        reach[cluster] = 0
    for i in range(np.uint64(start), np.uint64(stop)):  # unsigned: no test for negative indices
        j = np.uint64(labels[i])
        upper = bounds[0, i] + drift[0, j]
        lower = min(bounds[1, i] - drift[1, j], drift[2, j] - upper)
        overlap = upper * caution[j] > max(lower, 0.0)
        bounds[0, i], bounds[1, i], found[count], own[count] = upper, lower, i, j
        count += overlap
        if (0.0 if overlap else upper) > reach[j]:
            reach[j] = upper
    return found[:count], own[:count]


@compiled
def _sift(
    labels: np.ndarray,
    bounds: np.ndarray,
    caution: np.ndarray,
    reach: np.ndarray,
    doubtful: np.ndarray,
    own: np.ndarray,
    rivals: np.ndarray,
    to_rival: np.ndarray,
) -> int:
    """Give the points that stay their new bounds, and bring those that may move to the front. Returns their count."""
    count = 0
    for c in range(len(doubtful)):
        i = doubtful[c]
        if own[c] * caution[labels[i]] ** 2 > to_rival[c]:
            doubtful[count], own[count], rivals[count], to_rival[count] = i, own[c], rivals[c], to_rival[c]
            count += 1
        else:
            bounds[0, i], bounds[1, i] = np.sqrt(own[c]), np.sqrt(to_rival[c])
            reach[labels[i]] = max(reach[labels[i]], bounds[0, i])
    return count


@compiled
def _squared(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    total = 0.0
    for q in range(a.shape[1]):
        total += (a[i, q] - b[j, q]) ** 2
    return total


@compiled
def _transfer(rows: np.ndarray, i: int, weight: float, clusters: Clusters, b: int) -> None:
    labels, live, sizes, mass = clusters
    a, labels[i] = labels[i], b
    sizes[a], sizes[b] = sizes[a] - 1, sizes[b] + 1
    mass[a], mass[b] = max(mass[a] - weight, 1e-15 * weight) if sizes[a] else 0.0, mass[b] + weight
    leave, join = weight / mass[a] if sizes[a] else 0.0, weight / mass[b]
    for q in range(rows.shape[1]):
        live[a, q] -= (rows[i, q] - live[a, q]) * leave
        live[b, q] += (rows[i, q] - live[b, q]) * join


@compiled
def _move_points(
    rows: np.ndarray,
    weights: np.ndarray,
    clusters: Clusters,
    bounds: np.ndarray,
    reach: np.ndarray,
    doubtful: np.ndarray,
    own: np.ndarray,
    rivals: np.ndarray,
    to_rival: np.ndarray,
    hartigan: bool,
) -> tuple[float, int]:
    (labels, live, sizes, mass), gain, moves = clusters, 0.0, 0
    for c, i in enumerate(doubtful):
        a, b, saved = labels[i], rivals[c], own[c] - to_rival[c]
        if hartigan:
            rest = mass[a] - weights[i]
            leave = mass[a] / rest if sizes[a] > 1 and rest > 1e-6 * mass[a] else 0.0
            join = mass[b] / (mass[b] + weights[i])
            promising = leave * own[c] > join * to_rival[c]
            saved = (
                leave * _squared(rows, i, live, a) - join * _squared(rows, i, live, b) if promising else 0.0
            )
        if saved > 1e-12 * own[c] + 1e-30 and a != b:  # a smaller saving may be rounding, and could cycle
            _transfer(rows, i, weights[i], clusters, b)
            bounds[0, i], bounds[1, i] = np.sqrt(to_rival[c]), np.sqrt(min(own[c], to_rival[c]))
            gain, moves = gain + weights[i] * saved, moves + 1
        else:
            bounds[0, i], bounds[1, i] = np.sqrt(own[c]), np.sqrt(to_rival[c])
        reach[labels[i]] = max(reach[labels[i]], bounds[0, i])
    return gain, moves


@compiled
def _advance(
    rows: np.ndarray,
    weights: np.ndarray,
    clusters: Clusters,
    bounds: np.ndarray,
    reach: np.ndarray,
    centres: np.ndarray,
    drift: np.ndarray,
    caution: np.ndarray,
    single_moves: bool,
) -> int:
    """Refill empty clusters, move the centres to the means, and say how far each cluster's bounds must give.

    drift[0] is the centre's own move, drift[1] the largest move of a centre near enough to take one of its
    points, and drift[2] the distance to the nearest centre that is not.
    """
    (labels, live, sizes, _), k, refilled = clusters, len(centres), 0
    for j in range(k):
        if not sizes[j]:
            worst, misfit = 0, 1e-30
            for i in range(len(rows)):
                squared = _squared(rows, i, live, labels[i])
                if sizes[labels[i]] > 1 and squared > misfit:
                    worst, misfit = i, squared
            if misfit > 1e-30:
                _transfer(rows, worst, weights[worst], clusters, j)
                bounds[0, worst], bounds[1, worst] = np.sqrt(_squared(rows, worst, centres, j)), 0.0
                reach[0, j], refilled = max(reach[0, j], bounds[0, worst]), 1
    columns, gaps = np.empty((centres.shape[1], k)), np.empty(k)
    for j in range(k):
        drift[0, j] = np.sqrt(_squared(centres, j, live, j))
        for q in range(centres.shape[1]):
            centres[j, q] = columns[q, j] = live[j, q]
        for chunk in range(len(reach)):
            reach[0, j] = max(reach[0, j], reach[chunk, j])
    for a in range(k):
        for b in range(k):
            gaps[b] = 0
        for q in range(len(columns)):
            for b in range(k):
                gaps[b] += (columns[q, b] - centres[a, q]) ** 2
        limit, near_move, far, smallest = (2.5 * (reach[0, a] + drift[0, a])) ** 2, 0.0, np.inf, len(rows)
        for b in range(k):
            if gaps[b] > limit:
                far = min(far, gaps[b])
            elif b != a:
                near_move, smallest = max(near_move, drift[0, b]), min(smallest, max(sizes[b], 1))
        drift[1, a], drift[2, a] = near_move, np.sqrt(far)
        if single_moves:  # Hartigan's test can move a point that is still nearest to its own centre
            caution[a] = np.sqrt(sizes[a] / max(sizes[a] - 1, 1) * (smallest + 1) / smallest)
    return refilled
