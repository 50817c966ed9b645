"""Guess a scatter plot's correlation."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from slrhelpers.interactive.explorer import Explorer
from slrhelpers.interactive.scatter import ScatterData
from slrhelpers.plots.style import BLUE


def guess_the_correlation(model: Any = None) -> Explorer:
    """Guess the correlation of one simulated scatter plot after another, and keep the score.

    Parameters
    ----------
    model : statsmodels result, optional
        A fitted line, whose points are then the first plot.

    Returns
    -------
    Explorer

    See Also
    --------
    tilt_the_line : Where the square of the correlation comes from.

    Examples
    --------
    >>> guess_the_correlation().figure().get_suptitle()
    'What is the correlation?'
    """
    if model is None:
        x, noise = np.random.default_rng(2).normal(size=(2, 60)).round(2)
        points = ScatterData(x, noise - x, "x (simulated)", "y (simulated)")
    else:
        points = ScatterData.from_model(model)
    description = "A scatter plot whose correlation you are asked to guess."
    return Explorer("correlation", description, points.get_script_inputs(), partial(_draw, points))


def _draw(points: ScatterData, figure: Figure) -> str:
    ax = figure.subplots()
    points.set_up_axes(ax, 0.08, 0.08)
    ax.set_box_aspect(1)
    ax.scatter(points.x, points.y, color=BLUE, s=18)
    return "What is the correlation?"
