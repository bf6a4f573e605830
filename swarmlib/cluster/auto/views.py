"""The rows as the search sees them: unrounded, without the few far ones, and in more than one scaling."""

import numpy as np
from sklearn.metrics import euclidean_distances

ALIKE = 8  # columns whose deviations lie within this factor may well share a unit


def distances(Z: np.ndarray) -> np.ndarray:
    return euclidean_distances(Z - np.median(Z, axis=0))  # about the middle, few digits are lost


def deviations(X: np.ndarray) -> np.ndarray:
    """Of each column, in any units without overflow. A constant one gets inf, so that it counts for nothing."""
    width = np.ptp(X, axis=0)
    width = np.where(width > 0, width, np.inf)
    return np.where(width < np.inf, ((X - X[0]) / width).std(axis=0), 1) * width


def smallest_group(n: int) -> int:
    """Fewer rows than this are outliers."""
    return int(np.clip(np.ceil(n / 50), 3 if n >= 10 else 2, 10))


def without_copies(X: np.ndarray) -> np.ndarray:
    """Fine measurements repeat only if a row was entered again. A great many, such as zeros, are a group."""
    _, first, which, counts = np.unique(X, axis=0, return_index=True, return_inverse=True, return_counts=True)
    if len(first) < 30 or max(len(np.unique(column)) for column in X.T) < len(first) / 2:
        return X
    return X[(first[which] == np.arange(len(X))) | (counts[which] > max(10, len(X) / 20))]


def unrounded(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spread each rounded value over its step, or every answer to a survey would be a group."""
    steps = [np.diff(np.unique(column)) for column in X.T]
    step = [np.median(own) if 0 < len(own) < 0.8 * len(X) - 1 else 0 for own in steps]
    return X + np.array(step) * rng.uniform(-0.5, 0.5, X.shape)


def far_rows(X: np.ndarray) -> np.ndarray:
    """Those whose nearest companions lie far off. Only a few count, since many would be a sparse group."""
    others = min(smallest_group(len(X)), len(X)) - 1
    bulk = np.ptp(np.quantile(X, [0.1, 0.9], axis=0), axis=0)  # which they cannot stretch
    Z = (X - np.median(X, axis=0)) / np.where(bulk > 0, bulk, 2.5 * deviations(X))
    reach = np.partition(distances(Z.clip(-1e100, 1e100)), others, axis=1)[:, others]
    usual, few = np.quantile(reach, 0.9, method="lower"), min(len(X) // 10, max(6, len(X) // 50))
    return (reach > max(3 * usual, 0.5)) & ((reach > np.sort(reach)[-few - 1]) | (reach > max(20 * usual, 5)))


def scalings(X: np.ndarray, scale: str) -> dict[str, np.ndarray]:
    """What to divide the columns by, in each scaling that is worth a look."""
    spread = deviations(X)
    varies = spread < np.inf
    found = {"standard": spread, "none": np.where(varies, spread[varies].max(initial=0), np.inf)}
    if scale != "auto":
        return {scale: found.get(scale, np.where(varies, np.ptp(X, axis=0), np.inf))}
    if not varies.any() or (found["none"][varies] < 1.05 * spread[varies]).all():
        del found["none"]
    within = np.array([_between_gaps((column - column[0]) / s) for column, s in zip(X.T, spread)])
    return found | ({"within": spread * within} if (within < 1).any() and varies.sum() > 1 else {})


def share_a_unit(X: np.ndarray) -> bool:
    """Whether most columns have nearly the spread of the widest."""
    spread = np.sort([own for own in deviations(X) if own < np.inf])
    return spread[-1] < ALIKE * spread[len(spread) * 3 // 10]


def _between_gaps(column: np.ndarray) -> float:
    """A standardised column's deviation within the parts that wide gaps cut it into, or else 1."""
    ordered, lowest = np.sort(column), 1.0
    widest = np.argsort(-(gaps := np.diff(ordered)))[:9]
    for count in range(1, len(widest) + 1):
        parts = np.split(ordered, np.sort(widest[:count]) + 1)
        within = np.sqrt(sum(part.var() * len(part) for part in parts) / len(column))
        if gaps[widest[count - 1]] > 3 * within > 0 and min(map(len, parts)) >= max(5, len(column) / 20):
            lowest = within
    return lowest
