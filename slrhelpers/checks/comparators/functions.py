"""Compare a student's function by what it returns for data that the lab never shows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from slrhelpers.checks.comparators.numbers import compare_unrounded
from slrhelpers.checks.comparison import (
    CORRECT,
    WRONG,
    Comparison,
    Mistake,
    PreviousAnswerLookup,
    report_follow_through,
    report_mistakes,
)
from slrhelpers.checks.mistakes import Quantity
from slrhelpers.checks.mistakes.coefficients import INTERCEPT, SLOPE
from slrhelpers.checks.mistakes.variation import R_SQUARED, RSS, TSS
from slrhelpers.checks.reference import Fit

CONSTANT_RESULT = Mistake(
    "ignores-arguments",
    "returns the same number whatever data it is given",
    "Inside the function, use its own arguments and none of the notebook's columns",
)
ROUNDED_RESULT = Mistake(
    "rounded-too-far",
    "seems to round what it returns",
    "Return every digit, and leave rounding to whoever prints the result",
)
IGNORES_LINE = Mistake(
    "ignores-line",
    "returns the RSS of the least-squares line, whichever line it is given",
    "Make the predictions from its `intercept` and `slope` arguments",
    lambda fit: Fit.from_arrays(fit.x, fit.y).rss,
)


@dataclass(frozen=True)
class FunctionSpec:
    """A function to write. It takes x and y, and then an intercept and a slope if `takes_line`."""

    quantity: Quantity
    takes_line: bool = False
    uses_arbitrary_line: bool = False  # the line that it is given is not the least-squares one

    @property
    def fits(self) -> list[Fit]:
        """The fit for each test call."""
        fits = _simulate_fits()
        if self.uses_arbitrary_line:
            return [fit.replace(intercept=fit.intercept + 1, slope=fit.slope * 0.8) for fit in fits]
        return list(fits)

    @property
    def calls(self) -> list[list[object]]:
        """The arguments of each test call, as JSON."""
        calls: list[list[object]] = []
        for fit in self.fits:
            line = [float(fit.intercept), float(fit.slope)] if self.takes_line else []
            calls.append([fit.x.tolist(), fit.y.tolist(), *line])
        return calls


FUNCTION_SPECS = {
    "slope": FunctionSpec(SLOPE),
    "intercept": FunctionSpec(INTERCEPT),
    "tss": FunctionSpec(TSS),
    "rss": FunctionSpec(
        replace(RSS, mistakes=(*RSS.mistakes, IGNORES_LINE)),
        takes_line=True,
        uses_arbitrary_line=True,
    ),
    "r_squared": FunctionSpec(R_SQUARED, takes_line=True),
}

# Returns the results of the student's function of that name, or None if they are invalid.
FunctionCaller = Callable[[str, FunctionSpec], np.ndarray | None]


def compare_function(
    results: np.ndarray,
    spec: FunctionSpec,
    find_previous: PreviousAnswerLookup,
    call_function: FunctionCaller,
) -> Comparison:
    """Compare `results`, which the student's function returned for the calls of `spec`."""
    quantity, fits = spec.quantity, spec.fits
    expected = np.array([quantity.compute_value(fit) for fit in fits])
    mistake_answers = []
    for mistake in quantity.mistakes:
        by_call = np.array([np.ravel(mistake.compute_answer(fit)) for fit in fits])
        mistake_answers.append((mistake, list(by_call.T)))  # one row for each alternative
    mistake_answers.append((ROUNDED_RESULT, [expected.round(decimals) for decimals in range(7)]))

    comparison = compare_unrounded(results, expected, mistake_answers)
    if comparison is CORRECT:
        return comparison
    if names := _find_follow_through(results, spec, find_previous, call_function):
        return report_follow_through(*names)
    if comparison is WRONG and np.ptp(results) == 0:
        return report_mistakes(CONSTANT_RESULT)
    return comparison


def _find_follow_through(
    results: np.ndarray,
    spec: FunctionSpec,
    find_previous: PreviousAnswerLookup,
    call_function: FunctionCaller,
) -> list[str]:
    """Return the names of the student's incorrect functions that `results` follow from, if any."""
    for derivation in spec.quantity.derivations:
        fits = spec.fits
        incorrect_names = []
        for quantity_name in derivation.inputs:
            previous = find_previous(quantity_name) if quantity_name in FUNCTION_SPECS else None
            if not (previous and previous.comparison.is_incorrect):
                continue
            previous_spec = replace(FUNCTION_SPECS[quantity_name], uses_arbitrary_line=False)
            previous_results = call_function(previous.name, previous_spec)
            if previous_results is not None and previous_results.any():
                pairs = zip(fits, previous_results, strict=True)
                fits = [fit.replace(**{quantity_name: value}) for fit, value in pairs]
                incorrect_names.append(previous.name)
        compute = derivation.formula or spec.quantity.compute_value
        derived = np.array([compute(fit) for fit in fits])
        if incorrect_names and compare_unrounded(results, derived) is CORRECT:
            return incorrect_names
    return []


@cache
def _simulate_fits() -> tuple[Fit, ...]:
    """Simulate rising and falling lines, on few and many points, near the origin and far off."""
    generator = np.random.default_rng(1805)
    fits = []
    for n, mean_x, intercept, slope in [(7, 3, 4, 1.5), (25, -20, 60, -0.4), (60, 150, -9, 0.07)]:
        x = generator.normal(mean_x, 5, n)
        y = intercept + slope * x + generator.normal(0, 4 * abs(slope), n)
        fits.append(Fit.from_arrays(x, y))
    return tuple(fits)
