"""Compare each axis label with what the axis shows.

A label need not use any particular words. It fails only if it is missing, or if it makes a claim
that can be recognised as false.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pandas as pd

from slrhelpers.checks.comparators.plots import label_text as text
from slrhelpers.checks.comparison import CORRECT, Comparison, Mistake, report_mistakes
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.mistakes import plots as mistakes
from slrhelpers.checks.mistakes.units import make_unit_comparison
from slrhelpers.checks.parse.panels import Axis

# The name of a column that is correlated this strongly may be a fair synonym, as "Critics" is for
# a Metacritic score.
MIN_SYNONYM_CORRELATION = 0.8


class Role(Enum):
    """The kind of values on an axis."""

    COLUMN = auto()
    FITTED = auto()
    RESIDUALS = auto()
    QUANTILES = auto()
    COUNTS = auto()
    PROPORTIONS = auto()  # or densities


class Scale(Enum):
    """How the values on an axis relate to the units of their column."""

    ORIGINAL = auto()
    LOG = auto()
    NONLINEAR = auto()  # any other nonlinear transformation
    UNKNOWN = auto()


ROLE_NAMES = {
    Role.FITTED: ["fitted values", "predicted values", "fitted", "predicted"],
    Role.RESIDUALS: ["residuals", "sample quantiles"],
    Role.QUANTILES: ["normal quantiles", "theoretical quantiles"],
    Role.COUNTS: ["counts", "frequency", "density"],
    Role.PROPORTIONS: ["proportions or densities", "count", "frequency", "density"],
}


@dataclass(frozen=True)
class AxisContent:
    """What one axis of a plot shows."""

    role: Role
    column: str = ""  # for fitted values and residuals, the response
    scale: Scale = Scale.UNKNOWN
    exponent: int = 0  # the values are the column's multiplied by 10**exponent
    needs_label: bool = True

    @property
    def names(self) -> list[str]:
        """The usual names for the content. Messages use the first."""
        return ROLE_NAMES.get(self.role, [self.column])


def compare_labels(
    x: tuple[Axis, AxisContent], y: tuple[Axis, AxisContent], data: RegressionData
) -> Comparison:
    """Compare the labels of the axes `x` and `y`, each given with its content, for `data`."""
    for axis, content in (x, y):
        if content.needs_label and (mistake := _find_missing_label(axis.label, content, data)):
            return report_mistakes(mistake)
    if _are_labels_swapped(x, y):
        return report_mistakes(mistakes.LABELS_SWAPPED)
    for axis, content in (x, y):
        if _is_other_content_named(axis.label, content, data):
            return report_mistakes(mistakes.FALSE_LABEL, content=content.names[0])
    # The student's own wrong model may be in any units, and custom ticks may convert them.
    for axis, content in (x, y):
        if not data.is_other_model and not _has_relabelled_ticks(axis):
            comparison = _compare_scale(axis, content)
            if comparison is not CORRECT:
                return comparison
    return CORRECT


def _find_missing_label(label: str, content: AxisContent, data: RegressionData) -> Mistake | None:
    if label == "None":  # seaborn's label for an unnamed Series, such as the residuals
        return mistakes.LABELLED_NONE
    if label == "Ellipsis" or not re.search(r"[^\s.?_-]", label):
        return mistakes.NO_LABELS
    if text.is_placeholder(label) and not text.is_mentioned(label, [content.column, *data.columns]):
        return mistakes.PLACEHOLDER_LABEL
    return None


def _are_labels_swapped(x: tuple[Axis, AxisContent], y: tuple[Axis, AxisContent]) -> bool:
    """Return whether one label is the other axis's name, or each mentions only the other axis.

    One mention is not enough: "Parent's height" may be true opposite a column named height.
    """
    crossed_count = 0
    for (axis, content), (_, opposite) in [(x, y), (y, x)]:
        label, names, opposite_names = axis.label, content.names, opposite.names
        if text.is_name(label, opposite_names) and not text.is_name(label, names):
            return True
        mentions_opposite = text.is_mentioned(label, opposite_names, names)
        if mentions_opposite and not text.is_mentioned(label, names, opposite_names):
            crossed_count += 1
    return crossed_count == 2


def _is_other_content_named(label: str, content: AxisContent, data: RegressionData) -> bool:
    """Return whether `label` claims that the axis shows something other than `content`."""
    keywords = text.remove_names(label, [content.column, *data.columns])
    if text.NON_LATIN_PATTERN.search(keywords):
        return False
    claims_fitted = bool(text.FITTED_PATTERN.search(keywords))
    names_column = text.is_name(label, [str(column) for column in data.table.columns])
    match content.role:
        case Role.COLUMN:
            return (
                bool(text.RESIDUAL_PATTERN.search(keywords))
                or (claims_fitted and not text.is_mentioned(label, content.names))
                or _is_other_column_named(label, content.column, data)
            )
        case Role.FITTED:
            mentions_predictor = text.is_mentioned(
                text.remove_qualifiers(label), [data.x], [data.y]
            )
            mentions_response = text.is_mentioned(label, [data.y], [data.x])
            # "Mass from bill length" mentions both, and describes the fitted values.
            claims_variable = names_column or mentions_predictor != mentions_response
            return claims_variable and not text.MODEL_PATTERN.search(keywords)
        case Role.RESIDUALS:
            # Brackets hold units, as in "Delay (minutes)", except in "log(minutes)".
            subject = (
                label if text.LOG_PREFIX_PATTERN.match(keywords) else text.remove_qualifiers(label)
            )
            claims_variable = (
                claims_fitted or names_column or text.is_mentioned(subject, data.columns)
            )
            return claims_variable and not text.DIFFERENCE_PATTERN.search(keywords)
        case Role.QUANTILES:
            return text.is_name(label, [*data.columns, *ROLE_NAMES[Role.FITTED]])
        case Role.COUNTS:
            # The counts of 100 rows are also percentages.
            claims_percent = text.PERCENT_PATTERN.search(keywords) and data.fit.n != 100
            return bool(claims_percent or text.PROPORTION_PATTERN.search(keywords))
        case Role.PROPORTIONS:
            return text.is_name(label, ["count"]) or keywords.startswith("number of")


def _is_other_column_named(label: str, column: str, data: RegressionData) -> bool:
    """Return whether `label`, on the axis of `column`, names another column of `data`."""
    if text.contains_name(label, column) or data.student_model is not None:
        return False
    table = data.used_rows
    for other_column in table.columns.drop(column):
        name = str(other_column)
        if text.contains_name(column, name):  # "Income" is only less specific than income_1982.
            continue
        if len(text.extract_stems(name)) > 1:
            mentions_column = text.is_mentioned(label, [column], [name])
            if text.is_about(label, name) and not mentions_column:
                return True
        elif text.is_name(label, [name]):
            is_model_column = other_column in data.columns
            if is_model_column or not _can_be_synonyms(table[column], table[other_column]):
                return True
    return False


def _can_be_synonyms(first: pd.Series, second: pd.Series) -> bool:
    """Return whether two columns may hold the same variable, as a year and a date as text do."""
    numeric_count = sum(column.dtype.kind in "iuf" for column in (first, second))
    if numeric_count == 2:
        return abs(first.corr(second)) >= MIN_SYNONYM_CORRELATION
    pair_count = len(pd.DataFrame({"first": first, "second": second}).drop_duplicates())
    is_one_to_one = pair_count == first.nunique() == second.nunique()
    return is_one_to_one or (numeric_count == 1 and second.nunique() >= first.nunique())


def _has_relabelled_ticks(axis: Axis) -> bool:
    """Return whether a tick on a linear `axis` shows a number other than its position."""
    for tick_text, position in axis.ticks.items():
        number = re.search(r"\d+(\.\d+)?", tick_text.replace(",", ""))
        if number and not np.isclose(float(number[0]), abs(position), rtol=0.1):
            return not axis.is_log
    return False


def _compare_scale(axis: Axis, content: AxisContent) -> Comparison:
    """Compare the units and the transformation that the label of `axis` claims with `content`."""
    label, column = axis.label, content.column
    keywords = text.remove_names(label, [column])
    is_readable = not text.NON_LATIN_PATTERN.search(keywords)
    is_log_column = bool(text.LOG_PATTERN.search(column.casefold()))
    mentions_column = text.is_mentioned(label, [column])
    match content.scale:
        case Scale.LOG if is_readable and not text.LOG_PATTERN.search(keywords):
            # "Fitted values" and "Residual" are true on the model's scale.
            is_raw_fitted = content.role is Role.FITTED and mentions_column
            if content.role is Role.COLUMN or (is_raw_fitted and "model" not in keywords):
                return report_mistakes(mistakes.LOG_NOT_LABELLED)
        case Scale.NONLINEAR if is_readable and content.role is Role.COLUMN:
            if text.is_name(label, [column]) and not text.TRANSFORMATION_PATTERN.search(keywords):
                return report_mistakes(mistakes.TRANSFORMATION_NOT_LABELLED)
        case Scale.ORIGINAL:
            has_wrong_unit = text.has_other_unit(label, column, content.exponent)
            if content.exponent and (label == column or has_wrong_unit):
                return make_unit_comparison(content.exponent, mistakes.UNITS_NOT_LABELLED)
            claims_log = mentions_column and text.LOG_PREFIX_PATTERN.match(keywords)
            claims_rescaled = text.RESCALED_RESIDUAL_PATTERN.search(keywords)
            if (
                has_wrong_unit
                or (claims_log and not axis.is_log and not is_log_column)
                or (claims_rescaled and content.role is Role.RESIDUALS)
            ):
                return report_mistakes(mistakes.FALSE_SCALE, content=content.names[0])
    return CORRECT
