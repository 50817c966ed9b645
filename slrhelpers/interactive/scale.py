"""Change an axis to a log scale, and watch the residuals."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from slrhelpers.errors import UserError
from slrhelpers.interactive.explorer import Explorer
from slrhelpers.interactive.scatter import ScatterData
from slrhelpers.plots.style import BLUE, INK, format_label


def change_the_scale(model: Any) -> Explorer:
    """Slide either axis from its own scale to a logarithmic one, and watch the residuals.

    Parameters
    ----------
    model : statsmodels result
        A line fitted without logarithms. Only a variable that is always above 0 can be moved.

    Returns
    -------
    Explorer
        Its settings are `log_x` and `log_y`, each True or False.

    See Also
    --------
    slrhelpers.fit : Fit the scale that you chose, as in ``log(y) ~ log(x)``.

    Examples
    --------
    >>> from slrhelpers import fit, load_countries
    >>> explorer = change_the_scale(fit("life_expectancy ~ income", load_countries()))
    >>> explorer.figure(log_x=True).get_suptitle()
    'The line has intercept 4.961 and slope 7.2.'
    """
    points = ScatterData.from_model(model)
    if not (points.x.min() > 0 or points.y.min() > 0):
        raise UserError(
            f"Both {points.x_name} and {points.y_name} have values of 0 or less, which have no "
            "logarithm. Use a model in which at least one variable is always above 0."
        )
    description = "A scatter plot with its least squares line, beside a plot of its residuals."
    return Explorer("scale", description, points.get_script_inputs(), partial(_draw, points))


def _apply_scale(values: np.ndarray, name: str, log: bool) -> tuple[np.ndarray, str]:
    if log and values.min() <= 0:
        raise UserError(f"{name} has values of 0 or less, which have no logarithm. Leave it plain.")
    return (np.log(values), f"log({name})") if log else (values, name)


def _draw(points: ScatterData, figure: Figure, log_x: bool = False, log_y: bool = False) -> str:
    x, x_name = _apply_scale(points.x, points.x_name, log_x)
    y, y_name = _apply_scale(points.y, points.y_name, log_y)
    scaled = ScatterData(x, y, x_name, y_name)
    data, residuals = figure.subplots(1, 2)
    scaled.set_up_axes(data, 0.05, 0.05)
    data.scatter(x, y, color=BLUE, s=16)
    data.axline((x.mean(), y.mean()), slope=scaled.slope, color=INK)
    residuals.scatter(x, scaled.residuals, color=BLUE, s=16)
    residuals.axhline(0, color=INK, linestyle="--")
    residuals.set(xlabel=format_label(x_name), ylabel="residual")
    return f"The line has intercept {scaled.predict(0):.4g} and slope {scaled.slope:.3g}."
