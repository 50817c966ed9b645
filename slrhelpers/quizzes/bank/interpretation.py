"""Questions on lesson 4: what the coefficients mean, and when to trust a prediction."""

import numpy as np
from numpy.random import Generator

from slrhelpers.checks.mistakes.predictions import PREDICTION
from slrhelpers.quizzes.builders import (
    choose_one,
    list_mistakes,
    make_choice_question,
    make_numeric_question,
)
from slrhelpers.quizzes.context import Sample
from slrhelpers.quizzes.formatting import (
    format_answer,
    format_number,
    format_operand,
)
from slrhelpers.quizzes.givens import (
    describe_line,
    describe_tidy_table,
    format_line,
    get_direction,
    round_fit,
)
from slrhelpers.quizzes.question import Number, Question, require_suitable
from slrhelpers.quizzes.template import define_template

LESSON = "04-interpreting-and-predicting"


@define_template("interpret-slope", LESSON, "What the slope says", minutes=2)
def make_slope_meaning_question(sample: Sample, rng: Generator) -> Question:
    """Choose the right interpretation of a slope."""
    case, cases, x, y = (
        sample.context.case,
        sample.context.cases,
        sample.context.x,
        sample.context.y,
    )
    fit, direction = sample.fit, get_direction(sample.fit)
    step, size = x.format(1), y.format(abs(fit.slope))
    answer = f"Where {x} is higher by {step}, {y} is {direction.word} by {size}, on average"
    return make_choice_question(
        rng,
        describe_tidy_table(sample),
        "Which is the best interpretation of the slope?",
        answer=answer,
        distractors={
            f"Where {x} is higher by {step}, {y} is always {direction.word} by {size}": (
                "The line describes a mean. Particular cases scatter around it."
            ),
            (
                f"Raising one {case}'s {x} by {step} makes its {y} {direction.word} by {size}, on "
                "average"
            ): (f"That claims a cause. The data only compares different {cases}."),
            (
                f"Where {y} is higher by {y.format(1)}, we expect {x} to be {direction.word} by "
                f"{x.format(abs(fit.slope))}, on average"
            ): ("That swaps the variables, which takes another line."),
            (
                f"Where {x} is higher by {step}, we expect {y} to be {direction.opposite} by "
                f"{size}, on average"
            ): ("That has the wrong direction. Look at the slope's sign."),
            f"Where {x} is {step}, {y} is {y.format(fit.slope)}, on average": (
                "A slope is a difference between cases, and not a prediction."
            ),
            f"Where {x} is higher by {step}, {y} is {y.format(fit.intercept)}, on average": (
                "That number is the intercept."
            ),
        },
        hint=(
            "A good sentence compares cases, names both variables with their units, and says that "
            "it is about the mean."
        ),
        solution=f"The slope is the estimate in the row for {x.column}. {answer}.",
    )


@define_template(
    "interpret-intercept", LESSON, "What the intercept says", minutes=3, needs_reasoning=True
)
def make_intercept_meaning_question(sample: Sample, rng: Generator) -> Question:
    """Decide whether an intercept means anything."""
    cases, x, y = sample.context.cases, sample.context.x, sample.context.y
    low, high = sample.x.min(), sample.x.max()
    includes_zero = low <= 0 <= high
    require_suitable(includes_zero or low >= 0.35 * (high - low))
    at_zero = f"the mean {y} where {x} is 0"
    meaningful = f"It estimates {at_zero}, and the data supports that"
    meaningless = "It only sets the line's height, since 0 is far from the values in the data"
    if includes_zero:
        answer, wrong_verdict = meaningful, meaningless
        reason = f"The data reaches 0, so the intercept estimates {at_zero}."
    else:
        answer, wrong_verdict = meaningless, meaningful
        reason = (
            f"The smallest {x} is {x.format_recorded(low)}, so a prediction at 0 is an "
            "extrapolation."
        )
    return make_choice_question(
        rng,
        describe_line(sample),
        f"In the sample, {x} runs from {x.format_recorded(low)} to {x.format_recorded(high)}. "
        "What should you say about the intercept?",
        answer=answer,
        distractors={
            wrong_verdict: reason,
            f"It is the mean {y} of the sample": (
                f"The line has that height at the mean {x}, and not at 0."
            ),
            f"It is the mean {x} where {y} is 0": "That swaps the variables.",
            f"It is the lowest {y} that is possible": (
                "It is the line's height at 0, which need not be a limit."
            ),
            (
                f"It is the exact {y} of all {cases} whose {x} is 0, since the line has no error "
                "there"
            ): ("The line gives a mean, and cases scatter around it at every value."),
            (
                "It should be removed from the model, because the line must always pass "
                "through the point (0, 0)"
            ): ("Without it, the line would have to tilt to reach the data. Keep it."),
        },
        hint="The intercept is the prediction at 0. Does the data come near there?",
        solution=f"{reason} Keep it in the model either way.",
    )


