"""The arguments and formatting helpers that several commands share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slrhelpers.cli.output import console, print_table
lazy from slrhelpers.course.course import Course
lazy from slrhelpers.course.lab import Lab, load_lab
lazy from slrhelpers.gradebook.migrations import migrate_config
lazy from slrhelpers.gradebook.overwrite_guard import back_up_foreign_files
lazy from slrhelpers.gradebook.student_grade import StudentGrade

MAX_NOTE_REPETITIONS = 5

LabName = Annotated[str, Argument(metavar="LAB", help="The lab's name, such as ae-14.")]
OutputPath = Annotated[
    Path | None,
    Option("--output", "-o", dir_okay=False, help="The file to write. By default, in marking/."),
]


def open_course() -> Course:
    """Open the course in the working directory, and upgrade its configuration if it is old."""
    course = Course.open()
    migrate_config(course)
    return course


def open_lab(name: str) -> tuple[Course, Lab]:
    """Open the course in the working directory, and load its lab called `name`."""
    course = open_course()
    return course, load_lab(course, name)


@contextmanager
def guard_output_files(
    course: Course, suffixes_by_path: Mapping[Path | None, tuple[str, ...]]
) -> Iterator[None]:
    """Back up each output file that `slr` did not write, and print where the backup is."""
    with back_up_foreign_files(course, suffixes_by_path) as backup_by_path:
        yield
    for path, backup_path in backup_by_path.items():
        backup_name = format_relative_path(backup_path)
        console.print(f"The {path.name} that was there is kept as {backup_name}.")


def pluralize(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def format_relative_path(path: Path, quoted: bool = False) -> str:
    """Format `path` relative to the working directory, if it is below it.

    With `quoted`, a path that contains a space is put in quotes, for use in a command.
    """
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return f'"{path}"' if quoted and " " in str(path) else str(path)


def print_list(heading: str, lines: Iterable[str]) -> None:
    """Print `lines`, indented under `heading`. Print nothing if there are no lines."""
    if indented_lines := [f"  {line}" for line in lines]:
        console.print("\n".join([f"{heading}:", *indented_lines]))


def print_student_grades(
    lab: Lab,
    grades: Sequence[StudentGrade],
    get_extra_notes: Callable[[StudentGrade], list[str]] = lambda grade: [],
) -> None:
    """Print a row for each of `grades`. `get_extra_notes` adds to a row's Notes column."""
    shared_notes = _find_shared_notes(grades)
    rows = []
    max_score = lab.max_score
    for grade in grades:
        if grade.marks:
            max_score = grade.max_score  # it leaves out dropped questions
        own_notes = [note for note in grade.notes if note not in shared_notes]
        notes = [grade.error_message, *own_notes, *grade.rubric_notes, *get_extra_notes(grade)]
        notes_text = " ".join(filter(None, notes))
        rows.append([grade.student, grade.score, grade.display_status, notes_text])
    print_table(["Student", f"Score / {max_score:g}", "Status", "Notes"], rows)
    print_list("For every score above", shared_notes)


def _find_shared_notes(grades: Sequence[StudentGrade]) -> list[str]:
    """Return the notes that every scored row has, if repeating them would hide the other notes."""
    note_lists = [grade.notes for grade in grades if grade.marks and not grade.make_up]
    if len(note_lists) <= MAX_NOTE_REPETITIONS:
        return []
    return [note for note in note_lists[0] if all(note in notes for notes in note_lists)]
