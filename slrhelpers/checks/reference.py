"""Reference values, computed from the data by the textbook formulas.

A student might round any of these values, or get it wrong, on the way to a later answer. `replace`
substitutes one value, and the derived values are then computed from the substitute.
"""

import dataclasses
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

INTERVAL_SIGNS = np.array([-1, 1])


class Fit:
    """A line through paired numbers: the least-squares line, unless a value was replaced.

    The derived values are cached properties, so `replace` can override them too.

    >>> fit = Fit.from_arrays(np.array([0.0, 1, 2]), np.array([1.0, 3, 5])).replace(at=10)
    >>> float(fit.prediction), float(fit.replace(slope=3).prediction)
    (21.0, 31.0)
    """

    x: np.ndarray
    y: np.ndarray
    mean_x: float
    mean_y: float
    sd_x: float
    sd_y: float
    r: float
    slope: float
    intercept: float

    # The parameters of a question.
    at: float = np.nan  # a value of the predictor, on the formula's scale
    raw_at: float = np.nan  # the same value, in the units of its column
    observed: float = np.nan  # the response that was observed at `at`
    level: float = 0.95
    null: float = 0
    alternative: str = "two-sided"

    is_response_logged: bool = False
    is_predictor_logged: bool = False
    # The correlation of each pair of numeric columns in the table.
    list_other_correlations: Callable[[], list[float]] = list
    # The intercept and slope of the response on each other numeric column.
    list_other_lines: Callable[[], list[tuple[float, float]]] = list
    # Converts a value from the response's scale to the units of its column.
    inverse_transform: Callable[[Any], Any] = np.positive

    def __init__(self, **values: Any) -> None:
        self._explicit_values = values
        vars(self).update(values)

    @classmethod
    def from_arrays(cls, x: np.ndarray, y: np.ndarray) -> "Fit":
        """Fit the least-squares line of `y` on `x`."""
        x_deviations = x - x.mean()
        y_deviations = y - y.mean()
        sxx = x_deviations @ x_deviations
        sxy = x_deviations @ y_deviations
        syy = y_deviations @ y_deviations
        slope = sxy / sxx
        return cls(
            x=x,
            y=y,
            mean_x=x.mean(),
            mean_y=y.mean(),
            sd_x=x.std(ddof=1),
            sd_y=y.std(ddof=1),
            r=sxy / np.sqrt(sxx * syy),
            slope=slope,
            intercept=y.mean() - slope * x.mean(),
        )

    def replace(self, **values: Any) -> "Fit":
        """Return a copy with `values` substituted. Its derived values are computed again."""
        return Fit(**(self._explicit_values | values))

    @property
    def n(self) -> int:
        return len(self.x)

    @cached_property
    def df(self) -> float:
        return self.n - 2

    @cached_property
    def prediction(self) -> float:
        return self.intercept + self.slope * self.at

    @cached_property
    def fitted(self) -> np.ndarray:
        return self.intercept + self.slope * self.x

    @cached_property
    def residuals(self) -> np.ndarray:
        return self.y - self.fitted

    @cached_property
    def rss(self) -> float:
        return np.square(self.residuals).sum()

    @cached_property
    def tss(self) -> float:
        return (self.n - 1) * self.sd_y**2

    @cached_property
    def r_squared(self) -> float:
        return self.r**2

    @cached_property
    def sigma(self) -> float:
        return np.sqrt(self.rss / self.df)

    @cached_property
    def standard_error(self) -> float:
        """The standard error of the slope."""
        return self.sigma / (self.sd_x * np.sqrt(self.n - 1))

    @cached_property
    def t_statistic(self) -> float:
        return (self.slope - self.null) / self.standard_error

    @cached_property
    def p_value(self) -> float:
        from scipy.special import stdtr  # Most labs never need scipy, which is slow to import.

        if self.alternative == "two-sided":
            return 2 * stdtr(self.df, -abs(self.t_statistic))
        if self.alternative == "greater":
            return stdtr(self.df, -self.t_statistic)
        return stdtr(self.df, self.t_statistic)

    @cached_property
    def t_star(self) -> float:
        """The critical value of t for a two-sided interval at `level`."""
        from scipy.special import stdtrit

        return stdtrit(self.df, (1 + self.level) / 2)

    @property
    def slope_interval(self) -> np.ndarray:
        return self.slope + self.t_star * self.standard_error * INTERVAL_SIGNS

    @property
    def intercepts_row(self) -> "Fit":
        """This fit with the intercept's estimate and standard error in place of the slope's."""
        standard_error = self.sigma * np.sqrt(self.compute_leverage(0))
        return self.replace(slope=self.intercept, standard_error=standard_error)

    @property
    def swapped_slope(self) -> float:
        """The slope of x on y."""
        return self.r * self.sd_x / self.sd_y

    @property
    def swapped_intercept(self) -> float:
        """The intercept of x on y."""
        return self.mean_x - self.swapped_slope * self.mean_y

    @property
    def origin_slope(self) -> float:
        """The slope of a model with no intercept."""
        return (self.x @ self.y) / (self.x @ self.x)

    def compute_leverage(self, x: float | np.ndarray) -> float | np.ndarray:
        return 1 / self.n + (x - self.mean_x) ** 2 / ((self.n - 1) * self.sd_x**2)

    def compute_interval(self, *, for_one_case: bool) -> np.ndarray:
        """Return the prediction interval at `at` if `for_one_case`, or else the confidence one."""
        relative_variance = self.compute_leverage(self.at)
        if for_one_case:
            relative_variance += 1
        standard_error = self.sigma * np.sqrt(relative_variance)
        return self.prediction + self.t_star * standard_error * INTERVAL_SIGNS


