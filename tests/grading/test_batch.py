"""Grading a class: unusable work, regrading, lateness, and failures of the run itself."""

import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from nbformat.v4 import new_code_cell, new_output
from support.courses import (
    get_auto_scores,
    get_cell,
    insert_cell_after,
    make_answer_cell,
    make_notebook,
    make_plain_lab,
    make_test_cell,
    needs_sandbox,
    run_command,
)
from support.marking import run_slr

from slrhelpers.errors import UserError
from slrhelpers.gradebook.database import open_gradebook
from slrhelpers.grading.grader import Grader

FULL_AUTO_SCORE = 7
SCORE_WITHOUT_MEAN = 5


@pytest.fixture
def sums(course_fixture):
    return course_fixture.write_source(make_plain_lab())


@pytest.fixture
def graded_sums(sums):
    """The lab, with one correct submission from student "a" already graded."""
    sums.submit("a", sums.make_correct_submission())
    sums.grade()
    return sums


def list_attempted_ids(course_fixture, **options):
    course_fixture.grade(**options)
    return course_fixture.run.attempted_student_ids


def test_partial_credit_above_the_maximum_needs_marking_with_a_note(course_fixture):
    lab = make_notebook(
        make_answer_cell("total_answer", "total = 2"), make_test_cell("total", "total", 2)
    )
    course_fixture.write_source(lab)
    course_fixture.submit("a", course_fixture.make_submission(total_answer="total = 3"))
    grade = course_fixture.grade()["a"]
    assert grade.status == "needs marking"
    (note,) = grade.flags
    assert "'total' ends in a value that is not a valid score" in note


def test_unusable_work_is_error_with_cause_and_no_score(sums):
    other_lab = make_notebook(
        "# Another lab",
        make_answer_cell("total_answer", "x = 1"),
        make_test_cell("total", "assert x"),
    )
    sums.lab_name = "other"
    other_submission = sums.write_source(other_lab).make_submission(total_answer="x = 1")
    sums.lab_name = "sums"
    sums.write_source(make_plain_lab())
    sums.configure("c.Grader.notebook_mb = 1", "c.Grader.notebook_seconds = 1")
    correct = sums.make_correct_submission()
    sums.submit("not a notebook", b"%PDF-1.7")
    sums.submit("truncated", json.dumps(correct).encode()[:500])
    sums.submit("nested", b"[" * 100_000)
    sums.submit("only a pdf", b"%PDF-1.7", "sums.pdf")
    sums.submit("another lab", other_submission)
    sums.submit("unrelated", make_notebook("# My diary", make_answer_cell("day", "x = 1")))
    sums.submit("two copies", correct)
    sums.submit(
        "two copies", sums.make_correct_submission(mean_answer="mean = 4"), "sums (1).ipynb"
    )
    sums.submit("damaged beside blank", sums.make_submission())
    sums.submit("damaged beside blank", b"{", "mine.ipynb")
    sums.submit("too large", sums.make_correct_submission(words="x" * 2_000_000))
    sums.submit("too slow", sums.make_correct_submission(total_answer="while True: pass"))
    sums.submit("bad time", correct).with_name("timestamp.txt").write_text("soon")
    sums.submit("valid", correct)
    expected_causes = {
        "not a notebook": "is not a notebook",
        "truncated": "is not a notebook",
        "nested": "is not a notebook",
        "only a pdf": "only: sums.pdf",
        "another lab": "the notebook for other",
        "unrelated": "not a copy of sums",
        "two copies": "different filled-in copies",
        "damaged beside blank": "mine.ipynb is not a notebook",
        "too large": "larger than 1 MB",
        "too slow": "more than 1 seconds",
        "bad time": "soon",
    }
    grades = sums.grade()
    assert grades.pop("valid").score == FULL_AUTO_SCORE
    assert grades.keys() == expected_causes.keys()
    for student_id, grade in grades.items():
        assert (grade.status, grade.score) == ("error", None)
        assert expected_causes[student_id] in grade.error_message


def test_student_without_submission_is_missing(sums):
    with open_gradebook(sums.course) as gradebook:
        gradebook.add_student("absent")
    grade = sums.load_grades()["absent"]
    assert (grade.status, grade.score) == ("missing", None)


def test_new_submission_has_no_score_before_grading(sums):
    sums.submit("new", sums.make_correct_submission())
    grade = sums.load_grades()["new"]
    assert grade.ungraded
    assert grade.score is None


