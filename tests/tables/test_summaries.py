import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from slrhelpers import augment, fit, glance, load_movie_scores, load_penguins, simulate, tidy
from slrhelpers.errors import UserError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:The inplace keyword")

FORMULA = "body_mass_g ~ flipper_length_mm"


def fit_with_statsmodels(formula, data):
    return smf.ols(formula, data).fit()


def test_small_p_values_display_in_scientific_notation():
    model = fit("audience ~ critics", load_movie_scores())
    with_large_p_value = tidy(fit("audience ~ critics + year", load_movie_scores()))
    for table, expected_text in [
        (tidy(model), "e-28"),
        (glance(model), "e-31"),
        (with_large_p_value, "e-3"),
    ]:
        assert type(table) is pd.DataFrame
        assert expected_text in table.to_string()
        assert expected_text in table._repr_html_()


def test_tidy_uses_conf_level():
    model = fit(FORMULA, load_penguins())
    np.testing.assert_allclose(tidy(model, 0.8)[["conf_low", "conf_high"]], model.conf_int(0.2))


def test_conf_level_as_percentage_is_rejected():
    with pytest.raises(UserError, match=r"0\.95 for 95%"):
        tidy(fit(FORMULA, load_penguins()), 95)


@pytest.mark.parametrize("fit_function", [fit, fit_with_statsmodels])
@pytest.mark.parametrize(
    "index",
    [
        pd.Index(np.arange(344) % 3),
        pd.Index([f"p{number}" for number in range(344, 0, -1)]),
        pd.MultiIndex.from_product([["a", "b"], range(172)]),
    ],
    ids=["repeated", "text", "two levels"],
)
def test_augment_keeps_each_row_with_its_label(fit_function, index, engine):
    penguins = load_penguins().set_axis(index)
    if engine == "formulaic" and fit_function is fit_with_statsmodels and not index.is_unique:
        penguins = (
            penguins.dropna()
        )  # formulaic can't itself drop missing values under repeated labels
    rows = augment(fit_function(FORMULA, penguins))
    pd.testing.assert_frame_equal(rows[penguins.columns], penguins.dropna(subset="body_mass_g"))
    np.testing.assert_allclose(rows["fitted"] + rows["resid"], rows["body_mass_g"])


def test_augment_follows_data_that_was_sorted_after_the_fit():
    penguins = load_penguins()
    model = fit_with_statsmodels(FORMULA, penguins)
    before = augment(model)
    penguins.sort_values("body_mass_g", inplace=True)
    pd.testing.assert_frame_equal(augment(model), before)


def test_augment_rejects_data_that_lost_row_after_fit():
    penguins = load_penguins()
    model = fit_with_statsmodels(FORMULA, penguins)
    penguins.sort_values("body_mass_g", inplace=True)
    penguins.drop(0, inplace=True)
    with pytest.raises(UserError, match="Fit it again"):
        augment(model)


def test_augment_rejects_rows_reordered_under_same_labels():
    movies = load_movie_scores()
    model = fit_with_statsmodels("audience ~ critics", movies)
    movies.sort_values("critics", inplace=True, ignore_index=True)
    with pytest.raises(UserError, match="Fit it again"):
        augment(model)


def test_augment_renames_conflicting_columns():
    data = simulate("ideal").rename(columns={"x": "sigma"}).assign(fitted=1, fitted_original=2)
    rows = augment(fit("y ~ sigma", data))
    assert rows.columns.is_unique
    assert rows["sigma_original"].equals(data["sigma"])
    assert rows.loc[0, ["fitted_original_original", "fitted_original"]].tolist() == [1, 2]
    np.testing.assert_allclose(rows["fitted"] + rows["resid"], rows["y"])


@settings(derandomize=True, max_examples=15, deadline=None, suppress_health_check=list(HealthCheck))
@given(n=st.integers(4, 40), seed=st.integers(0, 1000), scale=st.sampled_from([1e-6, 1, 1e6]))
def test_closed_forms_equal_refitting_without_the_row(n, seed, scale):
    data = simulate("heavy-tailed", n, seed) * [scale, 1]
    model, model_without_row = fit("y ~ x", data), fit("y ~ x", data.drop(0))
    rows = augment(model)
    shift = np.sum((model.fittedvalues - model_without_row.predict(data)) ** 2)
    assert rows["sigma"][0] == pytest.approx(np.sqrt(model_without_row.scale))
    assert rows["cooksd"][0] == pytest.approx(shift / (2 * model.scale))
    assert rows["hat"].sum() == pytest.approx(2)


@pytest.mark.filterwarnings("ignore:.*rank.deficient")
def test_redundant_column_adds_no_leverage():
    data = simulate("ideal")
    doubled = fit_with_statsmodels("y ~ x + I(2 * x)", data)
    pd.testing.assert_frame_equal(augment(doubled), augment(fit("y ~ x", data)))


@pytest.mark.parametrize("summarize", [tidy, glance, augment])
def test_perfect_fit_emits_no_warning(summarize):
    assert len(summarize(fit("y ~ x", pd.DataFrame({"x": [0, 1, 2], "y": [0, 1, 2]})))) > 0


@pytest.mark.parametrize("summarize", [tidy, glance, augment])
def test_argument_other_than_ols_result_is_rejected(summarize):
    data = simulate("ideal")
    with pytest.raises(UserError, match=r"Add \.fit\(\)"):
        summarize(smf.ols("y ~ x", data))
    with pytest.raises(UserError, match="given a DataFrame"):
        summarize(data)
    with pytest.raises(UserError, match="given a WLS"):
        summarize(sm.WLS(data["y"], data["x"], weights=data["x"]).fit())
