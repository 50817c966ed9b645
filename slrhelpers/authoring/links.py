"""Rewriting the links in Markdown to their published URLs, or to plain text."""

import base64
import html
import mimetypes
import os
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote, unquote

# The URL of each published file, by its path in the course. None marks a file that is held back.
UrlsByPath = Mapping[Path, str | None]
HELD_BACK_LABEL = "not yet available"

_TARGET = r"<[^>\n]*>|(?:[^\s()]|\([^\s()]*\))*"
_LINK_DEFINITION = re.compile(
    rf"""^ {{0,3}}\[([^\]\n]+)\]: +({_TARGET})(?: +["'(].*["')])? *$""", re.MULTILINE
)
# The first line matches code, maths and escapes, so that link syntax inside them is skipped.
_TOKEN = re.compile(
    rf"""
      (?P<fence>`+|~~~+) .*? (?P=fence) | \$\$ .*? \$\$ | \$[^\s$](?:[^$\n]*[^\s$])?\$ | \\.
    | (?P<image_prefix>!?) \[ (?P<text>(?:[^\[\]]|\[[^\[\]]*\])*) \]
      (?: \( \s* (?P<target>{_TARGET}) (?:\s+(?:"[^"]*"|'[^']*'))? \s* \)
        | \[ (?P<label>[^\]]*) \] | (?!:) )
    | (?P<tag><(?:a|img)\s[^>]*?) \b(?P<attribute>href|src) \s*=\s*
      (?P<value>"[^"]*"|'[^']*'|[^\s>]+)
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_NON_FILE_TARGET = re.compile(r"[a-z][a-z\d+.-]+:|//|#", re.IGNORECASE)


def rewrite_links(
    markdown: str, base_directory: Path, urls: UrlsByPath, files: Mapping[str, Path]
) -> str:
    """Point the links of `markdown`, which are relative to `base_directory`, at `urls`.

    A link to a path that has no URL becomes text. An image in `files` becomes a data URL.

    >>> urls = {Path("/c/1.ipynb"): "1.html", Path("/c/3.ipynb"): None}
    >>> rewrite_links("[One](1.ipynb#top), [two](2.ipynb), [3](3.ipynb)", Path("/c"), urls, {})
    '[One](1.html#top), two, 3 (not yet available)'
    """
    targets_by_label = {
        label.lower(): target for label, target in _LINK_DEFINITION.findall(markdown)
    }

    def resolve_path(target: str) -> Path:
        return Path(os.path.normpath(base_directory / _get_relative_path(target)))

    def resolve_url(target: str, is_image: bool) -> str | None:
        if _NON_FILE_TARGET.match(target):
            return target
        if is_image:
            image_path = files.get(_get_relative_path(target))
            return _make_data_url(image_path) if image_path else None
        url = urls.get(resolve_path(target))
        _, separator, fragment = target.partition("#")
        return quote(url) + separator + fragment if url else None

    def rewrite_html_attribute(token: re.Match[str]) -> str:
        target = html.unescape(token["value"].strip("\"'"))
        url = resolve_url(target, is_image=token["attribute"].lower() == "src")
        if url is None:
            return token["tag"]
        return f'{token["tag"]}{token["attribute"]}="{html.escape(url)}"'

    def rewrite_token(token: re.Match[str]) -> str:
        if token["tag"]:
            return rewrite_html_attribute(token)
        if token["text"] is None:
            return token[0]
        target = token["target"] or targets_by_label.get((token["label"] or token["text"]).lower())
        if not target:
            return token[0]
        target = target.strip("<>")
        text = _TOKEN.sub(rewrite_token, token["text"])
        url = resolve_url(target, is_image=bool(token["image_prefix"]))
        if url is None:
            return f"{text} ({HELD_BACK_LABEL})" if resolve_path(target) in urls else text
        if url == target and text == token["text"]:
            return token[0]
        return f"{token['image_prefix']}[{text}]({url})"

    return _TOKEN.sub(rewrite_token, markdown)


def _get_relative_path(target: str) -> str:
    return Path(os.path.normpath(unquote(target.partition("#")[0]))).as_posix()


def _make_data_url(image_path: Path) -> str:
    mime_type = mimetypes.guess_type(image_path)[0]
    return f"data:{mime_type};base64,{base64.b64encode(image_path.read_bytes()).decode()}"


def make_urls_relative(page_url: str, urls: UrlsByPath) -> UrlsByPath:
    """Return `urls` relative to `page_url`. All of them must start from the same root."""
    page_directory = posixpath.dirname(page_url) or "."
    return {path: url and posixpath.relpath(url, page_directory) for path, url in urls.items()}
