"""Mistakes in a bootstrap of the slope."""

from functools import partial

from slrhelpers.checks.comparison import Mistake

# Resampling noise lets other rows or formulas explain almost any result, so none is tried.
_make_final_mistake = partial(Mistake, is_final=True)

RESAMPLED_APART = _make_final_mistake(
    "resampled-apart",
    "looks as if {x} and {y} were resampled separately, which breaks the link between them",
    "Draw whole rows, so that each value stays with its partner",
)
NO_REPLACEMENT = _make_final_mistake(
    "no-replacement",
    "shows no variation at all, as if every resample were the data itself",
    "Draw with `replace=True`, and fit the resample, not the original table",
)
SAME_RESAMPLE = _make_final_mistake(
    "same-resample",
    "shows no variation at all, as if one resample were drawn again and again",
    "Set the seed once, before the loop, and draw a new resample inside it",
)
TOO_FEW_RESAMPLES = _make_final_mistake(
    "too-few-resamples",
    "holds too few slopes",
    "Keep the slope of each of {resamples:,} resamples",
)
WRONG_SPREAD = Mistake(
    "resample-size",
    "is centred rightly, but its spread is not that of a bootstrap",
    "Each resample must have as many rows as the data, as `frac=1` gives",
    is_vague=True,
)
INTERCEPTS = _make_final_mistake(
    "intercepts", "looks like a bootstrap of the intercept", "Keep the coefficient of {x} instead"
)
DIVIDED_BY_ROOT = _make_final_mistake(
    "divided-by-root",
    "looks like the slopes' standard deviation divided by the root of a count",
    "Their standard deviation is already the standard error, so don't divide it",
)
VARIANCE = _make_final_mistake(
    "variance", "looks like the slopes' variance", "Take its square root"
)
FORMULA_RESULT = _make_final_mistake(
    "formula-for-bootstrap",
    "is what the formula gives, and the question asks for the bootstrap",
    "Work it out from your resampled slopes",
)
OTHER_LEVEL = _make_final_mistake(
    "other-level",
    "looks like the interval at another level of confidence",
    "Cut the same share from each end, so that the question's level is left in the middle",
)
WRONG_SIZE = _make_final_mistake(
    "resample-size",
    "comes from resamples that don't have as many rows as the data",
    "Draw as many rows as the data has, with `replace=True`",
)
NO_RESAMPLE_KEPT = _make_final_mistake(
    "resample-not-kept",
    "looks like a bootstrap, but the slopes alone can't show how the rows were drawn",
    "Assign one resampled table to a name, outside any function. It must have as many rows as the "
    "data, drawn with `replace=True`",
)
UNCONFIRMED_LEVEL = _make_final_mistake(
    "other-level",
    "has an unlikely width for the question's level of confidence",
    "Check the share that you cut from each end. If that is right, keep your resampled slopes in "
    "a variable, so that the check can see them",
)
