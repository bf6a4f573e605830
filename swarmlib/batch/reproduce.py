"""`swarmlib reproduce`: run notebooks into a results folder each, and write the index."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import nbformat
from tqdm import tqdm

from ..parameters import check_names, declared, resolve
from ..paths import BUNDLED, notebook_path
from ..results import check_free, check_kind, check_results_folder, write_folder
from .kernel import Kernel, NotebookError
from .pages import as_html, index


def settings_for(name: str, given: dict[str, Any]) -> dict[str, Any]:
    """Checked parameters for a kernel that runs in another folder."""
    if "output_dir" in given:
        raise ValueError("output_dir is set by --out.")
    defaults = declared(name)
    settings = resolve(defaults, given)
    if "datasets" in settings:
        named = (*BUNDLED, *defaults["datasets"])
        settings["datasets"] = [d if d in named else absolute(d) for d in settings["datasets"]]
    return settings


def absolute(path: str | Path) -> str:
    return os.path.abspath(os.path.expanduser(path))


def execute(
    kernel: Kernel, name: str, settings: dict[str, Any]
) -> tuple[nbformat.NotebookNode, dict[str, bytes]]:
    """Run one notebook under a progress bar."""
    source = notebook_path(name).read_bytes()
    cells = 1 + sum(cell["cell_type"] == "code" for cell in json.loads(source)["cells"])
    layout = "{desc}: {bar:30} {n}/{total} cells, {elapsed}"
    with tqdm(desc=name, total=cells, bar_format=layout, disable=None) as bar:
        return kernel.run(source, settings, on_cell=lambda **_: bar.update())


def reproduce(names: Sequence[str], given: dict[str, Any], out: Path) -> Iterator[tuple[str, str | None]]:
    """Yield each notebook's name as it ends, with its error if it failed. A parameter goes to those that have it."""
    known = {name: declared(name) for name in names}
    check_names(given, {key for defaults in known.values() for key in defaults})
    plans = {name: settings_for(name, {k: v for k, v in given.items() if k in known[name]}) for name in names}
    check_kind(out, "reproduce")
    check_free(out, ["index.html"])
    for name in names:
        check_results_folder(out / name, name, f"{name}.ipynb", f"{name}.html")
    with Kernel() as kernel:
        for name, settings in plans.items():
            try:
                notebook, files = execute(kernel, name, settings)
            except NotebookError as error:
                yield name, str(error)
                continue
            files |= {f"{name}.ipynb": nbformat.writes(notebook).encode(), f"{name}.html": as_html(notebook)}
            write_folder(out / name, files)
            write_folder(out, {"index.html": index(out)}, keep_others=True)
            yield name, None
