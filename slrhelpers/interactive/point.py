"""Move a point and watch the fit."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import linregress

from slrhelpers.interactive.explorer import Explorer
from slrhelpers.interactive.scatter import ScatterData, pad_range
from slrhelpers.plots.style import BLUE, RED


def move_a_point(model: Any) -> Explorer:
    """Add one point to the data, drag it or any other, and watch the line and R squared.

    Parameters
    ----------
    model : statsmodels result
        A fitted line. The fewer its points, the harder each one pulls.

    Returns
    -------
    Explorer
        Its settings are `x` and `y`, the position of the extra point.

    See Also
    --------
    slrhelpers.plot_leverage : Which of the real points pull hardest.

    Examples
    --------
    >>> from slrhelpers import fit, load_movie_scores
    >>> explorer = move_a_point(fit("audience ~ critics", load_movie_scores()))
    >>> explorer.figure(x=0, y=100).get_suptitle()
    'The extra point takes the slope from 0.519 to 0.489, and R² from 0.61 to 0.54.'
    """
    points = ScatterData.from_model(model)
    x = pad_range(points.x, 0.5)[1]
    y = points.y.min() if points.slope > 0 else points.y.max()
    return Explorer(
        "point",
        "A scatter plot with one extra point, and the least squares line with it and without it.",
        points.get_script_inputs() | {"extraPoint": [x, y]},
        partial(_draw, points, x=x, y=y),
    )


def _draw(points: ScatterData, figure: Figure, x: float, y: float) -> str:
    before = linregress(points.x, points.y)
    after = linregress(np.append(points.x, x), np.append(points.y, y))

    ax = figure.subplots()
    points.set_up_axes(ax, 0.9, 0.9)
    ends = np.array(ax.get_xlim())
    ax.scatter(points.x, points.y, color=BLUE)
    ax.scatter(x, y, color=RED, marker="D", s=80, zorder=3, label="the extra point")
    ax.plot(ends, before.intercept + before.slope * ends, "--", color=BLUE, label="line without it")
    ax.plot(ends, after.intercept + after.slope * ends, color=RED, label="line with it")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return (
        f"The extra point takes the slope from {before.slope:.3g} to {after.slope:.3g}, "
        f"and R² from {before.rvalue**2:.2f} to {after.rvalue**2:.2f}."
    )
