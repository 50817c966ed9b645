"""Compare a number, or a few: correct, derived from rounded inputs, follow-through or mistaken."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from slrhelpers.checks import lessons
from slrhelpers.checks.comparison import (
    CORRECT,
    WRONG,
    Comparison,
    Mistake,
    PreviousAnswer,
    PreviousAnswerLookup,
    report_follow_through,
    report_mistakes,
)
from slrhelpers.checks.mistakes import Derivation, Quantity

RELIABLE_DIGITS = 12  # the significant digits that float arithmetic keeps
MAX_DECIMALS = 300
FLOAT_NOISE = 1e-10  # the relative difference between two correct ways to compute one number
MAX_ALTERNATIVES_AT_LOW_PRECISION = 3

ROUNDED = Mistake(
    "rounded-too-far",
    "has too few decimals to tell the right answer from a near miss",
    "Give at least {precision}, or don't round at all",
    lesson=lessons.START,
    is_final=True,
)


@dataclass(frozen=True)
class NumericAnswer:
    """A student's answer, and the precision that its question states."""

    values: np.ndarray
    decimals: int
    digits: int | None = None  # if the question states the precision in significant digits
    other_interpretations: tuple[np.ndarray, ...] = ()  # of a table, or of unlabelled values


def get_default_decimals(expected: Any, usual: int = 2, digits: int = 2) -> int:
    """Return `usual`, or more decimals if `expected` needs them to show `digits` significant ones.

    >>> get_default_decimals(49.686), get_default_decimals(0.0019), get_default_decimals(2e-9)
    (2, 4, 10)
    """
    magnitude = np.abs(expected).max()
    if not 0 < magnitude < np.inf:
        return usual
    exponent = int(np.floor(np.log10(magnitude)))
    return min(max(usual, digits - 1 - exponent), MAX_DECIMALS)


def choose_decimals(quantity: Quantity, fit: Any, digits: int | None = None) -> int:
    """Return the precision of a question that states `digits`, or that states no precision."""
    expected, scale = quantity.compute_value(fit), quantity.compute_scale(fit)
    if np.abs(expected).max() <= FLOAT_NOISE * scale:  # It is zero, and its digits are noise.
        return get_default_decimals(scale, quantity.decimals, quantity.decimals + 1)
    if digits:
        return get_default_decimals(expected, 0, digits)
    return get_default_decimals(expected, quantity.decimals)


def count_decimals(values: np.ndarray) -> int:
    """Count the decimals that `values` show. Float arithmetic on rounded numbers adds none."""
    noise = 1e-13 * np.abs(values)
    max_decimals = get_default_decimals(values, RELIABLE_DIGITS, RELIABLE_DIGITS)
    for decimals in range(max_decimals - RELIABLE_DIGITS, max_decimals):
        if (np.abs(values.round(decimals) - values) <= noise).all():
            return decimals
    return max_decimals


def matches_rounded(actual: np.ndarray, expected: Any, decimals: int, noise: float = 0) -> bool:
    """Whether `actual` equals `expected`, or an item of that list, to `decimals` decimals.

    A tie may round either way. `noise` is an absolute tolerance that is added.
    """
    candidates = _stack_candidates(expected, len(actual))
    tolerance = 0.5 * 10.0**-decimals * (1 + 1e-6) + FLOAT_NOISE * np.abs(candidates) + noise
    return bool((np.abs(actual.round(decimals) - candidates) <= tolerance).all(axis=1).any())


def compare_numbers(
    answer: NumericAnswer,
    quantity: Quantity,
    fit: Any,
    find_previous: PreviousAnswerLookup,
    is_strict: bool,
) -> Comparison:
    """Compare `answer` with `quantity` of `fit`, given the student's previous answers.

    With `is_strict`, every digit shown must agree. That is the evidence needed to say that an
    answer comes from a wrong model.
    """
    expected = quantity.compute_value(fit)
    noise = FLOAT_NOISE * quantity.compute_scale(fit)
    if not is_strict and matches_rounded(answer.values, expected, answer.decimals, noise):
        return CORRECT

    matcher = _DigitMatcher(answer, expected, noise)
    if is_strict and matcher.is_zero:  # A zero is no evidence of any model.
        return WRONG
    if matcher.matches(expected):
        return CORRECT
    inputs = _StudentInputs(quantity, fit, find_previous)
    for derivation in inputs.derivations:
        if matcher.matches(inputs.compute_results(derivation, [])):
            return CORRECT
    if names := _find_follow_through(matcher, inputs):
        return report_follow_through(*names)
    return _diagnose_answer(answer, matcher, inputs)


