"""A folder of notebooks' results, under one index."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat

from ..protocol.markup import render
from ..protocol.notebooks import shipped
from ..protocol.published import departures
from ..protocol.readings import STANDINGS, by_standing, caveat, standings
from ..protocol.results import RECORD, manifest, read_record, write_folder
from .markdown import Renderer
from .pages import as_html, data_files, downloads, parse_claims, title


def publish(
    out: Path,
    name: str,
    notebook: nbformat.NotebookNode,
    files: dict[str, bytes],
    coming: Collection[str] = (),
) -> None:
    """Write a notebook's results with their page. That may link to the pages in `out`, and to those `coming`."""
    files = files | {f"{name}.ipynb": nbformat.writes(notebook).encode()}
    page = as_html(notebook, files, neighbours={name, *_present(out), *coming})
    write_folder(out / name, files | {f"{name}.html": page})


def write_index(out: Path) -> None:
    """A page over every notebook that has results in `out`, from this run or an earlier one."""
    pages = [_entry(out / name) for name in _present(out)]
    read, judged = ([page for page in pages if page[key]] for key in ("standings", "claims"))
    contents = [(2, "what-we-found", "What we found")] * bool(read)
    contents += [(2, "the-words", "The words that we use")] * bool(judged)
    contents += [(2, page["name"], page["short"]) for page in pages]
    groups = {"pages": pages, "read": read, "judged": judged, "headings": STANDINGS}
    page = render("index", title="Swarm clustering, put to the test", contents=contents, **groups)
    write_folder(out, {"index.html": page.encode()}, keep_others=True)


def _present(out: Path) -> list[str]:
    names = dict.fromkeys([*shipped(), *sorted(path.name for path in out.glob("*"))])
    return [n for n in names if all((out / n / f).is_file() for f in (RECORD, f"{n}.html", f"{n}.ipynb"))]


def _entry(folder: Path) -> dict[str, Any]:
    name, record = folder.name, read_record(folder)
    files = [file for file in manifest(folder) if (folder / file).is_file()]
    notebook = nbformat.reads((folder / f"{name}.ipynb").read_text("utf-8"), 4)
    ids = set(re.findall(r' id="([^"]*)"', (folder / f"{name}.html").read_text("utf-8")))
    heading = (
        title(notebook) if name in shipped() else f"{name}: {title(notebook)}"
    )  # a copy is not the paper
    earlier = [*departures(name, record.get("parameters", {})), "it was made by an earlier release"]
    # The head's paragraphs that open in bold are its findings. An earlier release left ours in any run's head.
    head = [cell.source for cell in notebook.cells[:2] if cell.cell_type == "markdown"]
    paragraphs = "\n\n".join(head).split("\n\n")[1:] if "departures" in record else []
    summary = [p for p in paragraphs if p.startswith("**")] or [p for p in paragraphs if p[:1].isalpha()][:1]
    return {
        "name": name,
        "title": heading,
        "short": heading.split(":")[0],
        "departures": record.get("departures", earlier),
        "summary": Renderer().markdown("\n\n".join(summary)),
        "link": lambda id: quote(f"{name}/{name}.html") + f"#{quote(id)}" * (id in ids),
        "data": data_files(files),
        "figure": _key_figure(notebook, record["key_figure"], files),
        "claims": parse_claims((folder / "claims.csv").read_bytes()) if "claims.csv" in files else [],
        "standings": standings(name),
        "by_standing": by_standing(name),
        "caveat": caveat(name),
    }


def _key_figure(notebook: nbformat.NotebookNode, file: str | None, files: list[str]) -> dict[str, Any] | None:
    if file is None or file not in files:
        return None
    stem, outputs = file.rpartition(".")[0], [o for cell in notebook.cells for o in cell.get("outputs", [])]
    exhibits = [output.get("metadata", {}).get("exhibit", {}) for output in outputs]
    unknown = {
        "id": "",
        "label": "A figure from it",
        "caption": "",
        "alt": f"A figure from {title(notebook)}",
    }
    found = next((exhibit for exhibit in exhibits if exhibit.get("stem") == stem), unknown)
    return {**found, "file": file, "files": downloads(stem, files)}
