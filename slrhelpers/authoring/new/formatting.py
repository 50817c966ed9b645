"""Format numbers and the instructor's text for a lab's Markdown and code."""

import json
import re
from collections.abc import Sequence

import numpy as np

from slrhelpers.checks.serialize.variables import format_label


def format_number(value: float, digits: int = 4) -> str:
    """Format `value` to `digits` significant digits, keeping every digit of its integer part.

    >>> [format_number(value) for value in (49.68557, -57808.31, 2010.0, 4e-28)]
    ['49.69', '-57,808', '2010', '4e-28']
    >>> format_number(0.0000123456, 2)
    '0.000012'
    """
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"
    text = f"{value:.{digits}g}"
    return np.format_float_positional(float(text), trim="-") if abs(value) >= 1e-6 else text


def escape_markdown(text: object) -> str:
    """Return `text` as one line of Markdown that renders literally, including $ and #."""
    line = " ".join(str(text).split())
    escaped = re.sub(r"[\\`*_<\[\]~&|]|^[#>+-]|^%(?=%)", r"\\\g<0>", line)
    return escaped.replace("$", r"<span>\$</span>")


def format_level(level: object) -> str:
    """Return the name of a categorical `level` as quoted Markdown."""
    return f'"{escape_markdown(format_label(level))}"'


def join_words(items: Sequence[str]) -> str:
    """Join `items` as an English list.

    >>> join_words(["a"]), join_words(["a", "b", "c"])
    ('a', 'a, b and c')
    """
    *leading_items, last_item = items
    return f"{', '.join(leading_items)} and {last_item}" if leading_items else last_item


def format_literal(value: object) -> str:
    """Return `value` as a Python literal, with the double quotes that the other labs use."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else str(value)
