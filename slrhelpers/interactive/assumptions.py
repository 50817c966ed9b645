"""Name the assumption that fails in simulated residuals."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from slrhelpers.datasets import simulate
from slrhelpers.interactive.explorer import Explorer
from slrhelpers.interactive.scatter import ScatterData
from slrhelpers.plots.style import BLUE, INK

POINT_COUNT = 120


def name_the_assumption() -> Explorer:
    """Say which assumption fails in one simulated data set after another, and keep the score.

    Returns
    -------
    Explorer

    See Also
    --------
    slrhelpers.plot_diagnostics : The same checks, for your own model.

    Examples
    --------
    >>> name_the_assumption().figure().get_suptitle()
    'Which assumption fails in these simulated residuals?'
    """
    x, y = simulate("fanning", POINT_COUNT, seed=3).round(2).to_numpy().T
    quantiles = stats.norm.ppf((np.arange(POINT_COUNT) + 0.5) / POINT_COUNT).round(3)
    return Explorer(
        "assumptions",
        "Three plots of the same residuals: against x, in time order, and as a normal QQ plot.",
        {"first": {"x": x, "y": y, "failure": "Constant variance"}, "quantiles": quantiles},
        partial(_draw, ScatterData(x, y, "x", "y"), quantiles),
    )


def _draw(points: ScatterData, quantiles: np.ndarray, figure: Figure) -> str:
    residuals = points.residuals / points.residuals.std(ddof=2)
    axes = figure.subplots(1, 3, sharey=True)
    against_x, in_order, qq = axes
    against_x.plot(points.x, residuals, ".", color=BLUE)
    against_x.set(title="Against x", xlabel="x", ylabel="residual", yticks=[0])
    in_order.plot(residuals, ".-", color=BLUE, linewidth=0.5)
    in_order.set(title="In time order", xlabel="time")
    qq.plot(quantiles, np.sort(residuals), ".", color=BLUE)
    qq.set(title="QQ plot", xlabel="normal quantile")
    for ax in axes:
        ax.axline((0, 0), slope=1 if ax is qq else 0, color=INK, linestyle="--")
        ax.set_xticks([])
    return "Which assumption fails in these simulated residuals?"
