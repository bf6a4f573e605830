"""The protocol at which each notebook's findings were published, and how a run departs from it."""

import json
import re
from functools import cache
from typing import Any

from .fingerprints import digest
from .sources import DATA

PUBLISHED = DATA / "published.json"  # written by `make notebooks`; an edited notebook cannot speak for itself
HARMLESS = ("n_jobs", "output_dir")  # these change no result


@cache
def published() -> dict[str, dict[str, Any]]:
    return json.loads(PUBLISHED.read_bytes())


def code_digest(code: list[str]) -> str:
    return digest(*(cell.encode() for cell in code))


def departures(name: str, parameters: dict[str, Any], guessed: bool = False) -> list[str]:
    """Each setting that is not the protocol's, in words. `guessed` parameters may include mere variables."""
    if name not in published():
        return []
    usual = published()[name]["parameters"]
    return [
        f"{key} is {_shown(value)}" + (f" instead of {_shown(usual[key])}" if key in usual else "")
        for key, value in parameters.items()
        if key not in HARMLESS and value != usual.get(key) and (key in usual or not guessed)
    ]


def code_departures(name: str, code: list[str]) -> list[str]:
    edited = name in published() and code_digest(code) != published()[name]["code"]
    return ["the notebook's code has been edited"] * edited


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    return "the default" if value is None else re.sub(r"(?s).*[/\\]", "", str(value))  # pages get passed on
