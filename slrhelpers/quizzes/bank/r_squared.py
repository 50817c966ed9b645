"""Questions on lesson 5: R squared, and what it can't tell you."""

import numpy as np
from numpy.random import Generator

from slrhelpers.checks.mistakes.coefficients import CORRELATION
from slrhelpers.checks.mistakes.variation import R_SQUARED
from slrhelpers.checks.reference import Fit
from slrhelpers.quizzes.builders import (
    choose_one,
    derive_value,
    list_mistakes,
    make_choice_question,
    make_numeric_question,
)
from slrhelpers.quizzes.context import Sample
from slrhelpers.quizzes.formatting import (
    capitalize_first,
    format_answer,
    format_number,
)
from slrhelpers.quizzes.givens import (
    describe_line,
    get_direction,
    round_fit,
)
from slrhelpers.quizzes.question import Number, Question, require_suitable
from slrhelpers.quizzes.template import define_template

LESSON = "05-r-squared"


@define_template("r-squared-from-sums", LESSON, "The share that the line explains", minutes=3)
def make_r_squared_question(sample: Sample, rng: Generator) -> Question:
    """Compute R² from the RSS and the TSS."""
    fit = round_fit(sample.fit, "rss", "tss")
    get_direction(fit)
    answer = derive_value(R_SQUARED, fit, "rss", "tss")
    fit = fit.replace(r=np.sign(fit.r) * np.sqrt(answer))
    return make_numeric_question(
        f"{sample.introduction} For {sample.context.y}, the total sum of squares is "
        f"{format_number(fit.tss)}. The least squares line has an RSS of "
        f"{format_number(fit.rss)}. What is R², as a proportion?",
        answer=answer,
        unrounded_answer=sample.fit.r_squared,
        mistakes=list_mistakes(
            R_SQUARED, fit, sample, ["unexplained", "percentage", "correlation"]
        ),
        hint="The RSS is the part of the TSS that the line leaves unexplained.",
        solution=(
            f"R² = 1 − RSS / TSS = 1 − {format_number(fit.rss)} / {format_number(fit.tss)} = "
            f"{format_answer(answer)}."
        ),
    )


@define_template("interpret-r-squared", LESSON, "The share that the line explains", minutes=2)
def make_r_squared_meaning_question(sample: Sample, rng: Generator) -> Question:
    """Choose the right interpretation of R²."""
    cases, x, y = sample.context.cases, sample.context.x, sample.context.y
    r_squared = round(sample.fit.r_squared, 2)
    require_suitable(0.05 < r_squared < 0.98 and r_squared != 0.5)
    share = f"{r_squared:.0%}"
    answer = f"The line accounts for {share} of the variation in {y}"
    return make_choice_question(
        rng,
        f"{sample.introduction} The line for predicting {y} from {x} has R² = {r_squared:.2f}. "
        "Which statement is right?",
        answer=answer,
        distractors={
            f"The line passes through {share} of the points": (
                "R² compares sums of squared misses. It counts no hits."
            ),
            f"The correlation is {r_squared:.2f}": "R² is the square of the correlation.",
            f"{capitalize_first(x.name)} causes {share} of {y}": (
                "No summary of observational data can show a cause."
            ),
            f"The line predicts the {y} of {share} of the {cases} correctly": (
                "R² compares sums of squared misses. It counts no hits."
            ),
            f"The line leaves {share} of the variation in {y} unexplained": "That share is 1 − R².",
            f"Each prediction of {y} is {share} of the true value, on average": (
                "R² is a share of the variation, and not of the values."
            ),
        },
        hint="R² is a share of the total sum of squares.",
        solution=f"R² = 1 − RSS / TSS is a share of the response's variation. {answer}.",
    )


@define_template(
    "correlation-from-r-squared",
    LESSON,
    "Why it is called R squared",
    minutes=3,
    needs_reasoning=True,
)
def make_correlation_from_r_squared_question(sample: Sample, rng: Generator) -> Question:
    """Find the correlation from R² and the fitted line."""
    fit = round_fit(sample.fit, "r_squared")
    get_direction(fit)
    answer = derive_value(CORRELATION, fit, "r_squared")
    sign = "positive" if answer > 0 else "negative"
    return make_numeric_question(
        describe_line(sample),
        f"and its R² is {format_number(fit.r_squared)}. What is the correlation?",
        answer=answer,
        unrounded_answer=sample.fit.r,
        mistakes=[
            Number(-answer, "That has the wrong sign. The correlation has the sign of the slope."),
            *list_mistakes(CORRELATION, fit.replace(r=answer), sample, ["r-squared"]),
            Number(fit.r_squared**2, "That squares R². Take its square root instead."),
        ],
        hint="R² gives the size of r. What gives its sign?",
        solution=(
            f"√{format_number(fit.r_squared)} = {format_answer(abs(answer))}. The slope is "
            f"{sign}, so r = {format_answer(answer)}."
        ),
    )


