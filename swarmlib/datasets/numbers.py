"""Numbers as people write them: with a decimal point or comma, and perhaps with grouped thousands."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

MISSING = {
    "",
    "?",
    "-",
    "--",
    "–",
    "—",
    ".",
    "..",
    "...",
    ":",
    "na",
    "n/a",
    "n.a.",
    "#n/a",
    "nan",
    "null",
    "none",
    "nil",
}
MISSING |= {"nd", "n.d.", "n/d", "k.a.", "missing", "bdl", "lod", "inf", "-inf"}
SIGNS = {"point": ".", "comma": ","}
GROUPS = {"point": ",", "comma": "."}
_PATTERNS = {
    mark: re.compile(
        rf"[+-]?(\d+|[1-9]\d{{0,2}}([{GROUPS[mark]}' ]\d{{3}})+|(?=[{sign}]\d))([{sign}]\d*)?([eE][+-]?\d+)?"
    )
    for mark, sign in SIGNS.items()
}
_TO_PLAIN = {mark: str.maketrans(sign, ".", GROUPS[mark] + "' ") for mark, sign in SIGNS.items()}
_LOOKALIKES = str.maketrans("\u2212\u2013\u00a0\u202f\u2009\u2019\uff0e", "--   '.")
_CURRENCY = re.compile(r" ?([A-Z]{0,2}\$|[£¥￥\u20a0-\u20bf]|CHF|EUR|GBP|USD|kr\.?|zł|Kč) ?")


def as_text(cell: Any) -> str:
    """A cell that a workbook or a DataFrame stores as something else, with all its digits."""
    if isinstance(cell, bool | np.bool_):
        return str(cell).upper()
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float | np.floating) and not re.search(r"inf|e[+-][3-9]\d|e.\d{3}", str(cell)):
        return f"{Decimal(str(cell)):f}".removesuffix(".0")  # a long code must not get an exponent
    return str(cell)


@lru_cache(2**15)
def as_number(cell: str, mark: str) -> float:
    """The cell's value, or NaN if it is not a finite number."""
    cell, factor = cell.translate(_LOOKALIKES).strip(), 1
    if not _PATTERNS[mark].fullmatch(cell):  # spreadsheets save money and percentages as they show them
        cell = _CURRENCY.sub("", cell, count=1)
        if negative := re.fullmatch(r"\((.+)\)|(.+)-", cell):  # an accountant's minus
            cell = "-" + (negative[1] or negative[2])
        if cell.endswith("%"):
            cell, factor = cell[:-1].strip(), 100
        if not _PATTERNS[mark].fullmatch(cell):
            return math.nan
    value = float(cell.translate(_TO_PLAIN[mark])) / factor
    return value if math.isfinite(value) else math.nan


def readings(cell: str) -> dict[str, float]:
    """Its value under each mark that gives one."""
    return {mark: value for mark in SIGNS if not math.isnan(value := as_number(cell, mark))}


def is_number(cell: str) -> bool:
    return not math.isnan(as_number(cell, "point")) or not math.isnan(as_number(cell, "comma"))


def is_error(cell: str) -> bool:
    """A spreadsheet's, such as #REF!."""
    return bool(re.fullmatch(r"#(N/A|[^\s#]+[!?])", cell.strip()))


def is_missing(cell: str) -> bool:
    return (
        cell.strip().lower() in MISSING
        or is_error(cell)
        or bool(re.match(r"\s*[<>] ?([\d.,]+|LO[DQ])$", cell))
    )


def mostly_numbers(cells: Iterable[str]) -> bool:
    numbers = [is_number(cell) for cell in cells if is_number(cell) or not is_missing(cell)]
    return 2 * sum(numbers) >= len(numbers) > 0


def as_numbers(cells: np.ndarray, mark: str) -> np.ndarray:
    """Of a column of text, in which some cells may be stored numbers. pandas reads the plain ones."""
    plain = [cell if not isinstance(cell, bool) else "" for cell in cells]
    if mark == "comma":
        plain = [c.replace(".", "?").replace(",", ".") if isinstance(c, str) else c for c in plain]
    values = np.array(pd.to_numeric(np.array(plain, object), errors="coerce"), dtype=float)
    for i in np.flatnonzero(~np.isfinite(values)):
        values[i] = as_number(cells[i], mark) if isinstance(cells[i], str) else math.nan
    return values
