"""Validating a lab, and writing the students' version of it."""

import json
import re
from collections.abc import Iterator

import nbformat

from slrhelpers.authoring.sample_validation import validate_unchanged_samples
from slrhelpers.authoring.stated_points import find_misstated_points
from slrhelpers.authoring.validation import validate_source
from slrhelpers.checks.answer_ranges import describe_answer_ranges
from slrhelpers.course.course import Course
from slrhelpers.course.files import is_notebook, list_files, replace_directory, write_atomically
from slrhelpers.course.lab import Lab
from slrhelpers.course.release_history import record_release_history
from slrhelpers.errors import UserError
from slrhelpers.execution.client import ExecutionConfig
from slrhelpers.gradebook.register import register_lab
from slrhelpers.gradebook.sync import sync_student_grades
from slrhelpers.grading.verification import verify_lab_scores

LINK_SYNTAX = re.compile(r"\]\(\S+\)|\[")


def release_lab(course: Course, lab: Lab, execution_config: ExecutionConfig) -> str:
    """Write the release directory of `lab`, and return a summary for the instructor.

    If the lab is invalid or a write fails, raise UserError and keep the earlier release.
    """
    errors = [*validate_source(course, lab), *validate_unchanged_samples(course, lab)]
    errors = errors or list(verify_lab_scores(lab, execution_config))
    if errors:
        error_list = "".join(f"\n  - {error}" for error in errors)
        raise UserError(f"{lab.name} was not released. Fix its source first:{error_list}")
    files = build_release_files(lab)
    try:
        _write_release(course, lab, files)
    except OSError as error:
        raise UserError(
            f"{lab.name} was not released, and any earlier release is unchanged: {error}. Check "
            "the free space and the permissions, and run the command again."
        ) from error
    sync_student_grades(course, lab)  # Formgrader then shows which work needs regrading
    summary = (
        f"Released {lab.name}: {len(lab.questions)} questions, {lab.max_score:g} points. "
        f"Students get {', '.join(sorted(files))}."
    )
    return "\n  ".join([summary, *_iter_notes(course, lab, files)])


def _write_release(course: Course, lab: Lab, files: dict[str, bytes]) -> None:
    release_directory = course.get_release_directory(lab.name)
    # The directory is swapped in last, so it changes only if every other write succeeds.
    with course.lock(), replace_directory(release_directory) as staging_directory:
        for filename, content in files.items():
            write_atomically(staging_directory / filename, content)
        record_release_history(course, lab)
        register_lab(course, lab)


def _iter_notes(course: Course, lab: Lab, files: dict[str, bytes]) -> Iterator[str]:
    for notebook in lab.notebooks:
        yield from describe_answer_ranges(notebook.plan, lab.directory)
    yield from find_misstated_points(lab)
    if lab.student_editable_files:
        yield (
            f"Students hand in their own {', '.join(sorted(lab.student_editable_files))}, so the "
            "solution was not required to pass the tests. Grade a completed copy to try them."
        )
    if _is_outdated_in_exchange(course, lab.name, files):
        yield (
            f"The exchange still holds the old {lab.name}. To replace it: "
            f"nbgrader release_assignment {lab.name} --force"
        )


def _is_outdated_in_exchange(course: Course, lab_name: str, files: dict[str, bytes]) -> bool:
    """Return whether the exchange has a copy of the lab, and it differs from `files`."""
    outbound_directory = course.exchange_directory / course.coursedir.course_id / "outbound"
    outbound_files = list_files(outbound_directory / lab_name)
    if not outbound_files:
        return False
    for filename, content in files.items():
        if filename not in outbound_files:
            return True
        outbound_content = outbound_files[filename].read_bytes()
        if is_notebook(filename):
            if _read_unlinked_sources(outbound_content) != _read_unlinked_sources(content):
                return True
        elif outbound_content != content:
            return True
    return False


def _read_unlinked_sources(notebook_json: bytes) -> list[str]:
    """Return the cells' sources without link syntax, which the exchange's copy rewrites."""
    cells = json.loads(notebook_json)["cells"]
    return [LINK_SYNTAX.sub("", "".join(cell["source"])) for cell in cells]


def build_release_files(lab: Lab) -> dict[str, bytes]:
    """Return the content of each file in the release of `lab`, by relative path."""
    files = {filename: path.read_bytes() for filename, path in lab.files.items()}
    for notebook in lab.notebooks:
        files[f"{notebook.name}.ipynb"] = f"{nbformat.writes(notebook.released)}\n".encode()
    return files


def is_release_current(course: Course, lab: Lab) -> bool:
    """Return whether the release directory matches the source, apart from line endings."""
    released_paths = course.list_files(course.get_release_directory(lab.name))
    expected_files = build_release_files(lab)
    return released_paths.keys() == expected_files.keys() and all(
        released_paths[filename].read_bytes().splitlines() == content.splitlines()
        for filename, content in expected_files.items()
    )
