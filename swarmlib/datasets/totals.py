"""Rows that only sum up the others. They are known by their arithmetic, whatever they are called.

A row of data can agree with a sum or a mean by luck, so the evidence is counted in digits that agree. A label
unlike the others counts as three more, and so does a sum far beyond every row in it.
"""

import re
import warnings
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from .numbers import as_text
from .table import Table
from .top import form

SOME, ENOUGH, PLENTY = 3, 5, 7  # digits: after other totals; at the table's ends; where luck has many tries
CLOSING = 8  # rows at the foot
LONG = 20_000  # rows: the largest group with a subtotal
WORDS = re.compile(r"(?i)\b(sub)?(totals?|sum|mean|average)\b|合计|总计")
STATISTICS: dict[str, Callable] = {
    "mean": lambda rows: np.nanmean(rows, axis=0),
    "count": lambda rows: np.isfinite(rows).sum(axis=0),
    "deviation": lambda rows: np.nanstd(rows, axis=0, ddof=1),
    "variance": lambda rows: np.nanvar(rows, axis=0, ddof=1),
    "standard error": lambda rows: np.nanstd(rows, axis=0, ddof=1) / np.sqrt(len(rows)),
    "minimum": np.fmin.reduce,
    "median": lambda rows: np.nanmedian(rows, axis=0),
    "maximum": np.fmax.reduce,
}
ORDINARY = ("minimum", "median", "maximum")  # a row of data can well equal these


