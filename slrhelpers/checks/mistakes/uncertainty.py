"""Mistakes in the slope's standard error, t statistic, p-value and confidence interval."""

import numpy as np

from slrhelpers.checks import lessons
from slrhelpers.checks.comparison import Mistake
from slrhelpers.checks.mistakes import (
    Derivation,
    Quantity,
    ValueFunction,
    make_level_mistake,
    make_sign_mistake,
)
from slrhelpers.checks.reference import INTERVAL_SIGNS, Fit


def _make_intercept_row_mistake(compute_value: ValueFunction) -> Mistake:
    return Mistake(
        "intercepts-row",
        "looks like the value in the intercept's row of the table",
        "The question is about the slope, so read the row for {x}",
        lambda fit: compute_value(fit.intercepts_row),
    )


def _make_degrees_of_freedom_mistake(compute_value: ValueFunction) -> Mistake:
    def compute_answers(fit: Fit) -> list:
        answers = []
        for df in (fit.n, fit.n - 1):
            # The wrong count may be used for sigma too, or only for the t distribution.
            answers.append(compute_value(fit.replace(df=df)))
            answers.append(compute_value(fit.replace(df=df, standard_error=fit.standard_error)))
        return answers

    return Mistake(
        "degrees-of-freedom",
        "looks as if n or n - 1 was used for the degrees of freedom",
        "The line used up two estimates, so use n - 2",
        compute_answers,
    )


def _make_zero_null_mistake(compute_value: ValueFunction) -> Mistake:
    return Mistake(
        "null-of-zero",
        "looks like the table's test, of whether the slope is zero",
        "Subtract the question's value from the slope before you divide by the standard error",
        lambda fit: compute_value(fit.replace(null=0)),
    )


def _use_normal_distribution(fit: Fit) -> Fit:
    """Return `fit` with so many degrees of freedom that its t distribution is the normal one."""
    return fit.replace(df=1e12, standard_error=fit.standard_error)


def _compute_normal_intervals(fit: Fit) -> list[np.ndarray]:
    """Return the slope's interval with z*, z* rounded to two decimals, and 2 in place of t*."""
    z_star = _use_normal_distribution(fit).t_star
    multipliers = (z_star, np.round(z_star, 2), 2)
    return [fit.replace(t_star=multiplier).slope_interval for multiplier in multipliers]


def _compute_p_value_from_cdf(fit: Fit) -> float:
    """Return the p-value as `1 - cdf` computes it, or NaN where cancellation makes that 0."""
    tail_count = 2 if fit.alternative == "two-sided" else 1
    cdf = 1 - fit.p_value / tail_count
    p_value = tail_count * (1 - cdf)
    return p_value if p_value != 0 else np.nan


STANDARD_ERROR = Quantity(
    "standard_error",
    lambda fit: fit.standard_error,
    lessons.INFERENCE,
    "Display the model's table with `tidy`, and find the row for {x}. By hand, divide sigma by the "
    "root of the sum of squared distances of {x} from its mean",
    derivations=(Derivation(("sigma", "sd_x")), Derivation(("rss", "sd_x"))),
    compute_scale=lambda fit: fit.sd_y / fit.sd_x,
    mistakes=(
        Mistake(
            "sigma",
            "looks like sigma, the residual standard error",
            "That says how far points fall from the line, and the question asks about the slope",
            lambda fit: fit.sigma,
        ),
        _make_intercept_row_mistake(lambda fit: fit.standard_error),
        Mistake(
            "variance",
            "looks like the square of the standard error",
            "Take the square root to get back to the slope's units",
            lambda fit: fit.standard_error**2,
        ),
        Mistake(
            "sigma-squared",
            "looks as if sigma squared stood in for sigma",
            "`scale` and `mse_resid` are sigma squared, so take the square root first",
            lambda fit: fit.standard_error * fit.sigma,
        ),
        _make_degrees_of_freedom_mistake(lambda fit: fit.standard_error),
        Mistake(
            "spread-of-x",
            "looks like sigma divided by something other than the spread of {x}",
            "Add up the squared distances of {x} from its mean, and divide by the root of that",
            lambda fit: [
                fit.sigma / divisor
                for divisor in (np.sqrt(fit.n), fit.sd_x, (fit.n - 1) * fit.sd_x**2)
            ],
        ),
        Mistake(
            "other-column",
            "looks like the slope or its t statistic",
            "You have the right row of the table, so now read its standard error",
            lambda fit: [fit.slope, fit.t_statistic],
        ),
    ),
)

