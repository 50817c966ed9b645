"""Assess the model's assumptions from its residuals, in sentences that a TA can mark from.

An assumption is doubted only for a pattern that is both significant and large enough to see. With a
significance test alone, every large data set would fail every assumption.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from slrhelpers.authoring.new.formatting import format_level, format_number

MAX_CLUSTERS = 12  # the number of hues that a plot supports
MAX_SHAPIRO_ROWS = 5000  # scipy's p-value is inaccurate above this


class Thresholds(NamedTuple):
    """The effect sizes at which a pattern is visible in a plot, and at which it is obvious."""

    visible: float
    obvious: float


CURVE_THRESHOLDS = Thresholds(0.04, 0.15)  # share of the residuals' variance
CLUSTER_THRESHOLDS = Thresholds(0.1, 0.25)  # share of the residuals' variance
SPREAD_THRESHOLDS = Thresholds(1.4, 2)  # ratio of standard deviations
NORMALITY_THRESHOLDS = Thresholds(0.008, 0.03)  # 1 minus the QQ plot's correlation
SERIAL_THRESHOLDS = Thresholds(0.2, 0.4)  # lag-1 autocorrelation


@dataclass(frozen=True)
class Assessment:
    """The verdict on one assumption, and a clause that describes the evidence."""

    verdict: Literal["is reasonable", "is doubtful", "fails"]
    evidence: str

    @property
    def is_reasonable(self) -> bool:
        return self.verdict == "is reasonable"


def _assess_pattern(
    p_value: float, effect_size: float, thresholds: Thresholds, if_present: str, if_absent: str
) -> Assessment:
    is_visible, is_obvious = effect_size >= thresholds.visible, effect_size >= thresholds.obvious
    if p_value < 0.01 and is_obvious:
        return Assessment("fails", if_present)
    if (p_value < 0.05 and is_visible) or (p_value < 0.2 and is_obvious):
        return Assessment("is doubtful", if_present)
    return Assessment("is reasonable", if_absent)


def _compute_f_test(
    residuals: np.ndarray, pattern: np.ndarray, term_count: int
) -> tuple[float, float]:
    """Return the p-value of a `pattern` with `term_count` terms, and its share of the variance."""
    share = pattern.var() / residuals.var()
    residual_df = len(residuals) - term_count - 2
    statistic = share / term_count / (1 - share) * residual_df
    return stats.f.sf(statistic, term_count, residual_df), share


def _fit_curve(x: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Fit a cubic in the ranks of `x`, so that one distant point does not determine it."""
    ranks = stats.rankdata(x) / len(x)
    return np.polynomial.Polynomial.fit(ranks, residuals, min(3, len(set(x)) - 1))(ranks)


def _split_into_thirds(x: np.ndarray, residuals: np.ndarray) -> list[np.ndarray]:
    # Ties in x are broken at random, since the file may be sorted by the response.
    tie_breakers = np.random.default_rng(0).random(len(x))
    return np.array_split(residuals[np.lexsort((tie_breakers, x))], 3)


def assess_linearity(x: np.ndarray, residuals: np.ndarray) -> Assessment:
    left, middle, right = (third.mean() for third in _split_into_thirds(x, residuals))
    evidence = "the residuals bend"
    if middle < min(left, right) or middle > max(left, right):
        side = "below" if middle < left else "above"
        evidence += f", lying {side} zero in the middle more than at the ends"
    p_value, share = _compute_f_test(residuals, _fit_curve(x, residuals), 2)
    if_absent = "the residuals show no clear bend from left to right"
    return _assess_pattern(p_value, share, CURVE_THRESHOLDS, evidence, if_absent)


def assess_variance_along(x: np.ndarray, residuals: np.ndarray) -> Assessment:
    """Compare the spread of `residuals` in the three thirds of `x`."""
    prefix = ""
    if assess_linearity(x, residuals).verdict == "fails":  # A curve would be mistaken for spread.
        prefix, residuals = "around the bend, ", residuals - _fit_curve(x, residuals)
    descriptions = ["on the left", "in the middle", "on the right"]
    thirds = dict(zip(descriptions, _split_into_thirds(x, residuals), strict=True))
    assessment = assess_variance_between(thirds)
    return Assessment(assessment.verdict, prefix + assessment.evidence)


