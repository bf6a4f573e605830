"""`swarmlib cluster` and `swarmlib compare`: each runs one notebook, and keeps it as a report without code."""

from pathlib import Path
from typing import Any

from ..protocol.notebooks import Notebook, tagged
from ..protocol.results import check_results_folder, manifest, write_folder
from ..protocol.sources import find_source
from .executor import Executor, NotebookError
from .pages import report_pages
from .reproduce import execute

PAGES = ("report.html", "report.ipynb", "summary.txt")


def cluster(file: str, out: Path, options: dict[str, Any]) -> str:
    """Write the results, and return a summary."""
    source, report = find_source(Path(file) if Path(file).is_file() else file), Notebook("your_data")
    for columns in {"features", "ignore"} & set(options):
        options = options | {columns: [name.strip() for name in options[columns].split(",")]}
    settings, names = (
        report.parameters.resolve(options) | {"file": source.address},
        ["clusters.csv", "model.json", *PAGES],
    )
    written = [out / name for name in (*names, *manifest(out))]
    if source.kind == "file" and any(path.exists() and path.samefile(source.address) for path in written):
        raise ValueError(f"The results would overwrite the input, {file}. Choose another folder with --out.")
    check_results_folder(out, report.name, *names)
    return f"{_write(report, settings, out)}\nLabels: {out / 'clusters.csv'}\nReport: {out / 'report.html'}"


def compare(entrants: list[str], given: dict[str, Any], out: Path) -> str:
    """Write the results, and return the findings."""
    if taken := {"optimizer", "output_dir"} & set(given):
        raise ValueError(f"{taken.pop()} is set by the command's own arguments, not by -p.")
    report = Notebook("your_optimiser")
    settings = report.parameters.anchored(report.parameters.resolve(given | {"optimizer": entrants}))
    check_results_folder(out, report.name, "tables.tex", *PAGES, *manifest(out))
    return f"{_write(report, settings, out, progress=True)}\nReport: {out / 'report.html'}"


def _write(report: Notebook, settings: dict[str, Any], out: Path, progress: bool = False) -> str:
    with Executor(one_thread=settings.get("n_jobs") == 1, progress=progress) as executor:
        try:
            notebook, files = (
                executor.run(report, settings) if progress else execute(executor, report, settings)
            )
        except NotebookError as error:
            raise ValueError(str(error).removeprefix("ValueError: ")) from error
    notebook.cells = [cell for cell in notebook.cells if not tagged(cell, "example")]
    for cell in notebook.cells:
        if cell.cell_type == "code":  # without the bars, and whatever an entrant printed
            cell.outputs = [output for output in cell.outputs if output.output_type != "stream"]
    write_folder(out, report_pages(notebook, files))
    return files["summary.txt"].decode()
