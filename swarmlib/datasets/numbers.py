"""Numbers as people write them: with a decimal point or comma, and perhaps with grouped thousands."""

import math
import re
from collections.abc import Iterable

MISSING = {"", "?", "-", "--", ".", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"}
_MARKS = {"point": (".", ","), "comma": (",", ".")}
_PATTERNS = {
    name: re.compile(
        rf"[+-]?(\d+|[1-9]\d{{0,2}}([{group}' ]\d{{3}})+|(?=[{mark}]\d))([{mark}]\d*)?([eE][+-]?\d+)?"
    )
    for name, (mark, group) in _MARKS.items()
}
_TO_PLAIN = {
    name: str.maketrans({mark: ".", group: "", "'": "", " ": ""}) for name, (mark, group) in _MARKS.items()
}
_LOOKALIKES = str.maketrans("\u2212\u00a0\u202f\u2019\uff0e", "-  '.")
_CURRENCY = re.compile(r" ?[$€£¥] ?")


def as_number(cell: str, decimal: str) -> float:
    """The cell's value, or NaN if it is not a finite number."""
    cell = cell if cell.isascii() else cell.translate(_LOOKALIKES)
    if not _PATTERNS[decimal].fullmatch(cell):  # spreadsheets save money and percentages as they show them
        bare = _CURRENCY.sub("", cell, count=1).removesuffix("%").strip()
        shown = bare != cell and _PATTERNS[decimal].fullmatch(bare)
        return as_number(bare, decimal) / (100 if cell.endswith("%") else 1) if shown else math.nan
    value = float(cell.translate(_TO_PLAIN[decimal]))
    return value if math.isfinite(value) else math.nan


def is_number(cell: str) -> bool:
    return any(not math.isnan(as_number(cell, decimal)) for decimal in _MARKS)


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def decimal_mark(cells: Iterable[tuple[int, str]], separator: str | None) -> str:
    """Which mark the numbers use, from those that can be read in only one way. `cells` come with row numbers."""
    if separator is None:  # Excel stores numbers, not their spelling
        return "point"
    votes, open_case = {"point": 0, "comma": 0}, None
    for row, cell in cells:
        if "." in cell or "," in cell:
            readable = [decimal for decimal in votes if not math.isnan(as_number(cell, decimal))]
            if len(readable) == 1:
                votes[readable[0]] += 1
            elif readable and ("," in cell) != (separator == ";"):  # semicolons go with decimal commas
                open_case = open_case or (row, cell)
        if max(votes.values()) > 1000:
            break
    if any(votes.values()):
        return max(votes, key=lambda decimal: votes[decimal])
    if open_case:
        raise ValueError(
            f"Row {open_case[0]} has {open_case[1]!r}, which may be a decimal or a number of thousands. "
            "Name the decimal mark with the `decimal` option of swarmlib cluster or load: point or comma."
        )
    return "comma" if separator == ";" else "point"
