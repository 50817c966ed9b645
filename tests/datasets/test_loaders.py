import pandas as pd
import pytest

from slrhelpers import augment, fit, load_birthrate, load_movie_scores, load_penguins, tidy
from slrhelpers.datasets.make_birthrate import simulate_birthrate
from slrhelpers.errors import UserError

FORMULA = "birthrate ~ percapitaincome"


def test_movie_scores_load_with_unicode_titles():
    movies = load_movie_scores()
    assert movies.shape == (146, 23)
    assert "Mission: Impossible – Rogue Nation" in set(movies["film"])


def test_penguins_keep_missing_values():
    penguins = load_penguins()
    assert (len(penguins), len(penguins.dropna())) == (344, 333)


def test_birthrate_file_matches_generator():
    pd.testing.assert_frame_equal(load_birthrate(), simulate_birthrate())


def test_simulated_birthrate_has_the_published_fit():
    intercept, slope = tidy(fit(FORMULA, load_birthrate())).itertuples()
    statistics = [
        intercept.estimate,
        intercept.std_error,
        intercept.p_value,
        slope.estimate,
        slope.statistic,
    ]
    assert statistics == pytest.approx([-18.218, 15.33, 0.25, 0.0019, 5.125], rel=1e-3)


def test_simulated_birthrate_has_the_published_pattern():
    rows = augment(fit(FORMULA, load_birthrate()))
    assert (rows["percapitaincome"].min(), rows["percapitaincome"].max()) == (38_600, 45_000)
    for (_, state), side in zip(rows.groupby("State"), [1, -1], strict=True):
        assert list(state["Year"]) == list(range(2000, 2010))
        assert (side * state["resid"] > 0).sum() >= 7
        assert side * state["resid"].corr(state["Year"]) < -0.8


def test_load_birthrate_reads_spreadsheet_export(tmp_path):
    path = tmp_path / "births.csv"
    headers = ["STATE", "year", "Birth rate", "per_capita_income"]
    load_birthrate().to_csv(path, sep=";", decimal=",", header=headers, index=False)
    pd.testing.assert_frame_equal(load_birthrate(str(path)), load_birthrate())


def test_load_birthrate_rejects_other_table(tmp_path):
    load_penguins().to_csv(tmp_path / "other.csv", index=False)
    with pytest.raises(UserError, match="needs one column called 'State'"):
        load_birthrate(tmp_path / "other.csv")


def test_load_birthrate_reports_word_in_numeric_column(tmp_path):
    births = load_birthrate().astype({"birthrate": object})
    births.loc[4, "birthrate"] = "see note"
    births.to_csv(tmp_path / "births.csv", index=False)
    with pytest.raises(UserError, match="'see note' in the column 'birthrate'"):
        load_birthrate(tmp_path / "births.csv")
