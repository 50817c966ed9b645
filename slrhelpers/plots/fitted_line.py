"""The data with the fitted line, or with the group means."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogFormatter

from slrhelpers.errors import UserError
from slrhelpers.plots.points import draw_points, make_x_axis
from slrhelpers.plots.style import (
    GREY,
    INK,
    RED,
    TEXT_BACKGROUND,
    add_legend,
    format_label,
    prepare_axes,
)
from slrhelpers.tables.columns import get_column
from slrhelpers.tables.equations import format_number
from slrhelpers.tables.model_data import get_model_data
from slrhelpers.tables.prediction import Interval, predict

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import RegressionResults


def plot_fit(
    model: RegressionResults,
    *,
    residuals: bool = False,
    means: bool = False,
    slope: bool = False,
    interval: Interval = None,
    hue: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the points and the fitted line, or the group means for a categorical predictor.

    With a logarithm on both sides of the formula, the predictor gets a logarithmic axis.

    Parameters
    ----------
    model : statsmodels OLS result
        A model with one predictor.
    residuals : bool, default False
        Join each point to its fitted value.
    means : bool, default False
        Mark the point of means. For groups, mark the overall mean.
    slope : bool, default False
        Draw a triangle that shows the line's rise over a round step in the predictor.
    interval : {None, "confidence", "prediction", "both"}
        Show 95% intervals for the mean response, for a new case, or both.
    hue : str, optional
        A column of the data to colour the points by.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    See Also
    --------
    plot_residuals : The residuals against any column.
    predict : What the model expects at new values.
    equation : The fitted equation.

    Examples
    --------
    >>> from slrhelpers import fit, load_movie_scores, plot_fit
    >>> model = fit("audience ~ critics", load_movie_scores())
    >>> plot_fit(model, residuals=True)
    <Axes: xlabel='critics', ylabel='audience'>
    """
    data = get_model_data(model)
    if len(data.predictors) != 1:
        raise UserError(
            f"plot_fit draws a model with one predictor from its data, and this has "
            f"{len(data.predictors)}. Try plot_residuals or plot_diagnostics."
        )
    (predictor,) = data.predictors
    axis = make_x_axis(data.rows[predictor], data.is_categorical(predictor))
    x, y, fitted = axis.positions, model.model.endog, np.asarray(model.fittedvalues)
    # On a linear x axis, the straight line of a log-log model would appear curved.
    is_log_log = _is_log(data.response) and _is_log(model.model.exog_names[-1]) and x.min() > 0
    make_grid = np.geomspace if is_log_log else np.linspace
    grid = make_grid(x.min(), x.max(), 200) if axis.groups is None else np.array(axis.groups)
    curve = predict(model, grid, interval)
    if slope and (axis.groups is not None or not _is_straight(grid, curve["fitted"].to_numpy())):
        raise UserError("Only a straight line on plain axes has one slope. Leave out slope=True.")
    hue_column = None if hue is None else get_column(data.rows, hue)

    ax = prepare_axes(ax)
    line_colour = RED if hue is None else INK
    draw_points(ax, x, y, hue_column)
    if axis.groups is None:
        _draw_line(ax, grid, curve, line_colour)
    else:
        _draw_group_means(ax, curve, line_colour)
    if residuals:
        width = np.interp(len(x), [50, 2_000], [0.9, 0.2])
        ax.vlines(x, fitted, y, color=GREY, linewidth=width, alpha=0.7, zorder=1, label="Residual")
    if means:
        mean_x = np.exp(np.log(x).mean()) if is_log_log else x.mean()
        _draw_means(ax, mean_x if axis.groups is None else None, y.mean())
    if slope:
        _draw_slope(ax, grid, curve["fitted"].to_numpy(), x.mean())
    axis.apply(ax)
    if is_log_log:
        ax.set_xscale("log")
        ax.set_xlabel(f"{ax.get_xlabel()} (log scale)")
        ax.xaxis.set_major_formatter("{x:.12g}")
        ax.xaxis.set_minor_formatter(LogFormatter(minor_thresholds=(1, 0.4)))
    ax.set_ylabel(format_label(data.response))
    add_legend(ax, title=hue, inside=hue is None and axis.groups is None)
    return ax


