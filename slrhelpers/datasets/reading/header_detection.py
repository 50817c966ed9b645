"""Tell the header of a table from the titles and comments above it."""

from itertools import islice

from slrhelpers.datasets.reading.number_parsing import has_number, is_number
from slrhelpers.datasets.reading.sheet import Sheet

SAMPLE_ROWS = 200


def sample_rows(sheet: Sheet, rows: list[int]) -> tuple[list[int], list[str]]:
    """Return enough of the first `rows` to include the header, and the cells of a data row."""
    uncommented_rows = (row for row in rows if not sheet.rows[row][0].startswith("#"))
    sample = list(islice(uncommented_rows, SAMPLE_ROWS))
    data_rows = [row for row in sample if has_number(sheet.rows[row])] or rows[:SAMPLE_ROWS]
    leading_rows = [row for row in rows if row <= data_rows[-1]]
    return leading_rows, sheet.rows[data_rows[len(data_rows) // 2]]


def get_filled_cells(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def is_sentence(cells: list[str], typical_record: list[str]) -> bool:
    """Return whether a space follows each separator in `cells`, unlike in `typical_record`."""
    later_cells = get_filled_cells(cells[1:])
    if not later_cells or any(cell.startswith(" ") for cell in typical_record[1:]):
        return False
    return all(cell.startswith(" ") for cell in later_cells)


def find_header_row(sheet: Sheet, rows: list[int], typical_record: list[str]) -> int:
    """Return the index of the header among the non-empty `rows`.

    A comment or a sentence is the header only if the row below it is already data.
    """

    def is_annotation(cells: list[str]) -> bool:
        is_comment = cells[0].startswith("#") and len(cells) != len(typical_record)
        return is_comment or is_sentence(cells, typical_record)

    table_rows = [row for row in rows if not is_annotation(sheet.rows[row])]
    header_row = _select_header_row(sheet, table_rows)

    position = rows.index(header_row)
    if not 0 < position < len(rows) - 1:
        return header_row
    above, header, below = (sheet.rows[row] for row in rows[position - 1 : position + 2])
    is_data = has_number(header) and all(
        is_number(cell.strip())
        for cell, cell_below in zip(header, below, strict=False)
        if is_number(cell_below.strip())
    )
    could_be_header = len(get_filled_cells(above)) >= len(get_filled_cells(header))
    return rows[position - 1] if is_data and could_be_header else header_row


def _select_header_row(sheet: Sheet, rows: list[int]) -> int:
    """Return the fullest of the `rows` of words that precede the first row of data."""
    widths = {row: len(get_filled_cells(sheet.rows[row])) for row in rows}
    table_width = max(widths.values())
    # R and pandas leave the cell above the row names empty.
    wide_rows = [row for row in rows if widths[row] >= max(table_width - 1, min(table_width, 2))]
    text_rows = [row for row in rows if not has_number(sheet.rows[row])]
    first_text_row = min(text_rows, default=rows[-1])
    data_rows = [row for row in wide_rows if row not in text_rows and row > first_text_row]
    if not data_rows:
        return wide_rows[0]
    data_row = data_rows[0]
    if table_width == 1:
        return rows[rows.index(data_row) - 1]

    def rank_candidate(row: int) -> tuple[bool, int, int, bool, int]:
        # An empty row separates a title from the header, however many cells the title has.
        skipped_row_count = row - rows.index(row)
        is_uncommented = not sheet.rows[row][0].startswith("#")
        return row in text_rows, widths[row], skipped_row_count, is_uncommented, -row

    def is_candidate(row: int) -> bool:
        if row in wide_rows and len(sheet.rows[row]) >= widths[data_row]:
            return True
        # A narrow row directly above the data is a header that lacks names, and is reported later.
        return row in text_rows and row == data_row - 1 and widths[row] > 1

    candidates = filter(is_candidate, rows[: rows.index(data_row)])
    return max(candidates, key=rank_candidate, default=data_row)
