"""Finding, among a student's submitted files, their copy of each of the lab's notebooks."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from slrhelpers.course.course import Course
from slrhelpers.course.files import FileMap
from slrhelpers.course.identify import (
    NOTEBOOK_PARSE_ERRORS,
    NotebookIdentifier,
    SubmittedCell,
    parse_cell,
)
from slrhelpers.course.lab import Lab, LabNotebook
from slrhelpers.course.release_history import record_release_history
from slrhelpers.course.times import InvalidTimeError, get_exchange_timezone, read_timestamp
from slrhelpers.execution.errors import UngradableError
from slrhelpers.execution.limits import MB, Limits
from slrhelpers.grading.repair.images import attach_linked_images, attach_pasted_images
from slrhelpers.grading.repair.notebook import RepairedNotebook, repair_notebook

MAX_CELL_COUNT = 5000
MAX_NOTEBOOK_COUNT = 100
# Some browsers and mail programs add a suffix to a downloaded notebook.
NOTEBOOK_SUFFIXES = (".ipynb", ".ipynb.json", ".ipynb.txt")

CellsByFilename = dict[str, list[SubmittedCell]]


@dataclass(frozen=True)
class Submission:
    notebooks: dict[str, RepairedNotebook]  # one for each of the lab's notebooks, by name
    files: FileMap  # the student's files, relative to the directory of their notebook
    timestamp: datetime | None
    repairs: list[str]


def read_submitted_cells(path: Path, limits: Limits) -> list[SubmittedCell]:
    """Return the cells of the notebook at `path`, or raise UngradableError.

    The notebook is not validated against nbformat's schema, which many editors violate.
    """
    if path.stat().st_size > limits.notebook_mb * MB:
        raise UngradableError(
            f"{path.name} is larger than {limits.notebook_mb:g} MB. Ask for it again with its "
            "outputs cleared, or raise c.Grader.notebook_mb."
        )
    try:
        cells = json.loads(path.read_bytes())["cells"]
        if len(cells) > MAX_CELL_COUNT:
            raise UngradableError(
                f"{path.name} has more than {MAX_CELL_COUNT} cells. Ask for a shorter one."
            )
        return [parse_cell(cell) for cell in cells]
    except NOTEBOOK_PARSE_ERRORS:
        raise UngradableError(
            f"{path.name} is not a notebook, or is damaged. Ask for the .ipynb file again."
        ) from None


class SubmissionLoader:
    """Loads and repairs the submissions for one lab."""

    def __init__(self, course: Course, lab: Lab, limits: Limits) -> None:
        self._course = course
        self._lab = lab
        self._limits = limits
        self._timezone = get_exchange_timezone(course)
        self._identifier = NotebookIdentifier(course, lab)
        self._release_history = record_release_history(course, lab)

    def load_submission(self, student_id: str) -> Submission:
        """Return the repaired work of `student_id`, or raise UngradableError with the cause."""
        directory = self._course.get_submitted_directory(student_id, self._lab.name)
        files = self._course.list_files(directory)
        self._validate_size(files)
        copies_by_notebook, errors = self._group_notebooks(files)

        notebooks = {}
        repairs = []
        working_directory = None
        for notebook in self._lab.notebooks:
            expected_filename = f"{notebook.name}.ipynb"
            candidates = {
                filename: repair_notebook(notebook, cells, self._release_history)
                for filename, cells in copies_by_notebook[notebook.name].items()
            }
            filename = _select_copy(candidates, expected_filename)
            if errors and (filename is None or not candidates[filename].student_sources):
                raise errors[0]  # the work is probably in the file that could not be used
            if filename is None:
                notebooks[notebook.name] = repair_notebook(notebook, [])
                repairs.append(f"{expected_filename} was not handed in, and scores 0.")
                continue
            repaired = notebooks[notebook.name] = candidates[filename]
            if filename != expected_filename:
                repairs.append(f"Graded {filename} as {expected_filename}.")
            notebook_directory = files[filename].parent
            repairs += repaired.repairs
            repairs += _attach_images(repaired, notebook, _rebase_files(files, notebook_directory))
            working_directory = working_directory or notebook_directory
        if working_directory is None:
            examples = ", ".join(list(files)[:5]) or "nothing"
            raise UngradableError(
                f"There is no notebook, only: {examples}. Ask for the .ipynb file."
            )
        try:
            timestamp = read_timestamp(directory, self._timezone)
        except InvalidTimeError as error:
            raise UngradableError(f"timestamp.txt: {error}") from None
        return Submission(
            notebooks=notebooks,
            files=_rebase_files(files, working_directory),
            timestamp=timestamp,
            repairs=repairs,
        )

    def _validate_size(self, files: FileMap) -> None:
        total_bytes = sum(path.stat().st_size for path in files.values())
        if len(files) > self._limits.files / 2 or total_bytes > self._limits.disk_mb * MB / 2:
            raise UngradableError(
                f"The submission has {len(files)} files of {total_bytes / MB:.0f} MB, more than "
                "half of what a run may use. Remove what isn't needed, or raise c.Grader.files or "
                "disk_mb."
            )

    def _group_notebooks(
        self, files: FileMap
    ) -> tuple[dict[str, CellsByFilename], list[UngradableError]]:
        """Return the copies of each of the lab's notebooks, and an error for any other one."""
        filenames = [name for name in files if name.lower().endswith(NOTEBOOK_SUFFIXES)]
        if len(filenames) > MAX_NOTEBOOK_COUNT:
            raise UngradableError(
                f"There are more than {MAX_NOTEBOOK_COUNT} notebooks. Keep only the lab's."
            )
        copies: dict[str, CellsByFilename] = {notebook.name: {} for notebook in self._lab.notebooks}
        errors = []
        for filename in filenames:
            try:
                cells = read_submitted_cells(files[filename], self._limits)
                copies[self._identify_notebook(files[filename], cells)][filename] = cells
            except UngradableError as error:
                # A lab from the exchange includes the lessons, so they are submitted with it.
                if "lessons" not in filename.split("/")[:-1]:
                    errors.append(error)
        return copies, errors

    def _identify_notebook(self, path: Path, cells: list[SubmittedCell]) -> str:
        """Return the name of the lab's notebook that `cells` are a copy of."""
        key = self._identifier.identify(path.name, cells)
        if key is None:
            raise UngradableError(
                f"{path.name} is not a copy of {self._lab.name}'s notebook. Ask for the right file."
            )
        lab_name, notebook_name = key
        if lab_name != self._lab.name:
            raise UngradableError(
                f"{path.name} is the notebook for {lab_name}. Ask for {self._lab.name}'s."
            )
        return notebook_name


