"""Modes, the summary, data files, and errors in a check's own arguments."""

import inspect
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.checking import SimulatedStudent

from slrhelpers import check, load_penguins
from slrhelpers.checks.definition import DEFINITIONS
from slrhelpers.checks.session import AnswerUnavailableError, CheckFailed, use_session
from slrhelpers.errors import UserError

LINE = ("body_mass_g ~ flipper_length_mm", "penguins")
GROUPS = ("body_mass_g ~ island", "penguins")
SLOPE = 49.69
CORRELATION = 0.87
OUT_OF_DATE = "out of date: run its cell and its check again"


def get_summary(student, *names):
    """Return the state that check.summary shows for each answer."""
    student.check("summary", *names)
    return dict(line.split(maxsplit=1) for line in student.shown[-1].splitlines())


@pytest.fixture
def assessed_student():
    code = "from slrhelpers import check; check.start('assessed')"
    return SimulatedStudent(code, is_grading=False)


def test_timeout_while_fetching_fails_the_check():
    def fetch(request):
        raise AnswerUnavailableError("It ran for more than 30 seconds.")

    student = SimulatedStudent()
    student.session.fetch = fetch
    assert "more than 30 seconds" in student.check("function", "f", "slope").message
    assert isinstance(student.result, CheckFailed)


def test_assessed_check_gives_same_message_for_any_number(assessed_student):
    messages = {
        assessed_student.run(f"b = {value}").check("slope", "b", *LINE).message
        for value in (SLOPE, CORRELATION)
    }
    assert len(messages) == 1
    assert assessed_student.result is None


def test_assessed_check_reports_malformed_answer(assessed_student):
    assert assessed_student.run("b = 'one'").check("slope", "b", *LINE).outcome == "malformed"


def test_assessed_check_names_mistake_in_grading(assessed_student):
    assessed_student.session.is_grading = True
    result = assessed_student.run(f"b = {CORRELATION}").check("slope", "b", *LINE)
    assert result.mistake == "correlation"


@pytest.mark.parametrize("is_grading", [False, True])
def test_summary_lists_latest_results(is_grading):
    student = SimulatedStudent(slope=1.0, r=0.1, is_grading=is_grading)
    student.check("slope", "slope", *LINE)
    student.run(f"slope = {SLOPE}").check("slope", "slope", *LINE)
    student.check("correlation", "r", *LINE)
    student.check("summary", "slope", "intercept")
    assert student.shown[-1].splitlines() == [
        "slope      correct",
        "intercept  not checked yet",
        "r          not right yet",
    ]


@pytest.mark.parametrize("change", ["slope = 1.0", "del slope", "slope = 49.6856"])
def test_summary_marks_changed_answer_as_out_of_date(change):
    student = SimulatedStudent(slope=SLOPE, is_grading=False)
    student.check("slope", "slope", *LINE)
    assert get_summary(student.run(change)) == {"slope": OUT_OF_DATE}


def test_summary_does_not_call_answer_from_wrong_rows_correct(penguin_variables):
    code = "table, fitted, slope = few, few_model, few_model.params.iloc[1]"
    student = SimulatedStudent(code, is_grading=False, **penguin_variables)
    for kind, name in [("rows", "table"), ("model", "fitted"), ("slope", "slope")]:
        student.check(kind, name, *LINE)
    assert get_summary(student)["slope"] == "right only for the rows of `table`: fix those"

    student.run("table = clean").check("rows", "table", *LINE)
    assert get_summary(student) == {"table": "correct", "fitted": OUT_OF_DATE, "slope": OUT_OF_DATE}


def test_every_parameter_of_every_check_is_documented():
    for name in check.__all__:
        function = getattr(check, name)
        for parameter in inspect.signature(function).parameters:
            assert re.search(rf"^ *\*?{parameter} : .+\n +\S", function.__doc__, re.M), name


def test_every_kind_is_exported_under_its_own_name():
    assert [getattr(check, kind).__name__ for kind in DEFINITIONS] == list(DEFINITIONS)
    assert set(DEFINITIONS) <= set(check.__all__)


def test_sessions_in_threads_share_no_answers():
    penguins = load_penguins().dropna(subset=["body_mass_g"])
    x, y = penguins["flipper_length_mm"], penguins["body_mass_g"]

    def check_intercept(slope):
        student = SimulatedStudent(slope=slope, intercept=y.mean() - x.corr(y) * x.mean())
        student.check("slope", "slope", *LINE)
        return student.check("intercept", "intercept", *LINE, points=2).outcome

    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(check_intercept, [x.corr(y), SLOPE] * 40))
    assert outcomes == ["follow-through", "wrong"] * 40


