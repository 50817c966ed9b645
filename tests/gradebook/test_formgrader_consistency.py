"""After any sequence of `slr` commands and Formgrader buttons, every view shows the right score."""

import re
import shutil
from dataclasses import dataclass
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from support.courses import get_cell, make_plain_lab, needs_sandbox
from support.formgrader import (
    LMS_NAMES,
    collect_email,
    collect_from_lms,
    fetch_feedback,
    list_autograded_students,
    open_exchange,
    press_button,
    submit_to_exchange,
)
from support.marking import fill_sheet, read_sheet_records, run_slr

from slrhelpers.errors import UserError
from slrhelpers.gradebook.database import open_gradebook
from slrhelpers.reports.feedback import write_feedback_pages

AUTO_SCORE = 7  # every simulated submission passes all of the tests
EXCHANGE_STUDENT = "ann"  # submits through the exchange or by email; the other student uses an LMS


@dataclass(frozen=True)
class WrittenAnswer:
    text: str
    image: str | None = None


@dataclass(frozen=True)
class Attempt:
    answer: WrittenAnswer
    number: int  # makes each attempt's code differ


@dataclass(frozen=True)
class MarkKey:
    """What a manual score belongs to."""

    student_id: str
    answer: WrittenAnswer
    max_points: int


@dataclass(frozen=True)
class Mark:
    points: float
    comment: str | None


FIRST_ANSWER = WrittenAnswer("Centre.")
ANSWERS = st.sampled_from(
    [
        FIRST_ANSWER,
        WrittenAnswer("No idea."),
        WrittenAnswer("See:", image="AAAA"),
        WrittenAnswer("See:", image="BBBB"),
    ]
)
STUDENT_INDEXES = st.sampled_from([0, 1])


