"""Recovering a written answer that was typed outside its cell."""

import ast
import re
from collections.abc import Collection, Sequence
from itertools import batched

from slrhelpers.course.identify import MARKDOWN_LINK, SubmittedCell, normalize_source


def is_prose(cell: SubmittedCell) -> bool:
    """Return whether `cell` is text. That includes bare text or only comments in a code cell."""
    if cell.cell_type != "code":
        return True
    try:
        return not ast.parse(cell.source, "<cell>").body
    except SyntaxError, ValueError, RecursionError, MemoryError:
        has_magics = any(line.lstrip().startswith(("%", "!")) for line in cell.source.splitlines())
        return not has_magics


def join_prose(cells: Sequence[SubmittedCell]) -> SubmittedCell:
    """Return one Markdown cell with the text and the attachments of all `cells`."""
    return SubmittedCell(
        "markdown",
        "\n\n".join(cell.source.strip() for cell in cells),
        attachments={name: bundle for cell in cells for name, bundle in cell.attachments.items()},
    )


def extract_text_typed_in_prompt(source: str, prompts: Collection[str]) -> str:
    """Return what a student typed into a prompt's cell, which began as one of `prompts`.

    It is the text after the longest of `prompts` that `source` starts with. If the prompt itself
    was edited, it is the lines of `source` that are in none of `prompts`.
    """
    end_offsets = []
    for prompt in prompts:
        # Comparing the first character avoids compiling a pattern for most prompts.
        if prompt.strip() and source.startswith(prompt[0]):
            match = re.match(_build_prompt_pattern(prompt), source)
            if match:
                end_offsets.append(match.end())
    if end_offsets:
        return source[max(end_offsets) :].strip()
    prompt_lines = {
        normalize_source(line, "markdown") for prompt in prompts for line in prompt.splitlines()
    }
    typed_lines = [
        line
        for line in source.splitlines()
        if not line.strip() or normalize_source(line, "markdown") not in prompt_lines
    ]
    return "\n".join(typed_lines).strip()


def _build_prompt_pattern(prompt: str) -> str:
    """Return a regex for `prompt` in which each link may have any URL, or be plain text."""
    *parts, trailing_text = MARKDOWN_LINK.split(prompt)
    pattern = ""
    for text, link_text, _url in batched(parts, 3, strict=True):
        pattern += rf"{re.escape(text)}!?\[?{re.escape(link_text)}(?:\]\([^()]*\))?"
    return pattern + re.escape(trailing_text)
