"""The ways in which each paper can be read, a balanced sample of them, and what survives that sample."""

import csv
import random
from collections import Counter
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from .results import VERDICTS
from .sources import DATA

COMMITTED = DATA / "readings"
DRAWS, SEEDS = 48, 12
NEARLY_ALL, SOME = 0.9, 0.05
HOLDS, FAILS = "holds under nearly every reading", "fails under nearly every reading"
DEPENDS, OPEN = "depends on the reading", "stays open"
STANDINGS = (HOLDS, FAILS, DEPENDS, OPEN)


@cache
def listed() -> dict[str, Any]:
    return yaml.load((COMMITTED / "choices.yaml").read_bytes(), yaml.BaseLoader)  # all text, as after -p


def choices(paper: str) -> dict[str, dict[str, str]]:
    """For each parameter that is an open choice, its levels, with why a reader might choose each."""
    return listed().get(paper, {}).get("choices", {})


def fixed(paper: str) -> dict[str, str]:
    """What all draws share: the paper as stated, without our additions and repairs."""
    return {"extras": "false", "verdicts_only": "true"} | listed()[paper].get("fixed", {})


def caveat(paper: str) -> str:
    return listed().get(paper, {}).get("caveat", "")


def design(paper: str, draws: int = DRAWS) -> list[dict[str, str]]:
    """The seed and the levels of each draw. More draws only add to the end, so a finished sample can grow.

    The draws of one seed agree in the paper's `by_seed` choices, and so can share the runs that those decide.
    """
    own, slow = choices(paper), listed()[paper].get("by_seed", [])
    seeds = [1 + draw % SEEDS + SEEDS * (draw // DRAWS) for draw in range(draws)]
    blocks = _balanced([{} for _ in set(seeds)], {name: own[name] for name in slow})
    rows = [{"seed": str(seed)} | blocks[seed - 1] for seed in seeds]
    rows = _balanced(rows, {name: levels for name, levels in own.items() if name not in slow})
    return [{name: row[name] for name in ("seed", *own)} for row in rows]


def _balanced(rows: list[dict[str, str]], levels: dict[str, dict[str, str]]) -> list[dict[str, str]]:
    """Give each row in turn levels that are used least so far, in the pairings that are used least."""
    rng, used, paired = random.Random(0), Counter[tuple](), Counter[tuple]()
    for row in rows:
        least = {name: min(used[name, level] for level in own) for name, own in levels.items()}
        due = {
            name: [level for level in own if used[name, level] == least[name]] for name, own in levels.items()
        }
        tries = [row | {name: rng.choice(own) for name, own in due.items()} for _ in range(200)]
        row |= min(tries, key=lambda tried: sum(paired[pair] for pair in combinations(tried.items(), 2)))
        used.update(row.items())
        paired.update(combinations(row.items(), 2))
    return rows


class Standing(NamedTuple):
    """A claim's verdicts over all draws. One that holds only `partly` fails as the paper made it."""

    verdicts: Counter[str]

    def share(self, *verdicts: str) -> float:
        return sum(self.verdicts[verdict] for verdict in verdicts) / self.verdicts.total()

    @property
    def name(self) -> str:
        holds, fails = self.share("reproduced"), self.share("partly", "not reproduced")
        if max(holds, fails) >= NEARLY_ALL:
            return HOLDS if holds > fails else FAILS
        return DEPENDS if min(holds, fails) >= SOME else OPEN

    @property
    def in_part(self) -> bool:
        """It fails as a whole, but under most readings some of it holds."""
        return self.name == FAILS and self.share("partly") > 0.5

    @property
    def in_words(self) -> str:
        return self.name + ", but holds in part" * self.in_part

    def __str__(self) -> str:
        shares = [f"“{v}” in {self.share(v):.0%}" for v in VERDICTS if self.verdicts[v]]
        return f"Of the {self.verdicts.total()} readings, the verdict is {', '.join(shares)}."


def standings(paper: str, folder: Path = COMMITTED) -> dict[str, Standing]:
    found: dict[str, Standing] = {}
    if paper in listed() and (path := folder / f"{paper}.csv").is_file():
        with open(path, encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                found.setdefault(row["claim"], Standing(Counter())).verdicts[row["verdict"]] += 1
    return found


def by_standing(paper: str, folder: Path = COMMITTED) -> dict[str, list[str]]:
    """The paper's claims under each of the four headings. A star marks one that holds in part."""
    own = standings(paper, folder)
    return {
        name: [claim + "*" * s.in_part for claim, s in own.items() if s.name == name] for name in STANDINGS
    }
