"""Parses and formats lengths of time, such as an extension or a grace period."""

import re
from dataclasses import dataclass
from datetime import timedelta

from slrhelpers.errors import UserError

UNITS_BY_INITIAL = {"w": "weeks", "d": "days", "h": "hours", "m": "minutes"}
TERM = r"(\d{1,4}(?:\.\d+)?) *(w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?) *"
MAX_DURATION = timedelta(days=3650)


@dataclass(frozen=True)
class Duration:
    length: timedelta
    calendar_days: int  # The whole days that were written as days or weeks, and not as hours.


def parse_duration(text: str) -> Duration:
    """Parse a sum of weeks, days, hours and minutes.

    >>> parse_duration("1d 12h") == parse_duration("1.5 days") == Duration(timedelta(hours=36), 1)
    True
    >>> parse_duration("36h").calendar_days
    0
    """
    normalized_text = text.strip().lower()
    if not re.fullmatch(f"({TERM})+", normalized_text):
        raise UserError(f"'{text}' is not a length of time. Give one such as 3d, 12h or 1d12h.")
    length = length_in_days = timedelta()
    for number, unit in re.findall(TERM, normalized_text):
        term = timedelta(**{UNITS_BY_INITIAL[unit[0]]: float(number)})
        length += term
        if unit[0] in "wd":
            length_in_days += term
    if length > MAX_DURATION:
        raise UserError(f"A length of time must be at most {MAX_DURATION.days} days; got '{text}'.")
    return Duration(length, length_in_days.days)


def format_duration(length: timedelta) -> str:
    """Format `length` in days, hours and minutes.

    >>> format_duration(timedelta(hours=49))
    '2 days 1 hour'
    """
    hours, minutes = divmod(length.seconds // 60, 60)
    counts = {"day": length.days, "hour": hours, "minute": minutes}
    return " ".join(
        f"1 {unit}" if count == 1 else f"{count} {unit}s" for unit, count in counts.items() if count
    )
