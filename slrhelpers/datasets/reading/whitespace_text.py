"""Recognize and split a table whose columns are separated by spaces.

Titles and notes contain spaces too, so the table is located from its rows of numbers, and the
lines around it are left unsplit.
"""

import re
from collections import Counter
from dataclasses import dataclass

from slrhelpers.datasets.reading.number_parsing import has_number

SAMPLE_CHARACTERS, SAMPLE_LINES = 500_000, 600
# A cell ends at any space. Alternatively it ends at two spaces, so that it may contain single ones.
CELL_PATTERNS = (
    re.compile(r""""([^"]*)"(?!\S)|'([^']*)'(?!\S)|(\S+)"""),
    re.compile(r""""([^"]*)"(?! ?\S)|'([^']*)'(?! ?\S)|(\S+(?: \S+)*)"""),
)
ANNOTATION_PREFIX = re.compile(r"\s*(#+|\w+:\s)")  # such as "#", "Data: " or "Source: "
RULE_CHARACTERS = " \t\r\n\xa0-=_"  # A line with only these is a horizontal rule.
OTHER_SEPARATOR = re.compile(r"[;|]|(?<!\d),|,(?!\d)")  # A comma may be part of a number.


@dataclass(frozen=True)
class _Layout:
    """The position of a table among the lines of a file, when split with `cell_pattern`."""

    cell_pattern: re.Pattern[str]
    header_index: int
    regular_line_count: int


def split_on_whitespace(text: str) -> list[list[str]]:
    """Return the cells of each line of `text`, or [] if it is not a space-separated table."""
    sample = _split_lines(text[:SAMPLE_CHARACTERS])[:SAMPLE_LINES]
    layouts = [layout for pattern in CELL_PATTERNS if (layout := _find_layout(sample, pattern))]
    if not layouts:
        return []
    layout = max(layouts, key=lambda layout: layout.regular_line_count)

    lines = _split_lines(text)
    start, end = layout.header_index, len(lines)
    while _is_note(lines[end - 1], layout.cell_pattern):
        end -= 1
    rows = [[line] for line in lines]
    rows[start] = _split_header(lines[start], layout.cell_pattern)
    for index in range(start + 1, end):
        rows[index] = _split_cells(lines[index], layout.cell_pattern)
    return rows


def _split_lines(text: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", text)


def _split_cells(line: str, cell_pattern: re.Pattern[str]) -> list[str]:
    return ["".join(groups) for groups in cell_pattern.findall(line)]


def _split_header(line: str, cell_pattern: re.Pattern[str]) -> list[str]:
    prefix = ANNOTATION_PREFIX.match(line)
    return _split_cells(line[prefix.end() :] if prefix else line, cell_pattern)


def _has_value(cells: list[str]) -> bool:
    return has_number(cells) or "NA" in cells


def _is_note(line: str, cell_pattern: re.Pattern[str]) -> bool:
    return bool(ANNOTATION_PREFIX.match(line)) or not _has_value(_split_cells(line, cell_pattern))


def _find_layout(lines: list[str], cell_pattern: re.Pattern[str]) -> _Layout | None:
    """Locate the table in `lines`, or return None if `cell_pattern` does not yield one."""
    widths = {
        index: len(_split_cells(line, cell_pattern))
        for index, line in enumerate(lines)
        if not (OTHER_SEPARATOR.search(line) or _is_note(line, cell_pattern))
    }
    width_counts = Counter(width for width in widths.values() if width > 1)
    if not width_counts:
        return None
    [(width, _)] = width_counts.most_common(1)
    data_indexes = [index for index in widths if widths[index] == width]

    header_index = _find_header_index(lines, data_indexes, cell_pattern)
    header_line = lines[header_index]
    if re.search(r"[,;|]", re.sub(r'"[^"]*"', "", header_line)):
        return None
    data_lines = [lines[index] for index in data_indexes if index > header_index]
    body_line_count = sum(
        not _is_note(line, cell_pattern) or bool(OTHER_SEPARATOR.search(line))
        for line in lines[header_index + 1 :]
    )
    if len(data_lines) <= body_line_count / 2:
        return None
    header_width = len(_split_header(header_line, cell_pattern))
    if any("\t" in line for line in data_lines):
        # Tabs that align the columns vary in number. Otherwise two tabs enclose an empty cell.
        tab_counts = {line.count("\t") for line in [header_line, *data_lines]} - {0}
        is_rectangular = len(data_lines) == body_line_count and width - header_width in (0, 1)
        if not is_rectangular or (len(tab_counts) == 1 and "\t" in data_lines[0]):
            return None
    return _Layout(cell_pattern, header_index, len(data_lines) + int(header_width == width))


def _find_header_index(
    lines: list[str], data_indexes: list[int], cell_pattern: re.Pattern[str]
) -> int:
    """Return the index of the nearest line of words above the middle of the data.

    A line of words that follows two lines of data is inside the table, and is not its header.
    """
    indexes = [index for index, line in enumerate(lines) if line.strip(RULE_CHARACTERS + "#")]
    middle = indexes.index(data_indexes[len(data_indexes) // 2])
    for position in reversed(range(middle)):
        previous_indexes = indexes[max(position - 2, 0) : position]
        follows_data = sum(index in data_indexes for index in previous_indexes) == 2
        if not (follows_data or _has_value(_split_cells(lines[indexes[position]], cell_pattern))):
            return indexes[position]
    return data_indexes[0]
