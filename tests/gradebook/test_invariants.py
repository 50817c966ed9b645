"""Any sequence of submissions, marks and edits gives the grade that a simple model predicts.

The model states two invariants. A score is stored once, so neither reading nor syncing changes
it. A mark belongs to the text, image, sample and rubric lines that it was given for.
"""

from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from support.gradebook import make_essay_lab, mark_essay, store_essay

from slrhelpers.gradebook.database import open_gradebook
from slrhelpers.gradebook.sync import sync_student_grades

STUDENT = "ann"
MAX_POINTS = 12
ORIGINAL_ANSWER = {"text": "It rises.", "image": "AAAA", "sample_id": "ann"}
ANSWER_CHANGES = [{}, {"text": "It falls."}, {"image": "BBBB"}, {"sample_id": "bo"}]
# Each rubric maps its lines to their points.
RUBRICS = [
    {"Units": 4, "Average": 4, "No cause": 4},
    {"No cause": 1, "Units": 6, "Average": 5},
    {"Units": 9, "Average": 3},
]


@dataclass(frozen=True)
class ModelMark:
    comment: str
    typed_points: float | None = None
    seen_lines: frozenset = frozenset()
    missed_lines: frozenset = frozenset()

    def compute_points(self, rubric):
        if self.typed_points is not None:
            return self.typed_points
        if not self.seen_lines.issuperset(rubric):
            return None
        return sum(points for line, points in rubric.items() if line not in self.missed_lines)


class GradebookMachine(RuleBasedStateMachine):
    def __init__(self, course_fixture):
        super().__init__()
        self.course_fixture = course_fixture
        self.marks_by_answer = {}
        self.mark_count = 0
        self.edit_rubric(RUBRICS[0])
        self.submit(0)

    def make_comment(self):
        self.mark_count += 1
        return f"Comment {self.mark_count}."

    @rule(answer_index=st.sampled_from(range(len(ANSWER_CHANGES))))
    def submit(self, answer_index):
        self.answer_index = answer_index
        store_essay(self.course_fixture, STUDENT, **ORIGINAL_ANSWER | ANSWER_CHANGES[answer_index])

    @rule(rubric=st.sampled_from(RUBRICS))
    def edit_rubric(self, rubric):
        self.rubric = rubric
        lines = [f"{points} points: {line}" for line, points in rubric.items()]
        self.course_fixture.write_source(make_essay_lab(lines, MAX_POINTS))

    @rule(missed_lines=st.frozensets(st.sampled_from(list(RUBRICS[0]))))
    def mark_lines(self, missed_lines):
        comment = self.make_comment()
        indexes = tuple(index for index, line in enumerate(self.rubric) if line in missed_lines)
        mark_essay(self.course_fixture, STUDENT, missed_lines=indexes, comment=comment)
        mark = ModelMark(comment, seen_lines=frozenset(self.rubric), missed_lines=missed_lines)
        self.marks_by_answer[self.answer_index] = mark

    @rule(points=st.sampled_from([0.5, 7.5]))
    def mark_in_formgrader(self, points):
        comment = self.make_comment()
        self.course_fixture.mark(STUDENT, "essay", points, comment)
        self.marks_by_answer[self.answer_index] = ModelMark(comment, typed_points=points)

    @rule()
    def sync(self):
        course = self.course_fixture.course
        (grade,) = sync_student_grades(course, self.course_fixture.lab, rescore=True)
        with open_gradebook(course) as gradebook:
            submission = gradebook.find_submission("sums", STUDENT)
            assert submission.score == grade.score
            assert submission.needs_manual_grade == (grade.status == "needs marking")

    @invariant()
    def check_grade_matches_model(self):
        database_path = self.course_fixture.root / "gradebook.db"
        database_bytes = database_path.read_bytes()
        grade = self.course_fixture.load_grades()[STUDENT]
        assert database_path.read_bytes() == database_bytes

        mark = self.marks_by_answer.get(self.answer_index)
        expected_points = mark.compute_points(self.rubric) if mark else None
        assert grade.marks["essay"].points == expected_points
        assert grade.status == ("needs marking" if expected_points is None else "graded")
        assert grade.comments["sums", "essay"].text == (mark.comment if mark else None)


@pytest.mark.parametrize("example_count", [2, pytest.param(12, marks=pytest.mark.slow)])
def test_grade_matches_model_after_any_steps(make_course_fixture, example_count):
    limits = settings(
        max_examples=example_count,
        stateful_step_count=25,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    make_machine = seed(19)(lambda: GradebookMachine(make_course_fixture()))
    run_state_machine_as_test(make_machine, settings=limits)
