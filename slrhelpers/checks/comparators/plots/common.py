"""Expected values and comparisons that several kinds of plot share."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from slrhelpers.checks.comparators.plots import geometry
from slrhelpers.checks.comparators.plots.labels import AxisContent, Role, Scale
from slrhelpers.checks.comparison import Mistake
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.mistakes import plots as mistakes
from slrhelpers.checks.mistakes import units
from slrhelpers.checks.mistakes.wrong_data import list_formula_mistakes
from slrhelpers.checks.parse.panels import Layer, Panel
from slrhelpers.checks.reference import Fit
from slrhelpers.tables.formulas import Term

LOG_FUNCTIONS = ("log", "log10", "log2", "log1p")
LINE_TOLERANCE = 0.01  # as a fraction of the range of the y values
MIN_LINE_COVERAGE = 0.5  # the fraction of the points that a line must run past
# Residuals whose standard deviation is this close to 1 look standardised.
UNIT_SPREAD_TOLERANCE = 0.05


def get_raw_values(data: RegressionData, column: str) -> np.ndarray:
    """Return `column` untransformed, with dates as days since 1970 and text as NaN."""
    values = data.used_rows[column]
    if values.dtype.kind == "M":
        values = (values - pd.Timestamp(0, tz=values.dt.tz)) / pd.Timedelta(days=1)
    return pd.to_numeric(values, errors="coerce").to_numpy(dtype=float)


def get_scale(term: Term, raw_values: np.ndarray, term_values: np.ndarray) -> Scale:
    """Return the scale of `term`, which maps its column's `raw_values` to `term_values`."""
    if term.is_untransformed:
        return Scale.ORIGINAL
    if term.function in LOG_FUNCTIONS:
        return Scale.LOG
    if len(term.columns) > 1 or len(raw_values) != len(term_values):
        return Scale.UNKNOWN
    return Scale.UNKNOWN if is_linear(raw_values, term_values) else Scale.NONLINEAR


def is_linear(x: np.ndarray, y: np.ndarray) -> bool:
    """Return whether `y` is a linear function of `x`, up to floating-point error."""
    return bool(np.abs(Fit.from_arrays(x, y).residuals).max() <= 1e-9 * np.ptp(y))


def list_residual_scalings(fit: Fit) -> list[np.ndarray]:
    """Return the residuals of `fit`, raw, standardised in each usual way, and in other units."""
    residuals = fit.residuals
    internally_studentised = residuals / (fit.sigma * np.sqrt(1 - fit.compute_leverage(fit.x)))
    externally_studentised = internally_studentised * np.sqrt(
        (fit.n - 3) / (fit.n - 2 - internally_studentised**2)
    )
    standard_deviations = (fit.sigma, residuals.std(), residuals.std(ddof=1))
    scaled = [residuals / standard_deviation for standard_deviation in standard_deviations]
    converted = [residuals * 10.0**exponent for exponent in units.UNIT_EXPONENTS]
    return [residuals, internally_studentised, externally_studentised, *scaled, *converted]


def is_unstandardised(values: np.ndarray, fit: Fit) -> bool:
    """Return whether `values` are the raw residuals of `fit`, with a spread visibly unlike 1."""
    spreads = np.array([fit.residuals.std(ddof=ddof) for ddof in (0, 1, 2)])
    looks_standardised = np.any(np.abs(spreads - 1) <= UNIT_SPREAD_TOLERANCE)
    return not looks_standardised and geometry.has_same_values(values, fit.residuals)


def make_residual_content(values: np.ndarray, data: RegressionData) -> AxisContent:
    """Return the content of an axis that shows `values`, a scaling of the residuals of `data`."""
    exponent = units.find_power_of_ten(values, data.fit.residuals)
    # Standardising may happen to divide by nearly a power of ten, and leaves no units.
    is_standardised = abs(values.std() - 1) <= UNIT_SPREAD_TOLERANCE
    is_raw = is_unstandardised(values / 10.0**exponent, data.fit) and not is_standardised
    if is_raw and data.response.is_untransformed:
        return AxisContent(Role.RESIDUALS, data.y, Scale.ORIGINAL, exponent)
    return AxisContent(Role.RESIDUALS, data.y)


def find_line_mistake(
    panel: Panel, x: np.ndarray, y: np.ndarray, intercept: float, slope: float
) -> Mistake | None:
    """Return the mistake, unless the line `intercept + slope * x` runs past the points (`x`, `y`).

    The line may be drawn in several pieces.
    """
    is_covered = np.zeros(len(x), dtype=bool)
    has_other_line = False
    for line in panel.lines:
        if np.ptp(line.x) == 0:
            continue
        if np.abs(line.y - intercept - slope * line.x).max() <= LINE_TOLERANCE * np.ptp(y):
            margin = LINE_TOLERANCE * np.ptp(x)
            is_covered |= (line.x.min() - margin <= x) & (x <= line.x.max() + margin)
        elif not geometry.has_same_values(line.y, y):  # That line would only join the points.
            has_other_line = True
    if is_covered.mean() >= MIN_LINE_COVERAGE:
        return None
    return mistakes.WRONG_LINE if has_other_line else mistakes.NO_LINE


def find_colour_mistake(
    clouds: list[Layer], x: np.ndarray, y: np.ndarray, data: RegressionData, hue: str | None
) -> Mistake | None:
    """Return the mistake, unless `hue` is None or one of `clouds` is coloured by that column."""
    if hue is None:
        return None
    groups = list(data.used_rows.groupby(hue, observed=True).indices.values())
    if any(geometry.is_coloured_by(cloud, x, y, groups) for cloud in clouds):
        return None
    return mistakes.NO_COLOURS


def find_formula_mistake(
    data: RegressionData, is_plotted: Callable[[RegressionData], object]
) -> Mistake | None:
    """Return the first mistake in the formula of `data` whose result satisfies `is_plotted`."""
    if data.is_other_model:
        return None
    for mistake, wrong_data in list_formula_mistakes(data):
        if is_plotted(wrong_data):
            return mistake
    return None


def get_unmatched_points_mistake(panel: Panel) -> Mistake:
    """Return the mistake for a `panel` in which no known set of points was found."""
    return mistakes.WRONG_COLUMNS if panel.points else mistakes.NOTHING_DRAWN
