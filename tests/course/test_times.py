import random
import subprocess
import sys
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from babel.dates import format_datetime

from slrhelpers.course.times import (
    InvalidTimeError,
    convert_to_utc,
    parse_time,
    parse_timezone,
    read_timestamp,
)
from slrhelpers.errors import UserError

LANGUAGES = "en ca cs da de el es et fi fr hr hu id it ja lt lv nb nl pl pt ro ru sk sl sv tr uk"
# Long date patterns with a weekday, as a Moodle worksheet has them.
DEFAULT_PATTERN = "EEEE, d MMMM y, HH:mm"
PATTERN_BY_LANGUAGE = {
    "de": "EEEE, d. MMMM y, HH:mm",
    "fi": "EEEE d. MMMM y, H.mm",
    "hu": "y. MMMM d., EEEE, HH:mm",
    "ja": "y年 MM月 dd日(EEEE) HH:mm",
}


@pytest.fixture(autouse=True)
def chicago_timezone():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "America/Chicago")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_parse_time_reads_every_month_in_language(language):
    generator = random.Random(language)
    pattern = PATTERN_BY_LANGUAGE.get(language, DEFAULT_PATTERN)
    for month in range(1, 13):
        expected = datetime(2030, month, 1) + timedelta(minutes=generator.randrange(28 * 24 * 60))
        assert parse_time(format_datetime(expected, pattern, locale=language)).value == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Friday, 20 September 2030, 12:05 AM", "2030-09-20 00:05"),
        ("Friday, September 20, 2030, 12:35\u202fPM", "2030-09-20 12:35"),
        ("Friday, 20 September 2030, 22:35 PM", "2030-09-20 22:35"),
        ("vendredi 20 septembre 2030 à 22h35", "2030-09-20 22:35"),
        ("2030년 9월 20일(금) 오후 10:35", "2030-09-20 22:35"),
        ("2030-09-02 22:35:10", "2030-09-02 22:35:10"),
        ("2030/9/2 22:35", "2030-09-02 22:35"),
        ("02.09.2030 22:35", "2030-09-02 22:35"),
        ("20-09-2030 22:35", "2030-09-20 22:35"),
        ("9/20/2030 10:35 p.m.", "2030-09-20 22:35"),
        ("3/3/2030 5pm", "2030-03-03 17:00"),
    ],
)
def test_parse_time_reads_local_time(text, expected):
    assert parse_time(text).value == datetime.fromisoformat(expected)


@pytest.mark.parametrize(
    "text",
    [
        "2030-09-03 17:00",
        "2030-09-03T22:00Z",
        "2030-09-03 22:00:00.000000 UTC",
        "2030-09-03 17:00 UTC-5",
        "2030-09-03 17:00:00.000-05:00",
        "2030-09-04 03:30 +0530",
        "2030-09-04 00:00 +02",
        "4 Sep 2030 12am GMT+2",
        "September 3, 2030 5:00 PM CDT",
        "2030-09-03 3pm PDT",
        "2030-09-04 00:00 Europe/Paris",
        "2030-09-04 00:00 europe/paris",
    ],
)
def test_parse_time_applies_timezone(text):
    assert convert_to_utc(parse_time(text).value) == datetime(2030, 9, 3, 22)


def test_parse_time_keeps_named_zone():
    assert parse_time("2030-09-04 Europe/Paris").value.tzinfo == ZoneInfo("Europe/Paris")


@pytest.mark.parametrize(
    ("text", "expected_precision"),
    [
        ("2030-09-20 -05:00", "day"),
        ("20 Sep 2030 +02:00", "day"),
        ("20 Sep 2030 5pm", "minute"),
        ("2030-09-20 00:00 +02:00", "minute"),
        ("20 Sep 2030 17:00:00", "second"),
    ],
)
def test_parse_time_reports_precision(text, expected_precision):
    assert parse_time(text).precision == expected_precision


@pytest.mark.parametrize(
    ("text", "expected_reason"),
    [
        ("3/5/2030 22:35", "5 March 2030 or 3 May 2030"),
        ("5 listopada 2030, 10:05", "5 October 2030 or 5 November 2030"),
        ("2030-09-03 5pm IST", r"IST could be \+01:00 or .*\+05:30"),
        ("2030-07-03 5pm EST", "EST could be -04:00 or -05:00"),
        ("2030-07-03 5pm ET", "zone is not recognized"),
        ("2030-09-03 5pm Europe/Nowhere", "not a time zone"),
        ("2030-09-03 5pm PDT +02:00", "two time zones"),
        ("2030-09-03 -17:00", "not an offset"),
        ("20 Sep 2030 midnight", "start of a day"),
        ("9/20/30 22:35", "four-digit"),
        ("20 September 2573, 22:35", "Gregorian"),
        ("Sep 3", "four-digit"),
        ("-", "four-digit"),
        ("September 2030", "a day, a month and a year"),
        ("31 September 2030, 22:35", "a day, a month and a year"),
        ("2030 " * 100, "over 200 characters"),
    ],
)
def test_parse_time_rejects_unclear_text(text, expected_reason):
    with pytest.raises(InvalidTimeError, match=expected_reason):
        parse_time(text)


def test_iso_time_does_not_import_dateparser():
    script = (
        "import sys; from slrhelpers.course.times import parse_time;"
        "parse_time('2030-09-20 23:59 Europe/Paris'); print('dateparser' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@pytest.mark.parametrize(
    "text",
    ["2030-09-20 23:30 +02:00", "\ufeff2030-09-20 21:30 UTC\r\n", "2030-09-20 21:30:00"],
)
def test_read_timestamp_returns_utc(tmp_path, text):
    (tmp_path / "timestamp.txt").write_text(text, "utf-8")
    assert read_timestamp(tmp_path) == datetime(2030, 9, 20, 21, 30)


def test_read_timestamp_resolves_abbreviation_with_expected_timezone(tmp_path):
    (tmp_path / "timestamp.txt").write_text("2030-09-20 17:30:00.000000 IST")
    assert read_timestamp(tmp_path, ZoneInfo("Asia/Kolkata")) == datetime(2030, 9, 20, 12)


def test_read_timestamp_returns_none_for_missing_or_empty_file(tmp_path):
    assert read_timestamp(tmp_path) is None
    (tmp_path / "timestamp.txt").write_text("\n")
    assert read_timestamp(tmp_path) is None


@pytest.mark.parametrize(
    ("text", "expected_reason"),
    [("2030-09-20 21:30", "UTC or in this computer's"), ("2030-09-20 UTC", "no time of day")],
)
def test_read_timestamp_rejects_incomplete_time(tmp_path, text, expected_reason):
    (tmp_path / "timestamp.txt").write_text(text)
    with pytest.raises(InvalidTimeError, match=expected_reason):
        read_timestamp(tmp_path)


def test_parse_timezone_rejects_unknown_name():
    with pytest.raises(UserError, match="'Central' is not a time zone"):
        parse_timezone("Central")
