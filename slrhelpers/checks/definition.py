"""The parts of a check, and the registry that builds one from a call."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from slrhelpers.checks.comparison import Comparison, PreviousAnswerLookup
from slrhelpers.checks.data import RegressionData, load_regression_data
from slrhelpers.checks.plan import Call
from slrhelpers.errors import UserError

DEFAULT_FOLLOW_THROUGH = 0.5


class CreditOptions(TypedDict, total=False):
    points: float
    follow_through: float


class DataOptions(CreditOptions, total=False):
    where: str
    sample: str


class NumberOptions(DataOptions, total=False):
    decimals: int


@dataclass(frozen=True)
class ModelSpec:
    """The model that a question is about, as the check's arguments name it."""

    formula: str  # or the name of the variable that holds the student's own formula
    data: str
    where: str | None = None
    sample: str | None = None  # the name of the variable that holds the student's id
    baseline: str | None = None

    @classmethod
    def from_options(
        cls, formula: str, data: str, options: DataOptions, baseline: str | None = None
    ) -> "ModelSpec":
        validate_data_name(data)
        return cls(formula, data, options.get("where"), options.get("sample"), baseline)

    @property
    def has_student_formula(self) -> bool:
        return isinstance(self.formula, str) and self.formula.isidentifier()

    def find_formula_check(self, previous_calls: Sequence[Call]) -> int:
        """Return the index in `previous_calls` of the check that validates the formula."""
        for index, call in enumerate(previous_calls):
            source = (call.arguments.get("name"), call.arguments.get("data"))
            if call.kind == "formula" and source == (self.formula, self.data):
                return index
        raise UserError(
            f"'{self.formula}' is not a formula. Write one as 'response ~ predictor'. If it names "
            f'the student\'s own, first run check.formula("{self.formula}", "{self.data}").'
        )

    def load(self, data_directory: Path) -> RegressionData:
        """Load the model on the whole table, ignoring `sample`."""
        return load_regression_data(
            self.formula, self.data, data_directory, self.where, self.baseline
        )


@dataclass(frozen=True)
class Check:
    """How to evaluate one answer. Its functions get the data of `model_spec`, or else None."""

    name: str  # of the student's variable
    form: str  # a `kind` of check.form, which is all that an assessed lab tells a student
    parse: Callable[[Any, Any], Any]  # (reply, data) -> the validated answer
    compare: Callable[[Any, Any, PreviousAnswerLookup], Comparison]  # (answer, data, lookup)
    model_spec: ModelSpec | None = None
    build_request: Callable[[Any], dict[str, Any]] = lambda data: {"expected": "numbers"}
    lesson: str | None = None
    advice: str = ""  # a first step, for a blank or for a wrong answer that no mistake explains
    quantity: str | None = None  # the key under which later checks look this answer up
    at: float | str | None = None  # the value of the predictor that the question is about
    input_names: tuple[str, ...] = ()  # the previous answers that a check with no data builds on
    # (data) -> the decimals to ask for, if the stated ones round the expected value to zero
    find_required_decimals: Callable[[Any], int | None] = lambda data: None
    # (data) -> the expected numbers or letters, for the range of answers that release prints
    compute_expected: Callable[[Any], Any] | None = None
    # (incorrect answer, data) -> the models that later answers may have been read from
    build_student_models: Callable[[Any, RegressionData], list[RegressionData]] = (
        lambda answer, data: []
    )
    # (incorrect answer, data) -> the x and y values of each set of rows that it may have used
    list_point_sets: Callable[[Any, RegressionData], list[tuple[Any, Any]]] | None = None
    # (answer) -> what the marking sheet shows
    summarize_answer: Callable[[Any], float | str | None] = lambda answer: None
    message_fields: Mapping[str, object] = field(default_factory=dict)

    @property
    def is_planned(self) -> bool:
        """Whether the check belongs in the lab's plan, because later answers may depend on it."""
        return bool(self.quantity or self.model_spec)


# By kind. Released notebooks hold the kinds and the definitions' parameter names.
DEFINITIONS: dict[str, Callable[..., Check]] = {}


def build_check(call: Call) -> Check:
    if not isinstance(call.arguments.get("name"), str):
        raise UserError('Give a check the name of the answer in quotes, such as "slope".')
    return DEFINITIONS[call.kind](**call.arguments)


def validate_data_name(data: object) -> None:
    if not isinstance(data, str):
        raise UserError('Name the data in quotes, as "penguins" or "my-file.csv".')
