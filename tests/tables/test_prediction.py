import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from slrhelpers import fit, load_movie_scores, load_penguins, predict
from slrhelpers.errors import UserError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

MOVIES, PENGUINS = load_movie_scores(), load_penguins().dropna()
PREDICTION_AT_70 = 68.6229684723053
SEQUENCE = np.arange(len(PENGUINS))


@pytest.fixture
def model():
    return fit("audience ~ critics", MOVIES)


@pytest.mark.parametrize(
    "new_data",
    [
        70,
        [70],
        np.array([70.0]),
        range(70, 71),
        {"critics": 70},
        {"critics": [70]},
        [{"critics": 70}],
        pd.Series([70]),
        pd.Series({"film": "New", "critics": 70}),
        pd.DataFrame({"critics": pd.array([70], dtype="Int64")}),
    ],
)
def test_predict_accepts_each_type_of_new_data(model, new_data):
    assert predict(model, new_data)["fitted"].tolist() == pytest.approx([PREDICTION_AT_70])


@pytest.mark.parametrize(
    ("interval", "bounds"),
    [
        (None, []),
        ("confidence", ["conf_low", "conf_high"]),
        ("prediction", ["pred_low", "pred_high"]),
    ],
)
def test_interval_selects_columns(model, interval, bounds):
    assert list(predict(model, 70, interval)) == ["critics", "fitted", *bounds, "extrapolation"]


def test_extrapolation_is_outside_the_range_of_any_predictor(model):
    assert predict(model, [4, 5, 100, 101])["extrapolation"].tolist() == [True, False, False, True]
    two_predictor_model = fit("audience ~ critics + np.log(imdb)", MOVIES)
    assert predict(two_predictor_model, {"critics": 50, "imdb": [7, 1]})[
        "extrapolation"
    ].tolist() == [False, True]


def test_missing_and_undefined_values_predict_nan():
    model = fit("audience ~ np.log(critics)", MOVIES)
    new_data = pd.DataFrame({"critics": [np.nan, -1, 0, 1]}, index=list("aabb"))
    table = predict(model, new_data, "both")
    assert list(table.index) == list("aabb")
    np.testing.assert_allclose(table["fitted"], [np.nan] * 3 + [model.params["Intercept"]])
    assert predict(model, [np.nan])["fitted"].isna().all()
    assert predict(model, []).empty


@pytest.mark.parametrize(
    ("term", "column", "value"),
    [
        ("island", "island", "Dream"),
        ("C(island, Treatment(reference='Dream'))", "island", "Torgersen"),
        ("C(year)", "year", 2008),
    ],
)
def test_prediction_for_level_is_group_mean(term, column, value):
    table = predict(fit(f"body_mass_g ~ {term}", PENGUINS), [value, None])
    expected_mean = PENGUINS.groupby(column)["body_mass_g"].mean()[value]
    np.testing.assert_allclose(table["fitted"], [expected_mean, np.nan])
    assert not table["extrapolation"].any()


def test_stateful_transform_is_applied_to_new_data():
    model = fit("audience ~ center(critics)", MOVIES)
    assert predict(model, 70)["fitted"][0] == pytest.approx(PREDICTION_AT_70)


def test_term_that_depends_on_other_rows_is_rejected():
    with pytest.raises(UserError, match="depends on the other rows"):
        predict(fit("audience ~ I(critics - critics.mean())", MOVIES), 70)


def test_predict_accepts_quoted_column_name():
    model = fit("audience ~ Q('the critics')", MOVIES.rename(columns={"critics": "the critics"}))
    assert predict(model, 70)["fitted"][0] == pytest.approx(PREDICTION_AT_70)


def test_array_model_accepts_rows_with_or_without_constant():
    design = sm.add_constant(MOVIES[["critics", "imdb"]].to_numpy(), prepend=False)
    model = sm.OLS(MOVIES["audience"].to_numpy(), design).fit()
    for rows in (design[:3], design[:3, :2]):
        np.testing.assert_allclose(predict(model, rows)["fitted"], model.fittedvalues[:3])


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("body_mass_g ~ island", ["dream"], "no island called 'dream'. Choose from 'Torgersen'"),
        ("body_mass_g ~ year", ["2008"], "takes numbers"),
        ("body_mass_g ~ year", [{"yaer": 2008}], "lacks the predictor 'year'"),
        ("body_mass_g ~ year", [[{"yaer": 2008}]], "lacks the predictor 'year'"),
        ("body_mass_g ~ year + island", [2008], "for each predictor"),
        ("body_mass_g ~ year", [2008, "conf"], "Use 'confidence'"),
        ("body_mass_g ~ SEQUENCE", [2008], "not columns of its data"),
    ],
)
def test_invalid_input_raises_user_error(formula, arguments, message):
    model = fit(formula, PENGUINS)
    with pytest.raises(UserError, match=message):
        predict(model, *arguments)
