"""Serializes a new or an edited spreadsheet: a workbook for an .xlsx path, and otherwise CSV."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

lazy import openpyxl
lazy from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
lazy from openpyxl.utils import get_column_letter
lazy from openpyxl.worksheet.datavalidation import DataValidation
lazy from openpyxl.worksheet.worksheet import Worksheet

from slrhelpers.datasets.reading.sheet import BYTE_ORDER_MARK, Sheet, TextFormat
from slrhelpers.errors import UserError

CellValue = str | float | None
CellEdits = Mapping[tuple[int, int], CellValue]  # New values by row index and column index.

FORMULA_PREFIXES = ("=", "+", "-", "@")
ILLEGAL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
MAX_CELL_LENGTH = 32_000  # Excel's limit is 32,767.
LINE_HEIGHT_POINTS = 15
MAX_ROW_HEIGHT_POINTS = 409


@dataclass(frozen=True)
class Column:
    name: str
    width: int = 14
    is_hidden: bool = False
    is_input: bool = False  # Shaded, to show where to type.
    maximum_column: str | None = None  # Accepts only numbers from 0 to the one in that column.


def serialize_new_sheet(
    path: Path, columns: Sequence[Column], rows: Sequence[Sequence[CellValue]]
) -> bytes:
    """Serialize a table so that no spreadsheet program evaluates text such as =1+1."""
    header = [column.name for column in columns]
    if _is_workbook(path):
        table = [[_sanitize_value(value) for value in row] for row in [header, *rows]]
        return _serialize_workbook(columns, table)
    text_rows = [format_csv_row(row) for row in [header, *rows]]
    # Excel needs the byte order mark to show accents. Scripts read ASCII more easily without it.
    is_ascii = all(cell.isascii() for row in text_rows for cell in row)
    return _serialize_csv(text_rows, TextFormat(preamble="" if is_ascii else BYTE_ORDER_MARK))


def format_csv_row(row: Sequence[CellValue]) -> list[str]:
    """Return the text that a new CSV file holds for each value of `row`."""
    return [_format_csv_cell(_sanitize_value(value)) for value in row]


def serialize_edited_sheet(path: Path, sheet: Sheet, edits: CellEdits) -> bytes:
    """Serialize `sheet` with `edits` applied and everything else unchanged."""
    if sheet.tab and _is_workbook(path) and sheet.path.suffix.lower() == ".xlsx":
        return _serialize_edited_workbook(sheet, edits)
    return _serialize_edited_csv(path, sheet, edits, _infer_decimal_mark(sheet))


def serialize_edited_extract(
    path: Path,
    sheet: Sheet,
    row_indexes: Sequence[int],
    column_indexes: Sequence[int],
    edits: CellEdits,
    decimal_mark: str | None = None,
) -> bytes:
    """Serialize only some rows and columns of `sheet`. The keys of `edits` index all of `sheet`."""
    source_rows = [sheet.rows[row_index] for row_index in row_indexes]
    table = [
        [row[index] if index < len(row) else "" for index in column_indexes] for row in source_rows
    ]
    extract_edits = {
        (new_row_index, new_column_index): edits[row_index, column_index]
        for new_row_index, row_index in enumerate(row_indexes)
        for new_column_index, column_index in enumerate(column_indexes)
        if (row_index, column_index) in edits
    }
    if sheet.tab and _is_workbook(path):
        values: list[list[CellValue]] = [[cell or None for cell in row] for row in table]
        for (row_index, column_index), value in extract_edits.items():
            values[row_index][column_index] = value
        header, *body = values
        return serialize_new_sheet(path, [Column(str(title)) for title in header], body)
    decimal_mark = decimal_mark or _infer_decimal_mark(sheet)
    return _serialize_edited_csv(path, replace(sheet, rows=table), extract_edits, decimal_mark)


def _serialize_edited_csv(path: Path, sheet: Sheet, edits: CellEdits, decimal_mark: str) -> bytes:
    if _is_workbook(path):
        raise UserError(
            f"{sheet.path.name} is not an .xlsx file, so its copy can't be one. "
            f"Write to {path.with_suffix('.csv').name}."
        )
    rows = [list(row) for row in sheet.rows]
    for (row_index, column_index), value in edits.items():
        row = rows[row_index]
        row += [""] * (column_index + 1 - len(row))
        text = _format_csv_cell(value)
        row[column_index] = text if isinstance(value, str) else text.replace(".", decimal_mark)
    if sheet.text_format is not None:
        return _serialize_csv(rows, sheet.text_format)
    # The source workbook distinguished text from formulas by type, which CSV cannot do.
    rows = [
        [cell if _is_dash_or_negative(cell) else _format_csv_cell(cell) for cell in row]
        for row in rows
    ]
    return _serialize_csv(rows, TextFormat(preamble=BYTE_ORDER_MARK))


def _is_workbook(path: Path) -> bool:
    if path.suffix.lower() in (".ods", ".xls"):
        raise UserError(
            f"Can't write {path.suffix} files. Name {path.stem}.xlsx, which Excel and LibreOffice "
            "both open, or a .csv file."
        )
    return path.suffix.lower() == ".xlsx"


def _is_dash_or_negative(text: str) -> bool:
    return re.fullmatch(r"-[\d.,]*", text) is not None


def _infer_decimal_mark(sheet: Sheet) -> str:
    """Return the mark that most numbers in `sheet` use. With none, semicolons imply a comma."""
    marks = [
        match[1]
        for row in sheet.rows
        for cell in row
        if (match := re.fullmatch(r"\d+([.,])(\d\d?|\d{4,})", cell))
    ]
    if marks:
        return max(".,", key=marks.count)
    return "," if sheet.text_format and sheet.text_format.separator == ";" else "."


def _sanitize_value(value: CellValue) -> CellValue:
    """Replace the characters that a workbook cannot store, and cut text at MAX_CELL_LENGTH."""
    if not isinstance(value, str):
        return value
    text = ILLEGAL_CHARACTERS.sub("\ufffd", value)
    return text if len(text) <= MAX_CELL_LENGTH else text[:MAX_CELL_LENGTH] + " [cut short]"


def _format_csv_cell(value: CellValue) -> str:
    """Format `value`, with an apostrophe before text that would be evaluated as a formula."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(FORMULA_PREFIXES) else value
    return "" if value is None else f"{value:.10g}"


