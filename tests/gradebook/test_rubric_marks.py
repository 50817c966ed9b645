"""Marks hold rubric lines, and follow edits of the rubric."""

import pytest
from support.gradebook import copy_course, load_scores, make_essay_lab, mark_essay, store_essay
from support.marking import run_slr

from slrhelpers.gradebook.database import open_gradebook
from slrhelpers.gradebook.rubric_marks import match_lines
from slrhelpers.gradebook.sync import sync_student_grades

UNITS = "Gives the slope with its units"
AVERAGE = "Says that the difference is on average"
CAUSE = "Claims no cause"
ORIGINAL_SCORES = {"blank": 0, "full": 3, "missed": 2, "typed": 1.5}


@pytest.mark.parametrize(
    ("new_lines", "expected_indexes", "expected_rewordings"),
    [
        ((CAUSE, UNITS, AVERAGE), {0: 1, 1: 2, 2: 0}, {}),
        ((UNITS, CAUSE), {0: 0, 2: 1}, {}),
        ((UNITS, AVERAGE, CAUSE, "Is brief"), {0: 0, 1: 1, 2: 2}, {}),
        (("Gives the slope, with the units", AVERAGE, CAUSE), {0: 0, 1: 1, 2: 2}, {}),
        ((UNITS, AVERAGE, "Avoids causal words"), {0: 0, 1: 1}, {2: CAUSE}),
        ((UNITS, AVERAGE, f"{CAUSE} (x)", f"{CAUSE} for y"), {0: 0, 1: 1}, {2: CAUSE}),
    ],
    ids=["reordered", "removed", "added", "reworded", "rewritten", "two candidates"],
)
def test_match_lines(new_lines, expected_indexes, expected_rewordings):
    match = match_lines((UNITS, AVERAGE, CAUSE), new_lines)
    assert match.new_index_by_old_index == expected_indexes
    assert match.possible_rewordings == expected_rewordings


@pytest.fixture(scope="module")
def marked_course_template(make_course_fixture):
    course_fixture = make_course_fixture()
    course_fixture.write_source(make_essay_lab([UNITS, AVERAGE, CAUSE], points=3))
    for student in ORIGINAL_SCORES:
        store_essay(course_fixture, student, "" if student == "blank" else f"By {student}.")
    mark_essay(course_fixture, "blank", missed_lines=(0, 1, 2))
    mark_essay(course_fixture, "full", missed_lines=())
    mark_essay(course_fixture, "missed", missed_lines=(2,), comment="Close.")
    mark_essay(course_fixture, "typed", points=1.5)
    return course_fixture


@pytest.fixture
def marked_course(marked_course_template, tmp_path):
    return copy_course(marked_course_template, tmp_path)


def edit_rubric(course_fixture, *lines, points=3):
    course_fixture.write_source(make_essay_lab(lines, points))


def get_mark(course_fixture, student):
    return course_fixture.load_grades()[student].marks["essay"]


def get_formgrader_points(course_fixture, student):
    with open_gradebook(course_fixture.course) as gradebook:
        return gradebook.find_grade("essay", "sums", "sums", student).manual_score


def run_rescoring(course_fixture):
    grades = sync_student_grades(course_fixture.course, course_fixture.lab, rescore=True)
    return {grade.student: " ".join(grade.rubric_notes) for grade in grades if grade.rubric_notes}


def test_changed_weight_rescores_marks_that_hold_lines(marked_course):
    edit_rubric(marked_course, UNITS, AVERAGE, f"0.5 points: {CAUSE}")
    assert load_scores(marked_course) == ORIGINAL_SCORES | {"missed": 2.5}


def test_rescoring_is_reported_once_and_copied_to_formgrader(marked_course):
    edit_rubric(marked_course, UNITS, AVERAGE, f"0.5 points: {CAUSE}")
    sync_student_grades(marked_course.course, marked_course.lab)  # As `slr collect` does.
    notes = run_rescoring(marked_course)
    assert notes.keys() == {"missed", "typed"}
    assert "from 2 to 2.5" in notes["missed"]
    assert "1.5 for essay is in points" in notes["typed"]
    assert get_formgrader_points(marked_course, "missed") == 2.5
    assert run_rescoring(marked_course) == {}


def test_points_that_do_not_add_up_withhold_marks_until_corrected(marked_course):
    edit_rubric(marked_course, UNITS, AVERAGE, f"3 points: {CAUSE}")
    notes = run_rescoring(marked_course)
    assert "states 3 points, so its lines cannot add up to the question's 3" in notes["missed"]
    grades = marked_course.load_grades().values()
    withheld_students = {grade.student for grade in grades if grade.status == "needs marking"}
    assert withheld_students == {"full", "missed"}

    edit_rubric(marked_course, UNITS, AVERAGE, f"2 points: {CAUSE}")
    run_rescoring(marked_course)
    assert load_scores(marked_course) == ORIGINAL_SCORES | {"missed": 1}


