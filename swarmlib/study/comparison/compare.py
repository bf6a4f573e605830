"""`compare`: check the entrants, then run them and their rivals on a suite."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from ...cluster.problem import Objective, name_of
from ...datasets import Dataset, load
from ...datasets.loading import Scale
from ...optimize import Problem, Walls
from ...protocol.parameters import READING
from ...protocol.sources import find_code, find_source
from ...settings import Natural, PopSize, Range, check
from ..entrants import configured, gather, settings_of
from ..one_run import partition
from ..reports.own_table import prepared
from ..runs import ablations, join, tabulate
from ..sharing import lasting_cache
from ..user_code import from_file
from . import suites
from .referee import LOCAL, Rules, kept_run, refereed

Suite = Literal["bbob", "cec2022", "classic", "clustering"]
RIVALS = ("cmaes", "lshade", "pso", "gwo", "random")
AUDIT_RUNS = 5  # at most; a bias worth the name is a factor of ten


def compare(
    optimizer: Any,
    suite: Suite = "bbob",
    dim: int = 10,
    max_evals: int = 10_000,
    n_runs: int = 10,
    rivals: Any = RIVALS,
    functions: Sequence[int | str] | int | None = None,
    datasets: Sequence[Any] | None = None,
    objective: Any = "distance_sum",
    label: str | int | None = None,
    n_clusters: int | None = None,
    scale: Scale = "none",
    pop_size: int = 30,
    walls: Walls = "reflect",
    extras: bool = False,
    seed: int = 0,
    n_jobs: int = -1,
    **settings: Any,
) -> pd.DataFrame:
    """Run the entrants and their rivals at equal evaluations, and return a row per run for `Comparison`.

    Parameters
    ----------
    optimizer, rivals : an entrant, a list, or a dict that names them. An entrant is one of our optimisers'
        names, an `Optimizer`, a function `solve(func, bounds, max_evals, seed)`, or "FILE.py:NAME" for either.
    functions : a part of the suite, by number or, in "classic", by name.
    datasets, objective, label, n_clusters, scale : the problems of the suite "clustering".
    extras : also run the shift audit, and an ablation of each of the entrants' switches.
    settings : `optimizer__b=0.5` sets the entrants' `b`. The options of `load` apply to files.
    """
    rules = _checked_rules(max_evals, pop_size, walls)
    check("suite", suite, Suite)
    check("seed", seed, Natural)
    check("dim", dim, Annotated[int, Range(2, 10_000)])
    check("n_clusters", n_clusters, Annotated[int, Range(2, 10_000)] | None)
    reading = {name: settings.pop(name) for name in READING if name in settings}
    functions = [functions] if isinstance(functions, int | str) else functions
    objective, data = from_file(code) if (code := find_code(objective)) else objective, []
    if suite == "clustering":
        if functions is not None:
            raise ValueError("The suite clustering takes datasets, not functions.")
        data = _tables(datasets, reading | {"label": label}, n_clusters, scale, seed)
        problems = [suites.clustering(d, objective) for d in data]
    elif datasets or label or n_clusters or objective != "distance_sum":
        raise ValueError(
            f"datasets, objective, label and n_clusters are for the suite clustering, not {suite}."
        )
    elif suite == "classic":
        problems = suites.classic(dim, functions, seed)
    else:
        problems = suites.from_ioh(suite, dim, functions)
    others = gather(RIVALS if rivals is None else rivals)
    local = {_local_name(objective): LOCAL} if data and others else {}
    entrants, others = _field(gather(optimizer), others, settings, local)
    variants = {k: v for name, e in entrants.items() for k, v in ablations(name, e).items()} if extras else {}
    for name, entrant in (entrants | others).items():
        _try_out(name, entrant, problems, rules)

    def run(experiment: str, methods: dict, problems: list[Problem], n_runs: int) -> pd.DataFrame:
        runs = tabulate(partial(kept_run, rules, cache), methods, problems, n_runs, seed, n_jobs, experiment)
        role = np.where(runs["family"].isin(list(entrants)), "entrant", "rival")
        return runs.assign(objective_name="error", suite=suite, role=role, failure=runs.get("failure"))

    cache = lasting_cache()
    runs = run(suite, entrants | others | local, problems, n_runs)
    runs = join(runs, run("ablation", variants, problems, n_runs)) if variants else runs
    runs = _with_partitions(runs, data, problems, objective) if data else runs
    audit = suites.shift_audit(dim, seed) if extras else {}
    audited = [run(name, entrants | others, own, min(n_runs, AUDIT_RUNS)) for name, own in audit.items()]
    return join(runs, *audited).assign(max_evals=rules.max_evals, pop_size=pop_size, dim=dim)


def _checked_rules(max_evals: Any, pop_size: int, walls: Walls) -> Rules:
    check("pop_size", pop_size, PopSize)
    check("walls", walls, Walls)
    check("max_evals", max_evals, Annotated[float, Range(1, 100_000_000)])
    if max_evals < pop_size:
        raise ValueError(f"max_evals={max_evals} is below one population, pop_size={pop_size}.")
    return Rules(int(max_evals), pop_size, walls)


def _tables(given: Any, reading: dict, n_clusters: int | None, scale: Scale, seed: int) -> list[Dataset]:
    given = suites.BEST_KNOWN if given is None else given if isinstance(given, list | tuple) else [given]
    tables: list[Dataset] = []
    for source in given:
        bundled = isinstance(source, str) and find_source(source).kind == "bundled"
        data = source if isinstance(source, Dataset) else load(source, **{} if bundled else reading)
        tables.append(prepared(data, scale, n_clusters, seed, tables))
    return tables


def _field(entrants: dict, others: dict, settings: dict[str, Any], local: dict) -> tuple[dict, dict]:
    """The entrants with their settings and under names of their own, and the rivals that are not among them."""
    if not entrants:
        raise ValueError("There is no entrant to compare.")
    offered = {name: settings_of(entrant) for name, entrant in entrants.items()}
    known = [f"optimizer__{setting}" for own in offered.values() for setting in own]
    if unknown := [key for key in settings if key not in known]:
        has = ", ".join(known) or "none"
        raise ValueError(f"There is no setting {unknown[0]!r}. The entrants have {has}.")
    changes, field = {key.removeprefix("optimizer__"): value for key, value in settings.items()}, {}
    for name, entrant in entrants.items():
        entrant = configured(entrant, **{key: changes[key] for key in changes if key in offered[name]})
        if type(rival := others.get(name)) is type(entrant) and repr(rival) == repr(entrant):
            del others[name]
        field[f"{name} (yours)" if name in others | local else name] = entrant
    return field, others


def _try_out(name: str, entrant: Any, problems: list[Problem], rules: Rules) -> None:
    """Refuse an entrant that fails three short runs out of three."""
    short = min(rules.max_evals, 10 * rules.pop_size)
    for seed, problem in enumerate(problems and [problems[0], problems[len(problems) // 2], problems[-1]]):
        if not (failure := refereed(rules, entrant, problem, seed, short).get("failure")):
            return
    raise ValueError(
        f"{name} fails in a trial run. {failure}" if problems else "There are no problems to solve."
    )


def _local_name(objective: Objective) -> str:
    return "K-medians" if objective in ("distance_sum", "mean_distance") else "K-means"


def _with_partitions(runs: pd.DataFrame, data: list[Dataset], problems: list, objective: Any) -> pd.DataFrame:
    """Add what the best centres make of the data. The classes are used only here."""
    known = {d.name: (d, p.formula, suites.best_known(d, objective)) for d, p in zip(data, problems)}
    rows = []
    for run in runs.to_dict("records"):
        d, formula, run["best_known"] = known[run["problem"]]
        found = {} if isinstance(run["failure"], str) else partition(formula.labels(run["model"]), d)
        if found and found["k"] < formula.k and objective not in ("distance_sum", "sse"):
            # Its value is then a mere penalty.
            found = {"objective": np.inf, "failure": "It left a cluster empty."}
        rows.append(run | found | {"objective_name": name_of(objective)})
    return pd.DataFrame(rows)
