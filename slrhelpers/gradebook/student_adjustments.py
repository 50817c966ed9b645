"""Makes and undoes the adjustments for one student."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from nbgrader.api import Gradebook, SubmittedAssignment

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab, Question
from slrhelpers.course.times import load_lms_timezone
from slrhelpers.errors import UserError
from slrhelpers.gradebook.adjustments import (
    Adjustment,
    AdjustmentFilter,
    Extension,
    Partnership,
    PointsAdjustment,
    find_adjustment,
    validate_points,
)
from slrhelpers.gradebook.database import edit_gradebook, open_gradebook
from slrhelpers.gradebook.deadlines import get_local_timezone
from slrhelpers.gradebook.grades import TEAM_REASON, compute_student_grades
from slrhelpers.gradebook.lab_gradebook import load_lab_records
from slrhelpers.gradebook.lab_records import LabRecords
from slrhelpers.gradebook.lateness import is_extension_in_force
from slrhelpers.gradebook.migrations import migrate_lab
from slrhelpers.gradebook.nbgrader_tables import ManualScore, set_manual_scores, update_rows
from slrhelpers.gradebook.records import write_adjustments, write_earlier_marks
from slrhelpers.gradebook.student_grade import StudentGrade
from slrhelpers.gradebook.student_identity import find_student
from slrhelpers.gradebook.sync import sync_student_grades


def add_student_adjustments(
    course: Course, lab: Lab, student_query: str, adjustments: Sequence[Adjustment]
) -> list[StudentGrade]:
    """Make all of `adjustments` or none, and return the grades that they affect.

    In a Partnership, `author` is given as the query for the partner, with whom the student at
    `student_query` shares their submission.
    """
    with edit_gradebook(course) as gradebook:
        records = migrate_lab(course, gradebook, lab)
        student = _resolve_student(gradebook, records, student_query)
        grades = {grade.student: grade for grade in compute_student_grades(records, [student])}
        stored = dict(records.adjustments)
        for adjustment in adjustments:
            owner = student
            if isinstance(adjustment, Partnership):
                owner = _resolve_student(gradebook, records, adjustment.author, allow_new=True)
                _validate_partnership(grades, student, owner)
                adjustment = replace(adjustment, author=student)
            elif isinstance(adjustment, Extension):
                adjustment = _grant_extension(course, gradebook, records, student, adjustment)
            elif isinstance(adjustment, PointsAdjustment):
                adjustment = _set_points(gradebook, records, grades[student], adjustment)
            stored[owner] = _insert_adjustment(stored.get(owner, []), adjustment)
            write_adjustments(gradebook, lab.name, owner, stored[owner])
    return _sync_affected_grades(course, lab, {student})


def undo_student_adjustments(
    course: Course, lab: Lab, student_query: str, filters: Sequence[AdjustmentFilter]
) -> list[StudentGrade]:
    """Undo the student's adjustments that match one of `filters`, or all if there are no filters.

    A partnership can be undone from either side. Its filter's subject is the other student.
    """
    with edit_gradebook(course) as gradebook:
        records = migrate_lab(course, gradebook, lab)
        student = _resolve_student(gradebook, records, student_query)
        filters = [_resolve_partner(gradebook, records, item) for item in filters]
        affected_students = set()
        for owner, adjustments in records.adjustments.items():
            undone = [item for item in adjustments if _is_selected(owner, item, student, filters)]
            for adjustment in undone:
                _restore_rows(gradebook, records, owner, adjustment)
            if undone:
                remaining = [item for item in adjustments if item not in undone]
                write_adjustments(gradebook, lab.name, owner, remaining)
                affected_students.add(owner)
        if not affected_students:
            raise UserError(f"There is no such adjustment. `slr adjust {lab.name}` lists them.")
    return _sync_affected_grades(course, lab, {student, *affected_students})


def list_adjustments(course: Course, lab: Lab, student_query: str | None = None) -> list[str]:
    """Describe the adjustments for the whole class, then those of one student or of each."""
    records = load_lab_records(course, lab)
    student = None
    if student_query:
        with open_gradebook(course) as gradebook:
            student = _resolve_student(gradebook, records, student_query)
    grades = {grade.student: grade for grade in compute_student_grades(records)}
    titles = records.question_titles
    lines = [f"Whole class: {item.describe(titles)}" for item in records.class_adjustments]
    for owner, adjustments in sorted(records.adjustments.items()):
        for adjustment in adjustments:
            if student is None or _is_selected(owner, adjustment, student, filters=[]):
                is_in_force = adjustment in grades[owner].adjustments
                suffix = "" if is_in_force else " It is not in force now."
                lines.append(f"{owner}: {adjustment.describe(titles)}{suffix}")
    return lines


def _resolve_student(
    gradebook: Gradebook, records: LabRecords, query: str, allow_new: bool = False
) -> str:
    known_ids = sorted({*records.student_ids, *records.team_by_member})
    return find_student(gradebook, records.lab.name, query, known_ids, records.aliases, allow_new)


def _resolve_partner(
    gradebook: Gradebook, records: LabRecords, adjustment_filter: AdjustmentFilter
) -> AdjustmentFilter:
    if adjustment_filter.adjustment_type is not Partnership or adjustment_filter.subject is None:
        return adjustment_filter
    partner = _resolve_student(gradebook, records, adjustment_filter.subject)
    return AdjustmentFilter(Partnership, partner)


def _sync_affected_grades(course: Course, lab: Lab, students: set[str]) -> list[StudentGrade]:
    grades = sync_student_grades(course, lab, students)
    return [grade for grade in grades if grade.student in students or grade.partner_of in students]


def _insert_adjustment(adjustments: list[Adjustment], new: Adjustment) -> list[Adjustment]:
    """Return `adjustments` with `new` in place of any of the same type and subject."""
    existing = find_adjustment(adjustments, type(new), new.subject)
    if isinstance(existing, Partnership):
        # It keeps its index, since the adjustments after it are those for the shared submission.
        return [new if item is existing else item for item in adjustments]
    return [item for item in adjustments if item is not existing] + [new]


def _validate_partnership(grades: Mapping[str, StudentGrade], author: str, partner: str) -> None:
    """Reject a partnership that has no submission to share, or that would form a chain."""
    if partner == author:
        raise UserError(f"{author} can't be their own partner. Name the other student.")
    actual_author = grades[author].partner_of
    if actual_author:
        raise UserError(
            f"{author} shares {actual_author}'s work. Name {actual_author} as the student instead."
        )
    if not grades[author].is_submitted:
        raise UserError(
            f"{author} has no work to share. Name the one who handed it in as the student, and "
            "the other after --partner."
        )
    if partner in grades and grades[partner].partner_of != author:
        existing = find_adjustment(grades[partner].adjustments, Partnership)
        if existing and existing.reason != TEAM_REASON:
            raise UserError(
                f"{partner} shares {existing.author}'s work. Undo that first, with --undo."
            )
    if any(grade.partner_of == partner for grade in grades.values()):
        raise UserError(f"Others share {partner}'s own work. Undo that first, with --undo.")


def _grant_extension(
    course: Course, gradebook: Gradebook, records: LabRecords, student: str, extension: Extension
) -> Extension:
    """Complete `extension`, and clear nbgrader's row so that the next sync fills it in."""
    if records.deadline.due is None:
        name = records.lab.name
        raise UserError(f'{name} has no due date to extend. Run `slr due {name} "DATE"`.')
    timezone = records.deadline.timezone or (load_lms_timezone(course) or get_local_timezone()).key
    extension = replace(extension, timezone=timezone)
    submission = records.submissions.get(student)
    if submission is None:
        return extension
    existing = find_adjustment(records.adjustments.get(student, []), Extension)
    if existing and is_extension_in_force(existing, submission.extension):
        replaced_seconds = existing.replaced_seconds
    else:
        replaced_seconds = submission.extension.total_seconds() if submission.extension else None
    update_rows(gradebook, SubmittedAssignment, {submission.id: {"extension": None}})
    return replace(extension, replaced_seconds=replaced_seconds)


