import pytest
from support.courses import make_plain_lab
from support.lms import read_collected_files
from support.marking import run_slr, to_bytes

from slrhelpers.errors import UserError
from slrhelpers.lms.collect import collect_from_exchange


@pytest.fixture
def submit_to_exchange(course_fixture, tmp_path):
    """A function that writes what `nbgrader submit` does, at 10:00 on `day` of September 2030."""
    course_fixture.write_source(make_plain_lab())
    course_fixture.configure(
        f"c.Exchange.root = {str(tmp_path)!r}", "c.CourseDirectory.course_id = 'default_course'"
    )

    def write_submission(login, day, lab_name="sums", filename="sums.ipynb", zone="UTC"):
        timestamp = f"2030-09-{day} 10:00:00.000000 {zone}"
        directory = tmp_path / f"default_course/inbound/{login}+{lab_name}+{timestamp}+xyz"
        directory.mkdir(parents=True)
        (directory / filename).write_bytes(to_bytes(course_fixture.make_correct_submission()))
        (directory / "timestamp.txt").write_text(timestamp)
        (directory / "submission_secret.txt").write_text("secret")

    return write_submission


def test_missing_exchange_suggests_path(course_fixture, submit_to_exchange):
    with pytest.raises(UserError, match="slr collect sums PATH"):
        run_slr(course_fixture, "collect", "sums")


def test_latest_submission_of_lab_is_collected(course_fixture, submit_to_exchange):
    submit_to_exchange("a", 12)
    submit_to_exchange("a", 11)
    submit_to_exchange("b", 11, lab_name="other")
    output = run_slr(course_fixture, "collect", "sums")
    assert "1 student from the exchange: 1 new" in output
    assert "a: the work was sent from the account" in output
    assert read_collected_files(course_fixture) == {
        "a/sums.ipynb": to_bytes(course_fixture.make_correct_submission()),
        "a/timestamp.txt": b"2030-09-12 10:00:00.000000 UTC",
        "a/submission_secret.txt": b"secret",
    }


def test_only_requested_logins_are_collected(course_fixture, submit_to_exchange):
    submit_to_exchange("a", 11)
    submit_to_exchange("b", 11)
    report = collect_from_exchange(course_fixture.course, course_fixture.lab, logins=["b"])
    assert report.outcomes == {"b": "new"}


def test_zones_are_applied_when_ordering_submissions(course_fixture, submit_to_exchange):
    course_fixture.configure("c.Exchange.timezone = 'America/Chicago'")
    for zone in ("+0200", "CDT", "UTC"):
        submit_to_exchange("a", 11, zone=zone)
    run_slr(course_fixture, "collect", "sums")
    assert read_collected_files(course_fixture)["a/timestamp.txt"].endswith(b"CDT")


def test_submission_with_unclear_time_is_reported(course_fixture, submit_to_exchange):
    submit_to_exchange("a", 11, zone="IST")
    assert "is skipped, since IST could be" in run_slr(course_fixture, "collect", "sums")


def test_before_duedate_selects_last_on_time_submission(course_fixture, submit_to_exchange):
    course_fixture.configure("c.ExchangeCollect.before_duedate = True")
    for login, day in [("a", 19), ("a", 20), ("a", 21), ("b", 22), ("b", 23)]:
        submit_to_exchange(login, day)

    def collect_days():
        run_slr(course_fixture, "collect", "sums")
        files = read_collected_files(course_fixture)
        return {login: int(files[f"{login}/timestamp.txt"][8:10]) for login in "ab"}

    assert collect_days() == {"a": 21, "b": 23}
    run_slr(course_fixture, "due", "sums", "2030-09-20 10:00 UTC")
    assert collect_days() == {"a": 20, "b": 23}
    run_slr(course_fixture, "adjust", "sums", "a", "--extend", "1d", "--reason", "ill")
    assert collect_days() == {"a": 21, "b": 23}


def test_renamed_notebook_gets_feedback_under_its_name(course_fixture, submit_to_exchange):
    submit_to_exchange("a", 11, filename="mine.ipynb")
    run_slr(course_fixture, "collect", "sums")
    course_fixture.grade()
    page_path = course_fixture.get_feedback_path("a")
    assert page_path.with_name("mine.html").read_bytes() == page_path.read_bytes()
