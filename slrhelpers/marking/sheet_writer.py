"""Writes a lab's marking sheets and marking pages, which show no names."""

import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, pairwise
from pathlib import Path

from slrhelpers.course.course import Course
from slrhelpers.course.files import write_atomically
from slrhelpers.course.lab import Lab
from slrhelpers.errors import UserError
from slrhelpers.gradebook.lab_gradebook import require_scores
from slrhelpers.gradebook.student_grade import StudentGrade
from slrhelpers.gradebook.sync import sync_student_grades
from slrhelpers.marking import MARKING_DIRECTORY
from slrhelpers.marking.items import iterate_grading_items
from slrhelpers.marking.merge_base import MergeBase
from slrhelpers.marking.page import PAGE_SUFFIX, render_marking_page
from slrhelpers.marking.rows import COLUMNS, MarkingRow, build_marking_rows
from slrhelpers.marking.sheet_reader import read_sheet_rows
from slrhelpers.sheets import serialize_new_sheet


@dataclass(frozen=True)
class Share:
    """One marker's rows, as a sheet and as a page."""

    sheet_path: Path
    page_path: Path
    unmarked_row_count: int


@dataclass(frozen=True)
class WriteReport:
    grades: Sequence[StudentGrade]
    shares: list[Share] = field(default_factory=list)
    unread_paths: list[Path] = field(default_factory=list)  # Earlier sheets that hold marks.


def write_sheets(
    course: Course,
    lab: Lab,
    output_path: Path | None = None,
    share_count: int = 1,
    is_review: bool = False,
) -> WriteReport:
    """Write a sheet and a page for each of `share_count` markers. No file is replaced.

    If every answer is marked, nothing is written unless `is_review` is true.
    """
    grades = require_scores(lab, sync_student_grades(course, lab, rescore=True))
    items = [item for item in iterate_grading_items(lab, grades) if item.is_marked_by_staff]
    if not any(is_review or item.grade.needs_marking for item in items):
        return WriteReport(grades)
    rows = build_marking_rows(course, lab, items)
    unmarked_rows = [row for row in rows if row.item.grade.needs_marking]
    marked_rows = [row for row in rows if not row.item.grade.needs_marking]
    share_count = min(share_count, len(unmarked_rows) or 1)

    base_path = output_path or course.root / MARKING_DIRECTORY / f"{lab.name}.xlsx"
    if base_path.suffix.lower() == PAGE_SUFFIX:
        base_path = base_path.with_suffix(".xlsx")
    report = WriteReport(grades, unread_paths=_find_unread_sheets(course, lab, base_path))
    edition = secrets.token_hex(4)
    for sheet_path, page_path, unmarked_share, marked_share in zip(
        _find_unused_paths(base_path, share_count),
        _find_unused_paths(base_path.with_suffix(PAGE_SUFFIX), share_count),
        _split_rows(unmarked_rows, share_count),
        _split_rows(marked_rows, share_count),
        strict=True,
    ):
        share_rows = unmarked_share + marked_share
        table = [row.build_cells(lab, edition) for row in share_rows]
        write_atomically(sheet_path, serialize_new_sheet(sheet_path, COLUMNS, table))
        write_atomically(page_path, render_marking_page(lab, edition, page_path.stem, share_rows))
        report.shares.append(Share(sheet_path, page_path, len(unmarked_share)))
    return report


def _split_rows(rows: list[MarkingRow], share_count: int) -> list[list[MarkingRow]]:
    """Split `rows` into even, consecutive runs, so that each question has the fewest markers."""
    boundaries = [len(rows) * index // share_count for index in range(share_count + 1)]
    return [rows[start:end] for start, end in pairwise(boundaries)]


def _find_unused_paths(base_path: Path, share_count: int) -> list[Path]:
    """Return a path for each share, in the first round for which none of the paths exists."""
    part_suffixes = [f"-part-{index + 1}" for index in range(share_count)]
    if share_count == 1:
        part_suffixes = [""]
    round_suffixes = ("" if number == 1 else f"-round-{number}" for number in count(1))
    candidates = (
        [base_path.with_stem(base_path.stem + round_suffix + part) for part in part_suffixes]
        for round_suffix in round_suffixes
    )
    return next(paths for paths in candidates if not any(path.exists() for path in paths))


def _find_unread_sheets(course: Course, lab: Lab, base_path: Path) -> list[Path]:
    """Return the sheets and saves beside `base_path` that hold marks and were never read."""
    merge_base = MergeBase(course, lab)
    stem_pattern = re.compile(rf"{re.escape(base_path.stem)}(-round-\d+)?(-part-\d+)?(-save-.+)?")
    unread_paths = []
    for path in sorted(base_path.parent.glob("*")):
        if stem_pattern.fullmatch(path.stem):
            with suppress(UserError):  # The file is not one of this lab's sheets.
                rows = read_sheet_rows(path, lab)
                if any(row.is_filled and not merge_base.was_read(row) for row in rows):
                    unread_paths.append(path)
    return unread_paths
