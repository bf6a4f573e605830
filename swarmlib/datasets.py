"""The bundled data sets and users' tables."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from .paths import BUNDLED, DATA
from .rules import check

Scale = Literal["standard", "minmax", "none"]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features `X`, one row per point, and the classes `y` if there are any."""

    name: str
    X: np.ndarray
    y: np.ndarray | None = None
    feature_names: list[str] = field(default_factory=list)
    n_clusters: int | None = None  # for repeated runs; None means the number of classes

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


def load(source: str | os.PathLike, label: str | int | None = None) -> Dataset:
    """Load a bundled data set by name."""
    table = pd.read_csv(DATA / f"{source}.csv", float_precision="round_trip")
    X = np.ascontiguousarray(table.iloc[:, :-1], dtype=float)
    return Dataset(str(source), X, table.iloc[:, -1].to_numpy(), list(table.columns[:-1]))
