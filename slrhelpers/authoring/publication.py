"""The material that is published to students: lessons, released labs and guides."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbconvert.preprocessors import ClearOutputPreprocessor
from nbformat import NotebookNode
from nbgrader.utils import compute_checksum, is_solution

from slrhelpers.authoring.links import UrlsByPath, rewrite_links
from slrhelpers.authoring.release import is_release_current
from slrhelpers.authoring.supporting_files import (
    SENSITIVE_FILENAME,
    has_staff_only_labels,
    select_referenced_files,
)
from slrhelpers.authoring.validation import validate_source
from slrhelpers.course.course import Course
from slrhelpers.course.files import FileMap, exclude_notebooks, is_notebook
from slrhelpers.course.lab import Lab, is_test, load_lab, parse_headings
from slrhelpers.course.resources import find_bundled_courses
from slrhelpers.errors import UserError

LESSONS_DIRECTORY = "notebooks"
PLAN_FILENAME = "plan.toml"
GUIDE_FILENAMES = ("students.md", "helpers.md", "figures.md", "from-r.md", "data.md")


@dataclass(frozen=True, eq=False)
class Document:
    """A lesson, a lab's notebook or a guide."""

    name: str
    path: Path  # its location in the course, against which relative links are resolved
    notebook: NotebookNode
    files: FileMap  # the files beside it that are published with it
    lab: Lab | None = None

    @property
    def title(self) -> str:
        """Its first heading, or else its name."""
        for cell in self.notebook.cells:
            if cell.cell_type == "markdown" and (headings := parse_headings(cell.source)):
                title, _ = headings[0]
                return title
        return self.name

    def rewrite_links(self, urls: UrlsByPath) -> NotebookNode:
        """Return a copy of the notebook whose links point at `urls`.

        Answer cells keep their source, because the grader compares it to detect a blank answer.
        """
        notebook = deepcopy(self.notebook)
        for cell in notebook.cells:
            if cell.cell_type == "markdown" and not is_solution(cell):
                cell.source = rewrite_links(cell.source, self.path.parent, urls, self.files)
                if "checksum" in cell.metadata.get("nbgrader", {}):
                    cell.metadata.nbgrader.checksum = compute_checksum(cell)
            elif cell.cell_type == "code" and (is_solution(cell) or is_test(cell)):
                # With this tag, JupyterLab's Run All continues past a wrong answer.
                cell.metadata.tags = sorted({*cell.metadata.get("tags", []), "raises-exception"})
        return notebook


@dataclass(frozen=True)
class Publication:
    course: Course
    lessons: list[Document]
    labs: list[Lab]
    guides: list[Document]

    @property
    def omitted_files(self) -> list[str]:
        """The files in the lessons directory that are not published."""
        published_files = list_lesson_files(self.course, self.lessons)
        return [
            f"{LESSONS_DIRECTORY}/{filename}"
            for filename in _list_lessons_directory(self.course)
            if filename not in published_files
        ]

    @property
    def lab_notebooks(self) -> list[Document]:
        return [
            Document(
                name=lab.name if notebook.name == lab.name else f"{lab.name}-{notebook.name}",
                path=self.course.get_release_directory(lab.name) / f"{notebook.name}.ipynb",
                notebook=notebook.released,
                files=lab.files,
                lab=lab,
            )
            for lab in self.labs
            for notebook in lab.notebooks
        ]


def list_released_labs(course: Course) -> list[str]:
    return [name for name in course.list_labs() if course.get_release_directory(name).is_dir()]


def load_publication(course: Course, lab_names: Sequence[str]) -> Publication:
    """Load the lessons, the guides and the labs `lab_names`, whose releases must be current."""
    resolved_names = {course.resolve_lab_name(name) for name in lab_names}
    labs = [load_lab(course, name) for name in sorted(resolved_names)]
    for lab in labs:
        if not is_release_current(course, lab) or any(validate_source(course, lab)):
            raise UserError(
                f"{lab.name} is not released as it stands. Run `slr release {lab.name}`."
            )
    return Publication(course, read_lessons(course), labs, _read_guides(course))


