"""Enters the marks of returned sheets, without undoing a mark that was made elsewhere.

This is a three-way merge of each row, the same row as it was last read, and the gradebook. An
answer's mark and its comment are merged as two fields, which are compared by their digests.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab
from slrhelpers.course.rubrics import Rubric, append_missed_block, split_missed_block
from slrhelpers.gradebook.lab_gradebook import require_scores
from slrhelpers.gradebook.manual_marks import ManualMark, enter_marks
from slrhelpers.gradebook.student_grade import StudentGrade
from slrhelpers.gradebook.sync import sync_student_grades
from slrhelpers.marking.items import GradingItem, iterate_grading_items
from slrhelpers.marking.marks import Mark
from slrhelpers.marking.merge_base import Field, MergeBase
from slrhelpers.marking.row_keys import DIGEST_LENGTH, format_points, hash_cell
from slrhelpers.marking.sheet_reader import SheetRow, read_sheet_rows
from slrhelpers.marking.validation import is_row_current, parse_marks
from slrhelpers.reports.feedback import write_feedback_pages
from slrhelpers.sheets import parse_number

FIELDS: tuple[Field, ...] = ("points", "comment")
Digests = dict[Field, str]


@dataclass
class MergeReport:
    grades: Sequence[StudentGrade] = ()
    mark_count: int = 0
    replaced_count: int = 0  # How many of those marks changed an earlier one.
    comment_count: int = 0
    superseded_paths: list[Path] = field(default_factory=list)
    # By a row's location, how many of its answers were skipped because each of these has changed.
    changed_work: Counter[str] = field(default_factory=Counter)
    changed_rubric: Counter[str] = field(default_factory=Counter)
    conflicts: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Edit:
    """A new value, in one row, for the mark or the comment of one student's answer."""

    row: SheetRow
    item_id: str  # As the row's key gives it.
    item: GradingItem
    field: Field
    value: Mark | str
    digest: str
    is_gradebook_unchanged: bool  # Since the row was written or last read.

    @property
    def current_value(self) -> Mark | str:
        return self.item.mark if self.field == "points" else self.item.comment


def read_marks(
    course: Course, lab: Lab, paths: Sequence[Path], overwrite: bool = False
) -> MergeReport:
    """Enter the marks and comments in `paths`. With `overwrite`, they replace any made since."""
    all_rows = [row for path in paths for row in read_sheet_rows(path, lab)]
    report = MergeReport()
    with course.lock():
        grades = require_scores(lab, sync_student_grades(course, lab))
        items_by_id = _index_items(lab, grades)
        merge_base = MergeBase(course, lab)
        rows = merge_base.drop_superseded_saves(all_rows)
        report.superseded_paths = sorted({r.path for r in all_rows} - {r.path for r in rows})

        merger = _Merger(items_by_id, merge_base, overwrite, report)
        for row, mark in zip(rows, parse_marks(rows, items_by_id), strict=True):
            merger.add_row(row, mark)
        manual_marks = list(merger.resolve_edits())
        report.grades = enter_marks(course, lab, manual_marks, merge_base.changed_records)
        write_feedback_pages(course, lab, report.grades)
    return report


def _index_items(lab: Lab, grades: Sequence[StudentGrade]) -> dict[str, GradingItem]:
    items_by_id = {}
    for item in iterate_grading_items(lab, grades):
        format_1_id = item.grade.grade_row_id[:DIGEST_LENGTH]
        items_by_id[item.id] = items_by_id[format_1_id] = item
    return items_by_id


