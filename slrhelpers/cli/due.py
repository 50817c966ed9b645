"""The `slr due` command."""

from dataclasses import replace
from typing import Annotated, Literal

from typer import Argument, Option

from slrhelpers.cli.common import LabName, open_lab, print_student_grades
from slrhelpers.cli.output import console
from slrhelpers.cli.score_changes import report_score_changes
from slrhelpers.errors import UserError
lazy from slrhelpers.course.times import load_lms_timezone
lazy from slrhelpers.gradebook.deadlines import (
    load_deadline,
    parse_due_date,
    set_deadline,
)
lazy from slrhelpers.gradebook.durations import parse_duration
lazy from slrhelpers.gradebook.lab_gradebook import load_student_grades
lazy from slrhelpers.gradebook.lateness import Deadline, PenaltyUnit
lazy from slrhelpers.gradebook.student_grade import StudentGrade


def run_due(
    name: LabName,
    when: Annotated[
        str | None, Argument(help='Such as "2030-09-20 23:59 UTC". Without it, show the date.')
    ] = None,
    percent: Annotated[
        float | None,
        Option("--late", help="The percent of the lab's points lost for each day or hour begun."),
    ] = None,
    unit: Annotated[
        Literal["day", "hour"] | None,
        Option("--per", case_sensitive=False, help="The unit of --late. By default, day."),
    ] = None,
    grace: Annotated[
        str | None,
        Option("--grace", metavar="15m", help="Work this late, or less, counts as on time."),
    ] = None,
    reason: Annotated[str, Option("--reason", help="Why, for the record.")] = "",
    undo: Annotated[bool, Option("--undo", help="Remove the date and its penalty.")] = False,
) -> None:
    """Set, show or remove a lab's due date and what lateness costs."""
    has_settings = any(value is not None for value in (when, percent, unit, grace))
    if undo and has_settings:
        raise UserError("--undo removes the due date, so give no date or other option with it.")
    course, lab = open_lab(name)
    lms_timezone = load_lms_timezone(course)
    deadline = load_deadline(course, lab.name)
    if not (undo or has_settings):
        console.print(f"{lab.name} {deadline.describe(lms_timezone)}")
        late_grades = list(filter(_is_possibly_late, load_student_grades(course, lab)))
        if late_grades:
            print_student_grades(lab, late_grades)
        return

    if undo:
        deadline = Deadline()
    else:
        if when is not None:
            due, timezone = parse_due_date(when, lms_timezone)
            deadline = replace(deadline, due=due, timezone=timezone)
        if deadline.due is None:
            raise UserError(f'{lab.name} has no due date. Give one too: slr due {lab.name} "DATE"')
        deadline = _update_policy(replace(deadline, reason=reason), percent, unit, grace)
    with report_score_changes(course, lab, is_always_shown=_is_possibly_late):
        set_deadline(course, lab.name, deadline)
        console.print(f"{lab.name} {deadline.describe(lms_timezone)}")


def _is_possibly_late(grade: StudentGrade) -> bool:
    return grade.late or grade.lateness.unknown


def _update_policy(
    deadline: Deadline, percent: float | None, unit: PenaltyUnit | None, grace: str | None
) -> Deadline:
    """Return `deadline` with each of the options that is not None."""
    if percent is not None:
        if not 0 <= percent <= 100:
            raise UserError(f"--late must be between 0 and 100; got {percent:g}.")
        deadline = replace(deadline, percent=percent)
    if unit is not None:
        if deadline.percent is None:
            raise UserError(f"--per needs the percent lost per {unit} too, such as --late 5.")
        deadline = replace(deadline, unit=unit)
    if grace is not None:
        seconds = 0 if grace == "0" else parse_duration(grace).length.total_seconds()
        deadline = replace(deadline, grace_seconds=seconds)
    return deadline
