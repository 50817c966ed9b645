"""The `slr init` command."""

from pathlib import Path
from typing import Annotated

import typer

from slrhelpers.cli.output import console
lazy from slrhelpers.authoring.init import init_course


def run_init(directory: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a new course, with the lessons and labs."""
    init_course(directory)
    console.print(f"Made a course in {directory}. Next, in that directory: slr release")
