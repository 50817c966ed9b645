"""An adjustment for one student shows everywhere, survives a regrade and can be undone."""

from datetime import timedelta

import pytest
from support.courses import make_notebook, make_written_cell
from support.gradebook import REASON, REASON_OPTION, export_rows, load_scores, read_feedback
from support.marking import run_slr

from slrhelpers.errors import UserError
from slrhelpers.gradebook.database import open_gradebook

ORIGINAL_SCORES = {"absent": None, "days": 0.25, "early": 7, "minute": 4.75}


def adjust(course_fixture, arguments):
    return run_slr(course_fixture, "adjust", "sums", *arguments.split(), *REASON_OPTION)


def get_row_extension(course_fixture, student):
    with open_gradebook(course_fixture.course) as gradebook:
        return gradebook.find_submission("sums", student).extension


@pytest.mark.parametrize(
    ("arguments", "affected_student", "expected_score"),
    [
        ("days --extend 2d", "days", 4.75),
        ("EARLY --question root --points 1", "early", 4),
        ("early --excuse", "early", None),
        ("minute --partner absent@example.org", "absent", 4.75),
    ],
)
def test_repeated_adjustment_applies_once_and_survives_regrade(
    graded_course, arguments, affected_student, expected_score
):
    adjust(graded_course, arguments)
    adjust(graded_course, arguments)
    graded_course.grade(force=True)
    assert load_scores(graded_course) == ORIGINAL_SCORES | {affected_student: expected_score}
    assert REASON in export_rows(graded_course, "sums")[affected_student]["notes"]
    assert "Because &lt;of&gt; this" in read_feedback(graded_course, affected_student)
    assert run_slr(graded_course, "adjust", "sums").count(REASON) == 1


@pytest.mark.parametrize(
    ("arguments", "undo_arguments"),
    [
        ("days --extend 2d", "days --undo"),
        ("days --extend 2d", "days --undo --extend"),
        ("days --extend 2d", "days --extend --undo"),
        ("early --question root --points 1", "early --undo --question root --points"),
        ("early --question root --points 1", "early --question root --points 1 --undo"),
        ("early --excuse", "early --undo --excuse"),
        ("minute --partner absent", "minute --undo --partner"),
        ("minute --partner absent", "absent --undo --partner minute"),
    ],
)
def test_undo_restores_scores(graded_course, arguments, undo_arguments):
    adjust(graded_course, arguments)
    adjust(graded_course, arguments)
    run_slr(graded_course, "adjust", "sums", *undo_arguments.split())
    assert load_scores(graded_course) == ORIGINAL_SCORES
    assert not graded_course.get_feedback_path("absent").exists()
    assert "no adjustments" in run_slr(graded_course, "adjust", "sums")


def test_undo_of_one_kind_keeps_other_kinds(graded_course):
    adjust(graded_course, "days --extend 3d --question root --points 1")
    adjust(graded_course, "days --undo --question root")
    assert load_scores(graded_course)["days"] == 7


def test_undo_restores_extension_from_formgrader(graded_course):
    with open_gradebook(graded_course.course) as gradebook:
        gradebook.grant_extension("sums", "days", days=1)
    adjust(graded_course, "days --extend 2d")
    adjust(graded_course, "days --extend 3d")
    adjust(graded_course, "days --undo")
    assert get_row_extension(graded_course, "days") == timedelta(days=1)


def test_extension_granted_before_submission_reaches_nbgrader(graded_course):
    adjust(graded_course, "absent --extend 1week")
    graded_course.submit("absent", graded_course.make_correct_submission(words=""))
    graded_course.submit("absent", b"2030-09-27 12:00:00 UTC", "timestamp.txt")
    assert graded_course.grade()["absent"].score == 7
    assert get_row_extension(graded_course, "absent") == timedelta(days=7)


def test_undone_points_do_not_return_with_their_answer(graded_course):
    adjust(graded_course, "early --question total --points 0.5")
    changed = graded_course.make_correct_submission(words="", total_answer="total = 20")
    graded_course.submit("early", changed)
    assert graded_course.grade()["early"].status == "needs marking"
    assert "not in force" in run_slr(graded_course, "adjust", "sums", "early")
    adjust(graded_course, "early --undo --question total")
    graded_course.submit("early", graded_course.make_correct_submission(words=""))
    assert graded_course.grade()["early"].score == 7


def test_points_can_be_undone_after_lab_gains_notebook(graded_course):
    adjust(graded_course, "early --question root --points 1")
    graded_course.write_source(make_notebook(make_written_cell("more", "More.")), "two")
    assert graded_course.grade()["early"].score == 4
    adjust(graded_course, "early --undo")
    assert load_scores(graded_course)["early"] == 7


def test_note_names_question_by_title(graded_course):
    adjust(graded_course, "early --question root --points 1")
    expected_note = f"Points for 'A function' set to 1 ({REASON})."
    assert graded_course.load_grades()["early"].notes == [expected_note]


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("erly --excuse", "Did you mean 'early'"),
        ("early --question rot --points 1", "Did you mean 'root'"),
        ("early --question root --points 5", "from 0 to 4"),
        ("early --question root --points nan", "from 0 to 4"),
        ("early --question root", "go together"),
        ("early --extend 3", "such as 3d"),
        ("early --extend 0d", "at least 1m"),
        ("absent --partner early", "no work to share"),
        ("early --partner ../x", "No student"),
        ("early --excuse --partner early", "own partner"),
        ("early --extend 1d --question root --points 5", "from 0 to 4"),
        ("early --undo", "no such adjustment"),
    ],
)
def test_invalid_adjustment_changes_nothing(graded_course, arguments, expected_message):
    with pytest.raises(UserError, match=expected_message):
        adjust(graded_course, arguments)
    assert "no adjustments" in run_slr(graded_course, "adjust", "sums")


def test_partner_keeps_only_points_for_shared_submission(graded_course):
    adjust(graded_course, "days --question root --points 0")
    adjust(graded_course, "early --partner days")
    adjust(graded_course, "days --question mean --points 1")
    adjust(graded_course, "early --partner days")
    assert load_scores(graded_course) == ORIGINAL_SCORES | {"days": 6}


def test_second_partnership_is_rejected(graded_course):
    adjust(graded_course, "early --partner days")
    with pytest.raises(UserError, match="days shares early's work"):
        adjust(graded_course, "minute --partner days")
