"""Rendering a notebook's cells as HTML. They are the instructor's, so their HTML is trusted."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

import pygments
from bs4 import BeautifulSoup, Tag
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from slrhelpers.authoring.site.typesetting import refine_mathml
from slrhelpers.reports import markup

PROMPT_PREFIX = "Your turn"
DEFAULT_ALT_TEXT = "The figure from this code"

_MARKDOWN_PARSER = markup.create_markdown_parser(allow_html=True).use(
    amsmath_plugin, renderer=lambda latex: markup.render_mathml(latex, {"display_mode": True})
)
_PYTHON_LEXER = PythonLexer()
_CODE_FORMATTER = HtmlFormatter(nowrap=True)


def make_anchor(heading_text: str) -> str:
    """Return a heading's id as GitHub makes it. Jupyter's fragment `A-heading` gives the same."""
    without_apostrophes = re.sub("['’]", "", heading_text.lower())
    return "-".join(re.findall(r"[\w-]+", without_apostrophes))


def parse_html(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")


def render_markdown(source: str, attachments: Mapping[str, Any] | None = None) -> Markup:
    """Render a Markdown cell's `source`, with its maths as MathML and its `attachments` inline."""
    # The converter knows the `aligned` environment only by the name `align*`.
    source = re.sub(r"(\\(?:begin|end))\{aligned\}", r"\1{align*}", source)
    document = parse_html(_MARKDOWN_PARSER.render(source))
    for element in document.find_all(True):
        _adapt_element(document, element)
        if element.has_attr("src"):
            _remove_remote_source(document, element, attachments or {})
    return Markup(document)


def _adapt_element(document: BeautifulSoup, element: Tag) -> None:
    match element.name:
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
            element["id"] = make_anchor(element.get_text())
        case "a":
            _normalize_anchors(element)
        case "p" if element.strong and element.get_text().startswith(PROMPT_PREFIX):
            element["class"] = "your-turn"
        case "pre" if element.code:
            is_python = "language-python" in element.code.get_attribute_list("class")
            element.replace_with(parse_html(render_code(element.get_text(), is_python)))
        case "math":
            refine_mathml(element)
    if element.name == "table" or element.get("display") == "block":
        element.wrap(document.new_tag("div", attrs={"class": "scrollable", "tabindex": "0"}))


def _normalize_anchors(link: Tag) -> None:
    url, separator, fragment = str(link.get("href", "")).partition("#")
    if separator and "//" not in url:
        link["href"] = f"{url}#{make_anchor(fragment)}"
    if name := link.get("id") or link.get("name"):
        link["id"] = make_anchor(str(name))


def _remove_remote_source(
    document: BeautifulSoup, element: Tag, attachments: Mapping[str, Any]
) -> None:
    """Inline an attached image. Replace any other embedded resource by a link, to work offline."""
    url = str(element["src"])
    if attachment := attachments.get(unquote(url.removeprefix("attachment:"))):
        element["src"] = make_image_url(attachment)
    elif not url.startswith("data:"):
        link = document.new_tag("a", attrs={"href": url} if "//" in url else {})
        link.string = str(element.get("alt") or element.get("title") or url)
        element.replace_with(link)


def make_image_url(mime_bundle: Mapping[str, Any]) -> str:
    """Return the image in `mime_bundle` as a data URL, or "" if it has none."""
    for mime_type in markup.IMAGE_MIME_TYPES:
        if content := mime_bundle.get(mime_type):
            if mime_type == "image/svg+xml" and "<" in content:
                return f"data:{mime_type},{quote(content)}"
            return f"data:{mime_type};base64,{''.join(content.split())}"
    return ""


def render_code(source: str, is_python: bool = True) -> Markup:
    if is_python:
        code = Markup(pygments.highlight(source, _PYTHON_LEXER, _CODE_FORMATTER))
    else:
        code = escape(source)
    template = Markup('<div class="code"><pre tabindex="0"><code>{}</code></pre></div>')
    return template.format(code.rstrip("\n"))


def is_source_hidden(cell: NotebookNode) -> bool:
    return bool(cell.metadata.get("jupyter", {}).get("source_hidden"))


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def render_outputs(cell: NotebookNode) -> Markup:
    return Markup().join(
        _render_output(output, cell.metadata.get("alt")) for output in cell.outputs
    )


def _render_output(output: NotebookNode, alt_text: str | None) -> Markup:
    mime_bundle = output.get("data", {})
    html = Markup(mime_bundle.get("text/html", ""))
    if "<script" in html:
        return Markup('<div class="interactive">{}</div>').format(html)
    if image_url := make_image_url(mime_bundle):
        alt_text = alt_text or output.metadata.get("image/png", {}).get("alt", DEFAULT_ALT_TEXT)
        return Markup('<img class="figure" alt="{}" src="{}">').format(alt_text, image_url)
    if html:
        return Markup('<div class="result scrollable" tabindex="0">{}</div>').format(html)
    if markdown := mime_bundle.get("text/markdown") or mime_bundle.get("text/latex"):
        return Markup('<div class="result">{}</div>').format(render_markdown(markdown))
    return markup.render_output(output).replace(Markup("<pre "), Markup('<pre tabindex="0" '), 1)


def render_cell(cell: NotebookNode) -> Markup:
    if cell.cell_type == "markdown":
        return render_markdown(cell.source, cell.get("attachments"))
    if cell.cell_type != "code" or not cell.source.strip():
        return Markup()
    code = render_code(cell.source)
    if is_source_hidden(cell):
        template = Markup(
            '<details class="hidden-source"><summary>Show the code</summary>{}</details>'
        )
        code = template.format(code)
    return code + render_outputs(cell)