T_STATISTIC = Quantity(
    "t_statistic",
    lambda fit: fit.t_statistic,
    lessons.INFERENCE,
    "Subtract the value that is being tested from the slope, and divide by the standard error",
    derivations=(Derivation(("slope", "standard_error")),),
    compute_scale=lambda fit: 1,
    mistakes=(
        _make_intercept_row_mistake(lambda fit: fit.t_statistic),
        _make_zero_null_mistake(lambda fit: fit.t_statistic),
        Mistake(
            "sigma",
            "looks like the slope divided by sigma",
            "Divide by the slope's own standard error",
            lambda fit: (fit.slope - fit.null) / fit.sigma,
        ),
        Mistake(
            "variance",
            "looks like the slope divided by the square of its standard error",
            "Divide by the standard error itself",
            lambda fit: fit.t_statistic / fit.standard_error,
        ),
        Mistake(
            "upside-down",
            "looks like the standard error divided by the slope",
            "The slope goes on top",
            lambda fit: 1 / fit.t_statistic,
        ),
        Mistake(
            "f-statistic",
            "looks like the F statistic, which is t squared",
            "Read the column for t in the row for {x}",
            lambda fit: fit.t_statistic**2,
        ),
        Mistake(
            "critical-value",
            "looks like the critical value t*",
            "That comes from the t distribution, and the statistic comes from your data",
            lambda fit: fit.t_star,
        ),
        _make_degrees_of_freedom_mistake(lambda fit: fit.t_statistic),
        make_sign_mistake(lambda fit: fit.t_statistic),
    ),
)

P_VALUE = Quantity(
    "p_value",
    lambda fit: fit.p_value,
    lessons.INFERENCE,
    "Use `stats.t.sf` to find the area beyond your t statistic, and decide how many tails count",
    derivations=(
        Derivation(("t_statistic",)),
        Derivation(("slope", "standard_error")),
        Derivation((), _compute_p_value_from_cdf),
    ),
    compute_scale=lambda fit: 1e-280,  # near the underflow limit of a float
    mistakes=(
        Mistake(
            "p-of-zero",
            "is zero, and a p-value never is",
            "A printed table rounds a tiny one to zero, and so does `1 - cdf`. Take it from "
            "`model.pvalues`, or use `stats.t.sf`",
            lambda fit: 0,
        ),
        Mistake(
            "tails",
            "looks like the p-value for another alternative",
            "A two-sided test counts both tails, and a one-sided test only the one that it names",
            lambda fit: [
                fit.replace(alternative=alternative).p_value
                for alternative in ("two-sided", "greater", "less")
            ],
        ),
        Mistake(
            "one-minus-p",
            "looks like the area on the wrong side of your t statistic",
            "The p-value is the area beyond it, in the tails",
            lambda fit: [1 - fit.p_value, 2 - fit.p_value],
        ),
        Mistake(
            "normal-for-t",
            "looks like an area under the normal curve",
            "Sigma was estimated, so use the t distribution with n - 2 degrees of freedom",
            lambda fit: _use_normal_distribution(fit).p_value,
        ),
        _make_intercept_row_mistake(lambda fit: fit.p_value),
        _make_zero_null_mistake(lambda fit: fit.p_value),
        _make_degrees_of_freedom_mistake(lambda fit: fit.p_value),
    ),
)

MARGIN_ALONE = Mistake(
    "margin-alone",
    "looks like the margin of error alone",
    "Subtract it from the slope and add it to the slope, and give both ends",
    lambda fit: fit.t_star * fit.standard_error * INTERVAL_SIGNS,
)

SLOPE_INTERVAL = Quantity(
    "slope_interval",
    lambda fit: fit.slope_interval,
    lessons.INFERENCE,
    "Check which rows and which level you used, and go t* standard errors each way from the slope",
    derivations=(Derivation(("slope", "standard_error", "t_star")),),
    compute_scale=lambda fit: fit.sd_y / fit.sd_x,
    mistakes=(
        Mistake(
            "normal-for-t",
            "looks as if a value from the normal curve, or a round one, stood in for t*",
            "Take t* from the t distribution with n - 2 degrees of freedom",
            _compute_normal_intervals,
        ),
        make_level_mistake(lambda fit: fit.slope_interval),
        Mistake(
            "one-standard-error",
            "goes only one standard error each way",
            "Multiply the standard error by t* first",
            lambda fit: fit.replace(t_star=1).slope_interval,
        ),
        MARGIN_ALONE,
        Mistake(
            "sigma",
            "looks as if sigma stood in for the slope's standard error",
            "Read the standard error in the row for {x}",
            lambda fit: fit.replace(standard_error=fit.sigma).slope_interval,
        ),
        _make_intercept_row_mistake(lambda fit: fit.slope_interval),
        _make_degrees_of_freedom_mistake(lambda fit: fit.slope_interval),
        Mistake(
            "column-for-row",
            "holds one end of the slope's interval, and one end of the intercept's",
            "That is a column of the table. Take the row for {x}, with `.loc` or `.iloc`",
            lambda fit: list(
                np.sort([fit.slope_interval, fit.intercepts_row.slope_interval], axis=0).T
            ),
        ),
    ),
)
