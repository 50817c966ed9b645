"""Detecting a download's source, and the student that each file name gives."""

import unicodedata
from zoneinfo import ZoneInfo

import pytest
from support.courses import make_answer_cell, make_notebook, make_plain_lab, make_test_cell
from support.lms import make_zip_bytes, read_collected_files
from support.marking import make_zip, run_slr

from slrhelpers.errors import UserError
from slrhelpers.lms.collect import collect_download

DIRECTORY = "the directory"


@pytest.mark.parametrize(
    ("filename", "expected_source", "expected_path"),
    [
        ("ab_1_2_my_3_4_lab.ipynb", "Canvas", "ab-1/my_3_4_lab.ipynb"),
        ("submissions/a_b_LATE_1_2_x.ipynb", "Canvas", "a-b-1/x.ipynb"),
        ("LATE_anon_k3Zp9_55_x.ipynb", "Canvas", "anon-k3Zp9/x.ipynb"),
        ("Á B_7_assignsubmission_file/x.ipynb", "Moodle", "a-b/x.ipynb"),
        ("Á B_7_assignsubmission_file_/sub/x.ipynb", "Moodle", "a-b/sub/x.ipynb"),
        ("Á_B_7_assignsubmission_file_x_1_2_y.ipynb", "Moodle", "a-b/x_1_2_y.ipynb"),
        ("李 明_7_assignsubmission_file\\x.ipynb", "Moodle", "李-明/x.ipynb"),
        ("Con_7_assignsubmission_file/a:b?.ipynb", "Moodle", "_con/a_b_.ipynb"),
        ("HW_1_2_ab_attempt_2024-09-20-22-35-00_x.ipynb", "Blackboard", "ab/x.ipynb"),
        ("HW 1_ab_poging_2024-09-20-22-35-00_x.ipynb", "Blackboard", "ab/x.ipynb"),
        ("5-6 - A B - 2 mrt. 2024 2105 - x.ipynb", "Brightspace", "a-b-5/x.ipynb"),
        ("5-6 - A B-C - Sep 2, 2024 905 PM - x - y.ipynb", "Brightspace", "a-b-c-5/x - y.ipynb"),
        ("5-6 - A B - 2 September, 2024 21_05/x.ipynb", "Brightspace", "a-b-5/x.ipynb"),
        ("student-01.ipynb", DIRECTORY, "student-01/student-01.ipynb"),
        ("sums_ab (1).ipynb", DIRECTORY, "ab/sums_ab (1).ipynb"),
        ("ab/sums/sums.ipynb", DIRECTORY, "ab/sums.ipynb"),
        ("=1+1.ipynb", DIRECTORY, "1-1/=1+1.ipynb"),
        ("ab_2030_09_20.ipynb", DIRECTORY, "ab_2030_09_20/ab_2030_09_20.ipynb"),
        (unicodedata.normalize("NFD", "Zoë E/é.ipynb"), DIRECTORY, "zoe-e/é.ipynb"),
    ],
)
def test_filename_gives_source_and_student(
    course_fixture, collect_files, filename, expected_source, expected_path
):
    assert collect_files({filename: "work"}).source_description == expected_source
    paths = [path for path in read_collected_files(course_fixture) if "timestamp" not in path]
    assert paths == [expected_path]


@pytest.mark.parametrize(
    ("filenames", "expected_reason"),
    [
        (["ann_2030_10_20.ipynb", "bob_2030_10_20.ipynb"], "user 2030 would have several names"),
        (["ann_20_10_2030.ipynb", "bob_21_10_2030.ipynb"], "look like a date"),
        (["ann_20301020_1435_x.ipynb", "bob_20301021_1200_x.ipynb"], "look like a date"),
        (["lab_1_2_ann.ipynb", "lab_1_2_bob.ipynb"], "attachment 2 would be two different files"),
        (["sums_1_101_ann.ipynb", "sums_1_102_bob.ipynb"], "would be the lab's name"),
        (["hw_1_101_ann.ipynb", "hw_1_102_bob.ipynb", "hw_1_103_cy.ipynb"], "more notebooks"),
        (["ann.ipynb", "bob_12_34_x.ipynb"], "only 1 of 2 files"),
    ],
)
def test_ambiguous_download_is_rejected_without_system_option(
    course_fixture, tmp_path, filenames, expected_reason
):
    course_fixture.write_source(make_plain_lab())
    path = make_zip(tmp_path / "mail.zip", dict.fromkeys(filenames, "work"))
    both_options = rf"\n  --system canvas: \d.*\n  --system directory: {len(filenames)} students"
    with pytest.raises(UserError, match=f"{expected_reason}.*{both_options}"):
        run_slr(course_fixture, "collect", "sums", path)
    assert read_collected_files(course_fixture) == {}

    run_slr(course_fixture, "collect", "sums", path, "--system", "directory")
    assert len(course_fixture.course.list_submitters("sums")) == len(filenames)


def test_system_option_selects_lms(course_fixture, tmp_path):
    course_fixture.write_source(make_plain_lab())
    path = make_zip(tmp_path / "all.zip", {"ann.ipynb": "1", "bob_12_34_x.ipynb": "2"})
    output = run_slr(course_fixture, "collect", "sums", path, "--system", "Canvas")
    assert read_collected_files(course_fixture).keys() == {"bob-12/x.ipynb"}
    assert "Not placed:\n  ann.ipynb" in output


