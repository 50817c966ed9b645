import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from slrhelpers import fit, plots, simulate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

FIGURE_PLOTS = ["plot_diagnostics", "plot_lineup"]
DATA = simulate("clustered", n=30)
EDGE_CASE_MODELS = {
    "arrays": lambda: sm.OLS(DATA["y"].to_numpy(), sm.add_constant(DATA["x"].to_numpy())).fit(),
    "perfect": lambda: fit("y ~ x", pd.DataFrame({"x": [0, 1, 2], "y": [0, 1, 2]})),
    "lone group": lambda: fit("y ~ group", DATA.head(24).set_axis([0] * 24)),
    "dollars": lambda: fit("Q('$^ or $') ~ 0 + x", DATA.rename(columns={"y": "$^ or $"})),
}


@pytest.mark.parametrize("name", [name for name in plots.__all__ if name not in FIGURE_PLOTS])
def test_plot_draws_only_on_target_axes(movie_model, name):
    figure, (target_ax, current_ax) = plt.subplots(1, 2)
    settings = dict(plt.rcParams)
    assert getattr(plots, name)(movie_model, ax=target_ax) is target_ax
    assert target_ax.has_data()
    assert not current_ax.has_data()
    assert "audience" in target_ax.get_xlabel() + target_ax.get_ylabel()
    assert plt.get_fignums() == [figure.number]
    assert dict(plt.rcParams) == settings


@pytest.mark.parametrize("case", EDGE_CASE_MODELS)
@pytest.mark.parametrize("name", plots.__all__)
def test_edge_case_model_draws_without_warning(name, case):
    options = {"panels": 2} if name == "plot_lineup" else {}
    figure = getattr(plots, name)(EDGE_CASE_MODELS[case](), **options).figure
    figure.draw_without_rendering()
    for ax in figure.axes:
        assert ax.has_data()
        assert np.isfinite([ax.get_xlim(), ax.get_ylim()]).all()