def test_second_run_grades_only_changed_work(sums):
    for student_id in "abc":
        sums.submit(student_id, sums.make_correct_submission())
    sums.grade()
    assert list_attempted_ids(sums) == []

    sums.submit("b", sums.make_correct_submission(mean_answer="mean = 1"))
    assert sums.load_grades()["b"].ungraded
    assert list_attempted_ids(sums) == ["b"]
    assert sums.load_grades()["b"].score == SCORE_WITHOUT_MEAN

    shutil.rmtree(sums.root / "autograded/c")
    assert list_attempted_ids(sums) == ["c"]
    assert list_attempted_ids(sums, force=True) == ["a", "b", "c"]


def test_changed_tests_regrade_and_keep_marks(graded_sums):
    manual_points = 1.5
    graded_sums.mark("a", "words", manual_points, "Nearly there.")
    edited_lab = make_plain_lab()
    get_cell(edited_lab, "total").source = "assert isinstance(total, float)"
    get_cell(edited_lab, "total_answer").source = "total = float(sum(numbers))"
    edited_lab.cells.insert(8, make_test_cell("type", "assert isinstance(mean, float)", 3))
    original_score = FULL_AUTO_SCORE + manual_points
    expected_score = original_score - 1 + 3

    grade = graded_sums.write_source(edited_lab).grade()["a"]

    assert get_auto_scores(grade) == {"total": 0, "mean": 2, "type": 3, "root": 4, "words": None}
    assert (grade.status, grade.score) == ("graded", expected_score)
    assert graded_sums.run.previous_scores == {"a": original_score}
    assert "Nearly there." in graded_sums.get_feedback_path("a").read_text("utf-8")
    with open_gradebook(graded_sums.course) as gradebook:
        assert gradebook.find_submission("sums", "a").score == expected_score
    assert graded_sums.write_source(make_plain_lab()).grade()["a"].score == original_score


def test_removing_marked_question_is_refused(graded_sums):
    graded_sums.mark("a", "words", 2)
    shorter_lab = make_plain_lab()
    del shorter_lab.cells[-2:]
    with pytest.raises(UserError, match=r"'words'.*would be lost"):
        graded_sums.write_source(shorter_lab).grade()
    assert graded_sums.write_source(make_plain_lab()).grade()["a"].score == FULL_AUTO_SCORE + 2


def test_mark_survives_change_to_another_answer(graded_sums):
    graded_sums.mark("a", "words", 2)
    graded_sums.submit("a", graded_sums.make_correct_submission(mean_answer="mean = 5.0"))
    assert graded_sums.grade()["a"].status == "graded"


def test_mark_leaves_and_returns_with_its_answer(graded_sums):
    graded_sums.mark("a", "words", 2)
    graded_sums.submit("a", graded_sums.make_correct_submission(words="I have changed my mind."))
    graded_sums.grade()
    grade = graded_sums.grade(force=True)["a"]
    assert (grade.status, grade.score) == ("needs marking", FULL_AUTO_SCORE)
    graded_sums.submit("a", graded_sums.make_correct_submission())
    assert graded_sums.grade()["a"].score == FULL_AUTO_SCORE + 2


def test_late_penalty_and_extension_follow_nbgrader(sums):
    sums.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    with open_gradebook(sums.course) as gradebook:
        gradebook.add_assignment("sums", duedate="2026-03-01 12:00:00 UTC")
    for student_id, day in (("early", "02-28"), ("late", "03-02")):
        path = sums.submit(student_id, sums.make_correct_submission())
        path.with_name("timestamp.txt").write_text(f"2026-{day} 12:00:00.000000 UTC")
    grades = sums.grade()
    assert (grades["early"].score, grades["late"].score) == (FULL_AUTO_SCORE, 0)
    assert "late penalty of 7" in sums.get_feedback_path("late").read_text("utf-8")
    with open_gradebook(sums.course) as gradebook:
        assert gradebook.find_submission("sums", "late").late_submission_penalty == FULL_AUTO_SCORE
        gradebook.grant_extension("sums", "late", days=2)
    assert sums.grade()["late"].score == FULL_AUTO_SCORE


