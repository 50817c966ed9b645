"""Finds or creates the rows that nbgrader's tables need for a graded submission."""

from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Any

from nbgrader import api
from sqlalchemy import Select, Table, bindparam, select

from slrhelpers.course.lab import CellKey, Lab
from slrhelpers.gradebook.nbgrader_tables import (
    COMMENT_COLUMNS,
    GRADE_COLUMNS,
    CommentRow,
    GradeRow,
    update_rows,
)


class SubmissionRowFactory:
    """Holds the ids of one lab's notebooks and cells, so that they are queried only once."""

    def __init__(self, gradebook: api.Gradebook, lab: Lab) -> None:
        self._gradebook = gradebook
        assignment = gradebook.find_assignment(lab.name)
        self._assignment_id = assignment.id
        self._notebook_ids = {notebook.name: notebook.id for notebook in assignment.notebooks}
        self._grade_cell_keys: dict[str, CellKey] = {}  # By the cell's row id.
        self._comment_cell_keys: dict[str, CellKey] = {}
        for notebook in assignment.notebooks:
            for cell in notebook.grade_cells + notebook.task_cells:
                self._grade_cell_keys[cell.id] = (notebook.name, cell.name)
            for cell in notebook.solution_cells + notebook.task_cells:
                self._comment_cell_keys[cell.id] = (notebook.name, cell.name)

    def ensure_rows(
        self, student: str, timestamp: datetime | None
    ) -> tuple[dict[CellKey, GradeRow], dict[CellKey, CommentRow]]:
        """Set the submission's `timestamp`, and return its grade rows and comment rows."""
        self._ensure_row(api.Student, id=student)
        submission_id = self._ensure_row(
            api.SubmittedAssignment, assignment_id=self._assignment_id, student_id=student
        )
        changes = {submission_id: {"timestamp": timestamp}}
        update_rows(self._gradebook, api.SubmittedAssignment, changes)
        notebook_row_ids = {
            name: self._ensure_row(
                api.SubmittedNotebook, notebook_id=notebook_id, assignment_id=submission_id
            )
            for name, notebook_id in self._notebook_ids.items()
        }
        grade_rows = self._ensure_cell_rows(
            api.Grade, GRADE_COLUMNS, GradeRow, self._grade_cell_keys, notebook_row_ids
        )
        comment_rows = self._ensure_cell_rows(
            api.Comment, COMMENT_COLUMNS, CommentRow, self._comment_cell_keys, notebook_row_ids
        )
        return grade_rows, comment_rows

    def _ensure_row(self, model: Any, **values: str) -> str:
        """Return the id of the row of `model` that has `values`, inserting it if necessary."""
        session, table = self._gradebook.db, model.__table__
        row_id = session.scalar(_build_id_query(table, tuple(values)), values)
        return row_id or session.execute(table.insert(), values).inserted_primary_key[0]

    def _ensure_cell_rows[Row](
        self,
        model: Any,
        columns: tuple[Any, ...],
        row_type: Callable[..., Row],
        cell_keys: dict[str, CellKey],
        notebook_row_ids: dict[str, str],
    ) -> dict[CellKey, Row]:
        """Return the row of `model` for each of `cell_keys`, inserting those that are missing."""
        session, table = self._gradebook.db, model.__table__
        query = _build_cell_query(table, tuple(column.key for column in columns))
        parameters = {"cells": list(cell_keys), "notebooks": list(notebook_row_ids.values())}
        rows = session.execute(query, parameters).all()
        existing_cell_ids = {row.cell_id for row in rows}
        missing_rows = [
            {"cell_id": cell_id, "notebook_id": notebook_row_ids[notebook_name]}
            for cell_id, (notebook_name, _) in cell_keys.items()
            if cell_id not in existing_cell_ids
        ]
        if missing_rows:
            session.execute(table.insert(), missing_rows)
            rows = session.execute(query, parameters).all()
        return {cell_keys[cell_id]: row_type(*values) for cell_id, *values in rows}


# Building one of these queries takes longer than running it, so each is built once.
@cache
def _build_id_query(table: Table, column_names: tuple[str, ...]) -> Select:
    return select(table.c.id).filter_by(**{name: bindparam(name) for name in column_names})


@cache
def _build_cell_query(table: Table, column_names: tuple[str, ...]) -> Select:
    """Filtering on the cells lets the database use nbgrader's only index on `table`."""
    columns = [table.c[name] for name in column_names]
    return select(table.c.cell_id, *columns).where(
        table.c.cell_id.in_(bindparam("cells")), table.c.notebook_id.in_(bindparam("notebooks"))
    )
