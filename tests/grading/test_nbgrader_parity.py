"""Each cell gets the score that stock nbgrader gives it."""

import random
import shutil

import pytest
from nbformat.v4 import new_markdown_cell
from support import idioms
from support.courses import (
    REPOSITORY,
    get_auto_scores,
    get_cell,
    make_answer_cell,
    make_locked_cell,
    make_notebook,
    make_plain_lab,
    make_test_cell,
    needs_sandbox,
    run_command,
    wrap_hidden_tests,
)


def make_second_notebook():
    task = new_markdown_cell("Tidy up.\n=== BEGIN MARK SCHEME ===\nSCHEME\n=== END MARK SCHEME ===")
    roles = {"grade": False, "solution": False, "locked": True, "task": True}
    task.metadata.nbgrader = {"schema_version": 3, "grade_id": "tidy", "points": 1, **roles}
    return make_notebook(
        make_locked_cell("load", "from tools import double\nfrom unittest.mock import ANY, patch"),
        make_answer_cell("count_answer", "count = double(int(open('count.txt').read()))"),
        make_test_cell("count", "assert [count, 'x'] == [14, ANY]"),
        make_test_cell("partial", wrap_hidden_tests("1.5 if count == 14 else 0.5"), 3),
        make_test_cell("stderr", "import sys\nif count != 14: print('no', file=sys.stderr)"),
        make_answer_cell("greet_answer", "def greet():\n    print('hi')"),
        make_test_cell(
            "mocked", "with patch('builtins.print') as p: greet()\np.assert_called_with('hi')"
        ),
        make_test_cell("leftover_file", "assert open('left.txt').read() == 'left'"),
        make_test_cell("stored", "%store -r total\nassert total == 20"),
        task,
    )


def load_auto_scores(course_fixture):
    grades = course_fixture.load_grades()
    return {student_id: get_auto_scores(grade) for student_id, grade in grades.items()}


def grade_copy_with_nbgrader(course_fixture, make_course_fixture, config_path=None):
    """Return a copy of the course that `nbgrader autograde` has graded, with `config_path`."""
    copy = make_course_fixture()
    for name in ("source", "submitted"):
        shutil.copytree(course_fixture.root / name, copy.root / name, dirs_exist_ok=True)
    if config_path:
        shutil.copy(config_path, copy.root)
    else:
        run_command("nbgrader", "generate_assignment", "sums", cwd=copy.root)
    log = run_command("nbgrader", "autograde", "sums", cwd=copy.root).stderr
    # After a stall of its kernel, nbgrader may go on and store a wrong score.
    assert "Timeout waiting for execute reply" not in log, log
    return copy


@pytest.fixture(autouse=True)
def set_stock_kernel_environment(monkeypatch, tmp_path):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))  # stock kernels write `%store` there


@pytest.fixture(scope="module")
def two_notebook_course(make_course_fixture):
    """A graded lab of two notebooks, with a data file and a module."""
    course = make_course_fixture()
    second_notebook = make_second_notebook()
    course.write_source(make_plain_lab()).write_source(second_notebook, "then")
    (course.root / "source/sums/count.txt").write_text("7")
    (course.root / "source/sums/tools.py").write_text("def double(x):\n    return 2 * x\n")
    total_answer = "total = 20\nopen('left.txt', 'w').write('left')\n%store total"
    answers = {
        name: get_cell(second_notebook, name).source for name in ("count_answer", "greet_answer")
    }
    course.submit("right", course.make_correct_submission(total_answer=total_answer))
    course.submit("right", course.make_submission("then", **answers), "then.ipynb")
    course.submit("right", b"0", "count.txt")  # the lab's copy replaces this one
    wrong_answers = {"total_answer": "total = 19\n%store total", "mean_answer": "mean = 4"}
    course.submit("wrong", course.make_correct_submission(**wrong_answers))
    course.submit("wrong", course.make_submission("then", count_answer="count = 3"), "then.ipynb")
    course.submit("one_only", course.make_submission())
    first_notebook_score = 7
    second_notebook_score = 6.5
    assert course.grade()["right"].score == first_notebook_score + second_notebook_score
    return course


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_generated_lab_scores_equal_stock_nbgrader(course_fixture, make_course_fixture, seed):
    rng = random.Random(seed)
    course_fixture.write_source(idioms.generate_lab(rng))
    first_half = set(rng.sample(list(idioms.IDIOMS), len(idioms.IDIOMS) // 2))
    correct_names_by_student = {"ann": first_half, "bo": idioms.IDIOMS.keys() - first_half}
    for student_id, correct_names in correct_names_by_student.items():
        answers = idioms.generate_answers(rng, correct_names)
        course_fixture.submit(student_id, course_fixture.make_submission(**answers))
    course_fixture.grade()

    scores = load_auto_scores(course_fixture)
    assert scores == load_auto_scores(grade_copy_with_nbgrader(course_fixture, make_course_fixture))
    # Each idiom tells the correct answer from the wrong one, so the comparison is not vacuous.
    assert [name for name in idioms.IDIOMS if scores["ann"][name] == scores["bo"][name]] == []


@pytest.mark.slow
def test_two_notebook_scores_equal_stock_nbgrader(two_notebook_course, make_course_fixture):
    stock_course = grade_copy_with_nbgrader(two_notebook_course, make_course_fixture)
    assert load_auto_scores(stock_course) == load_auto_scores(two_notebook_course)


@pytest.mark.slow
@needs_sandbox
def test_nbgrader_commands_use_our_grader_and_feedback(two_notebook_course, make_course_fixture):
    config_path = REPOSITORY / "nbgrader_config.py"
    copy = grade_copy_with_nbgrader(two_notebook_course, make_course_fixture, config_path)
    assert load_auto_scores(copy) == load_auto_scores(two_notebook_course)

    solution_path = str(copy.root / "source/sums/sums.ipynb")
    make_submission = two_notebook_course.make_submission
    first_notebook = make_submission(total_answer=f"total = 20 * bool(open({solution_path!r}))")
    second_notebook = make_submission("then", count_answer="open('key'); count = 14")
    copy.submit("spy", first_notebook)
    copy.submit("spy", second_notebook, "then.ipynb").with_name("key").symlink_to(solution_path)
    run_command("nbgrader", "autograde", "sums", cwd=copy.root)
    run_command("nbgrader", "generate_feedback", "sums", cwd=copy.root)
    assert copy.load_grades()["spy"].score == 0

    def read_page(course):
        # The digest after the closing tag is specific to each course's records.
        return course.get_feedback_path("wrong").read_text("utf-8").partition("</html>")[0]

    assert read_page(copy) == read_page(two_notebook_course)
