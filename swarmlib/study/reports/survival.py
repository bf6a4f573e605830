"""What survives the readings: the tables and pictures of `swarmlib readings`."""

from collections import Counter
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ...protocol import readings
from .. import plots

SHADES = {
    "reproduced": plots.BLUE,
    "inconclusive": "#cccccc",
    "partly": "#f3c27a",
    "not reproduced": plots.RED,
    "untestable or not run": "#555555",
}
DECISIVE = 0.25  # of the variation in a claim's verdicts, which a choice must explain to be named


def explained(verdicts: pd.Series, levels: pd.Series) -> float:
    """Goodman and Kruskal's τ: the share of the wrong guesses at a verdict that knowing the level avoids."""
    marks = pd.get_dummies(verdicts, dtype=float)
    total = ((marks - marks.mean()) ** 2).sum().sum()
    return 1 - ((marks - marks.groupby(levels).transform("mean")) ** 2).sum().sum() / total if total else 0.0


class Survival:
    """The tables of a folder of readings, or the committed ones. `tables` has each paper's draws and claims."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = Path(folder).expanduser() if folder else readings.COMMITTED
        paths = {paper: self.folder / f"{paper}.csv" for paper in readings.listed()}
        self.tables = {
            paper: pd.read_csv(path, dtype=dict.fromkeys(readings.choices(paper), str), keep_default_na=False)
            for paper, path in paths.items()
            if path.is_file()
        }
        if not self.tables:
            raise ValueError(f"{self.folder} holds no tables of `swarmlib readings`.")
        self.standings = {c: s for p in self.tables for c, s in readings.standings(p, self.folder).items()}

    def caveats(self, *papers: str) -> list[str]:
        return [readings.caveat(p) for p in papers or self.tables if p in self.tables and readings.caveat(p)]

    def headline(self) -> str:
        counts = Counter(standing.name for standing in self.standings.values())
        groups = " ".join(f"{name.capitalize()}: {counts[name]}." for name in readings.STANDINGS)
        return f"We judged {len(self.standings)} claims. {groups}"

    def summary(self) -> pd.DataFrame:
        groups = {paper: readings.by_standing(paper, self.folder) for paper in self.tables}
        return pd.DataFrame(groups).T.map(", ".join)

    def overview(self) -> Figure:
        """Every claim as a bar of its verdicts, under its heading."""
        names = {claim: standing.name for claim, standing in self.standings.items()}
        groups = {name: [c for c in names if names[c] == name] for name in readings.STANDINGS}
        groups = {name: claims for name, claims in groups.items() if claims}
        says = {c: text for rows in self.tables.values() for c, text in zip(rows.claim, rows.paper_says)}
        sizes = [len(claims) + 0.5 for claims in groups.values()]
        size = (10.5, 0.9 + 0.18 * sum(sizes) + 0.35 * len(sizes))
        figure, axes = plt.subplots(len(sizes), figsize=size, height_ratios=sizes, sharex=True, squeeze=False)
        for ax, (name, claims) in zip(axes.flat, groups.items()):
            shares = pd.DataFrame({c: {v: self.standings[c].share(v) for v in SHADES} for c in claims}).T
            shares.iloc[:, -1] = (1 - shares.sum(axis=1)).round(6)
            shares = 100 * shares.sort_values(list(SHADES), kind="stable").loc[:, shares.any()]
            shares.plot.barh(ax=ax, stacked=True, color=SHADES, width=0.8, legend=False, xlim=(0, 100))
            ax.set_title(f"{name.capitalize()}: {len(claims)}", loc="left", fontweight="bold")
            ax.set_yticklabels([plots.plain(f"{says[claim]}  {claim}") for claim in shares.index])
            ax.tick_params(axis="y", length=0, labelsize=8.5)
        ax.set_xlabel("share of the readings (%)")
        return _with_key(figure, {label for ax in axes.flat for label in ax.get_legend_handles_labels()[1]})

    def curve(self, paper: str) -> Figure:
        """A column for each draw, from the least kind to the kindest: its cases, its verdicts and its choices."""
        if paper not in self.tables:
            return plt.figure()
        rows, levels = self.tables[paper], readings.choices(paper)
        cases = rows.assign(holds=rows.holds / rows.cases, stands=1 - rows.fails / rows.cases).groupby("draw")
        shares = 100 * cases[["holds", "stands"]].mean().round(6)
        shares = shares.sort_values(["holds", "stands"], kind="stable")
        draws = rows.drop_duplicates("draw").set_index("draw").loc[shares.index]
        verdicts = rows.pivot(index="claim", columns="draw", values="verdict")
        verdicts = verdicts.loc[rows.claim.unique(), shares.index]
        marks = [(name, level) for name in levels for level in levels[name] if (draws[name] == level).any()]
        heights = [8, len(verdicts), len(marks)]
        size = (10.5, 1 + 0.16 * sum(heights))
        figure, (top, middle, foot) = plt.subplots(3, figsize=size, height_ratios=heights, sharex=True)
        top.vlines(x := np.arange(len(shares)), shares.holds, shares.stands, "#cccccc", linewidth=4)
        top.plot(x, shares.holds, "o", markersize=4)
        top.set(ylim=(-3, 103), ylabel="cases that hold (%)")
        codes = verdicts.map(lambda v: list(SHADES).index(v) if v in SHADES else len(SHADES) - 1)
        colours = {"cmap": ListedColormap(list(SHADES.values())), "vmin": 0, "vmax": len(SHADES) - 1}
        edges = np.arange(len(x) + 1) - 0.5, np.arange(len(codes) + 1) - 0.5
        middle.pcolormesh(*edges, codes, edgecolor="white", linewidth=0.3, **colours)
        middle.set(yticks=range(len(codes)), yticklabels=codes.index, ylim=(len(codes) - 0.5, -0.5))
        for y, (name, level) in enumerate(marks):
            foot.axhspan(y - 0.5, y + 0.5, color="#eeeeee" if list(levels).index(name) % 2 else "white", lw=0)
            foot.plot(at := x[draws[name] == level], [y] * len(at), "s", color=plots.GREY, markersize=3.5)
        labels = [f"{name} = {level.strip('[]')}" for name, level in marks]
        foot.set(yticks=range(len(marks)), yticklabels=labels, ylim=(len(marks) - 0.5, -0.5), xticks=[])
        foot.set_xlabel("readings, from the least favourable to the most")
        for ax in (middle, foot):
            ax.tick_params(length=0, labelsize=8)
        return _with_key(figure, {list(SHADES)[code] for code in codes.to_numpy().flat})

    def deciders(self, paper: str) -> pd.DataFrame:
        """For each claim, the choice that explains most of its verdicts, and the commonest at each level."""
        found = {}
        for claim, rows in self.tables[paper].groupby("claim", sort=False) if paper in self.tables else ():
            shares = {name: round(explained(rows.verdict, rows[name]), 6) for name in readings.choices(paper)}
            name, row = max(shares, key=shares.__getitem__), {"standing": self.standings[claim].name}
            if rows.verdict.value_counts(normalize=True).max() >= readings.NEARLY_ALL:
                row |= {"decided by": "nothing", "verdicts": _commonest(rows.verdict)}
            elif shares[name] < DECISIVE:
                row |= {"decided by": "no single choice", "verdicts": _commonest(rows.verdict)}
            else:
                each = (f"{level}: {_commonest(own.verdict)}" for level, own in rows.groupby(name))
                row |= {"decided by": f"{name} ({shares[name]:.0%})", "verdicts": "; ".join(each)}
            found[claim] = row
        return pd.DataFrame.from_dict(found, orient="index")

    def draws(self, paper: str) -> pd.DataFrame:
        """A row for each draw that has a distance from the paper's own numbers, the nearest first."""
        if "distance" not in (rows := self.tables.get(paper, pd.DataFrame())):
            return pd.DataFrame()
        reproduced = rows[rows.verdict == "reproduced"].groupby("draw").claim.agg(", ".join)
        own = rows.drop_duplicates("draw").set_index("draw").sort_values("distance", kind="stable")
        own = own.assign(reproduced=reproduced).fillna({"reproduced": "none"})
        return own.loc[:, "distance":].join(own[list(readings.choices(paper))])


def _commonest(verdicts: pd.Series) -> str:
    counts = verdicts.value_counts().sort_index()
    return f"{counts.idxmax()} in {counts.max()} of {len(verdicts)}"


def _with_key(figure: Figure, shown: set[str]) -> Figure:
    keys = [Patch(color=shade, label=verdict) for verdict, shade in SHADES.items() if verdict in shown]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    return figure
