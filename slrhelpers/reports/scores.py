"""Tables of scores: one lab's by question, and the whole course's by lab."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from slrhelpers.course.course import Course
from slrhelpers.course.files import write_atomically
from slrhelpers.course.lab import Lab, load_lab
from slrhelpers.errors import UserError
from slrhelpers.gradebook.grades import compute_student_grades
from slrhelpers.gradebook.lab_gradebook import (
    apply_make_ups,
    index_grades_by_person,
    load_lab_records,
    load_make_up_labs,
)
from slrhelpers.gradebook.student_grade import StudentGrade, compute_total
from slrhelpers.reports.status import list_assigned_labs
from slrhelpers.sheets import CellValue, Column, serialize_new_sheet

STUDENT_COLUMN_WIDTH = 28
NOTES_COLUMN_WIDTH = 60


def write_scores(lab: Lab, grades: Sequence[StudentGrade], path: Path) -> None:
    """Write a row for each of `grades`. A cell is empty if there is no score that counts."""
    columns = [question.column for question in lab.questions]
    rows: list[list[CellValue]] = []
    for grade in grades:
        marks = {} if grade.make_up else grade.marks
        question_scores = [marks[column].score if marks else None for column in columns]
        summary: list[CellValue] = [
            grade.student,
            grade.display_status,
            grade.score,
            grade.max_score,
        ]
        rows.append([*summary, *question_scores, " ".join(grade.notes)])
    _write_table(path, ["status", "score", "max_score", *columns], rows)


def write_course_scores(course: Course, path: Path) -> int:
    """Write a column for each assigned lab and a total. Return the number of students.

    A make-up lab has no column, since its scores are in its original's.
    """
    original_names = load_make_up_labs(course)
    counted_names = {original_names.get(name, name) for name in list_assigned_labs(course)}
    grades_by_lab: dict[str, dict[str, StudentGrade]] = {}
    max_scores = {}
    for name in sorted(counted_names):
        records = load_lab_records(course, load_lab(course, name))
        grades = apply_make_ups(course, records, compute_student_grades(records))
        grades_by_lab[name] = index_grades_by_person(course, records.lab, grades)
        max_scores[name] = records.max_score
    all_grades = [grade for grades in grades_by_lab.values() for grade in grades.values()]
    if all(grade.score is None for grade in all_grades):
        raise UserError("No lab has a score yet. `slr status` says what to run.")

    rows = []
    for student in sorted(set().union(*grades_by_lab.values())):
        student_grades = {
            name: lab_grades.get(student)
            or StudentGrade(student, "missing", max_score=max_scores[name])
            for name, lab_grades in grades_by_lab.items()
        }
        rows.append(_build_course_row(student, student_grades))
    _write_table(path, [*grades_by_lab, "total", "max_total"], rows)
    return len(rows)


def _build_course_row(student: str, grades_by_lab: Mapping[str, StudentGrade]) -> list[CellValue]:
    """A missing lab adds nothing to the total, and an excused lab is left out of its maximum."""
    cells: list[CellValue] = []
    notes = []
    for lab_name, grade in grades_by_lab.items():
        lab_notes = grade.notes
        if grade.status == "graded":
            cells.append(grade.score)
        elif grade.status == "excused":
            cells.append("excused")
        else:
            cells.append(None)
            lab_notes = [f"{grade.display_status.capitalize()}.", *lab_notes]
        if lab_notes:
            notes.append(f"{lab_name}: {' '.join(lab_notes)}")
    grades = grades_by_lab.values()
    is_final = not any(grade.status in ("needs marking", "error") for grade in grades)
    total = compute_total((grade.score or 0 for grade in grades), penalty=0) if is_final else None
    max_total = sum(grade.max_score for grade in grades if grade.status != "excused")
    return [student, *cells, total, max_total, " ".join(notes)]


def _write_table(path: Path, headings: list[str], rows: list[list[CellValue]]) -> None:
    """Each row has a student id, a cell for each of `headings`, and notes, which may be empty."""
    columns = [Column("student_id", width=STUDENT_COLUMN_WIDTH), *map(Column, headings)]
    if any(row[-1] for row in rows):
        columns.append(Column("notes", width=NOTES_COLUMN_WIDTH))
    write_atomically(
        path, serialize_new_sheet(path, columns, [row[: len(columns)] for row in rows])
    )
