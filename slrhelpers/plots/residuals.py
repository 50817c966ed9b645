"""Residuals against the predictor, the fitted values, a group or time."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from slrhelpers.plots.points import XAxis, draw_points, make_x_axis
from slrhelpers.plots.style import INK, RED, add_legend, draw_zero_line, format_label, prepare_axes
from slrhelpers.tables.columns import get_column
from slrhelpers.tables.model_data import ModelData, get_model_data

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import RegressionResults


def plot_residuals(
    model: RegressionResults,
    against: str | None = None,
    *,
    hue: str | None = None,
    connect: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw the residuals. If the model suits the data, they form an even band around zero.

    Parameters
    ----------
    model : statsmodels OLS result
        From `fit`, or from statsmodels itself.
    against : str, optional
        What goes on the x axis: ``"fitted"``, or any column of the data. A text column gives one
        strip of points for each group, with a bar at its mean. The default is the predictor, or
        the fitted values if there are several predictors.
    hue : str, optional
        A column of the data to colour the points by.
    connect : bool, default False
        Join the points from left to right, within each colour, to show runs over time.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    See Also
    --------
    plot_diagnostics : One plot for each of the four assumptions.
    plot_lineup : The residual plot, hidden among simulated ones.
    augment : Each row's fitted value, residual and influence.

    Examples
    --------
    >>> from slrhelpers import fit, load_birthrate, plot_residuals
    >>> model = fit("birthrate ~ percapitaincome", load_birthrate())
    >>> plot_residuals(model, "Year", hue="State", connect=True)
    <Axes: xlabel='Year', ylabel='Residual (birthrate)'>
    """
    data = get_model_data(model)
    axis = make_residual_axis(model, data, against)
    hue_column = None if hue is None else get_column(data.rows, hue)
    residuals = np.asarray(model.resid)

    ax = prepare_axes(ax)
    draw_residuals(ax, axis, residuals, hue_column, connect)
    ax.set_ylabel(format_residual_label(data))
    if axis.groups is not None:
        draw_group_means(ax, axis, residuals, RED if hue is None else INK)
    if hue is not None:
        add_legend(ax, title=hue)
    return ax


def make_residual_axis(
    model: RegressionResults, data: ModelData, against: str | None = None
) -> XAxis:
    if against is None and len(data.predictors) == 1:
        against = data.predictors[0]
    elif against is None or (isinstance(against, str) and against == "fitted"):
        return XAxis(f"Fitted {data.response}", np.asarray(model.fittedvalues))
    column = get_column(data.rows, against)
    return make_x_axis(column, against in data.predictors and data.is_categorical(against))


def format_residual_label(data: ModelData) -> str:
    return format_label(f"Residual ({data.response})")


def draw_residuals(
    ax: Axes,
    axis: XAxis,
    residuals: np.ndarray,
    hue: pd.Series | None = None,
    connect: bool = False,
) -> None:
    draw_points(ax, axis.positions, residuals, hue, connect)
    draw_zero_line(ax)
    axis.apply(ax)
    # The limits are symmetric about zero, so that skew is visible. Unlike set_ylim, data limits
    # still expand to fit the other plots on a shared axis.
    max_residual = np.abs(residuals).max() * 1.03
    ax.update_datalim([(0, -max_residual), (0, max_residual)], updatex=False)
    ax.autoscale_view()


def draw_group_means(ax: Axes, axis: XAxis, values: np.ndarray, colour: str) -> None:
    means = pd.Series(values).groupby(axis.positions.round()).mean()
    ax.hlines(means, means.index - 0.32, means.index + 0.32, colour, linewidth=2.2, zorder=3)
