"""Questions on lesson 3: residuals, the least squares formulas and sigma."""

import numpy as np
from numpy.random import Generator

from slrhelpers.checks.mistakes.coefficients import INTERCEPT, SLOPE
from slrhelpers.checks.mistakes.predictions import RESIDUAL
from slrhelpers.checks.mistakes.variation import RSS, SIGMA
from slrhelpers.checks.reference import Fit
from slrhelpers.quizzes.builders import (
    derive_value,
    list_mistakes,
    make_choice_question,
    make_numeric_question,
)
from slrhelpers.quizzes.context import Sample
from slrhelpers.quizzes.formatting import (
    count_decimals,
    format_answer,
    format_number,
    format_operand,
    format_table,
    round_significant,
)
from slrhelpers.quizzes.givens import (
    describe_line,
    describe_summary,
    format_line,
    get_direction,
    round_fit,
)
from slrhelpers.quizzes.question import Number, Question
from slrhelpers.quizzes.template import define_template

LESSON = "03-least-squares"


@define_template("residual", LESSON, "Residuals", minutes=3)
def make_residual_question(sample: Sample, rng: Generator) -> Question:
    """Compute one case's residual."""
    context, x, y = sample.context, sample.context.x, sample.context.y
    index = rng.integers(len(sample.x))
    at, observed = round(sample.x[index], x.decimals), round(sample.y[index], y.decimals)
    fit = round_fit(sample.fit, "intercept", "slope").replace(at=at, observed=observed)
    answer = RESIDUAL.compute_value(fit)
    return make_numeric_question(
        describe_line(sample),
        f"One {context.case}'s {x} is {x.format_recorded(at)}, and its {y} is "
        f"{y.format_recorded(observed)}. What is its residual?",
        answer=answer,
        unrounded_answer=sample.fit.residuals[index],
        mistakes=list_mistakes(
            RESIDUAL, fit, sample, ["predicted-minus-observed", "fitted-value", "no-brackets"]
        ),
        hint=(
            "Find the line's prediction for this case first. A residual is observed minus "
            "predicted."
        ),
        solution=(
            f"The prediction is {format_line(fit.intercept, fit.slope, format_operand(at, 10))} = "
            f"{format_number(fit.prediction, 6)}. The residual is {format_number(observed, 10)} − "
            f"{format_operand(fit.prediction, 6)} = {format_answer(answer)}."
        ),
    )


@define_template(
    "rss-of-a-line", LESSON, "One score for the whole line", minutes=5, row_range=(4, 4)
)
def make_rss_of_candidate_question(sample: Sample, rng: Generator) -> Question:
    """Score a candidate line on four points."""
    context, x, y = sample.context, sample.context.x, sample.context.y
    get_direction(sample.fit)
    slope = round_significant(sample.fit.slope, 2)
    intercept = round_significant(sample.fit.mean_y - slope * sample.fit.mean_x, 2)
    recorded = Fit.from_arrays(sample.x.round(x.decimals), sample.y.round(y.decimals))
    fit = recorded.replace(slope=slope, intercept=intercept)
    rows = [
        (str(number), format_number(a, 10), format_number(b, 10))
        for number, (a, b) in enumerate(zip(fit.x, fit.y, strict=True), start=1)
    ]
    residuals = ", ".join(format_number(round(residual, 10)) for residual in fit.residuals)
    return make_numeric_question(
        sample.introduction,
        format_table((context.case, x.name, y.name), rows),
        f"A classmate suggests the line: predicted {y} = {format_line(intercept, slope, x.name)}. "
        "What is its RSS?",
        answer=RSS.compute_value(fit),
        mistakes=list_mistakes(RSS, fit, sample, ["mean-for-sum", "not-squared", "tss-for-rss"]),
        hint="Find each row's prediction and residual. Then square the residuals, and add them up.",
        solution=(
            f"Observed minus predicted gives the residuals {residuals}. Their squares add up to "
            f"{format_answer(fit.rss)}."
        ),
    )


