"""Select the cases that are extreme in x, and see regression to the mean."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from slrhelpers.errors import UserError
from slrhelpers.interactive.explorer import Explorer
from slrhelpers.interactive.scatter import ScatterData
from slrhelpers.plots.style import BLUE, GREY, INK, RED, format_label


def select_the_extremes(model: Any) -> Explorer:
    """Drag a cut-off along the predictor, and see how extreme the cases beyond it are in y.

    Parameters
    ----------
    model : statsmodels result
        A fitted line.

    Returns
    -------
    Explorer
        Its setting is `cutoff`, a value of the predictor. The cases on the side of it that is
        away from the mean are selected.

    See Also
    --------
    guess_the_correlation : The number that sets how far the response falls back.

    Examples
    --------
    >>> from slrhelpers import fit, load_movie_scores
    >>> explorer = select_the_extremes(fit("audience ~ critics", load_movie_scores()))
    >>> explorer.figure(cutoff=90).get_suptitle()
    'The 36 red cases have a mean z-score of 1.15 in critics, and 0.92 in audience.'
    """
    points = ScatterData.from_model(model)
    cutoff = np.quantile(points.x, 0.8)
    inputs = {"cutoff": cutoff, "sdX": points.x.std(ddof=1), "sdY": points.y.std(ddof=1)}
    return Explorer(
        "extremes",
        "A scatter plot in which the cases beyond a cut-off in the predictor are red. Two bars "
        "compare their mean z-scores in the predictor and in the response.",
        points.get_script_inputs() | inputs,
        partial(_draw, points, cutoff=cutoff),
    )


def _draw(points: ScatterData, figure: Figure, cutoff: float) -> str:
    x, y = points.x, points.y
    if not x.min() <= cutoff <= x.max():
        raise UserError(f"cutoff must be between {x.min():g} and {x.max():g}; got {cutoff:g}.")
    is_selected = x >= cutoff if cutoff >= x.mean() else x <= cutoff
    z_x, z_y = (
        (values[is_selected].mean() - values.mean()) / values.std(ddof=1) for values in (x, y)
    )

    ax, bar_ax = figure.subplots(1, 2, width_ratios=[2, 1])
    points.set_up_axes(ax, 0.06, 0.12)
    centre = (x.mean(), y.mean())
    equally_extreme_slope = np.copysign(y.std() / x.std(), points.slope)
    ax.axline(centre, slope=points.slope, color=INK, label="least squares line")
    ax.axline(
        centre,
        slope=equally_extreme_slope,
        color=GREY,
        linestyle="--",
        label="as extreme in y as in x",
    )
    ax.axvline(cutoff, color=RED, linewidth=1)
    ax.scatter(x, y, color=np.where(is_selected, RED, BLUE).tolist(), s=16, zorder=3)
    bar_ax.bar(["predictor", "response"], [z_x, z_y], color=RED)
    bar_ax.set_ylabel("mean z-score of the red cases")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return (
        f"The {is_selected.sum()} red cases have a mean z-score of {z_x:.2f} in "
        f"{format_label(points.x_name)}, and {z_y:.2f} in {format_label(points.y_name)}."
    )
