"""`slr export`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slrhelpers.cli.collect import IncludeDrafts, TimezoneName, print_timezone
from slrhelpers.cli.common import (
    OutputPath,
    format_relative_path,
    guard_output_files,
    open_course,
    open_lab,
    pluralize,
    print_list,
)
from slrhelpers.cli.output import console
from slrhelpers.errors import UserError
lazy from slrhelpers.course.course import Course
lazy from slrhelpers.course.lab import Lab
lazy from slrhelpers.course.times import parse_timezone
lazy from slrhelpers.gradebook.overwrite_guard import TABLE_SUFFIXES, ZIP_SUFFIXES
lazy from slrhelpers.gradebook.student_grade import StudentGrade
lazy from slrhelpers.lms.export import ExportResult, UploadOptions, export_table, export_upload
lazy from slrhelpers.lms.roster_import import RosterImport
lazy from slrhelpers.lms.upload import Upload
lazy from slrhelpers.marking import MARKING_DIRECTORY
lazy from slrhelpers.reports.scores import write_course_scores


def run_export(
    lab_name: Annotated[
        str | None,
        Argument(metavar="[LAB]", help="The lab's name. Without it, every lab and a total."),
    ] = None,
    output_path: OutputPath = None,
    gradebook_path: Annotated[
        Path | None,
        Option("--into", metavar="SHEET", help="Make an upload from the LMS's own gradebook."),
    ] = None,
    column_title: Annotated[
        str | None, Option("--column", help="The column to fill, if it isn't named after the lab.")
    ] = None,
    scale: Annotated[
        bool | None,
        Option(
            "--scale/--no-scale",
            help="Whether to convert scores to the column's maximum, if that differs.",
        ),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace other scores that the column already has.")
    ] = False,
    feedback_path: Annotated[
        Path | None,
        Option(
            "--feedback",
            metavar="ZIP",
            dir_okay=False,
            help="Also bundle the feedback pages for the LMS.",
        ),
    ] = None,
    timezone_name: TimezoneName = None,
    include_drafts: IncludeDrafts = False,
) -> None:
    """Write the scores: as a table, or as an upload for the LMS."""
    timezone = parse_timezone(timezone_name) if timezone_name else None
    options = UploadOptions(column_title, scale, overwrite, timezone, include_drafts)
    if not gradebook_path and options != UploadOptions():
        raise UserError(
            "--column, --scale, --overwrite, --timezone and --include-drafts need the LMS's "
            "sheet: --into SHEET."
        )
    if lab_name is None:
        if gradebook_path or feedback_path:
            raise UserError("--into and --feedback are for one lab. Name it: slr export LAB ...")
        _export_course(output_path)
        return

    course, lab = open_lab(lab_name)
    output_path = output_path or _get_default_output_path(course, lab, gradebook_path)
    with guard_output_files(course, {output_path: TABLE_SUFFIXES, feedback_path: ZIP_SUFFIXES}):
        if gradebook_path:
            result = export_upload(course, lab, gradebook_path, output_path, feedback_path, options)
        else:
            result = export_table(course, lab, output_path, feedback_path)

    if result.upload:
        _print_upload(result, result.upload, output_path)
    else:
        _print_written_table(output_path, len(result.grades))
    if result.roster and result.roster.times and not timezone:
        print_timezone(result.roster.timezone)
    _print_late_students(result)
    _print_unfinished_students(lab, result.grades, is_upload=result.upload is not None)
    if result.roster:
        _print_roster_warnings(result.grades, result.roster)
    _print_next_steps(result, output_path, feedback_path)


def _get_default_output_path(course: Course, lab: Lab, gradebook_path: Path | None) -> Path:
    if gradebook_path is None:
        return course.root / MARKING_DIRECTORY / f"{lab.name}-scores.csv"
    is_tab_separated = gradebook_path.suffix.lower() in (".txt", ".tsv")
    suffix = gradebook_path.suffix if is_tab_separated else ".csv"
    return course.root / MARKING_DIRECTORY / f"{lab.name}-upload{suffix}"


def _export_course(output_path: Path | None) -> None:
    course = open_course()
    output_path = output_path or course.root / MARKING_DIRECTORY / "course-scores.csv"
    with guard_output_files(course, {output_path: TABLE_SUFFIXES}):
        student_count = write_course_scores(course, output_path)
    _print_written_table(output_path, student_count)


def _print_written_table(path: Path, student_count: int) -> None:
    console.print(
        f"Wrote {format_relative_path(path)}, with {pluralize(student_count, 'student')}."
    )


def _print_upload(result: ExportResult, upload: Upload, output_path: Path) -> None:
    filename, title = format_relative_path(output_path), upload.column.title
    if upload.changes:
        scores = pluralize(len(upload.changes), "score")
        summary = (
            f"Wrote {filename} for {upload.gradebook.adapter.name}, with {scores} in '{title}'."
        )
        if upload.unchanged_count:
            summary += f" The sheet already had {upload.unchanged_count} more."
    else:
        summary = f"No score in '{title}' changes, so there is no upload."
        if output_path.exists():
            summary += f" {filename} is from an earlier export: don't upload it."
    console.print(summary)
    if not upload.column.maximum:
        max_score = result.grades[0].max_score
        console.print(f"The sheet gives no maximum. Check that the LMS has {max_score:g}.")
    for note in result.upload_notes:
        console.print(note)
    for heading, lines in upload.lines_by_heading.items():
        print_list(heading, lines)


def _print_late_students(result: ExportResult) -> None:
    statuses = result.roster.statuses if result.roster else {}
    withheld_students = result.upload.withheld_students if result.upload else set()
    penalized, unpenalized, flagged, undated = [], [], [], []
    for grade in result.grades:
        if grade.student in withheld_students or not grade.is_submitted:
            continue
        if make_up := grade.make_up:
            # The LMS's late policy does not see the make-up, whose score is in another column.
            if make_up.lateness.unknown:
                undated.append(f"{grade.student}: {make_up.lab_name}")
            elif make_up.lateness.late and not any(make_up.lateness.penalties.values()):
                unpenalized.append(f"{grade.student}: {make_up.lab_name}")
            continue
        is_late_in_lms = grade.student in statuses and statuses[grade.student].is_late
        if grade.penalty:
            penalized.append(f"{grade.student}: {grade.penalty:g} off")
        elif grade.lateness.duration or is_late_in_lms:
            unpenalized.append(grade.student)
        elif grade.late and grade.has_extension:
            flagged.append(f"{grade.student}: has an extension here, so enter it there too")
        elif grade.late:
            flagged.append(grade.student)
        elif grade.lateness.unknown:
            undated.append(grade.student)

    print_list("Late, with the penalty taken off (in the lab's points)", penalized)
    lms_name = "the LMS"
    if result.upload and result.upload.gradebook.adapter.applies_late_policy:
        lms_name = result.upload.gradebook.adapter.name
        if penalized:
            console.print(
                f"{lms_name} would apply its own late policy on top of that penalty. Before you "
                f"upload, turn it off, or set these submissions' status to None in {lms_name}."
            )
    print_list("Late, with nothing taken off", unpenalized)
    print_list(f"Late, with nothing taken off: {lms_name} applies its own late policy", flagged)
    print_list("May be late, with nothing taken off: no time came with the work", undated)


def _print_unfinished_students(lab: Lab, grades: Sequence[StudentGrade], is_upload: bool) -> None:
    missing = [grade for grade in grades if grade.status == "missing"]
    ungraded = [grade for grade in grades if grade.ungraded]
    unmarked = [grade for grade in grades if grade.status == "needs marking"]
    if missing:
        console.print(f"No score for {pluralize(len(missing), 'student')}, who handed in nothing.")
    if ungraded:
        students = pluralize(len(ungraded), "student")
        console.print(f"No score for {students} until {_format_commands('grade', lab, ungraded)}.")
    if unmarked:
        score = "No score" if is_upload else "Only a partial score"
        students = pluralize(len(unmarked), "student")
        console.print(f"{score} for {students} until {_format_commands('mark', lab, unmarked)}.")
    errors = [
        f"{grade.student}: {grade.error_message}"
        for grade in grades
        if grade.error_message and not grade.ungraded
    ]
    print_list("To look at", errors)


def _format_commands(command: str, lab: Lab, grades: Sequence[StudentGrade]) -> str:
    """Return `command` for `lab`, and for any make-up lab that one of `grades` comes from."""
    lab_names = {grade.make_up.lab_name if grade.make_up else lab.name for grade in grades}
    return " and ".join(f"`slr {command} {lab_name}`" for lab_name in sorted(lab_names))


def _print_roster_warnings(grades: Sequence[StudentGrade], roster: RosterImport) -> None:
    print_list(
        "Dated by their submission in the LMS, although the graded work came from elsewhere "
        "(a timestamp.txt overrides this)",
        roster.emailed_students,
    )
    new_students = set(roster.students_with_new_logins)
    login_warnings = [
        f"{grade.student}: {flag}"
        for grade in grades
        for flag in grade.flags
        if grade.student in new_students and "login" in flag
    ]
    print_list("New from the sheet's logins", login_warnings)


def _print_next_steps(result: ExportResult, output_path: Path, feedback_path: Path | None) -> None:
    steps = []
    if result.upload and result.upload.changes:
        instructions = result.upload.gradebook.adapter.upload_instructions
        steps.append(f"{format_relative_path(output_path)}. {instructions}")
    if feedback_path and result.feedback_zip:
        filename = format_relative_path(feedback_path)
        students = pluralize(result.feedback_zip.student_count, "student")
        console.print(f"Wrote {filename}, for {students}.")
        print_list(
            "Send their pages by hand, since they have no file in the LMS",
            result.feedback_zip.unreachable_students,
        )
        print_list(
            "Not in the zip, since their feedback is the make-up's",
            (f"{item.student}: {item.make_up.lab_name}" for item in result.grades if item.make_up),
        )
        steps.append(f"{filename}. {result.feedback_zip.instructions}")
    if len(steps) > 1:
        numbered_steps = (f"{number}. {step}" for number, step in enumerate(steps, start=1))
        print_list("Upload in this order", numbered_steps)
    elif steps:
        console.print(f"Next: {steps[0]}")
