"""Checks of the numbers that describe a line, and of what it predicts."""

from typing import Unpack

from slrhelpers.checks.catalogue.numeric import build_numeric_check
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.definition import Check, NumberOptions
from slrhelpers.checks.mistakes import coefficients, predictions, variation
from slrhelpers.checks.reference import Fit
from slrhelpers.checks.runner import register_check
from slrhelpers.errors import validate_choice


@register_check("correlation")
def correlation(name: str, formula: str, data: str, **options: Unpack[NumberOptions]) -> Check:
    """Check r, the correlation of the formula's two variables."""
    return build_numeric_check(coefficients.CORRELATION, name, formula, data, options)


@register_check("slope")
def slope(name: str, formula: str, data: str, **options: Unpack[NumberOptions]) -> Check:
    """Check the least-squares slope."""
    return build_numeric_check(coefficients.SLOPE, name, formula, data, options)


@register_check("intercept")
def intercept(name: str, formula: str, data: str, **options: Unpack[NumberOptions]) -> Check:
    """Check the least-squares intercept."""
    return build_numeric_check(coefficients.INTERCEPT, name, formula, data, options)


@register_check("r_squared")
def r_squared(name: str, formula: str, data: str, **options: Unpack[NumberOptions]) -> Check:
    """Check R squared, as a proportion."""
    return build_numeric_check(variation.R_SQUARED, name, formula, data, options)


@register_check("sigma")
def sigma(name: str, formula: str, data: str, **options: Unpack[NumberOptions]) -> Check:
    """Check the estimate of sigma, the square root of RSS / (n - 2)."""
    return build_numeric_check(variation.SIGMA, name, formula, data, options)


@register_check("rss")
def rss(name: str, formula: str, data: str, **options: Unpack[NumberOptions]) -> Check:
    """Check the residual sum of squares."""
    return build_numeric_check(variation.RSS, name, formula, data, options)


@register_check("tss")
def tss(name: str, formula: str, data: str, **options: Unpack[NumberOptions]) -> Check:
    """Check the total sum of squares."""
    return build_numeric_check(variation.TSS, name, formula, data, options)


@register_check("residuals")
def residuals(name: str, formula: str, data: str, **options: Unpack[NumberOptions]) -> Check:
    """Check a whole column of residuals, in any order."""
    return build_numeric_check(
        variation.RESIDUALS, name, formula, data, options, form="number for each row"
    )


@register_check(
    "line_property",
    which='str: "height-at-mean" (of the predictor), "residual-sum" or "residual-correlation" '
    "(with the predictor).",
)
def line_property(
    name: str, formula: str, data: str, which: str, **options: Unpack[NumberOptions]
) -> Check:
    """Check a number that shows a property of every least-squares line."""
    quantity = coefficients.PROPERTIES[validate_choice(which, coefficients.PROPERTIES, "property")]
    form = "prediction" if which == "height-at-mean" else "number"
    return build_numeric_check(quantity, name, formula, data, options, form=form)


@register_check("prediction")
def prediction(
    name: str,
    formula: str,
    data: str,
    *,
    at: float | str,
    original_units: bool = False,
    **options: Unpack[NumberOptions],
) -> Check:
    """Check the line's height at one value of the predictor: a number, or `predict`'s table."""
    return build_numeric_check(
        predictions.adapt_to_response_scale(predictions.PREDICTION, original_units),
        name,
        formula,
        data,
        options,
        form="prediction",
        get_reference=lambda data: data.fit_at(at),
        at=at,
    )


@register_check("residual")
def residual(
    name: str,
    formula: str,
    data: str,
    *,
    at: float | str,
    observed: float,
    **options: Unpack[NumberOptions],
) -> Check:
    """Check the residual of one point, on the scale of the formula's response."""

    def get_reference(data: RegressionData) -> Fit:
        return data.fit_at(at).replace(observed=data.y_scale.transform(observed))

    return build_numeric_check(
        predictions.RESIDUAL, name, formula, data, options, get_reference=get_reference, at=at
    )
