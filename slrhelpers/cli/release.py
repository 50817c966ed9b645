"""The `slr release` command."""

from typing import Annotated

import typer

from slrhelpers.cli.common import open_course
from slrhelpers.cli.output import console, error_console, show_progress
from slrhelpers.errors import UserError
lazy from slrhelpers.authoring.release import release_lab
lazy from slrhelpers.course.lab import load_lab
lazy from slrhelpers.execution.launcher import Launcher
lazy from slrhelpers.grading.settings import make_trusted_execution_config


def run_release(
    lab_name: Annotated[
        str | None, typer.Argument(metavar="[LAB]", help="Default: every lab.")
    ] = None,
) -> None:
    """Test a lab, and write the students' version to release/."""
    summaries = []
    error_messages = []
    with Launcher() as launcher:
        course = open_course()
        execution_config = make_trusted_execution_config(course, launcher)
        lab_names = [lab_name] if lab_name else course.list_labs()
        with show_progress("Releasing") as update_progress:
            for completed_count, name in enumerate(lab_names):
                update_progress(completed_count, len(lab_names))
                try:
                    summaries.append(release_lab(course, load_lab(course, name), execution_config))
                except UserError as error:
                    error_messages.append(str(error))
    for summary in summaries:
        console.print(summary)
    if error_messages:
        error_console.print("\n".join(error_messages), style="red")
        raise typer.Exit(1)
