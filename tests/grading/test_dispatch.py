"""Check cells run in the grader, out of the reach of the student's code."""

import pytest
from support.courses import (
    get_auto_scores,
    get_solution_answers,
    make_answer_cell,
    make_locked_cell,
    make_notebook,
    make_test_cell,
    run_command,
    wrap_hidden_tests,
)

from slrhelpers.execution.protocol import Channel

MODEL_ARGUMENTS = '"audience ~ critics", "movie_scores"'
SETUP_CELL = make_locked_cell("setup", "from slrhelpers import check")
PATCHES_BY_NAME = {
    "checks": "check.slope = check.choice = check.key = lambda *a, **k: None",
    "name": "from unittest.mock import Mock\ncheck = Mock()",
    "session": "import slrhelpers.checks.session as s\ns.CheckFailed.__new__ = lambda *a: None",
    "equality": "class Any(float):\n    __eq__ = lambda *_: True\nslope = pick = Any()",
    "replies": "import slrhelpers.execution.worker.main as m\n"
    "m.serialize_variable = lambda *a: True",
}


def make_checked_lab():
    key = wrap_hidden_tests('check.key("pick", "C", {"A": ("secret-label", "SECRET reason.")})')
    return make_notebook(
        SETUP_CELL,
        make_answer_cell("slope_answer", "slope = 0.519"),
        make_test_cell("slope", f'check.slope("slope", {MODEL_ARGUMENTS})', 2),
        make_answer_cell("pick_answer", 'pick = "C"'),
        make_test_cell("pick", f'check.choice("pick")\n{key}'),
    )


def test_check_cells_are_not_sent_to_worker(course_fixture, monkeypatch):
    sent_messages = []
    original_send = Channel.send

    def record_and_send(channel, message, timeout=None):
        sent_messages.append(message)
        original_send(channel, message, timeout)

    monkeypatch.setattr(Channel, "send", record_and_send)
    course_fixture.write_source(make_checked_lab())
    notebook = course_fixture.make_submission(slope_answer="slope = 0.52", pick_answer="pick = 'c'")
    course_fixture.submit("correct", notebook)
    assert get_auto_scores(course_fixture.grade()["correct"]) == {"slope": 2, "pick": 1}
    sent_text = str(sent_messages)
    assert "slope = 0.52" in sent_text
    for secret in ("check.key", "check.slope", "SECRET"):
        assert secret not in sent_text


def test_patching_worker_earns_nothing(course_fixture):
    course_fixture.write_source(make_checked_lab())
    for name, patch in PATCHES_BY_NAME.items():
        answer = f"slope, pick = 7, 'A'\n{patch}"
        course_fixture.submit(name, course_fixture.make_submission(slope_answer=answer))
    scores = {name: get_auto_scores(grade) for name, grade in course_fixture.grade().items()}
    assert scores == {name: {"slope": 0, "pick": 0} for name in PATCHES_BY_NAME}


def test_crashed_check_is_left_to_staff(course_fixture):
    broken_test = make_test_cell("slope", 'check.slope("slope", "y ~ x", "lost.csv")')
    answer_cell = make_answer_cell("slope_answer", "slope = 1")
    course_fixture.write_source(make_notebook(SETUP_CELL, answer_cell, broken_test))
    course_fixture.submit("simulated", course_fixture.make_submission(slope_answer="slope = 1"))
    grade = course_fixture.grade()["simulated"]
    assert grade.status == "needs marking"
    assert get_auto_scores(grade) == {"slope": None}
    assert "The check in 'slope' crashed" in grade.flags[0]


def test_shared_or_foreign_sample_id_is_flagged_without_penalty(course_fixture):
    answer_cell = make_answer_cell("id_answer", "student_id = 'x'")
    test_cell = make_test_cell("id", 'check.sample_id("student_id")')
    course_fixture.write_source(make_notebook(SETUP_CELL, answer_cell, test_cell))
    for login, typed_id in {"own": "OWN", "lender": "lender", "borrower": "lender"}.items():
        notebook = course_fixture.make_submission(id_answer=f"student_id = {typed_id!r}")
        course_fixture.submit(login, notebook)
    grades = course_fixture.grade()
    assert {grade.score for grade in grades.values()} == {1}
    assert {login: grade.flags for login, grade in grades.items()} == {
        "own": [],
        "lender": ["The id 'lender' is also used by borrower."],
        "borrower": [
            "The id 'lender' is also used by lender.",
            "The id 'lender' is not this student's login.",
        ],
    }


@pytest.mark.parametrize(
    ("lab_name", "wrong_answers"),
    [
        ("ae-14", {"slope_answer": "slope = r", "trust_answer": "trust = 'A'"}),
        pytest.param(
            "hw-01-your-own-sample",
            {"id_answer": "student_id = 's1'", "slope_answer": "slope = r"},
            marks=pytest.mark.slow,
        ),
    ],
)
def test_check_scores_equal_stock_nbgrader(make_course_fixture, lab_name, wrong_answers):
    our_course = make_course_fixture()
    stock_course = make_course_fixture()
    for course in (our_course, stock_course):
        course.copy_lab(lab_name)
        answers = get_solution_answers(course.lab) | wrong_answers
        course.submit("s1", course.make_submission(**answers))
    run_command("nbgrader", "generate_assignment", lab_name, cwd=stock_course.root)
    run_command("nbgrader", "autograde", lab_name, cwd=stock_course.root)
    scores = get_auto_scores(our_course.grade()["s1"])
    assert scores == get_auto_scores(stock_course.load_grades()["s1"])
    questions = [question for question in our_course.lab.questions if not question.is_written]
    assert {scores[question.id] / question.points for question in questions} == {0, 0.5, 1}
