"""Convert new values of the predictors to rows of a model's design matrix."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from slrhelpers.errors import UserError
from slrhelpers.tables.least_squares import find_constant_columns
from slrhelpers.tables.model_data import get_model_data, require_ols

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import OLS, RegressionResults

_DESIGNS: WeakKeyDictionary[OLS, Design] = WeakKeyDictionary()


def get_design(model: RegressionResults) -> Design:
    """Return the design of `model`. It is cached, so only the first prediction reads every row."""
    require_ols(model)
    if model.model not in _DESIGNS:
        _DESIGNS[model.model] = Design(model)
    return _DESIGNS[model.model]


class Design:
    """The properties of a model's fitted rows that a prediction needs."""

    def __init__(self, model: RegressionResults) -> None:
        data, ols = get_model_data(model), model.model
        self.formula = data.formula
        self.is_constant = find_constant_columns(ols.exog)
        if not data.predictors and not self.is_constant.all():
            raise UserError(
                "This model's predictors are not columns of its data, so they can't be given new "
                "values. Fit it again with column names in the formula."
            )
        self.categorical_dtypes = {}
        self.domains = {}  # each predictor's levels, or its minimum and maximum
        self.reference_values = {}  # each predictor's value in the first and the last row
        for name in data.predictors:
            column = data.rows[name]
            if data.is_categorical(name):
                self.categorical_dtypes[name] = column.dtype
                self.domains[name] = np.asarray(column.unique())
            else:
                self.domains[name] = np.asarray(_get_range(column))
            self.reference_values[name] = np.asarray(column.array[[0, -1]])
        self.mean_response = ols.endog.mean()
        # The offsets are from the first row, since the mean of timestamps would be rounded.
        self.offset_to_means = np.array(
            [np.mean(column - float(column[0])) for column in ols.exog.T]
        )
        self.reference_rows = ols.exog[[0, -1]].astype(float)
        terms = [
            str(name)
            for name, is_constant in zip(ols.exog_names, self.is_constant, strict=True)
            if not is_constant
        ]
        self.spec = None  # None if every term is an untransformed predictor
        if terms != data.predictors:
            self.spec = ols.data.model_spec

    def drop_constant(self, new_data: Any) -> Any:
        """Drop the intercept column if `new_data` is a design matrix, as the array API takes."""
        is_design = (
            isinstance(new_data, np.ndarray) and new_data.shape[1:] == self.is_constant.shape
        )
        return new_data[:, ~self.is_constant] if is_design and not self.formula else new_data

    def build_rows(self, values: dict[str, np.ndarray], row_count: int) -> np.ndarray:
        """Return a design row for each case in `values`, all NaN if the formula is undefined."""
        rows = np.full((len(self.is_constant), row_count), np.nan).T
        if self.spec is None:
            rows[:, self.is_constant] = self.reference_rows[0, self.is_constant]
            predictor_indexes = np.flatnonzero(~self.is_constant)
            for index, column in zip(predictor_indexes, values.values(), strict=True):
                rows[:, index] = column
        else:
            is_incomplete = np.any([pd.isna(column) for column in values.values()], axis=0)
            complete_indexes = np.flatnonzero(~is_incomplete)
            complete_values = {name: column[complete_indexes] for name, column in values.items()}
            row_indexes, evaluated_rows = self._evaluate(complete_values)
            rows[complete_indexes[row_indexes]] = evaluated_rows
        rows[~np.isfinite(rows).all(axis=1)] = np.nan
        return rows

    def _evaluate(self, values: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Return the indexes in `values` at which the formula is defined, and their rows."""
        # Two fitted rows are prepended. A term such as x - x.mean() evaluates differently for them
        # than it did in the fit, which shows that it would be wrong for the new rows too.
        columns = {
            name: pd.Series(
                np.append(prefix, values[name]), dtype=self.categorical_dtypes.get(name)
            )
            for name, prefix in self.reference_values.items()
        }
        try:
            with np.errstate(all="ignore"):
                table = _evaluate_formula(self.spec, pd.DataFrame(columns))
        except Exception as error:  # A formula is code, and can raise anything.
            raise self._make_evaluation_error(str(error).partition("\n")[0].rstrip(".")) from None
        row_indexes, rows = table.index.to_numpy() - 2, table.to_numpy(dtype=float)
        has_reference_rows = list(row_indexes[:2]) == [-2, -1]
        if not (
            has_reference_rows and np.allclose(rows[:2], self.reference_rows, rtol=1e-6, atol=1e-12)
        ):
            raise self._make_evaluation_error(
                "a term depends on the other rows, as x - x.mean() does"
            )
        return row_indexes[2:], rows[2:]

    def _make_evaluation_error(self, cause: str) -> UserError:
        return UserError(
            f"Can't work out {self.formula!r} for new values: {cause}. "
            "Put each predictor in a column of the data, and fit the model again."
        )


def _get_range(column: pd.Series) -> tuple[float, float]:
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return np.nanmin(values), np.nanmax(values)


def _evaluate_formula(spec: Any, values: pd.DataFrame) -> pd.DataFrame:
    """Evaluate `spec` on `values`. statsmodels' get_prediction doesn't say which rows it drops."""
    if hasattr(spec, "get_model_matrix"):  # formulaic
        return pd.DataFrame(spec.get_model_matrix(values))
    from patsy import dmatrix

    return dmatrix(spec, values, return_type="dataframe")
