"""Split decoded text into cells, and record its dialect."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

from slrhelpers.datasets.reading.sheet import BYTE_ORDER_MARK, Sheet, TextFormat
from slrhelpers.datasets.reading.whitespace_text import split_on_whitespace
from slrhelpers.errors import UserError

# A tie goes to the earlier separator, since commas also occur in names and decimals.
SEPARATORS = "\t;,|"
SAMPLE_CHARACTERS, SAMPLE_ROWS = 500_000, 200
NEWLINE = re.compile(r"\r\n|\r|\n")


def parse_text(path: Path, text: str, encoding: str, allow_whitespace: bool) -> Sheet:
    """Return the cells of `text`, which was decoded from the file at `path` with `encoding`.

    With `allow_whitespace`, spaces may separate the columns. That suits tables of numbers only.
    """
    preamble = ""
    if encoding == "utf-8-sig":  # The UTF-16 codec writes its own byte-order mark.
        preamble = BYTE_ORDER_MARK
    if encoding in ("utf-8-sig", "ascii"):  # Cells written back to the file may be any text.
        encoding = "utf-8"

    if declaration := re.match(r'"?sep=(.)"?(\r\n|\r|\n)', text, re.IGNORECASE):
        preamble += declaration[0]
        text, separator = text[declaration.end() :], declaration[1]
        rows = _split_on_separator(path, text, separator)
    elif allow_whitespace and (rows := split_on_whitespace(text)):
        separator = " "
    else:
        separator = max(SEPARATORS, key=lambda candidate: _count_regular_lines(text, candidate))
        rows = _split_on_separator(path, text, separator)

    first_newline = NEWLINE.search(text)
    newline = first_newline[0] if first_newline else "\n"
    quote_all = bool(rows) and text.startswith(separator.join(f'"{cell}"' for cell in rows[0]))
    return Sheet(path, rows, TextFormat(separator, encoding, newline, quote_all, preamble))


def _split_on_separator(path: Path, text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True):
            rows.append(row)
    except csv.Error as error:
        raise UserError(
            f"{path.name}, row {len(rows) + 1}: a quotation mark is unclosed or out of place. "
            "Fix it, or open the file in a spreadsheet program and save it again."
        ) from error
    return rows


def _count_regular_lines(text: str, separator: str) -> int:
    """Count the sampled lines that belong to rows of the most common width above 1.

    A row may span several lines. Comment lines are not sampled, since they may outnumber the data.
    """
    lines = io.StringIO(text[:SAMPLE_CHARACTERS], newline="")
    uncommented_lines = (line for line in lines if not line.startswith(("# ", "##")))
    reader = csv.reader(uncommented_lines, delimiter=separator, strict=True)
    line_counts: Counter[int] = Counter()
    with suppress(csv.Error):
        for row in islice(reader, SAMPLE_ROWS):
            line_counts[len(row)] += reader.line_num - line_counts.total()
    return max((count for width, count in line_counts.items() if width > 1), default=0)
