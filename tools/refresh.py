"""Re-execute committed notebooks, and rewrite figures/ and the verdicts quoted in them and in the docs."""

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
from swarmlib.protocol.readings import STANDINGS, by_standing, caveat, standings
from swarmlib.protocol.results import VERDICTS

FIGURES = ROOT / "figures"
STAR = "A star marks a claim that fails as a whole, but holds in part."


def between_markers(text: str, marker: str, content: str) -> str:
    start, end = f"<!-- {marker} -->", f"<!-- /{marker} -->"
    return re.sub(f"{start}.*{end}", lambda _: f"{start}\n\n{content}\n\n{end}", text, flags=re.DOTALL)


def markdown_table(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def verdict_table(claims: list[dict[str, str]]) -> str:
    """Which claims got which verdict, for the head of a notebook."""
    readings = {"Our default reading": {claim["claim"]: claim["verdict"] for claim in claims}}
    if any(claim["alternative_verdict"] for claim in claims):
        readings["With our repairs"] = {c["claim"]: c["alternative_verdict"] or c["verdict"] for c in claims}
    rows = [[v, *(", ".join(c for c in own if own[c] == v) for own in readings.values())] for v in VERDICTS]
    return markdown_table([["Verdict", *readings], *(row for row in rows if any(row[1:]))])


def head_tables(name: str) -> str:
    """What survives the readings, and then the verdicts of this run."""
    rows = [
        [heading.capitalize(), claims_cell(claims)] for heading, claims in by_standing(name).items() if claims
    ]
    tables = [markdown_table([["Over our sample of readings", "Claims"], *rows])] if rows else []
    star = [STAR] * ("*" in str(rows))
    return "\n\n".join(filter(None, [*tables, *star, caveat(name), verdict_table(committed_claims(name))]))


def claims_cell(claims: list[str]) -> str:
    return ", ".join(claims).replace("*", r"\*")


def committed_claims(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO((FIGURES / name / "claims.csv").read_text(encoding="utf-8"))))


def links(folder: str) -> dict[str, str]:
    paths = {name: shipped()[name] for name in papers() if (FIGURES / name).is_dir()}
    return {n: f"[{title(nbformat.read(p, 4)).split(':')[0]}]({folder}/{p.name})" for n, p in paths.items()}


def readme_scoreboard() -> str:
    groups = {link: by_standing(name) for name, link in links("notebooks").items()}
    rows = [[link, *map(claims_cell, own.values())] for link, own in groups.items()]
    totals = [f"**{sum(len(own[heading]) for own in groups.values())}**" for heading in STANDINGS]
    table = markdown_table([["Paper", *map(str.capitalize, STANDINGS)], ["**All**", *totals], *rows])
    return "\n\n".join([f"{table}\n\n{STAR}", *filter(None, map(caveat, papers()))])


def main_limit() -> str:
    pairs = [
        (c["verdict"], s)
        for n in links("")
        for c in committed_claims(n)
        if (s := standings(n).get(c["claim"]))
    ]
    settled = sum(standing.name in STANDINGS[:2] for _, standing in pairs)
    other = sum(1 - standing.share(verdict) for verdict, standing in pairs) / len(pairs)
    return (
        f"Only **{settled} of the {len(pairs)} claims** hold or fail under nearly every reading. A sampled reading "
        f"gives another verdict than our default one {other:.0%} of the time."
    )


def single_verdicts() -> str:
    claims = {link: committed_claims(name) for name, link in links("../notebooks").items()}
    return markdown_table([row[:-2] for row in scoreboard(claims)])  # the last two arise only in short runs


BLOCKS = [
    (ROOT / "README.md", "scoreboard", readme_scoreboard),
    (ROOT / "README.md", "limit", main_limit),
    (ROOT / "docs" / "verdicts.md", "scoreboard", single_verdicts),
]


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
        head.source = between_markers(head.source, "verdicts", head_tables(name))
    nbformat.write(notebook, shipped()[name])


if __name__ == "__main__":
    with Executor() as executor:
        for name in sys.argv[1:] or shipped():
            start = time.perf_counter()
            refresh(executor, name)
            print(f"{name}: {time.perf_counter() - start:.0f} s", flush=True)
    for page, marker, block in BLOCKS:
        page.write_text(between_markers(page.read_text("utf-8"), marker, block()), "utf-8")
