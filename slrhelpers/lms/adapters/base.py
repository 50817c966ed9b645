"""The interfaces that adapters implement, and the values that they return."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cached_property

from slrhelpers.course.lab import Lab
from slrhelpers.gradebook.submission_metadata import LmsAccount
from slrhelpers.lms.archive import DownloadFile
from slrhelpers.lms.names import normalize_name, normalize_name_without_accents
from slrhelpers.sheets import CellValue, Sheet, TextFormat

type CellEdits = dict[tuple[int, int], CellValue]  # by (row, column)


@dataclass(frozen=True)
class Download:
    files: Sequence[DownloadFile]
    lab: Lab
    gradebook: GradebookIndex | None = None  # from `--gradebook`


@dataclass(frozen=True)
class Attempt:
    """The files that one student submitted at one time."""

    account: LmsAccount
    preferred_id: str  # the student id, if the student is new and the id is free
    files: dict[str, DownloadFile]  # by the names that the student gave them
    sort_key: str | None = None  # orders one student's attempts
    time: datetime | None = None  # naive, in the LMS's time zone
    is_late: bool = False


@dataclass(frozen=True)
class ScoreColumn:
    index: int
    title: str
    maximum: float | None


@dataclass(frozen=True)
class GradebookColumns:
    """The row and column indexes of an exported gradebook."""

    header_row: int
    first_student_row: int
    score_columns: list[ScoreColumn]
    get_key: Callable[[int], str]  # a row's counterpart of LmsAccount.key
    login_columns: list[int]
    name_columns: list[int]  # their cells, joined, are the student's name
    required_columns: list[int]  # an upload needs these, and the importer writes none of them
    status_column: int | None = None
    submission_time_column: int | None = None
    grade_time_column: int | None = None


@dataclass(frozen=True)
class RowMatch:
    """The gradebook rows that fit one account. Several rows are ambiguous, except for a team."""

    rows: set[int]
    is_team: bool = False
    is_group_representative: bool = False  # the LMS copies this row's score to unknown teammates
    failure_reason: str = "no row is theirs"  # applies if `rows` is empty


@dataclass(frozen=True)
class RowStatus:
    """What a gradebook row says about its submission. Naive times are in the LMS's zone."""

    submission_time: datetime | None
    time_error: str = ""  # why `submission_time` is None
    is_draft: bool = False
    is_late: bool = False
    is_locked: bool = False
    has_extension: bool = False
    extended_due_date: datetime | None = None  # None also if it can't be parsed


class GradebookIndex:
    """The student rows of an exported gradebook, indexed by key, login and name."""

    def __init__(self, adapter: LmsAdapter, sheet: Sheet, columns: GradebookColumns) -> None:
        self.adapter = adapter
        self.sheet = sheet
        self.columns = columns
        self.student_rows = range(columns.first_student_row, len(sheet.rows))
        self._rows_by_key = self.index_rows(lambda row: [columns.get_key(row).casefold()])
        self._rows_by_login = self.index_rows(self.get_logins)
        self._rows_by_name = self.index_rows(lambda row: [normalize_name(self.get_name(row))])
        self._rows_by_unaccented_name = self.index_rows(
            lambda row: [normalize_name_without_accents(self.get_name(row))]
        )

    @cached_property
    def statuses(self) -> dict[int, RowStatus]:
        return self.adapter.read_row_statuses(self)

    def get_name(self, row: int) -> str:
        return " ".join(self.sheet.get_cell(row, column) for column in self.columns.name_columns)

    def get_logins(self, row: int) -> set[str]:
        """Return the case-folded logins in `row`, and the local part of each email address."""
        logins = {
            self.sheet.get_cell(row, column).removeprefix("#").casefold()
            for column in self.columns.login_columns
        }
        local_parts = {login.partition("@")[0] for login in logins}
        return (logins | local_parts) - {""}

    def find_rows_by_key(self, key: str) -> set[int]:
        return self._rows_by_key.get(key.casefold(), set())

    def find_rows_by_login(self, login: str) -> set[int]:
        return self._rows_by_login.get(login.casefold(), set())

    def find_rows_by_name(self, name: str) -> set[int]:
        """Return the rows with `name`, ignoring accents only if no row has the same accents."""
        if rows := self._rows_by_name.get(normalize_name(name)):
            return rows
        return self._rows_by_unaccented_name.get(normalize_name_without_accents(name), set())

    def index_rows(self, get_labels: Callable[[int], Iterable[str]]) -> dict[str, set[int]]:
        """Map each non-empty label that `get_labels` returns for a row to the rows with it."""
        rows_by_label = defaultdict(set)
        for row in self.student_rows:
            for label in filter(None, get_labels(row)):
                rows_by_label[label].add(row)
        return dict(rows_by_label)


