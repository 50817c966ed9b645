"""The quantities that a lab can ask for, each with the mistakes that students make in computing it.

To add a mistake, append it to its quantity's `mistakes`, in the module for that topic. Keep the
existing order, because personal samples are drawn from the first mistakes of some quantities.

Each function in these modules takes the reference model: a `Fit`, or `Groups` for a categorical
predictor. This module holds the types and the mistakes that several topics share.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from slrhelpers.checks.comparison import Mistake

# Computes a value from the reference model. A list holds several alternative values.
ValueFunction = Callable[[Any], Any]


@dataclass(frozen=True)
class Derivation:
    """A valid way to compute a quantity from values that a student may have rounded or got wrong.

    Attributes
    ----------
    inputs : tuple of str
        The attributes of the reference model that the derivation starts from.
    formula : callable, optional
        Computes the quantity from `inputs`. The default is the quantity's `compute_value`.
    """

    inputs: tuple[str, ...]
    formula: ValueFunction | None = None


@dataclass(frozen=True)
class Quantity:
    """A value that a question can ask for.

    Attributes
    ----------
    name : str
        The name by which later checks look up the student's answer for this quantity.
    compute_value : callable
        Computes the expected value.
    lesson : str
        The lesson that teaches the quantity.
    advice : str
        A first step, shown for a blank answer and for an incorrect one that matches no mistake.
    mistakes : tuple of Mistake
        The known mistakes.
    derivations : tuple of Derivation
        The first always applies. Each other one applies if an earlier question asks for one of
        its inputs, or if it has no inputs.
    decimals : int
        The default precision.
    compute_scale : callable
        Computes the magnitude of the numbers that the quantity comes from. A value that is many
        orders of magnitude smaller counts as zero.
    """

    name: str
    compute_value: ValueFunction
    lesson: str
    advice: str
    mistakes: tuple[Mistake, ...]
    derivations: tuple[Derivation, ...] = ()
    decimals: int = 2
    compute_scale: Callable[[Any], float] = lambda fit: fit.sd_y


RESPONSE_FIRST = "The response, {y}, goes left of the ~, and second in `polyfit` or `linregress`"
ADD_CONSTANT = "`sm.OLS` needs `sm.add_constant` around the predictor, and a formula needs no `- 1`"
OBSERVED_FIRST = "A residual is observed minus predicted, so it is positive above the line"
ROUND_LAST = "A small change grows when you multiply it, so round only at the end"
USE_C = "Codes are names, not amounts: use the column of names, or wrap the codes in `C()`"
WHICH_BASELINE = "The baseline is the level with no coefficient, and here it should be {baseline}"


def list_coarse_roundings(value: float) -> list[float]:
    """Return `value` rounded to 0, 1, 2 and 3 decimals, omitting any result that is zero."""
    roundings = [np.round(value, decimals) for decimals in range(4)]
    return [rounded for rounded in roundings if rounded != 0]


def list_mistaken_levels(level: float) -> list[float]:
    """Return the confidence levels that a student may use in place of `level`.

    These are the common levels, and the results of halving, doubling or complementing alpha. The
    list may include `level` itself.
    """
    return [0.8, 0.9, 0.95, 0.99, (1 + level) / 2, abs(2 * level - 1), 1 - level]


def make_sign_mistake(compute_value: ValueFunction) -> Mistake:
    """Return the mistake of negating the result of `compute_value`."""
    return Mistake(
        "sign-flipped",
        "seems to have the wrong sign",
        "Keep any minus sign that you copy, even where it surprises you",
        lambda fit: -compute_value(fit),
    )


def make_brackets_mistake(compute_answer: ValueFunction) -> Mistake:
    """Return the mistake of writing `y - b0 + b1 * x`, which leads to `compute_answer`."""
    return Mistake(
        "no-brackets",
        "looks as if only the intercept was subtracted, and the slope's part was added",
        "Put brackets around the whole prediction before you subtract it",
        compute_answer,
    )


def make_level_mistake(compute_interval: ValueFunction) -> Mistake:
    """Return the mistake of evaluating `compute_interval` at another confidence level."""
    return Mistake(
        "other-level",
        "looks like the interval at another level of confidence",
        "Use the question's level. Half of the rest lies in each tail, so `stats.t.ppf` takes "
        "`(1 + level) / 2`, and statsmodels' `alpha` is `1 - level`",
        lambda fit: [
            compute_interval(fit.replace(level=level)) for level in list_mistaken_levels(fit.level)
        ],
    )
