"""Questions on lesson 9: when to take a logarithm, and what the slope then means."""

import numpy as np
from numpy.random import Generator

from slrhelpers.checks.mistakes.predictions import PREDICTION, adapt_to_response_scale
from slrhelpers.checks.reference import Fit
from slrhelpers.quizzes.builders import (
    choose_one,
    make_choice_question,
    make_numeric_question,
)
from slrhelpers.quizzes.context import ModelForm, Sample
from slrhelpers.quizzes.formatting import (
    format_answer,
    format_number,
    format_operand,
    round_significant,
)
from slrhelpers.quizzes.givens import (
    describe_line,
    format_line,
    round_fit,
)
from slrhelpers.quizzes.question import Number, Question, require_suitable
from slrhelpers.quizzes.template import define_template

LESSON = "09-logarithms"
LOGGED_RESPONSE = (ModelForm.LOG_Y, ModelForm.LOG_BOTH)
NATURAL_LOG = "Here log is the natural logarithm, which a calculator calls ln."


@define_template(
    "choose-a-logarithm",
    LESSON,
    "Which log, if any?",
    minutes=3,
    needs_reasoning=True,
    forms=(ModelForm.LOG_X, ModelForm.LOG_Y),
    row_range=(45, 70),
)
def make_which_logarithm_question(sample: Sample, rng: Generator) -> Question:
    """Choose the logarithm that straightens a scatter plot."""
    x, y = sample.context.x, sample.context.y
    log_x, log_y = f"Take the log of the predictor, {x}", f"Take the log of the response, {y}"
    if sample.context.form.logs_x:
        answer, other = log_x, log_y
        appearance = (
            "The points change steeply at first and then level off, and the band doesn't fan out."
        )
        alternative = Fit.from_arrays(sample.x, np.log(sample.y))
        reason = "Equal ratios of the predictor go with equal steps in the response."
    else:
        answer, other = log_y, log_x
        appearance = "The points follow a curve, and spread out more where the response is larger."
        alternative = Fit.from_arrays(np.log(sample.x), sample.y)
        reason = "Equal steps in the predictor go with equal percentages of the response."
    unlogged = Fit.from_arrays(sample.x, sample.y)
    require_suitable(sample.fit.r_squared > max(alternative.r_squared, unlogged.r_squared) + 0.04)
    return make_choice_question(
        rng,
        f"{sample.introduction} You want a straight pattern with an even band. What should you "
        "try first?",
        answer=answer,
        distractors={
            other: (
                "That would not give an even, straight band. Look at where the points are "
                "squeezed together, and at their spread."
            ),
            "Fit a line to the data as it is": (
                "The pattern is curved, so a line would miss it in places."
            ),
            "Drop the points at both ends": (
                "That hides the curve, and changes the population that you study."
            ),
            f"Record {x} in larger units, so that its values are closer together": (
                "New units change the numbers on the axis, and not the shape."
            ),
            f"Remove the intercept, so that the line for {y} starts from the origin": (
                "A line through the origin is still straight, and fits worse."
            ),
        },
        hint="A log spreads out a variable's small values, and draws in its large ones.",
        solution=f"{appearance} {reason} {answer}.",
        plot=sample.make_plot(appearance),
    )


@define_template(
    "slope-with-logged-predictor",
    LESSON,
    "The log of the predictor",
    minutes=3,
    forms=(ModelForm.LOG_X,),
)
def make_effect_with_logged_predictor_question(sample: Sample, rng: Generator) -> Question:
    """Find the difference that goes with multiplying a logged predictor."""
    case, x, y = sample.context.case, sample.context.x, sample.context.y
    slope, factor = round_significant(sample.fit.slope), choose_one(rng, (2, 3, 5))
    answer = slope * np.log(factor)
    return make_numeric_question(
        describe_line(sample),
        f"{NATURAL_LOG} One {case}'s {x} is {factor} times another's. What is its predicted {y} "
        "minus the other's?",
        answer=answer,
        mistakes=[
            Number(
                slope * factor,
                f"That multiplies by {factor}, but the logs differ by log({factor}).",
            ),
            Number(slope, "That is the difference for a step of 1 in the log."),
            Number(
                slope * np.log10(factor),
                "That uses the logarithm to base 10. Use the natural one, ln.",
            ),
        ],
        hint=f"By how much do the two values of log({x}) differ?",
        solution=(
            f"The logs differ by log({factor}) = {format_number(np.log(factor))}, so the "
            f"predictions differ by {format_number(slope)} × {format_number(np.log(factor))} = "
            f"{format_answer(answer)}."
        ),
    )


@define_template(
    "slope-with-logged-response",
    LESSON,
    "The log of the response",
    minutes=3,
    forms=(ModelForm.LOG_Y,),
)
def make_factor_with_logged_response_question(sample: Sample, rng: Generator) -> Question:
    """Find the factor that goes with a step in the predictor."""
    case, x, y = sample.context.case, sample.context.x, sample.context.y
    slope = round_significant(sample.fit.slope)
    step = round_significant(rng.uniform(0.1, 0.3) * np.ptp(sample.x), 1)
    change = slope * step
    step_mistakes = [
        Number(np.exp(slope), "That is the factor for a step of 1. Scale the slope to this step."),
        Number(
            step * np.exp(slope),
            "That multiplies the factor by the step. Multiply the slope by the step, then use exp.",
        ),
    ]
    return make_numeric_question(
        describe_line(sample),
        f"{NATURAL_LOG} One {case}'s {x} is higher than another's by {x.format(step)}. Its "
        f"typical {y} is how many times the other's?",
        answer=np.exp(change),
        mistakes=[
            Number(change, "That is the difference in the logs. Undo the log with exp."),
            Number(
                1 + change, "That is the shortcut for small changes. Use exp for the factor itself."
            ),
            Number(10**change, "That undoes a logarithm to base 10. Use exp."),
            Number(
                np.exp(-change), "That is the factor in the other direction. Keep the slope's sign."
            ),
            *(step_mistakes if step != 1 else []),
        ],
        hint=(
            "Find the difference in the predicted logs first. Adding to a log multiplies the value."
        ),
        solution=(
            f"The logs differ by {format_number(slope)} × {format_number(step)} = "
            f"{format_number(change)}, so the factor is exp({format_number(change)}) = "
            f"{format_answer(np.exp(change))}."
        ),
    )


