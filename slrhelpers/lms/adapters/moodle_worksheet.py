"""Reading Moodle's grading worksheet. Its headers and statuses are in the teacher's language.

The column order is fixed: identifier, name, identity fields, status, override dates, group,
markers, grade, maximum, whether the grade can be changed, submission time, online text, grade
time and feedback. Some of these are optional.
"""

import re
import statistics
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime

from slrhelpers.course.times import InvalidTimeError, parse_time
from slrhelpers.errors import UserError
from slrhelpers.lms.adapters.base import (
    GradebookColumns,
    GradebookIndex,
    RowStatus,
    ScoreColumn,
    find_columns,
)
from slrhelpers.sheets import Sheet, parse_number

# "Participant 7" in any language. The word is shorter than four letters only in other scripts.
IDENTIFIER = re.compile(r"(?:[^\W\d]\D{3,}|[^\W\d\x00-\u024f]\D*)(\d+)")
TIME_OR_EMPTY = re.compile(r"-?|(?=.*\d[:.h]\d\d).{8,80}")
YEAR_AND_CLOCK = re.compile(r"\d{4}.*\d[:.h]\d\d")
STATUS_SEPARATOR = re.compile(r"\s[-–—](?:\s|$)")
# Only a draft's status has a remark in parentheses: "Entwurf (nicht abgegeben)".
DRAFT_STATUS = re.compile(r"Draft\b.*|.+[(（].+[)）]")
# Moodle would import these columns, and so undo changes made since the download.
IMPORTED_HEADER = re.compile(r"Feedback comments|Marker \d+", re.IGNORECASE)
MIN_COLUMN_COUNT = 5


def parse_worksheet_header(sheet: Sheet, row: int) -> GradebookColumns | None:
    """Return the columns of `sheet` if `row` is a worksheet's header.

    A column is found by its English header, or else by its position and its cells.
    """

    def find_column(title: str) -> int | None:
        return next(iter(find_columns(sheet, row, title)), None)

    is_english = find_column("Identifier") is not None
    identifier_column = find_column("Identifier") or 0
    body_rows = [
        index for index in range(row + 1, len(sheet.rows)) if "".join(sheet.rows[index]).strip()
    ]
    key_by_row = {
        index: match[1]
        for index in body_rows
        if (match := IDENTIFIER.fullmatch(sheet.get_cell(index, identifier_column)))
    }
    has_enough_columns = sum(map(bool, sheet.rows[row])) >= MIN_COLUMN_COUNT
    if not is_english and not (has_enough_columns and len(key_by_row) == len(body_rows)):
        return None
    cells_by_column = [
        [sheet.get_cell(index, column) for index in key_by_row]
        for column in range(len(sheet.rows[row]))
    ]

    maximum_column = find_column("Maximum grade")
    if maximum_column is None:
        maximum_column = _find_maximum_column(cells_by_column, identifier_column + 2)
    grade_column = find_column("Grade")
    if grade_column is None:
        if maximum_column is None:
            return None
        grade_column = maximum_column - 1
    if is_english and find_column("Last modified (grade)") is None:
        raise UserError(
            f"{sheet.path.name} has no column 'Last modified (grade)', and Moodle won't take it "
            "back without. Download the assignment's grading worksheet again."
        )
    maximum_cells = [] if maximum_column is None else cells_by_column[maximum_column]
    maximum = next(filter(None, map(parse_number, maximum_cells)), None)
    if maximum_column is None or maximum is None:
        raise UserError(
            f"{sheet.path.name} gives no maximum grade. In Moodle, set the assignment's grade "
            "type to Point, and download the grading worksheet again."
        )

    name_column = next(iter(find_columns(sheet, row, "Full name")), identifier_column + 1)
    if is_english:
        status_column = find_column("Status")
        submission_time_column = find_column("Last modified (submission)")
        grade_time_column = find_column("Last modified (grade)")
    else:
        status_column = _find_status_column(cells_by_column, range(name_column + 1, grade_column))
        submission_time_column, grade_time_column = _find_time_columns(
            cells_by_column, maximum_column + 1
        )
    required_columns = [identifier_column, name_column, maximum_column]
    required_columns += [
        column
        for column in range(identifier_column, grade_column)
        if not IMPORTED_HEADER.fullmatch(sheet.get_cell(row, column))
    ]
    if submission_time_column is not None:
        required_columns.append(submission_time_column)
    if grade_time_column is None:  # any of the remaining columns could be it
        required_columns += range(maximum_column + 1, len(cells_by_column))
    else:
        required_columns.append(grade_time_column)
    login_columns = {*find_columns(sheet, row, "Username", "ID number", "Email address")}
    login_columns.update(range(name_column + 1, status_column or grade_column))
    return GradebookColumns(
        header_row=row,
        first_student_row=row + 1,
        score_columns=[ScoreColumn(grade_column, sheet.get_cell(row, grade_column), maximum)],
        get_key=lambda student_row: key_by_row.get(student_row, ""),
        login_columns=[
            column for column in sorted(login_columns) if _is_login_column(cells_by_column[column])
        ],
        name_columns=[name_column],
        required_columns=required_columns,
        status_column=status_column,
        submission_time_column=submission_time_column,
        grade_time_column=grade_time_column,
    )


