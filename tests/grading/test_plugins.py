"""Formgrader's buttons, and the nbgrader commands behind them, do what `slr` does."""

import os
import time

import nbformat
import pytest
from support.courses import get_cell, make_plain_lab, needs_sandbox, run_command
from support.formgrader import (
    LMS_NAMES,
    collect_email,
    collect_from_lms,
    configure_exchange,
    fetch_feedback,
    list_autograded_students,
    open_exchange,
    press_button,
    submit_to_exchange,
)
from support.marking import run_slr

from slrhelpers.authoring.release import is_release_current
from slrhelpers.grading.plugins import COLLECT_PLUGIN

MAX_DIALOG_COLUMNS = 80
CONFIGURE_CALL = "from slrhelpers.grading.plugins import configure\nconfigure(c)"


@pytest.fixture
def hub_course(course_fixture):
    """A course in which the plain lab is released to the exchange."""
    return open_exchange(course_fixture.write_source(make_plain_lab()))


def submit_words(course_fixture, words, login="ann", filename="sums.ipynb"):
    notebook = course_fixture.make_correct_submission(words=words)
    submit_to_exchange(course_fixture, login, notebook, filename)


def collect_emailed_words(course_fixture, words):
    collect_email(course_fixture, "ann", course_fixture.make_correct_submission(words=words))


def read_collected_words(course_fixture, student_id="ann"):
    (path,) = course_fixture.course.get_submitted_directory(student_id, "sums").glob("*.ipynb")
    return get_cell(nbformat.read(path, as_version=4), "words").source


@pytest.mark.parametrize(
    ("global_config", "expected_plugin"),
    [
        ("", COLLECT_PLUGIN),
        ("c.Exchange.root = '/srv/exchange'", COLLECT_PLUGIN),
        (CONFIGURE_CALL, COLLECT_PLUGIN),
        ("c.ExchangeFactory.collect = 'hub.Collect'", "hub.Collect"),
    ],
    ids=["none", "directory", "recursive", "plugin"],
)
def test_configure_replaces_collect_unless_the_hub_has_its_own_exchange(
    course_fixture, tmp_path, monkeypatch, global_config, expected_plugin
):
    (tmp_path / "nbgrader_config.py").write_text(f"c = get_config()\n{global_config}")
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    course_fixture.configure(CONFIGURE_CALL)
    assert course_fixture.course.config.ExchangeFactory.collect == expected_plugin


def test_generate_writes_the_same_release_as_slr(course_fixture):
    press_button(
        configure_exchange(course_fixture).write_source(make_plain_lab()), "generate_assignment"
    )
    assert is_release_current(course_fixture.course, course_fixture.lab)


@pytest.fixture
def refused_generation(hub_course):
    """The lab as it was released, and the result of Generate after a mistake in its source."""
    earlier_lab = hub_course.lab
    source = make_plain_lab()
    source.cells[0].source += "\n### Begin solution\nTwenty.\n### End solution"
    return earlier_lab, hub_course.write_source(source).formgrader.generate_assignment("sums")


def test_generate_refuses_an_invalid_lab_and_keeps_its_release(hub_course, refused_generation):
    earlier_lab, result = refused_generation
    assert not result["success"]
    assert "mistyped" in result["log"]
    assert is_release_current(hub_course.course, earlier_lab)


def test_error_message_fits_the_dialog_and_has_no_traceback(refused_generation):
    _, result = refused_generation
    assert result["error"].endswith("ReportedError: see the log above.\n")
    lines = (result["log"] + result["error"]).splitlines()
    assert not any("Traceback" in line or "File " in line for line in lines)
    assert max(map(len, lines)) <= MAX_DIALOG_COLUMNS


def test_collect_keeps_a_newer_emailed_notebook(hub_course):
    submit_words(hub_course, "From the exchange.")
    (inbound_directory,) = hub_course.root.glob("exchange/regression/inbound/*")
    yesterday = time.time() - 24 * 60 * 60
    for path in inbound_directory.iterdir():
        os.utime(path, (yesterday, yesterday))
    collect_emailed_words(hub_course, "By email.")
    assert "the work already collected stays" in press_button(hub_course, "collect")
    assert read_collected_words(hub_course) == "By email."


