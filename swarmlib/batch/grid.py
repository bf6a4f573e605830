"""A sweep's plan: its checked points, each named by a digest of all that its results depend on."""

import json
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count, product
from pathlib import Path
from typing import Any

import yaml

from ..protocol.fingerprints import digest, software
from ..protocol.notebooks import Notebook, papers, shipped
from ..protocol.parameters import relocated
from ..protocol.results import changed, is_whole
from ..protocol.sources import MAX_FILE_BYTES, find_code, imported_from
from .sample import read_span, sample

MAX_POINTS = 100_000


@dataclass(frozen=True, eq=False)
class Point:
    key: str
    swept: dict[str, str]  # as tables show them
    parameters: dict[str, Any]  # as the notebook gets them

    def folder(self, out: Path) -> Path:
        """One that the user has edited is theirs, so the point moves to the next."""
        folders = (out / "points" / (self.key + f"-{n}" * (n > 1)) for n in count(1))
        return next(folder for folder in folders if is_whole(folder) or not changed(folder))

    def is_done(self, out: Path) -> bool:
        return is_whole(self.folder(out))

    def __str__(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.swept.items())


@dataclass(frozen=True)
class Plan:
    """Holds copies of the notebook and the input files, so that editing them cannot split a running sweep."""

    notebook: Notebook
    software: dict[str, str]
    inputs: dict[str, bytes]
    fixed: dict[str, Any]
    points: list[Point]
    sampled: tuple[str, ...] = ()


def sweepable() -> list[str]:
    return [*papers(), "your_optimiser"]


def shown(value: Any) -> str:
    return ", ".join(map(str, value)) or "(none)" if isinstance(value, list) else str(value)


def make_plan(name: str, grid: dict[str, list[Any]], fixed: dict[str, Any], crossed: bool = True) -> Plan:
    """A point for each combination of the grid's values or, unless `crossed`, for each position in its lists."""
    if name in shipped() and name not in sweepable():
        raise ValueError(f"{name} cannot be swept. Give a path, or one of {', '.join(sweepable())}.")
    notebook = Notebook(name)
    defaults = notebook.parameters.defaults
    fixed = fixed if "datasets" in grid else notebook.own_files | fixed
    notebook.parameters.check_names([*grid, *fixed])
    for parameter in (*grid, *fixed):
        if parameter in ("output_dir", "n_jobs"):
            raise ValueError(f"A sweep sets {parameter} itself. Use --out and --jobs.")
        if parameter in grid and (parameter in fixed or not grid[parameter]):
            raise ValueError(f"{parameter} must be either swept over some values or fixed.")
    if not grid:
        raise ValueError("There is nothing to sweep. Give --grid NAME=A,B,C or --config FILE.")
    if (total := (math.prod if crossed else max)(map(len, grid.values()))) > MAX_POINTS:
        raise ValueError(f"The grid has {total:,} points; the limit is {MAX_POINTS:,}.")
    inputs: dict[str, bytes] = {}

    def portable_table(source: str) -> str:
        """A user's file travels with the sweep, under a name that changes with its content."""
        if notebook.parameters.source(source).kind != "file":
            return source
        if (path := Path(source).expanduser()).stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"{source} is past the limit of {MAX_FILE_BYTES // 10**6} MB.")
        content = path.read_bytes()
        inputs[copy := f"inputs/{digest(content)}/{path.name}"] = content
        if sum(Path(other).name == path.name for other in inputs) > 1:
            raise ValueError(f"Two files are named {path.name}, so their results would mix. Rename one.")
        return copy

    def portable_code(given: str) -> str:
        """So does their code, with what it imports."""
        if not (code := find_code(given)):
            return given
        files = {code.path.name: (content := code.path.read_bytes())}
        files |= imported_from(code.path.parent, content.decode(errors="replace"))
        folder = f"inputs/{digest(*files.values())}"
        inputs.update({f"{folder}/{name}": content for name, content in files.items()})
        return f"{folder}/{code.path.name}:{code.name}"

    def checked(parameter: str, value: Any) -> tuple[str, Any]:
        resolved = notebook.parameters.resolve({parameter: value})
        return shown(resolved[parameter]), relocated(resolved, portable_table, portable_code)[parameter]

    read = {p: [checked(p, value) for value in values] for p, values in grid.items()}
    axes = [{repr(value): (text, value) for text, value in pairs}.values() for pairs in read.values()]
    constants = {parameter: checked(parameter, value) for parameter, value in fixed.items()}
    versions, points = software(), []
    origin = digest(json.dumps([notebook.code, versions]).encode(), *notebook.modules.values())
    for choice in product(*axes) if crossed else zip(*read.values()):
        parameters = {p: value for p, (_, value) in (*constants.items(), *zip(grid, choice))}
        altered = {p: value for p, value in parameters.items() if p not in defaults or value != defaults[p]}
        key = digest(json.dumps([origin, altered], sort_keys=True).encode())
        points.append(Point(key, {p: text for p, (text, _) in zip(grid, choice)}, parameters))
    return Plan(notebook, versions, inputs, {p: text for p, (text, _) in constants.items()}, points)


def read_request(
    name: str | None,
    options: Iterable[str],
    given: dict[str, Any],
    config: Path | None,
    count: int | None = None,
) -> Plan:
    """The plan of a command line. Its options take precedence over the file's entries."""
    file = _read_config(config) if config else {}
    grid: dict[str, list[Any]] = {}
    for option in options:
        parameter, equals, values = option.partition("=")
        if not equals or not values:
            raise ValueError(f"--grid needs the form NAME=A,B,C; got {option!r}.")
        # A comma inside brackets belongs to a list, as in datasets=[iris,wine],glass
        grid.setdefault(parameter.strip(), []).extend(v.strip() for v in re.split(r",(?![^\[]*\])", values))
    swept = {p: v if isinstance(v, list) else [v] for p, v in file.get("grid", {}).items() if p not in given}
    fixed = {p: value for p, value in file.get("parameters", {}).items() if p not in grid}
    if not (name := name or file.get("notebook")):
        raise ValueError(f"Name the notebook to sweep: a path, or one of {', '.join(sweepable())}.")
    grid, fixed, parameters = swept | grid, fixed | given, Notebook(name).parameters
    spans = {p: span for p, values in grid.items() if (span := read_span(p, values, parameters))}
    if not (wanted := str(count or file.get("sample", ""))):
        if spans:
            raise ValueError(f"{next(iter(spans))} has a range, which needs --sample N.")
        return make_plan(name, grid, fixed)
    if not (wanted.isdecimal() and 1 <= int(wanted) <= MAX_POINTS and grid and all(grid.values())):
        raise ValueError(f"A sample needs from 1 to {MAX_POINTS:,} points, and a --grid to draw them from.")
    plan = make_plan(name, sample(grid, spans, int(wanted)), fixed, crossed=False)
    return replace(
        plan, points=list({point.key: point for point in plan.points}.values()), sampled=tuple(spans)
    )


def _read_config(path: Path) -> dict[str, Any]:
    try:
        file = yaml.load(path.read_bytes(), yaml.BaseLoader)  # all text: the rules decide the types
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    shapes = {"notebook": str, "sample": str, "grid": dict, "parameters": dict}
    if not isinstance(file, dict) or not all(isinstance(file[key], shapes.get(key, ())) for key in file):
        raise ValueError(
            f"{path} may hold only `notebook`, `sample`, and `grid` and `parameters` (mappings)."
        )
    return file