def _serialize_csv(rows: list[list[str]], text_format: TextFormat) -> bytes:
    lines = [text_format.preamble]
    for row in rows:
        buffer = io.StringIO()
        # csv quotes only the line breaks that are in its line terminator, so that stays CRLF.
        csv.writer(
            buffer,
            delimiter=text_format.separator,
            quoting=csv.QUOTE_ALL if text_format.quote_all else csv.QUOTE_MINIMAL,
        ).writerow(row)
        lines.append(buffer.getvalue().removesuffix("\r\n") + text_format.newline)
    return "".join(lines).encode(text_format.encoding)


def _serialize_edited_workbook(sheet: Sheet, edits: CellEdits) -> bytes:
    workbook = openpyxl.load_workbook(sheet.path, rich_text=True)
    for (row_index, column_index), value in edits.items():
        cell = workbook[sheet.tab].cell(row_index + 1, column_index + 1, value)
        cell.data_type = "s" if isinstance(value, str) else "n"
    return _save_to_bytes(workbook)


def _serialize_workbook(columns: Sequence[Column], table: list[list[CellValue]]) -> bytes:
    workbook = openpyxl.Workbook()
    _add_named_styles(workbook)
    worksheet = workbook.active
    style_names = [_get_style_name(column) for column in columns]
    for row_number, values in enumerate(table, start=1):
        for column_index, value in enumerate(values):
            cell = worksheet.cell(row_number, column_index + 1, value)
            cell.style = "heading" if row_number == 1 else style_names[column_index]
            if isinstance(value, str):
                cell.data_type = "s"
        worksheet.row_dimensions[row_number].height = _estimate_row_height(columns, values)
    _format_columns(worksheet, columns, len(table))
    worksheet.freeze_panes = "A2"
    worksheet.auto_filter.ref = worksheet.dimensions
    return _save_to_bytes(workbook)


def _add_named_styles(workbook: openpyxl.Workbook) -> None:
    side = Side("thin", color="C8CDD2")
    input_fill = PatternFill("solid", fgColor="FFF8DC")
    defaults = {
        "font": Font("Calibri", 11),
        "alignment": Alignment("left", "top", wrap_text=True),
        "border": Border(side, side, side, side),
    }
    overrides_by_name: dict[str, dict[str, object]] = {
        "heading": {"font": Font("Calibri", 11, b=True), "fill": PatternFill("solid", "E3E8EE")},
        "plain": {},
        "number input": {"fill": input_fill},
        "text input": {"fill": input_fill, "number_format": "@"},
    }
    for name, overrides in overrides_by_name.items():
        workbook.add_named_style(NamedStyle(name, **(defaults | overrides)))


def _get_style_name(column: Column) -> str:
    if not column.is_input:
        return "plain"
    return "number input" if column.maximum_column else "text input"


def _format_columns(worksheet: Worksheet, columns: Sequence[Column], row_count: int) -> None:
    letters = {column.name: get_column_letter(number) for number, column in enumerate(columns, 1)}
    for column in columns:
        letter = letters[column.name]
        worksheet.column_dimensions[letter].width = column.width
        worksheet.column_dimensions[letter].hidden = column.is_hidden
        if column.maximum_column and row_count > 1:
            validation = DataValidation(
                type="decimal",
                formula1="0",
                formula2=f"{letters[column.maximum_column]}2",
                showErrorMessage=True,
                allow_blank=True,
                error=f"Type a number from 0 to the one under {column.maximum_column}.",
            )
            validation.add(f"{letter}2:{letter}{row_count}")
            worksheet.add_data_validation(validation)


def _estimate_row_height(columns: Sequence[Column], values: Sequence[CellValue]) -> int:
    """Estimate the height of wrapped text, since some programs do not fit rows on opening."""
    line_count = max(
        sum(math.ceil(1.05 * len(line) / column.width) or 1 for line in str(value).split("\n"))
        for column, value in zip(columns, values, strict=True)
        if not column.is_hidden
    )
    return min(LINE_HEIGHT_POINTS * line_count + 4, MAX_ROW_HEIGHT_POINTS)


def _save_to_bytes(workbook: openpyxl.Workbook) -> bytes:
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()
