"""An executed notebook as a page to read: with contents, folded code, and captions that offer downloads."""

import base64
import csv
import io
import json
import re
from collections.abc import Collection, Iterator, Mapping
from html import escape
from itertools import groupby
from typing import Any
from urllib.parse import unquote

import nbformat
from nbconvert.filters import strip_ansi
from pygments.formatters import HtmlFormatter

from ..protocol.markup import render
from ..protocol.notebooks import marked, shipped, tagged
from ..protocol.readings import caveat, standings
from ..protocol.results import RECORD
from .markdown import Renderer, unbroken

Block = dict[str, Any]  # one piece of a page, as its template shows it
CODE_STYLE = HtmlFormatter(style="friendly").get_token_style_defs(".highlight")


def title(notebook: nbformat.NotebookNode) -> str:
    return notebook.cells[0].source.partition("\n")[0].lstrip("# ")


def parse_claims(content: bytes) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(content.decode(), newline="")))


def downloads(stem: str, files: Collection[str]) -> list[str]:
    return [file for kind in ("png", "svg", "pdf", "csv", "tex") if (file := f"{stem}.{kind}") in files]


def data_files(files: Collection[str]) -> list[str]:
    return sorted(file for file in files if "/" not in file and not file.endswith(".html"))


def report_pages(notebook: nbformat.NotebookNode, files: dict[str, bytes]) -> dict[str, bytes]:
    """The files, with a page that shows no code and belongs to no index."""
    files = files | {"report.ipynb": nbformat.writes(notebook).encode()}
    return files | {"report.html": as_html(notebook, files, show_code=False)}


def as_html(
    notebook: nbformat.NotebookNode,
    files: Mapping[str, bytes],
    neighbours: Collection[str] = (),
    show_code: bool = True,
) -> bytes:
    """`files` lie beside the page. `neighbours` name the notebooks that share an index with it."""
    pages = {path.name: f"../{name}/{name}.html" for name, path in shipped().items() if name in neighbours}
    renderer = Renderer(lambda url: url if unquote(url) in files else pages.get(url))
    record, claims = json.loads(files.get(RECORD, b"{}")), parse_claims(files.get("claims.csv", b""))
    blocks: list[Block] = []
    for solution, cells in groupby(notebook.cells, lambda cell: tagged(cell, "solution")):
        own = [block for cell in cells for block in _blocks(cell, renderer, files, show_code)]
        blocks += [{"kind": "solution", "title": "Solution", "parts": own}] if solution else own
    return render(
        "page",
        title=title(notebook),
        home="../index.html" if neighbours else None,
        contents=renderer.contents,
        code_style="\n".join(CODE_STYLE),
        blocks=list(_joined(blocks)),
        claims=claims,
        standings=standings(record.get("notebook", "")),
        caveat=caveat(record.get("notebook", "")),
        departures=record.get("departures"),
        data=data_files(files),
    ).encode()


def _blocks(cell: Any, renderer: Renderer, files: Collection[str], show_code: bool) -> Iterator[Block]:
    if cell.cell_type == "markdown":
        source = cell.source.removeprefix("**Solution.**") if tagged(cell, "solution") else cell.source
        for number, part in enumerate(marked("verdicts").split(source)):  # this run's, with links
            yield from [{"kind": "verdicts"}] * (number > 0)
            yield {"kind": "text", "html": renderer.markdown(part, cell.get("attachments"))}
    if cell.cell_type != "code":
        return
    if show_code and cell.source.strip():
        source = cell.source  # a page gets passed on, so it shows no local folders and no warnings
        if tagged(cell, "injected-parameters"):
            source = re.sub(r'"(?:/|[A-Za-z]:\\)[^"]*[/\\]', '"', source)
        code = {"kind": "text", "html": renderer.block_code(source, "python")}
        heading = "Settings" if tagged(cell, "parameters") else "Code"
        yield (
            code if tagged(cell, "shown", "solution") else {"kind": "code", "title": heading, "parts": [code]}
        )
    for output in cell.outputs:
        metadata = output.get("metadata", {})
        if output.get("name") == "stderr" or metadata.get("repeated"):
            continue
        block = {"kind": "text", "html": _output(output, renderer)}
        if exhibit := metadata.get("exhibit"):
            block |= exhibit | {"kind": "exhibit", "files": downloads(exhibit["stem"], files)}
            block["is_table"] = exhibit["stem"].startswith("tables/")
        yield block


def _joined(blocks: list[Block]) -> Iterator[Block]:
    """Code cells with nothing between them make one fold."""
    for is_code, run in groupby(blocks, lambda block: block["kind"] == "code"):
        own = list(run)
        yield from (
            [own[0] | {"parts": [part for block in own for part in block["parts"]]}] if is_code else own
        )


def _with_kinds_of_cell(html: str) -> str:
    """The style sets a column with words in it to the left, and lets a long cell wrap."""
    html = re.sub("<(td(?=>[^<]{36})|th(?=>[^<]{14}))", r'<\1 class="long"', html)
    return re.sub(r"<td(?=>(?!inf)[^\W\d]{2})", '<td class="words"', html)


def _output(output: Any, renderer: Renderer) -> str:
    data, exhibit = output.get("data", {}), output.get("metadata", {}).get("exhibit", {})
    if html := data.get("text/html"):
        if html.startswith('<div class="tex2jax_ignore'):  # ours, so it has no scripts to spoil
            html = unbroken(_with_kinds_of_cell(html))
        return f'<div class="scroll">{html}</div>' if "<table" in html or "<script" in html else html
    if markdown := data.get("text/markdown") or data.get("text/latex"):
        return renderer.markdown(markdown)
    for kind in filter(data.__contains__, ("image/svg+xml", "image/png", "image/jpeg", "image/gif")):
        content = base64.b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind].strip()
        alt = escape(exhibit.get("alt") or data.get("text/plain", "A picture"))
        return f'<img src="data:{kind};base64,{content}" alt="{alt}">'
    return f"<pre>{escape(strip_ansi(output.get('text') or data.get('text/plain', '')))}</pre>"
