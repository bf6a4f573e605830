"""Compiled scores of whole populations of centres: k-means error, fuzzy c-means and two indices.

`rows` is the data, shape (n, d), and `columns` its transpose. A population has shape (members, k, d). The
inner loops run along a block of points, so the processor treats several points at once. Nothing here checks
a shape: call these through `Points`.
"""

import numpy as np

from ...compiler import compiled

BLOCK = 256  # points at a time, so that their distances stay in the processor's cache
PENALTY = 1000.0  # an index scores this, plus the shortfall, for clusters that are too small
WIDE = 64  # beyond this many features, distances come from a matrix product


@compiled
def _distances(columns: np.ndarray, start: int, centres: np.ndarray) -> np.ndarray:
    """Squared distances from each centre (rows) to one block of points (columns)."""
    if len(columns) <= WIDE and columns.flags.c_contiguous:
        return _narrow_distances(columns, start, centres)
    block = np.empty((len(columns), min(BLOCK, columns.shape[1] - start)))
    for q in range(len(block)):
        for i in range(block.shape[1]):
            block[q, i] = columns[q, np.uint64(start + i)]
    return (
        _wide_distances(block, centres)
        if len(block) > WIDE
        else _narrow_distances(block, np.intp(0), centres)
    )


@compiled
def _narrow_distances(columns: np.ndarray, start: int, centres: np.ndarray) -> np.ndarray:
    d, count = len(columns), min(BLOCK, columns.shape[1] - start)
    squared, x = np.empty((len(centres), count)), columns
    for j in range(len(centres)):
        for i in range(count):
            squared[j, i] = 0.0
        for q in range(0, d - 3, 4):  # four features per pass over the block
            c0, c1, c2, c3 = centres[j, q], centres[j, q + 1], centres[j, q + 2], centres[j, q + 3]
            for i in range(count):
                p = np.uint64(start + i)  # unsigned: a test for negative indices would break the stride
                first, second = (x[q, p] - c0) ** 2 + (x[q + 1, p] - c1) ** 2, (x[q + 2, p] - c2) ** 2
                squared[j, i] += first + (second + (x[q + 3, p] - c3) ** 2)
        for q in range(d - d % 4, d):
            c0 = centres[j, q]
            for i in range(count):
                squared[j, i] += (x[q, np.uint64(start + i)] - c0) ** 2
    return squared


@compiled
def _wide_distances(block: np.ndarray, centres: np.ndarray) -> np.ndarray:
    squared, lengths = np.dot(centres, block), np.zeros(block.shape[1])
    for q in range(len(block)):
        for i in range(len(lengths)):
            lengths[i] += block[q, i] ** 2
    for j in range(len(centres)):
        length = np.dot(centres[j], centres[j])
        for i in range(len(lengths)):
            squared[j, i] = lengths[i] + length - 2 * squared[j, i]
        for i in range(len(lengths)):
            if squared[j, i] < 1e-6 * length:  # too many digits have cancelled
                squared[j, i] = 0.0
                for q in range(len(block)):
                    squared[j, i] += (block[q, i] - centres[j, q]) ** 2
    return squared


@compiled
def gathered(rows: np.ndarray, which: np.ndarray) -> np.ndarray:
    """Some of the rows, as columns."""
    columns = np.empty((rows.shape[1], len(which)))
    for i in range(len(which)):
        for q in range(len(columns)):
            columns[q, i] = rows[which[i], q]
    return columns


@compiled
def _pick_nearest(squared: np.ndarray, labels: np.ndarray, lowest: np.ndarray) -> None:
    for i in range(squared.shape[1]):
        labels[i], lowest[i] = 0, squared[0, i]
    for j in range(1, len(squared)):
        for i in range(squared.shape[1]):
            label, value, low = labels[i], squared[j, i], lowest[i]
            labels[i], lowest[i] = j if value < low else label, min(value, low)


