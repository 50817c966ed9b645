"""The labs' data files agree with their sources, and with the figures that the labs quote."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from support.courses import REPOSITORY

from slrhelpers import fit

SEA = pd.read_csv(REPOSITORY / "source/lab-04-inference/sea.csv")
BUDGETS = pd.read_csv(REPOSITORY / "source/lab-05-logarithms/budgets.csv")
MAJORS = pd.read_csv(REPOSITORY / "source/project-your-own-question/majors.csv")
ROUNDING_ERROR = 0.0051  # The files keep two decimals.


def test_sea_temperatures_are_annual_means_of_source():
    monthly_temperatures = sm.datasets.elnino.load_pandas().data.set_index("YEAR")
    expected = monthly_temperatures.mean(axis=1)
    assert np.allclose(SEA["temperature"], expected, atol=ROUNDING_ERROR, rtol=0)


def test_sea_temperatures_have_quoted_trend_and_residuals():
    slope = stats.linregress(SEA["year"], SEA["temperature"]).slope
    residuals = SEA["temperature"] - slope * SEA["year"]
    assert round(100 * slope, 1) == 1.3
    assert round(residuals.autocorr(), 2) == -0.03
    assert set(SEA["year"][residuals.nlargest(2).index]) == {1983, 1997}


def test_budgets_equal_source():
    assert np.allclose(BUDGETS, sm.datasets.engel.load_pandas().data, atol=ROUNDING_ERROR, rtol=0)


def test_budgets_have_quoted_cooks_distances():
    models = [sm.formula.ols("food ~ income", table).fit() for table in (BUDGETS, np.log(BUDGETS))]
    max_distances = [model.get_influence().cooks_distance[0].max().round(1) for model in models]
    assert max_distances == [9.3, 0.2]


def test_majors_have_quoted_numbers_of_rows_and_fields():
    assert len(MAJORS) == 173
    assert MAJORS["field"].nunique() == 16


def test_majors_give_numbers_of_model_answers():
    model = fit("log(early_pay) ~ percent_women", MAJORS)
    percent_per_ten_points = 100 * (1 - np.exp(10 * model.params["percent_women"]))
    mean_residuals = model.resid.groupby(MAJORS["field"]).mean().round(2)
    assert round(percent_per_ten_points) == 7
    assert mean_residuals["Engineering"] == 0.17
    assert mean_residuals["Agriculture & Natural Resources"] == -0.19
