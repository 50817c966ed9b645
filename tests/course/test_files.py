"""Writes that fail, or that are killed, leave the previous files whole."""

import pytest

from slrhelpers.course.files import (
    list_files,
    replace_atomically,
    replace_directory,
    write_atomically,
)


def read_tree(directory):
    return {name: path.read_text() for name, path in list_files(directory).items()}


def test_failed_write_keeps_the_file_and_removes_the_partial_one(tmp_path):
    (tmp_path / "a.txt").write_text("old")
    with pytest.raises(OSError, match="full"), replace_atomically(tmp_path / "a.txt") as path:
        path.write_text("ne")
        raise OSError("full")
    assert read_tree(tmp_path) == {"a.txt": "old"}


def test_course_ignores_the_partial_file_of_a_killed_write(course_fixture, tmp_path):
    with replace_atomically(tmp_path / "a.txt") as partial_path:
        partial_path.write_text("ne")
        assert course_fixture.course.list_files(tmp_path) == {}


def test_replace_directory_drops_the_previous_files(tmp_path):
    write_atomically(tmp_path / "lab/old.txt", "old")
    write_atomically(tmp_path / ".lab.partial/killed.txt", "")
    with replace_directory(tmp_path / "lab") as staging_directory:
        (staging_directory / "new.txt").write_text("new")
    assert read_tree(tmp_path) == {"lab/new.txt": "new"}


def test_replace_directory_restores_a_directory_that_a_kill_left_renamed(tmp_path):
    write_atomically(tmp_path / ".lab.previous.partial/old.txt", "old")
    with pytest.raises(OSError, match="full"), replace_directory(tmp_path / "lab"):
        raise OSError("full")
    assert read_tree(tmp_path) == {"lab/old.txt": "old"}
