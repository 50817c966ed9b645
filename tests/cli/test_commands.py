"""`slr` as a program: its help, its messages and its exit codes."""

import pytest
from support.courses import make_plain_lab, run_command
from support.marking import run_slr

from slrhelpers.cli import app

COMMAND_NAMES = [command.name for command in app.registered_commands]
HEAVY_LIBRARIES = {"pandas", "nbgrader", "nbformat"}


@pytest.mark.parametrize("command_name", COMMAND_NAMES)
def test_command_has_help(course_fixture, command_name):
    assert command_name in run_slr(course_fixture, "--help")
    assert f" {command_name} [OPTIONS]" in run_slr(course_fixture, command_name, "--help")


def test_importing_the_cli_loads_no_heavy_library(tmp_path):
    script = "import sys, slrhelpers.cli; print(*sys.modules)"
    loaded_modules = run_command("python", "-c", script, cwd=tmp_path).stdout.split()
    assert HEAVY_LIBRARIES.isdisjoint(loaded_modules)


@pytest.mark.parametrize(
    ("lab_name", "expected_message"),
    [("sum", "Did you mean 'sums'?"), ("sums", "Run `slr collect sums PATH`")],
)
def test_user_error_prints_one_line_and_exits_with_1(course_fixture, lab_name, expected_message):
    course_fixture.write_source(make_plain_lab())
    process = run_command("slr", "grade", lab_name, cwd=course_fixture.root, check=False)
    assert process.returncode == 1
    (error_line,) = process.stderr.splitlines()
    assert expected_message in error_line


def test_command_outside_a_course_suggests_init(tmp_path):
    assert "slr init DIR" in run_command("slr", "status", cwd=tmp_path, check=False).stderr


def test_regrade_shows_the_previous_score(course_fixture):
    course_fixture.write_source(make_plain_lab())
    course_fixture.submit("ann", course_fixture.make_correct_submission(total_answer="total = 1"))
    course_fixture.grade()
    course_fixture.submit("ann", course_fixture.make_correct_submission())
    output = run_slr(course_fixture, "grade", "sums", "--no-sandbox", "--jobs", 1)
    assert "Changed from 4." in output
