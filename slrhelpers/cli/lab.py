"""The `slr lab` command."""

import re
from typing import Annotated

import typer
lazy from jupyterlab.labapp import LabApp

from slrhelpers.cli.common import open_course
from slrhelpers.cli.output import error_console
lazy from slrhelpers.authoring.jupyter import prepare_for_jupyter

# nbgrader passes the course's path to glob unescaped, where brackets are a character class.
GLOB_CHARACTER_CLASS = re.compile(r"\[.+\]")


def run_lab(
    options: Annotated[
        list[str] | None, typer.Argument(help="Options for JupyterLab, after a --.")
    ] = None,
) -> None:
    """Open JupyterLab, with Formgrader and Assignment List."""
    course = open_course()
    prepare_for_jupyter(course)
    if GLOB_CHARACTER_CLASS.search(str(course.root)):
        error_console.print(
            f"Formgrader will list no labs, because the path {course.root} has square brackets. "
            "Use the slr commands, or rename the directory.",
            style="yellow",
        )
    LabApp.launch_instance(options or [])
