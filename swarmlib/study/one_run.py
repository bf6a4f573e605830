"""One run of a method on a problem, as a row of the table of runs."""

import json
import time
import warnings
from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import Pipeline

from ..cluster.problem import name_of
from ..datasets import Dataset
from ..metrics import accuracy, squared_error
from ..optimize import Problem, get_optimizer, minimize
from ..threads import one_thread
from .sharing import SELF_CONTAINED, shared

Measure = Callable[[Any, Any], dict[str, Any]]


def check_pairing(name: object, method: Any, problem: Dataset | Problem) -> None:
    if not isinstance(problem, Dataset | Problem):
        raise ValueError(f"A problem comes from load() or optimize.function(); got {problem!r}.")
    if isinstance(method, type):
        raise ValueError(f"{name} is a class. Give an object, such as {method.__name__}().")
    minimises = is_optimizer(method) or getattr(method, "func", None) is minimize
    if isinstance(problem, Dataset) and minimises:
        raise ValueError(
            f"{name} is an optimiser, and {problem.name} a data set. Put it into an estimator, such as "
            "IKHKMeans.as_stated(3, optimizer=...), or run it on cluster.centre_problem(X, k)."
        )
    if isinstance(problem, Problem) and hasattr(method, "fit"):
        raise ValueError(f"{name} is an estimator, so it needs a data set; {problem.name} is a function.")
    if is_optimizer(method):
        get_optimizer(method)


def one_run(
    measures: list[Measure], objective_name: str | None, method: Any, problem: Any, seed: int, run: int
) -> dict[str, Any]:
    with one_thread(), warnings.catch_warnings(record=True):
        work: Any = _minimise if isinstance(problem, Problem) else _fit
        row = work(method, problem, seed)
        row["objective_name"] = objective_name or row["objective_name"]
        if run == 0:
            row["method_settings"] = json.dumps(
                _settings(method if isinstance(problem, Problem) else row["model"])
            )
        for measure in measures:
            own = measure(row["model"], problem)
            row |= {"objective_name": objective_name or "objective"} | own if "objective" in own else own
        return {"history_evaluations": np.arange(1, len(row["history"]) + 1)} | row


def _settings(part: Any, name: str = "") -> dict[str, Any]:
    """All that a method was given. A "?" stands for what is not plain, such as a user's own code."""
    if part is None or isinstance(part, str | int | float):
        return {name: part}
    if getattr(part, "func", None) is minimize:
        given = part.keywords
    elif isinstance(part, BaseEstimator) and type(part).__module__.split(".")[0] in SELF_CONTAINED:
        given = part.get_params(deep=False)
    else:
        return {name: "?"}
    inner = (_settings(value, f"{name}__{key}" if name else key) for key, value in given.items())
    return {key: value for own in inner for key, value in own.items()}


def timed(work: Callable[[], Any]) -> dict[str, Any]:
    """The part of a run that takes time. A worker's warnings would be lost, so they become a column."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        start, result = time.perf_counter(), work()
        row = {"seconds": time.perf_counter() - start, "model": result}
    return row | ({"warning": str(caught[0].message)} if caught else {})


def _fitted(model: Any, X: np.ndarray) -> tuple[Any, np.ndarray]:
    return model, model.fit_predict(X)


def partition(labels: np.ndarray, data: Dataset) -> dict[str, Any]:
    """The columns that describe a partition."""
    row = {"labels": labels, "k": len(np.unique(labels)), "sse": squared_error(data.X, labels)}
    if data.y is not None:
        row["accuracy"], row["ari"] = accuracy(data.y, labels), adjusted_rand_score(data.y, labels)
    return row


def is_optimizer(method: Any) -> bool:
    return isinstance(method, str) or hasattr(method, "step")


def _minimise(method: Any, problem: Problem, seed: int) -> dict[str, Any]:
    solve = partial(minimize, optimizer=method, batched=True) if is_optimizer(method) else method
    row = shared(timed, partial(solve, problem, problem.bounds, random_state=seed))
    result = row["model"]
    row |= {"objective": result.fun, "objective_name": "objective", "history": result.history}
    row |= {"n_iter": result.nit, "n_evaluations": result.nfev}
    return row | {"history_evaluations": result.history_nfev}


def _fit(method: Any, data: Dataset, seed: int) -> dict[str, Any]:
    model = clone(method) if isinstance(method, BaseEstimator) else method(data)
    last, before = _last_step(model)
    k, has_centres = data.n_clusters or data.n_classes, np.ndim(getattr(last, "init", "")) == 2
    if isinstance(method, BaseEstimator) and k and not has_centres:
        for name, declared in signature(type(last)).parameters.items():
            at_default = name in ("n_clusters", "n_components") and getattr(last, name) == declared.default
            if at_default and isinstance(declared.default, int):
                last.set_params(**{name: k})
    model.set_params(**{name: seed for name in model.get_params() if name.split("__")[-1] == "random_state"})
    row = shared(timed, partial(_fitted, model, data.X))
    row["model"], labels = row["model"]
    row |= partition(labels, data)
    last, _ = _last_step(row["model"])
    row["objective"], name = _objective(last)
    row["objective_name"] = f"{name}, after {', '.join(before)}" if before else name
    row["history"] = getattr(last, "history_", np.empty(0))
    for name in ("n_iter", "n_evaluations", "history_evaluations", "best_start"):
        row |= {name: getattr(last, f"{name}_")} if hasattr(last, f"{name}_") else {}
    return row


def _last_step(model: Any) -> tuple[Any, list[str]]:
    """The estimator at the end of a pipeline, and the steps before it."""
    before: list[str] = []
    while isinstance(model, Pipeline):
        model, before = model[-1], [*before, *(repr(step) for _, step in model.steps[:-1])]
    return model, before


def _objective(model: Any) -> tuple[float, str]:
    """What a fitted model minimised, and a name that it shares only with models that minimise the same."""
    inertia = getattr(model, "inertia_", np.nan)
    value = getattr(model, "objective_", -model.lower_bound_ if hasattr(model, "lower_bound_") else inertia)
    if hasattr(model, "m_"):
        return value, f"fuzzy error with m={model.m_:g}"
    if hasattr(model, "covariances_"):
        return value, "negative log-likelihood"
    if named := getattr(model, "fitness", None) or getattr(model, "objective", None):
        return value, name_of(named)
    return value, "sse" if value == inertia else f"{type(model).__name__}'s own"
