"""The equations and tables that questions display, and the rounded fits that match them."""

from dataclasses import dataclass

import numpy as np

from slrhelpers.checks.reference import Fit
from slrhelpers.quizzes.context import Sample
from slrhelpers.quizzes.formatting import (
    MINUS_SIGN,
    format_number,
    format_table,
    join_paragraphs,
    round_significant,
)
from slrhelpers.quizzes.question import require_suitable

# Below this, a sample's direction could be chance, and a sentence about it would mislead.
MIN_CLEAR_CORRELATION = 0.25
MAX_PLOTTED_Z_SCORE = 3


def round_fit(fit: Fit, *names: str) -> Fit:
    """Return `fit` with the quantities in `names` rounded as they are displayed."""
    return fit.replace(**{name: round_significant(getattr(fit, name)) for name in names})


def format_line(intercept: float, slope: float, predictor: str) -> str:
    sign = MINUS_SIGN if slope < 0 else "+"
    return f"{format_number(intercept)} {sign} {format_number(abs(slope))} × {predictor}"


def describe_line(sample: Sample) -> str:
    """Introduce the sample, and state its least squares line."""
    context, fit = sample.context, sample.fit
    predictor = f"log({context.x})" if context.form.logs_x else context.x.name
    response = f"log({context.y})" if context.form.logs_y else context.y.name
    return join_paragraphs(
        f"{sample.introduction} The least squares line is",
        f"> predicted {response} = {format_line(fit.intercept, fit.slope, predictor)}",
    )


def describe_tidy_table(sample: Sample) -> str:
    """Introduce the sample, and show the first three columns of its `tidy` table."""
    x, y, fit = sample.context.x, sample.context.y, sample.fit
    fits_by_term = {"Intercept": fit.intercepts_row, x.column: fit}
    rows = [
        (term, format_number(row.slope), format_number(row.standard_error))
        for term, row in fits_by_term.items()
    ]
    return join_paragraphs(
        f"{sample.introduction} This is part of the `tidy` table for predicting {y} from {x}.",
        format_table(("term", "estimate", "std\\_error"), rows),
    )


def describe_summary(sample: Sample) -> str:
    """Introduce the sample, and show the mean and standard deviation of both variables."""
    x, y, fit = sample.context.x, sample.context.y, sample.fit
    rows = [
        (x.name, format_number(fit.mean_x), format_number(fit.sd_x)),
        (y.name, format_number(fit.mean_y), format_number(fit.sd_y)),
    ]
    table = format_table(("variable", "mean", "standard deviation"), rows)
    return join_paragraphs(sample.introduction, table)


@dataclass(frozen=True)
class Direction:
    """The words for the sign of a slope."""

    word: str
    opposite: str


def get_direction(fit: Fit) -> Direction:
    require_suitable(abs(fit.r) >= MIN_CLEAR_CORRELATION)
    return Direction("higher", "lower") if fit.slope > 0 else Direction("lower", "higher")


def require_no_remote_x(sample: Sample) -> None:
    """Reject a sample whose few remote points would decide a pattern that the eye must judge."""
    fit = sample.fit
    require_suitable(np.abs(fit.x - fit.mean_x).max() < MAX_PLOTTED_Z_SCORE * fit.sd_x)


def simulate_correlation(sample: Sample, rng: np.random.Generator, correlation: float) -> Sample:
    """Return `sample` with simulated responses that have exactly this correlation with its x."""
    fit = sample.fit
    noise = Fit.from_arrays(fit.x, rng.normal(size=fit.n)).residuals
    z_scores = correlation * (fit.x - fit.mean_x) / fit.sd_x
    z_scores += np.sqrt(1 - correlation**2) * noise / noise.std(ddof=1)
    return replace_z_scores(sample, z_scores)


def replace_z_scores(sample: Sample, z_scores: np.ndarray) -> Sample:
    """Return `sample` with simulated responses of the same mean, placed by `z_scores`.

    Their spread is reduced where needed to keep them inside the range of the real responses.
    """
    fit = sample.fit
    max_distance = min(fit.y.max() - fit.mean_y, fit.mean_y - fit.y.min())
    scale = min(fit.sd_y, max_distance / np.abs(z_scores).max())
    return sample.replace_rows(sample.x, fit.mean_y + scale * z_scores)