@compiled
def nearest(columns: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's nearest centre, and the squared distance to it."""
    n = columns.shape[1]
    labels, lowest = np.empty(n, np.intp), np.empty(n)
    for start in range(0, n, BLOCK):
        _pick_nearest(_distances(columns, start, centres), labels[start:], lowest[start:])
    return labels, lowest


@compiled
def nearest_other(columns: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each point's squared distance to its own centre, its nearest other centre, and the one to that."""
    n = columns.shape[1]
    own, rivals, lowest = np.empty(n), np.empty(n, np.intp), np.empty(n)
    for start in range(0, n, BLOCK):
        squared = _distances(columns, start, centres)
        for i in range(squared.shape[1]):
            own[start + i], squared[labels[start + i], i] = squared[labels[start + i], i], np.inf
        _pick_nearest(squared, rivals[start:], lowest[start:])
    return own, rivals, lowest


@compiled
def moments(
    rows: np.ndarray, labels: np.ndarray, fallback: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, ...]:
    """Each cluster's mean, size (its total weight) and variances. An empty one has its row of `fallback` for a mean.

    One pass is exact enough, since the sums are taken from a member of the cluster.
    """
    centres, sizes = fallback.copy(), np.zeros(len(fallback))
    sums, variances = np.zeros_like(fallback), np.zeros_like(fallback)
    for i in range(len(rows)):
        j, weight = labels[i], 1.0 if weights is None else weights[i]
        for q in range(0 if sizes[j] else rows.shape[1]):
            centres[j, q] = rows[i, q]
        sizes[j] += weight
        for q in range(rows.shape[1]):
            offset = rows[i, q] - centres[j, q]
            sums[j, q] += weight * offset
            variances[j, q] += weight * offset * offset
    for j in range(len(centres)):
        for q in range(rows.shape[1] if sizes[j] else 0):
            shift = sums[j, q] / sizes[j]
            centres[j, q] += shift
            variances[j, q] = max(variances[j, q] / sizes[j] - shift**2, 0.0)
    return centres, sizes, variances


@compiled
def squared_errors(columns: np.ndarray, population: np.ndarray) -> np.ndarray:
    """The k-means error of each member."""
    members, k, d = population.shape
    errors = np.zeros(members)
    for start in range(0, columns.shape[1], BLOCK):
        squared = _distances(columns, start, population.reshape(members * k, d))
        for member in range(members):
            lowest = squared[member * k]
            for j in range(member * k + 1, member * k + k):
                other = squared[j]
                for i in range(len(lowest)):
                    lowest[i] = min(lowest[i], other[i])
            errors[member] += _total(lowest)
    return errors


@compiled
def _total(values: np.ndarray) -> float:
    """A sum in four strands, which the processor adds side by side."""
    a = b = c = d = 0.0
    for i in range(0, len(values) - 3, 4):
        a, b, c, d = a + values[i], b + values[i + 1], c + values[i + 2], d + values[i + 3]
    for i in range(len(values) - len(values) % 4, len(values)):
        a += values[i]
    return a + b + c + d


@compiled
def _dot(a: np.ndarray, b: np.ndarray, scratch: np.ndarray) -> float:
    """The sum of products over the length of `a`. Its quarters are folded together first, many at a time."""
    quarter, rest = np.uint64(len(a) // 4), 0.0
    for i in range(quarter):
        j, k, m = i + quarter, i + quarter + quarter, i + quarter + quarter + quarter
        scratch[i] = a[i] * b[i] + a[j] * b[j] + (a[k] * b[k] + a[m] * b[m])
    for i in range(len(a) - len(a) % 4, len(a)):
        rest += a[i] * b[i]
    return _total(scratch[:quarter]) + rest


@compiled
def distance_sums(columns: np.ndarray, population: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each member and cluster, the summed distance of its points to their centre, and their number."""
    members, k, d = population.shape
    sums, sizes = np.zeros((members, k)), np.zeros((members, k))
    labels, lowest = np.empty(BLOCK, np.intp), np.empty(BLOCK)
    for start in range(0, columns.shape[1], BLOCK):
        squared = _distances(columns, start, population.reshape(members * k, d))
        for member in range(members):
            _pick_nearest(squared[member * k : member * k + k], labels, lowest)
            for i in range(squared.shape[1]):
                sums[member, labels[i]] += np.sqrt(lowest[i])
                sizes[member, labels[i]] += 1
    return sums, sizes


@compiled
def spread_out(columns: np.ndarray, weights: np.ndarray, r: np.ndarray) -> np.ndarray:
    """The rows that greedy k-means++ picks (Arthur and Vassilvitskii 2007), by draws `r` of shape (k, candidates)."""
    (d, n), tries = columns.shape, r.shape[1]
    chosen, candidates, centres = np.empty(len(r), np.intp), np.empty(tries, np.intp), np.empty((tries, d))
    lowest, wheel, after = np.full(n, np.inf), np.empty(n), np.empty((tries, n))
    for j in range(len(r)):
        for c in range(tries):
            if j:
                candidates[c] = min(np.searchsorted(wheel, r[j, c] * wheel[-1], side="right"), n - 1)
            else:
                candidates[c] = int(r[0, 0] * n)
            for q in range(d):
                centres[c, q] = columns[q, candidates[c]]
        for start in range(0, n, BLOCK):
            squared, before, weight = _distances(columns, start, centres), lowest[start:], weights[start:]
            for c in range(tries):
                kept = after[c, start:]
                for i in range(squared.shape[1]):
                    kept[i] = min(before[i], weight[i] * squared[c, i])
        best, least, running = 0, np.inf, 0.0
        for c in range(tries):
            total = _total(after[c])
            if total < least:
                best, least = c, total
        chosen[j] = candidates[best]
        for i in range(n):
            lowest[i] = after[best, i]
            wheel[i] = running = running + lowest[i]
    return chosen


# Fuzzy c-means


@compiled
def _fuzzify(squared: np.ndarray, m: float) -> float:
    """Turn one block's squared distances into memberships, in place, and return its share of J.

    Each weight is taken relative to the nearest centre's, so none overflows, however near m is to 1.
    """
    k, count = squared.shape
    lowest, total = squared[0].copy(), np.zeros(count)
    for j in range(1, k):
        for i in range(count):
            lowest[i] = min(lowest[i], squared[j, i])
    for j in range(k):
        weight = squared[j]
        for i in range(count):
            weight[i] = lowest[i] / weight[i] if weight[i] > 0 else 1.0
        _raise(weight, 1 / (m - 1))
        for i in range(count):
            total[i] += weight[i]
    for i in range(count):
        total[i] = 1 / total[i]
    for j in range(k):
        for i in range(count):
            squared[j, i] *= total[i]
    _raise(total, m - 1)
    for i in range(count):
        lowest[i] *= total[i]
    return _total(lowest)


@compiled
def _raise(values: np.ndarray, power: float) -> None:
    """Raise to a power in place. The usual m = 2 needs only the powers 1 and 2, which are far cheaper."""
    if power == 2:
        for i in range(len(values)):
            values[i] *= values[i]
    elif power != 1:
        for i in range(len(values)):
            values[i] **= power


@compiled
def memberships(columns: np.ndarray, centres: np.ndarray, m: float) -> np.ndarray:
    u = np.empty((columns.shape[1], len(centres)))
    for start in range(0, len(u), BLOCK):
        block = _distances(columns, start, centres)
        _fuzzify(block, m)
        for i in range(block.shape[1]):
            for j in range(len(block)):
                u[start + i, j] = block[j, i]
    return u


@compiled
def fuzzy(columns: np.ndarray, population: np.ndarray, m: float, step: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each member's objective J and, if `step`, its centres after one step of fuzzy c-means."""
    members, k, d = population.shape
    centres = population.reshape(members * k, d)
    objective, sums, mass = np.zeros(members), np.zeros_like(centres), np.zeros(len(centres))
    scratch = np.empty(BLOCK)
    for start in range(0, columns.shape[1], BLOCK):
        u = _distances(columns, start, centres)
        for member in range(members):
            objective[member] += _fuzzify(u[member * k : member * k + k], m)
        for j in range(len(centres) if step else 0):
            weight = u[j]
            _raise(weight, m)
            mass[j] += _total(weight)
            for q in range(d):
                sums[j, q] += _dot(weight, columns[q, start:], scratch)
    for j in range(len(centres)):
        for q in range(d):
            sums[j, q] = sums[j, q] / mass[j] if mass[j] > 0 else centres[j, q]
    return objective, sums.reshape(population.shape)


@compiled
def davies_bouldin(rows: np.ndarray, columns: np.ndarray, population: np.ndarray) -> np.ndarray:
    """Davies and Bouldin's (1979) index of each member's partition, or the penalty if a cluster is empty."""
    k, scores = population.shape[1], np.zeros(len(population))
    for member in range(len(population)):
        labels, radii = nearest(columns, population[member])[0], np.zeros(k)
        means, sizes, _ = moments(rows, labels, population[member])
        if not sizes.all():
            scores[member] = PENALTY + (sizes == 0).sum()
            continue
        for i, distance in enumerate(np.sqrt(nearest_other(columns, means, labels)[0])):
            radii[labels[i]] += distance / sizes[labels[i]]
        for a in range(k):
            gaps = np.sqrt(((means - means[a]) ** 2).sum(axis=1))
            gaps[a] = np.inf
            scores[member] += ((radii + radii[a]) / gaps).max() / k
    return scores


# S_Dbw (Halkidi and Vazirgiannis 2001)


@compiled
def s_dbw(
    rows: np.ndarray, columns: np.ndarray, labels: np.ndarray, k: int, whole: float, std: bool
) -> float:
    """The index of one partition into k occupied clusters. `whole` is ‖σ‖ of all the data."""
    centres, _, variances = moments(rows, labels, np.zeros((k, rows.shape[1])))
    spread = np.sqrt((variances if std else variances**2).sum(axis=1))  # ‖σ‖ of each cluster
    reach = spread.sum() / k**2  # δ²
    gaps = np.empty((k, k))
    for start in range(0, k, BLOCK):
        block = _distances(centres.T.copy(), start, centres)
        for a in range(k):
            for b in range(block.shape[1]):
                gaps[a, start + b] = block[a, b]
    # density[a, b] counts the points of a within δ of the midpoint of a and b; for b = a, of its own centre.
    density = np.zeros((k, k))
    for start in range(0, len(rows), BLOCK):
        squared = _distances(columns, start, centres)
        for i in range(squared.shape[1]):
            a = labels[start + i]
            for b in range(k):
                if (squared[a, i] + squared[b, i]) / 2 - gaps[a, b] / 4 <= reach:  # Apollonius' theorem
                    density[a, b] += 1
    between = 0.0
    for a in range(k):
        for b in range(a):
            between += 2 * (density[a, b] + density[b, a]) / max(density[a, a], density[b, b], 1.0)
    return spread.mean() / whole + between / (k * (k - 1))


@compiled
def boxed_s_dbw(rows: np.ndarray, labels: np.ndarray, k: int, whole: float, tong: bool) -> float:
    """Kim and Lee's form (2003), or Tong and Tan's (2009), as the s-dbw package has them.

    Densities are counted in 95% confidence boxes, and σ holds standard deviations, in `whole` too.
    """
    centres, sizes, variances = moments(rows, labels, np.zeros((k, rows.shape[1])))
    sd, own, between = np.sqrt(variances), np.empty(k), 0.0
    for a in range(k):
        own[a] = _in_box(rows, labels, a, a, centres[a], 1.96 * sd[a] / np.sqrt(sizes[a]))
        for b in range(a):
            both, share = sizes[a] + sizes[b], 0.5
            if tong:  # the midpoint moves towards the smaller cluster, and towards the denser
                share = 0.7 * sizes[b] / both + 0.3 * (own[a] / (own[a] + own[b]) if own[a] + own[b] else 0.5)
            middle, reach = (
                share * centres[a] + (1 - share) * centres[b],
                0.98 * (sd[a] + sd[b]) / np.sqrt(both),
            )
            between += 2 * _in_box(rows, labels, a, b, middle, reach) / max(own[a], own[b], 1.0)
    scatter = ((1 - sizes / len(rows)) * np.sqrt(variances.sum(axis=1))).sum() / whole
    return scatter / (k - tong) + between / (k * (k - 1))


@compiled
def _in_box(rows: np.ndarray, labels: np.ndarray, a: int, b: int, at: np.ndarray, reach: np.ndarray) -> int:
    """How many points of clusters a and b lie within `reach` of `at`, in every feature."""
    count = 0
    for i in range(len(rows)):
        q, member = 0, labels[i] == a or labels[i] == b
        while member and q < len(at) and abs(rows[i, q] - at[q]) <= reach[q]:
            q += 1
        count += q == len(at)
    return count


@compiled
def likeliest(columns: np.ndarray, centres: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Each point's most probable component, of equally weighted Gaussians with diagonal covariances."""
    (d, n), surprise = columns.shape, np.empty((len(centres), columns.shape[1]))
    for j in range(len(centres)):
        surprise[j] = np.log(variances[j]).sum()
        for q in range(d):
            centre, precision = centres[j, q], 1 / variances[j, q]
            for i in range(n):
                surprise[j, i] += precision * (columns[q, i] - centre) ** 2
    labels = np.empty(n, np.intp)
    _pick_nearest(surprise, labels, np.empty(n))
    return labels


@compiled
def s_dbw_scores(
    rows: np.ndarray,
    columns: np.ndarray,
    population: np.ndarray,
    variances: np.ndarray | None,
    whole: float,
    smallest: int,
    tong: bool | None,
) -> np.ndarray:
    """S_Dbw of each member's partition, or the penalty if a cluster is below `smallest`.

    With `tong=None` it is Halkidi's. What an argument of None leaves out is not even compiled.
    """
    k, scores = population.shape[1], np.empty(len(population))
    for i in range(len(population)):
        if variances is None:
            labels = nearest(columns, population[i])[0]
        else:  # not a conditional expression, which Numba cannot prune
            labels = likeliest(columns, population[i], variances[i])
        shortfall = np.maximum(smallest - np.bincount(labels, minlength=k), 0).sum()
        if shortfall:
            scores[i] = PENALTY + shortfall
        elif tong is None:
            scores[i] = s_dbw(rows, columns, labels, k, whole, False)
        else:
            scores[i] = boxed_s_dbw(rows, labels, k, whole, tong)
    return scores
