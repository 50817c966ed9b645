import numpy as np
import pandas as pd
import pytest

from slrhelpers import fit, load_movie_scores, simulate
from slrhelpers.tables.diagnostics import (
    compute_normal_quantiles,
    compute_trend,
    get_row_names,
    simulate_lineup,
)


@pytest.mark.parametrize(
    ("row_count", "expected_quantiles", "expected_line"),
    [
        (146, [1.32572287711, 0.341301375747, 1.51356191643], [0.412403547392, 12.4654992024]),
        (8, [0.472789120992, 0.152505974246, 0.852495034275], [0.521068457039, 16.8046164630]),
    ],
)
def test_normal_quantiles_match_qqnorm_and_qqline(row_count, expected_quantiles, expected_line):
    model = fit("audience ~ critics", load_movie_scores().head(row_count))
    quantiles = compute_normal_quantiles(model.resid.to_numpy())
    np.testing.assert_allclose(quantiles.theoretical[:3], expected_quantiles, rtol=1e-8)
    np.testing.assert_allclose([quantiles.intercept, quantiles.slope], expected_line, rtol=1e-8)


def test_envelope_covers_95_percent_of_each_order_statistic():
    rng = np.random.default_rng(0)
    quantiles = compute_normal_quantiles(rng.normal(size=25))
    samples = np.sort(rng.normal(quantiles.intercept, quantiles.slope, (20_000, 25)))
    _, low, high = quantiles.envelope.to_numpy().T
    np.testing.assert_allclose(((samples > low) & (samples < high)).mean(axis=0), 0.95, atol=0.006)


@pytest.mark.parametrize(
    ("function", "tolerance"), [(lambda x: 3 * x - 1, 1e-3), (lambda x: (x - 5) ** 2, 0.5)]
)
def test_trend_recovers_function(function, tolerance):
    x = np.random.default_rng(0).uniform(0, 10, 5_000)
    grid, trend = compute_trend(x, function(x))
    np.testing.assert_allclose(trend, function(grid), atol=tolerance)


def test_trend_is_finite_between_distant_clusters():
    x = np.append(np.linspace(0, 1, 4_000), np.full(200, 1e3))
    assert np.isfinite(compute_trend(x, np.sin(x))[1]).all()


def test_simulated_residuals_share_constraints_of_real_residuals():
    model = fit("y ~ x", simulate("curved"))
    residuals, real_index = simulate_lineup(model, 9, seed=0)
    np.testing.assert_array_equal(residuals[real_index], model.resid)
    np.testing.assert_allclose(residuals @ model.model.exog, 0, atol=1e-9)
    np.testing.assert_allclose((residuals**2).sum(axis=1), model.ssr)
    assert len(np.unique(residuals[:, 0])) == 9


def test_real_panel_index_depends_on_seed_and_data():
    models = [fit("y ~ x", simulate("ideal", seed=seed)) for seed in range(12)]
    assert len({simulate_lineup(model, 9, seed=0)[1] for model in models}) > 4
    assert len({simulate_lineup(models[0], 9, seed)[1] for seed in range(12)}) > 4


ROWS = pd.DataFrame({"kind": list("aab"), "title": list("xyz"), "n": [7, 8, 9]}, index=[4, 5, 6])


@pytest.mark.parametrize(
    ("rows", "label", "expected_name"),
    [
        pytest.param(ROWS, None, "z", id="unique text column"),
        pytest.param(ROWS, "n", "9", id="label"),
        pytest.param(ROWS[["kind"]], None, "row 6", id="integer index"),
        pytest.param(ROWS.set_index("kind"), None, "b", id="text index"),
    ],
)
def test_row_name_source(rows, label, expected_name):
    assert get_row_names(rows, [2], label) == {2: expected_name}
