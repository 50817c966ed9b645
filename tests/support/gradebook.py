"""Fills a gradebook without running notebooks, and reads what the commands export from it."""

import shutil

from support.courses import CourseFixture, get_cell, make_notebook, make_written_cell
from support.marking import read_sheet_records, run_slr

from slrhelpers.checks.session import CheckResult
from slrhelpers.gradebook.lab_records import hash_submission
from slrhelpers.gradebook.manual_marks import ManualMark, enter_marks
from slrhelpers.gradebook.register import open_result_writer
from slrhelpers.gradebook.results import Fingerprint, Result, describe_answers

REASON = "=Because <of> this"
REASON_OPTION = ("--reason", REASON)


def copy_course(course_fixture, parent_directory):
    root = shutil.copytree(course_fixture.root, parent_directory / "course")
    copy = CourseFixture(root, course_fixture.launcher, course_fixture.lab_name)
    copy.released = course_fixture.released
    return copy


def export_rows(course_fixture, *lab_name):
    """Return the rows of `slr export` by student id. Without `lab_name`, the course's table."""
    run_slr(course_fixture, "export", *lab_name, "-o", "scores.csv")
    rows = read_sheet_records(course_fixture.root / "scores.csv")
    return {row["student_id"]: row for row in rows}


def load_scores(course_fixture):
    return {student: grade.score for student, grade in course_fixture.load_grades().items()}


def read_feedback(course_fixture, student):
    return course_fixture.get_feedback_path(student).read_text("utf-8")


def make_essay_lab(rubric_lines, points):
    """Return a lab whose only question, `essay`, is written and has `rubric_lines`."""
    items = "\n".join(f"- {line}" for line in rubric_lines)
    return make_notebook(
        "## An essay", make_written_cell("essay", f"**Rubric.**\n\n{items}", points)
    )


def store_essay(course_fixture, student, text, image=None, sample_id=None, is_sample_reported=True):
    """Submit an answer to `make_essay_lab`, and store the result that grading it would give."""
    course, lab = course_fixture.course, course_fixture.lab
    notebook = course_fixture.make_submission(essay=text)
    if image:
        get_cell(notebook, "essay").attachments = {"a.png": {"image/png": image}}
    notebook.metadata.sample_id = sample_id or ""  # A new sample makes it a new submission.
    course_fixture.submit(student, notebook)
    key = (lab.name, "essay")
    findings = (
        {key: [CheckResult("id", "recorded", "", sample_id=sample_id)]}
        if is_sample_reported
        else {}
    )
    scores = {key: None if text else 0}
    answers = describe_answers(lab, {lab.name: notebook}, scores, findings)
    fingerprint = Fingerprint(hash_submission(course, lab, student), lab.digest, "test")
    with open_result_writer(course, lab) as (writer, records):
        writer.store(student, None, Result(fingerprint, answers), records.results.get(student))


def mark_essay(course_fixture, student, **mark_fields):
    lab = course_fixture.lab
    mark = ManualMark(student, lab.questions[0], **mark_fields)
    enter_marks(course_fixture.course, lab, [mark], merge_bases={})
