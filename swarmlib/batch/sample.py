"""A space-filling sample of a sweep's ranges, such as 0.01:10:log."""

import math
import re
from typing import Any, NamedTuple

from ..protocol.parameters import Parameters
from ..settings import allows

RANGE = re.compile(r"(-?[\d.]+(?:e[-+]?\d+)?):(-?[\d.]+(?:e[-+]?\d+)?)((?::\w*)*)", re.IGNORECASE)


class Span(NamedTuple):
    low: float
    high: float
    log: bool
    whole: bool

    def at(self, share: float) -> float:
        low, high = self.low, self.high + self.whole  # the last whole number gets its share too
        value = low * (high / low) ** share if self.log else low + (high - low) * share
        if self.whole:
            return min(math.floor(value), int(self.high))
        digits = 3 - math.floor(math.log10(min(value, high - low) if self.log else high - low))
        return min(max(round(value, digits), low), high)


def read_span(name: str, values: list[Any], parameters: Parameters) -> Span | None:
    """The range that a parameter's values spell, if they do."""
    if not any(found := [RANGE.fullmatch(str(value).replace(" ", "")) for value in values]):
        return None
    if len(found) > 1 or not found[0]:
        raise ValueError(f"{name} needs either one range or a list of values.")
    low, high, words = found[0].groups()
    for end in (low, high):
        parameters.resolve({name: end})
    flags = set(words.lower().split(":")[1:])
    counts = name in parameters.rules and not allows(
        parameters.rules[name], (float(low) + float(high)) / 2 + 1e-9
    )
    span = Span(float(low), float(high), "log" in flags, "int" in flags or counts)
    if flags - {"log", "int"} or span.low >= span.high or (span.log and span.low <= 0):
        raise ValueError(
            f"{name} needs LOW:HIGH or LOW:HIGH:log, rising, and above 0 for log; got {values[0]!r}."
        )
    return span


def sample(grid: dict[str, list[Any]], spans: dict[str, Span], count: int) -> dict[str, list[Any]]:
    """Each parameter's value at each of `count` points of one Sobol sequence. More points only add to the end."""
    from scipy.stats import qmc

    shares = qmc.Sobol(len(grid), rng=0).random_base2(math.ceil(math.log2(count)))[:count]
    columns = dict(zip(sorted(grid), shares.T.tolist()))  # the order of the options must not matter
    return {
        name: [spans[name].at(s) if name in spans else values[int(s * len(values))] for s in columns[name]]
        for name, values in grid.items()
    }
