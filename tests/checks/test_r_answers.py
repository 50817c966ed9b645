"""R's answer passes each check at full precision, and one that is a little off does not."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.checking import SimulatedStudent

from slrhelpers import fit, load_penguins
from slrhelpers.checks.data import build_regression_data
from slrhelpers.errors import UserError

ANSWERS = pd.read_csv(Path(__file__).with_name("r_answers.csv"), dtype={"values": str})
# The check and its options for each question whose name is not a check. `at` comes from the row.
QUESTIONS = {
    "t": ("t_statistic", {}),
    "p": ("p_value", {}),
    "t_of_one": ("t_statistic", {"null": 1}),
    "p_less": ("p_value", {"alternative": "less"}),
    "p_above_one": ("p_value", {"alternative": "greater", "null": 1}),
    "slope_95": ("interval", {"kind": "slope"}),
    "slope_80": ("interval", {"kind": "slope", "level": 0.8}),
    "prediction": ("prediction", {"at": ...}),
    "in_units": ("prediction", {"at": ..., "original_units": True}),
    "for_mean": ("interval", {"kind": "confidence", "at": ...}),
    "for_one_in_units": (
        "interval",
        {"kind": "prediction", "at": ..., "level": 0.9, "original_units": True},
    ),
}


def check_value(case, value):
    """Return the outcome of the check that `case`, a row of ANSWERS, describes, for `value`."""
    kind, template = QUESTIONS.get(case.question, (case.question, {}))
    options = dict(template)
    if "at" in options:
        options["at"] = case.at
    if kind == "p_value":
        options["digits"] = 6
    else:
        options["decimals"] = 8
    if pd.notna(case.where):
        options["where"] = case.where
    student = SimulatedStudent(value=value)
    return student.check(kind, "value", case.formula, case.data, **options).outcome


@pytest.mark.parametrize("formula", ANSWERS["formula"].unique())
def test_checks_agree_with_r(formula):
    for case in ANSWERS[ANSWERS["formula"] == formula].itertuples():
        r_value = np.array(case.values.split(), dtype=float)
        perturbed_value = r_value * 1.0001 if r_value.all() else 1e-200
        assert check_value(case, r_value) == "correct", case
        assert check_value(case, perturbed_value) != "correct", case


PENGUINS = load_penguins().rename(
    columns={"body_mass_g": "y", "flipper_length_mm": "x", "bill_depth_mm": "bill depth"}
)


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ 1 + x",
        "log(y) ~ log(x - 190.5)",  # which has no value in some rows
        "np.sqrt(y) ~ exp(I(x / 100))",
        "center(y) ~ standardize(np.log1p(x))",
        "y ~ scale(x, ddof=1)",
        "y ~ I(x - x.mean())",
        "I(y / x) ~ Q('bill depth')",
        "I((y > 4000) * 1) ~ x",
        "y ~ np.abs(x - 200)",
        "y ~ I(x > 200)",
        "log(y) ~ C(year)",
        "y ~ C(island, Treatment(reference='Dream'))",
    ],
)
def test_check_parses_formula_as_fit_does(formula, tmp_path):
    PENGUINS.to_csv(tmp_path / "d.csv", index=False)
    student = SimulatedStudent(data_directory=tmp_path, model=fit(formula, PENGUINS))
    assert student.check("model", "model", formula, "d.csv").outcome == "correct"
    data = build_regression_data(formula, PENGUINS)
    refitted_model = fit(f"{data.response.code} ~ {data.predictor.code}", PENGUINS)
    assert np.allclose(refitted_model.params, student.namespace["model"].params)


@pytest.mark.parametrize(
    ("formula", "where", "expected_error"),
    [
        ("y ~ x + year", None, "one predictor"),
        ("y ~ x - 1", None, "an intercept"),
        ("y ~ x / 1000", None, r"inside I\(\)"),
        ("y ~ log(", None, "Can't read"),
        ("y ~ log(yaer)", None, "Did you mean 'year'"),
        ("y ~ ln(x)", None, "Can't work out"),
        ("y ~ log(island)", None, "numeric column"),
        ("y ~ log(year - 2007)", None, "log of 0"),
        ("y ~ x", "x <", "Can't pick rows"),
        ("y ~ x", "x + 1", "not true or false"),
        ("y ~ x", "x > 999", "Only 0 rows where x > 999"),
    ],
)
def test_unusable_formula_raises_error_with_cause(formula, where, expected_error):
    with pytest.raises(UserError, match=expected_error):
        build_regression_data(formula, PENGUINS, where)