class StaffWorkflow(RuleBasedStateMachine):
    """Performs staff's actions on a real course, and tracks the expected marks in a model."""

    def __init__(self, course_fixture, lms_name):
        super().__init__()
        self.fixture = open_exchange(course_fixture.write_source(make_plain_lab()))
        self.lms_name = lms_name
        self.counter = count(1)
        self.max_points = 2
        self.is_synced = True  # nothing has told Formgrader of an edit to the source otherwise
        self.latest_attempts: dict[str, Attempt] = {}
        self.graded_attempts: dict[str, tuple[Attempt, int]] = {}  # with the points at that time
        self.marks: dict[MarkKey, Mark] = {}

    @initialize()
    def collect_and_grade(self):
        self.submit_and_press_collect(FIRST_ANSWER, is_renamed=False)
        self.submit_to_lms(FIRST_ANSWER, is_renamed=True)
        self.student_ids = list(self.latest_attempts)
        self.grade_with_slr()

    def list_current_students(self):
        """Return the students whose latest attempt is graded against the current lab."""
        return [
            student_id
            for student_id, attempt in self.latest_attempts.items()
            if self.graded_attempts.get(student_id) == (attempt, self.max_points)
        ]

    def get_graded_key(self, student_id):
        attempt, max_points = self.graded_attempts[student_id]
        return MarkKey(student_id, attempt.answer, max_points)

    def get_expected_mark(self, student_id):
        return self.marks.get(self.get_graded_key(student_id))

    def get_expected_score(self, student_id):
        mark = self.get_expected_mark(student_id)
        return AUTO_SCORE + (mark.points if mark else 0)

    def make_attempt(self, answer):
        attempt = Attempt(answer, next(self.counter))
        notebook = self.fixture.make_correct_submission(
            words=answer.text, total_answer=f"total = 20\nattempt = {attempt.number}"
        )
        if answer.image:
            get_cell(notebook, "words").attachments = {"a.png": {"image/png": answer.image}}
        return attempt, notebook

    def record_grading(self, student_ids):
        for student_id in student_ids:
            self.graded_attempts[student_id] = (self.latest_attempts[student_id], self.max_points)
        self.is_synced = True

    def assert_page_is_current(self, page, student_id):
        mark = self.get_expected_mark(student_id)
        score = self.get_expected_score(student_id)
        assert f'"total">{score:g} / {AUTO_SCORE + self.max_points}' in page
        if mark and mark.comment:
            assert mark.comment in page
        else:
            assert "From your marker" not in page

    @rule(answer=ANSWERS, is_renamed=st.booleans())
    def submit_and_press_collect(self, answer, is_renamed):
        self.latest_attempts[EXCHANGE_STUDENT], notebook = self.make_attempt(answer)
        filename = "sums (1).ipynb" if is_renamed else "sums.ipynb"
        submit_to_exchange(self.fixture, EXCHANGE_STUDENT, notebook, filename)
        self.press_collect()

    @rule()
    def press_collect(self):
        press_button(self.fixture, "collect")
        self.is_synced = True

    @rule(answer=ANSWERS)
    def submit_by_email(self, answer):
        self.latest_attempts[EXCHANGE_STUDENT], notebook = self.make_attempt(answer)
        collect_email(self.fixture, EXCHANGE_STUDENT, notebook)
        self.is_synced = True

    @rule(answer=ANSWERS, is_renamed=st.booleans())
    def submit_to_lms(self, answer, is_renamed):
        attempt, notebook = self.make_attempt(answer)
        filename = "sums (1).ipynb" if is_renamed else "sums.ipynb"
        student_id = collect_from_lms(
            self.fixture, self.lms_name, notebook, attempt.number, filename
        )
        self.latest_attempts[student_id] = attempt
        self.is_synced = True

    @rule()
    def grade_with_slr(self):
        self.fixture.grade()
        self.record_grading(self.student_ids)

    @rule(index=STUDENT_INDEXES)
    def press_autograde(self, index):
        press_button(self.fixture, "autograde", self.student_ids[index])
        self.record_grading([self.student_ids[index]])

    @precondition(lambda self: self.list_current_students())
    @precondition(lambda self: (self.fixture.root / "autograded").exists())
    @rule()
    def press_generate_feedback(self):
        press_button(self.fixture, "generate_feedback")
        for student_id in self.list_current_students():
            assert self.fixture.get_feedback_path(student_id).exists()

    @precondition(lambda self: EXCHANGE_STUDENT in self.list_current_students())
    @rule(share=st.sampled_from([0, 1]))
    def mark_and_press_release_feedback(self, share):
        self.mark_in_formgrader(self.student_ids.index(EXCHANGE_STUDENT), share, has_comment=False)
        press_button(self.fixture, "release_feedback")
        latest_page = fetch_feedback(self.fixture, EXCHANGE_STUDENT)[-1]
        self.assert_page_is_current(latest_page, EXCHANGE_STUDENT)

    @rule(index=STUDENT_INDEXES, share=st.sampled_from([0, 0.5, 1]), has_comment=st.booleans())
    def mark_in_formgrader(self, index, share, has_comment):
        student_id = self.student_ids[index]
        key = self.get_graded_key(student_id)  # Formgrader shows this, even if it is outdated
        points = share * key.max_points
        comment = f"Comment {next(self.counter)}." if has_comment else None
        self.fixture.mark(student_id, "words", points, comment)
        if comment is None and key in self.marks:
            comment = self.marks[key].comment
        self.marks[key] = Mark(points, comment)

    @precondition(lambda self: self.list_current_students())
    @rule(share=st.sampled_from([0.25, 0.75]))
    def mark_by_sheet(self, share):
        number = next(self.counter)
        path = self.fixture.root / f"{number}.xlsx"
        mark = Mark(share * self.max_points, f"Sheet {number}.")
        run_slr(self.fixture, "mark", "sums", "--review", "-o", path)
        answer_texts = [row["Answer"] for row in read_sheet_records(path)]
        fill_sheet(path, dict.fromkeys(answer_texts, (mark.points, mark.comment)))
        run_slr(self.fixture, "mark", "sums", path)
        for student_id in self.list_current_students():
            self.marks[self.get_graded_key(student_id)] = mark

    @rule(points=st.sampled_from([1, 2]))
    def edit_source(self, points):
        source = make_plain_lab()
        source.cells[0].source += f" Revision {next(self.counter)}."
        get_cell(source, "words").metadata.nbgrader.points = self.max_points = points
        self.fixture.write_source(source)
        self.is_synced = False

    @rule(directory_name=st.sampled_from(["autograded", "feedback"]))
    def delete_directory(self, directory_name):
        shutil.rmtree(self.fixture.root / directory_name, ignore_errors=True)

    @invariant()
    def formgrader_shows_only_current_work_as_graded(self):
        if self.is_synced:
            expected_ids = {
                student_id
                for student_id in self.list_current_students()
                if self.fixture.course.get_autograded_directory(student_id, "sums").exists()
            }
            assert list_autograded_students(self.fixture) == expected_ids

    @invariant()
    def status_counts_match(self):
        current_ids = self.list_current_students()
        marked_count = sum(bool(self.get_expected_mark(student_id)) for student_id in current_ids)
        status_row = re.search(r"sums((?: +\d+){5})", run_slr(self.fixture, "status"))[1]
        submitted, to_grade, to_mark, graded, errors = map(int, status_row.split())
        assert (submitted, errors) == (len(self.student_ids), 0)
        assert to_grade == submitted - len(current_ids)
        assert to_mark == len(current_ids) - marked_count
        assert graded == marked_count

    @invariant()
    def export_and_report_match(self):
        current_ids = self.list_current_students()
        if not current_ids:
            with pytest.raises(UserError, match="slr grade sums"):
                run_slr(self.fixture, "export", "sums")
            return
        expected_scores = {
            student_id: self.get_expected_score(student_id) for student_id in current_ids
        }
        run_slr(self.fixture, "export", "sums")
        rows = read_sheet_records(self.fixture.root / "marking/sums-scores.csv")
        scores = {row["student_id"]: float(row["score"]) for row in rows if row["score"]}
        assert scores == expected_scores
        assert max(scores.values()) <= AUTO_SCORE + self.max_points

        run_slr(self.fixture, "report", "sums")
        report = (self.fixture.root / "marking/sums-report.html").read_text("utf-8")
        is_all_marked = all(map(self.get_expected_mark, current_ids))
        expected_mean = sum(scores.values()) / len(scores) if is_all_marked else AUTO_SCORE
        assert f"{expected_mean:.1f}, out of" in report

    @invariant()
    def pages_and_nbgrader_scores_match(self):
        fixture = self.fixture
        write_feedback_pages(fixture.course, fixture.lab, fixture.load_grades().values())
        with open_gradebook(fixture.course) as gradebook:
            for student_id in self.list_current_students():
                page = fixture.get_feedback_path(student_id).read_text("utf-8")
                self.assert_page_is_current(page, student_id)
                nbgrader_score = gradebook.find_submission("sums", student_id).score
                assert nbgrader_score == self.get_expected_score(student_id)


def run_workflows(make_course_fixture, lms_name, example_count, random_seed):
    options = settings(
        max_examples=example_count,
        stateful_step_count=18,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    make_machine = seed(random_seed)(lambda: StaffWorkflow(make_course_fixture(), lms_name))
    run_state_machine_as_test(make_machine, settings=options)


@pytest.mark.slow
@needs_sandbox
def test_views_agree_after_any_sequence_of_actions(make_course_fixture):
    run_workflows(make_course_fixture, "Canvas", example_count=2, random_seed=14)


@pytest.mark.slow
@needs_sandbox
@pytest.mark.parametrize(("random_seed", "lms_name"), list(enumerate(LMS_NAMES)))
def test_views_agree_with_each_lms(make_course_fixture, random_seed, lms_name):
    run_workflows(make_course_fixture, lms_name, example_count=4, random_seed=random_seed)
