"""Rows that only sum up the others. They are known by their arithmetic, whatever they are called.

A row of data can agree with a sum or a mean by luck, so the evidence is counted in digits that agree. A label
unlike the others counts as three more, and so, for ten rows, does a sum far beyond every row in it.
"""

import re
import warnings
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

from .numbers import as_text
from .table import Table
from .top import form

ENOUGH = 5  # digits; two more in the middle of a table, where luck has many tries
LONG = 20_000  # rows; under more, only the last two are looked at, and not for medians and the like
WORDS = re.compile(r"(?i)\b(sub)?(totals?|sum|mean|average)\b|合计|总计")
STATISTICS = {"mean": np.nanmean, "deviation": partial(np.nanstd, ddof=1)}
ORDER = {"minimum": np.nanmin, "median": np.nanmedian, "maximum": np.nanmax}  # a row of data can equal these


class Totals:
    """`found` names each such row, by its position."""

    def __init__(self, table: Table, cells: pd.DataFrame, measured: dict[int, np.ndarray]) -> None:
        others = [j for j in range(len(table.names)) if j not in measured and any(table.head[j])][:20]
        self.cells, self.labels = cells, {j: Counter(map(form, table.head[j])) for j in others}
        self.X = np.array(list(measured.values())[: max(2, min(30, 200_000 // len(cells)))]).T
        sample = [own[np.isfinite(own)][:500] for own in self.X.T]
        self.unit, self.spread = np.array(list(map(_last_place, sample))), np.array(list(map(np.std, sample)))
        self.found = dict.fromkeys(self.subtotals(), "total")
        is_data = np.isfinite(self.X).any(axis=1)
        is_data[list(self.found)] = False
        if is_data.sum() > 3:
            self.at_the_ends(np.flatnonzero(is_data), self.X if is_data.all() else self.X[is_data])

    def at_the_ends(self, positions: np.ndarray, rows: np.ndarray) -> None:
        for end in range(max(3, len(rows) - (8 if len(rows) <= LONG else 2)), len(rows) + 1):
            if closing := self.closing(positions[end:].tolist(), rows[:end]):
                self.found |= closing
                break
        if self.as_sum(positions[0], rows[1:end]) >= ENOUGH:
            self.found[int(positions[0])] = "total"

    def subtotals(self) -> list[int]:
        """Each sums the rows since the one before."""
        found, start = list[int](), 0
        while True:
            rows = self.X[start : start + LONG]
            sums, counts = np.nancumsum(rows, axis=0)[:-1], np.arange(1, len(rows))[:, None]
            near = abs(rows[1:] - sums) <= self.unit * np.sqrt(counts) + 0.005 * abs(sums)
            likely = (
                start + 1 + np.flatnonzero(2 * near.sum(axis=1) >= np.isfinite(rows[1:]).sum(axis=1))[:30]
            )
            sure = (
                i
                for i in likely.tolist()
                if i > 1 and self.as_sum(i, self.X[start:i]) >= ENOUGH + 2 * (not found)
            )
            if (i := next(sure, None)) is None:
                return found
            found, start = [*found, i], i + 1

    def closing(self, last: list[int], above: np.ndarray) -> dict[int, str]:
        """The last rows, if each is a statistic of all those above them, and one is so beyond doubt."""
        evidence = []
        for i in last:
            evidence.append(max([(self.as_sum(i, above), "total"), *self.as_statistics(i, above)]))
            if evidence[-1][0] < 0:
                return {}
        sure = any(digits >= ENOUGH for digits, _ in evidence)
        return {i: name for i, (_, name) in zip(last, evidence)} if sure else {}

    def as_sum(self, i: int, rows: np.ndarray) -> float:
        """The evidence that row i sums these. Half its cells must: a rate or a price beside them does not."""
        row, total, odd = self.X[i], np.nansum(rows, axis=0), self.is_odd(i)
        far = abs(row) > 2 * np.fmax.reduce(abs(rows))
        digits = self.digits(row, total, np.sqrt(len(rows)), np.where(far, abs(row), self.spread))
        if odd:  # a total that was typed in may be out of date
            digits[np.isnan(digits) & far & (abs(row - total) < 0.2 * abs(total))] = 0
        agreeing, filled = np.isfinite(digits).sum(), np.isfinite(row).sum()
        if not agreeing or 2 * agreeing < filled or (len(rows) < 5 and not odd):  # 1 + 2 = 3 in any count
            return -1
        beyond = (far & np.isfinite(digits)).any()
        return max(0, np.nansum(digits) - (filled - agreeing) + 3 * odd + (2 + np.log10(len(rows))) * beyond)

    def as_statistics(self, i: int, rows: np.ndarray) -> list[tuple[float, str]]:
        """The evidence for each other statistic that all the row's cells agree with."""
        found, row = [], self.X[i]
        for name, statistic in (STATISTICS | ORDER if len(rows) <= LONG else {"mean": np.nanmean}).items():
            with warnings.catch_warnings(action="ignore"):  # of a column with no values
                digits = self.digits(row, statistic(rows, axis=0), 0.5, self.spread)[np.isfinite(row)]  # type: ignore[operator]
            if np.isfinite(digits).all():
                odd = self.is_odd(i)
                found.append(((digits.sum() + 3 * odd) * (odd or name not in ORDER), name))
        return found

    def digits(self, row: np.ndarray, expected: np.ndarray, noise: float, size: np.ndarray) -> np.ndarray:
        """In how many digits of `size` each cell agrees. NaN if rounding cannot explain the gap: its own, and
        the `noise`, in units, that the other rows' rounding leaves."""
        shown = np.minimum([_last_place(cell[None]) for cell in row], np.maximum(self.unit, self.spread / 10))
        gap = abs(row - expected)
        digits = np.log10(np.maximum(1, size / (gap + self.unit)))
        return np.where(
            gap <= 0.51 * shown + noise * self.unit + 1e-12 * abs(row), digits * (digits >= 1), np.nan
        )

    def is_odd(self, i: int) -> bool:
        """Its label is blank where others have one, breaks their pattern, or is a usual word for a total."""
        for j in {0, *self.labels}:
            label, forms = form(as_text(self.cells.iat[i, j]).strip()), self.labels.get(j, Counter())
            rare, patterned = 4 * forms[label] <= forms.total() > 0, 4 * (len(forms) - 1) <= forms.total()
            if WORDS.search(label) or (rare and (not label or (patterned and forms[label] <= 1))):
                return True
        return False


def _last_place(values: np.ndarray) -> float:
    """The unit of the last decimal that they use."""
    units = 10.0 ** -np.arange(13)
    steps = values / units[:, None]
    exact = np.isclose(steps, steps.round(), rtol=1e-14, atol=0).all(axis=1)
    return units[exact.argmax()] if exact.any() else 1e-14 * (np.fmax.reduce(abs(values)) or 1)
