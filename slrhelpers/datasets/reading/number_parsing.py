"""Parse numbers as spreadsheets display them, with a decimal point or a decimal comma."""

import re
from collections.abc import Sequence
from contextlib import suppress

DECIMAL_MARKS = ".,"
MISSING_MARKERS = {"", "na", "n/a", "#n/a", "nan", "null", "none", ".", "..", "-", "–", "—", "?"}


def _compile_number_pattern(decimal_mark: str, thousands_mark: str) -> re.Pattern[str]:
    grouped_digits = rf"[1-9]\d{{0,2}}(?:[{thousands_mark}\s'’]\d{{3}})+"
    return re.compile(
        rf"[$€£¥]?(?P<sign>[-+−]?)[$€£¥]?\s?(?=[{decimal_mark}]?\d)"
        rf"(?P<integer>{grouped_digits}|\d*)(?:[{decimal_mark}](?P<fraction>\d*))?"
        r"(?P<exponent>[eE][-+]?\d{1,3})?\s?[$€£¥%]?"
    )


NUMBER_PATTERNS = {".": _compile_number_pattern(".", ","), ",": _compile_number_pattern(",", ".")}
# Text with only these characters can be passed to `float`, which is much faster than the patterns.
FLOAT_CHARACTERS = {".": "[-+0-9eE.]*", ",": "[-+0-9eE]*"}


def parse_formatted_number(text: str, decimal_mark: str) -> float | None:
    """Return the number in `text`, or None if it is not a number with `decimal_mark`.

    >>> parse_formatted_number("1.234,5", ","), parse_formatted_number("$1,234", ".")
    (1234.5, 1234.0)
    >>> parse_formatted_number("1,5", ".") is None
    True
    """
    if text.endswith((")", "-")):  # Accounting formats write -5 as (5) or 5-.
        text = re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text)
    match = NUMBER_PATTERNS[decimal_mark].fullmatch(text)
    if match is None:
        return None
    sign, integer, fraction, exponent = match.groups("")
    if not integer.isdigit():
        integer = re.sub(r"\D", "", integer)
    return float(f"{sign.replace('−', '-')}{integer}.{fraction}0{exponent}")


def parse_formatted_numbers(texts: Sequence[str], decimal_mark: str) -> list[float] | None:
    """Return `texts` as numbers, or None if any of them is not a number with `decimal_mark`."""
    if re.fullmatch(FLOAT_CHARACTERS[decimal_mark], "".join(texts)):
        with suppress(ValueError):
            return list(map(float, texts))
    numbers = []
    for text in texts:
        number = parse_formatted_number(text, decimal_mark)
        if number is None:
            return None
        numbers.append(number)
    return numbers


def is_missing(text: str) -> bool:
    """Return whether `text` is a common marker for a missing value in a numeric column."""
    return text.lower() in MISSING_MARKERS


def is_number(text: str) -> bool:
    """Return whether `text` is a number with either decimal mark."""
    return any(parse_formatted_number(text, mark) is not None for mark in DECIMAL_MARKS)


def has_number(cells: Sequence[str]) -> bool:
    """Return whether any of `cells` is a number."""
    return any(is_number(cell.strip()) for cell in cells)


def parse_number(text: str) -> float | None:
    """Parse a score. Scores have no thousands separators, so either mark is the decimal mark.

    >>> parse_number("1,125"), parse_number("2.50"), parse_number("50%"), parse_number("EX")
    (1.125, 2.5, None, None)
    """
    normalized = text.strip().replace(",", ".").replace("−", "-")
    return float(normalized) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", normalized) else None
