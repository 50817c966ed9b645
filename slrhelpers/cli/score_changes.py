"""Shows the effect of a command that can change the scores of the whole class."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from slrhelpers.cli.common import print_student_grades
lazy from slrhelpers.course.course import Course
lazy from slrhelpers.course.lab import Lab
lazy from slrhelpers.gradebook.lab_gradebook import load_student_grades
lazy from slrhelpers.gradebook.student_grade import StudentGrade
lazy from slrhelpers.gradebook.sync import sync_student_grades
lazy from slrhelpers.reports.feedback import write_feedback_pages


@contextmanager
def report_score_changes(
    course: Course, lab: Lab, is_always_shown: Callable[[StudentGrade], bool] = lambda grade: False
) -> Iterator[None]:
    """Lock the course for a block. Then update the feedback, and print each changed score."""
    with course.lock():
        previous_scores = {grade.student: grade.score for grade in load_student_grades(course, lab)}
        yield
        grades = sync_student_grades(course, lab, previous_scores.keys(), rescore=True)
        write_feedback_pages(course, lab, grades)

    def describe_change(grade: StudentGrade) -> list[str]:
        previous_score = previous_scores.get(grade.student)
        if previous_score == grade.score:
            return []
        return ["Had no score." if previous_score is None else f"Changed from {previous_score:g}."]

    shown_grades = [
        grade
        for grade in grades
        if describe_change(grade) or grade.rubric_notes or is_always_shown(grade)
    ]
    if shown_grades:
        print_student_grades(lab, shown_grades, describe_change)
