"""The orders in which a submission's cells can run. A failed test is tried in the next plan.

The second plan is what the student's own kernel runs, so whatever passes there earns its points.
"""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from slrhelpers.course.constants import parse_cell
from slrhelpers.course.files import hash_text
from slrhelpers.course.lab import get_grade_id, is_solution, is_test
from slrhelpers.execution.outputs import validate_outputs
from slrhelpers.execution.protocol import Output
from slrhelpers.grading.repair.alignment import CellAlignment, StudentFragment
from slrhelpers.grading.repair.statements import extract_definitions, split_statements

# The usual names of the modules whose functions a lab may replace or delete, to ban them.
PATCHABLE_MODULE_PREFIXES = ("builtins.", "__builtins__.", "math.", "np.", "numpy.")


@dataclass(frozen=True)
class Step:
    """Code that runs as one cell."""

    source: str
    cell_id: str | None = None  # of the cell that shows its outputs
    grade_id: str | None = None  # set only for the lab's own code
    saved_outputs: object = None  # from the submitted notebook, unvalidated
    was_run_unchanged: bool = False  # whether the student ran this lab cell with no edits
    is_continuation: bool = False  # of the previous step's cell, so an earlier error skips it
    is_excerpt: bool = False  # part of a lab cell, run next to the student's edited copy of it
    borrowed_from: str | None = None  # the description of a later plan whose check this retries

    def parse_saved_outputs(self) -> list[Output]:
        """Return a validated copy of `saved_outputs`."""
        return validate_outputs(self.saved_outputs or [])


@dataclass(frozen=True)
class ExecutionPlan:
    description: str
    steps: list[Step]

    def hash_histories(self, check_ids: Collection[str]) -> list[str]:
        """Return a digest of the code before each step, and lastly one of all the code.

        A test has the same outcome after the same code. `check_ids` are the grade_ids of the
        cells that run in the grader, and so have no effect on the worker.
        """
        digests = [""]
        for step in self.steps:
            if step.grade_id in check_ids or step.is_excerpt:
                digests.append(digests[-1])
                continue
            digest = digests[-1]
            for event in _list_events(step):
                digest = hash_text(digest + event)
            digests.append(digest)
        return digests


def _list_events(step: Step) -> list[str]:
    """Return a normalized description of each thing that `step` does in the worker."""
    statements = [
        statement
        for statement in split_statements(step.source)
        if not (statement.subject and statement.is_assertion)
    ]
    events = [statement.subject or statement.code for statement in statements]
    if step.is_continuation:
        events.insert(0, "skip after an error")
    # The end of a cell closes its figures, but imports open none.
    if not all(statement.code.startswith(("import ", "from ")) for statement in statements):
        events.append("end of cell")
    return events


def build_execution_plans(alignment: CellAlignment) -> list[ExecutionPlan]:
    """Return the distinct plans. A notebook that needs no repair has only one."""
    steps_by_description = {
        "in the student's order": _iterate_in_student_order(alignment),
        "with every line as it was handed in": _iterate_as_submitted(alignment),
        "in the lab's order, with work below a test before it": _iterate_in_lab_order(alignment),
    }
    plans: dict[tuple, ExecutionPlan] = {}
    for description, all_steps in steps_by_description.items():
        steps = [step for step in all_steps if step.source.strip() or step.grade_id]
        key = tuple((step.source, step.grade_id) for step in steps)
        plans.setdefault(key, ExecutionPlan(description, steps))
    return list(plans.values())


