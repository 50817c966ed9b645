"""Updates nbgrader's copy of a lab's cells to match the source, keeping every mark."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from nbgrader import api
from nbgrader.utils import is_grade, is_locked, is_solution, is_task
from sqlalchemy import select

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab, LabNotebook, get_grade_id, is_test
from slrhelpers.errors import UserError
from slrhelpers.gradebook.database import edit_gradebook, open_gradebook
from slrhelpers.gradebook.lab_records import LabRecords
from slrhelpers.gradebook.migrations import migrate_lab
from slrhelpers.gradebook.result_writer import ResultWriter

# The column values of each row, by the row's model and the cell's grade_id.
CellRows = dict[tuple[type, str], dict[str, Any]]


def register_lab(course: Course, lab: Lab) -> None:
    """Do what nbgrader's SaveCells does, but atomically, and also once there are submissions."""
    with edit_gradebook(course) as gradebook:
        migrate_lab(course, gradebook, lab)
        _update_assignment(gradebook, lab)


@contextmanager
def open_result_writer(course: Course, lab: Lab) -> Iterator[tuple[ResultWriter, LabRecords]]:
    """Lock the course and register `lab`. Yield a writer, and the records from before grading."""
    with edit_gradebook(course) as gradebook:
        records = migrate_lab(course, gradebook, lab)
        _update_assignment(gradebook, lab)
        yield ResultWriter(gradebook, lab), records


def register_student(
    course: Course, student_id: str, *, email: str | None, lms_user_id: str
) -> None:
    with edit_gradebook(course) as gradebook:
        gradebook.update_or_create_student(student_id, email=email, lms_user_id=lms_user_id)


def list_registered_labs(course: Course) -> list[str]:
    """Return the names of the labs whose notebooks are in nbgrader's tables."""
    with open_gradebook(course) as gradebook:
        return [assignment.name for assignment in gradebook.assignments if assignment.notebooks]


def has_new_tests(course: Course, lab: Lab) -> bool:
    """Return whether a test has been edited or added since the lab was last registered."""
    query = select(api.SourceCell.source).join(api.Notebook).join(api.Assignment)
    with open_gradebook(course) as gradebook:
        stored_sources = set(gradebook.db.scalars(query.where(api.Assignment.name == lab.name)))
    test_sources = {
        cell.source for notebook in lab.notebooks for cell in notebook.master.cells if is_test(cell)
    }
    return bool(stored_sources) and not test_sources <= stored_sources


def _update_assignment(gradebook: api.Gradebook, lab: Lab) -> None:
    assignment = gradebook.update_or_create_assignment(lab.name)
    unmatched_rows = {row.name: row for row in assignment.notebooks}
    for notebook in lab.notebooks:
        row = unmatched_rows.pop(notebook.name, None)
        if row is None:
            row = api.Notebook(name=notebook.name, assignment=assignment)
            gradebook.db.add(row)
            for submission in assignment.submissions:
                gradebook.db.add(api.SubmittedNotebook(notebook=row, assignment=submission))
        row.kernelspec = json.dumps(notebook.master.metadata.get("kernelspec", {}))
        _update_cells(gradebook, row, _build_cell_rows(notebook))
    for row in unmatched_rows.values():
        _update_cells(gradebook, row, {})
        for removed_row in [*row.submissions, row]:
            gradebook.db.delete(removed_row)
    gradebook.db.commit()


def _build_cell_rows(notebook: LabNotebook) -> CellRows:
    rows: CellRows = {}
    for cell in notebook.master.cells:
        grade_id = get_grade_id(cell)
        if grade_id is None:
            continue
        if is_grade(cell) or is_task(cell):
            model = api.TaskCell if is_task(cell) else api.GradeCell
            max_score = float(cell.metadata.nbgrader.points)
            rows[model, grade_id] = {"cell_type": cell.cell_type, "max_score": max_score}
        if is_solution(cell):
            rows[api.SolutionCell, grade_id] = {}
        if is_grade(cell) or is_solution(cell) or is_locked(cell) or is_task(cell):
            rows[api.SourceCell, grade_id] = {
                "cell_type": cell.cell_type,
                "locked": is_locked(cell),
                "source": cell.source,
                "checksum": cell.metadata.nbgrader.get("checksum"),
            }
    return rows


def _update_cells(
    gradebook: api.Gradebook, notebook: api.Notebook, expected_rows: CellRows
) -> None:
    """Update, add and remove the cells of `notebook`, with each submission's rows for them."""
    cells = notebook.grade_cells + notebook.task_cells + notebook.solution_cells
    unmatched_rows = {(type(row), row.name): row for row in [*cells, *notebook.source_cells]}
    for (model, grade_id), values in expected_rows.items():
        row = unmatched_rows.pop((model, grade_id), None)
        if row is not None:
            for column, value in values.items():
                setattr(row, column, value)
            continue
        row = model(id=api.new_uuid(), name=grade_id, notebook=notebook, **values)
        gradebook.db.add(row)
        for submission in notebook.submissions:
            if model in (api.GradeCell, api.TaskCell):
                gradebook.db.add(api.Grade(cell_id=row.id, notebook=submission))
            if model in (api.SolutionCell, api.TaskCell):
                gradebook.db.add(api.Comment(cell_id=row.id, notebook=submission))
    for row in unmatched_rows.values():
        _remove_cell(gradebook, row)


def _remove_cell(gradebook: api.Gradebook, cell: Any) -> None:
    grades = gradebook.db.scalars(select(api.Grade).filter_by(cell_id=cell.id)).all()
    comments = gradebook.db.scalars(select(api.Comment).filter_by(cell_id=cell.id)).all()
    has_marks = any(grade.manual_score is not None or grade.extra_credit for grade in grades)
    if has_marks or any(comment.manual_comment for comment in comments):
        raise UserError(
            f"The cell '{cell.name}' of {cell.notebook.name}.ipynb has marks or comments from "
            "staff, which would be lost now that the source no longer has it. Put the cell back "
            "with that id, in a notebook of that name, or clear them in Formgrader."
        )
    for row in [*grades, *comments, cell]:
        gradebook.db.delete(row)
