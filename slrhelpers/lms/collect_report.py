"""The result of collecting, and its text for `slr collect` and Formgrader's Collect button."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

type Outcome = Literal["new", "updated", "unchanged"]


@dataclass
class CollectReport:
    source_description: str
    used_lms_timezone: bool = False
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by student id
    late_students: list[str] = field(default_factory=list)  # as the LMS flags them
    draft_students: list[str] = field(default_factory=list)  # whose files were not collected
    notes: list[tuple[str, str]] = field(default_factory=list)  # a student id and a message
    skipped_files: list[tuple[str, str]] = field(default_factory=list)  # a file name and a reason


def format_collect_report(report: CollectReport) -> list[str]:
    """Return `report` as lines of plain text."""
    counts = Counter(report.outcomes.values())
    noun = "student" if counts.total() == 1 else "students"
    lines = [
        f"Collected {counts.total()} {noun} from {report.source_description}: {counts['new']} "
        f"new, {counts['updated']} with a newer attempt, {counts['unchanged']} as before."
    ]
    lines += _format_list(f"Late, says {report.source_description}", report.late_students)
    lines += _format_list(
        "Not collected, since the work is an unsubmitted draft (--include-drafts takes it)",
        report.draft_students,
    )
    lines += _format_list("To look at", map(": ".join, report.notes))
    lines += _format_list("Not placed", map(": ".join, report.skipped_files))
    return lines


def _format_list(heading: str, items: Iterable[str]) -> list[str]:
    lines = [f"  {item}" for item in items]
    return [f"{heading}:", *lines] if lines else []
