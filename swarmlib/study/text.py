"""Text in a notebook. Whatever it holds, it is never taken for markup or mathematics."""

import inspect
import textwrap
from collections.abc import Iterable
from html import escape
from typing import Any

from IPython.display import display


def show_html(html: str, plain: str, **metadata: Any) -> None:
    wrapped = f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
    display({"text/html": wrapped, "text/plain": plain}, metadata=metadata, raw=True)


def say(*sentences: str) -> None:
    """Show computed sentences as a paragraph."""
    if text := " ".join(sentences):
        show_html(f"<p>{escape(text)}</p>", text)


def listed(names: Iterable[str], joint: str = "and") -> str:
    *others, last = list(names) or [""]
    return f"{', '.join(others)} {joint} {last}" if others else last


def source(*functions: Any) -> None:
    """Show the library's real code."""
    code = "\n".join(textwrap.dedent(inspect.getsource(getattr(f, "py_func", f))) for f in functions)
    display({"text/markdown": f"```python\n{code}```", "text/plain": code}, raw=True)