def _find_maximum_column(cells_by_column: Sequence[list[str]], start: int) -> int | None:
    """Return the last column from `start` on that has the same number in every row."""
    for column in reversed(range(start, len(cells_by_column))):
        numbers = set(map(parse_number, cells_by_column[column]))
        if len(numbers) == 1 and None not in numbers:
            return column
    return None


def _find_status_column(cells_by_column: Sequence[list[str]], candidates: range) -> int | None:
    """Return the column among `candidates` that has a status for every student."""
    filled_columns = [column for column in candidates if all(cells_by_column[column])]
    for column in filled_columns:
        if any(map(STATUS_SEPARATOR.search, cells_by_column[column])):
            return column
    for column in filled_columns:
        if not _is_login_column(cells_by_column[column]):
            return column
    return None


def _find_time_columns(
    cells_by_column: Sequence[list[str]], start: int
) -> tuple[int | None, int | None]:
    """Return the columns of the submission time and the grade time, from `start` on."""
    time_columns = [
        column
        for column in range(start, len(cells_by_column))
        if any(cells_by_column[column])
        and all(map(TIME_OR_EMPTY.fullmatch, cells_by_column[column]))
    ]
    if len(time_columns) >= 2:
        return time_columns[0], time_columns[1]
    return None, next(iter(time_columns), None)


def _is_login_column(cells: Sequence[str]) -> bool:
    """Unlike a status or a department, a login is one word and is mostly unique."""
    values = list(filter(None, cells))
    return 2 * len(set(values)) > len(values) and not any(" " in value for value in values)


def read_row_statuses(gradebook: GradebookIndex) -> dict[int, RowStatus]:
    """Return the status of each participant's row."""
    sheet, columns = gradebook.sheet, gradebook.columns
    rows = [row for row in gradebook.student_rows if columns.get_key(row)]
    override_dates = _find_override_dates(gradebook, rows)
    lock_columns = find_columns(sheet, columns.header_row, "Grade can be changed")
    statuses = {}
    for row in rows:
        status = ""
        if columns.status_column is not None:
            status = sheet.get_cell(row, columns.status_column)
        state, *remarks = map(str.strip, STATUS_SEPARATOR.split(status))
        # The only remark with a date is "Extension granted until: <date>".
        extension_dates = [
            re.split(r": |：", remark)[-1]
            for remark in remarks
            if YEAR_AND_CLOCK.search(remark) or "Extension granted" in remark
        ]
        due_dates = extension_dates or override_dates.get(row, [])
        submission_time, time_error = _read_submission_time(gradebook, row)
        if state == "Reopened":
            submission_time, time_error = None, "the worksheet has the time of reopening instead"
        statuses[row] = RowStatus(
            submission_time,
            time_error,
            is_draft=bool(DRAFT_STATUS.fullmatch(state)),
            is_late=bool(re.search(r"\blate\b", status)),
            is_locked=any(sheet.get_cell(row, column) == "No" for column in lock_columns),
            has_extension=bool(due_dates),
            extended_due_date=_parse_latest_time(due_dates),
        )
    return statuses


def _find_override_dates(gradebook: GradebookIndex, rows: Sequence[int]) -> Mapping[int, list[str]]:
    """Return, by row, the dates between the name and the grade that most rows don't have."""
    sheet, columns = gradebook.sheet, gradebook.columns
    date_columns = find_columns(sheet, columns.header_row, "Due date") or range(
        (columns.status_column or columns.name_columns[0]) + 1, columns.score_columns[0].index
    )
    dates_by_row: dict[int, list[str]] = {}
    for column in date_columns:
        cells = {row: sheet.get_cell(row, column) for row in rows}
        modes = statistics.multimode(cells.values())
        for row, cell in cells.items():
            if modes != [cell] and YEAR_AND_CLOCK.search(cell):
                dates_by_row.setdefault(row, []).append(cell)
    return dates_by_row


def _read_submission_time(gradebook: GradebookIndex, row: int) -> tuple[datetime | None, str]:
    """Return the submission time in `row`, or None and the reason."""
    column = gradebook.columns.submission_time_column
    if column is None:
        return None, "the worksheet has no column 'Last modified (submission)'"
    text = gradebook.sheet.get_cell(row, column)
    reason = "it has no time of day"
    try:
        parsed = parse_time(text)
        if parsed.precision != "day":
            return parsed.value, ""
    except InvalidTimeError as error:
        reason = error.reason
    return None, (
        f"'{text}' in row {row + 1} is not a clear time: {reason}. Download the worksheet "
        "again, or write the time there as 2030-09-20 23:59"
    )


def _parse_latest_time(texts: Sequence[str]) -> datetime | None:
    with suppress(InvalidTimeError):
        return max((parse_time(text).value for text in texts), default=None)
    return None
