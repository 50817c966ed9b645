"""A reference bootstrap, and tests of whether a student's result has the same distribution."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from slrhelpers.checks.comparators.numbers import count_decimals
from slrhelpers.checks.reference import INTERVAL_SIGNS, Fit

SEED = 1979
MAX_RESAMPLES = 10_000
MIN_RESAMPLES = 500
MAX_ROWS_DRAWN = 10_000_000  # A large table gets fewer resamples, down to MIN_RESAMPLES.
BATCH_ROWS = 200_000
BIN_PROBABILITIES = (0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95)

# Each chi-squared statistic exceeds its critical value with a probability below one in a million.
WIDTH_CRITICAL_VALUE = 25  # 1 degree of freedom
STANDARD_ERROR_CRITICAL_VALUE = 28  # 1 degree of freedom
ENDPOINTS_CRITICAL_VALUE = 32  # 2 degrees of freedom
BINS_CRITICAL_VALUE = 46  # 7 degrees of freedom


@dataclass(frozen=True)
class ReferenceBootstrap:
    """Resampled estimates, to compare with a student's `resample_count` resamples."""

    estimates: np.ndarray  # sorted
    resample_count: int

    @property
    def sampling_variance(self) -> float:
        """The variance of a difference between the two bootstraps, for a unit-variance mean."""
        return 1 / self.resample_count + 1 / len(self.estimates)

    def matches_estimates(self, estimates: np.ndarray) -> bool:
        """Return whether `estimates` pass a Freeman-Tukey test against the reference."""
        # Few rows or rounding leave few distinct values, so the bin edges lie between them.
        decimals = min(count_decimals(estimates), 6 - int(np.log10(self.estimates.std() or 1)))
        quantiles = np.quantile(self.estimates, BIN_PROBABILITIES).round(decimals)
        edges = np.unique(quantiles) + 0.5 * 10.0**-decimals
        expected, actual = (
            np.bincount(np.searchsorted(edges, values), minlength=len(edges) + 1) / len(values)
            for values in (self.estimates, estimates)
        )
        statistic = 4 * np.square(np.sqrt(expected) - np.sqrt(actual)).sum()
        return bool(statistic <= BINS_CRITICAL_VALUE * self.sampling_variance)

    def matches_standard_error(self, standard_error: float, tolerance: float = 0) -> bool:
        """Return whether `standard_error` is within sampling error plus `tolerance` of ours."""
        expected = self.estimates.std()
        kurtosis = np.mean(((self.estimates - self.estimates.mean()) / expected) ** 4)
        log_variance = self.sampling_variance * (kurtosis - 1) / 4
        max_ratio = np.exp(np.sqrt(STANDARD_ERROR_CRITICAL_VALUE * log_variance))
        lower_bound, upper_bound = expected / max_ratio, expected * max_ratio
        return bool(lower_bound - tolerance <= standard_error <= upper_bound + tolerance)

    def matches_interval(
        self,
        endpoints: np.ndarray,
        level: float,
        tolerance: float,
        width_critical_value: float = WIDTH_CRITICAL_VALUE,
    ) -> bool:
        """Return whether `endpoints`, within `tolerance`, are a percentile interval at `level`."""
        expected = get_endpoint_probabilities(level)
        bounds = np.searchsorted(self.estimates, [endpoints - tolerance, endpoints + tolerance])
        actual = np.clip(expected, *(bounds / len(self.estimates)))
        # The arcsine transformation gives a proportion the same variance at every probability.
        errors = 2 * (np.arcsin(np.sqrt(actual)) - np.arcsin(np.sqrt(expected)))
        # Another level moves the endpoints in opposite directions, which the width detects best.
        width_statistic = (errors[1] - errors[0]) ** 2 / 2
        return bool(
            errors @ errors <= ENDPOINTS_CRITICAL_VALUE * self.sampling_variance
            and width_statistic <= width_critical_value * self.sampling_variance
        )


def get_endpoint_probabilities(level: float) -> np.ndarray:
    """Return the cumulative probability at each endpoint of a central interval at `level`."""
    return (1 + level * INTERVAL_SIGNS) / 2


def resample_coefficients(fit: Fit, *, is_paired: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted slopes and the sorted intercepts of resamples of the rows of `fit`.

    Unless `is_paired`, x and y are resampled independently.
    """
    return _resample_coefficients(fit.x.tobytes(), fit.y.tobytes(), is_paired)


@lru_cache(maxsize=32)
def _resample_coefficients(
    x_bytes: bytes, y_bytes: bytes, is_paired: bool
) -> tuple[np.ndarray, np.ndarray]:
    x, y = np.frombuffer(x_bytes), np.frombuffer(y_bytes)
    row_count = len(x)
    generator = np.random.default_rng(SEED)
    resample_count = np.clip(MAX_ROWS_DRAWN // row_count, MIN_RESAMPLES, MAX_RESAMPLES)
    batch_size = np.clip(BATCH_ROWS // row_count, 1, resample_count)
    slopes, intercepts = [], []
    for _ in range(resample_count // batch_size):
        x_indexes = y_indexes = generator.integers(row_count, size=(batch_size, row_count))
        if not is_paired:
            y_indexes = generator.integers(row_count, size=(batch_size, row_count))
        batch_x, batch_y = x[x_indexes], y[y_indexes]
        has_slope = np.ptp(batch_x, axis=1) > 0
        mean_x = batch_x.mean(axis=1)
        batch_x -= mean_x[:, None]
        slope = np.einsum("ij,ij->i", batch_x, batch_y) / np.einsum("ij,ij->i", batch_x, batch_x)
        slopes.append(slope[has_slope])
        intercepts.append((batch_y.mean(axis=1) - slope * mean_x)[has_slope])
    return np.sort(np.concatenate(slopes)), np.sort(np.concatenate(intercepts))
