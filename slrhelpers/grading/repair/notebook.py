"""Building a submission's repaired notebook, its execution plans and the notes for staff."""

from collections.abc import Sequence
from dataclasses import dataclass

from nbformat import NotebookNode

from slrhelpers.course.identify import SubmittedCell, normalize_whitespace
from slrhelpers.course.lab import LabNotebook, get_grade_id, is_locked, is_solution
from slrhelpers.course.student_work import STARTER_FLAG
from slrhelpers.grading.plans import ExecutionPlan, build_execution_plans
from slrhelpers.grading.repair.alignment import CellAlignment, StudentFragment, convert_lab_cell


@dataclass(frozen=True)
class RepairedNotebook:
    cells: list[NotebookNode]  # in the lab's order, with each of the lab's cells exactly once
    plans: list[ExecutionPlan]  # empty if the notebook was not submitted
    repairs: list[str]
    student_sources: tuple[str, ...]  # all that the student wrote


def repair_notebook(
    notebook: LabNotebook,
    cells: Sequence[SubmittedCell],
    release_history: frozenset[str] = frozenset(),
) -> RepairedNotebook:
    """Align the submitted `cells` with `notebook`.

    `release_history` holds the source of every cell that the lab has been released with.
    """
    alignment = CellAlignment(notebook, cells, release_history)
    repaired_cells = []
    student_sources = []
    for item in alignment.iterate_in_lab_order():
        if isinstance(item, StudentFragment):
            if item.is_shown:
                repaired_cells.append(_build_cell(item.cell, item.id, NotebookNode()))
                student_sources.append(item.cell.source.strip())
            continue
        lab_cell = alignment.master[item]
        metadata = lab_cell["metadata"]
        if cell := _get_edited_cell(alignment, item):
            student_sources.append(cell.source.strip())
        else:
            cell = convert_lab_cell(lab_cell)
            if not is_locked(lab_cell):
                metadata = NotebookNode(metadata, **{STARTER_FLAG: True})
        repaired_cells.append(_build_cell(cell, alignment.get_cell_id(item), metadata))
    return RepairedNotebook(
        cells=repaired_cells,
        plans=build_execution_plans(alignment) if cells else [],
        repairs=_describe_repairs(alignment),
        student_sources=tuple(student_sources),
    )


def _get_edited_cell(alignment: CellAlignment, lab_index: int) -> SubmittedCell | None:
    """Return the student's version of the cell at `lab_index`, or None to keep the lab's source."""
    lab_cell = alignment.master[lab_index]
    fragment = alignment.editable_fragments.get(lab_index)
    if fragment is None or is_locked(lab_cell):
        return None
    if is_solution(lab_cell):
        # nbgrader recognizes a blank answer by its checksum, so it needs the lab's exact source.
        blank_sources = ("", normalize_whitespace(lab_cell["source"]))
        is_edited = normalize_whitespace(fragment.cell.source) not in blank_sources
    else:
        is_edited = not alignment.is_unchanged(alignment.submitted_index_by_lab_index[lab_index])
    return fragment.cell if is_edited else None


def _describe_repairs(alignment: CellAlignment) -> list[str]:
    missing_grade_ids = []
    matched_indexes = []  # of the submitted cells, in the lab's order
    has_lost_metadata = has_changed_type = has_edited_locked_cell = False
    for lab_index, lab_cell in enumerate(alignment.released):
        grade_id = get_grade_id(lab_cell)
        index = alignment.submitted_index_by_lab_index.get(lab_index)
        if index is None:
            if grade_id:
                missing_grade_ids.append(f"'{grade_id}'")
            continue
        cell = alignment.submitted[index]
        matched_indexes.append(index)
        has_lost_metadata |= bool(grade_id) and not cell.grade_id
        has_changed_type |= cell.cell_type != lab_cell["cell_type"]
        has_edited_locked_cell |= is_locked(lab_cell) and not alignment.is_unchanged(index)

    notes = []
    if missing_grade_ids:
        notes.append(f"Restored the missing cells {', '.join(missing_grade_ids)}.")
    if has_lost_metadata:
        notes.append("Found the cells whose nbgrader metadata was lost.")
    if len(matched_indexes) < len(alignment.lab_index_by_submitted_index):
        notes.append("Told copied cells apart.")
    if matched_indexes != sorted(matched_indexes):
        notes.append("Ran the cells in the order handed in, which is not the lab's.")
    if has_changed_type:
        notes.append("Restored a cell's type.")
    if has_edited_locked_cell:
        notes.append(
            "Restored read-only cells that differed from the lab's, and kept any added code."
        )
    return notes + sorted(alignment.notes)


def _build_cell(cell: SubmittedCell, cell_id: str, metadata: NotebookNode) -> NotebookNode:
    """Return a notebook cell with the content of `cell`, and no outputs."""
    fields = {
        "id": cell_id,
        "cell_type": cell.cell_type,
        "metadata": metadata,
        "source": cell.source,
    }
    if cell.cell_type == "code":
        return NotebookNode(fields, execution_count=None, outputs=[])
    node = NotebookNode(fields)
    attachments = {
        name: bundle for name, bundle in cell.attachments.items() if isinstance(bundle, dict)
    }
    if attachments:
        node.attachments = attachments
    return node
