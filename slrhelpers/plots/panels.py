"""Figures of several plots: the four assumptions, and the lineup."""

from __future__ import annotations

import math
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from slrhelpers.errors import UserError
from slrhelpers.plots.callouts import annotate_points
from slrhelpers.plots.normality import draw_qq
from slrhelpers.plots.points import XAxis, draw_points
from slrhelpers.plots.residuals import (
    draw_group_means,
    draw_residuals,
    format_residual_label,
    make_residual_axis,
)
from slrhelpers.plots.style import GREY, RED, create_figure, format_label, prepare_axes
from slrhelpers.tables.diagnostics import (
    compute_normal_quantiles,
    compute_trend,
    find_largest,
    get_row_names,
    simulate_lineup,
)
from slrhelpers.tables.influence import compute_influence
from slrhelpers.tables.model_data import get_model_data

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import RegressionResults

MAX_PANELS = 25


def plot_diagnostics(
    model: RegressionResults, *, label: str | None = None, order: str | None = None
) -> Figure:
    """Draw one plot for each of the four assumptions, with what to look for in it.

    Parameters
    ----------
    model : statsmodels OLS result
        From `fit`, or from statsmodels itself.
    label : str, optional
        The column that names notable points: up to three, with standardised residuals beyond 2.
        The default is a text column that differs in every row, or the row labels.
    order : str, optional
        The column to check independence against: a time, or a group. The default is the order of
        the rows, which means something only if they are in the order of collection.

    Returns
    -------
    matplotlib.figure.Figure
        Its axes are for linearity, constant variance, normality and independence, in that order.

    See Also
    --------
    plot_residuals : The residuals against any column.
    plot_qq : A normal QQ plot of the residuals.
    plot_leverage : Which rows pull hardest on the fit.
    plot_lineup : The residual plot, hidden among simulated ones.

    Examples
    --------
    >>> from slrhelpers import fit, load_movie_scores, plot_diagnostics
    >>> figure = plot_diagnostics(fit("audience ~ critics", load_movie_scores()), label="film")
    >>> [ax.get_title(loc="left") for ax in figure.axes]
    ['Linearity', 'Constant variance', 'Normality', 'Independence']
    """
    data, influence = get_model_data(model), compute_influence(model)
    residuals, sizes = influence["resid"], np.abs(influence["std_resid"])
    names = get_row_names(data.rows, find_largest(sizes, threshold=2), label)
    quantiles = compute_normal_quantiles(residuals)
    axis = make_residual_axis(model, data)
    if order is None:
        order_axis = XAxis("Row order", np.arange(1.0, len(residuals) + 1))
    else:
        order_axis = make_residual_axis(model, data, order)

    figure = create_figure(10, 7.6)
    linearity, variance, normality, independence = map(prepare_axes, figure.subplots(2, 2).flat)

    draw_residuals(linearity, axis, residuals)
    _draw_trend(linearity, axis, residuals)
    annotate_points(linearity, axis.positions, residuals, names)
    advice = "Look for a flat trend along zero, with no curve."
    if axis.groups is not None:
        advice = "With groups, there is no line to check."
    _set_heading(linearity, "Linearity", advice)

    draw_points(variance, axis.positions, sizes)
    _draw_trend(variance, axis, sizes)
    axis.apply(variance)
    variance.set_ylabel("Size of standardised residual")
    _set_heading(variance, "Constant variance", "Look for a level trend, with no rise or fall.")

    draw_qq(normality, quantiles, residuals)
    annotate_points(normality, quantiles.theoretical, residuals, names)
    _set_heading(normality, "Normality", "Look for points on the line, most in the band.")

    is_series = len(residuals) <= 300 and len(set(order_axis.positions)) == len(residuals)
    connect = order is not None and order_axis.groups is None and is_series
    draw_residuals(independence, order_axis, residuals, connect=connect)
    _draw_trend(independence, order_axis, residuals)
    advice = "Look for no runs or drift from left to right."
    if order_axis.groups is not None:
        advice = "Look for each group to centre on zero."
    _set_heading(independence, "Independence", advice)

    for ax in (linearity, normality, independence):
        ax.set_ylabel(format_residual_label(data))
    for ax in figure.axes:
        ax.ticklabel_format(axis="y", scilimits=(-9, 12))  # An offset would overlap the advice.
        for locator in (ax.xaxis.get_major_locator(), ax.yaxis.get_major_locator()):
            if isinstance(locator, MaxNLocator):
                locator.set_params(nbins=6, steps=[1, 2, 5, 10])  # Ticks are slow to draw.
    _adjust_spacing(figure)
    return figure