def compare_unrounded(
    actual: np.ndarray, expected: Any, mistake_answers: Iterable[tuple[Mistake, Any]] = ()
) -> Comparison:
    """Compare values that a student has no reason to round, such as a model's coefficients."""

    def matches(values: Any) -> bool:
        candidates = _stack_candidates(values, len(actual))
        scale = np.abs(candidates).max(axis=1, keepdims=True, initial=0)
        tolerance = 1e-6 * np.abs(candidates) + FLOAT_NOISE * scale
        return bool((np.abs(actual - candidates) <= tolerance).all(axis=1).any())

    if matches(expected):
        return CORRECT
    return report_mistakes(*(mistake for mistake, values in mistake_answers if matches(values)))


class _DigitMatcher:
    """Matches an answer in all the decimals that it shows, and at least those that were asked for.

    At the question's precision alone, the many candidates would add up to a wider tolerance.
    """

    def __init__(self, answer: NumericAnswer, expected: Any, noise: float) -> None:
        self.values = answer.values
        if answer.digits is None:  # Otherwise the digits of a tiny value count, as in a p-value.
            # A sum that cancels leaves only float noise, whose digits depend on the derivation.
            is_noise = np.abs(answer.values) <= FLOAT_NOISE * np.abs(expected).max()
            self.values = np.where(is_noise, 0, answer.values)
        self.is_zero = not self.values.any()
        self.shown_decimals = count_decimals(self.values)
        self.decimals = max(self.shown_decimals, answer.decimals)
        self._noise = noise

    def matches(self, candidates: Any, decimals: int | None = None) -> bool:
        decimals = self.decimals if decimals is None else decimals
        return matches_rounded(self.values, candidates, decimals, self._noise)


class _StudentInputs:
    """The values that a student may have used as inputs when they computed `quantity`."""

    def __init__(self, quantity: Quantity, fit: Any, find_previous: PreviousAnswerLookup) -> None:
        self.quantity = quantity
        self.fit = fit
        self._previous_answers: dict[str, PreviousAnswer] = {}  # by the attribute of the fit
        names = [name for derivation in quantity.derivations for name in derivation.inputs]
        for name in dict.fromkeys(names):
            previous = find_previous(name)
            if previous and previous.answer.values.size == np.size(getattr(fit, name)):
                self._previous_answers[name] = previous
        # The first is the usual one. Another applies if the lab has asked for one of its inputs.
        self.derivations = list(quantity.derivations[:1])
        for derivation in quantity.derivations[1:]:
            if not derivation.inputs or self._list_previous_answers(derivation):
                self.derivations.append(derivation)

    def list_incorrect_names(self, derivation: Derivation) -> list[str]:
        """Return the names of the incorrect answers that may propagate through `derivation`."""
        return [
            previous.name
            for previous in self._list_previous_answers(derivation)
            if previous.comparison.is_incorrect and previous.can_propagate
        ]

    def compute_results(self, derivation: Derivation, incorrect_names: list[str]) -> list[Any]:
        """Apply `derivation` to the accepted inputs, and to the answers in `incorrect_names`."""
        compute = derivation.formula or self.quantity.compute_value
        return [compute(fit) for fit in self._generate_fits(derivation.inputs, incorrect_names)]

    def list_fits_from_correct_answers(self) -> list[Any]:
        """Return the fit with each rounding of the correct answers in the usual derivation."""
        names = self.derivations[0].inputs if self.derivations else ()
        correct_inputs = tuple(
            name
            for name in names
            if name in self._previous_answers
            and not self._previous_answers[name].comparison.is_incorrect
        )
        return list(self._generate_fits(correct_inputs, [])) if correct_inputs else []

    def _list_previous_answers(self, derivation: Derivation) -> list[PreviousAnswer]:
        answers = self._previous_answers
        return [answers[name] for name in derivation.inputs if name in answers]

    def _generate_fits(self, inputs: tuple[str, ...], incorrect_names: list[str]) -> Iterator[Any]:
        """Yield the fit with each combination of the candidate values of `inputs`."""
        fit = self.fit
        candidates = {name: self._list_candidates(name, incorrect_names) for name in inputs}
        for values in product(*candidates.values()):
            yield fit.replace(**dict(zip(inputs, values, strict=True)))
        if {"intercept", "slope"} <= set(inputs):  # The intercept may come from a rounded slope.
            for slope in candidates["slope"]:
                exact_intercept = fit.mean_y - slope * fit.mean_x
                for intercept in self._list_roundings("intercept", exact_intercept)[:2]:
                    yield fit.replace(intercept=intercept, slope=slope)

    def _list_candidates(self, name: str, incorrect_names: list[str]) -> list[Any]:
        expected = getattr(self.fit, name)
        candidates = self._list_roundings(name, expected)
        previous = self._previous_answers.get(name)
        if previous and (previous.name in incorrect_names or not previous.comparison.is_incorrect):
            actual = previous.answer.values.reshape(np.shape(expected))[()]
            if not np.allclose(actual, expected, rtol=FLOAT_NOISE, atol=0):
                candidates += self._list_roundings(name, actual)
        return candidates

    def _list_roundings(self, name: str, value: Any) -> list[Any]:
        """Return `value`, then its roundings to the accepted precision and to two finer ones."""
        if name in self._previous_answers:
            decimals = self._previous_answers[name].answer.decimals
        else:
            decimals = get_default_decimals(value, 3 if name in ("r", "r_squared") else 2)
        return [value, *(np.round(value, decimals + extra) for extra in range(3))]


