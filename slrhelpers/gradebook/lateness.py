"""Computes extensions and late penalties. Times are naive UTC, as in nbgrader's tables."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from slrhelpers.gradebook.adjustments import Extension
from slrhelpers.gradebook.durations import format_duration

PenaltyUnit = Literal["day", "hour"]
UNIT_LENGTHS = {"day": timedelta(days=1), "hour": timedelta(hours=1)}
# Takes a notebook's points and the seconds late, and returns the points to subtract.
PenaltyFunction = Callable[[float, float], float | None]


@dataclass(frozen=True)
class Deadline:
    due: datetime | None = None
    percent: float | None = None  # Of the maximum score per `unit`. None uses nbgrader's plugin.
    reason: str = ""
    unit: PenaltyUnit = "day"
    grace_seconds: float = 0
    timezone: str | None = None  # The IANA zone in which staff gave `due`, if it is known.

    def describe(self, lms_timezone: ZoneInfo | None) -> str:
        """Return the rest of a sentence that starts with the lab's name."""
        if self.due is None:
            return "has no due date."
        due_text = f"{self.due:%A %Y-%m-%d %H:%M} UTC"
        local_due = self.due.replace(tzinfo=UTC).astimezone(lms_timezone)
        if local_due.utcoffset():
            location = "in the LMS" if lms_timezone else "here"
            due_text += f" ({local_due:%Y-%m-%d %H:%M %Z} {location})"
        sentences = [f"is due {due_text}."]
        if self.percent is None:
            sentences.append(
                "Lateness costs what nbgrader_config.py says, which by default is nothing."
            )
        else:
            sentences.append(
                f"Each {self.unit} begun after that costs {self.percent:g}% of its points."
            )
        if self.grace_seconds:
            grace = format_duration(timedelta(seconds=self.grace_seconds))
            sentences.append(f"Work up to {grace} late counts as on time.")
        return " ".join([*sentences, self.reason]).strip()


@dataclass(frozen=True)
class Lateness:
    late: bool = False
    duration: timedelta | None = None  # Rounded up to the unit. None if only the LMS says late.
    unknown: bool = False  # There is a due date, but no submission time and no flag from the LMS.
    penalties: dict[str, float] = field(default_factory=dict)  # By notebook name.
    extended: bool = False  # The submission is late even after an extension.


def is_extension_in_force(extension: Extension, row_extension: timedelta | None) -> bool:
    """Return False once staff have put another value in nbgrader's row, as Formgrader does."""
    synced_seconds = extension.synced_seconds or extension.seconds
    return row_extension in (None, timedelta(seconds=synced_seconds))


def compute_extension(
    due: datetime | None, extension: Extension | None, row_extension: timedelta | None = None
) -> timedelta | None:
    """Return the elapsed time that a student gains after `due`.

    A calendar day has 23 or 25 hours when daylight saving time starts or ends.
    """
    if extension is None or not is_extension_in_force(extension, row_extension):
        return row_extension
    length = timedelta(seconds=extension.seconds)
    if due is None:
        return length
    days = timedelta(days=extension.calendar_days)
    local_due = due.replace(tzinfo=UTC).astimezone(ZoneInfo(extension.timezone))
    elapsed_days = (local_due + days).astimezone(UTC) - local_due.astimezone(UTC)
    return elapsed_days + (length - days)


def compute_time_late(
    deadline: Deadline, submitted_at: datetime, extension: timedelta | None
) -> timedelta | None:
    """Return the time since the student's due date, or None within the grace period."""
    if deadline.due is None:
        return None
    # nbgrader's exchange records microseconds, and 23:59:59.5 is still within the last second.
    time_late = submitted_at.replace(microsecond=0) - deadline.due - (extension or timedelta())
    return time_late if time_late.total_seconds() > deadline.grace_seconds else None


def compute_lateness(
    deadline: Deadline,
    *,
    submitted_at: datetime | None,
    extension: timedelta | None,
    lms_late_flag: bool | None,
    points_by_notebook: Mapping[str, float],
    max_score: float,
    plugin_penalty: PenaltyFunction,
) -> Lateness:
    """Return the lateness of one submission. No notebook loses more than its points."""
    if deadline.due is None or submitted_at is None:
        is_unknown = deadline.due is not None and lms_late_flag is None
        return Lateness(late=bool(lms_late_flag), unknown=is_unknown)
    time_late = compute_time_late(deadline, submitted_at, extension)
    if time_late is None:
        return Lateness()
    unit_length = UNIT_LENGTHS[deadline.unit]
    unit_count = math.ceil(time_late / unit_length)
    penalties: dict[str, float] = {}
    for notebook_name, points in points_by_notebook.items():
        if deadline.percent is None:
            penalty = plugin_penalty(points, time_late.total_seconds()) or 0
        else:
            total_penalty = unit_count * deadline.percent / 100 * max_score
            penalty = total_penalty - sum(penalties.values())
        penalties[notebook_name] = round(max(min(penalty, points), 0), 9)
    return Lateness(
        late=True, duration=unit_count * unit_length, penalties=penalties, extended=bool(extension)
    )
