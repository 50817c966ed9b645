import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from statsmodels.graphics.gofplots import ProbPlot

from slrhelpers import augment, fit, load_penguins, predict
from slrhelpers.errors import UserError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

DATA = pd.DataFrame({"x": [1, 2, 3, 4, 6], "y": [2.0, 3, 7, 8, 12], "kind": list("aabbb")})


@pytest.mark.filterwarnings("ignore:omni_normtest")
def test_fit_result_equals_statsmodels_result():
    actual, expected = fit("y ~ x", DATA), smf.ols("y ~ x", DATA).fit()
    assert type(actual) is type(expected)
    assert (
        actual.summary(slim=True).tables[1].as_text()
        == expected.summary(slim=True).tables[1].as_text()
    )
    np.testing.assert_allclose(
        actual.get_influence().cooks_distance[0], expected.get_influence().cooks_distance[0]
    )
    for name in ("HC3_se", "condition_number", "resid", "fittedvalues", "llf", "fvalue"):
        np.testing.assert_allclose(getattr(actual, name), getattr(expected, name))
    pd.testing.assert_index_equal(actual.resid.index, expected.resid.index)


def test_statsmodels_can_standardise_residuals():
    rng = np.random.default_rng(0)
    for _ in range(40):
        model = fit("y ~ x", DATA.assign(y=rng.normal(0, 100, 5)))
        assert ProbPlot(model.resid, fit=True).sample_quantiles.std() == pytest.approx(1)


class TestPolarsInput:
    @pytest.fixture
    def data(self):
        return pl.DataFrame({"x": [1, 2, None, 4, 6], "y": list(DATA["y"]), "kind": list("aabbb")})

    def test_eager_lazy_and_decimal_frames_are_fitted(self, data):
        expected = fit("y ~ x", DATA.drop(2)).params
        for frame in (data, data.lazy(), data.cast({"x": pl.Decimal(9, 2)})):
            np.testing.assert_allclose(fit("y ~ x", frame).params, expected)

    def test_enum_order_sets_baseline(self, data):
        model = fit("y ~ kind", data.cast({"kind": pl.Enum(["b", "a"])}))
        assert model.params.tolist() == pytest.approx([9, -6.5])

    def test_predict_accepts_frame_and_series(self, data):
        model = fit("y ~ kind", data.cast({"kind": pl.Enum(["b", "a"])}))
        for new_data in (data, data["kind"]):
            assert predict(model, new_data)["fitted"].tolist() == pytest.approx([2.5, 2.5, 9, 9, 9])


def test_centred_solution_is_stored_in_private_statsmodels_cache():
    """`fit` writes `_cache`. Without it, statsmodels recomputes imprecise residuals."""
    model = fit("y ~ x", DATA.assign(x=DATA["x"] + 10**15))
    np.testing.assert_allclose(model.resid, fit("y ~ x", DATA).resid, atol=1e-6)


def test_private_statsmodels_results_attribute_is_unwrapped():
    """`tidy` reads `_results` to avoid building a Series for each column."""
    assert type(fit("y ~ x", DATA)._results.params) is np.ndarray


def test_dropped_row_count_is_printed_to_stdout_only(capsys):
    assert fit("body_mass_g ~ flipper_length_mm", load_penguins()).nobs == 342
    out, err = capsys.readouterr()
    assert out.startswith("Dropped 2 of 344 rows")
    assert err == ""


def test_complete_data_prints_nothing(capsys):
    fit("y ~ x", DATA.assign(unused=np.nan))
    assert capsys.readouterr() == ("", "")


def test_rows_with_undefined_transformation_are_dropped(capsys):
    model = fit("y ~ np.log(x)", DATA.assign(x=[-1, 2, 3, 4, 6]))
    assert "Dropped 1 of 5 rows" in capsys.readouterr().out
    assert list(augment(model).index) == [1, 2, 3, 4]


def test_formula_resolves_callers_function():
    def halve(values):
        return values / 2

    expected_slope = fit("y ~ x", DATA).params["x"] / halve(1)
    assert fit("y ~ halve(x)", DATA).params.iloc[1] == pytest.approx(expected_slope)


def test_formula_resolves_callers_variable(engine):
    middle = 3
    uncentred, centred = fit("y ~ x", DATA), fit("y ~ I(x - middle)", DATA)
    assert centred.params.iloc[0] == pytest.approx(predict(uncentred, middle)["fitted"][0])
    if engine == "patsy":
        assert predict(centred, 5)["fitted"][0] == pytest.approx(predict(uncentred, 5)["fitted"][0])
    else:  # formulaic does not keep the caller's names after the fit.
        with pytest.raises(UserError, match="Put each predictor in a column"):
            predict(centred, 5)


