"""Repeated runs, as one call that returns a tidy table."""

import time
import warnings
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from ..datasets import Dataset
from ..metrics import accuracy
from ..optimize import Problem, minimize
from ..settings import Count, check
from .workers import run_all, someone_is_watching

KEYS = ["experiment", "method", "problem", "run"]
IDENTITY = [*KEYS, "run_seed", "family", "variant"]
COLUMNS = [*IDENTITY, "objective", "objective_name", "n_iter", "n_evaluations", "seconds"]
OBJECTS = ["history", "history_evaluations", "labels", "model"]  # kept in the table, but not in runs.csv
Measure = Callable[[Any, Any], dict[str, Any]]
Name = str | tuple[str, str]  # a method, or its family and what sets this variant apart


def family_and_variant(name: Name) -> tuple[str, str]:
    return name if isinstance(name, tuple) else (name, "")


def optimizer_runs(optimizers: Mapping[Name, Any], **settings: Any) -> dict[Name, Callable[..., Any]]:
    """Methods for `repeat` that call `minimize` with each optimiser and these settings."""
    return {name: partial(minimize, optimizer=o, batched=True, **settings) for name, o in optimizers.items()}


def ablations(family: str, optimizer: Any, *switches: str) -> dict[Name, Any]:
    """Variants of an optimiser, each with one switch turned off."""
    names = {switch: (family, f"no {switch.replace('_', ' ')}") for switch in switches}
    return {name: clone(optimizer).set_params(**{switch: False}) for switch, name in names.items()}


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
    objective_name: str = "objective",
) -> pd.DataFrame:
    """Run every method `n_runs` times on every problem, and return one row per run.

    On a `Dataset`, a method is an estimator, whose `n_clusters` becomes the data's, or a function from the
    data to an estimator. On a `Problem`, it comes from `optimizer_runs`. `measure(model, problem)`, or each
    of a list, may add or replace columns. A method named ("A", "b") is shown as "A, b", with A as its `family`
    and b as its `variant`. A run's seed derives from `seed`, the problem's name and the run's number, so
    methods share seeds and no result depends on `n_jobs` or on what else is run.
    """
    check("n_runs", n_runs, Count)
    keys, tasks, measures = [], [], [measure] if callable(measure) else measure or []
    for problem in problems:
        if isinstance(problem, Dataset):
            problem = replace(problem, cells={})  # a worker has no use for the file's text
        for name, method in methods.items():
            family, variant = family_and_variant(name)
            shown = f"{family}, {variant}" if variant else family
            for run in range(n_runs):
                entropy = np.random.SeedSequence([seed, zlib.crc32(problem.name.encode()), run])
                own_seed = int(entropy.generate_state(1)[0])
                identity = experiment, shown, problem.name, run, own_seed, family, variant
                keys.append(dict(zip(IDENTITY, identity)))
                tasks.append((method, problem, own_seed, measures))
    results = run_all(_run, tasks, n_jobs)
    bar = tqdm(results, experiment, len(tasks), leave=False, disable=not someone_is_watching())
    rows = [key | {"objective_name": objective_name} | row for row, key in zip(bar, keys)]
    extra = [c for c in dict.fromkeys(c for row in rows for c in row) if c not in COLUMNS + OBJECTS]
    return pd.DataFrame(rows, columns=COLUMNS + extra + OBJECTS)


@cache
def _thread_pools() -> ThreadpoolController:
    import sklearn.cluster  # noqa: F401  (loads the OpenMP library, so that the controller finds it)

    return ThreadpoolController()


def _run(method: Any, problem: Dataset | Problem, seed: int, measures: list[Measure]) -> dict[str, Any]:
    # One thread gives the same sums in the same order, however many workers there are.
    with _thread_pools().limit(limits=1), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        if isinstance(problem, Problem):
            start = time.perf_counter()
            model = method(problem, problem.bounds, random_state=seed)
            row = {"seconds": time.perf_counter() - start, "objective": model.fun, "n_iter": model.nit}
            row |= {"n_evaluations": model.nfev, "history_evaluations": model.history_nfev}
            row["history"] = model.history
        else:
            model = _configured(method, problem, seed)
            start = time.perf_counter()
            labels = model.fit_predict(problem.X)
            row = {"seconds": time.perf_counter() - start, "k": len(np.unique(labels)), "labels": labels}
            row |= _describe(model)
            if problem.y is not None:
                row["accuracy"] = accuracy(problem.y, labels)
                row["ari"] = adjusted_rand_score(problem.y, labels)
        if caught:  # a worker's warnings would be lost, so they become a column
            row["warning"] = str(caught[0].message)
        for measure in measures:
            row |= measure(model, problem)
        return {"model": model, "history_evaluations": np.arange(1, len(row["history"]) + 1)} | row


def _configured(method: Any, data: Dataset, seed: int) -> Any:
    model = clone(method) if isinstance(method, BaseEstimator) else method(data)
    settings, k = model.get_params(deep=False), data.n_clusters or data.n_classes
    if isinstance(method, BaseEstimator) and k:
        model.set_params(**{n: k for n in ("n_clusters", "n_components") if isinstance(settings.get(n), int)})
    return model.set_params(random_state=seed) if "random_state" in settings else model


def _describe(model: Any) -> dict[str, Any]:
    names = ("objective", "n_iter", "n_evaluations", "history", "history_evaluations")
    objective = getattr(model, "inertia_", -getattr(model, "lower_bound_", np.nan))  # scikit-learn's names
    row = {"objective": objective, "history": np.empty(0)}
    return row | {name: getattr(model, f"{name}_") for name in names if hasattr(model, f"{name}_")}
