"""Serialize the coefficients of a model, whichever library fitted it."""

from typing import Any

import numpy as np
import pandas as pd


def serialize_model(value: Any) -> dict[str, Any] | None:
    """Serialize the coefficients, the intercept (or 0) first. Return None for any other object."""
    if type(value) is tuple and value:  # curve_fit, lstsq and polyfit return extras after them.
        value = value[0]
    if isinstance(value, np.ndarray) and value.size == 2:
        # np.polyfit puts the slope first, and np.polynomial the intercept.
        return _make_reply(value.ravel()[::-1]) | {"either_order": True}
    if hasattr(value, "params") and hasattr(value, "model"):
        return _serialize_statsmodels(value)
    if isinstance(value, tuple) and hasattr(value, "slope"):  # scipy.stats and statistics
        return _make_reply([value.intercept, value.slope])  # type: ignore[attr-defined]
    if isinstance(value, np.poly1d):
        return _make_reply(value.coefficients[::-1])
    if hasattr(value, "mapparms"):  # np.polynomial, whose own coefficients are for a rescaled x
        return _make_reply(value.convert().coef)
    if hasattr(value, "get_params") and not isinstance(value, type):
        return _serialize_scikit_learn(value)
    if hasattr(value, "exog"):  # a statsmodels model before `.fit()`
        return {"kind": "unfitted"}
    return None


def _make_reply(coefficients: Any) -> dict[str, Any]:
    return {"kind": "model", "coefficients": [float(value) for value in coefficients]}


def _serialize_statsmodels(results: Any) -> dict[str, Any]:
    coefficients = np.asarray(results.params, dtype=float).tolist()
    constant_index = results.model.data.const_idx
    intercept = 0.0 if constant_index is None else coefficients.pop(int(constant_index))
    return _make_reply([intercept, *coefficients]) | {"row_count": len(results.model.endog)}


def _serialize_scikit_learn(model: Any) -> dict[str, Any] | None:
    if not hasattr(model, "n_features_in_"):
        return {"kind": "unfitted"}
    regressor = getattr(model, "regressor_", model)
    if hasattr(regressor, "steps"):
        _, regressor = regressor.steps[-1]
    if not hasattr(regressor, "coef_"):
        return None
    if regressor is not model and (line := _infer_line(model)):
        return _make_reply(line)
    slopes = np.ravel(regressor.coef_)
    if slopes.any():
        slopes = slopes[slopes != 0]  # A column of ones beside the intercept gets exactly 0.
    return _make_reply([*np.ravel(regressor.intercept_), *slopes])


def _infer_line(pipeline: Any) -> tuple[float, float] | None:
    """Return the intercept and slope in the data's units, if `pipeline` predicts along a line."""
    x = np.array([0, 1, 1e3, 1e6])
    features = np.tile(x[:, None], pipeline.n_features_in_)
    if hasattr(pipeline, "feature_names_in_"):
        features = pd.DataFrame(features, columns=pipeline.feature_names_in_)
    try:
        y = np.ravel(pipeline.predict(features))
    except (TypeError, ValueError):  # from an encoder of categories, or the log of 0
        return None
    intercept, slope = y[0], (y[-1] - y[0]) / x[-1]
    if slope and np.allclose(y, intercept + slope * x, rtol=1e-9, atol=0):
        return intercept, slope
    return None
