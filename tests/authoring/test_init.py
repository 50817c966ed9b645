"""`slr init`."""

import subprocess

import pytest
from support.courses import REPOSITORY

from slrhelpers.authoring.init import GITIGNORE, init_course
from slrhelpers.course.course import Course
from slrhelpers.course.files import hash_files, list_files
from slrhelpers.errors import UserError


def list_lesson_names(root):
    return sorted(path.name for path in root.glob("notebooks/*.ipynb"))


def test_new_course_has_the_lessons_and_labs(tmp_path):
    init_course(tmp_path / "stats")
    course = Course.open(tmp_path / "stats")
    assert course.root == tmp_path / "stats"
    assert course.list_labs() == Course.open(REPOSITORY).list_labs()
    assert list_lesson_names(course.root) == list_lesson_names(REPOSITORY)


@pytest.mark.parametrize("filename", ["nbgrader_config.py", "source/ae-14/ae-14.ipynb"])
def test_existing_file_stops_init_before_any_write(tmp_path, filename):
    (tmp_path / filename).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / filename).write_text("mine")
    with pytest.raises(UserError, match="already exists, so nothing was written"):
        init_course(tmp_path)
    assert [path.read_text() for path in list_files(tmp_path).values()] == ["mine"]


def test_interrupted_init_is_completed_by_the_next(tmp_path):
    init_course(tmp_path)
    expected_digest = hash_files(list_files(tmp_path))
    (tmp_path / "nbgrader_config.py").unlink()
    (tmp_path / "source/ae-14/ae-14.ipynb").rename(tmp_path / "source/ae-14/.ae-14.ipynb.partial")
    init_course(tmp_path)
    assert hash_files(list_files(tmp_path)) == expected_digest


def test_existing_gitignore_gains_rules_for_private_files(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    init_course(tmp_path)
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    expected_paths = [
        "mine",
        "gradebook.db",
        "submitted/a/b.ipynb",
        "quizzes/week-1/key.html",
        "upload.csv",
        "feedback.zip",
    ]
    command = ["git", "check-ignore", *expected_paths]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).split() == expected_paths


def test_repository_ignores_what_a_new_course_ignores():
    repository_rules = (REPOSITORY / ".gitignore").read_text().splitlines()
    assert set(GITIGNORE.splitlines()) <= set(repository_rules)