@define_template(
    "intercept-after-a-shift", LESSON, "What the intercept says", minutes=3, needs_reasoning=True
)
def make_shifted_intercept_question(sample: Sample, rng: Generator) -> Question:
    """Find the intercept after the predictor is measured from another origin."""
    x = sample.context.x
    shift = sample.choose_x(rng, 0.3, 0.7)
    require_suitable(shift > 0)
    fit = round_fit(sample.fit, "intercept", "slope").replace(at=shift)
    answer = PREDICTION.compute_value(fit)
    return make_numeric_question(
        describe_line(sample),
        f"You subtract {x.format_recorded(shift)} from every value of {x}, and fit again. What is "
        "the new intercept?",
        answer=answer,
        unrounded_answer=sample.fit.replace(at=shift).prediction,
        mistakes=[
            Number(
                fit.intercept,
                "That is the old intercept. The new 0 is at another place on the same line.",
            ),
            Number(
                fit.replace(at=-shift).prediction,
                "That moves the wrong way along the line. Which old value becomes 0?",
            ),
            Number(
                fit.intercept - shift,
                "That subtracts from the response, but it is the predictor that changed.",
            ),
        ],
        hint="The points and the line don't move. Only the numbers on the horizontal axis do.",
        solution=(
            f"The new 0 is the old {format_number(shift, 10)}. The line's height there is "
            f"{format_line(fit.intercept, fit.slope, format_operand(shift, 10))} = "
            f"{format_answer(answer)}."
        ),
    )


@define_template(
    "slope-in-new-units", LESSON, "What the slope says", minutes=3, needs_reasoning=True
)
def make_slope_in_new_units_question(sample: Sample, rng: Generator) -> Question:
    """Find the slope after a variable changes its units."""
    x, y, fit = sample.context.x, sample.context.y, round_fit(sample.fit, "slope")
    variable = choose_one(rng, (x, y))
    unit, factor = variable.larger_unit or (f"tens of {variable.unit or 'units'}", 10)
    if variable is x:
        answer, opposite = fit.slope * factor, fit.slope / factor
        reason = (
            f"One new unit of {x} is {factor} old ones, so the slope is "
            f"{format_number(fit.slope)} × {factor}"
        )
    else:
        answer, opposite = fit.slope / factor, fit.slope * factor
        reason = (
            f"Every rise is divided by {factor}, so the slope is {format_number(fit.slope)} / "
            f"{factor}"
        )
    return make_numeric_question(
        describe_line(sample),
        f"You record {variable} in {unit} instead, so that every value is divided by {factor}. "
        "What is the new slope?",
        answer=answer,
        mistakes=[
            Number(
                opposite,
                f"That converts the wrong way. The slope is the change in {y} for one unit of {x}.",
            ),
            Number(fit.slope, "That is the old slope. Unlike r, a slope has units."),
        ],
        hint="A slope is a rise over a run. Which of the two is now a smaller number?",
        solution=f"{reason} = {format_answer(answer)}.",
    )


@define_template(
    "causal-claim", LESSON, "Association is not causation", minutes=2, needs_reasoning=True
)
def make_causal_claim_question(sample: Sample, rng: Generator) -> Question:
    """Say what is wrong with a causal claim from observational data."""
    case, x, y = sample.context.case, sample.context.x, sample.context.y
    fit, direction = sample.fit, get_direction(sample.fit)
    no_number_shows = "No number from observational data can rule out a confounder."
    return make_choice_question(
        rng,
        describe_line(sample),
        f'The data is observational. A classmate says, "This proves that adding {x.format(1)} to '
        f"a {case}'s {x} would make its {y} {direction.word} by {y.format(abs(fit.slope))}, on "
        'average." What is wrong with that?',
        answer="Something else could influence both variables, and add to the slope",
        distractors={
            "Nothing, since that is what a slope means": (
                "A slope compares different cases. It doesn't say what changing one would do."
            ),
            "Nothing, provided that the correlation is strong": no_number_shows,
            "The number should be the intercept": (
                "The number is right for a comparison. It is the claim of cause that fails."
            ),
            "Only that the sample is small: a larger one would prove the cause": no_number_shows,
            f"The data proves the reverse, that it is {y} which causes a change in {x}": (
                "The data shows no cause in either direction."
            ),
            "The slope can't be used for anything, even to predict, without an experiment": (
                "A clue needn't be a cause, so the line can still predict."
            ),
        },
        hint="Did anyone set the predictor's values by chance?",
        solution=(
            f"The slope compares {sample.context.cases} that may differ in many ways. A "
            "confounder could produce part or all of it, so it shows association and proves no "
            "cause."
        ),
    )