def merge_check_retries(
    plans: Sequence[ExecutionPlan], check_ids: Collection[str], question_ids: Collection[str]
) -> list[ExecutionPlan]:
    """Return `plans`, with the later plans' checks added to the first where that saves a run.

    A check has no effect on the worker. So where the first plan later reaches the state in which
    another plan runs a check, as it does after an answer below its test, the check can run there.
    """
    first_plan, *later_plans = plans
    if not later_plans:
        return [first_plan]
    digests = first_plan.hash_histories(check_ids)
    index_by_digest = {digest: index for index, digest in enumerate(digests)}
    attempts = {(step.grade_id, digests[index]) for index, step in enumerate(first_plan.steps)}
    last_indexes = {step.grade_id: index for index, step in enumerate(first_plan.steps)}
    mergeable_ids = set(last_indexes).intersection(check_ids, question_ids)
    retries_by_index = defaultdict(list)
    for plan in later_plans:
        for step, digest in zip(plan.steps, plan.hash_histories(check_ids), strict=False):
            if step.grade_id not in mergeable_ids or (step.grade_id, digest) in attempts:
                continue
            index = index_by_digest.get(digest, -1)
            if index > last_indexes[step.grade_id]:
                retry = Step(step.source, grade_id=step.grade_id, borrowed_from=plan.description)
                retries_by_index[index].append(retry)
                attempts.add((step.grade_id, digest))
                last_indexes[step.grade_id] = index
            else:  # a check's attempts must stay in order, since a hidden one takes one answer
                mergeable_ids.remove(step.grade_id)
    steps = []
    for index, step in enumerate(first_plan.steps, start=1):
        steps += [step, *retries_by_index[index]]
    return [ExecutionPlan(first_plan.description, steps), *later_plans]


@lru_cache(maxsize=256)
def extract_module_patches(source: str) -> str:
    """Return the statements of `source` that replace or delete a library's function."""
    return "\n".join(
        ast.unparse(node)
        for node in parse_cell(source).body
        if isinstance(node, ast.Assign | ast.Delete)
        and ast.unparse(node.targets[0]).startswith(PATCHABLE_MODULE_PREFIXES)
    )


def _iterate_in_student_order(alignment: CellAlignment) -> Iterator[Step]:
    """Yield the student's code where they put it, with the lab's own lines restored."""
    submitted_indexes = alignment.submitted_index_by_lab_index
    reached_lab_indexes = set()
    for submitted_index, items in _iterate_with_deleted_cells(alignment):
        for item in items:
            if isinstance(item, StudentFragment):
                yield _make_student_step(item)
                continue
            if submitted_index in (None, submitted_indexes.get(item)):
                reached_lab_indexes.add(item)
            # A hidden test runs once, and a copy of it above the original must not use that up.
            is_early_copy = item in submitted_indexes and item not in reached_lab_indexes
            if not (is_early_copy and _is_hidden_test(alignment, item)):
                yield _make_lab_step(alignment, item)


def _iterate_as_submitted(alignment: CellAlignment) -> Iterator[Step]:
    """Yield the submitted code unchanged, apart from tests and the lab code that they rely on."""
    for submitted_index, items in _iterate_with_deleted_cells(alignment):
        if submitted_index is None:
            (deleted_index,) = items
            assert isinstance(deleted_index, int)
            lab_cell = alignment.master[deleted_index]
            if is_test(lab_cell):
                yield _make_lab_step(alignment, deleted_index)
            else:
                yield Step(extract_definitions(lab_cell.source), is_excerpt=True)
                yield Step(extract_module_patches(lab_cell.source), is_excerpt=True)
            continue
        lab_index = alignment.get_locked_cell_index(submitted_index)
        verbatim_steps = _iterate_verbatim(alignment, submitted_index, lab_index)
        if lab_index is None:
            yield from verbatim_steps
            continue
        lab_cell = alignment.master[lab_index]
        if alignment.is_current(submitted_index) or (is_test(lab_cell) and items == [lab_index]):
            yield _make_lab_step(alignment, lab_index)
        elif is_test(lab_cell):
            yield from verbatim_steps
        else:
            yield Step(extract_definitions(lab_cell.source), is_excerpt=True)
            yield from verbatim_steps
            yield Step(extract_module_patches(lab_cell.source), is_excerpt=True)


