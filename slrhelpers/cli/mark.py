"""The `slr mark` command."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from slrhelpers.cli.common import (
    LabName,
    OutputPath,
    format_relative_path,
    open_lab,
    pluralize,
    print_list,
)
from slrhelpers.cli.output import console
from slrhelpers.errors import UserError
lazy from slrhelpers.gradebook.student_grade import StudentGrade
lazy from slrhelpers.marking.merge import MergeReport, read_marks
lazy from slrhelpers.marking.sheet_writer import WriteReport, write_sheets


def run_mark(
    name: LabName,
    files: Annotated[
        list[Path] | None, Argument(help="Saves from the page, or filled-in sheets, to read back.")
    ] = None,
    split: Annotated[int, Option(min=1, help="Share the answers among this many markers.")] = 1,
    output: OutputPath = None,
    review: Annotated[
        bool, Option("--review", help="Write a page and a sheet even if every answer is marked.")
    ] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Let the files replace marks made elsewhere since.")
    ] = False,
) -> None:
    """Write a page and a sheet of the answers to mark, or read the marks back from FILES."""
    if files and (split > 1 or output or review):
        raise UserError(
            "--split, --output and --review are for writing sheets. To read, give only files."
        )
    course, lab = open_lab(name)
    if files:
        _print_merge_report(lab.name, read_marks(course, lab, files, overwrite))
    else:
        _print_write_report(lab.name, write_sheets(course, lab, output, split, review))


def _print_write_report(lab_name: str, report: WriteReport) -> None:
    for share in report.shares:
        console.print(
            f"Wrote {format_relative_path(share.page_path)} and "
            f"{format_relative_path(share.sheet_path)}, with "
            f"{pluralize(share.unmarked_row_count, 'row')} to mark."
        )
    _print_rubric_notes(report.grades)
    ungraded_count = sum(grade.ungraded for grade in report.grades)
    if ungraded_count:
        console.print(f"Left out until `slr grade`: {pluralize(ungraded_count, 'student')}.")
    if not report.shares:
        console.print("Nothing is left to mark. To look over or change marks, add --review.")
        console.print(f"Next: slr {'grade' if ungraded_count else 'export'} {lab_name}")
        return
    print_list(
        "These have marks that were never read back, so read them before you mark again",
        (
            f"slr mark {lab_name} {format_relative_path(path, quoted=True)}"
            for path in report.unread_paths
        ),
    )
    console.print(
        "Next: mark on the page in a browser and press S to save, or fill in the sheet. "
        f"Then give that file to slr mark {lab_name} FILE"
    )


def _print_merge_report(lab_name: str, report: MergeReport) -> None:
    marks = pluralize(report.mark_count, "mark")
    if report.replaced_count:
        marks += f" ({report.replaced_count} in place of an earlier one)"
    unmarked_count = sum(
        question_grade.needs_marking
        for grade in report.grades
        if not grade.partner_of
        for question_grade in grade.marks.values()
    )
    console.print(
        f"Entered {marks} and {pluralize(report.comment_count, 'comment')}. Feedback is up to "
        f"date. Still to mark: {pluralize(unmarked_count, 'answer')}."
    )
    _print_rubric_notes(report.grades)
    print_list(
        "Skipped, since the same marker has a later save",
        map(format_relative_path, report.superseded_paths),
    )
    _print_skipped_rows(
        f"Not entered, since the work has changed (run `slr grade {lab_name}`, then this again; "
        "what is left needs a new sheet)",
        report.changed_work,
    )
    _print_skipped_rows(
        "Not entered, since the rubric now has a line that the marker did not see (mark these "
        f"again after `slr mark {lab_name}`, or restore the rubric and run this again)",
        report.changed_rubric,
    )
    print_list(
        "Not entered, for a conflict (if this sheet is right, such as a corrected copy of one "
        "that was read before, add --overwrite)",
        report.conflicts,
    )
    if report.conflicts or report.changed_work or report.changed_rubric:
        raise Exit(1)
    ungraded_count = sum(grade.ungraded for grade in report.grades)
    if ungraded_count:
        console.print(f"Next: slr grade {lab_name}, for {pluralize(ungraded_count, 'student')}")
    elif not unmarked_count:
        console.print(f"Next: slr export {lab_name} --into SHEET")


def _print_skipped_rows(heading: str, answer_counts: Mapping[str, int]) -> None:
    lines = (f"{row}: {pluralize(count, 'answer')}" for row, count in answer_counts.items())
    print_list(heading, lines)


def _print_rubric_notes(grades: Sequence[StudentGrade]) -> None:
    students_by_note = defaultdict(list)
    for grade in grades:
        for note in grade.rubric_notes:
            students_by_note[note].append(grade.student)
    lines = (f"{', '.join(students)}: {note}" for note, students in students_by_note.items())
    print_list("Since the rubric changed", lines)
