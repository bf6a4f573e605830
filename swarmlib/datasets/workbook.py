"""What a user sees of a workbook."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from .cells import Cells, Row, filled
from .numbers import as_text

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MOST_EMPTY = 2_000_000  # cells within a sheet's outline, beyond ten for each filled one


@dataclass
class Outline:
    """What calamine cannot tell of an xlsx sheet, or only once it has made room for every empty cell."""

    count: int = 0  # of filled cells
    lowest: tuple[int, str] = (0, "")  # the last row that has one, and its name
    widest: tuple[int, str] = (0, "")
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)

    def add(self, xml: bytes) -> None:
        for tag, attributes in re.findall(rb"<(?:\w+:)?(row|col)( [^>]*\bhidden=[\"'](?:1|true)[^>]*)", xml):
            given = {name: int(value) for name, value in re.findall(rb" (r|min|max)=[\"'](\d+)", attributes)}
            if tag == b"row":
                self.hidden_rows.add(given.get(b"r", 0))
            else:
                self.hidden_columns.update(range(given[b"min"], min(given[b"max"], 2**14) + 1))
        self.count += xml.count(b"</c>") + xml.count(b":c>")
        for letters, row in dict(re.findall(rb'c r="([A-Z]+)(\d+)"[^>/]*><[^/]', xml)).items():
            column = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
            name = (letters + row).decode()
            self.lowest, self.widest = max(self.lowest, (int(row), name)), max(self.widest, (column, name))


def _outline(path: Path, sheet: str) -> Outline:
    outline = Outline()
    with zipfile.ZipFile(path) as archive:
        book, links = (
            ElementTree.parse(archive.open(f"xl/{n}")) for n in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        entry = next(e for e in book.iterfind(".//{*}sheet") if e.get("name") == sheet)
        key = next(value for name, value in entry.items() if name.endswith("}id"))
        target = next(e.attrib["Target"] for e in links.getroot() if e.get("Id") == key)
        with archive.open(posixpath.normpath(posixpath.join("xl", target)).lstrip("/")) as part:
            rest = b""
            while piece := part.read(2**22):
                whole, end, rest = (rest + piece).rpartition(b"row>")
                outline.add(whole + end)
    return outline


class Sheet(Cells):
    def __init__(self, path: Path, wanted: str | int | None) -> None:
        try:
            with CalamineWorkbook.from_path(str(path)) as book:
                self._read(book, path, wanted)
        except (CalamineError, zipfile.BadZipFile, KeyError, ElementTree.ParseError) as error:
            raise ValueError(
                f"{path.name} cannot be read as a workbook: {error}. If it is text, name it .csv."
            ) from error

    def _read(self, book: Any, path: Path, wanted: str | int | None) -> None:
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        names = visible if wanted is None else [_find_sheet(wanted, [s.name for s in sheets], visible)]
        if not names:
            raise ValueError(f"{path.name} has no visible sheet.")
        suffix, outlines = path.suffix.lower(), dict[str, Outline]()
        for name in names:
            if suffix in (".xlsx", ".xlsm"):
                outlines[name] = _outline(path, name)
            else:
                rows = book.get_sheet_by_name(name, load_merged_cells=False).iter_rows() if names[1:] else []
                outlines[name] = Outline(sum(cell != "" for row in rows for cell in row))
        outline = outlines[name := max(names, key=lambda name: outlines[name].count)]
        if outline.lowest[0] * outline.widest[0] > MOST_EMPTY + 10 * outline.count:
            far = " and ".join(dict.fromkeys([outline.lowest[1], outline.widest[1]]))
            raise ValueError(
                f"The sheet {name!r} is nearly empty, but reaches out to {far}. Delete the stray cell."
            )
        sheet = book.get_sheet_by_name(name, load_merged_cells=suffix != ".ods")
        grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for (top, left), (bottom, right) in sheet.merged_cell_ranges if suffix != ".ods" else ():
            for row in grid[top : bottom + 1] if left < len(grid[0] if grid else ()) else ():
                row[left : right + 1] = [grid[top][left]] * len(row[left : right + 1])
        shown = [j for j in range(len(grid[0]) if grid else 0) if j + 1 not in outline.hidden_columns]
        numbers = [number for number in range(1, len(grid) + 1) if number not in outline.hidden_rows]
        self.kept = list(filled(numbers, ([_cell(grid[number - 1][j]) for j in shown] for number in numbers)))
        self.notes = [
            f"Read as the sheet {name!r}" + (f", the fullest of {len(names)}." if names[1:] else ".")
        ]
        hidden = {"row": len(grid) - len(numbers), "column": len(grid[0]) - len(shown) if grid else 0}
        self.notes += [f"Left out {count} hidden {kind}(s)." for kind, count in hidden.items() if count]

    def rows(self) -> Iterator[Row]:
        return iter(self.kept)


def _cell(cell: Any) -> str | float:
    if type(cell) in (float, int, str):
        return cell
    return cell.value if isinstance(cell, CellError) else as_text(cell)


def _find_sheet(wanted: str | int, names: list[str], visible: list[str]) -> str:
    """By name, which may be a hidden one's, or by position among the visible."""
    for name in names:
        if name.strip().casefold() == str(wanted).strip().casefold():
            return name
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(visible):
        return visible[int(wanted) - 1]
    raise ValueError(f"There is no sheet {wanted!r}. The workbook shows {', '.join(map(repr, visible))}.")
