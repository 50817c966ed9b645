"""`slr gradescope`."""

from pathlib import Path
from typing import Annotated

import typer

from slrhelpers.cli.common import guard_output_files, open_lab
from slrhelpers.cli.grade import WithoutOption
lazy from slrhelpers.gradebook.overwrite_guard import ZIP_SUFFIXES
lazy from slrhelpers.gradescope.bundle import write_autograder


def run_gradescope(
    lab_name: Annotated[str, typer.Argument(metavar="LAB", help="The lab, such as ae-14.")],
    output_path: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: LAB-gradescope.zip.")
    ] = None,
    extra_modules: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="MODULE", help="Also install this module. May be repeated."),
    ] = None,
    waived_modules: WithoutOption = None,
    timeout_minutes: Annotated[
        int,
        typer.Option(
            "--timeout", metavar="MINUTES", min=2, help="The timeout that is set on Gradescope."
        ),
    ] = 10,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Grade even where code can't be isolated.")
    ] = False,
) -> None:
    """Write a Gradescope autograder for a lab."""
    course, lab = open_lab(lab_name)
    output_path = output_path or Path(f"{lab.name}-gradescope.zip")
    with guard_output_files(course, {output_path: ZIP_SUFFIXES}):
        write_autograder(
            course,
            lab,
            output_path,
            timeout_minutes=timeout_minutes,
            requires_sandbox=not no_sandbox,
            extra_modules=extra_modules or [],
            waived_modules=waived_modules or [],
        )
    points = sum(question.points for question in lab.questions if not question.is_written)
    typer.echo(f"Wrote {output_path}, worth {points:g} autograder points. It holds the solutions.")
