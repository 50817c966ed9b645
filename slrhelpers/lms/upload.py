"""The sheet that goes back to the LMS. It holds only the cells that should change.

An importer applies every cell that it receives, including empty ones, so a full copy of the
gradebook would undo whatever was entered after that was exported.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from pathlib import Path

from slrhelpers.course.lab import Lab
from slrhelpers.errors import UserError
from slrhelpers.gradebook.student_grade import StudentGrade
from slrhelpers.lms.adapters.base import CellEdits, GradebookIndex, ScoreColumn
from slrhelpers.lms.matching import StudentRows, find_score_column
from slrhelpers.lms.withholding import WithholdingPolicy
from slrhelpers.sheets import parse_number, serialize_edited_extract

SCORE_DECIMALS = 2  # the precision that the LMSs' gradebooks show

UNMATCHED_HEADING = "Not matched to a row, so enter these by hand"
WITHHELD_HEADING = "Left out, since the score is in doubt"
DRAFT_HEADING = "No score, since the work is an unsubmitted draft and was not collected"
LOCKED_HEADING = "Left out, since the LMS has locked the grade"
KEPT_HEADING = "Kept as the sheet had them (--overwrite replaces numbers)"
CAPPED_HEADING = "Entered as the maximum, since the LMS would skip a higher score"
GROUP_HEADING = "Adjusted, but the work seems to be a group's, so check the teammates' grades"
EXCUSED_HEADING = "Excused, which a sheet can't say, so do it by hand"

type Score = float | str  # a string is the LMS's value for "excused"


@dataclass
class Upload:
    gradebook: GradebookIndex
    column: ScoreColumn
    scale_factor: float
    overwrite: bool  # whether to replace a different number that the column already has
    changes: dict[int, Score] = field(default_factory=dict)  # by row
    unchanged_count: int = 0  # rows that already have their score
    withheld_students: set[str] = field(default_factory=set)
    lines_by_heading: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add_grade(self, grade: StudentGrade, rows: StudentRows, policy: WithholdingPolicy) -> None:
        """Enter `grade` in its rows if it is final, or list why it can't be entered."""
        score = self._get_score(grade)
        if score is None and grade.status == "excused":
            self.lines_by_heading[EXCUSED_HEADING].append(grade.student)
            return
        if grade.student in rows.failure_reasons:
            reason = rows.failure_reasons[grade.student]
            if doubt := policy.find_reason(grade, None):
                self.withheld_students.add(grade.student)
                reason += f"; {doubt}"
            self._list_student(UNMATCHED_HEADING, grade.student, score, reason)
        if score is None:
            return
        if grade.student in rows.group_representatives and grade.adjustments:
            effect = "they get no score" if grade.status == "excused" else "they get this score too"
            self._list_student(GROUP_HEADING, grade.student, score, effect)
        for row in rows.upload_rows.get(grade.student, []):
            label = grade.student
            if grade.student in rows.team_rows:
                label += f" ({self.gradebook.get_name(row)})"
            if doubt := policy.find_reason(grade, row):
                self.withheld_students.add(grade.student)
                self._list_student(WITHHELD_HEADING, label, score, doubt)
            else:
                self._enter_score(row, label, score)

    def _list_student(self, heading: str, label: str, score: Score | None, reason: str) -> None:
        self.lines_by_heading[heading].append(f"{label} ({_format_score(score)}): {reason}")

    def _get_score(self, grade: StudentGrade) -> Score | None:
        if grade.status == "excused":
            return self.gradebook.adapter.excused_value
        if grade.status == "graded" and grade.score is not None:
            return round(grade.score * self.scale_factor, SCORE_DECIMALS)
        return None

    def _enter_score(self, row: int, label: str, score: Score) -> None:
        """Add `score` to `changes`, unless the cell has a word, or another number to keep."""
        adapter, maximum = self.gradebook.adapter, self.column.maximum
        if adapter.skips_scores_above_maximum and maximum and float(score) > maximum:
            self.lines_by_heading[CAPPED_HEADING].append(f"{label} scored {_format_score(score)}")
            score = maximum
        cell = self.gradebook.sheet.get_cell(row, self.column.index)
        if score in (parse_number(cell), cell.upper()):
            self.unchanged_count += 1
            return
        old_text = cell
        if adapter.placeholder_pattern and (match := adapter.placeholder_pattern.fullmatch(cell)):
            old_text = match[1] or ""
        old_score = parse_number(old_text)
        is_replaceable = old_score == score or (self.overwrite and old_score is not None)
        status = self.gradebook.statuses.get(row)
        if status and status.is_locked:
            self._list_student(LOCKED_HEADING, label, score, "unlock it, and export again")
        elif not old_text or is_replaceable:
            self.changes[row] = score
        else:
            verb = "is" if isinstance(score, str) else "scored"
            line = f"{label} has {cell}, and {verb} {_format_score(score)}"
            self.lines_by_heading[KEPT_HEADING].append(line)

    def make_empty_upload_error(self, grades: Sequence[StudentGrade]) -> UserError:
        """Return an error that says why `changes` is empty."""
        lines = ["The upload would have no scores, so nothing was written."]
        for heading, items in self.lines_by_heading.items():
            lines += [f"{heading}:", *(f"  {item}" for item in items)]
        if self.unchanged_count:
            lines.append(f"Already in '{self.column.title}': {self.unchanged_count}.")
        if unmarked_count := sum(grade.status == "needs marking" for grade in grades):
            lines.append(f"Students with answers still to mark: {unmarked_count}. Run `slr mark`.")
        if ungraded_count := sum(grade.ungraded for grade in grades):
            lines.append(f"Students with work still to grade: {ungraded_count}. Run `slr grade`.")
        return UserError("\n".join(lines))

    def serialize(self, path: Path, timezone: tzinfo | None) -> tuple[bytes, list[str]]:
        """Return the contents for the file `path`, and the adapter's notes about uploading it."""
        adapter, sheet = self.gradebook.adapter, self.gradebook.sheet
        columns = self.gradebook.columns
        column_indexes = sorted({*columns.required_columns, self.column.index})
        header_rows = [
            row
            for row in range(columns.header_row, columns.first_student_row)
            if sheet.get_cell(row, column_indexes[0])
        ]
        if sheet.text_format:
            sheet = replace(sheet, text_format=adapter.get_upload_format(sheet.text_format))
        scores: CellEdits = {(row, self.column.index): item for row, item in self.changes.items()}
        edits, notes = adapter.adapt_upload_cells(self.gradebook, scores, timezone)
        row_indexes = header_rows + sorted(self.changes)
        content = serialize_edited_extract(
            path, sheet, row_indexes, column_indexes, edits, adapter.decimal_mark
        )
        return content, notes


