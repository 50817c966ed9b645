"""Questions on lesson 7: indicators, coefficients and the baseline."""

import numpy as np
from numpy.random import Generator

from slrhelpers.checks.mistakes.categories import COEFFICIENT
from slrhelpers.checks.reference import Groups
from slrhelpers.quizzes.builders import (
    choose_one,
    list_mistakes,
    make_choice_question,
    make_numeric_question,
)
from slrhelpers.quizzes.context import ModelForm, Sample
from slrhelpers.quizzes.formatting import (
    capitalize_first,
    format_answer,
    format_number,
    format_operand,
    format_table,
    join_paragraphs,
    round_significant,
)
from slrhelpers.quizzes.question import Number, Question
from slrhelpers.quizzes.template import define_template

LESSON = "07-a-categorical-predictor"
FORMS = (ModelForm.GROUPS,)


def _round_groups(sample: Sample) -> Groups:
    """Return the sample's model with its coefficients rounded as the table displays them."""
    groups = sample.groups
    intercept = round_significant(groups.intercept)
    differences = np.array([round_significant(value) for value in groups.differences])
    return groups.replace(
        intercept=intercept, differences=differences, means=intercept + differences
    )


def _describe_table(sample: Sample) -> str:
    x, y, groups = sample.context.x, sample.context.y, sample.groups
    terms = ["Intercept", *(f"{x.column}\\[T.{level}\\]" for level in x.levels[1:])]
    rows = zip(terms, map(format_number, groups.coefficients), strict=True)
    return join_paragraphs(
        f"{sample.introduction} The levels of {x} are {', '.join(x.levels[:-1])} and "
        f"{x.levels[-1]}. This is part of the `tidy` table for predicting {y}.",
        format_table(("term", "estimate"), rows),
    )


@define_template("indicator-values", LESSON, "Turning groups into numbers", minutes=2, forms=FORMS)
def make_indicator_values_question(sample: Sample, rng: Generator) -> Question:
    """Give the values of the indicator variables for one case."""
    case, x = sample.context.case, sample.context.x
    level = choose_one(rng, x.levels)
    others = x.levels[1:]

    def format_values(values: list[int]) -> str:
        return ", ".join(
            f"{name} = {format_number(value)}" for name, value in zip(others, values, strict=True)
        )

    values_by_level = {name: [int(name == other) for other in others] for name in x.levels}
    distractors = {
        format_values(values): f"Those are the values for {name}."
        for name, values in values_by_level.items()
        if name != level
    }
    only_one = "An indicator is 1 for the members of its own level, and 0 for all others."
    for value in (1, 2, -1):
        distractors.setdefault(format_values([value] * len(others)), only_one)
    answer = format_values(values_by_level[level])
    distractors.pop(answer, None)
    return make_choice_question(
        rng,
        f"{sample.introduction} The model has an indicator for each level of {x} but the baseline, "
        f"{x.levels[0]}. What are the indicators of one {case} whose {x} is {level}?",
        answer=answer,
        distractors=distractors,
        hint="Each indicator asks whether the case belongs to its level.",
        solution=f"{only_one} The baseline has 0 for every indicator. So {answer}.",
    )


@define_template(
    "interpret-coefficient", LESSON, "What the coefficients say", minutes=2, forms=FORMS
)
def make_coefficient_meaning_question(sample: Sample, rng: Generator) -> Question:
    """Choose the right interpretation of a level's coefficient."""
    case, x, y = sample.context.case, sample.context.x, sample.context.y
    index = choose_one(rng, range(1, len(x.levels)))
    level, baseline, difference = x.levels[index], x.levels[0], sample.groups.differences[index]
    word, opposite = ("higher", "lower") if difference > 0 else ("lower", "higher")
    size = y.format(abs(difference))
    answer = f"The mean {y} is {size} {word} for {level} than for {baseline}"
    from_baseline = f"Every coefficient is a difference from the baseline, {baseline}."
    return make_choice_question(
        rng,
        _describe_table(sample),
        f"What does the estimate for {level} say?",
        answer=answer,
        distractors={
            f"The mean {y} for {level} is {y.format(difference)}": (
                "That reads a difference as a mean."
            ),
            f"{capitalize_first(y.name)} is {abs(difference):.3g}% {word} for {level}": (
                "A coefficient is in the response's units, and is no percentage."
            ),
            f"The mean {y} is {size} {opposite} for {level} than for {baseline}": (
                "That has the wrong direction. Look at the sign."
            ),
            f"The mean {y} is {size} {word} for {level} than for the whole sample": from_baseline,
            (
                f"The mean {y} is {size} {word} for {level} than for all other levels together"
            ): from_baseline,
            f"For every {level} {case}, {y} is {size} {word} than for every {baseline} one": (
                "The coefficient compares means. Cases vary within each level."
            ),
        },
        hint="Which level has no row of its own?",
        solution=f"{from_baseline} {answer}.",
    )


