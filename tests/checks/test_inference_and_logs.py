"""The checks name each mistake in inference and with logarithms, written as a student would."""

import numpy as np
import pandas as pd
import pytest
from support.checking import SimulatedStudent

BILL_DEPTH = ("body_mass_g ~ bill_depth_mm", "penguins")
WHERE = {"where": "island == 'Torgersen' and year == 2009"}
LOGS = ("log(body_mass_g) ~ log(flipper_length_mm)", "penguins")
LOG_PREDICTOR = ("bill_depth_mm ~ log(flipper_length_mm)", "penguins")
LINE = ("body_mass_g ~ flipper_length_mm", "penguins")
CHECKS = {
    "se": ("standard_error", BILL_DEPTH, WHERE),
    "t": ("t_statistic", BILL_DEPTH, WHERE | {"decimals": 3}),
    "t_of_100": ("t_statistic", BILL_DEPTH, WHERE | {"null": 100}),
    "p": ("p_value", BILL_DEPTH, WHERE),
    "tiny_p": ("p_value", LINE, {}),
    "interval": ("interval", (*BILL_DEPTH, "slope"), WHERE),
    "rows": ("rows", BILL_DEPTH, WHERE),
    "slope": ("slope", BILL_DEPTH, WHERE),
    "late_slope": ("slope", LINE, {"where": "year >= 2008"}),
    "log_model": ("model", LOGS, {}),
    "log_r": ("correlation", LOGS, {"decimals": 4}),
    "log_intercept": ("intercept", LOGS, {}),
    "semilog_slope": ("slope", ("log(body_mass_g) ~ flipper_length_mm", "penguins"), {}),
    "log_prediction": ("prediction", LOGS, {"at": 210}),
    "grams": ("prediction", LOGS, {"at": 210, "original_units": True}),
    "unlogged": ("prediction", LOG_PREDICTOR, {"at": 210, "original_units": True}),
    "residual": ("residual", LOGS, {"at": 181, "observed": 3750}),
}
SETUP_CODE = """
subset = clean.query("island == 'Torgersen' and year == 2009")
subset_model = smf.ols("body_mass_g ~ bill_depth_mm", subset).fit()
b, se = subset_model.params.iloc[1], subset_model.bse.iloc[1]
t, p = subset_model.tvalues.iloc[1], subset_model.pvalues.iloc[1]
n, s, signs = len(subset), subset_model.scale**0.5, np.array([-1, 1])
log_fit = smf.ols("np.log(body_mass_g) ~ np.log(flipper_length_mm)", clean).fit()
l0, l1 = log_fit.params
depth_fit = smf.ols("bill_depth_mm ~ np.log(flipper_length_mm)", clean).fit()
"""


@pytest.fixture(scope="module")
def namespace(penguin_variables):
    return SimulatedStudent(SETUP_CODE, **penguin_variables).namespace


def check_answer(student, question, code):
    """Assign the result of `code` to `my_<question>`, and return the result of that check."""
    kind, arguments, keywords = CHECKS[question]
    student.run(f"my_{question} = {code}")
    return student.check(kind, f"my_{question}", *arguments, **keywords)


