"""A personal sample of a data set, which depends only on the student's id and the lab's seed.

Submitted work is graded on a sample that is drawn again at grading. So no change to this module,
or to the mistakes that it consults, may change any draw.
"""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from slrhelpers.checks.comparators.numbers import get_default_decimals
from slrhelpers.checks.data import (
    MIN_ROWS,
    RegressionData,
    load_regression_data,
    validate_fittable,
)
from slrhelpers.checks.definition import ModelSpec
from slrhelpers.checks.mistakes.coefficients import CORRELATION, INTERCEPT, SLOPE
from slrhelpers.checks.mistakes.variation import R_SQUARED, SIGMA
from slrhelpers.checks.plan import Call
from slrhelpers.errors import UserError

SIZE = 60  # the default
MIN_POPULATION = 20
MAX_DRAWS = 25
MAX_EXCLUDED_SHARE = 0.1
ZERO_THRESHOLD = 1e-7
# Each quantity, with how many of its first mistakes must not round to the expected value. The
# counts are fixed so that appending a mistake changes no draw.
GUARDED_QUANTITIES = ((CORRELATION, 4), (SLOPE, 10), (INTERCEPT, 6), (R_SQUARED, 5), (SIGMA, 4))


def load_sample(
    model_spec: ModelSpec, sample_id: str, plan: Sequence[Call], data_directory: Path
) -> RegressionData:
    """Return the model of `model_spec` on the sample that the lab draws for `sample_id`.

    The lab's `check.sample`, which is in `plan`, may have another formula.
    """
    draws = [
        call.arguments
        for call in plan
        if call.kind == "sample" and call.arguments["data"] == model_spec.data
    ]
    default_draw = draws[0] if draws else {"formula": model_spec.formula}
    draw = next((draw for draw in draws if draw["formula"] == model_spec.formula), default_draw)
    population = load_regression_data(draw["formula"], model_spec.data, data_directory)
    sample = draw_sample(population, sample_id, draw.get("size"), draw.get("seed"))
    return _restrict_to_sample(model_spec.load(data_directory), sample)


@lru_cache(maxsize=256)
def draw_sample(
    population: RegressionData,
    sample_id: str,
    size: int | None = None,
    seed: int | str | None = None,
) -> RegressionData:
    """Draw `size` rows on which no common mistake rounds to the expected value.

    With a `seed`, the rows come from `get_sampling_pool` and have a typical slope and r, so that
    all samples are about equally hard. Some data, such as a near-perfect fit, has no such sample.
    The best of MAX_DRAWS draws is then used.
    """
    size = _resolve_size(size, len(population.used_rows))
    if seed is None:
        pool = population
        generator = random.Random(sample_id)
    elif isinstance(seed, int | str):
        pool = get_sampling_pool(population, size)
        generator = random.Random(f"{seed}\n{sample_id}")
    else:
        raise UserError(f"`seed` must be a whole number or text; got {seed!r}.")

    candidates = []
    for _ in range(MAX_DRAWS):
        # Python guarantees the sequence of random() across versions, but not that of sample().
        indices: set[int] = set()
        while len(indices) < size:
            indices.add(int(generator.random() * len(pool.used_rows)))
        table = pool.used_rows.iloc[sorted(indices)]
        sample = replace(population, table=table, population=population)
        with np.errstate(all="ignore"):
            collision_count = _count_collisions(sample)
            is_atypical = seed is not None and not _is_typical(sample, pool)
        if not (collision_count or is_atypical):
            return sample
        candidates.append(((collision_count, is_atypical), sample))
    return min(candidates, key=lambda candidate: candidate[0])[1]


