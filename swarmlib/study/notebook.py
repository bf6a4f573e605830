"""One notebook's run: its checked parameters, and all that it will write to the results folder."""

import io
import platform
from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import SVG, Image, display
from matplotlib.figure import Figure

from .. import parameters, results
from ..datasets import Dataset, load
from ..optimize import Problem
from ..paths import BUNDLED
from . import own_table, plots
from .claims import Ledger
from .runs import COLUMNS, OBJECTS, curves, repeat
from .tables import as_csv, as_latex, number
from .text import say, show_html

PACKAGES = ("swarm-clustering", "numpy", "scipy", "scikit-learn", "numba", "pandas", "matplotlib")


def _check_injected_names(cells: list[str], known: Iterable[str]) -> None:
    """papermill only warns of a misspelt name, and then runs the default. Find its cell and look."""
    injected = [i for i, cell in enumerate(cells) if cell.startswith("# Parameters\n")]
    if injected:
        own = parameters.assignments(cells[injected[-1] - 1])  # a user's copy may declare more
        parameters.check_names(parameters.assignments(cells[injected[-1]]), [*known, *own])


class Study:
    """Create it in the cell after the parameters: `Study("fafcm", globals())`.

    It checks the parameters and puts them back as their user meant them (3 for "3.0", False for "false").
    Nothing reaches `output_dir` before `finish`, so a run that fails leaves earlier results as they were.
    """

    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        self.name, self.defaults = name, parameters.declared(name)
        _check_injected_names(namespace.get("In", []), self.defaults)
        self.settings = parameters.resolve(self.defaults, {key: namespace[key] for key in self.defaults})
        namespace.update(self.settings)
        self.folder = Path(self.settings["output_dir"]).expanduser() if self.settings["output_dir"] else None
        if self.folder:
            results.check_results_folder(self.folder, name)
        self.ledger = Ledger()
        self.runs: dict[str, pd.DataFrame] = {}
        self.files: dict[str, bytes] = {}
        plots.use_style()

    @property
    def extras(self) -> bool:
        return self.settings.get("extras", True) and self.settings.get("methods") != []

    def extra(self, runs: pd.DataFrame) -> pd.DataFrame:
        """Runs of the paper's, for use in one of our additions: none if those are skipped."""
        return runs if self.extras else runs[:0]

    def load(self, *generated: Dataset) -> list[Dataset]:
        """The data sets of the parameters, scaled, each with the number of clusters to seek.

        `generated` are the notebook's own, which `datasets` may name too.
        """
        own = {data.name: data for data in generated}
        datasets: list[Dataset] = []
        for source in self.settings["datasets"]:
            data = own.get(source) or load(
                source, label=None if source in BUNDLED else self.settings["label"]
            )
            if data.name not in (*BUNDLED, *own):
                say(*own_table.what_was_read(data))
            data = data.scaled(self.settings["scale"])
            if any(data.name == other.name for other in datasets):
                raise ValueError(f"Two data sets are named {data.name}. Rename one of the files.")
            if not (k := self.settings["n_clusters"] or data.n_classes):
                k = int(own_table.scores_by_k(data.X, self.settings["seed"])["score"].idxmax())
                say(f"{data.name} has no classes, so we seek {k} clusters, the number that scores best.")
            own_table.check_cluster_count(data, k)
            datasets.append(replace(data, n_clusters=k))
        return datasets

    def run(
        self,
        experiment: str,
        methods: Mapping[str, Any],
        problems: Iterable[Dataset | Problem],
        n_runs: int,
        objective_name: str,
        extra: bool = False,
        **options: Any,
    ) -> pd.DataFrame:
        """`repeat` under the notebook's parameters. `n_runs` is the paper's count, and `extra` marks ours.

        A method named "X" or "X, some variant" is left out if the `methods` parameter leaves out X.
        """
        unwanted = set(self.defaults.get("methods", [])) - set(self.settings.get("methods", []))
        chosen = {name: method for name, method in methods.items() if name.split(",")[0] not in unwanted}
        options |= {
            "seed": self.settings["seed"],
            "n_jobs": self.settings["n_jobs"],
            "experiment": experiment,
        }
        wanted = chosen if self.extras or not extra else {}
        runs = repeat(
            wanted, problems, self.settings["n_runs"] or n_runs, objective_name=objective_name, **options
        )
        self.runs[experiment] = runs
        return runs

    def figure(self, name: str, figure: Figure) -> None:
        """Show a figure, and keep it as PNG and PDF. One with another script in it is shown and kept as SVG."""
        plt.close(figure)
        if not any(ax.has_data() or ax.texts for ax in figure.axes):
            return say("Not run with these parameters.")
        png = io.BytesIO()
        figure.savefig(png, format="png")
        self.files[f"figures/{name}.png"] = png.getvalue()
        if plots.needs_other_fonts(figure):
            figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
            self.files[f"figures/{name}.svg"] = svg.getvalue()
            display(SVG(svg.getvalue()))
        else:
            display(Image(png.getvalue()))
        if self.folder:
            figure.set_layout_engine("none")  # it is laid out already
            figure.savefig(pdf := io.BytesIO(), format="pdf", metadata={"CreationDate": None})
            self.files[f"figures/{name}.pdf"] = pdf.getvalue()

    def image(self, name: str, image: Image) -> None:
        """Show and keep a PNG, which may be animated."""
        display(image)
        self.files[f"figures/{name}.png"] = image.data

    def table(self, name: str, table: pd.DataFrame, digits: int = 4) -> None:
        """Show a whole table, rounded, and keep it as CSV (unrounded) and LaTeX."""
        if table.empty:
            return say("Not run with these parameters.")
        cells = table.astype(object).map(lambda value: number(value, digits))
        show_html(cells.to_html(border=0, index_names=False), cells.to_string(index_names=False))
        if self.folder:
            self.files |= {
                f"tables/{name}.csv": as_csv(table, index=True),
                f"tables/{name}.tex": as_latex(cells),
            }

    def finish(self, key_figure: str = "") -> None:
        """Show the ledger and write the results folder. The index of results shows `key_figure`."""
        if self.ledger.rows:
            self.ledger.show()
        if not self.folder:
            return
        done = [runs for runs in self.runs.values() if not runs.empty]
        runs = pd.concat(done, ignore_index=True) if done else pd.DataFrame(columns=COLUMNS + OBJECTS)
        record = {
            "format_version": results.FORMAT_VERSION,
            "notebook": self.name,
            "parameters": {key: value for key, value in self.settings.items() if key != "output_dir"},
            "versions": {"python": platform.python_version()} | {name: version(name) for name in PACKAGES},
            "key_figure": next(
                (f for kind in ("svg", "png") if (f := f"figures/{key_figure}.{kind}") in self.files), None
            ),
        }
        scalars = [column for column in runs if column not in OBJECTS and not column.startswith("history")]
        tables = {"runs.csv": runs[scalars], "curves.csv": curves(runs), "claims.csv": self.ledger.table()}
        files = self.files | {name: as_csv(table) for name, table in tables.items()}
        results.write_folder(self.folder, files | {results.RECORD: results.as_json(record)})
