"""The runs of a comparison, reduced to what its sentences, tables and figures share."""

from functools import cached_property

import numpy as np
import pandas as pd

from ...rounding import denoised
from ..tables import grid
from .statistics import duels, friedman

SOLVED = 1e-8  # an error below this counts as none, as in the CEC and BBOB contests
SAME = 1e-6  # and so does this share of a clustering objective
BIASED = 10  # Kudela's (2023) factor
SHIFTS = {"shifted": "optimum shifted", "moved": "box and optimum moved"}


class Outcome:
    """`runs` are those on the suite, with each curve as a gap to the optimum. `means` has a row per method."""

    def __init__(self, runs: pd.DataFrame) -> None:
        if (runs[["suite", "max_evals", "dim"]].nunique() > 1).any():
            raise ValueError("These runs differ in suite, budget or dimension, so they are not one study.")
        self.all_runs, self.suite, self.max_evals = runs, runs["suite"].iloc[0], runs["max_evals"].iloc[0]
        self.start = max(1, runs["pop_size"].iloc[0] // 2)  # of a figure; before it, all is luck
        runs = runs[runs["experiment"].isin([self.suite, "ablation"])]
        if self.suite == "clustering":
            lowest = runs.groupby("problem")["objective"].transform("min").replace(np.inf, np.nan)
            best = np.fmin(runs["best_known"], lowest)
            unit, floor, targets = best.abs().replace(0, 1), SAME, np.logspace(0, -5, 51)
            gaps = [((h - b) / u).clip(floor, 100) for h, b, u in zip(runs["history"], best, unit)]
            self.best_known = best.groupby(runs["problem"], sort=False).first()
            self.on_record = list(runs.dropna(subset="best_known")["problem"].unique())
        else:
            best, floor, targets = 0, SOLVED, np.logspace(2, -8, 51)
            gaps = [history.clip(floor) for history in runs["history"]]
        gaps = [
            np.full_like(gap, np.inf) if failed else gap for gap, failed in zip(gaps, runs["failure"].notna())
        ]
        objective = denoised(runs["objective"].mask(np.array([gap[-1] <= floor for gap in gaps]), best))
        shares = [(gap[:, None] <= targets).mean(axis=1) for gap in gaps]
        runs = runs.assign(objective=objective, history=gaps, shares=shares, share=[s[-1] for s in shares])
        self.runs, self.ablated = (
            runs[runs["experiment"] == self.suite],
            runs[runs["experiment"] == "ablation"],
        )
        self.entrants = list(self.runs.loc[self.runs["role"] == "entrant", "method"].unique())
        self.means = grid(self.runs).map(denoised)  # inf if a run failed, which ranks last
        self.ranks, self.p, self.critical = friedman(self.means)

    @cached_property
    def tests(self) -> pd.DataFrame:
        """The p, A, corrected p and outcome, by entrant, problem and rival."""
        return pd.concat({name: duels(self.runs, name) for name in self.entrants}, names=["entrant"])

    @cached_property
    def bias(self) -> pd.DataFrame:
        """The factor by which each change multiplies a median error, as a geometric mean over the functions."""
        if "centred" not in (parts := dict(list(self.all_runs.groupby("experiment")))):
            return pd.DataFrame()

        def level(part: str) -> pd.Series:
            logs = np.log(grid(parts[part], "objective", "median").clip(SOLVED))
            return logs.mean(axis=1, skipna=False).replace(np.inf, np.nan)

        return pd.DataFrame({title: np.exp(level(part) - level("centred")) for part, title in SHIFTS.items()})