def test_removing_every_line_keeps_marks(marked_course):
    edit_rubric(marked_course)
    assert "has no lines left to follow" in run_rescoring(marked_course)["missed"]
    assert load_scores(marked_course) == ORIGINAL_SCORES


def test_removed_line_rescores(marked_course):
    edit_rubric(marked_course, UNITS, AVERAGE)
    assert load_scores(marked_course) == ORIGINAL_SCORES | {"missed": 3}


def test_grade_table_shows_rescoring_after_question_points_change(marked_course):
    edit_rubric(marked_course, UNITS, AVERAGE, f"{CAUSE} (2 points)", points=4)
    output = " ".join(run_slr(marked_course, "grade", "sums").split())
    assert "Changed from 3" in output
    grades = marked_course.load_grades()
    assert (grades["full"].score, grades["missed"].score) == (4, 2)
    assert grades["typed"].status == "needs marking"


def test_added_line_reopens_answers_that_are_not_blank(marked_course):
    edit_rubric(marked_course, "Is brief", UNITS, AVERAGE, CAUSE)
    statuses = {student: grade.status for student, grade in marked_course.load_grades().items()}
    assert statuses == {
        "blank": "graded",
        "full": "needs marking",
        "missed": "needs marking",
        "typed": "graded",
    }
    assert get_mark(marked_course, "missed").missed_lines == (3,)


def test_marks_return_when_added_line_is_removed(marked_course):
    edit_rubric(marked_course, "Is brief", UNITS, AVERAGE, CAUSE)
    run_rescoring(marked_course)
    assert get_formgrader_points(marked_course, "missed") is None
    edit_rubric(marked_course, UNITS, AVERAGE, CAUSE)
    assert load_scores(marked_course) == ORIGINAL_SCORES


def test_rewritten_line_keeps_marks_once_rewording_is_confirmed(marked_course):
    edit_rubric(marked_course, UNITS, AVERAGE, "Avoids causal words")
    command = "adjust sums --all --question essay --reworded 3"
    assert f"slr {command}" in run_slr(marked_course, "status")
    assert get_mark(marked_course, "missed").needs_marking
    run_rescoring(marked_course)
    run_slr(marked_course, *command.split())
    assert load_scores(marked_course) == ORIGINAL_SCORES
    assert get_mark(marked_course, "missed").missed_lines == (2,)
    run_slr(marked_course, *command.split(), "--undo")
    assert get_mark(marked_course, "missed").needs_marking


def test_points_from_formgrader_replace_lines(marked_course):
    marked_course.mark("missed", "essay", 1)
    edit_rubric(marked_course, UNITS, AVERAGE)
    mark = get_mark(marked_course, "missed")
    assert (mark.points, mark.missed_lines) == (1, None)


def test_lines_apply_again_when_adjustment_is_undone(marked_course):
    arguments = ["adjust", "sums", "missed", "--question", "essay", "--points", 2]
    run_slr(marked_course, *arguments, "--reason", "Appeal")
    edit_rubric(marked_course, UNITS, AVERAGE)
    run_rescoring(marked_course)
    assert get_mark(marked_course, "missed").points == 2
    run_slr(marked_course, *arguments, "--undo")
    assert get_mark(marked_course, "missed").points == 3


def test_retracted_mark_needs_marking_again(marked_course):
    mark_essay(marked_course, "missed", is_retracted=True)
    mark = get_mark(marked_course, "missed")
    assert (mark.needs_marking, mark.missed_lines) == (True, None)


def test_replaced_answer_takes_its_comment_to_note_for_marker(marked_course):
    store_essay(marked_course, "missed", "A second attempt.")
    with open_gradebook(marked_course.course) as gradebook:
        comment = gradebook.find_comment("essay", "sums", "sums", "missed")
        assert comment.manual_comment is None
        formgrader_note = comment.auto_comment
    assert formgrader_note.startswith("Had 2 before")
    assert "Close." in formgrader_note
    assert get_mark(marked_course, "missed").note == formgrader_note


def test_mark_survives_regrade_in_which_no_check_reports_sample(marked_course):
    store_essay(marked_course, "missed", "By missed.", sample_id="ann")
    mark_essay(marked_course, "missed", missed_lines=(0,))
    for is_reported in (False, True):
        store_essay(
            marked_course, "missed", "By missed.", sample_id="ann", is_sample_reported=is_reported
        )
        mark = get_mark(marked_course, "missed")
        assert (mark.points, mark.missed_lines) == (2, (0,))
