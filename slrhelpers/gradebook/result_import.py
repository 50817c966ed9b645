"""Imports results from directories in autograded/ that stock nbgrader or format 1 wrote.

Such a directory is the only evidence of what was graded and marked.
"""

from dataclasses import replace

from nbgrader.api import Gradebook

from slrhelpers.course.course import Course
from slrhelpers.course.identify import normalize_whitespace, parse_cell, read_notebook_cells
from slrhelpers.course.lab import is_solution
from slrhelpers.gradebook import format_1
from slrhelpers.gradebook.autograded import (
    STAMP,
    Notebooks,
    read_autograded,
    read_stamp,
    write_stamp,
)
from slrhelpers.gradebook.lab_records import LabRecords, hash_submission
from slrhelpers.gradebook.nbgrader_tables import read_nbgrader_timestamp
from slrhelpers.gradebook.records import write_result
from slrhelpers.gradebook.result_writer import ResultWriter
from slrhelpers.gradebook.results import Fingerprint, Result, describe_answers


def list_importable_students(course: Course, records: LabRecords) -> list[str]:
    students = sorted(records.submission_digests.keys() | records.submissions.keys())
    return [student for student in students if _is_importable(course, records, student)]


def _is_importable(course: Course, records: LabRecords, student: str) -> bool:
    if records.has_current_result(student):
        return False
    stamp = read_stamp(course, records.lab, student)
    if stamp == STAMP:
        return False
    if format_1.parse_result(course, records.lab, stamp):
        return True
    return student in records.submissions and bool(read_autograded(course, records.lab, student))


def import_result(course: Course, gradebook: Gradebook, records: LabRecords, student: str) -> None:
    """Store a result for one of `list_importable_students`, and stamp their directory."""
    lab = records.lab
    stamp = read_stamp(course, lab, student)
    format_1_result = format_1.parse_result(course, lab, stamp)
    notebooks = read_autograded(course, lab, student)
    submission = records.submissions.get(student)
    if submission and notebooks:
        findings = format_1.parse_findings(lab, stamp) if format_1_result else {}
        scores = {key: row.auto_score for key, row in submission.marks.items()}
        answers = describe_answers(lab, notebooks, scores, findings)
        result = format_1_result or Result(_infer_fingerprint(course, records, student, notebooks))
        result = replace(result, answers=format_1.add_sheet_digests(lab, notebooks, answers))
        ResultWriter(gradebook, lab).store(
            student,
            submission.timestamp,
            result,
            previous=records.results.get(student),
            marked_digests=_infer_marked_digests(records, student, result),
        )
    elif format_1_result:
        write_result(gradebook, lab, student, format_1_result)
        gradebook.db.commit()
    write_stamp(course, lab, student)


def _infer_marked_digests(records: LabRecords, student: str, result: Result) -> dict[str, str]:
    """Return the digests, by column, of the answers in `result` that have their own marks."""
    digests = {}
    for question in records.lab.questions:
        row = records.submissions[student].marks.get(question.key)
        # nbgrader flags each written answer that it runs, and marking clears the flag.
        if row is None or row.needs_manual_grade:
            continue
        if student not in records.results or row.auto_score is None:
            digests[question.column] = result.answers[question.column].digest
    return digests


def _infer_fingerprint(
    course: Course, records: LabRecords, student: str, notebooks: Notebooks
) -> Fingerprint:
    """Return a fingerprint that is current only if `notebooks` are the present submission."""
    lab = records.lab
    directory = course.get_submitted_directory(student, lab.name)
    is_same_submission = records.submissions[student].timestamp == read_nbgrader_timestamp(
        directory
    )
    for name, notebook in notebooks.items():
        submitted_cells = read_notebook_cells(directory / f"{name}.ipynb")
        submitted_texts = {normalize_whitespace(cell.source) for cell in submitted_cells}
        solution_cells = filter(is_solution, notebook["cells"])
        graded_texts = {normalize_whitespace(parse_cell(cell).source) for cell in solution_cells}
        is_same_submission = is_same_submission and graded_texts <= submitted_texts
    submission_digest = hash_submission(course, lab, student) if is_same_submission else ""
    return Fingerprint(submission_digest, lab.digest, grader="")
