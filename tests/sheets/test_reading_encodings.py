"""Reading the staff's spreadsheets."""

import pytest

from slrhelpers.errors import UserError
from slrhelpers.sheets.reading import read_sheet


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["José Pérez", "田中"]),
        ("utf-8-sig", ["José Pérez"]),
        ("utf-16", ["José Pérez"]),
        ("cp1252", ["José Pérez", "François Müller", "Seán O’Neil"]),
        ("cp1250", ["Łukasz Wałęsa", "Antonín Dvořák"]),
        ("cp1251", ["Анна Иванова", "Борис Петров"]),
        ("shift_jis", ["田中 はなこ", "鈴木 たろう"]),
    ],
)
def test_text_is_decoded(tmp_path, encoding, names):
    path = tmp_path / "scores.csv"
    path.write_bytes("".join(f"{name},3\n" for name in ["Name", *names]).encode(encoding))
    assert [row[0] for row in read_sheet(path).rows] == ["Name", *names]


def test_first_accent_may_be_late_in_file(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_bytes(("Ann Lee,3\n" * 21_000 + "Hélène,2\n").encode())
    assert read_sheet(path).rows[-1] == ["Hélène", "2"]


def test_ascii_file_is_written_back_as_utf8(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_bytes(b"Name,Points\nAnn,3\n")
    assert read_sheet(path).text_format.encoding == "utf-8"


def test_binary_file_is_rejected(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(32)))
    with pytest.raises(UserError, match="can't be read as a spreadsheet"):
        read_sheet(path)


@pytest.mark.parametrize("separator", ";\t")
def test_commas_in_multiline_cells_are_not_separator(tmp_path, separator):
    rubric = "One point each.\n- Units, in grams\n- On average, not always\n- No cause, only a link"
    text = f"Points{separator}Rubric\n" + f'3{separator}"{rubric}"\n' * 4
    (tmp_path / "marks.csv").write_text(text, newline="")
    assert read_sheet(tmp_path / "marks.csv").rows == [["Points", "Rubric"], *[["3", rubric]] * 4]


def test_spaces_in_multiline_cells_are_not_separator(tmp_path):
    answer = "My table\nx y\n" + "1 2\n" * 20 + "shows a line"
    (tmp_path / "marks.csv").write_text(f'Points,Answer\n3,"{answer}"\n', newline="")
    assert read_sheet(tmp_path / "marks.csv").rows == [["Points", "Answer"], ["3", answer]]