@define_template(
    "high-r-squared-claim", LESSON, "What R squared hides", minutes=2, needs_reasoning=True
)
def make_high_r_squared_claim_question(sample: Sample, rng: Generator) -> Question:
    """Say what is wrong with a claim that a high R² shows the right model."""
    r_squared = round(sample.fit.r_squared, 2)
    require_suitable(0.65 <= r_squared <= 0.98)
    not_the_form = (
        "R² says how much variation a line accounts for, and not whether a line is the right form."
    )
    return make_choice_question(
        rng,
        f"{sample.introduction} A line has R² = {r_squared:.2f}. Without a plot, a classmate says, "
        '"So the relationship must be a straight line." What is the best reply?',
        answer="Not yet: a curve or one far point could give the same R²",
        distractors={
            "Right, since R² is above 0.5": not_the_form,
            "Right, if the correlation is high too": (
                "R² is the square of the correlation, so r adds nothing."
            ),
            "No: that needs an R² of at least 0.99": (
                "A straight pattern with wide scatter has a low R². There is no pass mark."
            ),
            "Not yet: you must first check that the slope is not too close to 0": (
                "The size of a slope depends on the units, and says nothing about form."
            ),
            "Right, because least squares only gives a line when the data is straight": (
                "Least squares gives a line for any data."
            ),
            "Not yet: R² could be quite different if you changed the variables' units": (
                "R² doesn't depend on the units."
            ),
        },
        hint="Remember Anscombe's quartet.",
        solution=(
            f"{not_the_form} Anscombe's four data sets share one R², and only one suits a line. "
            "Plot the data."
        ),
    )


@define_template(
    "add-a-point",
    LESSON,
    "One point can do a lot",
    minutes=3,
    needs_reasoning=True,
    row_range=(12, 16),
)
def make_effect_of_added_point_question(sample: Sample, rng: Generator) -> Question:
    """Say what one added point does to the slope and to R²."""
    fit = sample.fit
    require_suitable(0.4 < fit.r_squared < 0.85)
    far_x = fit.x.max() + 0.7 * np.ptp(fit.x)
    on_line = fit.replace(at=far_x).prediction
    opposite_height = fit.y.min() if fit.slope > 0 else fit.y.max()
    point, appearance, answer, reason = choose_one(
        rng,
        [
            (
                (far_x, on_line),
                "far to the right, on the line",
                "The slope hardly changes, and R² rises",
                "It adds a lot to the TSS and nothing to the RSS.",
            ),
            (
                (fit.mean_x, fit.mean_y + 4 * fit.sd_y),
                "in the middle from left to right, far above the line",
                "The slope hardly changes, and R² falls",
                "Near the mean of x it has little leverage, but its residual is large.",
            ),
            (
                (far_x, opposite_height),
                "far to the right, and far from the line",
                "The slope changes a lot, and R² falls",
                "It has high leverage, and pulls the line away from the other points.",
            ),
        ],
    )
    require_suitable(point[1] * fit.mean_y > 0)
    require_suitable(far_x <= sample.context.x.maximum and point[1] <= sample.context.y.maximum)
    refit = Fit.from_arrays(np.append(fit.x, point[0]), np.append(fit.y, point[1]))
    require_suitable(abs(refit.r_squared - fit.r_squared) > 0.08)
    require_suitable((refit.r_squared > fit.r_squared) == answer.endswith("rises"))
    require_suitable((abs(refit.slope / fit.slope - 1) > 0.3) == ("a lot" in answer))
    options = [
        f"The slope {slope}, and R² {r_squared}"
        for slope in ("hardly changes", "changes a lot")
        for r_squared in ("rises", "falls", "is the same")
    ]
    options += ["Neither changes, as it is one point", "The slope is 0, and so is R²"]
    feedback = f"The point is {appearance}. Think of its leverage, and then of its residual."
    ends = tuple((end, fit.replace(at=end).prediction) for end in (fit.x.min(), far_x))
    return make_choice_question(
        rng,
        f"{sample.introduction} The plot shows their least squares line. You add the made-up "
        "point in the ring, and fit again. What happens?",
        answer=answer,
        distractors={text: feedback for text in options if text != answer},
        hint=(
            "A point far from the mean of x can tilt the line. A point far from the line adds to "
            "the RSS."
        ),
        solution=(
            f"The point is {appearance}. {reason} The slope goes from {format_answer(fit.slope)} "
            f"to {format_answer(refit.slope)}, and R² from {fit.r_squared:.2f} to "
            f"{refit.r_squared:.2f}."
        ),
        plot=sample.make_plot(
            f"The new point is {appearance}.", line=ends, marked_points=((point, "new"),)
        ),
    )
