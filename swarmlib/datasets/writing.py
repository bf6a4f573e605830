"""A user's table, written back with its clusters."""

import csv
import io
from itertools import chain

import numpy as np

from ..protocol.results import guarded
from .loading import Dataset


def labelled_csv(data: Dataset, clusters: np.ndarray, outliers: np.ndarray | None = None) -> bytes:
    """Every row of the file, in order. A row that was left out has no cluster."""
    assert data.table, "Only a data set from `load` has its file."
    added = {"cluster": clusters} | (
        {} if outliers is None else {"outlier": np.where(outliers, "TRUE", "FALSE")}
    )
    cells = np.full((len(data.kept), len(added)), "", dtype=object)
    cells[data.kept] = np.column_stack([column.astype(str) for column in added.values()])
    names = data.table.given if data.table.layout.given else data.table.names
    header = [*(_free(name, names) if name in added else name for name in names), *added]
    rows = (row + own for row, own in zip(data.table.rows(), cells.tolist(), strict=True))
    with io.TextIOWrapper(content := io.BytesIO(), "utf-8", newline="", write_through=True) as file:
        csv.writer(file, lineterminator="\n").writerows(map(guarded, row) for row in chain([header], rows))
        text = content.getvalue()
    return text if text.isascii() else b"\xef\xbb\xbf" + text  # Excel needs the mark to read UTF-8


def _free(name: str, taken: list[str]) -> str:
    return _free(f"{name}_input", taken) if name in taken else name
