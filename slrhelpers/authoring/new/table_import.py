"""Import an instructor's data file: select its tab and its rows, and report both choices."""

import keyword
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from slrhelpers.authoring.new.percentages import restore_percentages
from slrhelpers.authoring.new.summary_rows import SummaryFinder
from slrhelpers.datasets.reading import TextTable, find_table, is_missing, is_number
from slrhelpers.errors import UserError, format_choices, validate_choice
from slrhelpers.sheets.reading import read_tabs
from slrhelpers.tables.formulas import FORMULA_FUNCTIONS, Term, parse_formula

# A column with one of these names would shadow a name that formulas or residual plots use.
RESERVED_NAMES = {*FORMULA_FUNCTIONS, "C", "I", "Q", "Intercept", "center", "fitted"}
MAX_REPORTED_SUSPECTS = 5


@dataclass(frozen=True)
class ImportedTable:
    """The data rows of a file, and the terms of a formula in its headings."""

    frame: pd.DataFrame  # whose column names are identifiers
    column_names: dict[str, str]  # the identifier for each heading
    response: Term
    predictor: Term
    text_table: TextTable  # the same rows, as they are in the file
    messages: list[str]


def import_table(path: Path, formula: str, tab: str | None = None) -> ImportedTable:
    """Read the table for `formula` from the file at `path`, without its summary rows and notes.

    `tab` names a workbook's tab. The default is the first that has the formula's columns.
    """
    table, source = _select_tab(path, tab, formula)
    response, predictor = parse_formula(formula, table.columns)
    numeric_headings = [response.column]
    if not predictor.is_categorical:
        numeric_headings.append(predictor.column)

    finder = SummaryFinder(table, numeric_headings)
    summaries = finder.find_summaries()
    reasons = {index: f"it holds the {name} of other rows" for index, name in summaries.items()}
    reasons |= dict.fromkeys(_find_notes(table), "it is a note, with no data")
    data_table = table.drop_rows(reasons)
    for heading in numeric_headings:
        _validate_numeric_column(data_table, heading, is_response=heading == response.column)

    row_count = len(table.sheet_rows)
    messages = [f"Read {source}: kept {row_count - len(reasons):,} of {row_count:,} rows."]
    for index in sorted(reasons):
        messages.append(f"Left out {describe_row(table, index)}: {reasons[index]}.")
    messages += _describe_suspects(table, finder.find_suspects(summaries))
    column_names = _make_identifiers(data_table.columns)
    frame = data_table.to_frame().rename(columns=column_names)
    return ImportedTable(frame, column_names, response, predictor, data_table, messages)


def describe_row(table: TextTable, index: int) -> str:
    """Return the row number in the file, and the first cells, of the row at `index`."""
    cells = [cells[index] for cells in table.columns.values() if cells[index]]
    return f"row {table.sheet_rows[index] + 1} ({format_choices(cells, 4)})"


def _select_tab(path: Path, requested_tab: str | None, formula: str) -> tuple[TextTable, str]:
    """Return the table of the first tab with the columns of `formula`, and a description of it."""
    sheets = {sheet.tab or "": sheet for sheet in read_tabs(path, allow_whitespace=True)}
    if "" in sheets and requested_tab:
        raise UserError(f"{path.name} is a text file, which has no tabs. Leave out --tab.")
    tab_names = [validate_choice(requested_tab, sheets, "tab")] if requested_tab else list(sheets)
    errors = []
    for tab_name in tab_names:
        sheet = sheets[tab_name]
        try:
            table = find_table(sheet)
            parse_formula(formula, table.columns)
        except UserError as error:
            errors.append(f"In the tab '{tab_name}': {error}" if len(sheets) > 1 else str(error))
            continue
        if sheet.text_format:
            encoding = sheet.text_format.encoding
            return table, path.name if encoding == "utf-8" else f"{path.name}, as {encoding} text"
        source = f"{path.name}, tab '{tab_name}'"
        if other_tabs := [name for name in sheets if name != tab_name]:
            source += f" (not {format_choices(other_tabs)}: see --tab)"
        return find_table(restore_percentages(sheet)), source
    raise UserError("\n".join(errors))


def _make_identifiers(headings: Iterable[str]) -> dict[str, str]:
    """Map each heading to a name that a formula accepts, such as "Height (cm)" to Height_cm."""
    identifiers: dict[str, str] = {}
    for heading in headings:
        characters = unicodedata.normalize("NFKC", heading)
        words = "".join(c if f"_{c}".isidentifier() else " " for c in characters).split()
        name = "_".join(words)
        if not name.isidentifier():
            name = f"column_{name}"
        while keyword.iskeyword(name) or name in RESERVED_NAMES or name in identifiers.values():
            name += "_"
        identifiers[heading] = name
    return identifiers


def _find_notes(table: TextTable) -> range:
    """Return the trailing rows of text, from the first that can't be a case with no values."""
    row_count = len(table.sheet_rows)
    first_column = next(iter(table.columns.values()))
    for index in range(table.notes_start, row_count):
        row = table.sheet_rows[index]
        has_other_width = len(table.sheet.rows[row]) != len(table.sheet.rows[table.sheet_rows[0]])
        is_sentence = str(table.sheet.separator) in first_column[index]
        follows_empty_row = row - table.sheet_rows[index - 1] > 1
        if is_number(first_column[0]) or has_other_width or is_sentence or follows_empty_row:
            return range(index, row_count)
    return range(0)


def _describe_suspects(table: TextTable, suspects: list[list[int]]) -> list[str]:
    messages = []
    for first_index, *similar_indexes in suspects[:MAX_REPORTED_SUSPECTS]:
        rows = describe_row(table, first_index)
        if similar_indexes:
            rows += f" and {len(similar_indexes):,} more like it"
        messages.append(
            f"Kept {rows} as data: its numbers are not the exact sum or mean of other rows. "
            "If it is a total, delete it and run the command again."
        )
    if unreported := suspects[MAX_REPORTED_SUSPECTS:]:
        messages.append(f"Kept {sum(map(len, unreported)):,} more rows with such a label.")
    return messages


def _validate_numeric_column(table: TextTable, heading: str, is_response: bool) -> None:
    """Reject a word among numbers, which would turn a numeric predictor into a categorical one."""
    cells = table.columns[heading]
    words = (cell for cell in cells if not (is_missing(cell) or is_number(cell)))
    word = next(words, None)
    if word is None or not any(map(is_number, cells)):
        return
    message = (
        f"{table.format_location(cells.index(word))}: '{word}' is not a number, as others in "
        f"column '{heading}' are. Correct it, empty the cell if the value is missing, or delete "
        "the row if it is not data."
    )
    if not is_response:
        message += f" If these are groups, write C({heading}) in the formula."
    raise UserError(message)