@define_template("slope-from-summary", LESSON, "The formulas", minutes=3)
def make_slope_from_summary_question(sample: Sample, rng: Generator) -> Question:
    """Find the slope from the correlation and two standard deviations."""
    x, y = sample.context.x, sample.context.y
    fit = round_fit(sample.fit, "r", "sd_x", "sd_y")
    fit = fit.replace(slope=derive_value(SLOPE, fit, "r", "sd_x", "sd_y"))
    return make_numeric_question(
        describe_summary(sample),
        f"The correlation is {format_number(fit.r)}. What is the least squares slope for "
        f"predicting {y} from {x}?",
        answer=fit.slope,
        unrounded_answer=sample.fit.slope,
        mistakes=list_mistakes(
            SLOPE,
            fit,
            sample,
            ["swapped-axes", "correlation", "sd-ratio", "variances", "sign-flipped"],
        ),
        hint=(
            "Multiply r by a ratio of the standard deviations. The slope's units tell you which "
            "goes on top."
        ),
        solution=(
            "The slope is r times the response's standard deviation, over the predictor's: "
            f"{format_number(fit.r)} × {format_number(fit.sd_y)} / {format_number(fit.sd_x)} = "
            f"{format_answer(fit.slope)}."
        ),
    )


@define_template("intercept-from-summary", LESSON, "The formulas", minutes=3)
def make_intercept_from_summary_question(sample: Sample, rng: Generator) -> Question:
    """Find the intercept from the slope and two means."""
    x, y = sample.context.x, sample.context.y
    fit = round_fit(sample.fit, "slope", "mean_x", "mean_y")
    fit = fit.replace(intercept=derive_value(INTERCEPT, fit, "slope", "mean_x", "mean_y"))
    return make_numeric_question(
        describe_summary(sample),
        f"The least squares slope for predicting {y} from {x} is {format_number(fit.slope)}. What "
        "is the intercept?",
        answer=fit.intercept,
        unrounded_answer=sample.fit.intercept,
        mistakes=list_mistakes(
            INTERCEPT, fit, sample, ["plus-for-minus", "mean-of-y", "swapped-axes", "sign-flipped"]
        ),
        hint="The line passes through the point of the two means.",
        solution=(
            "The intercept is the response's mean, minus the slope times the predictor's mean: "
            f"{format_number(fit.mean_y)} − {format_operand(fit.slope)} × "
            f"{format_operand(fit.mean_x)} = {format_answer(fit.intercept)}."
        ),
    )


@define_template("slope-with-swapped-axes", LESSON, "The formulas", minutes=4, needs_reasoning=True)
def make_swapped_slope_question(sample: Sample, rng: Generator) -> Question:
    """Find the slope after the response and the predictor swap roles."""
    x, y = sample.context.x, sample.context.y
    fit = round_fit(sample.fit, "r", "slope")
    get_direction(fit)
    sd_ratio = fit.slope / fit.r
    answer = fit.replace(sd_x=1, sd_y=sd_ratio).swapped_slope
    return make_numeric_question(
        f"{sample.introduction} The correlation is {format_number(fit.r)}, and the least squares "
        f"slope for predicting {y} from {x} is {format_number(fit.slope)}. What is the slope for "
        f"predicting {x} from {y}?",
        answer=answer,
        unrounded_answer=sample.fit.swapped_slope,
        mistakes=[
            Number(
                1 / fit.slope,
                "That turns the same line round. The new line minimizes other misses, so it is "
                "another line.",
            ),
            Number(
                fit.slope, "That is the first slope. Unlike r, a slope changes when the roles do."
            ),
            Number(
                1 / sd_ratio,
                "That looks like the ratio of the standard deviations alone. Multiply it by r.",
            ),
        ],
        hint=(
            "A slope is r times a ratio of standard deviations. Find that ratio, and turn it "
            "upside down."
        ),
        solution=(
            f"The ratio of the standard deviations is {format_number(fit.slope)} / "
            f"{format_operand(fit.r)} = {format_number(sd_ratio)}. Swapping keeps r and inverts "
            f"the ratio, so the slope is {format_number(fit.r)} / {format_number(sd_ratio)} = "
            f"{format_answer(answer)}."
        ),
    )