def plot_lineup(
    model: RegressionResults, *, panels: int = 9, seed: int = 0, reveal: bool = False
) -> Figure:
    """Hide the real residual plot among plots simulated from the model.

    The simulated plots meet every assumption, so they show what chance alone looks like. If you
    can pick out the real one, its pattern is probably more than chance.

    Parameters
    ----------
    model : statsmodels OLS result
        From `fit`, or from statsmodels itself.
    panels : int, default 9
        How many plots to draw, from 2 to 25. A blind guess is right once in this many tries.
    seed : int, default 0
        The same seed gives the same lineup. Change it for a new one.
    reveal : bool, default False
        Mark the real plot.

    Returns
    -------
    matplotlib.figure.Figure

    See Also
    --------
    plot_residuals : The residuals against any column.
    plot_diagnostics : One plot for each of the four assumptions.

    Examples
    --------
    >>> from slrhelpers import fit, plot_lineup, simulate
    >>> len(plot_lineup(fit("y ~ x", simulate("fanning")), panels=6).axes)
    6
    """
    if not (isinstance(panels, Integral) and 2 <= panels <= MAX_PANELS):
        raise UserError(f"panels is {panels!r}. Give a whole number from 2 to {MAX_PANELS}.")
    data = get_model_data(model)
    axis = make_residual_axis(model, data)
    residuals, real_index = simulate_lineup(model, panels, seed)

    column_count = math.ceil(math.sqrt(panels))
    row_count = math.ceil(panels / column_count)
    figure = create_figure(
        min(3 * column_count + 0.5, 11), min(2.1 * row_count + 0.9, 9.5), "constrained"
    )
    for index, values in enumerate(residuals):
        first_ax = figure.axes[0] if index else None
        ax = prepare_axes(
            figure.add_subplot(row_count, column_count, index + 1, sharex=first_ax, sharey=first_ax)
        )
        draw_residuals(ax, axis, values)
        ax.set_xlabel("")
        ax.set_title(str(index + 1), loc="left", fontweight="bold", fontsize="medium")
        ax.tick_params(
            labelbottom=index + column_count >= panels, labelleft=index % column_count == 0
        )
    figure.supxlabel(format_label(axis.name), fontsize="medium")
    figure.supylabel(format_residual_label(data), fontsize="medium")
    if reveal:
        figure.axes[real_index].set_facecolor((RED, 0.12))
        figure.suptitle(
            f"Plot {real_index + 1} shows the real residuals. The others are simulated."
        )
    else:
        figure.suptitle("Which plot shows the real residuals? The others are simulated.")
    return figure


def _draw_trend(ax: Axes, axis: XAxis, values: np.ndarray) -> None:
    if axis.groups is None:
        ax.plot(*compute_trend(axis.positions, values), color=RED, linewidth=2, zorder=3)
    else:
        draw_group_means(ax, axis, values, RED)


def _adjust_spacing(figure: Figure) -> None:
    """Set the margins of a 2 by 2 `figure` to fit its labels. A layout engine is twice as slow."""
    width, height = figure.bbox.size
    padding, heading_height = figure.dpi * 0.08, figure.dpi * 0.52
    axes: list[Any] = figure.axes
    left = padding + max(ax.bbox.x0 - ax.yaxis.get_tightbbox().x0 for ax in axes)
    label_heights = [ax.bbox.y0 - ax.xaxis.get_tightbbox().y0 for ax in axes]
    row_spacing, bottom_margin = (
        padding + max(label_heights[:2]) + heading_height,
        padding + max(label_heights[2:]),
    )
    figure.subplots_adjust(
        left=left / width,
        right=1 - 2 * padding / width,
        bottom=bottom_margin / height,
        top=1 - heading_height / height,
        wspace=(left + 2 * padding) / (width / 2 - left - 2 * padding),
        hspace=2 * row_spacing / (height - heading_height - row_spacing - bottom_margin),
    )


def _set_heading(ax: Axes, assumption: str, advice: str) -> None:
    ax.set_title(assumption, loc="left", fontweight="bold", y=1, pad=22)
    ax.annotate(
        advice,
        (0, 1),
        (0, 7),
        xycoords="axes fraction",
        textcoords="offset points",
        color=GREY,
        fontsize=9.5,
        in_layout=False,  # The title's padding already includes its height.
    )
