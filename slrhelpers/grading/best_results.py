"""Selects the result that counts for each test, from all the runs of one notebook."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from slrhelpers.execution.protocol import Output
from slrhelpers.grading.cell_results import CellResult, score_outputs
from slrhelpers.grading.notebook_run import NotebookRun, RunContext
from slrhelpers.grading.plans import ExecutionPlan, Step


class BestResultSelector:
    """Keeps each test's best result, and the outputs of the cells that led to it."""

    def __init__(self, context: RunContext) -> None:
        self.results_by_grade_id: dict[str, CellResult] = {}
        self.outputs_by_cell_id: dict[str, list[Output]] = {}
        self._context = context
        self._substituted_file_names: set[str] = set()
        self._missing_modules_by_grade_id: dict[str, set[str]] = {}

    def can_retry(self, grade_id: str | None) -> bool:
        if grade_id is None or grade_id not in self.results_by_grade_id:
            return False
        return self._context.can_retry(grade_id, self.results_by_grade_id[grade_id])

    def select_steps(
        self, plan: ExecutionPlan, earlier_plans: Sequence[ExecutionPlan]
    ) -> list[Step]:
        """Return the steps of `plan` up to the last failed test that it reaches by new code."""
        if not any(map(self.can_retry, self.results_by_grade_id)):
            return []
        earlier_attempts = {
            attempt for other in earlier_plans for attempt in self._list_attempts(other).values()
        }
        new_indexes = [
            index
            for index, attempt in self._list_attempts(plan).items()
            if attempt not in earlier_attempts
        ]
        return plan.steps[: new_indexes[-1] + 1] if new_indexes else []

    def add_first_run(self, run: NotebookRun) -> None:
        self._add_results(run)
        self.outputs_by_cell_id |= run.outputs_by_cell_id

    def add_further_run(self, run: NotebookRun, description: str) -> bool:
        """Keep the results that improve on earlier runs, and return whether there are any."""
        previous_results = dict(self.results_by_grade_id)
        self._add_results(run)
        improved_ids = [
            grade_id
            for grade_id, result in previous_results.items()
            if self.results_by_grade_id[grade_id] is not result
        ]
        for grade_id in improved_ids:
            result = self.results_by_grade_id[grade_id]
            self.results_by_grade_id[grade_id] = replace(result, plan_description=description)
            for cell in self._context.work_by_question[grade_id]:
                if cell["id"] in run.outputs_by_cell_id:
                    self.outputs_by_cell_id[cell["id"]] = run.outputs_by_cell_id[cell["id"]]
        return bool(improved_ids)

    def list_repairs(self) -> list[str]:
        quoted_ids_by_plan = defaultdict(list)
        for grade_id, result in self.results_by_grade_id.items():
            if result.plan_description:
                quoted_ids_by_plan[result.plan_description].append(f"'{grade_id}'")
        repairs = [
            f"Scored {', '.join(quoted_ids)} from a further run, {description}."
            for description, quoted_ids in quoted_ids_by_plan.items()
        ]
        return repairs + [
            f"Read {file_name} in place of a path that only the student's machine has."
            for file_name in sorted(self._substituted_file_names)
        ]

    def find_missing_modules(self) -> set[str]:
        """Return the modules whose absence may explain a test that no run passed."""
        return {
            name
            for grade_id, names in self._missing_modules_by_grade_id.items()
            if not self.results_by_grade_id[grade_id].has_passed
            for name in names
        }

    def iterate_crash_messages(self) -> Iterator[str]:
        for grade_id, result in self.results_by_grade_id.items():
            if result.crash_message:
                yield (
                    f"The check in '{grade_id}' crashed ({result.crash_message}). "
                    "Fix it, or mark by hand."
                )

    def iterate_staff_notes(self, steps: Sequence[Step]) -> Iterator[str]:
        """Yield the notes about the results that count. `steps` are those of the first plan."""
        for grade_id, result in self.results_by_grade_id.items():
            yield from (each.staff_note for each in result.check_results if each.staff_note)
            if result.score is None and not result.crash_message:
                yield (
                    f"The test '{grade_id}' ends in a value that is not a valid score, such as "
                    "more points than its cell has. Fix it, or mark by hand."
                )
        disputed_ids = dict.fromkeys(
            f"'{step.grade_id}'" for step in steps if self._is_disputed(step)
        )
        if disputed_ids:
            yield (
                f"The saved notebook shows {', '.join(disputed_ids)} passing, but the grader "
                "does not. Check whether the student changed the work after running it."
            )

    def _is_disputed(self, step: Step) -> bool:
        """Return whether `step` is a test that failed here, and passed in the saved notebook."""
        grade_id = step.grade_id
        if not step.was_run_unchanged or grade_id not in self.results_by_grade_id:
            return False
        result = self.results_by_grade_id[grade_id]
        if result.has_passed or result.crash_message or self._context.withholds_verdict(grade_id):
            return False
        saved_outputs = step.parse_saved_outputs()
        _, has_passed = score_outputs(self._context.get_lab_cell(grade_id), saved_outputs)
        return has_passed

    def _list_attempts(self, plan: ExecutionPlan) -> dict[int, tuple[str | None, str]]:
        """Map the index of each test that can be retried to its grade_id and history digest."""
        digests = plan.hash_histories(self._context.dispatch.check_cells)
        return {
            index: (step.grade_id, digests[index])
            for index, step in enumerate(plan.steps)
            if self.can_retry(step.grade_id)
        }

    def _add_results(self, run: NotebookRun) -> None:
        for grade_id, results in run.results_by_grade_id.items():
            for result in results:
                best_result = self.results_by_grade_id.setdefault(grade_id, result)
                if self.can_retry(grade_id) and _rank_result(result) > _rank_result(best_result):
                    self.results_by_grade_id[grade_id] = result
        for grade_id, names in run.missing_modules_by_grade_id.items():
            self._missing_modules_by_grade_id.setdefault(grade_id, set()).update(names)
        self._substituted_file_names |= run.substituted_file_names


def _rank_result(result: CellResult) -> tuple[bool, bool, float, bool]:
    """Return a sort key. A result that staff must decide outranks any but a pass."""
    return result.has_passed, result.score is None, result.score or 0, result.has_answer
