"""A lab's worked answers. Rubrics, mark schemes and hidden tests are for staff, and stay out."""

import re
import tempfile
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from nbclient import NotebookClient
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme
from nbgrader.utils import is_solution
from traitlets.config import Config

from slrhelpers.authoring.publication import Document
from slrhelpers.course.course import Course
from slrhelpers.course.files import copy_files
from slrhelpers.course.lab import REGION_MARKER
from slrhelpers.errors import UserError
from slrhelpers.gradebook.deadlines import load_latest_due_date

# From a line that begins with the label, to the model answer or the end of the region.
RUBRIC_PATTERN = re.compile(
    r"^\W*(rubric|mark(ing)? scheme)\b.*?(?=^[^\w\n]*(model answer|END SOLUTION)|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)


def validate_past_due(course: Course, lab: str) -> None:
    """Raise `UserError` while `lab` is open for any student."""
    due_date = load_latest_due_date(course, lab)
    if due_date and due_date.replace(tzinfo=UTC) > datetime.now(UTC):
        raise UserError(
            f"{lab} is open until {due_date:%Y-%m-%d %H:%M} UTC, so its solutions were not "
            f"published. Leave out `--solutions {lab}` until then."
        )


def build_worked_answers(course: Course, document: Document) -> Document:
    """Return `document` with the instructor's answers in its answer cells, and executed."""
    assert document.lab
    source = deepcopy(document.lab.get_notebook(document.path.stem).solution)
    for preprocessor in (ClearHiddenTests, ClearMarkScheme):
        source, _ = preprocessor(config=course.config).preprocess(source, {})
    notebook = deepcopy(document.notebook)
    cell_pairs = zip(notebook.cells, source.cells, strict=True)
    notebook.cells = [
        _remove_staff_text(source_cell) if is_solution(source_cell) else released_cell
        for released_cell, source_cell in cell_pairs
    ]
    with tempfile.TemporaryDirectory() as directory:
        copy_files(document.files, Path(directory))
        NotebookClient(
            notebook,
            kernel_name="python3",
            config=Config({"KernelManager": {"transport_encryption": "auto"}}),
            allow_errors=True,
            coalesce_streams=True,
            resources={"metadata": {"path": directory}},
        ).execute()
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and document.title in cell.source:
            cell.source = cell.source.replace(
                document.title, f"Worked answers. {document.title}", 1
            )
            break
    return replace(document, notebook=notebook)


def _remove_staff_text(cell: NotebookNode) -> NotebookNode:
    cell.source = REGION_MARKER.sub("", RUBRIC_PATTERN.sub("", cell.source)).strip()
    return cell
