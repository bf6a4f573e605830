"""A notebook's parameters: one check, used by the command line and from inside the notebook.

A parameter is a plain literal in the parameters cell. Its default gives its type, and its comment may end with
the values allowed: `in [0, 1]`, `in (1, inf)` or `in {fast, slow}`. If the comment of NAME mentions NAME__,
then every NAME__SETTING is a parameter too.
"""

import ast
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import yaml

from ..settings import Count, Natural, Range, allows, alternatives, choices, describe
from .sources import BUNDLED, Source, find_code, find_source

# These mean the same in every notebook.
SHARED: dict[str, Any] = {
    "datasets": list[str],
    "label": str | Count | None,
    "n_clusters": Annotated[int, Range(2, 10_000)] | None,
    "n_runs": Annotated[int, Range(1, 100_000)] | None,
    "seed": Natural,
    "n_jobs": Annotated[int, Range(-1, -1)] | Count,
    "output_dir": str | None,
    "scale": Literal["standard", "minmax", "none"],
    "pop_size": Annotated[int, Range(4, 10_000)],
    "max_iter": Count | None,
    "max_evals": Count,
    "walls": Literal["reflect", "clip", "source"],
    "thresholds": Literal["usual", "lenient", "strict"],
    "verdicts_only": bool,
    "dim": Annotated[int, Range(2, 10_000)],
    "sweep_dir": str | None,
    "readings_dir": str | None,
}
# How to read a user's file. A notebook with `datasets` takes these without declaring them.
READING: dict[str, Any] = {
    "features": list[str | Count] | None,
    "ignore": list[str | Count] | None,
    "missing": Literal["error", "skip", "median"],
    "decimal": Literal["point", "comma"] | None,
    "header": bool | None,
    "sheet": str | Count | None,
    "separator": str | None,
    "encoding": str | None,
}
WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None, "null": None}
_NUMBER = r"(-?\d[\d._]*(?:e[-+]?\d+)?|-?inf)"


class Parameters:
    """The `defaults` and `rules` that a cell declares."""

    def __init__(self, cell: str) -> None:
        self.defaults: dict[str, Any] = {}
        self.rules: dict[str, Any] = {}
        self.with_settings: list[str] = []
        for name, default, comment in _assignments(cell):
            self.defaults[name], self.rules[name] = default, _rule(name, default, comment)
            self.with_settings += [name] * (f"{name}__" in comment)
        if "datasets" in self.defaults:
            self.rules = READING | self.rules

    def is_setting(self, name: str) -> bool:
        return any(name.startswith(f"{holder}__") for holder in self.with_settings)

    def takes(self, name: str) -> bool:
        return name in self.rules or self.is_setting(name)

    def check_names(self, names: Iterable[str]) -> None:
        check_names([name for name in names if not self.takes(name)], self.rules)

    def source(self, name: str) -> Source:
        """A default data set that is neither bundled nor a file name is one that the notebook makes."""
        return find_source(name, [d for d in self.defaults["datasets"] or [] if not Path(d).suffix])

    def anchored(self, settings: dict[str, Any]) -> dict[str, Any]:
        """With full paths, for a kernel that runs in another folder."""
        moved = relocated(settings, lambda name: self.source(name).address, lambda c: str(find_code(c) or c))
        for name in ("file", "sweep_dir", "readings_dir"):
            if isinstance(path := settings.get(name), str) and path.lower() not in BUNDLED:
                moved[name] = os.path.abspath(os.path.expanduser(path))
        return moved

    def resolve(self, given: dict[str, Any]) -> dict[str, Any]:
        """The given values as their user meant them, or an error that says what each must be."""
        self.check_names(given)
        values = {}
        for name, value in given.items():
            rule = self.rules.get(name) or (
                list[float] if str(value)[:1] == "[" else bool | float | str | None
            )
            try:
                values[name] = next(reading for reading in _readings(value, rule) if allows(rule, reading))
            except StopIteration:
                raise ValueError(f"{name} must be {describe(rule)}; got {value!r}.") from None
        if values.get("datasets"):
            sources = {name: self.source(name) for name in values["datasets"]}
            values["datasets"] = [name if s.kind == "file" else s.name for name, s in sources.items()]
        return values


def relocated(settings: dict[str, Any], table: Callable, code: Callable) -> dict[str, Any]:
    """The settings, with the names that may be a user's files passed through `table` or `code`."""
    moved = dict(settings)
    for name, move in {"datasets": table, "optimizer": code, "rivals": code, "objective": code}.items():
        if value := settings.get(name):
            moved[name] = list(map(move, value)) if isinstance(value, list) else move(value)
    return moved


def check_names(names: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            nearest = get_close_matches(str(name).lower(), known, n=1, cutoff=0)[0]
            raise ValueError(f"There is no parameter {name!r}. Did you mean {nearest!r}?")


def _assignments(cell: str) -> Iterator[tuple[str, Any, str]]:
    """Each name that is set to a literal, with its value and the rest of its last line."""
    with suppress(SyntaxError):
        for node in ast.parse(cell).body:
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                rest = cell.encode().splitlines()[(node.end_lineno or 1) - 1][node.end_col_offset :]
                with suppress(ValueError):
                    yield ast.unparse(target), ast.literal_eval(node.value), rest.decode().strip()


def _rule(name: str, default: Any, comment: str) -> Any:
    if name in SHARED and default != "auto":  # a choice that only some notebooks can make
        return SHARED[name] | None if default is None else SHARED[name]
    if name in READING and default in (None, "error"):
        return READING[name]
    items = [] if default is None else list(default) if isinstance(default, list | tuple) else [default]
    kinds = {type(item) for item in items}
    rule: Any = float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else None
    if (listed := re.search(r"\bin \{(.*)\}$", comment)) and rule in (str, None):
        words = [word.strip(" '\"") for word in listed[1].split(",")]
        rule = Literal[tuple(dict.fromkeys(words + items))]
    elif (ends := re.search(rf"\bin ([\[(]){_NUMBER}, *{_NUMBER}([\])])$", comment)) and rule in (
        int,
        float,
        None,
    ):
        low, high = (int(end) if end.is_integer() else end for end in map(float, ends.group(2, 3)))
        rule = Annotated[rule or float, Range(low, high, ends[1] == "(", ends[4] == ")")]
    elif name in ("methods", "functions") and rule is str:
        rule = Literal[tuple(items)]
    rule = rule or bool | float | str
    rule = list[rule] if isinstance(default, list | tuple) or name in ("methods", "functions") else rule
    return rule | None if default is None else rule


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
        yield [item for i, item in enumerate(read) if item not in read[:i] or not choices(rule)]
    if not (isinstance(value, str) and float in alternatives(rule)):  # if both are allowed, "3" is a number
        yield str(value) if isinstance(value, Path) else value
    yield from (word for word in choices(rule) if word.lower() == str(value).lower() and value is not None)
    if isinstance(value, str | float):
        with suppress(ValueError):
            yield int(str(value))
        with suppress(ValueError):
            number = float(value)
            yield int(number) if number.is_integer() else number
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        yield str(value)
