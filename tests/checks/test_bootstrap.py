"""The bootstrap check passes any honest seed, and names each mistake in the method."""

import numpy as np
import pandas as pd
import pytest
from support.checking import SimulatedStudent

from slrhelpers import load_penguins

LINE = ("body_mass_g ~ flipper_length_mm", "penguins")


def resample_slopes(x, y, seed, size=None, is_paired=True):
    """Return the slopes of 1,000 resamples of `size` rows, by default as many as `x` has."""
    generator = np.random.default_rng(seed)
    indexes = generator.integers(len(x), size=(1000, size or len(x)))
    y_indexes = indexes if is_paired else generator.permuted(indexes, axis=1)
    deviations = x[indexes] - x[indexes].mean(axis=1, keepdims=True)
    return (deviations * y[y_indexes]).sum(axis=1) / (deviations**2).sum(axis=1)


PENGUINS = load_penguins().dropna(subset=["body_mass_g"])
FLIPPER = PENGUINS["flipper_length_mm"].to_numpy(dtype=float)
MASS = PENGUINS["body_mass_g"].to_numpy(dtype=float)
SLOPES = resample_slopes(FLIPPER, MASS, seed=0)
UNPAIRED_SLOPES = resample_slopes(FLIPPER, MASS, seed=0, is_paired=False)


@pytest.fixture
def student(penguin_variables):
    small_slopes = resample_slopes(FLIPPER, MASS, seed=0, size=100)
    return SimulatedStudent(
        **penguin_variables, slopes=SLOPES, unpaired=UNPAIRED_SLOPES, small_slopes=small_slopes
    )


def check_bootstrap(student, kind, code, **options):
    name = f"my_{kind.replace('-', '_')}"
    return student.run(f"{name} = {code}").check("bootstrap", name, *LINE, kind, **options)


@pytest.mark.parametrize(
    ("kind", "code", "expected_mistake"),
    [
        ("slopes", "unpaired", "resampled-apart"),
        ("slopes", "[np.polyfit(x, y, 1)[0]] * 1000", "no-replacement"),
        ("slopes", "[slopes[0]] * 1000", "same-resample"),
        ("slopes", "slopes[:100]", "too-few-resamples"),
        ("slopes", "small_slopes", "resample-size"),
        ("slopes", "y.mean() - slopes * x.mean()", "intercepts"),
        ("standard-error", "stats.sem(slopes)", "divided-by-root"),
        ("standard-error", "slopes.var()", "variance"),
        ("standard-error", "unpaired.std()", "resampled-apart"),
        ("standard-error", "model.bse.iloc[1]", "formula-for-bootstrap"),
        ("interval", "np.percentile(unpaired, [2.5, 97.5])", "resampled-apart"),
        ("interval", "np.percentile(slopes, [10, 90])", "other-level"),
        ("interval", "np.percentile(slopes, [1.25, 98.75]).round(2)", "other-level"),
        ("interval", "model.conf_int().iloc[1]", "formula-for-bootstrap"),
        ("interval", "[b1, b1]", "no-replacement"),
    ],
)
def test_mistake_is_named(student, kind, code, expected_mistake):
    assert check_bootstrap(student, kind, code).mistake == expected_mistake


@pytest.mark.parametrize(
    ("kind", "code"),
    [
        ("slopes", "list(slopes.round(2))"),
        ("slopes", "pd.DataFrame({'slope': slopes[:999]})"),
        ("standard-error", "round(slopes.std(ddof=1), 2)"),
        ("interval", "pd.Series(slopes).quantile([0.025, 0.975])"),
        ("interval", "np.sort(slopes)[[24, 975]]"),
        ("interval", "[b1 - 2 * slopes.std(), b1 + 2 * slopes.std()]"),
    ],
)
def test_correct_answer_passes(student, kind, code):
    assert check_bootstrap(student, kind, code).outcome == "correct"


