"""Moodle: a participant number is valid for one assignment, so students are identified by name."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from datetime import tzinfo
from functools import partial

from slrhelpers.course.times import InvalidTimeError, convert_to_utc, parse_time
from slrhelpers.gradebook.submission_metadata import LmsAccount
from slrhelpers.lms.adapters.base import (
    Attempt,
    CellEdits,
    Download,
    GradebookColumns,
    GradebookIndex,
    LmsAdapter,
    RowMatch,
    RowStatus,
    group_files,
)
from slrhelpers.lms.adapters.moodle_worksheet import parse_worksheet_header, read_row_statuses
from slrhelpers.lms.names import make_slug, split_words
from slrhelpers.sheets import Sheet, TextFormat

# Students who are in no group share one submission, whose name has no number.
FILENAME = re.compile(
    r"(?P<prefix>(?P<name>[^/]*?)(?:_(?P<number>\d+))?_assignsubmission_file(?:_?/|_))"
    r"(?P<filename>.+)"
)
DEFAULT_GROUP_KEY = "0"
CHARACTERS_REMOVED_FROM_FILENAMES = re.compile(r"""[&<>"`|':\\/]""")
# Moodle 5.3 skips a grade that is falsy in PHP. It stores five decimals, so this becomes 0.
ZERO_SCORE = "0.000001"


class MoodleAdapter(LmsAdapter):
    name = description = "Moodle"
    has_lab_scoped_keys = True
    placeholder_pattern = re.compile(r"-()")
    decimal_mark = "."  # accepted in every language
    skips_scores_above_maximum = True
    delivers_feedback_zip = True
    upload_instructions = "In Moodle, choose Upload grading worksheet."
    feedback_instructions = (
        "In Moodle, choose Upload feedback files in a zip, but only after the scores: "
        "Moodle skips a score if the student's feedback is newer than the worksheet."
    )

    def group_attempts(self, download: Download) -> list[Attempt]:
        attempts = []
        for match, files in group_files(FILENAME, download.files):
            if match["number"]:
                account = LmsAccount(self.name, match["number"], match["name"], match["prefix"])
            else:
                account = LmsAccount(self.name, DEFAULT_GROUP_KEY, match["name"])
            attempts.append(Attempt(account, make_slug(account.name), files))
        return attempts

    def get_identity(self, account: LmsAccount) -> str:
        return _clean_name(account.name)

    def parse_header(self, sheet: Sheet, row: int) -> GradebookColumns | None:
        return parse_worksheet_header(sheet, row)

    def read_row_statuses(self, gradebook: GradebookIndex) -> dict[int, RowStatus]:
        return read_row_statuses(gradebook)

    def match_accounts(
        self, gradebook: GradebookIndex, accounts: Sequence[LmsAccount]
    ) -> list[RowMatch]:
        """A team's files have its group's name and id, and that id may equal a participant's."""
        names = [_clean_name(account.name).casefold() for account in accounts]
        key_rows = [gradebook.find_rows_by_key(account.key) for account in accounts]
        individual_count = sum(
            name == _clean_name(gradebook.get_name(row)).casefold()
            for name, rows in zip(names, key_rows, strict=True)
            for row in rows
        )
        columns = gradebook.columns
        for column in range(columns.score_columns[0].index - 1, columns.name_columns[0], -1):
            rows_by_group = gradebook.index_rows(partial(_get_group_names, gradebook.sheet, column))
            if sum(name in rows_by_group for name in names) >= max(individual_count, 1):
                return [RowMatch(rows_by_group.get(name, set()), is_team=True) for name in names]

        name_counts = Counter(names)
        matches = []
        for name, rows in zip(names, key_rows, strict=True):
            # With anonymous marking, every student is called Participant.
            is_shared_name = name_counts[name] > 1
            if is_shared_name or all(_is_name_compatible(gradebook, row, name) for row in rows):
                matches.append(RowMatch(rows))
            else:
                reason = f"row {min(rows) + 1} has their number, but another name"
                matches.append(RowMatch(set(), failure_reason=reason))
        return matches

    def make_feedback_prefix(self, gradebook: GradebookIndex, row: int) -> str:
        name = make_slug(gradebook.get_name(row))
        return f"{name}_{gradebook.columns.get_key(row)}_assignsubmission_file/"

    def get_upload_format(self, saved_format: TextFormat) -> TextFormat:
        """Return UTF-8 with commas, the defaults of Moodle's upload form."""
        has_byte_order_mark = saved_format.preamble.startswith("\ufeff")
        preamble = "\ufeff" if has_byte_order_mark else ""
        return TextFormat(newline=saved_format.newline, preamble=preamble)

    def adapt_upload_cells(
        self, gradebook: GradebookIndex, scores: CellEdits, timezone: tzinfo | None
    ) -> tuple[CellEdits, list[str]]:
        zero_cells: CellEdits = {cell: ZERO_SCORE for cell, score in scores.items() if score == 0}
        graded_cells = _find_grade_time_cells(gradebook, [row for row, _ in scores])
        time_cells: CellEdits = {
            cell: _convert_grade_time(gradebook.sheet.get_cell(*cell), timezone)
            for cell in graded_cells
        }
        notes = []
        if zero_cells:
            notes.append(
                f"A score of 0 is written as {ZERO_SCORE}, since Moodle would skip a 0. "
                "Moodle rounds it to 0."
            )
        if scores:
            notes.append(
                "Moodle skips a row whose grade or feedback changed after this worksheet was "
                "downloaded. If it updates too few grades, download the worksheet and export "
                "again, or tick 'Allow updating records that have been modified more recently'."
            )
        return scores | zero_cells | time_cells, notes