@define_template(
    "group-mean-from-table", LESSON, "The predictions are the group means", minutes=3, forms=FORMS
)
def make_group_mean_question(sample: Sample, rng: Generator) -> Question:
    """Predict the response for one level."""
    case, x, y = sample.context.case, sample.context.x, sample.context.y
    groups = _round_groups(sample)
    index = choose_one(rng, range(1, len(x.levels)))
    difference, answer = groups.differences[index], groups.means[index]
    mistakes = [
        Number(
            difference,
            "That is the level's coefficient, a difference from the baseline. Add the intercept.",
        ),
        Number(groups.intercept, f"That is the intercept, which is the mean for {x.levels[0]}."),
        Number(
            groups.intercept - difference,
            "That subtracts the coefficient. Add it, with its own sign.",
        ),
    ]
    if len(x.levels) > 2:
        mistakes.append(
            Number(
                groups.coefficients.sum(),
                "That adds every coefficient. Only this level's indicator is 1.",
            )
        )
    return make_numeric_question(
        _describe_table(sample),
        f"Predict the {y} of a new {case} whose {x} is {x.levels[index]}.",
        answer=answer,
        unrounded_answer=sample.groups.means[index],
        mistakes=mistakes,
        hint="Put 1 for this level's indicator, and 0 for the others.",
        solution=(
            f"Add the level's coefficient to the intercept: {format_number(groups.intercept)} + "
            f"{format_operand(difference)} = {format_answer(answer)}."
        ),
    )


@define_template(
    "change-the-baseline",
    LESSON,
    "Changing the baseline",
    minutes=4,
    needs_reasoning=True,
    forms=FORMS,
)
def make_coefficient_with_new_baseline_question(sample: Sample, rng: Generator) -> Question:
    """Find a coefficient after the baseline changes."""
    levels, groups = sample.context.x.levels, _round_groups(sample)
    baseline = choose_one(rng, range(1, len(levels)))
    index = choose_one(rng, (other for other in range(len(levels)) if other != baseline))
    mean, baseline_mean = groups.means[index], groups.means[baseline]
    relevelled = groups.replace(
        baseline=baseline,
        at=index,
        intercept=baseline_mean,
        differences=groups.means - baseline_mean,
    )
    answer = COEFFICIENT.compute_value(relevelled)
    labels = ["mean-for-coefficient", "sign-flipped", "wrong-baseline"]
    return make_numeric_question(
        _describe_table(sample),
        f"You fit again with {levels[baseline]} as the baseline. What is the coefficient for "
        f"{levels[index]} now?",
        answer=answer,
        unrounded_answer=sample.groups.means[index] - sample.groups.means[baseline],
        mistakes=list_mistakes(COEFFICIENT, relevelled, sample, labels),
        hint="The group means don't change. Find the two that you need.",
        solution=(
            f"The mean is {format_number(mean, 6)} for {levels[index]}, and "
            f"{format_number(baseline_mean, 6)} for {levels[baseline]}. The coefficient is the "
            f"first minus the second, {format_answer(answer)}."
        ),
    )


@define_template(
    "what-a-baseline-changes",
    LESSON,
    "Changing the baseline",
    minutes=2,
    needs_reasoning=True,
    forms=FORMS,
)
def make_effect_of_baseline_question(sample: Sample, rng: Generator) -> Question:
    """Say what a new baseline changes, and what it leaves."""
    x, y = sample.context.x, sample.context.y
    level = choose_one(rng, x.levels[1:])
    same_model = (
        "The predictions are still the group means, so they, the residuals and R² stay the same."
    )
    return make_choice_question(
        rng,
        f"{sample.introduction} You predict {y} from {x}, and then change the baseline from "
        f"{x.levels[0]} to {level}. What changes?",
        answer="The coefficients change, but the predictions don't",
        distractors={
            "Nothing in the table changes": f"The intercept becomes the mean for {level}.",
            "Only the intercept changes": (
                f"The other coefficients become differences from {level}."
            ),
            "R² changes, but the coefficients don't": same_model,
            "The coefficients change, and so do all the predictions": same_model,
            "The predictions stay the same, but the residuals change": same_model,
            f"The prediction for {level} becomes 0, and the others move with it": same_model,
        },
        hint="What does the model predict for each level?",
        solution=(
            f"The intercept becomes the mean for {level}, and the other coefficients become "
            f"differences from it. {same_model}"
        ),
    )