def test_directory_on_disk_is_collected_without_links_or_ignored_files(course_fixture, tmp_path):
    course_fixture.write_source(make_plain_lab())
    for name in ("class/a.ipynb", "class/b/x.ipynb", "class/notes.txt", "class/b/.DS_Store"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"work")
    (tmp_path / "class/b/link.ipynb").symlink_to(course_fixture.root / "source/sums/sums.ipynb")
    output = run_slr(course_fixture, "collect", "sums", tmp_path)
    assert read_collected_files(course_fixture).keys() == {"a/a.ipynb", "b/x.ipynb"}
    assert "class/notes.txt: its name gives no student" in output
    assert "class/b/link.ipynb: it is a link" in output


def test_class_in_nested_directories_is_found(course_fixture, collect_files):
    report = collect_files({"w/list.xlsx": "", "w/work/a/x.ipynb": "1", "w/work/b/x.ipynb": "2"})
    assert read_collected_files(course_fixture).keys() == {"a/x.ipynb", "b/x.ipynb"}
    assert [filename for filename, _ in report.skipped_files] == ["w/list.xlsx"]


@pytest.mark.parametrize(
    "filenames",
    [
        ["mon/a/x.ipynb", "mon/b/x.ipynb", "tue/c/x.ipynb", "tue/d/x.ipynb"],
        ["mon/a.ipynb", "mon/b.ipynb", "mon/c.ipynb", "tue/d.ipynb"],
        ["w/solution.ipynb", "w/work/a/sums.ipynb", "w/work/b/sums.ipynb"],
    ],
)
def test_section_directory_is_rejected(course_fixture, collect_files, filenames):
    with pytest.raises(UserError, match="seems to hold the work of several students"):
        collect_files(dict.fromkeys(filenames, "work"))
    assert read_collected_files(course_fixture) == {}


def test_student_directory_with_several_notebooks_is_not_a_section(collect_files):
    filenames = [f"{student}/{name}.ipynb" for student in "ab" for name in ("draft", "final")]
    filenames += ["c/try-1.ipynb", "c/try-2.ipynb"]
    assert collect_files(dict.fromkeys(filenames, "work")).outcomes.keys() == {"a", "b", "c"}


def test_numbered_copies_are_reported(collect_files):
    report = collect_files({"Untitled.ipynb": "1", "Untitled (1).ipynb": "2"})
    assert "2 files or directories have this student's name" in dict(report.notes)["Untitled"]


def test_ambiguous_brightspace_month_is_rejected(collect_files):
    with pytest.raises(UserError, match="5 October 2030 or 5 November 2030"):
        collect_files({"5-6 - A B - 5 listopada 2030 2105/x.ipynb": "work"})


def test_blackboard_receipt_delimits_username(course_fixture, collect_files):
    stem = "Lab_1_a_b_attempt_2024-09-20-22-35-00"
    files = {f"{stem}_x.ipynb": "work", f"{stem}.txt": "Name: Á B (a_b)\r\n"}
    assert collect_files(files, timezone=ZoneInfo("UTC")).outcomes == {"a_b": "new"}
    timestamp = read_collected_files(course_fixture)["a_b/timestamp.txt"]
    assert timestamp == b"2024-09-20 22:35:00.000000 UTC"


def test_timezone_option_is_stored(course_fixture, collect_files, tmp_path):
    path = make_zip(tmp_path / "a.zip", {"HW_a_attempt_2024-09-20-22-35-00_x.ipynb": "work"})
    run_slr(course_fixture, "collect", "sums", path, "--timezone", "Asia/Tokyo")
    collect_files({"HW_b_attempt_2024-09-20-22-35-00_x.ipynb": "work"})
    timestamp = read_collected_files(course_fixture)["b/timestamp.txt"]
    assert timestamp == b"2024-09-20 13:35:00.000000 UTC"


def test_download_of_another_lab_is_rejected(course_fixture, collect_files):
    course_fixture.lab_name = "other"
    cells = [make_answer_cell("y_answer", "y = 1"), make_test_cell("y", "assert y")]
    notebook = course_fixture.write_source(make_notebook(*cells)).make_submission()
    course_fixture.lab_name = "sums"
    with pytest.raises(UserError, match="These notebooks are other, not sums"):
        collect_files({"a_1_8_x.ipynb": notebook, "b_2_9_x.ipynb": notebook})
    assert read_collected_files(course_fixture) == {}


@pytest.mark.parametrize(
    ("filename", "expected_message"),
    [
        ("absent.zip", "There is no"),
        ("truncated.zip", "Download it again"),
        (".", "holds the course itself"),
        ("unnamed.zip", "such as sums.ipynb"),
    ],
)
def test_invalid_path_is_rejected(course_fixture, filename, expected_message):
    root = course_fixture.write_source(make_plain_lab()).root
    (root / "truncated.zip").write_bytes(make_zip_bytes({"a.ipynb": "work"})[:40])
    make_zip(root / "unnamed.zip", {"sums.ipynb": "work"})
    with pytest.raises(UserError, match=expected_message):
        collect_download(course_fixture.course, course_fixture.lab, root / filename)


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("a.zip --timezone Central", "not a time zone"),
        ("a.zip --system canvass", "Did you mean 'canvas'"),
        ("--system canvas", "give its PATH"),
    ],
)
def test_invalid_option_is_rejected(course_fixture, arguments, expected_message):
    course_fixture.write_source(make_plain_lab())
    with pytest.raises(UserError, match=expected_message):
        run_slr(course_fixture, "collect", "sums", *arguments.split())
