"""A file's cells, as text. The encoding, the dialect and Excel's formats are left to libraries."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

import chardet
import clevercsv
from python_calamine import CalamineError, CalamineWorkbook

from ..protocol.sources import MAX_FILE_BYTES

EXCEL = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_EXCEL_BYTES = MAX_FILE_BYTES // 2  # they are compressed
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030"]  # what Excel writes, West and China
SEPARATORS = [",", ";", "\t", "|", " "]


@dataclass
class Cells:
    """The rows that are not blank, without their trailing empty cells, and their row numbers in the file."""

    rows: list[list[str]]
    numbers: list[int]
    widths: list[int]  # with the trailing empty cells
    separator: str | None  # None for Excel
    origin: str


def read_cells(path: Path) -> Cells:
    is_excel = path.suffix.lower() in EXCEL
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    if path.stat().st_size > (limit := MAX_EXCEL_BYTES if is_excel else MAX_FILE_BYTES):
        raise ValueError(f"{path.name} is past the limit of {limit // 10**6} MB.")
    try:
        rows, separator, origin = _excel(path) if is_excel else _text(path)
    except (CalamineError, csv.Error, UnicodeDecodeError) as error:
        raise ValueError(f"{path.name} cannot be read as a table: {error}.") from error
    cells = Cells([], [], [], separator, origin)
    for number, raw in enumerate(rows, 1):
        row = list(map(str.strip, raw))
        while row and not row[-1]:
            row.pop()
        if row:
            cells.rows.append(row)
            cells.numbers.append(number)
            cells.widths.append(len(raw))
    if not cells.rows:
        raise ValueError(f"{path.name} is empty.")
    return cells


def _excel(path: Path) -> tuple[list[list[str]], None, str]:
    with CalamineWorkbook.from_path(str(path)) as book:
        sheet = max(
            (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names),
            key=lambda s: s.height * s.width,
        )
        rows = sheet.to_python(skip_empty_area=False)
        origin = f"the sheet {sheet.name!r}" + (
            f", the largest of {len(book.sheet_names)}" if book.sheet_names[1:] else ""
        )
    texts = [[repr(c).removesuffix(".0") if isinstance(c, float) else str(c) for c in row] for row in rows]
    return texts, None, origin


def _text(path: Path) -> tuple[list[list[str]], str, str]:
    raw = path.read_bytes()
    telling = b"\n".join(line for line in raw.splitlines() if not line.isascii())  # digits say nothing of it
    encoding = chardet.detect(telling, include_encodings=ENCODINGS)["encoding"]
    if encoding is None or "\0" in (text := raw.decode(encoding)):
        raise ValueError(f"{path.name} is not a text table or an Excel file. Save it as CSV UTF-8.")
    lines = list(io.StringIO(text, newline=None))
    filled = [line.strip(" \n") for line in lines[:400] if line.strip()][:100]
    sample = re.sub(" +", " ", "\n".join(filled[len(filled) // 3 :]))  # below any title
    sample = re.sub(r" ?([,;\t|]) ?| ?[$€£¥%]", r"\1", sample)  # these only confuse the detector
    dialect = clevercsv.Detector().detect(sample, delimiters=SEPARATORS) if sample else None
    separator = dialect.delimiter if dialect and dialect.delimiter else "\x1f"  # one column has none
    if separator == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    if len(rows) < len(lines):  # cells span lines, which a stray quotation mark also brings about
        try:
            list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            row = next(i for i, cells in enumerate(rows, 1) if any("\n" in cell for cell in cells))
            raise ValueError(
                f"From row {row} on, {path.name} has a quotation mark that is never closed."
            ) from None
    names = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
    origin = f"text separated by {names[separator]}" if separator in names else "one column of text"
    return rows, separator, origin
