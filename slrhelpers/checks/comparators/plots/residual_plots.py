"""Compare a plot of the residuals against a column or against the fitted values."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from slrhelpers.checks.comparators.plots import common, geometry
from slrhelpers.checks.comparators.plots.labels import AxisContent, Role, Scale
from slrhelpers.checks.comparators.plots.rule import AxisMatch, apply_rule
from slrhelpers.checks.comparison import CORRECT, Comparison, Mistake, report_mistakes
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.mistakes import plots as mistakes
from slrhelpers.checks.parse.panels import Layer, Panel
from slrhelpers.checks.serialize.artists import convert_to_years
from slrhelpers.checks.serialize.variables import format_label

FITTED = "fitted"  # the value of `against` that does not name a column


def compare_residual_plot(
    panel: Panel, data: RegressionData, *, against: str | None, hue: str | None
) -> Comparison:
    """Compare `panel` with the residuals of `data`, drawn as points, bars, stems or a line.

    `against` is a column or FITTED. With None, the predictor and the fitted values both pass. With
    `hue`, that column must set the colours.
    """
    layers = [*panel.points, *geometry.get_bar_tips(panel), *panel.lines]
    candidates = list(_iterate_x_candidates(panel, layers, data, against))
    comparisons = []
    for (candidate_layers, x), y in product(candidates, common.list_residual_scalings(data.fit)):
        clouds = geometry.find_clouds(candidate_layers, x.values, y)
        if clouds:
            line_mistake = common.find_line_mistake(panel, x.values, y, intercept=0, slope=0)
            mistake = line_mistake or common.find_colour_mistake(clouds, x.values, y, data, hue)
            y_match = AxisMatch(y, common.make_residual_content(y, data))
            comparison = apply_rule(panel, x, y_match, data, mistake)
            if comparison is CORRECT:
                return comparison
            comparisons.append(comparison)
    if comparisons:
        return min(comparisons, key=Comparison.get_sort_key)
    fit = data.fit
    for candidate_layers, x in candidates:
        for mistake, wrong_x, wrong_y in [
            (mistakes.SWAPPED_AXES, fit.residuals, x.values),
            (mistakes.Y_FOR_RESIDUALS, x.values, fit.y),
            (mistakes.NEGATED_RESIDUALS, x.values, -fit.residuals),
        ]:
            if geometry.find_clouds(candidate_layers, wrong_x, wrong_y):
                return report_mistakes(mistake)
    return report_mistakes(_diagnose_y_values(panel, layers, data))


def _diagnose_y_values(panel: Panel, layers: list[Layer], data: RegressionData) -> Mistake:
    """Return the mistake that explains the y values in `layers`, whatever their x values."""
    clouds = list(geometry.iterate_clouds(layers, data.fit.n))

    def has_residuals_of(candidate: RegressionData) -> bool:
        return any(geometry.has_same_values(cloud.y, candidate.fit.residuals) for cloud in clouds)

    if not clouds:
        return common.get_unmatched_points_mistake(panel)
    if has_residuals_of(data):
        return mistakes.WRONG_X_VALUES
    return common.find_formula_mistake(data, has_residuals_of) or mistakes.WRONG_COLUMNS


def _iterate_x_candidates(
    panel: Panel, layers: list[Layer], data: RegressionData, against: str | None
) -> Iterator[tuple[list[Layer], AxisMatch]]:
    """Yield each set of x values that `against` allows, with the layers to search for it."""
    fit = data.fit
    if against in (None, FITTED):
        scale = common.get_scale(data.response, common.get_raw_values(data, data.y), fit.y)
        content = AxisContent(Role.FITTED, data.y, scale)
        yield layers, AxisMatch(fit.fitted, content)
        if panel.x.is_log and data.response.function == "log":
            yield layers, AxisMatch(np.exp(fit.fitted), replace(content, scale=Scale.ORIGINAL))
    if against == FITTED:
        return

    name = against or data.x
    column, raw_values = data.used_rows[name], common.get_raw_values(data, name)
    content = AxisContent(Role.COLUMN, name, Scale.ORIGINAL)
    yield layers, AxisMatch(raw_values, content)
    if against is None or data.predictor.columns == [name]:
        scale = common.get_scale(data.predictor, raw_values, fit.x)
        yield layers, AxisMatch(fit.x, replace(content, scale=scale))
    elif np.all(np.diff(raw_values) == 1):  # The column numbers the rows, as a default index does.
        yield layers, AxisMatch(raw_values - raw_values[0], content)
    if column.dtype.kind == "M":
        yield layers, AxisMatch(convert_to_years(column.to_numpy(dtype="M8[s]")), content)

    # A categorical plot gives each distinct value an integer position, with a tick that names it.
    ticks = panel.x.ticks
    if ticks and column.nunique() <= len(ticks):
        positions = [ticks.get(str(value), ticks.get(format_label(value))) for value in column]
        rounded_layers = [replace(layer, x=layer.x.round()) for layer in layers]
        yield rounded_layers, AxisMatch(np.array(positions, dtype=float), content)
