"""Builders for small labs, and a temporary course in which simulated students submit them."""

import os
import shutil
import subprocess
import sys
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.apps.api import NbGraderAPI
from nbgrader.utils import is_solution

from slrhelpers.course.course import Course
from slrhelpers.course.lab import REGION_MARKER, load_lab
from slrhelpers.execution.launcher import Launcher
from slrhelpers.execution.sandbox.backends import get_unavailable_reason
from slrhelpers.gradebook.database import open_gradebook
from slrhelpers.gradebook.lab_gradebook import load_student_grades
from slrhelpers.grading.batch import grade_class
from slrhelpers.grading.settings import make_trusted_execution_config

REPOSITORY = Path(__file__).parents[2]
# In CI, these tests run without a sandbox too, and fail.
needs_sandbox = pytest.mark.skipif(
    bool(get_unavailable_reason()) and not os.environ.get("CI"),
    reason="no sandbox on this machine",
)


def _add_nbgrader_metadata(cell, grade_id, **fields):
    defaults = {"grade": False, "solution": False, "locked": False, "task": False}
    cell.metadata.nbgrader = {"schema_version": 3, "grade_id": grade_id, **defaults, **fields}
    cell.id = grade_id
    return cell


def make_locked_cell(grade_id, code):
    return _add_nbgrader_metadata(new_code_cell(code), grade_id, locked=True)


def make_answer_cell(grade_id, code):
    return _add_nbgrader_metadata(new_code_cell(code), grade_id, solution=True)


def make_test_cell(grade_id, code, points=1):
    cell = new_code_cell(code)
    return _add_nbgrader_metadata(cell, grade_id, grade=True, locked=True, points=points)


def make_written_cell(grade_id, text, points=2):
    cell = new_markdown_cell(f"### BEGIN SOLUTION\n{text}\n### END SOLUTION")
    return _add_nbgrader_metadata(cell, grade_id, grade=True, solution=True, points=points)


def wrap_hidden_tests(code):
    return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"


def make_notebook(*cells):
    """Return a Python notebook of `cells`. A string becomes a Markdown cell."""
    cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernelspec})


def make_plain_lab():
    """Return a lab with 7 points from plain asserts, and 2 from a written answer."""
    return make_notebook(
        "# Sums\n\nA small lab about four numbers.",
        make_locked_cell("setup", "import math\nnumbers = [2, 4, 6, 8]"),
        "## The total (1 point)\n\nAssign the sum, $\\sum_i x_i$, to `total`.",
        make_answer_cell("total_answer", "total = sum(numbers)"),
        make_test_cell("total", "assert total == 20"),
        "## The mean (2 points)\n\nAssign the mean of the numbers to `mean`.",
        make_answer_cell("mean_answer", "mean = total / len(numbers)"),
        make_test_cell(
            "mean",
            "assert mean > 0\n" + wrap_hidden_tests("assert abs(mean - 5) < 1e-9, 'SECRET'"),
            points=2,
        ),
        "## A function (4 points)\n\nFinish `root`, which gives a square root.",
        make_answer_cell(
            "root_answer",
            "def root(x):\n    ### BEGIN SOLUTION\n    return x**0.5\n    ### END SOLUTION",
        ),
        make_test_cell(
            "root",
            "assert math.isclose(root(9), 3)\n" + wrap_hidden_tests("assert root(49) == 7"),
            points=4,
        ),
        "## In words (2 points)\n\nSay what the mean tells you.",
        make_written_cell("words", "**Rubric.** Says centre.\n\n**Model answer.** MODEL PROSE"),
    )


PLAIN_ANSWERS = {
    "total_answer": "total = 2 + 4 + 6 + 8",
    "mean_answer": "mean = total / 4",
    "root_answer": "def root(x):\n    return x ** 0.5",
    "words": "It is the centre.",
}


def get_cell(notebook, cell_id):
    return next(cell for cell in notebook.cells if cell.id == cell_id)


def get_solution_answers(lab):
    """Return the solution in each answer cell of `lab`, without its delimiters, by cell id."""
    cells = filter(is_solution, lab.notebooks[0].solution.cells)
    return {cell.id: REGION_MARKER.sub("", cell.source).strip() for cell in cells}


