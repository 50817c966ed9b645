import pytest
import statsmodels.formula


@pytest.fixture(params=["patsy", "formulaic"], autouse=True)
def engine(request, monkeypatch):
    """Run each test of the tables under both of statsmodels' formula engines."""
    monkeypatch.setattr(statsmodels.formula.options, "formula_engine", request.param)
    return request.param
