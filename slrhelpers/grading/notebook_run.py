"""One run of a notebook: the student's cells in a worker, and the checks in the grader."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from nbformat import NotebookNode

from slrhelpers.checks.session import AnswerUnavailableError, Session
from slrhelpers.course.lab import Lab, LabNotebook, is_test
from slrhelpers.execution import protocol
from slrhelpers.execution.client import WorkerClient
from slrhelpers.execution.errors import CellAbortedError
from slrhelpers.execution.limits import MB
from slrhelpers.execution.outputs import ABORTED_ERROR_NAME, find_error, make_error_output
from slrhelpers.execution.protocol import Output
from slrhelpers.grading.cell_results import CellResult, run_check_cell, score_plain_test
from slrhelpers.grading.dispatch import CellDispatch
from slrhelpers.grading.missing_modules import can_affect_later_steps, has_saved_import_error
from slrhelpers.grading.plans import Step
from slrhelpers.grading.rendering import FigureRenderer, has_saved_error


@dataclass(frozen=True)
class RunContext:
    """What all the runs of one submitted notebook share."""

    lab: Lab
    notebook: LabNotebook
    dispatch: CellDispatch
    rubric_names: frozenset[str]  # the variables that a rubric shows to the marker
    cells: list[NotebookNode]  # of the repaired notebook
    work_by_question: dict[str, list[Any]]  # the cells that each question's score is for

    def get_lab_cell(self, grade_id: str) -> NotebookNode:
        return self.notebook.master.cells[self.notebook.index_by_grade_id[grade_id]]

    def withholds_verdict(self, grade_id: str) -> bool:
        return self.notebook.withholds_verdict(self.notebook.index_by_grade_id[grade_id])

    def can_retry(self, grade_id: str, result: CellResult) -> bool:
        """Return whether a test may run again after `result`. A hidden one takes one answer."""
        if result.has_passed or result.crash_message:
            return False
        return not (result.has_answer and self.withholds_verdict(grade_id))


class NotebookRun:
    """Runs steps through `client`, and keeps their outputs and each test's results."""

    def __init__(self, client: WorkerClient, context: RunContext) -> None:
        self.outputs_by_cell_id: dict[str, list[Output]] = {}
        self.results_by_grade_id: dict[str, list[CellResult]] = defaultdict(list)
        self.substituted_file_names: set[str] = set()  # read in place of a path that is not here
        # The modules whose absence may have made a test fail, by the test's grade_id.
        self.missing_modules_by_grade_id: dict[str, set[str]] = defaultdict(set)
        self._client = client
        self._context = context
        self._renderer = FigureRenderer(
            context.notebook,
            context.cells,
            context.work_by_question,
            context.dispatch.check_cells,
            self._send,
        )
        self._session = Session(
            self._fetch_answer,
            print,
            context.lab.directory,
            is_grading=True,
            plan=list(context.notebook.plan),
        )
        self._remaining_output_bytes = client.config.limits.notebook_mb * MB
        self._last_missing_module: str | None = None

    def run(self, steps: Sequence[Step]) -> None:
        dispatch = self._context.dispatch
        missing_modules: set[str] = set()
        has_cell_failed = False
        is_last_notebook = self._context.notebook is self._context.lab.notebooks[-1]
        skipped_outputs = self._renderer.find_skippable_steps(steps, is_last_notebook)
        for index, step in enumerate(steps):
            self._last_missing_module = None
            if index in skipped_outputs:
                outputs = skipped_outputs[index]
            elif step.grade_id and step.borrowed_from:
                self._retry_check(step.grade_id, step)
                continue
            elif step.grade_id and dispatch.is_dispatched(step.grade_id):
                outputs = self._run_test_cell(step.grade_id, step)
            elif step.is_continuation and has_cell_failed:
                continue
            else:
                outputs = self._renderer.run_step(step, index, self._make_request(step.source))
                has_cell_failed = find_error(outputs) is not None
            if step.cell_id:
                self.outputs_by_cell_id[step.cell_id] = outputs

            costly_module = self._find_costly_module(steps, index)
            if step.grade_id in self.results_by_grade_id:
                self.missing_modules_by_grade_id[step.grade_id] |= missing_modules | costly_module
            else:
                missing_modules |= costly_module
        self._renderer.render_unsettled_figures()

    def _retry_check(self, grade_id: str, step: Step) -> None:
        results = self.results_by_grade_id[grade_id]
        if all(self._context.can_retry(grade_id, result) for result in results):
            self._run_test_cell(grade_id, step)
            results[-1] = replace(results[-1], plan_description=step.borrowed_from)

    def _make_request(self, source: str) -> protocol.RunCell:
        dispatch = self._context.dispatch
        # The worker needs to know the lab's code only in order to guard plain tests.
        if dispatch.plain_tests and source in dispatch.defined_names_by_source:
            defined_names = dispatch.defined_names_by_source[source]
            return protocol.RunCell(source, is_lab_code=True, defined_names=defined_names)
        return protocol.RunCell(source)

    def _find_costly_module(self, steps: Sequence[Step], index: int) -> set[str]:
        """Return the module that the step at `index` lacked, unless that is not to blame."""
        name = self._last_missing_module
        if (
            name is None
            or name in self._client.config.waived_modules
            or has_saved_import_error(steps, name)
        ):
            return set()
        is_test_step = steps[index].grade_id in self.results_by_grade_id
        return {name} if is_test_step or can_affect_later_steps(steps, index, name) else set()

    def _send(self, request: protocol.CellRequest) -> list[Output]:
        try:
            reply = self._client.run(request)
        except CellAbortedError as reason:
            return [make_error_output(ABORTED_ERROR_NAME, f"This cell was stopped: {reason}.")]
        self._last_missing_module = reply.missing_module or self._last_missing_module
        for output in reply.outputs:
            file_name = str(output.get("metadata", {}).get(protocol.SUBSTITUTED_FILE_KEY))
            if file_name in self._client.files:
                self.substituted_file_names.add(file_name)
        self._remaining_output_bytes -= len(json.dumps(reply.outputs))
        if self._remaining_output_bytes > 0 or isinstance(request, protocol.RunTest):
            return reply.outputs
        error = find_error(reply.outputs)
        return [error] if error else []

    def _run_test_cell(self, grade_id: str, step: Step) -> list[Output]:
        """Run a plain test or a check cell, and record its result if it carries points."""
        cell = self._context.get_lab_cell(grade_id)
        dispatch = self._context.dispatch
        if grade_id in dispatch.plain_tests:
            result = score_plain_test(cell, self._send(dispatch.plain_tests[grade_id]))
        else:
            check_cell = dispatch.check_cells[grade_id]
            if check_cell.visible_assignments:
                self._send(protocol.RunCell(check_cell.visible_assignments))
            result = run_check_cell(cell, check_cell, self._session)
        if is_test(cell):
            if not result.has_passed:  # code may have caught the error that the machine caused
                self._client.check_machine()
            self.results_by_grade_id[grade_id].append(result)
            self._render_question(grade_id, step, result)
        return result.outputs

    def _render_question(self, grade_id: str, step: Step, result: CellResult) -> None:
        """Render the question's figures if the student or a marker needs to see the real ones."""
        checked_names = [check_result.name for check_result in result.check_results]
        rubric_names = [name for name in checked_names if name in self._context.rubric_names]
        if (result.has_passed or has_saved_error(step, result.outputs)) and not rubric_names:
            self._renderer.keep_saved_figures(grade_id)
            return
        self._renderer.render_figures(grade_id)
        work_outputs = [
            self.outputs_by_cell_id[cell["id"]]
            for cell in self._context.work_by_question[grade_id]
            if cell["id"] in self.outputs_by_cell_id
        ]
        has_image = any(_is_image(output) for outputs in work_outputs for output in outputs)
        if work_outputs and not has_image:
            for name in rubric_names:
                work_outputs[-1] += filter(_is_image, self._send(protocol.DrawVariable(name)))

    def _fetch_answer(self, query: dict[str, Any]) -> Any:
        try:
            return self._client.get_answer(query)
        except CellAbortedError as reason:
            raise AnswerUnavailableError(f"Your code was stopped: {reason}.") from None


def _is_image(output: Output) -> bool:
    return any(mime_type.startswith("image/") for mime_type in output.get("data", {}))
