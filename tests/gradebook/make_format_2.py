"""Write format-2.zip, a small course of simulated students as commit 49914ed stored it.

Run this script with the Python of an environment in which that commit is installed. It uses only
the `slr` command of that environment.

The lab `films` is graded. It has a due date with a late policy, Canvas metadata, one adjustment of
each kind, rubric marks, a resubmission after marking, and a filled sheet that has not been read.
The lab `sample` has one ungraded submission: a one-file notebook with a personal sample.
"""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import nbformat
import openpyxl
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

CORRECT_SLOPE = 0.5187
CORRELATION = 0.781  # A named mistake when it is given as the slope.
RUBRIC = """\
**Rubric.** Use the student's own `slope`.

- 2 points: Gives the slope with its units.
- Says that the difference is on average.
- Claims no cause.

**Model answer.** The audience score is 0.52 higher for each critics' point, on average."""

# Each student's Canvas name, slope and written answer. Canvas ids count from 1.
STUDENTS = [
    ("full", CORRECT_SLOPE, "Misses no line."),
    ("rubric", CORRECT_SLOPE, "Misses lines 2 and 3."),
    ("typed", CORRECT_SLOPE, "Marked with points."),
    ("late", CORRECT_SLOPE, "Late, and misses line 1."),
    ("extended", CORRECT_SLOPE, "Late, with an extension."),
    ("regraded", CORRELATION, "Has adjusted points."),
    ("excused", CORRELATION, "Is excused."),
    ("changed", CORRECT_SLOPE, "First attempt."),
    ("unread", CORRELATION, "Marked by lines, but not read back."),
    ("unreadpoints", CORRECT_SLOPE, "Marked with points, but not read back."),
    ("blank", CORRECT_SLOPE, None),
    ("partner", None, None),  # Submits nothing.
]
LATE_STUDENT_NAMES = ("late", "extended")


def run_slr(course_directory, *arguments):
    executable = Path(sys.executable).with_name("slr")
    subprocess.run([executable, *arguments], cwd=course_directory, check=True)


def add_nbgrader_metadata(cell, grade_id, **flags):
    defaults = {"grade": False, "solution": False, "locked": False, "task": False}
    cell.metadata.nbgrader = {"schema_version": 3, "grade_id": grade_id, **defaults, **flags}
    cell.id = grade_id
    return cell


def make_locked_cell(grade_id, source):
    return add_nbgrader_metadata(new_code_cell(source), grade_id, locked=True)


def make_answer_cell(grade_id, source):
    return add_nbgrader_metadata(new_code_cell(source), grade_id, solution=True)


def make_test_cell(grade_id, source, points):
    cell = new_code_cell(source)
    return add_nbgrader_metadata(cell, grade_id, grade=True, locked=True, points=points)


def make_written_cell(grade_id, source, points):
    cell = new_markdown_cell(f"### BEGIN SOLUTION\n{source}\n### END SOLUTION")
    return add_nbgrader_metadata(cell, grade_id, grade=True, solution=True, points=points)


def write_source(course_directory, lab_name, cells):
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    path = course_directory / "source" / lab_name / f"{lab_name}.ipynb"
    path.parent.mkdir(parents=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernelspec}), path)


def create_course(course_directory):
    run_slr(course_directory.parent, "init", course_directory.name)
    shutil.rmtree(course_directory / "source")
    shutil.rmtree(course_directory / "notebooks")
    films_cells = [
        new_markdown_cell("# Films"),
        make_locked_cell("setup", "from slrhelpers import check"),
        new_markdown_cell("## The slope (4 points)"),
        make_answer_cell("slope_answer", f"slope = {CORRECT_SLOPE}"),
        make_test_cell("slope", 'check.slope("slope", "audience ~ critics", "movie_scores")', 4),
        new_markdown_cell("## In words (4 points)"),
        make_written_cell("words", RUBRIC, 4),
    ]
    write_source(course_directory, "films", films_cells)
    model_arguments = '"body_mass_g ~ bill_length_mm", "penguins"'
    sample_cells = [
        new_markdown_cell("# A personal sample"),
        make_locked_cell("setup", 'from slrhelpers import check, fit\n\ncheck.start("assessed")'),
        new_markdown_cell("## Your id (1 point)"),
        make_answer_cell("id_answer", 'student_id = "instructor"'),
        make_test_cell("id", 'check.sample_id("student_id")', 1),
        make_locked_cell("draw", f"birds = check.sample(student_id, {model_arguments})"),
        new_markdown_cell("## The slope (2 points)"),
        make_answer_cell(
            "slope_answer", 'slope = fit("body_mass_g ~ bill_length_mm", birds).params.iloc[1]'
        ),
        make_test_cell("slope", f'check.slope("slope", {model_arguments}, sample="student_id")', 2),
    ]
    write_source(course_directory, "sample", sample_cells)
    run_slr(course_directory, "release")


def make_submission(notebook_path, **sources_by_grade_id):
    """Return the JSON of the notebook at `notebook_path`, with each source that is not None."""
    notebook = nbformat.read(notebook_path, as_version=4)
    for cell in notebook.cells:
        source = sources_by_grade_id.get(cell.metadata.get("nbgrader", {}).get("grade_id"))
        if source is not None:
            cell.source = source
    return nbformat.writes(notebook)


