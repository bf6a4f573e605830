"""Which rows are a title, which is the header, and which are data."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from .cells import Cells
from .numbers import is_missing, is_number

TOTALS = {"total", "totals", "sum", "grand total", "mean", "average", "合计", "总计"}


@dataclass
class Table:
    """Rows of equal length under distinct names. `given_names` are as in the file, and empty without a header."""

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
    first, has_header = _top(cells.rows, numeric, width, cells.separator == " ")
    has_header = has_header if header is None else header
    given = cells.rows[first] if has_header else []
    rows, numbers = cells.rows[first + has_header :], cells.numbers[first + has_header :]
    if not rows:
        raise ValueError("The table has a header but no rows.")
    if len(given) == width - 1 and _has_row_names(rows, width):
        given = ["", *given]  # R leaves the column of row names out of the header
    if cells.separator == " " and given and len(given) != width:
        raise ValueError(
            f"The header has {len(given)} words for {width} columns. Quote names that hold spaces."
        )
    width = len(given) or width
    for number, row in zip(numbers, rows):
        if len(row) > width or (len(row) < width and cells.separator == " "):
            raise ValueError(f"Row {number} has {len(row)} cells, but the table has {width} columns.")
        row += [""] * (width - len(row))
    if cells.separator == "," and header is None and not given and width == 2 and _could_be_decimals(rows):
        raise ValueError(
            f"Row {numbers[0]} reads {','.join(rows[0])}: two columns, or one with a decimal comma? "
            "For two, pass --no-header. For one, end each line with a semicolon."
        )
    if rows[-1][0].lower().rstrip(":") in TOTALS and all(row[0] != rows[-1][0] for row in rows[:-1]):
        raise ValueError(f"Row {numbers[-1]} is a summary ({rows[-1][0]!r}), not data. Remove or rename it.")
    return Table(_distinct(given or [""] * width), given, rows, numbers, first)


def _top(rows: list[list[str]], numeric: list[int], width: int, by_spaces: bool) -> tuple[int, bool]:
    """The first row of the table, and whether it is a header. No row that may be data is passed over."""

    def count(row: list[str]) -> tuple[int, int]:
        filled = [row[j] for j in numeric if j < len(row) and not is_missing(row[j])]
        return (numbers := sum(map(is_number, filled))), len(filled) - numbers

    def is_header(row: list[str]) -> bool:
        numbers, words = count(row)
        spans = len(row) >= min(2, width) and 2 * sum(map(bool, row)) >= width
        return spans and (words > numbers or words == numbers > 0 and len(numeric) > 2)

    start = next((i for i, row in enumerate(rows) if 2 * count(row)[0] > len(numeric)), len(rows) - 1)
    if headers := [i for i in range(start) if is_header(rows[i])]:
        # Of several, take the first that fits, so that a row of mistyped data below it is reported. But a
        # title's words can pass for a header when spaces separate them.
        fitting = [i for i in headers if len(rows[i]) >= width] or headers[-1:]
        return headers[-1] if by_spaces else fitting[0], True
    if _numbered_header(rows[start:], numeric):
        return start, True
    return next(i for i in range(start + 1) if i == start or count(rows[i])[0]), False


def _numbered_header(rows: list[list[str]], numeric: list[int]) -> bool:
    """Years, wavelengths or pandas' 0, 1, 2: evenly rising whole numbers, unlike all that stands below them."""
    columns = [j for j, cell in enumerate(rows[0]) if cell.isdecimal()]
    steps = {int(rows[0][b]) - int(rows[0][a]) for a, b in pairwise(columns)}
    if len(steps) != 1 or min(steps) <= 0 or len(rows) < 4:
        return False

    def foreign(j: int) -> bool:
        below = [row[j] for row in rows[1:200] if j < len(row)]
        unlike = sum(not cell.isdecimal() or len(cell) != len(rows[0][j]) for cell in below)
        return unlike >= 0.7 * len(below) > 0

    usual = len(columns) > 2 or rows[0][columns[0]] == "0" and steps == {1} or int(rows[0][columns[0]]) > 1900
    return usual and len(columns) >= sum(map(is_number, rows[0])) and all(map(foreign, columns))


def _has_row_names(rows: list[list[str]], width: int) -> bool:
    names = [row[0] for row in rows]
    counting = names == [str(i + 1) for i in range(len(rows))]
    return max(map(len, rows)) == width and (
        counting or len(set(names)) == len(names) and not mostly_numbers(names)
    )


def _could_be_decimals(rows: list[list[str]]) -> bool:
    return all(re.fullmatch(r"-?\d+,\d*", ",".join(row)) for row in rows)


def _distinct(names: list[str]) -> list[str]:
    counts = Counter(names)
    return [
        f"column {j}" if not n else f"{n} (column {j})" if counts[n] > 1 else n
        for j, n in enumerate(names, 1)
    ]
