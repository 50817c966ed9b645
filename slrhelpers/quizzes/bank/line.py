"""Questions on lesson 2: the line's two numbers, the correlation and the population model."""

import numpy as np
from numpy.random import Generator

from slrhelpers.checks.mistakes.coefficients import CORRELATION, INTERCEPT, SLOPE
from slrhelpers.checks.mistakes.predictions import PREDICTION
from slrhelpers.checks.reference import Fit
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
    format_table,
    round_significant,
)
from slrhelpers.quizzes.givens import (
    describe_line,
    format_line,
    get_direction,
    require_no_remote_x,
    round_fit,
    simulate_correlation,
)
from slrhelpers.quizzes.plot import Plot
from slrhelpers.quizzes.question import Number, Question, require_suitable
from slrhelpers.quizzes.template import define_template

LESSON = "02-the-line-and-the-model"


def _mark_two_points(sample: Sample, rng: Generator) -> tuple[Fit, Plot]:
    """Return the line through two rounded points of the fitted line, and a plot that marks them."""
    x = np.array([sample.choose_x(rng, 0.1, 0.3), sample.choose_x(rng, 0.7, 0.9)])
    heights = [round_significant(sample.fit.replace(at=value).prediction, 3) for value in x]
    line = Fit.from_arrays(x, np.array(heights))
    labels = [
        f"({format_number(a, 10)}, {format_number(b)})" for a, b in zip(x, heights, strict=True)
    ]
    left, right = (
        (end, line.replace(at=end).prediction) for end in (sample.x.min(), sample.x.max())
    )
    plot = sample.make_plot(
        f"A line passes through the marked points {labels[0]} and {labels[1]}.",
        line=(left, right),
        marked_points=tuple(zip(zip(x, heights, strict=True), labels, strict=True)),
    )
    return line, plot


def _explain_rise_over_run(line: Fit) -> str:
    rise = f"{format_number(line.y[1])} − {format_operand(line.y[0])}"
    run = f"{format_number(line.x[1], 10)} − {format_operand(line.x[0], 10)}"
    return f"The slope is the rise over the run: ({rise}) / ({run}) = {format_number(line.slope)}."


@define_template(
    "slope-from-plot", LESSON, "Two numbers make a line", minutes=3, row_range=(20, 35)
)
def make_slope_from_plot_question(sample: Sample, rng: Generator) -> Question:
    """Find a slope from two points that are marked on a line."""
    line, plot = _mark_two_points(sample, rng)
    return make_numeric_question(
        f"{sample.introduction} Two points are marked on the line. What is its slope?",
        answer=SLOPE.compute_value(line),
        mistakes=[
            Number(
                line.swapped_slope, "That looks like the run over the rise. The rise goes on top."
            ),
            Number(
                -line.slope, "That has the wrong sign. Subtract in the same order on top and below."
            ),
            Number(line.y[1] - line.y[0], "That looks like the rise alone. Divide it by the run."),
            Number(
                line.y[1] / line.x[1],
                "That divides one point's two numbers. Use the differences between the points.",
            ),
        ],
        hint="Divide the change in height by the change along the horizontal axis.",
        solution=_explain_rise_over_run(line),
        plot=plot,
    )


@define_template(
    "intercept-from-plot", LESSON, "Two numbers make a line", minutes=4, row_range=(20, 35)
)
def make_intercept_from_plot_question(sample: Sample, rng: Generator) -> Question:
    """Find an intercept from two points that are marked on a line."""
    line, plot = _mark_two_points(sample, rng)
    x, y = line.x[0], line.y[0]
    return make_numeric_question(
        f"{sample.introduction} Two points are marked on the line. What is its intercept?",
        answer=INTERCEPT.compute_value(line),
        # The worked solution rounds the slope, which must not change the result.
        unrounded_answer=y - round_significant(line.slope) * x,
        mistakes=[
            *list_mistakes(INTERCEPT, line, sample, ["slope"]),
            Number(
                y, "That is the height of the first marked point. The intercept is the height at 0."
            ),
            Number(
                y + line.slope * x, "That adds the slope's part. Going back to 0 takes it away."
            ),
        ],
        hint=(
            f"Find the slope first. Then follow the line from a point to where {sample.context.x} "
            "is 0."
        ),
        solution=(
            f"{_explain_rise_over_run(line)} From the first point back to 0, the intercept is "
            f"{format_number(y)} − {format_operand(line.slope)} × {format_operand(x, 10)} = "
            f"{format_answer(line.intercept)}."
        ),
        plot=plot,
    )