@dataclasses.dataclass(frozen=True)
class Groups:
    """A model with a categorical predictor. Each array has one value for each level."""

    means: np.ndarray
    medians: np.ndarray
    intercept: float
    differences: np.ndarray  # from the baseline, whose entry is 0
    baseline: int  # the index of the level that has no coefficient
    on_codes: Fit  # the line that results from treating `codes` as a numeric predictor
    codes: np.ndarray
    levels: tuple[str, ...] = ()
    at: int = 0  # the index of the level that a question asks about

    @classmethod
    def from_arrays(
        cls, level_indices: np.ndarray, y: np.ndarray, codes: np.ndarray, baseline: int
    ) -> "Groups":
        """Fit the model. `level_indices` has each row's level, and `codes` each level's number.

        A level with no rows gets NaN for its mean and median.
        """
        groups = [y[level_indices == index] for index in range(len(codes))]
        means = np.array([np.mean(group) if group.size else np.nan for group in groups])
        medians = np.array([np.median(group) if group.size else np.nan for group in groups])
        return cls(
            means=means,
            medians=medians,
            intercept=means[baseline],
            differences=means - means[baseline],
            baseline=baseline,
            on_codes=Fit.from_arrays(codes[level_indices], y),
            codes=codes,
        )

    def replace(self, **values: Any) -> "Groups":
        """Return a copy with `values` substituted."""
        return dataclasses.replace(self, **values)

    @property
    def coefficients(self) -> np.ndarray:
        """Each level's difference, with the intercept at the index of the baseline."""
        is_baseline = np.arange(len(self.means)) == self.baseline
        return np.where(is_baseline, self.intercept, self.differences)

    @property
    def other_baselines(self) -> list[int]:
        return [index for index in range(len(self.means)) if index != self.baseline]

    def compute_sorted_coefficients(self, baseline: int) -> np.ndarray:
        """Return the intercept for `baseline`, then the other coefficients in ascending order."""
        differences = np.delete(self.means, baseline) - self.means[baseline]
        return np.append(self.means[baseline], np.sort(differences))
