import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.dates import date2num

from slrhelpers import (
    augment,
    fit,
    load_birthrate,
    load_movie_scores,
    plot_leverage,
    plot_qq,
    plot_residual_histogram,
    plot_residuals,
    simulate,
)


def get_points(ax):
    return np.asarray(ax.collections[0].get_offsets())


@pytest.mark.parametrize(
    ("against", "x"), [(None, "critics"), ("fitted", "fitted"), ("imdb", "imdb")]
)
def test_against_selects_x_axis(movie_model, against, x):
    ax = plot_residuals(movie_model, against)
    np.testing.assert_allclose(get_points(ax), augment(movie_model)[[x, "resid"]])
    assert sum(ax.get_ylim()) == pytest.approx(0)


def test_several_predictors_default_to_the_fitted_values():
    model = fit("audience ~ critics + imdb", load_movie_scores())
    np.testing.assert_allclose(get_points(plot_residuals(model))[:, 0], model.fittedvalues)


def test_predictor_named_fitted_is_default_axis():
    data = simulate("ideal").rename(columns={"x": "fitted"})
    np.testing.assert_allclose(
        get_points(plot_residuals(fit("y ~ fitted", data)))[:, 0], data["fitted"]
    )


def test_group_bars_are_at_mean_residuals(island_model):
    bars = np.array(plot_residuals(island_model, "species").collections[1].get_segments())
    np.testing.assert_allclose(
        bars[:, 0, 1], augment(island_model).groupby("species")["resid"].mean()
    )


def test_jitter_is_unrelated_to_simulated_data():
    data = simulate("clustered", n=1_000)
    jitter = (get_points(plot_residuals(fit("y ~ x", data), "group"))[:, 0] + 0.5) % 1
    assert abs(np.corrcoef(jitter, data["x"])[0, 1]) < 0.1


def test_connect_joins_each_group_in_time_order():
    model = fit("birthrate ~ percapitaincome", load_birthrate().sample(frac=1, random_state=0))
    ax = plot_residuals(model, "Year", hue="State", connect=True)
    for line, (_, state) in zip(ax.lines, augment(model).groupby("State"), strict=False):
        np.testing.assert_allclose(line.get_xydata(), state.sort_values("Year")[["Year", "resid"]])
    assert len(ax.lines) == 3


def test_dates_and_periods_are_plotted_as_dates():
    days = pd.date_range("2020-01-01", periods=100)
    model = fit("y ~ x", simulate("serial").assign(day=days, period=days.to_period("D")))
    for column in ("day", "period"):
        np.testing.assert_allclose(get_points(plot_residuals(model, column))[:, 0], date2num(days))


def test_shared_axis_includes_both_plots(movie_model, island_model):
    _, (left, right) = plt.subplots(1, 2, sharey=True)
    plot_residuals(island_model, ax=left)
    plot_residuals(movie_model, ax=right)
    assert left.get_ylim()[1] > island_model.resid.abs().max()


def test_histogram_and_normal_curve_have_equal_area(movie_model):
    ax = plot_residual_histogram(movie_model)
    edges = [bar.get_x() for bar in ax.patches]
    heights = [bar.get_height() for bar in ax.patches]
    assert heights == list(np.histogram(movie_model.resid, [-np.inf, *edges[1:], np.inf])[0])
    x, y = ax.lines[0].get_data()
    assert y.sum() * (x[1] - x[0]) == pytest.approx(146 * ax.patches[0].get_width(), rel=0.01)


def test_qq_plot_matches_r(movie_model):
    ax = plot_qq(movie_model)
    np.testing.assert_allclose(get_points(ax)[0], [1.3257228771, 15.3023207584])
    x, y = ax.lines[0].get_data()
    np.testing.assert_allclose(y, 0.4124035474 + 12.4654992024 * x)


def test_leverage_plot_annotates_influential_points(movie_model):
    ax, rows = plot_leverage(movie_model), augment(movie_model)
    np.testing.assert_allclose(get_points(ax), rows[["hat", "std_resid"]])
    assert {text.get_text() for text in ax.texts} == set(rows.nlargest(3, "cooksd")["film"])


def test_leverage_contours_have_constant_cooks_distance(movie_model):
    contours, distances = plot_leverage(movie_model).get_legend_handles_labels()
    assert distances == ["0.1", "0.05"]
    for contour, distance in zip(contours, distances, strict=True):
        hat, std_resid = contour.get_data()
        np.testing.assert_allclose(std_resid**2 * hat / (2 * (1 - hat)), float(distance))


def test_leverage_label_counts_omitted_points():
    data = pd.DataFrame({"x": [1, 1, 1, 1, 9], "y": [1, 2, 4, 3, 9]})
    assert "1 with leverage 1" in plot_leverage(fit("y ~ x", data)).get_xlabel()
