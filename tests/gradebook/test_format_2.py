"""A course that commit 49914ed stored opens whole. make_format_2.py describes its contents.

The expected scores, statuses and comments are the ones that 49914ed gives for the same steps.
"""

import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from support.courses import CourseFixture
from support.marking import fill_sheet, read_sheet_records, run_slr

UNREAD_SHEET = "marking/films-round-2.xlsx"
# Status, total score, points for `slope` and points for `words`, as the export writes them.
STORED_SCORES = {
    "blank-11": ("graded", "4", "4", "0"),
    "changed-8": ("needs marking", "4", "4", ""),
    "excused-7": ("excused", "", "", ""),
    "extended-5": ("graded", "5.5", "4", "3.5"),
    "full-1": ("graded", "8", "4", "4"),
    "late-4": ("graded", "2", "4", "2"),
    "login12": ("graded", "6", "4", "2"),
    "regraded-6": ("graded", "3", "3", "0"),
    "rubric-2": ("graded", "6", "4", "2"),
    "typed-3": ("graded", "6.5", "4", "2.5"),
    "unread-9": ("needs marking", "0", "0", ""),
    "unreadpoints-10": ("needs marking", "4", "4", ""),
}
SCORES_AFTER_UNREAD_SHEET = STORED_SCORES | {
    "unread-9": ("graded", "3", "0", "3"),
    "unreadpoints-10": ("graded", "5", "4", "1"),
}
EXPECTED_NOTE_FRAGMENTS = {
    "excused-7": ["Excused", "Joined in week 3"],
    "extended-5": ["Extension of 1 day", "Illness", "penalty of 2"],
    "late-4": ["2 days", "penalty of 4"],
    "login12": ["rubric-2", "Worked as a pair"],
    "regraded-6": ["set to 3", "Regrade request"],
}
UNITS_LINE = "Gives the slope with its units."
AVERAGE_LINE = "Says that the difference is on average."
CAUSE_LINE = "Claims no cause."
EXPECTED_FEEDBACK = {
    "changed-8": set(),
    "extended-5": {CAUSE_LINE},
    "full-1": set(),
    "late-4": {UNITS_LINE},
    "login12": {"The units are right.", AVERAGE_LINE, CAUSE_LINE},
    "regraded-6": {UNITS_LINE, AVERAGE_LINE, CAUSE_LINE},
    "rubric-2": {"The units are right.", AVERAGE_LINE, CAUSE_LINE},
    "typed-3": {"Nearly."},
    "unread-9": {"From the unread sheet.", CAUSE_LINE},
}


@pytest.fixture
def stored_course(tmp_path, launcher):
    shutil.unpack_archive(Path(__file__).with_name("format-2.zip"), tmp_path)
    return CourseFixture(tmp_path, launcher, "films")


def export_rows(course_fixture, lab_name="films"):
    run_slr(course_fixture, "export", lab_name)
    rows = read_sheet_records(course_fixture.root / f"marking/{lab_name}-scores.csv")
    return {row["student_id"]: row for row in rows}


def export_scores(course_fixture):
    return {
        student_id: (row["status"], row["score"], row["slope"], row["words"])
        for student_id, row in export_rows(course_fixture).items()
    }


def find_published_comments(course_fixture, student_id):
    """Return the comments and rubric lines of the course that are on one student's page."""
    page = course_fixture.get_feedback_path(student_id).read_text("utf-8")
    page_text = BeautifulSoup(page, "html.parser").get_text()
    candidates = {"About the first attempt."}.union(*EXPECTED_FEEDBACK.values())
    return {candidate for candidate in candidates if candidate in page_text}


def test_scores_and_statuses_are_unchanged(stored_course):
    assert export_scores(stored_course) == STORED_SCORES


def test_adjustments_and_penalties_are_in_notes(stored_course):
    notes = {student_id: row["notes"] for student_id, row in export_rows(stored_course).items()}
    for student_id, expected_fragments in EXPECTED_NOTE_FRAGMENTS.items():
        for fragment in expected_fragments:
            assert fragment in notes[student_id]


@pytest.mark.parametrize("is_regraded", [False, True])
def test_unread_sheet_is_entered_and_comments_are_published(stored_course, is_regraded):
    if is_regraded:
        run_slr(stored_course, "grade", "films")
        assert export_scores(stored_course) == STORED_SCORES
    run_slr(stored_course, "mark", "films", UNREAD_SHEET)
    assert export_scores(stored_course) == SCORES_AFTER_UNREAD_SHEET
    published = {
        student_id: find_published_comments(stored_course, student_id)
        for student_id in EXPECTED_FEEDBACK
    }
    assert published == EXPECTED_FEEDBACK


def test_sheet_that_was_read_can_be_corrected(stored_course):
    corrections = {"Misses lines 2 and 3.": (None, "Better than I thought.", "2")}
    sheet_path = fill_sheet(stored_course.root / "marking/films.xlsx", corrections)
    run_slr(stored_course, "mark", "films", sheet_path)
    corrected_score = ("graded", "7", "4", "3")
    expected_scores = STORED_SCORES | {"rubric-2": corrected_score, "login12": corrected_score}
    assert export_scores(stored_course) == expected_scores
    assert "Better than I thought." in stored_course.get_feedback_path("rubric-2").read_text()
    assert find_published_comments(stored_course, "rubric-2") == {AVERAGE_LINE}


def test_old_comment_in_unread_sheet_is_not_published_beside_new_answer(stored_course):
    sheet_path = fill_sheet(stored_course.root / UNREAD_SHEET, {"Second attempt.": 3})
    run_slr(stored_course, "mark", "films", sheet_path)
    assert export_scores(stored_course)["changed-8"] == ("graded", "7", "4", "3")
    assert find_published_comments(stored_course, "changed-8") == set()


def test_lms_metadata_matches_students_to_upload_rows(stored_course):
    run_slr(stored_course, "mark", "films", UNREAD_SHEET)
    run_slr(stored_course, "export", "films", "--into", "canvas.csv", "-o", "upload.csv")
    _, *rows = read_sheet_records(stored_course.root / "upload.csv")
    assert {row["Student"]: row["films (7001)"] for row in rows} == {
        "Full": "8",
        "Rubric": "6",
        "Typed": "6.5",
        "Late": "2",
        "Extended": "5.5",
        "Regraded": "3",
        "Excused": "EX",
        "Unread": "3",
        "Unreadpoints": "5",
        "Blank": "4",
        "Partner": "6",
    }


def test_one_file_notebook_is_graded_on_same_personal_sample(stored_course):
    expected_slope = 52.56206754468924  # For the sample that the id "login1" draws.
    run_slr(stored_course, "grade", "sample")
    row = export_rows(stored_course, "sample")["full-1"]
    assert (row["status"], row["score"]) == ("graded", "3")
    stored_course.lab_name = "sample"
    (check_result,) = stored_course.load_grades()["full-1"].result.answers["slope"].findings
    assert check_result.value == pytest.approx(expected_slope)