def collect_from_canvas(course_directory, lab_name, notebooks_by_filename, day):
    download_path = course_directory.parent / f"{lab_name}-{day}.zip"
    with zipfile.ZipFile(download_path, "w") as archive:
        for filename, notebook_json in notebooks_by_filename.items():
            archive.writestr(zipfile.ZipInfo(filename, (2024, 9, day, 12, 0, 0)), notebook_json)
    rows = [
        "Student,ID,SIS User ID,SIS Login ID,Section,films (7001),sample (7002)",
        "Points Possible,,,,,8,3",
    ]
    for canvas_id, (name, _, _) in enumerate(STUDENTS, start=1):
        rows.append(f"{name.title()},{canvas_id},,login{canvas_id},Simulated,,")
    (course_directory / "canvas.csv").write_text("\n".join(rows) + "\n", encoding="utf-8")
    run_slr(course_directory, "collect", lab_name, download_path, "--gradebook", "canvas.csv")


def fill_sheet(path, cells_by_answer):
    """Set cells, given as {heading: value}, in the row of each answer in `cells_by_answer`."""
    workbook = openpyxl.load_workbook(path)
    header, *rows = workbook.active.rows
    for row in rows:
        cells = {heading.value: cell for heading, cell in zip(header, row, strict=True)}
        for heading, value in cells_by_answer.get(cells["Answer"].value, {}).items():
            cells[heading].value = value
    workbook.save(path)


def collect_films(course_directory):
    released_path = course_directory / "release/films/films.ipynb"
    download = {}
    for canvas_id, (name, slope, text) in enumerate(STUDENTS, start=1):
        if slope is not None:
            prefix = f"{name}_LATE" if name in LATE_STUDENT_NAMES else name
            download[f"{prefix}_{canvas_id}_{100 + canvas_id}_films.ipynb"] = make_submission(
                released_path, slope_answer=f"slope = {slope}", words=text
            )
    collect_from_canvas(course_directory, "films", download, day=22)
    for student_id in ("late-4", "extended-5"):
        timestamp_path = course_directory / "submitted" / student_id / "films/timestamp.txt"
        timestamp_path.write_text("2024-09-22 10:00 UTC", encoding="utf-8")


def adjust_films(course_directory):
    for arguments in (
        ["extended-5", "--extend", "1d", "--reason", "Illness"],
        ["regraded-6", "--question", "slope", "--points", "3", "--reason", "Regrade request"],
        ["excused-7", "--excuse", "--reason", "Joined in week 3"],
        ["rubric-2", "--partner", "login12", "--reason", "Worked as a pair"],
    ):
        run_slr(course_directory, "adjust", "films", *arguments)


def mark_films(course_directory):
    run_slr(course_directory, "mark", "films")
    first_round = {
        "Misses no line.": {"Missed": "0"},
        "Misses lines 2 and 3.": {"Missed": "2 3", "Comment": "The units are right."},
        "Marked with points.": {"Points": 2.5, "Comment": "Nearly."},
        "Late, and misses line 1.": {"Missed": "1"},
        "Late, with an extension.": {"Missed": "3", "Points": 3.5},
        "Has adjusted points.": {"Missed": "all"},
        "First attempt.": {"Missed": "2", "Comment": "About the first attempt."},
    }
    fill_sheet(course_directory / "marking/films.xlsx", first_round)
    run_slr(course_directory, "mark", "films", "marking/films.xlsx")

    resubmission = make_submission(
        course_directory / "release/films/films.ipynb",
        slope_answer=f"slope = {CORRECT_SLOPE}",
        words="Second attempt.",
    )
    collect_from_canvas(course_directory, "films", {"changed_8_208_films.ipynb": resubmission}, 23)
    run_slr(course_directory, "grade", "films")
    run_slr(course_directory, "mark", "films")
    second_round = {
        "Marked by lines, but not read back.": {"Missed": "3", "Comment": "From the unread sheet."},
        "Marked with points, but not read back.": {"Points": 1},
    }
    fill_sheet(course_directory / "marking/films-round-2.xlsx", second_round)


def collect_one_file_notebook(course_directory):
    site_directory = course_directory.parent / "site"
    run_slr(course_directory, "site", "sample", "-o", site_directory)
    (one_file_path,) = site_directory.rglob("sample.ipynb")
    submission = make_submission(
        one_file_path,
        id_answer='student_id = "login1"',
        slope_answer='slope = fit("body_mass_g ~ bill_length_mm", birds).params.iloc[1]',
    )
    collect_from_canvas(course_directory, "sample", {"full_1_301_sample.ipynb": submission}, 24)


def main():
    with tempfile.TemporaryDirectory() as temporary_directory:
        course_directory = Path(temporary_directory, "course")
        create_course(course_directory)
        run_slr(course_directory, "due", "films", "2024-09-20 23:59 UTC", "--late", "25")
        collect_films(course_directory)
        run_slr(course_directory, "grade", "films")
        adjust_films(course_directory)
        mark_films(course_directory)
        collect_one_file_notebook(course_directory)
        run_slr(course_directory, "export", "films")
        shutil.make_archive(str(Path(__file__).with_name("format-2")), "zip", course_directory)


if __name__ == "__main__":
    main()