def insert_cell_after(notebook, cell_id, new_cell):
    index = notebook.cells.index(get_cell(notebook, cell_id))
    notebook.cells.insert(index + 1, new_cell)


def run_command(program, *arguments, cwd, check=True, **options):
    """Run `program` from this environment in a subprocess. With `check`, it must exit with 0."""
    process = subprocess.run(
        [Path(sys.executable).with_name(program), *arguments],
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        **options,
    )
    if check:
        assert process.returncode == 0, process.stdout + process.stderr
    return process


@dataclass
class CourseFixture:
    """A course in `root`. Its methods act on the lab called `lab_name`."""

    root: Path
    launcher: Launcher
    lab_name: str = "sums"

    @property
    def course(self):
        return Course.open(self.root)

    @property
    def lab(self):
        return load_lab(self.course, self.lab_name)

    @property
    def execution_config(self):
        return make_trusted_execution_config(self.course, self.launcher)

    @property
    def formgrader(self):
        """The API that Formgrader's buttons call."""
        course = self.course
        return NbGraderAPI(course.coursedir, config=course.config)

    def configure(self, *lines):
        """Append `lines` to the course's nbgrader_config.py."""
        with (self.root / "nbgrader_config.py").open("a", encoding="utf-8") as file:
            file.write("\n".join(["", "c = get_config()", *lines, ""]))

    def write_source(self, notebook, name=None):
        """Write `notebook` to the lab's source directory, as `name` or under the lab's name."""
        path = self.root / "source" / self.lab_name / f"{name or self.lab_name}.ipynb"
        path.parent.mkdir(exist_ok=True)
        nbformat.write(notebook, path)
        self.released = {loaded.name: loaded.released for loaded in self.lab.notebooks}
        return self

    def copy_lab(self, lab_name):
        """Copy the repository's lab `lab_name` into the course, and act on it from now on."""
        self.lab_name = lab_name
        directory = self.root / "source" / lab_name
        shutil.copytree(REPOSITORY / "source" / lab_name, directory)
        return self.write_source(nbformat.read(directory / f"{lab_name}.ipynb", as_version=4))

    def make_submission(self, notebook_name=None, /, **source_by_cell_id):
        """Return the released notebook, with the sources of the named cells replaced."""
        notebook = deepcopy(self.released[notebook_name or self.lab_name])
        for cell_id, source in source_by_cell_id.items():
            get_cell(notebook, cell_id).source = source
        return notebook

    def make_correct_submission(self, **source_by_cell_id):
        """Return the plain lab with PLAIN_ANSWERS filled in, apart from the named cells."""
        return self.make_submission(**PLAIN_ANSWERS | source_by_cell_id)

    def submit(self, student_id, content, name=None):
        """Write `content`, a notebook or bytes, to the student's submitted directory."""
        filename = name or f"{self.lab_name}.ipynb"
        path = self.root / "submitted" / student_id / self.lab_name / filename
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, bytes):
            content = nbformat.v4.writes(content).encode()
        path.write_bytes(content)
        return path

    def grade(self, **options):
        """Grade the class, and return the grades by student id. `self.run` is the BatchSummary."""
        self.run = grade_class(self.course, self.lab, self.execution_config, **options)
        return {grade.student: grade for grade in self.run.student_grades}

    def load_grades(self):
        return {grade.student: grade for grade in load_student_grades(self.course, self.lab)}

    def read_autograded_notebook(self, student_id):
        directory = self.course.get_autograded_directory(student_id, self.lab_name)
        return nbformat.read(directory / f"{self.lab_name}.ipynb", as_version=4)

    def get_feedback_path(self, student_id):
        directory = self.course.get_feedback_directory(student_id, self.lab_name)
        return directory / f"{self.lab_name}.html"

    def mark(self, student_id, grade_id, points, comment=None):
        """Enter a manual score, and optionally a comment, as Formgrader does."""
        with open_gradebook(self.course) as gradebook:
            key = (grade_id, self.lab_name, self.lab_name, student_id)
            grade = gradebook.find_grade(*key)
            grade.manual_score = points
            grade.needs_manual_grade = False
            if comment:
                gradebook.find_comment(*key).manual_comment = comment
            gradebook.db.commit()


def get_auto_scores(student_grade):
    """Return each question's automatic score, by Question.column."""
    return {column: mark.auto_score for column, mark in student_grade.marks.items()}
