"""The claims ledger: each claim's rule is applied to the runs, and the verdict is computed.

A claim covers one or more cases, usually data sets. A case fails if one of its checks does, and holds if all do.
The intervals of one claim hold together with 95% confidence (Bonferroni).
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from ...protocol.markup import render
from ...protocol.readings import caveat, standings
from ..exhibits import Exhibits
from ..text import listed, show_html
from .evidence import Undecided
from .statistics import Check, Estimate

RISK, FEWEST_RUNS = 0.05, 5
MARKS = {True: "✓", False: "✗", None: "?"}
Rule = Callable[..., list[Check | Estimate]]


class Judgement(NamedTuple):
    verdict: str
    estimate: str
    account: str  # the cases, as sentences
    holds: int = 0
    fails: int = 0
    cases: int = 0


def verdict(holds: int, fails: int, cases: int, needed: int) -> str:
    if holds >= needed:
        return "reproduced"
    if cases - fails >= needed:
        return "inconclusive"
    return "partly" if holds else "not reproduced"


def judge(rule: Rule, needed: int | None = None) -> Judgement:
    try:
        found = rule()
    except Undecided as undecided:
        word, reason = undecided.args
        return Judgement(word, reason, f"The reason: {reason}.")
    estimates = [item for item in found if isinstance(item, Estimate)]
    if not found or any(estimate.runs < FEWEST_RUNS for estimate in estimates):
        return Judgement("untestable", "too few runs to decide", "There are too few runs to decide.")
    checks = [item.check(RISK / len(estimates)) if isinstance(item, Estimate) else item for item in found]
    cases: dict[str, set[bool | None]] = {}
    for check in checks:
        cases.setdefault(check.case, set()).add(check.holds)
    holds = [case for case, outcomes in cases.items() if outcomes == {True}]
    fails = [case for case, outcomes in cases.items() if False in outcomes]
    groups = {"Holds": holds, "Fails": fails, "Open": [case for case in cases if case not in holds + fails]}
    head = " ".join(f"{word}: {', '.join(own)}." for word, own in groups.items() if own)
    lines = [head, *(f"{MARKS[check.holds]} {check.case}: {check.estimate}" for check in checks)]
    counts = len(holds), len(fails), len(cases)
    return Judgement(verdict(*counts, needed or len(cases)), "\n".join(lines), _account(groups), *counts)


def _account(groups: dict[str, list[str]]) -> str:
    """A sentence for each part of a claim. The cases of a part are named "PART on PLACE"."""
    verbs, parts = {"Holds": "holds", "Fails": "fails", "Open": "stays open"}, dict[str, dict]()
    for word, cases in groups.items():
        for part, _, place in (case.rpartition(" on ") for case in cases):
            parts.setdefault(part, {}).setdefault(verbs[word], []).append(place)
    sentences = []
    for part, outcomes in parts.items():
        *others, last = (f"{verb} on {listed(places)}" for verb, places in outcomes.items())
        subject = f"The part “{part}”" if part else "It"
        sentences.append(f"{subject} {', '.join([*others, 'and ' * bool(others) + last])}.")
    return " ".join(sentences)


class Ledger:
    """The claims of one paper."""

    def __init__(self, paper: str) -> None:
        self.paper = paper
        self.rows: dict[str, dict[str, Any]] = {}

    def claim(
        self,
        name: str,
        says: str,
        readings: dict[str, Any] | None = None,
        needed: int | None = None,
        see: str = "",
    ) -> Callable[[Rule], None]:
        """Decorate a function that returns a claim's checks. Its docstring is the rule, in words.

        With `readings`, the function gets each value in turn: first the paper as stated, then our repair.
        `needed` is the number of cases that the paper claims, if not all. `see` names the figures and tables
        that show its evidence, with spaces between.
        """

        def record(test: Rule) -> None:
            row: dict[str, Any] = {"claim": name, "paper_says": says, "see": see.split()}
            row["rule"] = " ".join((test.__doc__ or "").split())
            for prefix, (reading, value) in zip(["", "alternative_"], (readings or {"": None}).items()):
                outcome = judge(partial(test, value) if readings else test, needed)._asdict()
                row |= {prefix + part: text for part, text in (outcome | {"reading": reading}).items()}
            self.rows[name] = row

        return record

    def table(self) -> pd.DataFrame:
        parts = ["reading", "estimate", "verdict"]
        parts += [f"alternative_{part}" for part in parts] + ["holds", "fails", "cases"]
        return pd.DataFrame(list(self.rows.values()), columns=["claim", "paper_says", "rule", *parts])

    def show(self, departures: list[str], exhibits: Exhibits, runs: dict[str, pd.DataFrame]) -> None:
        rows = self.rows.values()
        verdicts = [filter(None, (row["verdict"], row.get("alternative_verdict"))) for row in rows]
        plain = "\n".join(f"{name}: {' | '.join(own)}" for name, own in zip(self.rows, verdicts))
        counts = [f"{own['run'].nunique():,} in “{name}”" for name, own in runs.items() if len(own)]
        page = render(
            "ledger",
            claims=rows,
            standings=standings(self.paper),
            caveat=caveat(self.paper),
            departures=departures,
            counts=f"The runs of each method on each problem number {listed(counts)}." * bool(counts),
            evidence={row["claim"]: exhibits.named(row["see"]) for row in rows},
        )
        show_html(page, plain)
