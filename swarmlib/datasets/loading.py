"""From a file's cells to a data set."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from ..protocol.sources import DATA, find_source
from ..settings import check
from .cells import read_cells
from .columns import choose_features, complete, find_column
from .layout import find_table, mostly_numbers
from .numbers import as_number, decimal_mark

Scale = Literal["standard", "minmax", "none"]
Missing = Literal["error", "skip", "median"]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features `X`, one row per point, and the classes `y` if there are any."""

    name: str
    X: np.ndarray
    y: np.ndarray | None = None
    feature_names: list[str] = field(default_factory=list)
    n_clusters: int | None = None  # for repeated runs; None means the number of classes
    set_aside: dict[str, str] = field(default_factory=dict)  # columns that are no features, and why
    notes: list[str] = field(default_factory=list)  # how the file was read
    cells: dict[str, list[str]] = field(default_factory=dict)  # every column of the file, as text
    kept: np.ndarray = field(default_factory=lambda: np.ones(0, bool))  # which of its rows are in X

    @property
    def n_classes(self) -> int | None:
        return None if self.y is None else len(set(self.y.tolist()))

    def scaled(self, scale: Scale = "standard") -> "Dataset":
        """Each feature with mean 0 and deviation 1, or from 0 to 1. A constant feature becomes zeros."""
        check("scale", scale, Scale)
        if scale == "none":
            return self
        low, width = self.X.min(axis=0), np.ptp(self.X, axis=0)
        X = (self.X - low) / np.where(width > 0, width, 1)
        if scale == "standard":
            X = (X - X.mean(axis=0)) / np.where(width > 0, X.std(axis=0), 1)
        return replace(self, X=X)

    def __repr__(self) -> str:
        classes = "no classes" if self.y is None else f"{self.n_classes} classes"
        return f"<{self.name}: {len(self.X)} rows, {self.X.shape[1]} features, {classes}>"


def load(
    source: str | os.PathLike,
    label: str | int | None = None,
    features: Sequence[str | int] | None = None,
    missing: Missing = "error",
    decimal: Literal["point", "comma"] | None = None,
    header: bool | None = None,
) -> Dataset:
    """Load a bundled data set by name, or a CSV, TSV or Excel file.

    Parameters
    ----------
    label : the column of classes, by name in any letter case or by position from 1. It is never a feature.
    features : the columns to use. By default, all that hold numbers, except identifiers, dates and constants.
    missing : for an empty or mistyped number: raise an "error", "skip" the row, or fill in the "median".
    decimal, header : only needed where the file leaves them open, in which case an error says so.
    """
    check("missing", missing, Missing)
    check("decimal", decimal, Literal["point", "comma"] | None)
    kind, name, address = find_source(source)
    cells = read_cells(DATA / f"{name}.csv" if kind == "bundled" else Path(address))
    table = find_table(cells, header)
    label = len(table.names) if label is None and kind == "bundled" else label
    label_at = None if label is None else find_column(table, label)
    columns = [list(column) for column in zip(*table.rows)]
    numeric = [j for j, column in enumerate(columns) if j != label_at and mostly_numbers(column)]
    numbered_cells = ((number, row[j]) for number, row in zip(table.numbers, table.rows) for j in numeric)
    mark = decimal or decimal_mark(numbered_cells, cells.separator)
    values = {j: np.array([as_number(cell, mark) for cell in columns[j]]) for j in numeric}
    used, set_aside = choose_features(table, values, label_at, features)
    X, kept, mended = complete(table, np.column_stack([values[j] for j in used]), used, missing)
    if (
        label_at is not None
        and (blank := np.flatnonzero(kept & (np.array(columns[label_at], object) == ""))).size
    ):
        where = f"Row {table.numbers[blank[0]]}, column {table.names[label_at]!r}"
        raise ValueError(f"{where} has no class. Fill it in, or name no label column.")

    notes = [f"Read as {cells.origin}."]
    notes += ["It has decimal commas."] * (mark == "comma") + ["It has no header."] * (not table.given_names)
    notes += [f"Passed over {table.title_rows} line(s) above the table."] * bool(table.title_rows) + mended
    grouped = re.compile(rf"[+-]?\d{{1,3}}{'[.]' if mark == 'comma' else ','}\d{{3}}")
    for j in used:  # such a cell could be a decimal, were it not for the rest of the file
        if cell := next(filter(grouped.fullmatch, columns[j]), None):
            notes.append(f"In {table.names[j]}, {cell} is read as {as_number(cell, mark):.0f}.")
    for j in used if mark == "comma" else ():  # the features are written back with decimal points
        pairs = zip(columns[j], np.isnan(values[j]))
        columns[j] = [cell if bad else cell.replace(".", "").replace(",", ".") for cell, bad in pairs]
    y = None if label_at is None else _classes(columns[label_at])[kept]
    names = [table.names[j] for j in used]
    return Dataset(name, X, y, names, None, set_aside, notes, dict(zip(table.names, columns)), kept)


def _classes(column: list[str]) -> np.ndarray:
    whole = all(re.fullmatch(r"0|-?[1-9]\d{0,17}", cell) for cell in set(column))
    return np.array(column, dtype=object).astype(np.int64 if whole else object)
