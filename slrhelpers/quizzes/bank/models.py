"""Questions on lesson 1: scatter plots, the roles of variables, and the parts of a model."""

import numpy as np
from numpy.random import Generator

from slrhelpers.checks.mistakes.predictions import PREDICTION
from slrhelpers.quizzes.builders import (
    choose_one,
    make_choice_question,
)
from slrhelpers.quizzes.context import Sample
from slrhelpers.quizzes.formatting import (
    capitalize_first,
)
from slrhelpers.quizzes.givens import (
    replace_z_scores,
    require_no_remote_x,
    simulate_correlation,
)
from slrhelpers.quizzes.question import Question, require_suitable
from slrhelpers.quizzes.template import define_template

LESSON = "01-why-model"

STRAIGHT_PATTERNS = {
    "Positive and roughly straight, with a strong trend": 0.94,
    "Negative and roughly straight, with a strong trend": -0.94,
    "Positive and roughly straight, with a weak trend": 0.45,
    "Negative and roughly straight, with a weak trend": -0.45,
}
CURVED_PATTERN = "Curved: it rises at first, and then it falls again"
NEARBY_X_SHARE = 0.1  # of the range of x
MIN_NEARBY_POINTS = 5


@define_template(
    "describe-scatter-plot", LESSON, "Two variables together", minutes=2, row_range=(55, 80)
)
def make_scatter_description_question(sample: Sample, rng: Generator) -> Question:
    """Describe the direction, form and strength of a scatter plot."""
    require_no_remote_x(sample)
    fit = sample.fit
    patterns = [text for text, r in STRAIGHT_PATTERNS.items() if r * fit.slope > 0]
    answer = choose_one(rng, [*patterns, CURVED_PATTERN])
    if answer == CURVED_PATTERN:
        arch = -(((fit.x - np.mean([fit.x.min(), fit.x.max()])) / fit.sd_x) ** 2)
        shown = replace_z_scores(sample, arch - arch.mean() + rng.normal(0, 0.25, fit.n))
        appearance = "The points are low at both ends and high in the middle."
    else:
        correlation = STRAIGHT_PATTERNS[answer]
        shown = simulate_correlation(sample, rng, correlation)
        band = "a narrow band" if abs(correlation) > 0.5 else "a wide cloud"
        movement = "rises" if correlation > 0 else "falls"
        appearance = f"The points form {band} that {movement} from left to right."
    feedback = "Check the direction from left to right, then the form, then the width of the band."
    others = [
        *STRAIGHT_PATTERNS,
        CURVED_PATTERN,
        "Curved: it falls at first, and then it rises once more",
        "There is no pattern of any kind",
    ]
    return make_choice_question(
        rng,
        f"{shown.introduction} Which description fits the scatter plot best?",
        answer=answer,
        distractors={text: feedback for text in others if text != answer},
        hint="A trend is strong if the points keep close to it, however steep it is.",
        solution=f"{appearance} {answer}.",
        plot=shown.make_plot(appearance),
    )