@define_template("predict-from-table", LESSON, "Predicting", minutes=3)
def make_prediction_question(sample: Sample, rng: Generator) -> Question:
    """Predict a response from a tidy table."""
    case, x, y = sample.context.case, sample.context.x, sample.context.y
    at = sample.choose_x(rng)
    fit = round_fit(sample.fit, "intercept", "slope").replace(at=at)
    answer = PREDICTION.compute_value(fit)
    labels = ["intercept-left-out", "coefficients-swapped", "intercept-sign", "solved-for-x"]
    return make_numeric_question(
        describe_tidy_table(sample),
        f"Predict the {y} of a new {case} whose {x} is {x.format_recorded(at)}.",
        answer=answer,
        unrounded_answer=sample.fit.replace(at=at).prediction,
        mistakes=list_mistakes(PREDICTION, fit, sample, labels),
        hint=(
            "The two estimates are the intercept and the slope. You don't need the standard errors."
        ),
        solution=(
            f"The prediction is {format_line(fit.intercept, fit.slope, format_operand(at, 10))} = "
            f"{format_answer(answer)}."
        ),
    )


@define_template("extrapolation", LESSON, "Extrapolation", minutes=2)
def make_extrapolation_question(sample: Sample, rng: Generator) -> Question:
    """Recognise the prediction that is an extrapolation."""
    x, y = sample.context.x, sample.context.y
    low, high = sample.x.min(), sample.x.max()
    below, above = (
        round(low - 0.25 * (high - low), x.decimals),
        round(high + 0.25 * (high - low), x.decimals),
    )
    outside = choose_one(rng, (below, above))
    require_suitable(0 < outside <= x.maximum and not low <= outside <= high)
    inside = [sample.choose_x(rng, start, start + 0.15) for start in (0.02, 0.22, 0.42, 0.62, 0.82)]
    span = f"{x.format_recorded(low)} to {x.format_recorded(high)}"
    return make_choice_question(
        rng,
        describe_line(sample),
        f"In the sample, {x} runs from {span}, and {y} from {y.format_recorded(sample.y.min())} "
        f"to {y.format_recorded(sample.y.max())}. At which {x} would a prediction be an "
        "extrapolation?",
        answer=x.format_recorded(outside),
        distractors={
            x.format_recorded(value): f"That is inside the predictor's range, {span}."
            for value in inside
        },
        hint="Compare each value with the range of the predictor.",
        solution=f"Only {x.format_recorded(outside)} is outside the range of {x}, {span}. "
        "The data can't show whether the line continues there.",
    )


@define_template(
    "regression-to-the-mean", LESSON, "Regression to the mean", minutes=3, needs_reasoning=True
)
def make_predicted_z_score_question(sample: Sample, rng: Generator) -> Question:
    """Find how far from the mean the prediction for an extreme case lies."""
    case, x, y = sample.context.case, sample.context.x, sample.context.y
    fit = round_fit(sample.fit, "r")
    get_direction(fit)
    z_score = choose_one(rng, (-1.6, -1.5, -1.4, -1.2, 1.2, 1.4, 1.5, 1.6))
    answer = PREDICTION.compute_value(fit.replace(intercept=0, slope=fit.r, at=z_score))
    return make_numeric_question(
        f"{sample.introduction} The correlation is {format_number(fit.r)}. One {case}'s {x} has a "
        f"z-score of {format_number(z_score)}. What z-score does the least squares line predict "
        f"for its {y}?",
        answer=answer,
        mistakes=[
            Number(
                z_score * np.sign(fit.r),
                "That is as extreme as the predictor, which needs a perfect correlation.",
            ),
            Number(
                z_score / fit.r,
                "That divides by r. The prediction is closer to the mean than the predictor is.",
            ),
            Number(z_score * fit.r**2, "That uses R². In z-scores, the slope is r itself."),
            Number(-answer, "That has the wrong sign. Keep the signs of both r and the z-score."),
        ],
        hint=(
            "In z-scores, both standard deviations are 1 and both means are 0. What are the slope "
            "and intercept then?"
        ),
        solution=(
            "In z-scores the line has slope r and intercept 0, so it predicts "
            f"{format_number(fit.r)} × {format_operand(z_score)} = {format_answer(answer)}. That "
            "is closer to 0: regression to the mean."
        ),
    )
