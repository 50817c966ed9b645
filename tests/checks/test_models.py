"""Model checks read the coefficients, whichever library fitted them."""

import pytest
from support.checking import get_diagnosis

LINE = "body_mass_g ~ flipper_length_mm"
GROUPS = "body_mass_g ~ island"
LIBRARIES = """
import statistics
from numpy.polynomial import Polynomial
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, PolynomialFeatures, StandardScaler

X, ISLAND = clean[["flipper_length_mm"]], clean[["island"]]

def make_regressor(step):
    return make_pipeline(step, LinearRegression())
"""


@pytest.mark.parametrize(
    ("formula", "code", "expected"),
    [
        (LINE, "LinearRegression().fit(X, y)", "correct"),
        (LINE, "LinearRegression().fit(X.values, y.values[:, None])", "correct"),
        (LINE, "LinearRegression().fit(sm.add_constant(x), y)", "correct"),
        (LINE, "make_regressor(StandardScaler()).fit(X, y)", "correct"),
        (
            LINE,
            "make_regressor(make_column_transformer((StandardScaler(), [x.name]))).fit(clean, y)",
            "correct",
        ),
        (LINE, "Polynomial.fit(x, y, 1)", "correct"),
        (LINE, "np.poly1d(np.polyfit(x, y, 1))", "correct"),
        (LINE, "np.linalg.lstsq(np.vander(x, 2), y, rcond=None)", "correct"),
        (LINE, "statistics.linear_regression(x, y)", "correct"),
        (GROUPS, "LinearRegression().fit(pd.get_dummies(ISLAND, drop_first=True), y)", "correct"),
        (
            GROUPS,
            "make_regressor(OneHotEncoder(drop='first', handle_unknown='ignore')).fit(ISLAND, y)",
            "correct",
        ),
        (LINE, "np.polynomial.polynomial.polyfit(x, y, 1)", "correct"),
        (GROUPS, "LinearRegression().fit(pd.get_dummies(ISLAND), y)", "no-baseline"),
        (LINE, "LinearRegression()", "not-fitted"),
        (LINE, "make_regressor(StandardScaler())", "not-fitted"),
        (LINE, "LinearRegression(fit_intercept=False).fit(X, y)", "no-intercept"),
        (LINE, "Polynomial.fit(y, x, 1)", "swapped-axes"),
        (GROUPS, "make_regressor(OrdinalEncoder()).fit(ISLAND, y)", "numeric-codes"),
        (LINE, "Polynomial.fit(x, y, 2)", "extra-terms"),
        (LINE, "make_regressor(PolynomialFeatures(2)).fit(X, y)", "extra-terms"),
        (LINE, "Lasso().fit(X, y)", "wrong"),
    ],
)
def test_model_check_reads_coefficients_from_each_library(student, formula, code, expected):
    result = student.run(f"{LIBRARIES}\nline = {code}").check("model", "line", formula, "penguins")
    assert get_diagnosis(result) == expected
