"""Drag each figure in Chromium, with no network, and hold its arithmetic to statsmodels."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.diagnostic import het_breuschpagan
from support.courses import get_cell
from support.lessons import read_lesson

from slrhelpers import fit, load_countries, load_movie_scores, simulate
from slrhelpers.interactive import (
    change_the_scale,
    draw_samples,
    guess_the_correlation,
    move_a_point,
    move_the_line,
    name_the_assumption,
    select_the_extremes,
    tilt_the_line,
)

FILMS = fit("audience ~ critics", load_movie_scores())
MODEL_FIGURES = [
    move_the_line,
    move_a_point,
    draw_samples,
    tilt_the_line,
    guess_the_correlation,
    change_the_scale,
    select_the_extremes,
]
POINTS = simulate("ideal", 20)
EDGE_CASE_DATA = {
    "timestamps": POINTS.assign(x=1.7e9 + 60 * POINTS.x),
    "tiny and falling": POINTS.assign(y=-1e-9 * POINTS.y),
    "vast": 1e11 * POINTS,
    "all but straight": POINTS.assign(y=POINTS.x + 1e-4 * POINTS.y),
    "straight": pd.DataFrame({"x": [1, 2, 3], "y": [3, 5, 7]}),
    "no trend": pd.DataFrame({"x": [1, 2, 3], "y": [1, 2, 1]}),
    "two values of x": POINTS.assign(x=[0, 1] * 10),
}
# The games draw on Math.random.
SEED_MATH_RANDOM = """let seed = 1;
Math.random = () => (seed = seed * 48271 % 2147483647) / 2147483647;"""


@pytest.fixture(scope="module")
def tab(browser):
    viewport = {"width": 900, "height": 700}
    with browser.new_context(viewport=viewport, offline=True, has_touch=True) as context:
        yield context.new_page()


@pytest.fixture
def show(tab):
    """A function that puts figures on a page, without their stills, which are slow to draw."""
    errors = []

    def record(error):
        errors.append(error)

    def show(*explorers, style=""):
        figures = "".join(explorer._render_html("") for explorer in explorers)
        tab.set_content(f'<main style="{style}">{figures}</main><div style="height:200vh"></div>')
        tab.evaluate(f"() => {{ scrollTo(0, 0); {SEED_MATH_RANDOM} }}")
        return tab.locator(".slr-figure")

    tab.on("pageerror", record)
    yield show
    tab.remove_listener("pageerror", record)
    assert errors == []


def get_numbers(figure):
    return figure.evaluate("figure => figure.scene.numbers")


def get_caption(figure):
    return figure.locator("p[role=status]").text_content()


def to_screen_point(figure, x, y):
    """Return the screen position of a point of the first plot."""
    return figure.evaluate(
        """(figure, [x, y]) => {
          const [plot] = figure.scene.plots;
          const svg = figure.shadowRoot.querySelector(".picture > svg");
          const svgPoint = new DOMPoint(plot.toPixelX(x), plot.toPixelY(y));
          const point = svgPoint.matrixTransform(svg.getScreenCTM());
          return [point.x, point.y];
        }""",
        [float(x), float(y)],
    )


def get_centre(handle):
    box = handle.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end)
    page.mouse.up()


def drag_by_touch(page, start, end):
    session = page.context.new_cdp_session(page)
    path = np.linspace(start, end, 4).tolist()
    for kind, (x, y) in zip(["touchStart", *["touchMove"] * 3], path, strict=True):
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.evaluate("new Promise(requestAnimationFrame)")


def fit_ols(x, y):
    return sm.OLS(np.array(y), sm.add_constant(np.array(x) - np.mean(x))).fit()


def drag_to_the_best_line(figure, model, move):
    x, y = model.model.exog[:, 1], model.model.endog
    best = fit_ols(x, y).params
    ends = figure.evaluate("figure => figure.scene.dragTargets.map((target) => target.x)")
    for handle, end in zip(figure.get_by_role("slider").all(), ends, strict=True):
        height = best[0] + best[1] * (end - x.mean())
        move(
            figure.page,
            get_centre(handle),
            np.round(to_screen_point(figure, end, height)).tolist(),
        )


@pytest.mark.parametrize("move", [drag, drag_by_touch])
@pytest.mark.parametrize("style", ["", "width:340px", "transform:scale(0.7); --slr-font-size:18px"])
def test_the_best_line_can_be_reached(show, move, style):
    figure = show(move_the_line(FILMS), style=style)
    assert "best line" not in get_caption(figure)
    drag_to_the_best_line(figure, FILMS, move)
    assert "all but reached the best line" in get_caption(figure)
    line = get_numbers(figure)
    misses = FILMS.model.endog - FILMS.model.exog @ [line["intercept"], line["slope"]]
    assert [line["rss"], line["leastRss"]] == pytest.approx([misses @ misses, FILMS.ssr])
    assert line["rss"] < 1.01 * FILMS.ssr
    assert figure.page.evaluate("scrollY") == 0


def move_by_keyboard(page, start, end):
    """Tab to the next handle, and take it as near to `end` as the arrow keys can."""
    page.keyboard.press("Tab")
    strides, steps = divmod(round(abs(end[1] - start[1]) / 2), 8)
    key = "ArrowDown" if end[1] > start[1] else "ArrowRight"
    for pressed in [f"Shift+{key}"] * strides + [key] * steps:
        page.keyboard.press(pressed)


def test_the_keyboard_reaches_the_best_line_and_keeps_its_keys(show, tab):
    figure = show(move_the_line(FILMS), draw_samples(FILMS)).first
    tab.evaluate("() => { window.heard = []; onkeydown = (event) => heard.push(event.key); }")
    drag_to_the_best_line(figure, FILMS, move_by_keyboard)
    for key in ["Tab", "Enter"]:
        tab.keyboard.press(key)
    assert get_caption(figure).endswith("line! The best line has intercept 32.32 and slope 0.519.")
    for key in ["Tab", "Tab", "ArrowLeft", "PageDown", "Escape", "ArrowUp"]:
        tab.keyboard.press(key)
    assert set(tab.evaluate("heard")) == {"Tab", "Shift", "PageDown", "Escape", "ArrowUp"}


def test_any_point_can_be_dragged_or_chosen(show, tab):
    figure = show(move_a_point(fit("y ~ x", POINTS)))
    drag(tab, to_screen_point(figure, *POINTS.iloc[7]), to_screen_point(figure, 15, 5))
    figure.get_by_label("Point in the ring").fill("2")
    figure.get_by_label("The chosen point").press("Shift+ArrowUp")
    now = get_numbers(figure)
    assert [now["x"][7], now["y"][7]] == pytest.approx([15, 5], abs=0.3)
    assert np.flatnonzero(now["y"][:20] != POINTS.y).tolist() == [2, 7]
    refit = fit_ols(now["x"], now["y"])
    assert [now["slope"], now["rSquared"]] == pytest.approx([refit.params[1], refit.rsquared])
    figure.get_by_text("Start again").click()
    assert get_numbers(figure)["y"][:20] == POINTS.y.tolist()


def test_samples_spread_by_the_standard_error_and_95_percent_catch_the_truth(show):
    figure = show(draw_samples(FILMS, intervals=True))
    first = get_numbers(figure)
    newest = fit_ols(first["x"], first["y"])
    assert first["intervals"][-1] == pytest.approx(newest.conf_int()[1])
    figure.get_by_label("Samples drawn").fill("200")
    assert get_numbers(figure)["slopes"][:50] == first["slopes"]

    slopes, cover_count = [], 0
    for _ in range(10):
        figure.get_by_text("Draw new samples").dispatch_event("click")
        drawn = get_numbers(figure)
        covered_count = sum(low <= FILMS.params.critics <= high for low, high in drawn["intervals"])
        assert f"in {covered_count} of 200" in get_caption(figure)
        slopes, cover_count = slopes + drawn["slopes"], cover_count + covered_count
    standard_error = np.sqrt(FILMS.scale / (30 * np.var(first["x"])))
    assert stats.kstest(slopes, stats.norm(FILMS.params.critics, standard_error).cdf).pvalue > 0.01
    assert cover_count / 2000 == pytest.approx(0.95, abs=0.015)


def test_tilting_turns_tss_into_rss(show, tab):
    figure = show(tilt_the_line(FILMS))
    assert get_numbers(figure)["rss"] == pytest.approx(FILMS.centered_tss)
    x, y = get_centre(figure.get_by_label("Right end"))
    drag(tab, (x, y), (x, 0))
    tilted = get_numbers(figure)
    assert [tilted["rss"], tilted["share"]] == pytest.approx([FILMS.ssr, FILMS.rsquared])
    assert "R² = 1 − 22,638 / 58,142 = 0.61" in get_caption(figure)


@pytest.mark.parametrize("x", ["income_1982", "log(income_1982)"])
@pytest.mark.parametrize("y", ["income", "log(income)"])
def test_each_scale_fits_its_own_formula(show, x, y):
    figure = show(change_the_scale(fit("income ~ income_1982", load_countries())))
    for slider, term in zip(figure.get_by_role("slider").all(), [x, y], strict=True):
        slider.press("End" if "log" in term else "Home")
    model, shown = fit(f"{y} ~ {x}", load_countries()), get_numbers(figure)
    assert [shown["intercept"], shown["slope"]] == pytest.approx(list(model.params))
    assert shown["residuals"] == pytest.approx(list(model.resid))
    assert re.fullmatch(f"Predicted {re.escape(y)} = .* × {re.escape(x)}.", get_caption(figure))


def test_guesses_are_scored_against_each_plots_own_correlation(show):
    figure, seen = show(guess_the_correlation(FILMS)), set()
    for close in [True, False, True]:
        points = get_numbers(figure)
        r = np.corrcoef(points["x"], points["y"])[0, 1]
        seen.add(r)
        guess = round(20 * (r if close else r - 0.3 * np.sign(r))) / 20
        figure.get_by_label("Your guess").fill(f"{guess + 0:g}")
        assert "r is" not in get_caption(figure)
        figure.get_by_text("Check my guess").press("Enter")
        assert f"r is {r:.2f}".replace("-", "−") in get_caption(figure)
        figure.get_by_text("Next plot").press("Enter")
    assert len(seen) == 3
    assert "Score: 2 of 3 within 0.1. In a row: 1." in get_caption(figure)


def test_double_click_on_check_shows_the_result(show):
    figure = show(guess_the_correlation(FILMS))
    figure.get_by_text("Check my guess").dblclick()
    assert "r is 0.78" in get_caption(figure)


def test_assumption_game_counts_the_streak(show):
    figure = show(name_the_assumption())
    for is_correct, expected_streak in [(True, 1), (True, 2), (False, 0)]:
        failure = get_numbers(figure)["failure"]
        wrong_answer = "Normality" if failure == "Linearity" else "Linearity"
        figure.get_by_role("button", name=failure if is_correct else wrong_answer).click()
        assert f"In a row: {expected_streak}." in get_caption(figure)
        figure.get_by_text("Next plots").click()


def test_bar_above_the_scale_is_drawn_broken(show, tab):
    figure = show(move_the_line(FILMS))
    bar_shapes = figure.locator(".picture > svg > svg").last.locator("path[fill-opacity]")
    assert bar_shapes.count() == 2
    x, y = get_centre(figure.get_by_label("Right end"))
    drag(tab, (x, y), (x, 600))
    assert bar_shapes.count() == 3


@pytest.mark.parametrize("cutoff", [20, 90])
def test_selected_extremes_have_the_mean_z_scores_of_the_data(show, tab, cutoff):
    figure = show(select_the_extremes(FILMS))
    start = get_centre(figure.get_by_role("slider"))
    drag(tab, start, (to_screen_point(figure, cutoff, 0)[0], start[1]))
    shown = get_numbers(figure)
    films = load_movie_scores()[["critics", "audience"]]
    is_selected = (
        films.critics >= shown["cutoff"] if cutoff > 60 else films.critics <= shown["cutoff"]
    )
    expected = ((films - films.mean()) / films.std())[is_selected].mean()
    assert shown["cutoff"] == pytest.approx(cutoff, abs=1)
    assert [shown["zX"], shown["zY"]] == pytest.approx(expected.tolist())


def test_lesson_seed_gives_typical_coverage_on_the_first_presses(show):
    assert (
        "draw_samples(model, seed=5, intervals=True)"
        in get_cell(read_lesson("08-how-sure-are-we"), "coverage").source
    )
    figure = show(draw_samples(FILMS, seed=5, intervals=True))
    for _ in range(4):
        assert 46 <= get_numbers(figure)["coverCount"] <= 49
        figure.get_by_text("Draw new samples").click()


def diagnose_residuals(x, residuals):
    """Return the first assumption that a formal test rejects, in the order of the plots."""
    design = sm.add_constant(np.column_stack([x, np.square(x)]))
    curve = sm.OLS(residuals, design).fit(cov_type="HC3").pvalues[2]
    p_values = {
        "Linearity": curve,
        "Constant variance": het_breuschpagan(np.sqrt(np.abs(residuals)), design[:, :2])[1],
        "Independence": stats.pearsonr(residuals[1:], residuals[:-1]).pvalue,
        "Normality": stats.shapiro(residuals).pvalue,
    }
    return next((name for name, p in p_values.items() if p < 0.002), "None fails")


def test_the_failure_that_is_named_is_the_one_in_the_residuals(show):
    figure = show(name_the_assumption())
    rounds = figure.evaluate("""(figure) => Array.from({ length: 100 }, () => {
      const buttons = figure.shadowRoot.querySelectorAll("button"), { numbers } = figure.scene;
      for (const i of [0, 1, 5]) buttons[i].click(); // only the first answer counts
      return numbers;
    })""")
    failures = [game_round["failure"] for game_round in rounds]
    assert len(set(failures)) == 5
    assert f"Score: {failures.count('Linearity')} of 100" in get_caption(figure)
    agreed = [diagnose_residuals(r["x"], np.array(r["residuals"])) == r["failure"] for r in rounds]
    assert agreed[0]
    assert sum(agreed) >= 95


@pytest.mark.parametrize("data", EDGE_CASE_DATA.values(), ids=EDGE_CASE_DATA)
def test_awkward_data_draws_at_both_ends_of_every_slider(show, data):
    model = fit("y ~ x", data)
    figures = show(*[explore(model) for explore in MODEL_FIGURES])
    drawn = figures.evaluate_all("""(figures) => figures.flatMap(({ shadowRoot }) => {
      const seen = () => [".stage", "p"].map((part) => shadowRoot.querySelector(part).innerHTML);
      const views = seen();
      for (const end of ["max", "min"]) {
        for (const input of shadowRoot.querySelectorAll("input:enabled")) {
          input.value = input[end];
          input.dispatchEvent(new Event("input"));
          views.push(...seen());
        }
        shadowRoot.querySelector("button")?.click();
      }
      return views;
    })""")
    assert re.findall(".{0,40}(?:NaN|Infinity|undefined)", "\n".join(drawn))[:1] == []
    figures.first.get_by_text("Start again").dispatch_event("click")
    drag_to_the_best_line(figures.first, model, drag)
    line = get_numbers(figures.first)
    assert line["isBestLine"]
    assert line["leastRss"] == pytest.approx(fit_ols(data.x, data.y).ssr, rel=1e-6, abs=1e-25)


def test_a_columns_name_stays_text(show):
    name = "</script><i>\"$a$\" & 'b'"
    model = sm.OLS(POINTS.y, sm.add_constant(POINTS.x.rename(name))).fit()
    figures = show(*[explore(model) for explore in MODEL_FIGURES])
    assert figures.locator("i").count() == 0
    for figure in figures.all():
        assert name in figure.locator("text").all_text_contents()


def test_figures_hidden_at_load_fit_their_container_and_move_independently(show, tab):
    figures = show(move_the_line(FILMS), move_the_line(FILMS), style="display:none; width:340px")
    tab.evaluate("document.querySelector('main').style.display = ''")
    tab.wait_for_function("document.querySelector('.slr-figure').scene.plots[1].box.top > 0")
    drag_to_the_best_line(figures.first, FILMS, drag)
    assert [get_numbers(figure)["isBestLine"] for figure in figures.all()] == [True, False]
    assert tab.evaluate("document.querySelector('main').scrollWidth") == 340


# Last, since the page glides on after the finger lifts.
def test_a_finger_beside_the_handles_scrolls_the_page(show, tab):
    figure = show(move_the_line(FILMS))
    before = get_numbers(figure)
    drag_by_touch(tab, (300, 260), (300, 60))
    tab.wait_for_function("scrollY > 0")
    assert get_numbers(figure) == before
