"""The HTML copy of a notebook, and the index over a folder of results."""

import csv
import re
from collections import Counter
from copy import deepcopy
from pathlib import Path

import nbformat

from ..protocol.markup import render
from ..protocol.notebooks import shipped
from ..protocol.readings import STANDINGS, by_standing, caveat, standings
from ..protocol.results import RECORD, VERDICTS, manifest, read_record


def title(notebook: nbformat.NotebookNode) -> str:
    return notebook.cells[0].source.partition("\n")[0].lstrip("# ")


def as_html(notebook: nbformat.NotebookNode, show_code: bool = True) -> bytes:
    from nbconvert import HTMLExporter  # a slow import, which a sweep's points never need

    notebook = deepcopy(notebook)
    for cell in notebook.cells:  # a page gets passed on, so it shows no warnings and no local folders
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.source = re.sub(r'"(?:/|[A-Za-z]:\\)[^"]*[/\\]', '"', cell.source)
    exporter = HTMLExporter(exclude_output_prompt=True, require_js_url="", mermaid_js_url="")
    exporter.exclude_input = exporter.exclude_input_prompt = not show_code
    exporter.log.setLevel("ERROR")
    return exporter.from_notebook_node(notebook, {"metadata": {"name": title(notebook)}})[0].encode()


def report_pages(notebook: nbformat.NotebookNode) -> dict[str, bytes]:
    page = as_html(notebook, show_code=False)
    return {"report.ipynb": nbformat.writes(notebook).encode(), "report.html": page}


def read_claims(folder: Path) -> list[dict[str, str]]:
    with open(folder / "claims.csv", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def scoreboard(claims: dict[str, list[dict[str, str]]]) -> list[list[str]]:
    """Rows of counts, headed by their titles: each paper as stated, then with our repairs where it has any."""
    rows = [["Paper", "Reading", *VERDICTS]]
    for paper, own in claims.items():
        readings = {"as stated": [claim["verdict"] for claim in own]}
        if any(claim["alternative_verdict"] for claim in own):
            readings["repaired"] = [c["alternative_verdict"] or c["verdict"] for c in own]
        for reading, verdicts in readings.items():
            rows.append([paper, reading, *(str(Counter(verdicts)[verdict]) for verdict in VERDICTS)])
    return rows


def index(out: Path) -> bytes:
    """A page over every notebook that has results in `out`, from this run or an earlier one."""
    ours, pages = shipped(), {}
    for name in dict.fromkeys([*ours, *sorted(path.name for path in out.iterdir())]):
        folder = out / name
        if all((folder / file).is_file() for file in (RECORD, f"{name}.html", f"{name}.ipynb")):
            heading, files = title(nbformat.read(folder / f"{name}.ipynb", 4)), sorted(manifest(folder))
            pages[name] = {
                "title": heading if name in ours else f"{name}: {heading}",  # a copy is not the paper
                "claims": read_claims(folder),
                "standings": standings(name),
                "by_standing": by_standing(name),
                "caveat": caveat(name),
                "figure": read_record(folder)["key_figure"],
                "files": {
                    kind: [f for f in files if f.startswith(f"{kind}/")] for kind in ("figures", "tables")
                },
            }
    claims = {name: page["claims"] for name, page in pages.items() if page["claims"]}
    return render("index", pages=pages, scoreboard=scoreboard(claims), headings=STANDINGS).encode()
