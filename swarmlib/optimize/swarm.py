"""The driver. A `Swarm` owns the budget, the box, the best so far, NaN and the history."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import OptimizeResult
from sklearn.base import BaseEstimator

from ..compiler import compiled
from ..settings import Count, Natural, PopSize, check, check_settings
from .walls import Walls, confine, read_bounds

MAX_COORDINATES = 100_000_000  # members times dimensions: 0.8 GB for each copy of the swarm


class Optimizer(BaseEstimator):
    """An optimiser's settings and its update rule. All that changes during a run lives on the swarm."""

    min_pop_size = 1
    source_clips = False  # whether its source clips points to the box

    def start(self, swarm: "Swarm") -> None:
        """Place the members, and set up whatever else `step` keeps on the swarm."""
        swarm.move_to(swarm.uniform())

    def step(self, swarm: "Swarm") -> None:
        """Make one iteration."""
        raise NotImplementedError(f"{type(self).__name__} needs a step(self, swarm) method.")


class _BudgetSpent(Exception):
    """Ends a step midway, so that no optimiser needs to count."""


class Swarm:
    """One run of one optimiser on a batched objective. Creating it makes the start.

    Attributes
    ----------
    x, cost : the members' positions, shape (size, dim), and their objective values. NaN counts as inf.
    memory, memory_cost : positions that the optimiser remembers (flames, leaders, personal bests).
    best_x, best_cost : the best point ever evaluated.
    low, high, width : the box.
    rng : the run's NumPy generator.
    progress : the share of the budget that was used when this iteration began.

    An optimiser may add attributes of its own, such as velocities. The rows of `init` take the place of the
    first points that it proposes.
    """

    x: np.ndarray
    cost: np.ndarray

    if TYPE_CHECKING:  # tell type checkers of the attributes that optimisers add

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...

    def __init__(
        self,
        func: Callable[[np.ndarray], ArrayLike],
        bounds: ArrayLike,
        optimizer: Optimizer,
        pop_size: int = 30,
        max_iter: int | None = None,
        max_evals: int | None = None,
        random_state: Any = 0,
        init: ArrayLike | None = None,
        walls: Walls = "reflect",
    ) -> None:
        max_iter, max_evals = _whole(max_iter), _whole(max_evals)
        check("walls", walls, Walls)
        check("pop_size", pop_size, PopSize)
        check("max_iter", max_iter, Natural | None)
        check("max_evals", max_evals, Count | None)
        check_settings(optimizer)
        if pop_size < (fewest := getattr(optimizer, "min_pop_size", 1)):
            raise ValueError(f"pop_size must be at least {fewest} for {type(optimizer).__name__}.")
        self.low, self.high = read_bounds(bounds)
        self.width = self.high - self.low
        self.size, self.dim = int(pop_size), len(self.low)
        if self.size * self.dim > MAX_COORDINATES:
            raise ValueError(f"pop_size times the dimension is past the limit of {MAX_COORDINATES:,}.")
        self.func, self.optimizer = func, optimizer
        self.reflects = not (
            walls == "clip" or (walls == "source" and getattr(optimizer, "source_clips", False))
        )
        self._init = None if init is None else np.array(init, dtype=float, ndmin=2)
        if self._init is not None and (
            self._init.shape[1:] != (self.dim,) or not np.isfinite(self._init).all()
        ):
            raise ValueError(f"init must hold finite points, shape (n, {self.dim}); got {self._init.shape}.")
        self.max_iter = max_iter if max_iter is not None else math.inf if max_evals else 200
        self.max_evals = max_evals or math.inf
        self.rng = np.random.default_rng(random_state)
        self.best_x, self.best_cost = self.low + self.width / 2, math.inf
        self.memory, self.memory_cost = np.empty((0, self.dim)), np.empty(0)
        self.nit, self.nfev, self.progress = 0, 0, 0.0
        with suppress(_BudgetSpent):
            optimizer.start(self)
        self.history, self.history_nfev = [self.best_cost], [self.nfev]
        self._started_with = None if self.done else self._shapes()

    # What an optimiser calls

    def uniform(self, count: int | None = None) -> np.ndarray:
        """Draw points uniformly in the box, one per member unless told how many."""
        return self.low + self.width * self.rng.random((self.size if count is None else count, self.dim))

    def evaluate(self, batch: np.ndarray) -> np.ndarray:
        """Bring the rows of `batch` into the box, in place, and return their counted costs."""
        batch = np.asarray(batch, dtype=float)
        if batch.ndim != 2 or batch.shape[1] != self.dim:
            raise ValueError(f"evaluate needs an array of shape (n, {self.dim}); got {batch.shape}.")
        if self._init is not None:
            batch[: len(self._init)], self._init = self._init[: len(batch)].clip(self.low, self.high), None
        if self.nfev + len(batch) > self.max_evals:
            self.evaluate(batch[: int(self.max_evals - self.nfev)])
            raise _BudgetSpent
        if not len(batch):
            return np.empty(0)
        confine(batch, self.low, self.high, self.reflects, None)
        cost = np.array(self.func(batch.copy()))  # copies, as the objective may reuse either array
        cost = cost[:, 0] if cost.shape == (len(batch), 1) else cost
        if cost.shape != (len(batch),) or cost.dtype.kind not in "fiub":
            raise ValueError(
                f"The objective must return one real number per point, shape ({len(batch)},); "
                f"got shape {cost.shape} of {cost.dtype}."
            )
        cost = cost.astype(float, copy=False)
        self.nfev += len(batch)
        best, lowest = _lowest(cost)
        if lowest < self.best_cost:
            self.best_x, self.best_cost = batch[best].copy(), lowest
        return cost

    def coast(self, velocity: np.ndarray) -> np.ndarray:
        """The members' positions after moving by `velocity`, which is turned round wherever a wall reflects."""
        if velocity.shape != self.x.shape:
            raise ValueError(f"coast needs an array of shape {self.x.shape}; got {velocity.shape}.")
        confine(x := self.x + velocity, self.low, self.high, self.reflects, velocity)
        return x

    def shrink(self, size: int) -> None:
        """Keep only the best `size` members."""
        kept = self.cost.argsort(kind="stable")[:size]
        self.x, self.cost, self.size = self.x[kept], self.cost[kept], len(kept)
        self._started_with = self._shapes()

    def move_to(self, x: np.ndarray) -> None:
        """Move every member, for better or worse."""
        self.x = np.ascontiguousarray(x, dtype=float)
        self.cost = self.evaluate(self.x)

    def move_if_better(self, x: np.ndarray) -> None:
        """Move each member to its row of `x` unless that is worse."""
        x = np.ascontiguousarray(x, dtype=float)
        if x.shape != self.x.shape:
            raise ValueError(f"move_if_better needs an array of shape {self.x.shape}; got {x.shape}.")
        _take_better(self.x, self.cost, x, self.evaluate(x))

    def remember_own_best(self) -> None:
        """Update `memory` to hold each member's best position so far."""
        if self.memory.shape == self.x.shape:
            _take_better(self.memory, self.memory_cost, self.x, self.cost)
        else:
            self.memory, self.memory_cost = self.x.copy(), self.cost.copy()

    def remember_best(self, count: int) -> None:
        """Update `memory` to hold the best `count` of itself and the members, best first."""
        cost = np.concatenate([self.memory_cost, self.cost])
        best = cost.argsort(kind="stable")[:count]
        self.memory, self.memory_cost = np.concatenate([self.memory, self.x]).take(best, axis=0), cost[best]

    @property
    def next_progress(self) -> float:
        """`progress` one sweep of the members later, for schedules that count iterations from 1."""
        return min(1.0, max((self.nit + 1) / self.max_iter, (self.nfev + self.size) / self.max_evals))

    # What a hybrid method calls

    @property
    def done(self) -> bool:
        return self.nit >= self.max_iter or self.nfev >= self.max_evals

    def step(self, then: Callable[["Swarm"], None] | None = None) -> None:
        """Make one iteration. `then` is a hybrid's own move, within the same iteration and budget."""
        if self._shapes() != self._started_with:  # compiled update rules trust them
            raise ValueError("x, cost and best_x must keep their shapes during a run.")
        self.progress = max(self.nit / self.max_iter, self.nfev / self.max_evals)
        try:
            self.optimizer.step(self)
            if then:
                then(self)
        except _BudgetSpent:
            pass
        if self.max_iter == math.inf and self.nfev == self.history_nfev[-1]:
            raise ValueError("The optimiser's step evaluated nothing, so max_evals would never be reached.")
        self.nit += 1
        self.history.append(self.best_cost)
        self.history_nfev.append(self.nfev)

    def _shapes(self) -> list[tuple[int, ...] | None]:
        return [getattr(getattr(self, name, None), "shape", None) for name in ("x", "cost", "best_x")]

    def replace(self, members: Any, x: np.ndarray) -> None:
        """Put the rows of `x` in the place of the indexed members."""
        x = np.array(x, dtype=float, ndmin=2)
        self.cost[members] = self.evaluate(x)
        self.x[members] = x

    def rescore(self) -> None:
        """Score the members and the memory afresh, after the objective has changed."""
        self.best_cost = math.inf
        self.move_to(self.x)
        self.memory_cost = self.evaluate(self.memory)

    def result(self) -> OptimizeResult:
        if self.best_cost == math.inf:
            raise ValueError(f"The objective was NaN or infinite at all {self.nfev} points tried.")
        curves = {"history": np.array(self.history), "history_nfev": np.array(self.history_nfev)}
        counts = {"nit": self.nit, "nfev": self.nfev}
        return OptimizeResult(x=self.best_x.copy(), fun=self.best_cost, **counts, **curves, success=True)


def _whole(limit: Any) -> Any:
    """A budget is often written as 1e4."""
    return int(limit) if isinstance(limit, float) and limit.is_integer() else limit


@compiled
def _lowest(cost: np.ndarray) -> tuple[int, float]:
    """Turn NaN into inf, in place, and find the lowest cost."""
    best = 0
    for i in range(len(cost)):
        if np.isnan(cost[i]):
            cost[i] = np.inf
        if cost[i] < cost[best]:
            best = i
    return best, cost[best]


@compiled
def _take_better(x: np.ndarray, cost: np.ndarray, new_x: np.ndarray, new_cost: np.ndarray) -> None:
    if len(cost) != len(x) or len(new_cost) != len(x):
        raise ValueError("The swarm must hold one cost per position.")
    for i in range(len(x)):
        if new_cost[i] <= cost[i]:
            cost[i] = new_cost[i]
            for q in range(x.shape[1]):
                x[i, q] = new_x[i, q]
