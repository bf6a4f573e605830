"""From a table to a data set: its features, its rows of data, and its classes."""

import csv
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ..protocol.parameters import READING
from ..protocol.sources import DATA, find_source
from ..settings import check
from .cells import Frame
from .columns import Names, choose_features, find_column, judge_columns
from .numbers import as_text, is_error, is_missing
from .table import Table, open_cells
from .totals import Totals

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
    table: Table | None = None  # has every cell of the file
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
    source: str | os.PathLike | pd.DataFrame,
    label: str | int | None = None,
    features: Names = None,
    missing: Missing = "error",
    decimal: Literal["point", "comma"] | None = None,
    header: bool | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    ignore: Names = None,
) -> Dataset:
    """Load a bundled data set by name, a text table, a workbook, an ARFF file or a DataFrame.

    Parameters
    ----------
    label : the column of classes, by name in any letter case or by position from 1. It is never a feature.
    features, ignore : the columns to use, and those to leave out. By default, all that hold measurements.
    missing : for an empty or mistyped number: raise an "error", "skip" the row, or fill in the "median".
    sheet : by name or by position from 1. By default, the visible one with the most filled cells.
    decimal, header, separator, encoding : only needed where the file leaves them open, or is misread.
    """
    source = pd.DataFrame(source) if isinstance(source, np.ndarray | pd.Series) else source
    options = {"missing": missing, "decimal": decimal, "header": header, "sheet": sheet}
    for option, value in (options | {"separator": separator, "encoding": encoding}).items():
        check(option, value, READING[option])
    kind, name, address = (
        ("frame", "DataFrame", "") if isinstance(source, pd.DataFrame) else find_source(source)
    )
    try:
        path = DATA / f"{name}.csv" if kind == "bundled" else Path(address)
        table = Table(
            Frame(source) if kind == "frame" else open_cells(path, sheet, separator, encoding), header
        )
        label = len(table.names) if label is None and kind == "bundled" else label
        label_at = None if label is None else find_column(table, label)
        cells, values = table.read(decimal, label_at)
    except (UnicodeError, csv.Error) as error:
        hint = "" if isinstance(error, csv.Error) else " Name its encoding with the option `encoding`."
        raise ValueError(f"{name} cannot be read as a table: {error}.{hint}") from error

    reasons, doubts = judge_columns(table, values)
    is_data = _rows_of_data(table, cells, {j: own for j, own in values.items() if j not in reasons})
    if not is_data.all():
        reasons, doubts = judge_columns(table, {j: own[is_data] for j, own in values.items()})
    used, set_aside = choose_features(table, reasons, label_at, features, ignore)
    for j in sorted(set(used) & set(doubts)) if features is None else ():
        table.notes.append(
            f"{table.names[j]} is used, but may hold {doubts[j]}; the option `ignore` leaves it out."
        )
    X = np.empty((len(cells), len(used)))
    for start in range(0, len(X), 4096):  # in slices that stay in the cache
        X[start : start + 4096] = np.array([values[j][start : start + 4096] for j in used]).T
    kept = _complete(table, cells, X, is_data, used, missing)
    y = None if label_at is None else _classes(cells[label_at][kept], table.names[label_at])
    names = [table.names[j] for j in used]
    return Dataset(name, X if kept.all() else X[kept], y, names, None, set_aside, table.notes, table, kept)


def _rows_of_data(table: Table, cells: pd.DataFrame, measured: dict[int, np.ndarray]) -> np.ndarray:
    """All but totals and footnotes, which are noted."""
    is_data, kinds = np.ones(len(cells), bool), dict.fromkeys(table.footnotes(cells), "a footnote")
    if measured:
        totals = Totals(table, cells, measured)
        kinds |= {i: f"the {kind} of other rows" for i, kind in totals.find().items()}
        if (last := len(cells) - 1) not in kinds and totals.is_worded(last):
            table.notes.append(
                f"Row {table.numbers[last]} is named like a total, but does not add up, so it is data."
            )
    for kind in dict.fromkeys(kinds.values()):
        rows = [str(table.numbers[i]) for i in sorted(kinds) if kinds[i] == kind]
        listed = ", ".join(rows[:20]) + f" and {len(rows) - 20} more" * (len(rows) > 20)
        table.notes.append(f"Not clustered, as {kind}: row{'s' * (len(rows) > 1)} {listed}.")
    is_data[list(kinds)] = False
    return is_data


def _complete(
    table: Table, cells: pd.DataFrame, X: np.ndarray, is_data: np.ndarray, used: list[int], missing: str
) -> np.ndarray:
    """Deal with the gaps in X, and return which of its rows to keep."""
    gaps = np.isnan(X)
    gaps[~is_data] = False
    if not gaps.any():
        return is_data
    if missing == "skip" and (whole := is_data & ~gaps.any(axis=1)).any():
        table.notes.append(
            f"Left {sum(is_data & ~whole)} row(s) with an empty or mistyped number unlabelled."
        )
        return whole
    faults, advice = np.argwhere(gaps), "use the option `missing`: skip or median"
    if missing == "median":  # a broken formula is no missing measurement; in text, #N/A is how one is written
        usual = "#N/A" if table.source.separator else ""
        texts = np.concatenate([cells[j][gaps[:, q]].map(as_text) for q, j in enumerate(used)])
        broken = np.array([is_error(text) and text.strip() != usual for text in texts])
        faults, advice = np.argwhere(gaps.T)[broken, ::-1], "set the option `missing` to skip"
        if not len(faults):
            return _fill(table, cells[used], X, is_data)
    i, q = faults[0]
    cell = as_text(cells.iat[i, used[q]]).strip()
    fault = f"holds {cell!r}, which is not a number" if cell else "is empty"
    more = f" (and {len(faults) - 1} more cells)" * (len(faults) > 1)
    raise ValueError(
        f"Row {table.numbers[i]}, column {table.names[used[q]]!r} {fault}{more}. Mend it, or {advice}."
    )


def _fill(table: Table, cells: pd.DataFrame, X: np.ndarray, is_data: np.ndarray) -> np.ndarray:
    """A row that neither has any of several numbers, nor marks one as missing, may be a heading."""
    empty = is_data & np.isnan(X).all(axis=1) & (X.shape[1] > 1)
    marked = cells[empty].map(lambda cell: bool(as_text(cell).strip()) and is_missing(as_text(cell)))
    empty[empty] = ~marked.any(axis=1)
    gaps = np.isnan(X) & (is_data & ~empty)[:, None]
    np.copyto(X, np.nanmedian(X[is_data], axis=0), where=gaps)
    table.notes.append(f"Filled {gaps.sum()} cell(s) with their column's median.")
    table.notes += [f"Left {empty.sum()} row(s) with no number unlabelled."] if empty.any() else []
    return is_data & ~empty


def _classes(column: pd.Series, name: str) -> np.ndarray:
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    texts = np.array([as_text(cell).strip() for cell in distinct], dtype=object)
    if (blank := np.array([not text or is_error(text) for text in texts])[codes]).any():
        where = f"Row {column.index[blank.argmax()]}, column {name!r}"
        raise ValueError(f"{where} has no class. Fill it in, or name no label column.")
    whole = all(re.fullmatch(r"0|-?[1-9]\d{0,17}", text) for text in texts)
    return texts.astype(np.int64 if whole else object)[codes]
