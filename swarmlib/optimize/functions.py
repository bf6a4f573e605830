"""The usual test functions, batched, each with its box and its optimum. Every minimum is 0."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..compiler import compiled
from ..rules import Count, check

# A krill herd magnifies a change in the last bit of a cost into a different run, and platforms' cosines and
# exponentials differ in that bit. These two series use only + and ×, which are the same everywhere. They
# also let the compiler work on several coordinates at once.
_SINE_TERMS = tuple((-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(11)))
_EXP_TERMS = tuple(1 / math.factorial(n) for n in reversed(range(15)))


@compiled
def cos_turns(x: float) -> float:
    """cos(2π x), as the sine of an angle within ±π/2."""
    angle = 2 * np.pi * (0.25 - abs(x - np.rint(x)))
    total = 0.0
    for term in _SINE_TERMS:
        total = total * (angle * angle) + term
    return min(angle * total, 1.0)


@compiled
def _exp(x: float) -> float:
    doublings = np.rint(max(x, -750.0) / 0.6931471805599453)
    rest, total = max(x, -750.0) - doublings * 0.6931471805599453, 0.0
    for term in _EXP_TERMS:
        total = total * rest + term
    return math.ldexp(total, int(doublings))


@compiled
def _row_sums(terms: np.ndarray) -> np.ndarray:
    total = np.zeros(len(terms))
    for q in range(terms.shape[1]):
        for i in range(len(terms)):
            total[i] += terms[i, q]
    return total


@compiled
def _cosines(turns: np.ndarray) -> np.ndarray:
    flat = turns.ravel()
    values = np.empty(len(flat))
    for i in range(len(flat)):
        values[i] = cos_turns(flat[i])
    return values.reshape(turns.shape)


def sphere(x: np.ndarray) -> np.ndarray:
    return _row_sums(x * x)


def step(x: np.ndarray) -> np.ndarray:
    """The step function without its rounding, as swarm papers commonly use it."""
    return sphere(x + 0.5)


def rosenbrock(x: np.ndarray) -> np.ndarray:
    return 100 * sphere(x[:, 1:] - x[:, :-1] ** 2) + sphere(x[:, :-1] - 1)


def rastrigin(x: np.ndarray) -> np.ndarray:
    return sphere(x) + 10 * (x.shape[1] - _row_sums(_cosines(x)))


def griewank(x: np.ndarray) -> np.ndarray:
    periods = 2 * np.pi * np.sqrt(np.arange(1, x.shape[1] + 1))
    return sphere(x) / 4000 + (1 - _cosines(x / periods).prod(axis=1))


@compiled
def ackley(x: np.ndarray) -> np.ndarray:
    radius, wave = np.sqrt(_row_sums(x * x) / x.shape[1]), _row_sums(_cosines(x)) / x.shape[1]
    return np.array(
        [20 * (1 - _exp(-0.2 * radius[i])) + np.e * (1 - _exp(wave[i] - 1)) for i in range(len(x))]
    )


def schwefel(x: np.ndarray) -> np.ndarray:
    sines = _cosines(np.sqrt(np.abs(x)) / (2 * np.pi) - 0.25)
    return 418.9828872724338 * x.shape[1] - _row_sums(x * sines)


# name: formula, half the width of the box, and every coordinate of the optimum
FUNCTIONS = {
    "sphere": (sphere, 100.0, 0.0),
    "step": (step, 100.0, -0.5),
    "rosenbrock": (rosenbrock, 30.0, 1.0),
    "rastrigin": (rastrigin, 5.12, 0.0),
    "griewank": (griewank, 600.0, 0.0),
    "ackley": (ackley, 32.768, 0.0),
    "schwefel": (schwefel, 500.0, 420.9687462275036),
}


@dataclass(frozen=True, eq=False)
class Problem:
    """A batched objective with its box: `minimize(problem, problem.bounds, batched=True)`."""

    name: str
    formula: Callable[[np.ndarray], np.ndarray]
    bounds: np.ndarray
    optimum: np.ndarray | None = None
    offset: np.ndarray | None = None

    def __call__(self, x: ArrayLike) -> np.ndarray:
        """The values of an (n, d) array of points, or the value of one point."""
        points = np.ascontiguousarray(x, dtype=float)
        if points.ndim > 2 or points.shape[-1] != len(self.bounds):
            raise ValueError(f"{self.name} takes points of {len(self.bounds)} numbers; got {points.shape}.")
        if self.offset is not None:
            points = points - self.offset
        return self.formula(points) if points.ndim == 2 else self.formula(points[None])[0]

    def moved(self, by: ArrayLike) -> "Problem":
        """The same problem with box and optimum moved together, so that only the origin differs."""
        by = np.broadcast_to(np.asarray(by, dtype=float), len(self.bounds))
        optimum = None if self.optimum is None else self.optimum + by
        offset = by if self.offset is None else self.offset + by
        return Problem(self.name, self.formula, self.bounds + by[:, None], optimum, offset)

    def shifted(self, seed: int = 0) -> "Problem":
        """The same box, with the optimum at a random place in the middle 80% of it.

        Schwefel is off-centre already and falls below zero outside its box, so its box moves with it.
        """
        if self.optimum is None:
            raise ValueError(f"{self.name} has no known optimum to shift.")
        low, high = self.bounds.T
        target = low + (high - low) * (0.1 + 0.8 * np.random.default_rng(seed).random(len(low)))
        moved = self.moved(target - self.optimum)
        return moved if self.formula is schwefel else replace(moved, bounds=self.bounds)


def function(name: str, dim: int = 30, half_width: float | None = None) -> Problem:
    """A test function by name, in its customary box unless `half_width` gives another."""
    if name not in FUNCTIONS:
        raise ValueError(f"Unknown function {name!r}. Choose from {', '.join(FUNCTIONS)}.")
    check("dim", dim, Count)
    formula, customary, optimum = FUNCTIONS[name]
    half = half_width or customary
    return Problem(name, formula, np.tile([-float(half), half], (dim, 1)), np.full(dim, optimum))
