"""Reading a sweep's folder, and what its report shows."""

import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from ..results import FORMAT_VERSION
from . import plots

# Objectives under different values of these are different quantities, and are never ranked together.
CHANGES_MEANING = ("m", "n_clusters", "label", "scale", "fitness", "dim", "reg_covar")
NOT_SETTINGS = ("seed", "n_runs", "datasets", "functions", "methods", "extras")  # they only choose the runs
PAPER_EXPERIMENTS = ("main", "moths alone", "swarm alone", "functions", "clustering", "k given", "k chosen")
MOST_PANELS = 12


class Sweep:
    """`points`, `runs` and `claims` are the joined tables; `swept` names the parameters of the grid."""

    def __init__(self, folder: str | Path) -> None:
        folder = Path(folder).expanduser()
        record = json.loads((folder / "sweep.json").read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise ValueError(f"{folder} was written by a newer swarmlib (format {record['format_version']}).")
        self.notebook, self.swept, self.fixed = record["notebook"], record["swept"], record["fixed"]
        text = dict.fromkeys(["point", "method", "problem", *self.swept], str)
        options = {"dtype": text, "keep_default_na": False, "na_values": [""], "low_memory": False}
        self.points, self.runs, self.claims = (
            pd.read_csv(folder / f"{n}.csv", **options) for n in ("points", "runs", "claims")
        )
        self.levels = {name: self._ordered(self.points[name]) for name in self.swept}
        varied = [name for name in self.swept if len(self.levels[name]) > 1 and name not in NOT_SETTINGS]
        self.varied, self.meaning = varied, [name for name in varied if name in CHANGES_MEANING]
        self.settings = [name for name in varied if name not in CHANGES_MEANING]

    @staticmethod
    def _ordered(column: pd.Series) -> list[str]:
        levels = list(column.unique())
        numbers = pd.to_numeric(levels, errors="coerce")
        return levels if np.isnan(numbers).any() else [levels[i] for i in np.argsort(numbers)]

    @cached_property
    def headline(self) -> pd.DataFrame:
        """The runs of the paper's own comparisons, each counted once however many points share it."""
        if self.runs.empty:
            return pd.DataFrame(columns=["problem", "method", "run_seed", "objective", *self.swept])
        own = self.runs["experiment"].isin(PAPER_EXPERIMENTS)
        runs = (
            self.runs[own]
            if own.any()
            else self.runs[self.runs["experiment"] == self.runs["experiment"].iloc[0]]
        )
        runs = runs.assign(
            problem=runs["problem"].mask(runs["experiment"] == "k chosen", runs["problem"] + ", miss in k")
        )
        runs = runs.drop_duplicates(["problem", "method", "run_seed", *self.varied])
        # To eight digits, so that rounding noise neither picks a winner nor colours a heat map.
        return runs.assign(objective=runs["objective"].map("{:.8g}".format).astype(float))

    def _panels(self, shown: list[str], by_method: bool = False) -> tuple[str, dict[str, pd.DataFrame]]:
        """The column that may be compared across the `shown` parameters, and the runs of each panel."""
        column = "ari" if set(shown) & set(self.meaning) else "objective"
        runs = self.headline
        runs = runs.dropna(subset=column) if column in runs else runs[:0]
        apart = [name for name in self.meaning if name not in shown]
        panels = {}
        for (problem, *rest), rows in runs.groupby(["problem", *apart, *["method"] * by_method], sort=False):
            if not by_method or rows.groupby(shown)[column].mean().map("{:.7g}".format).nunique() > 1:
                names = [f"{name}={value}" for name, value in zip(apart, rest)] + rest[len(apart) :]
                panels[", ".join([problem, *names])] = rows
        return column, dict(list(panels.items())[:MOST_PANELS])

    def sensitivity(self, name: str) -> tuple[Figure, pd.DataFrame]:
        """Each method's mean against one parameter, with a 95% band over seeds, averaged over the others."""
        (column, panels), levels, means = self._panels([name]), self.levels[name], {}
        figure, axes = plots.panels(panels)
        for ax, (title, rows) in zip(axes, panels.items()):
            for method, own in rows.groupby("method", sort=False):
                by_seed = own.pivot_table(column, "run_seed", name).reindex(columns=levels)
                mean, margin, x = by_seed.mean(), _margin(by_seed), np.arange(len(levels))
                ax.plot(x, mean, marker="o", markersize=4, **plots.line_style(method, rows["method"]))
                ax.fill_between(x, mean - margin, mean + margin, color=plots.colour(method), alpha=0.15, lw=0)
                means[title, method] = mean
            every = 1 + len(levels) // 7
            ax.set_xticks(range(0, len(levels), every), [plots.plain(level) for level in levels[::every]])
            ax.set(xlabel=name, ylabel="mean ARI" if column == "ari" else "mean objective")
            if rows[column].min() > 0 and rows[column].max() > 100 * rows[column].min():
                ax.set_yscale("log")
        return plots.legend(figure), pd.DataFrame(means).T

    def heat_map(self) -> Figure:
        """The first two parameters against each other, for each method that they affect."""
        column, panels = self._panels(self.varied[:2], by_method=True) if len(self.varied) > 1 else ("", {})
        figure, axes = plots.panels(panels, size=(4.2, 3), columns=min(2, len(panels)))
        for ax, rows in zip(axes, panels.values()):
            down, across = self.varied[:2]
            cells = rows.pivot_table(column, down, across).reindex(
                index=self.levels[down], columns=self.levels[across]
            )
            label, colours = ("mean ARI", "viridis") if column == "ari" else ("mean objective", "viridis_r")
            plots.heat_map(ax, cells, label, cmap=colours, fmt=".5g")
        return figure

    def best_settings(self) -> pd.DataFrame:
        rows = dict(self._best_settings()) if self.settings else {}
        return pd.DataFrame.from_dict(rows, orient="index")

    def _best_settings(self) -> Iterator[tuple[tuple[str, ...], dict[str, object]]]:
        for (problem, method, *levels), runs in self.headline.groupby(
            ["problem", "method", *self.meaning], sort=False
        ):
            by_seed = runs.pivot_table("objective", "run_seed", self.settings, sort=False)
            by_seed = by_seed.loc[:, np.isfinite(by_seed.fillna(0)).all()]
            if by_seed.empty:
                continue
            best = by_seed.iloc[:, int(by_seed.mean().argmin())]
            behind = by_seed.sub(best, axis=0)  # paired, since points share seeds
            level = (behind.mean() > _margin(behind)).sum()
            values = best.name if isinstance(best.name, tuple) else (best.name,)
            same = by_seed.columns[~behind.any()].to_frame()  # settings that gave the very same runs
            words = [
                f"any {name}" if same[name].nunique() == len(self.levels[name]) else f"{name}={value}"
                for name, value in zip(self.settings, values)
            ]
            yield (
                (problem, method, *(f"{n}={v}" for n, v in zip(self.meaning, levels))),
                {
                    "best setting": ", ".join(words),
                    "mean objective": best.mean(),
                    "95% margin": _margin(best.to_frame()).iloc[0],
                    "not clearly worse": f"{by_seed.shape[1] - 1 - level} of {by_seed.shape[1] - 1}",
                },
            )

    def flips(self) -> pd.DataFrame:
        """The claims whose verdict differs between points, with where each verdict holds."""
        rows = {}
        for column, reading in {"verdict": "", "alternative_verdict": ", repaired"}.items():
            for claim, own in self.claims.groupby("claim", sort=False) if column in self.claims else ():
                decided = own[own[column].isin(["reproduced", "partly", "not reproduced"])]
                for verdict, points in decided.groupby(column) if decided[column].nunique() > 1 else ():
                    where = ["(" + ", ".join(values) + ")" for values in points[self.swept].to_numpy()]
                    listed = " ".join(where[:8]) + " ..." * (len(where) > 8)
                    rows[claim + reading, verdict] = {
                        "points": len(points),
                        f"at ({', '.join(self.swept)})": listed,
                    }
        return pd.DataFrame.from_dict(rows, orient="index")


def _margin(by_seed: pd.DataFrame) -> pd.Series:
    """Half the width of each column's 95% interval for the mean."""
    margin = stats.t.ppf(0.975, by_seed.count() - 1) * by_seed.sem()
    return margin.mask(margin < 1e-9 * by_seed.mean().abs(), 0.0)
