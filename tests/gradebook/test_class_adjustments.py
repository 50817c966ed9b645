"""Minimum points, dropped questions and make-up labs."""

import pytest
from support.courses import make_plain_lab
from support.gradebook import (
    REASON,
    REASON_OPTION,
    export_rows,
    load_scores,
    make_essay_lab,
    mark_essay,
    read_feedback,
    store_essay,
)
from support.marking import run_slr

from slrhelpers.errors import UserError

ORIGINAL_SCORES = {"absent": None, "days": 0.25, "early": 7, "minute": 4.75}


def adjust(course_fixture, arguments, lab_name="sums"):
    return run_slr(course_fixture, "adjust", lab_name, *arguments.split(), *REASON_OPTION)


def get_cells(row, *headings):
    return tuple(row[heading] for heading in headings)


def test_minimum_points_raise_only_lower_scores(graded_course):
    graded_course.mark("early", "words", 2)
    output = adjust(graded_course, "--all --question words --points 1")
    assert load_scores(graded_course) == {"absent": None, "days": 1.25, "early": 9, "minute": 5.75}
    assert "Changed from 4.75" in output
    assert "early" not in output
    assert "Everyone gets at least 1" in read_feedback(graded_course, "minute")
    assert export_rows(graded_course, "sums")["early"]["notes"] == ""


def test_minimum_points_apply_to_later_submissions(graded_course):
    adjust(graded_course, "--all --question root --points 3")
    graded_course.submit("absent", graded_course.make_submission())
    assert graded_course.grade()["absent"].score == 3


@pytest.mark.parametrize(
    ("options", "expected_status"),
    [("--points 1", "needs marking"), ("--points 2", "graded"), ("--drop", "graded")],
)
def test_answer_needs_marking_only_if_mark_can_matter(graded_course, options, expected_status):
    graded_course.submit("early", graded_course.make_correct_submission())
    graded_course.grade()
    adjust(graded_course, f"--all --question words {options}")
    assert graded_course.load_grades()["early"].status == expected_status


def test_dropped_question_leaves_scores_maximum_and_penalties(graded_course):
    adjust(graded_course, "--all --question root --drop")
    rows = export_rows(graded_course, "sums")
    assert get_cells(rows["early"], "score", "max_score", "root") == ("3", "5", "")
    assert rows["minute"]["score"] == "1.75"  # A day late costs 25% of 5.
    assert REASON in rows["early"]["notes"]
    course_rows = export_rows(graded_course)
    assert get_cells(course_rows["early"], "total", "max_total") == ("3", "5")
    assert course_rows["absent"]["max_total"] == "5"


def test_regrade_after_class_adjustments_reports_no_change(graded_course):
    adjust(graded_course, "--all --question root --drop")
    adjust(graded_course, "--all --question words --points 1")
    assert "Changed from" not in run_slr(graded_course, "grade", "sums")


@pytest.mark.parametrize(
    ("arguments", "undo_arguments"),
    [
        ("--all --question words --points 1", "--all --question words --points --undo"),
        ("--all --question root --drop", "--all --question root --undo"),
        ("--all --question root --drop", "--all --undo"),
    ],
)
def test_undo_restores_scores(graded_course, arguments, undo_arguments):
    adjust(graded_course, arguments)
    assert "Whole class" in run_slr(graded_course, "adjust", "sums")
    adjust(graded_course, undo_arguments)
    assert load_scores(graded_course) == ORIGINAL_SCORES
    assert "no adjustments" in run_slr(graded_course, "adjust", "sums")


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("--all --question root --points 5", "from 0 to 4"),
        ("--all --question root --points 1 --drop", "one of --points"),
        ("--all --points 1", "needs --question"),
        ("--all --extend 1d", "use `slr due`"),
        ("early --question root --drop", "Add --all"),
        ("--all --question words --reworded 1", "No mark for words"),
        ("--all --undo", "no such adjustment"),
        ("--make-up-for sums", "for itself"),
        ("--make-up-for summs", "Did you mean 'sums'"),
    ],
)
def test_invalid_class_adjustment_changes_nothing(graded_course, arguments, expected_message):
    with pytest.raises(UserError, match=expected_message):
        adjust(graded_course, arguments)
    assert "no adjustments" in run_slr(graded_course, "adjust", "sums")