def _format_score(score: Score | None) -> str:
    if score is None:
        return "no score yet"
    return "excused" if isinstance(score, str) else f"{score:g}"


def select_column(gradebook: GradebookIndex, lab: Lab, title: str | None) -> ScoreColumn:
    """Return the column called `title` or, if that is None, the one for `lab`."""
    if gradebook.adapter.has_lab_scoped_keys and not title:  # the sheet is for one assignment
        return gradebook.columns.score_columns[0]
    return find_score_column(gradebook, lab.name, title)


def compute_scale_factor(
    lab: Lab, max_score: float, column: ScoreColumn, scale: bool | None
) -> float:
    """Return the factor that converts scores out of `max_score` for `column`.

    `max_score` excludes dropped questions. If it differs from the column's maximum, `scale` must
    be True or False.
    """
    if scale is False or column.maximum == round(max_score, SCORE_DECIMALS):
        return 1
    if not column.maximum or not max_score:
        if scale:
            raise UserError(f"'{column.title}' gives no maximum to scale to. Use --no-scale.")
        return 1
    if scale:
        return column.maximum / max_score
    if max_score != lab.max_score:
        raise UserError(
            f"With its dropped questions, {lab.name} is out of {max_score:g} instead of "
            f"{lab.max_score:g}, but '{column.title}' is out of {column.maximum:g}. Set the "
            f"assignment's points to {max_score:g} in the LMS and download the sheet again, or "
            f"add --scale to convert the scores to {column.maximum:g}."
        )
    raise UserError(
        f"{lab.name} is out of {max_score:g}, but '{column.title}' is out of "
        f"{column.maximum:g}. Add --scale to convert the scores, or --no-scale to enter them "
        "as they are."
    )
