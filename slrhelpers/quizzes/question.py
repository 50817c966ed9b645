"""One variant of a question, as every renderer receives it. Its texts are Markdown."""

from dataclasses import dataclass

from slrhelpers.quizzes.formatting import ANSWER_DIGITS, get_exponent
from slrhelpers.quizzes.plot import Plot

RELATIVE_TOLERANCE = 0.005
# Canvas rounds what a student types to four decimals, which can move it by this much.
LMS_ROUNDING_ERROR = 0.00005
MIN_ANSWER_SIZE = 0.001


class UnsuitableSampleError(Exception):
    """The sample would make an unclear question, so the caller draws another."""


def require_suitable(condition: object) -> None:
    if not condition:
        raise UnsuitableSampleError


@dataclass(frozen=True)
class Number:
    """A typed answer that the question recognizes: the right one, or a named mistake's."""

    value: float
    feedback: str = ""

    @property
    def tolerance(self) -> float:
        """One unit in the last digit that is asked for, or `RELATIVE_TOLERANCE` if that is more."""
        if self.value == 0:
            return 0
        last_digit = 10.0 ** (get_exponent(self.value) + 1 - ANSWER_DIGITS)
        return max(last_digit, RELATIVE_TOLERANCE * abs(self.value))

    def overlaps(self, other: Number) -> bool:
        """Return whether one typed value could be within the tolerance of both numbers."""
        max_distance = self.tolerance + other.tolerance + 2 * LMS_ROUNDING_ERROR
        return abs(self.value - other.value) <= max_distance


@dataclass(frozen=True)
class Option:
    text: str
    feedback: str = ""
    is_correct: bool = False


@dataclass(frozen=True, kw_only=True)
class Question:
    prompt: str
    hint: str
    solution: str
    plot: Plot | None = None

    @property
    def fingerprint(self) -> tuple[str, str]:
        """Equal for variants that differ at most in their options."""
        return self.prompt, self.plot.digest if self.plot else ""


@dataclass(frozen=True, kw_only=True)
class NumericQuestion(Question):
    answer: Number
    mistakes: tuple[Number, ...]


@dataclass(frozen=True, kw_only=True)
class ChoiceQuestion(Question):
    options: tuple[Option, ...]  # already shuffled