def assess_variance_between(groups: dict[str, np.ndarray]) -> Assessment:
    """Compare the spread of the residuals in `groups`, whose keys are phrases that name them."""
    deviations = pd.Series(
        {name: residuals.std(ddof=1) for name, residuals in groups.items() if len(residuals) > 2}
    )
    if len(deviations) < 2:
        return Assessment("is doubtful", "there are too few rows to compare the spread")
    evidence = (
        f"the residuals' standard deviation goes from {format_number(deviations.min(), 2)} "
        f"{deviations.idxmin()} to {format_number(deviations.max(), 2)} {deviations.idxmax()}"
    )
    p_value = stats.levene(*(groups[name] for name in deviations.index)).pvalue
    ratio = deviations.max() / deviations.min()
    if ratio >= SPREAD_THRESHOLDS.visible:
        if_absent = f"{evidence}, but chance or a stray point could do that"
    else:
        if_absent = f"the spread shows no clear change ({evidence})"
    return _assess_pattern(p_value, ratio, SPREAD_THRESHOLDS, evidence, if_absent)


def assess_normality(residuals: np.ndarray, describe_case: Callable[[int], str]) -> Assessment:
    """`describe_case` returns a phrase that names the row at an index of `residuals`."""
    skew, kurtosis = stats.skew(residuals), stats.kurtosis(residuals)
    second_largest, largest = np.sort(np.abs(residuals))[-2:]
    if largest > 2 * second_largest:
        outlier = describe_case(int(np.abs(residuals).argmax()))
        evidence = f"one outlier, {outlier}, is far off the QQ line"
    elif abs(skew) > max(0.4, kurtosis / 5):
        end, side = ("top", "right") if skew > 0 else ("bottom", "left")
        evidence = (
            f"the QQ plot leaves its line at the {end}, so the residuals are skewed to the {side}"
        )
    else:
        weight = "heavy" if kurtosis > 0 else "light"
        evidence = f"the QQ plot leaves its line at the ends, with {weight} tails"
    _, (_, _, qq_correlation) = stats.probplot(residuals)
    p_value = stats.shapiro(residuals[:: len(residuals) // MAX_SHAPIRO_ROWS + 1]).pvalue
    if_absent = "the QQ plot stays near its line"
    return _assess_pattern(p_value, 1 - qq_correlation, NORMALITY_THRESHOLDS, evidence, if_absent)


def assess_serial_independence(residuals: np.ndarray) -> Assessment:
    """Assess `residuals`, which are in time order, by their lag-1 autocorrelation."""
    r = np.corrcoef(residuals[1:], residuals[:-1])[0, 1]
    pattern = "come in runs above and below zero" if r > 0 else "swing from one side to the other"
    correlation = f"(neighbours have a correlation of {r:.2f})"
    return _assess_pattern(
        2 * stats.norm.sf(abs(r) * len(residuals) ** 0.5),
        abs(r),
        SERIAL_THRESHOLDS,
        f"in time order the residuals {pattern} {correlation}, which is a serial effect",
        f"in time order the residuals show no clear runs {correlation}",
    )


def find_cluster_effect(
    table: pd.DataFrame, residuals: np.ndarray
) -> tuple[str, Assessment] | None:
    """Return the text column of `table` that best explains `residuals`, if any clearly does."""
    strongest_effect, max_share = None, 0.0
    for name, column in table.items():
        if column.dtype.kind in "iufM" or column.isna().any():
            continue
        cluster_count = column.nunique()
        if not 1 < cluster_count <= min(MAX_CLUSTERS, len(column) / 4):
            continue
        means = pd.Series(residuals, column.index).groupby(column).mean()
        pattern = column.map(means).to_numpy(float)
        p_value, share = _compute_f_test(residuals, pattern, cluster_count - 1)
        evidence = (
            f"rows with the same `{name}` have similar residuals, highest for "
            f"{format_level(means.idxmax())} and lowest for {format_level(means.idxmin())}, "
            "which is a cluster effect"
        )
        assessment = _assess_pattern(p_value, share, CLUSTER_THRESHOLDS, evidence, "")
        if not assessment.is_reasonable and share > max_share:
            strongest_effect, max_share = (name, assessment), share
    return strongest_effect
