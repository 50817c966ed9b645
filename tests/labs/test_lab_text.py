"""What each lab tells students and markers agrees with its cells."""

import re

import pytest
from support.courses import REPOSITORY

from slrhelpers.course.course import Course
from slrhelpers.course.lab import get_grade_id, load_lab
from slrhelpers.course.rubrics import parse_rubric

LAB_NAMES = sorted(path.parent.name for path in REPOSITORY.glob("source/*/*.ipynb"))


@pytest.fixture(scope="module", params=LAB_NAMES)
def lab(request):
    return load_lab(Course.open(REPOSITORY), request.param)


@pytest.fixture(scope="module")
def sources(lab):
    """The text of each cell, by its id."""
    return {cell.id: cell.source for cell in lab.notebooks[0].solution.cells}


@pytest.fixture(scope="module")
def written_questions(lab):
    return [question for question in lab.questions if question.is_written]


def test_title_states_total_points(lab, sources):
    assert f"**{lab.max_score:g} points," in sources["title"]


def test_heading_states_question_number_and_points(lab, sources):
    for number, question in enumerate(lab.questions, 1):
        heading = sources[f"{question.id}_question"].splitlines()[0]
        assert re.fullmatch(rf"### Question {number}\. .+ \({question.points:g} points?\)", heading)


def test_points_argument_equals_cell_points(lab, sources):
    for question in lab.questions:
        assert set(re.findall(r"points=(\d+)", sources[question.id])) <= {f"{question.points:g}"}


def test_grade_id_equals_cell_id(lab):
    assert all(get_grade_id(cell) in (None, cell.id) for cell in lab.notebooks[0].solution.cells)


def test_question_names_variable_that_its_check_tests(lab, sources):
    for question in lab.questions:
        for name in re.findall(r'check\.\w+\(\s*"(\w+)"', sources[question.id]):
            assert re.search(rf"`{name}[`(]", sources[f"{question.id}_question"])


def test_residual_plot_check_specifies_x_axis(sources):
    for source in sources.values():
        assert "check.residual_plot(" not in source or "against=" in source


def test_lab_has_few_written_questions(lab, written_questions):
    max_count = 3 if lab.name.startswith("project") else 2
    assert len(written_questions) <= max_count


def test_written_question_has_rubric_lines_and_model_answer(written_questions):
    for question in written_questions:
        rubric = parse_rubric(question)
        assert sum(line.points for line in rubric.lines) == question.points
        assert rubric.model_answer


def test_rubric_quotes_only_checked_variables(sources, written_questions):
    checked_names = set(re.findall(r'check\.\w+\(\s*"(\w+)"', "\n".join(sources.values())))
    for question in written_questions:
        quoted_names = set(parse_rubric(question).quoted_names)
        assert quoted_names
        assert quoted_names <= checked_names
