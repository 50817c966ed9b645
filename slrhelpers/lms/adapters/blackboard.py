"""Blackboard: file names have the username and the time, and a receipt has the full name."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from slrhelpers.gradebook.submission_metadata import LmsAccount
from slrhelpers.lms.adapters.base import (
    Attempt,
    Download,
    GradebookColumns,
    LmsAdapter,
    ScoreColumn,
    find_columns,
    group_files,
)
from slrhelpers.lms.archive import DownloadFile
from slrhelpers.lms.names import convert_login_to_id
from slrhelpers.sheets import Sheet, parse_number

# `label` is "<assignment title>_<username>". The word before the time is "attempt", translated.
FILENAME = re.compile(
    r"(?P<prefix>(?P<label>[^/]+?_[^/]+?)_[^/_\d]+_(?P<time>\d{4}(?:-\d\d){5}))"
    r"(?P<filename>_.+|\.txt$)"
)
RECEIPT_SUFFIX = ".txt"
RECEIPT_FIRST_LINE = re.compile(r"[^:\n]*: *(?P<name>.*) \((?P<username>[^()\n]+)\)")
MAX_RECEIPT_LINE_BYTES = 1000
COLUMN_ID_SUFFIX = re.compile(r"\|\d+\s*$")
SCORE_HEADER = re.compile(
    r"(?P<title>.*?) *\[[^\[\]:]+:[^\d\]]*(?P<maximum>[\d.,]+)(?: Score)?\] *\|\d+", re.IGNORECASE
)
# In every language, a gradebook starts with the last name, the first name and the username.
DEFAULT_NAME_COLUMNS = [0, 1]
DEFAULT_USERNAME_COLUMN = 2


class BlackboardAdapter(LmsAdapter):
    name = description = "Blackboard"
    has_submission_times = True
    placeholder_pattern = re.compile(
        r"(?:Needs Grading|Needs Marking|In Progress) *(?:\((.+)\))?", re.IGNORECASE
    )
    upload_instructions = "In Blackboard, open the gradebook and choose Upload."
    feedback_instructions = "Blackboard takes no zip of feedback: attach each page to its attempt."

    def group_attempts(self, download: Download) -> list[Attempt]:
        groups = list(group_files(FILENAME, download.files))
        labels = [match["label"] for match, _ in groups]
        receipts = [_read_receipt(match["label"], files) for match, files in groups]
        title_prefix = _find_title_prefix(labels, receipts)
        attempts = []
        for (match, files), receipt in zip(groups, receipts, strict=True):
            try:
                time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
            except ValueError:
                continue
            if receipt:
                account = LmsAccount(self.name, receipt["username"], receipt["name"])
            else:
                account = LmsAccount(self.name, match["label"].removeprefix(title_prefix))
            renamed_files = {
                "receipt.txt" if suffix == RECEIPT_SUFFIX else suffix.removeprefix("_"): file
                for suffix, file in files.items()
            }
            preferred_id = convert_login_to_id(account.key)
            attempts.append(Attempt(account, preferred_id, renamed_files, time.isoformat(), time))
        return attempts

    def parse_header(self, sheet: Sheet, row: int) -> GradebookColumns | None:
        header = sheet.rows[row]
        id_columns = [index for index, cell in enumerate(header) if COLUMN_ID_SUFFIX.search(cell)]
        if not id_columns:
            return None
        if find_columns(sheet, row, "Username"):
            login_columns = find_columns(sheet, row, "Username", "Student ID")
            name_columns = find_columns(sheet, row, "First Name", "Last Name")
        elif id_columns[0] > DEFAULT_USERNAME_COLUMN:
            login_columns = [DEFAULT_USERNAME_COLUMN]
            name_columns = DEFAULT_NAME_COLUMNS
        else:
            return None
        return GradebookColumns(
            header_row=row,
            first_student_row=row + 1,
            score_columns=[
                ScoreColumn(index, match["title"], parse_number(match["maximum"]))
                for index, cell in enumerate(header)
                if (match := SCORE_HEADER.fullmatch(cell.strip()))
            ],
            get_key=lambda student_row: sheet.get_cell(student_row, login_columns[0]),
            login_columns=login_columns,
            name_columns=name_columns,
            required_columns=name_columns + login_columns,
        )


def _read_receipt(label: str, files: Mapping[str, DownloadFile]) -> re.Match[str] | None:
    """Return the name and username in an attempt's receipt, if they agree with `label`."""
    if RECEIPT_SUFFIX not in files:
        return None
    with files[RECEIPT_SUFFIX].open() as receipt:
        first_line = receipt.readline(MAX_RECEIPT_LINE_BYTES).decode(errors="replace")
    match = RECEIPT_FIRST_LINE.match(first_line)
    return match if match and label.endswith(f"_{match['username']}") else None


def _find_title_prefix(labels: Sequence[str], receipts: Sequence[re.Match[str] | None]) -> str:
    """Return "<assignment title>_". Titles and usernames may both contain underscores."""
    prefixes = {
        label.removesuffix(receipt["username"])
        for label, receipt in zip(labels, receipts, strict=True)
        if receipt
    }
    if len(prefixes) == 1:
        return prefixes.pop()
    title = labels[0] if labels else ""
    while "_" in title:
        title = title.rpartition("_")[0]
        if all(label.startswith(f"{title}_") for label in labels):
            return f"{title}_"
    return ""
