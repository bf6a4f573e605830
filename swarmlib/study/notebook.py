"""One notebook's run: its checked parameters, and all that it will write to the results folder."""

import platform
from collections.abc import Iterable, Mapping
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..datasets import Dataset, load
from ..optimize import Problem
from ..protocol import readings, results
from ..protocol.fingerprints import installed, library_digest
from ..protocol.markup import render
from ..protocol.parameters import READING, Parameters
from ..protocol.published import departures
from ..protocol.sources import find_source
from ..settings import choices
from . import exercises, plots
from .claims.ledger import Ledger
from .comparison.compare import compare
from .comparison.report import Comparison
from .curves import curves
from .entrants import gather
from .exhibits import Exhibits
from .formats import as_csv
from .one_run import is_optimizer
from .reports import own_table
from .runs import COLUMNS, OBJECTS, Name, family_and_variant, join, repeat
from .text import say, show_html

PACKAGES = ("swarm-clustering", "numpy", "scipy", "scikit-learn", "numba", "pandas", "matplotlib")


def _declared(namespace: dict[str, Any]) -> tuple[Parameters, list[str]]:
    """The running notebook's parameters, from the cells that set `output_dir`, and the names that were given."""
    injected = [cell for cell in namespace.get("In", []) if cell.startswith("# Parameters\n")]  # by papermill
    cells = [
        c for c in namespace.get("In", []) if c not in injected and "output_dir" in Parameters(c).defaults
    ]
    if not cells:  # nbval and scripts keep no history, so every plain value so far is taken for one
        plain = {n: v for n, v in namespace.items() if isinstance(v, float | int | str | list | None)}
        cells = [f"{name} = {value!r}" for name, value in plain.items() if name[0].islower()]
    parameters = Parameters("\n".join(cells))
    if "output_dir" not in parameters.defaults:
        raise ValueError("Study must follow a notebook's parameters cell, which sets output_dir = None.")
    # papermill only warns of a misspelt name, and then runs the default.
    parameters.check_names(given := Parameters("".join(injected[-1:])).defaults)
    return parameters, [*(parameters.defaults | given)]


