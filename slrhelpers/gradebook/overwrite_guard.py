"""Backs up a file before an export replaces it, unless `slr` wrote it and it is unchanged."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from slrhelpers.course.course import Course
from slrhelpers.errors import UserError
from slrhelpers.gradebook.database import edit_gradebook, open_gradebook, read_records, write_record

TABLE_SUFFIXES = (".csv", ".xlsx", ".tsv", ".txt")
ZIP_SUFFIXES = (".zip",)
HTML_SUFFIXES = (".html", ".htm")


@contextmanager
def back_up_foreign_files(
    course: Course, suffixes_by_path: Mapping[Path | None, tuple[str, ...]]
) -> Iterator[dict[Path, Path]]:
    """Guard a block that writes the given paths, and yield the backups by original path.

    An existing file that `slr` did not write is rejected unless it has one of its suffixes. A
    backup is removed again if the block leaves the original unchanged.
    """
    signatures = {path: _get_signature(path) for path in suffixes_by_path if path}
    with open_gradebook(course) as gradebook:
        known_signatures = read_records(gradebook, "", "output")
    foreign_paths = [
        path
        for path, signature in signatures.items()
        if signature and signature not in known_signatures
    ]
    for path in foreign_paths:
        if path.suffix.lower() not in suffixes_by_path[path]:
            raise UserError(
                f"{path.name} exists and is another kind of file, so nothing was written. "
                f"Give a name that ends in {suffixes_by_path[path][0]}."
            )
    backups = {path: Path(shutil.copy2(path, _choose_backup_path(path))) for path in foreign_paths}
    try:
        yield backups
    finally:
        replaced = {path: old for path, old in signatures.items() if _get_signature(path) != old}
        for path in backups.keys() - replaced.keys():
            backups.pop(path).unlink()
        if replaced:
            _record_signatures(course, replaced)


def _record_signatures(course: Course, old_signatures: Mapping[Path, str]) -> None:
    # In a read-only or locked course, the only cost is a needless backup at the next export.
    with suppress(UserError), edit_gradebook(course) as gradebook:
        for path, old_signature in old_signatures.items():
            write_record(gradebook, "", "output", old_signature, None)
            write_record(gradebook, "", "output", _get_signature(path), path.name)


def _get_signature(path: Path) -> str:
    """Return the file's size and modification time, or "" if there is no such file."""
    return f"{path.stat().st_size} {path.stat().st_mtime_ns}" if path.is_file() else ""


def _choose_backup_path(path: Path) -> Path:
    candidates = (path.with_name(f"kept-{number}-{path.name}") for number in count(1))
    return next(candidate for candidate in candidates if not candidate.exists())
