"""Groups of any shape: dense regions that only thin ones join.

The tree is HDBSCAN's (Campello and others 2013). A branch counts as a group by its excess mass (Stuetzle and
Nugent 2010): the rows that it holds beyond a multiple of the density at which it joins the rest.
"""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

NEIGHBOURS = 8  # a row's density comes from the distance to so many
WIDE = 32  # and the distance to so many shows whether it lies on a thread or in a sheet


def dense_groups(distances: np.ndarray) -> np.ndarray:
    """Labels from 0; all are 0 if there are no such groups."""
    if len(distances) <= WIDE:
        return np.zeros(len(distances), int)
    core, wide = np.partition(distances, [NEIGHBOURS, WIDE], axis=1)[:, [NEIGHBOURS, WIDE]].T + 1e-12
    tree = linkage(squareform(np.maximum(distances, np.maximum.outer(core, core)), checks=False), "single")
    # Chance alone cuts a thread far more easily than a sheet. This is 2 for the one, and 1 for the other.
    thinness = 2 * np.log(wide / core) / np.log(WIDE / NEIGHBOURS)
    groups = _prune(tree, distances, thinness)
    if not groups and np.quantile(thinness, 0.75) > 1.4:  # so few rows of a thread cannot meet the higher bar
        groups = _prune(tree, distances, np.ones_like(core))
    return _spread(distances, core, groups)


def _prune(tree: np.ndarray, distances: np.ndarray, thinness: np.ndarray) -> list[list[int]]:
    """The finest branches that stand out, each with its rows when it first met another such."""
    usual = 1 + 0.02 * np.sqrt(len(distances))  # the multiple; more rows have deeper ripples by chance

    def stands_out(rows: list[int], level: float) -> bool:
        multiple = usual * (np.clip(np.median(thinness[rows]), 1, 2) ** 1.2 if len(rows) > WIDE else 1)
        density = ((distances[rows] <= level).sum(axis=1) - 1).clip(1) / NEIGHBOURS  # 1 at the junction
        return (1 - multiple / density).clip(0).sum() > 1.5 + 0.02 * len(rows)

    branches: list[tuple[list[int], list[list[int]]]] = [([i], []) for i in range(len(distances))]
    for a, b, level, _ in tree:
        larger, smaller = sorted((branches[int(a)], branches[int(b)]), key=lambda branch: -len(branch[0]))
        (rows, groups), (other_rows, other_groups) = larger, smaller
        if other_groups or (len(other_rows) > NEIGHBOURS and stands_out(other_rows, level)):
            both = groups or stands_out(rows, level)
            groups = (groups or [rows.copy()]) + (other_groups or [other_rows]) if both else other_groups
        rows += other_rows
        branches.append((rows, groups))
    return branches[-1][1]


def _spread(distances: np.ndarray, core: np.ndarray, groups: list[list[int]]) -> np.ndarray:
    """The other rows, densest first, each join the nearest row that has a group."""
    labels = np.full(len(core), -1 if groups else 0)
    for label, rows in enumerate(groups):
        labels[rows] = label
    for i in np.argsort(core):
        if labels[i] < 0:
            labels[i] = labels[np.where(labels >= 0, distances[i], np.inf).argmin()]
    return labels


def is_line(Z: np.ndarray) -> bool:
    """On a line, chance gaps look like real ones, and groups have no shape anyway."""
    spread = np.linalg.svd(Z - Z.mean(axis=0), compute_uv=False)
    return len(spread) < 2 or spread[1] < 0.1 * spread[0]
