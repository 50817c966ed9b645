"""An author's own question: check.expression, and a key that depends on the fit."""

import pandas as pd
import pytest
from support.checking import SimulatedStudent, get_diagnosis

LINE = ("body_mass_g ~ flipper_length_mm", "penguins")
GROUPS = ("body_mass_g ~ island", "penguins")
MISTAKES = {"slope": ("one-unit", "That is for {one} mm."), "intercept + 25 * slope": "No level."}
SIGNIFICANCE_KEY = {"A": "p_value < 0.05", "B": "p_value >= 0.05"}


@pytest.mark.parametrize(
    ("slope", "gap", "expected"),
    [
        ("b1", "25 * b1", "correct"),
        ("49.69", "25 * 49.69", "correct"),
        ("40", "25 * b1", "correct"),
        ("40", "1000", "follow-through"),
        ("0", "0", "wrong"),
        ("b1", "1000", "wrong"),
        ("b1", "b1", "one-unit"),
        ("b1", "b0 + 25 * b1", "mistake-2"),
        ("b1", "25 * few_model.params.iloc[1]", "wrong-rows"),
    ],
)
def test_expression_is_evaluated_on_reference_fit(student, slope, gap, expected):
    student.run(f"slope, gap = {slope}, {gap}").check("slope", "slope", *LINE)
    result = student.check("expression", "gap", *LINE, "25 * slope", mistakes=MISTAKES)
    assert get_diagnosis(result) == expected
    assert ("That is for {one} mm." in result.message) == (expected == "one-unit")


@pytest.mark.parametrize(
    ("model", "expression", "code"),
    [
        (LINE, "abs(residuals).max()", "model.resid.abs().max()"),
        (LINE, "slope - t_star * standard_error", "model.conf_int().iloc[1, 0]"),
        (LINE, "sum(residuals > sigma)", "(model.resid > model.scale**0.5).sum()"),
        (GROUPS, "means['Dream'] - means['Torgersen']", "-dream_first.params.iloc[2]"),
    ],
)
def test_expression_agrees_with_statsmodels(student, model, expression, code):
    result = student.run(f"answer = {code}").check("expression", "answer", *model, expression)
    assert result.outcome == "correct"


def test_expression_follows_through_from_wrong_model(student):
    student.run("gap = 25 * no_constant.params.iloc[0]").check("model", "no_constant", *LINE)
    assert student.check("expression", "gap", *LINE, "25 * slope").outcome == "follow-through"


@pytest.mark.parametrize(
    ("p_value", "letter", "expected"),
    [
        ("model.pvalues.iloc[1]", "A", "correct"),
        ("model.pvalues.iloc[1]", "B", "option-B"),
        ("0.4", "A", "correct"),
        ("0.4", "B", "follow-through"),
    ],
)
def test_conditional_key_follows_reference_then_student_numbers(student, p_value, letter, expected):
    student.run(f"p, pick = {p_value}, {letter!r}").check("p_value", "p", *LINE)
    result = student.check("key", "pick", SIGNIFICANCE_KEY, formula=LINE[0], data=LINE[1])
    assert get_diagnosis(result) == expected


def test_conditional_key_accepts_letter_for_accepted_rounding(student):
    student.run("slope, pick = 49.69, 'A'").check("slope", "slope", *LINE)  # It is 49.6856.
    key = {"A": "slope >= 49.69", "B": "slope < 49.69"}
    assert student.check("key", "pick", key, formula=LINE[0], data=LINE[1]).outcome == "correct"


def test_wrong_letter_is_not_attributed_to_other_rows():
    key = {"A": "n > 100", "B": "n <= 100"}
    student = SimulatedStudent(me="a", pick="A")
    result = student.check("key", "pick", key, formula=LINE[0], data=LINE[1], sample="me")
    assert (result.mistake, result.staff_note) == ("option-A", None)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("[4716.02, 3712.90, 3706.37]", "correct"),
        ("y.groupby(clean['island']).mean().sort_values()", "correct"),
        ("[3706.37, 4716.02, 3712.90]", "wrong-order"),
    ],
)
def test_group_means_without_labels_must_follow_order(student, code, expected):
    order = ["Biscoe", "Dream", "Torgersen"]
    result = student.run(f"means = {code}").check("group_means", "means", *GROUPS, order=order)
    assert get_diagnosis(result) == expected


@pytest.mark.parametrize(
    "means", [pd.DataFrame({"smoker": [1, 0], "fitted": [7.0, 2.0]}), pd.Series([7.0, 2.0])]
)
def test_default_index_is_not_mistaken_for_levels(tmp_path, means):
    (tmp_path / "d.csv").write_text("smoker,y\n1,5\n0,1\n1,9\n0,3\n", encoding="utf-8")
    student = SimulatedStudent(data_directory=tmp_path, means=means)
    result = student.check("group_means", "means", "y ~ C(smoker)", "d.csv")
    assert (result.outcome, result.value) == ("correct", "[2, 7]")
