"""Extract the table of a sheet: its column names, its data rows and its trailing notes."""

import re
from collections import Counter

from slrhelpers.datasets.reading.header_detection import (
    find_header_row,
    get_filled_cells,
    is_sentence,
    sample_rows,
)
from slrhelpers.datasets.reading.number_parsing import has_number, is_number
from slrhelpers.datasets.reading.sheet import Sheet
from slrhelpers.datasets.reading.text_table import TextTable
from slrhelpers.datasets.reading.whitespace_text import ANNOTATION_PREFIX, RULE_CHARACTERS
from slrhelpers.errors import UserError

COMMENT = re.compile(r"#(\s|#|$)")  # "#1" and "#N/A" are values
YEAR = re.compile(r"[12]\d{3}")


def find_table(sheet: Sheet) -> TextTable:
    """Return the columns below the header of `sheet`, without comments and empty rows."""
    rows = [row for row, cells in enumerate(sheet.rows) if "".join(cells).strip(RULE_CHARACTERS)]
    if not rows:
        raise UserError(f"{sheet.path.name} has no table. Check that it was saved.")
    leading_rows, typical_record = sample_rows(sheet, rows)
    header_row = find_header_row(sheet, leading_rows, typical_record)
    body_rows = [
        row for row in rows if row > header_row and not _is_comment(sheet.rows[row], typical_record)
    ]
    if not body_rows:
        raise UserError(f"{sheet.path.name} has no rows of data under its column names. Add them.")

    records = [sheet.rows[row] for row in body_rows]
    note_count = _join_trailing_notes(records, sheet.separator, typical_record)
    names = [" ".join(cell.split()) for cell in sheet.rows[header_row]]
    if sheet.separator in (" ", "\t") and _has_row_names(records[: -note_count or None], names):
        names.insert(0, "")
    for index, record in enumerate(records):
        if len(record) != len(names):
            if index < len(records) - note_count:
                _validate_row_width(sheet, body_rows[index], header_row, len(names))
            records[index] = record + [""] * len(names)

    columns = []
    for index, name in enumerate(names):
        cells = [record[index].strip() for record in records]
        if name or any(cells):
            columns.append((name or f"column_{index + 1}", cells))
    _validate_column_names(columns, sheet.format_location(header_row))
    return TextTable(sheet, body_rows, _number_repeated_names(columns), note_count)


def _is_comment(cells: list[str], typical_record: list[str]) -> bool:
    """Return whether `cells` start with # and also differ in form from `typical_record`."""
    if not COMMENT.match(cells[0]) or has_number(cells):
        return False
    return len(cells) != len(typical_record) or is_sentence(cells, typical_record)


def _join_trailing_notes(
    records: list[list[str]], separator: str | None, typical_record: list[str]
) -> int:
    """Count the last `records` that are only text, and rejoin those that `separator` split."""
    for note_count, index in enumerate(reversed(range(len(records)))):
        record = records[index]
        could_be_note = ANNOTATION_PREFIX.match(record[0]) or not has_number(record)
        if separator and could_be_note and is_sentence(record, typical_record):
            records[index] = [separator.join(get_filled_cells(record))]
        elif len(get_filled_cells(record)) > 1 or has_number(record):
            return note_count
    return 0


def _has_row_names(records: list[list[str]], names: list[str]) -> bool:
    """Return whether each record starts with a row name that has no heading, as R writes them."""
    if any(len(record) != len(names) + 1 or not record[-1] for record in records):
        return False
    first_cells = [record[0] for record in records]
    if not has_number(first_cells):
        return len(set(first_cells)) == len(first_cells)
    row_numbers = [str(number) for number in range(len(records) + 1)]
    return first_cells in (row_numbers[:-1], row_numbers[1:])


def _validate_row_width(sheet: Sheet, row: int, header_row: int, width: int) -> None:
    cells = sheet.rows[row]
    if sheet.separator == " ":  # An empty cell leaves no trace, so it could be in any column.
        raise UserError(
            f"{sheet.format_location(row)} has {len(cells)} cells separated by spaces, and the "
            f"header in row {header_row + 1} has {width}. Name every column, write NA for a "
            "missing value, and put quotation marks around a name that contains a space."
        )
    if get_filled_cells(cells[width:]):
        raise UserError(
            f"{sheet.format_location(row)} has more cells than the header in row {header_row + 1}. "
            "Name every column, and put quotation marks around a value that has a separator."
        )


def _validate_column_names(columns: list[tuple[str, list[str]]], location: str) -> None:
    numeric_names = [name for name, cells in columns if has_number(cells[:5])]
    is_column_per_year = (
        1 < len(numeric_names) < len(columns)
        and all(map(YEAR.fullmatch, numeric_names))
        and numeric_names == sorted(numeric_names)
    )
    if numeric_names and all(map(is_number, numeric_names)) and not is_column_per_year:
        raise UserError(
            f"{location} holds numbers where the column names should be. "
            "Put a row of names above the data."
        )


def _number_repeated_names(columns: list[tuple[str, list[str]]]) -> dict[str, list[str]]:
    """Append the column's number to each repeated name, so that the bare name selects none."""
    name_counts = Counter(name for name, _ in columns)
    columns_by_name: dict[str, list[str]] = {}
    for number, (name, cells) in enumerate(columns, start=1):
        while name_counts[name] > 1 or name in columns_by_name:
            name = f"{name}_{number}"
        columns_by_name[name] = cells
    return columns_by_name
