"""Decimal point or comma? A column has the mark that its cells show, or else the file's."""

import math
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from .numbers import GROUPS, as_number, as_text, readings


class Marks:
    """`columns` holds some text of each column of numbers, and `given` is the user's word on the matter."""

    def __init__(self, columns: dict[int, list[str]], given: str | None, separator: str | None) -> None:
        self.own = {j: mark for j, cells in columns.items() if (mark := shown_mark(cells))}
        self.shown = given or next((mark for mark, _ in Counter(self.own.values()).most_common(1)), None)
        self.usual = self.shown or ("comma" if separator == ";" else "point")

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
                    raise ValueError(
                        f"Row {number} has {cell!r}, which may be a decimal or a number of thousands. "
                        "Name the decimal mark with the option `decimal`: point or comma."
                    )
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
    marked = [cell for cell in cells if "." in cell or "," in cell]
    votes = Counter(next(iter(own)) for own in map(readings, marked) if len(own) == 1)
    for mark, count in votes.most_common(1):
        # One slip of the finger must not turn a column of decimals into thousands.
        if 10 * count >= sum(GROUPS[mark] in cell and is_open(cell) for cell in marked):
            return mark
    return None
