"""How far each lab has come, and the command that takes it further."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from slrhelpers.course.course import Course
from slrhelpers.course.lab import load_lab
from slrhelpers.errors import UserError
from slrhelpers.gradebook.deadlines import load_deadline
from slrhelpers.gradebook.lab_gradebook import load_make_up_labs, load_student_grades
from slrhelpers.gradebook.student_grade import StudentGrade


class SubmissionCounts(NamedTuple):
    submitted: int = 0
    to_grade: int = 0
    to_mark: int = 0
    graded: int = 0
    errors: int = 0


@dataclass(frozen=True)
class LabStatus:
    lab_name: str
    next_command: str
    counts: SubmissionCounts = field(default_factory=SubmissionCounts)
    problems: list[str] = field(default_factory=list)


def list_assigned_labs(course: Course) -> list[str]:
    """Return the labs with a submission or a due date. `slr release` releases unused labs too."""
    return [
        name
        for name in course.list_labs()
        if course.list_submitters(name) or load_deadline(course, name).due
    ]


def get_course_status(course: Course) -> list[LabStatus]:
    """Return the status of each assigned lab or, if there is none, of the first that could be."""
    released_labs = [
        name
        for name in course.list_labs()
        if any(course.get_release_directory(name).glob("*.ipynb"))
    ]
    statuses = []
    for name in list_assigned_labs(course) or (released_labs or course.list_labs())[:1]:
        if course.list_submitters(name):
            statuses.append(_get_grading_status(course, name))
        elif name in released_labs:
            statuses.append(LabStatus(name, f"slr collect {name} PATH"))
        else:
            statuses.append(LabStatus(name, f"slr release {name}"))
    return statuses


def _get_grading_status(course: Course, name: str) -> LabStatus:
    try:
        lab = load_lab(course, name)
    except UserError as error:  # One broken lab must not hide the others.
        counts = SubmissionCounts(submitted=len(course.list_submitters(name)))
        return LabStatus(name, f"slr release {name}", counts, [str(error)])
    grades = [
        grade
        for grade in load_student_grades(course, lab)
        if grade.is_submitted and not (grade.partner_of or grade.make_up)
    ]
    status_counts = Counter(grade.status for grade in grades if not grade.ungraded)
    counts = SubmissionCounts(
        submitted=len(grades),
        to_grade=sum(grade.ungraded for grade in grades),
        to_mark=status_counts["needs marking"],
        graded=status_counts["graded"],
        errors=status_counts["error"],
    )
    if counts.to_grade:
        next_command = f"slr grade {name}"
    elif counts.to_mark:
        next_command = f"slr mark {name}"
    else:
        next_command = f"slr export {load_make_up_labs(course).get(name, name)}"
    return LabStatus(name, next_command, counts, _list_problems(grades))


def _list_problems(grades: Sequence[StudentGrade]) -> list[str]:
    """Return each student's error, then each distinct effect of a rubric edit with its count."""
    problems = [
        f"{grade.student}: {grade.error_message}"
        for grade in grades
        if grade.error_message and not grade.ungraded
    ]
    note_counts = Counter(note for grade in grades for note in grade.rubric_notes)
    for note, student_count in note_counts.items():
        problems.append(f"{student_count} of {len(grades)}: {note}")
    return problems