@pytest.mark.parametrize("options", [["--drop"], ["--points", 1]])
def test_class_adjustment_requires_reason(graded_course, options):
    with pytest.raises(UserError, match="--reason"):
        run_slr(graded_course, "adjust", "sums", "--all", "--question", "root", *options)


@pytest.fixture
def make_up_course(graded_course):
    """`absent` has 2 of 3 points in the make-up `retake`, and `days` is not marked in it yet."""
    graded_course.lab_name = "retake"
    graded_course.write_source(make_essay_lab(["One.", "Two.", "Three."], points=3))
    for student in ("absent", "days"):
        store_essay(graded_course, student, "An answer.")
    mark_essay(graded_course, "absent", points=2)
    graded_course.lab_name = "sums"
    adjust(graded_course, "--make-up-for sums", lab_name="retake")
    return graded_course


def test_last_question_with_points_cannot_be_dropped(make_up_course):
    with pytest.raises(UserError, match="would have no points"):
        adjust(make_up_course, "--all --question essay --drop", lab_name="retake")


def test_make_up_counts_scaled_in_original_column_only(make_up_course):
    rows = export_rows(make_up_course)
    assert "retake" not in rows["absent"]
    cells = {student: get_cells(row, "sums", "total", "max_total") for student, row in rows.items()}
    assert cells == {
        "absent": ("6", "6", "9"),
        "days": ("", "", "9"),
        "early": ("7", "7", "9"),
        "minute": ("4.75", "4.75", "9"),
    }


def test_make_up_replaces_score_in_original_table(make_up_course):
    rows = export_rows(make_up_course, "sums")
    assert get_cells(rows["absent"], "status", "score", "max_score") == ("graded", "6", "9")
    assert "Its score is 2 out of 3" in rows["absent"]["notes"]
    assert get_cells(rows["days"], "status", "root") == ("needs marking", "")


def test_make_up_counts_for_student_excused_from_original(make_up_course):
    adjust(make_up_course, "absent --excuse")
    assert load_scores(make_up_course)["absent"] == 6


def test_student_excused_from_make_up_keeps_original_score(make_up_course):
    adjust(make_up_course, "days --excuse", lab_name="retake")
    assert load_scores(make_up_course)["days"] == 0.25


def test_status_asks_to_mark_make_up_and_not_original(make_up_course):
    output = run_slr(make_up_course, "status")
    assert "slr mark retake" in output
    assert "slr export sums" in output


def test_undone_make_up_counts_for_all_students(make_up_course):
    adjust(make_up_course, "--make-up-for --undo", lab_name="retake")
    assert load_scores(make_up_course) == ORIGINAL_SCORES
    assert export_rows(make_up_course)["early"]["max_total"] == "12"


@pytest.mark.parametrize(
    ("lab_name", "original_name", "expected_message"),
    [("third", "retake", "Use --make-up-for sums"), ("sums", "third", "has a make-up")],
)
def test_chain_of_make_ups_is_rejected(make_up_course, lab_name, original_name, expected_message):
    make_up_course.lab_name = "third"
    make_up_course.write_source(make_plain_lab())
    with pytest.raises(UserError, match=expected_message):
        adjust(make_up_course, f"--make-up-for {original_name}", lab_name)


def test_table_states_dropped_question_once_for_large_class(course_fixture):
    course_fixture.write_source(make_plain_lab())
    for number in range(6):
        course_fixture.submit(f"simulated-{number}", course_fixture.make_correct_submission())
    course_fixture.grade()
    output = adjust(course_fixture, "--all --question root --drop")
    table, _, shared_notes = output.partition("For every score above:")
    assert "is not counted" not in table
    assert shared_notes.count("is not counted") == 1
