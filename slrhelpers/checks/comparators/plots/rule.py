"""The rule that every plot must satisfy.

A plot passes only if its data is visible, each axis shows what the question asks for, and no label
claims something else. The comparator for each kind of plot finds the expected values among the
artists, and then passes them to `apply_rule`.
"""

from dataclasses import dataclass

import numpy as np

from slrhelpers.checks.comparators.plots.labels import AxisContent, compare_labels
from slrhelpers.checks.comparison import Comparison, Mistake, report_mistakes
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.mistakes import plots as mistakes
from slrhelpers.checks.parse.panels import Axis, Panel

# A value may lie beyond a limit by this fraction of the data's range, as its marker still shows.
LIMIT_TOLERANCE = 0.005
MIN_AXIS_COVERAGE = 0.02  # the fraction of an axis that the data must span


@dataclass(frozen=True)
class AxisMatch:
    """Expected values that were found on one axis of a panel."""

    values: np.ndarray  # the coordinates that must be visible
    content: AxisContent


def apply_rule(
    panel: Panel,
    x: AxisMatch,
    y: AxisMatch,
    data: RegressionData,
    decoration_mistake: Mistake | None = None,
) -> Comparison:
    """Return the comparison for `panel`, whose axes show the expected values `x` and `y`.

    `decoration_mistake` is any mistake in the line, colours or group names that the question also
    asks for.
    """
    if not (_is_within_limits(x.values, panel.x) and _is_within_limits(y.values, panel.y)):
        return report_mistakes(mistakes.OUTSIDE_LIMITS)
    # A wrong line can stretch the axes, so it is the more useful mistake to report.
    if decoration_mistake:
        return report_mistakes(decoration_mistake)
    if _is_squeezed(x.values, panel.x) or _is_squeezed(y.values, panel.y):
        return report_mistakes(mistakes.LIMITS_TOO_WIDE)
    return compare_labels((panel.x, x.content), (panel.y, y.content), data)


def _is_within_limits(values: np.ndarray, axis: Axis) -> bool:
    lower_limit, upper_limit = axis.limits
    tolerance = LIMIT_TOLERANCE * np.ptp(values)
    return lower_limit - tolerance <= values.min() and values.max() <= upper_limit + tolerance


def _is_squeezed(values: np.ndarray, axis: Axis) -> bool:
    """Return whether `values` span less than `MIN_AXIS_COVERAGE` of `axis`."""
    limits = axis.limits
    if axis.is_log and min(limits.min(), values.min()) > 0:
        values, limits = np.log(values), np.log(limits)
    # Boxes in separate facets are all at one position, and so have no span.
    return 0 < np.ptp(values) < MIN_AXIS_COVERAGE * np.ptp(limits)
