"""Decimal point or comma? A column has the mark that its cells show, or else the file's."""

import math
import re
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from .numbers import GROUPS, SIGNS, as_number, as_text, readings

QUESTION = ", which may be a decimal or a number of thousands. Set the option `decimal` to point or comma."


class Marks:
    """`columns` holds some text of each column of numbers, and `given` is the user's word on the matter."""

    def __init__(self, columns: dict[int, list[str]], given: str | None, separator: str | None) -> None:
        self.own = {j: mark for j, cells in columns.items() if (mark := shown_mark(cells))}
        shown = Counter(self.own.values())
        custom = "comma" if separator == ";" else "point"  # it holds unless the file shows only the other
        self.shown = given or (custom if custom in shown else next(iter(shown), None))
        self.usual = self.shown or custom
        for j, cells in columns.items():
            # 1.234 beside 987 looks like thousands, whatever the other columns have.
            decimals = [cell for cell in cells if SIGNS[self.usual] in cell] if j not in self.own else []
            if (
                decimals
                and not given
                and separator != ","
                and any(re.fullmatch(r"[1-9]\d\d", c) for c in cells)
            ):
                raise ValueError(f"Column {j + 1} has {decimals[0]!r}{QUESTION}")

    def of(self, j: int) -> str:
        return self.own.get(j, self.usual)

    def settle(self, j: int, column: pd.Series, name: str) -> list[str]:
        """Look at all the text of a column. If only the file's mark makes thousands of it, return a note."""
        texts = column[[isinstance(cell, str) for cell in column]] if j not in self.own else column[:0]
        if mark := shown_mark(texts[:: 1 + len(texts) // 20_000]):
            self.own[j] = mark
            return []
        for number, cell in texts.items():
            if GROUPS[self.usual] in cell and is_open(cell):
                if not self.shown:
                    raise ValueError(f"Row {number} has {cell!r}{QUESTION}")
                value = as_text(as_number(cell, self.usual))
                return [
                    f"In {name}, {cell} is read as {value}.",
                    "If that is a decimal, set the option `decimal`.",
                ]
        return []

    def with_point(self, j: int, cell: str) -> str:
        """A cell as it is written back. 6.800 stays as it is, unless its own column shows what it means."""
        if (
            self.of(j) == "point"
            or math.isnan(as_number(cell, "comma"))
            or (j not in self.own and "," not in cell)
        ):
            return cell
        return cell.replace(".", "").replace(",", ".")


def is_open(cell: str) -> bool:
    """Whether it can be read two ways, as 1,234 can."""
    return len(set(readings(cell).values())) == 2


def shown_mark(cells: Iterable[str]) -> str | None:
    """The mark that the cells show, by those that can be read in only one way."""
    marked = [
        cell for cell in cells if re.search(r"[.,]\d", cell) and not re.match(r"0\d", cell)
    ]  # not 1. or 01.2024
    votes = Counter(next(iter(own)) for own in map(readings, marked) if len(own) == 1)
    for mark, count in votes.most_common(1):
        # One slip of the finger must not turn a column of decimals into thousands.
        if 10 * count >= sum(GROUPS[mark] in cell and is_open(cell) for cell in marked):
            return mark
    return None
