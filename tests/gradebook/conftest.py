import time

import pytest
import tzlocal
from support.courses import make_plain_lab
from support.gradebook import copy_course
from support.marking import run_slr

from slrhelpers.gradebook.database import open_gradebook

TIMESTAMPS = {
    "early": "2030-09-20 23:59:59.500000 UTC",
    "minute": "2030-09-21 00:00:00 UTC",
    "days": "2030-09-23 08:00:00 UTC",
}


@pytest.fixture(scope="session")
def graded_course_template(make_course_fixture):
    course_fixture = make_course_fixture().write_source(make_plain_lab())
    for student, timestamp in TIMESTAMPS.items():
        course_fixture.submit(student, course_fixture.make_correct_submission(words=""))
        course_fixture.submit(student, timestamp.encode(), "timestamp.txt")
    course_fixture.grade()
    with open_gradebook(course_fixture.course) as gradebook:
        gradebook.add_student("absent", email="Absent@example.org")
    run_slr(course_fixture, "due", "sums", "2030-09-20 23:59 UTC", "--late", 25)
    return course_fixture


@pytest.fixture
def graded_course(graded_course_template, tmp_path):
    """Three students have 7 of 9 points, before 2.25 per day late. `absent` has no submission."""
    return copy_course(graded_course_template, tmp_path)


@pytest.fixture
def chicago_timezone(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/Chicago")
        time.tzset()
        tzlocal.reload_localzone()
        yield
    time.tzset()
    tzlocal.reload_localzone()
