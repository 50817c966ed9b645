"""The database opens in every state that a released version or a kill can leave it in."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from support.courses import CourseFixture, make_plain_lab
from support.gradebook import load_scores
from support.marking import run_slr

from slrhelpers.errors import UserError
from slrhelpers.gradebook.database import FORMAT


def execute_sql(course_fixture, script):
    with closing(sqlite3.connect(course_fixture.root / "gradebook.db")) as connection:
        connection.executescript(script)


def test_database_left_at_truncated_path_is_recovered(graded_course, tmp_path):
    root = graded_course.root.rename(tmp_path / "Why regress? 100%25")
    shutil.move(root / "gradebook.db", tmp_path / "Why regress")
    moved_course = CourseFixture(root, graded_course.launcher)
    assert "costs 25%" in run_slr(moved_course, "due", "sums")
    assert load_scores(moved_course)["minute"] == 4.75
    assert (root / "gradebook.db").exists()


def test_partly_created_database_opens(course_fixture):
    course_fixture.write_source(make_plain_lab())
    execute_sql(course_fixture, "DROP TABLE alembic_version; DROP TABLE grade;")
    assert "is due" in run_slr(course_fixture, "due", "sums", "2030-09-20")


def test_status_creates_no_database(course_fixture):
    course_fixture.write_source(make_plain_lab())
    database_path = course_fixture.root / "gradebook.db"
    database_path.unlink()
    assert "slr release sums" in run_slr(course_fixture, "status")
    assert not database_path.exists()


def test_newer_format_is_rejected(graded_course):
    execute_sql(graded_course, f"UPDATE slr_records SET format = {FORMAT + 1};")
    with pytest.raises(UserError, match="newer slrhelpers"):
        graded_course.load_grades()