def test_collect_without_update_takes_only_new_students(hub_course):
    submit_words(hub_course, "First.")
    press_button(hub_course, "collect")
    submit_words(hub_course, "Second.")
    submit_words(hub_course, "New.", login="bo")
    assert hub_course.formgrader.collect("sums", update=False)["success"]
    assert read_collected_words(hub_course) == "First."
    assert read_collected_words(hub_course, "bo") == "New."


def test_collect_command_takes_only_the_named_student(hub_course):
    submit_words(hub_course, "Ann's.")
    submit_words(hub_course, "Bo's.", login="bo")
    run_command("nbgrader", "collect", "sums", "--student", "bo", cwd=hub_course.root)
    assert hub_course.course.list_submitters("sums") == ["bo"]


@pytest.mark.parametrize("lms_name", LMS_NAMES)
def test_submission_is_shown_as_graded_until_it_is_replaced(course_fixture, lms_name):
    course_fixture.write_source(make_plain_lab())
    notebook = course_fixture.make_correct_submission()
    student_id = collect_from_lms(course_fixture, lms_name, notebook, number=1)
    course_fixture.grade()
    assert list_autograded_students(course_fixture) == {student_id}
    resubmission = course_fixture.make_correct_submission(words="Changed.")
    collect_from_lms(course_fixture, lms_name, resubmission, number=2)
    assert list_autograded_students(course_fixture) == set()


def test_releasing_a_changed_lab_shows_its_submissions_as_ungraded(course_fixture):
    source = make_plain_lab()
    course_fixture.write_source(source).submit("ann", course_fixture.make_correct_submission())
    course_fixture.grade()
    get_cell(source, "total").source += "\nassert total > 0"
    run_slr(course_fixture.write_source(source), "release", "sums")
    assert list_autograded_students(course_fixture) == set()


@pytest.fixture
def marked_course(hub_course):
    """Ann has submitted a renamed notebook, and has 8 of 9 points and a comment."""
    submit_words(hub_course, "First.", filename="my sums.ipynb")
    press_button(hub_course, "collect")
    hub_course.grade()
    hub_course.mark("ann", "words", 1, "Old comment.")
    return hub_course


def test_release_feedback_publishes_a_mark_entered_since_generate_feedback(marked_course):
    press_button(marked_course, "generate_feedback")
    marked_course.mark("ann", "words", 2)
    press_button(marked_course, "release_feedback")
    (page,) = fetch_feedback(marked_course, "ann")
    assert '"total">9 / 9' in page


def test_release_feedback_delivers_the_page_for_an_emailed_resubmission(marked_course):
    press_button(marked_course, "release_feedback")
    collect_emailed_words(marked_course, "By email.")
    marked_course.grade()
    press_button(marked_course, "release_feedback")
    (page,) = fetch_feedback(marked_course, "ann")
    assert "By email." in page


def test_release_feedback_replaces_the_page_of_a_student_who_is_excused(marked_course):
    press_button(marked_course, "release_feedback")
    run_slr(marked_course, "adjust", "sums", "ann", "--excuse", "--reason", "Joined late")
    press_button(marked_course, "release_feedback")
    (page,) = fetch_feedback(marked_course, "ann")
    assert "Joined late" in page


def test_release_feedback_names_each_student_who_gets_no_page(marked_course):
    marked_course.submit("lms_only", marked_course.make_correct_submission())
    marked_course.grade()
    submit_words(marked_course, "Not graded.", login="ungraded")
    press_button(marked_course, "collect")
    log = press_button(marked_course, "release_feedback")
    assert "ann: released." in log
    assert "lms_only: not released. No notebook" in log
    assert "ungraded: not released." in log
    assert fetch_feedback(marked_course, "ungraded") == []


@needs_sandbox
def test_comment_on_a_replaced_answer_is_shown_to_the_marker_and_not_published(marked_course):
    submit_words(marked_course, "Second.")
    press_button(marked_course, "collect")
    press_button(marked_course, "autograde", "ann")
    with marked_course.formgrader.gradebook as gradebook:
        comment = gradebook.find_comment("words", "sums", "sums", "ann")
        assert comment.manual_comment is None
        assert "Old comment." in comment.auto_comment
    marked_course.mark("ann", "words", 2)
    press_button(marked_course, "release_feedback")
    assert "Old comment." not in fetch_feedback(marked_course, "ann")[-1]