@define_template("correlation-from-z-scores", LESSON, "Correlation", minutes=4, row_range=(5, 5))
def make_correlation_from_z_scores_question(sample: Sample, rng: Generator) -> Question:
    """Compute a correlation from five pairs of z-scores."""
    fit = sample.fit
    get_direction(fit)
    z_x = ((fit.x - fit.mean_x) / fit.sd_x).round(2)
    z_y = ((fit.y - fit.mean_y) / fit.sd_y).round(2)
    total = z_x @ z_y
    correlation = total / (fit.n - 1)
    require_suitable(abs(correlation) < 0.99)
    rows = [
        (str(number), format_number(a), format_number(b))
        for number, (a, b) in enumerate(zip(z_x, z_y, strict=True), start=1)
    ]
    context = sample.context
    products = " + ".join(format_operand(round(product, 4), 6) for product in z_x * z_y)
    return make_numeric_question(
        f"{sample.introduction} These are their z-scores.",
        format_table((context.case, context.x.name, context.y.name), rows),
        "What is the correlation?",
        answer=correlation,
        unrounded_answer=CORRELATION.compute_value(fit),
        mistakes=[
            Number(total / fit.n, "That looks as if the sum was divided by n. Divide by n − 1."),
            Number(total, "That looks like the sum of the products. Divide it by n − 1."),
            *list_mistakes(
                CORRELATION, fit.replace(r=correlation), sample, ["sign-flipped", "r-squared"]
            ),
        ],
        hint="Multiply each row's two z-scores, add up the products, and divide by n − 1.",
        solution=f"The products add up to {products} = {format_number(total, 5)}. "
        f"Divide by {fit.n} − 1 to get r = {format_answer(correlation)}.",
    )


@define_template("match-correlation", LESSON, "Correlation", minutes=2, row_range=(55, 80))
def make_correlation_of_plot_question(sample: Sample, rng: Generator) -> Question:
    """Choose the correlation that matches a scatter plot."""
    require_no_remote_x(sample)
    strengths = {
        0.95: "a very narrow band",
        0.7: "a clear but wide band",
        0.35: "a slightly tilted cloud",
    }
    strength = choose_one(rng, strengths)
    correlation = strength * np.sign(sample.fit.slope)
    shown = simulate_correlation(sample, rng, correlation)
    movement = "rises" if correlation > 0 else "falls"
    appearance = f"The points form {strengths[strength]} that {movement} from left to right."

    def format_option(value: float) -> str:
        return f"r = {value:+.2f}".replace("-", "−")

    distractors = {
        format_option(sign * other): f"That would be {words}."
        if sign * correlation > 0
        else f"That has the wrong sign, since the plot {movement}."
        for other, words in strengths.items()
        for sign in (1, -1)
        if sign * other != correlation
    }
    return make_choice_question(
        rng,
        f"{shown.introduction} What is their correlation?",
        answer=format_option(correlation),
        distractors=distractors,
        hint="Decide on the sign first, and then ask how narrow the cloud is.",
        solution=f"{appearance} So {format_option(correlation)}.",
        plot=shown.make_plot(appearance),
    )


@define_template(
    "correlation-after-a-change", LESSON, "Correlation", minutes=2, needs_reasoning=True
)
def make_correlation_after_change_question(sample: Sample, rng: Generator) -> Question:
    """Say what new units, a shift or swapped axes do to a correlation."""
    x, y, fit = sample.context.x, sample.context.y, round_fit(sample.fit, "r")
    get_direction(fit)
    factor = choose_one(rng, (2, 5, 10))
    no_units = "A correlation is made of z-scores, which don't depend on the units."
    # Each change, the factor by which it would scale a slope, and the reason for the answer.
    change, slope_factor, reason = choose_one(
        rng,
        [
            (f"Every value of {y} is now divided by {factor}", 1 / factor, no_units),
            (f"Every value of {x} is now divided by {factor}", factor, no_units),
            (
                f"Every value of {y} is now increased by {factor}",
                1,
                "Adding a number moves the mean as well, so no z-score changes.",
            ),
            (
                "The two variables now swap axes",
                1,
                "The products of the z-scores are the same in either order.",
            ),
            (
                f"Every value of {y} is now multiplied by −{factor}",
                -factor,
                "The size of the factor doesn't matter, but its minus sign reverses every z-score.",
            ),
        ],
    )
    answer = np.sign(slope_factor) * fit.r
    mistakes = [
        Number(-answer, "That has the wrong sign. Does the new plot rise or fall?"),
        Number(1 / fit.r, "That looks like 1 / r, but a correlation lies between −1 and 1."),
    ]
    if slope_factor != 1:
        feedback = "That treats r as a slope. A correlation has no units."
        mistakes += [Number(fit.r * scale, feedback) for scale in (slope_factor, 1 / slope_factor)]
    return make_numeric_question(
        f"{sample.introduction} Their correlation is {format_number(fit.r)}. {change}. What is "
        "the new correlation?",
        answer=answer,
        mistakes=mistakes,
        hint="What does the change do to the z-scores?",
        solution=f"{reason} So r = {format_number(answer)}.",
    )


