"""Verifies a lab's tests: the solution must earn every point, and the blank lab none."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from slrhelpers.course.identify import parse_cell
from slrhelpers.course.lab import Lab, get_grade_id
from slrhelpers.execution.client import ExecutionConfig
from slrhelpers.execution.errors import UngradableError
from slrhelpers.execution.outputs import find_error
from slrhelpers.grading.grader import Grader, GradingResult
from slrhelpers.grading.repair.notebook import repair_notebook

MISSING_FILE_ERROR_NAMES = ("FileNotFoundError", "ModuleNotFoundError")
MAX_CELL_LABEL_CHARACTERS = 40


def verify_lab_scores(lab: Lab, config: ExecutionConfig) -> Iterator[str]:
    """Grade the solution and the released notebooks, and yield an error for each wrong score."""
    grader = Grader(lab, config)
    try:
        solution_result = _grade_notebooks(grader, [each.solution for each in lab.notebooks])
        blank_result = _grade_notebooks(grader, [each.released for each in lab.notebooks])
    except UngradableError as error:
        yield str(error)
        return
    yield from solution_result.crash_messages
    for question in lab.questions:
        if question.is_written:
            continue
        score = solution_result.scores[question.key] or 0
        # The source holds only stubs of the files that students complete, so it cannot pass.
        if score != question.points and not lab.student_editable_files:
            cause = _describe_first_error(solution_result.notebooks[question.notebook], question.id)
            points = f"{score:g} of {question.points:g}"
            yield f"The solution earns {points} on '{question.column}'.{cause}"
        if blank_result.scores[question.key]:
            yield f"The blank lab earns points on '{question.column}'. Is its answer left in?"


def _grade_notebooks(grader: Grader, versions: list[NotebookNode]) -> GradingResult:
    """Grade `versions`, which holds one version of each of the lab's notebooks, as a submission."""
    repaired_notebooks = {}
    files = dict(grader.lab.files)
    with tempfile.TemporaryDirectory(dir=grader.config.launcher.directory) as directory:
        for notebook, version in zip(grader.lab.notebooks, versions, strict=True):
            cells = [parse_cell(cell) for cell in version.cells]
            repaired_notebooks[notebook.name] = repair_notebook(notebook, cells)
            # A submission includes its notebooks as files, so one can `%run` another.
            path = Path(directory, f"{notebook.name}.ipynb")
            path.write_text(nbformat.v4.writes(version), encoding="utf-8")
            files[path.name] = path
        return grader.grade(repaired_notebooks, files)


def _describe_first_error(notebook: NotebookNode, test_id: str) -> str:
    """Return a sentence about the first error in `notebook`, up to the cell `test_id`."""
    for cell in notebook.cells:
        error = find_error(cell.get("outputs", []))
        if error:
            first_line = cell.source.strip().partition("\n")[0]
            label = get_grade_id(cell) or first_line[:MAX_CELL_LABEL_CHARACTERS]
            text = f" Its first error, in the cell '{label}': {error['ename']}: {error['evalue']}"
            if error["ename"] in MISSING_FILE_ERROR_NAMES:
                text += (
                    ". If students hand in that file, list it in c.Autograde.exclude_overwriting."
                )
            return text
        if get_grade_id(cell) == test_id:
            break
    return ""
