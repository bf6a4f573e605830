"""From a source's cells to named columns, with the values of those that hold numbers."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from ..protocol.sources import MAX_FILE_BYTES
from . import workbook
from .cells import Cells, Frame, read_arff
from .layout import Layout, find_layout
from .marks import Marks
from .numbers import as_numbers, as_text, is_missing, is_number, mostly_numbers
from .text import Text

HEAD_CELLS = 6000  # enough to find the layout
SAMPLE = 500  # cells of a column


def open_cells(path: Path, sheet: str | int | None, separator: str | None, encoding: str | None) -> Cells:
    is_workbook = path.suffix.lower() in workbook.SUFFIXES
    if path.stat().st_size > (limit := MAX_FILE_BYTES // (2 if is_workbook else 1)):  # it is compressed
        raise ValueError(f"{path.name} is past the limit of {limit // 10**6} MB.")
    if is_workbook:
        return workbook.Sheet(path, sheet)
    return read_arff(path, encoding) if path.suffix.lower() == ".arff" else Text(path, separator, encoding)


class Table:
    """Creating it finds the layout and the `names`. `head` holds the first rows of data, as text."""

    def __init__(self, source: Cells, header: bool | None) -> None:
        self.source, rows = source, source.rows()
        if not (head := list(islice(rows, 30))):
            raise ValueError("The table is empty.")
        head += islice(rows, min(1000, HEAD_CELLS // max(1, *(row.length for row in head))))
        if isinstance(source, Frame):
            self.layout = Layout(source.names, first=1, named=len(source.names), width=len(source.names))
        else:
            self.layout = find_layout(head, source.separator, header)
        columns = list(zip(*(self.layout.fitted(row) for row in head if row.number >= self.layout.first)))
        self.head = [[as_text(cell).strip() for cell in column] for column in columns]
        self._written = [[cell for cell in column if isinstance(cell, str)] for column in columns]
        self.given = self.layout.given + [""] * (self.layout.width - len(self.layout.given))
        self.names, self.notes = _distinct(self.given), source.notes + self.layout.notes

    def read(self, decimal: str | None, label_at: int | None) -> tuple[pd.DataFrame, dict[int, np.ndarray]]:
        """All cells by their rows' numbers, and the values of each column of numbers but the label."""
        numeric = {j: cells[:100] for j, cells in enumerate(self._written) if mostly_numbers(cells[:50])}
        self.marks = marks = Marks(numeric, decimal, self.source.separator)
        as_typed = [j for j in range(len(self.names)) if j == label_at or marks.of(j) != marks.usual]
        cells = self.source.body(self.layout, marks.usual, as_typed)
        cells = cells if isinstance(self.source, Frame) else _without_blank_rows(cells)
        while len(self.names) > self.layout.named and not any(
            map(_is_filled, cells[len(self.names) - 1].dropna())
        ):
            del self.names[-1], self.given[-1]  # a trailing separator made it
        found = {j: self._values(j, cells[j]) for j in range(len(self.names)) if j != label_at}
        values = {j: own for j, own in found.items() if own is not None and not np.isnan(np.fmax.reduce(own))}
        self.numbers, self.numeric = cells.index.to_numpy(), list(values)
        if any(marks.own.get(j) == "comma" for j in values):
            pointed = ", ".join(self.names[j] for j in values if marks.of(j) == "point")
            self.notes.append(f"It has decimal commas{f', but points in {pointed}' if pointed else ''}.")
        return cells, values

    def _values(self, j: int, column: pd.Series) -> np.ndarray | None:
        if _is_stored(column):
            values = column.to_numpy(float, na_value=np.nan)
            return np.where(infinite, np.nan, values) if (infinite := np.isinf(values)).any() else values
        sample = column[:: 1 + len(column) // SAMPLE]
        if column.dtype == "category" or not mostly_numbers(map(as_text, sample)):
            return None
        self.notes += self.marks.settle(j, column, self.names[j])
        return as_numbers(column.to_numpy(object), self.marks.of(j))

    def footnotes(self, cells: pd.DataFrame) -> range:
        """The positions of the last rows, if each is one text and a blank line parts them from the table."""
        first = len(cells)
        for i in range(len(cells) - 1, max(1, len(cells) - 50), -1):
            texts = {as_text(cell).strip() for cell in cells.iloc[i]} - {""}
            if len(texts) != 1 or is_number(text := texts.pop()) or is_missing(text):
                break
            first = (
                i
                if self.numbers[i] > self.numbers[i - 1] + 1 and self.numbers[1] == self.numbers[0] + 1
                else first
            )
        return range(first, len(cells))

    def rows(self) -> Iterator[list[str]]:
        """Each row of data as it was typed, but with decimal points."""
        wanted, commas = set(self.numbers.tolist()), [j for j in self.numeric if self.marks.of(j) == "comma"]
        for row in self.source.rows():
            if row.number in wanted:
                cells = self.layout.fitted(row)[: len(self.names)]
                for j in commas:
                    cells[j] = self.marks.with_point(j, cells[j]) if isinstance(cells[j], str) else cells[j]
                yield [cell if isinstance(cell, str) else as_text(cell) for cell in cells]


def _is_stored(column: pd.Series) -> bool:
    """As numbers, and not as text."""
    return column.dtype.kind in "fiu"


def _is_filled(cell: object) -> bool:
    return bool(as_text(cell).strip())


def _without_blank_rows(cells: pd.DataFrame) -> pd.DataFrame:
    blank = np.arange(len(cells))
    for j in sorted(cells, key=lambda j: not _is_stored(cells[j])):  # numbers rule out most rows at once
        own = cells[j] if len(blank) == len(cells) else cells[j].iloc[blank]
        blank = blank[own.isna() if _is_stored(own) else ~own.map(_is_filled).astype(bool)]
        if not len(blank):
            return cells
    return cells.drop(cells.index[blank])


def _distinct(given: list[str]) -> list[str]:
    counts = Counter(names := [name.strip() for name in given])
    return [
        f"column {j}" if not n else f"{n} (column {j})" if counts[n] > 1 else n
        for j, n in enumerate(names, 1)
    ]
