"""Which columns are measurements. Their values decide; where those leave doubt, a whole word of the name does."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .cells import Frame
from .table import Table

# The last word of a name, or the word before a last "number", says what a column is.
CODES = (
    "id uuid code zip zipcode postcode plz phone telephone tel fax mobile account barcode sku ean isbn serial"
)
OWNERS = "subject patient participant respondent customer employee student sample order invoice"
COUNTERS = "index idx row key"
CLASSES = "class label target cluster group category"
MEASURES = "age amount bedrooms children cost count dose grade income level population price rating revenue"
MEASURES += " rooms sales score size total visits"
EIGHT_DIGIT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
Names = Sequence[str | int] | str | int | None


def find_column(table: Table, wanted: str | int) -> int:
    """A column by its exact name, its name in any letter case, or its position from 1."""

    def folded(name: str) -> str:
        return unicodedata.normalize("NFKC", name).strip().casefold()

    if isinstance(table.source, Frame):  # its columns are often named by numbers
        wanted = str(wanted)
    if isinstance(wanted, str):
        for same in (str, folded):
            if len(matches := [j for j, name in enumerate(table.names) if same(name) == same(wanted)]) == 1:
                return matches[0]
    if str(wanted).strip().isdecimal() and 1 <= int(wanted) <= len(table.names):
        return int(wanted) - 1
    listed = ", ".join(map(repr, table.names[:12])) + (", ..." if len(table.names) > 12 else "")
    raise ValueError(
        f"There is no single column {wanted!r}. The table has {listed}, at positions 1 to {len(table.names)}."
    )


def find_columns(table: Table, wanted: Names) -> list[int]:
    names = [] if wanted is None else [wanted] if isinstance(wanted, str | int) else wanted
    return list(dict.fromkeys(find_column(table, name) for name in names))


class Column:
    """One column of numbers. `reason` says why it is no measurement, or else `doubt` what it might be."""

    def __init__(self, table: Table, j: int, values: np.ndarray) -> None:
        self.known = values[~gaps] if (gaps := np.isnan(values)).any() else values
        self.typed, self.name = list(filter(None, table.head[j])), table.given[j].strip()
        self.leads, self.has_header = j == 0, bool(table.layout.given)
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name).replace("#", " no").lower()
        self.words = re.findall(r"[^\W\d_]+", re.sub(r"\(.*\)|\[.*\]", "", spaced)) or [""]
        self.reason = self.doubt = None
        if not len(self.known) or (self.has_header and not self.name and gaps.mean() > 0.5):
            self.reason = "mostly empty"
        elif np.ptp(self.known) == 0:
            self.reason = "constant"
        elif self.is_timestamp():
            self.reason = "dates"
        elif not (self.known[:100] % 1).any() and (self.known == self.known.round()).all():
            self.distinct, self.steps = len(pd.unique(self.known)), np.diff(self.known)
            self.reason = self.by_values() or self.by_name()
            self.doubt = None if self.reason else self.suspicion()

    def by_values(self) -> str | None:
        n, low, high, counting = len(self.known), self.known.min(), self.known.max(), (self.steps == 1).mean()
        if (counting == 1 and n > 3) or (counting > 0.9 and self.distinct >= 20):
            return "an identifier" if "id" in self.words else "a row number"
        if self.typed and all(map(EIGHT_DIGIT_DATE.fullmatch, self.typed)):
            return "dates"
        if self.distinct == n and n * n > 14 * (high - low):  # so many measurements so close would repeat
            return "an identifier"
        if any(re.fullmatch(r"0\d{3,}", cell) for cell in self.typed) and self.is_one_length():
            return "codes, with leading zeros"
        if {*self.words} & {*MEASURES.split()}:
            return None
        if low >= 1e8 and self.is_one_length() and not self.is_rounded():
            return "long codes"
        in_blocks = 1 + np.count_nonzero(self.steps) == self.distinct <= n / 8
        if in_blocks and low in (0, 1) and high < 2 * self.distinct:
            return "classes, in sorted blocks"
        return None

    def by_name(self) -> str | None:
        *before, last = self.words
        numbered, unique = (
            bool(before) and last in ("number", "num", "no", "nr"),
            self.distinct == len(self.known),
        )
        noun = before[-1] if numbered else last
        if "per" in before or (
            {"of", "on", "in", "by"} & {*before} and not self.are_years()
        ):  # lines of code
            return None
        identifies = [
            noun in CODES.split() or self.words[0] == "id" or self.name.endswith(("编号", "序号", "学号")),
            noun in OWNERS.split() and (numbered or unique or not before),
            unique and (last in ("no", "nr") or (noun in COUNTERS.split() and not before)),
            self.leads
            and self.has_header
            and re.fullmatch(r"(?i)|index|unnamed: 0", self.name),  # R and pandas
            self.leads and not self.has_header and self.is_varied() and np.median(self.known) >= 1e5,
        ]
        if any(identifies):
            return "an identifier"
        if {"year", "yr"} & {*self.words} and self.are_years():
            return "years"
        few = self.distinct <= max(20, len(self.known) / 5)
        return (
            "named like classes"
            if few and (noun in CLASSES.split() or self.name == "cluster_input")
            else None
        )

    def suspicion(self) -> str | None:
        if self.are_years():
            return "years"
        orderly = (self.steps > 0).all() or (self.known.min() >= 1e4 and self.is_one_length())
        padded = any(re.match(r"0\d", cell) for cell in self.typed)
        return "codes" if padded or (self.is_varied() and orderly) else None

    def is_timestamp(self) -> bool:
        """Spreadsheets count days, and computers seconds. But "spend to date" is an amount."""
        if self.typed and all(re.fullmatch(r"(0[1-9]|1[0-2])\.(19|20)\d\d", cell) for cell in self.typed):
            return True
        named = self.words[-1] in ("date", "datetime", "timestamp") or self.name.endswith("日期")
        return named and "to" not in self.words and self.known.min() >= 10_000

    def are_years(self) -> bool:
        return self.known.min() >= 1800 and self.known.max() <= 2100

    def is_one_length(self) -> bool:
        lengths = [len(cell) for cell in self.typed if cell.isdecimal()]
        return bool(lengths) and np.bincount(lengths).max() >= 0.95 * len(lengths)

    def is_rounded(self) -> bool:
        """As amounts often are, and codes are not. A float itself rounds those that are longer."""
        return (self.known % 100 == 0).mean() > 0.5 and self.known.max() < 2**53

    def is_varied(self) -> bool:
        return self.distinct > 0.8 * len(self.known) > 5 and not self.is_rounded()


def judge_columns(table: Table, values: dict[int, np.ndarray]) -> tuple[dict[int, str], dict[int, str]]:
    """Why each column that is no measurement is none, and what each doubtful one might be."""
    judged = {j: Column(table, j, own) for j, own in values.items()}
    reasons = {
        j: "text or dates" if any(table.head[j]) else "empty"
        for j in range(len(table.names))
        if j not in values
    }
    reasons |= {j: column.reason for j, column in judged.items() if column.reason}
    return reasons, {j: column.doubt for j, column in judged.items() if column.doubt}


def choose_features(
    table: Table, reasons: dict[int, str], label_at: int | None, features: Names, ignore: Names
) -> tuple[list[int], dict[str, str]]:
    """The features' positions, and why each other column is set aside."""
    ignored = dict.fromkeys(find_columns(table, ignore), "ignored")
    used = (
        [j for j in table.numeric if j not in reasons] if features is None else find_columns(table, features)
    )
    used, reasons = [j for j in used if j not in ignored], reasons | ignored
    for j in set(used) - set(table.numeric):
        problem = "is the label, so it cannot also be a feature" if j == label_at else "does not hold numbers"
        raise ValueError(f"The column {table.names[j]!r} {problem}.")
    others = sorted(set(range(len(table.names))) - {*used, label_at})
    set_aside = {table.names[j]: reasons.get(j, "not asked for") for j in others}
    if not used:
        listed = ", ".join(f"{name!r} ({reason})" for name, reason in set_aside.items())
        raise ValueError(
            f"The table has no numbers to cluster. Set aside: {listed}. `features` overrides that."
        )
    return used, set_aside
