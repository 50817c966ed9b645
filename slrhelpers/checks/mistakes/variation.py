"""Mistakes in the residuals, the sums of squares, R squared and sigma."""

import numpy as np

from slrhelpers.checks import lessons
from slrhelpers.checks.comparison import Mistake
from slrhelpers.checks.mistakes import (
    ADD_CONSTANT,
    OBSERVED_FIRST,
    Derivation,
    Quantity,
    make_brackets_mistake,
)

RESIDUALS = Quantity(
    "residuals",
    lambda fit: np.sort(fit.residuals),
    lessons.LEAST_SQUARES,
    "Work out what the line predicts from each row's {x}, and subtract that from its {y}",
    derivations=(Derivation(("intercept", "slope")),),
    mistakes=(
        Mistake(
            "predicted-minus-observed",
            "looks like predicted minus observed",
            OBSERVED_FIRST,
            lambda fit: np.sort(-fit.residuals),
        ),
        Mistake(
            "fitted-value",
            "looks like the fitted values",
            "The residuals are what is left of {y} once you take those away",
            lambda fit: np.sort(fit.fitted),
        ),
        make_brackets_mistake(lambda fit: np.sort(fit.y - fit.intercept + fit.slope * fit.x)),
        Mistake(
            "signs-lost",
            "looks like the residuals squared, or without their signs",
            "Keep each one as it is: negative below the line, and positive above it",
            lambda fit: [np.sort(np.abs(fit.residuals)), np.sort(fit.residuals**2)],
        ),
    ),
)

NOT_SQUARED = "Square each one before you add them up"

RSS = Quantity(
    "rss",
    lambda fit: fit.rss,
    lessons.LEAST_SQUARES,
    "Find each residual, square it, and add up the squares",
    derivations=(Derivation(("intercept", "slope")), Derivation(("residuals",))),
    compute_scale=lambda fit: fit.tss * 1e-6,
    mistakes=(
        Mistake(
            "not-squared",
            "looks like a sum of residuals that were not squared one by one",
            NOT_SQUARED,
            lambda fit: [
                fit.residuals.sum(),
                np.abs(fit.residuals).sum(),
                fit.residuals.sum() ** 2,
            ],
        ),
        Mistake(
            "mean-for-sum",
            "looks like an average of the squared residuals",
            "The RSS is their sum, with no division",
            lambda fit: [fit.rss / (fit.n - ddof) for ddof in (0, 1, 2)],
        ),
        Mistake(
            "tss-for-rss",
            "looks like the TSS, which measures from the mean of {y}",
            "The RSS measures from the line",
            lambda fit: fit.tss,
            lessons.R_SQUARED,
        ),
        make_brackets_mistake(
            lambda fit: np.square(fit.y - fit.intercept + fit.slope * fit.x).sum()
        ),
        Mistake(
            "explained",
            "looks like the explained sum of squares, from the mean up to the line",
            "The RSS measures from the line to each point. statsmodels calls it `ssr`",
            lambda fit: fit.tss - fit.rss,
        ),
        Mistake(
            "every-pair",
            "looks as if every prediction was subtracted from every value of {y}",
            "A column of shape (n, 1) and a flat array make a square table. Use `.ravel()`",
            lambda fit: fit.n * (2 * fit.tss - fit.rss),
        ),
    ),
)

TSS = Quantity(
    "tss",
    lambda fit: fit.tss,
    lessons.R_SQUARED,
    "Find how far each {y} is from their mean, square that, and add up the squares",
    derivations=(Derivation(("sd_y",)),),
    compute_scale=lambda fit: fit.tss,
    mistakes=(
        Mistake(
            "not-squared",
            "looks like a sum of distances that were not squared one by one",
            NOT_SQUARED,
            lambda fit: [0, np.abs(fit.y - fit.mean_y).sum()],
        ),
        Mistake(
            "mean-for-sum",
            "looks like the variance of {y}, which is an average",
            "The TSS is the sum of the squares, with no division",
            lambda fit: [fit.tss / fit.n, fit.tss / (fit.n - 1)],
        ),
        Mistake(
            "x-for-y",
            "looks like the sum of squares of {x}",
            "The TSS measures how much the response, {y}, varies",
            lambda fit: (fit.n - 1) * fit.sd_x**2,
        ),
        Mistake(
            "rss-for-tss",
            "looks like the RSS, which measures from the line",
            "The TSS measures from the mean of {y}",
            lambda fit: fit.rss,
        ),
        Mistake(
            "mixed-ddof",
            "looks like a variance multiplied by the wrong count",
            "pandas divides by n - 1 and numpy by n, so multiply back by the same",
            lambda fit: [fit.tss * fit.n / (fit.n - 1), fit.tss * (fit.n - 1) / fit.n],
        ),
        Mistake(
            "explained",
            "looks like the explained sum of squares, from the mean up to the line",
            "The TSS measures from the mean to each point",
            lambda fit: fit.tss - fit.rss,
        ),
        Mistake(
            "uncentred",
            "looks like the sum of the squares of {y} itself",
            "Subtract the mean before you square",
            lambda fit: fit.y @ fit.y,
        ),
    ),
)

