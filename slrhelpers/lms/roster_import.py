"""Storing what an LMS's gradebook has and its download lacks: logins, teams and times."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from slrhelpers.course.course import LMS_METADATA_FILENAME, Course
from slrhelpers.course.lab import Lab
from slrhelpers.course.times import TIMESTAMP_FILENAME, convert_to_utc, load_lms_timezone
from slrhelpers.gradebook.deadlines import load_submission_times, record_submission_times
from slrhelpers.gradebook.lab_records import hash_submission
from slrhelpers.gradebook.roster import record_logins
from slrhelpers.gradebook.student_identity import Identity, record_class
from slrhelpers.gradebook.submission_metadata import (
    LmsAccount,
    read_earlier_attempts,
    read_submission_metadata,
)
from slrhelpers.gradebook.sync import sync_student_grades
from slrhelpers.lms.adapters.base import Attempt, GradebookIndex, RowStatus
from slrhelpers.lms.matching import StudentRows, match_students
from slrhelpers.lms.names import convert_login_to_id, make_slug
from slrhelpers.lms.student_ids import load_id_registry, save_id_registry


@dataclass
class RosterImport:
    """What one gradebook showed. Each dictionary is keyed by student id."""

    timezone: ZoneInfo | None
    login_count: int = 0  # the number of students with a login
    students_with_new_logins: list[str] = field(default_factory=list)
    statuses: dict[str, RowStatus] = field(default_factory=dict)
    times: dict[str, datetime] = field(default_factory=dict)  # naive UTC
    time_errors: dict[str, str] = field(default_factory=dict)
    outdated_students: list[str] = field(default_factory=list)  # the LMS has another attempt
    emailed_students: list[str] = field(default_factory=list)  # dated by their work in the LMS
    draft_students: set[str] = field(default_factory=set)  # their collected work is a draft
    uncollected_drafts: list[str] = field(default_factory=list)


def import_roster(
    course: Course, lab: Lab, gradebook: GradebookIndex, current_ids: Collection[str]
) -> RosterImport:
    """Store the logins, teams and submission times in `gradebook`.

    The work of `current_ids` is taken to be the attempt that `gradebook` describes. Any other
    student is reported as outdated if `gradebook`'s time can't be that of their collected work.
    """
    roster = RosterImport(load_lms_timezone(course))
    with course.lock():
        submitters = course.list_submitters(lab.name)
        if not submitters:
            return roster
        rows = match_students(course, lab, gradebook, submitters)
        id_by_row = _import_logins(course, lab, gradebook, rows, roster)
        if gradebook.statuses:
            _import_statuses(course, lab, gradebook, rows, roster, current_ids)
            matched_rows = {*rows.identity_rows.values()}.union(*rows.team_rows.values())
            roster.uncollected_drafts = [
                id_by_row[row]
                for row, status in gradebook.statuses.items()
                if status.is_draft and row not in matched_rows
            ]
        sync_student_grades(course, lab)
    return roster


def _import_logins(
    course: Course, lab: Lab, gradebook: GradebookIndex, rows: StudentRows, roster: RosterImport
) -> dict[int, str]:
    """Store logins and teams, and return the course-wide student id for each row."""
    logins_by_row = {
        row: [
            login
            for login in gradebook.get_logins(row)
            if gradebook.find_rows_by_login(login) == {row}
        ]
        for row in gradebook.student_rows
    }
    is_identified_by_name = gradebook.adapter.has_lab_scoped_keys
    name_ids = _assign_ids_by_name(course, gradebook, rows) if is_identified_by_name else {}
    id_by_row = {
        row: name_ids.get(row) or _make_id(logins, gradebook.get_name(row))
        for row, logins in logins_by_row.items()
    }
    record_class(
        course,
        lab.name,
        {login: id_by_row[row] for row, logins in logins_by_row.items() for login in logins},
        {
            team_id: [id_by_row[row] for row in member_rows]
            for team_id, member_rows in rows.team_rows.items()
            if member_rows
        },
    )

    course_logins = {}
    lab_logins = {}
    for student_id, row in rows.identity_rows.items():
        logins = gradebook.get_logins(row)
        key = gradebook.columns.get_key(row)
        # Nobody uses the LMS's own number as a sample id, so with only that all would look wrong.
        if not logins or (logins == {key} and key.isdigit()):
            continue
        is_namesake = is_identified_by_name and row not in name_ids and logins_by_row[row]
        if is_namesake and student_id != id_by_row[row]:
            # In another lab, this id may be the other namesake's.
            lab_logins[student_id] = logins
            course_logins[id_by_row[row]] = logins
        else:
            course_logins[student_id] = logins
    roster.login_count = len(course_logins)
    roster.students_with_new_logins = record_logins(course, course_logins)
    roster.students_with_new_logins += record_logins(course, lab_logins, lab.name)
    return id_by_row


def _make_id(logins: list[str], name: str) -> str:
    """Return an id from a username, else an email address, else a number, else `name`."""
    if not logins:
        return make_slug(name)
    login = min(logins, key=lambda login: (login.isdigit(), "@" in login, login))
    return convert_login_to_id(login)


def _assign_ids_by_name(
    course: Course, gradebook: GradebookIndex, rows: StudentRows
) -> dict[int, str]:
    """Return an id for each row whose name is unique, reserving one for a new student."""
    adapter = gradebook.adapter
    registry = load_id_registry(course)
    name_by_row = {
        row: adapter.get_identity(LmsAccount(adapter.name, "", gradebook.get_name(row)))
        for row in gradebook.student_rows
        if gradebook.columns.get_key(row)
    }
    name_counts = Counter(name_by_row.values())
    unique_names = {
        row: name
        for row, name in name_by_row.items()
        if name_counts[name] == 1 and len(registry.find_holders(Identity(adapter.name, name))) < 2
    }
    id_by_row = {row: key for key, row in rows.identity_rows.items() if row in unique_names}
    new_names = {row: name for row, name in unique_names.items() if row not in id_by_row}
    placeholders = [
        Attempt(LmsAccount(adapter.name, name, name), make_slug(name), files={})
        for name in new_names.values()
    ]
    id_by_name = registry.assign_ids(adapter, placeholders, lab_accounts={})
    save_id_registry(course, registry)
    return id_by_row | {row: id_by_name[name] for row, name in new_names.items()}


def _import_statuses(
    course: Course,
    lab: Lab,
    gradebook: GradebookIndex,
    rows: StudentRows,
    roster: RosterImport,
    current_ids: Collection[str],
) -> None:
    """Add each submission's status to `roster`, and store its time."""
    stored_times = load_submission_times(course, lab)
    for student_id in course.list_submitters(lab.name):
        directory = course.get_submitted_directory(student_id, lab.name)
        metadata = read_submission_metadata(directory)
        is_from_lms = metadata is not None and metadata.source == gradebook.adapter.name
        row = rows.get_status_row(student_id)
        status = None if row is None else gradebook.statuses.get(row)
        if status:
            roster.statuses[student_id] = status
            if status.is_draft and is_from_lms:
                roster.draft_students.add(student_id)
        if (directory / TIMESTAMP_FILENAME).exists():
            continue  # a time that came with the work, or that staff wrote, takes precedence

        if not is_from_lms:
            if status and status.submission_time and not status.is_draft:
                roster.times[student_id] = convert_to_utc(status.submission_time, roster.timezone)
                roster.emailed_students.append(student_id)
        elif status is None:
            roster.time_errors[student_id] = "the work has no row in the worksheet to give its time"
        elif status.submission_time is None:
            roster.time_errors[student_id] = status.time_error
        else:
            time = convert_to_utc(status.submission_time, roster.timezone)
            time_by_digest = stored_times.get(student_id, {})
            stored_time = time_by_digest.pop(hash_submission(course, lab, student_id), None)
            if _is_time_of_earlier_attempt(course, lab, student_id, time, time_by_digest):
                error = "the worksheet is older than their work. Download it again"
                roster.time_errors[student_id] = error
            elif student_id in current_ids or _is_time_of_work(time, stored_time, directory):
                roster.times[student_id] = time
            else:
                roster.outdated_students.append(student_id)
    record_submission_times(course, lab, roster.times)


def _is_time_of_earlier_attempt(
    course: Course,
    lab: Lab,
    student_id: str,
    time: datetime,
    time_by_digest: Mapping[str, datetime],
) -> bool:
    """With an old worksheet, a late resubmission would get the time of the attempt before it."""
    earlier_attempts = read_earlier_attempts(course, lab, student_id)
    return any(time_by_digest.get(attempt.digest) == time for attempt in earlier_attempts)


def _is_time_of_work(time: datetime, stored_time: datetime | None, directory: Path) -> bool:
    """Return False if the UTC `time` belongs to another attempt than the one in `directory`."""
    if stored_time:
        return time == stored_time
    collected_at = datetime.fromtimestamp((directory / LMS_METADATA_FILENAME).stat().st_mtime, UTC)
    return not collected_at < time.replace(tzinfo=UTC) <= datetime.now(UTC)
