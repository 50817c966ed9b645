"""Every number in the tables, against R 4.5.3 with broom 1.0.13 (see make_r_reference.R)."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from slrhelpers import augment, fit, glance, load_movie_scores, load_penguins, predict, tidy

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

REFERENCE = pd.read_csv(Path(__file__).with_name("r_reference.csv"), keep_default_na=False)
MOVIES, PENGUINS = load_movie_scores(), load_penguins()
SMALL = pd.DataFrame(
    {
        "y": [3, 5, 4, 9, 11, 8, 20],
        "group": list("aaabbbc"),
        "stamp": 1.7e9 + 3600 * np.array([0, 1, 2, 4, 5, 7, 9]),
    }
)
CASES = {
    "movies": ("audience ~ critics", MOVIES),
    "penguins": ("body_mass_g ~ flipper_length_mm", PENGUINS),
    "island": ("body_mass_g ~ island", PENGUINS),
    "no_intercept": ("audience ~ 0 + critics", MOVIES),
    "group_means": ("body_mass_g ~ 0 + island", PENGUINS),
    "logs": ("np.log(body_mass_g) ~ np.log(flipper_length_mm)", PENGUINS),
    "quadratic": ("audience ~ critics + I(critics**2)", MOVIES),
    "several": ("body_mass_g ~ sex + flipper_length_mm + bill_depth_mm", PENGUINS),
    "intercept_only": ("audience ~ 1", MOVIES),
    "leverage_one": ("y ~ group", SMALL),
    "timestamps": ("y ~ stamp", SMALL),
}


def assert_matches_r(case, model, new_data):
    tables = {
        "tidy": tidy(model),
        "glance": glance(model),
        "augment": augment(model).head(7),
        "predict": predict(model, new_data, "both", conf_level=0.9),
    }
    expected = REFERENCE[REFERENCE["case"] == case]
    assert len(expected) == 29
    for _, table, column, values in expected.itertuples(index=False):
        np.testing.assert_allclose(
            tables[table][column],
            np.array(values.split(), dtype=float),
            # An interval's variance cancels ten digits when x is as large as a timestamp.
            rtol=1e-5 if (case, table) == ("timestamps", "predict") else 1e-8,
            atol=1e-12 if table == "augment" else 0,
            err_msg=f"{table}: {column}",
        )


@pytest.mark.parametrize("case", CASES)
def test_fit_matches_r(case):
    formula, data = CASES[case]
    assert_matches_r(case, fit(formula, data), data.head(3))


@pytest.mark.parametrize("case", [case for case in CASES if case != "timestamps"])
def test_statsmodels_formula_result_matches_r(case):
    formula, data = CASES[case]
    assert_matches_r(case, smf.ols(formula, data).fit(), data.head(3))


def test_pandas_arrays_with_missing_values_match_r():
    design = sm.add_constant(PENGUINS["flipper_length_mm"])
    model = sm.OLS(PENGUINS["body_mass_g"], design, missing="drop").fit()
    assert_matches_r("penguins", model, PENGUINS.head(3))
    assert list(augment(model).index[:4]) == [0, 1, 2, 4]


@pytest.mark.parametrize("case", ["movies", "no_intercept"])
def test_numpy_arrays_match_r(case):
    x, y = MOVIES["critics"].to_numpy(), MOVIES["audience"].to_numpy()
    model = sm.OLS(y, sm.add_constant(x) if case == "movies" else x).fit()
    assert_matches_r(case, model, x[:3])


def test_column_order_matches_broom():
    model = fit(*CASES["movies"])
    columns = REFERENCE[REFERENCE["case"] == "movies"].groupby("table")["column"].agg(list)
    assert list(tidy(model)) == ["term", *columns["tidy"]]
    assert list(glance(model)) == columns["glance"]
    assert list(augment(model)) == [*MOVIES, *columns["augment"]]
