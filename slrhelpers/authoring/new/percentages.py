"""Restore the percentages that a workbook displays.

A workbook stores 82% as 0.82, and a CSV file holds it as displayed. A new lab uses 82 for both.
python-calamine reads no number formats, so each file format has its own reader of them here.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from xml.parsers import expat

lazy import openpyxl
lazy import xlrd

from slrhelpers.datasets.reading import Sheet
from slrhelpers.errors import UserError

XLSX_STYLES = "xl/styles.xml"
XLSX_PERCENTAGE_STYLE = re.compile(rb"""%|numFmtId=["'](9|10)["']""")  # 9 and 10 are built in.
FORMAT_LITERAL = re.compile(r'"[^"]*"|\\.')  # A % that is quoted or escaped scales nothing.

CellIndex = tuple[int, int]  # row and column, from 0


def restore_percentages(sheet: Sheet) -> Sheet:
    """Return `sheet` with text such as "82%" in each cell that has a percentage format."""
    if sheet.tab is None:
        return sheet
    try:
        percentage_cells = list(_find_percentage_cells(sheet))
    except Exception as error:  # The libraries raise many types for a file that they can't parse.
        raise UserError(
            f"Can't read the number formats of {sheet.path.name}, which tell 82% from 0.82. "
            "Save it again as .xlsx or as 'CSV UTF-8'."
        ) from error
    rows = [list(row) for row in sheet.rows]
    for row, column in percentage_cells:
        with suppress(ValueError):  # A heading may have its column's format.
            rows[row][column] = f"{float(rows[row][column]) * 100:.15g}%"
    return replace(sheet, rows=rows)


def _find_percentage_cells(sheet: Sheet) -> Iterator[CellIndex]:
    if not zipfile.is_zipfile(sheet.path):
        return _find_in_xls(sheet)
    with zipfile.ZipFile(sheet.path) as archive:
        if "content.xml" in archive.namelist():
            return _find_in_ods(archive, str(sheet.tab))
        # openpyxl is slow on large tabs, so skip a workbook that defines no percentage format.
        has_styles = XLSX_STYLES in archive.namelist()
        if has_styles and not XLSX_PERCENTAGE_STYLE.search(archive.read(XLSX_STYLES)):
            return iter([])
    return _find_in_xlsx(sheet)


def _is_percentage_format(number_format: str) -> bool:
    return "%" in FORMAT_LITERAL.sub("", number_format)


def _find_in_xlsx(sheet: Sheet) -> Iterator[CellIndex]:
    file = io.BytesIO(sheet.path.read_bytes())  # Given a path, openpyxl checks its extension.
    with (
        warnings.catch_warnings(action="ignore"),  # about features that openpyxl doesn't read
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook,
    ):
        tab = workbook[sheet.tab]
        tab.reset_dimensions()  # Some programs store wrong ones.
        for row, cells in enumerate(tab.iter_rows()):
            for column, cell in enumerate(cells):
                if cell.value is not None and _is_percentage_format(cell.number_format):
                    yield row, column


def _find_in_xls(sheet: Sheet) -> Iterator[CellIndex]:
    workbook = xlrd.open_workbook(sheet.path, formatting_info=True, logfile=io.StringIO())
    tab = workbook.sheet_by_name(sheet.tab)
    for row in range(tab.nrows):
        for column, cell in enumerate(tab.row(row)):
            if cell.ctype == xlrd.XL_CELL_NUMBER:
                number_format = workbook.format_map[workbook.xf_list[cell.xf_index].format_key]
                if _is_percentage_format(number_format.format_str or ""):
                    yield row, column


def _find_in_ods(archive: zipfile.ZipFile, tab_name: str) -> Iterator[CellIndex]:
    """Stream the workbook's XML, in which one element may stand for several rows or columns."""
    percentage_cells: list[CellIndex] = []
    is_in_tab = False
    rows = columns = range(0)

    def start_element(name: str, attributes: dict[str, str]) -> None:
        nonlocal is_in_tab, rows, columns
        if name == "table:table":
            is_in_tab = attributes.get("table:name") == tab_name
            rows = range(0)
        elif name == "table:table-row":
            row_count = int(attributes.get("table:number-rows-repeated", 1))
            rows, columns = range(rows.stop, rows.stop + row_count), range(0)
        elif name in ("table:table-cell", "table:covered-table-cell"):
            column_count = int(attributes.get("table:number-columns-repeated", 1))
            columns = range(columns.stop, columns.stop + column_count)
            if is_in_tab and attributes.get("office:value-type") == "percentage":
                percentage_cells.extend((row, column) for row in rows for column in columns)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start_element
    with archive.open("content.xml") as content:
        parser.ParseFile(content)
    return iter(percentage_cells)
