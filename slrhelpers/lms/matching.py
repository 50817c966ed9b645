"""Finding a lab's column and each student's row in an LMS's gradebook."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab
from slrhelpers.errors import UserError
from slrhelpers.gradebook.database import open_gradebook
from slrhelpers.gradebook.roster import read_recorded_logins, read_roster_accounts
from slrhelpers.gradebook.submission_metadata import UNKNOWN_SOURCE, LmsAccount, read_account
from slrhelpers.lms.adapters.base import GradebookIndex, LmsAdapter, RowMatch, ScoreColumn
from slrhelpers.lms.names import split_words

MAX_LISTED_ROWS = 5


def find_score_column(gradebook: GradebookIndex, lab_name: str, title: str | None) -> ScoreColumn:
    """Return the column called `title` or, if that is None, the one named after the lab.

    For example, lab-01-movies matches "Lab 1: Movies". Raises a UserError unless exactly one does.
    """
    columns = gradebook.columns.score_columns
    filename = gradebook.sheet.path.name
    if not columns:
        raise UserError(
            f"{filename} has no column of points. Make the assignment in the LMS, "
            "show its grades as points, and export the gradebook again."
        )

    def get_header(column: ScoreColumn) -> str:
        return gradebook.sheet.get_cell(gradebook.columns.header_row, column.index)

    query = _normalize_title(title or lab_name)
    matches = (
        [column for column in columns if get_header(column) == title]
        or [column for column in columns if column.title == title]
        or [column for column in columns if _normalize_title(column.title) == query]
        or [column for column in columns if _is_partial_match(column.title, query)]
    )
    if len(matches) == 1:
        return matches[0]
    choices = "".join(f"\n  {get_header(column)}" for column in matches or columns)
    raise UserError(
        f"{filename} has {'several columns' if matches else 'no column'} like "
        f"'{title or lab_name}'. Choose one of these with --column:{choices}"
    )


def _normalize_title(title: str) -> str:
    """Return the words and numbers of `title` between spaces, so "lab 1" is not in "lab 10"."""
    terms = re.findall(r"\d+|[^\d ]+", " ".join(split_words(title)))
    terms = [str(int(term)) if term.isdecimal() else term for term in terms]
    return f" {' '.join(terms)} "


def _is_partial_match(title: str, query: str) -> bool:
    """Return whether `title` contains `query`, or is a prefix of it that has a number."""
    terms = _normalize_title(title)
    return query in terms or (query.startswith(terms) and bool(re.search(r"\D \d", terms)))


@dataclass
class StudentRows:
    """The gradebook rows of students, by student id."""

    upload_rows: dict[str, list[int]] = field(default_factory=dict)  # several for a team
    failure_reasons: dict[str, str] = field(default_factory=dict)  # why a row is not among those
    team_rows: dict[str, list[int]] = field(default_factory=dict)  # every member's row
    identity_rows: dict[str, int] = field(default_factory=dict)  # two ids of a person share one
    group_representatives: set[str] = field(default_factory=set)

    def get_status_row(self, student_id: str) -> int | None:
        """Return a row that describes the student's submission. A team's rows all do."""
        team_rows = self.team_rows.get(student_id)
        return team_rows[0] if team_rows else self.identity_rows.get(student_id)


def match_students(
    course: Course, lab: Lab, gradebook: GradebookIndex, student_ids: Iterable[str]
) -> StudentRows:
    """Return the rows of `student_ids`. Raises a UserError if `gradebook` has none of them."""
    adapter = gradebook.adapter
    with open_gradebook(course) as database:
        roster = read_roster_accounts(database)
        logins = read_recorded_logins(database, lab.name)
    lab_names = [lab.name, *(name for name in course.list_labs() if name != lab.name)]
    accounts = {
        student_id: _find_account(course, lab_names, adapter, student_id, roster.get(student_id))
        for student_id in student_ids
    }
    rows = match_rows(gradebook, accounts, logins)
    expected_ids = set(accounts)
    if adapter.has_lab_scoped_keys:
        # Students who are matched by name have a row in every assignment's gradebook.
        keyed_ids = {key for key, account in accounts.items() if account.source == adapter.name}
        expected_ids = keyed_ids or expected_ids
    if expected_ids.isdisjoint([*rows.upload_rows, *rows.identity_rows, *_list_found_teams(rows)]):
        scope = "assignment" if adapter.has_lab_scoped_keys else "class"
        raise UserError(
            f"No row of {gradebook.sheet.path.name} belongs to a student who handed in "
            f"{lab.name}. Check that it is this {scope}'s sheet, exported with the students' "
            "names, and that the work was collected with names shown."
        )
    return rows


def _list_found_teams(rows: StudentRows) -> list[str]:
    return [team_id for team_id, member_rows in rows.team_rows.items() if member_rows]


def _find_account(
    course: Course,
    lab_names: Sequence[str],
    adapter: LmsAdapter,
    student_id: str,
    roster_account: LmsAccount | None,
) -> LmsAccount:
    """Return the account that best identifies the student to `adapter`'s gradebook.

    `lab_names` starts with the current lab. A partner, an excused student or one who emailed
    their work has no LMS account in it, but may have one in another lab.
    """
    fallback = None
    for lab_name in lab_names:
        account = read_account(course.get_submitted_directory(student_id, lab_name))
        if account is None or account.source != adapter.name:
            fallback = fallback or account
        elif adapter.has_lab_scoped_keys and lab_name != lab_names[0]:
            return LmsAccount(UNKNOWN_SOURCE, "", account.name)
        else:
            return account
    if fallback:
        return fallback
    account = roster_account or LmsAccount(UNKNOWN_SOURCE, "")
    if account.key.isdigit() and not adapter.has_user_ids_in_gradebook:
        return replace(account, key="")
    return account


def match_rows(
    gradebook: GradebookIndex,
    accounts: Mapping[str, LmsAccount],
    logins: Mapping[str, Iterable[str]] | None = None,
) -> StudentRows:
    """Return the rows of `accounts`, which are keyed by student id. Ambiguity is not a match.

    `logins` are those that earlier gradebooks showed, by student id.
    """
    adapter = gradebook.adapter
    lms_accounts = {key: item for key, item in accounts.items() if item.source == adapter.name}
    lms_matches = adapter.match_accounts(gradebook, list(lms_accounts.values()))
    matches = dict(zip(lms_accounts, lms_matches, strict=True))
    for student_id, account in accounts.items():
        if student_id not in matches:
            known_logins = logins.get(student_id, ()) if logins else ()
            matches[student_id] = _match_by_login_or_name(
                gradebook, student_id, account, known_logins
            )

    result = StudentRows()
    result.team_rows = {key: sorted(match.rows) for key, match in matches.items() if match.is_team}
    single_rows = {
        student_id: min(match.rows)
        for student_id, match in matches.items()
        if len(match.rows) == 1 and not match.is_team
    }
    student_counts = Counter(single_rows.values())
    lms_counts = Counter(row for key, row in single_rows.items() if key in lms_accounts)
    team_counts = Counter(row for rows in result.team_rows.values() for row in rows)
    # Work from the LMS and emailed work that fit the same row are one student's.
    result.identity_rows = {
        student_id: row
        for student_id, row in single_rows.items()
        if student_counts[row] == 1 or lms_counts[row] == 1
    }
    for student_id in accounts:
        match = matches[student_id]
        rows = sorted(match.rows)
        if not rows:
            result.failure_reasons[student_id] = match.failure_reason
            continue
        if match.is_group_representative:
            result.group_representatives.add(student_id)
        if match.is_team:
            # A member's own work or adjustment takes precedence over the team's.
            rows = [row for row in rows if not student_counts[row]]
        elif len(rows) > 1:
            row_numbers = ", ".join(str(row + 1) for row in rows[:MAX_LISTED_ROWS])
            result.failure_reasons[student_id] = f"rows {row_numbers} all fit"
            continue
        match_counts = team_counts if match.is_team else student_counts
        if shared_rows := [row for row in rows if match_counts[row] > 1]:
            reason = f"row {shared_rows[0] + 1} fits another student too"
            result.failure_reasons[student_id] = reason
        if unique_rows := [row for row in rows if row not in shared_rows]:
            result.upload_rows[student_id] = unique_rows
    return result


def _match_by_login_or_name(
    gradebook: GradebookIndex, student_id: str, account: LmsAccount, known_logins: Iterable[str]
) -> RowMatch:
    """Match a student whose account is not from this gradebook's LMS."""
    return RowMatch(
        gradebook.find_rows_by_login(account.key)
        or {row for login in known_logins for row in gradebook.find_rows_by_login(login)}
        or gradebook.find_rows_by_login(student_id)
        or gradebook.find_rows_by_name(account.name or account.key)
        or gradebook.find_rows_by_name(student_id)
    )
