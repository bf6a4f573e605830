"""A notebook's figures and tables: numbered, captioned, shown, and kept as files."""

import io
import re
from html import escape
from string import digits as DIGITS
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import SVG, Image, display
from matplotlib.figure import Figure

from . import plots
from .formats import as_csv, as_html, as_latex, latex_document, rounded
from .text import say, show_html


class Exhibits:
    """In a paper's notebook, `figure_3` keeps the paper's number, and the others count from Figure A1.

    With `all_formats`, PDF and LaTeX are kept too. `hidden` shows and keeps nothing.
    """

    def __init__(self, of_paper: bool, all_formats: bool, hidden: bool) -> None:
        self.of_paper, self.all_formats, self.hidden = of_paper, all_formats, hidden
        self.files: dict[str, bytes] = {}
        self.shown: dict[tuple[str, str], dict[str, Any]] = {}
        self.curves_of: set[str] = set()  # the experiments whose curves a figure draws

    def figure(self, name: str, figure: Figure, caption: str = "") -> None:
        """Show a figure, and keep it as PNG and PDF. One with another script in it is shown and kept as SVG."""
        plt.close(figure)
        if self.hidden:
            return None
        if not any(ax.has_data() or ax.texts for ax in figure.axes):
            return self._missing("figure", name)
        self.curves_of |= getattr(figure, "curves_of", set())
        figure.savefig(png := io.BytesIO(), format="png")
        self.files[f"figures/{name}.png"] = png.getvalue()
        picture: Any = Image(png.getvalue(), alt=(alt := f"{caption} {plots.described(figure)}".strip()))
        if plots.needs_other_fonts(figure):
            figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
            self.files[f"figures/{name}.svg"], picture = svg.getvalue(), SVG(svg.getvalue())
        self._show_picture(name, picture, caption, alt=alt)
        if self.all_formats:
            figure.set_layout_engine("none")  # it is laid out already
            figure.savefig(pdf := io.BytesIO(), format="pdf", metadata={"CreationDate": None})
            self.files[f"figures/{name}.pdf"] = pdf.getvalue()

    def image(self, name: str, image: Image, caption: str = "") -> None:
        """Show and keep a PNG, which may be animated."""
        self.files[f"figures/{name}.png"] = image.data
        self._show_picture(name, image, caption, alt=f"{caption} {image.alt or ''}".strip())

    def table(self, name: str, table: pd.DataFrame, digits: int = 4, caption: str = "") -> None:
        """Show a table, rounded, and keep it as CSV (unrounded) and LaTeX. tables.tex prints them all."""
        if self.hidden:
            return None
        if table.empty:
            return self._missing("table", name)
        self._show_caption(exhibit := self._numbered("table", name, caption))
        show_html(
            as_html(table, digits), rounded(table, digits).to_string(index_names=False), exhibit=exhibit
        )
        if self.all_formats:
            self.keep(name, table)
            self.files[f"tables/{name}.tex"] = as_latex(table, digits).encode()
            tables = {n: own for (kind, n), own in self.shown.items() if kind == "table"}
            self.files["tables.tex"] = latex_document(tables).encode()

    def keep(self, name: str, table: pd.DataFrame) -> None:
        """Keep a table as CSV, without showing it."""
        self.files[f"tables/{name}.csv"] = as_csv(table, index=True)

    def named(self, names: list[str]) -> list[dict[str, Any]]:
        return [exhibit for name in names for (_, own), exhibit in self.shown.items() if own == name]

    def _numbered(self, kind: str, name: str, caption: str) -> dict[str, Any]:
        letter = "S" if name.startswith("solution_") else "A" * self.of_paper  # a handout lacks the former
        if (kind, name) in self.shown:  # its cell is run again
            label = self.shown[kind, name]["label"]
        elif self.of_paper and (theirs := re.fullmatch(rf"{kind}_(\d+)", name)):
            label = f"{kind.title()} {theirs[1]}"
        else:
            prefix = f"{kind.title()} {letter}"
            label = f"{prefix}{1 + sum(own['label'].rstrip(DIGITS) == prefix for own in self.shown.values())}"
        exhibit = {"id": label.replace(" ", "-"), "label": label, "stem": f"{kind}s/{name}"}
        self.shown[kind, name] = exhibit | {"caption": caption or name.replace("_", " ")}
        return self.shown[kind, name]

    def _show_picture(self, name: str, picture: Any, caption: str, **more: Any) -> None:
        exhibit = self._numbered("figure", name, caption)
        display(picture, metadata={"exhibit": exhibit | more})
        self._show_caption(exhibit)

    def _show_caption(self, exhibit: dict[str, Any]) -> None:
        label, caption = exhibit["label"], exhibit["caption"]
        html = f'<p id="{exhibit["id"]}"><b>{label}.</b> {escape(caption)}</p>'
        show_html(html, f"{label}. {caption}", repeated=True)  # a page makes its own, with downloads

    def _missing(self, kind: str, name: str) -> None:
        say(f"Not run with these parameters: the {kind} {name}.")