class SourceAdapter(ABC):
    """A source of submissions: an LMS, a plain directory or nbgrader's exchange."""

    name: str  # stored in lms.json
    description: str  # completes "Collected from ..."
    has_lab_scoped_keys = False  # a student's key differs in each assignment
    has_submission_times = False  # in its download, in the LMS's time zone
    is_named_by_staff = False  # a file name may be any login, name or id of a student
    allows_exchange_files = False  # its timestamp.txt can be trusted
    selects_attempt = False  # its attempt replaces an earlier or a later one from it
    delivers_feedback_zip = False
    feedback_instructions = "Send each student their page."

    @abstractmethod
    def group_attempts(self, download: Download) -> list[Attempt]:
        """Return the attempts formed by the files that have this source's naming scheme."""

    def find_inconsistency(self, download: Download) -> str | None:
        """Return evidence that files with this source's naming scheme are not from it."""
        return None

    def get_identity(self, account: LmsAccount) -> str:
        """Return the value that identifies `account`'s student in every lab."""
        return account.key

    def package_feedback(self, pages: Mapping[str, bytes], account: LmsAccount) -> dict[str, bytes]:
        """Return the files that deliver one student's HTML `pages`, by file name."""
        return dict(pages)


class LmsAdapter(SourceAdapter):
    """A source that also exports a gradebook and imports scores."""

    upload_instructions: str
    placeholder_pattern: re.Pattern[str] | None = None  # an ungraded cell; group 1 is an old score
    excused_value: str | None = None
    decimal_mark: str | None = None  # None: the mark that the exported gradebook uses
    has_user_ids_in_gradebook = False  # its numeric keys are in its gradebook too
    skips_scores_above_maximum = False
    applies_late_policy = False  # to an uploaded score

    @abstractmethod
    def parse_header(self, sheet: Sheet, row: int) -> GradebookColumns | None:
        """Return the columns of `sheet` if `row` is the header of this LMS's gradebook."""

    def match_accounts(
        self, gradebook: GradebookIndex, accounts: Sequence[LmsAccount]
    ) -> list[RowMatch]:
        """Return a match for each of `accounts`, which came from this LMS's download."""
        return [RowMatch(gradebook.find_rows_by_key(account.key)) for account in accounts]

    def read_row_statuses(self, gradebook: GradebookIndex) -> dict[int, RowStatus]:
        """Return the status of each student row, if this LMS's gradebook has statuses."""
        return {}

    def make_feedback_prefix(self, gradebook: GradebookIndex, row: int) -> str | None:
        """Return a file name prefix that reaches the student in `row`, who submitted no file."""
        return None

    def get_upload_format(self, saved_format: TextFormat) -> TextFormat:
        """Return a format that the importer reads, for a gradebook saved in `saved_format`."""
        return saved_format

    def adapt_upload_cells(
        self, gradebook: GradebookIndex, scores: CellEdits, timezone: tzinfo | None
    ) -> tuple[CellEdits, list[str]]:
        """Return the cells that make the importer apply `scores`, and notes for the user."""
        return scores, []


def group_files(
    pattern: re.Pattern[str], files: Iterable[DownloadFile]
) -> Iterator[tuple[re.Match[str], dict[str, DownloadFile]]]:
    """Group `files` by `pattern`'s group `prefix`, and name each by its group `filename`."""
    files_by_prefix: dict[str, dict[str, DownloadFile]] = defaultdict(dict)
    match_by_prefix = {}
    for file in files:
        if match := pattern.search(file.name):
            match_by_prefix[match["prefix"]] = match
            add_file(files_by_prefix[match["prefix"]], match["filename"], file)
    for prefix, group in files_by_prefix.items():
        yield match_by_prefix[prefix], group


def add_file(files: dict[str, DownloadFile], filename: str, file: DownloadFile) -> None:
    """Add `file` to `files`, in a numbered subdirectory if `filename` is taken."""
    files[f"{len(files)}/{filename}" if filename in files else filename] = file


def find_columns(sheet: Sheet, row: int, *titles: str) -> list[int]:
    """Return the index of each of `titles` that is in `row`, in any letter case."""
    header = [" ".join(cell.split()).casefold() for cell in sheet.rows[row]]
    return [header.index(title.casefold()) for title in titles if title.casefold() in header]
