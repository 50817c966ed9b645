from itertools import combinations

import nbformat
import numpy as np
import pytest
from matplotlib.text import Text
from nbclient import NotebookClient

from slrhelpers import augment, fit, plot_diagnostics, plot_lineup, simulate
from slrhelpers.errors import UserError


def get_points(ax):
    return np.asarray(ax.collections[0].get_offsets())


def get_callouts(ax):
    return [text for text in ax.texts if text.get_bbox_patch()]


def test_diagnostic_panels_plot_expected_values(movie_model):
    linearity, variance, normality, independence = plot_diagnostics(movie_model).axes
    rows = augment(movie_model)
    np.testing.assert_allclose(get_points(linearity), rows[["critics", "resid"]])
    np.testing.assert_allclose(get_points(variance), rows[["critics", "std_resid"]].abs())
    np.testing.assert_allclose(get_points(normality)[0], [1.3257228771, 15.3023207584])
    np.testing.assert_allclose(get_points(independence), np.c_[rows.index + 1, rows["resid"]])


def test_order_sets_independence_axis(movie_model, island_model):
    by_number = plot_diagnostics(movie_model, order="imdb").axes[3]
    np.testing.assert_allclose(get_points(by_number), augment(movie_model)[["imdb", "resid"]])
    by_group = plot_diagnostics(island_model, order="species").axes[3]
    assert by_group.get_xticklabels()[0].get_text() == "Adelie"


def test_outliers_are_annotated_at_their_coordinates(movie_model):
    named = {
        text.get_text(): text.xy for text in get_callouts(plot_diagnostics(movie_model).axes[0])
    }
    assert set(named) == {"Do You Believe?", "Little Boy", "Maggie"}
    assert named["Do You Believe?"] == pytest.approx((18, 42.3482715))


@pytest.mark.parametrize("size", [(10, 7.6), (8, 6)])
@pytest.mark.parametrize("x", [0, 5, 10])
def test_coincident_callouts_do_not_overlap_or_leave_axes(x, size):
    data = simulate("ideal")
    data["title"] = [f"The $5 Film With a Very Long Name, Part $^{row}" for row in data.index]
    data.loc[:2, ["x", "y"]] = x, 60
    figure = plot_diagnostics(fit("y ~ x", data), label="title")
    figure.set_size_inches(size)
    figure.canvas.draw()
    for ax in figure.axes[::2]:
        boxes = [Text.get_window_extent(text) for text in get_callouts(ax)]
        assert len(boxes) == 3
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
        assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.get_points())


def test_lineup_identifies_real_panel_only_with_reveal(movie_model):
    hidden, revealed = (
        plot_lineup(movie_model, seed=3),
        plot_lineup(movie_model, seed=3, reveal=True),
    )
    (real_index,) = [
        n
        for n, ax in enumerate(hidden.axes)
        if np.allclose(get_points(ax)[:, 1], movie_model.resid)
    ]
    styles = {
        (ax.get_xlim(), ax.get_ylim(), ax.get_facecolor(), len(ax.get_children()))
        for ax in hidden.axes
    }
    assert len(styles) == 1
    assert not any(character.isdigit() for character in hidden.get_suptitle())
    assert revealed.get_suptitle().startswith(f"Plot {real_index + 1} ")
    assert revealed.axes[real_index].get_facecolor() != hidden.axes[real_index].get_facecolor()
    np.testing.assert_array_equal(
        list(map(get_points, revealed.axes)), list(map(get_points, hidden.axes))
    )


@pytest.mark.parametrize("panels", [1, 26, 2.5])
def test_invalid_panel_count_is_rejected(movie_model, panels):
    with pytest.raises(UserError, match="from 2 to 25"):
        plot_lineup(movie_model, panels=panels)


def test_notebook_displays_figure_exactly_once(monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    start = "from slrhelpers import fit, plot_lineup, simulate\nm = fit('y ~ x', simulate('ideal'))"
    call = "plot_lineup(m, panels=2)"
    cells = [start, call, f"{call};", f"figure = {call}", "figure", f"display({call})"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=60, kernel_name="python3").execute()
    for cell in notebook.cells[1:]:
        assert ["image/png" in output.get("data", {}) for output in cell.outputs] == [True]


def test_long_labels_do_not_overlap_or_leave_figure():
    data = simulate("ideal", 40).assign(y=lambda rows: rows["y"] * 1e5)
    data["group"] = [f"Group {row % 9} of the first survey" for row in data.index]
    figure = plot_diagnostics(fit("y ~ x", data), order="group")
    boxes = [ax.get_tightbbox() for ax in figure.axes]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.get_points())
