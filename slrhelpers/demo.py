"""A simulated class: what its students submit for ae-14, and what its TA enters in the sheet.

The correct answers are read from the lab's source at run time, so the package contains none.
"""

import json
import shutil
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import nbformat

from slrhelpers.authoring.init import init_course
from slrhelpers.course.files import hash_files, list_files, write_atomically, write_zip
from slrhelpers.course.lab import REGION_MARKER, Lab, get_grade_id, is_solution
from slrhelpers.errors import UserError
from slrhelpers.sheets import Column, read_sheet, serialize_edited_sheet, serialize_new_sheet

LAB_NAME = "ae-14"
FIRST_CANVAS_ID = 101
MANIFEST_FILENAME = ".demo.json"  # a digest of each file that the demo left
IN_PROGRESS_FILENAME = ".demo-in-progress"  # exists until the manifest is written
# Commands regenerate these, so a change to them is not a user's edit.
DERIVED_PATTERNS = (
    ".*",
    "__pycache__",
    "autograded",
    "exchange",
    "feedback",
    "gradebook.db",
    "release",
)


@dataclass(frozen=True)
class SimulatedStudent:
    name: str  # describes what they did
    changed_answers: dict[str, str] = field(default_factory=dict)  # by grade_id
    filename: str | None = f"{LAB_NAME}.ipynb"  # None if they submit nothing
    is_blank: bool = False
    is_messy: bool = False
    is_late: bool = False


FLIPPER = 'penguins_clean["flipper_length_mm"]'
MASS = 'penguins_clean["body_mass_g"]'
CAUSAL_SENTENCE = "Each millimetre of flipper makes a penguin heavier by the slope."
SWAPPED_AXES = {"slope_answer": f"slope = {FLIPPER}.cov({MASS}) / {MASS}.var()"}
R_FOR_R_SQUARED = {"r_squared_answer": "r_squared = r"}
STUDENTS = (
    SimulatedStudent("All Right"),
    SimulatedStudent("Blank", is_blank=True),
    SimulatedStudent("Late", is_late=True),
    SimulatedStudent("Rounded", {"slope_answer": "slope = round(flipper_model.params.iloc[1], 2)"}),
    SimulatedStudent("Messy", filename=f"{LAB_NAME} final (2).ipynb", is_messy=True),
    SimulatedStudent("Dropped Rows", {"rows_answer": "penguins_clean = penguins.dropna()"}),
    SimulatedStudent("Swapped Axes", SWAPPED_AXES),
    SimulatedStudent("Gave R", R_FOR_R_SQUARED),
    SimulatedStudent("Two Slips", SWAPPED_AXES | R_FOR_R_SQUARED),
    SimulatedStudent("Percentage", {"r_squared_answer": "r_squared = 100 * r**2"}),
    SimulatedStudent("No Intercept", {"prediction_210_answer": "mass_at_210 = slope * 210"}),
    SimulatedStudent("Causal", {"slope_in_words": CAUSAL_SENTENCE} | R_FOR_R_SQUARED),
    SimulatedStudent("Wrong File", filename=f"{LAB_NAME}.pdf"),
    SimulatedStudent("Absent", filename=None),
)


def move_interrupted_demo(directory: Path) -> Path | None:
    """If a killed demo is in `directory`, rename it and return its new path.

    It has no manifest to show whether it was edited since, so it is not deleted.
    """
    if not (directory / IN_PROGRESS_FILENAME).exists():
        return None
    directory = directory.resolve()
    candidates = (directory.with_name(f"{directory.name}-interrupted-{n}") for n in count(1))
    return directory.rename(next(path for path in candidates if not path.exists()))