@define_template(
    "slope-with-both-logged", LESSON, "The log of both", minutes=3, forms=(ModelForm.LOG_BOTH,)
)
def make_factor_with_both_logged_question(sample: Sample, rng: Generator) -> Question:
    """Find the factor in the response that goes with multiplying the predictor."""
    case, x, y = sample.context.case, sample.context.x, sample.context.y
    slope, factor = round_significant(sample.fit.slope), choose_one(rng, (2, 3, 5, 10))
    answer = factor**slope
    return make_numeric_question(
        describe_line(sample),
        f"{NATURAL_LOG} One {case}'s {x} is {factor} times another's. Its typical {y} is how many "
        "times the other's?",
        answer=answer,
        mistakes=[
            Number(factor * slope, f"That multiplies {factor} by the slope. The slope is a power."),
            Number(
                slope * np.log(factor), "That is the difference in the logs. Undo the log with exp."
            ),
            Number(np.exp(slope), "That is the factor for a step of 1 in the predictor's log."),
        ],
        hint=(
            "Find the difference in the predictor's logs, then in the response's, and then undo "
            "the log."
        ),
        solution=(
            f"The predicted logs differ by {format_number(slope)} × log({factor}). So the factor "
            f"is {factor} to the power {format_number(slope)}, which is {format_answer(answer)}."
        ),
    )


@define_template(
    "predict-in-original-units",
    LESSON,
    "Back to the original units",
    minutes=4,
    forms=LOGGED_RESPONSE,
)
def make_prediction_in_original_units_question(sample: Sample, rng: Generator) -> Question:
    """Predict a logged response in its original units."""
    context, x, y = sample.context, sample.context.x, sample.context.y
    value = sample.choose_x(rng, 0.05, 0.6)
    inputs = {"at": np.log(value) if context.form.logs_x else value, "inverse_transform": np.exp}
    fit = round_fit(sample.fit, "intercept", "slope").replace(**inputs)
    quantity = adapt_to_response_scale(PREDICTION, True)
    answer = quantity.compute_value(fit).item()
    term = f"log({format_number(value, 10)})" if context.form.logs_x else format_operand(value, 10)
    substitution = format_line(fit.intercept, fit.slope, term)
    return make_numeric_question(
        describe_line(sample),
        f"{NATURAL_LOG} What is the typical {y.label} of {context.cases} whose {x} is "
        f"{x.format_recorded(value)}?",
        answer=answer,
        unrounded_answer=quantity.compute_value(sample.fit.replace(**inputs)).item(),
        mistakes=[
            Number(fit.prediction, "That is still a logarithm. Undo it with exp."),
            Number(10**fit.prediction, "That undoes a logarithm to base 10. Use exp."),
            Number(np.exp(fit.slope * fit.at), "That leaves out the intercept."),
        ],
        hint="The equation gives a logarithm. Keep all of its digits until you have undone it.",
        solution=(
            f"The predicted log is {substitution} = {format_number(fit.prediction, 5)}. "
            f"Its exponential is {format_answer(answer)}."
        ),
    )


@define_template(
    "compare-r-squared-claim",
    LESSON,
    "Which log, if any?",
    minutes=2,
    needs_reasoning=True,
    forms=LOGGED_RESPONSE,
)
def make_r_squared_comparison_question(sample: Sample, rng: Generator) -> Question:
    """Say what is wrong with comparing R² before and after logging the response."""
    y = sample.context.y
    plain, logged = Fit.from_arrays(sample.x, sample.y).r_squared, sample.fit.r_squared
    require_suitable(logged > plain + 0.02)
    different = (
        f"One R² is a share of the variation in {y}, and the other of the variation in its log."
    )
    return make_choice_question(
        rng,
        f"{sample.introduction} A line with no logs has R² = {plain:.2f}. A model of log({y}) has "
        f'R² = {logged:.2f}. A classmate says, "That proves that the log is better." What is the '
        "best reply?",
        answer="No: the responses differ, so compare the residual plots",
        distractors={
            "Yes: the higher R² always wins": different,
            "Yes, since the rows are the same": different,
            "No: compare the two values of the RSS": (
                "Those are in different units, so they can't be compared either."
            ),
            "No: taking a log always raises R², whatever the data is": "A log can lower R² too.",
            "No: the better model is the one whose fitted slope is the steeper": (
                "The slopes are in different units, and steepness is no measure of fit."
            ),
            "Yes, but only because the two values differ by more than 0.01": different,
        },
        hint="Each R² is a share of the variation in what?",
        solution=(
            f"{different} So they can't be compared. Keep the log if its residuals look better."
        ),
    )
