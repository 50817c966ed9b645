"""Stores the marks that staff enter through marking sheets and the marking page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab, Question
from slrhelpers.course.rubrics import parse_rubric
from slrhelpers.course.student_work import get_comment_cell_keys
from slrhelpers.gradebook.database import edit_gradebook, open_gradebook, read_records, write_record
from slrhelpers.gradebook.migrations import migrate_lab
from slrhelpers.gradebook.nbgrader_tables import ManualScore, set_comments, set_manual_scores
from slrhelpers.gradebook.records import write_rubric_marks
from slrhelpers.gradebook.results import Answer
from slrhelpers.gradebook.rubric_marks import RubricMark, RubricMarks, get_line_descriptions
from slrhelpers.gradebook.student_grade import StudentGrade
from slrhelpers.gradebook.sync import sync_student_grades


@dataclass(frozen=True)
class ManualMark:
    """A change to the mark of one student's current answer to `question`.

    With only `missed_lines`, the points follow the rubric, also when it is edited later. With
    `points`, they stay as typed. With neither, only the comment changes.
    """

    student: str
    question: Question
    points: float | None = None
    missed_lines: tuple[int, ...] | None = None  # Indexes into the current rubric's lines.
    comment: str | None = None  # None keeps the comment, and "" removes it.
    is_retracted: bool = False  # Removes the points and the lines.


def enter_marks(
    course: Course, lab: Lab, marks: Sequence[ManualMark], merge_bases: Mapping[str, object]
) -> list[StudentGrade]:
    """Store `marks` and the sheets' `merge_bases` in one transaction, and return the new grades."""
    comment_keys = get_comment_cell_keys(lab)
    with edit_gradebook(course) as gradebook:
        records = migrate_lab(course, gradebook, lab)
        scores, comments = {}, {}
        rubric_marks: dict[str, RubricMarks] = defaultdict(dict, records.rubric_marks)
        rescored_students = set()
        for mark in marks:
            submission, question = records.submissions[mark.student], mark.question
            if mark.comment is not None:
                comments[submission.comments[comment_keys[question.column]].id] = mark.comment
            if mark.is_retracted or mark.points is not None or mark.missed_lines is not None:
                answer = records.results[mark.student].answers[question.column]
                score = _apply_mark(mark, answer, rubric_marks[mark.student])
                scores[submission.marks[question.key].id] = score
                rescored_students.add(mark.student)
        set_manual_scores(gradebook, scores)
        set_comments(gradebook, comments)
        for student in rescored_students:
            write_rubric_marks(gradebook, lab, student, rubric_marks[student])
        for edition, merge_base in merge_bases.items():
            write_record(gradebook, lab.name, "sheet", edition, merge_base)
    return sync_student_grades(course, lab, rescore=True)


def _apply_mark(mark: ManualMark, answer: Answer, rubric_marks: RubricMarks) -> ManualScore:
    """Update the student's `rubric_marks`, and return the values for nbgrader's row."""
    marks_by_digest = rubric_marks.setdefault(mark.question.stored_name, {})
    marks_by_digest.pop(answer.digest, None)
    if mark.is_retracted:
        return ManualScore(None, needs_marking=answer.requires_manual_score)
    if mark.missed_lines is None:
        return ManualScore(mark.points)
    rubric = parse_rubric(mark.question)
    points = rubric.compute_points(mark.missed_lines) if mark.points is None else mark.points
    marks_by_digest[answer.digest] = RubricMark(
        line_descriptions=get_line_descriptions(rubric),
        missed_indexes=tuple(mark.missed_lines),
        synced_points=points,
        has_typed_points=mark.points is not None,
    )
    return ManualScore(points)


def load_merge_bases(course: Course, lab: Lab) -> dict[str, Any]:
    """Return what each edition of the marking sheets said when it was last read."""
    with open_gradebook(course) as gradebook:
        return read_records(gradebook, lab.name, "sheet")
