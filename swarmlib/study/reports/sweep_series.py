"""One method on one problem, across a sweep: what each setting changes, and which is best."""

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
    """The mean result at each value of one setting, and the gap between the best of them and the worst."""

    means: pd.Series
    margins: pd.Series
    best: str
    worst: str
    gap: float
    margin: float
    cost: float  # the best value's evaluations, over the worst's

    @property
    def share(self) -> float:
        return self.gap / (abs(self.means[self.worst]) or np.inf)

    @property
    def word(self) -> str:
        small = NEGLIGIBLE * abs(self.means[self.worst])
        if self.gap + self.margin <= small:
            return "negligible"
        return "clear" if self.gap > max(self.margin, small) else "unclear"


class Ranking(NamedTuple):
    best: str
    mean: float
    margin: float
    evaluations: float
    basis: str
    level: list[str]  # those that cannot be told from the best, which comes first
    ranked: int


def margin(variance: float, freedom: int, comparisons: int = 1) -> float:
    """Half the width of an interval that holds, with the other `comparisons`, at 95% (Bonferroni)."""
    return float(stats.t.ppf(1 - RISK / 2 / comparisons, freedom) * np.sqrt(variance))


class Series:
    """`settings` are those of the `swept` ones that reach the method. `column` holds its result."""

    def __init__(
        self, case: str, runs: pd.DataFrame, column: str, swept: dict[str, list[str]], sampled: list[str]
    ) -> None:
        self.case, self.method, self.column, self.sampled = case, runs["entrant"].iloc[0], column, sampled
        named = runs["objective_name"].dropna()
        self.quantity = "ARI" if column == "ari" else str(named.iloc[0]) if len(named) else "objective"
        self.settings = _reaching(runs, [name for name in swept if runs[name].nunique() > 1])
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
        weights, means = (
            at_level @ solve,
            values.mean(axis=0),
        )  # a level's mean is a weighted sum of the points'
        freedom, misfit = len(values) - 1, 0.0
        if set(self.sampled) & set(self.settings):  # another sample would have given other points
            spare = len(terms) - np.linalg.matrix_rank(terms)
            misfit = np.sum((means - terms.to_numpy() @ (solve @ means)) ** 2) / spare if spare else np.nan
            freedom = min(freedom, spare)

        def interval(own: pd.Series, comparisons: int = 1) -> float:
            over_seeds = pd.Series(values @ own.to_numpy()).sem() ** 2  # paired, since points share seeds
            return margin(over_seeds + misfit * np.sum(own**2), freedom, comparisons)

        found = weights @ means
        best, worst = found.sort_values(ascending=self.column != "ari", kind="stable").index[[0, -1]]
        spent = pd.Series(self.spent.to_numpy(float)).groupby(self.design[name]).mean()
        gap, doubt = abs(found[best] - found[worst]), weights.loc[best] - weights.loc[worst]
        cost = spent[best] / spent[worst] if spent[worst] else np.nan
        return Effect(
            found,
            weights.apply(interval, axis=1),
            best,
            worst,
            gap,
            interval(doubt, comb(len(levels), 2)),
            cost,
        )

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
        if not self.settings or self.results.empty or (table := self._at_equal_cost())[0].empty:
            return None
        values = table[0].iloc[:, table[0].mean().argsort(kind="stable")]
        best, behind = values.iloc[:, 0], values.sub(values.iloc[:, 0], axis=0)
        doubt = margin(1, len(values) - 1, max(1, values.shape[1] - 1)) * behind.sem()
        worse = behind.mean() > np.maximum(doubt, NEGLIGIBLE * abs(best.mean()))
        rows = values.columns.to_frame(index=False)[~worse.to_numpy()].to_dict("records")
        level = [", ".join(f"{name}={value}" for name, value in row.items()) for row in rows]
        own = margin(best.sem() ** 2, len(best) - 1)
        return Ranking(level[0], best.mean(), own, self.spent.min(), table[1], level, values.shape[1])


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
