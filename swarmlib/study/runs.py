"""Repeated runs, as one call that returns a tidy table."""

import os
import sys
import threading
import time
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from ..datasets import Dataset
from ..metrics import accuracy
from ..optimize import Problem, minimize
from ..rules import Count, check

KEYS = ["experiment", "method", "problem", "run"]
COLUMNS = [*KEYS, "run_seed", "objective", "objective_name", "n_iter", "n_evaluations", "seconds"]
OBJECTS = ["history", "history_evaluations", "labels", "model"]  # kept in the table, but not in runs.csv
Measure = Callable[[Any, Any], dict[str, Any]]

WORKER_START_SECONDS = 2.0
_serial_seconds = 0.0  # spent by this process so far; past the price of starting workers, they are worth it


def optimizer_runs(optimizers: Mapping[str, Any], **settings: Any) -> dict[str, Callable[..., Any]]:
    """Methods for `repeat` that call `minimize` with each optimiser and these settings."""
    return {name: partial(minimize, optimizer=o, batched=True, **settings) for name, o in optimizers.items()}


def ablations(name: str, optimizer: Any, *switches: str) -> dict[str, Any]:
    """Variants of an optimiser, each with one switch turned off."""
    return {f"{name}, no {s.replace('_', ' ')}": clone(optimizer).set_params(**{s: False}) for s in switches}


def repeat(
    methods: Mapping[str, Any],
    problems: Iterable[Dataset | Problem],
    n_runs: int = 30,
    seed: int = 0,
    n_jobs: int = -1,
    measure: Measure | None = None,
    experiment: str = "main",
    objective_name: str = "objective",
) -> pd.DataFrame:
    """Run every method `n_runs` times on every problem, and return one row per run.

    On a `Dataset`, a method is an estimator, whose `n_clusters` becomes the data's, or a function from the
    data to an estimator. On a `Problem`, it comes from `optimizer_runs`. `measure(model, problem)` may add or
    replace columns. A run's seed derives from `seed`, the problem's name and the run's number, so methods
    share seeds and no result depends on `n_jobs` or on what else is run.
    """
    check("n_runs", n_runs, Count)
    keys, tasks = [], []
    for problem in problems:
        if isinstance(problem, Dataset):
            problem = replace(problem, cells={})  # a worker has no use for the file's text
        for name, method in methods.items():
            for run in range(n_runs):
                entropy = np.random.SeedSequence([seed, zlib.crc32(problem.name.encode()), run])
                own_seed = int(entropy.generate_state(1)[0])
                keys.append(dict(zip(COLUMNS, (experiment, name, problem.name, run, own_seed))))
                tasks.append((method, problem, own_seed, measure))
    bar = tqdm(
        _run_all(tasks, n_jobs), experiment, len(tasks), leave=False, disable=not someone_is_watching()
    )
    rows = [key | {"objective_name": objective_name} | row for row, key in zip(bar, keys)]
    extra = [
        column for column in dict.fromkeys(c for row in rows for c in row) if column not in COLUMNS + OBJECTS
    ]
    return pd.DataFrame(rows, columns=COLUMNS + extra + OBJECTS)


def _run_all(tasks: list[tuple], n_jobs: int) -> Iterator[dict[str, Any]]:
    global _serial_seconds
    done, alone = 0, effective_n_jobs(n_jobs) == 1 or len(tasks) == 1
    while done < len(tasks) and (alone or _serial_seconds < WORKER_START_SECONDS):
        row = _run(*tasks[done])
        done, _serial_seconds = done + 1, _serial_seconds + row["seconds"]
        yield row
    if done < len(tasks):
        # joblib replaces a worker that has grown or idled. That loses nothing, but its warning would be stored.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        workers = Parallel(n_jobs, return_as="generator", initializer=_leave_with, initargs=(os.getpid(),))
        yield from workers(delayed(_run)(*task) for task in tasks[done:])


def _leave_with(parent: int) -> None:
    """End this worker when its parent ends. Otherwise a busy worker outlives a killed notebook."""
    import psutil

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@cache
def _thread_pools() -> ThreadpoolController:
    import sklearn.cluster  # noqa: F401  (loads the OpenMP library, so that the controller finds it)

    return ThreadpoolController()