@pytest.mark.parametrize(
    ("question", "code", "expected_mistake"),
    [
        ("se", "s", "sigma"),
        ("se", "subset_model.bse.iloc[0]", "intercepts-row"),
        ("se", "subset_model.cov_params().iloc[1, 1]", "variance"),
        ("se", "se * ((n - 2) / n) ** 0.5", "degrees-of-freedom"),
        ("se", "s / n**0.5", "spread-of-x"),
        ("se", "t", "other-column"),
        ("t", "subset_model.tvalues.iloc[0]", "intercepts-row"),
        ("t", "b / s", "sigma"),
        ("t", "b / se**2", "variance"),
        ("t", "se / b", "upside-down"),
        ("t", "subset_model.fvalue", "f-statistic"),
        ("t", "stats.t.ppf(0.975, n - 2)", "critical-value"),
        ("t_of_100", "t", "null-of-zero"),
        ("p", "stats.t.sf(t, n - 2)", "tails"),
        ("p", "2 * stats.t.cdf(t, n - 2)", "one-minus-p"),
        ("p", "1 - p", "one-minus-p"),
        ("p", "2 * stats.norm.sf(t)", "normal-for-t"),
        ("p", "subset_model.pvalues.iloc[0]", "intercepts-row"),
        ("tiny_p", "0.0", "p-of-zero"),
        ("tiny_p", "2 * (1 - stats.t.cdf(32.72, 340))", "p-of-zero"),
        ("tiny_p", "4e-107", "rounded-too-far"),
        ("tiny_p", "model.pvalues.iloc[1] / 2", "tails"),
        ("tiny_p", "2 * stats.t.sf(model.tvalues.iloc[1], 342)", "degrees-of-freedom"),
        ("interval", "b + 1.96 * se * signs", "normal-for-t"),
        ("interval", "[b - 2 * se, b + 2 * se]", "normal-for-t"),
        ("interval", "subset_model.conf_int(0.95).iloc[1]", "other-level"),
        ("interval", "b + stats.t.ppf(0.95, n - 2) * se * signs", "other-level"),
        ("interval", "b + se * signs", "one-standard-error"),
        ("interval", "stats.t.ppf(0.975, n - 2) * se", "margin-alone"),
        ("interval", "b + stats.t.ppf(0.975, n - 2) * s * signs", "sigma"),
        ("interval", "subset_model.conf_int().iloc[0]", "intercepts-row"),
        ("interval", "subset_model.conf_int()", "many-intervals"),
        ("interval", "slr.tidy(subset_model)", "many-intervals"),
        ("interval", "slr.predict(model, 210, 'both')", "both-intervals"),
        ("se", "se * s", "sigma-squared"),
        (
            "late_slope",
            "np.polyfit(x[clean.year > 2008], y[clean.year > 2008], 1)[0]",
            "boundary-rows",
        ),
        ("grams", "np.exp(log_fit.predict(at_210).round(2))", "rounded-before-undoing"),
        ("rows", "clean", "rows-not-picked"),
        ("rows", "clean.drop(subset.index)", "other-rows-picked"),
        ("slope", "np.polyfit(clean.bill_depth_mm, y, 1)[0]", "rows-not-picked"),
        ("log_model", "model", "not-transformed"),
        ("log_model", "np.polyfit(x, np.log(y), 1)", "one-side-transformed"),
        ("log_model", "np.polyfit(np.log10(x), np.log10(y), 1)", "wrong-base"),
        ("log_r", "x.corr(y)", "not-transformed"),
        ("log_intercept", "np.polyfit(np.log10(x), np.log10(y), 1)[1]", "wrong-base"),
        ("semilog_slope", "l1", "wrong-side-transformed"),
        ("semilog_slope", "np.polyfit(np.log(x), y, 1)[0]", "wrong-side-transformed"),
        ("log_prediction", "l0 + l1 * 210", "raw-x"),
        ("log_prediction", "np.exp(log_fit.predict(at_210))", "transformed-back"),
        ("grams", "log_fit.predict(at_210)", "not-transformed-back"),
        ("grams", "10 ** log_fit.predict(at_210)", "wrong-base"),
        ("grams", "np.exp(l0 + l1 * 210)", "raw-x"),
        ("grams", "np.exp(log_fit.predict(np.log(at_210)))", "logged-twice"),
        ("unlogged", "np.exp(depth_fit.predict(at_210))", "nothing-to-undo"),
        ("unlogged", "depth_fit.predict(at_210).round(1)", "rounded-too-far"),
        ("grams", "np.exp(log_fit.predict(at_210)).round(-2)", "rounded-too-far"),
        ("interval", "subset_model.conf_int().iloc[1].round(-1)", "rounded-too-far"),
        ("interval", "subset_model.conf_int()[1]", "column-for-row"),
        ("grams", "b0 + b1 * 210", "not-transformed"),
        ("residual", "3750 - np.exp(l0 + l1 * np.log(181))", "original-units"),
    ],
)
def test_mistake_is_named(namespace, question, code, expected_mistake):
    assert check_answer(SimulatedStudent(**namespace), question, code).mistake == expected_mistake


