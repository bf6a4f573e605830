"""The five verdicts, and how pages show them."""

from html import escape

COLOURS = {
    "reproduced": "#b7e4d3",
    "partly": "#fbe7a6",
    "not reproduced": "#f6c7ad",
    "untestable": "#dddddd",
    "not run": "#f2f2f2",
}


def badge(verdict: str) -> str:
    style = f"background:{COLOURS.get(verdict, 'none')};color:#000;padding:1px 6px;border-radius:4px;white-space:nowrap"
    return f'<span style="{style}">{escape(verdict)}</span>'
