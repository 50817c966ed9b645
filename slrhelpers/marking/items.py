"""One student's answer to one question, with its current mark and comment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from slrhelpers.checks.session import CheckResult
from slrhelpers.course.files import hash_text
from slrhelpers.course.lab import Lab, Question
from slrhelpers.course.rubrics import Rubric, parse_rubric
from slrhelpers.course.student_work import get_comment_cell_keys
from slrhelpers.gradebook.results import Answer, Result
from slrhelpers.gradebook.student_grade import QuestionGrade, StudentGrade
from slrhelpers.marking.marks import Mark
from slrhelpers.marking.row_keys import DIGEST_LENGTH


@dataclass(frozen=True)
class GradingItem:
    student: str
    question: Question
    result: Result  # Of the student's whole submission.
    grade: QuestionGrade
    comment: str
    accepts_comment: bool  # Whether nbgrader has a comment row for the question.

    @property
    def id(self) -> str:
        """An id that does not reveal the student, and that is the same in a new gradebook."""
        return hash_text(f"{self.student}/{self.question.stored_name}")[:DIGEST_LENGTH]

    @property
    def answer(self) -> Answer:
        return self.result.answers[self.question.column]

    @property
    def mark(self) -> Mark:
        rubric = parse_rubric(self.question)
        if self.grade.marked_points is None:
            return Mark(rubric)
        return Mark.create(rubric, self.grade.marked_points, self.grade.missed_lines)

    @property
    def answer_cell_text(self) -> str:
        text = self.answer.text or "(blank)"
        if self.answer.has_image:
            return f"{text}\n(There is a picture too. The marking page shows it.)"
        return text

    @property
    def is_marked_by_staff(self) -> bool:
        """Whether this is a written answer, or an autograded one that has or needs a mark."""
        is_exempt = not self.grade.needs_marking and self.grade.marked_points is None
        if self.grade.is_dropped or is_exempt:  # By a correction for the whole class.
            return False
        has_manual_score = self.grade.manual_score is not None
        return self.question.is_written or self.grade.needs_marking or has_manual_score

    @property
    def check_results(self) -> list[CheckResult]:
        """The results of all the checks in the student's submission, in the lab's order."""
        return [result for answer in self.result.answers.values() for result in answer.findings]

    def convert_to_current_rubric(self, mark: Mark) -> Mark | None:
        """Convert a mark that was made under an earlier rubric. Return None if a line is new."""
        return mark.convert_to(parse_rubric(self.question), self.grade.rewordings)

    def convert_mark_to(self, earlier_rubric: Rubric) -> Mark:
        """Return the current mark in the wording of `earlier_rubric`, if that is possible."""
        inverse_rewordings = tuple(
            replace(
                item, old_description=item.new_description, new_description=item.old_description
            )
            for item in reversed(self.grade.rewordings)
        )
        return self.mark.convert_to(earlier_rubric, inverse_rewordings) or self.mark


def iterate_grading_items(lab: Lab, grades: Sequence[StudentGrade]) -> Iterator[GradingItem]:
    """Yield an item for each question of each scored submission. Shared work is yielded once."""
    comment_cell_keys = get_comment_cell_keys(lab)
    for grade in grades:
        if grade.result is None or not grade.marks or grade.partner_of:
            continue
        for question in lab.questions:
            cell_key = comment_cell_keys.get(question.column)
            comment_row = grade.comments.get(cell_key) if cell_key else None
            yield GradingItem(
                student=grade.student,
                question=question,
                result=grade.result,
                grade=grade.marks[question.column],
                comment=(comment_row.text or "") if comment_row else "",
                accepts_comment=comment_row is not None,
            )
