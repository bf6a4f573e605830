"""Reading a sweep's folder."""

import re
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ...protocol.results import read_record
from ...rounding import denoised

RUN = ["point", "experiment", "method", "problem", "run"]
RESULT = ["run_seed", "objective", "objective_name", "n_evaluations", "ari", "role", "method_settings"]
SEARCH = ("pop_size", "max_iter", "max_evals", "walls", "optimizer")  # tunable in every notebook
# These only choose the runs, or judge them.
NOT_SETTINGS = ["seed", "n_runs", "judged_runs", "datasets", "functions", "methods", "rivals", "extras"]
NOT_SETTINGS += ["verdicts_only", "thresholds"]
# A record with no `report` is of one of the first five papers, and these say what it would have said.
FIRST_MEANINGS = ("m", "n_clusters", "label", "scale", "fitness", "dim", "reg_covar")
FIRST_EXPERIMENTS = ("main", "moths alone", "swarm alone", "functions", "clustering", "k given", "k chosen")


class SweepFolder:
    """`points`, `runs` and `claims` are the joined tables; `swept` names the parameters of the grid.

    Of those that vary, the `settings` leave the objective alone, and those in `meaning` may not. The values of
    those that are `sampled` were drawn from a range.
    """

    def __init__(self, folder: str | Path) -> None:
        record = read_record(folder := Path(folder).expanduser(), "sweep.json")
        self.notebook, self.swept, self.fixed = record["notebook"], record["swept"], record["fixed"]
        self.folder, self.sampled = folder, record.get("sampled", [])
        self.points, self.runs, self.claims = (self._read(f"{n}.csv") for n in ("points", "runs", "claims"))
        for table in (self.points, self.runs, self.claims, self.fixed):  # a report gets passed on: no folders
            for name in filter(table.__contains__, ("datasets", "optimizer", "rivals")):
                table[name] = _file_names(table[name])
        report = record.get("report") or {
            "tunable": set(self.swept) - set(FIRST_MEANINGS),
            "aside": set(self.runs.get("experiment", [])) - set(FIRST_EXPERIMENTS),
        }
        self.levels, self.aside = {name: _ordered(self.points[name]) for name in self.swept}, report["aside"]
        self.varied = [name for name in self.swept if len(self.levels[name]) > 1 and name not in NOT_SETTINGS]
        self.settings = [name for name in self.varied if name in (*SEARCH, *report["tunable"])]
        self.meaning = [name for name in self.varied if name not in self.settings]

    def _read(self, name: str) -> pd.DataFrame:
        text = dict.fromkeys(["point", "experiment", "method", "family", "problem", *self.swept], str)
        return pd.read_csv(
            self.folder / name, dtype=text, keep_default_na=False, na_values=[""], low_memory=False
        )

    @cached_property
    def curves(self) -> pd.DataFrame:
        """Format 1 did not join them, so there each point has its own."""
        if (self.folder / "curves.csv").is_file():
            tables = [self._read("curves.csv")]
        else:
            files = {point: f"points/{point}/curves.csv" for point in self.points.get("point", [])}
            tables = [self._read(f).assign(point=p) for p, f in files.items() if (self.folder / f).is_file()]
        return pd.concat(tables or [pd.DataFrame()]).reindex(columns=[*RUN, "evaluations", "objective"])

    @cached_property
    def headline(self) -> pd.DataFrame:
        """The runs of the main comparisons, each counted once however many points share it.

        `case` and `entrant` are the problem and the method as the report names them. `curve` lists the run's
        evaluations and values, and is None if they were not kept.
        """
        columns = dict.fromkeys([*RUN, *RESULT, *self.swept])
        runs = self.runs.reindex(columns=[*columns]).astype(dict.fromkeys(RUN[:-1], object))
        runs = runs[~runs["experiment"].isin(self.aside)].drop_duplicates(
            [*RUN[1:-1], "run_seed", *self.varied]
        )
        # Each experiment has its own objective, so two never share a panel or a ranking.
        shared = (runs.groupby("problem")["experiment"].transform("nunique") > 1) & (
            runs["experiment"] != "main"
        )
        entrant = runs["method"].map(lambda method: method.removesuffix(", none"))
        values, rows = (
            self.curves[["evaluations", "objective"]].to_numpy(float),
            self.curves.groupby(RUN).indices,
        )
        return runs.assign(
            case=runs["problem"].mask(shared, runs["problem"] + ", " + runs["experiment"]),
            entrant=entrant.mask((runs["role"] == "entrant") & ("optimizer" in self.varied), "the entrant"),
            objective=denoised(runs["objective"].astype(float)),
            curve=pd.Series(
                [values[rows[key]] if key in rows else None for key in zip(*map(runs.get, RUN))],
                runs.index,
                object,
            ),
        )


_file_names = np.vectorize(lambda text: re.sub(r"[^, ][^,]*[/\\]", "", text), otypes=[object])


def _ordered(column: pd.Series) -> list[str]:
    levels = list(column.unique())
    numbers = pd.to_numeric(levels, errors="coerce")
    return levels if np.isnan(numbers).any() else [levels[i] for i in np.argsort(numbers)]
