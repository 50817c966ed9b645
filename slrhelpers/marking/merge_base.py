"""What each source of marks held when it was last read, to tell a correction from a conflict.

The records are in the gradebook, so a backup keeps them consistent with the marks:

- `EDITION` maps each sheet's path to its digests, keyed by "ITEM_ID FIELD".
- `EDITION/MARKER_ID` holds the `counter` and the `digests` of that marker's latest save.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab
from slrhelpers.gradebook import format_1
from slrhelpers.gradebook.manual_marks import load_merge_bases
from slrhelpers.marking.row_keys import hash_cell
from slrhelpers.marking.sheet_reader import SheetRow

Field = Literal["points", "comment"]


class MergeBase:
    def __init__(self, course: Course, lab: Lab) -> None:
        self._course_directory = course.root
        self._records = load_merge_bases(course, lab)
        self._format_1_digests = format_1.read_merge_base(course, lab)
        self._digests_by_sheet: dict[tuple[str, Path], dict[str, str]] = {}
        self.changed_records: dict[str, Any] = {}

    def get_digest(self, row: SheetRow, item_id: str, field: Field) -> str:
        """Return the digest of `field` when `row` was last read, or else when it was written."""
        if digest := self._get_digests(row).get(f"{item_id} {field}"):
            return digest
        if self._format_1_digests:
            format_1_key = hash_cell(f"{row.path} {row.key.edition} {item_id} {field}")
            if digest := self._format_1_digests.get(format_1_key):
                return digest
        return row.key.mark_digest if field == "points" else row.key.comment_digest

    def set_digest(self, row: SheetRow, item_id: str, field: Field, digest: str) -> None:
        self._get_digests(row)[f"{item_id} {field}"] = digest

    def was_read(self, row: SheetRow) -> bool:
        """Return whether the file of `row`, or a later save by its marker, has been read."""
        if row.save:
            return row.save.counter <= self._open_record(row).get("counter", 0)
        return any(Path(name).stem == row.path.stem for name in self._open_record(row))

    def drop_superseded_saves(self, rows: Sequence[SheetRow]) -> list[SheetRow]:
        """Record each marker's highest counter, and return `rows` without the earlier saves."""
        for row in rows:
            if row.save:
                record = self._open_record(row)
                record["counter"] = max(record.get("counter", 0), row.save.counter)
        return [
            row
            for row in rows
            if row.save is None or row.save.counter == self._open_record(row)["counter"]
        ]

    def _open_record(self, row: SheetRow) -> dict[str, Any]:
        name = f"{row.key.edition}/{row.save.marker_id}" if row.save else row.key.edition
        return self.changed_records.setdefault(name, self._records.get(name, {}))

    def _get_digests(self, row: SheetRow) -> dict[str, str]:
        record = self._open_record(row)
        if row.save:
            return record.setdefault("digests", {})
        sheet_key = (row.key.edition, row.path)
        if sheet_key not in self._digests_by_sheet:
            digests: dict[str, str] = {}
            for name in list(record):
                if _is_same_sheet(self._course_directory / name, row.path):
                    digests |= record.pop(name)
            record[self._format_path(row.path)] = self._digests_by_sheet[sheet_key] = digests
        return self._digests_by_sheet[sheet_key]

    def _format_path(self, path: Path) -> str:
        """Make a path inside the course relative, so that the course can be moved."""
        if path.is_relative_to(self._course_directory):
            return str(path.relative_to(self._course_directory))
        return str(path)


def _is_same_sheet(earlier_path: Path, path: Path) -> bool:
    """Return whether the sheet was moved or converted. Any other may be another marker's copy."""
    return not earlier_path.exists() or earlier_path.with_suffix("") == path.with_suffix("")
