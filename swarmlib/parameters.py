"""The notebooks' parameters: one check, used by the command line and from inside each notebook."""

import ast
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import yaml

from .paths import BUNDLED, notebook_path
from .rules import (
    ClusterCount,
    Count,
    Fuzzifier,
    Natural,
    NonNegative,
    Positive,
    Range,
    Share,
    allows,
    alternatives,
    describe,
)

# A name means the same in every notebook. `methods` and `functions` choose from the notebook's own list.
RULES: dict[str, Any] = {
    "datasets": list[str],
    "label": str | Count | None,
    "n_clusters": Annotated[int, Range(2, 10_000)] | None,
    "n_runs": Annotated[int, Range(1, 100_000)] | None,
    "seed": Natural,
    "n_jobs": Annotated[int, Range(-1, -1)] | Count,
    "output_dir": str | None,
    "extras": bool,
    "scale": Literal["standard", "minmax", "none"],
    "pop_size": Annotated[int, Range(4, 10_000)],
    "max_iter": Count | None,
    "max_evals": Count,
    "dim": Annotated[int, Range(2, 10_000)],
    # moth-flame K-means
    "fitness": Literal["mean_distance", "distance_sum"],
    "flame_memory": bool,
    # the krill herd
    "herd_size": Annotated[int, Range(4, 10_000)],
    "evals_per_k": Count,
    "max_clusters": Annotated[int, Range(2, 1000)],
    "compactness_weight": Share,
    "induced_speed": NonNegative,
    "foraging_speed": NonNegative,
    "diffusion_speed": NonNegative,
    "crossover": bool,
    "limit": Count,
    # the fireflies
    "m": Fuzzifier,
    "beta0": NonNegative,
    "gamma": NonNegative,
    "alpha": NonNegative,
    "inertia": NonNegative,
    "acceleration": NonNegative,
    "fcm_step": Literal["best", "all", "none"],
    "box": Literal["paper", "useful"],
    "max_messages": Count,
    "convergence_iter": Count,
    # the marine predators
    "step_size": NonNegative,
    "fads": Share,
    "chaotic_start": bool,
    "random_schedule": bool,
    "hierarchy": bool,
    "min_cluster_size": ClusterCount,
    "reg_covar": Positive,
    # your own table
    "file": str,
    "method": Literal[
        "MemeticKMeans", "RMFOKMeans", "IKHKMeans", "FAFCM", "FAAP", "MMPAGMM", "KMeans", "GaussianMixture"
    ],
    "features": list[str | Count] | None,
    "missing": Literal["error", "skip", "median"],
    "decimal": Literal["point", "comma"] | None,
    "header": bool | None,
    # the sweep report
    "sweep_dir": str | None,
}
WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None, "null": None}


def assignments(source: str) -> dict[str, ast.expr]:
    statements = [node for node in ast.parse(source).body if isinstance(node, ast.Assign)]
    return {t.id: node.value for node in statements for t in node.targets if isinstance(t, ast.Name)}


def declared(notebook: str) -> dict[str, Any]:
    """The parameters of a notebook, with their defaults."""
    cells = json.loads(notebook_path(notebook).read_bytes())["cells"]
    source = next(cell["source"] for cell in cells if "parameters" in cell["metadata"].get("tags", []))
    return {name: ast.literal_eval(value) for name, value in assignments("".join(source)).items()}


def check_names(names: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            nearest = get_close_matches(str(name).lower(), known, n=1, cutoff=0)[0]
            raise ValueError(f"There is no parameter {name!r}. Did you mean {nearest!r}?")


def resolve(defaults: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """The given values as their user meant them, or an error that says what each must be."""
    check_names(given, defaults)
    values = {}
    for name, value in given.items():
        rule = RULES.get(name) or list[Literal[tuple(defaults[name])]]  # type: ignore[misc, valid-type]
        try:
            values[name] = next(reading for reading in _readings(value, rule) if allows(rule, reading))
        except StopIteration:
            raise ValueError(f"{name} must be {describe(rule)}; got {value!r}.") from None
    if "datasets" in values:
        values["datasets"] = [
            name.lower() if name.lower() in BUNDLED else name for name in values["datasets"]
        ]
        for name in values["datasets"]:
            if name not in (*BUNDLED, *defaults["datasets"]) and not Path(name).expanduser().is_file():
                raise ValueError(f"{name!r} is neither a file nor a bundled data set ({', '.join(BUNDLED)}).")
    return values


def _readings(value: Any, rule: Any) -> Iterator[Any]:
    """What a value may stand for, likeliest first. Command lines and YAML deliver much as text."""
    lists = [option for option in alternatives(rule) if get_origin(option) is list]
    if isinstance(value, str) and value.lower() in WORDS:
        yield WORDS[value.lower()]
    if lists and value is not None:
        item_rule, items = get_args(lists[0])[0], value if isinstance(value, list | tuple) else [value]
        if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
            with suppress(yaml.YAMLError):
                items = yaml.load(value, yaml.BaseLoader)  # this loader builds only text, lists and dicts
        read = [next((r for r in _readings(item, item_rule) if allows(item_rule, r)), item) for item in items]
        yield [item for i, item in enumerate(read) if item not in read[:i]]
    yield str(value) if isinstance(value, Path) else value
    if isinstance(value, str) and get_origin(rule) is Literal:
        yield from (word for word in get_args(rule) if word.lower() == value.lower())
    if isinstance(value, str | float):
        with suppress(ValueError):
            yield int(str(value))
        with suppress(ValueError):
            number = float(value)
            yield int(number) if number.is_integer() else number
