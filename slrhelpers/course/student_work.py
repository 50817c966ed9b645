"""Assigning a student's cells to a lab's questions, and extracting their text and images."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from nbgrader.utils import is_task

from slrhelpers.course.lab import CellKey, Lab, LabNotebook, get_grade_id, is_question, is_solution

Cell = dict[str, Any]  # a NotebookNode, or plain JSON, which is faster to load

# The metadata key that marks an autograded cell whose source is the lab's. Comparing sources
# is not enough, because the lab can be reworded after grading.
STARTER_FLAG = "slr_starter"
MEMORY_ADDRESS = re.compile(r" at 0x\w+")


def group_cells_by_question(cells: Iterable[Cell], notebook: LabNotebook) -> dict[str, list[Cell]]:
    """Return the student's cells among `cells`, by the grade_id of their question.

    An answer cell belongs to its own question, and an added cell to the next question below it.
    """
    question_id_by_grade_id = _map_cells_to_questions(notebook)
    cells_by_question: dict[str, list[Cell]] = defaultdict(list)
    pending_cells = []
    for cell in cells:
        if _is_student_work(cell, notebook):
            pending_cells.append(cell)
        if question_id := question_id_by_grade_id.get(get_grade_id(cell) or ""):
            cells_by_question[question_id] += pending_cells
            pending_cells = []
    return cells_by_question


def _is_student_work(cell: Cell, notebook: LabNotebook) -> bool:
    metadata = cell["metadata"]
    if metadata.get(STARTER_FLAG) or metadata.get("nbgrader", {}).get("locked"):
        return False
    source = "".join(cell["source"])
    return bool(source.strip()) and source not in notebook.starter_sources


def get_work_by_question(cells: Iterable[Cell], notebook: LabNotebook) -> dict[str, list[Cell]]:
    """Return the cells that each question's score is for, by the question's grade_id.

    A written question is scored on its own cell. A test with no work directly above it is scored
    on the work of the previous question.
    """
    cells_by_question = group_cells_by_question(cells, notebook)
    work_by_question = {}
    latest_work: list[Cell] = []
    for question_cell in filter(is_question, notebook.master.cells):
        question_id = get_grade_id(question_cell) or ""
        question_cells = cells_by_question[question_id]
        latest_work = question_cells or latest_work
        if is_solution(question_cell):
            work_by_question[question_id] = [
                cell for cell in question_cells if get_grade_id(cell) == question_id
            ]
        else:
            work_by_question[question_id] = latest_work
    return work_by_question


def _map_cells_to_questions(notebook: LabNotebook) -> dict[str, str]:
    """Map the grade_id of each answer or question cell to the next question, or else the last."""
    question_id_by_grade_id: dict[str, str] = {}
    pending_ids: list[str] = []
    last_question_id = None
    cells = notebook.master.cells
    for grade_id, index in notebook.index_by_grade_id.items():
        if is_question(cells[index]):
            question_id_by_grade_id |= dict.fromkeys([*pending_ids, grade_id], grade_id)
            pending_ids = []
            last_question_id = grade_id
        elif is_solution(cells[index]):
            pending_ids.append(grade_id)
    if last_question_id:
        question_id_by_grade_id |= dict.fromkeys(pending_ids, last_question_id)
    return question_id_by_grade_id


def extract_text(cells: list[Cell], include_outputs: bool = True) -> str:
    """Return the sources of `cells`, each followed by its text outputs if `include_outputs`."""
    parts = []
    for cell in cells:
        parts.append("".join(cell["source"]).strip())
        if not include_outputs:
            continue
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            text = output.get("text") or output.get("evalue") or data.get("text/plain", "")
            if text and "image/png" not in data:
                # An object's address differs between runs of the same answer.
                parts.append("Output: " + MEMORY_ADDRESS.sub("", "".join(text).strip()))
    return "\n".join(parts)


def extract_images(cells: list[Cell], include_outputs: bool = True) -> list[Any]:
    """Return the data of the images attached to `cells`, and then of those in their outputs."""
    bundles = [bundle for cell in cells for bundle in cell.get("attachments", {}).values()]
    if include_outputs:
        bundles += [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    return [
        data for bundle in bundles for mime_type, data in bundle.items() if "image/" in mime_type
    ]


def get_answer_cell_keys(lab: Lab) -> dict[str, list[CellKey]]:
    """Return each question's cells for which nbgrader stores a comment, by Question.column."""
    column_by_key = {question.key: question.column for question in lab.questions}
    keys_by_column: dict[str, list[CellKey]] = {column: [] for column in column_by_key.values()}
    for notebook in lab.notebooks:
        for grade_id, question_id in _map_cells_to_questions(notebook).items():
            cell = notebook.master.cells[notebook.index_by_grade_id[grade_id]]
            if is_solution(cell) or is_task(cell):
                column = column_by_key[notebook.name, question_id]
                keys_by_column[column].append((notebook.name, grade_id))
    return keys_by_column


def get_comment_cell_keys(lab: Lab) -> dict[str, CellKey]:
    """Return the cell that stores each question's comment, by Question.column.

    nbgrader stores no comment for a test cell, so a test uses the nearest answer cell above it.
    """
    answer_keys_by_column = get_answer_cell_keys(lab)
    comment_keys = {}
    previous_key: CellKey | None = None
    for question in lab.questions:
        answer_keys = answer_keys_by_column[question.column]
        if question.key in answer_keys:
            key: CellKey | None = question.key
        elif answer_keys:
            key = answer_keys[-1]
        else:
            key = previous_key
        if key:
            comment_keys[question.column] = key
        previous_key = None if question.is_written else key
    return comment_keys
