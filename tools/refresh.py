"""Re-execute committed notebooks, and rewrite figures/, their protocols and the verdicts that texts quote."""

import json
import shutil
import sys
import time
from collections import Counter

import nbformat

from swarmlib.batch.executor import Executor
from swarmlib.batch.pages import parse_claims, title
from swarmlib.batch.reproduce import execute
from swarmlib.paths import ROOT
from swarmlib.protocol.notebooks import Notebook, marked, papers, shipped, tagged
from swarmlib.protocol.published import PUBLISHED, code_digest
from swarmlib.protocol.readings import STANDINGS, by_standing, caveat, standings
from swarmlib.protocol.results import RECORD, VERDICTS, as_json

FIGURES = ROOT / "figures"
STAR = "A star marks a claim that fails as a whole, but holds in part."


def between_markers(text: str, marker: str, content: str) -> str:
    return marked(marker).sub(lambda _: f"<!-- {marker} -->\n\n{content}\n\n<!-- /{marker} -->", text)


def markdown_table(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def head_tables(name: str) -> str:
    """What survives the readings. That is true of any run, so it may stand in the notebook's text."""
    rows = [
        [heading.capitalize(), claims_cell(claims)] for heading, claims in by_standing(name).items() if claims
    ]
    tables = [markdown_table([["Over our sample of readings", "Claims"], *rows])] if rows else []
    star = [STAR] * ("*" in str(rows))
    return "\n\n".join(filter(None, [*tables, *star, caveat(name)]))


def claims_cell(claims: list[str]) -> str:
    return ", ".join(claims).replace("*", r"\*")


def committed_claims(name: str) -> list[dict[str, str]]:
    return parse_claims((FIGURES / name / "claims.csv").read_bytes())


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
    """Each paper as stated, then with our repairs where it has any."""
    shown = VERDICTS[:4]  # the others arise only in short runs
    rows = [["Paper", "Reading", *shown]]
    for name, link in links("../notebooks").items():
        claims = committed_claims(name)
        readings = {"as stated": Counter(claim["verdict"] for claim in claims)}
        if any(claim["alternative_verdict"] for claim in claims):
            readings["repaired"] = Counter(c["alternative_verdict"] or c["verdict"] for c in claims)
        rows += [[link, reading, *(str(counts[v]) for v in shown)] for reading, counts in readings.items()]
    return markdown_table(rows)


def protocols() -> bytes:
    """Of the notebooks that state findings in their text."""
    own = [notebook for notebook in map(Notebook, shipped()) if b"<!-- findings -->" in notebook.content]
    return as_json({n.name: {"code": code_digest(n.code), "parameters": n.parameters.defaults} for n in own})


BLOCKS = [
    (ROOT / "README.md", "scoreboard", readme_scoreboard),
    (ROOT / "README.md", "limit", main_limit),
    (ROOT / "docs" / "verdicts.md", "scoreboard", single_verdicts),
]


def refresh(executor: Executor, name: str) -> None:
    notebook, files = execute(executor, Notebook(name), {})
    shutil.rmtree(FIGURES / name, ignore_errors=True)
    record = json.loads(files[RECORD])
    files[RECORD] = as_json(
        {key: record[key] for key in ("notebook", "parameters", "departures", "key_figure")}
    )
    for path, content in files.items():  # what the site offers
        kept = (
            path.endswith(".png")
            or path.startswith("tables/")
            or path in (RECORD, "clusters.csv", "tables.tex")
        )
        if kept or (path == "claims.csv" and name in papers()):
            (target := FIGURES / name / path.removeprefix("figures/")).parent.mkdir(
                parents=True, exist_ok=True
            )
            target.write_bytes(content)
    notebook.cells = [cell for cell in notebook.cells if not tagged(cell, "injected-parameters")]
    for cell in notebook.cells:
        if tagged(cell, "solution"):  # JupyterLab shows these folded
            cell.metadata["jupyter"] = {"source_hidden": True, "outputs_hidden": cell.cell_type == "code"}
    for count, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
        for part in [cell, *(output for output in cell.outputs if "execution_count" in output)]:
            part.execution_count = count
    if name in papers():
        head = notebook.cells[0]
        head.source = between_markers(head.source, "verdicts", head_tables(name))
    nbformat.write(notebook, shipped()[name])


if __name__ == "__main__":
    PUBLISHED.write_bytes(protocols())
    with Executor() as executor:
        for name in sys.argv[1:] or shipped():
            start = time.perf_counter()
            refresh(executor, name)
            print(f"{name}: {time.perf_counter() - start:.0f} s", flush=True)
    for page, marker, block in BLOCKS:
        page.write_text(between_markers(page.read_text("utf-8"), marker, block()), "utf-8")
