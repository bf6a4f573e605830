"""`swarmlib compare`: run the notebook for a user's optimiser."""

from pathlib import Path
from typing import Any

from ..protocol.notebooks import Notebook
from ..protocol.results import check_results_folder, manifest, write_folder
from .executor import Executor, NotebookError
from .pages import report_pages


def compare(entrants: list[str], given: dict[str, Any], out: Path) -> str:
    """Write the results, and return the findings."""
    if taken := {"optimizer", "output_dir"} & set(given):
        raise ValueError(f"{taken.pop()} is set by the command's own arguments, not by -p.")
    report = Notebook("your_optimiser")
    settings = report.parameters.anchored(report.parameters.resolve(given | {"optimizer": entrants}))
    check_results_folder(
        out, report.name, "report.html", "report.ipynb", "summary.txt", "tables.tex", *manifest(out)
    )
    with Executor(progress=True) as executor:
        try:
            notebook, files = executor.run(report, settings)
        except NotebookError as error:
            raise ValueError(str(error).removeprefix("ValueError: ")) from error
    notebook.cells = [cell for cell in notebook.cells if "example" not in cell.metadata.get("tags", [])]
    for cell in notebook.cells:
        if cell.cell_type == "code":  # without the bars, and whatever an entrant printed
            cell.outputs = [output for output in cell.outputs if output.output_type != "stream"]
    write_folder(out, files | report_pages(notebook))
    return f"{files['summary.txt'].decode()}\nReport: {out / 'report.html'}"
