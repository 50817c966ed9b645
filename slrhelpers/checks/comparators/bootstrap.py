"""Compare a student's bootstrap, whose result depends on the seed, with a reference bootstrap."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from slrhelpers.checks.comparators.bootstrap_reference import (
    ReferenceBootstrap,
    get_endpoint_probabilities,
    resample_coefficients,
)
from slrhelpers.checks.comparators.numbers import NumericAnswer, count_decimals
from slrhelpers.checks.comparison import (
    CORRECT,
    WRONG,
    Comparison,
    Mistake,
    PreviousAnswerLookup,
    report_follow_through,
    report_mistakes,
)
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.mistakes import bootstrap as mistakes
from slrhelpers.checks.mistakes import list_mistaken_levels
from slrhelpers.checks.reference import Fit

SLOPES_QUANTITY = "bootstrap slopes"
# On a handful of rows, some resamples have a constant x and so no slope.
MIN_SLOPE_FRACTION = 0.7
# Applies when no list of slopes confirms an interval's level. Chi-squared with 1 degree of freedom
# exceeds it once in 1,000 times.
UNCONFIRMED_WIDTH_CRITICAL_VALUE = 10.8
QUANTILE_RANK_TOLERANCE = 2  # Definitions of a sample quantile differ by up to this many ranks.


@dataclass(frozen=True)
class BootstrapAnswer(NumericAnswer):
    """An answer, with the student's variables that may show how it was computed.

    For a list of slopes, each variable is a table with the columns of the formula. For an
    interval, each is a single column of numbers.
    """

    variables: tuple[np.ndarray, ...] = ()


@dataclass(frozen=True)
class BootstrapSpec:
    """The bootstrap that a question asks for."""

    resample_count: int
    level: float
    require_resample: bool


def compare_slopes(
    answer: BootstrapAnswer,
    data: RegressionData,
    find_previous: PreviousAnswerLookup,
    spec: BootstrapSpec,
) -> Comparison:
    """Compare `answer` with a list of slopes from resamples of the rows of `data`."""
    slopes, fit = answer.values, data.fit
    if np.ptp(slopes) <= 1e-9 * np.abs(slopes).max():
        is_estimate = np.isclose(slopes[0], fit.slope, rtol=1e-4, atol=0)
        return report_mistakes(mistakes.NO_REPLACEMENT if is_estimate else mistakes.SAME_RESAMPLE)
    if len(slopes) < MIN_SLOPE_FRACTION * spec.resample_count:
        return report_mistakes(mistakes.TOO_FEW_RESAMPLES, resamples=spec.resample_count)
    resample_count = min(spec.resample_count, len(slopes))
    if _make_reference(fit, resample_count).matches_estimates(slopes):
        return _compare_resamples(answer, data, spec.require_resample)
    for mistake, reference in _iterate_mistaken_references(fit, resample_count):
        if reference.matches_estimates(slopes):
            return report_mistakes(mistake)
    is_centred = abs(np.median(slopes) - fit.slope) < 0.3 * slopes.std()
    return report_mistakes(mistakes.WRONG_SPREAD) if is_centred else WRONG


def _compare_resamples(
    answer: BootstrapAnswer, data: RegressionData, is_required: bool
) -> Comparison:
    """Compare the resampled tables among the variables of `answer` with `data`.

    Half of the rows, drawn without replacement, give slopes with the spread of a bootstrap. Only
    a resample shows the difference.
    """
    # Resampling a table with missing values varies the number of complete rows.
    incomplete_count = len(data.table) - len(data.table.dropna(subset=data.columns))
    max_size_error = min(incomplete_count + 6 * np.sqrt(incomplete_count), data.fit.n / 4)
    duplicate_count = data.used_rows.duplicated(data.columns).sum()
    has_resample = False
    for rows in answer.variables:
        table = pd.DataFrame(rows, columns=data.columns)
        candidate = replace(data.with_table(table), where=None, student_model=None)
        if not candidate.can_be_fitted:
            continue
        # Any table may match one of many rounded slopes by chance.
        slope_error = np.abs(answer.values - candidate.fit.slope).min()
        gave_slope = _is_unrounded(answer) and slope_error <= _get_tolerance(answer)
        if abs(candidate.fit.n - data.fit.n) <= max_size_error:
            has_resample |= gave_slope or table.duplicated().sum() > duplicate_count
        elif gave_slope:
            return report_mistakes(mistakes.WRONG_SIZE)
    if is_required and not has_resample:
        return report_mistakes(mistakes.NO_RESAMPLE_KEPT)
    return CORRECT


def compare_standard_error(
    answer: BootstrapAnswer,
    data: RegressionData,
    find_previous: PreviousAnswerLookup,
    spec: BootstrapSpec,
) -> Comparison:
    """Compare `answer` with the standard deviation of resampled slopes of `data`."""
    standard_error, fit = answer.values[0], data.fit
    if _is_unrounded(answer) and _is_close(answer, fit.standard_error):
        return report_mistakes(mistakes.FORMULA_RESULT)
    reference = _make_reference(fit, spec.resample_count)
    if standard_error > 0:
        if reference.matches_standard_error(standard_error, _get_tolerance(answer)):
            return CORRECT
        slopes = find_previous(SLOPES_QUANTITY)
        if (
            slopes is not None
            and slopes.comparison.is_incorrect
            and any(_is_close(answer, slopes.answer.values.std(ddof=ddof)) for ddof in (0, 1))
        ):
            return report_follow_through(slopes.name)
    if abs(standard_error) <= 1e-9 * abs(fit.slope):
        return report_mistakes(mistakes.NO_REPLACEMENT)
    for mistake, mistaken_reference in _iterate_mistaken_references(fit, spec.resample_count):
        if mistaken_reference.matches_standard_error(standard_error):
            return report_mistakes(mistake)
    corrections = [
        (mistakes.DIVIDED_BY_ROOT, standard_error * np.sqrt(spec.resample_count)),
        (mistakes.DIVIDED_BY_ROOT, standard_error * np.sqrt(fit.n)),
        (mistakes.VARIANCE, np.sqrt(standard_error)),
    ]
    matches = [mistake for mistake, value in corrections if reference.matches_standard_error(value)]
    return report_mistakes(*dict.fromkeys(matches))


def compare_interval(
    answer: BootstrapAnswer,
    data: RegressionData,
    find_previous: PreviousAnswerLookup,
    spec: BootstrapSpec,
) -> Comparison:
    """Compare `answer` with a percentile or standard-error bootstrap interval for the slope."""
    fit = data.fit.replace(level=spec.level)
    endpoints, tolerance = answer.values, _get_tolerance(answer)
    if _is_unrounded(answer) and _is_close(answer, fit.slope_interval):
        return report_mistakes(mistakes.FORMULA_RESULT)

    # Sampling error can hide a nearby level, but the student's own slopes show it exactly.
    other_levels = [
        level for level in list_mistaken_levels(spec.level) if not np.isclose(level, spec.level)
    ]
    is_confirmed = _has_source_list(answer, spec.level)
    if not is_confirmed and any(_has_source_list(answer, level) for level in other_levels):
        return report_mistakes(mistakes.OTHER_LEVEL)
    reference = _make_reference(fit, spec.resample_count)
    if _is_standard_error_interval(endpoints, fit, reference, tolerance):
        return CORRECT
    if reference.matches_interval(endpoints, spec.level, tolerance):
        if is_confirmed or reference.matches_interval(
            endpoints, spec.level, tolerance, UNCONFIRMED_WIDTH_CRITICAL_VALUE
        ):
            return CORRECT
        return report_mistakes(mistakes.UNCONFIRMED_LEVEL)

    slopes = find_previous(SLOPES_QUANTITY)
    if slopes is not None and _is_percentile_interval(answer, slopes.answer.values, spec.level):
        return report_follow_through(slopes.name) if slopes.comparison.is_incorrect else CORRECT
    if np.allclose(endpoints, fit.slope, rtol=1e-9, atol=tolerance):
        return report_mistakes(mistakes.NO_REPLACEMENT)
    for mistake, mistaken_reference in _iterate_mistaken_references(fit, spec.resample_count):
        if mistaken_reference.matches_interval(endpoints, spec.level, tolerance):
            return report_mistakes(mistake)
    if any(reference.matches_interval(endpoints, level, tolerance) for level in other_levels):
        return report_mistakes(mistakes.OTHER_LEVEL)
    return WRONG


def _has_source_list(answer: BootstrapAnswer, level: float) -> bool:
    """Return whether `answer` is the percentile interval at `level` of a student's list."""
    return any(_is_percentile_interval(answer, values, level) for values in answer.variables)