def _find_follow_through(matcher: _DigitMatcher, inputs: _StudentInputs) -> list[str]:
    """Return the names of the incorrect answers that the answer was derived from, if any."""
    if matcher.is_zero:
        return []
    for derivation in inputs.derivations:
        names = inputs.list_incorrect_names(derivation)
        if not (names and matcher.matches(inputs.compute_results(derivation, names))):
            continue
        for unneeded in list(names):
            remaining = [name for name in names if name != unneeded]
            if remaining and matcher.matches(inputs.compute_results(derivation, remaining)):
                names = remaining
        return names
    return []


def _diagnose_answer(
    answer: NumericAnswer, matcher: _DigitMatcher, inputs: _StudentInputs
) -> Comparison:
    """Name the mistakes that give the answer, trying the plainest explanations first."""
    quantity, fit = inputs.quantity, inputs.fit
    mistake_answers = [(mistake, mistake.compute_answer(fit)) for mistake in quantity.mistakes]
    expected = quantity.compute_value(fit)
    precision = f"{answer.digits} significant digits" if answer.digits else answer.decimals
    if _is_rounded_too_far(answer, matcher, expected, mistake_answers):
        return report_mistakes(ROUNDED, precision=precision)

    if matcher.is_zero:
        return _diagnose_zero(matcher.values, expected, mistake_answers)

    mistakes = [mistake for mistake, value in mistake_answers if matcher.matches(value)]
    if not mistakes:  # The mistake may start from a previous answer that was properly rounded.
        rounded_fits = inputs.list_fits_from_correct_answers()
        mistakes = [
            mistake
            for mistake in quantity.mistakes
            if any(matcher.matches(mistake.compute_answer(rounded)) for rounded in rounded_fits)
        ]
    low_precision = min(matcher.shown_decimals, answer.decimals)
    has_two_digits = np.abs(matcher.values).max() >= 10.0 ** (1 - low_precision)
    if not mistakes and has_two_digits:
        # Two significant digits can identify a mistake, but not one with many alternatives.
        mistakes = [
            mistake
            for mistake, value in mistake_answers
            if not (isinstance(value, list) and len(value) > MAX_ALTERNATIVES_AT_LOW_PRECISION)
            and matcher.matches(value, low_precision)
        ]
    if not mistakes and _is_rounded_to_tens_or_more(matcher.values, expected):
        return report_mistakes(ROUNDED, precision=precision)
    return report_mistakes(*mistakes)


def _diagnose_zero(
    zeros: np.ndarray, expected: Any, mistake_answers: list[tuple[Mistake, Any]]
) -> Comparison:
    """Name the mistakes that give exactly zero, or else only float noise.

    Any small number rounds to zero, so a mistake that merely rounds to it is no explanation.
    """
    for noise in (0, FLOAT_NOISE * np.abs(expected).max()):
        mistakes = [
            mistake
            for mistake, value in mistake_answers
            if (np.abs(_stack_candidates(value, len(zeros))) <= noise).all(axis=1).any()
        ]
        if mistakes:
            return report_mistakes(*mistakes)
    return WRONG


def _is_rounded_too_far(
    answer: NumericAnswer,
    matcher: _DigitMatcher,
    expected: Any,
    mistake_answers: list[tuple[Mistake, Any]],
) -> bool:
    """Whether the answer is `expected` with too few decimals, and nothing explains it better."""
    if matcher.is_zero or matcher.shown_decimals >= answer.decimals:
        return False
    if not matcher.matches(expected, matcher.shown_decimals):
        return False
    # Few students round 0.87 to 1, so a mistake that gives exactly that digit is more likely.
    is_single_digit = matcher.shown_decimals == 0 and np.abs(matcher.values).max() < 10
    return not is_single_digit or not any(
        matcher.matches(value, matcher.decimals + 6) for _, value in mistake_answers
    )


def _is_rounded_to_tens_or_more(actual: np.ndarray, expected: Any) -> bool:
    """Whether `actual` is `expected` rounded left of the units, with two or more digits kept."""
    return any(
        np.array_equal(actual, np.ravel(expected).round(-zero_count))
        for zero_count in range(1, RELIABLE_DIGITS)
        if np.abs(actual).max() >= 10.0 ** (zero_count + 1)
    )


def _stack_candidates(values: Any, size: int) -> np.ndarray:
    """Return a row for each alternative in `values` that is finite and has `size` numbers."""
    array = np.array(values if isinstance(values, list) else [values], dtype=float)
    if array.size != len(array) * size:
        return np.empty((0, size))
    array = array.reshape(-1, size)
    return array[np.isfinite(array).all(axis=1)]