@define_template(
    "predict-from-scatter-plot", LESSON, "Two variables together", minutes=3, row_range=(50, 80)
)
def make_prediction_from_plot_question(sample: Sample, rng: Generator) -> Question:
    """Read a prediction from a scatter plot that has no line."""
    context, x, y = sample.context, sample.context.x, sample.context.y
    require_suitable(abs(sample.fit.r) > 0.65)
    position = choose_one(rng, (0.2, 0.35, 0.5, 0.65, 0.8))
    x_value = sample.choose_x(rng, position - 0.05, position + 0.05)
    prediction = PREDICTION.compute_value(sample.fit.replace(at=x_value))
    step = max(1.5 * sample.fit.sigma, 0.2 * np.ptp(sample.y))
    # The answer comes from the line, but a student sees only points, which may curve or be few.
    nearby_y = sample.y[np.abs(sample.x - x_value) <= NEARBY_X_SHARE * np.ptp(sample.x)]
    require_suitable(len(nearby_y) >= MIN_NEARBY_POINTS)
    require_suitable(abs(np.median(nearby_y) - prediction) < step / 4)
    decimals = -int(np.floor(np.log10(step / 2)))

    def format_guess(value: float) -> str:
        return f"About {y.format(round(value, decimals), digits=10)}"

    distractors = {}
    for multiple in (-3, -2, -1, 1, 2, 3):
        guess = prediction + multiple * step
        if (
            sample.y.min() - step / 2 <= guess <= sample.y.max() + step / 2
            and guess * prediction > 0
        ):
            side = "above" if multiple > 0 else "below"
            distractors[format_guess(guess)] = (
                f"That is {side} most of the points near {x.format_recorded(x_value)}."
            )
    description = (
        f"Near {x.format_recorded(x_value)}, the middle of the points is at "
        f"{y.format(prediction, 2)}."
    )
    return make_choice_question(
        rng,
        f"{sample.introduction} Another {context.case}'s {x} is {x.format_recorded(x_value)}. "
        f"From the plot, what is the best guess of its {y}?",
        answer=format_guess(prediction),
        distractors=distractors,
        hint="Find the value on the horizontal axis, and look straight up.",
        solution=(
            f"The best guess is the middle of the points near {x.format_recorded(x_value)}. "
            f"{format_guess(prediction)}."
        ),
        plot=sample.make_plot(description),
    )


@define_template("response-or-predictor", LESSON, "Response and predictor", minutes=2)
def make_roles_question(sample: Sample, rng: Generator) -> Question:
    """Tell the response from the predictor, and give each its axis."""
    context = sample.context
    known, unknown = choose_one(rng, [(context.x, context.y), (context.y, context.x)])
    goal = choose_one(
        rng,
        [
            f"You want to estimate a new {context.case}'s {unknown} from its {known}.",
            f"You will know a new {context.case}'s {known}, and want to guess its {unknown}.",
        ],
    )
    swapped = "The response is what you want to find out, and the predictor is what you know."
    wrong_axis = "The response goes on the vertical axis, and the predictor on the horizontal one."
    statements = {
        (unknown, "response", "vertical"): "",
        (known, "predictor", "horizontal"): "",
        (known, "response", "vertical"): swapped,
        (unknown, "predictor", "horizontal"): swapped,
        (known, "response", "horizontal"): swapped,
        (unknown, "predictor", "vertical"): swapped,
        (unknown, "response", "horizontal"): wrong_axis,
        (known, "predictor", "vertical"): wrong_axis,
    }
    feedback_by_text = {
        f"The {role} is {variable}, on the {axis} axis": feedback
        for (variable, role, axis), feedback in statements.items()
    }
    return make_choice_question(
        rng,
        f"{sample.introduction} {goal} Which statement about your scatter plot is right?",
        answer=choose_one(
            rng, (text for text, feedback in feedback_by_text.items() if not feedback)
        ),
        distractors={text: feedback for text, feedback in feedback_by_text.items() if feedback},
        hint="Your question decides the roles. Which variable do you want to find out?",
        solution=f"You want {unknown}, so it is the response and goes on the vertical axis. "
        f"You use {known}, so it is the predictor and goes on the horizontal axis.",
    )


