"""The students' copy holds nothing that they must not know, and is graded as the source says."""

import re

import nbformat
import pytest
from nbgrader.utils import compute_checksum
from support.checking import SimulatedStudent
from support.courses import get_auto_scores

from slrhelpers.authoring.new.cells import parse_notebook
from slrhelpers.checks.plan import unpack
from slrhelpers.checks.session import CheckFailed
from slrhelpers.course.check_calls import validate_check_arguments
from slrhelpers.errors import UserError

LAB = """
%% given setup
from slrhelpers import check
MODEL = "audience ~ critics"  # the critics explain the audience
FILMS = "movie_scores"; RIGHT = 7 * 61.7283
check.start("{mode}")
%% answer slope
slope = 0.5187
%% test slope 2
check.slope("slope", MODEL, FILMS)
%% answer intercept
intercept = 32.3155
%% test intercept 2
check.intercept(
    "intercept", "audience ~ critics", data="movie_scores"
)
%% answer total
total = 432.1
%% test total 1
check.number("total", RIGHT, mistakes={{987.65: ("doubled", "You counted {{twice}}.")}})
%% answer r
r = 0.781
%% test r 1
%time pass
assert r < 1, "é"; check.correlation("r", MODEL, FILMS)
"""
CORRECT_ANSWERS = {"slope": 0.5187, "intercept": 32.3155, "total": 432.1, "r": 0.781}


def write_lab(course_fixture, mode, text=LAB):
    return course_fixture.write_source(parse_notebook(text.format(mode=mode))).lab.notebooks[0]


def run_released_checks(notebook, answers, skipped_cell_ids=()):
    """Return the result of each check in the released copy, by the name of its answer."""
    student = SimulatedStudent("from slrhelpers import check", is_grading=False, **answers)
    for cell in notebook.released.cells:
        if not cell.metadata.nbgrader.solution and cell.id not in skipped_cell_ids:
            try:
                student.run(cell.source.replace("%time ", ""))
            except CheckFailed:
                continue
    return {result.name: result for result in student.session.results}


def test_assessed_copy_holds_no_arguments_and_gives_no_verdict(course_fixture):
    notebook = write_lab(course_fixture, "assessed")
    assert not re.search("critics|movie|61.7|432|987|twice", nbformat.writes(notebook.released))
    for answers in (CORRECT_ANSWERS, dict.fromkeys(CORRECT_ANSWERS, 0.3)):
        results = run_released_checks(notebook, answers, skipped_cell_ids=["setup"])
        assert [result.outcome for result in results.values()] == ["recorded"] * 4
    assert (
        run_released_checks(notebook, CORRECT_ANSWERS | {"slope": [1.5, 2]})["slope"].outcome
        == "malformed"
    )


@pytest.mark.parametrize(
    ("total", "outcome", "label"),
    [
        (432.0981, "correct", None),
        (432.104, "correct", None),
        (432, "mistake", "rounded-too-far"),
        (987.651, "mistake", "doubled"),
        (432.11, "wrong", None),
        (1e308, "wrong", None),
    ],
)
def test_practice_copy_checks_sealed_number(course_fixture, total, outcome, label):
    notebook = write_lab(course_fixture, "practice")
    assert not re.search("61.7|432\\.|987|twice", nbformat.writes(notebook.released))
    result = run_released_checks(notebook, CORRECT_ANSWERS | {"total": total})["total"]
    assert (result.outcome, result.mistake) == (outcome, label)
    assert ("You counted {twice}." in result.message) == (label == "doubled")


def test_practice_copy_follows_through_when_previous_check_is_skipped(course_fixture):
    answers = CORRECT_ANSWERS | {"slope": 2.5, "intercept": 63.88 - 2.5 * 60.85}
    result = run_released_checks(
        write_lab(course_fixture, "practice"), answers, skipped_cell_ids=["slope"]
    )["intercept"]
    assert "earns 1 of 2 points" in result.message


@pytest.mark.parametrize("mode", ["practice", "assessed"])
def test_redacted_and_unredacted_copies_get_same_scores(course_fixture, mode):
    notebook = write_lab(course_fixture, mode)
    answers = CORRECT_ANSWERS | {"slope": 2.5, "intercept": 63.88 - 2.5 * 60.85}
    cells = {f"{name}_answer": f"{name} = {value}" for name, value in answers.items()}
    course_fixture.submit("sealed", course_fixture.make_submission(**cells))
    course_fixture.released = {notebook.name: notebook.master}
    course_fixture.submit("plain", course_fixture.make_submission(**cells))
    for student_grade in course_fixture.grade().values():
        assert get_auto_scores(student_grade) == {"slope": 0, "intercept": 1, "total": 1, "r": 1}
    for cell_index, cell in enumerate(notebook.released.cells):
        assert cell.metadata.nbgrader.checksum == compute_checksum(cell)
        assert not notebook.has_hidden_tests(cell_index)
    assert notebook.withholds_verdict(notebook.index_by_grade_id["slope"]) == (mode == "assessed")


