import numpy as np
import pytest

from slrhelpers import fit, load_movie_scores, load_penguins, plot_fit, predict, simulate
from slrhelpers.errors import UserError

MOVIES = load_movie_scores()
ISLAND_MEANS = [4716.01796, 3712.90323, 3706.37255]


def find_artist(ax, label_prefix):
    (artist,) = [
        child for child in ax.get_children() if str(child.get_label()).startswith(label_prefix)
    ]
    return artist


def test_plot_fit_draws_data_and_line(movie_model):
    ax = plot_fit(movie_model)
    np.testing.assert_array_equal(ax.collections[0].get_offsets(), MOVIES[["critics", "audience"]])
    x, y = ax.lines[0].get_data()
    assert (x[0], x[-1]) == (5, 100)
    np.testing.assert_allclose(y, 32.31553001 + 0.51867769 * x)


def test_residual_segments_run_from_the_line_to_each_point(movie_model):
    segments = np.array(
        find_artist(plot_fit(movie_model, residuals=True), "Residual").get_segments()
    )
    np.testing.assert_allclose(segments[:, 0], np.c_[MOVIES["critics"], movie_model.fittedvalues])
    np.testing.assert_allclose(segments[:, 1], MOVIES[["critics", "audience"]])


def test_marker_is_at_point_of_means(movie_model):
    marker = find_artist(plot_fit(movie_model, means=True), "Point of means (60.8, 63.9)")
    np.testing.assert_allclose(marker.get_xydata()[0], MOVIES[["critics", "audience"]].mean())


@pytest.mark.parametrize(
    ("formula", "data", "texts"),
    [
        ("audience ~ critics", MOVIES, ["+20", "+10.4"]),
        ("body_mass_g ~ bill_depth_mm", load_penguins(), ["+2", "−383"]),
    ],
)
def test_slope_triangle_lies_on_line(formula, data, texts):
    model = fit(formula, data)
    ax = plot_fit(model, slope=True)
    start, corner, end = ax.lines[-1].get_xydata()
    assert tuple(corner) == (end[0], start[1])
    np.testing.assert_allclose(predict(model, [start[0], end[0]])["fitted"], [start[1], end[1]])
    assert [text.get_text() for text in ax.texts] == texts


@pytest.mark.parametrize(("interval", "prefix"), [("confidence", "conf"), ("prediction", "pred")])
def test_band_matches_predicted_interval(movie_model, interval, prefix):
    x, y = (
        find_artist(plot_fit(movie_model, interval="both"), f"95% {interval}")
        .get_paths()[0]
        .vertices.T
    )
    bounds = predict(movie_model, x, interval)
    assert (np.isclose(y, bounds[f"{prefix}_low"]) | np.isclose(y, bounds[f"{prefix}_high"])).all()
    assert np.isclose(y, bounds[f"{prefix}_high"]).mean() == pytest.approx(0.5, abs=0.01)


def test_log_log_model_uses_logarithmic_axis():
    model = fit("np.log(audience) ~ np.log(critics)", MOVIES)
    ax = plot_fit(model)
    x, y = ax.lines[0].get_data()
    np.testing.assert_allclose(y, model.params.iloc[0] + model.params.iloc[1] * np.log(x))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("critics (log scale)", "log(audience)")
    assert ax.get_xscale() == "log"


def test_groups_show_their_means_and_intervals(island_model):
    ax = plot_fit(island_model, interval="confidence")
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["Biscoe", "Dream", "Torgersen"]
    bars = np.array(find_artist(ax, "Group mean").get_segments())
    np.testing.assert_allclose(bars.mean(axis=1), np.c_[[0, 1, 2], ISLAND_MEANS], atol=1e-4)
    x, y = ax.collections[0].get_offsets().T
    np.testing.assert_allclose([y[x.round() == group].mean() for group in range(3)], ISLAND_MEANS)
    np.testing.assert_allclose(ax.patches[0].get_bbox().intervaly, [4620.68173, 4811.35420])


def test_hue_assigns_colour_and_marker_to_every_row(island_model):
    ax = plot_fit(island_model, hue="sex")
    groups = [find_artist(ax, name) for name in ("female", "male", "(missing)")]
    assert [len(group.get_offsets()) for group in groups] == [165, 168, 9]
    assert len({tuple(group.get_facecolor()[0]) for group in groups}) == 3
    assert len({group.get_paths()[0].vertices.tobytes() for group in groups}) == 3


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("audience ~ critics + imdb", {}, "one predictor"),
        ("audience ~ np.log(critics)", {"slope": True}, "straight line"),
        ("audience ~ critics", {"hue": "yaer"}, "Did you mean 'year'"),
        ("audience ~ critics", {"hue": "film"}, "146 different values"),
        ("audience ~ critics", {"hue": MOVIES["year"]}, "name in quotes"),
        ("audience ~ critics", {"ax": np.array([1, 2])}, "one matplotlib Axes"),
    ],
)
def test_invalid_input_raises_user_error(formula, options, message):
    with pytest.raises(UserError, match=message):
        plot_fit(fit(formula, MOVIES), **options)


def test_plot_is_invariant_under_large_shift():
    data = simulate("ideal", 30).assign(x=range(30))
    small, huge = (
        plot_fit(fit("y ~ x", data.assign(x=data["x"] + shift)), slope=True, interval="confidence")
        for shift in (0, 1.7e12)
    )
    bands = [ax.collections[1].get_paths()[0].vertices[:, 1] for ax in (small, huge)]
    np.testing.assert_allclose(*bands, atol=1e-3)
    assert [text.get_text() for text in huge.texts] == [text.get_text() for text in small.texts]
