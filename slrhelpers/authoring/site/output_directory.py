"""Replacing an earlier site. Only the files in its manifest are overwritten or deleted."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from slrhelpers.authoring.publication import LESSONS_DIRECTORY
from slrhelpers.authoring.site.paths import get_lab_path
from slrhelpers.course.course import Course
from slrhelpers.course.files import is_ignored, list_files, write_atomically
from slrhelpers.errors import UserError

MANIFEST_FILENAME = "written-by-slr.txt"  # not hidden, so that it is copied with the site


def replace_site(directory: Path, files: Mapping[str, bytes]) -> None:
    """Write `files` below `directory`, and delete those that only the previous run wrote."""
    if directory.is_file():
        raise UserError(f"{directory} is a file. Name a directory with --output.")
    existing_files = list_files(directory, [".git"])
    previous_names = _read_manifest(directory)
    foreign_names = [
        name for name in existing_files if name not in previous_names and not is_ignored(name)
    ]
    conflicts = [name for name in foreign_names if name in files or not previous_names]
    if conflicts:
        raise UserError(
            f"{directory} holds {conflicts[0]}, which `slr site` did not write, so nothing was "
            "changed. Move that away, or name another directory with --output."
        )
    # The manifest is written first, so that it lists every file that a killed run leaves.
    _write_manifest(directory, [*previous_names, *files])
    for name in (previous_names & existing_files.keys()) - {*files, MANIFEST_FILENAME}:
        existing_files[name].unlink()
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):  # the directory is not empty
                (directory / parent).rmdir()
    for name, content in files.items():
        write_atomically(directory / name, content)
    _write_manifest(directory, files)


def find_published_labs(course: Course, directory: Path) -> list[str] | None:
    """Return the labs of the site in `directory`, or None if there is no site."""
    names = _read_manifest(directory)
    if not names:
        return None

    def is_published(lab: str) -> bool:
        notebooks = [path.stem for path in course.get_source_directory(lab).glob("*.ipynb")]
        documents = [lab if notebook == lab else f"{lab}-{notebook}" for notebook in notebooks]
        return any(get_lab_path(document) in names for document in documents)

    return list(filter(is_published, course.list_labs()))


def _read_manifest(directory: Path) -> set[str]:
    path = directory / MANIFEST_FILENAME
    return set(path.read_text("utf-8").splitlines()) if path.is_file() else set()


def _write_manifest(directory: Path, names: Iterable[str]) -> None:
    lines = [f"{name}\n" for name in sorted({*names, MANIFEST_FILENAME})]
    write_atomically(directory / MANIFEST_FILENAME, "".join(lines))


def validate_output_directory(course: Course, directory: Path) -> None:
    """Reject a directory whose files are given to students, since the site would include itself."""
    published_directories = (
        course.root / LESSONS_DIRECTORY,
        course.get_source_directory("."),
        course.get_release_directory("."),
    )
    for published in published_directories:
        if directory.resolve().is_relative_to(published.resolve()):
            raise UserError(
                f"The site can't go inside {published.name}/. Name another directory with --output."
            )
