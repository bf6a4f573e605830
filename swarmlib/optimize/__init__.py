"""Swarm optimisers over a box. Nothing here knows of clustering."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import Bounds, OptimizeResult

from .cabc import CABC
from .cmaes import CMAES
from .cpso import CPSO
from .elementary import circle_sequence
from .firefly import FA
from .functions import FUNCTIONS, Problem, function
from .gwo import GWO
from .hga import HGA
from .ikh import IKH
from .kh import KH
from .lshade import LSHADE
from .mfo import MFO
from .mpa import MMPA, MPA
from .pso import PSO
from .random_search import RandomSearch
from .swarm import Optimizer, Swarm
from .walls import Walls

OPTIMIZERS: dict[str, type[Optimizer]] = {
    **{kind.__name__.lower(): kind for kind in (MFO, KH, IKH, FA, MPA, MMPA, GWO, PSO, CPSO, CABC, HGA)},
    "lshade": LSHADE,
    "cmaes": CMAES,
    "random": RandomSearch,
}


def get_optimizer(optimizer: Any) -> Optimizer:
    """An optimiser from its name, or a configured one as it is."""
    if isinstance(optimizer, str) and optimizer.lower() in OPTIMIZERS:
        return OPTIMIZERS[optimizer.lower()]()
    if hasattr(optimizer, "start") and hasattr(optimizer, "step") and not isinstance(optimizer, type):
        return optimizer
    raise ValueError(
        f"optimizer must be one of {', '.join(OPTIMIZERS)}, or an object such as PSO(); got {optimizer!r}."
    )


def minimize(
    func: Callable[[np.ndarray], Any],
    bounds: ArrayLike | Bounds,
    optimizer: str | Optimizer = "cmaes",
    pop_size: int = 30,
    max_iter: int | None = None,
    max_evals: int | None = None,
    batched: bool = False,
    random_state: Any = 0,
    callback: Callable[[Swarm], Any] | None = None,
    init: ArrayLike | None = None,
    walls: Walls = "reflect",
) -> OptimizeResult:
    """Minimise `func` within `bounds`, a sequence of (low, high) pairs or SciPy's `Bounds`.

    Parameters
    ----------
    func : maps a point to a number or, with `batched=True`, an (n, d) array to n numbers. NaN counts as inf.
    optimizer : a name from `OPTIMIZERS`, or an object such as `PSO(inertia=0.2)`.
    max_iter, max_evals : the run ends at the first limit reached; with neither, after 200 iterations.
    random_state : a seed or a NumPy generator.
    callback : gets the `Swarm` after the start and after each iteration; returning True ends the run.
    init : points, shape (n, d), that take the place of the first n which the optimiser would try.
    walls : a point that leaves the box is mirrored back ("reflect"), put on the wall ("clip"), or treated as
        the optimiser's "source" does.

    Returns
    -------
    A SciPy result with `x`, `fun`, `nit`, `nfev`, `history` (the best value so far, after the start and
    after each iteration) and `history_nfev` (the evaluations used at each entry).
    """
    objective = func if batched else lambda batch: [func(point) for point in batch]
    rule = get_optimizer(optimizer)
    swarm = Swarm(objective, bounds, rule, pop_size, max_iter, max_evals, random_state, init, walls)
    while not (callback and callback(swarm)) and not swarm.done:
        swarm.step()
    return swarm.result()
