"""`swarmlib cluster`: run the notebook for a user's table."""

from pathlib import Path
from typing import Any

import nbformat

from ..paths import BUNDLED
from ..results import check_results_folder, manifest, write_folder
from .kernel import Kernel, NotebookError
from .pages import report_pages
from .reproduce import absolute, execute, settings_for

OUTPUTS = ("clusters.csv", "report.html", "report.ipynb", "summary.txt")


def cluster(file: str, out: Path, options: dict[str, Any]) -> str:
    """Write the results, and return a summary."""
    source = Path(absolute(file))
    if not source.is_file() and file not in BUNDLED:
        raise ValueError(f"There is no file {file}.")
    if "features" in options:
        options = options | {"features": [name.strip() for name in options["features"].split(",")]}
    settings = settings_for("your_data", options) | {"file": str(source) if source.is_file() else file}
    if source.is_file() and any(
        (out / n).exists() and source.samefile(out / n) for n in (*OUTPUTS, *manifest(out))
    ):
        raise ValueError(f"The results would overwrite the input, {file}. Choose another folder with --out.")
    check_results_folder(out, "your_data", *OUTPUTS)
    with Kernel() as kernel:
        try:
            notebook, files = execute(kernel, "your_data", settings)
        except NotebookError as error:
            raise ValueError(str(error).removeprefix("ValueError: ")) from error
    summary = files["summary.txt"].decode()
    shown = nbformat.v4.new_code_cell(outputs=[nbformat.v4.new_output("stream", text=summary)])
    notebook.cells.insert(1, shown)  # the report opens with its findings
    write_folder(out, files | report_pages(notebook))
    return f"{summary}\nLabels: {out / 'clusters.csv'}\nReport: {out / 'report.html'}"
