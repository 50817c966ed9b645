"""Feedback pages as a notebook of Markdown cells, which render without being run or trusted."""

import html
import json
import re
from collections.abc import Iterable

NOTICE = (
    "**This is your feedback, not your work.** Canvas gives it the name of the file that you "
    "handed in, so take care not to save it over your own notebook."
)
# Jupyter removes style sheets, and keeps only some inline styles.
BOX_STYLE = "padding: 8px 12px; margin: 8px 0; border-left: 4px solid"
STYLE_BY_CLASS = {
    "total": "font-size: 2em; font-weight: bold",
    "verdict": f"{BOX_STYLE} #8a949e; white-space: pre-wrap",
    "comment": f"{BOX_STYLE} #2f7fc7",
    "code": "padding: 8px 12px; margin: 8px 0; border: 1px solid #c8cdd2; white-space: pre-wrap",
    "error": "color: #c8500f; white-space: pre-wrap",
}
MATH_OR_IMAGE = re.compile(r"(<(?:math\b.*?</math|img\b[^>]*)>)", re.DOTALL)
MATH_SOURCE = re.compile(r'<math\b[^>]*?\balttext="([^"]*)"')
STYLED_CLASS = re.compile(rf' class="({"|".join(STYLE_BY_CLASS)})"(?=[^<>]*>)')
POINTS_SPAN = re.compile(r'<span class="points">(.*?)</span>')  # only a style separates it
UNSUPPORTED_TAG = re.compile(r"</?(?:main|section|header|details|summary)\b[^>]*>")
MATH_DELIMITER_IN_TEXT = re.compile(r"[$\\](?![^<>]*>)")


def convert_pages_to_notebook(pages: Iterable[str]) -> bytes:
    """Return a notebook with a cell for the header and for each section of the HTML `pages`."""
    sources = [NOTICE]
    for page in pages:
        body = page.partition("<body>")[2].rpartition("</body>")[0]
        sources += map(_convert_section, re.split(r"<section\b[^>]*>", body))
    cells = [
        {"cell_type": "markdown", "id": f"feedback-{index}", "metadata": {}, "source": source}
        for index, source in enumerate(sources)
    ]
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "cells": cells,
        "metadata": {"kernelspec": kernelspec},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, ensure_ascii=False).encode()


def _convert_section(section: str) -> str:
    """Return one HTML block on one line, so that no student text is parsed as Markdown."""
    segments = MATH_OR_IMAGE.split(section)
    segments[::2] = map(_convert_text, segments[::2])
    segments[1::2] = map(_convert_math_or_image, segments[1::2])
    return f"<div>{''.join(segments)}</div>"


def _convert_text(text: str) -> str:
    text = UNSUPPORTED_TAG.sub("", text)
    text = POINTS_SPAN.sub(r"(\1)", text)
    text = STYLED_CLASS.sub(lambda match: f' style="{STYLE_BY_CLASS[match[1]]}"', text)
    # MathJax starts a formula at a delimiter, unless the delimiter is alone in its element.
    text = MATH_DELIMITER_IN_TEXT.sub(lambda match: f"<span>&#{ord(match[0])};</span>", text)
    return _escape_markdown(text, newline="&#10;")


def _convert_math_or_image(element: str) -> str:
    if match := MATH_SOURCE.match(element):  # Jupyter removes MathML
        latex = " ".join(html.unescape(match[1]).split())
        return "$" + latex.replace("<", r"\lt ").replace(">", r"\gt ") + "$"
    return _escape_markdown(element, newline="")


def _escape_markdown(text: str, newline: str) -> str:
    text = text.replace("$", "&#36;").replace("`", "&#96;")
    return text.replace("\r", "").replace("\n", newline)
