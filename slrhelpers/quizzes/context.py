"""What a question is about: two named variables, and a source of samples of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from slrhelpers.checks.reference import Fit, Groups
from slrhelpers.quizzes.formatting import DISPLAY_DIGITS, capitalize_first, format_number
from slrhelpers.quizzes.plot import Plot
from slrhelpers.quizzes.question import require_suitable

type RowSource = Callable[[np.random.Generator, int], tuple[np.ndarray, np.ndarray]]


class ModelForm(StrEnum):
    LINE = "y ~ x"
    GROUPS = "y ~ group"
    LOG_X = "y ~ log(x)"
    LOG_Y = "log(y) ~ x"
    LOG_BOTH = "log(y) ~ log(x)"

    @property
    def logs_x(self) -> bool:
        return self in (ModelForm.LOG_X, ModelForm.LOG_BOTH)

    @property
    def logs_y(self) -> bool:
        return self in (ModelForm.LOG_Y, ModelForm.LOG_BOTH)


@dataclass(frozen=True, eq=False)
class Variable:
    """A column of a context. `name` and `column` are Markdown."""

    name: str  # as a sentence uses it
    column: str  # as a formula and a `tidy` table show it
    unit: str = ""  # empty if it is unknown
    singular_unit: str = ""  # only if it differs from `unit`
    decimals: int = 0  # of the recorded values
    larger_unit: tuple[str, int] | None = None  # its name, and how many of `unit` it holds
    maximum: float = np.inf  # the largest possible value, which no invented value may exceed
    levels: tuple[str, ...] = ()  # of a categorical variable, whose values are indexes into this

    def __str__(self) -> str:
        return self.name

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def format(self, value: float, digits: int = DISPLAY_DIGITS) -> str:
        """Format `value` with its unit."""
        number = format_number(value, digits)
        unit = self.singular_unit if number == "1" and self.singular_unit else self.unit
        return f"{number} {unit}".strip()

    def format_recorded(self, value: float) -> str:
        """Format a value of the data with its unit, and with every digit that was recorded."""
        return self.format(round(value, self.decimals), digits=10)


@dataclass(frozen=True)
class Context:
    name: str
    form: ModelForm
    case: str  # what one row is, such as "film"
    cases: str
    x: Variable
    y: Variable
    draw_rows: RowSource  # may return fewer rows than asked for, if the table is small
    is_simulated: bool


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows of a context, in the units of its columns."""

    context: Context
    x: np.ndarray
    y: np.ndarray

    @cached_property
    def fit(self) -> Fit:
        """The least squares line, on the scales of the context's form."""
        form = self.context.form
        x = np.log(self.x) if form.logs_x else self.x
        y = np.log(self.y) if form.logs_y else self.y
        return Fit.from_arrays(x, y)

    @cached_property
    def groups(self) -> Groups:
        """The model of a categorical predictor, whose baseline is the first level."""
        codes = np.arange(len(self.context.x.levels))
        require_suitable(np.bincount(self.x, minlength=len(codes)).min() >= 2)
        return Groups.from_arrays(self.x, self.y, codes, 0)

    @property
    def introduction(self) -> str:
        context = self.context
        cases = f"simulated {context.cases}" if context.is_simulated else context.cases
        return f"A sample of {len(self.x)} {cases} records {context.x.label} and {context.y.label}."

    def replace_rows(self, x: np.ndarray, y: np.ndarray) -> Sample:
        """Return a sample of the same variables with these rows, which it calls simulated."""
        return Sample(replace(self.context, is_simulated=True), x, y)

    def choose_x(self, rng: np.random.Generator, low: float = 0.1, high: float = 0.9) -> float:
        """Choose a nonzero predictor value between the shares `low` and `high` of its range."""
        value = self.x.min() + rng.uniform(low, high) * np.ptp(self.x)
        value = round(float(value), self.context.x.decimals)
        require_suitable(value != 0)
        return value

    def make_plot(self, description: str, **options: object) -> Plot:
        """Make a scatter plot of the rows. `options` are further fields of `Plot`."""
        x, y = self.context.x, self.context.y
        plot = Plot(
            self.x,
            self.y,
            x_label=capitalize_first(x.label),
            y_label=capitalize_first(y.label),
            description=f"A scatter plot of {y} against {x}. {description}",
        )
        return replace(plot, **options)  # type: ignore[arg-type]