R_SQUARED = Quantity(
    "r_squared",
    lambda fit: fit.r_squared,
    lessons.R_SQUARED,
    "Display `glance` of the model, and find the plain R squared. By hand, compare the RSS with "
    "the TSS",
    derivations=(
        Derivation(("r",)),
        *(
            Derivation((*inputs, "tss"), lambda fit: 1 - fit.rss / fit.tss)
            for inputs in [("rss",), ("residuals",), ("intercept", "slope")]
        ),
    ),
    compute_scale=lambda fit: 1,
    decimals=3,
    mistakes=(
        Mistake(
            "correlation",
            "looks like the correlation",
            "With one predictor, R squared is its square",
            lambda fit: [fit.r, abs(fit.r)],
        ),
        Mistake(
            "adjusted",
            "looks like adjusted R squared",
            "The plain one is printed close to it, without 'adj' in its name",
            lambda fit: 1 - (1 - fit.r**2) * (fit.n - 1) / (fit.n - 2),
        ),
        Mistake(
            "percentage",
            "looks like a percentage",
            "The question asks for a proportion, between zero and one",
            lambda fit: 100 * fit.r**2,
        ),
        Mistake(
            "unexplained",
            "looks like RSS / TSS, the share that the line leaves unexplained",
            "R squared is the rest",
            lambda fit: 1 - fit.r**2,
        ),
        Mistake(
            "no-intercept",
            "looks like the uncentred R squared of a model with no intercept",
            ADD_CONSTANT,
            lambda fit: fit.origin_slope * (fit.x @ fit.y) / (fit.y @ fit.y),
        ),
        Mistake(
            "arguments-swapped",
            "looks as if the observed and the predicted values changed places",
            "`r2_score` takes the observed values first",
            lambda fit: 1 - fit.rss / (fit.tss - fit.rss),
        ),
        Mistake(
            "r-rounded",
            "looks like the square of a correlation that was rounded too far",
            "Square the correlation with all of its digits, and round only at the end",
            lambda fit: np.round(fit.r, 2) ** 2,
        ),
    ),
)

SIGMA = Quantity(
    "sigma",
    lambda fit: fit.sigma,
    lessons.LEAST_SQUARES,
    "Add up the squared residuals, divide by their degrees of freedom, and take the square root",
    derivations=(
        Derivation(("rss",)),
        Derivation(("residuals",)),
        Derivation(("intercept", "slope")),
    ),
    mistakes=(
        Mistake(
            "standard-error",
            "looks like the slope's standard error",
            "That says how unsure the slope is, while sigma says how far points fall from the line",
            lambda fit: fit.standard_error,
        ),
        Mistake(
            "variance",
            "looks like sigma squared",
            "Take the square root to get back to the units of {y}",
            lambda fit: fit.sigma**2,
        ),
        Mistake(
            "degrees-of-freedom",
            "looks as if the RSS was divided by n or n - 1",
            "The line used up two estimates, so divide by n - 2",
            lambda fit: [np.sqrt(fit.rss / fit.n), np.sqrt(fit.rss / (fit.n - 1))],
        ),
        Mistake(
            "sd-of-y",
            "looks like the standard deviation of {y}",
            "Sigma measures the spread around the line, not around the mean",
            lambda fit: fit.sd_y,
        ),
        Mistake(
            "not-divided",
            "looks like the square root of the RSS itself",
            "Divide the RSS by n - 2 before you take the root",
            lambda fit: np.sqrt(fit.rss),
        ),
    ),
)
