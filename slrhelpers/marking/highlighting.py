"""Highlights the numbers in an answer that are roundings of the student's own values."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from bs4 import BeautifulSoup, NavigableString, Tag
from markupsafe import Markup

from slrhelpers.marking.evidence import StudentValue

MAX_RELATIVE_ERROR = 0.05
NUMBER = re.compile(
    r"(?<![\w.])(?P<sign>[-−])?"
    r"(?P<digits>(?:\d{1,15}(?:[.,]\d{1,20}){0,4}|\.\d{1,20})(?:[eE][-+]?\d{1,2})?)(?!\d)"
    r"(?=(?P<percent> ?%| per ?cent)?)"
)
GROUPED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def highlight_values(answer_html: Markup, values: Sequence[StudentValue]) -> Markup:
    """Give each matching number in `answer_html` the class "match", and its name as a title."""
    named_numbers = [(value.name, number) for value in values for number in _list_numbers(value)]
    if not named_numbers:
        return answer_html
    soup = BeautifulSoup(answer_html, "html.parser")
    for text_node in soup.find_all(string=NUMBER):
        parent = text_node.parent
        if parent is not None and parent.name == "mn":  # MathML cannot hold a <mark>.
            match = NUMBER.match(text_node)
            if match and (name := _find_matching_name(match, named_numbers)):
                parent.attrs |= {"class": "match", "title": name}
        else:
            text_node.replace_with(*_split_at_matches(soup, text_node, named_numbers))
    return Markup(soup)


def _list_numbers(value: StudentValue) -> list[float]:
    """Return a number's value, or the elements of a list such as the interval "[0.1, 2.6]"."""
    if not isinstance(value.value, str):
        return [value.value]
    if not re.fullmatch(r"\[.*\]", value.value):
        return []
    return [float(text) for text in re.findall(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?", value.value)]


def _split_at_matches(
    soup: BeautifulSoup, text: NavigableString, named_numbers: Sequence[tuple[str, float]]
) -> Iterator[str | Tag]:
    start = 0
    for match in NUMBER.finditer(text):
        if name := _find_matching_name(match, named_numbers):
            yield text[start : match.start()]
            yield soup.new_tag("mark", attrs={"class": "match", "title": name}, string=match[0])
            start = match.end()
    yield text[start:]


def _find_matching_name(
    match: re.Match[str], named_numbers: Sequence[tuple[str, float]]
) -> str | None:
    for name, number in named_numbers:
        # A number with no sign may describe a negative value, as in "falls by 3.2".
        if match["sign"] and number >= 0:
            continue
        magnitudes = [abs(number), abs(number) * 100] if match["percent"] else [abs(number)]
        for written in _parse_interpretations(match["digits"]):
            if any(_is_rounding_of(written, magnitude) for magnitude in magnitudes):
                return name
    return None


def _parse_interpretations(digits: str) -> Iterator[Decimal]:
    """Yield the number with a comma as the thousands separator, and as the decimal mark."""
    if GROUPED_THOUSANDS.fullmatch(digits):
        yield Decimal(digits.replace(",", ""))
    with_point = digits.replace(",", ".")
    if with_point.count(".") <= 1:
        yield Decimal(with_point)


def _is_rounding_of(written: Decimal, magnitude: float) -> bool:
    error = abs(float(written) - magnitude)
    exponent = int(written.as_tuple().exponent)
    if exponent == 0:
        if written < 10:  # Such as the 1 of "1 mm", which would match any value near 1.
            return error == 0
        exponent = int(written.normalize().as_tuple().exponent)  # 650 may be rounded to tens.
    half_unit = 0.5 * 10.0**exponent
    return error <= min(half_unit * (1 + 1e-9), MAX_RELATIVE_ERROR * magnitude)
