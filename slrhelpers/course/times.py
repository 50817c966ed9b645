"""The one parser of dates and times, for `slr due`, timestamp.txt and the LMSs.

A zone or an offset in the text is applied or rejected, never dropped. Text with two
interpretations is rejected.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo, available_timezones

lazy from dateparser.date import DateData, DateDataParser

from slrhelpers.course.course import Course
from slrhelpers.course.files import write_atomically
from slrhelpers.errors import UserError

TIMESTAMP_FILENAME = "timestamp.txt"
LMS_TIMEZONE_PATH = "attempts/timezone.txt"

MAX_TEXT_LENGTH = 200
MAX_OFFSET = timedelta(hours=14)
# A year outside this range belongs to another calendar, or is a typing error.
GREGORIAN_YEARS = range(1970, 2200)
# These languages use some of the same names for different months.
CONFLICTING_LANGUAGES = ("cs", "hr", "pl")

ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
ZONE_NAME_SUFFIX = re.compile(r"\b[A-Za-z]+/[A-Za-z][\w/+-]*$")
UTC_SUFFIX = re.compile(r"(?<![^\W\d])(UTC|GMT|Z)$", re.IGNORECASE)
# The sign of an offset follows "UTC", a space or a time of day, unlike a hyphen in a date.
OFFSET_SUFFIX = re.compile(
    r"(?:(?:UTC|GMT) ?| |(?<=:\d\d)|(?<=\.\d{3})|(?<=\.\d{6}))"
    r"(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?$",
    re.IGNORECASE,
)
TIME_OF_DAY = re.compile(r"\d\d?[:.h]\d\d(:\d\d)?")
TIME_WITH_SECONDS = re.compile(r"\d:\d\d:\d\d")
DOTTED_DATE = re.compile(r"\d\. ?\d\d?\. ?\d{4}")
YEAR_FIRST = re.compile(r"\D*\d{4}")


class InvalidTimeError(UserError):
    """The text is not a time, or has more than one interpretation."""

    def __init__(self, text: str, reason: str) -> None:
        super().__init__(
            f"'{text}' is not one clear date: {reason}. Write it as 2030-09-20 23:59. To give "
            "a time zone, add UTC, an offset such as -05:00, or a name such as Europe/Paris."
        )
        self.reason = reason


@dataclass(frozen=True)
class ParsedTime:
    """A time and the smallest unit that its text gave.

    `value` is naive if the text named no zone. Its tzinfo is a ZoneInfo if the text had an IANA
    name, and otherwise a fixed offset.
    """

    value: datetime
    precision: Literal["day", "minute", "second"]


def parse_time(text: str, expected_timezone: tzinfo | None = None) -> ParsedTime:
    """Parse a date with an optional time of day and zone, in any language of dateparser.

    Raises InvalidTimeError unless `text` has exactly one interpretation. An ambiguous zone
    abbreviation, such as CST, is accepted if `expected_timezone` uses it (by default, if this
    computer's zone does).

    >>> print(parse_time("viernes, 3 de mayo de 2030, 22:35").value)
    2030-05-03 22:35:00
    >>> print(parse_time("2030-09-20 23:30 +02:00").value)
    2030-09-20 23:30:00+02:00
    >>> parse_time("2030-09-20 -05:00").precision
    'day'
    """
    text = " ".join(text.replace("\N{MINUS SIGN}", "-").split())
    if len(text) > MAX_TEXT_LENGTH:
        raise InvalidTimeError(f"{text[:40]}...", f"it has over {MAX_TEXT_LENGTH} characters")
    try:
        local_text, zone = _split_timezone(text)
        value, has_time_of_day = _parse_local_time(local_text)
        if value.tzinfo is None:
            value = value.replace(tzinfo=zone)
        elif zone is None:
            value = _resolve_abbreviation(value, expected_timezone)
        else:
            raise ValueError("it names two time zones")
    except ValueError as error:
        raise InvalidTimeError(text, str(error)) from None
    if not has_time_of_day:
        return ParsedTime(value, "day")
    return ParsedTime(value, "second" if TIME_WITH_SECONDS.search(local_text) else "minute")


def _split_timezone(text: str) -> tuple[str, tzinfo | None]:
    """Remove a trailing IANA name, offset or "UTC" from `text`, and return it as a tzinfo."""
    zone: tzinfo | None
    if match := ZONE_NAME_SUFFIX.search(text):
        zone = _find_timezone(match[0])
        if zone is None:
            raise ValueError(f"{match[0]} is not a time zone")
    elif match := OFFSET_SUFFIX.search(text):
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        if offset > MAX_OFFSET:
            raise ValueError(f"{match[0].strip()} is not an offset from UTC")
        zone = timezone(-offset if match["sign"] == "-" else offset)
    elif match := UTC_SUFFIX.search(text):
        zone = UTC
    else:
        return text, None
    return text[: match.start()].rstrip(", "), zone


def _find_timezone(name: str) -> ZoneInfo | None:
    """Return the IANA zone called `name`, in any letter case."""
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name)
    keys = {key.casefold(): key for key in available_timezones()}
    key = keys.get(name.casefold())
    return ZoneInfo(key) if key else None


def _parse_local_time(text: str) -> tuple[datetime, bool]:
    """Return the time in `text`, and whether it has a time of day. Raises ValueError."""
    years = [int(digits) for digits in re.findall(r"(?<!\d)\d{4}(?!\d)", text)]
    if not any(year in GREGORIAN_YEARS for year in years):
        raise ValueError("it has no four-digit Gregorian year")
    # Programs write this form, and reading it needs no import of dateparser (0.3 s).
    if match := ISO_TIME.fullmatch(text):
        return datetime.fromisoformat(text), bool(match[1])
    if "midnight" in text.casefold():
        raise ValueError("midnight is both the start of a day (00:00) and its end (23:59)")
    results = [result for result in _list_interpretations(text) if result.date_obj]
    values = sorted({result.date_obj for result in results if result.date_obj.year in years})
    if not values:
        raise ValueError("it can't be read as a day, a month and a year")
    if len(values) > 1:
        dates = (f"{value.day} {value:%B %Y}" for value in values)
        raise ValueError(f"it could be {' or '.join(dates)}")
    return values[0], results[0].period == "time"


def _list_interpretations(text: str) -> list[DateData]:
    """Parse `text` in each date order and language that its author could have meant."""
    if YEAR_FIRST.match(text):
        date_orders = ["YMD"]
    elif DOTTED_DATE.search(text) or _has_month_name(text):
        date_orders = ["DMY"]
    else:
        date_orders = ["DMY", "MDY"]
    results = [_get_parser(order).get_date_data(text) for order in date_orders]
    if results[0].locale in CONFLICTING_LANGUAGES:
        for language in CONFLICTING_LANGUAGES:
            results.append(_get_parser(date_orders[0], language).get_date_data(text))
    return results


def _has_month_name(text: str) -> bool:
    """Return True if the only numbers besides the time of day are a day and a year."""
    return len(re.findall(r"\d+", TIME_OF_DAY.sub(" ", text))) < 3


@cache
def _get_parser(date_order: str, language: str | None = None) -> DateDataParser:
    settings = {
        "DATE_ORDER": date_order,
        "PARSERS": ["absolute-time"],
        "RETURN_TIME_AS_PERIOD": True,
        "STRICT_PARSING": True,
    }
    return DateDataParser(languages=[language] if language else None, settings=settings)


def _resolve_abbreviation(time: datetime, expected_timezone: tzinfo | None) -> datetime:
    """Give `time` the offset of its zone abbreviation, such as PDT. Raises ValueError.

    dateparser picks one meaning of IST, and reads EST as winter time even in July.
    """
    abbreviation = time.tzname() or ""
    naive_time = time.replace(tzinfo=None)
    for fold in (0, 1):  # an hour repeats when daylight saving time ends
        local_time = naive_time.replace(tzinfo=expected_timezone, fold=fold)
        local_time = local_time.astimezone(expected_timezone)
        if local_time.tzname() == abbreviation:
            return local_time
    offsets = {
        naive_time.replace(tzinfo=zone).strftime("%:z")
        for zone in _find_zones_by_abbreviation(abbreviation, time.year)
    }
    if not offsets:
        raise ValueError("its time zone is not recognized")
    if len(offsets) > 1:
        raise ValueError(f"{abbreviation} could be {' or '.join(sorted(offsets))} on that day")
    return datetime.fromisoformat(naive_time.isoformat() + offsets.pop())


@cache
def _find_zones_by_abbreviation(abbreviation: str, year: int) -> Collection[ZoneInfo]:
    """Return the zones that use `abbreviation` in the winter or the summer of `year`."""
    dates = (datetime(year, 1, 1), datetime(year, 7, 1))
    zones = map(ZoneInfo, available_timezones())
    return [zone for zone in zones if abbreviation in map(zone.tzname, dates)]


def convert_to_utc(time: datetime, default_timezone: tzinfo | None = None) -> datetime:
    """Return `time` as naive UTC, which is how nbgrader stores times.

    A naive `time` is in `default_timezone`, or in this computer's zone if that is None.
    """
    aware_time = time.replace(tzinfo=time.tzinfo or default_timezone)
    return aware_time.astimezone(UTC).replace(tzinfo=None)


def parse_timestamp(text: str, expected_timezone: tzinfo | None = None) -> datetime:
    """Parse a submission time as naive UTC. Raises InvalidTimeError.

    nbgrader omits the zone only from a UTC time with seconds. Any other time with no zone was
    typed by a person, who may have meant local time.
    """
    parsed = parse_time(text, expected_timezone)
    if parsed.precision == "day":
        raise InvalidTimeError(text.strip(), "it has no time of day")
    is_typed_without_zone = parsed.value.tzinfo is None and parsed.precision == "minute"
    if is_typed_without_zone and parsed.value.astimezone().utcoffset():
        raise InvalidTimeError(text.strip(), "it could be in UTC or in this computer's time zone")
    return convert_to_utc(parsed.value, UTC)


def read_timestamp(directory: Path, expected_timezone: tzinfo | None = None) -> datetime | None:
    """Return the time in `directory`/timestamp.txt as naive UTC, or None if there is none.

    Pass `get_exchange_timezone(course)` as `expected_timezone`.
    """
    path = directory / TIMESTAMP_FILENAME
    text = path.read_text("utf-8-sig", errors="replace") if path.exists() else ""
    return parse_timestamp(text, expected_timezone) if text.strip() else None


def write_timestamp(directory: Path, utc_time: datetime) -> None:
    """Write `directory`/timestamp.txt in the format of nbgrader's exchange."""
    write_atomically(directory / TIMESTAMP_FILENAME, f"{utc_time:%Y-%m-%d %H:%M:%S.%f} UTC")


def parse_timezone(name: str) -> ZoneInfo:
    """Return the IANA zone called `name`, or raise a UserError."""
    zone = _find_timezone(name.strip())
    if zone is None:
        raise UserError(f"'{name}' is not a time zone. Give one like --timezone Europe/Paris.")
    return zone


def get_exchange_timezone(course: Course) -> ZoneInfo | None:
    """Return the zone whose abbreviation the exchange writes in timestamps, if one is set."""
    name = course.config.Exchange.get("timezone")
    return _find_timezone(name) if name else None


def load_lms_timezone(course: Course) -> ZoneInfo | None:
    """Return the zone of the last `--timezone` option. None means this computer's zone."""
    path = course.root / LMS_TIMEZONE_PATH
    return parse_timezone(path.read_text("utf-8")) if path.exists() else None


def save_lms_timezone(course: Course, zone: ZoneInfo) -> None:
    """Store `zone`, so that omitting `--timezone` later changes nobody's lateness."""
    write_atomically(course.root / LMS_TIMEZONE_PATH, zone.key)
