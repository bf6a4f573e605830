"""A table as text, CSV, HTML and LaTeX."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..paths import PACKAGE
from ..protocol.results import guarded
from ..rounding import denoised

_TEX = {c: f"\\{c}" for c in "&%$#_{}"} | {c: f"${c}$" for c in "<>|"} | {"\n": " ", "\r": " "}
_TEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"−": "$-$", "±": r"$\pm$", "×": r"$\times$", "σ": r"$\sigma$", "²": "$^2$", "τ": r"$\tau$"}
_NUMBER = re.compile(r"(-?\d[\d,]*(?:\.\d+)?)(?:e([+-]\d\d+))?")


@dataclass(frozen=True)
class Bold:
    """A cell that stands out."""

    text: str

    def __str__(self) -> str:
        return self.text


def number(value: Any, digits: int = 4) -> str:
    """A cell as text: `digits` significant ones, but whole numbers in full."""
    if not isinstance(value, float | np.floating):
        return "" if value is None else str(value)
    if np.isnan(value):
        return ""
    value = denoised(value) + 0.0  # noise in the last bits must not decide which way a half rounds
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:.{digits}g}"


def as_csv(table: pd.DataFrame, index: bool = False) -> bytes:
    """Full precision, with text kept as text."""
    safe = table.rename(columns=guarded, index=guarded if index else None)
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, safe.iloc[:, position].map(guarded))
    return safe.to_csv(index=index, lineterminator="\n").encode()


def rounded(table: pd.DataFrame, digits: int) -> pd.DataFrame:
    return table.astype(object).map(number, digits=digits)


def as_html(table: pd.DataFrame, digits: int = 4) -> str:
    cells, start, end = rounded(table, digits), "\ufdd0", "\ufdd1"  # two codes that no text may hold
    marked = np.where(table.map(lambda cell: isinstance(cell, Bold)), start + cells + end, cells)
    html = pd.DataFrame(marked, table.index, table.columns).to_html(border=0, index_names=False)
    return html.replace(start, "<b>").replace(end, "</b>")


def _escaped(text: Any) -> str:
    escaped = str(text).translate(str.maketrans(_TEX))  # type: ignore[arg-type]
    return f"{{{escaped}}}" if escaped.lstrip().startswith(("[", "*")) else escaped  # no option of a \\ above


def _tex_cell(cell: Any, digits: int) -> str:
    """Numbers are set as mathematics. A deviation goes under its mean, to keep the table narrow."""
    lines = number(cell, digits).split(" ± ")
    if not all(found := [_NUMBER.fullmatch(line) for line in lines]) or len(lines) > 2:
        return _escaped(number(cell, digits))
    powers = [(m[1].replace(",", "{,}"), m[2]) for m in found if m]
    mean, *spread = (rf"{lead}{{\cdot}}10^{{{int(power)}}}" if power else lead for lead, power in powers)
    mean = rf"$\mathbf{{{mean}}}$" if isinstance(cell, Bold) else f"${mean}$"
    return (
        rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{mean}\\[-1pt]\scriptsize$\pm{spread[0]}$\end{{tabular}}"
        if spread
        else mean
    )


def as_latex(table: pd.DataFrame, digits: int = 4) -> str:
    """A `tabular` that needs only the package booktabs. A large one is set small."""
    unnamed = {"index": [None] * table.index.nlevels, "columns": [None] * table.columns.nlevels}
    styler = table.astype(object).map(_tex_cell, digits=digits).rename_axis(**unnamed).style
    styler.format_index(_escaped).format_index(_escaped, axis=1)
    alignment = "l" * table.index.nlevels + "r" * table.shape[1]
    tabular = styler.to_latex(hrules=True, multirow_align="naive", column_format=alignment)
    size = "footnotesize" if table.size <= 100 else "scriptsize"
    return f"{{\\{size}\\setlength{{\\tabcolsep}}{{3pt}}\n{tabular}}}\n" if table.size > 24 else tabular


def latex_document(exhibits: Mapping[str, Mapping[str, str]]) -> str:
    """A document beside the folder `tables`, which shows the named ones and shrinks any that would not fit."""
    tables = (
        rf"\shown{{{name}}}{{{own['label'].split()[-1]}}}{{{_escaped(own['caption'])}}}"
        for name, own in exhibits.items()
    )
    return (
        (PACKAGE / "protocol/templates/tables.tex").read_text("utf-8").replace("%TABLES", "\n".join(tables))
    )
