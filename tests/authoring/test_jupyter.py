"""Preparing a course for JupyterLab."""

from support.courses import make_plain_lab
from support.publishing import release_without_validation

from slrhelpers.authoring.jupyter import prepare_for_jupyter


def test_nested_assignment_directory_is_created(course_fixture):
    course_fixture.configure("c.Exchange.assignment_dir = 'work/fetched'")
    prepare_for_jupyter(course_fixture.course)
    assert (course_fixture.root / "work/fetched").is_dir()


def test_released_lab_of_a_fresh_clone_is_registered(course_fixture):
    release_without_validation(course_fixture.write_source(make_plain_lab()))
    prepare_for_jupyter(course_fixture.course)
    assert course_fixture.formgrader.get_assignment("sums")["max_score"] == 9
