"""Rounding and formatting of the numbers and tables in a question."""

import math
import re
from collections.abc import Iterable, Sequence

from markdown_it import MarkdownIt
from markupsafe import Markup

ANSWER_DIGITS = 3
DISPLAY_DIGITS = 4
MINUS_SIGN = "\N{MINUS SIGN}"
# Beyond these powers of ten, a reader would miscount the digits.
POSITIONAL_EXPONENTS = range(-5, 10)

# Questions use Unicode symbols and no TeX, so that every LMS shows them without a maths service.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


def render_markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))


def render_inline_markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.renderInline(text))


def escape_markdown(text: str) -> str:
    """Return `text` on one line, with each character that Markdown would interpret escaped."""
    return re.sub(r"([\\`*_\[\]<>|&!#])", r"\\\1", " ".join(text.split()))


def get_exponent(value: float) -> int:
    """Return the power of ten of the first significant digit of `value`, or 0 if it is zero."""
    return math.floor(math.log10(abs(value))) if value else 0


def count_decimals(value: float, digits: int) -> int:
    """Return the decimals that show `digits` significant digits.

    Whole digits are kept, unless `value` is shown in scientific notation.
    """
    if value == 0:
        return 0
    decimals = digits - 1 - get_exponent(value)
    return max(0, decimals) if get_exponent(value) in POSITIONAL_EXPONENTS else decimals


def round_significant(value: float, digits: int = DISPLAY_DIGITS) -> float:
    return round(float(value), count_decimals(value, digits))


def format_number(value: float, digits: int = DISPLAY_DIGITS) -> str:
    """Format `value` with no trailing zeros, and no separator that could be a decimal comma."""
    if get_exponent(value) not in POSITIONAL_EXPONENTS:
        return format_scientific(value, digits)
    text = f"{value + 0.0:.{count_decimals(value, digits)}f}"
    if "." in text:
        text = text.rstrip("0").removesuffix(".")
    return text.replace("-", MINUS_SIGN)


def format_scientific(value: float, digits: int) -> str:
    """Format `value` as a calculator does. Unlike "2 × 10⁹", "2e9" is safe after a division sign.

    >>> format_scientific(0.000000123456, digits=4)
    '1.235e−7'
    """
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{format_number(float(mantissa), digits)}e{int(exponent)}".replace("-", MINUS_SIGN)


def format_operand(value: float, digits: int = DISPLAY_DIGITS) -> str:
    """Format `value` for use after an operator, in parentheses if it is negative."""
    text = format_number(value, digits)
    return f"({text})" if value < 0 else text


def format_answer(value: float) -> str:
    """Format a result with all `ANSWER_DIGITS` significant digits, trailing zeros included."""
    if get_exponent(value) not in POSITIONAL_EXPONENTS:
        return format_scientific(value, ANSWER_DIGITS)
    decimals = count_decimals(round_significant(value, ANSWER_DIGITS), ANSWER_DIGITS)
    return f"{value:.{decimals}f}".replace("-", MINUS_SIGN)


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a Markdown table whose first column is aligned left and whose others are right."""
    alignments = [":--", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, alignments, *rows])


def join_paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(paragraphs)


def capitalize_first(text: str) -> str:
    """Unlike `str.capitalize`, keep the case of the other letters, as in "pH"."""
    return text[:1].upper() + text[1:]