class Study:
    """Create it in a cell after the parameters: `Study("fafcm", globals())`.

    It checks the parameters and puts them back as their user meant them (3 for "3.0", False for "false").
    Nothing reaches `output_dir` before `finish`, so a run that fails leaves earlier results as they were.

    A sweep's report ranks the values of `pop_size`, `max_iter`, `max_evals`, `walls`, `optimizer` and those in
    `tunable`. Any other might change what the objective means. It leaves out the experiments in `aside`.
    """

    def __init__(
        self, name: str, namespace: dict[str, Any], tunable: Iterable[str] = (), aside: Iterable[str] = ()
    ) -> None:
        self.name, (self.parameters, names) = name, _declared(namespace)
        own = filter(self.parameters.is_setting, names)
        self.report = {"tunable": [*tunable, *own], "aside": [*aside]}
        self.parameters.check_names(self.report["tunable"])
        self.settings = self.parameters.resolve({key: namespace[key] for key in names})
        # A parameter of such a name with another rule is the notebook's own.
        self.reading = {
            k: v for k, v in self.settings.items() if self.parameters.rules.get(k) == READING.get(k, 0)
        }
        namespace.update(self.settings)
        self.folder = Path(self.settings["output_dir"]).expanduser() if self.settings["output_dir"] else None
        if self.folder:
            results.check_results_folder(self.folder, name)
        self.ledger = Ledger(name)
        self.claim = self.ledger.claim
        self.runs: dict[str, pd.DataFrame] = {}
        self.drawn: dict[str, int] = {}  # how many runs of an experiment the figures get
        self.diagnostics: dict[str, float] = {}
        self.verdicts_only = self.settings.get("verdicts_only", False)
        self.exhibits = shown = Exhibits("thresholds" in self.settings, bool(self.folder), self.verdicts_only)
        self.figure, self.image, self.table, self.keep = shown.figure, shown.image, shown.table, shown.keep
        self.files = shown.files
        self.departures = departures(name, self.settings, guessed=not any(namespace.get("In", [])))
        if self.departures:
            words = f"This run departs from our protocol: {'; '.join(self.departures)}."
            show_html(render("notice", departures=self.departures), words, repeated=True)
        plots.use_style()

    def extra(self, items: Any) -> Any:
        """The data sets, problems or runs for one of our additions: all of them, or none if those are skipped."""
        wanted = self.settings.get("extras", True) and self.settings.get("methods") != []
        return items if wanted and not self.verdicts_only else items[:0]

    def repairs(self, methods: dict[Name, Any]) -> dict[Name, Any]:
        """Our repaired methods, unless only the verdicts on the paper as stated are wanted."""
        return {} if self.verdicts_only else methods

    def load(self, *generated: Dataset) -> list[Dataset]:
        """The data sets of the parameters, scaled, each with the number of clusters to seek.

        `generated` are the notebook's own, which `datasets` may name too.
        """
        own = {data.name: data for data in generated}
        datasets: list[Dataset] = []
        for source in (find_source(given, own) for given in self.settings["datasets"]):
            if source.kind == "file":
                say(
                    *own_table.what_was_read(
                        data := load(source.address, self.settings["label"], **self.reading)
                    )
                )
            else:
                data = own[source.name] if source.kind == "generated" else load(source.address)
            scale, n_clusters, seed = (self.settings[key] for key in ("scale", "n_clusters", "seed"))
            datasets.append(own_table.prepared(data, scale, n_clusters, seed, datasets))
            if not (n_clusters or data.n_classes):
                k = datasets[-1].n_clusters
                say(f"{data.name} has no classes, so we seek {k} clusters, the number that scores best.")
        return datasets

    def run(
        self,
        experiment: str,
        methods: Mapping[Name, Any],
        problems: Iterable[Dataset | Problem],
        n_runs: int,
        objective_name: str | None = None,
        judged: int = 0,
        **options: Any,
    ) -> pd.DataFrame:
        """`repeat` under the notebook's parameters. `n_runs` is the paper's count, and is what is returned.

        Verdicts need more runs than tables do. `judged` makes that many, and `all_runs` has them.

        A family that the `methods` parameter offers, but does not choose, is left out.
        """
        offered, wanted = choices(self.parameters.rules.get("methods")), self.settings.get("methods")
        unwanted = set() if wanted is None else set(offered) - set(wanted)
        chosen = {name: m for name, m in methods.items() if family_and_variant(name)[0] not in unwanted}
        options |= {key: self.settings[key] for key in ("seed", "n_jobs") if key in self.settings}
        options |= {"experiment": experiment, "objective_name": objective_name}
        shown, made = (self.settings.get("n_runs") or n for n in (n_runs, max(n_runs, judged)))
        self.runs[experiment] = runs = repeat(chosen, problems, made, **options)
        self.drawn[experiment] = shown
        return runs[runs["run"] < shown].reset_index(drop=True)

    def compare(self, optimizer: Any, suite: str, **options: Any) -> Comparison:
        """`compare` under the notebook's parameters."""
        offered = signature(compare).parameters
        given = {k: v for k, v in self.settings.items() if k in offered or self.parameters.is_setting(k)}
        given = {k: v for k, v in given.items() if v is not None or k not in offered}
        given.update(self.reading, **options, optimizer=optimizer, suite=suite)
        self.runs[suite] = runs = compare(**given)
        return Comparison(runs)

    def optimizer(self, **own: Any) -> Any:
        """What the parameter `optimizer` names: one of the notebook's `own`, of the library's, or FILE.py:NAME."""
        given = self.settings["optimizer"]
        (found,) = [own[given.lower()]] if given.lower() in own else gather(given).values()
        if not is_optimizer(found):
            raise ValueError(
                f"{given} must be an Optimizer with a step(self, swarm), to go into an estimator."
            )
        return found

    def all_runs(self, *experiments: str) -> pd.DataFrame:
        return join(*(self.runs[experiment] for experiment in experiments))

    def quoted(self, theirs: Any, ours: Any, **more: float) -> None:
        """Record how near we come to numbers that the paper keeps. It is a diagnostic, and decides no verdict.

        The `distance` is the mean of |ours - theirs| / (|ours| + |theirs|): 0 if equal, and 1 for the wrong sign.
        """
        theirs, ours = np.ravel(theirs).astype(float), np.ravel(ours).astype(float)
        gaps = abs(ours - theirs)
        if not np.isnan(gaps).any():
            distance, near = np.mean(gaps / (abs(ours) + abs(theirs))), int(np.sum(gaps <= abs(theirs) / 4))
            found = {"distance": distance, "near": near, "quoted": len(gaps)} | more
            self.diagnostics = {name: round(v, 3) + 0 for name, v in found.items() if np.isfinite(v)}
            counted = f"{near} of the paper's {len(gaps)} numbers"
            say(f"We come within a quarter of {counted}. Our distance from them is {distance:.2f}.")

    def readings(self) -> None:
        """Show the paper's open choices."""
        rows = [
            (p, *reason) for p, levels in readings.choices(self.name).items() for reason in levels.items()
        ]
        table = pd.DataFrame(rows, columns=["parameter", "value", "why a reader might choose it"])
        caption = "The choices that the paper leaves open, each with our default first."
        self.table("ours_readings", table.set_index(["parameter", "value"]), caption=caption)

    def check(self, number: int, *answer: Any) -> None:
        """Check an answer to one of this notebook's exercises. A wrong one raises an error with a hint."""
        exercises.check(self.name, number, *answer)

    def finish(self, key_figure: str = "") -> None:
        """Show the ledger and write the results folder. The index shows `key_figure`, or else the last one."""
        if self.ledger.rows:
            self.ledger.show(self.departures, self.exhibits, self.runs)
        if not self.folder:
            return
        runs = join(pd.DataFrame(columns=COLUMNS + OBJECTS), *self.runs.values())
        figures = [f"figures/{key_figure}.svg", f"figures/{key_figure}.png", *reversed(self.files)]
        record = {
            "format_version": results.FORMAT_VERSION,
            "notebook": self.name,
            "parameters": {key: value for key, value in self.settings.items() if key != "output_dir"},
            "departures": self.departures,
            "versions": {"python": platform.python_version()}
            | {name: installed()[name] for name in PACKAGES},
            "code": library_digest(),
            "packages": installed(),
            "key_figure": next((f for f in figures if f in self.files and f.endswith(("svg", "png"))), None),
            "report": self.report,
            "diagnostics": self.diagnostics,
        }
        scalars = [column for column in runs if column not in OBJECTS and not column.startswith("history")]
        tables = {"runs.csv": runs[scalars], "claims.csv": self.ledger.table()}
        unseen = runs["run"] >= runs["experiment"].map(self.drawn).astype(float)
        unseen |= runs["experiment"].isin(set(self.report["aside"]) - self.exhibits.curves_of)
        tables["curves.csv"] = curves(runs[:0] if self.verdicts_only else runs[~unseen])
        if {"sweep_dir", "readings_dir"} & set(self.settings):  # a report on others' runs
            tables = {}
        files = self.files | {name: as_csv(table) for name, table in tables.items()}
        results.write_folder(self.folder, files | {results.RECORD: results.as_json(record)})
