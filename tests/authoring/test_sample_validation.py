"""A lab with submissions keeps the samples that it was released with."""

import pytest
from support.courses import make_locked_cell, make_plain_lab

from slrhelpers.authoring.release import build_release_files, release_lab
from slrhelpers.authoring.sample_validation import validate_unchanged_samples
from slrhelpers.course.files import write_atomically
from slrhelpers.errors import UserError

DRAW = """from slrhelpers import check
check.start("{mode}")
data = check.sample(input(), "body_mass_g ~ bill_length_mm", "penguins", {arguments})
"""


def write_lab(course_fixture, mode, arguments):
    notebook = make_plain_lab()
    notebook.cells.append(make_locked_cell("draw", DRAW.format(mode=mode, arguments=arguments)))
    course_fixture.write_source(notebook)


def write_release(course_fixture):
    directory = course_fixture.course.get_release_directory(course_fixture.lab_name)
    for filename, content in build_release_files(course_fixture.lab).items():
        write_atomically(directory / filename, content)


@pytest.mark.parametrize("mode", ["assessed", "practice"])
@pytest.mark.parametrize(
    ("released", "edited", "expected_message"),
    [
        ("seed=1", "seed=2", "released with seed=1"),
        ("size=60", "size=60, seed=2", "released with seed=None"),
        ("size=60", "size=50", "released with size=60"),
    ],
)
def test_changed_draw_is_refused_once_work_is_in(
    course_fixture, mode, released, edited, expected_message
):
    write_lab(course_fixture, mode, released)
    write_release(course_fixture)
    write_lab(course_fixture, mode, edited)
    assert list(validate_unchanged_samples(course_fixture.course, course_fixture.lab)) == []
    course_fixture.submit("ada", course_fixture.make_submission())
    with pytest.raises(UserError, match=expected_message):
        release_lab(course_fixture.course, course_fixture.lab, course_fixture.execution_config)


def test_same_draw_is_accepted_in_another_mode(course_fixture):
    write_lab(course_fixture, "assessed", "size=60, seed=1")
    write_release(course_fixture)
    course_fixture.submit("ada", course_fixture.make_submission())
    write_lab(course_fixture, "practice", "seed=1, size=60")
    assert list(validate_unchanged_samples(course_fixture.course, course_fixture.lab)) == []
