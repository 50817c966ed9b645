import pandas as pd

from slrhelpers import glimpse, load_movie_scores


def test_glimpse_prints_one_line_per_column_within_width(capsys):
    glimpse(load_movie_scores())
    heading, *lines = capsys.readouterr().out.splitlines()
    assert heading == "146 rows, 23 columns"
    assert [line.split()[0] for line in lines] == list(load_movie_scores())
    assert max(map(len, lines)) <= 88


def test_glimpse_formats_missing_values_line_breaks_and_long_numbers(capsys):
    glimpse(pd.DataFrame({"a": [123456789.0, None], 7: pd.Series(["x\ny", "z"], dtype=object)}))
    assert capsys.readouterr().out.splitlines()[1:] == [
        "a  float64  1 missing  123456789, NaN",
        "7  object              x y, z",
    ]


def test_glimpse_accepts_empty_table(capsys):
    glimpse(pd.DataFrame())
    assert capsys.readouterr().out == "0 rows, 0 columns\n"
