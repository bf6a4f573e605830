"""One method on one problem, across a sweep: what each setting changes, and which is best."""

import json
from functools import cached_property
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

RISK = 0.05
NEGLIGIBLE = 0.001  # of the result: as for the verdicts, a smaller lead is no win
SAME_COST = 1.05  # settings that spend within this factor have equal evaluations
BINS = 3  # a sampled range is judged by its thirds


class Effect(NamedTuple):
    """The mean result at each value of one setting, and the gap between the best of them and a worse one."""

    means: pd.Series
    margins: pd.Series
    best: str
    worse: str
    gap: float
    margin: float
    cost: float  # the best value's evaluations, over the other's
    unit: float  # what the gap is a share of: the worse mean or, for an index, 1

    @property
    def share(self) -> float:
        return self.gap / (self.unit or np.inf)

    @property
    def word(self) -> str:
        small = NEGLIGIBLE * self.unit
        if self.gap + self.margin <= small:
            return "negligible"
        return "clear" if self.gap > max(self.margin, small) else "unclear"


class Ranking(NamedTuple):
    table: pd.DataFrame  # a row for each setting, the best first
    evaluations: float
    basis: str

    @property
    def level(self) -> list[str]:
        """The best, and those that cannot be told from it."""
        return self.table.index[~self.table["beaten"]].tolist()


def margin(variance: float, freedom: int, comparisons: int = 1) -> float:
    """Half the width of an interval that holds, with the other `comparisons`, at 95% (Bonferroni)."""
    return float(stats.t.ppf(1 - RISK / 2 / comparisons, freedom) * np.sqrt(variance))


