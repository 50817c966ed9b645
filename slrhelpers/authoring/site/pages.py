"""The frame that the site's pages share. Each page embeds its styles, scripts and images."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from markupsafe import Markup

from slrhelpers.authoring.publication import Document
from slrhelpers.authoring.site.cells import render_markdown
from slrhelpers.reports.templates import render_template

ASSET_DIRECTORY = Path(__file__).with_name("assets")
# Whatever a lesson holds, the browser makes no network request.
CONTENT_SECURITY_POLICY = Markup(
    "default-src 'none'; img-src data: blob:; media-src data:; font-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline' file:"
)


@dataclass(frozen=True)
class Link:
    text: str
    url: str  # percent-encoded; relative to the site's root, or absolute

    @property
    def is_download(self) -> bool:
        return self.url.endswith(".ipynb") and not self.is_external

    @property
    def is_external(self) -> bool:
        return self.url.startswith("https://")


@dataclass(frozen=True)
class Navigation:
    """The links that every page has."""

    lessons: Sequence[Link] = ()
    header: Sequence[Link] = ()


def render_asset(filename: str, **context: object) -> Markup:
    return Markup(render_template(ASSET_DIRECTORY / filename, **context))


def render_html_document(filename: str, **context: object) -> str:
    """Render a template that makes a whole HTML document, and so embeds the maths font."""
    return render_asset(
        filename, policy=CONTENT_SECURITY_POLICY, math_font=_encode_math_font(), **context
    )


@cache
def _encode_math_font() -> str:
    """Many phones have no maths font, and then can't draw a root."""
    return base64.b64encode((ASSET_DIRECTORY / "math.woff").read_bytes()).decode()


def get_plain_title(document: Document) -> str:
    return _strip_markdown(document.title)


@cache
def _strip_markdown(heading: str) -> str:
    return render_markdown(f"# {heading}").striptags()


def render_page(
    url: str, title: str, body: Markup, navigation: Navigation, actions: Sequence[Link] = ()
) -> str:
    """Put `body` in the frame of the page at `url`. `actions` are the buttons above it."""
    headings = re.findall(r'<h2 id="([^"]*)">(.*?)</h2>', body)
    lesson_pairs = list(pairwise(navigation.lessons))
    return render_html_document(
        "page.html",
        url=url,
        root="../" * url.count("/"),
        title=title,
        body=body,
        sections=[Link(Markup(text).striptags(), f"#{anchor}") for anchor, text in headings],
        navigation=navigation,
        actions=actions,
        previous_lesson=next((first for first, second in lesson_pairs if second.url == url), None),
        next_lesson=next((second for first, second in lesson_pairs if first.url == url), None),
    )
