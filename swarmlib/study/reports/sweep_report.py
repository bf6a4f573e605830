"""What the report on a sweep shows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from ...rounding import DIGITS, denoised
from .. import plots
from .sweep_folder import SweepFolder

MOST_PANELS = 12


class SweepReport(SweepFolder):
    def _panels(self, shown: list[str], by_method: bool = False) -> tuple[str, dict[str, pd.DataFrame]]:
        """The column that may be compared across the `shown` parameters, and the runs of each panel."""
        column = "ari" if set(shown) & set(self.meaning) else "objective"
        runs = self.headline
        runs = runs.dropna(subset=column) if column in runs else runs[:0]
        apart = [name for name in self.meaning if name not in shown]
        panels = {}
        for (problem, *rest), rows in runs.groupby(["problem", *apart, *["method"] * by_method], sort=False):
            if not by_method or rows.groupby(shown)[column].mean().map(denoised).nunique() > 1:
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
                ax.plot(x, mean, marker="o", markersize=4, **(style := plots.styles(rows)[method]))
                ax.fill_between(x, mean - margin, mean + margin, color=style["color"], alpha=0.15, lw=0)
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
            order = {"index": self.levels[down], "columns": self.levels[across]}
            cells = rows.pivot_table(column, down, across).reindex(**order)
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
            row: dict[str, object] = {"best setting": ", ".join(words), "mean objective": best.mean()}
            row["95% margin"] = _margin(best.to_frame()).iloc[0]
            row["not clearly worse"] = f"{by_seed.shape[1] - 1 - level} of {by_seed.shape[1] - 1}"
            yield (problem, method, *(f"{n}={v}" for n, v in zip(self.meaning, levels))), row

    def flips(self) -> pd.DataFrame:
        """The claims whose verdict differs between points, with where each verdict holds."""
        rows = {}
        for column, reading in {"verdict": "", "alternative_verdict": ", repaired"}.items():
            for claim, own in self.claims.groupby("claim", sort=False) if column in self.claims else ():
                decided = own[own[column].isin(["reproduced", "partly", "not reproduced", "inconclusive"])]
                for verdict, points in decided.groupby(column) if decided[column].nunique() > 1 else ():
                    where = ["(" + ", ".join(values) + ")" for values in points[self.swept].to_numpy()]
                    listed = " ".join(where[:8]) + " ..." * (len(where) > 8)
                    heading = f"at ({', '.join(self.swept)})"
                    rows[claim + reading, verdict] = {"points": len(points), heading: listed}
        return pd.DataFrame.from_dict(rows, orient="index")


def _margin(by_seed: pd.DataFrame) -> pd.Series:
    """Half the width of each column's 95% interval for the mean."""
    margin = stats.t.ppf(0.975, by_seed.count() - 1) * by_seed.sem()
    return margin.mask(margin < 10**-DIGITS * by_seed.mean().abs(), 0.0)
