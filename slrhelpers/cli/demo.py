"""The `slr demo` command."""

from contextlib import chdir
from pathlib import Path
from typing import Annotated

import typer

from slrhelpers.cli.common import open_lab
from slrhelpers.cli.output import console
lazy from slrhelpers import demo
lazy from slrhelpers.execution.sandbox.backends import SandboxUnavailableError


def run_demo(
    context: typer.Context,
    directory: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("demo"),
) -> None:
    """Take a simulated class from release to report."""
    if backup_directory := demo.move_interrupted_demo(directory):
        console.print(f"An interrupted demo was in {directory}. It is now in {backup_directory}.")
    try:
        demo.create_demo_course(directory)
        console.print(f"Made a course in {directory}. Its students and its TA are simulated.")
        with chdir(directory):
            _run_workflow(context, demo.LAB_NAME)
    finally:
        demo.write_manifest(directory)
    _print_results(directory, demo.LAB_NAME)


def _run_workflow(context: typer.Context, lab_name: str) -> None:
    """Run the commands that staff would type, in the working directory."""

    def run_slr(arguments: str, expected_exit_code: int = 0) -> None:
        console.print(f"\n$ slr {arguments}", style="bold")
        exit_code = context.find_root().command.main(arguments.split(), standalone_mode=False)
        if (exit_code or 0) != expected_exit_code:
            raise typer.Exit(1)

    run_slr(f"release {lab_name}")
    _, lab = open_lab(lab_name)
    demo.write_download(lab, Path("submissions.zip"))
    demo.write_lms_gradebook(lab, Path("canvas.csv"))
    run_slr(f"collect {lab_name} submissions.zip")
    # One student submits a PDF, so grading exits with 1.
    try:
        run_slr(f"grade {lab_name}", expected_exit_code=1)
    except SandboxUnavailableError:  # the simulated notebooks are our own, and safe to run
        run_slr(f"grade {lab_name} --no-sandbox", expected_exit_code=1)
    run_slr(f"mark {lab_name}")
    demo.fill_marking_sheet(Path(f"marking/{lab_name}.xlsx"))
    run_slr(f"mark {lab_name} marking/{lab_name}.xlsx")
    run_slr(f"export {lab_name} -o scores.csv")
    run_slr(f"export {lab_name} --into canvas.csv -o upload.csv --feedback feedback.zip")
    run_slr(f"report {lab_name}")


def _print_results(directory: Path, lab_name: str) -> None:
    path_by_description = {
        "The lab as students get it": f"release/{lab_name}/{lab_name}.ipynb",
        "One student's feedback": f"feedback/swappedaxes-107/{lab_name}/{lab_name}.html",
        "The marking sheet": f"marking/{lab_name}.xlsx",
        "The grades, ready to upload": "upload.csv",
        "The report on the class": f"marking/{lab_name}-report.html",
    }
    console.print("\nOpen these:", style="bold")
    for description, path in path_by_description.items():
        console.print(f"  {description:<29}{directory / path}")