def test_data_file_is_read_again_when_modified(tmp_path):
    path = tmp_path / "d.csv"
    path.write_text("x;y\n1;2,5\n2;4,5\n3;6,5\n", encoding="utf-8")
    student = SimulatedStudent(data_directory=tmp_path, slope=2)
    assert student.check("slope", "slope", "y ~ x", "d.csv").outcome == "correct"
    path.write_text("x,y\n1,2\n2,5\n3,8\n", encoding="utf-8")
    os.utime(path, (1, 1))
    assert student.check("slope", "slope", "y ~ x", "d.csv").outcome != "correct"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_data_file_is_decoded_without_encoding_detector(tmp_path, monkeypatch, encoding):
    """A student's machine may lack chardet, or have another version than the grader's."""
    monkeypatch.setitem(sys.modules, "chardet", None)
    text = "région,coût\nÎle,1\nÎle,3\nCôte,5\nCôte,9\n"
    (tmp_path / "d.csv").write_text(text, encoding=encoding)
    student = SimulatedStudent(data_directory=tmp_path, means={"Île": 2, "Côte": 7})
    assert student.check("group_means", "means", "coût ~ région", "d.csv").outcome == "correct"


@pytest.mark.parametrize(("slope", "is_correct"), [(0.0019, True), (0.002, False), (0, False)])
def test_small_slope_needs_two_significant_digits(slope, is_correct):
    student = SimulatedStudent(b=slope)
    result = student.check("slope", "b", "birthrate ~ percapitaincome", "birthrate")
    assert (result.outcome == "correct") == is_correct


@pytest.mark.parametrize(
    ("run_check", "expected_error"),
    [
        (lambda: check.slope("b", "body_mass ~ year", "penguins"), "Did you mean 'body_mass_g'"),
        (lambda: check.slope("b", "year", "penguins"), "response ~ predictor"),
        (lambda: check.slope("b", "year ~ sex + island", "penguins"), "one predictor"),
        (lambda: check.slope("b", "sex ~ year", "penguins"), "only numbers"),
        (lambda: check.slope("b", "year ~ island", "penguins"), "numeric predictor"),
        (lambda: check.slope("b", "y ~ x", "nowhere.csv"), "beside the notebook"),
        (lambda: check.slope("b", "y ~ x", load_penguins()), "Name the data in quotes"),
        (lambda: check.slope(SLOPE, *LINE), "name of the answer in quotes"),
        (lambda: check.slope("b", *LINE, decimal=3), "Did you mean 'decimals'"),
        (lambda: check.slope("b", *LINE, follow_through=1.5), "between 0 and 1; got 1.5"),
        (lambda: check.slope("b", *LINE, points=-1), "`points` must be"),
        (lambda: check.group_means("b", *LINE), r"C\(flipper_length_mm\)"),
        (lambda: check.group_means("b", *GROUPS, order=["Dream"]), "`order` must list each"),
        (lambda: check.coefficient("b", "year ~ island", "penguins", level="Biscoe"), "baseline"),
        (lambda: check.expression("b", *LINE, "25 * slop"), "Did you mean 'slope'"),
        (lambda: check.expression("b", *LINE, 25), "Python in quotes"),
        (lambda: check.expression("b", *LINE, "residuals"), "one finite number"),
        (lambda: check.expression("b", *LINE, "r", mistakes={"b": "No."}), "No quantity 'b'"),
        (lambda: check.key("b", {"A": "r > 0"}), "needs `formula=`"),
        (lambda: check.key("b", {"A": "r < 0"}, formula=LINE[0], data="penguins"), "every case"),
        (lambda: check.key("b", {"A": "r"}, formula=LINE[0], data="penguins"), "true or false"),
        (lambda: check.formula("b", "penguins", responses=["body_mass"]), "'body_mass_g'"),
        (lambda: check.formula("b", "penguins", transforms=["eval"]), "No transform 'eval'"),
        (lambda: check.start("asessed"), "Did you mean 'assessed'"),
        (lambda: check.sample("", *LINE), "Type your id"),
        (lambda: check.sample("a", *LINE, seed=0.5), "`seed` must be"),
    ],
)
def test_invalid_argument_raises_user_error_and_records_no_result(run_check, expected_error):
    student = SimulatedStudent(b=1.0)
    with use_session(student.session), pytest.raises(UserError, match=expected_error):
        run_check()
    assert student.session.results == []


def test_number_check_imports_no_slow_library():
    code = (
        f"import sys; from slrhelpers import check; slope = {SLOPE}; "
        f"check.slope('slope', *{LINE}); "
        "print({'statsmodels', 'seaborn', 'matplotlib', 'nbgrader'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.splitlines() == ["`slope` is correct.", "set()"]