@lru_cache(maxsize=32)
def get_sampling_pool(population: RegressionData, size: int) -> RegressionData:
    """Return `population` without the rows that would dominate a sample of `size` rows."""
    row_count = len(population.used_rows)
    remaining_exclusions = min(int(MAX_EXCLUDED_SHARE * row_count), (row_count - size) // 2)
    pool = population
    # One outlier can mask another, so repeat until none is left.
    while remaining_exclusions > 0:
        with np.errstate(all="ignore"):
            dominance = np.nan_to_num(_compute_dominance(pool, size))
        excluded_count = min(int((dominance > 1).sum()), remaining_exclusions)
        is_kept = np.ones(len(dominance), dtype=bool)
        is_kept[np.argsort(-dominance, kind="stable")[:excluded_count]] = False
        smaller_pool = pool.with_table(pool.used_rows[is_kept])
        if not (excluded_count and smaller_pool.can_be_fitted):
            break
        pool = smaller_pool
        remaining_exclusions -= excluded_count
    return pool


def _compute_dominance(data: RegressionData, size: int) -> np.ndarray:
    """Score each row by its effect on a sample of `size` other rows.

    A row scores above 1 if it would about double the residual sum of squares, double the
    predictor's sum of squares, or move the slope by a standard error.
    """
    row_count = len(data.used_rows)
    if data.levels:
        y = data.get_term_values(data.y_scale).astype(float)
        by_level = y.groupby(data.get_term_values(data.x_scale).to_numpy())
        residuals = (y - by_level.transform("mean")).to_numpy()
        leverage = 1 / by_level.transform("size").to_numpy()
        parameter_count = len(data.levels)
        x_z_squared = np.zeros(row_count)
    else:
        residuals = data.fit.residuals
        leverage = np.asarray(data.fit.compute_leverage(data.fit.x))
        parameter_count = 2
        x_z_squared = (row_count - 1) * leverage / (1 - leverage) - 1
    # Both z scores measure a row against the fit that leaves it out.
    deleted_residuals = residuals / (1 - leverage)
    deleted_rss = residuals @ residuals - residuals * deleted_residuals
    residual_z_squared = deleted_residuals**2 / deleted_rss * (row_count - parameter_count - 1)
    return np.max([residual_z_squared, x_z_squared, residual_z_squared * x_z_squared], 0) / size


def _is_typical(sample: RegressionData, pool: RegressionData) -> bool:
    """Whether the slope and r of `sample` are each within one standard error of the pool's."""
    if sample.levels:
        return True
    sample_fit, pool_fit = sample.fit, pool.fit
    slope_error = pool_fit.standard_error * np.sqrt(pool_fit.n / sample_fit.n)
    fisher_z_error = 1 / np.sqrt(sample_fit.n - 3)
    return bool(
        abs(sample_fit.slope - pool_fit.slope) <= slope_error
        and abs(np.arctanh(sample_fit.r) - np.arctanh(pool_fit.r)) <= fisher_z_error
    )


def _count_collisions(sample: RegressionData) -> int:
    """Count the mistakes that round to an expected value, or else the levels with no rows."""
    if sample.levels:
        return int(np.isnan(sample.groups.means).sum())
    fit = sample.fit.replace(list_other_correlations=list)
    wrong_row_fits = [data.fit for data in (sample.population, sample.after_dropna) if data]
    collision_count = 0
    for quantity, mistake_count in GUARDED_QUANTITIES:
        expected = quantity.compute_value(fit)
        magnitude = expected if abs(expected) > ZERO_THRESHOLD else 0
        tolerance = 10.0 ** -get_default_decimals(magnitude, quantity.decimals)
        mistakes = quantity.mistakes[:mistake_count]
        wrong_answers = [np.ravel(mistake.compute_answer(fit)) for mistake in mistakes]
        wrong_answers += [np.ravel(quantity.compute_value(other)) for other in wrong_row_fits]
        collision_count += np.sum(np.abs(np.concatenate(wrong_answers) - expected) <= tolerance)
    return collision_count


def _resolve_size(size: int | None, row_count: int) -> int:
    if row_count < MIN_POPULATION:
        raise UserError(
            f"Personal samples need {MIN_POPULATION} rows, and the data has {row_count}."
        )
    if size is None:
        return min(SIZE, row_count // 2)
    if not (isinstance(size, int) and MIN_ROWS <= size < row_count):
        raise UserError(f"Give a sample a `size` from {MIN_ROWS} to {row_count - 1:,}, not {size}.")
    return size


@lru_cache(maxsize=256)
def _restrict_to_sample(data: RegressionData, sample: RegressionData) -> RegressionData:
    restricted = replace(data, table=sample.table, population=data)
    validate_fittable(restricted)
    return restricted