def _run(method: Any, problem: Dataset | Problem, seed: int, measure: Measure | None) -> dict[str, Any]:
    # One thread gives the same sums in the same order, however many workers there are.
    with _thread_pools().limit(limits=1), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        if isinstance(problem, Problem):
            start = time.perf_counter()
            model = method(problem, problem.bounds, random_state=seed)
            row = {"seconds": time.perf_counter() - start, "objective": model.fun, "n_iter": model.nit}
            row |= {
                "n_evaluations": model.nfev,
                "history": model.history,
                "history_evaluations": model.history_nfev,
            }
        else:
            model = _configured(method, problem, seed)
            start = time.perf_counter()
            labels = model.fit_predict(problem.X)
            row = {"seconds": time.perf_counter() - start, "k": len(np.unique(labels)), "labels": labels}
            row |= _describe(model)
            if problem.y is not None:
                row |= {
                    "accuracy": accuracy(problem.y, labels),
                    "ari": adjusted_rand_score(problem.y, labels),
                }
        if caught:  # a worker's warnings would be lost, so they become a column
            row["warning"] = str(caught[0].message)
        row |= {"model": model} | (measure(model, problem) if measure else {})
        return {"history_evaluations": np.arange(1, len(row["history"]) + 1)} | row


def _configured(method: Any, data: Dataset, seed: int) -> Any:
    model = clone(method) if isinstance(method, BaseEstimator) else method(data)
    settings, k = model.get_params(deep=False), data.n_clusters or data.n_classes
    if isinstance(method, BaseEstimator) and k:
        model.set_params(**{n: k for n in ("n_clusters", "n_components") if isinstance(settings.get(n), int)})
    return model.set_params(random_state=seed) if "random_state" in settings else model


def _describe(model: Any) -> dict[str, Any]:
    names = ("objective", "n_iter", "n_evaluations", "history", "history_evaluations")
    row = {
        "objective": getattr(model, "inertia_", -getattr(model, "lower_bound_", np.nan)),
        "history": np.empty(0),
    }
    return row | {name: getattr(model, f"{name}_") for name in names if hasattr(model, f"{name}_")}


def someone_is_watching() -> bool:
    """True at a terminal or in JupyterLab; false under papermill and nbval, which would store the bar."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        return bool(shell.kernel.get_parent().get("content", {}).get("allow_stdin"))  # type: ignore[union-attr]
    return sys.stderr.isatty()


def curves(runs: pd.DataFrame, most: int = 201) -> pd.DataFrame:
    """Each run's objective by iteration and evaluations, thinned to `most` entries that include both ends."""
    kept = [np.linspace(0, len(h) - 1, min(most, len(h))).round().astype(int) for h in runs["history"]]
    table = runs[KEYS].iloc[np.repeat(np.arange(len(runs)), list(map(len, kept)))].reset_index(drop=True)

    def joined(column: str) -> np.ndarray:
        return np.concatenate([np.empty(0, int), *(np.asarray(h)[i] for h, i in zip(runs[column], kept))])

    iterations = np.concatenate([np.empty(0, int), *kept])
    return table.assign(
        iteration=iterations, evaluations=joined("history_evaluations"), objective=joined("history")
    )


def first_within(history: ArrayLike, target: float, never: float = np.inf) -> float:
    """The first iteration whose value is at most `target`."""
    reached = np.flatnonzero(np.asarray(history) <= target)
    return int(reached[0]) if len(reached) else never


def curve_shape(raw: np.ndarray, history: np.ndarray, final: float) -> dict[str, float]:
    """The iterations `needed` for `history` to stay within 0.1% of `final`, and two measures of the raw curve.

    `rise` is its total upward movement and `late_range` its range in the second half, both relative to `final`.
    """
    finite = raw[np.isfinite(raw)] / final if np.isfinite(raw).any() and final else np.zeros(1)
    return {
        "needed": min(
            len(history) - 1, 1 + int(np.flatnonzero(~np.isclose(history, final, 1e-3, 0)).max(initial=-1))
        ),
        "rise": round(float(np.diff(finite).clip(min=0).sum()), 9),
        "late_range": round(float(np.ptp(finite[len(finite) // 2 :])), 9),
    }
