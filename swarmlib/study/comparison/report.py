"""The tables and figures of a comparison."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from ...rounding import denoised
from .. import plots
from ..formats import Bold
from ..tables import grid
from .findings import Findings
from .outcome import BIASED
from .statistics import duels, friedman


class Comparison(Findings):
    """What the runs of `compare` show. Tables are DataFrames, and `as_latex` makes them fit to print."""

    def _cells(self, statistic: str) -> pd.DataFrame:
        """Problems down and methods across, with each row's lowest in bold."""
        values = grid(self.runs, "objective", statistic).T.map(denoised)
        text = values.map(_significant, digits=7 if self.suite == "clustering" else 3)
        if statistic == "mean":
            spread = grid(self.runs, "objective", "sd").T.reindex_like(values)
            text += spread.map(lambda sd: f" ± {_significant(sd, 2)}" if np.isfinite(sd) else "")
        cells = text.astype(object).mask(values.eq(values.min(axis=1), axis=0), text.astype(object).map(Bold))
        failed = grid(self.runs.assign(failed=self.runs["failure"].notna()), "failed", "sum").T
        return cells.mask(values == np.inf, failed.astype(str) + " failed")

    def mean_table(self) -> pd.DataFrame:
        table = self._cells("mean")
        if self.suite == "clustering":
            table["best known"] = self.best_known.map(_significant, "ignore", digits=7)
        return table

    def range_table(self) -> pd.DataFrame:
        both = pd.concat({"best": self._cells("min"), "worst": self._cells("max")}).swaplevel()
        return both.loc[list(self.means.columns)]

    def duel_table(self, entrant: str) -> pd.DataFrame:
        """The effect size A and the outcome on each problem, and their totals."""
        if len(self.means) < 2:
            return pd.DataFrame()
        tests = self.tests.loc[entrant]
        cells = (tests["A"].map("{:.2f} ".format) + tests["outcome"]).unstack()
        cells = cells.reindex(index=self.means.columns, columns=self.means.index.drop(entrant))
        return pd.concat([cells, _totals(tests).to_frame("total +/=/−").T])

    def rank_table(self) -> pd.DataFrame:
        by_method, table = self.runs.groupby("method"), _standings(self.runs, self.ranks)
        table["lowest mean on"] = (self.means.replace(np.inf, np.nan).rank(method="min") == 1).sum(axis=1)
        table["budget used"] = (by_method["n_evaluations"].mean() / self.max_evals).map("{:.0%}".format)
        if "ari" in self.runs and self.runs["ari"].notna().any():
            table["mean ARI"] = by_method["ari"].mean().map("{:.3f}".format)
        return table

    def bias_table(self) -> pd.DataFrame:
        return self.bias.map(_significant, digits=2, na_action="ignore")

    def ablation_table(self) -> pd.DataFrame:
        """Each entrant against itself with one switch flipped."""
        rows = []
        for entrant, variants in self.ablated.groupby("family", sort=False):
            runs = pd.concat([self.runs[self.runs["method"] == entrant], variants])
            table = _standings(runs, friedman(grid(runs).map(denoised))[0]).loc[runs["method"].unique()]
            rows.append(table.assign(**{"+/=/−": _totals(duels(runs, str(entrant)))}))
        return pd.concat(rows) if rows else pd.DataFrame()

    def rank_figure(self) -> Figure:
        return plots.critical_difference(self.ranks, self.critical, self.runs)

    def target_figure(self) -> Figure:
        labels = "evaluations", "share of targets reached"
        figure, (ax,) = plots.panels([f"All problems of {self.suite}"], size=(7.5, 4.2), labels=labels)
        x = np.unique(np.concatenate([[self.max_evals], *self.runs["history_evaluations"]]))
        for method, style in plots.styles(self.runs).items():
            own = self.runs[self.runs["method"] == method]
            curves = zip(own["shares"], own["history_evaluations"])
            ax.plot(x, np.mean([h[np.searchsorted(t, x, "right") - 1] for h, t in curves], axis=0), **style)
        ax.set(xscale="log", xlim=(self.start, x[-1]), ylim=(0, None))
        return plots.legend(figure)

    def convergence_figure(self) -> Figure:
        ylabel = "excess over best known" if self.suite == "clustering" else "error"
        layout: dict[str, Any] = {"columns": 4, "size": (2.6, 2.1)} if self.means.shape[1] > 9 else {}
        figure = plots.convergence(
            self.runs, ylabel, "evaluations", xlog=True, ylog=True, since=self.start, **layout
        )
        for ax in (ax for ax in figure.axes if ax.get_yscale() == "log"):
            ax.yaxis.set_minor_locator(LogLocator(subs=(2, 5), numticks=3))  # more labels would overprint
        return figure

    def bias_figure(self) -> Figure:
        figure, (ax,) = plots.panels(["Growth of the error"], size=(7, 1.3 + 0.27 * len(self.bias)))
        if self.bias.notna().any(axis=None):
            shown = self.bias[::-1].rename(index=plots.plain) - 1  # so that the bars start at no change
            shown.plot.barh(ax=ax, left=1, logx=True, width=0.8, color=[plots.GREY, plots.SKY], legend=False)
            ax.axvline(BIASED, color=plots.RED, linewidth=1, label="the line for a bias")
            ax.set(xlabel="factor (1 means no change)", xlim=(min(0.3, self.bias.min(axis=None)), None))
        return plots.legend(figure)


def _totals(tests: pd.DataFrame) -> pd.Series:
    by_rival = tests.groupby("rival", sort=False)["outcome"]
    return by_rival.agg(lambda outcomes: "/".join(str(sum(outcomes == sign)) for sign in "+=−"))


def _standings(runs: pd.DataFrame, ranks: pd.Series) -> pd.DataFrame:
    by_method, table = runs.groupby("method"), ranks.map("{:.2f}".format).to_frame("mean rank")
    table["share of targets"] = by_method["share"].mean().map("{:.3f}".format)
    table["failed runs"] = by_method["failure"].count()
    return table


def _significant(value: float, digits: int) -> str:
    """With trailing zeros, so that a column reads evenly."""
    return f"{value:#.{digits}g}".removesuffix(".") if value else "0"