@define_template("zero-correlation-claim", LESSON, "Correlation", minutes=2, needs_reasoning=True)
def make_zero_correlation_claim_question(sample: Sample, rng: Generator) -> Question:
    """Say what is wrong with a claim that r near 0 means no relationship."""
    x, y = sample.context.x, sample.context.y
    correlation = choose_one(rng, (-0.03, -0.02, -0.01, 0.01, 0.02, 0.03))
    shown = simulate_correlation(sample, rng, correlation)
    only_linear = "A correlation measures only straight-line association."
    return make_choice_question(
        rng,
        f"{shown.introduction} Their correlation is {format_number(correlation)}. Without a plot, "
        f'a classmate says, "So {x} tells us nothing about {y}." What is the best reply?',
        answer="That doesn't follow, because the pattern could be a curve",
        distractors={
            "That is right, since r is so close to 0": f"{only_linear} A curve can have r = 0.",
            "That is right, if nothing was recorded wrongly": (
                f"{only_linear} A curve can have r = 0."
            ),
            "No: any r but exactly 0 is a strong relationship": (
                "An r this close to 0 is no straight-line trend at all."
            ),
            "That doesn't follow, because r would be larger in smaller units": (
                "A correlation doesn't depend on the units."
            ),
            "That doesn't follow, because r would differ with the axes swapped": (
                "A correlation is the same whichever variable is the response."
            ),
            "That is right, because the slope always equals the correlation": (
                "They share a sign, but a slope has units and r has none."
            ),
        },
        hint="What kind of pattern does r measure?",
        solution=(
            f"{only_linear} In an arch or a U, the rise cancels the fall, so look at the plot "
            "first."
        ),
    )


@define_template("population-or-estimate", LESSON, "The estimated equation", minutes=2)
def make_equation_form_question(sample: Sample, rng: Generator) -> Question:
    """Tell the population model from the estimated equation."""
    x, y, fit = sample.context.x, sample.context.y, sample.fit
    estimates, parameters = format_line(fit.intercept, fit.slope, x.name), f"β₀ + β₁ × {x}"
    equations = {
        "the population model": f"{y} = {parameters} + ε",
        "the estimated equation": f"predicted {y} = {estimates}",
    }
    asked = choose_one(rng, equations)
    distractors = {text: f"That is {name}." for name, text in equations.items() if name != asked}
    distractors |= {
        f"{y} = {estimates}": "That claims that every case lies exactly on the line.",
        f"{y} = {parameters}": "With no error term, that claims that every case lies on the line.",
        f"predicted {y} = {estimates} + ε": (
            "That adds an error to a prediction, which is the line itself."
        ),
        f"predicted {y} = {parameters} + ε": (
            "That adds an error to a prediction, which is the line itself."
        ),
        f"predicted {y} = {parameters}": (
            "A prediction from a sample uses estimates, not the unknown parameters."
        ),
    }
    return make_choice_question(
        rng,
        f"{sample.introduction} You fit a line to predict {y}. Which is a right way to write "
        f"{asked}?",
        answer=equations[asked],
        distractors=distractors,
        hint=(
            "One has unknown parameters and an error. The other has numbers and gives a prediction."
        ),
        solution="The population model gives an actual response, from unknown parameters and an "
        "error. The estimated equation gives a predicted response, from the sample's numbers.",
    )


@define_template("scatter-around-the-line", LESSON, "How points scatter around the line", minutes=3)
def make_range_around_line_question(sample: Sample, rng: Generator) -> Question:
    """Find the range that holds 95% of the responses at one x."""
    cases, x, y = sample.context.cases, sample.context.x, sample.context.y
    at = sample.choose_x(rng, 0.2, 0.8)
    fit = round_fit(sample.fit, "intercept", "slope", "sigma").replace(at=at)
    end, sign = choose_one(rng, [("upper", 1), ("lower", -1)])
    mean = PREDICTION.compute_value(fit)
    answer = mean + sign * 2 * fit.sigma
    require_suitable(sample.y.min() <= answer <= sample.y.max())
    return make_numeric_question(
        describe_line(sample),
        f"and σ is estimated at {y.format(fit.sigma)}. Take {cases} whose {x} is "
        f"{x.format_recorded(at)}. The model puts about 95% of them within two σ of their mean "
        f"{y}. What is the {end} end of that range?",
        answer=answer,
        unrounded_answer=sample.fit.replace(at=at).prediction + sign * 2 * sample.fit.sigma,
        mistakes=[
            Number(mean, "That is the mean, in the middle of the range."),
            Number(
                mean + sign * fit.sigma, "That goes one σ from the mean, which holds about 68%."
            ),
            Number(mean - sign * 2 * fit.sigma, "That is the other end of the range."),
        ],
        hint="The mean is the height of the line.",
        solution=(
            f"The mean is {format_line(fit.intercept, fit.slope, format_operand(at, 10))} = "
            f"{format_number(mean, 5)}. The {end} end is "
            f"{format_line(mean, sign * 2, format_number(fit.sigma))} = {format_answer(answer)}."
        ),
    )