def _iterate_verbatim(
    alignment: CellAlignment, submitted_index: int, lab_index: int | None
) -> Iterator[Step]:
    """Yield a submitted cell's own code, split around any of the lab's tests that it contains."""
    cell = alignment.submitted[submitted_index]
    if cell.cell_type != "code":
        return
    shown_ids = (
        item.id
        for item in alignment.items_by_submitted_index[submitted_index]
        if isinstance(item, StudentFragment) and item.is_shown
    )
    cell_id = next(shown_ids, None)
    for index, segment in enumerate(alignment.classifier.split_verbatim(cell.source, lab_index)):
        if isinstance(segment, int):
            yield _make_lab_step(alignment, segment)
        elif index == 0:
            yield Step(segment, cell_id, saved_outputs=cell.saved_outputs)
        else:
            yield Step(segment, saved_outputs=cell.saved_outputs, is_continuation=True)


def _iterate_in_lab_order(alignment: CellAlignment) -> Iterator[Step]:
    for item in alignment.iterate_in_lab_order():
        if isinstance(item, StudentFragment):
            yield _make_student_step(item)
        elif item in alignment.editable_fragments:
            yield _make_student_step(alignment.editable_fragments[item])
        elif _is_lab_code(alignment, item):
            yield _make_lab_step(alignment, item)


def _iterate_with_deleted_cells(
    alignment: CellAlignment,
) -> Iterator[tuple[int | None, Sequence[StudentFragment | int]]]:
    """Yield each submitted cell's index and items, and `(None, [lab_index])` for deleted lab code.

    A deleted cell goes directly after the lab cell that precedes it. A deleted test, with the
    deleted cells after it, is postponed until the student's added cells there have run.
    """
    postponed_indexes: list[int] = []
    for submitted_index in range(-1, len(alignment.items_by_submitted_index)):
        is_original = alignment.is_original(submitted_index)
        if is_original:
            yield from ((None, [lab_index]) for lab_index in postponed_indexes)
            postponed_indexes = []
        if submitted_index >= 0:
            yield submitted_index, alignment.items_by_submitted_index[submitted_index]
        if submitted_index < 0 or is_original:
            for lab_index in _iterate_deleted_code_after(alignment, submitted_index):
                if postponed_indexes or is_test(alignment.master[lab_index]):
                    postponed_indexes.append(lab_index)
                else:
                    yield None, [lab_index]
    yield from ((None, [lab_index]) for lab_index in postponed_indexes)


def _iterate_deleted_code_after(alignment: CellAlignment, submitted_index: int) -> Iterator[int]:
    """Yield the lab's deleted code cells, up to the next lab cell that was submitted."""
    first_index = alignment.lab_index_by_submitted_index.get(submitted_index, -1) + 1
    for lab_index in range(first_index, len(alignment.master)):
        if lab_index in alignment.submitted_index_by_lab_index:
            return
        if _is_lab_code(alignment, lab_index):
            yield lab_index


def _is_lab_code(alignment: CellAlignment, lab_index: int) -> bool:
    cell = alignment.master[lab_index]
    return cell["cell_type"] == "code" and not is_solution(cell)


def _is_hidden_test(alignment: CellAlignment, lab_index: int) -> bool:
    return is_test(alignment.master[lab_index]) and alignment.notebook.withholds_verdict(lab_index)


def _make_student_step(fragment: StudentFragment) -> Step:
    return Step(
        source=fragment.cell.source if fragment.cell.cell_type == "code" else "",
        cell_id=fragment.id if fragment.is_shown else None,
        saved_outputs=fragment.cell.saved_outputs,
    )


def _make_lab_step(alignment: CellAlignment, lab_index: int) -> Step:
    lab_cell = alignment.master[lab_index]
    saved_outputs = None
    was_run_unchanged = False
    submitted_index = alignment.submitted_index_by_lab_index.get(lab_index)
    if submitted_index is not None:
        submitted_cell = alignment.submitted[submitted_index]
        saved_outputs = submitted_cell.saved_outputs
        was_run = submitted_cell.was_executed or bool(saved_outputs)
        was_run_unchanged = was_run and alignment.is_current(submitted_index)
    return Step(
        source=lab_cell["source"],
        cell_id=alignment.get_cell_id(lab_index),
        grade_id=get_grade_id(lab_cell),
        saved_outputs=saved_outputs,
        was_run_unchanged=was_run_unchanged,
    )
