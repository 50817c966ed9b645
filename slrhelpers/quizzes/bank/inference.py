"""Questions on lesson 8: standard errors, intervals and p-values."""

import numpy as np
from numpy.random import Generator

from slrhelpers.checks.mistakes.uncertainty import SLOPE_INTERVAL, T_STATISTIC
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
)
from slrhelpers.quizzes.givens import (
    describe_tidy_table,
    format_line,
    round_fit,
)
from slrhelpers.quizzes.question import Number, Question, require_suitable
from slrhelpers.quizzes.template import define_template

LESSON = "08-how-sure-are-we"


@define_template("sampling-distribution", LESSON, "What if you could sample again?", minutes=2)
def make_standard_error_meaning_question(sample: Sample, rng: Generator) -> Question:
    """Say what the slope's standard error measures."""
    cases, y = sample.context.cases, sample.context.y
    answer = "How much the fitted slope varies from sample to sample"
    return make_choice_question(
        rng,
        describe_tidy_table(sample),
        f"What does the number {format_number(sample.fit.standard_error)} estimate?",
        answer=answer,
        distractors={
            f"How far {cases} fall from the line": "That is σ, the residual standard error.",
            "How much the true slope varies": (
                "The true slope is one fixed number. It is the estimate that varies."
            ),
            "The chance that the slope is wrong": (
                "A standard error is a distance in the slope's units, and not a chance."
            ),
            "The exact distance between this fitted slope and the true slope": (
                "That distance is unknown. The standard error is only its typical size."
            ),
            f"How much {y} varies from one of the {cases} to another in the sample": (
                "That is the standard deviation of the response."
            ),
            "How much least squares overestimates the slope, on average over samples": (
                "Least squares is unbiased: it runs neither high nor low on average."
            ),
        },
        hint="Imagine drawing many samples of this size, and fitting a line to each.",
        solution=(
            "The slopes of many samples form a sampling distribution, centred on the true slope. "
            "The standard error estimates its standard deviation."
        ),
    )


@define_template(
    "standard-error-and-sample-size", LESSON, "The standard error", minutes=3, needs_reasoning=True
)
def make_standard_error_of_larger_sample_question(sample: Sample, rng: Generator) -> Question:
    """Say what a larger sample does to the standard error."""
    fit = round_fit(sample.fit, "standard_error")
    factor = choose_one(rng, (4, 9, 16, 25))
    error, answer = fit.standard_error, fit.standard_error / np.sqrt(factor)
    return make_numeric_question(
        describe_tidy_table(sample),
        f"Suppose that you sampled {factor} times as many {sample.context.cases}, with the same "
        f"spread of {sample.context.x} and the same σ. Take n − 1 to be n. What standard error "
        "would you expect for the slope?",
        answer=answer,
        mistakes=[
            Number(
                error / factor,
                "That divides by the whole factor. The standard error shrinks with the square "
                "root of n.",
            ),
            Number(
                error * np.sqrt(factor),
                "That makes it larger, but more data makes the slope more precise.",
            ),
            Number(error, "That is unchanged. It is σ that stays the same."),
        ],
        hint="Where is n in the formula for the standard error?",
        solution=(
            f"The standard error is divided by √{factor}, so it is {format_number(error)} / "
            f"{np.sqrt(factor):g} = {format_answer(answer)}."
        ),
    )


@define_template(
    "confidence-interval",
    LESSON,
    "A confidence interval for the slope",
    minutes=3,
    row_range=(8, 16),
)
def make_interval_end_question(sample: Sample, rng: Generator) -> Question:
    """Compute the upper end of a confidence interval for the slope."""
    fit = round_fit(sample.fit, "slope", "standard_error", "t_star")
    low, high = SLOPE_INTERVAL.compute_value(fit)
    return make_numeric_question(
        describe_tidy_table(sample),
        f"With {fit.df} degrees of freedom, t\\* is {format_number(fit.t_star)}. What is the "
        "upper end of the 95% confidence interval for the slope?",
        answer=high,
        unrounded_answer=sample.fit.slope_interval[1],
        mistakes=[
            Number(low, "That is the lower end."),
            *list_mistakes(
                SLOPE_INTERVAL,
                fit,
                sample,
                ["one-standard-error", "margin-alone", "intercepts-row"],
            ),
        ],
        hint="Go t\\* standard errors up from the estimate.",
        solution=(
            "The upper end is "
            f"{format_line(fit.slope, fit.t_star, format_number(fit.standard_error))} = "
            f"{format_answer(high)}."
        ),
    )


