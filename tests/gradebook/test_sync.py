"""Commands that read write nothing, and syncing makes nbgrader's tables agree with ours."""

from datetime import datetime

import pytest
from filelock import FileLock
from support.gradebook import load_scores
from support.marking import run_slr

from slrhelpers.course.course import LOCK_FILENAME
from slrhelpers.gradebook.database import open_gradebook
from slrhelpers.gradebook.deadlines import record_submission_times
from slrhelpers.gradebook.lab_records import hash_submission
from slrhelpers.gradebook.register import open_result_writer
from slrhelpers.gradebook.results import Fingerprint
from slrhelpers.gradebook.sync import sync_student_grades

STUDENTS = {"days", "early", "minute"}


def sync(course_fixture):
    sync_student_grades(course_fixture.course, course_fixture.lab)


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def get_autograded_students(course_fixture):
    return course_fixture.formgrader.get_autograded_students("sums")


def get_timestamp_path(course_fixture, student):
    return course_fixture.course.get_submitted_directory(student, "sums") / "timestamp.txt"


@pytest.mark.parametrize(
    "command",
    [
        "status",
        "due sums",
        "adjust sums",
        "report sums -o ../report.html",
        "export sums -o ../scores.csv",
        "export -o ../scores.csv",
    ],
)
def test_reading_command_leaves_locked_course_unchanged(graded_course, command):
    with open_gradebook(graded_course.course) as gradebook:  # Makes the stored penalties stale.
        gradebook.update_or_create_assignment("sums", duedate=datetime(2030, 9, 1))
    with FileLock(graded_course.root / LOCK_FILENAME):
        original_files = read_files(graded_course.root)
        run_slr(graded_course, *command.split())
        assert read_files(graded_course.root) == original_files


def test_export_works_with_read_only_database(graded_course):
    url = f"sqlite:///file:{graded_course.root}/gradebook.db?mode=ro&uri=true"
    graded_course.configure(f"c.CourseDirectory.db_url = {url!r}")
    run_slr(graded_course, "export", "sums", "-o", "../scores.csv")
    assert "early,graded,7" in (graded_course.root.parent / "scores.csv").read_text()


def test_late_penalty_is_copied_to_nbgrader(graded_course):
    with open_gradebook(graded_course.course) as gradebook:
        assert gradebook.find_submission("sums", "minute").late_submission_penalty == 2.25


def test_submission_timed_by_lms_is_autograded_in_formgrader(graded_course):
    get_timestamp_path(graded_course, "early").unlink()
    times = {"early": datetime(2030, 9, 21, 12)}
    record_submission_times(graded_course.course, graded_course.lab, times)
    assert graded_course.grade()["early"].score == 4.75
    assert get_autograded_students(graded_course) == STUDENTS


def test_earlier_result_keeps_its_lms_time_after_late_unreadable_resubmission(graded_course):
    course, lab = graded_course.course, graded_course.lab
    get_timestamp_path(graded_course, "early").unlink()
    record_submission_times(course, lab, {"early": datetime(2030, 9, 20)})
    graded_course.grade()
    graded_course.submit("early", b"not a notebook")
    record_submission_times(course, lab, {"early": datetime(2030, 9, 23)})
    assert graded_course.grade()["early"].score == 7


def test_timestamp_with_offset_is_applied_and_autograded_in_formgrader(graded_course):
    get_timestamp_path(graded_course, "minute").write_text("2030-09-21 01:30 +02:00")
    assert graded_course.grade()["minute"].score == 7
    assert load_scores(graded_course)["minute"] == 7
    assert get_autograded_students(graded_course) == STUDENTS


def test_resubmission_with_same_timestamp_needs_autograding_until_reverted(graded_course):
    original_bytes = get_timestamp_path(graded_course, "days").with_name("sums.ipynb").read_bytes()
    graded_course.submit("days", graded_course.make_submission())
    sync(graded_course)
    assert get_autograded_students(graded_course) == STUDENTS - {"days"}
    graded_course.submit("days", original_bytes)
    assert load_scores(graded_course)["days"] == 0.25
    sync(graded_course)
    assert get_autograded_students(graded_course) == STUDENTS


@pytest.mark.parametrize(
    ("is_resubmitted", "will_be_retried", "expected_score"),
    [(False, True, 7), (True, False, 7), (True, True, None)],
)
def test_earlier_result_stands_unless_grader_failed_on_new_submission(
    graded_course, is_resubmitted, will_be_retried, expected_score
):
    course, lab = graded_course.course, graded_course.lab
    if is_resubmitted:
        graded_course.submit("early", graded_course.make_submission())
    grader_digest = "" if will_be_retried else "digest"
    fingerprint = Fingerprint(hash_submission(course, lab, "early"), lab.digest, grader_digest)
    with open_result_writer(course, lab) as (writer, records):
        writer.store_error("early", fingerprint, "It failed.", records.results["early"])
    grade = graded_course.load_grades()["early"]
    assert grade.score == expected_score
    assert "It failed." in grade.error_message
