"""Running nbgrader's GenerateAssignment preprocessors on a source notebook, in memory."""

import logging
from bisect import bisect_left
from contextlib import chdir
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, ComputeChecksums, InstantiateTests, SaveCells
from traitlets.utils.importstring import import_item

from slrhelpers.course.course import Course
from slrhelpers.errors import UserError

# The preprocessors log every cell, and a traceback for an error, which would hide our message.
SILENT_LOGGER = logging.Logger("nbgrader's preprocessors", logging.CRITICAL)
PANEL = "in JupyterLab's Create Assignment panel"
ADVICE_BY_ERROR_TEXT = {
    "Duplicate grade id": f"A copied cell keeps its ID. Give this one its own, {PANEL}.",
    "non-solution cell": f"Make this cell an answer {PANEL}, or delete the markers.",
    "no end solution": "End the solution with the line ### END SOLUTION.",
    "does not match": f"An ID has only letters, digits, - and _. Change it {PANEL}.",
}
DEFAULT_ADVICE = "Fix the notebook first."


class NotebookVersions(NamedTuple):
    solution: NotebookNode  # before the solutions are removed
    master: NotebookNode  # before the hidden tests are removed
    released: NotebookNode


def preprocess_source(course: Course, lab_name: str, path: Path) -> NotebookVersions:
    """Return the three versions of the source notebook at `path`.

    If nbgrader rejects the notebook, raise a UserError that names the cell and the fix.
    """
    try:
        return _run_preprocessors(course, lab_name, path)
    except Exception as error:  # the preprocessors' errors have no common base class
        description = _locate_error(course, lab_name, path) or _describe_error(error)
        raise UserError(f"Can't use {lab_name}/{path.name}: {description}") from error


def update_checksums(course: Course, notebook: NotebookNode) -> None:
    """Recompute the checksums in `notebook`, so that Validate reports no changed cell."""
    ComputeChecksums(config=course.config, log=SILENT_LOGGER)(notebook, {})


def _read_notebook(path: Path) -> NotebookNode:
    return nbformat.reads(path.read_text("utf-8-sig"), as_version=4)


def _run_preprocessors(
    course: Course, lab_name: str, path: Path, cell_count: int | None = None
) -> NotebookVersions:
    """Preprocess the first `cell_count` cells of the notebook at `path`, or all of them."""
    notebook = solution = master = _read_notebook(path)
    notebook.cells = notebook.cells[:cell_count]
    resources = {
        "metadata": {"path": str(path.parent), "name": path.stem},
        "nbgrader": {
            "assignment": lab_name,
            "notebook": path.stem,
            "db_url": course.coursedir.db_url,
        },
    }
    has_autotests = any("AUTOTEST" in cell.source for cell in notebook.cells)
    for entry in GenerateAssignment(course.coursedir, config=course.config).preprocessors:
        preprocessor_class = import_item(entry) if isinstance(entry, str) else entry
        if issubclass(preprocessor_class, SaveCells):  # it would write to the gradebook
            master = deepcopy(notebook)
            continue
        if issubclass(preprocessor_class, InstantiateTests) and not has_autotests:
            continue  # it would start a kernel
        if issubclass(preprocessor_class, ClearSolutions):
            solution = deepcopy(notebook)
        preprocessor = preprocessor_class(config=course.config, log=SILENT_LOGGER)
        with chdir(course.root):  # the paths of headers and footers are relative to the root
            notebook, resources = preprocessor(notebook, resources)
    return NotebookVersions(solution, master, notebook)


def _locate_error(course: Course, lab_name: str, path: Path) -> str | None:
    """Describe the first cell that nbgrader rejects, or return None if no cell is the cause.

    nbgrader's errors do not name a cell, so this searches for the shortest prefix that fails.
    """
    errors_by_cell_count: dict[int, Exception] = {}

    def is_rejected(cell_count: int) -> bool:
        try:
            _run_preprocessors(course, lab_name, path, cell_count)
        except Exception as error:
            errors_by_cell_count[cell_count] = error
        return cell_count in errors_by_cell_count

    if is_rejected(0):  # the file is unreadable, or the configuration is wrong
        return None
    cell_counts = range(len(_read_notebook(path).cells) + 1)
    cell_number = bisect_left(cell_counts, True, key=is_rejected)
    error = errors_by_cell_count.get(cell_number)
    return f"cell {cell_number}: {_describe_error(error)}" if error else None


def _describe_error(error: BaseException) -> str:
    # CheckCellMetadata replaces the specific error with a general one.
    while error.__context__ and "failed to validate" in str(error):
        error = error.__context__
    cause = str(error).partition("\n")[0].rstrip(".")
    for error_text, advice in ADVICE_BY_ERROR_TEXT.items():
        if error_text in cause:
            return f"{cause}. {advice}"
    return f"{cause}. {DEFAULT_ADVICE}"
