"""Where cells come from. Text and workbooks have files of their own; here are DataFrames and ARFF."""

from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from .numbers import as_text


class Row(NamedTuple):
    number: int  # as a spreadsheet would show it
    cells: list[Any]  # text, or numbers that were stored as such

    @property
    def length(self) -> int:
        """Up to its last filled cell."""
        length = len(self.cells)
        while length and isinstance(self.cells[length - 1], str) and not self.cells[length - 1].strip():
            length -= 1
        return length


def filled(numbers: Iterable[int], lines: Iterable[list[Any]]) -> Iterator[Row]:
    return (row for row in map(Row, numbers, lines) if row.length)


class Cells:
    """A source of rows. `notes` say how it was read."""

    notes: list[str]
    separator: str | None = None

    def rows(self) -> Iterator[Row]:
        """Those that are not blank, from the top."""
        raise NotImplementedError

    def body(self, layout: Any, mark: str, as_typed: list[int]) -> pd.DataFrame:
        """The layout's rows of data, by their numbers."""
        rows = {row.number: layout.fitted(row) for row in self.rows() if row.number >= layout.first}
        return pd.DataFrame(list(rows.values()), list(rows), dtype=object)


class Frame(Cells):
    """A table whose names are known. Its index is no column."""

    def __init__(self, frame: pd.DataFrame, origin: str = "a DataFrame") -> None:
        if frame.empty:
            raise ValueError("The table is empty.")
        self.names, self.notes = list(map(as_text, frame.columns)), [f"Read as {origin}."]
        self.frame = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(1, len(frame) + 1))

    def rows(self) -> Iterator[Row]:
        return map(Row, count(1), map(list, self.frame.itertuples(index=False)))

    def body(self, layout: Any, mark: str, as_typed: list[int]) -> pd.DataFrame:
        return self.frame.astype({j: "Int8" for j, kind in self.frame.dtypes.items() if kind.kind == "b"})


def read_arff(path: Path, encoding: str | None) -> Frame:
    from scipy.io import arff

    try:
        with open(path, encoding=encoding or "utf-8-sig") as file:
            records, about = arff.loadarff(file)
    except (OSError, ValueError, NotImplementedError, StopIteration, IndexError) as error:
        cause = "SciPy reads only ASCII in its values" if isinstance(error, UnicodeEncodeError) else error
        raise ValueError(f"{path.name} cannot be read as ARFF: {cause}.") from error
    frame = pd.DataFrame(records)
    for name in (name for name, kind in zip(about.names(), about.types()) if kind == "nominal"):
        frame[name] = frame[name].map(bytes.decode).astype("category")
    return Frame(frame, "ARFF")
