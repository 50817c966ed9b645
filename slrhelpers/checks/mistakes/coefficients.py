"""Mistakes in the correlation, and in the least-squares line and its properties."""

import numpy as np
import pandas as pd

from slrhelpers.checks import lessons
from slrhelpers.checks.comparison import Mistake
from slrhelpers.checks.mistakes import (
    ADD_CONSTANT,
    RESPONSE_FIRST,
    ROUND_LAST,
    Derivation,
    Quantity,
    list_coarse_roundings,
    make_sign_mistake,
)

CORRELATION = Quantity(
    "r",
    lambda fit: fit.r,
    lessons.LINE,
    "Call `.corr()` on the values of {x}, with those of {y} as its argument",
    derivations=(
        Derivation(()),
        Derivation(("r_squared",), lambda fit: np.sign(fit.r) * np.sqrt(fit.r_squared)),
    ),
    decimals=3,
    compute_scale=lambda fit: 1,
    mistakes=(
        Mistake(
            "r-squared",
            "looks like R squared",
            "The correlation is not squared, and its sign gives the direction",
            lambda fit: fit.r**2,
        ),
        Mistake(
            "covariance",
            "looks like the covariance",
            "A correlation divides that by both standard deviations, so it has no units",
            lambda fit: [
                fit.r * fit.sd_x * fit.sd_y * factor for factor in (1, (fit.n - 1) / fit.n)
            ],
        ),
        Mistake(
            "wrong-columns",
            "matches the correlation of another pair of columns",
            "This question is about {x} and {y}",
            lambda fit: fit.list_other_correlations(),
        ),
        make_sign_mistake(lambda fit: fit.r),
        Mistake(
            "mixed-ddof",
            "looks as if one part was divided by n and another by n - 1",
            "pandas and `np.cov` divide by n - 1, and `np.std` and a mean by n. Use one throughout",
            lambda fit: [fit.r * fit.n / (fit.n - 1), fit.r * (fit.n - 1) / fit.n],
        ),
        Mistake(
            "diagonal",
            "looks like the correlation of a column with itself",
            "In a table of correlations, take a value off the diagonal, as `[0, 1]` does",
            lambda fit: 1,
        ),
        Mistake(
            "ranks",
            "looks like Spearman's correlation, which uses ranks",
            "The question asks for Pearson's, which is the default",
            lambda fit: pd.Series(fit.x).rank().corr(pd.Series(fit.y).rank()),
        ),
    ),
)

SLOPE = Quantity(
    "slope",
    lambda fit: fit.slope,
    lessons.LEAST_SQUARES,
    "Display the model's table with `tidy`, and find the estimate for {x}. By hand, start from r "
    "and the two standard deviations",
    derivations=(Derivation(("r", "sd_x", "sd_y"), lambda fit: fit.r * fit.sd_y / fit.sd_x),),
    compute_scale=lambda fit: fit.sd_y / fit.sd_x,
    mistakes=(
        # r * sx / sy is this same number, so no check can tell the two mistakes apart.
        Mistake(
            "swapped-axes",
            "looks like the slope for predicting {x} from {y}, which is also what you get with "
            "the ratio of standard deviations upside down",
            "The response, {y}, goes left of the ~, and its standard deviation goes on top",
            lambda fit: fit.swapped_slope,
        ),
        Mistake(
            "intercept",
            "looks like the intercept",
            "The slope is the other coefficient, the one that multiplies {x}",
            lambda fit: fit.intercept,
        ),
        Mistake(
            "correlation",
            "looks like the correlation",
            "Unlike r, a slope has units, those of {y} divided by those of {x}",
            lambda fit: fit.r,
        ),
        Mistake(
            "sd-ratio",
            "looks like a ratio of the two standard deviations alone",
            "Put the response's on top, and multiply by the correlation",
            lambda fit: [fit.sd_y / fit.sd_x, fit.sd_x / fit.sd_y],
        ),
        Mistake(
            "no-intercept",
            "looks like the slope of a line forced through the origin",
            ADD_CONSTANT,
            lambda fit: fit.origin_slope,
        ),
        Mistake(
            "mixed-ddof",
            "looks like a covariance over a variance, one divided by n - 1 and the other by n",
            "`np.cov` and `np.var` differ in this, so give both the same `ddof`",
            lambda fit: [fit.slope * fit.n / (fit.n - 1), fit.slope * (fit.n - 1) / fit.n],
        ),
        Mistake(
            "two-points",
            "looks like the slope between the first and last points",
            "Least squares lets every point pull on the line",
            lambda fit: [
                (fit.y[last] - fit.y[first]) / (fit.x[last] - fit.x[first])
                for first, last in [(0, -1), (fit.x.argmin(), fit.x.argmax())]
            ],
        ),
        Mistake(
            "standard-error",
            "looks like the slope's standard error",
            "You have the right row of the table, so now read its estimate",
            lambda fit: fit.standard_error,
        ),
        Mistake(
            "t-statistic",
            "looks like the slope's t statistic",
            "You have the right row of the table, so now read its estimate",
            lambda fit: fit.slope / fit.standard_error,
        ),
        make_sign_mistake(lambda fit: fit.slope),
        Mistake(
            "mixed-ddof",
            "looks as if one standard deviation was divided by n and the other by n - 1",
            "pandas' `.std()` and `np.std` differ in this, so use the same one for both",
            lambda fit: [fit.slope * (fit.n / (fit.n - 1)) ** power for power in (0.5, -0.5)],
        ),
        Mistake(
            "variances",
            "looks like r times a ratio of variances",
            "Use the standard deviations, which are their square roots",
            lambda fit: fit.slope * fit.sd_y / fit.sd_x,
        ),
        Mistake(
            "r-rounded",
            "looks like a slope from a correlation that was rounded too far",
            ROUND_LAST,
            lambda fit: [
                r * fit.sd_y / fit.sd_x
                for r in (round(fit.r, 1), round(fit.r, 2))
                if 0 < abs(r) < 1
            ],
        ),
    ),
)

