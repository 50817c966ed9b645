"""Recover the rows and the variables from any statsmodels OLS result."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from slrhelpers.errors import UserError
from slrhelpers.tables.columns import is_numeric
from slrhelpers.tables.formulas import format_term, is_declared_categorical, list_columns
from slrhelpers.tables.least_squares import find_constant_columns

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import RegressionResults


@dataclass(frozen=True)
class ModelData:
    rows: pd.DataFrame  # the fitted rows, with all their columns and their original labels
    response: str
    predictors: list[str]  # columns of rows, before any transformation
    formula: str | None

    def is_categorical(self, column: str) -> bool:
        return not is_numeric(self.rows[column]) or is_declared_categorical(
            column, self.formula or ""
        )


def require_ols(model: RegressionResults) -> None:
    """Raise `UserError` unless `model` is a fitted ordinary least squares model."""
    from statsmodels.regression.linear_model import OLS

    if isinstance(model, OLS):
        raise UserError("This model has not been fitted yet. Add .fit(), as in ols(...).fit().")
    inner_model = getattr(model, "model", None)
    if not isinstance(inner_model, OLS) or not hasattr(model, "df_resid"):
        type_name = type(model if inner_model is None else inner_model).__name__
        raise UserError(
            "This needs an ordinary least squares model, such as the result of "
            f"fit('y ~ x', data), but was given a {type_name}."
        )


def get_model_data(model: RegressionResults) -> ModelData:
    require_ols(model)
    ols = model.model
    response = format_term(str(ols.endog_names))
    if hasattr(ols, "formula"):
        formula = str(ols.formula)
        rows = _get_formula_rows(model)
        return ModelData(rows, response, list_columns(formula.partition("~")[2], rows), formula)
    names = [str(name) for name in ols.exog_names]
    rows = pd.DataFrame(ols.exog, columns=names, index=ols.data.row_labels)
    rows = rows.loc[:, ~find_constant_columns(ols.exog)]
    predictors = list(rows.columns)
    rows.insert(0, response, ols.endog, allow_duplicates=True)
    return ModelData(rows, response, predictors, None)


def _get_formula_rows(model: RegressionResults) -> pd.DataFrame:
    source = model.model.data
    frame = rows = pd.DataFrame(source.frame)
    # Rows are selected by position, since labels may repeat.
    if dropped_indexes := getattr(source, "missing_row_idx", None):
        rows = frame.iloc[~np.isin(np.arange(len(frame)), dropped_indexes)]
    # statsmodels keeps no copy, so the user may have sorted or edited the frame since.
    labels = source.row_labels
    if not rows.index.equals(labels) and frame.index.is_unique and labels.isin(frame.index).all():
        rows = frame.loc[labels]
    if not (rows.index.equals(labels) and _has_fitted_values(rows, model)):
        raise UserError("The data has changed since this model was fitted. Fit it again.")
    return rows


def _has_fitted_values(rows: pd.DataFrame, model: RegressionResults) -> bool:
    """Return whether the numeric columns of `rows` still hold the values that were fitted."""
    ols = model.model
    fitted_columns = {
        ols.endog_names: ols.endog,
        **dict(zip(ols.exog_names, ols.exog.T, strict=True)),
    }
    return all(
        np.array_equal(rows[name].astype(float), values)
        for name, values in fitted_columns.items()
        if name in list_columns(str(ols.formula), rows) and is_numeric(rows[name])
    )
