"""Plots that compare the residuals with a normal distribution."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from scipy.stats import norm

from slrhelpers.plots.residuals import format_residual_label
from slrhelpers.plots.style import BLUE, RED, add_legend, get_point_style, prepare_axes
from slrhelpers.tables.diagnostics import NormalQuantiles, compute_normal_quantiles
from slrhelpers.tables.model_data import get_model_data

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import RegressionResults


def plot_residual_histogram(model: RegressionResults, *, ax: Axes | None = None) -> Axes:
    """Draw a histogram of the residuals, under the normal curve that the model assumes.

    Parameters
    ----------
    model : statsmodels OLS result
        From `fit`, or from statsmodels itself.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    See Also
    --------
    plot_qq : A normal QQ plot of the residuals.
    plot_diagnostics : One plot for each of the four assumptions.

    Examples
    --------
    >>> from slrhelpers import fit, load_movie_scores, plot_residual_histogram
    >>> plot_residual_histogram(fit("audience ~ critics", load_movie_scores()))
    <Axes: xlabel='Residual (audience)', ylabel='Count'>
    """
    data, residuals = get_model_data(model), np.asarray(model.resid)
    bins = int(np.clip(2.5 * len(residuals) ** (1 / 3), 5, 60))
    edges = np.histogram_bin_edges(residuals, bins)

    ax = prepare_axes(ax)
    ax.hist(residuals, list(edges), facecolor=(BLUE, 0.65), edgecolor="white")
    sigma = np.sqrt(model.scale)
    if sigma > 0:
        max_residual = max(np.abs(residuals).max(), 3 * sigma)
        grid = np.linspace(-max_residual, max_residual, 401)
        expected_counts = len(residuals) * (edges[1] - edges[0]) * norm.pdf(grid, scale=sigma)
        ax.plot(grid, expected_counts, color=RED, linewidth=2, label="Normal curve")
    ax.margins(y=0.22)  # space for the legend, even in a small plot
    ax.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
    ax.locator_params(axis="y", integer=True, steps=[1, 2, 5, 10])
    ax.set(xlabel=format_residual_label(data), ylabel="Count")
    add_legend(ax, inside=True)
    return ax


def plot_qq(model: RegressionResults, *, ax: Axes | None = None) -> Axes:
    """Draw a normal QQ plot of the residuals. Normal residuals lie close to the line.

    The line passes through the first and third quartiles, as in R. The band is a pointwise 95%
    envelope, so even with normal errors a few points may stray outside it.

    Parameters
    ----------
    model : statsmodels OLS result
        From `fit`, or from statsmodels itself.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    See Also
    --------
    plot_residual_histogram : A histogram of the residuals.
    plot_diagnostics : One plot for each of the four assumptions.

    Examples
    --------
    >>> from slrhelpers import fit, load_movie_scores, plot_qq
    >>> plot_qq(fit("audience ~ critics", load_movie_scores()))
    <Axes: xlabel='Normal quantile', ylabel='Residual (audience)'>
    """
    data, residuals = get_model_data(model), np.asarray(model.resid)
    ax = prepare_axes(ax)
    draw_qq(ax, compute_normal_quantiles(residuals), residuals)
    ax.set_ylabel(format_residual_label(data))
    return ax


def draw_qq(ax: Axes, quantiles: NormalQuantiles, residuals: np.ndarray) -> None:
    # The tails matter most and are always sparse, so the points never get very small or faint.
    style = get_point_style(len(residuals))
    style.update(s=max(style["s"], 16), alpha=max(style["alpha"], 0.65))
    ax.scatter(quantiles.theoretical, residuals, color=BLUE, **style)
    z, low, high = quantiles.envelope.to_numpy().T
    ends = z[[0, -1]]
    ax.plot(ends, quantiles.intercept + quantiles.slope * ends, color=RED, lw=1.6, zorder=3)
    ax.fill_between(z, low, high, color=RED, alpha=0.18, linewidth=0, zorder=0.9)
    ax.set_xlabel("Normal quantile")
