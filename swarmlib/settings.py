"""What a setting may be. A type annotation is the rule, for classes and notebook parameters alike."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin


@dataclass(frozen=True)
class Range:
    """The finite numbers from `low` to `high`; `above` and `below` leave those ends out."""

    low: float
    high: float = math.inf
    above: bool = False
    below: bool = False

    def __contains__(self, value: float) -> bool:
        left_out = (self.above and value == self.low) or (self.below and value == self.high)
        return self.low <= value <= self.high and abs(value) < math.inf and not left_out

    def __str__(self) -> str:
        start = f"{'above' if self.above else 'of at least'} {self.low:,}"
        end = f" and {'below' if self.below else 'at most'} {self.high:,}"
        return start if self.high == math.inf else start + end


Count = Annotated[int, Range(1)]
Natural = Annotated[int, Range(0)]
Share = Annotated[float, Range(0, 1)]
NonNegative = Annotated[float, Range(0)]
Positive = Annotated[float, Range(0, above=True)]
Fuzzifier = Annotated[float, Range(1, 100, above=True)]
PopSize = Annotated[int, Range(1, 100_000)]
Budget = Count | Annotated[float, Range(1)]  # of evaluations, which are often written as 1e4
ClusterCount = Annotated[int, Range(1, 10_000)]


def alternatives(rule: Any) -> tuple[Any, ...]:
    return get_args(rule) if get_origin(rule) in (Union, UnionType) else (rule,)


def choices(rule: Any) -> list[str]:
    """The words that a rule, or its items' rule, allows."""
    return list(get_args(rule)) if get_origin(rule) is Literal else sum(map(choices, get_args(rule)), [])


def allows(rule: Any, value: Any) -> bool:
    kind, arguments = get_origin(rule), get_args(rule)
    if len(alternatives(rule)) > 1:
        return any(allows(option, value) for option in arguments)
    if kind is Annotated:
        return allows(arguments[0], value) and value in arguments[1]
    if kind is Literal:
        return isinstance(value, str) and value in arguments
    if kind is list:
        return isinstance(value, list) and all(allows(arguments[0], item) for item in value)
    if kind is tuple:
        fits = isinstance(value, tuple | list) and len(value) == len(arguments)
        return fits and all(map(allows, arguments, value))
    is_switch = type(value).__name__ == "bool"  # NumPy's too, which this module must not import
    if rule is bool:
        return is_switch
    if rule in (int, float):
        return isinstance(value, Integral if rule is int else Real) and not is_switch
    return rule is Any or isinstance(value, kind or rule)


def describe(rule: Any) -> str:
    kind, arguments = get_origin(rule), get_args(rule)
    if len(alternatives(rule)) > 1:
        return " or ".join(map(describe, arguments))
    if kind is Annotated:
        return f"{describe(arguments[0])} {arguments[1]}"
    if kind is Literal:
        return " or ".join(map(repr, arguments))
    if kind in (list, tuple):
        return f"a {'list' if kind is list else 'pair'}, each item {describe(arguments[0])}"
    words = {int: "a whole number", float: "a number", bool: "True or False", str: "text", NoneType: "None"}
    if rule is Callable:
        return "a function"
    return words.get(rule) or f"an instance of {(kind or rule).__name__}"


def check(name: str, value: Any, rule: Any) -> None:
    if not allows(rule, value):
        raise ValueError(f"{name} must be {describe(rule)}; got {value!r}.")


def check_settings(holder: Any) -> None:
    """Hold each field of a dataclass to its annotation."""
    for field in fields(holder) if is_dataclass(holder) else ():
        if not isinstance(field.type, str):  # a user's module may postpone its annotations
            check(field.name, getattr(holder, field.name), field.type)
