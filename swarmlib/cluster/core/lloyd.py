"""K-means run to a local optimum, measuring only the points whose cluster is in doubt.

After Hamerly (2010), each point carries an upper bound on the distance to its own centre and a lower bound on
that to any other. While the first stays below the second, the point cannot change cluster. The bounds
survive when a few centres are exchanged, so a solution's neighbours are cheap to try.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...compiler import compiled
from . import scores
from .points import Points

CHUNK = 8192  # points per task when threads share a pass
Clusters = tuple[np.ndarray, ...]  # the points' labels, and each cluster's mean, count of points and weight


@dataclass
class Solution:
    """A partition and its squared error. A size is a total weight. `bounds` has two rows, the upper and the lower."""

    centres: np.ndarray
    sizes: np.ndarray
    error: float
    labels: np.ndarray
    bounds: np.ndarray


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
    chunks = [slice(start, start + CHUNK) for start in range(0, points.n, CHUNK)]
    if parent is None or keep is None:
        labels, bounds = np.zeros(points.n, np.intp), np.zeros((2, points.n))
        bounds[0] = np.inf
    else:
        renamed = np.full(len(parent.centres), -1)
        renamed[keep] = np.arange(len(keep))
        labels, bounds = _inherit(parent.labels, parent.bounds, renamed, points.nearest(centres)[1])
        centres = np.concatenate([parent.centres[keep], centres])
    live, mass, _ = scores.moments(rows, labels, centres, weights)  # the means as points move; `centres` lags
    clusters = labels, live, np.bincount(labels, minlength=len(centres)), mass
    drift, caution = np.zeros((3, len(centres))), np.ones(len(centres))
    drift[2] = np.inf

    def examine(chunk: slice) -> tuple[np.ndarray, ...]:
        doubtful, own, columns = _doubtful(rows, labels, bounds, drift, caution, chunk.start, chunk.stop)
        return doubtful, *scores.nearest_other(columns, centres, own)

    def measured() -> Solution:
        means, counts, variances = scores.moments(rows, labels, centres, weights)  # free of `live`'s rounding
        return Solution(means, counts, float((counts * variances.sum(axis=1)).sum()), labels, bounds)

    error = 0.0
    for sweep in range(10_000):
        hartigan, gain, moves = single_moves and sweep > 0, 0.0, 0
        for found in list(spread(examine, chunks)):
            gained, moved = _move_points(rows, weights, clusters, bounds, *found, hartigan)
            gain, moves = gain + gained, moves + moved
        moves += _advance(rows, weights, clusters, bounds, centres, drift, caution, single_moves)
        if enough:
            error = error - gain if sweep else measured().error
        if sweep and (not moves or (enough and enough(error, gain))):
            break
    _doubtful(rows, labels, bounds, drift, caution * 0, 0, points.n)  # only to bring the bounds up to date
    return measured()


@compiled
def _inherit(
    labels: np.ndarray, bounds: np.ndarray, renamed: np.ndarray, to_new: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    labels, bounds = labels.copy(), bounds.copy()
    for i in range(len(labels)):
        bounds[1, i] = min(bounds[1, i], np.sqrt(to_new[i]))
        if renamed[labels[i]] < 0:  # its centre is gone
            bounds[0, i], bounds[1, i] = np.inf, 0.0
        labels[i] = max(renamed[labels[i]], 0)
    return labels, bounds


@compiled
def _doubtful(
    rows: np.ndarray,
    labels: np.ndarray,
    bounds: np.ndarray,
    drift: np.ndarray,
    caution: np.ndarray,
    start: int,
    stop: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Loosen the bounds by the centres' last moves, and gather the points whose bounds now overlap."""
    upper, lower, labels = bounds[0, start:stop], bounds[1, start:stop], labels[start:stop]
    found, count = np.empty(len(labels) + 1, np.intp), 0
    for i in range(len(labels)):
        j = labels[i]
        upper[i] += drift[0, j]
        lower[i] = min(lower[i] - drift[1, j], drift[2, j] - upper[i])
        found[count] = i
        count += upper[i] * caution[j] > max(lower[i], 0.0)
    columns, own = np.empty((rows.shape[1], count)), np.empty(count, np.intp)
    for c in range(count):
        own[c], found[c] = labels[found[c]], found[c] + start
        row = rows[found[c]]
        for q in range(len(row)):
            columns[q, c] = row[q]
    return found[:count], own, columns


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
    return gain, moves


@compiled
def _advance(
    rows: np.ndarray,
    weights: np.ndarray,
    clusters: Clusters,
    bounds: np.ndarray,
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
                refilled = 1
    reach, gaps = np.zeros(k), np.empty(k)
    for i in range(len(rows)):
        reach[labels[i]] = max(reach[labels[i]], bounds[0, i])
    for j in range(k):
        drift[0, j] = np.sqrt(_squared(centres, j, live, j))
        for q in range(centres.shape[1]):
            centres[j, q] = live[j, q]
    columns = centres.T.copy()
    for a in range(k):
        gaps[:] = 0
        for q in range(len(columns)):
            for b in range(k):
                gaps[b] += (columns[q, b] - centres[a, q]) ** 2
        limit, near_move, far, smallest = (2.5 * (reach[a] + drift[0, a])) ** 2, 0.0, np.inf, len(rows)
        for b in range(k):
            if gaps[b] > limit:
                far = min(far, gaps[b])
            elif b != a:
                near_move, smallest = max(near_move, drift[0, b]), min(smallest, max(sizes[b], 1))
        drift[1, a], drift[2, a] = near_move, np.sqrt(far)
        if single_moves:  # Hartigan's test can move a point that is still nearest to its own centre
            caution[a] = np.sqrt(sizes[a] / max(sizes[a] - 1, 1) * (smallest + 1) / smallest)
    return refilled
