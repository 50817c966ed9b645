"""Serializing new and edited spreadsheets."""

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slrhelpers.errors import UserError
from slrhelpers.sheets import Column, read_sheet, serialize_edited_sheet, serialize_new_sheet

COLUMNS = [Column("name"), Column("score")]


def write_sheet(path, rows):
    path.write_bytes(serialize_new_sheet(path, COLUMNS, rows))
    return path


def test_new_csv_escapes_formulas(tmp_path):
    path = write_sheet(tmp_path / "out.csv", [["=1+1", -2.5], [" @x", None], ["Zoë", 3.0]])
    expected_text = "\ufeffname,score\r\n'=1+1,-2.5\r\n' @x,\r\nZoë,3\r\n"
    assert path.read_bytes().decode() == expected_text


def test_new_workbook_stores_text_as_strings(tmp_path):
    path = write_sheet(tmp_path / "out.xlsx", [["=1+1", 2.5], ["#N/A", 1], ["bell\x07", 0]])
    name_cells = openpyxl.load_workbook(path).active["A"]
    assert [cell.value for cell in name_cells] == ["name", "=1+1", "#N/A", "bell\ufffd"]
    assert {cell.data_type for cell in name_cells} == {"s"}


@pytest.mark.parametrize(
    ("template", "expected_score", "encoding"),
    [
        ('Name,Score\n"Ré, A",{}\n\n=1+1,007\n', "7.5", "utf-8"),
        ('"Name"\t"Score"\r\n"Ré"\t"{}"\r\n', "7.5", "utf-16"),
        ("sep=;\r\nName;Score\r\nRé;{}\r\n", "7,5", "utf-8-sig"),
        ("Name;Score\nRé;{}\nB;2.50\n", "7.5", "cp1252"),
    ],
)
def test_edited_csv_differs_only_in_edited_cell(tmp_path, template, expected_score, encoding):
    path = tmp_path / "in.csv"
    path.write_bytes(template.format("").encode(encoding))
    edited = serialize_edited_sheet(tmp_path / "out.csv", read_sheet(path), {(1, 1): 7.5})
    assert edited == template.format(expected_score).encode(encoding)


def test_edited_workbook_keeps_formulas_and_tabs(tmp_path):
    input_path, output_path = tmp_path / "in.xlsx", tmp_path / "out.xlsx"
    workbook = openpyxl.Workbook()
    workbook.active.append(["Name", "Score", "Double"])
    workbook.active.append(["Ré", None, "=2*B2"])
    workbook.create_sheet("Notes")
    workbook.save(input_path)
    edited = serialize_edited_sheet(output_path, read_sheet(input_path), {(1, 1): 7.5})
    output_path.write_bytes(edited)
    edited_workbook = openpyxl.load_workbook(output_path)
    assert list(edited_workbook.active.values)[1] == ("Ré", 7.5, "=2*B2")
    assert "Notes" in edited_workbook


def test_workbook_converted_to_csv_escapes_formulas(tmp_path):
    sheet = read_sheet(write_sheet(tmp_path / "in.xlsx", [["=1+1", None], ["-", -2]]))
    edited = serialize_edited_sheet(tmp_path / "out.csv", sheet, {(1, 1): 1})
    assert edited.decode("utf-8-sig") == "name,score\r\n'=1+1,1\r\n-,-2\r\n"


def test_edited_csv_refuses_workbook_suffix(tmp_path):
    sheet = read_sheet(write_sheet(tmp_path / "in.csv", [["a", 1]]))
    with pytest.raises(UserError, match=r"Write to out\.csv"):
        serialize_edited_sheet(tmp_path / "out.xlsx", sheet, {})


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    texts=st.lists(st.text('aé李 ,;\t|"\n=', max_size=8), min_size=1, max_size=4),
    suffix=st.sampled_from([".csv", ".xlsx"]),
)
def test_text_round_trips(tmp_path_factory, texts, suffix):
    rows = [[f"a{text}a", "b"] for text in texts]
    path = write_sheet(tmp_path_factory.mktemp("sheet") / f"out{suffix}", rows)
    assert read_sheet(path).rows[1:] == rows
