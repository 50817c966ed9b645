"""A course that commit 4cdddb4 stored opens whole. make_format_1.py describes its contents."""

import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from support.courses import CourseFixture, needs_sandbox, run_command
from support.gradebook import export_rows, read_feedback
from support.marking import run_slr

from slrhelpers.course.course import LOCK_FILENAME
from slrhelpers.errors import UserError

STORED_GRADES = {
    "broken-5": ("error", None),
    "button-6": ("graded", 3.5),
    "button-7": ("needs marking", 3),
    "changed-3": ("needs marking", 3),
    "formgrader-2": ("graded", 1),
    "sheet-1": ("graded", 5),
    "unread-4": ("needs marking", 3),
}
GRADES_AFTER_UNREAD_SHEET = STORED_GRADES | {"button-7": ("graded", 5), "unread-4": ("graded", 4)}
EXPECTED_COMMENTS = {
    "button-6": "From the button.",
    "formgrader-2": "From Formgrader.",
    "sheet-1": "From the sheet.",
    "unread-4": "From the unread sheet.",
}


@pytest.fixture
def stored_course(tmp_path, launcher):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    return CourseFixture(tmp_path, launcher, "films")


def load_statuses_and_scores(course_fixture):
    grades = course_fixture.load_grades()
    return {student: (grade.status, grade.score) for student, grade in grades.items()}


@pytest.mark.parametrize("is_regraded", [False, True])
def test_scores_findings_and_doubtful_marks_are_imported(stored_course, is_regraded):
    if is_regraded:
        output = run_slr(stored_course, "grade", "films", exit_code=1)
        assert f"{len(STORED_GRADES)} new or changed" in output
    assert load_statuses_and_scores(stored_course) == STORED_GRADES
    grades = stored_course.load_grades()
    assert grades["formgrader-2"].result.findings["slope"][0].mistake == "correlation"
    doubtful_mark = grades["changed-3"].marks["words"]
    assert doubtful_mark.note.startswith("Has 1.5 in Formgrader")
    assert doubtful_mark.manual_score == 1.5
    assert grades["unread-4"].late


@pytest.mark.parametrize("first_command", ["status", "grade films"])
def test_unread_sheet_is_entered_without_autograded_directory(stored_course, first_command):
    exit_code = 0 if first_command == "status" else 1  # One submission is not a notebook.
    run_slr(stored_course, *first_command.split(), exit_code=exit_code)
    shutil.rmtree(stored_course.root / "autograded")
    run_slr(stored_course, "mark", "films", "marking/films-round-2.xlsx")
    assert load_statuses_and_scores(stored_course) == GRADES_AFTER_UNREAD_SHEET
    for student, comment in EXPECTED_COMMENTS.items():
        assert comment in read_feedback(stored_course, student)


def test_migration_waits_for_course_lock(stored_course):
    paths = [path for path in stored_course.root.rglob("*") if path.is_file()]
    original_contents = [path.read_bytes() for path in paths]
    lock = FileLock(stored_course.root / LOCK_FILENAME)
    with lock, pytest.raises(UserError, match="Another slr command"):
        run_slr(stored_course, "status")
    assert [path.read_bytes() for path in paths] == original_contents


def test_mark_on_stock_nbgrader_result_does_not_apply_to_changed_answer(stored_course):
    path = stored_course.root / "submitted/button-6/films/films.ipynb"
    path.write_text(path.read_text().replace("Graded by the button.", "No idea."))
    assert stored_course.load_grades()["button-6"].ungraded
    assert stored_course.grade()["button-6"].status == "needs marking"


def test_mark_for_unknown_answer_counts_only_once_confirmed(stored_course):
    shutil.rmtree(stored_course.root / "autograded")
    stored_course.grade()
    mark = stored_course.grade(force=True)["sheet-1"].marks["words"]
    assert (mark.manual_score, mark.needs_marking) == (2, True)
    stored_course.mark("sheet-1", "words", 2)
    assert stored_course.grade(force=True)["sheet-1"].score == 5


@needs_sandbox
def test_migrated_config_makes_formgrader_use_our_exporters(stored_course):
    run_slr(stored_course, "status")
    assert stored_course.formgrader.autograde("films", "formgrader-2")["success"]
    assert load_statuses_and_scores(stored_course) == STORED_GRADES
    (stored_course.root / "source/films/rubric.md").write_text("One point for the units.")
    assert not stored_course.formgrader.generate_assignment("films")["success"]
    assert (stored_course.root / "nbgrader_config.py").read_text().count("import configure") == 1


@pytest.mark.slow
@needs_sandbox
def test_migrated_config_works_with_nbgrader_command(stored_course):
    run_slr(stored_course, "status")
    arguments = ["autograde", "films", "--student", "button-7", "--force"]
    run_command("nbgrader", *arguments, cwd=stored_course.root)
    assert export_rows(stored_course, "films")["button-7"]["slope"] == "3"
    assert load_statuses_and_scores(stored_course) == STORED_GRADES
