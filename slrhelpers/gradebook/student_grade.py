"""A student's grade for one lab, which every table, page and export shows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from slrhelpers.course.lab import CellKey
from slrhelpers.gradebook.adjustments import Adjustment, Extension, Rewording, find_adjustment
from slrhelpers.gradebook.lateness import Lateness
from slrhelpers.gradebook.nbgrader_tables import CommentRow
from slrhelpers.gradebook.results import Result

Status = Literal["graded", "needs marking", "missing", "excused", "error"]


@dataclass(frozen=True)
class QuestionGrade:
    grade_row_id: str  # The id of nbgrader's Grade.
    auto_score: float | None
    manual_score: float | None  # For a mark that holds rubric lines, under the current rubric.
    extra_credit: float | None
    needs_marking: bool
    note: str = ""  # Tells the marker why the answer needs marking again.
    missed_lines: tuple[int, ...] | None = None  # Indexes into the current rubric's lines.
    rewordings: tuple[Rewording, ...] = ()  # The confirmed rewordings of the rubric's lines.
    minimum_points: float | None = None  # From `slr adjust --all --points`.
    is_dropped: bool = False

    @property
    def marked_points(self) -> float | None:
        """The points from the marker or the check. None while the answer needs marking."""
        if self.needs_marking:
            return None
        return self.auto_score if self.manual_score is None else self.manual_score

    @property
    def points(self) -> float | None:
        """The points that count, without extra credit. None if unmarked or dropped."""
        if self.needs_marking or self.is_dropped:
            return None
        if self.minimum_points is None:
            return self.marked_points
        return max(self.marked_points or 0, self.minimum_points)

    @property
    def score(self) -> float | None:
        points = self.points
        return None if points is None else points + (self.extra_credit or 0)


@dataclass(frozen=True)
class MakeUpScore:
    lab_name: str
    score: float | None
    max_score: float
    lateness: Lateness  # Any penalty is already in `score`.

    def scale_to(self, max_score: float) -> float | None:
        """Return the score out of `max_score`, rounded to the two decimals that an LMS shows."""
        if self.score is None or not self.max_score:
            return self.score
        return round(self.score * max_score / self.max_score, 2)


@dataclass(frozen=True)
class StudentGrade:
    student: str
    status: Status
    error_message: str | None = None  # Why the status is "error", or an earlier result stands.
    ungraded: bool = False  # An "error" that `slr grade` fixes: the submission or the lab is new.
    result: Result | None = None
    marks: dict[str, QuestionGrade] = field(default_factory=dict)  # By column. Empty if no score.
    comments: dict[CellKey, CommentRow] = field(default_factory=dict)
    points_by_notebook: dict[str, float] = field(default_factory=dict)  # Before any penalty.
    max_score: float = 0  # Without dropped questions.
    lateness: Lateness = field(default_factory=Lateness)
    adjustments: list[Adjustment] = field(default_factory=list)  # The student's own, if in force.
    partner_of: str | None = None  # The student whose submission, score and feedback are shared.
    make_up: MakeUpScore | None = None  # Replaces the score from `marks`.
    notes: list[str] = field(default_factory=list)  # Explain the score to staff and the student.
    flags: list[str] = field(default_factory=list)  # Warnings for staff. They change no score.
    rubric_notes: list[str] = field(default_factory=list)  # Effects of a rubric edit, for staff.

    @property
    def late(self) -> bool:
        return self.lateness.late

    @property
    def has_extension(self) -> bool:
        return find_adjustment(self.adjustments, Extension) is not None

    @property
    def display_status(self) -> str:
        return "not graded yet" if self.ungraded else self.status

    @property
    def is_submitted(self) -> bool:
        """Whether the grade comes from a submission, which may be a partner's."""
        return self.status not in ("missing", "excused")

    @property
    def penalty(self) -> float:
        return sum(self.lateness.penalties.values())

    @property
    def score(self) -> float | None:
        """The total after any late penalty. An answer that needs marking adds nothing."""
        if self.make_up:
            return self.make_up.scale_to(self.max_score)
        return compute_total(self.points_by_notebook.values(), self.penalty) if self.marks else None


def compute_total(points: Iterable[float], penalty: float) -> float:
    return round(max(sum(points) - penalty, 0), 9)
