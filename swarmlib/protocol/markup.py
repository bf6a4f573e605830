"""HTML from the templates beside this file. Whatever is put into them stays text."""

from typing import Any

from jinja2 import Environment, PackageLoader

_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
)


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values)
