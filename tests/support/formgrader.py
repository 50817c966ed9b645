"""Pressing Formgrader's buttons, and submitting as a student by each route."""

import shutil

import nbformat
from nbgrader.auth import Authenticator
from nbgrader.exchange.default import (
    ExchangeFetchAssignment,
    ExchangeFetchFeedback,
    ExchangeSubmit,
)
from support.lms import Participant, write_worksheet
from support.marking import make_zip, run_slr
from support.publishing import release_without_validation

# How each LMS names one student's file. An attempt's number is both its minute and its upload id.
FILENAME_FORMATS = {
    "Canvas": "examplebo_11_{number}_{filename}",
    "Moodle": "Bo Example_11_assignsubmission_file/{filename}",
    "Blackboard": "Sums_bo_attempt_2024-09-01-10-{number:02}-00_{filename}",
    "Brightspace": "11-77 - Bo Example - Sep 1, 2024 10{number:02} AM/{filename}",
}
LMS_NAMES = list(FILENAME_FORMATS)


def configure_exchange(course_fixture):
    """Give the course an exchange, and install the plugins."""
    (course_fixture.root / "exchange").mkdir()
    course_fixture.configure(
        "from slrhelpers.grading.plugins import configure",
        "c.CourseDirectory.course_id = 'regression'",
        f"c.Exchange.root = {str(course_fixture.root / 'exchange')!r}",
        "configure(c)",
    )
    return course_fixture


def open_exchange(course_fixture):
    """Configure the exchange, and release the fixture's lab to it."""
    release_without_validation(configure_exchange(course_fixture))
    press_button(course_fixture, "release_assignment")
    return course_fixture


def press_button(course_fixture, action, *arguments):
    """Call the NbGraderAPI method `action` for the lab, which must succeed. Return its log."""
    result = getattr(course_fixture.formgrader, action)(course_fixture.lab_name, *arguments)
    assert result["success"], result
    return result.get("log", "")


def list_autograded_students(course_fixture):
    """Return the students whom Formgrader does not show as "needs autograding"."""
    rows = course_fixture.formgrader.get_submissions(course_fixture.lab_name)
    return {row["student"] for row in rows if row["autograded"]}


def collect_email(course_fixture, login, notebook):
    """Save `notebook` as a TA would from an email, and collect it."""
    path = course_fixture.root / "mail" / f"{login}.ipynb"
    path.parent.mkdir(exist_ok=True)
    nbformat.write(notebook, path)
    run_slr(course_fixture, "collect", course_fixture.lab_name, path.parent)


def collect_from_lms(course_fixture, lms_name, notebook, number, filename="sums.ipynb"):
    """Collect `notebook` as attempt `number` of the LMS's one student, and return their id."""
    member = FILENAME_FORMATS[lms_name].format(number=number, filename=filename)
    path = make_zip(course_fixture.root / "download.zip", {member: notebook})
    options = ["--system", lms_name, "--timezone", "UTC"]
    if lms_name == "Moodle":  # its times are in the worksheet
        participant = Participant(11, "Bo Example", submission_time=f"2024-09-01 10:{number:02}")
        options += ["--gradebook", write_worksheet(path.with_name("grades.csv"), [participant])]
    run_slr(course_fixture, "collect", course_fixture.lab_name, path, *options)
    student_ids = course_fixture.course.list_submitters(course_fixture.lab_name)
    (student_id,) = [student_id for student_id in student_ids if "bo" in student_id]
    return student_id


def _get_lab_directory(course_fixture, login):
    return course_fixture.root / "homes" / login / course_fixture.lab_name


def _run_as_student(exchange_class, course_fixture, login):
    course = course_fixture.course
    course.coursedir.assignment_id = course_fixture.lab_name
    course.coursedir.student_id = login
    home = _get_lab_directory(course_fixture, login).parent
    exchange_class(
        coursedir=course.coursedir,
        config=course.config,
        authenticator=Authenticator(),
        assignment_dir=str(home),
        cache=str(home / "cache"),
    ).start()


def fetch_lab(course_fixture, login):
    """Fetch the lab, and return the directory that it is in."""
    _run_as_student(ExchangeFetchAssignment, course_fixture, login)
    return _get_lab_directory(course_fixture, login)


def submit_to_exchange(course_fixture, login, notebook, filename="sums.ipynb"):
    """Submit `notebook`, as the only file. The lab must have been released to the exchange."""
    directory = _get_lab_directory(course_fixture, login)
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    nbformat.write(notebook, directory / filename)
    _run_as_student(ExchangeSubmit, course_fixture, login)


def fetch_feedback(course_fixture, login):
    """Return the text of each page that the student can fetch, in order of submission."""
    _run_as_student(ExchangeFetchFeedback, course_fixture, login)
    paths = _get_lab_directory(course_fixture, login).glob("feedback/*/*.html")
    return [path.read_text("utf-8") for path in sorted(paths)]
