"""Mistakes in a model with a categorical predictor, its coefficients and its group means."""

import numpy as np

from slrhelpers.checks import lessons
from slrhelpers.checks.comparison import Mistake
from slrhelpers.checks.mistakes import ADD_CONSTANT, USE_C, WHICH_BASELINE, Derivation, Quantity

GROUPS_MODEL = Quantity(
    "model",
    lambda groups: groups.compute_sorted_coefficients(groups.baseline),
    lessons.CATEGORICAL,
    "Call `fit` with a formula that has {y} left of the ~ and only {x} right of it",
    mistakes=(
        Mistake(
            "wrong-baseline",
            "has another level as its baseline",
            WHICH_BASELINE,
            lambda groups: [
                groups.compute_sorted_coefficients(other) for other in groups.other_baselines
            ],
        ),
        Mistake(
            "numeric-codes",
            "draws one straight line through numeric codes for {x}",
            USE_C,
            lambda groups: [
                (
                    groups.on_codes.intercept - first_code * groups.on_codes.slope,
                    groups.on_codes.slope,
                )
                for first_code in (0, 1)
            ],
        ),
        Mistake(
            "no-baseline",
            "has a column for every level of {x} beside its intercept, so it has no baseline",
            'Leave the baseline\'s column out, with `drop_first=True` or `drop="first"`',
            # The design matrix is singular. These are scikit-learn's and statsmodels' solutions.
            lambda groups: [
                (intercept, *np.sort(groups.means - intercept))
                for intercept in (groups.means.mean(), groups.means.sum() / (len(groups.means) + 1))
            ],
        ),
        Mistake(
            "no-intercept",
            "has no intercept, so it has no baseline",
            ADD_CONSTANT,
            lambda groups: (0, *np.sort(groups.means)),
        ),
    ),
)

COEFFICIENT = Quantity(
    "coefficient",
    lambda groups: groups.differences[groups.at],
    lessons.CATEGORICAL,
    "Display the model's table with `tidy`, and find the estimate in that level's row",
    derivations=(
        Derivation(
            ("means",), lambda groups: groups.means[groups.at] - groups.means[groups.baseline]
        ),
    ),
    compute_scale=lambda groups: groups.on_codes.sd_y,
    mistakes=(
        Mistake(
            "mean-for-coefficient",
            "looks like that group's mean",
            "Its coefficient is how far that mean lies from the baseline's",
            lambda groups: groups.means[groups.at],
        ),
        Mistake(
            "wrong-baseline",
            "looks like a difference from another baseline",
            WHICH_BASELINE,
            lambda groups: [
                groups.means[groups.at] - groups.means[other]
                for other in groups.other_baselines
                if other != groups.at
            ],
        ),
        Mistake(
            "sign-flipped",
            "has the wrong sign",
            "It is that level's mean minus the mean for {baseline}. Keep any minus sign",
            lambda groups: -groups.differences[groups.at],
        ),
        Mistake(
            "other-row",
            "looks like the estimate in another row of the table",
            "Find the row that names the level in the question",
            lambda groups: list(np.delete(groups.coefficients, groups.at)),
        ),
        Mistake(
            "numeric-codes",
            "looks like the slope of a line through numeric codes for {x}",
            USE_C,
            lambda groups: groups.on_codes.slope,
        ),
    ),
)

GROUP_MEANS = Quantity(
    "means",
    lambda groups: groups.intercept + groups.differences,
    lessons.CATEGORICAL,
    "Find the mean of {y} for each level of {x}, with `groupby` or `predict`, and keep each "
    "level's name beside its value",
    derivations=(Derivation(("intercept", "differences")),),
    compute_scale=lambda groups: groups.on_codes.sd_y,
    mistakes=(
        Mistake(
            "coefficient-for-mean",
            "looks like the model's coefficients",
            "A level's coefficient is a difference from the baseline, so add the intercept to it",
            lambda groups: [groups.coefficients, groups.differences],
        ),
        Mistake(
            "wrong-baseline",
            "looks as if the intercept and the differences went to the wrong levels",
            WHICH_BASELINE,
            lambda groups: [
                *(groups.means[other] + groups.differences for other in groups.other_baselines),
                *(
                    np.insert(np.delete(groups.means, groups.baseline), index, groups.intercept)
                    for index in groups.other_baselines
                ),
            ],
        ),
        Mistake(
            "numeric-codes",
            "looks like points on a line through numeric codes for {x}",
            USE_C,
            lambda groups: groups.on_codes.intercept + groups.on_codes.slope * groups.codes,
        ),
        Mistake(
            "medians",
            "looks like the groups' medians",
            "A box plot marks medians, but regression works with means",
            lambda groups: groups.medians,
        ),
        Mistake(
            "running-total",
            "looks as if each level's coefficient was added to the level before it",
            "Every coefficient is a difference from {baseline}, so add each to the intercept alone",
            lambda groups: groups.intercept + np.cumsum(groups.differences),
        ),
    ),
)
