import shutil
from itertools import permutations

import pytest
from support.courses import make_plain_lab
from support.lms import read_collected_files
from support.marking import make_zip

from slrhelpers.lms.collect import collect_download

# The file names of one student's three attempts, oldest first.
FILENAMES_BY_SOURCE = {
    "Canvas": ["a_1_98_x.ipynb", "a_1_99_x-1.ipynb", "a_1_100_x-2.ipynb"],
    "Moodle": ["A_1_assignsubmission_file/x.ipynb"] * 3,
    "Blackboard": [f"HW_a_attempt_2024-09-0{day}-10-00-00_x.ipynb" for day in (1, 2, 3)],
    "Brightspace": [
        f"1-2 - A - {date}, 2024 100 PM/x.ipynb" for date in ("Sep 9", "Sep 10", "Oct 1")
    ],
    "directory": ["a.ipynb"] * 3,
}
EMAILED = "a.ipynb"
FROM_MOODLE = "A_1_assignsubmission_file/x.ipynb"


def read_notebooks(course_fixture, directory_name="submitted"):
    files = read_collected_files(course_fixture, directory_name)
    return sorted(content for path, content in files.items() if path.endswith(".ipynb"))


@pytest.mark.parametrize("source", FILENAMES_BY_SOURCE)
def test_latest_attempt_counts_in_any_collection_order(make_course_fixture, tmp_path, source):
    paths = [
        make_zip(tmp_path / f"{index}.zip", {filename: f"v{index}"}, day=index + 1)
        for index, filename in enumerate(FILENAMES_BY_SOURCE[source])
    ]
    for ordered_paths in permutations(paths):
        course_fixture = make_course_fixture().write_source(make_plain_lab())
        course, lab = course_fixture.course, course_fixture.lab
        for path in (*ordered_paths, ordered_paths[0]):
            collect_download(course, lab, path)
        assert read_notebooks(course_fixture) == [b"v2"]
        assert read_notebooks(course_fixture, "attempts") == [b"v0", b"v1"]


@pytest.mark.parametrize("source", ["Blackboard", "Brightspace"])
def test_latest_of_several_attempts_in_one_download_counts(course_fixture, collect_files, source):
    collect_files({FILENAMES_BY_SOURCE[source][index]: f"v{index}" for index in (1, 2, 0)})
    assert read_notebooks(course_fixture) == [b"v2"]
    assert read_notebooks(course_fixture, "attempts") == [b"v0", b"v1"]


def test_earlier_file_that_is_submitted_again_counts(course_fixture, collect_files):
    for day, content in enumerate(["v0", "v1", "v0"], start=1):
        collect_files({FROM_MOODLE: content}, day=day)
    assert read_notebooks(course_fixture) == [b"v0"]


def test_fresh_download_does_not_replace_emailed_correction(course_fixture, collect_files):
    collect_files({FROM_MOODLE: "corrupt"}, day=1)
    collect_files({EMAILED: "corrected"}, day=2)
    report = collect_files({FROM_MOODLE: "corrupt"}, day=3)
    assert read_notebooks(course_fixture) == [b"corrected"]
    assert "was collected before" in report.notes[0][1]


@pytest.mark.parametrize(
    ("first_name", "first_day", "second_name", "second_day", "expected_content"),
    [
        (EMAILED, 9, FROM_MOODLE, 1, b"first"),
        (EMAILED, 1, FROM_MOODLE, 9, b"second"),
        (EMAILED, 9, "HW_a_attempt_2024-09-02-10-00-00_x.ipynb", 20, b"first"),
        ("HW_a_attempt_2024-09-09-10-00-00_x.ipynb", 20, EMAILED, 2, b"first"),
        ("HW_a_attempt_2024-09-09-10-00-00_x.ipynb", 20, EMAILED, 12, b"second"),
        (FROM_MOODLE, 20, EMAILED, 12, b"second"),
    ],
)
def test_attempts_from_two_sources_are_compared_by_date_and_reported(
    course_fixture, collect_files, first_name, first_day, second_name, second_day, expected_content
):
    collect_files({first_name: "first"}, day=first_day)
    report = collect_files({second_name: "second"}, day=second_day)
    assert read_notebooks(course_fixture) == [expected_content]
    assert [student_id for student_id, _ in report.notes] == ["a"]


def test_earlier_attempt_counts_after_current_one_is_removed(course_fixture, collect_files):
    collect_files({FROM_MOODLE: "correct"})
    collect_files({EMAILED: "mistaken"}, day=2)
    shutil.rmtree(course_fixture.root / "submitted/a/sums")
    collect_files({FROM_MOODLE: "correct"})
    assert read_notebooks(course_fixture) == [b"correct"]


def test_later_pdf_does_not_replace_notebook(course_fixture, collect_files):
    collect_files({"a_1_1_x.ipynb": "work"})
    report = collect_files({"a_1_2_x.pdf": "print"})
    assert "has no notebook" in report.notes[0][1]
    assert read_collected_files(course_fixture) == {"a-1/x.ipynb": b"work"}
    assert read_collected_files(course_fixture, "attempts") == {"a-1/1/x.pdf": b"print"}


def test_earlier_notebook_replaces_pdf(course_fixture, collect_files):
    collect_files({"a_1_2_x.pdf": "print"})
    collect_files({"a_1_1_x.ipynb": "work"})
    assert read_collected_files(course_fixture) == {"a-1/x.ipynb": b"work"}


def test_collecting_again_keeps_manual_edits(course_fixture, collect_files):
    files = {"HW_a_attempt_2024-09-20-22-35-00_x.ipynb": "work"}
    collect_files(files)
    for filename in ("x.ipynb", "timestamp.txt"):
        (course_fixture.root / "submitted/a/sums" / filename).write_bytes(b"edited")
    collect_files(files)
    assert set(read_collected_files(course_fixture).values()) == {b"edited"}


def test_replaced_manual_submission_moves_to_attempts(course_fixture, collect_files):
    course_fixture.submit("a", b"manual")
    assert collect_files({"A.ipynb": "newer"}).outcomes == {"a": "updated"}
    assert read_collected_files(course_fixture, "attempts") == {"a/1/sums.ipynb": b"manual"}


@pytest.mark.parametrize("completed_move_count", [1, 2])
def test_next_collect_completes_interrupted_replacement(
    course_fixture, collect_files, monkeypatch, completed_move_count
):
    collect_files({"a_1_1_x.ipynb": "v0"})
    real_move = shutil.move
    destinations = []

    def move_until_killed(source, destination):
        if len(destinations) == completed_move_count:
            raise KeyboardInterrupt
        destinations.append(real_move(source, destination))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "move", move_until_killed)
        collect_files({"a_1_2_x.ipynb": "v1"})
    (course_fixture.root / "attempts/.unpacking-abandoned").mkdir()

    collect_files({"b_2_3_x.ipynb": "other"})

    assert read_collected_files(course_fixture)["a-1/x.ipynb"] == b"v1"
    assert read_collected_files(course_fixture, "attempts") == {"a-1/1/x.ipynb": b"v0"}
    assert not list(course_fixture.root.glob("attempts/.*"))
