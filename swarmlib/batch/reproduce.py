"""`swarmlib reproduce`: run notebooks into a results folder each, and write the index."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import nbformat
from tqdm import tqdm

from ..protocol.notebooks import Notebook
from ..protocol.parameters import check_names
from ..protocol.results import check_free, check_kind, check_results_folder, manifest
from .executor import Executor, NotebookError
from .index import publish, write_index


def execute(
    executor: Executor, notebook: Notebook, settings: dict[str, Any]
) -> tuple[nbformat.NotebookNode, dict[str, bytes]]:
    """Run one notebook under a progress bar."""
    layout = "{desc}: {bar:30} {n}/{total} cells, {elapsed}"
    with tqdm(desc=notebook.name, total=1 + len(notebook.code), bar_format=layout, disable=None) as bar:
        return executor.run(notebook, settings, on_cell=lambda **_: bar.update())


def reproduce(names: Sequence[str], given: dict[str, Any], out: Path) -> Iterator[tuple[str, str | None]]:
    """Yield each notebook's name as it ends, with its error if it failed. A parameter goes to those that have it."""
    notebooks, plans = [Notebook(name) for name in dict.fromkeys(names)], {}
    declared = [key for key in given if not any(n.parameters.takes(key) for n in notebooks)]
    check_names(declared, {key for notebook in notebooks for key in notebook.parameters.rules})
    if "output_dir" in given:
        raise ValueError("output_dir is set by --out.")
    for notebook in notebooks:
        if notebook.name in plans:
            raise ValueError(
                f"Two notebooks are named {notebook.name}, so their results would mix. Rename one."
            )
        offered = notebook.parameters
        own = {key: value for key, value in given.items() if offered.takes(key)}
        plans[notebook.name] = notebook, offered.anchored(offered.resolve(notebook.own_files | own))
    check_kind(out, "reproduce")
    check_free(out, ["index.html"])
    for name in plans:
        check_results_folder(out / name, name, f"{name}.ipynb", f"{name}.html", *manifest(out / name))
    with Executor() as executor:
        for name, plan in plans.items():
            try:
                executed, files = execute(executor, *plan)
            except NotebookError as error:
                yield name, str(error)
                continue
            publish(out, name, executed, files)
            write_index(out)
            yield name, None