def _list_lessons_directory(course: Course) -> dict[str, Path]:
    files = course.list_files(course.root / LESSONS_DIRECTORY)
    files.pop(PLAN_FILENAME, None)
    return files


def read_lessons(course: Course) -> list[Document]:
    """Return the course's lessons. Raise UserError if their directory has staff-only material.

    A notebook with a name such as "solutions" is a lesson only if another lesson refers to it.
    """
    files = _list_lessons_directory(course)
    for filename, path in files.items():
        if has_staff_only_labels(path.read_bytes()):
            raise UserError(
                f"{LESSONS_DIRECTORY}/{filename} has a solution, rubric or hidden test. "
                "Move it out."
            )
    notebooks = {name: _read_lesson(path) for name, path in files.items() if is_notebook(name)}
    safe_filenames = {filename for filename in notebooks if not SENSITIVE_FILENAME.search(filename)}
    safe_cells = (cell for filename in safe_filenames for cell in notebooks[filename].cells)
    lesson_filenames = safe_filenames | select_referenced_files(files, safe_cells).keys()

    lessons = []
    for filename, notebook in notebooks.items():
        if filename in lesson_filenames:
            path = files[filename]
            name = filename[: -len(".ipynb")].replace("/", "-")
            sibling_files = exclude_notebooks(course.list_files(path.parent))
            referenced_files = select_referenced_files(sibling_files, notebook.cells)
            lessons.append(Document(name, path, notebook, referenced_files))
    return lessons


def list_lesson_files(course: Course, lessons: Sequence[Document]) -> dict[str, Path]:
    """Return `lessons` and the files that they refer to. Nothing else beside them is published."""
    files = _list_lessons_directory(course)
    cells = (cell for lesson in lessons for cell in lesson.notebook.cells)
    published_paths = set(select_referenced_files(exclude_notebooks(files), cells).values())
    published_paths.update(lesson.path for lesson in lessons)
    return {filename: path for filename, path in files.items() if path in published_paths}


def _read_lesson(path: Path) -> NotebookNode:
    try:
        notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
        # Reading each cell's type and source also rejects a cell that lacks either.
        filled_cells = [cell for cell in notebook.cells if cell.cell_type and cell.source.strip()]
    except Exception:  # nbformat's errors have no common base class
        raise UserError(
            f"{path} is not a notebook, or is damaged. Fix it, or move it out of "
            f"{LESSONS_DIRECTORY}/."
        ) from None
    # A solution needs no delimiters. Its cell gets a checksum only when nbgrader clears it.
    if any(is_solution(cell) and "checksum" not in cell.metadata.nbgrader for cell in filled_cells):
        raise UserError(
            f"{path} has a solution in an answer cell. Move it out of {LESSONS_DIRECTORY}/."
        )
    return notebook


def _read_guides(course: Course) -> list[Document]:
    """Return the installed package's guides, as if they were in the course's docs/ directory."""
    bundled_directory = find_bundled_courses()[0] / "docs"
    guides = []
    for filename in GUIDE_FILENAMES:
        cell = nbformat.v4.new_markdown_cell((bundled_directory / filename).read_text("utf-8"))
        path = course.root / "docs" / filename
        guides.append(Document(path.stem, path, nbformat.v4.new_notebook(cells=[cell]), files={}))
    return guides


def clear_outputs(notebook: NotebookNode) -> NotebookNode:
    """Remove the outputs and the widget state from `notebook`, in place, and return it."""
    notebook.metadata.pop("widgets", None)
    notebook, _ = ClearOutputPreprocessor().preprocess(notebook, {})
    return notebook


def serialize_notebook(notebook: NotebookNode) -> bytes:
    return f"{nbformat.v4.writes(notebook)}\n".encode()