def create_demo_course(directory: Path) -> None:
    """Create the demo's course in `directory`. An earlier demo is replaced if it is unedited."""
    manifest_path = directory / MANIFEST_FILENAME
    if manifest_path.exists():
        manifest = json.loads(manifest_path.read_bytes())
        if _hash_each_file(directory).items() <= manifest.items():
            shutil.rmtree(directory)
    if directory.is_file() or (directory.is_dir() and any(directory.iterdir())):
        raise UserError(
            f"{directory} holds files that the demo did not make. Name a new directory."
        )
    write_atomically(directory / IN_PROGRESS_FILENAME, "")
    init_course(directory)


def write_manifest(directory: Path) -> None:
    """Record the files of the demo that is in progress in `directory`, if there is one."""
    if (directory / IN_PROGRESS_FILENAME).exists():
        write_atomically(directory / MANIFEST_FILENAME, json.dumps(_hash_each_file(directory)))
        (directory / IN_PROGRESS_FILENAME).unlink()


def _hash_each_file(directory: Path) -> dict[str, str]:
    files = list_files(directory, ignore=DERIVED_PATTERNS)
    return {name: hash_files({name: path}) for name, path in files.items()}


def write_download(lab: Lab, path: Path, students: Sequence[SimulatedStudent] = STUDENTS) -> None:
    """Write the work of `students` to `path`, as a zip file in Canvas's format."""
    members = {}
    for canvas_id, student in enumerate(students, start=FIRST_CANVAS_ID):
        if student.filename is None:
            continue
        prefix = student.name.replace(" ", "").lower()
        if student.is_late:
            prefix += "_LATE"
        is_notebook = student.filename.endswith(".ipynb")
        content = _build_notebook(lab, student) if is_notebook else b"%PDF-1.7"
        members[f"{prefix}_{canvas_id}_9{canvas_id}_{student.filename}"] = content
    write_zip(path, members)


def _build_notebook(lab: Lab, student: SimulatedStudent) -> bytes:
    (lab_notebook,) = lab.notebooks
    notebook = deepcopy(lab_notebook.released)
    for cell, solution_cell in zip(notebook.cells, lab_notebook.solution.cells, strict=True):
        if is_solution(cell) and not student.is_blank:
            solution = REGION_MARKER.sub("", solution_cell.source)
            _, _, correct_answer = solution.rpartition("**Model answer.**")
            grade_id = get_grade_id(cell) or ""
            cell.source = student.changed_answers.get(grade_id, correct_answer.strip())
    if student.is_messy:
        notebook.cells = [cell for cell in notebook.cells if get_grade_id(cell) != "slope"]
        for cell in notebook.cells:
            cell.metadata = {}
        notebook.cells.insert(2, nbformat.v4.new_code_cell("%pip install seaborn\nexit()"))
    return nbformat.writes(notebook).encode()


def write_lms_gradebook(
    lab: Lab, path: Path, students: Sequence[SimulatedStudent] = STUDENTS
) -> None:
    """Write a gradebook of `students` to `path`, as Canvas would export it."""
    titles = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{LAB_NAME} (7001)"]
    rows = [["Points Possible", "", "", "", "", f"{lab.max_score:g}"]]
    for canvas_id, student in enumerate(students, start=FIRST_CANVAS_ID):
        rows.append([student.name, str(canvas_id), "", "", "Simulated", ""])
    path.write_bytes(serialize_new_sheet(path, [Column(title) for title in titles], rows))


def fill_marking_sheet(path: Path) -> None:
    """Mark the sheet at `path`. CAUSAL_SENTENCE gets 0, and each other answer gets full points."""
    sheet = read_sheet(path)
    header = sheet.rows[0]
    points_column = header.index("Points")
    edits: dict[tuple[int, int], float | str] = {}
    for row in range(1, len(sheet.rows)):
        if sheet.get_cell(row, header.index("Answer")) == CAUSAL_SENTENCE:
            comment = "Give the equation and the numbers. The line shows no cause."
            edits[row, points_column] = 0
            edits[row, header.index("Comment")] = comment
        elif not sheet.get_cell(row, points_column):
            edits[row, points_column] = float(sheet.get_cell(row, header.index("Out of")))
    path.write_bytes(serialize_edited_sheet(path, sheet, edits))
