"""A lab that is fetched from the exchange comes with the lessons."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output
from nbgrader.utils import compute_checksum
from support.courses import make_plain_lab
from support.formgrader import configure_exchange, fetch_lab
from support.publishing import add_lesson, find_dead_links, find_links, release_without_validation


@pytest.fixture(scope="module")
def fetched_directory(make_course_fixture):
    course_fixture = configure_exchange(make_course_fixture())
    add_lesson(
        course_fixture,
        "01-a",
        "[2](02-b.ipynb) [x](../release/x/x.ipynb) [data](data.csv)",
        new_code_cell("1", outputs=[new_output("stream", text="1")]),
    )
    add_lesson(course_fixture, "02-b", "[The lab](../release/sums/sums.ipynb)")
    (course_fixture.root / "notebooks/data.csv").write_text("x\n1\n")
    source = make_plain_lab()
    title_cell, locked_cell, *_ = source.cells
    title_cell.source += " Read [lesson 1](../../notebooks/01-a.ipynb)."
    title_cell.metadata.nbgrader = locked_cell.metadata.nbgrader | {"grade_id": "title"}
    release_without_validation(course_fixture.write_source(source))
    assert course_fixture.formgrader.release_assignment("sums")["success"]
    return fetch_lab(course_fixture, "ann")


@pytest.mark.slow
def test_fetched_lab_has_no_dead_links(fetched_directory):
    assert find_dead_links(fetched_directory) == []


@pytest.mark.parametrize(
    ("filename", "expected_links"),
    [
        ("sums.ipynb", ["lessons/01-a.ipynb"]),
        ("lessons/01-a.ipynb", ["02-b.ipynb", "data.csv"]),
        ("lessons/02-b.ipynb", ["../sums.ipynb"]),
    ],
)
def test_links_point_at_the_fetched_copies(fetched_directory, filename, expected_links):
    assert find_links(fetched_directory / filename) == expected_links


def test_lessons_have_no_outputs(fetched_directory):
    lesson = nbformat.read(fetched_directory / "lessons/01-a.ipynb", as_version=4)
    assert lesson.cells[1].outputs == []


def test_relinked_locked_cell_has_a_valid_checksum(fetched_directory):
    title_cell = nbformat.read(fetched_directory / "sums.ipynb", as_version=4).cells[0]
    assert title_cell.metadata.nbgrader.checksum == compute_checksum(title_cell)