def _is_percentile_interval(answer: BootstrapAnswer, values: np.ndarray, level: float) -> bool:
    probabilities = get_endpoint_probabilities(level)
    margin = QUANTILE_RANK_TOLERANCE / len(values)
    lower_bounds = np.quantile(values, np.maximum(probabilities - margin, 0))
    upper_bounds = np.quantile(values, np.minimum(probabilities + margin, 1))
    return _is_close(answer, np.clip(answer.values, lower_bounds, upper_bounds))


def _is_standard_error_interval(
    endpoints: np.ndarray, fit: Fit, reference: ReferenceBootstrap, tolerance: float
) -> bool:
    """Return whether `endpoints` are the slope plus and minus t* bootstrap standard errors."""
    standard_error = np.ptp(endpoints) / 2 / fit.t_star
    is_symmetric = abs(endpoints.mean() - fit.slope) <= tolerance
    return is_symmetric and reference.matches_standard_error(standard_error, tolerance / 2)


def _get_tolerance(answer: NumericAnswer) -> float:
    """Return the largest error that rounding may have left in a value of `answer`."""
    decimals = max(count_decimals(answer.values), answer.decimals)
    return 0.5 * 10.0**-decimals + 1e-9 * np.abs(answer.values).max()


def _is_close(answer: NumericAnswer, expected: Any) -> bool:
    return bool(np.all(np.abs(answer.values - expected) <= _get_tolerance(answer)))


def _is_unrounded(answer: NumericAnswer) -> bool:
    """Return whether `answer` has so many digits that it cannot match a value by chance."""
    return _get_tolerance(answer) < 1e-7 * np.abs(answer.values).max()


def _make_reference(fit: Fit, resample_count: int) -> ReferenceBootstrap:
    slopes, _ = resample_coefficients(fit)
    return ReferenceBootstrap(slopes, resample_count)


def _iterate_mistaken_references(
    fit: Fit, resample_count: int
) -> Iterator[tuple[Mistake, ReferenceBootstrap]]:
    """Yield each mistake in resampling `fit`, with the bootstrap that it leads to."""
    unpaired_slopes, _ = resample_coefficients(fit, is_paired=False)
    yield mistakes.RESAMPLED_APART, ReferenceBootstrap(unpaired_slopes, resample_count)
    _, intercepts = resample_coefficients(fit)
    yield mistakes.INTERCEPTS, ReferenceBootstrap(intercepts, resample_count)
