"""Which rows and values `slr new` imports, and what it reports about the others."""

import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from slrhelpers.authoring.new.table_import import import_table
from slrhelpers.datasets.reading import read_table
from slrhelpers.errors import UserError

HEADER = "Name,Hours,Score\n"
SCORES = [52, 55, 61, 60, 68, 70, 77, 79]
ROWS = "".join(f"s{hours},{hours},{score}\n" for hours, score in enumerate(SCORES, 1))
GROUP_NAMES = ["Total", "Average", "Mean", "All", "Max", "N", "Good", "Poor", "Total Recall"]
STATISTICS_BY_LABEL = {
    "Total": np.sum,
    "Grand total (all rows)": np.sum,
    "Yhteensä": np.sum,
    "": np.sum,
    "MEAN:": np.mean,
    "Class average": np.mean,
    "Median": np.median,
    "Std. dev.": lambda values: values.std(ddof=1),
    "Min": np.min,
    "Count": len,
}


@pytest.fixture
def import_text(tmp_path):
    def import_text(text, formula="Score ~ Hours", encoding="utf-8"):
        (tmp_path / "data.csv").write_text(text, encoding)
        return import_table(tmp_path / "data.csv", formula)

    return import_text


@pytest.mark.parametrize("seed", range(40))
def test_data_rows_are_kept_and_summaries_reported(import_text, tmp_path, seed):
    rng = np.random.default_rng(seed)
    row_count = rng.integers(12, 40)
    data = pd.DataFrame(
        {
            "Name": rng.choice(rng.choice(GROUP_NAMES, 2, replace=False), row_count),
            "Hours": rng.integers(1, 10, row_count),
            "Score": rng.normal(60, 10, row_count).round(rng.integers(3)),
        }
    )
    footers = [
        [label, *(round(STATISTICS_BY_LABEL[label](data[name]), 2) for name in ("Hours", "Score"))]
        for label in rng.choice(list(STATISTICS_BY_LABEL), rng.integers(4), replace=False)
        if label not in set(data["Name"])
    ]
    text = data.to_csv(index=False) + "\n" * rng.integers(2)
    text += "".join(",".join(map(str, footer)) + "\n" for footer in footers)

    imported = import_text(text, rng.choice(["Score ~ Hours", "Score ~ Name"]))
    assert imported.frame.to_numpy().tolist() == data.to_numpy().tolist()
    assert sum(line.startswith("Left out row") for line in imported.messages) == len(footers)
    assert len(read_table(tmp_path / "data.csv")) == row_count + len(footers)


@pytest.mark.parametrize(
    ("rows", "expected_message"),
    [
        ("Total,36,522\n" + ROWS, "row 2 ('Total', '36', '522'): it holds the sum"),
        (ROWS + ",36,522\n", "row 10 ('36', '522'): it holds the sum"),
        (ROWS + "Total,36,65.3\n", "it holds the mean and sum"),
        (ROWS + "Mittelwert,4.5,65.25\n", "it holds the mean"),
        (ROWS + "\nSource: simulated,,\n", "row 11 ('Source: simulated'): it is a note"),
        (ROWS + "Source: simulated, 2020, 3\n", "('Source: simulated, 2020, 3'): it is a note"),
        (ROWS.replace("s5", "Subtotal,10,228\ns5") + "Subtotal,26,294\nTotal,36,522\n", "row 6 "),
        (ROWS.replace("s5", ",10,228\ns5") + ",26,294\n", "row 11 "),
    ],
)
def test_summary_or_note_is_dropped(import_text, rows, expected_message):
    imported = import_text(HEADER + rows)
    assert imported.frame.equals(import_text(HEADER + ROWS).frame)
    assert expected_message in "\n".join(imported.messages)


@pytest.mark.parametrize("row", ["Zoe,4,65", "Zoe,,"])
def test_row_at_mean_or_without_values_is_kept_silently(import_text, row):
    imported = import_text(f"{HEADER}{ROWS}{row}\n")
    assert imported.messages == ["Read data.csv: kept 9 of 9 rows."]


@pytest.mark.parametrize(
    "row", ["Total,36,500", "Average,9,80", "State Totals,35,500", "Class mean,9,80", "Gesamt,9,80"]
)
def test_labelled_row_that_does_not_add_up_is_kept_and_reported(import_text, row):
    imported = import_text(f"{HEADER}{ROWS}{row}\n")
    assert len(imported.frame) == 9
    assert imported.messages[-1].startswith(f"Kept row 10 ('{row.split(',')[0]}'")


def test_unlabelled_row_near_total_is_reported(import_text):
    imported = import_text(f"{HEADER}Whole school,70,66\n{ROWS}{ROWS}")
    assert imported.messages[-1].startswith("Kept row 2 ('Whole school'")