@pytest.mark.parametrize(
    ("old", "new", "expected_error"),
    [
        ("RIGHT, mistakes", "slope * 3, mistakes", "Can't seal"),
        ("total = 432.1", "total = RIGHT", "Students would see `RIGHT`"),
    ],
)
def test_number_that_cannot_be_hidden_is_refused(course_fixture, old, new, expected_error):
    with pytest.raises(UserError, match=expected_error):
        write_lab(course_fixture, "practice", LAB.replace(old, new))


def test_working_earns_follow_through_and_is_not_released(course_fixture):
    notebook = write_lab(
        course_fixture, "practice", LAB.replace("RIGHT, mis", 'RIGHT, working="833 * slope", mis')
    )
    packed = re.findall(r'"(eN[\w=-]+)"', "".join(cell.source for cell in notebook.released.cells))
    assert len(packed) == 2
    assert not re.search(r"833 \*|432\.", str([*map(unpack, packed), notebook.released.cells]))
    result = run_released_checks(notebook, CORRECT_ANSWERS | {"slope": 2, "total": 1666})["total"]
    assert "depends on `slope`" in result.message
    course_fixture.submit(
        "ann", course_fixture.make_submission(slope_answer="slope = 2", total_answer="total = 1666")
    )
    assert get_auto_scores(course_fixture.grade()["ann"])["total"] == 0.5


EXPRESSION_LAB = """
%% given setup
from slrhelpers import check
GAP = "25 * slope"
check.start("{mode}")
%% answer formula
formula = "audience ~ critics"
%% test formula 1
check.formula("formula", "movie_scores")
%% answer slope
slope = 0.5187
%% test slope 2
check.slope("slope", "formula", "movie_scores")
%% answer gap
gap = 12.97
%% test gap 2
check.expression("gap", "formula", "movie_scores", GAP, mistakes={{"slope": "Multiply it."}})
%% answer rises
rises = "A"
%% test rises 2
check.choice("rises")
### BEGIN HIDDEN TESTS
check.key("rises", {{"A": "slope > 0", "B": "slope <= 0"}}, formula="formula", data="movie_scores")
### END HIDDEN TESTS
%% given summary
check.summary()
"""
FOLLOW_THROUGH_ANSWERS = {"formula": "audience ~ critics", "slope": -2, "gap": -50, "rises": "B"}


def test_practice_copy_checks_expression_without_showing_it(course_fixture):
    notebook = write_lab(course_fixture, "practice", EXPRESSION_LAB)
    assert not re.search(r"25 \* slope|Multiply|slope > 0", nbformat.writes(notebook.released))
    results = run_released_checks(notebook, FOLLOW_THROUGH_ANSWERS)
    assert "earns 1 of 2 points" in results["gap"].message


def test_assessed_copy_still_refuses_formula_with_reason(course_fixture):
    notebook = write_lab(course_fixture, "assessed", EXPRESSION_LAB)
    results = run_released_checks(notebook, FOLLOW_THROUGH_ANSWERS | {"formula": "imdb ~ imdb"})
    assert results["formula"].mistake == "formula-same-column"
    assert results["gap"].outcome == "recorded"


def test_expression_and_conditional_key_earn_follow_through_in_grading(course_fixture):
    write_lab(course_fixture, "assessed", EXPRESSION_LAB)
    cells = {
        f"{name}_answer": f"{name} = {value!r}" for name, value in FOLLOW_THROUGH_ANSWERS.items()
    }
    course_fixture.submit("ann", course_fixture.make_submission(**cells))
    expected_scores = {"formula": 1, "slope": 0, "gap": 1, "rises": 1}
    assert get_auto_scores(course_fixture.grade()["ann"]) == expected_scores


def test_summary_without_names_lists_every_answer(course_fixture):
    notebook = write_lab(course_fixture, "assessed", EXPRESSION_LAB)
    summary_source = notebook.released.cells[-1].source
    assert re.findall(r'"(\w+)"', summary_source) == ["formula", "slope", "gap", "rises"]


@pytest.mark.parametrize(
    ("old", "new", "expected_name"),
    [
        ("RIGHT, mistakes", "25 * slope, mistakes", "slope"),
        ("RIGHT, mistakes", "globals()['slope'], mistakes", "globals"),
        ('"slope", MODEL, FILMS', '"slope", MODEL, FILMS, decimals=slope', "slope"),
    ],
)
def test_argument_from_student_variable_is_reported(course_fixture, old, new, expected_name):
    notebook = write_lab(course_fixture, "assessed", LAB.replace(old, new))
    (error,) = validate_check_arguments(notebook.master, notebook.solution)
    assert f"takes `{expected_name}` from the student's notebook" in error


def test_constant_arguments_are_not_reported(course_fixture):
    notebook = write_lab(course_fixture, "assessed")
    assert list(validate_check_arguments(notebook.master, notebook.solution)) == []
