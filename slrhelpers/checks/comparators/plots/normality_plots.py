"""Compare a plot of the residuals' distribution: a QQ plot or a histogram."""

from functools import partial
from itertools import product

import numpy as np

from slrhelpers.checks.comparators.plots import common, geometry
from slrhelpers.checks.comparators.plots.labels import AxisContent, Role
from slrhelpers.checks.comparators.plots.rule import AxisMatch, apply_rule
from slrhelpers.checks.comparison import WRONG, Comparison, Mistake, report_mistakes
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.mistakes import plots as mistakes
from slrhelpers.checks.parse.panels import Layer, Panel
from slrhelpers.checks.reference import Fit

NORMAL_INTERQUARTILE_RANGE = 1.349
MAX_SLOPE_RATIO = 1.25  # between a QQ plot's line and the nearest standard one


def compare_qq_plot(panel: Panel, data: RegressionData) -> Comparison:
    """Compare `panel` with a normal QQ plot of the residuals of `data`, on either axis."""
    fit = data.fit
    scalings = common.list_residual_scalings(fit)
    comparisons = []
    for view in (panel, panel.transpose()):
        for cloud in geometry.iterate_clouds(view.points, fit.n):
            if any(geometry.is_qq_plot(cloud, residuals) for residuals in scalings):
                x = AxisMatch(cloud.x, AxisContent(Role.QUANTILES))
                y = AxisMatch(cloud.y, common.make_residual_content(cloud.y, data))
                line_mistake = _find_qq_line_mistake(view, cloud, fit)
                comparisons.append(apply_rule(view, x, y, data, line_mistake))
    if comparisons:
        return min(comparisons, key=Comparison.get_sort_key)
    for cloud in geometry.iterate_clouds(panel.points, fit.n):
        if geometry.is_qq_plot(cloud, fit.y):
            return report_mistakes(mistakes.QQ_OF_Y)
        if geometry.is_qq_plot(cloud, -fit.residuals):
            return report_mistakes(mistakes.NEGATED_RESIDUALS)
        mistake = common.find_formula_mistake(data, partial(_is_residual_qq_plot, cloud))
        if mistake:
            return report_mistakes(mistake)
    return report_mistakes(common.get_unmatched_points_mistake(panel))


def compare_histogram(panel: Panel, data: RegressionData) -> Comparison:
    """Compare `panel` with a vertical or horizontal histogram of the residuals of `data`."""
    if not np.any(panel.bars[:, 2] > panel.bars[:, 0]):
        return report_mistakes(mistakes.NOTHING_DRAWN)
    fit = data.fit
    for view, residuals in product((panel, panel.transpose()), common.list_residual_scalings(fit)):
        if geometry.is_histogram(view.bars, residuals):
            x = AxisMatch(residuals, common.make_residual_content(residuals, data))
            return apply_rule(view, x, _match_bar_heights(view, fit.n), data)
    if geometry.is_histogram(panel.bars, fit.y):
        return report_mistakes(mistakes.Y_FOR_RESIDUALS)
    if geometry.is_histogram(panel.bars, -fit.residuals):
        return report_mistakes(mistakes.NEGATED_RESIDUALS)
    mistake = common.find_formula_mistake(
        data, lambda candidate: geometry.is_histogram(panel.bars, candidate.fit.residuals)
    )
    return report_mistakes(mistake) if mistake else WRONG


def _match_bar_heights(panel: Panel, row_count: int) -> AxisMatch:
    """Return the match for the y axis of a histogram of `row_count` values. It needs no label."""
    _, bottoms, _, tops, _ = panel.bars[panel.bars[:, 2] > panel.bars[:, 0]].T
    heights = tops - bottoms
    role = Role.COUNTS if np.isclose(heights.sum(), row_count) else Role.PROPORTIONS
    return AxisMatch(tops[heights > 0], AxisContent(role, needs_label=False))


def _is_residual_qq_plot(cloud: Layer, data: RegressionData) -> bool:
    return geometry.is_qq_plot(cloud, data.fit.residuals)


def _find_qq_line_mistake(panel: Panel, cloud: Layer, fit: Fit) -> Mistake | None:
    """Return the mistake, unless `panel` has a reference line along the points of `cloud`."""
    lines = [line for line in panel.lines if line.x[0] != line.x[-1]]
    other_lines = [line for line in lines if not np.allclose(line.x, line.y)]
    has_diagonal = len(other_lines) < len(lines)
    if has_diagonal and common.is_unstandardised(cloud.y, fit) and _is_standard_normal(cloud.x):
        lines = other_lines
    if any(_is_reference_line(line, cloud) for line in lines):
        return None
    if has_diagonal:
        return mistakes.DIAGONAL_LINE
    return mistakes.WRONG_LINE if lines else mistakes.NO_LINE


def _is_reference_line(line: Layer, cloud: Layer) -> bool:
    """Return whether `line` is straight, and close to a line that a library draws for `cloud`.

    Libraries fit the line by regression, through the quartiles, or from the standard deviation.
    """
    x_iqr, y_iqr = np.ptp(np.percentile([cloud.x, cloud.y], [25, 75], axis=1), axis=0)
    y_sd = cloud.y.std()
    # The last two use the normal distribution's own spread, which a few quantiles understate.
    standard_slopes = [
        y_sd / cloud.x.std(),
        y_iqr / x_iqr,
        y_sd,
        y_iqr / NORMAL_INTERQUARTILE_RANGE,
    ]
    slope = (line.y[-1] - line.y[0]) / (line.x[-1] - line.x[0])
    intercept = line.y[0] - slope * line.x[0]
    is_straight = np.allclose(line.y, intercept + slope * line.x, atol=1e-3 * y_sd)
    is_centred = abs(intercept + slope * cloud.x.mean() - cloud.y.mean()) < y_sd
    min_slope = min(standard_slopes) / MAX_SLOPE_RATIO
    max_slope = max(standard_slopes) * MAX_SLOPE_RATIO
    return bool(is_straight and is_centred and min_slope <= slope <= max_slope)


def _is_standard_normal(quantiles: np.ndarray) -> bool:
    """Return whether `quantiles` are of the standard normal distribution, and not a scaled one."""
    from scipy.special import ndtr

    n = len(quantiles)
    # The plotting position of the last point in statsmodels, plotnine, R and scipy.
    probabilities = [n / (n + 1), (n - 3 / 8) / (n + 1 / 4), (n - 1 / 2) / n, 0.5 ** (1 / n)]
    return bool(np.isclose(ndtr(quantiles.max()), probabilities, rtol=0, atol=1e-9).any())
