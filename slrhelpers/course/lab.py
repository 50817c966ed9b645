"""A lab as its source defines it: its notebooks, with and without solutions, and its questions."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from nbformat import NotebookNode

from slrhelpers.checks.plan import Call
from slrhelpers.course.check_calls import build_plan, find_check_calls
from slrhelpers.course.constants import find_instructor_constants
from slrhelpers.course.course import Course
from slrhelpers.course.files import FileMap, exclude_notebooks, hash_files, hash_text
from slrhelpers.course.preprocessing import preprocess_source, update_checksums
from slrhelpers.course.redaction import VERDICT_KINDS, is_assessed, redact_checks
from slrhelpers.errors import UserError

CellKey = tuple[str, str]  # a notebook's name and a grade_id

# The first line of the cell that contains the package in a one-file notebook.
SETUP_CELL_TITLE = "#@title Set-up: this cell holds slrhelpers and the data. Run it first."
POINTS_IN_TITLE = re.compile(r" *\([\d.]+ points?\)$")
REGION_MARKER = re.compile(r"^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*$\n?", re.MULTILINE)
COPY_SUFFIX = re.compile(r"copy ?\d*$", re.IGNORECASE)
MAX_SHARED_CELL_FRACTION = 0.8  # two notebooks that share more are copies
_BLOCK_PARSER = MarkdownIt().disable("inline")


@dataclass(frozen=True)
class Question:
    notebook: str
    id: str  # nbgrader's grade_id
    column: str  # the id, prefixed with the notebook's name if the lab has several notebooks
    title: str
    points: float
    is_written: bool  # it is marked by staff
    rubric: str  # a written question's solution region or mark scheme
    prompt: str  # the released text that follows the question's heading

    @property
    def key(self) -> CellKey:
        return self.notebook, self.id

    @property
    def stored_name(self) -> str:
        """The key in stored records. Unlike `column`, it is stable if the lab gains a notebook."""
        return "/".join(self.key)


@dataclass(frozen=True, eq=False)
class LabNotebook:
    """Three versions of one notebook. A cell has the same index in each."""

    name: str
    solution: NotebookNode  # as the instructor wrote it
    master: NotebookNode  # without the solutions, with the hidden tests
    released: NotebookNode  # without the hidden tests, and with its checks redacted
    plan: tuple[Call, ...]  # its check calls, which the grader's session needs
    hidden_test_indexes: frozenset[int]
    assessed_check_indexes: frozenset[int]  # cells whose checks confirm only an answer's form

    @cached_property
    def index_by_grade_id(self) -> dict[str, int]:
        grade_ids = map(get_grade_id, self.master.cells)
        return {grade_id: index for index, grade_id in enumerate(grade_ids) if grade_id}

    @cached_property
    def starter_sources(self) -> frozenset[str]:
        """The source of each cell before a student has edited it."""
        return frozenset(cell.source for cell in self.master.cells + self.released.cells)

    def has_hidden_tests(self, index: int) -> bool:
        return index in self.hidden_test_indexes

    def withholds_verdict(self, index: int) -> bool:
        """Return whether running the test at `index` cannot tell a student if they are right."""
        return index in self.hidden_test_indexes or index in self.assessed_check_indexes


@dataclass(frozen=True)
class Lab:
    name: str
    directory: Path
    notebooks: tuple[LabNotebook, ...]
    questions: tuple[Question, ...]
    files: FileMap  # every file but the notebooks; they are released unchanged
    student_editable_files: frozenset[str]  # the grader uses the student's copies of these

    @property
    def max_score(self) -> float:
        return sum(question.points for question in self.questions)

    @cached_property
    def digest(self) -> str:
        """A digest of all that a score depends on. Rewording the Markdown does not change it."""
        cells = [
            _describe_for_digest(notebook.name, cell)
            for notebook in self.notebooks
            for cell in notebook.master.cells
            if cell.cell_type == "code" or is_question(cell)
        ]
        return hash_text(json.dumps([cells, hash_files(self.files)]))

    def get_notebook(self, name: str) -> LabNotebook:
        return next(notebook for notebook in self.notebooks if notebook.name == name)


# Grading calls these on every cell many times. They use keys, because NotebookNode's attributes,
# which nbgrader's equivalents use, are several times slower.
def get_grade_id(cell: Mapping[str, Any]) -> str | None:
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def is_question(cell: NotebookNode) -> bool:
    flags = cell["metadata"].get("nbgrader", {})
    return bool(flags.get("grade") or flags.get("task"))


def is_solution(cell: NotebookNode) -> bool:
    return bool(cell["metadata"].get("nbgrader", {}).get("solution"))


def is_locked(cell: NotebookNode) -> bool:
    flags = cell["metadata"].get("nbgrader", {})
    return bool(flags.get("grade") or flags.get("locked")) and not flags.get("solution")


def is_test(cell: NotebookNode) -> bool:
    flags = cell["metadata"].get("nbgrader", {})
    return bool(flags.get("grade")) and not flags.get("solution") and cell["cell_type"] == "code"


def _describe_for_digest(notebook_name: str, cell: NotebookNode) -> list[object]:
    """Return the JSON value that is hashed for `cell`. Stored results depend on its exact shape."""
    code = cell.source if cell.cell_type == "code" else False
    points = float(cell.metadata.nbgrader.points) if is_question(cell) else None
    return [notebook_name, code, [get_grade_id(cell), is_solution(cell), is_locked(cell), points]]


def parse_headings(markdown: str) -> list[tuple[str, str]]:
    """Return the title of each heading in `markdown`, with all the text that follows it."""
    lines = markdown.split("\n")
    headings = []
    for token, next_token in pairwise(_BLOCK_PARSER.parse(markdown)):
        if token.type == "heading_open" and token.map:
            _, end_line = token.map
            title = POINTS_IN_TITLE.sub("", next_token.content)
            headings.append((title, "\n".join(lines[end_line:])))
    return headings


def load_lab(course: Course, name: str) -> Lab:
    """Load the lab called `name` from its source directory."""
    name = course.resolve_lab_name(name)
    directory = course.get_source_directory(name)
    files = course.list_files(directory)
    notebooks = tuple(
        _load_notebook(course, name, path)
        for path in files.values()
        if path.parent == directory and path.suffix == ".ipynb"
    )
    _reject_duplicate_notebooks(name, notebooks)
    questions = tuple(
        question
        for notebook in notebooks
        for question in _iter_questions(notebook, qualify_column=len(notebooks) > 1)
    )
    editable_files = course.config.Autograde.get("exclude_overwriting", {}).get(name, ())
    return Lab(
        name, directory, notebooks, questions, exclude_notebooks(files), frozenset(editable_files)
    )


def _reject_duplicate_notebooks(lab_name: str, notebooks: tuple[LabNotebook, ...]) -> None:
    """Raise UserError for a stray copy, which would be released and graded as a second notebook."""
    by_name_length = sorted(notebooks, key=lambda notebook: len(notebook.name))
    for original, other in combinations(by_name_length, 2):
        shared_grade_ids = original.index_by_grade_id.keys() & other.index_by_grade_id.keys()
        shared_count = len(original.starter_sources & other.starter_sources)
        total_count = len(original.starter_sources | other.starter_sources)
        is_similar = shared_count > MAX_SHARED_CELL_FRACTION * total_count
        if shared_grade_ids and (is_similar or COPY_SUFFIX.search(other.name)):
            raise UserError(
                f"{lab_name}/{other.name}.ipynb is a copy of {original.name}.ipynb, and students "
                "would get both. Move one out of the lab's directory."
            )


def _load_notebook(course: Course, lab_name: str, path: Path) -> LabNotebook:
    solution, master, released = preprocess_source(course, lab_name, path)
    cell_pairs = zip(master.cells, released.cells, strict=True)
    hidden_test_indexes = frozenset(
        index
        for index, (master_cell, released_cell) in enumerate(cell_pairs)
        if master_cell.source != released_cell.source
    )
    constants = find_instructor_constants(solution)
    calls = find_check_calls(master, constants)
    plan = build_plan(calls)
    try:
        redact_checks(released, solution, constants, plan)
    except UserError as error:
        raise UserError(f"{lab_name}/{path.name}: {error}") from None
    update_checksums(course, released)
    assessed_check_indexes = set()
    if is_assessed(calls):
        assessed_check_indexes = {call.cell_index for call in calls if call.kind in VERDICT_KINDS}
    return LabNotebook(
        name=path.stem,
        solution=solution,
        master=master,
        released=released,
        plan=tuple(plan),
        hidden_test_indexes=hidden_test_indexes,
        assessed_check_indexes=frozenset(assessed_check_indexes),
    )


def _iter_questions(notebook: LabNotebook, qualify_column: bool) -> Iterator[Question]:
    title, prompt = None, ""
    for cell, released_cell in zip(notebook.solution.cells, notebook.released.cells, strict=True):
        if cell.cell_type == "markdown" and not is_solution(cell):
            if headings := parse_headings(released_cell.source):
                title, prompt = headings[-1]
            else:
                prompt += f"\n\n{released_cell.source}"
        if is_question(cell):
            grade_id = cell.metadata.nbgrader.grade_id
            is_written = not is_test(cell)
            yield Question(
                notebook=notebook.name,
                id=grade_id,
                column=f"{notebook.name}/{grade_id}" if qualify_column else grade_id,
                title=title or grade_id,
                points=float(cell.metadata.nbgrader.points),
                is_written=is_written,
                rubric=REGION_MARKER.sub("", cell.source).strip() if is_written else "",
                prompt=prompt,
            )
            title, prompt = None, ""
