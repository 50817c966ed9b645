"""The staff's spreadsheets: marking sheets, gradebooks and exports."""

from slrhelpers.datasets.reading import Sheet, parse_number
from slrhelpers.datasets.reading.sheet import TextFormat
from slrhelpers.sheets.reading import read_sheet, read_tabs
from slrhelpers.sheets.writing import (
    CellValue,
    Column,
    format_csv_row,
    serialize_edited_extract,
    serialize_edited_sheet,
    serialize_new_sheet,
)

__all__ = [
    "CellValue",
    "Column",
    "Sheet",
    "TextFormat",
    "format_csv_row",
    "parse_number",
    "read_sheet",
    "read_tabs",
    "serialize_edited_extract",
    "serialize_edited_sheet",
    "serialize_new_sheet",
]