class Totals:
    def __init__(self, table: Table, cells: pd.DataFrame, measured: dict[int, np.ndarray]) -> None:
        others = [j for j in range(len(table.names)) if j not in measured and any(table.head[j])][:20]
        self.cells, self.labels = cells, {j: Counter(map(form, table.head[j])) for j in others}
        columns = list(measured.values())[: max(2, min(30, 200_000 // len(cells)))]
        # Multiples of one column add up, or fail to, together: they are one piece of evidence.
        self.X = np.array(list({_proportions(own): own for own in columns}.values())).T
        sample = [own[np.isfinite(own)][:500] for own in self.X.T]
        self.unit, self.spread = np.array(list(map(_last_place, sample))), np.array(list(map(np.std, sample)))

    def find(self) -> dict[int, str]:
        """What each such row is, by its position."""
        found = dict.fromkeys(self.under_groups() or self.over_groups(0) or self.over_groups(1), "total")
        is_data = np.isfinite(self.X).any(axis=1)
        is_data[list(found)] = False
        positions, rows = np.flatnonzero(is_data), self.X if is_data.all() else self.X[is_data]
        closing = self.closing(positions, rows)
        rest = rows[1 : len(rows) - len(closing)]
        opens = len(rest) > 2 and (self.as_sum(positions[0], rest) or 0) >= ENOUGH
        return found | closing | ({int(positions[0]): "total"} if opens else {})

    def under_groups(self) -> list[int]:
        """Each sums the rows since the one before."""
        found, start = list[int](), 0
        while True:
            rows = self.X[start : start + LONG]
            sizes = self.near(rows[1:], np.nancumsum(rows, axis=0)[:-1])
            if not (size := next((n for n in sizes if self.is_subtotal(start + n, rows[:n], found)), 0)):
                return found
            found, start = [*found, start + size], start + size + 1

    def over_groups(self, at: int) -> list[int]:
        """Each sums the rows up to the next, as in a pivot table."""
        found = list[int]()
        while at < len(self.X):
            rows = self.X[at + 1 : at + LONG]
            sizes = self.near(self.X[at : at + 1], np.nancumsum(rows, axis=0))
            if not (size := next((n for n in sizes if self.is_subtotal(at, rows[:n], found)), 0)):
                break
            found, at = [*found, at], at + size + 1
        return found

    def near(self, rows: np.ndarray, sums: np.ndarray) -> list[int]:
        """A quick look: how many rows lie behind each running sum that is worth a closer one."""
        close = abs(rows - sums) <= self.unit * np.sqrt(np.arange(1, len(sums) + 1))[:, None] + 0.005 * abs(
            sums
        )
        return (
            1 + np.flatnonzero(3 * close.sum(axis=1) >= np.isfinite(rows).sum(axis=1).clip(1))[:30]
        ).tolist()

    def is_subtotal(self, i: int, rows: np.ndarray, earlier: list[int]) -> bool:
        return (len(rows) > 1 or bool(earlier)) and (self.as_sum(i, rows) or 0) >= (
            SOME if earlier else PLENTY
        )

    def closing(self, positions: np.ndarray, rows: np.ndarray) -> dict[int, str]:
        """Those of the last rows that are statistics of all above them."""
        thorough = len(rows) <= LONG or any(map(self.is_odd, positions[-CLOSING:]))  # it takes time
        for end in range(max(3, len(rows) - (CLOSING if thorough else 1)), len(rows)):
            first, *others = positions[end:].tolist()
            if not (evidence := self.as_any(first, rows[:end], thorough)) or evidence[0] < SOME:
                continue
            found = {first: evidence} | {
                i: own for i in others if (own := self.as_any(i, rows[:end], thorough))
            }
            if max(found.values())[0] >= (ENOUGH if len(found) > len(others) else PLENTY):
                return {i: name for i, (_, name) in found.items()}
        return {}

    def as_any(self, i: int, rows: np.ndarray, thorough: bool) -> tuple[float, str] | None:
        """The best evidence that row i is some statistic of these rows, and its name."""
        row, odd = self.X[i], self.is_odd(i)
        found = [] if (evidence := self.as_sum(i, rows)) is None else [(evidence, "total")]
        for name in STATISTICS if thorough else ["mean"]:
            noise = 0 if name == "count" else 0.5
            digits = self.digits(row, _statistic(name, rows), noise, self.spread)[np.isfinite(row)]
            if np.isfinite(digits).all():
                found.append((min(digits.sum(), SOME if name in ORDINARY else np.inf) + SOME * odd, name))
        return max(found, default=None)

    def as_sum(self, i: int, rows: np.ndarray) -> float | None:
        """The evidence that row i sums these. Half its cells must be sums or means: a rate is neither."""
        row, total = self.X[i], np.nansum(rows, axis=0)
        digits, far = (
            self.digits(row, total, np.sqrt(len(rows)), abs(row)),
            abs(row) > 2 * np.fmax.reduce(abs(rows)),
        )
        if self.is_worded(i) or (
            self.is_odd(i) and far.sum() > 1
        ):  # a total that was typed in may be out of date
            digits[np.isnan(digits) & far & (abs(row - total) < 0.2 * abs(total))] = 0
        sums, filled = np.isfinite(digits), np.isfinite(row).sum()
        counts_up = 1 < len(rows) < 5 and np.allclose(np.diff([*rows, row], 2, axis=0), 0)  # 1 + 2 = 3
        if not sums.any() or counts_up:
            return None
        others = (
            filled - (sums | np.isfinite(self.digits(row, _statistic("mean", rows), 0.5, self.spread))).sum()
        )
        weight = SOME * self.is_odd(i) + SOME * (far & sums).any() * min(1, len(rows) / 5)
        return np.nansum(digits) - others + weight if 2 * others <= filled else None

    def digits(self, row: np.ndarray, expected: np.ndarray, noise: float, size: np.ndarray) -> np.ndarray:
        """In how many digits of `size` each cell agrees. NaN if rounding cannot explain the gap: its own, and
        the `noise`, in units, that the other rows' rounding leaves."""
        own = np.minimum([_last_place(cell[None]) for cell in row], np.maximum(self.unit, self.spread / 10))
        digits = np.log10(np.maximum(1, size / ((gap := abs(row - expected)) + self.unit)))
        digits[digits < 1] = 0  # ratings agree in less all the time
        return np.where(gap <= 0.51 * own + noise * self.unit + 1e-12 * abs(row), digits, np.nan)

    def label(self, i: int, j: int) -> str:
        return form(as_text(self.cells.iat[i, j]).strip())

    def is_worded(self, i: int) -> bool:
        return any(WORDS.search(self.label(i, j)) for j in {0, *self.labels})

    def is_odd(self, i: int) -> bool:
        """Its label is blank where others have one, breaks their pattern, or is a usual word for a total."""
        for j, forms in self.labels.items():
            label, few = self.label(i, j), forms.total() / 4
            if (not label and forms[""] <= few) or (forms[label] <= 1 and len(forms) <= 1 + few):
                return True
        return self.is_worded(i)


def _statistic(name: str, rows: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # of a column with no values
        return STATISTICS[name](rows)


def _proportions(column: np.ndarray) -> bytes:
    head = np.nan_to_num(column[:500])
    return np.rint(1e9 * head / (head[abs(head).argmax()] or 1)).astype(np.int64).tobytes()


def _last_place(values: np.ndarray) -> float:
    """The unit of the last decimal that they use."""
    units = 10.0 ** -np.arange(13)
    steps = values / units[:, None]
    exact = (abs(steps - steps.round()) <= 1e-14 * abs(steps)).all(axis=1)
    return units[exact.argmax()] if exact.any() else 1e-14 * (np.fmax.reduce(abs(values)) or 1)
