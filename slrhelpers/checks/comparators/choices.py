"""Compare the letters that a student chose with a key, which may depend on the data."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from slrhelpers.checks.comparison import (
    CORRECT,
    Comparison,
    Mistake,
    PreviousAnswerLookup,
    report_follow_through,
    report_mistakes,
)
from slrhelpers.checks.expressions import STATISTICS, evaluate_on_fit, find_variable_names
from slrhelpers.checks.reference import Fit, Groups
from slrhelpers.errors import UserError

Explanations = Mapping[str, tuple[str, str]]  # a label and a sentence, by letter


def compare_letters(
    letters: str, expected: set[str], explanations: Explanations, several: bool
) -> Comparison:
    """Compare `letters` with all of `expected` if `several`, and else with any one of them."""
    wrong_letters = sorted(set(letters) ^ expected if several else set(letters) - expected)
    if not wrong_letters:
        return CORRECT
    # A wrong letter with no explanation is not named, since that would give the key away.
    explained = [explanations[letter] for letter in wrong_letters if letter in explanations]
    explained = explained or [(f"option-{letters}", "Weigh each option again")]
    mistake = Mistake(
        " and ".join(label for label, _ in explained),
        "is {letters}, which is not right",
        "{reason}",
        is_final=True,  # A letter is no evidence of which rows or formula were used.
    )
    reason = ". ".join(sentence.rstrip(".") for _, sentence in explained)
    return report_mistakes(mistake, letters=letters, reason=reason)


def find_true_letters(conditions: Mapping[str, str], fit: Fit | Groups) -> set[str]:
    """Return the letters whose condition holds for `fit`."""
    letters = set()
    for letter, condition in conditions.items():
        value = evaluate_on_fit(condition, fit)
        if not isinstance(value, bool | np.bool_):
            raise UserError(f"The condition {condition!r} must be true or false.")
        if value:
            letters.add(letter.upper())
    return letters


def compare_conditional_letters(
    letters: str,
    conditions: Mapping[str, str],
    fit: Fit | Groups,
    find_previous: PreviousAnswerLookup,
    explanations: Explanations,
    several: bool,
) -> Comparison:
    """Compare `letters` with the key for `fit`, and then with that for the student's numbers."""

    def compare_for(**values: Any) -> Comparison:
        expected = find_true_letters(conditions, fit.replace(**values))
        return compare_letters(letters, expected, explanations, several)

    comparison = compare_for()
    if comparison is CORRECT or isinstance(fit, Groups):
        return comparison
    names = {name for condition in conditions.values() for name in find_variable_names(condition)}
    rounded_values, incorrect_values, incorrect_names = {}, {}, []
    for name in filter(names.__contains__, STATISTICS):
        previous = find_previous(name)
        if previous is None:
            continue
        value = previous.answer.values[0]
        if previous.comparison.is_incorrect:
            if previous.can_propagate:
                incorrect_values[name] = value
                incorrect_names.append(previous.name)
        elif abs(value - getattr(fit, name)) <= 10.0**-previous.answer.decimals:
            rounded_values[name] = value  # It may fall on the other side of a threshold.
    if compare_for(**rounded_values) is CORRECT:
        return CORRECT
    if compare_for(**rounded_values, **incorrect_values) is CORRECT:
        return report_follow_through(*incorrect_names)
    return comparison
