"""Draw new samples, and watch their slopes and confidence intervals."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy import stats

from slrhelpers.datasets.patterns import create_generator
from slrhelpers.interactive.explorer import Explorer
from slrhelpers.interactive.scatter import ScatterData, pad_range
from slrhelpers.plots.style import BLUE, GREY, INK, RED

SAMPLE_SIZES = range(10, 301, 10)


def draw_samples(model: Any, seed: int = 0, intervals: bool = False) -> Explorer:
    """Treat a fitted model as the truth, simulate samples from it, and watch their slopes.

    Parameters
    ----------
    model : statsmodels result
        A fitted line. Every sample spreads its predictor values as the model's data does.
    seed : int, default 0
        The same seed gives the same samples.
    intervals : bool, default False
        Start with each sample's 95% confidence interval showing, in place of the histogram.

    Returns
    -------
    Explorer
        Its settings are `samples` (how many), `size` (the points in each), `sigma` and `intervals`.

    See Also
    --------
    slrhelpers.tidy : The standard error and the interval, from your one sample.

    Examples
    --------
    >>> from slrhelpers import fit, load_movie_scores
    >>> explorer = draw_samples(fit("audience ~ critics", load_movie_scores()))
    >>> explorer.figure(samples=1, sigma=0).get_suptitle()
    'One simulated sample of 30 points. Its slope is 0.519.'
    """
    points = ScatterData.from_model(model)
    sigma = np.sqrt(np.sum(points.residuals**2) / max(len(points.x) - 2, 1))
    settings = {"samples": 50, "size": 30, "sigma": sigma, "intervals": bool(intervals)}
    inputs = {
        "xName": points.x_name,
        "yName": points.y_name,
        "xQuantiles": np.quantile(
            points.x, np.linspace(0, 1, min(len(points.x), SAMPLE_SIZES[-1]))
        ),
        "yLimits": pad_range(points.y, 0.35),
        "meanX": points.x.mean(),
        "meanY": points.y.mean(),
        "slope": points.slope,
        "slopeHalfRange": _compute_slope_half_range(points),
        "sigmaStep": max(sigma, points.y.std() / 10) / 30,
        "tStar": {size: _compute_t_star(size) for size in SAMPLE_SIZES},
        "seed": int(create_generator(seed).integers(2**31)),
        "settings": settings,
    }
    return Explorer(
        "sampling",
        "The fitted lines of many simulated samples, beside their slopes or confidence intervals.",
        inputs,
        partial(_draw, points, seed, **settings),
    )


def _compute_t_star(size: int) -> float:
    return stats.t.ppf(0.975, size - 2)


def _compute_slope_half_range(points: ScatterData) -> float:
    """Return half the width of the slope axis. It is fixed, so that spreads can be compared."""
    return 1.2 * max(points.residuals.std(), points.y.std() / 10) / points.x.std()


def _draw(
    points: ScatterData,
    seed: int,
    figure: Figure,
    samples: int,
    size: int,
    sigma: float,
    intervals: bool,
) -> str:
    x = np.quantile(points.x, np.linspace(0, 1, size))
    truth = points.slope
    # A row for each sample, so that drawing one more leaves the earlier ones as they were.
    responses = points.predict(x) + sigma * create_generator(seed).standard_normal((samples, size))
    fits = [stats.linregress(x, y) for y in responses]
    slopes = np.array([fit.slope for fit in fits])

    ax, summary_ax = figure.subplots(1, 2, width_ratios=[3, 2])
    points.set_up_axes(ax, 0.05, 0.35)
    ends = np.array(ax.get_xlim())
    lines = np.outer(ends, slopes) + [fit.intercept for fit in fits]
    ax.plot(ends, lines, color=GREY, alpha=0.3, linewidth=1)
    ax.scatter(x, responses[-1], color=BLUE, s=14, zorder=3)
    ax.plot(ends, lines[:, -1], color=BLUE, linewidth=2, label="newest sample")
    ax.plot(ends, points.predict(ends), "--", color=INK, label="the truth")
    summary_ax.axvline(truth, color=INK, linestyle="--")
    summary_ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside lower center", ncols=2, frameon=False)

    if intervals:
        margins = _compute_t_star(size) * np.array([fit.stderr for fit in fits])
        covers_truth = (np.abs(slopes - truth) <= margins) | (sigma == 0)
        colours = np.where(covers_truth, GREY, RED).tolist()
        summary_ax.hlines(
            np.arange(samples) + 1, slopes - margins, slopes + margins, colors=colours
        )
        summary_ax.set(xlabel="95% interval for the slope", ylabel="sample")
        return (
            f"The interval caught the true slope in {covers_truth.sum()} of {samples} simulated "
            "samples."
        )

    half_range = max(_compute_slope_half_range(points), np.abs(slopes - truth).max())
    summary_ax.hist(slopes, bins=truth + 1.01 * half_range * np.linspace(-1, 1, 42), color=GREY)
    summary_ax.axvline(slopes[-1], color=BLUE, linewidth=2)
    summary_ax.set(xlabel="fitted slope", ylabel="samples")
    if samples == 1:
        return f"One simulated sample of {size} points. Its slope is {slopes[0]:.3g}."
    spread = slopes.std(ddof=1)
    return (
        f"{samples} simulated samples of {size} points.\n"
        f"Their slopes have mean {slopes.mean():.3g} and standard deviation {spread:.2g}."
    )
