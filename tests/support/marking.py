"""Runs `slr` commands in the test process, and reads and edits the files that a TA handles."""

import zipfile
from contextlib import chdir

import nbformat
import openpyxl
from typer.testing import CliRunner

from slrhelpers.cli import app
from slrhelpers.sheets import read_sheet


def run_slr(course_fixture, *arguments, exit_code=0):
    """Run `slr` in the course directory and return its output. A UserError propagates."""
    with chdir(course_fixture.root):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def to_bytes(content):
    if isinstance(content, nbformat.NotebookNode):
        content = nbformat.v4.writes(content)
    return content.encode() if isinstance(content, str) else content


def make_zip(path, files, day=1):
    """Write `files`, a mapping of names to contents, dated at noon on `day` of September 2024."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, (2024, 9, day, 12, 0, 0))
            archive.writestr(member, to_bytes(content), zipfile.ZIP_DEFLATED)
    return path


def read_sheet_records(path):
    """Return each row of the sheet at `path` as a dictionary keyed by column heading."""
    header, *rows = read_sheet(path).rows
    return [dict(zip(header, row, strict=True)) for row in rows]


def fill_sheet(path, marks, save_as=None):
    """Enter marks in the workbook at `path`, and return the path that it was saved to.

    `marks` maps an answer's text to its points, or to a tuple of points, comment and missed lines.
    """
    workbook = openpyxl.load_workbook(path)
    header, *rows = workbook.active.rows
    filled_answers = set()
    for row in rows:
        cells = {heading.value: cell for heading, cell in zip(header, row, strict=True)}
        answer = cells["Answer"].value
        if answer in marks:
            filled_answers.add(answer)
            values = marks[answer] if isinstance(marks[answer], tuple) else (marks[answer],)
            for heading, value in zip(("Points", "Comment", "Missed"), values, strict=False):
                cells[heading].value = value
    assert filled_answers == marks.keys()
    output_path = save_as or path
    workbook.save(output_path)
    return output_path