def _find_grade_time_cells(gradebook: GradebookIndex, rows: Sequence[int]) -> list[tuple[int, int]]:
    """Return the cells of "Last modified (grade)" in `rows` that are not empty."""
    column = gradebook.columns.grade_time_column
    if column is None:
        return []
    return [(row, column) for row in rows if gradebook.sheet.get_cell(row, column) not in ("", "-")]


def _convert_grade_time(text: str, timezone: tzinfo | None) -> str:
    """Return the time in `text` in a form that PHP's strtotime reads as the same instant.

    Moodle writes it in the teacher's language and zone, but parses it as English in the server's
    zone, and skips the row if the grade seems to have changed since.
    """
    try:
        time = convert_to_utc(parse_time(text).value, timezone)
    except InvalidTimeError:
        return text
    return f"{time:%Y-%m-%d %H:%M:%S} +00:00"


def _clean_name(name: str) -> str:
    """Return `name` as Moodle writes it in a file name."""
    name = CHARACTERS_REMOVED_FROM_FILENAMES.sub("", unicodedata.normalize("NFC", name))
    return " ".join(name.replace("_", " ").split())


def _get_group_names(sheet: Sheet, column: int, row: int) -> set[str]:
    """Return the spellings of a cell in a file name, which may be made from its HTML."""
    name = sheet.get_cell(row, column)
    return {_clean_name(text).casefold() for text in (name, html.escape(name, quote=False))}


def _is_name_compatible(gradebook: GradebookIndex, row: int, name: str) -> bool:
    """Return whether `name`, from a file name, shares a word with the identity in `row`."""
    if "?" in gradebook.get_name(row):  # a spreadsheet's replacement for an unencodable letter
        return True
    identity_cells = gradebook.sheet.rows[row][: gradebook.columns.name_columns[0] + 1]
    row_words = _split_name_words(_clean_name(" ".join(identity_cells)))
    name_words = _split_name_words(name)
    return not name_words or not name_words.isdisjoint(row_words)


def _split_name_words(text: str) -> set[str]:
    return set(split_words(re.sub(r"\d", " ", text)))
