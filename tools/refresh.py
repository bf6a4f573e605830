"""Re-execute committed notebooks, and rewrite figures/ and the verdicts quoted in them and in the README."""

import csv
import io
import re
import shutil
import sys
import time

import nbformat

from swarmlib.batch.executor import Executor
from swarmlib.batch.pages import scoreboard, title
from swarmlib.batch.reproduce import execute
from swarmlib.paths import ROOT
from swarmlib.protocol.notebooks import Notebook, papers, shipped
from swarmlib.protocol.results import VERDICTS

FIGURES = ROOT / "figures"


def between_markers(text: str, marker: str, content: str) -> str:
    start, end = f"<!-- {marker} -->", f"<!-- /{marker} -->"
    return re.sub(f"{start}.*{end}", lambda _: f"{start}\n\n{content}\n\n{end}", text, flags=re.DOTALL)


def markdown_table(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def verdict_table(claims: list[dict[str, str]]) -> str:
    """Which claims got which verdict, for the head of a notebook."""
    readings = {"As stated": {claim["claim"]: claim["verdict"] for claim in claims}}
    if any(claim["alternative_verdict"] for claim in claims):
        readings["Repaired, or read charitably"] = {
            c["claim"]: c["alternative_verdict"] or c["verdict"] for c in claims
        }
    rows = [[v, *(", ".join(c for c in own if own[c] == v) for own in readings.values())] for v in VERDICTS]
    return markdown_table([["Verdict", *readings], *(row for row in rows if any(row[1:]))])


def committed_claims(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO((FIGURES / name / "claims.csv").read_text(encoding="utf-8"))))


def readme_scoreboard() -> str:
    claims = {}
    for name in papers():
        if (FIGURES / name).is_dir():
            path = shipped()[name]
            claims[f"[{title(nbformat.read(path, 4)).split(':')[0]}](notebooks/{path.name})"] = (
                committed_claims(name)
            )
    return markdown_table(
        [row[:-1] for row in scoreboard(claims)]
    )  # at the full protocol, nothing is "not run"


def refresh(executor: Executor, name: str) -> None:
    notebook, files = execute(executor, Notebook(name), {})
    shutil.rmtree(FIGURES / name, ignore_errors=True)
    (FIGURES / name).mkdir(parents=True)
    for path, content in files.items():
        if path.endswith(".png") or (path == "claims.csv" and name in papers()):
            (FIGURES / name / path.removeprefix("figures/")).write_bytes(content)
    notebook.cells = [
        cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", [])
    ]
    for count, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
        for part in [cell, *(output for output in cell.outputs if "execution_count" in output)]:
            part.execution_count = count
    if name in papers():
        head = notebook.cells[0]
        head.source = between_markers(head.source, "verdicts", verdict_table(committed_claims(name)))
    nbformat.write(notebook, shipped()[name])


if __name__ == "__main__":
    with Executor() as executor:
        for name in sys.argv[1:] or shipped():
            start = time.perf_counter()
            refresh(executor, name)
            print(f"{name}: {time.perf_counter() - start:.0f} s", flush=True)
    readme = ROOT / "README.md"
    text = between_markers(readme.read_text(encoding="utf-8"), "scoreboard", readme_scoreboard())
    readme.write_text(text, encoding="utf-8")
