"""Compute each row's influence on a fit, in time that is linear in the number of rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from slrhelpers.tables.least_squares import compute_origin

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import RegressionResults


def get_rank(model: RegressionResults) -> int:
    return round(model.nobs - model.df_resid)


def compute_column_basis(model: RegressionResults) -> np.ndarray:
    """Return orthonormal columns U that span the design, so that the hat matrix is U U'."""
    design = model.model.exog - compute_origin(model.model.exog)
    column_norms = np.sqrt(np.einsum("ij,ij->j", design, design, dtype=float))
    scaled = design / np.where(column_norms > 0, column_norms, 1)
    return np.linalg.svd(scaled, full_matrices=False)[0][:, : get_rank(model)]


def compute_influence(model: RegressionResults) -> dict[str, np.ndarray]:
    """Return the columns that `augment` adds, from closed forms that need no refitting."""
    resid = np.asarray(model.resid)
    basis = compute_column_basis(model)
    hat = np.einsum("ij,ij->i", basis, basis)
    # The fit passes through a row with leverage 1 whatever its response is.
    has_unit_leverage = hat > 1 - 1e-12
    hat[has_unit_leverage] = 1
    one_minus_hat = np.where(has_unit_leverage, np.nan, 1 - hat)
    rss_without_row = np.maximum(
        model.ssr - np.where(has_unit_leverage, 0, resid**2 / one_minus_hat), 0
    )
    df_without_row = model.df_resid - 1 if model.df_resid > 1 else np.nan
    with np.errstate(all="ignore"):  # A perfect fit gives 0 / 0.
        std_resid = resid / np.sqrt(model.ssr / model.df_resid * one_minus_hat)
    return {
        "fitted": np.asarray(model.fittedvalues),
        "resid": resid,
        "hat": hat,
        "sigma": np.sqrt(rss_without_row / df_without_row),
        "cooksd": std_resid**2 * hat / (one_minus_hat * get_rank(model)),
        "std_resid": std_resid,
    }
