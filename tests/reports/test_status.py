"""`slr status`, and the commands that name the next step when they have nothing to work on."""

import re

import pytest
from support.courses import make_plain_lab
from support.gradebook import copy_course
from support.marking import run_slr

from slrhelpers.errors import UserError
from slrhelpers.reports.status import SubmissionCounts


def get_status(course_fixture):
    """Return the counts and the next command that `slr status` prints."""
    output = run_slr(course_fixture, "status")
    counts = re.search(r"sums((?: +\d+){5})", output)[1].split()
    return SubmissionCounts(*map(int, counts)), output.splitlines()[-1].strip()


def submit_class(course_fixture):
    course_fixture.write_source(make_plain_lab())
    course_fixture.submit("written", course_fixture.make_correct_submission())
    course_fixture.submit("blank", course_fixture.make_submission())
    course_fixture.submit("broken", b"not a notebook")
    return course_fixture


@pytest.fixture(scope="module")
def graded_course_template(make_course_fixture):
    course_fixture = submit_class(make_course_fixture())
    course_fixture.grade()
    return course_fixture


@pytest.fixture
def graded_course(graded_course_template, tmp_path):
    return copy_course(graded_course_template, tmp_path)


def test_unreleased_lab_is_to_be_released(course_fixture):
    course_fixture.write_source(make_plain_lab())
    assert get_status(course_fixture) == (SubmissionCounts(), "slr release sums")


def test_released_lab_is_to_be_collected(course_fixture):
    course_fixture.write_source(make_plain_lab())
    run_slr(course_fixture, "release", "sums")
    assert get_status(course_fixture) == (SubmissionCounts(), "slr collect sums PATH")
    with pytest.raises(UserError, match="slr collect sums"):
        run_slr(course_fixture, "mark", "sums")


def test_collected_lab_is_to_be_graded(course_fixture):
    submit_class(course_fixture)
    expected_counts = SubmissionCounts(submitted=3, to_grade=3)
    assert get_status(course_fixture) == (expected_counts, "slr grade sums")
    with pytest.raises(UserError, match="slr grade sums"):
        run_slr(course_fixture, "report", "sums")


def test_graded_lab_is_to_be_marked(graded_course):
    expected_counts = SubmissionCounts(submitted=3, to_mark=1, graded=1, errors=1)
    assert get_status(graded_course) == (expected_counts, "slr mark sums")
    assert "broken: " in run_slr(graded_course, "status")


def test_marked_lab_is_to_be_exported(graded_course):
    graded_course.mark("written", "words", 2)
    expected_counts = SubmissionCounts(submitted=3, graded=2, errors=1)
    assert get_status(graded_course) == (expected_counts, "slr export sums")


def test_resubmission_is_to_be_graded(graded_course):
    graded_course.mark("written", "words", 2)
    graded_course.submit("written", graded_course.make_correct_submission(words="Again."))
    expected_counts = SubmissionCounts(submitted=3, to_grade=1, graded=1, errors=1)
    assert get_status(graded_course) == (expected_counts, "slr grade sums")


def test_lab_without_due_date_or_submission_is_omitted(course_fixture):
    for lab_name in ("unused", "with-a-date", "sums"):
        course_fixture.lab_name = lab_name
        course_fixture.write_source(make_plain_lab())
    course_fixture.submit("written", course_fixture.make_correct_submission())
    run_slr(course_fixture, "due", "with-a-date", "2030-01-31")
    output = run_slr(course_fixture, "status")
    assert "with-a-date" in output
    assert "unused" not in output
