"""The students in nbgrader's gradebook, and their logins."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from nbgrader.api import Gradebook, Student
from sqlalchemy import select

from slrhelpers.course.course import Course
from slrhelpers.gradebook.database import edit_gradebook, read_records, write_record
from slrhelpers.gradebook.results import Result
from slrhelpers.gradebook.submission_metadata import UNKNOWN_SOURCE, LmsAccount

MAX_LISTED_STUDENTS = 6


def enroll_students(course: Course, accounts: Mapping[str, LmsAccount]) -> None:
    """Add `accounts` to nbgrader's roster by student id. Existing names and LMS ids are kept."""
    with edit_gradebook(course) as gradebook:
        roster = {student.id: student for student in gradebook.db.scalars(select(Student))}
        for student_id, account in accounts.items():
            student = roster.get(student_id) or Student(id=student_id)
            if account.name and not (student.first_name or student.last_name):
                student.first_name, student.last_name = _split_name(account.name)
            if account.key.casefold() != student_id.casefold():
                student.lms_user_id = student.lms_user_id or account.key
            gradebook.db.add(student)


def _split_name(full_name: str) -> tuple[str, str]:
    """Return the first name and the last name."""
    if "," in full_name:
        last_name, _, first_name = full_name.partition(",")
    else:
        first_name, _, last_name = full_name.rpartition(" ")
    return first_name.strip(), last_name.strip()


def read_roster_accounts(gradebook: Gradebook) -> dict[str, LmsAccount]:
    """Return each student's name, with their email address or else their LMS id as the key."""
    return {
        student.id: LmsAccount(
            UNKNOWN_SOURCE,
            key=student.email or student.lms_user_id or "",
            name=f"{student.first_name or ''} {student.last_name or ''}".strip(),
        )
        for student in gradebook.db.scalars(select(Student))
    }


def record_logins(
    course: Course, logins_by_student: Mapping[str, Iterable[str]], lab_name: str = ""
) -> list[str]:
    """Store logins from an LMS's gradebook, and return the students who gained one.

    They apply to the lab `lab_name`, or to every lab if that is empty.
    """
    changed_students = []
    with edit_gradebook(course) as gradebook:
        stored_logins = read_records(gradebook, lab_name, "logins")
        for student_id, logins in logins_by_student.items():
            merged_logins = sorted({*logins, *stored_logins.get(student_id, [])})
            if merged_logins != stored_logins.get(student_id):
                write_record(gradebook, lab_name, "logins", student_id, merged_logins)
                changed_students.append(student_id)
    return changed_students


def read_recorded_logins(gradebook: Gradebook, lab_name: str) -> dict[str, list[str]]:
    """Return the logins from `record_logins` that apply to the lab `lab_name`, by student id."""
    return read_records(gradebook, "", "logins") | read_records(gradebook, lab_name, "logins")


def read_logins(gradebook: Gradebook, lab_name: str = "") -> dict[str, set[str]]:
    """Return every student's case-folded logins, with the local part of each email address.

    A student id counts as a login, unless it was derived from an LMS's name and number.
    """
    recorded_logins = read_recorded_logins(gradebook, lab_name)
    logins_by_student = {}
    query = select(Student.id, Student.email, Student.lms_user_id)
    for student_id, email, lms_user_id in gradebook.db.execute(query):
        values = [*recorded_logins.get(student_id, []), email]
        if lms_user_id in (None, student_id):
            values.append(student_id)
        logins = {value.casefold() for value in values if value}
        logins_by_student[student_id] = logins | {login.partition("@")[0] for login in logins}
    return logins_by_student


def find_sample_id_warnings(
    results: Mapping[str, Result], logins: Mapping[str, set[str]]
) -> dict[str, list[str]]:
    """Return warnings, by student id, about sample ids that are shared or are not a login."""
    students_by_sample_id = defaultdict(list)
    for student_id, result in results.items():
        sample_ids = {
            check_result.sample_id.casefold()
            for answer in result.answers.values()
            for check_result in answer.findings
            if check_result.sample_id
        }
        for sample_id in sample_ids:
            students_by_sample_id[sample_id].append(student_id)

    warnings = defaultdict(list)
    for sample_id, student_ids in students_by_sample_id.items():
        listed_ids = student_ids[:MAX_LISTED_STUDENTS]
        suffix = " and others" if len(student_ids) > len(listed_ids) else ""
        for student_id in student_ids:
            if others := ", ".join(other for other in listed_ids if other != student_id):
                warning = f"The id '{sample_id}' is also used by {others}{suffix}."
                warnings[student_id].append(warning)
            if logins.get(student_id) and sample_id not in logins[student_id]:
                warnings[student_id].append(f"The id '{sample_id}' is not this student's login.")
    return warnings
