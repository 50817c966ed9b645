"""Reading a lab's data file, in the forms in which people save and publish tables."""

import datetime
import sys

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slrhelpers.datasets.reading import files, read_table
from slrhelpers.errors import UserError

CLEAN = "city,income,rate\nSão Paulo,12345.5,1.25\nMálaga,987,-0.5\nZürich,1500000,\n"
ALIGNED = """\
city        income   rate
São Paulo  12345.5   1.25
Málaga         987   -0.5
Zürich     1500000     NA
"""
QUOTED = '"city" "income" "rate"\n"São Paulo" 12345.5 1.25\nMálaga 987 -0.5\nZürich 1500000 NA\n'
EXPECTED = pd.DataFrame(
    {
        "city": ["São Paulo", "Málaga", "Zürich"],
        "income": [12345.5, 987, 1500000],
        "rate": [1.25, -0.5, None],
    }
)
VARIANTS = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "declared separator": "sep=|\n" + CLEAN.replace(",", "|"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "spaces around commas": CLEAN.replace(",", " , "),
    "spaces after the header's commas": CLEAN.replace(",", ", ", 2),
    "title": "Incomes\n" + CLEAN,
    "title above spaced commas": "Incomes of cities\n" + CLEAN.replace(",", ", "),
    "padded title": "Incomes,,\nExported,Monday,\n,,\n" + CLEAN,
    "title as wide as the table": "Incomes, rates, by city\n" + CLEAN,
    "title wider than the table": "Incomes, rates, by city, 2020, revised, final\n" + CLEAN,
    "title and empty row": "Incomes,rates,by city\n\n" + CLEAN,
    "comments": "# Incomes\n# Cite the city, the year, and the version\n#\n" + CLEAN,
    "comments with numbers": "# Incomes\n#2020,1,2,3,4,5\n" + CLEAN,
    "comments that outnumber the rows": "# One, two\n" * 300 + CLEAN.replace(",", "\t"),
    "comment among the rows": CLEAN.replace("Málaga", "# Revised, see below\nMálaga"),
    "empty rows and columns": "\n" + "".join(f",{row},\n\n" for row in CLEAN.splitlines()),
    "thousands": CLEAN.replace("12345.5", '"$12,345.50"').replace("1500000", '"1,500,000"'),
    "European thousands": (
        "city;income;rate\nSão Paulo;12.345,5 €;1,25\nMálaga;987;−0,5\nZürich;1 500 000;n/a\n"
    ),
    "sign after the currency": CLEAN.replace("-0.5", "$-0.5"),
    "accounting format": CLEAN.replace("-0.5", "(0.5)"),
    "aligned": ALIGNED,
    "aligned with tabs": ALIGNED.replace("    ", "\t"),
    "aligned with a rule": ALIGNED.replace("rate\n", "rate\n---------  -------  -----\n"),
    "aligned with thousands": ALIGNED.replace("12345", "12,345").replace("1500000", "1,500,000"),
    "aligned with decimal commas": ALIGNED.replace(".", ","),
    "aligned with a commented header": "# Incomes, by city\n#\n# " + ALIGNED,
    "aligned under a description": "Incomes, 2020\nRows  3  cities\nAll three cities\n" + ALIGNED,
    "aligned with a labelled header": "Data:  " + ALIGNED,
    "single spaces and quotes": QUOTED,
}


@pytest.fixture
def read_text(tmp_path):
    def read_text(text, encoding="utf-8"):
        path = tmp_path / "data.csv"
        path.write_bytes(text.encode(encoding))
        return read_table(path)

    return read_text


@pytest.fixture
def without_staff_packages(monkeypatch):
    for package in ("chardet", "charset_normalizer", "python_calamine", "openpyxl"):
        monkeypatch.setitem(sys.modules, package, None)


@pytest.mark.usefixtures("without_staff_packages")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_lab_data_is_decoded_without_staff_packages(read_text, encoding):
    pd.testing.assert_frame_equal(read_text(CLEAN, encoding), EXPECTED)


