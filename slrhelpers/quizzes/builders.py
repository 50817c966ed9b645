"""The constructors that templates call. They enforce the rules that every question must meet."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from slrhelpers.checks.mistakes import Quantity
from slrhelpers.checks.reference import Fit, Groups
from slrhelpers.quizzes.context import Sample
from slrhelpers.quizzes.formatting import ANSWER_DIGITS, join_paragraphs
from slrhelpers.quizzes.plot import Plot
from slrhelpers.quizzes.question import (
    MIN_ANSWER_SIZE,
    ChoiceQuestion,
    Number,
    NumericQuestion,
    Option,
    require_suitable,
)

DISTRACTOR_COUNT = 3
PRECISION_INSTRUCTION = f"Give at least {ANSWER_DIGITS} significant digits."
# The checks' advice for these mistakes is about code, or about both ends of an interval.
CALCULATOR_ADVICE = {
    ("slope_interval", "margin-alone"): "Add it to the slope",
    ("slope", "swapped-axes"): "The standard deviation of the response, {y}, goes on top",
    ("intercept", "swapped-axes"): "Start from the mean of the response, {y}",
}


def derive_value(quantity: Quantity, fit: Fit, *inputs: str) -> float:
    """Compute `quantity` from the values of `fit` named in `inputs`, by the checks' formula."""
    (derivation,) = (each for each in quantity.derivations if each.inputs == inputs)
    return (derivation.formula or quantity.compute_value)(fit)


def list_mistakes(
    quantity: Quantity, model: Fit | Groups, sample: Sample, labels: Sequence[str]
) -> list[Number]:
    """Return the answers that the mistakes of `quantity` named in `labels` give for `model`.

    For an interval, each answer is its upper end.
    """
    x, y = sample.context.x, sample.context.y
    fields = {"x": x.name, "y": y.name}
    if isinstance(model, Groups):
        fields["baseline"] = x.levels[model.baseline]
    mistakes_by_label = {mistake.label: mistake for mistake in quantity.mistakes}
    numbers = []
    for label in labels:
        mistake = mistakes_by_label[label]
        advice = CALCULATOR_ADVICE.get((quantity.name, label), mistake.advice)
        feedback = f"That {mistake.symptom}. {advice}.".format(**fields)
        answers = mistake.compute_answer(model)
        alternatives = answers if isinstance(answers, list) else [answers]
        numbers += [Number(float(np.max(answer)), feedback) for answer in alternatives]
    return numbers


def make_numeric_question(
    *paragraphs: str,
    answer: float,
    unrounded_answer: float | None = None,
    mistakes: Iterable[Number],
    hint: str,
    solution: str,
    plot: Plot | None = None,
) -> NumericQuestion:
    """Make a question whose prompt is `paragraphs`.

    `answer` must follow from the numbers as displayed. If they are rounded, `unrounded_answer` is
    the result from the data, and the sample is rejected unless the two agree. It is also rejected
    if one of `mistakes` would pass. Of mistakes that give the same number, the first is kept.
    """
    require_suitable(np.isfinite(answer) and abs(answer) >= MIN_ANSWER_SIZE)
    expected = Number(float(answer))
    if unrounded_answer is not None:
        require_suitable(abs(unrounded_answer - answer) <= expected.tolerance / 2)
    distinct_mistakes: list[Number] = []
    for mistake in mistakes:
        require_suitable(np.isfinite(mistake.value) and not mistake.overlaps(expected))
        if not any(mistake.overlaps(other) for other in distinct_mistakes):
            distinct_mistakes.append(mistake)
    return NumericQuestion(
        prompt=f"{join_paragraphs(*paragraphs)} {PRECISION_INSTRUCTION}",
        answer=expected,
        mistakes=tuple(distinct_mistakes),
        hint=hint,
        solution=solution,
        plot=plot,
    )


def make_choice_question(
    rng: np.random.Generator,
    *paragraphs: str,
    answer: str,
    distractors: Mapping[str, str],
    hint: str,
    solution: str,
    plot: Plot | None = None,
) -> ChoiceQuestion:
    """Make a question whose options are `answer` and some of `distractors`, in random order.

    `distractors` maps each wrong option to its feedback. Supply some that are longer than `answer`
    and some that are shorter: they are chosen so that the rank of its length is random too.
    """
    require_suitable(answer not in distractors and len(distractors) >= DISTRACTOR_COUNT)
    shuffled = [list(distractors)[index] for index in rng.permutation(len(distractors))]
    longer = [text for text in shuffled if len(text) > len(answer)]
    shorter = [text for text in shuffled if len(text) <= len(answer)]
    min_longer_count = max(0, DISTRACTOR_COUNT - len(shorter))
    max_longer_count = min(DISTRACTOR_COUNT, len(longer))
    longer_count = rng.integers(min_longer_count, max_longer_count, endpoint=True)
    chosen = longer[:longer_count] + shorter[: DISTRACTOR_COUNT - longer_count]
    options = [Option(answer, is_correct=True)]
    options += [Option(text, distractors[text]) for text in chosen]
    return ChoiceQuestion(
        prompt=join_paragraphs(*paragraphs),
        options=tuple(options[index] for index in rng.permutation(len(options))),
        hint=hint,
        solution=solution,
        plot=plot,
    )


def choose_one[T](rng: np.random.Generator, items: Iterable[T]) -> T:
    """Unlike `rng.choice`, return the item itself and not a numpy copy."""
    candidates = list(items)
    require_suitable(candidates)
    return candidates[rng.integers(len(candidates))]
