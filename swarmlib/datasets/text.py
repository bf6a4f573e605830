"""A table in a text file. chardet decodes it, the csv module shows its rows, and pandas reads their bulk."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import Any

import chardet
import pandas as pd

from .cells import Cells, Row, filled
from .numbers import SIGNS, is_number

# What Excel and R write around the world. With no list, chardet misreads short Western files.
ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "gb18030",
    "cp932",
    "cp949",
    *(f"cp{n}" for n in range(1250, 1259)),
]
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
NONE = "\x1f"  # the separator of a single column
HEADER = 0.6  # a header that fits a separator speaks for it more than half of the digits would
SAMPLE = 20_000  # characters, in whole lines


class Text(Cells):
    separator: str

    def __init__(self, path: Path, separator: str | None, encoding: str | None) -> None:
        self.name, self.raw = path.name, path.read_bytes()
        self.path: Path | None = path  # while the file holds the same as `raw`
        lines = () if self.raw.isascii() else io.BytesIO(self.raw)
        telling = b"".join(islice((line for line in lines if not line.isascii()), 5000))  # digits say nothing
        self.encoding = encoding or chardet.detect(telling, include_encodings=ENCODINGS)["encoding"]
        file = self.open()
        sample = file.readlines(SAMPLE) + list(islice(file, 20))
        if "\0" in "".join(sample):
            raise ValueError(f"{self.name} is not a text table or an Excel file. Save it as CSV UTF-8.")
        candidates = [*SEPARATORS.values(), NONE]
        self.separator = _named(separator) if separator else max(candidates, key=lambda s: _fit(sample, s))
        self.padded = _is_padded(sample, self.separator)
        words = {sign: f"{word}s" for word, sign in SEPARATORS.items()}.get(
            self.separator, repr(self.separator)
        )
        form = "one column of text" if self.separator == NONE else f"text separated by {words}"
        self.notes = [f"Read as {form}, in the encoding {self.encoding}."]
        if self.separator == "\t":
            self._undouble_tabs()

    def open(self) -> io.TextIOWrapper:
        if self.encoding is None:
            raise ValueError(f"{self.name} is not a text table or an Excel file. Save it as CSV UTF-8.")
        try:
            file = io.TextIOWrapper(io.BytesIO(self.raw), self.encoding)
        except LookupError:
            raise ValueError(f"There is no encoding {self.encoding!r}.") from None
        if file.read(1) != "\ufeff":
            file.seek(0)
        return file

    def _undouble_tabs(self) -> None:
        """Two tabs hold an empty cell, unless all rows come out equally long only if they count as one."""
        if b"\t\t" in self.raw or b"\t\0\t" in self.raw:
            lines = [line for line in self.open() if "\t" in line.strip()]
            single = {len(re.findall("\t+", line.rstrip())) for line in lines}
            if len(single) == 1 and len({line.count("\t") for line in lines}) > 1:
                self.raw, self.encoding = re.sub("\t+", "\t", self.open().read()).encode(), "utf-8"
                self.path = None

    def rows(self) -> Iterator[Row]:
        return filled(count(1), self._records())

    def _records(self) -> Iterator[list[str]]:
        reader, lines, read = _reader(self.open(), self.separator, self.padded), self.open(), 0
        for number, record in enumerate(reader, 1):
            own, read = list(islice(lines, reader.line_num - read)), reader.line_num
            if (own[1:] or (record and record[-1].endswith("\n"))) and not self._is_one_row(own):
                raise ValueError(
                    f"From row {number} on, {self.name} has a quotation mark that is never closed."
                )
            yield record

    def _is_one_row(self, lines: list[str]) -> bool:
        """A cell may span lines. But a stray quotation mark does that too, and swallows rows."""
        try:
            list(_reader(lines, self.separator, self.padded, strict=True))
        except csv.Error:
            return False
        first, *others = ([is_number(c.strip('"\n')) for c in line.split(self.separator)] for line in lines)
        return not (any(first) and first in others)

    def body(self, layout: Any, mark: str, as_typed: list[int]) -> pd.DataFrame:
        above = _reader(file := self.open(), self.separator, self.padded)
        skipped = len(list(islice(above, layout.first - 1)))
        try:
            frame = self._parsed(
                file, skipped if skipped == above.line_num else None, layout.width, mark, as_typed
            )
        except pd.errors.ParserError:  # row by row, which names the fault
            return super().body(layout, mark, as_typed)
        if self._may_have_faults(frame, layout, above.line_num):
            for row in self.rows():
                if row.number >= layout.first:
                    layout.fitted(row)
        return frame.iloc[:, : layout.width].set_axis(range(layout.first, layout.first + len(frame)))

    def _may_have_faults(self, frame: pd.DataFrame, layout: Any, lines_above: int) -> bool:
        """pandas does not tell of cells that span lines, nor of all rows that are too long or too short."""
        if b'"' in self.raw and self.raw.count(b"\n") + (self.raw[-1:] != b"\n") != lines_above + len(frame):
            return True
        if frame.iloc[:, layout.named :].notna().any(axis=None):
            return True
        if self.separator == " " or not layout.longest:
            return self.separator == " " and (frame[0].notna() & frame[layout.named - 1].isna()).any()
        return self.raw.count(self.separator.encode()) != (layout.longest - 1) * (lines_above + len(frame))

    def _parsed(
        self, rest: Any, skipped: int | None, width: int, mark: str, as_typed: list[int]
    ) -> pd.DataFrame:
        """Every row, even a blank one, and a spare column that shows if one is too long."""
        options: dict[str, Any] = {"names": range(width + 1), "index_col": False, "skip_blank_lines": False}
        options |= {
            "sep": r"\s+" if self.separator == " " else self.separator,
            "skipinitialspace": self.padded,
        }
        options |= {"decimal": SIGNS[mark], "keep_default_na": False, "na_values": [""]}
        options |= {"dtype": dict.fromkeys(as_typed, object) or None}
        # From a path pandas reads twice as fast.
        by_path = self.path and skipped is not None and self.encoding == "utf-8" and b"\n" in self.raw
        with warnings.catch_warnings(action="ignore"):  # of columns with both numbers and text
            return pd.read_csv(self.path if by_path else rest, skiprows=skipped if by_path else 0, **options)


def _named(separator: str) -> str:
    sign = SEPARATORS.get(separator.lower().removesuffix("s"), separator.replace(r"\t", "\t"))
    if len(sign) != 1 or sign in '"\r\n' or not sign.isascii():
        raise ValueError(
            f"separator must be one character, or one of {', '.join(SEPARATORS)}; got {separator!r}."
        )
    return sign


def _is_padded(sample: list[str], separator: str) -> bool:
    """Whether spaces stand between a separator and its cell's quotation mark. Otherwise they are the user's."""
    return separator == " " or bool(re.search(f'{re.escape(separator)} +"', "".join(sample)))


def _reader(lines: Iterable[str], separator: str, padded: bool, strict: bool = False) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=strict)


def _fit(sample: list[str], separator: str) -> float:
    """How well a separator explains the text: the share of all digits that end up in numbers, in rows of one
    length. Of equals, the first in `SEPARATORS` wins."""
    digits, headers = Counter[int](), set()
    with suppress(csv.Error):
        for row in filled(count(), _reader(sample, separator, _is_padded(sample, separator))):
            length = min(len(row.cells), 2) if separator == "\t" else len(row.cells)  # tabs may be doubled
            numbers = "".join(filter(is_number, row.cells))
            if not numbers and not digits[length] and length > 1:
                headers.add(length)
            digits[length] += sum(map(str.isdigit, numbers))
    total = len(re.findall(r"\d", "".join(sample)))
    fit = max((n / total + HEADER * (length in headers) for length, n in digits.items() if n), default=0)
    return fit / 100 if separator == " " and 2 * sum(map(_has_separator, sample)) > len(sample) else fit


def _has_separator(line: str) -> bool:
    """Whether its spaces would leave a number joined to a word, as in "2015 Ford Focus,4,5"."""
    words = [word for word in re.sub('"[^"]*"', "", line).split() if not is_number(word)]
    return any(re.search(r"[,;|]-?\d|\d[,;|]", word) or "\t" in line for word in words)
