"""Questions on lesson 8b: the bootstrap and the permutation test."""

import numpy as np
from numpy.random import Generator

from slrhelpers.quizzes.builders import (
    choose_one,
    make_choice_question,
    make_numeric_question,
)
from slrhelpers.quizzes.context import Sample
from slrhelpers.quizzes.formatting import (
    format_answer,
    format_number,
    format_table,
    round_significant,
)
from slrhelpers.quizzes.question import Number, Question, require_suitable
from slrhelpers.quizzes.template import define_template

LESSON = "08b-resampling"
PERCENTILES = (0.5, 2.5, 5, 10, 50, 90, 95, 97.5, 99.5)


def _compute_slopes(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the least squares slope of each row of `y` on the same row of `x`."""
    deviations = x - x.mean(axis=-1, keepdims=True)
    return (deviations * y).sum(axis=-1) / (deviations**2).sum(axis=-1)


@define_template("bootstrap-or-permutation", LESSON, "Which method?", minutes=2)
def make_resampling_recipe_question(sample: Sample, rng: Generator) -> Question:
    """Choose how to draw the data for a bootstrap or a permutation test."""
    y, row_count = sample.context.y, len(sample.x)
    recipes = {
        "a bootstrap interval for the slope": (
            f"Draw {row_count} whole rows at random, with replacement"
        ),
        "a permutation test of the slope": f"Shuffle {y}, and keep the other column in place",
    }
    goal = choose_one(rng, recipes)
    distractors = {
        text: f"That is the step for {other}." for other, text in recipes.items() if other != goal
    }
    distractors |= {
        "Shuffle the order of the whole rows": (
            "Every case keeps its two values, so the slope never changes."
        ),
        f"Draw {row_count // 2} whole rows, with replacement": (
            "A smaller resample makes the slopes vary too much."
        ),
        f"Draw {row_count} whole rows at random, without replacing any of them": (
            "That gives the same rows every time, so the slope never changes."
        ),
        "Sort both of the columns separately, from the smallest value to the largest": (
            "That builds a rising relationship, whatever the data."
        ),
    }
    return make_choice_question(
        rng,
        f"{sample.introduction} You want {goal}. What do you do before each of the many fits?",
        answer=recipes[goal],
        distractors=distractors,
        hint="Should the relationship be kept, or destroyed?",
        solution=(
            "The bootstrap keeps each case's two values together, and draws as many rows as the "
            "sample has, with replacement. A permutation test shuffles one column, which destroys "
            "any relationship."
        ),
    )


@define_template(
    "percentile-interval", LESSON, "A percentile interval", minutes=3, row_range=(15, 30)
)
def make_percentile_interval_question(sample: Sample, rng: Generator) -> Question:
    """Read one end of a percentile interval from the bootstrap's slopes."""
    indexes = rng.integers(len(sample.x), size=(1000, len(sample.x)))
    slopes = _compute_slopes(sample.x[indexes], sample.y[indexes])
    values = dict(
        zip(PERCENTILES, map(round_significant, np.percentile(slopes, PERCENTILES)), strict=True)
    )
    level = choose_one(rng, (80, 90, 95))
    tail = (100 - level) / 2
    end, percentile = choose_one(rng, [("lower", tail), ("upper", 100 - tail)])
    mistakes = [Number(values[100 - percentile], "That is the other end of the interval.")]
    for other in PERCENTILES:
        if other not in (percentile, 50) and (other < 50) == (percentile < 50):
            feedback = (
                f"That is an end of the {abs(100 - 2 * other):g}% interval. Leave half of the "
                "rest in each tail."
            )
            mistakes.append(Number(values[other], feedback))
    rows = [(f"{key:g}", format_number(value)) for key, value in values.items()]
    return make_numeric_question(
        f"{sample.introduction} These are percentiles of the slopes of {len(slopes)} bootstrap "
        "resamples.",
        format_table(("percentile", "slope"), rows),
        f"What is the {end} end of the {level}% percentile interval?",
        answer=values[percentile],
        mistakes=mistakes,
        hint=f"The interval holds the middle {level}% of the slopes.",
        solution=(
            f"The middle {level}% leaves {tail:g}% in each tail. So the {end} end is percentile "
            f"{percentile:g}, which is {format_number(values[percentile])}."
        ),
    )


@define_template(
    "permutation-p-value", LESSON, "The permutation test", minutes=3, row_range=(7, 11)
)
def make_permutation_p_value_question(sample: Sample, rng: Generator) -> Question:
    """Compute a two-sided p-value from the counts of a permutation test."""
    shuffle_count = choose_one(rng, (200, 500, 1000))
    shuffled = rng.permuted(np.tile(sample.y, (shuffle_count, 1)), axis=1)
    slopes, size = _compute_slopes(sample.x, shuffled), abs(sample.fit.slope)
    above, below = int(np.sum(slopes >= size)), int(np.sum(slopes <= -size))
    require_suitable(above and below and above + below < 40)
    answer = (above + below + 1) / (shuffle_count + 1)
    one_tail = "That counts one tail. A slope can be as far from 0 on either side."
    return make_numeric_question(
        f"{sample.introduction} The slope is {format_number(sample.fit.slope)}. Of "
        f"{shuffle_count} shuffles of {sample.context.y}, {above} gave a slope of "
        f"{format_number(size)} or more, and {below} gave {format_number(-size)} or less. What is "
        "the two-sided p-value, if you count the real order as one more shuffle?",
        answer=answer,
        mistakes=[
            Number(
                (above + below) / shuffle_count,
                "That leaves out the real order. Add 1 on top and below.",
            ),
            Number((above + 1) / (shuffle_count + 1), one_tail),
            Number((below + 1) / (shuffle_count + 1), one_tail),
            Number(1 - answer, "That is the share of shuffles that are less steep."),
            Number(100 * answer, "That looks like a percentage. A p-value lies between 0 and 1."),
        ],
        hint="Find the share of all the orders whose slope is at least as far from 0 as yours.",
        solution=(
            f"The p-value is ({above} + {below} + 1) / ({shuffle_count} + 1) = "
            f"{format_answer(answer)}."
        ),
    )


@define_template(
    "more-resamples", LESSON, "What resampling can't do", minutes=2, needs_reasoning=True
)
def make_effect_of_more_resamples_question(sample: Sample, rng: Generator) -> Question:
    """Say what drawing more resamples does to a bootstrap interval."""
    count = choose_one(rng, (1000, 2000, 5000))
    same_rows = (
        "The resamples all come from the same rows, so they add no information about the "
        "population."
    )
    return make_choice_question(
        rng,
        f"{sample.introduction} You find a bootstrap interval for the slope from {count} "
        "resamples. What would you expect with 100 times as many resamples?",
        answer="About the same width, with ends that depend less on the seed",
        distractors={
            "An interval that is a tenth as wide": (
                f"That would take 100 times as many cases. {same_rows}"
            ),
            "An interval that is a hundredth as wide": same_rows,
            "An interval that is centred on the true slope": (
                f"It centres on your sample's slope. {same_rows}"
            ),
            "A much wider interval, since some resamples will be more extreme": (
                "The interval keeps the middle share of the slopes, and not their extremes."
            ),
            "About the same width, but with any bias in the sample now removed": same_rows,
            "An interval that is certain to contain the true slope of the population": same_rows,
        },
        hint="Do more resamples bring any new cases?",
        solution=(
            f"{same_rows} More of them only pin down the percentiles. A shorter interval needs a "
            "larger sample."
        ),
    )
