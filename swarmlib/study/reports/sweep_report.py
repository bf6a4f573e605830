"""What the report on a sweep says and shows."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .. import plots
from ..formats import number
from ..text import listed
from .sweep_folder import SweepFolder
from .sweep_series import SAME_COST, Effect, Series

MOST_PANELS, MOST_LISTED = 12, 6
BUDGETS = ("max_iter", "max_evals")
DECIDED = ["reproduced", "partly", "not reproduced", "inconclusive"]
QUANTITIES = {"sse": "squared error", "mean_distance": "fitness Phi", "distance_sum": "sum of distances"}


def _some(items: list[str]) -> str:
    return "; ".join(items[:MOST_LISTED]) + f"; and {len(items) - MOST_LISTED} more" * (
        len(items) > MOST_LISTED
    )


def _quantity(series: Series) -> str:
    return QUANTITIES.get(series.quantity, series.quantity).replace("J_m", "fuzzy error")


def _with_margin(value: float, margin: float) -> str:
    """The margin gets two digits, and the value ends at the same place."""
    if not margin > 1e-9 * abs(value):
        return number(float(value)) + " ± 0" * (not np.isnan(margin))
    places = 1 - int(np.floor(np.log10(margin)))
    if places <= 6 and max(abs(value), margin) < 1e9:
        return f"{value:,.{max(places, 0)}f} ± {margin:,.{max(places, 0)}f}"
    return f"{value:.{min(places + int(np.floor(np.log10(max(abs(value), margin)))), 7)}e} ± {margin:.1e}"


def _table(rows: dict, *names: str) -> pd.DataFrame:
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.rename_axis(list(names)) if rows else table


class SweepReport(SweepFolder):
    def _series(self, runs: pd.DataFrame, column: str, apart: list[str], names: list[str]) -> list[Series]:
        found = []
        for (case, _, *levels), own in runs.groupby(["case", "entrant", *apart], sort=False):
            if own[column].notna().any():
                title = ", ".join([case, *(f"{name}={level}" for name, level in zip(apart, levels))])
                found.append(Series(title, own, column, {n: self.levels[n] for n in names}, self.sampled))
        return found

    @cached_property
    def series(self) -> list[Series]:
        """Objectives are compared only where they mean the same."""
        return self._series(self.headline, "objective", self.meaning, self.settings)

    @cached_property
    def agreements(self) -> list[Series]:
        """A method counts once on a problem, since its other experiments may have the same partitions."""
        runs = self.headline.drop_duplicates(["problem", "entrant", "run_seed", *self.varied])
        return self._series(runs, "ari", [], self.varied) if self.meaning else []

    @cached_property
    def contests(self) -> list[Series]:
        """The series to rank. A budget is not ranked against another: the settings are, within each."""
        found = []
        for series in self.series:
            budgets = [name for name in series.settings if name in BUDGETS and name not in self.sampled]
            others = [name for name in series.settings if name not in budgets]
            runs = series.runs.assign(case=series.case)
            found += self._series(runs, "objective", budgets, others) if budgets else [series]
        return [series for series in found if series.settings]

    def _comparing(self, name: str) -> list[Series]:
        """By the objective if points differ in `name` and agree in its meaning, and otherwise by the classes."""
        return [s for s in self.series if name in s.vary] or [s for s in self.agreements if name in s.vary]

    def _effects(self, name: str) -> list[tuple[Series, Effect]]:
        """The largest first."""
        pairs = [(series, effect) for series in self._comparing(name) if (effect := series.effect(name))]
        return sorted(pairs, key=lambda pair: -round(pair[1].share, 6))

    def findings(self) -> list[str]:
        if not self.varied:
            return ["No setting takes two values, so there is nothing to compare.", self._verdicts_in_words()]
        alone = ["With one run at each point there are no intervals, so no effect can be called clear."]
        alone *= bool(self.headline["run"].max() == 0)
        return [*alone, *map(self._finding, self.varied), *self._safe_choices(), self._verdicts_in_words()]

    def _finding(self, name: str) -> str:
        effects, own = self._effects(name), self._comparing(name)
        if not own:
            told = f"The runs hold no result that can be compared across the values of {name}."
            return told + " A table with classes (-p label) would allow it." * ("sse" in self.runs)
        reached = {series.method for series in own if name in series.settings}
        spared = list(dict.fromkeys(series.method for series in own if series.method not in reached))
        left_out = f" It does not affect {listed(spared, 'or')}, so we leave that out." * bool(spared)
        result = "agreement with the classes" if own[0].column == "ari" else "final result"
        if not (clear := [pair for pair in effects if pair[1].word == "clear"]):
            if all(effect.word == "negligible" for _, effect in effects):
                return f"{name} does not matter to the {result} here.{left_out}"
            return f"These runs show no clear effect of {name} on the {result}.{left_out}"
        series, effect = clear[0]
        share = f", or {effect.share:.1%}" * (series.column != "ari")
        costly = f", but spends {effect.cost:.2g} times the evaluations" * bool(effect.cost > SAME_COST)
        where = f"{len(clear)} of the {len(effects)} cases" if len(effects) > 1 else "the one case"
        return (
            f"{name} clearly matters in {where} that it affects. Its largest effect is on {series.method} "
            f"({series.case}), where the value {effect.best} beats {effect.worse} by "
            f"{_with_margin(effect.gap, effect.margin)} in {_quantity(series)}{share}{costly}.{left_out}"
        )

    def _safe_choices(self) -> Iterator[str]:
        by_method = defaultdict(list)
        for series in self.contests:
            if series.ranking and series.ranking.table["beaten"].any():
                by_method[series.method, *series.settings].append(series.ranking.level)
        for (method, *_), levels in by_method.items():
            safe = [setting for setting in levels[0] if all(setting in own for own in levels)]
            if len(safe) > MOST_LISTED:
                yield f"At equal evaluations, these runs cannot choose among {len(safe)} settings of {method}."
            elif safe:
                yield f"At equal evaluations, {method} is nowhere clearly beaten with {_some(safe)}."
            else:
                yield f"At equal evaluations, no one setting suits {method} everywhere."

    def effects(self) -> pd.DataFrame:
        rows = {
            (name, series.case, series.method): {
                "best": effect.best,
                "against": effect.worse,
                "gap": _with_margin(effect.gap, effect.margin),
                "per cent": round(100 * effect.share, 1) if series.column != "ari" else None,
                "cost ratio": round(effect.cost, 2),
                "effect": effect.word,
            }
            for name in self.varied
            for series, effect in self._effects(name)
            if effect.word != "negligible"
        }
        return _table(rows, "setting", "problem", "method")

    def negligible(self) -> list[str]:
        found = {
            n: [f"{s.method} ({s.case})" for s, e in self._effects(n) if e.word == "negligible"]
            for n in self.varied
        }
        return [
            f"{name} changes the result by under 0.1% for {_some(own)}." for name, own in found.items() if own
        ]

    def sensitivity(self, name: str) -> tuple[Figure, pd.DataFrame]:
        """The mean result at each value of one parameter, with its 95% interval, wherever it may matter."""
        cases, cells = defaultdict(list), {}
        for series, effect in self._effects(name):
            if effect.word != "negligible":
                cases[series.case, _quantity(series)].append((series.method, effect))
                cells[series.case, series.method] = effect.means.combine(effect.margins, _with_margin)
        shown = sorted(list(cases)[:MOST_PANELS])
        figure, axes = plots.panels(case for case, _ in shown)
        methods = sorted({method for _, method in cells})
        style = plots.styles(pd.DataFrame({"method": methods, "family": [m.split(",")[0] for m in methods]}))
        for ax, key in zip(axes, shown):
            own = sorted(cases[key], key=lambda pair: pair[0])
            levels = list(dict.fromkeys(level for _, effect in own for level in effect.means.index))
            for place, (method, effect) in enumerate(own):  # side by side, so that none hides another
                x = np.array([*map(levels.index, effect.means.index)]) + 0.3 * (
                    (place + 0.5) / len(own) - 0.5
                )
                ax.errorbar(
                    x, effect.means, effect.margins.fillna(0), marker="o", markersize=4, **style[method]
                )
            every = 1 + len(levels) // 7
            ticks = [plots.plain(level).replace(" to ", "\nto ") for level in levels[::every]]
            ax.set_xticks(range(0, len(levels), every), ticks)
            ax.set(xlabel=plots.plain(name), ylabel=plots.plain(key[1]))
            means = pd.concat([effect.means for _, effect in own])
            if 0 < 100 * means.min() < means.max():
                ax.set_yscale("log")
            else:  # ticks that depend on the panel's size can outgrow the margin that the layout left them
                ax.locator_params(axis="y", nbins=5)
                ax.ticklabel_format(axis="y", scilimits=(-4, 9))
        return plots.legend(figure), _table(cells, "problem", "method").sort_index()

    def heat_map(self) -> Figure:
        """For each case in which two settings of a grid both clearly matter, the strongest two."""
        panels = {}
        for series in self.series if not self.sampled else []:
            clear = {n: e.share for n in series.settings if (e := series.effect(n)) and e.word == "clear"}
            if len(pair := sorted(clear, key=clear.__getitem__)[-2:]) == 2:
                means = series.design.assign(mean=series.results.mean().to_numpy())
                cells = means.pivot_table("mean", *sorted(pair, key=self.swept.index))
                panels[f"{series.method} ({series.case})"] = cells, _quantity(series)
        figure, axes = plots.panels(list(panels)[:MOST_PANELS], size=(4.4, 3), columns=min(2, len(panels)))
        for ax, (cells, quantity) in zip(axes, panels.values()):
            plots.heat_map(ax, cells, quantity, cmap="viridis_r", fmt=".4g")
        return figure

    def best_settings(self) -> pd.DataFrame:
        rows = {}
        for series in self.contests:
            if found := series.ranking:
                ties = _some(found.level[1:]) if found.table["beaten"].any() else "all the others"
                rows[series.case, series.method] = {
                    "best setting": found.level[0],
                    "result": _with_margin(*found.table.iloc[0][["result", "margin"]]),
                    "cannot be told from it": ties or "none",
                    "evaluations": found.evaluations,
                    "from": found.basis,
                }
        return _table(rows, "problem", "method")

    def rankings(self) -> pd.DataFrame:
        """Every setting that `best_settings` ranks, with its numbers unrounded."""
        tables = {(s.case, s.method): s.ranking.table for s in self.contests if s.ranking}
        return pd.concat(tables, names=["problem", "method", "setting"])

    def unranked(self) -> list[str]:
        own = [f"{series.method} ({series.case})" for series in self.contests if not series.ranking]
        return [f"No two settings can be compared at equal evaluations for {_some(own)}."] * bool(own)

    def _decided(self) -> dict[str, pd.DataFrame]:
        """Each claim's points, with their `word`, where it could be judged."""
        found = {}
        for column, reading in {"verdict": "", "alternative_verdict": " with our repair"}.items():
            if column in self.claims:
                decided = self.claims[self.claims[column].isin(DECIDED)]
                for claim, own in decided.groupby("claim", sort=False):
                    found[claim + reading] = own.assign(word=own[column])
        return found

    def _verdicts_in_words(self) -> str:
        if self.claims.empty:
            return "This notebook makes no claims, so there are no verdicts."
        words = {claim: set(own["word"]) for claim, own in self._decided().items() if len(own) > 1}
        flipped = [claim for claim, own in words.items() if len(own) > 1]
        which = f"the verdict changes for {listed(flipped)}" if flipped else "none changes its verdict"
        told = f"Of the claims judged at several points ({len(words)}), {which}."
        if not words:
            told = "No claim was judged at two points, so this sweep cannot say whether a verdict flips."
        if undecided := [claim for claim, own in words.items() if own == {"inconclusive"}]:
            told += f" These runs leave {listed(undecided)} inconclusive throughout."
        if (lost := ~self.claims["verdict"].isin(DECIDED)).any():
            kinds = listed((f"“{word}”" for word in self.claims["verdict"][lost].unique()), "or")
            told += f" {lost.sum()} of the {len(lost)} verdicts are {kinds}: a claim needs the paper's own "
            told += "data and methods, and enough runs."
        return told

    def flips(self) -> pd.DataFrame:
        """The claims whose verdict differs between points, with where each verdict holds."""
        rows: dict[tuple[str, str], dict[str, object]] = {}
        for claim, own in self._decided().items():
            for word, points in own.groupby("word") if own["word"].nunique() > 1 else ():
                says = "" if any(key[0] == claim for key in rows) else own.iloc[0].get("paper_says", "")
                rows[claim, word] = {
                    "points": len(points),
                    "where": self._where(points, own),
                    "the paper says": says,
                }
        return _table(rows, "claim", "verdict")

    def _where(self, points: pd.DataFrame, every: pd.DataFrame) -> str:
        """In the terms of one parameter if that decides it, and otherwise point by point."""
        for name in self.swept:
            values = [level for level in self.levels[name] if level in set(points[name])]
            if name in self.sampled:
                inside = every[name].astype(float).between(float(values[0]), float(values[-1]))
                if inside.sum() == len(points) > 2:
                    return f"{name} from {values[0]} to {values[-1]}"
            elif every[name].isin(values).sum() == len(points):
                return f"{name}={listed(values, 'or')}"
        return _some([", ".join(f"{n}={row[n]}" for n in self.swept) for _, row in points.iterrows()])