def test_grader_failure_keeps_earlier_result_and_is_retried(graded_sums, monkeypatch):
    earlier_notebook = graded_sums.read_autograded_notebook("a")
    with monkeypatch.context() as patch:
        patch.setattr(Grader, "grade", lambda *_: 1 / 0)
        grade = graded_sums.grade(force=True)["a"]
    assert grade.score == FULL_AUTO_SCORE
    assert "earlier result stands" in grade.error_message
    assert graded_sums.read_autograded_notebook("a") == earlier_notebook
    assert graded_sums.grade()["a"].error_message is None


def test_damaged_resubmission_keeps_earlier_result(graded_sums):
    earlier_notebook = graded_sums.read_autograded_notebook("a")
    graded_sums.submit("a", b"damaged")
    assert graded_sums.grade()["a"].score == FULL_AUTO_SCORE
    assert graded_sums.read_autograded_notebook("a") == earlier_notebook


def test_machine_error_gives_no_score_and_is_retried(sums, monkeypatch):
    catches_error = "try:\n    1 / 0\nexcept Exception:\n    mean = 0"
    sums.submit("a", sums.make_correct_submission(mean_answer=catches_error))
    with monkeypatch.context() as patch:
        patch.setattr("slrhelpers.execution.client.find_machine_failure", lambda *_: "disk is full")
        grade = sums.grade()["a"]
    assert (grade.status, grade.score) == ("error", None)
    assert "disk is full" in grade.error_message
    assert sums.grade()["a"].score == SCORE_WITHOUT_MEAN


def test_crashing_cell_is_retried_alone_and_costs_only_its_question(sums):
    sums.submit("crasher", sums.make_correct_submission(mean_answer="import os; os._exit(1)"))
    sums.submit("classmate", sums.make_correct_submission())
    grades = sums.grade(jobs=2)
    assert grades["classmate"].score == FULL_AUTO_SCORE
    assert grades["crasher"].score == SCORE_WITHOUT_MEAN
    assert "A cell was stopped: it crashed Python." in grades["crasher"].result.repairs


def test_timed_out_cell_is_noted(sums):
    sums.configure("c.Grader.cell_seconds = 0.5")
    sums.submit("a", sums.make_correct_submission(total_answer="while True: pass"))
    assert "A cell was stopped: it ran for more" in " ".join(sums.grade()["a"].result.repairs)


class TestMissingModule:
    ANSWER = "import slr_absent\nmean = slr_absent.mean(numbers)"

    def test_score_is_withheld_until_module_is_waived(self, sums):
        sums.submit("a", sums.make_correct_submission(mean_answer=self.ANSWER))
        grade = sums.grade()["a"]
        assert (grade.status, grade.score) == ("error", None)
        assert "--without slr_absent" in grade.error_message
        run_slr(sums, "grade", "sums", "--without", "slr_absent")
        assert sums.grade()["a"].score == SCORE_WITHOUT_MEAN

    def test_setting_waives_module(self, sums):
        sums.configure("c.Grader.without = ['slr_absent']")
        sums.submit("a", sums.make_correct_submission(mean_answer=self.ANSWER))
        assert sums.grade()["a"].score == SCORE_WITHOUT_MEAN

    def test_import_that_failed_for_student_is_scored(self, sums):
        notebook = sums.make_correct_submission(mean_answer=self.ANSWER)
        message = "No module named 'slr_absent'"
        saved_error = new_output("error", ename="ModuleNotFoundError", evalue=message, traceback=[])
        get_cell(notebook, "mean_answer").outputs = [saved_error]
        sums.submit("a", notebook)
        assert sums.grade()["a"].score == SCORE_WITHOUT_MEAN

    @pytest.mark.parametrize(
        ("imports", "answers", "expected_score"),
        [
            ("import slr_absent\nunused = 1", {}, FULL_AUTO_SCORE),
            ("import slr_absent", {"mean_answer": "mean = 4"}, SCORE_WITHOUT_MEAN),
            ("import slr_absent\nimport statistics", {"mean_answer": "mean = statistics.e"}, None),
            ("import slr_absent\nnumbers.append(0)", {"mean_answer": "mean = 4"}, None),
            ("pass", {"root_answer": "def root(x):\n    import slr_absent"}, None),
        ],
        ids=["all pass", "unused", "skips an import", "skips other code", "inside a test"],
    )
    def test_score_is_withheld_only_if_module_may_cost_points(
        self, sums, imports, answers, expected_score
    ):
        notebook = sums.make_correct_submission(**answers)
        insert_cell_after(notebook, "setup", new_code_cell(imports))
        sums.submit("a", notebook)
        assert sums.grade()["a"].score == expected_score


