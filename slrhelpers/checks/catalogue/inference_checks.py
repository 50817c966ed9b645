"""Checks of uncertainty: standard errors, tests and intervals."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from slrhelpers.checks.catalogue.numeric import build_numeric_check, validate_level
from slrhelpers.checks.comparators.numbers import NumericAnswer
from slrhelpers.checks.comparison import InvalidAnswerError, Outcome
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.definition import Check, DataOptions, NumberOptions
from slrhelpers.checks.mistakes import predictions, uncertainty
from slrhelpers.checks.reference import Fit
from slrhelpers.checks.runner import register_check
from slrhelpers.errors import UserError, validate_choice

ALTERNATIVES = ("two-sided", "greater", "less")


@register_check("standard_error")
def standard_error(name: str, formula: str, data: str, **options: Unpack[NumberOptions]) -> Check:
    """Check the standard error of the slope."""
    return build_numeric_check(uncertainty.STANDARD_ERROR, name, formula, data, options)


@register_check("t_statistic")
def t_statistic(
    name: str, formula: str, data: str, *, null: float = 0, **options: Unpack[NumberOptions]
) -> Check:
    """Check the t statistic of the slope."""

    def get_reference(data: RegressionData) -> Fit:
        return data.fit.replace(null=null)

    return build_numeric_check(
        uncertainty.T_STATISTIC, name, formula, data, options, get_reference=get_reference
    )


@register_check(
    "p_value",
    alternative='str, default "two-sided": Or "greater" or "less", for a slope on that side of '
    "`null`.",
    digits="int, default 2: The significant digits that the question states.",
)
def p_value(
    name: str,
    formula: str,
    data: str,
    *,
    null: float = 0,
    alternative: str = "two-sided",
    digits: int = 2,
    **options: Unpack[DataOptions],
) -> Check:
    """Check the p-value of the slope's t test, by its significant digits, however small it is."""
    validate_choice(alternative, ALTERNATIVES, "alternative")
    return build_numeric_check(
        uncertainty.P_VALUE,
        name,
        formula,
        data,
        NumberOptions(**options),
        get_reference=lambda data: data.fit.replace(null=null, alternative=alternative),
        digits=digits,
    )


@register_check(
    "interval",
    kind='str: "slope", or else "confidence" for the mean response `at` a value of the '
    'predictor, or "prediction" for one new case there.',
)
def interval(
    name: str,
    formula: str,
    data: str,
    kind: str,
    *,
    at: float | str | None = None,
    level: float = 0.95,
    original_units: bool = False,
    **options: Unpack[NumberOptions],
) -> Check:
    """Check both ends of an interval: two numbers, or a table's row that holds them."""
    validate_choice(kind, ["slope", *predictions.INTERVALS], "kind of interval")
    validate_level(level)
    if kind == "slope" and (at is not None or original_units):
        raise UserError("The slope's interval takes neither `at=` nor `original_units=`.")
    if kind != "slope" and at is None:
        raise UserError("A confidence or prediction interval needs `at=`.")

    def get_reference(data: RegressionData) -> Fit:
        fit = data.fit if at is None else data.fit_at(at)
        return fit.replace(level=level)

    quantity = uncertainty.SLOPE_INTERVAL
    if at is not None:
        quantity = predictions.adapt_to_response_scale(predictions.INTERVALS[kind], original_units)
    check = build_numeric_check(
        quantity, name, formula, data, options, form="interval", get_reference=get_reference, at=at
    )

    def parse(reply: Any, data: RegressionData) -> NumericAnswer:
        match reply:  # One number is not an interval, but it may be the margin of error.
            case {"values": [float(value)]} if kind == "slope":
                margin = np.ptp(get_reference(data).slope_interval) / 2
                if np.isclose(value, margin, rtol=0.01, atol=0):
                    raise InvalidAnswerError(uncertainty.MARGIN_ALONE, Outcome.MISTAKE)
        return check.parse(reply, data)

    return replace(check, parse=parse)
