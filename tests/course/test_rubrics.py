"""Parsing a written question's rubric."""

import pytest
from support.courses import REPOSITORY

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Question, load_lab
from slrhelpers.course.rubrics import parse_rubric

RUBRIC = "**Rubric.** Be kind.\n\n- 2 points: has `units`.\n- Says on average.\n- Claims no cause."
REPOSITORY_COURSE = Course.open(REPOSITORY)


def parse_text(text, points):
    return parse_rubric(Question("notebook", "id", "id", "Title", points, True, text, ""))


@pytest.mark.parametrize(
    ("text", "question_points", "expected_line_points"),
    [
        (RUBRIC, 4, [2, 1, 1]),
        ("**Rubric.**\n1. One (1.5 points)\n2. Two,\n   over two lines [1 pt]", 2.5, [1.5, 1]),
        ("**Rubric.**\n* Names 3 points on the plot\n* Another", 3, [1.5, 1.5]),
        (RUBRIC, 2, []),
        ("**Rubric.** Says centre.", 2, []),
        ("- a list\n- in a plain solution", 2, []),
    ],
)
def test_points_are_allocated_to_lines(text, question_points, expected_line_points):
    assert [line.points for line in parse_text(text, question_points).lines] == expected_line_points


@pytest.mark.parametrize("line", ["Has units.", "2 points: Has units.", "Has units (2 points)."])
def test_description_excludes_stated_points(line):
    assert parse_text(f"**Rubric.**\n- {line}", 2).lines[0].description == "Has units"


@pytest.mark.parametrize("lab_name", REPOSITORY_COURSE.list_labs())
def test_bundled_rubrics_have_lines(lab_name):
    questions = load_lab(REPOSITORY_COURSE, lab_name).questions
    assert all(parse_rubric(question).lines for question in questions if question.is_written)