def _is_log(term: str) -> bool:
    return re.match(r"(np\.)?log(10|2)?\(.*\)$", term) is not None


def _is_straight(grid: np.ndarray, fitted: np.ndarray) -> bool:
    straight = np.interp(grid, grid[[0, -1]], fitted[[0, -1]])
    return np.allclose(fitted, straight, rtol=1e-9, atol=1e-6 * np.ptp(fitted))


def _draw_line(ax: Axes, grid: np.ndarray, curve: pd.DataFrame, colour: str) -> None:
    ax.plot(grid, curve["fitted"], color=colour, linewidth=2.2, zorder=3)
    if "conf_low" in curve:
        band = ax.fill_between(grid, curve["conf_low"], curve["conf_high"], zorder=2.5)
        band.set(facecolor=(colour, 0.28), linewidth=0, label="95% confidence interval")
    if "pred_low" in curve:
        band = ax.fill_between(grid, curve["pred_low"], curve["pred_high"], zorder=0.9)
        band.set(facecolor=(colour, 0.09), linewidth=0, label="95% prediction interval")


def _draw_group_means(ax: Axes, curve: pd.DataFrame, colour: str) -> None:
    centres = np.arange(len(curve))
    left, right = centres - 0.32, centres + 0.32
    ax.hlines(curve["fitted"], left, right, colour, linewidth=2.6, zorder=3, label="Group mean")
    for prefix, name, alpha in [("conf", "confidence", 0.28), ("pred", "prediction", 0.09)]:
        if f"{prefix}_low" in curve:
            low, high = curve[f"{prefix}_low"], curve[f"{prefix}_high"]
            label = f"95% {name} interval"
            ax.use_sticky_edges = False
            ax.bar(centres, high - low, 0.64, low, color=(colour, alpha), linewidth=0, label=label)


def _draw_means(ax: Axes, mean_x: float | None, mean_y: float) -> None:
    mean_line = ax.axhline(mean_y, color=INK, linewidth=0.9, linestyle=":")
    if mean_x is None:
        mean_line.set_label("Overall mean")
        return
    ax.axvline(mean_x, color=INK, linewidth=0.9, linestyle=":")
    label = f"Point of means ({format_number(mean_x, 3)}, {format_number(mean_y, 3)})"
    ax.plot(mean_x, mean_y, "D", color=INK, markersize=9, mec="white", zorder=4, label=label)


def _draw_slope(ax: Axes, grid: np.ndarray, fitted: np.ndarray, mean_x: float) -> None:
    span = grid[-1] - grid[0]
    magnitude = 10 ** np.floor(np.log10(span / 3.5))
    run = max(step * magnitude for step in (1, 2, 5) if step * magnitude <= span / 3.49)
    # Start at a round number on the longer side of the mean, clear of the point of means.
    farther_end = max(grid[0], grid[-1], key=lambda end: abs(end - mean_x))
    left = np.round((farther_end + mean_x - run) / run) * run / 2
    start, end = np.interp([left, left + run], grid, fitted)
    ax.plot([left, left + run, left + run], [start, start, end], color=INK, lw=1.5, zorder=3.5)
    rise = end - start
    is_rising = rise >= 0
    run_text = f"+{format_number(run, 3)}"
    rise_text = f"{'+' if is_rising else '−'}{format_number(abs(rise), 3)}"
    annotate = partial(ax.annotate, textcoords="offset points", color=INK, bbox=TEXT_BACKGROUND)
    run_offset, run_alignment = ((0, -5), "top") if is_rising else ((0, 5), "bottom")
    annotate(run_text, (left + run / 2, start), run_offset, ha="center", va=run_alignment)
    annotate(rise_text, (left + run, start + rise / 2), (6, 0), ha="left", va="center")
