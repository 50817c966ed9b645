"""Grades one submission, from its repaired notebooks to its scores. It stores nothing."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count

from nbformat import NotebookNode, from_dict
from nbgrader.utils import determine_grade, is_task

from slrhelpers.checks.session import CheckResult
from slrhelpers.course.files import FileMap
from slrhelpers.course.lab import CellKey, Lab, LabNotebook, get_grade_id, is_question, is_test
from slrhelpers.course.rubrics import parse_rubric
from slrhelpers.course.student_work import get_work_by_question
from slrhelpers.execution.client import ExecutionConfig, WorkerClient
from slrhelpers.execution.errors import RetryableError, UngradableError
from slrhelpers.execution.outputs import make_error_output
from slrhelpers.grading.best_results import BestResultSelector
from slrhelpers.grading.dispatch import build_dispatch
from slrhelpers.grading.notebook_run import NotebookRun, RunContext
from slrhelpers.grading.plans import ExecutionPlan, merge_check_retries
from slrhelpers.grading.repair.notebook import RepairedNotebook

NOT_SUBMITTED_MESSAGE = "This notebook was not handed in."


@dataclass
class GradingResult:
    notebooks: dict[str, NotebookNode] = field(default_factory=dict)  # with their outputs
    scores: dict[CellKey, float | None] = field(default_factory=dict)  # None if staff must decide
    check_results: dict[CellKey, list[CheckResult]] = field(default_factory=dict)
    crash_messages: list[str] = field(default_factory=list)  # one for each check that crashed
    staff_notes: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)  # those that were made while it ran
    missing_modules: set[str] = field(default_factory=set)  # those that may have cost points


class Grader:
    def __init__(self, lab: Lab, config: ExecutionConfig) -> None:
        self.lab = lab
        self.config = config
        self.rubric_names = frozenset(
            name
            for question in lab.questions
            if question.is_written
            for name in parse_rubric(question).quoted_names
        )
        self._dispatches = {notebook.name: build_dispatch(notebook) for notebook in lab.notebooks}

    def grade(self, notebooks: Mapping[str, RepairedNotebook], files: FileMap) -> GradingResult:
        """Run `notebooks` in order. As in nbgrader, each sees the files that the last one left."""
        result = GradingResult()
        with ExitStack() as clients:
            for notebook in self.lab.notebooks:
                repaired = notebooks[notebook.name]
                context = self._make_context(notebook, repaired)
                selector = BestResultSelector(context)
                if repaired.plans:
                    files = self._run_plans(repaired.plans, context, selector, files, clients)
                    result.crash_messages += selector.iterate_crash_messages()
                    result.staff_notes += selector.iterate_staff_notes(repaired.plans[0].steps)
                result.notebooks[notebook.name] = _build_executed_notebook(context, selector)
                result.repairs += selector.list_repairs()
                result.missing_modules |= selector.find_missing_modules()
                _record_scores(result, context, selector, is_submitted=bool(repaired.plans))
        result.staff_notes = list(dict.fromkeys(result.staff_notes))
        result.repairs = list(dict.fromkeys(result.repairs))
        return result

    def _make_context(self, notebook: LabNotebook, repaired: RepairedNotebook) -> RunContext:
        return RunContext(
            lab=self.lab,
            notebook=notebook,
            dispatch=self._dispatches[notebook.name],
            rubric_names=self.rubric_names,
            cells=repaired.cells,
            work_by_question=get_work_by_question(repaired.cells, notebook),
        )

    def _run_plans(
        self,
        plans: Sequence[ExecutionPlan],
        context: RunContext,
        selector: BestResultSelector,
        files: FileMap,
        clients: ExitStack,
    ) -> FileMap:
        """Run the first plan, and each other one that could add points. Return the files left."""
        plans = merge_check_retries(plans, context.dispatch.check_cells, context.work_by_question)
        lab_file_names = self.lab.files.keys() - self.lab.student_editable_files
        client = clients.enter_context(WorkerClient(self.config, files, lab_file_names))
        run = NotebookRun(client, context)
        run.run(plans[0].steps)
        selector.add_first_run(run)
        remaining_files = client.stop()

        for index, plan in enumerate(plans[1:], start=1):
            steps = selector.select_steps(plan, plans[:index])
            if not steps:
                continue
            client = clients.enter_context(WorkerClient(self.config, files, lab_file_names))
            run = NotebookRun(client, context)
            try:
                run.run(steps)
            except RetryableError:
                raise
            except UngradableError:
                pass  # a further run may only add to the first, so its results so far count
            further_files = client.stop()
            if selector.add_further_run(run, plan.description):
                remaining_files = {**remaining_files, **further_files}
        return remaining_files


def _build_executed_notebook(context: RunContext, selector: BestResultSelector) -> NotebookNode:
    """Attach the selected outputs to `context.cells`, and return them as a notebook."""
    execution_counts = count(1)
    for cell in context.cells:
        if cell["id"] in selector.outputs_by_cell_id:
            result = selector.results_by_grade_id.get(get_grade_id(cell) or "")
            outputs = result.outputs if result else selector.outputs_by_cell_id[cell["id"]]
            cell.outputs = from_dict(outputs)
            cell.execution_count = next(execution_counts)
            for output in cell.outputs:
                if output.output_type == "execute_result":
                    output.execution_count = cell.execution_count
        elif is_test(cell):
            cell.outputs = from_dict([make_error_output("NotHandedIn", NOT_SUBMITTED_MESSAGE)])
    metadata = context.notebook.master.metadata
    return NotebookNode(cells=context.cells, metadata=metadata, nbformat=4, nbformat_minor=5)


def _record_scores(
    result: GradingResult, context: RunContext, selector: BestResultSelector, is_submitted: bool
) -> None:
    for cell in filter(is_question, context.cells):
        grade_id = get_grade_id(cell) or ""
        key = (context.notebook.name, grade_id)
        cell_result = selector.results_by_grade_id.get(grade_id)
        result.check_results[key] = cell_result.check_results if cell_result else []
        if cell_result:
            result.scores[key] = cell_result.score
        elif not is_submitted:
            result.scores[key] = 0
        elif is_task(cell):
            result.scores[key] = None
        else:
            result.scores[key], _ = determine_grade(cell)
