"""Brightspace: a download has every attempt, under a user number that its gradebook lacks."""

import re
from collections.abc import Sequence

from slrhelpers.course.times import InvalidTimeError, parse_time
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
    find_columns,
    group_files,
)
from slrhelpers.lms.names import make_slug
from slrhelpers.sheets import Sheet, parse_number

FILENAME = re.compile(
    r"(?:^|/)(?P<prefix>(?P<user_id>\d+)-\d+ - (?P<name>[^/]+?) ?- "
    r"(?P<date>(?:\w+\.? \d+|\d+\.? \w+\.?),? \d{4})\s(?P<hour>\d\d?)[:_]?(?P<minute>\d\d)"
    r"(?:\s?(?P<meridiem>[AaPp][Mm]))?(?:/| - ))(?P<filename>.+)"
)
SCORE_HEADER = re.compile(
    r"(?P<title>.*) Points Grade(?: *<.*?(?:MaxPoints:(?P<maximum>[\d.,]+).*)?>)?", re.IGNORECASE
)


class BrightspaceAdapter(LmsAdapter):
    name = description = "Brightspace"
    has_submission_times = True
    delivers_feedback_zip = True
    upload_instructions = "In Brightspace, open Grades and choose Import."
    feedback_instructions = "In Brightspace, open the submissions and choose Add Feedback Files."

    def group_attempts(self, download: Download) -> list[Attempt]:
        attempts = []
        for match, files in group_files(FILENAME, download.files):
            time_text = "{date} {hour}:{minute} {meridiem}".format_map(match.groupdict(""))
            try:
                time = parse_time(time_text).value
            except InvalidTimeError as error:
                raise UserError(
                    f"The time in '{match['prefix']}' is unclear, since {error.reason}. Nothing "
                    "was collected. Set Brightspace's language to English, and download again."
                ) from error
            account = LmsAccount(self.name, match["user_id"], match["name"], match["prefix"])
            preferred_id = f"{make_slug(account.name)}-{account.key}"
            attempts.append(Attempt(account, preferred_id, files, time.isoformat(), time))
        return attempts

    def parse_header(self, sheet: Sheet, row: int) -> GradebookColumns | None:
        key_columns = find_columns(sheet, row, "OrgDefinedId", "Username")
        end_columns = find_columns(sheet, row, "End-of-Line Indicator")
        if not key_columns or not end_columns:
            return None
        login_columns = key_columns + find_columns(sheet, row, "Email")
        name_columns = find_columns(sheet, row, "First Name", "Last Name")

        def get_key(student_row: int) -> str:
            return sheet.get_cell(student_row, key_columns[0]).removeprefix("#")

        return GradebookColumns(
            header_row=row,
            first_student_row=row + 1,
            score_columns=[
                ScoreColumn(index, match["title"], parse_number(match["maximum"] or ""))
                for index, cell in enumerate(sheet.rows[row])
                if (match := SCORE_HEADER.fullmatch(cell.strip()))
            ],
            get_key=get_key,
            login_columns=login_columns,
            name_columns=name_columns,
            required_columns=login_columns + name_columns + end_columns,
        )

    def match_accounts(
        self, gradebook: GradebookIndex, accounts: Sequence[LmsAccount]
    ) -> list[RowMatch]:
        # A few user numbers could equal the gradebook's ids by chance, but not most of them.
        key_match_count = sum(bool(gradebook.find_rows_by_key(account.key)) for account in accounts)
        are_keys_shared = 2 * key_match_count > len(accounts)
        return [RowMatch(_find_rows(gradebook, account, are_keys_shared)) for account in accounts]


def _find_rows(gradebook: GradebookIndex, account: LmsAccount, are_keys_shared: bool) -> set[int]:
    # Some sites put the student number before the name.
    student_number, _, name = account.name.partition(" - ")
    if name and (rows := gradebook.find_rows_by_login(student_number)):
        return rows
    key_rows = gradebook.find_rows_by_key(account.key)
    if not gradebook.columns.name_columns:
        return key_rows if are_keys_shared else set()
    has_student_number = name and re.search(r"\d", student_number)
    name_rows = gradebook.find_rows_by_name(name if has_student_number else account.name)
    return (key_rows & name_rows) or name_rows
