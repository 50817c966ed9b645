from itertools import count

import pytest
from support.courses import make_plain_lab
from support.marking import make_zip, run_slr

from slrhelpers.lms.collect import CollectOptions, collect_download


@pytest.fixture(scope="session")
def graded_course(make_course_fixture, tmp_path_factory):
    """Canvas users 1 and 2 score 9 and 7. User 3 is unmarked, and user 4 has no notebook."""
    course_fixture = make_course_fixture().write_source(make_plain_lab())
    files = {
        "s_1_1_sums.ipynb": course_fixture.make_correct_submission(),
        "s_2_2_sums.ipynb": course_fixture.make_correct_submission(words=""),
        "s_3_3_sums.ipynb": course_fixture.make_correct_submission(),
        "s_4_4_sums.ipynb": "not a notebook",
    }
    download_path = make_zip(tmp_path_factory.mktemp("lms") / "all.zip", files)
    run_slr(course_fixture, "collect", "sums", download_path)
    course_fixture.grade()
    course_fixture.mark("s-1", "words", 2)
    return course_fixture


@pytest.fixture
def write_gradebook(tmp_path):
    def write_text(text):
        path = tmp_path / "in.csv"
        path.write_text(text, encoding="utf-8")
        return path

    return write_text


@pytest.fixture
def collect_files(course_fixture, tmp_path):
    """A function that collects a zip of `files`, dated `day`, and returns the report."""
    course_fixture.write_source(make_plain_lab())
    zip_numbers = count()

    def collect_zip(files, day=1, **options):
        path = make_zip(tmp_path / f"{next(zip_numbers)}.zip", files, day)
        course, lab = course_fixture.course, course_fixture.lab
        return collect_download(course, lab, path, CollectOptions(**options))

    return collect_zip


@pytest.fixture
def collect_and_grade(course_fixture, tmp_path):
    """A function that submits 7 points of work under each name. A day late costs 0.9."""
    course_fixture.write_source(make_plain_lab())
    run_slr(course_fixture, "due", "sums", "2030-09-20 23:59 UTC", "--late", "10")

    def collect_names(filenames, *options, day=1):
        notebook = course_fixture.make_correct_submission(
            words="", total_answer=f"total = 20  # {day}"
        )
        path = make_zip(tmp_path / "all.zip", dict.fromkeys(filenames, notebook), day)
        output = run_slr(
            course_fixture, "collect", "sums", path, "--timezone", "America/Chicago", *options
        )
        course_fixture.grade()
        return output

    return collect_names
