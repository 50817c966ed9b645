"""Plan the personal samples of an assessed lab."""

import random
from dataclasses import dataclass

from slrhelpers.checks import samples
from slrhelpers.checks.data import RegressionData
from slrhelpers.errors import UserError

MIN_EXPECTED_GROUP_SIZE = 10  # so that no student's sample lacks a group
SEEDS = range(100_000, 1_000_000)


@dataclass(frozen=True)
class SamplePlan:
    """The arguments of a lab's `check.sample`, and the rows that it can draw."""

    size: int
    seed: int
    pool: RegressionData


def plan_samples(data: RegressionData) -> SamplePlan:
    """Choose a sample size for `data`, and a new seed, so that two labs have different samples."""
    row_count = len(data.used_rows)
    min_size = samples.MIN_POPULATION // 2
    if data.levels:
        smallest_share = data.used_rows[data.x].value_counts(normalize=True).min()
        min_size = int(MIN_EXPECTED_GROUP_SIZE / smallest_share)
    if min_size > row_count // 2:
        scope = " in each group" if data.levels else ""
        raise UserError(
            f"A sample for each student needs {samples.MIN_POPULATION} rows{scope}. "
            "Add rows, or leave out --assessed."
        )
    size = max(min_size, min(samples.SIZE, row_count // 2))
    seed = random.SystemRandom().choice(SEEDS)
    return SamplePlan(size, seed, samples.get_sampling_pool(data, size))
