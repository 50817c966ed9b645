"""What the checks of a number, or of a few numbers, have in common."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from slrhelpers.checks.comparators import numbers
from slrhelpers.checks.comparators.numbers import NumericAnswer
from slrhelpers.checks.comparison import WRONG, Comparison, PreviousAnswerLookup
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.definition import Check, ModelSpec, NumberOptions
from slrhelpers.checks.mistakes import Quantity, units
from slrhelpers.checks.parse import replies
from slrhelpers.errors import UserError

MAX_SUMMARIZED_VALUES = 6

# By form. Released notebooks hold these keys.
NUMERIC_PARSERS: dict[str, Callable[[Any], np.ndarray]] = {
    "number": replies.parse_number,
    "prediction": replies.parse_prediction,
    "interval": replies.parse_interval,
    "numbers": partial(replies.parse_column, expected="a list of numbers"),
    "number for each row": replies.parse_column,
}


def build_numeric_check(
    quantity: Quantity,
    name: str,
    formula: str,
    data: str,
    options: NumberOptions,
    *,
    form: str = "number",
    get_reference: Callable[[RegressionData], Any] = lambda data: data.fit,
    parse_interpretations: Callable[[Any, RegressionData], list[np.ndarray]] | None = None,
    baseline: str | None = None,
    at: float | str | None = None,
    digits: int | None = None,
) -> Check:
    """Build a check of `quantity`, computed from the Fit or Groups that `get_reference` returns.

    `parse_interpretations` replaces the parser of `form`. It returns each possible reading of a
    reply, the most likely first. `digits` states the precision in significant digits.
    """
    stated_decimals = options.get("decimals")

    def compute_expected(data: RegressionData) -> Any:
        return quantity.compute_value(get_reference(data))

    def find_decimals(data: RegressionData) -> int | None:
        scale = quantity.compute_scale(get_reference(data))
        return find_required_decimals(compute_expected(data), stated_decimals, scale)

    def choose_decimals(values: np.ndarray, data: RegressionData) -> int:
        if stated_decimals is None:
            return numbers.choose_decimals(quantity, get_reference(data), digits)
        # At the stated decimals any small number would pass, so use those that the answer shows.
        if required_decimals := find_decimals(data):
            return min(required_decimals, max(stated_decimals, numbers.count_decimals(values)))
        return stated_decimals

    def build_request(data: RegressionData) -> dict[str, Any]:
        compute_expected(data)  # so that an error in the check is raised even with no answer
        return {"expected": "numbers"}

    def parse(reply: Any, data: RegressionData) -> NumericAnswer:
        if parse_interpretations:
            values, *others = parse_interpretations(reply, data)
        else:
            values, others = NUMERIC_PARSERS[form](reply), []
        return NumericAnswer(values, choose_decimals(values, data), digits, tuple(others))

    def compare(
        answer: NumericAnswer, data: RegressionData, find_previous: PreviousAnswerLookup
    ) -> Comparison:
        fit, is_strict = get_reference(data), data.is_other_model
        interpretations = [answer.values, *answer.other_interpretations]
        if form == "number for each row":  # The rows may be in any order.
            interpretations = [np.sort(values) for values in interpretations]
        comparisons = [
            numbers.compare_numbers(
                replace(answer, values=values), quantity, fit, find_previous, is_strict
            )
            for values in interpretations
        ]
        best = min(comparisons, key=Comparison.get_sort_key)
        if best is WRONG and not is_strict:
            return _compare_in_other_units(interpretations[0], quantity.compute_value(fit))
        return best

    return Check(
        name,
        form,
        parse,
        compare,
        model_spec=ModelSpec.from_options(formula, data, options, baseline),
        build_request=build_request,
        lesson=quantity.lesson,
        advice=quantity.advice,
        quantity=quantity.name,
        at=at,
        find_required_decimals=find_decimals,
        compute_expected=compute_expected,
        summarize_answer=summarize_numbers,
    )


def find_required_decimals(expected: Any, stated_decimals: int | None, scale: float) -> int | None:
    """Return the default decimals if `stated_decimals` would round a nonzero `expected` to zero.

    A value that is negligible beside `scale` is zero.
    """
    if stated_decimals is None:
        return None
    magnitude = np.abs(expected).max()
    if numbers.FLOAT_NOISE * scale < magnitude < 0.5 * 10.0**-stated_decimals:
        return numbers.get_default_decimals(magnitude)
    return None


def summarize_numbers(answer: NumericAnswer) -> float | str | None:
    """Return one number as it is, a few as text, and None for more."""
    if len(answer.values) == 1:
        return float(answer.values[0])
    if len(answer.values) <= MAX_SUMMARIZED_VALUES:
        return "[" + ", ".join(f"{value:.6g}" for value in answer.values) + "]"
    return None


def validate_level(level: float) -> None:
    if not 0 < level < 1:
        raise UserError(f"`level` must be between 0 and 1, such as 0.95; got {level}.")


def _compare_in_other_units(actual: np.ndarray, expected: Any) -> Comparison:
    """Report a change of units if `actual` is `expected` times a power of ten, or else WRONG."""
    tolerance = 0.5 * 10.0 ** -numbers.count_decimals(actual)
    has_three_digits = np.abs(actual).max() >= 200 * tolerance  # Fewer may agree by chance.
    if actual.size != np.size(expected) or not has_three_digits:
        return WRONG
    power = units.find_power_of_ten(actual, expected)
    if np.allclose(actual, expected * 10.0**power, rtol=1e-4, atol=tolerance):
        return units.make_unit_comparison(power)
    return WRONG
