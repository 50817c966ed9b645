"""Static checks of a lab's source, for a leaked answer or a test that would score wrongly."""

import ast
import re
from collections.abc import Iterator

from nbformat import NotebookNode

from slrhelpers.authoring.data_validation import validate_data_rows
from slrhelpers.authoring.supporting_files import RUBRIC_LABEL, validate_supporting_files
from slrhelpers.checks.validation import validate_plan
from slrhelpers.course.check_calls import validate_check_arguments
from slrhelpers.course.constants import parse_cell
from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab, get_grade_id, is_test
from slrhelpers.grading.dispatch import find_misplaced_checks

# nbgrader removes a region only if its delimiters are exact, so a mistyped one is released.
MISTYPED_DELIMITER = re.compile(
    r"^\W*(begin|end)[ _-]*(solu\w*|hid\w*([ _-]*tests?)?|mark[ _-]*scheme)\W*$",
    re.IGNORECASE | re.MULTILINE,
)
TRAILING_SEMICOLON = re.compile(r";\s*(#.*\s*)*\Z")


def validate_source(course: Course, lab: Lab) -> Iterator[str]:
    """Yield an error message for each reason not to release `lab`. No code is run."""
    if not lab.questions:
        yield "It has no graded cell. Mark one in JupyterLab's Create Assignment panel."
    released_files = course.list_files(course.get_release_directory(lab.name))
    yield from validate_supporting_files(lab, released_files)
    for notebook in lab.notebooks:
        yield from find_misplaced_checks(notebook)
        yield from validate_plan(notebook.plan, lab.directory)
        yield from validate_data_rows(notebook.plan, lab.directory)
        yield from validate_check_arguments(notebook.master, notebook.solution)
        for index, released_cell in enumerate(notebook.released.cells):
            location = f"{notebook.name}.ipynb, cell {get_grade_id(released_cell) or index + 1}"
            for message in _find_leaks(notebook.solution.cells[index], released_cell):
                yield f"{location}: {message}"
            for message in _validate_partial_credit(notebook.master.cells[index]):
                yield f"{location}: {message}"


def _find_leaks(source_cell: NotebookNode, released_cell: NotebookNode) -> Iterator[str]:
    begin_count = source_cell.source.count("BEGIN HIDDEN TESTS")
    end_count = source_cell.source.count("END HIDDEN TESTS")
    if begin_count != end_count or MISTYPED_DELIMITER.search(released_cell.source):
        yield "a BEGIN or END marker is mistyped, so students would see what it should hide."
    if RUBRIC_LABEL.search(released_cell.source):
        yield "the rubric or model answer is outside the solution region."
    if any(ast.unparse(call.func) == "check.key" for call in _find_check_calls(released_cell)):
        yield "the key to a choice is outside the hidden tests."
    if any(name not in released_cell.source for name in released_cell.get("attachments", {})):
        yield "an attached image that only the solution shows would be released. Remove it."


def _validate_partial_credit(cell: NotebookNode) -> Iterator[str]:
    """Check each `points=` in `cell`. nbgrader reads partial credit only from the cell's result."""
    if not is_test(cell):
        return
    cell_points = cell.metadata.nbgrader.points
    for call in _find_check_calls(cell):
        points_node = next((item.value for item in call.keywords if item.arg == "points"), None)
        if points_node is None:
            continue
        if not (isinstance(points_node, ast.Constant) and points_node.value == cell_points):
            check_points = ast.unparse(points_node)
            yield f"the check has points={check_points}, but the cell has {cell_points:g}."
        last_node = parse_cell(cell.source).body[-1]
        is_last = isinstance(last_node, ast.Expr) and ast.compare(last_node.value, call)
        if not is_last or TRAILING_SEMICOLON.search(cell.source):
            yield "a check with points= must end its cell, with no semicolon after it."


def _find_check_calls(cell: NotebookNode) -> list[ast.Call]:
    if cell.cell_type != "code":
        return []
    return [
        node
        for node in ast.walk(parse_cell(cell.source))
        if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("check.")
    ]
