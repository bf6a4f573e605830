"""Nearest centres in large data: a single-precision matrix product proposes, and exact distances settle doubts.

Each answer comes with its `slack`, the most that rounding can have changed a squared distance.
"""

import numpy as np

from ...compiler import compiled
from . import scores

BLOCK = 256
COARSE = 100  # a distance within this many slacks of zero has too few digits left


def _pays(centres: np.ndarray) -> bool:
    """To a few narrow centres, the exact distances are quicker."""
    k, d = centres.shape
    return d > scores.WIDE or k * (d + 10) > 500


def nearest(rows: np.ndarray, which: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `scores.nearest`, for the rows that `which` numbers."""
    if not _pays(centres):
        return scores.nearest(scores.gathered(rows, which), centres)
    _, labels, lowest, second, slack = _screened(rows, which, centres, np.full(len(which), -1))
    unsure = np.flatnonzero(~(second - lowest > 2 * slack))  # an overflow gives NaN, which is unsure
    if len(unsure):
        labels[unsure] = scores.nearest(scores.gathered(rows, which[unsure]), centres)[0]
    return labels, _to_own(rows, which, centres, labels)


def nearest_other(rows: np.ndarray, which: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> tuple:
    """As `scores.nearest_other`. The distances are good to 1%, and say rightly which of the two is nearer."""
    if not _pays(centres):
        return scores.nearest_other(scores.gathered(rows, which), centres, labels)
    own, rivals, lowest, _, slack = _screened(rows, which, centres, labels)
    if len(unsure := np.flatnonzero(~((abs(own - lowest) > 2 * slack) & (lowest > COARSE * slack)))):
        exact = scores.nearest_other(scores.gathered(rows, which[unsure]), centres, labels[unsure])
        own[unsure], rivals[unsure], lowest[unsure] = exact
    return own, rivals, lowest


def sums(rows: np.ndarray, weights: np.ndarray, which: np.ndarray, centres: np.ndarray) -> tuple:
    """Of the weighted rows nearest to each centre, and of their weights as a column."""
    batch = rows.take(which, axis=0)
    labels = nearest(batch, np.arange(len(batch)), centres)[0]
    means, sizes, _ = scores.moments(batch, labels, centres, weights[which])
    return means * sizes[:, None], sizes[:, None]


def _screened(rows: np.ndarray, which: np.ndarray, centres: np.ndarray, skipped: np.ndarray) -> tuple:
    middle = centres.mean(axis=0)  # an offset would cost digits
    with np.errstate(all="ignore"):
        near = (centres - middle).astype(np.float32)
        lengths, found = np.square(near).sum(axis=1), np.empty((4, len(which)))
    labels = np.empty(len(which), np.intp)
    _two_nearest(rows, which, middle, -2 * near, lengths, skipped, labels, found)
    return found[0], labels, found[1], found[2], found[3]


@compiled
def _two_nearest(
    rows: np.ndarray,
    which: np.ndarray,
    middle: np.ndarray,
    factors: np.ndarray,
    lengths: np.ndarray,
    skipped: np.ndarray,
    labels: np.ndarray,
    found: np.ndarray,
) -> None:
    """By ‖x - c‖² = ‖x‖² + ‖c‖² - 2 x·c. The rows of `found` are for the skipped centre, the two nearest others
    and the slack."""
    d = rows.shape[1]
    block, norm = np.empty((BLOCK, d), np.float32), np.empty(BLOCK)
    low, second, label = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32), np.empty(BLOCK, np.int32)
    for start in range(0, len(which), BLOCK):
        count = min(BLOCK, len(which) - start)
        for i in range(count):
            row = np.uint64(which[start + i])
            for q in range(d):
                block[i, q] = rows[row, q] - middle[q]
            norm[i], low[i], second[i], label[i] = _squared_length(block, i), np.inf, np.inf, 0
        products = np.dot(factors, block[:count].T)
        for i in range(count):
            own = skipped[start + i]
            if own >= 0:
                found[0, start + i] = max(norm[i] + lengths[own] + products[own, i], 0.0)
                products[own, i] = np.inf
        for j in range(len(factors)):
            length, name = lengths[j], np.int32(j)
            for i in range(count):
                value, best, old = products[j, i] + length, low[i], label[i]
                second[i] = min(second[i], max(value, best))
                low[i] = min(value, best)
                label[i] = name if value < best else old
        for i in range(count):
            labels[start + i], found[1, start + i] = label[i], norm[i] + low[i]
            found[2, start + i] = norm[i] + second[i]
            found[3, start + i] = (d + 8) * 2.0**-22 * (norm[i] + abs(norm[i] + low[i])) + 1e-30


@compiled
def _squared_length(block: np.ndarray, i: int) -> np.floating:
    """In four strands, which the processor adds side by side."""
    a = b = c = e = np.float32(0)
    d = block.shape[1]
    for p in range(d // 4):
        q = np.uint64(4 * p)
        a, b = a + block[i, q] ** 2, b + block[i, q + np.uint64(1)] ** 2
        c, e = c + block[i, q + np.uint64(2)] ** 2, e + block[i, q + np.uint64(3)] ** 2
    for p in range(d - d % 4, d):
        a += block[i, p] ** 2
    return a + b + c + e


@compiled
def _to_own(rows: np.ndarray, which: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
    squared = np.empty(len(which))
    for i in range(len(which)):
        row, j, total = np.uint64(which[i]), np.uint64(labels[i]), 0.0
        for q in range(rows.shape[1]):
            total += (rows[row, q] - centres[j, q]) ** 2
        squared[i] = total
    return squared
