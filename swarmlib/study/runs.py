"""Repeated runs, as one call that returns a tidy table."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..datasets import Dataset
from ..optimize import Problem, minimize
from ..settings import Count, check
from .entrants import configured, settings_of
from .one_run import Measure, check_pairing, one_run
from .workers import run_all, with_bar

KEYS = ["experiment", "method", "problem", "run"]
IDENTITY = [*KEYS, "run_seed", "family", "variant"]
COLUMNS = [*IDENTITY, "objective", "objective_name", "n_iter", "n_evaluations", "seconds"]
OBJECTS = ["history", "history_evaluations", "labels", "model"]  # kept in the table, but not in runs.csv
Name = str | tuple[str, str]  # a method, or its family and what sets this variant apart


def family_and_variant(name: Name) -> tuple[str, str]:
    return name if isinstance(name, tuple) else (name, "")


def optimizer_runs(optimizers: Mapping[Name, Any], **settings: Any) -> dict[Name, Callable[..., Any]]:
    """Methods for `repeat` that call `minimize` with each optimiser and these settings."""
    return {name: partial(minimize, optimizer=o, batched=True, **settings) for name, o in optimizers.items()}


def ablations(family: str, optimizer: Any, *switches: str) -> dict[Name, Any]:
    """Variants of an optimiser, each with one switch turned off. With none named, each of its own is flipped."""
    flipped = {name: not value for name, value in settings_of(optimizer).items() if isinstance(value, bool)}
    return {
        (family, f"{'with' if on else 'no'} {name.replace('_', ' ')}"): configured(optimizer, **{name: on})
        for name, on in (dict.fromkeys(switches, False) or flipped).items()
    }


def join(*tables: pd.DataFrame) -> pd.DataFrame:
    """Several tables of runs as one."""
    return pd.concat([runs for runs in tables if len(runs)] or tables, ignore_index=True)


def repeat(
    methods: Mapping[Name, Any],
    problems: Iterable[Dataset | Problem],
    n_runs: int = 30,
    seed: int = 0,
    n_jobs: int = -1,
    measure: Measure | list[Measure] | None = None,
    experiment: str = "main",
    objective_name: str | None = None,
) -> pd.DataFrame:
    """Run every method `n_runs` times on every problem, and return one row per run.

    On a `Dataset`, a method is an estimator, a pipeline that ends in one, or a function from the data to either.
    An estimator whose number of clusters is its class's default gets the data's. On a `Problem`, a method is
    an optimiser, or comes from `optimizer_runs`. One named ("A", "b") is shown as "A, b", with A as its `family`
    and b as its `variant`.

    `measure(model, problem)`, or each of a list, may add or replace columns. `objective_name` declares that
    all the objectives are one quantity; otherwise each run names its own. A run's seed derives from `seed`, the
    problem's name and the run's number, so methods share seeds and no result depends on `n_jobs` or on what
    else is run.
    """
    check("methods", methods, Mapping)
    check("problems", problems, Iterable)
    # A worker has no use for a file's text.
    problems = [replace(p, table=None) if isinstance(p, Dataset) else p for p in problems]
    for problem, (name, method) in product(problems, methods.items()):
        check_pairing(name, method, problem)
    one = partial(one_run, [measure] if callable(measure) else measure or [], objective_name)
    return tabulate(one, methods, problems, n_runs, seed, n_jobs, experiment)


def tabulate(
    one: Callable, methods: Mapping, problems: list, n_runs: int, seed: int, n_jobs: int, experiment: str
) -> pd.DataFrame:
    """The table of the rows that `one(method, problem, seed, run)` returns."""
    check("n_runs", n_runs, Count)
    keys, tasks = [], []
    for (title, problem), (name, method) in product(zip(_titles(problems), problems), methods.items()):
        family, variant = family_and_variant(name)
        shown = f"{family}, {variant}" if variant else family
        for run in range(n_runs):
            entropy = np.random.SeedSequence([seed, zlib.crc32(problem.name.encode()), run])
            own_seed = int(entropy.generate_state(1)[0])
            keys.append(dict(zip(IDENTITY, (experiment, shown, title, run, own_seed, family, variant))))
            tasks.append((method, problem, own_seed, run))
    bar = with_bar(run_all(one, tasks, n_jobs), experiment, len(tasks))
    rows = [key | row for row, key in zip(bar, keys)]
    extra = [c for c in dict.fromkeys(c for row in rows for c in row) if c not in COLUMNS + OBJECTS]
    return pd.DataFrame(rows, columns=COLUMNS + extra + OBJECTS)


def _titles(problems: list[Dataset | Problem]) -> list[str]:
    """Their names, with what tells them apart where several share one."""

    def described(p: Dataset | Problem) -> str:
        if isinstance(p, Dataset):
            return f"{p.name}, {len(p.X)} × {p.X.shape[1]}"
        return f"{p.name}, {len(p.bounds)}-D" + ", shifted" * (p.offset is not None)

    names = Counter(p.name for p in problems)
    titles = [described(p) if names[p.name] > 1 else p.name for p in problems]
    return [f"{t} ({titles[: i + 1].count(t)})" if titles.count(t) > 1 else t for i, t in enumerate(titles)]
