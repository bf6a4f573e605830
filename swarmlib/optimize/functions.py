"""The usual test functions, batched, each with its box and its optimum. Every minimum is 0."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..settings import Count, check
from .elementary import cos_turns, one_minus_exp, row_sums


def sphere(x: np.ndarray) -> np.ndarray:
    return row_sums(x, True)


def step(x: np.ndarray) -> np.ndarray:
    """The step function without its rounding, as swarm papers commonly use it."""
    return sphere(x + 0.5)


def schwefel_1_2(x: np.ndarray) -> np.ndarray:
    """Also called Quadric."""
    return sphere(x.cumsum(axis=1))


def schwefel_2_22(x: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):  # in many hundreds of dimensions, the product can be inf
        return row_sums(np.abs(x), False) + np.abs(x).prod(axis=1)


def rosenbrock(x: np.ndarray) -> np.ndarray:
    return 100 * sphere(x[:, 1:] - x[:, :-1] ** 2) + sphere(x[:, :-1] - 1)


def rastrigin(x: np.ndarray) -> np.ndarray:
    return sphere(x) + 10 * (x.shape[1] - row_sums(cos_turns(x), False))


def griewank(x: np.ndarray) -> np.ndarray:
    periods = 2 * np.pi * np.sqrt(np.arange(1, x.shape[1] + 1))
    return sphere(x) / 4000 + (1 - cos_turns(x / periods).prod(axis=1))


def ackley(x: np.ndarray) -> np.ndarray:
    radius, wave = np.sqrt(sphere(x) / x.shape[1]), row_sums(cos_turns(x), False) / x.shape[1]
    return 20 * one_minus_exp(-0.2 * radius) + np.e * one_minus_exp(wave - 1)


def schwefel(x: np.ndarray) -> np.ndarray:
    sines = cos_turns(np.sqrt(np.abs(x)) / (2 * np.pi) - 0.25)
    return 418.9828872724338 * x.shape[1] - row_sums(x * sines, False)


# name: formula, half the width of the box, and every coordinate of the optimum
FUNCTIONS = {
    "sphere": (sphere, 100.0, 0.0),
    "step": (step, 100.0, -0.5),
    "rosenbrock": (rosenbrock, 30.0, 1.0),
    "rastrigin": (rastrigin, 5.12, 0.0),
    "griewank": (griewank, 600.0, 0.0),
    "ackley": (ackley, 32.768, 0.0),
    "schwefel": (schwefel, 500.0, 420.9687462275036),
    "schwefel_1_2": (schwefel_1_2, 100.0, 0.0),
    "schwefel_2_22": (schwefel_2_22, 10.0, 0.0),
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
