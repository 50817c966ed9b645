"""The still pictures, and the output that carries them. Nothing here starts a browser."""

import base64
import os
import subprocess

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from bs4 import BeautifulSoup

from slrhelpers import fit, load_movie_scores, load_penguins, simulate
from slrhelpers.errors import UserError
from slrhelpers.interactive import (
    change_the_scale,
    draw_samples,
    guess_the_correlation,
    move_a_point,
    move_the_line,
    select_the_extremes,
    tilt_the_line,
)
from slrhelpers.interactive.explorer import MAX_POINTS, SCRIPT_DIRECTORY

every_figure = pytest.mark.parametrize(
    "explore",
    [
        move_the_line,
        move_a_point,
        draw_samples,
        tilt_the_line,
        guess_the_correlation,
        change_the_scale,
        select_the_extremes,
    ],
)
FILMS = load_movie_scores()
DOZEN = FILMS[4:16]


@pytest.fixture(scope="module")
def model():
    return fit("audience ~ critics", DOZEN)


def get_slope(line):
    x, y = line.get_data()
    return (y[1] - y[0]) / (x[1] - x[0])


@pytest.mark.parametrize("command", [["lint"], ["fmt", "--check"]])
def test_figure_scripts_pass_deno(command):
    environment = os.environ | {"DENO_NO_UPDATE_CHECK": "1"}
    subprocess.run(["deno", *command], cwd=SCRIPT_DIRECTORY, env=environment, check=True)


def test_the_least_squares_line_ties_with_the_best(model):
    figure = move_the_line(model).figure(height=DOZEN.audience.mean(), slope=model.params.critics)
    assert [bar.get_height() for bar in figure.axes[1].patches] == pytest.approx([model.ssr] * 2)


def test_each_residual_carries_a_square(model):
    figure = move_the_line(model).figure(height=60, slope=0.1)
    figure.draw_without_rendering()
    ax = figure.axes[0]
    squares = [path.vertices for path in ax.collections[0].get_paths()]
    residuals = DOZEN.audience - 60 - 0.1 * (DOZEN.critics - DOZEN.critics.mean())
    assert [np.ptp(square[:, 1]) for square in squares] == pytest.approx(list(residuals.abs()))
    for square in squares:
        width, height = np.ptp(ax.transData.transform(square), axis=0)
        assert width == pytest.approx(height)


def test_the_extra_point_is_fitted_with_the_rest(model):
    refit = fit("audience ~ critics", pd.concat([DOZEN, DOZEN[:1].assign(critics=150, audience=5)]))
    figure = move_a_point(model).figure(x=150, y=5)
    slopes = [get_slope(line) for line in figure.axes[0].lines]
    assert slopes == pytest.approx([model.params.critics, refit.params.critics])
    assert figure.get_suptitle().endswith(f"to {refit.rsquared:.2f}.")


def get_sample_slopes(explorer, **settings):
    return [get_slope(line) for line in explorer.figure(**settings).axes[0].lines[:-2]]


def test_one_more_sample_leaves_the_earlier_ones_alone(model):
    explorer = draw_samples(model)
    first = get_sample_slopes(explorer, samples=3)
    assert get_sample_slopes(explorer, samples=4)[:3] == pytest.approx(first)
    assert get_sample_slopes(draw_samples(model, seed=1), samples=3) != pytest.approx(first)


@every_figure
@pytest.mark.filterwarnings("error")
def test_output_has_an_image_with_alt_text_with_or_without_html(explore):
    open_figures = plt.get_fignums()
    named = DOZEN.set_index("film").rename(columns={"critics": r"cost in $\oops$ <b>"})
    model = sm.OLS(named.audience, sm.add_constant(named[r"cost in $\oops$ <b>"])).fit()
    bundle, metadata = explore(model)._repr_mimebundle_()
    page = BeautifulSoup(bundle["text/html"], "html.parser")
    assert base64.b64decode(bundle["image/png"]).startswith(b"\x89PNG")
    assert page.img["src"].endswith(bundle["image/png"])
    assert page.img["alt"] == metadata["image/png"]["alt"] == bundle["text/plain"]
    assert page.b is None
    assert plt.get_fignums() == open_figures


def test_too_many_points_give_a_static_image_with_a_message():
    model = fit("y ~ x", simulate("ideal", MAX_POINTS + 1))
    page = move_a_point(model)._render_html("")
    assert "at most 5,000 points" in page
    assert "<script>" not in page
    assert (
        len(draw_samples(model)._render_html("")) < 50_000
    )  # it sends quantiles, and so has no limit


@every_figure
def test_anything_but_a_fitted_line_is_refused(explore):
    others = [
        FILMS,
        fit("audience ~ critics + imdb", FILMS),
        fit("audience ~ critics - 1", FILMS),
        fit("year ~ species", load_penguins()),
    ]
    for other in others:
        with pytest.raises(UserError, match="needs a fitted line"):
            explore(other)
    with pytest.raises(UserError, match="ordinary least squares"):
        explore(smf.wls("audience ~ critics", FILMS, weights=FILMS.imdb).fit())


def test_a_log_of_zero_is_refused():
    with pytest.raises(UserError, match="no logarithm"):
        change_the_scale(fit("y ~ x", pd.DataFrame({"x": [0, 1, 2], "y": [-1, 3, 4]})))
    one_side = change_the_scale(fit("y ~ x", pd.DataFrame({"x": [0, 1, 2], "y": [1, 3, 4]})))
    with pytest.raises(UserError, match="x has values of 0 or less"):
        one_side.figure(log_x=True)