def test_formula_resolves_common_functions_without_import():
    assert fit("log10(y) ~ log2(x)", DATA).ssr == fit("np.log10(y) ~ np.log2(x)", DATA).ssr
    assert fit("log(y) ~ sqrt(x)", DATA).ssr == fit("np.log(y) ~ np.sqrt(x)", DATA).ssr


@pytest.mark.parametrize("dtype", ["Int64", "Float64", object])
def test_fit_accepts_nullable_and_object_dtypes(dtype):
    data = DATA.assign(x=pd.Series([1, 2, None, 4, 6], dtype=dtype))
    np.testing.assert_allclose(fit("y ~ x", data).params, fit("y ~ x", DATA.drop(2)).params)


def test_boolean_predictor_is_categorical():
    model = fit("y ~ is_large", DATA.assign(is_large=DATA["y"] > 5))
    assert model.params.tolist() == pytest.approx([2.5, 6.5])
    assert predict(model, True)["fitted"][0] == pytest.approx(9)


def test_boolean_response_is_zero_or_one():
    model = fit("is_large ~ kind", DATA.assign(is_large=DATA["y"] > 5))
    assert model.params.tolist() == pytest.approx([0, 1])


def test_unused_categories_get_no_coefficient():
    data = DATA.assign(kind=pd.Categorical(DATA["kind"], ["z", "b", "a"]))
    model = fit("y ~ kind", data)
    assert model.params.tolist() == pytest.approx([9, -6.5])
    assert predict(model, ["a", "b"])["fitted"].tolist() == pytest.approx([2.5, 9])


def test_fit_copies_data():
    data = DATA.copy()
    model = fit("y ~ x", data)
    pd.testing.assert_frame_equal(data, DATA)
    data["x"] *= 10
    assert augment(model)["x"].tolist() == DATA["x"].tolist()


@pytest.mark.parametrize(
    ("formula", "data", "message"),
    [
        ("body_mass_g ~ flipper_length", load_penguins(), "Did you mean 'flipper_length_mm'"),
        ("body_mass_g ~ bill", load_penguins(), "Did you mean 'bill_length_mm'"),
        ("Y ~ x", DATA, "No column 'Y' in the data. Did you mean 'y'"),
        ("y ~ np.log(weight)", DATA, "No column 'weight'.*Choose from 'x', 'y', 'kind'"),
        ("y ~ type", DATA, "No column 'type'"),
        ("kind ~ x", DATA, "response must hold numbers"),
        ("C(kind) ~ x", DATA, "response that holds numbers"),
        ("y ~ x", DATA.assign(x=4), "'x' is '4' in every row"),
        ("y ~ kind", DATA.assign(kind="a"), "'kind' is 'a' in every row"),
        ("y ~ x", DATA.assign(y=1), "no variation"),
        ("y ~ x", DATA.head(2), "Too few rows: the data has 2.*at least 3"),
        ("y ~ x", DATA.head(0), "Too few rows: the data has 0"),
        ("y ~ x", DATA.assign(x=np.nan), "Too few rows: the data has 0"),
        ("y ~ x + twice", DATA.assign(twice=DATA["x"] * 2), "'twice'.*from the other terms"),
        ("y ~ x", DATA.assign(x=["1", "2", "2", "?", "6"]), r"stored as text.*'\?'"),
        ("y ~ x", DATA.assign(y=["1,200", "2", "2", "3", "6"]), "stored as text.*'1,200'"),
        ("y ~ x", DATA.assign(x=list("abcde")), "5 rows into 5 groups"),
        ("y ~ x", DATA.assign(x=pd.date_range("2020", periods=5)), "holds dates"),
        ("y ~ np.log(x - 1)", DATA, "infinite"),
        ("np.log(y - 2) ~ x", DATA, "infinite"),
        ("y ~ x + x^2", DATA, r"I\(x\*\*2\)"),
        ("y ~ x**2", DATA, r"I\(x\*\*2\)"),
        ("y ~ bill length", DATA.rename(columns={"x": "bill length"}), r"Q\('bill length'\)"),
        ("y ~ x", DATA[["x", "x", "y"]], "more than one column called 'x'"),
        ("y = x", DATA, "response ~ predictor"),
        ("my_formula", DATA, "variable that holds it, without quotes"),
        ("y ~", DATA, "response ~ predictor"),
        ("y ~ (x", DATA, "Can't fit"),
        (DATA, "y ~ x", "formula first"),
        ("y ~ x", load_penguins, r"adding \(\)"),
        ("y ~ x", "data.csv", "must be a pandas DataFrame"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_input_raises_user_error(formula, data, message):
    with pytest.raises(UserError, match=message):
        fit(formula, data)


def test_too_many_groups_are_rejected_before_allocation():
    data = pd.DataFrame({"y": np.arange(60_000), "id": np.arange(60_000) // 2})
    with pytest.raises(UserError, match="30,000 groups"):
        fit("y ~ C(id)", data)
