"""What a user enters in a comparison: our `Optimizer` or an outside solver, given as it is or by its file."""

import inspect
from collections.abc import Mapping
from copy import copy
from functools import partial
from typing import Any

from sklearn.base import clone

from ..optimize import OPTIMIZERS, Optimizer, get_optimizer
from ..protocol.sources import find_code
from ..settings import check_settings
from .one_run import is_optimizer
from .user_code import described, from_file

FORMS = "an Optimizer with a step(self, swarm), or a function solve(func, bounds, max_evals, seed)"


def gather(given: Any) -> dict[str, Any]:
    """Entrants by name, from one, a list, or a dict that names them."""
    if isinstance(given, Mapping):
        return {str(name): _read(entrant)[1] for name, entrant in given.items()}
    pairs = [_read(entrant) for entrant in (given if isinstance(given, list | tuple) else [given])]
    names = [name for name, _ in pairs]
    return {
        f"{n} {names[: i + 1].count(n)}" if names.count(n) > 1 else n: e for i, (n, e) in enumerate(pairs)
    }


def _read(given: Any) -> tuple[str, Any]:
    entrant = from_file(code) if (code := find_code(given)) else given
    if entrant is given and isinstance(given, str):
        if given.lower() not in OPTIMIZERS:
            raise ValueError(f"{given!r} is neither FILE.py:NAME nor one of {', '.join(OPTIMIZERS)}.")
        return given.title() if given.lower() == "random" else given.upper(), get_optimizer(given)
    name = code.name if code else getattr(getattr(given, "func", given), "__name__", type(given).__name__)
    try:
        entrant = entrant() if isinstance(entrant, type) else entrant
    except Exception as error:
        raise ValueError(f"{name}() cannot be made with its default settings: {described(error)}") from error
    try:
        if not (is_optimizer(entrant) and hasattr(entrant, "start")):
            inspect.signature(entrant).bind("func", "bounds", "max_evals", "seed")
    except TypeError:
        raise ValueError(f"{name} must be {FORMS}.") from None
    check_settings(entrant)
    return name, entrant


def settings_of(entrant: Any) -> dict[str, Any]:
    """An optimiser's arguments and plain class attributes, or a solver's further arguments."""
    if not is_optimizer(entrant):
        further = list(inspect.signature(entrant).parameters.values())[4:]
        return {p.name: p.default for p in further if p.default is not p.empty}
    plain = [name for name in dir(type(entrant)) if name[0] != "_" and not hasattr(Optimizer, name)]
    values = {name: getattr(entrant, name, None) for name in plain}
    return {name: v for name, v in values.items() if isinstance(v, int | float | str)} | _arguments(entrant)


def _arguments(optimizer: Any) -> dict[str, Any]:
    try:
        return optimizer.get_params() if hasattr(optimizer, "get_params") else {}
    except AttributeError as error:
        raise ValueError(f"{error}: __init__ must store each argument under its own name.") from None


def configured(entrant: Any, **settings: Any) -> Any:
    """A copy with other settings."""
    if not settings:
        return entrant
    if not is_optimizer(entrant):
        return partial(entrant, **settings)
    passed = {name: value for name, value in settings.items() if name in _arguments(entrant)}
    changed = clone(clone(entrant).set_params(**passed)) if passed else copy(entrant)  # __init__ may use them
    vars(changed).update({name: value for name, value in settings.items() if name not in passed})
    check_settings(changed)
    return changed
