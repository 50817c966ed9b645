"""Canvas: a download has each student's current attempt, with a late flag but no time."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from slrhelpers.course.files import is_notebook
from slrhelpers.errors import UserError
from slrhelpers.gradebook.submission_metadata import LmsAccount
from slrhelpers.lms.adapters.base import (
    Attempt,
    Download,
    GradebookColumns,
    GradebookIndex,
    LmsAdapter,
    RowMatch,
    ScoreColumn,
    add_file,
    find_columns,
)
from slrhelpers.lms.adapters.canvas_feedback import convert_pages_to_notebook
from slrhelpers.lms.adapters.canvas_filenames import (
    CanvasFile,
    find_inconsistency,
    parse_filenames,
)
from slrhelpers.lms.archive import DownloadFile, is_notebook_or_zip, is_zip
from slrhelpers.lms.names import make_slug, split_words
from slrhelpers.sheets import Sheet, TextFormat, parse_number

SCORE_HEADER = re.compile(r"(?P<title>.*) \(\d+\)")
SORT_KEY_DIGITS = 20
FEEDBACK_NOTEBOOK = "feedback.ipynb"
FEEDBACK_ZIP = "feedback.zip"


class CanvasAdapter(LmsAdapter):
    name = description = "Canvas"
    excused_value = "EX"
    has_user_ids_in_gradebook = True
    applies_late_policy = True
    delivers_feedback_zip = True
    upload_instructions = "In Canvas, open Grades and choose Import."
    feedback_instructions = "In Canvas, open the assignment and choose Re-Upload Submissions."

    def group_attempts(self, download: Download) -> list[Attempt]:
        canvas_files = parse_filenames(download)
        filenames = {canvas_file.filename for canvas_file in canvas_files}
        if filenames and filenames <= {FEEDBACK_NOTEBOOK, FEEDBACK_ZIP}:
            raise UserError(
                "These files are feedback from `slr export`, so nothing was collected. Give the "
                "zip of submissions that you downloaded from Canvas."
            )
        files_by_user_id = defaultdict(list)
        for canvas_file in canvas_files:
            files_by_user_id[canvas_file.user_id].append(canvas_file)
        return [self._make_attempt(files) for files in files_by_user_id.values()]

    def _make_attempt(self, canvas_files: Iterable[CanvasFile]) -> Attempt:
        newest_first = sorted(
            canvas_files, key=lambda file: int(file.attachment_id or 0), reverse=True
        )
        newest = newest_first[0]
        files: dict[str, DownloadFile] = {}
        for canvas_file in newest_first:
            add_file(files, canvas_file.filename, canvas_file.file)
        # Feedback takes the name of the attachment that it answers, so a PDF is the last choice.
        answered = max(
            newest_first,
            key=lambda file: (is_notebook(file.filename), is_notebook_or_zip(file.filename)),
        )
        account = LmsAccount(
            self.name, newest.user_id, newest.name, answered.feedback_prefix, answered.filename
        )
        return Attempt(
            account,
            preferred_id=f"{make_slug(newest.name)}-{newest.user_id}",
            files=files,
            sort_key=newest.attachment_id.zfill(SORT_KEY_DIGITS) if newest.attachment_id else None,
            is_late=newest.is_late,
        )

    def find_inconsistency(self, download: Download) -> str | None:
        return find_inconsistency(parse_filenames(download), download.lab)

    def package_feedback(self, pages: Mapping[str, bytes], account: LmsAccount) -> dict[str, bytes]:
        """Canvas renames feedback after the student's attachment, so it must be of that type."""
        if not is_zip(account.feedback_filename):
            notebook = convert_pages_to_notebook(page.decode() for page in pages.values())
            return {FEEDBACK_NOTEBOOK: notebook}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for filename, page in pages.items():
                archive.writestr(filename, page)
        return {FEEDBACK_ZIP: buffer.getvalue()}

    def parse_header(self, sheet: Sheet, row: int) -> GradebookColumns | None:
        identity_columns = find_columns(sheet, row, "ID", "Section")
        name_columns = find_columns(sheet, row, "Student", "LastName", "FirstName")
        if len(identity_columns) < 2 or not name_columns:
            return None

        def get_key(student_row: int) -> str:
            return sheet.get_cell(student_row, identity_columns[0]).removesuffix(".0")

        # Rows with no ID come first: the posting policy, if any, and Points Possible.
        first_student_row = next(filter(get_key, range(row + 1, len(sheet.rows))), row + 1)
        score_columns = []
        for index in range(len(sheet.rows[row])):
            if match := SCORE_HEADER.fullmatch(sheet.get_cell(row, index)):
                maximum = _find_first_number(sheet, range(row + 1, first_student_row), index)
                score_columns.append(ScoreColumn(index, match["title"], maximum))
        login_columns = find_columns(sheet, row, "ID", "SIS User ID", "SIS Login ID")
        # The importer identifies these columns by position, and would write back any other.
        optional_columns = find_columns(sheet, row, "Integration ID", "Root Account")
        return GradebookColumns(
            header_row=row,
            first_student_row=first_student_row,
            score_columns=score_columns,
            get_key=get_key,
            login_columns=login_columns,
            name_columns=name_columns,
            required_columns=name_columns + identity_columns + login_columns + optional_columns,
        )

    def match_accounts(
        self, gradebook: GradebookIndex, accounts: Sequence[LmsAccount]
    ) -> list[RowMatch]:
        """A group's files have the group's name and one member's user id."""
        matches = []
        for account in accounts:
            rows = gradebook.find_rows_by_key(account.key)
            download_name = "".join(split_words(account.name))
            row_words = [word for row in rows for word in split_words(gradebook.get_name(row))]
            is_own_name = not download_name or any(word in download_name for word in row_words)
            matches.append(RowMatch(rows, is_group_representative=not is_own_name))
        return matches

    def get_upload_format(self, saved_format: TextFormat) -> TextFormat:
        """Canvas reads only UTF-8, with commas or semicolons, and the header on the first line."""
        separator = ";" if saved_format.separator == ";" else ","
        return TextFormat(separator, newline=saved_format.newline)


def _find_first_number(sheet: Sheet, rows: range, column: int) -> float | None:
    numbers = (parse_number(sheet.get_cell(row, column)) for row in rows)
    return next((number for number in numbers if number is not None), None)
