"""Serialize the statistics of a student's model, which their later answers may be read from."""

from typing import Any

import numpy as np


def serialize_model_statistics(model: Any, column: str) -> dict[str, Any]:
    """Serialize the statistics of `model`, under their names in `Fit`.

    If there are several slopes, the one whose term mentions `column` is used.
    """
    if hasattr(model, "rvalue"):  # scipy.stats.linregress
        statistics = {
            "intercept": float(model.intercept),
            "slope": float(model.slope),
            "standard_error": float(model.stderr),
            "r": float(model.rvalue),
        }
        return {"kind": "model statistics", "statistics": statistics}
    if hasattr(model, "df_resid"):
        return _serialize_statsmodels(model, column)
    return {"kind": "other"}  # Other libraries give only the coefficients.


def _serialize_statsmodels(results: Any, column: str) -> dict[str, Any]:
    ols = results.model
    coefficients = np.asarray(results.params, dtype=float)
    constant_index = ols.data.const_idx
    term_names = {
        index: str(name) for index, name in enumerate(ols.exog_names) if index != constant_index
    }
    slope_index = min(term_names, key=lambda index: column not in term_names[index])
    statistics = {
        "intercept": 0 if constant_index is None else coefficients[constant_index],
        "slope": coefficients[slope_index],
        "standard_error": np.asarray(results.bse)[slope_index],
        "r_squared": results.rsquared,
        "df": results.df_resid,
    }
    columns = {"x": ols.exog[:, slope_index], "y": ols.endog, "residuals": results.resid}
    return {
        "kind": "model statistics",
        "statistics": {name: float(value) for name, value in statistics.items()},
        "columns": {name: np.asarray(values, float).tolist() for name, values in columns.items()},
        "terms": {name: float(coefficients[index]) for index, name in term_names.items()},
    }
