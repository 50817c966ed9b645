"""The marks in the format 2 fixture gain rubric lines. make_format_2.py describes the course."""

import shutil
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from support.courses import CourseFixture, get_cell
from support.gradebook import load_scores, make_essay_lab, mark_essay, store_essay
from support.marking import run_slr

from slrhelpers.gradebook.database import edit_gradebook, open_gradebook, read_records
from slrhelpers.gradebook.records import read_results, write_result
from slrhelpers.gradebook.sync import sync_student_grades

EXPECTED_MISSED_LINES = {
    "changed-8": None,
    "extended-5": (2,),
    "full-1": (),
    "late-4": (0,),
    "regraded-6": (0, 1, 2),
    "rubric-2": (1, 2),
    "typed-3": None,
}


@pytest.fixture
def stored_course(tmp_path, launcher):
    shutil.unpack_archive(Path(__file__).with_name("format-2.zip"), tmp_path)
    return CourseFixture(tmp_path, launcher, "films")


def migrate(course_fixture):
    sync_student_grades(course_fixture.course, course_fixture.lab, rescore=True)


def test_results_are_written_with_format_2_keys(stored_course):
    lab = stored_course.lab
    with open_gradebook(stored_course.course) as gradebook:
        original = read_records(gradebook, "films", "result")["regraded-6"]
        write_result(gradebook, lab, "copy", read_results(gradebook, lab)["regraded-6"])
        rewritten = read_records(gradebook, "films", "result")["copy"]
    del rewritten["outdated_submission"]
    for answer in rewritten["answers"].values():
        del answer["content"]
    assert rewritten == original


@pytest.mark.parametrize("is_migrated", [False, True])
def test_missed_lines_move_out_of_comments(stored_course, is_migrated):
    if is_migrated:
        migrate(stored_course)
    grades = stored_course.load_grades()
    missed_lines = {
        student: grades[student].marks["words"].missed_lines for student in EXPECTED_MISSED_LINES
    }
    assert missed_lines == EXPECTED_MISSED_LINES
    assert grades["rubric-2"].comments["films", "words"].text == "The units are right."


def test_status_does_not_write_to_format_2_database(stored_course):
    database_path = stored_course.root / "gradebook.db"
    original_bytes = database_path.read_bytes()
    run_slr(stored_course, "status")
    assert database_path.read_bytes() == original_bytes


def test_comment_on_replaced_answer_leaves_formgrader(stored_course):
    migrate(stored_course)
    with open_gradebook(stored_course.course) as gradebook:
        comment = gradebook.find_comment("words", "films", "films", "changed-8")
        assert comment.manual_comment is None
        assert "About the first attempt." in comment.auto_comment


def test_migrated_marks_follow_changed_weight(stored_course):
    migrate(stored_course)
    original_scores = load_scores(stored_course)
    notebook = nbformat.read(stored_course.root / "source/films/films.ipynb", as_version=4)
    cell = get_cell(notebook, "words")
    cell.source = cell.source.replace("2 points:", "3 points:")
    stored_course.write_source(notebook)
    rescored = {"rubric-2": 7, "login12": 7, "late-4": 1}
    assert load_scores(stored_course) == original_scores | rescored


@pytest.mark.parametrize(("sample_id", "expected_score"), [("ann", 1), ("bo", None)])
def test_mark_under_format_2_digest_stays_only_with_its_sample(
    course_fixture, sample_id, expected_score
):
    course_fixture.write_source(make_essay_lab(["Units.", "No cause."], points=2))
    store_essay(course_fixture, "ann", "It rises.", sample_id="ann")
    result = course_fixture.load_grades()["ann"].result
    answer = result.answers["essay"]
    format_2_answer = replace(
        answer, digest=answer.legacy_digests[0], legacy_digests=[], content_digest=""
    )
    with edit_gradebook(course_fixture.course) as gradebook:
        format_2_result = replace(result, answers={"essay": format_2_answer})
        write_result(gradebook, course_fixture.lab, "ann", format_2_result)
    mark_essay(course_fixture, "ann", missed_lines=(1,))
    store_essay(course_fixture, "ann", "It rises.", sample_id=sample_id)
    mark = course_fixture.load_grades()["ann"].marks["essay"]
    assert mark.score == expected_score
    assert mark.missed_lines == ((1,) if expected_score else None)


@pytest.mark.parametrize(("is_resubmitted", "expected_score"), [(False, 1), (True, None)])
def test_format_2_mark_stays_when_pasted_image_becomes_attachment(
    course_fixture, is_resubmitted, expected_score
):
    pasted_answer = "It rises. ![plot](data:image/png;base64,AAAA)"
    course_fixture.write_source(make_essay_lab(["Units.", "No cause."], points=2))
    store_essay(course_fixture, "ann", pasted_answer)  # stores the text as format 2 did
    result = course_fixture.load_grades()["ann"].result
    format_2_answer = replace(result.answers["essay"], content_digest="")
    with edit_gradebook(course_fixture.course) as gradebook:
        format_2_result = replace(result, answers={"essay": format_2_answer})
        write_result(gradebook, course_fixture.lab, "ann", format_2_result)
    mark_essay(course_fixture, "ann", missed_lines=(1,))
    if is_resubmitted:
        other_answer = pasted_answer.replace("AAAA", "BBBB")
        course_fixture.submit("ann", course_fixture.make_submission(essay=other_answer))
    grade = course_fixture.grade()["ann"]
    assert "attachment:" in grade.result.answers["essay"].text
    assert grade.marks["essay"].score == expected_score
