"""Rebuild a student's incorrect model, so that what they read from it can be compared with it."""

from typing import Any

import numpy as np

from slrhelpers.checks.data import MIN_ROWS, RegressionData
from slrhelpers.checks.parse.replies import Model, parse_floats
from slrhelpers.checks.reference import Fit, Groups

STATISTIC_NAMES = ("intercept", "slope", "r", "r_squared", "standard_error", "df")


def rebuild_student_models(model: Model, reply: Any, data: RegressionData) -> list[RegressionData]:
    """Return `data` with each fit that `model` may stand for.

    `reply` is the untrusted result of `serialize_model_statistics`. It is ignored if it is invalid.
    """
    if data.levels:
        groups = _rebuild_groups(model.interpretations[0][0], reply, data)
        return [data.with_student_model(groups)] if groups else []
    fits = _rebuild_fits(reply, data.fit) or [
        data.fit.replace(intercept=coefficients[0], slope=coefficients[1])
        for coefficients in model.interpretations
        if len(coefficients) == 2
    ]
    return [data.with_student_model(fit) for fit in fits]


def _rebuild_fits(reply: Any, reference: Fit) -> list[Fit]:
    match reply:
        case {"kind": "model statistics", "statistics": dict(reported)}:
            values = _parse_named_floats(
                {name: reported[name] for name in STATISTIC_NAMES if name in reported}
            )
        case _:
            return []
    match reply.get("columns"):
        case {"x": list(x), "y": list(y), "residuals": list(residuals)} if (
            MIN_ROWS <= len(x) == len(y) == len(residuals)
        ):
            fits = [Fit.from_arrays(parse_floats(x, "a model"), parse_floats(y, "a model"))]
            values["residuals"] = parse_floats(residuals, "a model")
            values["fitted"] = fits[0].y - values["residuals"]
            if len(x) == reference.n:  # A plot may show these against the question's predictor.
                fits.append(reference)
            return [fit.replace(**values) for fit in fits]
    return [reference.replace(**values)]


def _rebuild_groups(intercept: float, reply: Any, data: RegressionData) -> Groups | None:
    match reply:
        case {"terms": dict(terms)} if terms:
            coefficients = _parse_named_floats(terms)
        case _:
            return None
    differences = np.array([_find_coefficient(level, coefficients) for level in data.levels])
    if not differences.any():  # With no term for any level, it is a line through the codes.
        slope = next(iter(coefficients.values()))
        differences = slope * data.groups.codes
    return data.groups.replace(
        intercept=intercept, differences=differences, means=intercept + differences
    )


def _find_coefficient(level: str, coefficients: dict[str, Any]) -> float:
    for term, coefficient in coefficients.items():
        if term == level or term.endswith((f"[T.{level}]", f"[{level}]", f"_{level}")):
            return coefficient
    return 0.0


def _parse_named_floats(values: dict[str, Any]) -> dict[str, Any]:
    return dict(zip(values, parse_floats(list(values.values()), "a model"), strict=True))
