import numpy as np
import pytest
from scipy import stats

from slrhelpers import simulate
from slrhelpers.datasets import PATTERNS
from slrhelpers.errors import UserError

# For each pattern, a statistic and a threshold that it exceeds and ideal data does not.
DETECTORS = {
    "curved": (lambda x, resid: np.corrcoef((x - 5) ** 2, resid)[0, 1], 0.6),
    "fanning": (lambda x, resid: resid[x > 6].std() / resid[x < 4].std(), 1.7),
    "skewed": (lambda x, resid: stats.skew(resid), 0.8),
    "heavy-tailed": (lambda x, resid: resid.std() / stats.iqr(resid), 1),
    "outlier": (lambda x, resid: np.abs(resid).max() / resid.std(), 5),
    "clustered": (lambda x, resid: resid.reshape(4, -1).mean(axis=1).std() / resid.std(), 0.7),
    "serial": (lambda x, resid: np.corrcoef(resid[1:], resid[:-1])[0, 1], 0.6),
}


def compute_statistic(statistic, data):
    x, y = data["x"].to_numpy(), data["y"].to_numpy()
    return statistic(x, y - np.polyval(np.polyfit(x, y, 1), x))


@pytest.mark.parametrize("pattern", [pattern for pattern in PATTERNS if pattern != "ideal"])
def test_pattern_is_detectable_in_every_sample(pattern):
    statistic, threshold = DETECTORS[pattern]
    for seed in range(10):
        assert compute_statistic(statistic, simulate(pattern, seed=seed)) > threshold
        assert compute_statistic(statistic, simulate("ideal", seed=seed)) < threshold


@pytest.mark.parametrize("pattern", PATTERNS)
def test_simulate_returns_expected_shape(pattern):
    extra = {"clustered": ["group"], "serial": ["time"]}.get(pattern, [])
    data = simulate(pattern, n=3, seed=1)
    assert (len(data), list(data)) == (3, ["x", "y", *extra])


@pytest.mark.parametrize("pattern", PATTERNS)
def test_seed_determines_sample(pattern):
    data = simulate(pattern, n=3, seed=1)
    assert data.equals(simulate(pattern, n=3, seed=1))
    assert not data.equals(simulate(pattern, n=3, seed=2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["funnel"], "Choose from ideal, curved"),
        (["ideal", 2.5], "whole number of rows"),
        (["ideal", 10**12], "to 10,000,000"),
        (["ideal", 10, -1], "seed is -1"),
    ],
)
def test_invalid_input_raises_user_error(arguments, message):
    with pytest.raises(UserError, match=message):
        simulate(*arguments)
