"""Brings a course's configuration and a lab's records to the current format, under the lock."""

from nbgrader.api import Comment, Gradebook

from slrhelpers.course.course import Course
from slrhelpers.course.files import write_atomically
from slrhelpers.course.lab import Lab
from slrhelpers.course.student_work import get_comment_cell_keys
from slrhelpers.gradebook.earlier_marks import format_review_note
from slrhelpers.gradebook.format_2 import convert_marks
from slrhelpers.gradebook.lab_records import LabRecords, read_lab_records
from slrhelpers.gradebook.nbgrader_tables import set_comments, update_rows
from slrhelpers.gradebook.records import (
    read_adjustments,
    write_adjustments,
    write_earlier_marks,
    write_rubric_digests,
    write_rubric_marks,
)
from slrhelpers.gradebook.result_import import import_result, list_importable_students

CONFIGURE_CALL = b"""
# Makes nbgrader's commands, and Formgrader's buttons, do what `slr` does.
from slrhelpers.grading.plugins import configure

configure(get_config())
"""
REMOVED_PREPROCESSOR = b"slrhelpers.grading.plugins.IsolatedExecute"


def migrate_config(course: Course) -> None:
    """Upgrade a format 1 configuration, which names our classes and does not call `configure`."""
    path = course.root / "nbgrader_config.py"
    original = path.read_bytes() if path.exists() else b""
    # After `configure`, our exporter grades and the list of preprocessors only has to import.
    upgraded = original.replace(REMOVED_PREPROCESSOR, b"nbgrader.preprocessors.Execute")
    if b"slrhelpers.grading.plugins." in original and b"plugins import configure" not in original:
        upgraded += CONFIGURE_CALL
    if upgraded != original:
        with course.lock():
            write_atomically(path, upgraded)


def migrate_lab(course: Course, gradebook: Gradebook, lab: Lab) -> LabRecords:
    """Migrate whatever needs it, and return the lab's records. The caller holds the lock.

    This must precede `register_lab`, so that imported marks still fit the stored cells.
    """
    migrate_config(course)
    records = read_lab_records(course, gradebook, lab)
    importable_students = list_importable_students(course, records)
    for student in importable_students:
        import_result(course, gradebook, records, student)
    if importable_students:
        records = read_lab_records(course, gradebook, lab)
    _store_merged_adjustments(gradebook, records)
    if records.rubric_digests is None:
        converted = convert_marks(records)
        _store_converted_marks(gradebook, converted)
        _store_converted_comments(gradebook, records, converted)
        records = converted
    gradebook.db.commit()
    return records


def _store_merged_adjustments(gradebook: Gradebook, records: LabRecords) -> None:
    """Move adjustments that are stored under a student's unused id to the id in use."""
    lab_name = records.lab.name
    for alias in read_adjustments(gradebook, lab_name).keys() & records.aliases.keys():
        student = records.aliases[alias]
        write_adjustments(gradebook, lab_name, student, records.adjustments[student])
        write_adjustments(gradebook, lab_name, alias, [])


def _store_converted_marks(gradebook: Gradebook, converted: LabRecords) -> None:
    for student, rubric_marks in converted.rubric_marks.items():
        write_rubric_marks(gradebook, converted.lab, student, rubric_marks)
    for student, earlier_marks in converted.earlier_marks.items():
        write_earlier_marks(gradebook, converted.lab, student, earlier_marks)
    write_rubric_digests(gradebook, converted.lab, converted.rubric_digests or {})


def _store_converted_comments(
    gradebook: Gradebook, original: LabRecords, converted: LabRecords
) -> None:
    comments, review_notes = {}, {}
    comment_keys = get_comment_cell_keys(converted.lab)
    for student, submission in converted.submissions.items():
        for question in converted.lab.questions:
            key = comment_keys.get(question.column)
            if key not in submission.comments:
                continue
            row = submission.comments[key]
            if row == original.submissions[student].comments[key]:
                continue
            comments[row.id] = row.text
            history = converted.earlier_marks.get(student, {}).get(question.stored_name)
            if history and submission.marks[question.key].manual_score is None:
                review_notes[row.id] = {"auto_comment": format_review_note(history, None)}
    set_comments(gradebook, comments)
    update_rows(gradebook, Comment, review_notes)
