"""Which rows are a title, which is the header, and which are data. No row that may be data is passed over."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from .cells import Cells
from .numbers import as_number, is_missing, is_number

_SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|mean|average|median|sd|std|min|max|合计|总计):?")


@dataclass
class Table:
    """Rows of equal length under distinct names. `given_names` are as in the file; none without a header."""

    names: list[str]
    given_names: list[str]
    rows: list[list[str]]
    numbers: list[int]
    title_rows: int


def mostly_numbers(cells: list[str]) -> bool:
    filled = [cell for cell in cells if not is_missing(cell)]
    sample = filled[:: 1 + len(filled) // 500]
    return bool(sample) and 2 * sum(map(is_number, sample)) >= len(sample)


def find_table(cells: Cells, header: bool | None) -> Table:
    body = cells.rows[len(cells.rows) // 3 :]
    width = max(Counter(map(len, body)).items(), key=lambda entry: entry[::-1])[0]
    numeric = [j for j in range(width) if mostly_numbers([row[j] for row in body if len(row) > j])]
    if not numeric:
        raise ValueError("The table has no column of numbers.")
    header_at: int | None
    header_at, first = _top(cells, numeric, width)
    if header_at is None and (header or (header is None and _is_header_of_numbers(cells, first, numeric))):
        header_at, first = first, first + 1
    elif header_at is not None and header is False:
        first, header_at = header_at, None
    rows, numbers = cells.rows[first:], cells.numbers[first:]
    if not rows:
        raise ValueError("The table has a header but no rows.")
    given = [] if header_at is None else _names(cells, header_at, rows, width)
    width = len(given) or width
    for number, row in zip(numbers, rows):
        if len(row) > width or (len(row) < width and cells.separator == " "):
            raise ValueError(f"Row {number} has {len(row)} cells, but the table has {width} columns.")
        row += [""] * (width - len(row))
    for number, row in zip(numbers[-6:], rows[-6:]):
        if _SUMMARY.fullmatch(row[0]) and sum(other[0] == row[0] for other in rows) == 1:
            raise ValueError(f"Row {number} is a summary ({row[0]!r}), not data. Remove or rename it.")
    undecided = cells.separator == "," and header is None and not given
    if undecided and all(re.fullmatch(r"-?\d+,\d*", ",".join(row)) for row in rows):
        raise ValueError(
            f"Row {numbers[0]} reads {','.join(rows[0])}: two columns, or one with a decimal comma? "
            "For two, add a header or pass --no-header. For one, end each line with a semicolon."
        )
    return Table(_distinct(given or [""] * width), given, rows, numbers, first - bool(given))


def _top(cells: Cells, numeric: list[int], width: int) -> tuple[int | None, int]:
    """The row of a header of words, if there is one, and the first row of data."""
    rows = cells.rows

    def count(row: list[str]) -> tuple[int, int]:
        filled = [row[j] for j in numeric if j < len(row) and not is_missing(row[j])]
        return (numbers := sum(map(is_number, filled))), len(filled) - numbers

    def resembles_data(i: int) -> bool:
        """It marks numbers as missing, or shares a text with the rows below."""
        row, texts = rows[i], [j for j in range(min(width, len(rows[i]))) if j not in numeric and rows[i][j]]
        marked = len(row) == width and count(row) == (0, 0) and any(row[j] for j in numeric)
        return marked or any(
            other[j : j + 1] == [row[j]] for other in rows[start : start + 1000] for j in texts
        )

    def is_header(row: list[str]) -> bool:
        numbers, words = count(row)
        spans = len(row) >= min(2, width) and 2 * sum(map(bool, row)) >= width
        return spans and (words > numbers or (words == numbers > 0 and len(numeric) > 2))

    start = next((i for i, row in enumerate(rows) if 2 * count(row)[0] > len(numeric)), len(rows) - 1)
    headers = [i for i in range(start) if is_header(rows[i]) and not resembles_data(i)]
    if not headers:
        return None, next(i for i in range(start + 1) if i == start or count(rows[i])[0] or resembles_data(i))
    if cells.separator == " ":  # a title's words can pass for a header
        return headers[-1], headers[-1] + 1
    fitting = [i for i in headers if len(rows[i]) >= width] or headers[-1:]
    # Several rows of words are a title, the header and perhaps units. But a row with a single word, or with
    # any number, may be mistyped data: leave that below the header, where it is reported.
    words_only = [i for i in headers if i > fitting[0] and count(rows[i])[0] == 0 and count(rows[i])[1] > 1]
    last = fitting[0]
    while last + 1 in words_only:
        last += 1
    best = max(range(last, fitting[0] - 1, -1), key=lambda i: len({c for c in rows[i] if c[:1] not in "(["}))
    return best, last + 1


def _is_header_of_numbers(cells: Cells, first: int, numeric: list[int]) -> bool:
    """Years and pandas' 0, 1, 2 are. Other rising numbers that are unlike their columns leave it open."""
    top, below = cells.rows[first], cells.rows[first + 1 : first + 200]
    columns = [j for j in numeric if j < len(top) and is_number(top[j])]
    values = [_value(top[j]) for j in columns]
    under = [[_value(row[j]) for row in below if j < len(row) and is_number(row[j])] for j in columns]
    if len(values) < 2 or any(a >= b for a, b in pairwise(values)) or min(map(len, under)) < 3:
        return False

    def years(own: list[float]) -> bool:
        return all(value % 1 == 0 and 1900 <= value <= 2100 for value in own)

    other_form = all(
        top[j].isdecimal() and 2 * sum(v % 1 > 0 for v in own) > len(own) for j, own in zip(columns, under)
    )
    far_off = all(abs(v - sum(own) / len(own)) > 3 * (max(own) - min(own)) for v, own in zip(values, under))
    if (years(values) and not any(map(years, under))) or (
        [cell for cell in top if cell] == list(map(str, range(sum(map(bool, top)))))
        and (other_form or far_off)
    ):
        return True
    if len(values) > 2 and (other_form or far_off):
        raise ValueError(
            f"Row {cells.numbers[first]} holds rising numbers unlike those below it. Is it the header? "
            "Pass --header or --no-header, or give the columns names that are words."
        )
    return False


def _value(cell: str) -> float:
    value = as_number(cell, "point")
    return as_number(cell, "comma") if math.isnan(value) else value


def _names(cells: Cells, header_at: int, rows: list[list[str]], width: int) -> list[str]:
    given = cells.rows[header_at]
    if len(given) < width <= cells.widths[header_at]:  # the last columns have no names
        return given + [""] * (width - len(given))
    if len(given) == width - 1:  # R leaves the column of row names out of the header
        names = [row[0] for row in rows]
        counting = names == [str(i + 1) for i in range(len(rows))]
        if counting or (len(set(names)) == len(names) and not mostly_numbers(names)):
            return ["", *given]
    if cells.separator == " " and len(given) != width:
        raise ValueError(
            f"The header has {len(given)} words for {width} columns. Quote names that hold spaces."
        )
    return given


def _distinct(names: list[str]) -> list[str]:
    counts = Counter(names)
    return [
        f"column {j}" if not n else f"{n} (column {j})" if counts[n] > 1 else n
        for j, n in enumerate(names, 1)
    ]
