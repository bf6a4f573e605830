"""`swarmlib handout`: notebooks for a class, without their solutions, and the teacher's copies."""

import re
from collections.abc import Sequence
from pathlib import Path

import nbformat

from ..protocol.notebooks import Notebook, tagged
from ..protocol.results import check_kind, write_folder

LINK = re.compile(r"\[([^][]+)\]\(([\w-]+\.ipynb)\)")  # to another notebook


def handout(names: Sequence[str], out: Path) -> list[Path]:
    files, sources = {}, [Notebook(name) for name in names]
    present = {path.name for path in [*out.glob("*.ipynb"), *(source.path for source in sources)]}
    for source in sources:
        student, teacher = (nbformat.reads(source.content.decode(), 4) for _ in range(2))
        if not any(tagged(cell, "solution") for cell in teacher.cells):
            raise ValueError(f"{source.name} has no exercises. The lesson and the papers' notebooks do.")
        student.cells = [own for cell in student.cells for own in _for_student(cell)]
        for cell in teacher.cells + student.cells:
            cell.metadata.pop("jupyter", None)  # which folds the solutions
            cell.source = LINK.sub(lambda link: link[0] if link[2] in present else link[1], cell.source)
        files[source.path.name] = nbformat.writes(student).encode()
        files[f"{source.path.stem}_teacher.ipynb"] = nbformat.writes(teacher).encode()
    check_kind(out, "a handout")
    write_folder(out, files, keep_others=True)
    return [out / file for file in files]


def _for_student(cell: nbformat.NotebookNode) -> list[nbformat.NotebookNode]:
    if cell.cell_type == "code":
        cell.outputs, cell.execution_count = [], None
    if tagged(cell, "solution"):
        return []
    return [cell, nbformat.v4.new_code_cell(id=f"{cell.id}-yours")] if tagged(cell, "exercise") else [cell]
