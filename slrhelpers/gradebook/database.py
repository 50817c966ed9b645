"""Opens gradebook.db, and reads and writes the table of JSON records that we add to it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from nbgrader.api import Gradebook
from sqlalchemy import Column, Integer, MetaData, String, Table, Text, inspect, make_url, select
from sqlalchemy.exc import DBAPIError

from slrhelpers.course.course import Course, add_scripts_to_path
from slrhelpers.course.files import write_atomically
from slrhelpers.errors import UserError

FORMAT = 3
Kind = Literal[
    "result", "timestamp", "earlier marks", "rubric marks", "rubric",
    "adjustments", "class adjustments", "late", "time",
    "logins", "class", "team", "identity", "sheet", "output",
]  # fmt: skip
RECORDS = Table(
    "slr_records",
    MetaData(),
    Column("lab", String(128), primary_key=True),  # Empty in a record about the whole course.
    Column("kind", String(32), primary_key=True),
    Column("name", String(128), primary_key=True),  # Usually a student id.
    Column("format", Integer, nullable=False),
    Column("value", Text, nullable=False),  # JSON.
)


@contextmanager
def open_gradebook(course: Course) -> Iterator[Gradebook]:
    """Open nbgrader's gradebook. Changes that the caller does not commit are discarded.

    A missing database or table is created, under the course lock.
    """
    add_scripts_to_path()
    url, course_id = course.coursedir.db_url, course.coursedir.course_id or "default_course"
    try:
        if _is_database_file_missing(course):
            with course.lock():
                misplaced_path = _find_misplaced_database(course)
                if misplaced_path:
                    write_atomically(course.database_path, misplaced_path.read_bytes())
                Gradebook(url, course_id).close()
        with Gradebook(url, course_id) as gradebook:
            if not inspect(gradebook.engine).has_table(RECORDS.name):
                with course.lock():
                    RECORDS.create(gradebook.engine, checkfirst=True)
            yield gradebook
    except DBAPIError as error:
        raise UserError(
            f"The course's gradebook.db can't be used: {error.orig}. Check that its disk has free "
            "space and that you may write to it, then run the command again. If it is damaged, "
            "restore it from a backup, or move it away, grade again and read the marking sheets "
            "again."
        ) from error


@contextmanager
def edit_gradebook(course: Course) -> Iterator[Gradebook]:
    """Open the gradebook under the course lock, and commit unless the block raises."""
    with course.lock(), open_gradebook(course) as gradebook:
        yield gradebook
        gradebook.db.commit()


def has_database(course: Course) -> bool:
    """Return whether there is a database to open. One on a server is assumed to exist."""
    return not _is_database_file_missing(course) or _find_misplaced_database(course) is not None


def _is_database_file_missing(course: Course) -> bool:
    is_file_url = make_url(course.coursedir.db_url).database == str(course.database_path)
    return is_file_url and not course.database_path.exists()


def _find_misplaced_database(course: Course) -> Path | None:
    """Format 2 put the course's path in a URL unquoted, so SQLite got the part before a "?"."""
    truncated_path, separator, _ = str(course.root).partition("?")
    return Path(truncated_path) if separator and Path(truncated_path).is_file() else None


def read_records(gradebook: Gradebook, lab: str, kind: Kind, **where: str) -> dict[str, Any]:
    """Return the JSON values of the records of `kind`, by name. `where` filters on columns."""
    rows = gradebook.db.execute(select(RECORDS).filter_by(lab=lab, kind=kind, **where)).all()
    if any(row.format > FORMAT for row in rows):
        raise UserError("gradebook.db was written by a newer slrhelpers. Upgrade this one.")
    return {row.name: json.loads(row.value) for row in rows}


def read_records_by_lab(gradebook: Gradebook, kind: Kind) -> dict[str, Any]:
    """Return the JSON values of a `kind` that has one record for each lab."""
    labs = gradebook.db.scalars(select(RECORDS.c.lab).filter_by(kind=kind)).all()
    return {lab: read_records(gradebook, lab, kind)[""] for lab in labs}


def write_record(gradebook: Gradebook, lab: str, kind: Kind, name: str, value: object) -> None:
    """Store the JSON-serializable `value`, or remove the record if `value` is None."""
    key = {"lab": lab, "kind": kind, "name": name}
    gradebook.db.execute(RECORDS.delete().filter_by(**key))
    if value is not None:
        row = {**key, "format": FORMAT, "value": json.dumps(value)}
        gradebook.db.execute(RECORDS.insert(), row)
