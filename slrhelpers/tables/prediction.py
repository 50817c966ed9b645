"""Predictions for new values, with intervals and a flag for extrapolation."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from slrhelpers.errors import UserError, format_choices
from slrhelpers.tables.columns import add_columns, from_polars, get_column, is_numeric
from slrhelpers.tables.design import Design, get_design
from slrhelpers.tables.summaries import to_alpha

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import RegressionResults

Interval = Literal["confidence", "prediction", "both"] | None

_COLUMN_PREFIXES = {
    None: [],
    "confidence": ["conf"],
    "prediction": ["pred"],
    "both": ["conf", "pred"],
}


def predict(
    model: RegressionResults, new_data: Any, interval: Interval = None, conf_level: float = 0.95
) -> pd.DataFrame:
    """What the model expects at new values of the predictor.

    Parameters
    ----------
    model : statsmodels OLS result
        From `fit`, or from statsmodels itself.
    new_data : pandas.DataFrame, dict, list or single value
        The predictors' values, by name. A model with one predictor also takes the values alone.
    interval : {None, "confidence", "prediction", "both"}
        A confidence interval is for the mean response at those values. A prediction interval is
        for the response of one new case, and is wider.
    conf_level : float, default 0.95
        The level of the intervals, between 0 and 1.

    Returns
    -------
    pandas.DataFrame
        The new data, then ``fitted``, then ``conf_low`` and ``conf_high`` or ``pred_low`` and
        ``pred_high`` if you asked for them. Last is ``extrapolation``, which is True where a
        predictor lies outside the range that the model saw. A row with a missing value gets
        no prediction.

    See Also
    --------
    augment : Each row's fitted value, residual and influence.
    plot_fit : The points and the fitted line.

    Examples
    --------
    >>> from slrhelpers import fit, load_movie_scores, predict
    >>> model = fit("audience ~ critics", load_movie_scores())
    >>> predict(model, {"critics": [70, 0]}, interval="prediction").round(1)
       critics  fitted  pred_low  pred_high  extrapolation
    0       70    68.6      43.7       93.5          False
    1        0    32.3       7.1       57.5           True
    """
    from scipy.special import stdtrit

    if interval not in _COLUMN_PREFIXES:
        raise UserError(f"interval is {interval!r}. Use 'confidence', 'prediction' or 'both'.")
    alpha = to_alpha(conf_level)
    design = get_design(model)
    new_rows = _to_frame(design.drop_constant(from_polars(new_data)), list(design.domains))
    values, is_extrapolated = {}, np.zeros(len(new_rows), dtype=bool)
    for name, domain in design.domains.items():
        if name not in new_rows:
            raise UserError(
                f"The new data lacks the predictor {name!r}. "
                f"It has {format_choices(new_rows.columns)}."
            )
        if name in design.categorical_dtypes:
            values[name] = _to_levels(get_column(new_rows, name), domain)
        else:
            values[name] = _to_numbers(get_column(new_rows, name))
            is_extrapolated |= (values[name] < domain[0]) | (values[name] > domain[1])

    fitted, variance = _compute_estimates(model, design, design.build_rows(values, len(new_rows)))
    new_columns = {"fitted": fitted}
    for prefix in _COLUMN_PREFIXES[interval]:
        standard_error = np.sqrt(variance + model.scale if prefix == "pred" else variance)
        margin = -stdtrit(model.df_resid, alpha / 2) * standard_error
        new_columns |= {f"{prefix}_low": fitted - margin, f"{prefix}_high": fitted + margin}
    return add_columns(new_rows, new_columns | {"extrapolation": is_extrapolated})


def _to_frame(new_data: Any, predictors: list[str]) -> pd.DataFrame:
    if isinstance(new_data, pd.DataFrame):
        return new_data
    if isinstance(new_data, pd.Series):
        is_one_row = set(predictors) <= set(new_data.index)
        if not is_one_row and len(predictors) == 1:
            return new_data.to_frame(predictors[0])
        new_data = new_data.to_dict()
    try:
        if isinstance(new_data, Mapping):
            is_one_row = all(np.ndim(value) == 0 for value in new_data.values())
            return pd.DataFrame([new_data] if is_one_row else new_data)
        frame = pd.DataFrame(new_data if np.ndim(new_data) else [new_data])
        if frame.empty:
            return pd.DataFrame(columns=predictors)
        return frame if isinstance(frame.columns[0], str) else frame.set_axis(predictors, axis=1)
    except ValueError:
        example = ", ".join(f"{name!r}: [...]" for name in predictors)
        raise UserError(
            f"Give the same number of new values for each predictor, by name: {{{example}}}."
        ) from None


def _to_levels(column: pd.Series, levels: np.ndarray) -> np.ndarray:
    known_levels = set(levels)
    for value in column.unique():
        if not (pd.isna(value) or value in known_levels):
            raise UserError(
                f"The model saw no {column.name} called '{value}'. "
                f"Choose from {format_choices(levels)}."
            )
    return column.to_numpy(dtype=object)


def _to_numbers(column: pd.Series) -> np.ndarray:
    present_values = column if is_numeric(column) else column.dropna().infer_objects()
    if len(present_values) and not is_numeric(present_values):
        raise UserError(
            f"The predictor {column.name!r} takes numbers, but was given "
            f"{format_choices(present_values.unique(), 3)}. Write numbers without quotes or units."
        )
    return column.to_numpy(dtype=float, na_value=np.nan)


def _compute_estimates(
    model: RegressionResults, design: Design, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the fitted value of each of the design matrix's `rows`, and its variance."""
    fitted, variance = 0.0, 0.0
    if design.is_constant.any() and model.cov_type == "nonrobust":
        # The fit at the means is uncorrelated with the slopes, so the variances add. Starting
        # from 0 would subtract large terms from each other, and lose precision.
        rows = rows - model.model.exog[0] - design.offset_to_means
        fitted, variance = design.mean_response, model.scale / model.nobs
    fitted += rows @ np.asarray(model.params)
    return fitted, variance + np.einsum("ij,ij->i", rows @ np.asarray(model.cov_params()), rows)
