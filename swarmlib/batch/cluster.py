"""`swarmlib cluster`: run the notebook for a user's table."""

from pathlib import Path
from typing import Any

import nbformat

from ..protocol.notebooks import Notebook
from ..protocol.results import check_results_folder, manifest, write_folder
from ..protocol.sources import find_source
from .executor import Executor, NotebookError
from .pages import report_pages
from .reproduce import execute

OUTPUTS = ("clusters.csv", "report.html", "report.ipynb", "summary.txt")


def cluster(file: str, out: Path, options: dict[str, Any]) -> str:
    """Write the results, and return a summary."""
    source, report = find_source(Path(file) if Path(file).is_file() else file), Notebook("your_data")
    for columns in {"features", "ignore"} & set(options):
        options = options | {columns: [name.strip() for name in options[columns].split(",")]}
    settings = report.parameters.resolve(options) | {"file": source.address}
    written = [out / name for name in (*OUTPUTS, *manifest(out))]
    if source.kind == "file" and any(path.exists() and path.samefile(source.address) for path in written):
        raise ValueError(f"The results would overwrite the input, {file}. Choose another folder with --out.")
    check_results_folder(out, "your_data", *OUTPUTS)
    with Executor() as executor:
        try:
            notebook, files = execute(executor, report, settings)
        except NotebookError as error:
            raise ValueError(str(error).removeprefix("ValueError: ")) from error
    summary = files["summary.txt"].decode()
    shown = nbformat.v4.new_code_cell(outputs=[nbformat.v4.new_output("stream", text=summary)])
    notebook.cells.insert(1, shown)  # the report opens with its findings
    write_folder(out, files | report_pages(notebook))
    return f"{summary}\nLabels: {out / 'clusters.csv'}\nReport: {out / 'report.html'}"
