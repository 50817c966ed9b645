"""broom's three verbs: a table of the coefficients, of the model, and of the rows."""

from __future__ import annotations

from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from slrhelpers.errors import UserError
from slrhelpers.tables.columns import add_columns
from slrhelpers.tables.influence import compute_influence, get_rank
from slrhelpers.tables.least_squares import find_constant_columns
from slrhelpers.tables.model_data import get_model_data, require_ols

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import RegressionResults


def tidy(model: RegressionResults, conf_level: float = 0.95) -> pd.DataFrame:
    """The coefficients, one to a row.

    Parameters
    ----------
    model : statsmodels OLS result
        From `fit`, or from statsmodels itself.
    conf_level : float, default 0.95
        The level of the confidence intervals, between 0 and 1.

    Returns
    -------
    pandas.DataFrame
        The columns are ``term``, ``estimate``, ``std_error``, ``statistic`` (t), ``p_value``,
        ``conf_low`` and ``conf_high``.

    See Also
    --------
    glance : The whole model in one row.
    augment : Each row's fitted value, residual and influence.
    equation : The fitted equation.

    Examples
    --------
    >>> from slrhelpers import fit, load_movie_scores, tidy
    >>> model = fit("audience ~ critics", load_movie_scores())
    >>> tidy(model)[["term", "estimate", "p_value"]]
            term   estimate       p_value
    0  Intercept  32.315530  4.031633e-28
    1    critics   0.518678  2.703304e-31
    """
    require_ols(model)
    model = getattr(model, "_results", model)  # The wrapper builds a Series for each column.
    with np.errstate(all="ignore"):  # A perfect fit has standard errors of 0.
        low, high = np.asarray(model.conf_int(to_alpha(conf_level))).T
        return pd.DataFrame(
            {
                "term": model.model.exog_names,
                "estimate": np.asarray(model.params),
                "std_error": np.asarray(model.bse),
                "statistic": np.asarray(model.tvalues),
                "p_value": np.asarray(model.pvalues),
                "conf_low": low,
                "conf_high": high,
            }
        )


def glance(model: RegressionResults) -> pd.DataFrame:
    """The whole model in one row.

    Parameters
    ----------
    model : statsmodels OLS result
        From `fit`, or from statsmodels itself.

    Returns
    -------
    pandas.DataFrame
        The columns are ``r_squared``, ``adj_r_squared``, ``sigma`` (the residual standard error),
        ``statistic`` (the classical F) with its ``p_value`` and ``df``, ``log_lik``, ``aic``,
        ``bic``, ``deviance`` (the RSS), ``df_residual`` and ``nobs``.

    See Also
    --------
    tidy : The coefficients, one to a row.
    augment : Each row's fitted value, residual and influence.

    Notes
    -----
    Where R and statsmodels differ, this follows R. AIC and BIC count sigma as a parameter. In a
    model with no intercept, R squared and F measure variation around 0 instead of the mean.

    Examples
    --------
    >>> from slrhelpers import fit, glance, load_movie_scores
    >>> model = fit("audience ~ critics", load_movie_scores())
    >>> glance(model)[["r_squared", "sigma", "nobs"]]
       r_squared      sigma  nobs
    0   0.610648  12.538171   146
    """
    from scipy.special import fdtrc

    require_ols(model)
    nobs, df_residual, rss = round(model.nobs), round(model.df_resid), model.ssr
    has_intercept = find_constant_columns(model.model.exog).any()
    intercept_count = 1 if has_intercept else 0
    df = get_rank(model) - intercept_count
    fitted = np.asarray(model.fittedvalues)
    baseline = fitted.mean() if has_intercept else 0
    explained = np.sum((fitted - baseline) ** 2) if df > 0 else np.float64(0)
    parameter_count = get_rank(model) + 1
    with np.errstate(all="ignore"):  # A perfect fit, or an intercept alone, divides by 0.
        r_squared = explained / (explained + rss)
        statistic = (explained / df) / (rss / df_residual)
        row = {
            "r_squared": r_squared,
            "adj_r_squared": 1 - (1 - r_squared) * (nobs - intercept_count) / df_residual,
            "sigma": np.sqrt(rss / df_residual),
            "statistic": statistic,
            "p_value": fdtrc(df, df_residual, statistic),
            "df": df or np.nan,
            "log_lik": model.llf,
            "aic": 2 * parameter_count - 2 * model.llf,
            "bic": np.log(nobs) * parameter_count - 2 * model.llf,
            "deviance": rss,
            "df_residual": df_residual,
            "nobs": nobs,
        }
    return pd.DataFrame([row])


def augment(model: RegressionResults) -> pd.DataFrame:
    """The rows that the model was fitted to, with each one's fitted value and residual.

    Parameters
    ----------
    model : statsmodels OLS result
        From `fit`, or from statsmodels itself.

    Returns
    -------
    pandas.DataFrame
        The data's own columns and row labels, without any rows that the fit dropped, and then
        ``fitted``, ``resid`` (observed minus fitted), ``hat`` (leverage), ``sigma`` (as estimated
        without this row), ``cooksd`` (Cook's distance) and ``std_resid`` (the residual divided by
        its standard error). If the data already has one of these names, that column is kept with
        ``_original`` added to its name.

    See Also
    --------
    tidy : The coefficients, one to a row.
    glance : The whole model in one row.
    predict : What the model expects at new values.
    plot_leverage : Which rows pull hardest on the fit.

    Examples
    --------
    >>> from slrhelpers import augment, fit, load_movie_scores
    >>> model = fit("audience ~ critics", load_movie_scores())
    >>> augment(model)[["film", "audience", "fitted", "resid"]].head(2)
                          film  audience     fitted      resid
    0  Avengers: Age of Ultron        86  70.697679  15.302321
    1               Cinderella        80  76.403134   3.596866
    """
    return add_columns(get_model_data(model).rows, compute_influence(model))


def to_alpha(conf_level: float) -> float:
    if not (isinstance(conf_level, Real) and 0 < conf_level < 1):
        raise UserError(f"conf_level is {conf_level!r}. Give a proportion: 0.95 for 95%.")
    return 1 - conf_level