@define_template(
    "missing-residual", LESSON, "Four properties", minutes=3, needs_reasoning=True, row_range=(5, 6)
)
def make_missing_residual_question(sample: Sample, rng: Generator) -> Question:
    """Find a lost residual from the others."""
    residuals = sample.fit.residuals
    decimals = count_decimals(np.abs(residuals).max(), 3)
    known = residuals[:-1].round(decimals)
    total = round(known.sum(), decimals)
    listed = "; ".join(format_number(residual, 10) for residual in known)
    return make_numeric_question(
        f"{sample.introduction} You fit the least squares line, but lose one residual. "
        f"The others are: {listed}. What is the lost residual?",
        answer=-total,
        unrounded_answer=residuals[-1],
        mistakes=[
            Number(total, "That is the sum of the others. The lost one must cancel it."),
            Number(
                total / len(known),
                "That looks like the mean of the others. The lost one must cancel their sum.",
            ),
            Number(0, "It is the sum of all the residuals that is 0."),
        ],
        hint="What do the residuals of a least squares line add up to?",
        solution=(
            f"The residuals add up to 0. The others add up to {format_number(total, 10)}, so the "
            f"lost one is {format_number(-total, 10)}."
        ),
    )


@define_template(
    "residual-or-error", LESSON, "Residuals are not errors", minutes=2, needs_reasoning=True
)
def make_effect_of_new_sample_question(sample: Sample, rng: Generator) -> Question:
    """Say what a new sample changes: a case's residual, or its error."""
    case, cases = sample.context.case, sample.context.cases
    error_is_fixed = "An error is measured from the population's line, which no sample changes."
    residual_moves = "A residual is measured from the fitted line, which changes with the sample."
    return make_choice_question(
        rng,
        f"{sample.introduction} You fit a line. Then you keep the first {case}, replace all the "
        f"other {cases} by new ones from the same population, and fit again. What happens to the "
        f"{case} that you kept?",
        answer="Its residual changes, and its error is the same",
        distractors={
            "Its residual and its error both change": error_is_fixed,
            "Neither its residual nor its error changes": residual_moves,
            "Its residual becomes equal to its error": (
                "That would need the fitted line to be exactly the population's."
            ),
            "Its error changes, and its residual stays as it was": (
                f"{error_is_fixed} {residual_moves}"
            ),
            "Its residual becomes 0, since it was already in a fit": (
                "The new line need not pass through that point."
            ),
            "Both stay the same, since they are two names for one thing": (
                f"{error_is_fixed} {residual_moves}"
            ),
        },
        hint="From which line is each of them measured?",
        solution=f"{residual_moves} {error_is_fixed}",
    )


@define_template("sigma-from-rss", LESSON, "Estimating sigma", minutes=3, row_range=(8, 20))
def make_sigma_question(sample: Sample, rng: Generator) -> Question:
    """Estimate sigma from the RSS."""
    fit = round_fit(sample.fit, "rss")
    return make_numeric_question(
        f"{sample.introduction} The least squares line for predicting {sample.context.y} has an "
        f"RSS of {format_number(fit.rss)}. What is the estimate of σ, the residual standard error?",
        answer=SIGMA.compute_value(fit),
        unrounded_answer=sample.fit.sigma,
        mistakes=list_mistakes(
            SIGMA, fit, sample, ["degrees-of-freedom", "variance", "not-divided"]
        ),
        hint="Divide by the degrees of freedom, and then return to the response's units.",
        solution=(
            f"The estimate is √(RSS / (n − 2)) = √({format_number(fit.rss)} / {fit.n - 2}) = "
            f"{format_answer(fit.sigma)}."
        ),
    )
