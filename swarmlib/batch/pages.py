"""The HTML copy of a notebook, and the index over a folder of results."""

import csv
import re
from collections import Counter
from copy import deepcopy
from html import escape
from pathlib import Path
from urllib.parse import quote

import nbformat

from ..paths import NOTEBOOKS
from ..results import RECORD, manifest, read_record
from ..verdicts import COLOURS, badge

STYLE = """body{font:16px/1.5 system-ui,sans-serif;max-width:62em;margin:2em auto;padding:0 1em;color:#222}
table{border-collapse:collapse;margin:1em 0}td,th{padding:.3em .7em;border-bottom:1px solid #ddd;text-align:left}
img{max-width:100%}h2{margin-top:2em}"""


def title(notebook: nbformat.NotebookNode) -> str:
    return notebook.cells[0].source.splitlines()[0].lstrip("# ")


def as_html(notebook: nbformat.NotebookNode, show_code: bool = True) -> bytes:
    from nbconvert import HTMLExporter  # a slow import, which a sweep's points never need

    notebook = deepcopy(notebook)
    for (
        cell
    ) in notebook.cells:  # a page gets passed on, so it shows no warnings and no folders of this machine
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.source = re.sub(r'"(?:/|[A-Za-z]:\\)[^"]*[/\\]', '"', cell.source)
    exporter = HTMLExporter(
        exclude_input=not show_code, exclude_output_prompt=True, require_js_url="", mermaid_js_url=""
    )
    exporter.log.setLevel("ERROR")
    return exporter.from_notebook_node(notebook, {"metadata": {"name": title(notebook)}})[0].encode()


def report_pages(notebook: nbformat.NotebookNode) -> dict[str, bytes]:
    return {
        "report.ipynb": nbformat.writes(notebook).encode(),
        "report.html": as_html(notebook, show_code=False),
    }


def read_claims(folder: Path) -> list[dict[str, str]]:
    with open(folder / "claims.csv", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def scoreboard(claims: dict[str, list[dict[str, str]]]) -> list[list[str]]:
    """Rows of counts, headed by their titles: each paper as stated, then with our repairs where it has any."""
    rows = [["Paper", "Reading", *COLOURS]]
    for paper, own in claims.items():
        readings = {"as stated": [claim["verdict"] for claim in own]}
        if any(claim["alternative_verdict"] for claim in own):
            readings["repaired or charitable"] = [
                claim["alternative_verdict"] or claim["verdict"] for claim in own
            ]
        for reading, verdicts in readings.items():
            rows.append([paper, reading, *(str(Counter(verdicts)[verdict]) for verdict in COLOURS)])
    return rows


def _table(rows: list[list[str]]) -> str:
    lines = [
        "".join(f"<{tag}>{cell}</{tag}>" for cell in row)
        for tag, row in zip(["th", *["td"] * len(rows)], rows)
    ]
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def _section(folder: Path, heading: str, claims: list[dict[str, str]]) -> str:
    def link(name: str, text: str) -> str:
        return f'<a href="{folder.name}/{quote(name)}">{escape(text)}</a>'

    name, files, figure = folder.name, manifest(folder), read_record(folder)["key_figure"]
    main = [f"{name}.ipynb", "runs.csv", "curves.csv", "claims.csv", RECORD]
    parts = [
        f'<h2 id="{name}">{escape(heading)}</h2>',
        f"<p><b>{link(f'{name}.html', 'Read the notebook')}</b> · {' · '.join(link(f, f) for f in main)}</p>",
        f'<img src="{name}/{quote(figure)}" alt="A key figure of {escape(heading)}">' if figure else "",
    ]
    rows = [["Claim", "The paper says", "As stated", "Repaired or charitable"]]
    for claim in claims:
        other = claim["alternative_verdict"]
        repaired = f"{badge(other)} {escape(claim['alternative_reading'])}" if other else ""
        rows.append(
            [
                f"<nobr>{escape(claim['claim'])}</nobr>",
                escape(claim["paper_says"]),
                badge(claim["verdict"]),
                repaired,
            ]
        )
    if claims:
        parts.append(_table(rows if any(row[3] for row in rows[1:]) else [row[:3] for row in rows]))
    for kind in ("figures", "tables"):
        links = " · ".join(link(f, f.split("/")[1]) for f in sorted(files) if f.startswith(f"{kind}/"))
        parts.append(f"<details><summary>All {kind}</summary>{links}</details>" if links else "")
    return "\n".join(parts)


def index(out: Path) -> bytes:
    """A page over every notebook that has results in `out`, from this run or an earlier one."""
    sections, claims = [], {}
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        folder = out / path.stem[3:]
        if (folder / RECORD).is_file() and (folder / f"{folder.name}.html").is_file():
            heading, own = title(nbformat.read(path, 4)), read_claims(folder)
            sections.append(_section(folder, heading, own))
            if own:
                claims[f'<a href="#{folder.name}">{escape(heading.split(":")[0])}</a>'] = own
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>swarmlib results</title><style>{STYLE}</style>'
        "<h1>swarmlib results</h1><p>Each verdict is computed from the runs, and judges our reconstruction of the "
        f"paper.</p>{_table(scoreboard(claims)) if claims else ''}{''.join(sections)}</html>"
    ).encode()
