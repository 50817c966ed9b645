"""Reads and updates nbgrader's own tables in bulk. Its API makes several queries per student."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from nbgrader.api import (
    Assignment,
    BaseCell,
    Comment,
    Grade,
    Gradebook,
    Notebook,
    SubmittedAssignment,
    SubmittedNotebook,
)
from nbgrader.utils import parse_utc
from sqlalchemy import Select, bindparam, select

from slrhelpers.course.lab import CellKey
from slrhelpers.course.times import TIMESTAMP_FILENAME


class GradeRow(NamedTuple):
    id: str
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_manual_grade: bool


class CommentRow(NamedTuple):
    id: str
    text: str | None


class NotebookRow(NamedTuple):
    id: str
    penalty: float | None


class ManualScore(NamedTuple):
    points: float | None
    needs_marking: bool = False


GRADE_COLUMNS = (
    Grade.id,
    Grade.auto_score,
    Grade.manual_score,
    Grade.extra_credit,
    Grade.needs_manual_grade,
)
COMMENT_COLUMNS = (Comment.id, Comment.manual_comment)


@dataclass(frozen=True)
class SubmissionRecord:
    """The rows of one student's submission."""

    id: str
    timestamp: datetime | None
    extension: timedelta | None
    notebooks: dict[str, NotebookRow] = field(default_factory=dict)
    marks: dict[CellKey, GradeRow] = field(default_factory=dict)
    comments: dict[CellKey, CommentRow] = field(default_factory=dict)


def read_submissions(gradebook: Gradebook, lab_name: str) -> dict[str, SubmissionRecord]:
    """Return the rows of each student's submission, in three queries."""
    notebook_query = select(
        SubmittedAssignment.student_id,
        Notebook.name,
        SubmittedNotebook.id,
        SubmittedNotebook.late_submission_penalty,
        SubmittedAssignment.id,
        SubmittedAssignment.timestamp,
        SubmittedAssignment.extension,
    ).select_from(SubmittedNotebook)
    notebook_rows = gradebook.db.execute(_filter_by_lab(notebook_query, lab_name))
    submissions: dict[str, SubmissionRecord] = {}
    for student, notebook_name, row_id, penalty, *submission_values in notebook_rows:
        submission = submissions.setdefault(student, SubmissionRecord(*submission_values))
        submission.notebooks[notebook_name] = NotebookRow(row_id, penalty)

    grade_query = _filter_by_lab(_select_by_cell(Grade, GRADE_COLUMNS), lab_name)
    for student, notebook_name, grade_id, *values in gradebook.db.execute(grade_query):
        submissions[student].marks[notebook_name, grade_id] = GradeRow(*values)

    comment_query = _filter_by_lab(_select_by_cell(Comment, COMMENT_COLUMNS), lab_name)
    for student, notebook_name, grade_id, *values in gradebook.db.execute(comment_query):
        submissions[student].comments[notebook_name, grade_id] = CommentRow(*values)
    return submissions


def _filter_by_lab(query: Select, lab_name: str) -> Select:
    return (
        query.join(Notebook, SubmittedNotebook.notebook_id == Notebook.id)
        .join(SubmittedAssignment, SubmittedNotebook.assignment_id == SubmittedAssignment.id)
        .join(Assignment, SubmittedAssignment.assignment_id == Assignment.id)
        .where(Assignment.name == lab_name, Notebook.assignment_id == Assignment.id)
    )


def _select_by_cell(model: type[Grade | Comment], columns: tuple[Any, ...]) -> Select:
    return (
        select(SubmittedAssignment.student_id, Notebook.name, BaseCell.name, *columns)
        .select_from(model)
        .join(BaseCell, model.cell_id == BaseCell.id)
        .join(SubmittedNotebook, model.notebook_id == SubmittedNotebook.id)
        .where(BaseCell.notebook_id == SubmittedNotebook.notebook_id)
    )


def read_nbgrader_timestamp(directory: Path) -> datetime | None:
    """Return `directory`/timestamp.txt as nbgrader reads it, which may drop an offset."""
    try:
        text = (directory / TIMESTAMP_FILENAME).read_text("utf-8")
        with warnings.catch_warnings(action="ignore"):  # dateutil warns of a zone that it drops.
            return parse_utc(text.strip())
    except FileNotFoundError, ValueError, OverflowError:
        return None


def update_rows(
    gradebook: Gradebook, model: Any, values_by_row_id: Mapping[str, dict[str, Any]]
) -> None:
    """Update rows of `model` in one statement. Every row's values must name the same columns."""
    if values_by_row_id:
        table = model.__table__
        rows = [{"row_id": row_id, **values} for row_id, values in values_by_row_id.items()]
        gradebook.db.execute(table.update().where(table.c.id == bindparam("row_id")), rows)


def set_manual_scores(gradebook: Gradebook, scores: Mapping[str, ManualScore]) -> None:
    """Set the manual score of each Grade, by its row's id, as Formgrader does."""
    values = {
        row_id: {"manual_score": score.points, "needs_manual_grade": score.needs_marking}
        for row_id, score in scores.items()
    }
    update_rows(gradebook, Grade, values)


def set_comments(gradebook: Gradebook, comments: Mapping[str, str | None]) -> None:
    """Set the manual comment of each Comment, by its row's id. Empty text removes it."""
    values = {row_id: {"manual_comment": text or None} for row_id, text in comments.items()}
    update_rows(gradebook, Comment, values)