def test_saved_pass_that_grader_fails_is_flagged(sums):
    for student_id in ("ran tests", "never ran", "edited test"):
        notebook = sums.make_correct_submission(total_answer="total = 21")
        for cell in notebook.cells:
            if cell.cell_type == "code" and student_id != "never ran":
                cell.execution_count = 1
        if student_id == "edited test":
            get_cell(notebook, "total").source = "assert total == 21"
        sums.submit(student_id, notebook)
    grades = sums.grade()
    # 'mean' fails too, but only its hidden part, which the student could not run.
    (flag,) = grades["ran tests"].flags
    assert flag.startswith("The saved notebook shows 'total' passing")
    assert grades["never ran"].flags == grades["edited test"].flags == []


@needs_sandbox
def test_concurrent_run_is_refused(sums):
    sums.submit("a", sums.make_correct_submission())
    with sums.course.lock():
        result = run_command("slr", "grade", "sums", cwd=sums.root, check=False)
    assert "Another slr command" in result.stderr


@pytest.mark.slow
@needs_sandbox
@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_killed_run_leaves_no_process_and_resumes(sums, signal_number):
    student_count = 12
    for index in range(student_count):
        answer = f"import time\ntime.sleep(0.3)\ntotal = {20 + index % 2}"
        sums.submit(f"s{index:02}", sums.make_correct_submission(total_answer=answer))
    command = [Path(sys.executable).with_name("slr"), "grade", "sums"]
    grader = subprocess.Popen(command, cwd=sums.root)
    while not any(sums.root.glob("autograded/*/sums/result.json")):
        assert grader.poll() is None
        time.sleep(0.02)
    descendants = psutil.Process(grader.pid).children(recursive=True)
    grader.send_signal(signal_number)
    grader.wait(timeout=30)
    _, survivors = psutil.wait_procs(descendants, timeout=3)

    assert descendants
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in survivors)
    expected_scores = [FULL_AUTO_SCORE, 4] * (student_count // 2)
    assert {grade.score for grade in sums.load_grades().values()} <= {None, *expected_scores}
    assert [grade.score for grade in sums.grade().values()] == expected_scores
    assert 0 < len(sums.run.attempted_student_ids) < student_count
    assert all(sums.get_feedback_path(f"s{index:02}").exists() for index in range(student_count))


def test_feedback_is_released_for_work_without_timestamp(sums):
    (sums.root / "exchange").mkdir()
    sums.configure("c.CourseDirectory.course_id = 'c'", "c.Exchange.root = 'exchange'")
    sums.submit("a", sums.make_correct_submission())
    sums.grade()
    run_command("nbgrader", "release_feedback", "sums", cwd=sums.root)
    (released_path,) = sums.root.glob("exchange/c/feedback/*.html")
    assert released_path.read_bytes() == sums.get_feedback_path("a").read_bytes()


@pytest.mark.parametrize(
    ("setting", "expected_message"),
    [
        ("cell_second = 5", "Did you mean 'cell_seconds'"),
        ("memory_mb = '2G'", "must be a number"),
        ("without = 'pingouin'", "must be a list"),
    ],
)
def test_invalid_setting_is_named(sums, setting, expected_message):
    sums.configure(f"c.Grader.{setting}")
    with pytest.raises(UserError, match=expected_message):
        sums.grade()


def test_rewording_source_keeps_scores(graded_sums):
    reworded_lab = make_plain_lab()
    reworded_lab.metadata.language_info = {"name": "python", "version": "3.99"}
    reworded_lab.cells[0].source += " Enjoy."
    assert graded_sums.write_source(reworded_lab).load_grades()["a"].score == FULL_AUTO_SCORE


def test_test_that_solution_fails_is_refused(graded_sums):
    broken_lab = make_plain_lab()
    get_cell(broken_lab, "total").source = "assert total == 13"
    with pytest.raises(UserError, match="The solution earns 0 of 1 on 'total'"):
        graded_sums.write_source(broken_lab).grade()
    assert graded_sums.write_source(make_plain_lab()).load_grades()["a"].score == FULL_AUTO_SCORE
