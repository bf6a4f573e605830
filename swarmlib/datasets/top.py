"""The first rows of a file, and what each of them looks like."""

import re
from collections import Counter
from typing import Any

import numpy as np

from .cells import Row
from .numbers import as_text, is_missing, is_number, mostly_numbers, readings


def form(cell: str) -> str:
    """What the names s1 and s27 have in common."""
    return re.sub(r"\d+", "9", cell)


def _rough_form(cell: str) -> str:
    """And what Alice and Bob have."""
    return re.sub(r"[^\W\d]+", "a", form(cell))


class Top:
    """The first rows of a file. Most are data, and show what a row of data looks like."""

    def __init__(self, head: list[Row], separator: str | None) -> None:
        self.head, self.separator = head, separator
        if separator == " " and any(row.cells[0] == "#" for row in head):  # as NumPy writes a header
            head = [row._replace(cells=row.cells[row.cells[0] == "#" :]) for row in head]
        self.typed = [[as_text(cell) for cell in row.cells] for row in head]
        self.rows = [[cell.strip() for cell in cells[: row.length]] for cells, row in zip(self.typed, head)]
        counts, by_length = [sum(map(is_number, row)) for row in self.rows], Counter[int]()
        for row, count in zip(self.rows, counts):
            by_length[len(row)] += count
        self.usual = max(by_length, key=lambda length: (by_length[length], length))
        self.body = [row for row, count in zip(self.rows, counts) if count and len(row) >= self.usual]
        self.numeric = [j for j in range(self.usual) if mostly_numbers(row[j] for row in self.body)]
        if not self.numeric:
            raise ValueError("The table has no column of numbers.")
        self.texts = [j for j in range(self.usual) if j not in self.numeric and any(r[j] for r in self.body)]
        self.start = next((i for i in range(len(head)) if 2 * len(self.numbers(i)) > len(self.numeric)), 0)

    def cells(self, i: int, columns: list[int]) -> dict[int, str]:
        return {j: self.rows[i][j] for j in columns if j < len(self.rows[i]) and self.rows[i][j]}

    def numbers(self, i: int) -> list[str]:
        return list(filter(is_number, self.cells(i, self.numeric).values()))

    def words(self, i: int) -> list[str]:
        return [c for c in self.cells(i, self.numeric).values() if not is_number(c) and not is_missing(c)]

    def resembles_data(self, i: int, by: Any = form) -> bool:
        """It marks its numbers as missing, or its text is like that below."""
        marked = self.cells(i, self.numeric) and not self.words(i) and len(self.rows[i]) > self.numeric[-1]
        texts = {
            j: c for j, c in self.cells(i, self.texts).items() if not re.match(r"(?i)\W*(unit|einheit)", c)
        }
        alike = [any(by(row[j]) == by(cell) for row in self.body) for j, cell in texts.items()]
        return bool(marked) or 2 * sum(alike) > len(alike)

    def may_be_header(self, i: int) -> bool:
        words, numbers, names = len(self.words(i)), len(self.numbers(i)), set(self.rows[i]) - {""}
        spans = 2 * len(names) >= len(self.numeric) + len(self.texts) and len(self.rows[i]) >= min(
            2, self.usual
        )
        spans &= len(names) > 1 or words == 1  # or it is one title, merged over the table
        return spans and (words > numbers or words == numbers > 1) and not self.resembles_data(i)

    def is_title_of(self, i: int, later: int) -> bool:
        """Of two lines that could both be the header."""
        gaps = np.diff([row.number for row in self.head[later - 1 : self.start + 3]]) > 1
        if any(self.resembles_data(between) for between in range(i + 1, later)):
            return False
        if later > i + 1 or (gaps[0] and not gaps[1:].all()):
            return gaps[0] or all(len(self.rows[between]) == 1 for between in range(i + 1, later))
        prose = [all(cell.startswith(" ") for cell in self.typed[k][1:]) for k in (i, later)]
        names = [{word for word in self.words(k) if word[0] not in "(["} for k in (i, later)]
        return prose == [True, False] or len(names[0]) < len(names[1])

    def header_of_words(self) -> int | None:
        possible = list(filter(self.may_be_header, range(self.start)))
        whole = [i for i in possible if len(self.rows[i]) >= self.usual]
        whole = [i for i in whole if self.separator != " " or len(self.rows[i]) == self.usual]
        if possible and len(self.rows[possible[-1]]) == self.usual - 1 and possible[-1] not in whole:
            whole.append(possible[-1])  # as R writes it
        at, *others = whole or possible[-1:] or [None]  # type: ignore[list-item]
        for later in others:
            at = later if self.is_title_of(at, later) else at
        return at

    def is_units(self, i: int) -> bool:
        """Words under the header. One long word all along the row, such as "absent", may stand for no value."""
        words, cells = self.words(i), self.cells(i, self.numeric).values()
        gaps = [c for c in cells if c not in words and c not in "-–—"]
        mistyped = all(re.match(r"[+-]?[\d.,]+\w{0,2}$", word) for word in words)
        absent = len(set(words)) == 1 and words[0].isalpha() and len(words[0]) > 4
        again = any(word in row for word in words for row in self.body)
        return not (gaps or mistyped or absent or again or self.resembles_data(i, _rough_form))

    def is_header_of_numbers(self, i: int) -> bool | None:
        """Hours, years or wavelengths run in order, as the rows below do not. None means that it is open."""
        columns = [j for j, cell in self.cells(i, self.numeric).items() if is_number(cell)]
        rest = [row for row in self.body if row is not self.rows[i]]
        top, *below = (_values(row, columns) for row in (self.rows[i], *rest))
        below = [row for row in below if not np.isnan(row).any()]
        if len(columns) < 2 or len(below) < 3 or not _is_ordered(top):
            return False
        whole = all(self.rows[i][j].isdecimal() for j in columns)
        far = (abs(top - np.mean(below, axis=0)) > 3 * np.ptp(below, axis=0)).all()
        stands_out = far or (whole and (np.mean(np.mod(below, 1) > 0, axis=0) > 0.5).all())
        spaced = len(top) > 2 and _is_even(top) and np.mean(list(map(_is_even, below))) < 0.5
        # The forms of each column of text, if this row's cell has none of them.
        odd = [
            own
            for j in self.texts
            if form(self.cells(i, [j]).get(j, "")) not in (own := {form(r[j]) for r in rest})
        ]
        named = self.words(i) or any(len(forms) <= len(rest) / 4 for forms in odd)
        by_pandas = stands_out and (top == np.arange(len(top))).all()
        if by_pandas or (spaced and named) or (_are_years(top) and not any(map(_are_years, below))):
            return True
        alone = len(top) > 5 and not any(map(_is_ordered, below))
        in_doubt = spaced or alone or (stands_out and len(top) > 2) or any(len(forms) == 1 for forms in odd)
        return None if in_doubt else False


def _values(row: list[str], columns: list[int]) -> np.ndarray:
    return np.array([min(readings(row[j]).values(), default=np.nan) for j in columns])


def _is_ordered(row: np.ndarray) -> bool:
    return bool((np.diff(row) > 0).all() or (np.diff(row) < 0).all())


def _is_even(row: np.ndarray) -> bool:
    return _is_ordered(row) and np.allclose(np.diff(row), row[1] - row[0])


def _are_years(row: np.ndarray) -> bool:
    return not (row % 1).any() and 1800 <= row.min() <= row.max() <= 2100