@pytest.mark.parametrize(
    ("kind", "code"),
    [("standard-error", "unpaired.std()"), ("interval", "np.quantile(unpaired, [0.025, 0.975])")],
)
def test_summary_of_wrong_slopes_follows_through(student, kind, code):
    assert check_bootstrap(student, "slopes", "unpaired").outcome == "mistake"
    assert check_bootstrap(student, kind, code).outcome == "follow-through"


def test_students_slopes_reveal_level_that_sampling_error_hides(student):
    student.run("wide = b1 + 1.19 * (slopes - b1); endpoints = np.percentile(wide, [5, 95])")
    assert check_bootstrap(student, "interval", "endpoints").mistake == "other-level"
    student.run("del wide")
    assert check_bootstrap(student, "interval", "endpoints").outcome == "correct"


def count_passing_intervals(percentiles, seed_count):
    """Return how many seeds give an interval that passes for 95%, with no list of slopes kept."""
    pass_count = 0
    for seed in range(seed_count):
        interval = np.percentile(resample_slopes(FLIPPER, MASS, seed), percentiles).round(2)
        result = check_bootstrap(SimulatedStudent(interval=interval), "interval", "interval")
        pass_count += result.outcome == "correct"
    return pass_count


def test_90_percent_interval_rarely_passes_without_students_slopes():
    assert count_passing_intervals([5, 95], seed_count=30) <= 1


def test_95_percent_interval_passes_without_students_slopes():
    assert count_passing_intervals([2.5, 97.5], seed_count=30) == 30


@pytest.mark.parametrize(
    ("draw", "require_resample", "expected_mistake"),
    [
        ("clean.sample(frac=1, replace=True, random_state=0)", True, None),
        ("penguins.sample(frac=1, replace=True, random_state=0)", True, None),
        ("clean.sample(frac=0.5, random_state=0)", True, "resample-size"),
        ("clean.sample(frac=0.5, random_state=0)", False, "resample-size"),
        ("clean.sample(300, replace=True, random_state=0)", False, "resample-size"),
    ],
)
def test_last_resample_must_be_as_large_as_data(student, draw, require_resample, expected_mistake):
    student.run(f"any_name = {draw}")
    code = "[*slopes[1:], slr.fit('body_mass_g ~ flipper_length_mm', any_name).params.iloc[1]]"
    result = check_bootstrap(student, "slopes", code, require_resample=require_resample)
    assert result.mistake == expected_mistake


@pytest.mark.parametrize("code", ["slopes", "slopes.round(2)"])
def test_required_resample_must_be_kept(code):
    student = SimulatedStudent(slopes=SLOPES, penguins=PENGUINS, subset=PENGUINS[:200])
    result = check_bootstrap(student, "slopes", code, require_resample=True)
    assert result.mistake == "resample-not-kept"


@pytest.mark.parametrize(
    ("draw", "expected_mistake"),
    [
        ("frac=1, replace=True", None),
        ("frac=1", "resample-not-kept"),
        ("frac=0.5", "resample-not-kept"),
    ],
)
def test_separate_resample_must_be_drawn_with_replacement(student, draw, expected_mistake):
    student.run(f"resample = clean.sample({draw}, random_state=0)")
    result = check_bootstrap(student, "slopes", "slopes", require_resample=True)
    assert result.mistake == expected_mistake


@pytest.mark.parametrize(("row_count", "error_df"), [(8, 30), (40, 2), (200, 5)])
def test_every_honest_seed_passes_on_skewed_data(tmp_path, row_count, error_df):
    generator = np.random.default_rng(row_count)
    x = generator.lognormal(0, 1, row_count)
    y = x + x * generator.standard_t(error_df, row_count)
    pd.DataFrame({"x": x, "y": y}).to_csv(tmp_path / "table.csv", index=False)
    for seed in range(25):
        slopes = resample_slopes(x, y, seed)
        answers = {
            "slopes": slopes,
            "standard-error": slopes.std(),
            "interval": np.quantile(slopes, [0.025, 0.975]),
        }
        for kind, answer in answers.items():
            student = SimulatedStudent(data_directory=tmp_path, answer=answer, slopes=slopes)
            result = student.check("bootstrap", "answer", "y ~ x", "table.csv", kind)
            assert result.outcome == "correct"
