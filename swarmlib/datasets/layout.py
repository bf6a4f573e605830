"""Which lines are a title, a header, units or data. No line that may be data is passed over."""

import re
from dataclasses import dataclass, field
from statistics import median_low
from typing import Any

from .cells import Row
from .numbers import mostly_numbers
from .top import Top


@dataclass
class Layout:
    given: list[str]  # the header as typed; empty if there is none
    first: int  # the number of the first row of data
    named: int  # columns, up to the last name
    width: int  # with the unnamed ones beyond, which a trailing separator also makes
    separator: str | None = None
    longest: int | None = None  # cells in a line, where an empty last column could hide a shifted row
    notes: list[str] = field(default_factory=list)

    def fitted(self, row: Row) -> list[Any]:
        """Its cells, one for each column. In text, a separator too many or too few would shift them."""
        beyond_names = row.length > self.named and self.separator and len(row.cells) != self.width
        too_short = row.length < self.named and self.separator == " "
        too_long = len(row.cells) > (self.longest or len(row.cells))
        if beyond_names or too_short or too_long or row.length > self.width:
            count = len(row.cells) if too_long else row.length
            raise ValueError(f"Row {row.number} has {count} cells, but the table has {self.named} columns.")
        return row.cells[: self.width] + [""] * (self.width - len(row.cells))


def find_layout(head: list[Row], separator: str | None, header: bool | None) -> Layout:
    top = Top(head, separator)
    at, first = _header_and_next(top, header)
    notes = (
        [f"Passed over {titles} line(s) above the table."] if (titles := first if at is None else at) else []
    )
    while at is not None and first < len(head) and top.is_units(first):
        shown = ", ".join(cell[:30] for cell in list(top.cells(first, top.numeric).values())[:4])
        notes.append(f"Passed over row {head[first].number}, as units or descriptions ({shown}).")
        first += 1
    if first == len(head):
        raise ValueError("The table has a header but no rows.")
    if separator == "," and at is None and header is None and all(map(_may_be_one, top.rows[first:])):
        raise ValueError(
            f"Row {head[first].number} reads {','.join(top.rows[first])}: two columns, or one with a decimal "
            "comma? For two, pass --no-header. For one, pass --separator semicolon."
        )
    given, notes = ([], [*notes, "It has no header."]) if at is None else (_names(top, at, first), notes)
    named, lengths = len(given) or top.usual, [len(cells) for cells in top.typed[first:]]
    # A sheet's cells cannot shift, so a remark beside the table does no harm.
    width = max(named, len(top.typed[first if at is None else at]), *(lengths if separator is None else ()))
    ends_empty = any(len(row) < named and top.numbers(i) for i, row in enumerate(top.rows) if i >= first)
    longest = max(width, median_low(lengths)) if ends_empty and separator else None
    return Layout(given, head[first].number, named, width, separator, longest, notes)


def _header_and_next(top: Top, header: bool | None) -> tuple[int | None, int]:
    """The positions of the header, if there is one, and of the table's next row."""
    at = top.header_of_words()
    if at is not None and header is not False:
        groups = len(set(top.words(at))) < len(top.numeric)  # its words each stand over several columns
        return (at + 1, at + 2) if groups and top.is_header_of_numbers(at + 1) else (at, at + 1)
    if at is not None and len(top.rows[at]) >= top.usual:  # a shorter one is a title after all
        return None, at
    first = next(i for i in range(top.start + 1) if i == top.start or top.numbers(i) or top.resembles_data(i))
    if (
        header is None
        and not (header := top.is_header_of_numbers(first))
        and top.may_be_header_of_numbers(first)
    ):
        raise ValueError(
            f"Row {top.head[first].number} holds numbers in order, unlike those below it. Is it the header? "
            "Set `header` to true or false (--header, --no-header), or give the columns names that are words."
        )
    return (first, first + 1) if header else (None, first)


def _may_be_one(row: list[str]) -> bool:
    return bool(re.fullmatch(r"-?\d+,\d+", ",".join(row)))


def _names(top: Top, at: int, first: int) -> list[str]:
    given, rows = top.typed[at][: len(top.rows[at])], top.rows[first:]
    if len(given) < top.usual <= len(top.typed[at]):  # the last columns have no names
        return given + [""] * (top.usual - len(given))
    if len(given) == top.usual - 1:  # R leaves the column of row names out of the header
        names = [row[0] for row in rows]
        if len(set(names)) == len(names) and (all(map(str.isdecimal, names)) or not mostly_numbers(names)):
            return ["", *given]
    if top.separator == " " and len(given) != top.usual:
        raise ValueError(
            f"The header has {len(given)} words for {top.usual} columns. Quote names that hold spaces."
        )
    return given
