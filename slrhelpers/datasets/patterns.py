"""Simulated data in which one assumption of the linear model fails."""

from collections.abc import Callable
from itertools import accumulate
from numbers import Integral

import numpy as np
import pandas as pd

from slrhelpers.errors import UserError

INTERCEPT, SLOPE, SIGMA = 10, 2, 2
MAX_ROWS = 10_000_000
_GROUP_EFFECTS = {"A": 1.3, "B": -0.45, "C": 0.45, "D": -1.3}


def _assign_groups(row_count: int) -> np.ndarray:
    return np.arange(row_count) * len(_GROUP_EFFECTS) // row_count


def _draw_heavy_tailed_errors(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    normal = rng.normal(size=len(x))
    return 0.35 * normal + 0.2 * normal**3


def _draw_errors_with_outlier(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    errors = rng.normal(size=len(x))
    errors[np.abs(x - 8.5).argmin()] = -8
    return errors


def _draw_clustered_errors(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.take(list(_GROUP_EFFECTS.values()), _assign_groups(len(x))) + rng.normal(
        0, 0.4, len(x)
    )


def _draw_serial_errors(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    shocks = rng.normal(0, 0.4, len(x))
    return np.array(
        list(accumulate(shocks, lambda previous_error, shock: 0.92 * previous_error + shock))
    )


# Each function returns the errors, in units of SIGMA, for values of x from 0 to 10.
_ERROR_GENERATORS: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "ideal": lambda x, rng: rng.normal(size=len(x)),
    "curved": lambda x, rng: 0.16 * (x - 5) ** 2 - 4 / 3 + rng.normal(0, 0.6, len(x)),
    "fanning": lambda x, rng: rng.normal(0, 0.1 + 0.22 * x),
    "skewed": lambda x, rng: rng.exponential(size=len(x)) - 1,
    "heavy-tailed": _draw_heavy_tailed_errors,
    "outlier": _draw_errors_with_outlier,
    "clustered": _draw_clustered_errors,
    "serial": _draw_serial_errors,
}
PATTERNS = tuple(_ERROR_GENERATORS)


def simulate(pattern: str, n: int = 100, seed: int = 0) -> pd.DataFrame:
    """Simulate points around the line y = 10 + 2x, with a chosen pattern in the errors.

    Parameters
    ----------
    pattern : str
        ``"ideal"`` meets all four assumptions. ``"curved"`` breaks linearity, and ``"fanning"``
        constant variance. ``"skewed"``, ``"heavy-tailed"`` and ``"outlier"`` break normality.
        ``"clustered"`` and ``"serial"`` break independence.
    n : int, default 100
        The number of rows.
    seed : int, default 0
        The same seed gives the same rows. Change it for a new sample.

    Returns
    -------
    pandas.DataFrame
        ``x`` (from 0 to 10) and ``y``, with ``group`` if clustered and ``time`` if serial.

    See Also
    --------
    plot_diagnostics : The plots in which each pattern shows.

    Examples
    --------
    >>> from slrhelpers import simulate
    >>> list(simulate("serial", n=50).columns)
    ['x', 'y', 'time']
    """
    if pattern not in PATTERNS:
        raise UserError(f"No pattern called {pattern!r}. Choose from {', '.join(PATTERNS)}.")
    if not (isinstance(n, Integral) and 3 <= n <= MAX_ROWS):
        raise UserError(f"n is {n!r}. Give a whole number of rows, from 3 to {MAX_ROWS:,}.")
    rng = create_generator(seed)
    x = rng.uniform(0, 10, n)
    data = pd.DataFrame(
        {"x": x, "y": INTERCEPT + SLOPE * x + SIGMA * _ERROR_GENERATORS[pattern](x, rng)}
    )
    if pattern == "clustered":
        data["group"] = np.take(list(_GROUP_EFFECTS), _assign_groups(n))
    if pattern == "serial":
        data["time"] = np.arange(1, n + 1)
    return data


def create_generator(seed: int) -> np.random.Generator:
    """Return a random generator for a student's `seed`, or raise `UserError` if it is invalid."""
    if not (isinstance(seed, Integral) and seed >= 0):
        raise UserError(f"seed is {seed!r}. Give a whole number, 0 or more.")
    return np.random.default_rng(seed)
