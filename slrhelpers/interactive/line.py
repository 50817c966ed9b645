"""Move a line and watch its squared residuals."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from slrhelpers.interactive.explorer import Explorer
from slrhelpers.interactive.scatter import ScatterData, draw_bars, format_sum_of_squares
from slrhelpers.plots.style import BLUE, GREY, INK, RED

PANEL_ASPECT = 0.72


def move_the_line(model: Any) -> Explorer:
    """Drag a line by two handles, and watch the squared residuals and their sum.

    Parameters
    ----------
    model : statsmodels result
        A fitted line. The squares are easiest to see with a dozen points or so.

    Returns
    -------
    Explorer
        Its settings are `height`, the line's value at the predictor's mean, and `slope`.

    See Also
    --------
    tilt_the_line : The same misses, as a share of TSS.

    Examples
    --------
    >>> from slrhelpers import fit, load_movie_scores
    >>> explorer = move_the_line(fit("audience ~ critics", load_movie_scores()))
    >>> explorer.figure(height=60, slope=0).get_suptitle()
    'Your line has intercept 60 and slope 0. Its RSS is 60,336.'
    """
    points = ScatterData.from_model(model)
    height = np.quantile(points.y, 0.35)
    return Explorer(
        "line",
        "A line through a scatter plot, with a square on each residual. Two bars compare its RSS "
        "with the best line's.",
        points.get_script_inputs() | {"height": height},
        partial(_draw, points, height=height, slope=0),
    )


def _draw(points: ScatterData, figure: Figure, height: float, slope: float) -> str:
    intercept = height - slope * points.x.mean()
    predicted = intercept + slope * points.x
    residuals = points.y - predicted
    rss = np.sum(residuals**2)

    ax, bar_ax = figure.subplots(1, 2, width_ratios=[3, 1])
    points.set_up_axes(ax, 0.2, 0.2)
    ax.set_box_aspect(PANEL_ASPECT)
    # The axes have different units, so a square on the screen isn't one in the data.
    widths = np.abs(residuals) * PANEL_ASPECT * np.ptp(points.x) / np.ptp(points.y)
    far_edges = points.x + np.where(points.x < points.x.mean(), widths, -widths)
    corners = [
        [points.x, points.x, far_edges, far_edges],
        [predicted, points.y, points.y, predicted],
    ]
    ax.add_collection(PolyCollection(list(np.transpose(corners)), color=RED, alpha=0.2))
    ax.vlines(points.x, predicted, points.y, color=RED)
    ax.axline((points.x.mean(), height), slope=slope, color=INK)
    ax.scatter(points.x, points.y, color=BLUE, zorder=3)

    bars = [("yours", rss, RED), ("best", np.sum(points.residuals**2), GREY)]
    draw_bars(bar_ax, "RSS", max(1.5 * len(points.y) * points.y.var(), rss), bars)
    return (
        f"Your line has intercept {intercept:.4g} and slope {slope:.4g}. "
        f"Its RSS is {format_sum_of_squares(rss)}."
    )
