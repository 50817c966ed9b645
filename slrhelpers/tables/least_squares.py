"""Solve least squares on centred data, so that a large offset causes no loss of precision."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from slrhelpers.errors import UserError

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import OLS, RegressionResults


def find_constant_columns(design: np.ndarray) -> np.ndarray:
    """Return a mask of the columns of `design` that are an intercept, whatever their names."""
    return np.array([column[0] != 0 and (column == column[0]).all() for column in design.T])


def compute_origin(design: np.ndarray) -> np.ndarray:
    """Return the row to subtract from `design` to centre it without changing its column space."""
    is_constant = find_constant_columns(design)
    if not is_constant.any():
        return np.zeros(design.shape[1])
    return np.where(is_constant, 0, design.mean(axis=0, dtype=float))


def solve_least_squares(ols: OLS) -> RegressionResults:
    """Return the result of ``ols.fit()``, but accurate for values such as timestamps too."""
    from scipy.linalg import qr
    from statsmodels.regression.linear_model import OLSResults, RegressionResultsWrapper

    design, origin = ols.exog, compute_origin(ols.exog)
    q, r = qr(design - origin, mode="economic", overwrite_a=True, check_finite=False)
    # The diagonal of R is the part of each column that the earlier columns don't explain.
    rounding_errors = 1e-10 * np.linalg.norm(r, axis=0) + 1e-15 * np.abs(origin) * np.sqrt(
        len(design)
    )
    is_redundant = np.abs(np.diag(r)) <= rounding_errors
    if is_redundant.any():
        raise UserError(
            f"The term {ols.exog_names[is_redundant.argmax()]!r} is constant, or can be worked out "
            "from the other terms, so it has no slope of its own. Remove it from the formula."
        )
    # These coefficients give 1 in every row. Without an intercept they are all 0.
    unit_coefficients = np.divide(
        1, design[0], out=np.zeros(len(r)), where=find_constant_columns(design)
    )
    shift = np.outer(unit_coefficients, origin)
    inverse = (np.eye(len(r)) - shift) @ np.linalg.inv(r)
    response_mean = ols.endog.mean() if unit_coefficients.any() else 0.0
    effects = (ols.endog - response_mean) @ q
    explained = q @ effects
    residuals = ols.endog - response_mean - explained
    if residuals.mean() == 0:  # sm.qqplot(fit=True) fails to standardise at a mean of exactly 0.
        residuals += 1e-15 * np.abs(residuals).max()

    # fit() sets these on the model, for summary, get_influence and the robust errors.
    ols.rank, ols.df_model = len(r), float(len(r) - ols.k_constant)
    ols.df_resid = float(len(design) - len(r))
    ols.pinv_wexog, ols.normalized_cov_params = inverse @ q.T, inverse @ inverse.T
    ols.wexog_singular_values = np.linalg.svd(r + r @ shift, compute_uv=False)
    results = OLSResults(
        ols, inverse @ effects + response_mean * unit_coefficients, ols.normalized_cov_params
    )
    results._cache.update(
        fittedvalues=response_mean + explained, resid=residuals, wresid=residuals.copy()
    )
    return RegressionResultsWrapper(results)
