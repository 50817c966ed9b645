"""Marking in a sheet by the rubric lines that an answer missed."""

import shutil

import pytest
from support.courses import CourseFixture, make_notebook, make_written_cell
from support.marking import fill_sheet, read_sheet_records, run_slr

from slrhelpers.errors import UserError
from slrhelpers.marking.marks import parse_missed_lines

LINES = ["2 points: has `units`.", "Says on average.", "Claims no cause."]


def write_rubric(course_fixture, lines=LINES, guidance="Be kind.", points=4):
    items = "".join(f"\n- {line}" for line in lines)
    text = f"**Rubric.** {guidance}\n{items}\n\n**Model answer.** MODEL"
    return course_fixture.write_source(make_notebook(make_written_cell("words", text, points)))


@pytest.fixture(scope="module")
def template_course(make_course_fixture):
    course_fixture = write_rubric(make_course_fixture())
    for name in "ABCD":
        course_fixture.submit(name, course_fixture.make_submission(words=name))
    course_fixture.grade()
    run_slr(course_fixture, "mark", "sums")
    return course_fixture


@pytest.fixture
def graded_course(template_course, tmp_path):
    root = shutil.copytree(template_course.root, tmp_path / "course")
    return CourseFixture(root, template_course.launcher)


def enter_marks(course_fixture, marks, filename="sums.xlsx", exit_code=0):
    path = fill_sheet(course_fixture.root / "marking" / filename, marks)
    return run_slr(course_fixture, "mark", "sums", path, exit_code=exit_code)


def get_points(course_fixture):
    grades = course_fixture.load_grades()
    return {student: grade.marks["words"].points for student, grade in grades.items()}


def find_on_feedback(course_fixture, student, fragments):
    page = course_fixture.get_feedback_path(student).read_text("utf-8")
    return [fragment for fragment in fragments if fragment in page]


@pytest.mark.parametrize("text", ["1 3", "3,1", "1.3", "1; 3", "1 and 3", "'1+3", "1 1 3"])
def test_missed_cell_accepts_common_separators(text):
    assert parse_missed_lines(text, line_count=3) == (0, 2)


def test_sheet_numbers_rubric_lines(template_course):
    first_row = read_sheet_records(template_course.root / "marking/sums.xlsx")[0]
    assert first_row["Rubric"].split("\n")[:2] == ["Be kind.", "1. [2] 2 points: has units."]


def test_line_number_out_of_range_is_refused(graded_course):
    with pytest.raises(UserError, match="'4' under Missed is not a list of lines from 1 to 3"):
        enter_marks(graded_course, {"A": (None, None, 4)})


def test_points_follow_missed_lines_unless_typed(graded_course):
    marks = {"A": (None, None, "1 3"), "B": (None, None, 0), "C": (3.5, None, 2)}
    enter_marks(graded_course, marks)
    assert get_points(graded_course) == {"A": 1, "B": 4, "C": 3.5, "D": None}


def test_feedback_shows_only_comment_and_missed_lines(graded_course):
    enter_marks(graded_course, {"A": (None, "Close.", "1 3")})
    published = ["Close.", "<code>units</code>", "Claims no cause."]
    withheld = ["on average", "Be kind", "MODEL"]
    assert find_on_feedback(graded_course, "A", published + withheld) == published


def test_later_round_replaces_missed_lines(graded_course):
    enter_marks(graded_course, {"A": (None, "Close.", "1 3")})
    run_slr(graded_course, "mark", "sums")
    enter_marks(graded_course, {"A": (1, "Close.", 2)}, "sums-round-2.xlsx")
    assert get_points(graded_course)["A"] == 3
    fragments = ["Close.", "on average", "no cause"]
    assert find_on_feedback(graded_course, "A", fragments) == ["Close.", "on average"]


def test_unedited_later_round_keeps_missed_lines(graded_course):
    enter_marks(graded_course, {"A": (None, None, 2)})
    run_slr(graded_course, "mark", "sums")
    assert "Entered 0 marks" in enter_marks(graded_course, {}, "sums-round-2.xlsx")
    assert graded_course.load_grades()["A"].marks["words"].missed_lines == (1,)


def test_other_lines_with_equal_points_conflict(graded_course):
    run_slr(graded_course, "mark", "sums")
    enter_marks(graded_course, {"A": (None, None, 2)})
    output = enter_marks(graded_course, {"A": (None, None, 3)}, "sums-round-2.xlsx", exit_code=1)
    assert "gives 3 (missed 3), but" in output


def test_formgrader_score_removes_missed_lines_from_feedback(graded_course):
    enter_marks(graded_course, {"A": (None, None, 2)})
    graded_course.mark("A", "words", 4)
    graded_course.grade()
    assert find_on_feedback(graded_course, "A", ["Missing"]) == []


def test_sheet_is_read_after_lines_are_reordered_reweighted_and_reworded(graded_course):
    enter_marks(graded_course, {"A": (None, None, 2)})
    edited_lines = ["0.5 points: Claims no causes.", "Says, on average.", "has `units`."]
    write_rubric(graded_course, edited_lines, guidance="Be fair.")
    enter_marks(graded_course, {"A": (None, None, 3), "B": (None, None, 1)})
    assert get_points(graded_course) == {"A": 3.5, "B": 2.25, "C": None, "D": None}


def test_missed_lines_are_not_entered_after_line_is_added(graded_course):
    write_rubric(graded_course, [*LINES, "Mentions the intercept."])
    output = enter_marks(graded_course, {"A": (None, None, 0), "B": 3}, exit_code=1)
    assert "a line that the marker did not see" in " ".join(output.split())
    assert get_points(graded_course) == {"A": None, "B": 3, "C": None, "D": None}


def test_sheet_is_read_after_confirmed_rewording(graded_course):
    enter_marks(graded_course, {"A": (None, None, 2)})
    write_rubric(graded_course, [LINES[0], "Speaks of a typical difference.", LINES[2]])
    run_slr(graded_course, "adjust", "sums", "--all", "--question", "words", "--reworded", 2)
    enter_marks(graded_course, {"A": (None, None, "2 3"), "B": (None, None, 2)})
    assert get_points(graded_course) == {"A": 2, "B": 3, "C": None, "D": None}


def test_only_missed_lines_are_entered_after_question_points_change(graded_course):
    write_rubric(graded_course, points=6)
    run_slr(graded_course, "release", "sums")
    graded_course.grade()
    enter_marks(graded_course, {"A": (None, None, 2), "B": 3}, exit_code=1)
    assert get_points(graded_course) == {"A": 4, "B": None, "C": None, "D": None}