class _Merger:
    def __init__(
        self,
        items_by_id: Mapping[str, GradingItem],
        merge_base: MergeBase,
        overwrite: bool,
        report: MergeReport,
    ) -> None:
        self._items_by_id = items_by_id
        self._merge_base = merge_base
        self._overwrite = overwrite
        self._report = report
        self._edits_by_item_id: dict[str, list[_Edit]] = defaultdict(list)

    def add_row(self, row: SheetRow, row_mark: Mark) -> None:
        """Collect an edit for each field of `row` that differs from its merge base."""
        comment, _ = split_missed_block(row.comment or "")
        digests = _hash_row(row, row_mark, comment)
        for item_id in row.key.item_ids:
            item = self._items_by_id.get(item_id)
            mark = item.convert_to_current_rubric(row_mark) if item else None
            base = {name: self._merge_base.get_digest(row, item_id, name) for name in FIELDS}
            if mark and mark.missed_lines and base == _hash_as_format_2(mark, comment):
                base |= digests  # Format 2 has already entered exactly this.
            edited_fields = [
                name for name in digests if self._is_edited(row, name, digests[name], base[name])
            ]
            if not edited_fields:
                continue
            if item is None or not is_row_current(row, item):
                self._report.changed_work[row.location] += 1
            elif mark is None:
                self._report.changed_rubric[row.location] += 1
            else:
                unchanged_fields = _find_unchanged_fields(item, base, row_mark.rubric)
                self._edits_by_item_id[item.id] += [
                    _Edit(
                        row=row,
                        item_id=item_id,
                        item=item,
                        field=name,
                        value=mark if name == "points" else comment,
                        digest=digests[name],
                        is_gradebook_unchanged=name in unchanged_fields,
                    )
                    for name in edited_fields
                ]

    def _is_edited(self, row: SheetRow, name: Field, digest: str, base_digest: str) -> bool:
        written_digest = row.key.mark_digest if name == "points" else row.key.comment_digest
        was_entered = base_digest != written_digest
        return digest != base_digest or (self._overwrite and was_entered)

    def resolve_edits(self) -> Iterator[ManualMark]:
        """Yield what to write for each answer, and report the conflicts."""
        for edits in self._edits_by_item_id.values():
            item = edits[0].item
            mark_edits = [edit for edit in edits if edit.field == "points"]
            comment_edits = [edit for edit in edits if edit.field == "comment"]
            is_mark_accepted = self._check_conflicts(mark_edits)
            is_comment_accepted = self._check_conflicts(comment_edits)
            if not is_mark_accepted:  # A comment explains its mark, so it is held back too.
                continue
            mark = self._accept_edits(mark_edits)
            comment = self._accept_edits(comment_edits) if is_comment_accepted else None
            if isinstance(mark, Mark):
                self._report.mark_count += 1
                self._report.replaced_count += item.mark.points is not None
                yield ManualMark(
                    item.student,
                    item.question,
                    points=mark.typed_points,
                    missed_lines=mark.missed_lines,
                    is_retracted=mark.points is None,
                )
            if isinstance(comment, str):
                self._report.comment_count += 1
                yield ManualMark(item.student, item.question, comment=comment)

    def _check_conflicts(self, edits: Sequence[_Edit]) -> bool:
        """Report any conflict among `edits` of one field, and return whether there is none."""
        message = _describe_conflict(edits, self._overwrite) if edits else None
        if message and message not in self._report.conflicts:
            self._report.conflicts.append(message)
        return message is None

    def _accept_edits(self, edits: Sequence[_Edit]) -> Mark | str | None:
        """Advance the merge base, and return the value of `edits` if the gradebook's differs."""
        for edit in edits:
            self._merge_base.set_digest(edit.row, edit.item_id, edit.field, edit.digest)
        if edits and _hash_value(edits[-1].value) != _hash_value(edits[-1].current_value):
            return edits[-1].value
        return None


def _hash_row(row: SheetRow, mark: Mark, comment: str) -> Digests:
    """Return the digest of each field that `row` gives a value for."""
    digests: Digests = {}
    # An empty mark in a sheet is a skipped row. In a page's save it may be a mark that was undone.
    if row.save or row.points or row.missed:
        is_as_written = (
            not row.save and not row.missed and parse_number(row.points) == row.key.points
        )
        digests["points"] = row.key.mark_digest if is_as_written else mark.digest
    # An empty comment removes one only if it is beside a mark.
    if row.comment or (digests and row.comment is not None):
        is_as_written = hash_cell(row.comment or "") == row.key.comment_digest
        digests["comment"] = row.key.comment_digest if is_as_written else hash_cell(comment)
    return digests


def _hash_as_format_2(mark: Mark, comment: str) -> Digests:
    """Return the digests that format 2 recorded, which kept the missed lines in the comment."""
    line_texts = [mark.rubric.lines[index].text for index in mark.missed_lines or ()]
    return {
        "points": hash_cell(format_points(mark.points)),
        "comment": hash_cell(append_missed_block(comment, line_texts)),
    }


def _find_unchanged_fields(item: GradingItem, base: Digests, row_rubric: Rubric) -> Sequence[Field]:
    """Return the fields in which the gradebook still has the merge base's value, or no value."""
    if base == _hash_as_format_2(item.mark, item.comment):
        return FIELDS
    mark = item.convert_mark_to(row_rubric)  # `base` has the wording of the row's rubric.
    current = {"points": mark.digest, "comment": hash_cell(item.comment)}
    return [name for name in FIELDS if current[name] in (base[name], hash_cell(""))]


def _describe_conflict(edits: Sequence[_Edit], overwrite: bool) -> str | None:
    edit = edits[0]
    claim = f"{edit.row.location} gives {_describe_value(edit.value)}"
    for other in edits[1:]:
        if not _are_consistent(edit.value, other.value):
            return f"{claim}, but {other.row.location} gives {_describe_value(other.value)}."
    if edit.field == "comment" and not edit.item.accepts_comment:
        return f"{edit.row.location}: nbgrader can't store a comment on this question. Delete it."
    is_unchanged = any(other.is_gradebook_unchanged for other in edits)
    if overwrite or is_unchanged or _are_consistent(edit.value, edit.current_value):
        return None
    return (
        f"{claim}, but Formgrader, `slr adjust` or another sheet has since given "
        f"{_describe_value(edit.current_value)}."
    )


def _hash_value(value: Mark | str) -> str:
    return value.digest if isinstance(value, Mark) else hash_cell(value)


def _are_consistent(first: Mark | str, second: Mark | str) -> bool:
    if isinstance(first, Mark) and isinstance(second, Mark):
        return first.is_consistent_with(second)
    return _hash_value(first) == _hash_value(second)


def _describe_value(value: Mark | str) -> str:
    return str(value) if isinstance(value, Mark) else f"the comment '{value[:60]}'"
