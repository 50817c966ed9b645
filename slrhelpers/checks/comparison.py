"""The result of comparing an answer with the expected value, and the types that it is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from slrhelpers.checks.data import RegressionData


class Outcome(StrEnum):
    """The outcomes of a check, from best to worst. Their values are stored in the gradebook."""

    CORRECT = "correct"
    RECORDED = "recorded"  # well formed; whether it is correct is withheld until grading
    FOLLOW_THROUGH = "follow-through"
    MISTAKE = "mistake"
    WRONG = "wrong"
    MALFORMED = "malformed"
    NOT_ATTEMPTED = "not attempted"


@dataclass(frozen=True)
class Mistake:
    """A known mistake. `symptom` and `advice` are format strings that never hold a result."""

    label: str
    symptom: str  # follows the answer's name, as in "`slope` looks like the correlation"
    advice: str
    # Maps the reference fit to the answer that this mistake gives. A list holds alternatives.
    compute_answer: Callable[[Any], Any] = lambda fit: []
    lesson: str | None = None  # overrides the check's lesson
    is_vague: bool = False  # any other explanation is preferred
    is_final: bool = False  # other rows and formulas are not tried as explanations


class Quoted(str):
    """A student's own text in a message. Reports on the whole class omit it."""


@dataclass(frozen=True)
class Comparison:
    """The outcome for one answer, with what is needed to explain it and to follow through."""

    outcome: Outcome
    mistakes: tuple[Mistake, ...] = ()  # several, if each gives this same answer
    details: Mapping[str, object] = field(default_factory=dict)  # format fields for the message
    lesson: str | None = None  # overrides the check's lesson, where that depends on the data
    # The previous answer that was penalized for the wrong rows that this one was compared on.
    wrong_rows_origin: str | None = None
    wrong_rows: "RegressionData | None" = None  # the rows that this answer used by mistake
    wrong_formula: "RegressionData | None" = None  # the formula that it used by mistake
    power_of_ten: int = 0  # the exponent by which a change of units scaled it

    @property
    def is_incorrect(self) -> bool:
        """Whether the answer is well formed but not correct, so that others may follow from it."""
        return self.outcome in (Outcome.FOLLOW_THROUGH, Outcome.MISTAKE, Outcome.WRONG)

    @property
    def is_unexplained(self) -> bool:
        return self.outcome is Outcome.WRONG or self._has_vague_mistake

    @property
    def _has_vague_mistake(self) -> bool:
        return any(mistake.is_vague for mistake in self.mistakes)

    def get_sort_key(self) -> tuple[int, bool]:
        """Sort the better outcome first, and a specific mistake before a vague one."""
        return list(Outcome).index(self.outcome), self._has_vague_mistake


CORRECT = Comparison(Outcome.CORRECT)
RECORDED = Comparison(Outcome.RECORDED)
WRONG = Comparison(Outcome.WRONG)


def report_mistakes(*mistakes: Mistake, **details: object) -> Comparison:
    """Return the comparison for an answer that `mistakes` explain, or WRONG if there are none."""
    return Comparison(Outcome.MISTAKE, mistakes, details) if mistakes else WRONG


def report_follow_through(*names: str) -> Comparison:
    """Return the comparison for correct steps from the incorrect answers called `names`."""
    previous_names = " and ".join(f"`{name}`" for name in dict.fromkeys(names))
    return Comparison(Outcome.FOLLOW_THROUGH, details={"previous_names": previous_names})


class InvalidAnswerError(Exception):
    """An answer is missing, or is in a form that can't be compared."""

    def __init__(
        self, mistake: Mistake, outcome: Outcome = Outcome.MALFORMED, **details: object
    ) -> None:
        self.comparison = Comparison(outcome, (mistake,), details)


@dataclass(frozen=True)
class PreviousAnswer:
    """An answer that later questions may build on."""

    name: str
    answer: Any
    comparison: Comparison

    @property
    def can_propagate(self) -> bool:
        """Whether this number may earn follow-through. An unexplained, incorrect zero may not."""
        is_explained = self.comparison.mistakes or not self.comparison.is_incorrect
        return bool(self.answer.values.any() or is_explained)


# Finds the student's previous answer for a quantity of the same model, such as "slope". For a check
# with `input_names`, it takes the name of the answer instead.
PreviousAnswerLookup = Callable[[str], PreviousAnswer | None]
