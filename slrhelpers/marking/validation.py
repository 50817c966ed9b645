"""Validates the rows of returned sheets, and parses each one's mark."""

import re
from collections.abc import Mapping, Sequence

from slrhelpers.course.rubrics import parse_rubric
from slrhelpers.errors import UserError
from slrhelpers.marking.items import GradingItem
from slrhelpers.marking.marks import Mark, parse_missed_lines, parse_rubric_cell
from slrhelpers.marking.row_keys import hash_cell
from slrhelpers.marking.sheet_reader import SheetRow
from slrhelpers.sheets import parse_number

MAX_ERRORS_SHOWN = 20
FORMULA_ERROR = re.compile(r"#[^\W\d]+[?!]|Err:5\d\d")  # Such as #NAME?, in any language.


def is_row_current(row: SheetRow, item: GradingItem) -> bool:
    """Return whether `row` shows the item's current answer, out of its current points.

    A mark that consists only of missed lines stays valid when the question's points change.
    """
    if row.missed and not row.has_typed_points and row.key.content_digest:
        return item.answer.content_digest.startswith(row.key.content_digest)
    if parse_number(row.max_points) not in (None, item.question.points):
        return False
    digests = (item.answer.digest, *item.answer.legacy_digests)
    return any(digest.startswith(row.key.answer_digest) for digest in digests)


def parse_marks(rows: Sequence[SheetRow], items_by_id: Mapping[str, GradingItem]) -> list[Mark]:
    """Return the mark in each of `rows`. Raise a UserError that lists the invalid rows."""
    answer_digests = {
        hash_cell(item.answer_cell_text)
        for item in items_by_id.values()
        if item.question.is_written
    }
    marks, errors = [], []
    for row in rows:
        items = [items_by_id[item_id] for item_id in row.key.item_ids if item_id in items_by_id]
        current_item = next((item for item in items if is_row_current(row, item)), None)
        try:
            _validate_cells(row)
            if current_item is not None:
                _validate_against_item(row, current_item, answer_digests)
            marks.append(_parse_mark(row, items))
        except ValueError as error:
            errors.append(f"{row.location}: {error}.")
    if errors:
        lines = errors[:MAX_ERRORS_SHOWN]
        if len(errors) > MAX_ERRORS_SHOWN:
            lines.append(f"There are {len(errors) - MAX_ERRORS_SHOWN} more.")
        raise UserError("\n".join([*lines, "No marks were entered. Correct these and run again."]))
    return marks


def _validate_cells(row: SheetRow) -> None:
    if row.points and parse_number(row.points) is None:
        raise ValueError(f"'{row.points}' is not a number of points")
    if FORMULA_ERROR.fullmatch(row.comment or ""):
        raise ValueError(
            f"the comment was taken for a formula, and reads {row.comment}. Type it again, with "
            "an apostrophe (') first"
        )


def _validate_against_item(row: SheetRow, item: GradingItem, answer_digests: set[str]) -> None:
    row_digest = hash_cell(row.answer)
    expected_digest = hash_cell(item.answer_cell_text)
    is_other_answer = row_digest != expected_digest and row_digest in answer_digests
    # A spreadsheet program may reformat an answer that is a number.
    if is_other_answer and row.is_filled and parse_number(row.answer) is None:
        raise ValueError(
            "the answer is another row's, so some columns were sorted without the hidden Key. "
            "Undo the sort, or type the marks in a new sheet"
        )
    points = parse_number(row.points)
    # Formgrader accepts any points, and the row may only be showing those.
    if points is not None and points != row.key.points and not 0 <= points <= item.question.points:
        raise ValueError(f"{row.points} is not between 0 and {item.question.points:g}")


def _parse_mark(row: SheetRow, items: Sequence[GradingItem]) -> Mark:
    """Parse the mark in terms of the rubric that the marker saw, which may since have changed."""
    if items and not row.rubric:
        rubric = parse_rubric(items[0].question)
    else:
        rubric = parse_rubric_cell(row.rubric)
    points = parse_number(row.points)
    if not row.missed:
        return Mark(rubric, points)
    if not items and not row.rubric:
        raise ValueError("its answer is not graded now, and Missed needs the column Rubric")
    missed_lines = parse_missed_lines(row.missed, len(rubric.lines))
    return Mark.create(rubric, points if row.has_typed_points else None, missed_lines)
