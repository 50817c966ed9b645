"""The exceptions that staff make for one student or for the whole class, each with its reason.

A `question` field holds the question's stored name. The `titles` parameter of `describe` maps
stored names to the titles that students know.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from slrhelpers.course.lab import Question
from slrhelpers.errors import UserError
from slrhelpers.gradebook.durations import format_duration


@dataclass(frozen=True)
class Adjustment(ABC):
    reason: str

    @property
    def subject(self) -> str:
        """What it applies to. A new adjustment replaces one of the same type and subject."""
        return ""

    def describe(self, titles: Mapping[str, str]) -> str:
        effect = self._describe_effect(titles)
        return f"{effect} ({self.reason})." if self.reason else f"{effect}."

    @abstractmethod
    def _describe_effect(self, titles: Mapping[str, str]) -> str: ...


@dataclass(frozen=True)
class QuestionAdjustment(Adjustment):
    question: str

    @property
    def subject(self) -> str:
        return self.question

    def _format_title(self, titles: Mapping[str, str]) -> str:
        """A question that has been removed from the lab has only its id."""
        return f"'{titles.get(self.question) or self.question.partition('/')[2]}'"


@dataclass(frozen=True)
class Extension(Adjustment):
    seconds: float  # The whole length, with each day counted as 24 hours.
    calendar_days: int = 0  # The part that keeps the local time in `timezone`.
    timezone: str = "UTC"
    synced_seconds: float | None = None  # What nbgrader's row was last given, if not `seconds`.
    replaced_seconds: float | None = None  # The extension from Formgrader that an undo restores.

    def _describe_effect(self, titles: Mapping[str, str]) -> str:
        return f"Extension of {format_duration(timedelta(seconds=self.seconds))}"


@dataclass(frozen=True)
class PointsAdjustment(QuestionAdjustment):
    points: float
    digest: str = ""  # Of the answer that the points are for.
    replaced_points: float | None = None  # The manual score that an undo restores.

    def _describe_effect(self, titles: Mapping[str, str]) -> str:
        return f"Points for {self._format_title(titles)} set to {self.points:g}"


@dataclass(frozen=True)
class Excuse(Adjustment):
    def _describe_effect(self, titles: Mapping[str, str]) -> str:
        return "Excused"


@dataclass(frozen=True)
class Partnership(Adjustment):
    author: str  # The student whose submission this student shares.

    def _describe_effect(self, titles: Mapping[str, str]) -> str:
        return f"Shares the work of {self.author}"


@dataclass(frozen=True)
class MinimumPoints(QuestionAdjustment):
    points: float

    def _describe_effect(self, titles: Mapping[str, str]) -> str:
        return f"Everyone gets at least {self.points:g} for {self._format_title(titles)}"


@dataclass(frozen=True)
class DroppedQuestion(QuestionAdjustment):
    def _describe_effect(self, titles: Mapping[str, str]) -> str:
        return f"The question {self._format_title(titles)} is not counted"


@dataclass(frozen=True)
class MakeUp(Adjustment):
    original_lab: str

    def _describe_effect(self, titles: Mapping[str, str]) -> str:
        return f"This lab is a make-up for {self.original_lab}"


@dataclass(frozen=True)
class Rewording(QuestionAdjustment):
    """Staff's confirmation that a rubric line was reworded, and not replaced by a new one."""

    old_description: str
    new_description: str

    @property
    def subject(self) -> str:
        return f"{self.question}\n{self.old_description}"

    def _describe_effect(self, titles: Mapping[str, str]) -> str:
        return (
            f"In the rubric of {self._format_title(titles)}, '{self.old_description}' is reworded "
            f"as '{self.new_description}'"
        )


@dataclass(frozen=True)
class AdjustmentFilter:
    """Selects the adjustments to undo."""

    adjustment_type: type[Adjustment]
    subject: str | None = None  # None matches every subject.

    def matches(self, adjustment: Adjustment, subject: str) -> bool:
        return isinstance(adjustment, self.adjustment_type) and self.subject in (None, subject)


def validate_points(question: Question, points: float) -> None:
    if not 0 <= points <= question.points:
        raise UserError(
            f"{question.column} takes from 0 to {question.points:g} points; got {points:g}."
        )


def find_adjustment[T: Adjustment](
    adjustments: Iterable[Adjustment], adjustment_type: type[T], subject: str = ""
) -> T | None:
    for adjustment in adjustments:
        if isinstance(adjustment, adjustment_type) and adjustment.subject == subject:
            return adjustment
    return None
