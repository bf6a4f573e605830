"""The checks of the lesson's exercises, in their order."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from ...cluster.memetic import MemeticKMeans
from ...optimize import minimize
from .examples import Example, by_examples, require

HIMMELBLAU = [(3, 2), (-2.805, 3.131), (-3.779, -3.283), (3.584, -1.848)]

starts_needed = by_examples(
    Example(
        (0.5,), 7, {"Round up, not down.": 6, "A count is a whole number.": 6.644, "Chances do not add.": 2}
    ),
    Example((0.25,), 17, {"Round up, not to the nearest.": 16}),
)
copies = by_examples(
    Example((3,), 6, {"Any order will do, not just the mirror image.": 2, "Each depot is used once.": 27}),
    Example((5,), 120),
)
_LINE, _PAIRS, _ONE_ALONE = [[0.0], [1.0], [10.0], [11.0]], [0, 0, 1, 1], [0, 1, 1, 1]
better = by_examples(
    Example((_LINE, _PAIRS, _ONE_ALONE), _PAIRS, {"For the silhouette, higher is better.": _ONE_ALONE}),
    Example((_LINE, _ONE_ALONE, _PAIRS), _PAIRS, {"Either may be the better one.": _ONE_ALONE}),
    Example((_LINE, [0, 0, 1, 2], _PAIRS), _PAIRS, {"Your index is fooled by lone points.": [0, 0, 1, 2]}),
)


def minima(points: Any) -> None:
    pairs = list(points) if np.iterable(points) else []
    require(pairs and all(np.shape(p) == (2,) for p in pairs), "Give a list of points, each a pair (x, y).")
    near = cdist(pairs, HIMMELBLAU) < 0.1
    for point, found in zip(pairs, near.any(axis=1)):
        require(found, f"{np.round(point, 2)} is not a minimum. Did that search stop too early?")
    require(near.any(axis=0).all(), f"You have {near.any(axis=0).sum()} of the four. Try more seeds.")


def hoppers(optimizer: Any) -> None:
    """Watch it on a bowl whose box is 200 wide."""
    optimizer = optimizer() if isinstance(optimizer, type) else optimizer
    require(hasattr(optimizer, "step"), "Give an optimiser with a `step`, such as Hoppers().")
    tried, kept = [], []

    def bowl(x: np.ndarray) -> np.ndarray:
        tried.append(x.copy())
        return (x**2).sum(axis=-1)

    search: dict[str, Any] = {"pop_size": 40, "max_iter": 50, "batched": True, "random_state": 0}
    minimize(
        bowl, [(-100, 100)] * 10, optimizer, callback=lambda swarm: kept.append(swarm.x.copy()), **search
    )
    require(len(tried) > 1, "Your step tries no new points. Pass them to one of the swarm's `move` methods.")
    require(np.shape(tried) == np.shape(kept), "In each step, every member should try exactly one point.")
    steps, gains = (np.array(tried[1:]) - kept[:-1]) / 200, -np.diff(np.square(kept).sum(axis=-1), axis=0)
    first, last = steps[0].std(), steps[-1].std()
    require(first > 0, "Your members try the very points at which they stand. Add a random step.")
    require(gains.min() >= 0, "A member moved to a worse point. Use `move_if_better`.")
    own = min(steps[0].std(axis=0).mean(), steps[0].std(axis=1).mean()) > 0.8 * first
    require(own, "Each coordinate of each member needs its own random number: draw `swarm.x.shape` of them.")
    require(
        0.14 < first < 0.24, f"The first steps are {first:.2g} of the box. Scale them by `swarm.width` / 5."
    )
    require(last < first / 5, "The steps should shrink over the run, to nothing. Use `swarm.progress`.")
    require(abs(steps[10].mean()) <= steps[10].std() / 2, "The steps all go one way. Draw normal numbers.")


def harm(function: Any) -> None:
    require(callable(function), "Give the function itself, without brackets after its name.")
    wolves, particles = function("gwo"), function("pso")
    require(isinstance(wolves, Real), "Return one number: the ratio of the two results' `fun`.")
    require(wolves > 0.5, "Divide the result on the moved problem by that on the original.")
    require(wolves > 2, "The wolves do not suffer. Do you search the moved problem, in its own bounds?")
    same = "Use `moved`, and give both searches the same seed and the optimiser that is passed in."
    require(0.9 < particles < 1.1, f"PSO should not notice at all, but you get {particles:.2g}. {same}")


def equal_budgets(result: Any, lowest: Any = None, X: Any = None) -> None:
    given = hasattr(result, "nfev") and isinstance(lowest, Real) and np.ndim(X) == 2
    require(given, "Give three things: what `minimize` returned, K-means' lowest error, and X.")
    require(result.nfev == 300, f"The starlings made {result.nfev:,} evaluations. Set `max_evals`.")
    best = MemeticKMeans(5, random_state=0).fit(X).inertia_
    require(min(result.fun, lowest) > 0.999 * best, f"No five depots have an error below {best:.0f}.")
    require(lowest < 1.01 * best, f"K-means can reach {best:.0f}. Split the budget over many short runs.")


LESSON: list[Callable[..., None]] = [starts_needed, copies, minima, better, hoppers, harm, equal_budgets]