@define_template("interpret-interval", LESSON, "A confidence interval for the slope", minutes=2)
def make_interval_meaning_question(sample: Sample, rng: Generator) -> Question:
    """Say what the 95% of a confidence interval means."""
    cases, y = sample.context.cases, sample.context.y
    low, high = map(format_answer, sample.fit.slope_interval)
    answer = "Intervals made this way contain the true slope in 95% of samples"
    return make_choice_question(
        rng,
        f"{sample.introduction} For predicting {y}, the 95% confidence interval for the slope "
        f"runs from {low} to {high}. What does the 95% mean?",
        answer=answer,
        distractors={
            f"95% of the {cases} lie in this interval": (
                "The interval is about the slope, and not about single cases."
            ),
            "The line explains 95% of the variation": "That describes R², which is another number.",
            "The fitted slope lies in this interval 95% of the time": (
                "This sample's slope is always at the interval's centre."
            ),
            "Exactly 95% of new samples will have a fitted slope inside this interval": (
                "New slopes centre on the true slope, and this interval may not."
            ),
            "The true slope moves about, and it spends 95% of its time in this interval": (
                "The true slope is fixed. It is the interval that changes with the sample."
            ),
            f"The line predicts the {y} of 95% of new {cases} to within this interval": (
                "That is closer to a prediction interval, which is about single cases."
            ),
        },
        hint="What changes from sample to sample, and what stays fixed?",
        solution=(
            "The true slope is fixed, and each sample gives another interval. The 95% describes "
            f"the method. {answer}."
        ),
    )


@define_template("t-statistic", LESSON, "Could the true slope be zero?", minutes=3)
def make_t_statistic_question(sample: Sample, rng: Generator) -> Question:
    """Compute the slope's t statistic from a tidy table."""
    fit = round_fit(sample.fit, "slope", "standard_error")
    answer = T_STATISTIC.compute_value(fit)
    return make_numeric_question(
        describe_tidy_table(sample),
        "What is the t statistic for the null hypothesis that the true slope is 0?",
        answer=answer,
        unrounded_answer=sample.fit.t_statistic,
        mistakes=list_mistakes(
            T_STATISTIC, fit, sample, ["intercepts-row", "upside-down", "variance", "sign-flipped"]
        ),
        hint="How many standard errors is the estimate from 0?",
        solution=(
            f"t = estimate / standard error = {format_number(fit.slope)} / "
            f"{format_number(fit.standard_error)} = {format_answer(answer)}."
        ),
    )


@define_template(
    "interpret-p-value", LESSON, "Could the true slope be zero?", minutes=2, row_range=(7, 12)
)
def make_p_value_meaning_question(sample: Sample, rng: Generator) -> Question:
    """Choose the right interpretation of a p-value."""
    p_value = round(sample.fit.p_value, 3)
    require_suitable(0.001 < p_value < 0.05)
    share, rest = f"{p_value:.1%}", f"{1 - p_value:.1%}"
    answer = (
        f"If the true slope were 0, {share} of samples would give a t this far from 0 or further"
    )
    reversed_condition = (
        "The p-value assumes a true slope of 0, so it can't give the chance of one."
    )
    return make_choice_question(
        rng,
        f"{sample.introduction} The test of the slope has a p-value of {p_value:.3f}. Which "
        "statement is right?",
        answer=answer,
        distractors={
            f"There is a {share} chance that the true slope is 0": reversed_condition,
            f"The line explains {share} of the variation in the response": (
                "That describes R², which is another number."
            ),
            "The slope is large enough to matter in practice": (
                "A p-value measures evidence, and not size."
            ),
            (
                f"Given the data in this sample, there is a {rest} chance that the true slope "
                "is not equal to 0"
            ): reversed_condition,
            (
                f"If the study were repeated, {rest} of samples would give a slope that is as "
                "steep as this one"
            ): (
                "The p-value is about a world with a true slope of 0, and not about repeating "
                "this result."
            ),
            (
                f"If the true slope were not 0, {share} of samples would give a t this far "
                "from 0 or further"
            ): ("The p-value assumes that the true slope is 0."),
        },
        hint="What does the test assume when it computes a p-value?",
        solution=f"A p-value is computed as if the null hypothesis were true. {answer}.",
    )


