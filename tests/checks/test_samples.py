"""Personal samples: the draw, the checks on it, and the range of their answers."""

import hashlib

import numpy as np
import pytest
from statsmodels.datasets import statecrime
from support.checking import SimulatedStudent, get_diagnosis

from slrhelpers import check
from slrhelpers.checks.answer_ranges import describe_answer_ranges
from slrhelpers.checks.data import build_regression_data
from slrhelpers.checks.plan import Call, make_sample_call
from slrhelpers.checks.samples import draw_sample, get_sampling_pool
from slrhelpers.checks.validation import validate_plan

LINE = ("body_mass_g ~ flipper_length_mm", "penguins")
BILLS = ("body_mass_g ~ bill_length_mm", "penguins")
BILLS_ARGUMENTS = {"formula": BILLS[0], "data": BILLS[1], "sample": "me"}
WHOLE_TABLE_SLOPE = 87.42
WHOLE_TABLE_R_SQUARED = 0.759


def compute_sample_slope(student_id):
    rows = check.sample(student_id, *BILLS)
    return np.polyfit(rows["bill_length_mm"], rows["body_mass_g"], 1)[0]


def hash_draws(**options):
    indices = [check.sample(number, *LINE, **options).index.tolist() for number in range(40)]
    return hashlib.sha256(repr(indices).encode()).hexdigest()[:12]


def check_model_and_slope(penguin_variables, table_code):
    """Return the student "a", and the results for a model and slope from `table_code`."""
    code = (
        "from slrhelpers import check\n"
        f"fitted = smf.ols({BILLS[0]!r}, {table_code}).fit()\n"
        "slope = fitted.params.iloc[1]"
    )
    student = SimulatedStudent(code, me="a", **penguin_variables)
    model_result = student.check("model", "fitted", **BILLS_ARGUMENTS)
    return student, model_result, student.check("slope", "slope", **BILLS_ARGUMENTS, points=2)


def test_sample_ignores_case_spaces_and_type_of_id():
    assert check.sample("student-01", *BILLS).equals(check.sample("  Student-01 ", *BILLS))
    assert check.sample(20270001, *BILLS).equals(check.sample("20270001", *BILLS))


def test_draws_are_those_of_released_versions():
    """A change in the draw would grade submitted work against other rows."""
    assert check.sample("student-01", *BILLS).index[:5].tolist() == [2, 10, 11, 13, 16]
    assert hash_draws() == "7278c7ffa314"
    assert hash_draws(seed=1) == "d3c7d7664d73"


def test_each_seed_gives_another_sample():
    samples = {tuple(check.sample("a", *BILLS, seed=seed).index) for seed in (None, 0, 1, "quiz")}
    assert len(samples) == 4


@pytest.mark.parametrize("seed", [None, 7])
def test_check_uses_lab_draw_with_its_own_formula_and_rows(seed):
    code = f"from slrhelpers import check; rows = check.sample(me, *{BILLS}, size=90, seed={seed})"
    student = SimulatedStudent(code, me="a")
    rows = student.namespace["rows"]
    recent = rows.query("year > 2007")
    student.namespace["r"] = np.log(recent["body_mass_g"]).corr(recent["bill_depth_mm"])
    other_model = ("log(body_mass_g) ~ bill_depth_mm", "penguins")
    result = student.check("correlation", "r", *other_model, sample="me", where="year > 2007")
    assert result.outcome == "correct"
    assert len(rows) == 90


def test_editing_sample_does_not_change_reference():
    rows = check.sample("student-02", *BILLS)
    rows.loc[:, "body_mass_g"] = 0
    assert check.sample("student-02", *BILLS)["body_mass_g"].min() > 0


@pytest.mark.parametrize(
    ("slope", "expected"),
    [
        (compute_sample_slope("a"), "correct"),
        (compute_sample_slope("b"), "wrong"),
        (WHOLE_TABLE_SLOPE, "whole-data"),
    ],
)
def test_only_slope_of_own_sample_is_correct(slope, expected):
    result = SimulatedStudent(me="A", slope=slope).check("slope", "slope", **BILLS_ARGUMENTS)
    assert (get_diagnosis(result), result.sample_id) == (expected, "a")


@pytest.mark.parametrize("variables", [{}, {"me": " "}, {"me": None}])
def test_answer_without_id_is_not_attempted(variables):
    student = SimulatedStudent(slope=WHOLE_TABLE_SLOPE, **variables)
    result = student.check("slope", "slope", **BILLS_ARGUMENTS)
    assert (result.outcome, result.mistake) == ("not attempted", "no-sample-id")


