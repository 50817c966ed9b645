"""Compare a fitted model by its coefficients."""

from dataclasses import replace

import numpy as np

from slrhelpers.checks.comparators.numbers import compare_unrounded
from slrhelpers.checks.comparison import CORRECT, WRONG, Comparison, Mistake, report_mistakes
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.mistakes import categories, coefficients, units
from slrhelpers.checks.parse.replies import Model

EXTRA_TERMS = Mistake(
    "extra-terms",
    "has more coefficients than the question's model",
    "Fit {y} as the response, with just {x} on the right of the ~",
    is_vague=True,
)
OTHER_ROW_COUNT = Mistake(
    "other-row-count",
    "was fitted to {more_or_fewer} rows than the question asks for",
    "Look at which table you gave it, and at any earlier step that changed that table",
    is_vague=True,
)
SHIFTED = Mistake(
    "shifted",
    "has the right slope but another intercept, as if a variable had been shifted or centred",
    "Fit {y} on {x} just as they are",
)
RESCALED = replace(units.OTHER_UNITS, symptom="looks as if a column was put in other units")


def compare_model(model: Model, data: RegressionData) -> Comparison:
    if data.student_model:  # A model is fitted to data, so it can't follow from another model.
        return WRONG
    quantity = categories.GROUPS_MODEL if data.levels else coefficients.LINE_MODEL
    fit = data.reference
    expected = np.array(quantity.compute_value(fit))

    def compare_coefficients(actual: np.ndarray) -> Comparison:
        # A generator, because some mistakes are slow to compute and a correct model needs none.
        mistake_answers = ((mistake, mistake.compute_answer(fit)) for mistake in quantity.mistakes)
        comparison = compare_unrounded(actual, expected, mistake_answers)
        if comparison is WRONG:
            return _describe_difference(actual, expected, model.row_count, data)
        return comparison

    best = min(map(compare_coefficients, model.interpretations), key=Comparison.get_sort_key)
    return replace(best, lesson=quantity.lesson)


def _describe_difference(
    actual: np.ndarray, expected: np.ndarray, row_count: int | None, data: RegressionData
) -> Comparison:
    """Say what can be said of the coefficients `actual`, which no known mistake gives."""
    if len(actual) > len(expected):
        return report_mistakes(EXTRA_TERMS)
    if row_count and row_count != len(data.used_rows):
        direction = "more" if row_count > len(data.used_rows) else "fewer"
        return report_mistakes(OTHER_ROW_COUNT, more_or_fewer=direction)
    if len(actual) < len(expected):
        return WRONG
    if not data.levels and np.isclose(actual[1], expected[1], rtol=1e-6, atol=0):
        return report_mistakes(SHIFTED)
    power = units.find_power_of_ten(actual[1:], expected[1:])
    with_rescaled_predictor = np.append(expected[0], expected[1:] * 10.0**power)
    with_rescaled_response = expected * 10.0**power
    if compare_unrounded(actual, [with_rescaled_predictor, with_rescaled_response]) is CORRECT:
        return units.make_unit_comparison(power, RESCALED)
    return WRONG