@define_template("parts-of-a-model", LESSON, "Pattern plus error", minutes=2)
def make_model_part_question(sample: Sample, rng: Generator) -> Question:
    """Say what a part of Y = f(X) + ε stands for."""
    case, cases, x, y = (
        sample.context.case,
        sample.context.cases,
        sample.context.x,
        sample.context.y,
    )
    meanings = {
        "f(X)": f"The mean {y} of all {cases} with the same {x}",
        "ε": f"How far one {case}'s {y} is from the mean for its {x}",
        "Y": f"The {y} that one {case} actually turns out to have, when observed",
        "X": f"The {x} that one {case} has, which you use to predict",
    }
    symbol = choose_one(rng, meanings)
    distractors = {
        text: f"That describes {other}." for other, text in meanings.items() if other != symbol
    }
    distractors |= {
        f"A mistake in recording one {case}'s {y}": (
            "No part of the model means that anyone made a mistake."
        ),
        f"The mean {y} in the whole sample": (
            "That is one number for all cases, and no part of the model."
        ),
        f"How far your estimate of the pattern lies from the true pattern of {y} and {x}": (
            "That is the reducible error, which comes from estimating f and is no part of the "
            "model."
        ),
    }
    return make_choice_question(
        rng,
        f"{sample.introduction} You model {y} from {x} as Y = f(X) + ε. What does {symbol} stand "
        "for?",
        answer=meanings[symbol],
        distractors=distractors,
        hint="The model says that a response is a pattern plus an error.",
        solution=f"Y is one {case}'s {y}, and X is its {x}. The pattern, f(X), is the mean "
        "response at that X. The error, ε, is how far this case lies from that mean.",
    )


@define_template("prediction-or-inference", LESSON, "Two reasons to model", minutes=2)
def make_purpose_question(sample: Sample, rng: Generator) -> Question:
    """Tell a question of prediction from one of inference."""
    case, cases, x, y = (
        sample.context.case,
        sample.context.cases,
        sample.context.x,
        sample.context.y,
    )
    value = x.format_recorded(sample.choose_x(rng))
    questions = {
        "prediction": [
            f"What {y} should we expect for the next {case}?",
            f"One new {case}'s {x} is {value}. What is its {y}?",
            f"We have lost the {y} of one {case}, but know its {x}. What is our best guess?",
            f"Which of two new {cases} will have the higher {y}?",
        ],
        "inference": [
            f"Is {x} related to {y} at all?",
            f"Among {cases} in general, how steeply does {y} change with {x}?",
            f"Is a straight line enough to describe how {y} relates to {x} in the population?",
            f"Does {y} tend to rise or to fall with {x}?",
        ],
    }
    reasons = {
        "prediction": "asks about the response of particular cases",
        "inference": "asks about the relationship itself, beyond any one case",
    }
    purpose, other = choose_one(rng, [("prediction", "inference"), ("inference", "prediction")])
    return make_choice_question(
        rng,
        f"{sample.introduction} Which of these is a question of {purpose}?",
        answer=choose_one(rng, questions[purpose]),
        distractors=dict.fromkeys(questions[other], f"That is {other}, since it {reasons[other]}."),
        hint="Is the question about particular cases, or about the relationship in general?",
        solution=f"A question of {purpose} {reasons[purpose]}. The others are {other}.",
    )


@define_template(
    "more-data-and-error", LESSON, "Why predictions miss", minutes=2, needs_reasoning=True
)
def make_effect_of_more_data_question(sample: Sample, rng: Generator) -> Question:
    """Say which kind of error a larger sample reduces."""
    cases, x, y = sample.context.cases, sample.context.x, sample.context.y
    still_vary = f"{capitalize_first(cases)} with the same {x} would differ as much as before."
    pins_down = "More data gives a better estimate of the pattern, so the reducible error shrinks."
    return make_choice_question(
        rng,
        f"{sample.introduction} You predict {y} from {x} alone. What would you expect if you "
        f"fitted the same model to {choose_one(rng, (20, 50, 100))} times as many {cases}?",
        answer="The reducible error shrinks, and the irreducible error stays",
        distractors={
            "Both kinds of error shrink towards zero": still_vary,
            "Neither kind of error changes": pins_down,
            "The predictions become almost exact": still_vary,
            "The irreducible error shrinks, and the reducible error is unchanged": (
                "It is the other way round: the reducible error comes from estimating the pattern."
            ),
            (
                "The reducible error shrinks, and the irreducible error grows with the sample"
            ): still_vary,
            "Both kinds of error grow, because there are more cases to get wrong": pins_down,
        },
        hint="Which error comes from estimating the pattern, and which from the cases themselves?",
        solution=f"{pins_down} {still_vary} So the irreducible error stays.",
    )
