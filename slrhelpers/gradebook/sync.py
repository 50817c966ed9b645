"""Copies derived values to nbgrader's tables, so that Formgrader and `nbgrader export` agree.

No grade depends on this step. It takes the course lock.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from nbgrader.api import Gradebook, SubmittedAssignment, SubmittedNotebook

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab
from slrhelpers.gradebook.adjustments import Extension, find_adjustment
from slrhelpers.gradebook.database import edit_gradebook
from slrhelpers.gradebook.grades import compute_student_extension, compute_student_grades
from slrhelpers.gradebook.lab_gradebook import apply_make_ups
from slrhelpers.gradebook.lab_records import LabRecords
from slrhelpers.gradebook.migrations import migrate_lab
from slrhelpers.gradebook.nbgrader_tables import (
    ManualScore,
    read_nbgrader_timestamp,
    set_manual_scores,
    update_rows,
)
from slrhelpers.gradebook.question_grades import hash_rubric_lines
from slrhelpers.gradebook.records import (
    read_timestamps,
    write_adjustments,
    write_rubric_digests,
    write_rubric_marks,
    write_timestamp,
)
from slrhelpers.gradebook.student_grade import StudentGrade

# Differs from every timestamp.txt and from the lack of one, and is never late.
OUTDATED_TIMESTAMP = datetime(1970, 1, 1)


def sync_student_grades(
    course: Course, lab: Lab, extra_student_ids: Collection[str] = (), *, rescore: bool = False
) -> list[StudentGrade]:
    """Copy timestamps, extensions and penalties, and return what `load_student_grades` does.

    With `rescore`, also copy the points that edited rubrics give. The returned grades are then the
    last to have `rubric_notes` about those changes, so the caller must show them to staff.
    """
    with edit_gradebook(course) as gradebook:
        records = migrate_lab(course, gradebook, lab)
        grades = compute_student_grades(records, extra_student_ids)
        own_grades = [grade for grade in grades if grade.marks and not grade.partner_of]
        _sync_timestamps(course, gradebook, records)
        _sync_extensions(gradebook, records)
        _sync_penalties(gradebook, records, own_grades)
        if rescore:
            _sync_rubric_points(gradebook, records, own_grades)
        if rescore and not any(grade.ungraded for grade in grades):
            digests = {
                question.stored_name: hash_rubric_lines(question) for question in lab.questions
            }
            write_rubric_digests(gradebook, lab, digests)
    return apply_make_ups(course, records, grades)


def _sync_timestamps(course: Course, gradebook: Gradebook, records: LabRecords) -> None:
    """Formgrader shows a submission as graded if its row's timestamp equals timestamp.txt."""
    recorded_timestamps = read_timestamps(gradebook, records.lab)
    changes = {}
    for student in records.submissions.keys() & records.submission_digests.keys():
        submission = records.submissions[student]
        directory = course.get_submitted_directory(student, records.lab.name)
        file_timestamp = read_nbgrader_timestamp(directory)
        is_graded = records.has_current_result(student) and not records.results[student].error
        if is_graded == (submission.timestamp == file_timestamp):
            continue
        if student not in recorded_timestamps:  # In format 2, the row has the only copy.
            write_timestamp(gradebook, records.lab, student, submission.timestamp)
        changes[submission.id] = {"timestamp": file_timestamp if is_graded else OUTDATED_TIMESTAMP}
    update_rows(gradebook, SubmittedAssignment, changes)


def _sync_extensions(gradebook: Gradebook, records: LabRecords) -> None:
    changes = {}
    for student in records.submissions.keys() & records.adjustments.keys():
        submission, adjustments = records.submissions[student], records.adjustments[student]
        length = compute_student_extension(records, student)
        if length is None or length == submission.extension:
            continue
        changes[submission.id] = {"extension": length}
        extension = find_adjustment(adjustments, Extension)
        assert extension is not None
        synced_extension = replace(extension, synced_seconds=length.total_seconds())
        updated = [synced_extension if item is extension else item for item in adjustments]
        write_adjustments(gradebook, records.lab.name, student, updated)
    update_rows(gradebook, SubmittedAssignment, changes)


def _sync_penalties(
    gradebook: Gradebook, records: LabRecords, grades: Sequence[StudentGrade]
) -> None:
    changes = {}
    for grade in grades:
        for notebook_name, row in records.submissions[grade.student].notebooks.items():
            penalty = grade.lateness.penalties.get(notebook_name) or None
            if penalty != row.penalty:
                changes[row.id] = {"late_submission_penalty": penalty}
    update_rows(gradebook, SubmittedNotebook, changes)


def _sync_rubric_points(
    gradebook: Gradebook, records: LabRecords, grades: Sequence[StudentGrade]
) -> None:
    scores = {}
    for grade in grades:
        for question in records.lab.questions:
            rubric_mark = records.find_rubric_mark(grade.student, question)
            question_grade = grade.marks[question.column]
            points = question_grade.manual_score
            if rubric_mark is None or rubric_mark.synced_points == points:
                continue
            scores[question_grade.grade_row_id] = ManualScore(points, needs_marking=points is None)
            marks = records.rubric_marks[grade.student]
            digest = records.results[grade.student].answers[question.column].digest
            marks[question.stored_name][digest] = replace(rubric_mark, synced_points=points)
            write_rubric_marks(gradebook, records.lab, grade.student, marks)
    set_manual_scores(gradebook, scores)