class Series:
    """Of the `swept` parameters some `vary` in these runs, and of those the `settings` reach the method."""

    def __init__(
        self, case: str, runs: pd.DataFrame, column: str, swept: dict[str, list[str]], sampled: list[str]
    ) -> None:
        self.case, self.method, self.column, self.sampled = case, runs["entrant"].iloc[0], column, sampled
        named = runs["objective_name"].dropna()
        self.quantity = "ARI" if column == "ari" else str(named.iloc[0]) if len(named) else "objective"
        self.vary = [name for name in swept if runs[name].nunique() > 1]
        unused = _never_given(runs, self.vary) & set(sampled)
        self.settings = _reaching(runs, [name for name in self.vary if name not in unused])
        self.runs, self.order = runs.drop_duplicates([*self.settings, "run_seed"]), swept
        self._effects: dict[str, Effect] = {}

    def by_seed(self, values: pd.Series) -> pd.DataFrame:
        """A row for each seed and a column for each setting. One with a failed run is left out."""
        table = self.runs.assign(value=values).set_index(["run_seed", *self.settings])["value"]
        table = table.unstack("run_seed", sort=False).T.dropna(how="all")
        return table.loc[:, np.isfinite(table.astype(float)).all()]

    @cached_property
    def results(self) -> pd.DataFrame:
        return self.by_seed(self.runs[self.column])

    @cached_property
    def spent(self) -> pd.Series:
        """The most evaluations that a run of each setting made."""
        return self.runs.groupby(self.settings)["n_evaluations"].max().reindex(self.results.columns)

    @cached_property
    def design(self) -> pd.DataFrame:
        """Each setting's values, in order, with those of a sampled range in bins."""
        table = self.results.columns.to_frame(index=False)
        for name in table:
            if name in self.sampled and table[name].nunique() > BINS:
                bins = (numbers := table[name].astype(float)).groupby(
                    pd.qcut(numbers, BINS, duplicates="drop")
                )
                ends = zip(bins.transform("min"), bins.transform("max"))
                labels = pd.Series([f"{low:.3g} to {high:.3g}" for low, high in ends])
                table[name] = pd.Categorical(labels, labels[numbers.argsort()].unique())
            else:
                table[name] = pd.Categorical(table[name], self.order[name]).remove_unused_categories()
        return table

    def effect(self, name: str) -> Effect | None:
        if name not in self.settings or self.results.empty or self.design[name].nunique() < 2:
            return None
        if name not in self._effects:
            self._effects[name] = self._effect(name)
        return self._effects[name]

    def _effect(self, name: str) -> Effect:
        """By least squares, with a term for each value of each setting. On a full grid, that gives plain means."""
        terms, levels = pd.get_dummies(self.design, dtype=float), self.design[name].cat.categories
        at_level = pd.DataFrame([terms.mean()] * len(levels), levels)
        at_level[[f"{name}_{level}" for level in levels]] = np.eye(len(levels))
        solve, values = np.linalg.pinv(terms.to_numpy()), self.results.to_numpy(float)
        weights = at_level @ solve  # a level's mean is a weighted sum of the points'
        means = values.mean(axis=0)
        freedom, misfit = len(values) - 1, 0.0
        if set(self.sampled) & set(self.settings):  # another sample would have given other points
            spare = len(terms) - np.linalg.matrix_rank(terms)
            misfit = np.sum((means - terms.to_numpy() @ (solve @ means)) ** 2) / spare if spare else np.nan
            freedom = min(freedom, spare)

        def interval(own: pd.Series, comparisons: int = 1) -> float:
            over_seeds = pd.Series(values @ own.to_numpy()).sem() ** 2  # paired, since points share seeds
            return margin(over_seeds + misfit * np.sum(own**2), freedom, comparisons)

        found, margins = weights @ means, weights.apply(interval, axis=1)
        best, *others = found.sort_values(ascending=self.column != "ari", kind="stable").index
        spent = pd.Series(self.spent.to_numpy(float)).groupby(self.design[name]).mean()

        def against(worse: str) -> Effect:
            gap, unit = abs(found[best] - found[worse]), 1 if self.column == "ari" else abs(found[worse])
            doubt = interval(weights.loc[best] - weights.loc[worse], comb(len(levels), 2))
            return Effect(
                found, margins, best, worse, gap, doubt, spent[best] / (spent[worse] or np.nan), unit
            )

        # The worst value may be too erratic to be clearly beaten, where a steadier one is.
        return next((e for e in map(against, others[::-1]) if e.word == "clear"), against(others[-1]))

    def _at_equal_cost(self) -> tuple[pd.DataFrame, str]:
        budget, runs = self.spent.min(), self.runs
        if not self.spent.max() > SAME_COST * budget:
            return self.results, "final results"
        kept = runs[runs["curve"].notna()]
        ends = kept["curve"].map(lambda curve: curve[-1, 1]).astype(float)
        if len(kept) and ((ends - kept["objective"]).abs() <= ends.abs() / 2).mean() > 0.5:
            values = kept["curve"].map(lambda curve: np.r_[np.inf, curve[curve[:, 0] <= budget, 1]][-1])
            return self.by_seed(values)[
                lambda table: table.columns.intersection(self.results.columns, sort=False)
            ], "curves, cut"
        # The curves are missing, or follow another quantity, so the costlier settings cannot be cut short.
        return self.results.loc[:, self.spent <= SAME_COST * budget], "the cheapest settings only"

    @cached_property
    def ranking(self) -> Ranking | None:
        """None unless two settings can be compared."""
        if not self.settings or self.results.empty or (table := self._at_equal_cost())[0].shape[1] < 2:
            return None
        values = table[0].iloc[:, table[0].mean().argsort(kind="stable")]
        rows = values.columns.to_frame(index=False).to_dict("records")
        values.columns = [", ".join(f"{name}={value}" for name, value in row.items()) for row in rows]
        behind, freedom = values.sub(values.iloc[:, 0], axis=0), len(values) - 1
        found = pd.DataFrame({"result": values.mean(), "margin": margin(1, freedom) * values.sem()})
        found["behind"], found["margin of that"] = (
            behind.mean(),
            margin(1, freedom, len(rows) - 1) * behind.sem(),
        )
        doubt = np.maximum(found["margin of that"], NEGLIGIBLE * abs(found["result"].iloc[0]))
        return Ranking(found.assign(beaten=found["behind"] > doubt), self.spent.min(), table[1])


def _never_given(runs: pd.DataFrame, names: list[str]) -> set[str]:
    """Those that the method does not hold, if all that varies in it is one of the others.

    In a sample no two points need agree in anything, so the results alone cannot tell.
    """
    known = runs.dropna(subset="method_settings")
    held = pd.DataFrame(map(json.loads, known["method_settings"]), known.index, dtype=object)
    varying = [held[own] for own in held if held[own].nunique(dropna=False) > 1]
    sources = [{name for name in names if (known[name] == values.map(str)).all()} for values in varying]
    complete = known["point"].nunique() == runs["point"].nunique() and not (held == "?").any(axis=None)
    return set(names).difference(*sources) if complete and all(sources) else set()


def _reaching(runs: pd.DataFrame, names: list[str]) -> list[str]:
    """The fewest settings that decide the runs: points that agree in those have the very same runs."""
    trail = runs["curve"].map(lambda curve: b"" if curve is None else curve.tobytes())
    outcome = runs.assign(trail=trail).groupby(["objective", "n_evaluations", "trail"], dropna=False).ngroup()
    for size in range(len(names) if len(names) <= 10 else 1):
        for some in combinations(names, size):
            groups = outcome.groupby([runs[name] for name in ("run_seed", *some)])
            if groups.ngroups < len(runs) and groups.nunique().max() == 1:
                return list(some)
    return names
