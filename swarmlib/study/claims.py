"""The claims ledger: each claim's rule is applied to the runs, and the verdict is computed.

A claim covers one or more cases, usually data sets. It is `reproduced` if it holds in all of them (or in as
many as the paper says), `partly` if in some, and `not reproduced` if in none. Comparisons are two-sided
Mann-Whitney tests (for spread, permutation tests) at the 5% level, with Holm's correction over the
comparisons of one claim.
"""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import pandas as pd

from ..verdicts import badge
from .checks import Check, holm
from .evidence import Undecided
from .text import show_html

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
    verdict = (
        "reproduced" if len(passed) >= (needed or len(cases)) else "partly" if passed else "not reproduced"
    )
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
        parts = [
            f"{prefix}{part}"
            for prefix in ("", "alternative_")
            for part in ("reading", "estimate", "verdict")
        ]
        return pd.DataFrame(list(self.rows.values()), columns=["claim", "paper_says", "rule", *parts])

    def show(self) -> None:
        cell = '<td style="text-align:left;vertical-align:top">{}</td>'
        html = [
            "".join(cell.format(f"<b>{title}</b>") for title in ("Claim", "Our rule", "Verdict and estimate"))
        ]
        plain = []
        for row in self.rows.values():
            outcomes, words = [], []
            for prefix in ("", "alternative_") if "alternative_verdict" in row else ("",):
                verdict, reading = row[f"{prefix}verdict"], row[f"{prefix}reading"]
                head, *lines = map(escape, row[f"{prefix}estimate"].split("\n"))
                folded = (
                    f"<details><summary>{head}</summary>{'<br>'.join(lines)}</details>"
                    if lines
                    else f"<p>{head}</p>"
                )
                outcomes.append(f"{badge(verdict)} <i>{escape(reading)}</i>{folded}")
                words.append(verdict)
            claim = f"<b>{escape(row['claim'])}</b> {escape(row['paper_says'])}"
            html.append("".join(map(cell.format, (claim, escape(row["rule"]), "".join(outcomes)))))
            plain.append(f"{row['claim']}: {' | '.join(words)}")
        show_html(
            '<table style="table-layout:fixed;width:100%">'
            + "\n".join(f"<tr>{r}</tr>" for r in html)
            + "</table>",
            "\n".join(plain),
        )
