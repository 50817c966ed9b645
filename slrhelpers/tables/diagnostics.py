"""Compute the values that the diagnostic plots draw."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import betaincinv, ndtri

from slrhelpers.datasets.patterns import create_generator
from slrhelpers.tables.columns import get_column
from slrhelpers.tables.influence import compute_column_basis

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import RegressionResults


@dataclass(frozen=True)
class NormalQuantiles:
    theoretical: np.ndarray  # one for each value, in the order of the values
    intercept: float
    slope: float
    envelope: pd.DataFrame  # theoretical, low, high


def compute_normal_quantiles(values: np.ndarray) -> NormalQuantiles:
    """Compute R's qqnorm and qqline for `values`, with a pointwise 95% envelope."""
    n = len(values)
    offset = 3 / 8 if n <= 10 else 1 / 2
    sorted_quantiles = ndtri((np.arange(1, n + 1) - offset) / (n + 1 - 2 * offset))
    theoretical = np.empty(n)
    theoretical[np.argsort(values, kind="stable")] = sorted_quantiles

    lower, upper = np.quantile(values, [0.25, 0.75])
    intercept, slope = (lower + upper) / 2, (upper - lower) / (2 * ndtri(0.75))

    # The k-th smallest of n uniform draws follows Beta(k, n + 1 - k). 300 values of k suffice.
    k = 1 + np.unique(
        np.searchsorted(
            sorted_quantiles, np.linspace(sorted_quantiles[0], sorted_quantiles[-1], 300)
        )
    )
    low, high = (intercept + slope * ndtri(betaincinv(k, n + 1 - k, p)) for p in (0.025, 0.975))
    envelope = pd.DataFrame({"theoretical": sorted_quantiles[k - 1], "low": low, "high": high})
    return NormalQuantiles(theoretical, intercept, slope, envelope)


def compute_trend(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a grid over `x` and a local linear regression of `y` on it, with Gaussian weights.

    The points are pooled into narrow bins first, so the time is linear, unlike that of lowess.
    """
    is_finite = np.isfinite(x) & np.isfinite(y)
    x, y = x[is_finite], y[is_finite]
    if len(x) < 10 or np.ptp(x) == 0:
        return np.array([]), np.array([])
    position = (x - x.min()) / np.ptp(x)
    bins = (position * 400).astype(int)
    bin_counts = np.bincount(bins)
    mean_position = np.bincount(bins, position) / np.maximum(bin_counts, 1)
    mean_y = np.bincount(bins, y) / np.maximum(bin_counts, 1)

    # Stop short of the ends, where a lone point would determine the curve.
    margin = max(0.01, 1 / len(x))
    first, last = np.quantile(position, [margin, 1 - margin])
    grid = np.linspace(first, last, 60)
    distance = mean_position - grid[:, None]
    nearest = np.abs(distance[:, bin_counts > 0]).min(axis=1, keepdims=True)
    width = np.hypot(np.clip(0.5 * len(x) ** -0.25, 0.05, 0.25), nearest)
    weight = bin_counts * np.exp(-0.5 * (distance / width) ** 2)
    weight /= weight.sum(axis=1, keepdims=True)
    centre = (weight * distance).sum(axis=1)
    spread = distance - centre[:, None]
    slope = (weight * spread) @ mean_y / ((weight * spread**2).sum(axis=1) + 1e-9)
    return x.min() + grid * np.ptp(x), weight @ mean_y - slope * centre


def simulate_lineup(
    model: RegressionResults, panel_count: int, seed: int
) -> tuple[np.ndarray, int]:
    """Return a row of residuals for each of `panel_count` panels, and the index of the real row.

    The other rows are the residuals of normal errors under the same design. Like the real ones they
    sum to zero, have no trend and have the same RSS, so none of those identifies the real row.
    """
    # The seed includes the data, or one seed would select the same panel for every model.
    data_checksum = zlib.crc32(model.model.endog.astype(np.float32).tobytes())
    rng = np.random.default_rng(int(create_generator(seed).integers(2**32)) + data_checksum)
    real_index = int(rng.integers(panel_count))
    basis = compute_column_basis(model)
    residuals = rng.normal(size=(panel_count, len(basis)))
    residuals -= residuals @ basis @ basis.T
    residuals *= np.sqrt(model.ssr) / np.linalg.norm(residuals, axis=1, keepdims=True)
    residuals[real_index] = model.resid
    return residuals, real_index


def find_largest(scores: np.ndarray, threshold: float, max_count: int = 3) -> np.ndarray:
    """Return the indexes of the `max_count` highest `scores` above `threshold`, highest first."""
    indexes = np.flatnonzero(scores > threshold)
    return indexes[np.argsort(-scores[indexes], kind="stable")[:max_count]]


def get_row_names(rows: pd.DataFrame, indexes: np.ndarray, label: str | None) -> dict[int, str]:
    """Return the name of each of `rows` at `indexes`, from the column `label` if there is one."""
    names = _find_name_column(rows) if label is None else get_column(rows, label)
    prefix = ""
    if label is None and pd.api.types.is_integer_dtype(names):
        prefix = f"{names.name or 'row'} "
    return {index: f"{prefix}{names.iloc[index]}" for index in indexes}


def _find_name_column(rows: pd.DataFrame) -> pd.Series:
    """Return the row labels, unless they are integers and a text column has unique values."""
    if pd.api.types.is_integer_dtype(rows.index):
        for _, column in rows.items():
            if pd.api.types.is_string_dtype(column) and column.is_unique:
                return column
    return rows.index.to_series()


def compute_cooks_contour(distance: float, hat: np.ndarray, coefficient_count: int) -> np.ndarray:
    """Return the standardised residual that gives Cook's `distance` at each leverage in `hat`."""
    return np.sqrt(distance * coefficient_count * (1 - hat) / hat)