def test_total_is_reported_before_names_that_contain_labels(import_text):
    films = "".join(f"All About {index},{index},50\n" for index in range(20))
    messages = import_text(f"{HEADER}{films}Grand total,20,60\n").messages
    assert messages[1].startswith("Kept row 22 ('Grand total'")
    assert messages[-1] == "Kept 16 more rows with such a label."


def test_row_below_total_is_kept_and_reported(import_text):
    *_, dropped, kept = import_text(f"{HEADER}{ROWS}Total,36,522\nTarget,40,600\n").messages
    assert dropped.startswith("Left out row 10")
    assert kept.startswith("Kept row 11 ('Target'")


@pytest.mark.parametrize("word", ["n.a.", "#DIV/0!", "4+", "3 hours"])
class TestWordAmongNumbers:
    def test_is_rejected_in_numeric_predictor(self, import_text, word):
        with pytest.raises(UserError, match=r"row 10: '.+' is not a number.+C\(Hours\)"):
            import_text(f"{HEADER}{ROWS}s9,{word},60\n")

    @pytest.mark.parametrize("formula", ["Score ~ C(Hours)", "Score ~ Name"])
    def test_is_kept_in_other_columns(self, import_text, word, formula):
        hours = import_text(f"{HEADER}{ROWS}s9,{word},60\n", formula).frame["Hours"]
        assert hours.tolist() == [*"12345678", word]


@pytest.mark.parametrize("header", ["'Hours','Score'", "# Hours,Score", "HOURS,score"])
def test_formula_matches_decorated_headings(import_text, header):
    imported = import_text(f"{header}\n1,52\n2,55\n4,61\n")
    assert imported.text_table.columns[imported.predictor.column] == ["1", "2", "4"]


def test_headings_become_unreserved_identifiers(import_text):
    imported = import_text("Score (%),fitted,log,2020\n1,2,3,4\n5,6,7,8\n", "Score (%) ~ fitted")
    assert list(imported.frame) == ["Score", "fitted_", "log_", "column_2020"]


def test_label_in_every_row_is_not_reported(import_text):
    rows = "".join(f"Total fertility,{hours},{score}\n" for hours, score in enumerate(SCORES))
    assert import_text(HEADER + rows).messages == ["Read data.csv: kept 8 of 8 rows."]


def test_legacy_encoding_is_decoded_and_reported(import_text):
    cities = ["Север", "Юг", "Восток"] * 2
    text = "city,rent\n" + "".join(f"{city},{index}\n" for index, city in enumerate(cities))
    imported = import_text(text, "rent ~ city", "cp1251")
    assert imported.frame["city"].tolist() == cities
    assert imported.messages[0].startswith("Read data.csv, as cp1251 text")


class TestTabSelection:
    @pytest.fixture
    def path(self, tmp_path):
        workbook = openpyxl.Workbook()
        workbook.active.append(["Read me first"])
        for name, last_y in [("2023", 5), ("2024", 7)]:
            tab = workbook.create_sheet(name)
            for row in [("x", "y"), (1, 2), (2, 4), (4, last_y)]:
                tab.append(row)
        workbook.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    def test_default_is_first_tab_with_columns(self, path):
        assert "tab '2023' (not 'Sheet', '2024'" in import_table(path, "y ~ x").messages[0]

    def test_named_tab_is_read(self, path):
        assert import_table(path, "y ~ x", "2024").frame["y"].tolist() == [2, 4, 7]

    def test_error_names_each_tab(self, path):
        with pytest.raises(UserError, match="In the tab '2024': No column 'z'"):
            import_table(path, "z ~ x")


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_percentages_are_read_as_displayed(extension):
    """The .xls and .ods files were saved by LibreOffice from the .xlsx file."""
    path = Path(__file__).with_name("test_new_data") / f"percentages.{extension}"
    assert import_table(path, "rate ~ share").frame.to_dict("list") == {
        "share": [0.5, 0.5, 0.25, 0.75],
        "rate": [52, 52, 61.5, 7],
        "target": [52, 52, 61.5, 100],
        "literal": [3, 3, 4, 5],
    }


def test_builtin_percentage_format_is_found_in_late_row(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [("x", "y"), *((x, None) for x in range(300)), (300, 0.82)]:
        workbook.active.append(row)
    workbook.active["B302"].number_format = "0%"
    workbook.save(tmp_path / "data.xlsx")
    assert import_table(tmp_path / "data.xlsx", "y ~ x").frame["y"].dropna().tolist() == [82]


def test_workbook_with_unreadable_formats_is_rejected(tmp_path):
    source = Path(__file__).with_name("test_new_data") / "percentages.xlsx"
    with zipfile.ZipFile(source) as original, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as copy:
        for name in set(original.namelist()) - {"[Content_Types].xml"}:
            copy.writestr(name, original.read(name))
    with pytest.raises(UserError, match="number formats"):
        import_table(tmp_path / "a.xlsx", "rate ~ share")
