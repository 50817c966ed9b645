"""Due dates, late penalties and extensions."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from support.gradebook import REASON_OPTION, export_rows, load_scores, read_feedback
from support.marking import make_zip, run_slr

from slrhelpers.errors import UserError
from slrhelpers.gradebook.adjustments import Extension
from slrhelpers.gradebook.database import open_gradebook
from slrhelpers.gradebook.deadlines import load_student_due_dates, parse_due_date
from slrhelpers.gradebook.lateness import compute_extension


def test_late_penalty_is_percent_of_maximum_per_started_day(graded_course):
    assert load_scores(graded_course) == {"absent": None, "days": 0.25, "early": 7, "minute": 4.75}


def test_late_penalty_is_explained_in_export_and_feedback(graded_course):
    assert "late penalty of 2.25" in export_rows(graded_course, "sums")["minute"]["notes"]
    assert "late penalty of 2.25" in read_feedback(graded_course, "minute")


def test_late_option_overrides_nbgrader_plugin(graded_course):
    graded_course.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    run_slr(graded_course, "due", "sums", "--late", 50)
    assert load_scores(graded_course) == {"absent": None, "days": 0, "early": 7, "minute": 2.5}


def test_undo_removes_penalties_and_shows_changed_scores(graded_course):
    assert "Changed from 4.75" in run_slr(graded_course, "due", "sums", "--undo")
    assert load_scores(graded_course) == {"absent": None, "days": 7, "early": 7, "minute": 7}
    assert "late penalty" not in read_feedback(graded_course, "minute")


def test_per_hour_penalty_counts_started_hours(graded_course):
    output = run_slr(graded_course, "due", "sums", "--late", 1, "--per", "hour")
    assert "Each hour begun" in output
    grades = graded_course.load_grades()
    assert grades["minute"].penalty == pytest.approx(0.09)
    assert grades["days"].penalty == pytest.approx(57 * 0.09)
    assert grades["days"].notes[0].startswith("Late by up to 2 days 9 hours.")


def test_grace_period_spares_only_submissions_within_it(graded_course):
    run_slr(graded_course, "due", "sums", "--grace", "9h")
    # `days` is 56 hours late. Counted from the end of the grace period, that would be two days.
    assert load_scores(graded_course) == {"absent": None, "days": 0.25, "early": 7, "minute": 7}
    due_dates = load_student_due_dates(graded_course.course, "sums")
    assert due_dates["absent"] == datetime(2030, 9, 21, 8, 59, 59)


def test_new_date_keeps_late_policy(graded_course):
    run_slr(graded_course, "due", "sums", "--per", "hour", "--grace", "15m")
    output = run_slr(graded_course, "due", "sums", "2030-10-01 UTC")
    assert "Each hour begun after that costs 25%" in output
    assert "15 minutes" in output
    assert "minutes" not in run_slr(graded_course, "due", "sums", "--grace", "0")


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ("--late 101", "between 0 and 100"),
        ("--late nan", "between 0 and 100"),
        ("--grace 15", "such as 3d"),
        ("--grace 9999w", "at most 3650 days"),
        ("--undo --grace 15m", "no date or other option"),
    ],
)
def test_invalid_late_policy_is_rejected(graded_course, options, expected_message):
    with pytest.raises(UserError, match=expected_message):
        run_slr(graded_course, "due", "sums", *options.split())


def test_submission_without_time_is_never_reported_as_on_time(graded_course):
    notebook = graded_course.make_correct_submission(words="")
    download = {"flagged_LATE_1_11_sums.ipynb": notebook, "prompt_2_12_sums.ipynb": notebook}
    run_slr(graded_course, "collect", "sums", make_zip(graded_course.root / "all.zip", download))
    graded_course.submit("mailed", notebook)
    graded_course.grade()
    rows = export_rows(graded_course, "sums")
    assert [rows[student]["score"] for student in ("flagged-1", "mailed", "prompt-2")] == ["7"] * 3
    assert rows["flagged-1"]["notes"].startswith("Late, says the LMS")
    assert rows["mailed"]["notes"].startswith("May be late")
    assert rows["prompt-2"]["notes"] == ""


@pytest.mark.parametrize(
    ("text", "expected_timezone"),
    [
        ("2030-09-03 17:00", "America/Chicago"),
        ("2030-09-03T22:00Z", "UTC"),
        ("3 Sep 2030 5pm", "America/Chicago"),
        ("2030-09-03 17:00 UTC-5", "America/Chicago"),
        ("September 3, 2030 5:00 PM CDT", "America/Chicago"),
        ("2030-09-03 3pm PDT", "UTC"),
        ("2030-09-04 00:00 Europe/Paris", "Europe/Paris"),
    ],
)
def test_parse_due_date_returns_end_of_minute(text, expected_timezone, chicago_timezone):
    assert parse_due_date(text) == (datetime(2030, 9, 3, 22, 0, 59), expected_timezone)


def test_parse_due_date_applies_offset_to_end_of_day():
    due, _ = parse_due_date("2030-09-20 -05:00")
    assert due == datetime(2030, 9, 21, 4, 59, 59)


def test_parse_due_date_accepts_local_time_if_lms_has_same_offset(chicago_timezone):
    due, _ = parse_due_date("2030-09-03 17:00:00", ZoneInfo("America/Winnipeg"))
    assert due == datetime(2030, 9, 3, 22)


def test_parse_due_date_requires_zone_if_lms_has_other_offset(chicago_timezone):
    with pytest.raises(UserError, match='as in "2030-09-03 Europe/Paris"'):
        parse_due_date("2030-09-03", ZoneInfo("Europe/Paris"))


@pytest.mark.parametrize("text", ["03/09/2030 17:00", "Friday", "Sep 3", "2030-09-03 5pm IST", ""])
def test_parse_due_date_rejects_ambiguous_text(text, chicago_timezone):
    with pytest.raises(UserError, match="not one clear date"):
        parse_due_date(text)


@pytest.mark.parametrize(
    ("due_date", "length", "expected_hours"),
    [
        ("2030-11-01 23:59 America/New_York", "3d", 73),
        ("2030-11-01 23:59 America/New_York", "72h", 72),
        ("2030-11-01 23:59", "1w 2h", 171),
        ("2031-03-07 23:59 America/New_York", "3d", 71),
        ("2030-11-01 23:59 UTC", "3d", 72),
    ],
)
def test_extension_in_days_keeps_local_time(
    graded_course, chicago_timezone, due_date, length, expected_hours
):
    run_slr(graded_course, "due", "sums", due_date)
    run_slr(graded_course, "adjust", "sums", "early", "--extend", length, *REASON_OPTION)
    with open_gradebook(graded_course.course) as gradebook:
        row_extension = gradebook.find_submission("sums", "early").extension
    assert row_extension == timedelta(hours=expected_hours)
    assert "not in force" not in run_slr(graded_course, "adjust", "sums")


def test_extension_follows_due_date_across_daylight_saving_change(graded_course):
    run_slr(graded_course, "due", "sums", "2030-11-01 23:59 America/New_York")
    run_slr(graded_course, "adjust", "sums", "early", "--extend", "3d", *REASON_OPTION)
    run_slr(graded_course, "due", "sums", "2030-11-08 23:59 America/New_York")
    due_dates = load_student_due_dates(graded_course.course, "sums")
    assert due_dates["early"] - due_dates["days"] == timedelta(hours=72)


@seed(21)
@settings(max_examples=100, deadline=None, database=None)
@given(
    date=st.dates(datetime(2025, 1, 1).date(), datetime(2035, 1, 1).date()),
    days=st.integers(1, 400),
    timezone=st.sampled_from(["America/New_York", "Europe/Paris", "Australia/Lord_Howe", "UTC"]),
)
def test_extended_due_date_has_same_local_time(date, days, timezone):
    local_due = datetime(date.year, date.month, date.day, 23, 59, tzinfo=ZoneInfo(timezone))
    due = local_due.astimezone(UTC)
    extension = Extension("", timedelta(days=days).total_seconds(), days, timezone)
    extended_due = due + compute_extension(due.replace(tzinfo=None), extension)
    expected_text = f"{date + timedelta(days=days)} 23:59"
    assert f"{extended_due.astimezone(ZoneInfo(timezone)):%Y-%m-%d %H:%M}" == expected_text
