"""The correct answer in other units, such as kilograms for grams or percent for a proportion."""

from dataclasses import replace
from typing import Any

import numpy as np

from slrhelpers.checks import lessons
from slrhelpers.checks.comparison import WRONG, Comparison, Mistake, report_mistakes

UNIT_EXPONENTS = (-3, 3, -2, 2, -1, 1, -6, 6)  # the powers of ten between common metric units

OTHER_UNITS = Mistake(
    "other-units",
    "has the right digits, with the decimal point in another place",
    "Keep each column in its own units, and give no percentage unless the question asks for one",
    lesson=lessons.PREDICTING,
)


def find_power_of_ten(actual: Any, expected: Any) -> int:
    """Return the exponent of ten nearest to the ratio of `actual` to `expected`.

    The result is 0 if that exponent is not in `UNIT_EXPONENTS`.
    """
    exponent = np.round(np.log10(np.abs(actual).max() / np.abs(expected).max()))
    return int(exponent) if exponent in UNIT_EXPONENTS else 0


def make_unit_comparison(exponent: int, mistake: Mistake = OTHER_UNITS) -> Comparison:
    """Report `mistake` for an answer scaled by `10**exponent`, or WRONG if `exponent` is 0."""
    if exponent == 0:
        return WRONG
    return replace(report_mistakes(mistake), power_of_ten=exponent)