INTERCEPT = Quantity(
    "intercept",
    lambda fit: fit.intercept,
    lessons.LEAST_SQUARES,
    "Display the model's table with `tidy`, and find the intercept's row. By hand, start from the "
    "slope and the two means",
    derivations=(
        Derivation(("slope", "mean_x", "mean_y"), lambda fit: fit.mean_y - fit.slope * fit.mean_x),
    ),
    compute_scale=lambda fit: fit.sd_y + abs(fit.mean_y),
    mistakes=(
        Mistake(
            "slope",
            "looks like the slope",
            "The intercept is the other coefficient, the one that stands alone",
            lambda fit: fit.slope,
        ),
        Mistake(
            "sign-flipped",
            "seems to have the wrong sign",
            "Start from the mean of {y} and subtract, and keep any minus sign that you copy",
            lambda fit: -fit.intercept,
        ),
        Mistake(
            "mean-of-y",
            "looks like the mean of {y}",
            "The line has that height at the mean of {x}, so follow it from there back to zero",
            lambda fit: fit.mean_y,
        ),
        Mistake(
            "plus-for-minus",
            "looks like the mean of {y} plus the slope times the mean of {x}",
            "Going from the mean of {x} back to zero takes that product away",
            lambda fit: fit.mean_y + fit.slope * fit.mean_x,
        ),
        Mistake(
            "swapped-axes",
            "looks like the intercept with {x} and {y} swapped",
            RESPONSE_FIRST,
            lambda fit: [fit.swapped_intercept, fit.mean_x - fit.slope * fit.mean_y],
        ),
        Mistake(
            "no-intercept", "is what a model with no intercept gives", ADD_CONSTANT, lambda fit: 0
        ),
        Mistake(
            "slope-rounded",
            "looks like an intercept from a slope that was rounded too far",
            ROUND_LAST,
            lambda fit: [
                fit.mean_y - slope * fit.mean_x for slope in list_coarse_roundings(fit.slope)
            ],
        ),
    ),
)

LINE_MODEL = Quantity(
    "model",
    lambda fit: (fit.intercept, fit.slope),
    lessons.LEAST_SQUARES,
    "Call `fit` with a formula that has {y} left of the ~ and only {x} right of it",
    mistakes=(
        Mistake(
            "swapped-axes",
            "predicts {x} from {y}",
            RESPONSE_FIRST,
            lambda fit: (fit.swapped_intercept, fit.swapped_slope),
        ),
        Mistake(
            "no-intercept", "has no intercept", ADD_CONSTANT, lambda fit: (0, fit.origin_slope)
        ),
        Mistake(
            "wrong-columns",
            "predicts {y} from another column",
            "The predictor in this question is {x}",
            lambda fit: fit.list_other_lines(),
        ),
    ),
)

# The quantities of `check.line_property`, by its `which` argument.
PROPERTIES = {
    "height-at-mean": Quantity(
        "height_at_mean",
        lambda fit: fit.intercept + fit.slope * fit.mean_x,
        lessons.LEAST_SQUARES,
        "Put the mean of {x} into the fitted equation",
        derivations=(Derivation(("intercept", "slope", "mean_x")),),
        mistakes=(
            Mistake(
                "intercept-left-out",
                "looks like the slope times the mean of {x}, and no more",
                "Add the intercept",
                lambda fit: fit.slope * fit.mean_x,
            ),
            Mistake(
                "mean-of-x",
                "looks like the mean of {x}",
                "That is where to stand, and the question asks how high the line is there",
                lambda fit: fit.mean_x,
            ),
        ),
    ),
    "residual-sum": Quantity(
        "residual_sum",
        lambda fit: fit.residuals.sum(),
        lessons.LEAST_SQUARES,
        "Call `.sum()` on the residuals, just as they are",
        derivations=(Derivation(("intercept", "slope")), Derivation(("residuals",))),
        compute_scale=lambda fit: np.abs(fit.y).sum() + fit.n * abs(fit.intercept),
        mistakes=(
            Mistake(
                "signs-lost",
                "looks like a sum of squared or absolute residuals",
                "This time, let each residual keep its sign",
                lambda fit: [fit.rss, np.abs(fit.residuals).sum()],
            ),
        ),
    ),
    "residual-correlation": Quantity(
        "residual_correlation",
        lambda fit: np.corrcoef(fit.x, fit.residuals)[0, 1],
        lessons.LEAST_SQUARES,
        "Call `.corr()` on the residuals, with the values of {x} as its argument",
        derivations=(Derivation(("slope",)), Derivation(("residuals",))),
        compute_scale=lambda fit: 1 + (abs(fit.mean_y) + abs(fit.intercept)) / fit.sigma,
        decimals=3,
        mistakes=(
            Mistake(
                "residuals-with-y",
                "looks like the correlation of the residuals with {y}",
                "Use the predictor, {x}",
                lambda fit: np.sqrt(1 - fit.r**2),
            ),
            Mistake(
                "y-for-residuals",
                "looks like the correlation of {x} with {y}",
                "Use the residuals in place of {y}",
                lambda fit: fit.r,
            ),
        ),
    ),
}
