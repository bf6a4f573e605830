"""Tables derived from runs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..datasets import Dataset
from ..rounding import DIGITS


def sd(values: pd.Series) -> float:
    """The standard deviation, with mere rounding noise read as zero."""
    if np.isinf(values.astype(float)).any():
        return np.nan
    deviation = values.std()
    return 0.0 if deviation < 10**-DIGITS * abs(values.mean()) else deviation


def _check_one_objective(runs: pd.DataFrame, within: str | list[str]) -> None:
    for names in runs.groupby(within)["objective_name"].unique() if "objective_name" in runs else ():
        if len(names) > 1:
            raise ValueError(
                f"These objectives cannot be compared: {'; '.join(names)}. Use the column 'sse' or 'ari'."
            )


def summary(runs: pd.DataFrame, **columns: str | tuple[str, Any]) -> pd.DataFrame:
    """One row per problem and method. A keyword names a column: `best=("objective", "min")`, or a mean: `k="k"`."""
    pairs = {name: (of, "mean") if isinstance(of, str) else of for name, of in columns.items()}
    wanted = {name: (of, sd if how == "sd" else how) for name, (of, how) in pairs.items() if of in runs}
    if runs.empty or not wanted:
        return pd.DataFrame()
    if any(of == "objective" for of, _ in wanted.values()):
        _check_one_objective(runs, "problem")
    table = runs.groupby(["problem", "method"], sort=False).agg(**wanted)
    return table.loc[runs["problem"].unique()].dropna(how="all")


def grid(runs: pd.DataFrame, column: str = "objective", *statistics: Any) -> pd.DataFrame:
    """Methods down, problems across, and in each cell a statistic of `column` (the mean unless told)."""
    if runs.empty or column not in runs:
        return pd.DataFrame()
    if column == "objective":
        _check_one_objective(runs, "problem")
    order = {"index": runs["method"].unique(), "columns": runs["problem"].unique()}
    cells = runs.groupby(["method", "problem"])[column]
    parts = {
        how: cells.agg(sd if how == "sd" else how).unstack().reindex(**order)
        for how in statistics or ["mean"]
    }
    table = next(iter(parts.values()))
    if len(parts) > 1:
        table = pd.concat(parts).swaplevel().reindex(pd.MultiIndex.from_product([order["index"], parts]))
    return table.rename_axis(index=[None] * table.index.nlevels, columns=None).dropna(axis=1, how="all")


def relative(runs: pd.DataFrame, within: str | list[str] = "problem") -> pd.Series:
    """Each run's objective as a multiple of the lowest on its problem, or within other groups."""
    _check_one_objective(runs, within)
    return runs["objective"] / runs.groupby(within)["objective"].transform("min")


def medians(**parts: pd.DataFrame) -> pd.DataFrame:
    """The `grid` of median objectives for each named table of runs, one under another."""
    return pd.concat({name: grid(runs, "objective", "median") for name, runs in parts.items()})


def gains(runs: pd.DataFrame, column: str, method: str, rival: str, problems: list[str]) -> pd.Series:
    """By how many per cent a method's mean lies above its rival's, on each of the problems."""
    means = grid(runs, column).reindex(index=[method, rival], columns=problems)
    return (100 * (means.loc[method] / means.loc[rival] - 1)).round(1)


def _sizes(counts: pd.Series) -> str:
    if counts.nunique() == 1:
        return f"{counts.iloc[0]} each"
    return ", ".join(map(str, counts)) if len(counts) <= 10 else f"{counts.min()} to {counts.max()}"


def dataset_table(datasets: Iterable[Dataset]) -> pd.DataFrame:
    rows = {
        data.name: {
            "rows": len(data.X),
            "features": data.X.shape[1],
            "classes": data.n_classes,
            "class sizes": None if data.y is None else _sizes(pd.Series(data.y).value_counts(sort=False)),
            "clusters sought": data.n_clusters,
        }
        for data in datasets
    }
    return pd.DataFrame.from_dict(rows, orient="index")
