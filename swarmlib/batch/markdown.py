"""A notebook's Markdown as HTML that needs no network: its formulas become MathML, which browsers draw."""

import re
from collections.abc import Callable
from html import unescape
from itertools import count
from typing import Any

from math_core import LatexToMathML
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

_MATHS = LatexToMathML(continue_on_error=True, allow_unreliable_rendering=True)


def unbroken(html: str) -> str:
    """A browser would break a line inside 1e-05."""
    return re.sub(r"\b\d[\d.]*e-\d+", r"<nobr>\g<0></nobr>", html)


class Renderer(IPythonRenderer):
    """Renders the cells of one page, and collects its `contents`. `address` mends a link, or drops it by None."""

    def __init__(self, address: Callable[[str], str | None] = lambda url: None) -> None:
        super().__init__(escape=False)
        self.address, self.contents = address, list[tuple[int, str, str]]()
        self.parser = MarkdownWithMath(renderer=self)

    def markdown(self, source: str, attachments: dict[str, Any] | None = None) -> str:
        self.attachments = attachments or {}
        html = self.parser.render(source)
        return re.sub(r"(?s)<table>.*?</table>", r'<div class="scroll">\g<0></div>', html)

    def heading(self, text: str, level: int, **_: Any) -> str:
        words = unescape(re.sub("<[^>]*>", "", text))
        slug, taken = "-".join(re.findall(r"\w+", words.lower())), [id for _, id, _ in self.contents]
        id = next(id for n in count(1) if (id := slug + f"-{n}" * (n > 1)) not in taken)
        self.contents += [(level, id, words)] * (level in (2, 3))
        return f'<h{level} id="{id}">{text}</h{level}>\n'

    def text(self, text: str) -> str:
        return unbroken(super().text(text))

    def link(self, text: str, url: str, title: str | None = None) -> str:
        target = url if re.match(r"#|\w+:", url) else self.address(url)
        return super().link(text, target, title) if target else text

    def inline_math(self, body: str) -> str:
        return _MATHS.convert_with_local_state(body, displaystyle=False)

    def block_math(self, body: str) -> str:
        return f'<span class="formula">{_MATHS.convert_with_local_state(body, displaystyle=True)}</span>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")
