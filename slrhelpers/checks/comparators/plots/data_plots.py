"""Compare a plot of the response against the predictor: a scatter plot or a box plot."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from slrhelpers.checks.comparators.plots import common, geometry
from slrhelpers.checks.comparators.plots.labels import AxisContent, Role, Scale
from slrhelpers.checks.comparators.plots.rule import AxisMatch, apply_rule
from slrhelpers.checks.comparison import Comparison, report_mistakes
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.mistakes import plots as mistakes
from slrhelpers.checks.mistakes import units
from slrhelpers.checks.parse.panels import Axis, AxisTransform, Panel
from slrhelpers.checks.reference import Fit
from slrhelpers.tables.formulas import Term


def compare_scatter_plot(
    panel: Panel, data: RegressionData, *, line: bool, hue: str | None
) -> Comparison:
    """Compare `panel` with the points of `data`.

    With `line`, it must show the least-squares line. With `hue`, that column must set the colours.
    """
    fit = data.fit
    transform_x, x_content = _resolve_axis(panel.x, data, data.predictor, fit.x)
    transform_y, y_content = _resolve_axis(panel.y, data, data.response, fit.y)
    model_panel = panel.transform(transform_x, transform_y)
    for x_exponent, y_exponent in _iterate_unit_exponents(model_panel, data):
        view = _undo_unit_changes(model_panel, x_exponent, y_exponent)
        clouds = geometry.find_clouds(view.points, fit.x, fit.y)
        if not clouds:
            continue
        mistake = None
        if line:
            mistake = common.find_line_mistake(view, fit.x, fit.y, fit.intercept, fit.slope)
        mistake = mistake or common.find_colour_mistake(clouds, fit.x, fit.y, data, hue)
        x = AxisMatch(fit.x, replace(x_content, exponent=x_exponent))
        y = AxisMatch(fit.y, replace(y_content, exponent=y_exponent))
        return apply_rule(view, x, y, data, mistake)

    def find_points(candidate: RegressionData) -> list:
        return geometry.find_clouds(model_panel.points, candidate.fit.x, candidate.fit.y)

    if not panel.points and geometry.find_clouds(model_panel.lines, fit.x, fit.y):
        return report_mistakes(mistakes.POINTS_JOINED)
    # seaborn omits a row whose `hue` value is missing, although the student's table has the row.
    complete_data = data.after_dropna
    if complete_data and any(np.ptp(cloud.colour) for cloud in find_points(complete_data)):
        return compare_scatter_plot(panel, complete_data, line=line, hue=hue)
    raw_x, raw_y = common.get_raw_values(data, data.x), common.get_raw_values(data, data.y)
    if any(geometry.find_clouds(panel.points, y, x) for x, y in [(fit.x, fit.y), (raw_x, raw_y)]):
        return report_mistakes(mistakes.SWAPPED_AXES)
    mistake = common.find_formula_mistake(data, find_points)
    return report_mistakes(mistake or common.get_unmatched_points_mistake(panel))


def compare_box_plot(panel: Panel, data: RegressionData) -> Comparison:
    """Compare `panel` with vertical or horizontal boxes of `data`, found by their median lines."""
    if not panel.lines:
        return report_mistakes(mistakes.NOTHING_DRAWN)
    codes, y = data.groups.on_codes.x, data.groups.on_codes.y
    values_by_level = {
        level: y[codes == code]
        for level, code in zip(data.levels, data.groups.codes, strict=True)
        if code in codes
    }
    exponents = (0, *units.UNIT_EXPONENTS) if data.response.is_untransformed else (0,)
    for oriented_panel in (panel, panel.transpose()):
        transform_y, y_content = _resolve_axis(oriented_panel.y, data, data.response, y)
        model_panel = oriented_panel.transform(np.asarray, transform_y)
        for exponent in exponents:
            view = _undo_unit_changes(model_panel, 0, exponent)
            positions_by_level = {
                level: _find_median_lines(view, values, 1e-6 * np.ptp(y))
                for level, values in values_by_level.items()
            }
            if all(positions_by_level.values()):
                quartiles = [np.percentile(values, [25, 75]) for values in values_by_level.values()]
                y_match = AxisMatch(np.ravel(quartiles), replace(y_content, exponent=exponent))
                return _compare_boxes(view, positions_by_level, y_match, data)
    return report_mistakes(mistakes.WRONG_BOXES)


def _find_median_lines(panel: Panel, values: np.ndarray, tolerance: float) -> list[float]:
    """Return the x position of each horizontal line in `panel` at the median of `values`."""
    lower_middle, upper_middle = np.sort(values)[[(len(values) - 1) // 2, len(values) // 2]]
    median = (lower_middle + upper_middle) / 2
    # A median that was computed on another scale is still between the two middle values.
    max_error = tolerance + (median - lower_middle if panel.y.is_log else 0)
    return [
        line.x.mean()
        for line in panel.lines
        if abs(line.y[0] - median) <= max_error and np.ptp(line.y) <= tolerance
    ]


def _compare_boxes(
    panel: Panel, positions_by_level: dict[str, list[float]], y: AxisMatch, data: RegressionData
) -> Comparison:
    """Apply the rule to vertical boxes. A tick must name each level at one of its positions."""
    box_positions = []
    for level, positions in positions_by_level.items():
        ticks = [tick for text, tick in panel.x.ticks.items() if level.lower() in text.lower()]
        named_ticks = [tick for tick in ticks if np.abs(np.subtract(positions, tick)).min() < 0.5]
        if not named_ticks:
            return report_mistakes(mistakes.NO_GROUP_NAMES)
        box_positions.append(named_ticks[0])
    # pandas labels the groups' axis, and puts the response's name in the title.
    if not panel.y.label and panel.x.label and panel.title == data.y:
        panel = replace(panel, y=replace(panel.y, label=panel.title))
    x = AxisMatch(np.array(box_positions), AxisContent(Role.COLUMN, data.x, needs_label=False))
    return apply_rule(panel, x, y, data)


def _iterate_unit_exponents(panel: Panel, data: RegressionData) -> Iterator[tuple[int, int]]:
    """Yield (0, 0), and then each pair of powers of ten by which x and y may have been scaled."""
    yield 0, 0
    fit = data.fit
    for cloud in geometry.iterate_clouds(panel.points, fit.n):
        x_exponent = y_exponent = 0
        if data.predictor.is_untransformed:
            x_exponent = units.find_power_of_ten(cloud.x, fit.x)
        if data.response.is_untransformed:
            y_exponent = units.find_power_of_ten(cloud.y, fit.y)
        if x_exponent or y_exponent:
            yield x_exponent, y_exponent


def _undo_unit_changes(panel: Panel, x_exponent: int, y_exponent: int) -> Panel:
    return panel.transform(lambda x: x / 10.0**x_exponent, lambda y: y / 10.0**y_exponent)


def _resolve_axis(
    axis: Axis, data: RegressionData, term: Term, term_values: np.ndarray
) -> tuple[AxisTransform, AxisContent]:
    """Return the function from coordinates on `axis` to `term_values`, and the axis's content.

    Raw values on a logarithmic axis show a logged term, and then the label needs no "log".
    """
    raw_values = common.get_raw_values(data, term.column)
    if axis.is_log and len(raw_values) == len(term_values) and raw_values.min() > 0:
        log_values = np.log(raw_values)
        if common.is_linear(log_values, term_values) and not np.allclose(raw_values, term_values):
            log_fit = Fit.from_arrays(log_values, term_values)
            content = AxisContent(Role.COLUMN, term.column, Scale.ORIGINAL)
            return lambda values: log_fit.intercept + log_fit.slope * np.log(values), content
    scale = common.get_scale(term, raw_values, term_values)
    return np.asarray, AxisContent(Role.COLUMN, term.column, scale)
