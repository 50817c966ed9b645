"""The reader of CSV files and workbooks. It is on the students' side because checks use it."""

from slrhelpers.datasets.reading.files import read_table, read_text_table
from slrhelpers.datasets.reading.number_parsing import is_missing, is_number, parse_number
from slrhelpers.datasets.reading.sheet import Sheet
from slrhelpers.datasets.reading.table_detection import find_table
from slrhelpers.datasets.reading.text_table import TextTable

__all__ = [
    "Sheet",
    "TextTable",
    "find_table",
    "is_missing",
    "is_number",
    "parse_number",
    "read_table",
    "read_text_table",
]
