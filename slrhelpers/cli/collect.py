"""`slr collect`."""

from datetime import tzinfo
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slrhelpers.cli.common import LabName, open_lab, pluralize, print_list
from slrhelpers.cli.output import console
from slrhelpers.errors import UserError
lazy from slrhelpers.course.times import load_lms_timezone, parse_timezone, save_lms_timezone
lazy from slrhelpers.gradebook.deadlines import load_deadline
lazy from slrhelpers.lms.adapters.registry import get_adapter, read_lms_gradebook
lazy from slrhelpers.lms.collect import CollectOptions, collect_download, collect_from_exchange
lazy from slrhelpers.lms.collect_report import format_collect_report
lazy from slrhelpers.lms.roster_import import RosterImport, import_roster

TimezoneName = Annotated[
    str | None,
    Option(
        "--timezone",
        help="The zone of the LMS's times, as in America/Chicago, if not this computer's.",
    ),
]
IncludeDrafts = Annotated[
    bool,
    Option("--include-drafts", help="Count work that the LMS's sheet shows as not submitted."),
]


def run_collect(
    lab_name: LabName,
    path: Annotated[
        Path | None,
        Argument(help="The LMS's zip, or a directory. Without it, nbgrader's exchange."),
    ] = None,
    gradebook_path: Annotated[
        Path | None,
        Option(
            "--gradebook",
            metavar="SHEET",
            help="The LMS's gradebook, for logins, and for Moodle's times and drafts.",
        ),
    ] = None,
    timezone_name: TimezoneName = None,
    system: Annotated[
        str | None,
        Option(
            "--system",
            help="How the files are named, if that is ambiguous: canvas, moodle, blackboard, "
            "brightspace, or directory for files named after students.",
        ),
    ] = None,
    include_drafts: IncludeDrafts = False,
) -> None:
    """Take each student's latest attempt from an LMS's download."""
    if system and not path:
        raise UserError("--system says how a download is named, so give its PATH too.")
    course, lab = open_lab(lab_name)
    options = CollectOptions(
        adapter=get_adapter(system) if system else None,
        gradebook=read_lms_gradebook(gradebook_path) if gradebook_path else None,
        timezone=parse_timezone(timezone_name) if timezone_name else None,
        include_drafts=include_drafts,
    )
    if path:
        report = collect_download(course, lab, path, options)
    else:
        report = collect_from_exchange(course, lab)
    if options.timezone:
        save_lms_timezone(course, options.timezone)

    console.print("\n".join(format_collect_report(report)))
    used_lms_timezone = report.used_lms_timezone
    if options.gradebook:
        roster = import_roster(course, lab, options.gradebook, current_ids=report.outcomes)
        _print_roster_import(roster)
        used_lms_timezone = used_lms_timezone or bool(roster.times)
    if options.timezone:
        deadline = load_deadline(course, lab.name)
        if deadline.due:
            console.print(f"{lab.name} {deadline.describe(options.timezone)}")
    elif used_lms_timezone:
        print_timezone(load_lms_timezone(course))
    if report.outcomes:
        console.print(f"Next: slr grade {lab.name}")


def _print_roster_import(roster: RosterImport) -> None:
    recorded = f"the logins of {pluralize(roster.login_count, 'student')}"
    if roster.times:
        recorded += f" and {pluralize(len(roster.times), 'time')}"
    console.print(f"Recorded {recorded}.")
    print_list("No time", map(": ".join, roster.time_errors.items()))
    print_list("The sheet shows a submission that is not collected", roster.outdated_students)


def print_timezone(timezone: tzinfo | None) -> None:
    name = timezone or "this computer's zone"
    console.print(f"Times were read in {name}. If the LMS's differs: --timezone.")
