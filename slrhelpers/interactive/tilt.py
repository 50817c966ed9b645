"""Tilt a line from the mean to the least squares line, and watch TSS become RSS."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from slrhelpers.interactive.explorer import Explorer
from slrhelpers.interactive.scatter import ScatterData, draw_bars, format_sum_of_squares
from slrhelpers.plots.style import BLUE, GREEN, GREY, INK, RED


def tilt_the_line(model: Any) -> Explorer:
    """Tilt a flat line at the mean until it is the fitted line, and watch R squared appear.

    Parameters
    ----------
    model : statsmodels result
        A fitted line.

    Returns
    -------
    Explorer
        Its setting is `tilt`, from 0 for the mean to 100 for the least squares line.

    See Also
    --------
    move_the_line : Move both ends of the line freely.

    Examples
    --------
    >>> from slrhelpers import fit, load_movie_scores
    >>> explorer = tilt_the_line(fit("audience ~ critics", load_movie_scores()))
    >>> explorer.figure(tilt=100).get_suptitle()
    'The squared misses add up to 22,638, which is 61.1% less than TSS.'
    """
    points = ScatterData.from_model(model)
    return Explorer(
        "tilt",
        "Each point's miss from a line through the means. Bars show TSS, and how much of it the "
        "line leaves and removes.",
        points.get_script_inputs(),
        partial(_draw, points, tilt=100),
    )


def _draw(points: ScatterData, figure: Figure, tilt: float) -> str:
    mean, slope = points.y.mean(), tilt / 100 * points.slope
    predicted = mean + slope * (points.x - points.x.mean())
    tss, rss = np.sum((points.y - mean) ** 2), np.sum((points.y - predicted) ** 2)

    ax, bar_ax = figure.subplots(1, 2, width_ratios=[2, 1])
    points.set_up_axes(ax, 0.1, 0.1)
    ax.vlines(points.x, predicted, points.y, color=RED, linewidth=0.8)
    ax.axhline(mean, color=GREY, linestyle="--")
    ax.axline((points.x.mean(), mean), slope=slope, color=INK)
    ax.scatter(points.x, points.y, color=BLUE, s=16, zorder=3)
    bars = [("TSS", tss, GREY), ("left over", rss, RED), ("removed", tss - rss, GREEN)]
    draw_bars(bar_ax, "sum of squares", tss, bars)
    return (
        f"The squared misses add up to {format_sum_of_squares(rss)}, "
        f"which is {1 - rss / tss:.1%} less than TSS."
    )
