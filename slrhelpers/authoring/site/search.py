"""The index of the site's search page, which assets/search.js queries in the browser."""

import re
from collections.abc import Iterator
from typing import TypedDict

from markupsafe import Markup

_SECTION_HEADING = re.compile(r'<h[23] id="([^"]*)">(.*?)</h[23]>', re.DOTALL)
# Interactive figures hold scripts and data, and templates repeat a folded answer.
_UNSEARCHED = re.compile(
    r'<div class="interactive">.*?</script></div>'
    r"|<(script|style|template|summary)\b.*?</\1>|<img\b[^>]*>",
    re.DOTALL,
)
_BLOCK_END = re.compile(r"(?=</(?:p|li|td|th|pre|h1)>)")


class SearchEntry(TypedDict):
    url: str
    page: str
    heading: str
    text: str


def index_page(url: str, title: str, body: Markup) -> Iterator[SearchEntry]:
    """Yield an entry for each section of the page at `url`."""
    introduction, *fields = _SECTION_HEADING.split(_UNSEARCHED.sub("", body))
    yield SearchEntry(url=url, page=title, heading=title, text=_to_plain_text(introduction))
    for anchor, heading, html in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        yield SearchEntry(
            url=f"{url}#{anchor}",
            page=title,
            heading=_to_plain_text(heading),
            text=_to_plain_text(html),
        )


def _to_plain_text(html: str) -> str:
    return Markup(_BLOCK_END.sub(" ", html)).striptags()
