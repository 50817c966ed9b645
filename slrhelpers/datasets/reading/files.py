"""Open a text file or a workbook, within size limits, and return its tabs."""

from __future__ import annotations

import datetime
import io
import json
import os
import warnings
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from slrhelpers.datasets.reading.delimited_text import parse_text
from slrhelpers.datasets.reading.sheet import Sheet
from slrhelpers.datasets.reading.table_detection import find_table
from slrhelpers.datasets.reading.text_table import TextTable
from slrhelpers.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

MAX_BYTES = 100_000_000
MAX_CELLS = 20_000_000
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods, then .xls

EncodingGetter = Callable[[bytes], str | None]  # returns None for binary data


def read_table(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read every row below the header of a lab's data file, and convert its numeric columns.

    The file at `path` is delimited text or a workbook. Numbers may have decimal commas, thousands
    separators, and currency or percent signs (45% is read as 45). A column that contains a word is
    text. A number with two possible values raises `UserError`, which names the cell.
    """
    return read_text_table(path).to_frame()


def read_text_table(path: str | os.PathLike[str]) -> TextTable:
    """Return the rows that `read_table` reads from `path`, before their conversion."""
    return find_table(next(iter_tabs(path, _get_lab_data_encoding, allow_whitespace=True)))


def _get_lab_data_encoding(data: bytes) -> str:
    """Return the encoding that the format of released labs specifies: Unicode, or Windows-1252.

    A student and the grader must decode a lab's data identically, so this rule is fixed, and does
    not depend on which version of a detection library either has installed.
    """
    encoding = json.detect_encoding(data)
    is_legacy = encoding == "utf-8" and data.decode(errors="ignore").encode() != data
    return "cp1252" if is_legacy else encoding


def iter_tabs(
    path: str | os.PathLike[str], get_encoding: EncodingGetter, allow_whitespace: bool = False
) -> Iterator[Sheet]:
    """Yield each visible, non-empty tab of the file at `path`.

    A text file is one tab, and is decoded with the codec that `get_encoding` returns for its bytes.
    With `allow_whitespace`, its columns may be separated by spaces.
    """
    path = Path(path).expanduser()
    try:
        _validate_size(path, path.stat().st_size, MAX_BYTES, "bytes")
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"Can't open {path}: {error.strerror}. Check the path.") from error
    if data.startswith(WORKBOOK_SIGNATURES):
        tabs = _iter_workbook_tabs(path, data)
    else:
        text, encoding = _decode_text(path, data, get_encoding(data))
        tabs = iter([parse_text(path, text, encoding, allow_whitespace)])
    non_empty_tabs = (tab for tab in tabs if any("".join(row).strip() for row in tab.rows))
    first_tab = next(non_empty_tabs, None)
    if first_tab is None:
        raise UserError(f"{path.name} is empty. Check that it was saved.")
    yield first_tab
    yield from non_empty_tabs


def _validate_size(path: Path, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise UserError(
            f"{path.name} has more than {limit:,} {unit}. Save only the rows and columns in use."
        )


def _make_format_error(path: Path) -> UserError:
    return UserError(
        f"{path.name} can't be read as a spreadsheet. Save it as 'CSV UTF-8' or as .xlsx, "
        "without a password."
    )


def _decode_text(path: Path, data: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding is None:
        raise _make_format_error(path)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _make_format_error(path) from error
    if "\0" in text:
        raise _make_format_error(path)
    return text, encoding


def _iter_workbook_tabs(path: Path, data: bytes) -> Iterator[Sheet]:
    try:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum
    except ImportError as error:  # A student may have only the scientific libraries.
        raise UserError(
            f"Reading {path.name} needs one more package. Run `%pip install python-calamine` in "
            "a new cell, then try again."
        ) from error

    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            members = zipfile.ZipFile(io.BytesIO(data)).infolist()
            unpacked_size = sum(member.file_size for member in members)
            _validate_size(path, unpacked_size, 5 * MAX_BYTES, "bytes unpacked")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for metadata in workbook.sheets_metadata:
            # Newer releases warn without `load_merged_cells`, which older releases don't accept.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                tab = workbook.get_sheet_by_name(metadata.name)
            if metadata.visible == SheetVisibleEnum.Visible and tab.end:
                last_row, last_column = tab.end
                _validate_size(path, (last_row + 1) * (last_column + 1), MAX_CELLS, "cells")
                rows = [list(map(_format_cell, r)) for r in tab.to_python(skip_empty_area=False)]
                yield Sheet(path, rows, tab=tab.name)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise _make_format_error(path) from error


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return str(value)
