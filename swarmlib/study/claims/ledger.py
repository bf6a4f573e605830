"""The claims ledger: each claim's rule is applied to the runs, and the verdict is computed.

A claim covers one or more cases, usually data sets. It is `reproduced` if it holds in all of them (or in as
many as the paper says), `partly` if in some, and `not reproduced` if in none. Comparisons are two-sided
Mann-Whitney tests (for spread, permutation tests) at the 5% level, with Holm's correction over the
comparisons of one claim.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from ...protocol.markup import render
from ..text import show_html
from .evidence import Undecided
from .statistics import Check, holm

LEVEL = 0.05


def judge(test: Callable[[], list[Check]], needed: int | None = None) -> tuple[str, list[str]]:
    """The verdict, and the lines of the estimate."""
    try:
        checks = test()
    except Undecided as undecided:
        return undecided.args[0], [undecided.args[1]]
    tested = [check for check in checks if check.p is not None]
    if any(check.smallest_p * len(tested) >= LEVEL for check in tested):
        return "untestable", ["too few runs to decide"]
    adjusted, lines = iter(holm([check.p or 0.0 for check in tested])), []
    cases: dict[str, bool] = {}
    for check in checks:
        holds, note = check.holds, ""
        if check.p is not None:
            corrected = next(adjusted)
            p = check.p if check.unless_significant else corrected
            holds = (holds or p >= LEVEL) if check.unless_significant else (holds and p < LEVEL)
            note = ", p < 0.001" if p < 0.001 else f", p = {p:.2g}"
        cases[check.case] = cases.get(check.case, True) and holds
        lines.append(f"{'✓' if holds else '✗'} {check.case}: {check.estimate}{note}")
    passed = [case for case, holds in cases.items() if holds]
    enough = len(passed) >= (needed or len(cases))
    verdict = "reproduced" if enough else "partly" if passed else "not reproduced"
    named = f" ({', '.join(passed)})" if 0 < len(passed) < len(cases) else ""
    return verdict, [f"Holds in {len(passed)} of {len(cases)}{named}", *lines]


class Ledger:
    """The claims of one paper."""

    def __init__(self) -> None:
        self.rows: dict[str, dict[str, str]] = {}

    def claim(
        self, name: str, says: str, readings: dict[str, Any] | None = None, needed: int | None = None
    ) -> Callable[[Callable[..., list[Check]]], None]:
        """Decorate a function that returns a claim's checks. Its docstring is the rule, in words.

        With `readings`, the function gets each value in turn: first the paper as stated, then our repair.
        `needed` is the number of cases that the paper claims, if not all.
        """

        def record(test: Callable[..., list[Check]]) -> None:
            row = {"claim": name, "paper_says": says, "rule": " ".join((test.__doc__ or "").split())}
            for prefix, (reading, value) in zip(["", "alternative_"], (readings or {"": None}).items()):
                verdict, lines = judge(partial(test, value) if readings else test, needed)
                outcome = {"reading": reading, "estimate": "\n".join(lines), "verdict": verdict}
                row |= {prefix + part: text for part, text in outcome.items()}
            self.rows[name] = row

        return record

    def table(self) -> pd.DataFrame:
        parts = ["reading", "estimate", "verdict"]
        parts += [f"alternative_{part}" for part in parts]
        return pd.DataFrame(list(self.rows.values()), columns=["claim", "paper_says", "rule", *parts])

    def show(self) -> None:
        rows = self.rows.values()
        verdicts = [filter(None, (row["verdict"], row.get("alternative_verdict"))) for row in rows]
        plain = "\n".join(f"{name}: {' | '.join(own)}" for name, own in zip(self.rows, verdicts))
        show_html(render("ledger", claims=rows), plain)
