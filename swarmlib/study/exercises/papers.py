"""The checks of the exercises at the end of each paper's notebook, in their order."""

from collections.abc import Callable
from math import exp, log, sqrt

from .examples import Example, by_examples

next_pick = by_examples(
    Example(
        ([[0], [4], [10], [13]], [[0], [10]]), 3, {"The farthest pick counts too.": 1, "Return its row.": 13}
    ),
    Example(([[0], [5], [10], [11]], [[0], [10]]), 1, {"Multiply by the distance to the nearest pick.": 3}),
    Example(([[5], [22]], [[0], [10], [20]]), 0, {"Only the nearest and the farthest pick count.": 1}),
)
phi = by_examples(
    Example(
        ([[0], [2], [4], [20]], [[1], [18]]),
        5 / 3 + 2,
        {
            "That is J.": 7,
            "That is SSE.": 15,
            "Take each cluster's own mean.": 7 / 4,
            "Add the means up.": 11 / 6,
        },
    ),
    Example(([[0, 0], [6, 8], [50, 0]], [[3, 4], [50, 0]]), 5, {"Distances are straight lines.": 7}),
)
pulls = by_examples(
    Example(
        ([1, 2, 5],), [0, 0.25, 1], {"The best has none.": [1, 0.75, 0], "S is a difference.": [0, 0.2, 0.8]}
    ),
    Example(([3, 1, 101],), [0.02, 0, 1]),
)
_PAIRS = exp(-1) + exp(-4) + exp(-9)
proximity = by_examples(
    Example(
        ([[0], [1], [3]],),
        _PAIRS / 3,
        {"Take the mean.": _PAIRS, "No centre pairs with itself.": (3 + 2 * _PAIRS) / 9},
    ),
    Example(([[0, 0], [1, 1]],), exp(-2), {"Square the distance.": exp(-sqrt(2))}),
)
memberships = by_examples(
    Example(
        ([1.0, 2.0], 2),
        [0.8, 0.2],
        {"Mind the 2 in the power.": [2 / 3, 1 / 3], "They must sum to 1.": [1, 0.25]},
    ),
    Example(([1.0, 2.0], 3), [2 / 3, 1 / 3], {"The power depends on m.": [0.8, 0.2]}),
)
gamma_for = by_examples(
    Example((6,), log(2), {"The squared distance is D / 6.": log(2) / 6, "Mind the sign.": -log(2)}),
    Example((54,), log(2) / 9, {"The formula has r squared.": log(2) / 3}),
)
total_cost = by_examples(
    Example(
        ([[0], [2], [10]], [0, 2], -5),
        4 + 2 * 5,
        {
            "Add the rent.": 4,
            "The rent is minus p.": -6,
            "Square the distances.": 12,
            "Each exemplar pays.": 9,
        },
    ),
    Example(([[0], [2], [10]], [1], -50), 4 + 64 + 50),
)
purity = by_examples(
    Example(
        ([0, 0, 0, 0, 1, 1], [0, 0, 1, 1, 1, 2]), 5 / 6, {"Give a share.": 5, "Go cluster by cluster.": 1 / 2}
    ),
    Example(([0, 1, 1, 1], [0, 0, 0, 0]), 3 / 4),
)
scatter = by_examples(
    Example(
        ([[0], [2], [4], [10]], [0, 0, 0, 1]),
        8 / 3 / 14 / 2,
        {"It is not weighted by size.": 1 / 7, "Divide by k.": 4 / 21, "Take variances.": sqrt(4 / 21) / 2},
    ),
    Example(
        ([[0, 0], [2, 0], [0, 4], [2, 4]], [0, 0, 1, 1]), 1 / sqrt(17), {"Take the vectors' lengths.": 1 / 5}
    ),
)
quasi_opposite = by_examples(
    Example((1, 0, 10, 0.5), 7, {"That is the mirror image.": 9, "Head for the mirror image, not for x.": 3}),
    Example((-8, -10, 10, 0.25), 2, {"Start from the middle.": 6}),
)

PAPERS: dict[str, list[Callable[..., None]]] = {
    "rmfo_kmeans": [next_pick, phi],
    "ikh_kmeans": [pulls, proximity],
    "fafcm": [memberships, gamma_for],
    "faap": [total_cost, purity],
    "mmpa_gmm": [scatter, quasi_opposite],
}
