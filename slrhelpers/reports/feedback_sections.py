"""The content of one question's section on a feedback page."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from slrhelpers.checks.session import CheckResult
from slrhelpers.course.lab import Question
from slrhelpers.course.rubrics import parse_rubric
from slrhelpers.course.student_work import Cell
from slrhelpers.gradebook.results import Answer
from slrhelpers.gradebook.student_grade import QuestionGrade
from slrhelpers.reports import markup

PASSING_OUTCOMES = ("correct", "recorded")
LESSON_SUFFIX = "\nLesson to reread: "


@dataclass(frozen=True)
class Message:
    """What one check or test said about the answer."""

    text: str
    is_failure: bool = True
    lesson: str | None = None


@dataclass(frozen=True)
class Section:
    question: Question
    answer: Answer
    grade: QuestionGrade
    cells: Sequence[Cell] | None  # None if autograded/ was deleted, and the figures with it.
    comments: Sequence[str]

    @property
    def score(self) -> float:
        return self.grade.score or 0

    @property
    def status(self) -> str:
        """One of dropped, waiting, full, part and none."""
        if self.grade.is_dropped:
            return "dropped"
        if self.grade.needs_marking:
            return "waiting"
        if self.score >= self.question.points:
            return "full"
        return "part" if self.score else "none"

    @property
    def lost_points(self) -> float:
        if self.status not in ("part", "none"):
            return 0
        return round(self.question.points - self.score, 9)

    @property
    def is_overridden(self) -> bool:
        """Whether a marker gave an autograded answer other points than its check did."""
        if self.question.is_written:
            return False
        return self.grade.manual_score not in (None, self.grade.auto_score)

    @property
    def is_folded(self) -> bool:
        """Whether the section has nothing that the student needs to read."""
        has_staff_input = bool(self.comments) or self.is_overridden
        return not (self.lost_points or self.lessons or has_staff_input)

    @property
    def missed_line_texts(self) -> list[str]:
        if not self.lost_points:
            return []
        lines = parse_rubric(self.question).lines
        return [lines[index].text for index in self.grade.missed_lines or ()]

    @property
    def messages(self) -> list[Message]:
        results_by_text = {result.message: result for result in self.answer.findings}
        return [
            _convert_check_result(results_by_text[text])
            if text in results_by_text
            else Message(text)
            for text in self.answer.verdict
            if text
        ]

    @property
    def lessons(self) -> list[str]:
        return list(dict.fromkeys(message.lesson for message in self.messages if message.lesson))

    def render_work(self) -> Markup:
        if self.cells is None:
            return markup.render_preformatted(self.answer.text, "code")
        return Markup().join(map(markup.render_cell, self.cells))

    def render_comments(self) -> list[Markup]:
        return [markup.render_student_markdown(comment) for comment in self.comments]


def _convert_check_result(result: CheckResult) -> Message:
    """Reword a message that was written for the notebook. The page links to the lesson itself."""
    text = result.message.partition(LESSON_SUFFIX)[0]
    if result.outcome == "not attempted" and result.mistake is None:
        text = f"`{result.name}` had no answer. {result.advice or ''}".strip()
    return Message(text, result.outcome not in PASSING_OUTCOMES, result.lesson)
