import matplotlib
import pytest
from support.checking import SimulatedStudent

matplotlib.use("agg")

PRELUDE = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd, seaborn as sns
import statsmodels.api as sm, statsmodels.formula.api as smf
from scipy import stats
import slrhelpers as slr

penguins = slr.load_penguins()
clean = penguins.dropna(subset=["flipper_length_mm", "body_mass_g"])
x, y = clean["flipper_length_mm"], clean["body_mass_g"]
model = smf.ols("body_mass_g ~ flipper_length_mm", clean).fit()
b0, b1 = model.params
swapped = smf.ols("flipper_length_mm ~ body_mass_g", clean).fit()
no_constant = sm.OLS(y, x).fit()
few = penguins.dropna()
few_model = smf.ols("body_mass_g ~ flipper_length_mm", few).fit()
islands = smf.ols("body_mass_g ~ island", clean).fit()
dream_first = smf.ols("body_mass_g ~ C(island, Treatment('Dream'))", clean).fit()
coded = clean.assign(island=pd.Categorical(clean["island"]).codes)
on_codes = smf.ols("body_mass_g ~ island", coded).fit()
at_210 = pd.DataFrame({"flipper_length_mm": [210]})
three = pd.DataFrame({"island": ["Biscoe", "Dream", "Torgersen"]})
"""


@pytest.fixture(scope="session")
def penguin_variables():
    return SimulatedStudent(PRELUDE).namespace


@pytest.fixture
def student(penguin_variables):
    """A student who has loaded the penguins and fitted models, both correct and incorrect."""
    return SimulatedStudent(**penguin_variables)
