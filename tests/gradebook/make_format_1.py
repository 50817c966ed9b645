"""Write format-1.zip, a small course of simulated students as commit 4cdddb4 stored it.

With that commit checked out in OLD, run: PYTHONPATH=OLD:OLD/tests python make_format_1.py
The names imported from `support` are those of that commit.
"""

import shutil
import tempfile
from pathlib import Path

if __name__ == "__main__":
    from support.courses import (
        REPOSITORY,
        Classroom,
        answer,
        autotest,
        command,
        notebook,
        written,
    )
    from support.marking import fill, make_zip

    course_fixture = Classroom(Path(tempfile.mkdtemp()), None, "films")
    (course_fixture.root / "source").mkdir()
    shutil.copy(REPOSITORY / "nbgrader_config.py", course_fixture.root)
    check = 'check.slope("slope", "audience ~ critics", "movie_scores")'
    course_fixture.write_source(
        notebook(
            "## The slope (3 points)",
            answer("slope_answer", "slope = 0.5187"),
            autotest("slope", f"from slrhelpers import check\n{check}", 3),
            "## In words (2 points)",
            written("words", "**Rubric.** Uses `slope`.\n\n**Model answer.** It rises."),
        )
    )

    def run_program(*arguments):
        command(*arguments, cwd=course_fixture.root, check=False)

    def make_submission(text, slope=0.5187):
        return course_fixture.worked(slope_answer=f"slope = {slope}", words=text)

    run_program("slr", "release")
    download = {
        "sheet_1_11_films.ipynb": make_submission("Marked by sheet."),
        "formgrader_2_12_films (1).ipynb": make_submission("Marked in Formgrader.", slope=0.781),
        "changed_3_13_films.ipynb": make_submission("First try."),
        "unread_LATE_4_14_films.ipynb": make_submission("Marked, but not read back."),
        "broken_5_15_films.ipynb": "not a notebook",
    }
    run_program("slr", "collect", "films", make_zip(Path(tempfile.mkdtemp(), "all.zip"), download))
    run_program("slr", "grade", "films")
    for student, text in {"button-6": "Graded by the button.", "button-7": "Both."}.items():
        course_fixture.submit(student, make_submission(text))
        run_program("nbgrader", "autograde", "films", "--student", student)
    course_fixture.mark("button-6", "words", 0.5, "From the button.")
    run_program("slr", "mark", "films")
    sheet = course_fixture.root / "marking/films.xlsx"
    fill(sheet, {"Marked by sheet.": (2, "From the sheet."), "First try.": 1.5})
    run_program("slr", "mark", "films", sheet)
    course_fixture.mark("formgrader-2", "words", 1, "From Formgrader.")

    moved_paths = [
        Path(shutil.move(path, tempfile.mkdtemp()))
        for path in course_fixture.root.glob("sub*/but*")
    ]
    course_fixture.submit("changed-3", make_submission("Second try."))
    run_program("slr", "grade", "films")
    for path in moved_paths:
        shutil.move(path, course_fixture.root / "submitted")
    run_program("slr", "mark", "films")
    unread_marks = {"Marked, but not read back.": (1, "From the unread sheet."), "Both.": 2}
    fill(course_fixture.root / "marking/films-round-2.xlsx", unread_marks)
    run_program("slr", "export", "films")
    shutil.make_archive(str(Path(__file__).with_name("format-1")), "zip", course_fixture.root)
