"""The `slr report` command."""

from slrhelpers.cli.common import (
    LabName,
    OutputPath,
    format_relative_path,
    guard_output_files,
    open_lab,
)
from slrhelpers.cli.output import console
lazy from slrhelpers.gradebook.overwrite_guard import HTML_SUFFIXES
lazy from slrhelpers.marking import MARKING_DIRECTORY
lazy from slrhelpers.reports.class_report import write_class_report


def run_report(name: LabName, output: OutputPath = None) -> None:
    """Write a page on how the class did, with no names, to show in the next lecture."""
    course, lab = open_lab(name)
    output = output or course.root / MARKING_DIRECTORY / f"{lab.name}-report.html"
    with guard_output_files(course, {output: HTML_SUFFIXES}):
        write_class_report(course, lab, output)
    console.print(f"Wrote {format_relative_path(output)}. Open it in a browser.")