@define_template(
    "large-p-value-claim",
    LESSON,
    "Could the true slope be zero?",
    minutes=3,
    needs_reasoning=True,
    row_range=(5, 8),
)
def make_large_p_value_claim_question(sample: Sample, rng: Generator) -> Question:
    """Say what is wrong with a claim that a large p-value shows no relationship."""
    fit = sample.fit
    require_suitable(0.07 < fit.p_value < 0.6)
    low, high = map(format_answer, fit.slope_interval)
    no_proof = (
        "A p-value above 0.05 means that 0 is plausible. So is every other slope in the interval."
    )
    return make_choice_question(
        rng,
        f"{sample.introduction} The slope has a p-value of {fit.p_value:.2f}, and a 95% "
        f'confidence interval from {low} to {high}. A classmate says, "So the true slope is 0." '
        "What is the best reply?",
        answer="It could be 0, but it could as well be far from 0",
        distractors={
            "Right, since the p-value is above 0.05": no_proof,
            "Right, since the interval contains 0": no_proof,
            "No: the fitted slope is not 0, so neither is the true one": (
                "A fitted slope is almost never exactly 0, even when the true one is."
            ),
            f"Nearly right: there is a {fit.p_value:.0%} chance that the true slope is 0": (
                "The p-value assumes a true slope of 0, so it can't give the chance of one."
            ),
            "No: this test shows that the slope is not 0": (
                "That would need a small p-value, and an interval that leaves out 0."
            ),
            "No: the p-value and the interval contradict each other": (
                "They agree. The p-value is above 0.05 exactly when the interval contains 0."
            ),
        },
        hint="Which slopes does the interval allow?",
        solution=f"{no_proof} With {fit.n} cases, the data can't decide among them.",
    )


@define_template(
    "which-interval", LESSON, "Two intervals for a prediction", minutes=3, needs_reasoning=True
)
def make_interval_choice_question(sample: Sample, rng: Generator) -> Question:
    """Choose between a confidence interval and a prediction interval."""
    context, x, y = sample.context, sample.context.x, sample.context.y
    fit = sample.fit.replace(at=sample.choose_x(rng, 0.2, 0.7))
    narrow, wide = (
        " to ".join(format_number(end) for end in fit.compute_interval(for_one_case=for_one_case))
        for for_one_case in (False, True)
    )
    one_case = (
        "One case also scatters around the mean, so the prediction interval is the wider one."
    )
    is_for_one_case = bool(rng.integers(2))
    if is_for_one_case:
        target = f"the {y} of one new {context.case}"
        answer, swapped = (
            f"The prediction interval, which is {wide}",
            f"The prediction interval, which is {narrow}",
        )
        other_kind, reason = (
            "confidence",
            "The question is about one case, so it needs the prediction interval.",
        )
    else:
        target = f"the mean {y} of all {context.cases}"
        answer, swapped = (
            f"The confidence interval, which is {narrow}",
            f"The confidence interval, which is {wide}",
        )
        other_kind, reason = (
            "prediction",
            "The question is about a mean, so it needs the confidence interval.",
        )
    return make_choice_question(
        rng,
        f"{sample.introduction} Where {x} is {x.format_recorded(fit.at)}, the line's two 95% "
        f"intervals are {narrow} and {wide}. You want a range for {target} with that {x}. Which "
        "do you need?",
        answer=answer,
        distractors={
            swapped: one_case,
            f"The {other_kind} interval, which is {narrow}": reason,
            f"The {other_kind} interval, which is {wide}": reason,
            "Either, since both have a level of 95%": (
                "They have the same level, but answer different questions."
            ),
            "Neither: you need the confidence interval for the slope of the line": (
                "That interval is about a difference between cases, and not about a response."
            ),
        },
        hint="Is the question about a mean, or about one case? Which interval must be wider?",
        solution=f"{reason} {one_case}",
    )
