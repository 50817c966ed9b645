"""Shifting or scaling a variable, by any amount, changes the results only as algebra predicts."""

import numpy as np
import pandas as pd
import pytest

from slrhelpers import augment, fit, glance, predict, tidy

pytestmark = pytest.mark.filterwarnings("error")

# Whole numbers times a power of two stay exact, so any difference comes from the arithmetic.
SHIFTS = [0, 1_700_000_000, -1_700_000_000_000, 10**14]


@pytest.mark.parametrize("seed", range(12))
def test_results_are_equivariant_under_shift_and_scale(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(4, 200)
    x = rng.permutation(n) + rng.integers(0, 5, n)
    y = np.round(rng.normal(0, 50) * x + rng.normal(0, 100, n))
    x_shift = SHIFTS[seed % 4]
    y_shift = SHIFTS[seed % 2] if seed > 5 else 0
    x_scale, y_scale = 2.0 ** rng.integers(-40, 40, 2)
    original = fit("y ~ x", pd.DataFrame({"x": x, "y": y}))
    transformed = fit(
        "y ~ x", pd.DataFrame({"x": (x + x_shift) * x_scale, "y": (y + y_shift) * y_scale})
    )

    def assert_close(actual, expected):
        np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1e-6)

    slope, intercept = np.polyfit(x, y, 1)
    assert_close(
        transformed.params / y_scale * [1, x_scale], [intercept + y_shift - slope * x_shift, slope]
    )
    scaled_columns = ["estimate", "std_error", "conf_low", "conf_high"]
    assert_close(
        tidy(transformed)[scaled_columns].iloc[1] * x_scale / y_scale,
        tidy(original)[scaled_columns].iloc[1],
    )
    unitless_columns = ["r_squared", "statistic", "p_value", "df", "df_residual"]
    assert_close(glance(transformed)[unitless_columns], glance(original)[unitless_columns])
    unitless_columns = ["hat", "cooksd", "std_resid"]
    assert_close(augment(transformed)[unitless_columns], augment(original)[unitless_columns])

    new_x = np.array([-50, n // 2, 3 * n])
    actual = (
        predict(transformed, (new_x + x_shift) * x_scale, "both").iloc[:, 1:6] / y_scale - y_shift
    )
    expected = (
        original.get_prediction(pd.DataFrame({"x": new_x})).summary_frame().drop(columns="mean_se")
    )
    assert_close(actual, expected)


def test_predictor_that_varies_only_by_rounding_is_rejected():
    data = pd.DataFrame({"x": [0.3, 0.1 + 0.2, 0.3, 0.1 * 3], "y": [1, 2, 4, 3]})
    with pytest.raises(ValueError, match="'x' is constant"):
        fit("y ~ x", data)