@pytest.mark.parametrize(
    ("question", "code"),
    [
        ("se", "stats.linregress(subset.bill_depth_mm, subset.body_mass_g).stderr"),
        ("t", "round(b, 2) / round(se, 2)"),
        ("p", "2 * stats.t.sf(round(t, 2), n - 2)"),
        ("p", "float(f'{p:.2g}')"),
        ("tiny_p", "4.4e-107"),
        ("tiny_p", "stats.pearsonr(x, y).pvalue"),
        ("tiny_p", "model.f_pvalue"),
        ("interval", "round(b, 2) + round(stats.t.ppf(0.975, n - 2), 3) * round(se, 2) * signs"),
        ("interval", "stats.t.interval(0.95, n - 2, b, se)"),
        ("interval", "subset_model.conf_int().iloc[[1]]"),
        ("interval", "slr.tidy(subset_model).iloc[[1]]"),
        ("interval", "slr.tidy(subset_model).iloc[1]"),
        ("rows", "subset"),
        ("log_model", "stats.linregress(np.log(x), np.log(y))"),
        ("grams", "np.exp(round(l0, 2) + round(l1, 2) * np.log(210))"),
        ("grams", "10 ** np.polyval(np.polyfit(np.log10(x), np.log10(y), 1), np.log10(210))"),
        ("residual", "log_fit.resid[0]"),
    ],
)
def test_correct_answer_passes(namespace, question, code):
    assert check_answer(SimulatedStudent(**namespace), question, code).outcome == "correct"


@pytest.mark.parametrize(
    "steps",
    [
        {"se": "71.7", "t": "b / my_se", "p": "2 * stats.t.sf(my_t, n - 2)"},
        {"slope": "123.4", "interval": "stats.t.interval(0.95, n - 2, my_slope, se)"},
        {"log_prediction": "8.1234", "grams": "np.exp(my_log_prediction)"},
        {"log_model": "model", "log_intercept": "b0", "grams": "b0 + b1 * 210"},
    ],
)
def test_correct_steps_from_wrong_answer_follow_through(namespace, steps):
    student = SimulatedStudent(**namespace)
    outcomes = [check_answer(student, question, code).outcome for question, code in steps.items()]
    assert outcomes[0] in ("mistake", "wrong")
    assert set(outcomes[1:]) == {"follow-through"}


@pytest.fixture(params=[1e-15, 1e-9, 1e-3, 1e9])
def scaled_table(request, tmp_path):
    """A table, saved as table.csv, with y and flat_y multiplied by the parameter."""
    x = np.arange(12.0)
    table = pd.DataFrame({"y": 60 + 2 * x + x % 3, "flat_y": (x - 5.5) ** 2}) * request.param
    table["x"] = x
    table.to_csv(tmp_path / "table.csv")
    return table


def is_accepted(directory, value, kind, formula, *arguments):
    student = SimulatedStudent(data_directory=directory, value=value)
    return student.check(kind, "value", formula, "table.csv", *arguments).outcome == "correct"


def test_small_slope_is_distinguished_from_zero(tmp_path, scaled_table):
    slope, _ = np.polyfit(scaled_table["x"], scaled_table["y"], 1)
    assert is_accepted(tmp_path, slope, "slope", "y ~ x")
    assert not is_accepted(tmp_path, 0, "slope", "y ~ x")
    assert not is_accepted(tmp_path, -slope, "slope", "y ~ x")


def test_zero_residual_sum_is_compared_at_scale_of_data(tmp_path, scaled_table):
    x, y = scaled_table["x"], scaled_table["y"]
    residuals = y - np.polyval(np.polyfit(x, y, 1), x)
    arguments = ("line_property", "y ~ x", "residual-sum")
    assert is_accepted(tmp_path, residuals.sum(), *arguments)
    assert not is_accepted(tmp_path, residuals.abs().sum(), *arguments)


def test_zero_slope_is_compared_at_scale_of_data(tmp_path, scaled_table):
    scale = scaled_table["y"][0] / 60
    assert is_accepted(tmp_path, 0, "slope", "flat_y ~ x")
    assert not is_accepted(tmp_path, scale, "slope", "flat_y ~ x")