def _attach_images(repaired: RepairedNotebook, notebook: LabNotebook, files: FileMap) -> list[str]:
    """Attach the images in the student's Markdown, and return notes on those that are missing."""
    student_cells = [
        cell
        for cell in repaired.cells
        if cell["cell_type"] == "markdown" and cell["source"] not in notebook.starter_sources
    ]
    for cell in student_cells:
        attach_pasted_images(cell)
    return list(attach_linked_images(student_cells, files))


def _rebase_files(files: FileMap, directory: Path) -> FileMap:
    """Return `files`, with those below `directory` also listed relative to it."""
    relative_files = {
        path.relative_to(directory).as_posix(): path
        for path in files.values()
        if path.is_relative_to(directory)
    }
    return {**files, **relative_files}


def _select_copy(copies: dict[str, RepairedNotebook], expected_filename: str) -> str | None:
    """Return the filename of the copy to grade. A blank copy counts only if all are blank."""
    filled_filenames = [filename for filename, copy in copies.items() if copy.student_sources]
    if len({copies[filename].student_sources for filename in filled_filenames}) > 1:
        raise UngradableError(
            f"There are different filled-in copies: {', '.join(filled_filenames)}. "
            "Ask which one counts, and move the others out of submitted/."
        )
    filenames = filled_filenames or list(copies)
    if expected_filename in filenames:
        return expected_filename
    return filenames[0] if filenames else None
