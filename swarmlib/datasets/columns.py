"""Which columns are features, and which are set aside."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from .layout import Table

_IDENTIFIER = re.compile(
    r"(?i:(.*[ _.-])?(id|uuid)|id[ _.-].*|unnamed: \d+)|.*[a-z](Id|ID)|.*(编号|序号|学号)"
)
_COUNTER = re.compile(r"(?i)|#|index|idx|row|key|code|.*id|(.*[ _.-])?(no|nr|num|number)\.?")
_DATE = re.compile(r"(?i)(.*[ _.-])?(date|datetime|timestamp)|.*日期")
_EIGHT_DIGIT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_CLASSES = re.compile(r"(?i)class|label|target|cluster|cluster_input")


def find_column(table: Table, wanted: str | int) -> int:
    """A column by its exact name, its name in any letter case, or its position from 1."""

    def folded(name: str) -> str:
        return unicodedata.normalize("NFKC", name).strip().casefold()

    if isinstance(wanted, str):
        for same in (str, folded):
            if len(matches := [j for j, name in enumerate(table.names) if same(name) == same(wanted)]) == 1:
                return matches[0]
    if str(wanted).strip().isdecimal() and 1 <= int(wanted) <= len(table.names):
        return int(wanted) - 1
    listed = ", ".join(map(repr, table.names[:12])) + (", ..." if len(table.names) > 12 else "")
    raise ValueError(
        f"There is no single column {wanted!r}. Give a position from 1 to {len(table.names)}, or one of {listed}."
    )


def choose_features(
    table: Table, values: dict[int, np.ndarray], label_at: int | None, asked: Sequence[str | int] | None
) -> tuple[list[int], dict[str, str]]:
    """The features' positions, and why each other column is set aside. `values` has the columns of numbers."""
    reasons = {
        j: _reason(table, j, values[j])
        if j in values
        else "text or dates"
        if any(r[j] for r in table.rows)
        else "empty"
        for j in range(len(table.names))
        if j != label_at
    }
    if asked is None:
        used = [j for j, reason in reasons.items() if not reason]
    else:
        named = [asked] if isinstance(asked, str | int) else asked
        used = list(dict.fromkeys(find_column(table, name) for name in named))
    for j in used:
        if j not in values:
            problem = (
                "is the label, so it cannot also be a feature" if j == label_at else "does not hold numbers"
            )
            raise ValueError(f"The column {table.names[j]!r} {problem}.")
    set_aside = {table.names[j]: reason or "not asked for" for j, reason in reasons.items() if j not in used}
    if not used:
        listed = ", ".join(f"{name!r} ({reason})" for name, reason in set_aside.items())
        raise ValueError(
            f"The table has no numbers to cluster. Set aside: {listed}. --features overrides that."
        )
    return used, set_aside


def _reason(table: Table, j: int, values: np.ndarray) -> str | None:
    """Why a column of numbers is no feature, if it is none."""
    name, known = table.given_names[j] if table.given_names else "", values[~np.isnan(values)]
    whole = (known % 1 == 0).all()
    distinct, steps = whole and len(np.unique(known)) == len(values), np.diff(values)
    consecutive = (steps == 1).all() or (j == 0 and np.ptp(values) == len(values) - 1)
    if _IDENTIFIER.fullmatch(name):
        return "an identifier"
    if distinct and consecutive and len(values) > 3:
        return "a row number"
    index = table.given_names and whole and j == 0 and name.lower() in ("", "index")
    leads = j == 0 and len(values) > 20 and ((steps > 0).all() or (not name and known.min() >= 1000))
    if index or (distinct and (leads or _COUNTER.fullmatch(name))):
        return "an identifier"
    if _DATE.fullmatch(name) or all(_EIGHT_DIGIT_DATE.fullmatch(row[j]) for row in table.rows if row[j]):
        return "dates"
    if whole and _CLASSES.fullmatch(name):
        return "named like classes"
    return "constant" if len(known) and np.ptp(known) == 0 else None


def complete(
    table: Table, X: np.ndarray, used: list[int], missing: str
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The features without gaps, which rows of the table they are, and what was done."""
    gaps = np.isnan(X)
    whole = ~gaps.any(axis=1)
    if whole.all():
        return X, whole, []
    if missing == "skip" and whole.any():
        return X[whole], whole, [f"Left {(~whole).sum()} row(s) with an empty or mistyped number unlabelled."]
    if missing == "median" and not gaps.all(axis=0).any():
        filled = np.where(gaps, np.nanmedian(X, axis=0), X)
        note = f"Filled {gaps.sum()} cell(s) with their column's median."
        return filled, np.ones(len(X), dtype=bool), [note]
    i, q = np.argwhere(gaps)[0]
    cell = table.rows[i][used[q]]
    fault = f"holds {cell!r}, which is not a number" if cell else "is empty"
    more = f" (and {gaps.sum() - 1} more cells)" if gaps.sum() > 1 else ""
    raise ValueError(
        f"Row {table.numbers[i]}, column {table.names[used[q]]!r} {fault}{more}. "
        "Mend it, or use the `missing` option of swarmlib cluster or load: skip or median."
    )
