"""The problems on which optimisers are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ...cluster.core.points import Points
from ...cluster.problem import Objective, centre_problem
from ...datasets import Dataset, load
from ...optimize import FUNCTIONS, Problem, function
from ..user_code import described

CLASSIC = [name for name in FUNCTIONS if name != "step"]  # which, once shifted, is the sphere again
DIMENSIONS = {"bbob": range(2, 201), "cec2022": (10, 20)}  # ioh takes seconds to set up a larger rotation
# The lowest values that long multi-starts have found on the raw features, with a cluster for each class.
BEST_KNOWN = {
    "iris": {"distance_sum": 96.54027, "sse": 78.85144},
    "wine": {"distance_sum": 16292.18464, "sse": 2370689.68678},
    "glass": {"distance_sum": 210.00104, "sse": 336.06054},
    "cancer": {"distance_sum": 2964.38697, "sse": 19323.17382},
    "cmc": {"distance_sum": 5532.18472, "sse": 23690.23776},
    "ecoli": {"distance_sum": 61.88084, "sse": 13.84802},
}


@dataclass(frozen=True)
class Ioh:
    """A function of the ioh package, whose own objects cannot be sent to workers."""

    suite: str
    number: int
    dim: int
    instance: int = 1

    @property
    def lowest(self) -> float:
        return _made(self).optimum.y

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.array(_made(self)(x))


@lru_cache(1)
def _made(which: Ioh) -> Any:
    import ioh

    return ioh.get_problem(which.number, which.instance, which.dim, ioh.ProblemClass[which.suite.upper()])


def for_run(problem: Problem, run: int) -> Problem:
    """BBOB gives each run its own instance: another shift and rotation."""
    if isinstance(problem.formula, Ioh) and problem.formula.suite == "bbob":
        return replace(problem, formula=replace(problem.formula, instance=run + 1))
    return problem


def from_ioh(suite: str, dim: int, functions: Sequence[int | str] | None) -> list[Problem]:
    import ioh

    if dim not in (allowed := DIMENSIONS[suite]):
        joint = "to" if suite == "bbob" else "or"
        raise ValueError(f"dim must be {allowed[0]} {joint} {allowed[-1]} for {suite}; got {dim}.")
    known, problems = ioh.ProblemClass[suite.upper()].problems, {}
    for position, (number, name) in enumerate(known.items(), 1):
        box = _made(formula := Ioh(suite, number, dim)).bounds
        title = f"f{position} {name.removeprefix('CEC2022').replace('Function', '')}"
        problems[str(position)] = Problem(title, formula, np.column_stack([box.lb, box.ub]))
    chosen = problems if functions is None else [str(name).lower().removeprefix("f") for name in functions]
    if not set(chosen) <= set(problems):
        raise ValueError(f"The functions of {suite} are the numbers 1 to {len(known)}; got {functions}.")
    return [problems[position] for position in dict.fromkeys(chosen)]


def classic(dim: int, functions: Sequence[Any] | None, seed: int) -> list[Problem]:
    centred = [function(name, dim) for name in dict.fromkeys(CLASSIC if functions is None else functions)]
    return centred + [replace(p.shifted(seed), name=f"{p.name}, shifted") for p in centred]


def shift_audit(dim: int, seed: int) -> dict[str, list[Problem]]:
    """The same functions three times over; with fewer, luck can pass for a bias. Schwefel is off-centre already."""
    centred = [function(name, dim) for name in CLASSIC if name != "schwefel"]
    moved = [p.moved(10 * np.ptp(p.bounds, axis=1)) for p in centred]
    return {"centred": centred, "shifted": [p.shifted(seed) for p in centred], "moved": moved}


def clustering(data: Dataset, objective: Objective) -> Problem:
    problem = centre_problem(data.X, k := data.n_clusters or 0, objective)
    if callable(objective):  # or its faults would be blamed on the entrants
        try:
            value = problem(data.X[Points(data.X).distinct_rows(k)].ravel())
        except Exception as error:
            raise ValueError(
                f"The objective {problem.name} fails on {data.name}. {described(error)}"
            ) from error
        if np.isnan(value):
            raise ValueError(f"The objective {problem.name} is NaN on {data.name}.")
    return replace(problem, name=data.name)


def best_known(data: Dataset, objective: Objective) -> float:
    """NaN, unless the data is a bundled set as it comes."""
    if data.name not in BEST_KNOWN:
        return np.nan
    bundled = load(data.name)
    same = data.n_clusters == bundled.n_classes and np.array_equal(data.X, bundled.X)
    return BEST_KNOWN[data.name].get(objective, np.nan) if same and isinstance(objective, str) else np.nan
