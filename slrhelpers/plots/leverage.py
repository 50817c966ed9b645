"""Plot the leverage and influence of each row."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from slrhelpers.plots.callouts import annotate_points
from slrhelpers.plots.points import draw_points
from slrhelpers.plots.style import RED, add_legend, draw_zero_line, format_label, prepare_axes
from slrhelpers.tables.diagnostics import compute_cooks_contour, find_largest, get_row_names
from slrhelpers.tables.influence import compute_influence, get_rank
from slrhelpers.tables.model_data import get_model_data

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import RegressionResults

_DISTANCES = [step / 10**power for power in range(12) for step in (1, 0.5)]


def plot_leverage(
    model: RegressionResults, *, label: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw standardised residuals against leverage, with contours of Cook's distance.

    A point has leverage when its predictor is unusual. If it also has a large residual, it moves
    the line, and Cook's distance says how much. Distances above 0.5 or 1 deserve a look. Where no
    point comes near those, the contours are drawn at smaller distances.

    Parameters
    ----------
    model : statsmodels OLS result
        From `fit`, or from statsmodels itself.
    label : str, optional
        The column that names the three most influential points. The default is a text column
        that differs in every row, or the row labels.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    See Also
    --------
    augment : Each row's fitted value, residual and influence.
    plot_diagnostics : One plot for each of the four assumptions.

    Examples
    --------
    >>> from slrhelpers import fit, load_movie_scores, plot_leverage
    >>> plot_leverage(fit("audience ~ critics", load_movie_scores()), label="film")
    <Axes: xlabel='Leverage', ylabel='Standardised residual (audience)'>
    """
    data, influence = get_model_data(model), compute_influence(model)
    hat, std_resid = influence["hat"], influence["std_resid"]
    names = get_row_names(data.rows, find_largest(influence["cooksd"], threshold=0), label)
    has_unit_leverage = hat == 1
    max_leverage = min(1.08 * hat[~has_unit_leverage].max(initial=1e-9), 0.999)
    max_residual = 1.2 * np.nanmax(np.abs(std_resid), initial=2)

    ax = prepare_axes(ax)
    draw_points(ax, hat, std_resid)
    draw_zero_line(ax)
    _draw_contours(ax, max_leverage, max_residual, get_rank(model))
    annotate_points(ax, hat, std_resid, names)
    ax.set(xlim=(0, max_leverage), ylim=(-max_residual, max_residual))
    ax.locator_params(axis="x", nbins=4)
    omission_note = (
        f" (not shown: {has_unit_leverage.sum():,} with leverage 1)"
        if has_unit_leverage.any()
        else ""
    )
    ax.set_xlabel("Leverage" + omission_note)
    ax.set_ylabel(format_label(f"Standardised residual ({data.response})"))
    add_legend(ax, title="Cook's distance")
    return ax


def _draw_contours(
    ax: Axes, max_leverage: float, max_residual: float, coefficient_count: int
) -> None:
    grid = np.linspace(max_leverage / 200, max_leverage, 200)
    curves = {
        distance: compute_cooks_contour(distance, grid, coefficient_count)
        for distance in _DISTANCES
    }
    visible = [distance for distance, curve in curves.items() if curve[-1] < 0.9 * max_residual]
    for distance, line_style in zip(visible, ["-", "--"], strict=False):
        ax.plot(grid, curves[distance], line_style, color=RED, linewidth=1.2, label=f"{distance:g}")
        ax.plot(grid, -curves[distance], line_style, color=RED, linewidth=1.2)
