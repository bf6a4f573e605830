"""Reading a sweep's folder."""

import re
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ...protocol.results import read_record
from ...rounding import denoised

SEARCH = ("pop_size", "max_iter", "max_evals", "walls")  # tunable in every notebook
# These only choose the runs, or judge them.
NOT_SETTINGS = ("seed", "n_runs", "datasets", "functions", "methods", "extras", "verdicts_only", "thresholds")
# A record with no `report` is of one of the first five papers, and these say what it would have said.
FIRST_MEANINGS = ("m", "n_clusters", "label", "scale", "fitness", "dim", "reg_covar")
FIRST_EXPERIMENTS = ("main", "moths alone", "swarm alone", "functions", "clustering", "k given", "k chosen")


class SweepFolder:
    """`points`, `runs` and `claims` are the joined tables; `swept` names the parameters of the grid.

    Of those that vary, the `settings` leave the objective alone, and those in `meaning` may not.
    """

    def __init__(self, folder: str | Path) -> None:
        record = read_record(folder := Path(folder).expanduser(), "sweep.json")
        self.notebook, self.swept, self.fixed = record["notebook"], record["swept"], record["fixed"]
        text = dict.fromkeys(["point", "method", "family", "problem", *self.swept], str)
        options = {"dtype": text, "keep_default_na": False, "na_values": [""], "low_memory": False}
        self.points, self.runs, self.claims = (
            pd.read_csv(folder / f"{n}.csv", **options) for n in ("points", "runs", "claims")
        )
        for table in (self.points, self.runs, self.claims, self.fixed):  # a report gets passed on: no folders
            for name in filter(table.__contains__, ("datasets", "optimizer", "rivals")):
                table[name] = _file_names(table[name])
        report = record.get("report") or {
            "tunable": set(self.swept) - set(FIRST_MEANINGS),
            "aside": set(self.runs.get("experiment", [])) - set(FIRST_EXPERIMENTS),
        }
        if "method" in self.runs and "family" not in self.runs:
            self.runs["family"] = self.runs["method"].str.split(",").str[0]
        self.levels, self.aside = {name: _ordered(self.points[name]) for name in self.swept}, report["aside"]
        self.varied = [name for name in self.swept if len(self.levels[name]) > 1 and name not in NOT_SETTINGS]
        self.settings = [name for name in self.varied if name in (*SEARCH, *report["tunable"])]
        self.meaning = [name for name in self.varied if name not in self.settings]

    @cached_property
    def headline(self) -> pd.DataFrame:
        """The runs of the main comparisons, each counted once however many points share it."""
        if self.runs.empty:
            return pd.DataFrame(columns=["problem", "method", "run_seed", "objective", *self.swept])
        runs = self.runs[~self.runs["experiment"].isin(self.aside)]
        # Each experiment has its own objective, so two never share a panel or a ranking.
        shared = runs.groupby("problem")["experiment"].transform("nunique") > 1
        runs = runs.assign(problem=runs["problem"].mask(shared, runs["problem"] + ", " + runs["experiment"]))
        runs = runs.drop_duplicates(["problem", "method", "run_seed", *self.varied])
        return runs.assign(objective=denoised(runs["objective"]))


_file_names = np.vectorize(lambda text: re.sub(r"[^, ][^,]*[/\\]", "", text), otypes=[object])


def _ordered(column: pd.Series) -> list[str]:
    levels = list(column.unique())
    numbers = pd.to_numeric(levels, errors="coerce")
    return levels if np.isnan(numbers).any() else [levels[i] for i in np.argsort(numbers)]