@pytest.mark.usefixtures("without_staff_packages")
def test_workbook_error_names_missing_package(read_text):
    with pytest.raises(UserError, match="pip install python-calamine"):
        read_text("PK\x03\x04")


@pytest.mark.parametrize("text", VARIANTS.values(), ids=VARIANTS)
def test_variant_equals_clean_table(read_text, text):
    pd.testing.assert_frame_equal(read_text(text), EXPECTED)


@pytest.mark.parametrize(
    ("text", "expected_x"),
    [
        ("x,y\n1.234,1\n2.345,2\n", [1.234, 2.345]),
        ('x,y\n"1,234",1.5\n"2,345",2\n', [1234, 2345]),
        ("x;y\n1,234;1,5\n2,345;2\n", [1.234, 2.345]),
        ("x;y\n1.234;1,5\n2.345;2\n", [1234, 2345]),
        ("x;y\n0,234;1\n2,345;2\n", [0.234, 2.345]),
        ("x y\n1.234 1\n2.345 2\n", [1.234, 2.345]),
        ("x,y\n007,1\n012,2\n", ["007", "012"]),
        ("x,y\n1,1\n2,1\n3,1\n4+,1\n", ["1", "2", "3", "4+"]),
        ("x,y\n1.5,1\n2.5,2\n3.5,3\n4..5,4\n", ["1.5", "2.5", "3.5", "4..5"]),
        ("x,y\n1_0,1\ninf,2\n", ["1_0", "inf"]),
        ("x,y\nNone,1\nSome,2\n", ["None", "Some"]),
    ],
)
def test_column_type_and_decimal_mark_follow_from_file(read_text, text, expected_x):
    assert read_text(text)["x"].tolist() == expected_x


@pytest.mark.parametrize(
    ("text", "expected_columns"),
    [
        ('"","x","y"\n"1",5,6\n"2",7,8\n', ["column_1", "x", "y"]),
        ('"x" "y"\n"1" 5 6\n"2" 7 8\n', ["column_1", "x", "y"]),
        ("x\ty\nAnn\t5\t6\nBo\t7\t8\n", ["column_1", "x", "y"]),
        ("x,2019,y\n1,2,3\n4,5,6\n", ["x", "2019", "y"]),
        ("Source,Survey\n\nname,2019,2020\nAnn,2,3\nBo,5,6\n", ["name", "2019", "2020"]),
        ("name 2019 2020\nAnn 2 3\nBo 5 6\n", ["name", "2019", "2020"]),
        ("x\n1\n2\n", ["x"]),
        ("x,y,x\n1,2,3\n4,5,6\n", ["x_1", "y", "x_3"]),
        ("x\ty\tz\n1\t\t3\n4\t5\n", ["x", "y", "z"]),
        ("# of rooms,y\n1,2\n3,4\n", ["# of rooms", "y"]),
        ("# of rooms,y\n,2\n3,4\n", ["# of rooms", "y"]),
        ("name,y\n# 1,\n# 2,4\n", ["name", "y"]),
        ("Two rows\nGDP 2019\ty\n1\t2\n3\t4\n", ["GDP 2019", "y"]),
        ("# Station,Mauna Loa\nx,y\n1,2\n3,4\n", ["x", "y"]),
        ("#,x\n#1,2\n#2,4\n", ["#", "x"]),
        ("Full name,x\nCase 1,2\nCase 2,4\n", ["Full name", "x"]),
        ("Speed (km/h)  Distance (m)\n20  6\n30  12\n", ["Speed (km/h)", "Distance (m)"]),
    ],
)
def test_header_is_found(read_text, text, expected_columns):
    table = read_text(text)
    assert list(table) == expected_columns
    assert len(table) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x;y\n1,234;1\n2,345;2\n", "row 2: '1,234' in column 'x' could mean 1234 or 1.234"),
        ("x;y\n1.5;1\n2,5;2\n3.5;3\n", "row 3: '2,5' is not written like"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "row 3 has more cells than the header in row 1"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "row 2 has more cells than the header in row 1"),
        ("x  y  z\n1  2  3\n4     6\n7  8  9\n", "row 3 has 2 cells separated by spaces"),
        ("x y\n1 500 3\n2 500 4\n9 500 5\n", "row 2 has 3 cells separated by spaces"),
        ('x,y\n1,2\n"3,4\n5,6\n', "row 3: a quotation mark"),
        ("1,2\n3,4\n", "numbers where the column names should be"),
        ("1 2\n3 4\n", "numbers where the column names should be"),
        ("x,y\n", "no rows of data"),
        ("\n\n", "is empty"),
        ("PK\x03\x04 cut short", "can't be read as a spreadsheet"),
    ],
)
def test_ambiguous_or_invalid_file_is_rejected(read_text, text, message):
    with pytest.raises(UserError, match=message):
        read_text(text)


