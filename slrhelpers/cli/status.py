"""The `slr status` command."""

from slrhelpers.cli.common import open_course, print_list
from slrhelpers.cli.output import print_table
lazy from slrhelpers.reports.status import get_course_status


def run_status() -> None:
    """Show how far each lab has come, and what to run next."""
    statuses = get_course_status(open_course())
    print_table(
        ["Lab", "Submitted", "To grade", "To mark", "Graded", "Error"],
        ([status.lab_name, *status.counts] for status in statuses),
    )
    for status in statuses:
        print_list(f"To look at in {status.lab_name}", status.problems)
    print_list("Next", dict.fromkeys(status.next_command for status in statuses))
