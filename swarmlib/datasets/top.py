"""The first rows of a file, and what each of them looks like."""

import re
from collections import Counter
from collections.abc import Callable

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
            other = "" if separator else " Is it the right sheet? The option `sheet` names another."
            raise ValueError(f"The table has no column of numbers.{other}")
        self.texts = [j for j in range(self.usual) if j not in self.numeric and any(r[j] for r in self.body)]
        self.start = self.first_with_numbers()

    def first_with_numbers(self) -> int:
        """Where the data starts, but for any rows that lack their numbers."""
        first, *others = [
            i for i in range(len(self.rows)) if 2 * len(self.numbers(i)) > len(self.numeric)
        ] or [0]
        repeats = len(set(self.numbers(first))) < len(self.numbers(first))
        if others and repeats and self.may_be_header(first + 1):  # a year over several columns of the header
            first, *others = others
        full = next((i for i in (first, *others) if len(self.rows[i]) >= self.usual), 0)
        headers = [i for i in range(full) if len(self.rows[i]) >= self.usual and self.may_be_header(i)]
        return full if headers and headers[0] > first else first  # those above were an instrument's settings

    def cells(self, i: int, columns: list[int]) -> dict[int, str]:
        return {j: self.rows[i][j] for j in columns if j < len(self.rows[i]) and self.rows[i][j]}

    def numbers(self, i: int) -> list[str]:
        return list(filter(is_number, self.cells(i, self.numeric).values()))

    def words(self, i: int) -> list[str]:
        return [c for c in self.cells(i, self.numeric).values() if not is_number(c) and not is_missing(c)]

    def label(self, i: int) -> dict[int, str]:
        """Its cells in the columns of text, unless they announce units."""
        return {
            j: c for j, c in self.cells(i, self.texts).items() if not re.match(r"(?i)\W*(unit|einheit)", c)
        }

    def resembles_data(self, i: int, by: Callable[[str], str] = form) -> bool:
        """It marks its numbers as missing, or its text is like that below."""
        marked = self.cells(i, self.numeric) and not self.words(i) and len(self.rows[i]) > self.numeric[-1]
        below = self.body[1:] or self.body  # the first may be a header's second line
        alike = [any(by(row[j]) == by(cell) for row in below) for j, cell in self.label(i).items()]
        return bool(marked) or 2 * sum(alike) > len(alike)

    def may_be_header(self, i: int) -> bool:
        words, numbers, names = len(self.words(i)), len(self.numbers(i)), set(self.rows[i]) - {""}
        wide = 2 * len(names) >= len(self.numeric + self.texts) and len(self.rows[i]) >= min(2, self.usual)
        spans = wide and (len(names) > 1 or words == 1)  # or it is one title, merged over the table
        return spans and (words > numbers or words == numbers > 1) and not self.resembles_data(i)

    def follows_gap(self, i: int) -> bool:
        return self.head[i].number > self.head[i - 1].number + 1

    def is_title_of(self, i: int, later: int) -> bool:
        """Of two lines that could both be the header."""
        between = range(i + 1, later)
        if any(map(self.resembles_data, between)):
            return False
        if self.follows_gap(later) and not self.follows_gap(min(self.start + 1, len(self.head) - 1)):
            return True  # a blank line parts them, and the file is not double-spaced
        if between:
            return all(len(self.rows[k]) == 1 for k in between)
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
        """Of a line under the header: words, or with no label the columns' years or numbers."""
        words, cells = self.words(i), self.cells(i, self.numeric).values()
        if not words:
            unlabelled = (self.texts and not self.label(i)) or all(cell.startswith("(") for cell in cells)
            return bool(unlabelled) and self.is_header_of_numbers(i)
        if any(cell not in (*words, "-", "–", "1") for cell in cells) or self.resembles_data(i, _rough_form):
            return False
        mistyped = all(re.fullmatch(r"[+-]?[\d.,]+ ?\w{0,2}", word) for word in words)
        # One word all along a row, such as "absent", may stand for no value.
        absent = len(set(words)) == 1 and (self.label(i) or (words[0].isalpha() and len(words[0]) > 4))
        again = any(word in row for word in words for row in self.body if row is not self.rows[i])
        return not (mistyped or absent or again)

    def is_header_of_numbers(self, i: int) -> bool:
        """Years, pandas' 0, 1, 2, or even steps beside a name."""
        if not (line := NumberLine.of(self, i)):
            return False
        counts = len(line.top) > 1 and (abs(line.top) == np.arange(len(line.top)) + abs(line.top[0])).all()
        return bool(
            (line.are_years and (line.is_ordered or line.stands_out or line.is_named))
            or (counts and line.top[0] in (0, -1) and line.stands_out)
            or ((line.is_spaced or (counts and line.top[0] == 1 and line.stands_out)) and line.is_named)
        )

    def may_be_header_of_numbers(self, i: int) -> bool:
        """Hours or wavelengths run in order, as the rows below do not."""
        if not (line := NumberLine.of(self, i)) or not line.is_ordered:
            return False
        alone = not any(map(_is_ordered, line.below)) and (len(line.top) > 5 or len(line.below) >= 20)
        return line.breaks_pattern or (len(line.top) > 2 and (line.is_spaced or line.stands_out or alone))


class NumberLine:
    """How a line's numbers, and its text, compare with the rows below it."""

    @classmethod
    def of(cls, head: Top, i: int) -> "NumberLine | None":
        columns = [j for j, cell in head.cells(i, head.numeric).items() if is_number(cell)]
        rest = [row for row in head.body if row is not head.rows[i]]
        whole = [row for row in rest if all(is_number(row[j]) for j in columns)]
        return cls(head, i, columns, whole) if columns and len(whole) >= 3 else None

    def __init__(self, head: Top, i: int, columns: list[int], rest: list[list[str]]) -> None:
        values = np.array(
            [[min(readings(row[j]).values()) for j in columns] for row in (head.rows[i], *rest)]
        )
        self.top, self.below = top, below = values[0], values[1:]
        self.is_ordered = _is_ordered(top)
        self.is_spaced = len(top) > 2 and _is_even(top) and 2 * sum(map(_is_even, below)) < len(below)
        self.are_years = _are_years(top) and not any(map(_are_years, below))
        far = (abs(top - below.mean(axis=0)) > 3 * np.ptp(below, axis=0)).all()
        whole = all(head.rows[i][j].strip("()").isdecimal() for j in columns)
        self.stands_out = bool(far or (whole and ((below % 1 > 0).mean(axis=0) > 0.5).all()))
        forms = {j: {form(row[j]) for row in rest} for j in head.texts}
        unlike = [len(own) for j, own in forms.items() if form(head.cells(i, [j]).get(j, "")) not in own]
        self.breaks_pattern = 1 in unlike  # "station" above s1, s2, s3
        blank = bool(head.texts) and not head.cells(i, head.texts) and bool(unlike)
        self.is_named = bool(head.words(i)) or blank or any(count <= len(rest) / 4 for count in unlike)


def _is_ordered(row: np.ndarray) -> bool:
    return len(row) > 1 and bool((np.diff(row) > 0).all() or (np.diff(row) < 0).all())


def _is_even(row: np.ndarray) -> bool:
    return _is_ordered(row) and np.allclose(np.diff(row), row[1] - row[0])


def _are_years(row: np.ndarray) -> bool:
    return not (row % 1).any() and 1800 <= row.min() <= row.max() <= 2100