@pytest.mark.parametrize("label", ["Total", "Average", "Mean:", ""])
def test_summary_row_is_not_dropped(read_text, label):
    assert read_text(f"name,x,y\na,1,2\nb,2,3\n\n{label},3,5\n")["y"].tolist() == [2, 3, 5]


def test_repeated_header_does_not_hide_earlier_rows(read_text):
    table = read_text("x y\n1 2\n3 4\nx y\n5 6\n7 8\n9 10\n")
    assert table["x"].tolist() == ["1", "3", "x", "5", "7", "9"]


@pytest.mark.parametrize(
    "text",
    [
        "x;y\n1,5;2\n2,5;3\n\nSource: simulated\n",
        "x,y\n1.5,2\n2.5,3\nSource: simulated, 2020, table 3\n",
        "x,y\n1.5,2\n2.5,3\nSimulated, not measured\n",
        "x y\n1.5 2\n2.5 3\nSource: simulated in 2020\n",
    ],
)
def test_trailing_note_is_row_of_missing_values(read_text, text):
    table = read_text(text)
    assert len(table) == 3
    assert table.dropna().to_numpy().tolist() == [[1.5, 2], [2.5, 3]]


def test_missing_file_is_rejected(tmp_path):
    with pytest.raises(UserError, match="Can't open"):
        read_table(tmp_path / "absent.csv")


def test_oversized_file_is_rejected(read_text, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10)
    with pytest.raises(UserError, match="more than 10 bytes"):
        read_text(CLEAN)


def test_first_non_empty_workbook_tab_is_read(tmp_path):
    workbook = openpyxl.Workbook()
    tab = workbook.create_sheet("the first tab with data")
    tab.append(["Title"])
    tab.append([None, "x", "typed as text", "day"])
    tab.append([None, 1.234, "1,5", datetime.date(2024, 1, 2)])
    tab.append([None, 2.345, "2,5", datetime.date(2024, 1, 3)])
    workbook.save(tmp_path / "data.xlsx")
    assert read_table(tmp_path / "data.xlsx").to_dict("list") == {
        "x": [1.234, 2.345],
        "typed as text": [1.5, 2.5],
        "day": ["2024-01-02", "2024-01-03"],
    }


def test_workbook_with_too_many_cells_is_rejected(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["x", "y"])
    workbook.active["ZZ40000"] = "stray"
    workbook.save(tmp_path / "data.xlsx")
    with pytest.raises(UserError, match="cells"):
        read_table(tmp_path / "data.xlsx")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    numbers=st.lists(st.floats(-1e7, 1e7), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t "),
    marks=st.sampled_from([",.", ".,", " ,"]),
    decimals=st.integers(0, 4),
)
def test_formatted_numbers_round_trip(tmp_path_factory, numbers, separator, marks, decimals):
    cells = [f"{number:,.{decimals}f}".translate(str.maketrans(",.", marks)) for number in numbers]
    unambiguous_cell = f"0{marks[1]}5"
    lines = [f"x{separator}y", *(f'"{cell}"{separator}"{unambiguous_cell}"' for cell in cells)]
    path = tmp_path_factory.mktemp("table") / "data.csv"
    path.write_text("\n".join(lines), encoding="utf-8")
    expected = [float(f"{number:.{decimals}f}") for number in numbers]
    assert read_table(path)["x"].tolist() == expected
