"""Renders HTML templates, in which every value is escaped unless it is `Markup`."""

import re
from functools import cache, lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from slrhelpers.reports.markup import render_inline_markdown, render_instructor_markdown


@lru_cache(maxsize=256)  # Many students get the same message.
def _render_backticks(message: str) -> Markup:
    """Escape a check's message, and put each backticked name in a <code> element."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def _format_points(points: float) -> str:
    return f"{points:g}"


@cache
def _load_template(path: Path) -> Template:
    """Load a template that can include the files beside it, and theme.css."""
    environment = Environment(
        loader=FileSystemLoader([path.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "with_code": _render_backticks,
        "points": _format_points,
        "markdown": render_instructor_markdown,
        "inline_markdown": render_inline_markdown,
    }
    return environment.get_template(path.name)


def render_template(template_path: Path, **context: object) -> str:
    return _load_template(template_path).render(context)