def test_no_sample_accepts_a_nearby_mistake():
    # On these columns adjusted R squared is so close that some draws have to be rejected.
    for number in range(40):
        rows = check.sample(number, *LINE)
        r = rows["flipper_length_mm"].corr(rows["body_mass_g"])
        adjusted = round(1 - (1 - r**2) * 59 / 58, 3)
        student = SimulatedStudent(me=number, adjusted=adjusted, whole=WHOLE_TABLE_R_SQUARED)
        assert student.check("r_squared", "adjusted", *LINE, sample="me").outcome != "correct"
        assert student.check("r_squared", "whole", *LINE, sample="me").outcome != "correct"


@pytest.mark.parametrize(
    "table_code",
    ["clean", "penguins.dropna()", "clean[::2]", f"check.sample('someone-else', *{BILLS})"],
)
def test_rows_outside_sample_earn_follow_through_and_staff_note(penguin_variables, table_code):
    student, model_result, slope_result = check_model_and_slope(penguin_variables, table_code)
    assert model_result.mistake in ("whole-data", "outside-sample")
    assert "outside the student's own sample (id 'a')" in model_result.staff_note
    assert (slope_result.outcome, student.result) == ("follow-through", 1)


def test_wrong_rows_within_sample_are_penalized_once_without_note(penguin_variables):
    table_code = f"check.sample(me, *{BILLS}).dropna()"
    _, model_result, slope_result = check_model_and_slope(penguin_variables, table_code)
    assert (model_result.mistake, model_result.staff_note) == ("wrong-rows", None)
    assert slope_result.outcome == "correct"


@pytest.mark.parametrize(("p_value", "expected"), [(0, "p-of-zero"), (1e-25, "wrong")])
def test_tiny_p_value_is_not_attributed_to_whole_table(p_value, expected):
    result = SimulatedStudent(me="a", p=p_value).check("p_value", "p", **BILLS_ARGUMENTS)
    assert get_diagnosis(result) == expected
    assert result.staff_note is None


def test_p_value_of_whole_table_is_attributed_to_it(penguin_variables):
    code = f"p = smf.ols({BILLS[0]!r}, clean).fit().pvalues.iloc[1]"
    student = SimulatedStudent(code, me="a", **penguin_variables)
    assert student.check("p_value", "p", **BILLS_ARGUMENTS).mistake == "whole-data"


def test_seeded_samples_omit_outlier_and_have_similar_slopes():
    states = build_regression_data("murder ~ poverty", statecrime.load_pandas().data)
    samples = [draw_sample(states, str(number), seed=1) for number in range(40)]
    slopes = [sample.fit.slope for sample in samples]
    assert not any("District of Columbia" in sample.table.index for sample in samples)
    assert max(slopes) / min(slopes) < 1.6


@pytest.mark.parametrize("formula", [LINE[0], "body_mass_g ~ island"])
def test_sampling_pool_keeps_all_rows_of_data_without_outliers(penguin_variables, formula):
    penguins = build_regression_data(formula, penguin_variables["clean"])
    assert len(get_sampling_pool(penguins, 60).used_rows) == 342


def test_answer_ranges_cover_numbers_and_keys(tmp_path):
    plan = [
        make_sample_call(*BILLS),
        Call("expression", {"name": "size", "expression": "n", **BILLS_ARGUMENTS}),
        Call("key", {"name": "sign", "right": {"A": "r > 0", "B": "r <= 0"}, **BILLS_ARGUMENTS}),
        Call("slope", {"name": "slope", **BILLS_ARGUMENTS}),
        Call("residuals", {"name": "residuals", **BILLS_ARGUMENTS}),
    ]
    slopes = [compute_sample_slope(f"student-{number}") for number in range(100)]
    assert describe_answer_ranges(plan, tmp_path)[1:] == [
        "  size   60 to 60",
        "  sign   A in 100%",
        f"  slope  {min(slopes):.3g} to {max(slopes):.3g}",
    ]


def test_lab_without_samples_has_no_answer_ranges(tmp_path):
    plan = [Call("slope", {"name": "slope", "formula": BILLS[0], "data": BILLS[1]})]
    assert describe_answer_ranges(plan, tmp_path) == []


def test_validate_plan_reports_key_that_fails_on_some_samples(tmp_path):
    plan = [Call("key", {"name": "steep", "right": {"A": "slope > 80"}, **BILLS_ARGUMENTS})]
    (error,) = validate_plan(plan, tmp_path)
    assert "can't be checked on every student's sample" in error
