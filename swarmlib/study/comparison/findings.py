"""A comparison in sentences."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from ..formats import number
from ..text import listed
from .outcome import BIASED, SHIFTS, Outcome
from .statistics import ALPHA, smallest_p

MOST_NAMED = 6  # problems, in a list of wins or losses


class Findings(Outcome):
    def findings(self) -> list[str]:
        """Two paragraphs for each entrant, and one with any cautions."""
        paragraphs: list[Iterable[str]] = []
        for name in self.entrants:
            paragraphs += [[*self._standing(name), *self._bias(name)], self._duels(name)]
        return list(filter(None, map(" ".join, [*paragraphs, self._cautions()])))

    def protocol(self) -> str:
        first, (_, count) = self.runs.iloc[0], self.means.shape
        problems = f"each of {count} problems" if count > 1 else "one problem"
        work = f"{self.runs['run'].nunique()} runs of {self.max_evals:,} evaluations on {problems}"
        if self.suite == "clustering":
            local = "K-means or K-medians, where it takes part, is restarted until its evaluations are spent."
            unknown = listed(self.means.columns.drop(self.on_record))
            best = f" For {unknown}, the best known value is merely the lowest in this study." * bool(unknown)
            return f"Every method made {work}. The objective is {first['objective_name']}. {local}{best}"
        instances = " Each run has its own instance." * (self.suite == "bbob")
        errors = "A value is the error above the optimum, and one below 1e-8 counts as 0."
        return f"Every method made {work} of {self.suite}, in {first['dim']} dimensions.{instances} {errors}"

    def friedman_in_words(self) -> str:
        if np.isnan(self.p):
            return "There are too few methods, problems or differences for Friedman's test."
        return f"Friedman's p is {self.p:.2g}, and the critical difference {self.critical:.2f}."

    def who_is_biased(self) -> list[str]:
        biased = {change: factors.index[factors > BIASED] for change, factors in self.bias.items()}
        return [
            f"Biased with the {change}: {', '.join(names) or 'none'}." for change, names in biased.items()
        ]

    def _standing(self, name: str) -> Iterator[str]:
        ranks = self.ranks
        yield f"On {self.suite}, {name} takes place {_place(ranks, name)}, with a mean rank of {ranks[name]:.2f}."
        if ranks[name] > ranks.iloc[0]:
            yield f"{ranks.index[0]} leads, with {ranks.iloc[0]:.2f}."
        if self.suite == "classic":
            shifted = self.means.filter(like=", shifted").rank().mean(axis=1)
            yield f"On the shifted functions alone it takes place {_place(shifted, name)}."
        if self.p < ALPHA:
            lead = (ranks - ranks[name]).drop(name) / self.critical
            groups = {"is ahead of": lead > 1, "is behind": lead < -1, "cannot be told from": lead.abs() <= 1}
            told = [f"{words} {listed(lead.index[held])}" for words, held in groups.items() if held.any()]
            yield f"By its ranks, {name} {'; it '.join(told)}."
        elif np.isfinite(self.p):
            yield f"Friedman's test finds no difference between the ranks (p = {self.p:.2g})."
        if self.suite == "clustering" and self.on_record:
            best = self.runs[self.runs["method"] == name].groupby("problem")["objective"].min()
            met = [
                problem for problem in self.on_record if best[problem] <= 1.0001 * self.best_known[problem]
            ]
            sets = f"{len(met)} of {len(self.on_record)} sets" + f" ({listed(met)})" * bool(met)
            yield f"Its best run is within 0.01% of the best known value on {sets}."

    def _bias(self, name: str) -> Iterator[str]:
        if self.bias.empty:
            yield "The shift audit was not run."
            return
        (shifted, moved), dim = self.bias.loc[name], self.runs["dim"].iloc[0]
        if np.isnan(shifted):
            yield "Too many runs of the shift audit failed to tell whether it is centre-biased."
        else:
            verdict = "is centre-biased" if shifted > BIASED else "shows no centre bias"
            yield f"It {verdict}: in {dim} dimensions, shifting the optimum multiplies its error by {_factor(shifted)}."
        if moved > BIASED:
            yield f"It depends on the origin: moving the box multiplies its error by {_factor(moved)}."

    def _duels(self, name: str) -> Iterator[str]:
        for rival in self.means.index.drop(name):
            outcomes, told = self.tests.loc[name].xs(rival, level="rival")["outcome"], []
            for sign, verb in {"+": "wins", "=": "draws", "−": "loses"}.items():
                where = list(outcomes.index[outcomes == sign])
                where = [title.split()[0] for title in where] if self.suite in ("bbob", "cec2022") else where
                named = 0 < len(where) <= min(MOST_NAMED, len(outcomes) - 1)
                names = ", ".join(title.replace(", shifted", " shifted") for title in where)
                told.append(f"{verb} on {len(where)}" + f" ({names})" * named)
            yield f"Against {rival}, {name} {listed(told)}."

    def _cautions(self) -> Iterator[str]:
        n, others = self.runs["run"].nunique(), len(self.means) - 1
        if others * smallest_p(n, n) >= ALPHA:
            yield f"With n_runs = {n}, no difference on a single problem can be significant, so all are draws."
        audited = self.all_runs[self.all_runs["experiment"].isin(["centred", *SHIFTS])]
        parts = {
            ", which rank last": self.runs,
            " of the ablation": self.ablated,
            " of the shift audit": audited,
        }
        for which, runs in parts.items():
            for method, failures in runs.groupby("method", sort=False)["failure"]:
                if failures.count():
                    yield f"{method} failed in {failures.count()} of {len(failures)} runs{which}."
                    yield f"The first failure: {failures.dropna().iloc[0].rstrip('.')}."
        finished = self.runs[self.runs["failure"].isna()]
        for method, used in (finished.groupby("method")["n_evaluations"].mean() / self.max_evals).items():
            if used < 0.9:
                yield f"{method} stopped early, and used only {used:.0%} of its evaluations."


def _place(ranks: pd.Series, name: str) -> str:
    shared = " (shared)" * int((ranks == ranks[name]).sum() > 1)
    return f"{1 + (ranks < ranks[name]).sum()}{shared} of {len(ranks)}"


def _factor(value: float) -> str:
    return number(float(f"{value:.2g}"), 2)
