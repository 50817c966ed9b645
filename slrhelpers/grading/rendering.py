"""Renders only the figures that someone will look at, since that is half of a notebook's cost.

The lab's own cells, which no feedback page shows, keep the outputs that the student saved. If only
checks test a cell, the worker defers its figures and the saved ones are shown in their place. The
worker renders them after all if a check fails in a way that the saved notebook does not show, or if
a rubric shows them to the marker.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from nbformat import NotebookNode
from nbgrader.utils import is_task

from slrhelpers.course.lab import LabNotebook, is_locked, is_question, is_solution, is_test
from slrhelpers.execution.limits import MB
from slrhelpers.execution.outputs import find_error
from slrhelpers.execution.protocol import (
    DEFERRED_FIGURE_KEY,
    CellRequest,
    DrawFigures,
    Output,
    RunCell,
)
from slrhelpers.grading.plans import Step
from slrhelpers.grading.repair.statements import split_statements

SAVED_OUTPUT_KEY = "slr_saved"  # in the metadata of an output that comes from the student's file
BASE64_PNG = re.compile(r"iVBORw0KGgo[A-Za-z0-9+/\n]{1,1000000}[=\n]*")
MAX_SAVED_OUTPUT_BYTES = MB
# glimpse(name), or a name with an optional column selection and calls that do not modify it.
DISPLAY_EXPRESSION = re.compile(
    r"glimpse\(\w+\)|\w+(\[[\w\[\]', ]+\])?(\.(head|tail|describe|round)\(\d*\))+"
)
# IPython's variables and functions that expose earlier inputs and outputs.
HISTORY_ACCESS = re.compile(r"\b(_+\d*|_i+\d*|_[io]h|In|Out|get_ipython)\b|%(hist|rerun|recall)")


@dataclass(frozen=True)
class _DeferredCell:
    question_ids: set[str]
    placeholders: list[Output]  # the items of the cell's output list that stand for its figures


class FigureRenderer:
    """Decides how much each cell of one run renders. `send` runs a request in the worker.

    `check_ids` are the grade_ids of the check cells, which need no figure to be rendered.
    """

    def __init__(
        self,
        notebook: LabNotebook,
        cells: Sequence[NotebookNode],
        work_by_question: dict[str, list[NotebookNode]],
        check_ids: Collection[str],
        send: Callable[[CellRequest], list[Output]],
    ) -> None:
        self._check_ids = check_ids
        self._send = send
        self._unseen_cell_ids = _find_unseen_cell_ids(notebook, cells)
        self._question_ids_by_cell_id: dict[str, set[str]] = defaultdict(set)
        for question_id, work in work_by_question.items():
            for cell in work:
                self._question_ids_by_cell_id[cell["id"]].add(question_id)
        self._settled_question_ids: set[str] = set()  # their saved figures will do
        self._deferred_cells: dict[int, _DeferredCell] = {}  # by figure key

    def find_skippable_steps(
        self, steps: Sequence[Step], is_last_notebook: bool
    ) -> dict[int, list[Output]]:
        """Return the saved outputs of the lab's own steps that cannot change a score, by index.

        Such a step either comes after all tests and student code, or only displays a table in a
        notebook that never reads its history. A later notebook may read any cell's files.
        """
        outputs_by_index = {}
        is_trailing = is_last_notebook
        is_history_read = False
        for index, step in reversed(list(enumerate(steps))):
            is_unseen = step.cell_id in self._unseen_cell_ids
            if step.grade_id in self._check_ids:
                is_trailing = is_trailing and is_unseen
                continue
            if is_unseen and (is_trailing or (_is_display_only(step) and not is_history_read)):
                saved_outputs = _get_saved_outputs(step)
                if saved_outputs:
                    outputs_by_index[index] = saved_outputs
                    continue
            is_trailing = False
            is_history_read = is_history_read or bool(HISTORY_ACCESS.search(step.source))
        return outputs_by_index

    def run_step(self, step: Step, step_index: int, request: RunCell) -> list[Output]:
        """Run `request` with no more rendering than `step` needs, and return its outputs."""
        saved_outputs = _get_saved_outputs(step) if step.cell_id in self._unseen_cell_ids else []
        if saved_outputs or step.cell_id is None:
            outputs = self._send(replace(request, skips_formatting=True))
            return outputs if find_error(outputs) else saved_outputs
        question_ids = self._question_ids_by_cell_id[step.cell_id]
        if not question_ids or not question_ids.issubset(self._check_ids):
            return self._send(request)

        saved_figures = _get_saved_figures(step)
        figure_key = step_index if saved_figures else None
        outputs = self._send(replace(request, figure_key=figure_key, skips_table_text=True))
        placeholders = [
            output
            for output in outputs
            if output.get("metadata", {}).pop(DEFERRED_FIGURE_KEY, None)
        ]
        if placeholders:
            self._deferred_cells[step_index] = _DeferredCell(question_ids, placeholders)
            if len(placeholders) == len(saved_figures):
                for placeholder, png in zip(placeholders, saved_figures, strict=True):
                    placeholder["data"]["image/png"] = png
                    placeholder["metadata"][SAVED_OUTPUT_KEY] = True
            else:
                self._render_deferred_cell(step_index)
        return outputs

    def keep_saved_figures(self, question_id: str) -> None:
        self._settled_question_ids.add(question_id)

    def render_figures(self, question_id: str) -> None:
        """Render the deferred figures of `question_id`, unless it has already been settled."""
        for figure_key, cell in list(self._deferred_cells.items()):
            if question_id in cell.question_ids - self._settled_question_ids:
                self._render_deferred_cell(figure_key)

    def render_unsettled_figures(self) -> None:
        for figure_key, cell in list(self._deferred_cells.items()):
            if cell.question_ids - self._settled_question_ids:
                self._render_deferred_cell(figure_key)

    def _render_deferred_cell(self, figure_key: int) -> None:
        placeholders = self._deferred_cells.pop(figure_key).placeholders
        for placeholder in placeholders:
            placeholder["data"].pop("image/png", None)
            placeholder["metadata"].pop(SAVED_OUTPUT_KEY, None)
        outputs = self._send(DrawFigures(figure_key))
        figures = [output for output in outputs if output["output_type"] != "stream"]
        for placeholder, figure in zip(placeholders, figures, strict=False):
            placeholder.clear()
            placeholder.update(figure)


def has_saved_error(step: Step, outputs: list[Output]) -> bool:
    """Return whether `outputs` hold an error, and the student saved `step` with the same one."""
    error = find_error(outputs)
    saved_error = find_error(step.parse_saved_outputs())
    return bool(error and saved_error and error["evalue"] == saved_error["evalue"])


def _find_unseen_cell_ids(notebook: LabNotebook, cells: Sequence[NotebookNode]) -> set[str]:
    """Return the ids of the lab's own cells, unless staff mark code and may read their outputs."""
    marked_cells = (cell for cell in cells if is_question(cell) and not is_test(cell))
    if any(cell["cell_type"] == "code" or is_task(cell) for cell in marked_cells):
        return set()
    return {
        cell["id"]
        for cell in cells
        if not (is_question(cell) or is_solution(cell))
        and (is_locked(cell) or cell["source"] in notebook.starter_sources)
    }


def _is_display_only(step: Step) -> bool:
    statements = split_statements(step.source)
    return all(DISPLAY_EXPRESSION.fullmatch(statement.code) for statement in statements)


def _get_saved_outputs(step: Step) -> list[Output]:
    """Return the outputs that the student saved, or [] if they hold an error or are too large."""
    outputs = step.parse_saved_outputs()
    if find_error(outputs) or len(json.dumps(outputs)) > MAX_SAVED_OUTPUT_BYTES:
        return []
    for output in outputs:
        if "metadata" in output:
            output["metadata"][SAVED_OUTPUT_KEY] = True
    return outputs


def _get_saved_figures(step: Step) -> list[str]:
    """Return the matplotlib PNGs that the student saved, or [] if any of them is invalid."""
    bundles = (output.get("data", {}) for output in step.parse_saved_outputs())
    pngs = [
        bundle.get("image/png", "")
        for bundle in bundles
        if "<Figure size" in bundle.get("text/plain", "")
    ]
    if not all(map(BASE64_PNG.fullmatch, pngs)):
        return []
    return [png.replace("\n", "") for png in pngs]
