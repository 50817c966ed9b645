"""Simulate the birth-rate table from the lecture's published summary, without its rows.

Run ``python -m slrhelpers.datasets.make_birthrate`` to rewrite birthrate_simulated.csv.
"""

import numpy as np
import pandas as pd

from slrhelpers.datasets.loaders import DATA_DIRECTORY

INTERCEPT, INTERCEPT_SE = -18.218, 15.33
SLOPE, SLOPE_T = 0.0019, 5.125
MIN_INCOME, MAX_INCOME = 38_600, 45_000

STATE = np.repeat(["Virginia", "Washington DC"], 10)
YEAR = np.tile(np.arange(2000, 2010), 2)
SEED, DRAW_COUNT = 2011, 4_000


def simulate_birthrate() -> pd.DataFrame:
    """Return the best of DRAW_COUNT tables, since rounding the rates changes the fit slightly."""
    rng = np.random.RandomState(SEED)  # NumPy promises never to change this generator's stream.
    tables = (_draw_table(rng) for _ in range(DRAW_COUNT))
    income, birthrate = min(tables, key=lambda table: _compute_max_error(*table))
    return pd.DataFrame(
        {"State": STATE, "Year": YEAR, "birthrate": birthrate, "percapitaincome": income}
    )


def _draw_table(rng: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
    progress = (YEAR - YEAR.min()) / np.ptp(YEAR)
    growth = progress + rng.normal(0, 0.6, len(YEAR))
    income = np.interp(growth, [growth.min(), growth.max()], [MIN_INCOME, MAX_INCOME])
    income = income.round().astype(int)

    # Virginia starts above the line and falls towards it. DC starts below and rises.
    side = np.where(STATE == "Virginia", 1, -1)
    pattern = side * (1 - 1.15 * progress) + rng.normal(0, 0.1, len(YEAR))
    residuals = pattern - np.polyval(np.polyfit(income, pattern, 1), income)
    sigma = SLOPE / SLOPE_T * np.linalg.norm(income - income.mean())
    residuals *= sigma / residuals.std(ddof=2)
    return income, (INTERCEPT + SLOPE * income + residuals).round(1)


def _compute_max_error(income: np.ndarray, birthrate: np.ndarray) -> float:
    (slope, intercept), covariance = np.polyfit(income, birthrate, 1, cov=True)
    slope_se, intercept_se = np.sqrt(np.diag(covariance))
    statistics = np.array([intercept, intercept_se, slope, slope / slope_se])
    return np.abs(statistics / [INTERCEPT, INTERCEPT_SE, SLOPE, SLOPE_T] - 1).max()


if __name__ == "__main__":
    simulate_birthrate().to_csv(
        DATA_DIRECTORY / "birthrate_simulated.csv", index=False, lineterminator="\n"
    )