def _set_points(
    gradebook: Gradebook, records: LabRecords, grade: StudentGrade, adjustment: PointsAdjustment
) -> PointsAdjustment:
    """Complete `adjustment`, and write its points to nbgrader's row."""
    question = _find_question(records.lab, adjustment)
    assert question is not None
    if grade.result is None or not grade.marks:
        cause = grade.error_message or f"Their status is '{grade.status}'."
        raise UserError(f"{grade.student} has no score to change. {cause}")
    validate_points(question, adjustment.points)
    adjustment = replace(adjustment, digest=grade.result.answers[question.column].digest)
    if grade.partner_of:  # The row belongs to the author.
        return adjustment
    row = records.submissions[grade.student].marks[question.key]
    existing = records.find_points_adjustment(grade.student, question)
    set_manual_scores(gradebook, {row.id: ManualScore(adjustment.points)})
    replaced_points = existing.replaced_points if existing else row.manual_score
    return replace(adjustment, replaced_points=replaced_points)


def _find_question(lab: Lab, adjustment: PointsAdjustment) -> Question | None:
    questions = {question.stored_name: question for question in lab.questions}
    return questions.get(adjustment.question)


def _is_selected(
    owner: str, adjustment: Adjustment, student: str, filters: Sequence[AdjustmentFilter]
) -> bool:
    """Return whether `adjustment`, stored under `owner`, is `student`'s and matches `filters`."""
    students, subject = {owner}, adjustment.subject
    if isinstance(adjustment, Partnership):
        students.add(adjustment.author)
        subject = adjustment.author if student == owner else owner
    if student not in students:
        return False
    return not filters or any(item.matches(adjustment, subject) for item in filters)


def _restore_rows(
    gradebook: Gradebook, records: LabRecords, student: str, adjustment: Adjustment
) -> None:
    """Put back the values that `adjustment` replaced in nbgrader's rows."""
    submission = records.submissions.get(student)
    if submission is None:
        return
    if isinstance(adjustment, Extension):
        if is_extension_in_force(adjustment, submission.extension):
            seconds = adjustment.replaced_seconds
            values = {"extension": timedelta(seconds=seconds) if seconds else None}
            update_rows(gradebook, SubmittedAssignment, {submission.id: values})
    elif isinstance(adjustment, PointsAdjustment):
        question = _find_question(records.lab, adjustment)
        if question and records.find_points_adjustment(student, question):
            answer = records.results[student].answers[question.column]
            points = adjustment.replaced_points
            score = ManualScore(points, points is None and answer.requires_manual_score)
            set_manual_scores(gradebook, {submission.marks[question.key].id: score})
        else:
            _restore_earlier_mark(gradebook, records, student, adjustment)


def _restore_earlier_mark(
    gradebook: Gradebook, records: LabRecords, student: str, adjustment: PointsAdjustment
) -> None:
    """Keep undone points from returning with the replaced answer that they were for."""
    earlier_marks = records.earlier_marks.get(student, {})
    history = earlier_marks.get(adjustment.question, [])
    for index, mark in enumerate(history):
        if (mark.digest, mark.points) == (adjustment.digest, adjustment.points):
            history[index] = replace(mark, points=adjustment.replaced_points)
    write_earlier_marks(gradebook, records.lab, student, earlier_marks)
