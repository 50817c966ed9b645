"""Fit a formula, with messages that a beginner can act on."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from slrhelpers.errors import UserError, format_choices
from slrhelpers.tables.columns import get_column, make_missing_column_error, require_frame
from slrhelpers.tables.fit_validation import (
    make_infinite_value_error,
    make_row_count_error,
    validate_design,
    validate_formula,
    validate_predictor,
    validate_response,
)
from slrhelpers.tables.formulas import (
    FORMULA_FUNCTIONS,
    list_columns,
    list_variables,
    split_formula,
)
from slrhelpers.tables.least_squares import solve_least_squares

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import OLS, RegressionResults


def fit(formula: str, data: pd.DataFrame) -> RegressionResults:
    """Fit a linear model by least squares.

    This is ``statsmodels.formula.api.ols(formula, data).fit()``, but it says how many rows it
    dropped for missing values, explains what went wrong when it can't fit, and stays accurate for
    values that are huge and close together, such as timestamps.

    Parameters
    ----------
    formula : str
        ``"response ~ predictor"``, in the names of the data's columns. A text predictor is
        treated as groups. Terms such as ``np.log(x)``, ``I(x**2)`` and ``C(year)`` work too.
    data : pandas.DataFrame or polars.DataFrame
        One row for each observation.

    Returns
    -------
    statsmodels regression result
        Pass it to `tidy`, `glance`, `augment`, `predict`, `equation` or any of the plots.

    See Also
    --------
    tidy : The coefficients, one to a row.
    glance : The whole model in one row.
    augment : Each row's fitted value, residual and influence.
    predict : What the model expects at new values.
    plot_fit : The points and the fitted line.

    Examples
    --------
    >>> from slrhelpers import fit, load_penguins
    >>> model = fit("body_mass_g ~ flipper_length_mm", load_penguins())
    Dropped 2 of 344 rows for missing values in 'body_mass_g', 'flipper_length_mm'.
    >>> print(model.params["flipper_length_mm"].round(2))
    49.69
    """
    if isinstance(formula, pd.DataFrame):
        raise UserError("Give the formula first and the data second: fit('y ~ x', data).")
    data = require_frame(data)
    left, right = split_formula(formula)
    validate_formula(formula, data)
    caller = sys._getframe(1)
    namespace = {**FORMULA_FUNCTIONS, **caller.f_globals, **caller.f_locals}

    rows = _select_complete_rows(data, list_columns(formula, data))
    for name in list_columns(left, rows):
        if rows[name].dtype == bool:
            rows[name] = rows[name].astype(int)
    if left in rows:
        validate_response(rows[left])
    for name in list_columns(right, rows):
        validate_predictor(rows[name], right)

    ols = _build_model(formula, rows, namespace)
    if undefined_count := len(rows) - len(ols.endog):
        print(
            f"Dropped {undefined_count:,} of {len(rows):,} rows where the formula has no value, "
            "as with the log of a negative number."
        )
    validate_design(ols)
    return solve_least_squares(ols)


def _select_complete_rows(data: pd.DataFrame, column_names: list[str]) -> pd.DataFrame:
    """Copy the rows that have all of `column_names`, in dtypes that both formula engines read."""
    missing_masks = {name: pd.isna(get_column(data, name).array) for name in column_names}
    if incomplete_names := [name for name in column_names if missing_masks[name].any()]:
        is_incomplete = np.any([missing_masks[name] for name in incomplete_names], axis=0)
        rows = data.take(np.flatnonzero(~is_incomplete))
        dropped_count = len(data) - len(rows)
        print(
            f"Dropped {dropped_count:,} of {len(data):,} rows for missing values in "
            f"{format_choices(incomplete_names)}."
        )
    else:
        rows = data.copy()
    if len(rows) < 2:
        raise make_row_count_error(len(rows), min_row_count=3)
    for name in column_names:
        column = rows[name]
        if isinstance(column.dtype, pd.CategoricalDtype):
            rows[name] = column.cat.remove_unused_categories()
        elif hasattr(column.dtype, "numpy_dtype"):
            rows[name] = column.astype(column.dtype.numpy_dtype)
        elif column.dtype == object:
            rows[name] = column.infer_objects()
    return rows


def _build_model(formula: str, rows: pd.DataFrame, namespace: Mapping[str, object]) -> OLS:
    from statsmodels.regression.linear_model import OLS

    names = {word: namespace[word] for word in re.findall(r"\w+", formula) if word in namespace}
    try:
        with np.errstate(all="ignore"):  # fit reports undefined values itself, on stdout
            return OLS.from_formula(formula, rows, eval_env=names)
    except Exception as error:  # A formula is code, and can raise anything.
        raise _explain_error(error, formula, rows, names) from None


def _explain_error(
    error: Exception, formula: str, rows: pd.DataFrame, names: Mapping[str, object]
) -> UserError:
    for name in list_variables(formula):
        if name not in rows and name not in names:
            return make_missing_column_error(name, rows)
    cause = str(error).partition("\n")[0]
    if "inf or nans" in cause:
        return make_infinite_value_error(formula)
    return UserError(
        f"Can't fit {formula!r}: {cause.rstrip('.')}. "
        "Check that it reads 'response ~ predictor', with a response that holds numbers."
    )
