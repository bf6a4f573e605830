"""Running the installed commands as a user would."""

import subprocess
import sysconfig
from pathlib import Path

import nbformat

from swarmlib.protocol.notebooks import Notebook

BIN = Path(sysconfig.get_path("scripts"))


def command(program, *arguments):
    """Arguments given as one text are split at spaces; paths and lists stay as they are."""
    pieces = [a.split() if isinstance(a, str) else a if isinstance(a, list) else [a] for a in arguments]
    return [str(BIN / program), *(str(word) for piece in pieces for word in piece)]


def run(program, *arguments, ok=True, **options):
    done = subprocess.run(
        command(program, *arguments),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=600,
        **options,
    )
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done.stdout + done.stderr


def refused(*arguments):
    """The one line with which swarmlib refuses."""
    output = run("swarmlib", *arguments, ok=False)
    assert len(output.splitlines()) == 1, output
    return output


def copy_of(name, path, edit):
    """A user's copy of one of our notebooks. `edit` maps each code cell's source to a new one."""
    notebook = nbformat.read(Notebook(name).path, 4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source = edit(cell.source)
    nbformat.write(notebook, path)
    return path
