"""Sets and loads due dates and submission times. Times are naive UTC, as in nbgrader's tables."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from tzlocal import get_localzone

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab
from slrhelpers.course.times import convert_to_utc, parse_time
from slrhelpers.errors import UserError
from slrhelpers.gradebook.adjustments import Extension, find_adjustment
from slrhelpers.gradebook.database import edit_gradebook, has_database, open_gradebook
from slrhelpers.gradebook.lab_records import hash_submission
from slrhelpers.gradebook.lateness import Deadline, compute_extension
from slrhelpers.gradebook.nbgrader_tables import read_submissions
from slrhelpers.gradebook.records import (
    read_adjustments,
    read_deadline,
    read_lms_times,
    write_deadline,
    write_lms_time,
)


def parse_due_date(text: str, lms_timezone: ZoneInfo | None = None) -> tuple[datetime, str]:
    """Return the end of the minute or day in `text`, and the IANA name of its zone.

    Text without a zone is in this computer's, and is rejected if `lms_timezone` differs from that.

    >>> due, zone_name = parse_due_date("20 Sep 2030 5pm America/Chicago")
    >>> print(due, zone_name)
    2030-09-20 22:00:59 America/Chicago
    """
    parsed = parse_time(text)
    time = parsed.value
    if parsed.precision == "day":
        time = time.replace(hour=23, minute=59, second=59)
    elif parsed.precision == "minute":
        time = time.replace(second=59)
    if time.tzinfo is None:
        local_offset = time.astimezone().utcoffset()
        if lms_timezone and local_offset != lms_timezone.utcoffset(time):
            raise UserError(
                f"'{text}' names no zone, and the LMS's is not this computer's. Add the one that "
                f'you mean, as in "{text.strip()} {lms_timezone}".'
            )
        time = time.astimezone()
    return convert_to_utc(time), _infer_timezone_name(time, lms_timezone)


def _infer_timezone_name(time: datetime, lms_timezone: ZoneInfo | None) -> str:
    """Return the zone that `time` names, or a known zone that has its offset, or else UTC."""
    if isinstance(time.tzinfo, ZoneInfo):
        return time.tzinfo.key
    if time.tzinfo is not UTC:
        for zone in (lms_timezone, get_local_timezone()):
            if zone and time.astimezone(zone).utcoffset() == time.utcoffset():
                return zone.key
    return "UTC"


def get_local_timezone() -> ZoneInfo:
    """Return this computer's zone, or UTC if it has no IANA name."""
    try:
        return ZoneInfo(get_localzone().key)
    except KeyError, ValueError:
        return ZoneInfo("UTC")


def load_deadline(course: Course, lab_name: str) -> Deadline:
    if not has_database(course):
        return Deadline()
    with open_gradebook(course) as gradebook:
        return read_deadline(gradebook, lab_name)


def set_deadline(course: Course, lab_name: str, deadline: Deadline) -> None:
    with edit_gradebook(course) as gradebook:
        write_deadline(gradebook, lab_name, deadline)


def load_student_due_dates(course: Course, lab_name: str) -> defaultdict[str, datetime | None]:
    """Return the last time at which each student is on time, with extensions and grace."""
    with open_gradebook(course) as gradebook:
        deadline = read_deadline(gradebook, lab_name)
        submissions = read_submissions(gradebook, lab_name)
        adjustments = read_adjustments(gradebook, lab_name)
    if deadline.due is None:
        return defaultdict(lambda: None)
    default_due = deadline.due + timedelta(seconds=deadline.grace_seconds)
    due_dates: defaultdict[str, datetime | None] = defaultdict(lambda: default_due)
    for student in submissions.keys() | adjustments.keys():
        adjustment = find_adjustment(adjustments.get(student, []), Extension)
        row_extension = submissions[student].extension if student in submissions else None
        extension = compute_extension(deadline.due, adjustment, row_extension)
        if extension:
            due_dates[student] = default_due + extension
    return due_dates


def load_latest_due_date(course: Course, lab_name: str) -> datetime | None:
    """Return the time after which every student is late, or None if there is no due date."""
    due_dates = load_student_due_dates(course, lab_name)
    default_due = due_dates[""]
    return max(filter(None, [default_due, *due_dates.values()]), default=None)


def record_submission_times(course: Course, lab: Lab, times: Mapping[str, datetime]) -> None:
    """Store the time of each student's present submission, for a download that had no times."""
    with edit_gradebook(course) as gradebook:
        for student, time in times.items():
            write_lms_time(
                gradebook, lab.name, student, hash_submission(course, lab, student), time
            )


def load_submission_times(course: Course, lab: Lab) -> dict[str, dict[str, datetime]]:
    """Return the times from `record_submission_times`, by student and submission digest."""
    with open_gradebook(course) as gradebook:
        return read_lms_times(gradebook, lab.name)
