"""The response or the predictor of a new lab, as its code and its text refer to it."""

import re
from dataclasses import dataclass

import numpy as np

from slrhelpers.authoring.new.formatting import escape_markdown, format_number
from slrhelpers.errors import UserError
from slrhelpers.tables.formulas import Term

LOG_BASES = {"log": np.e, "log2": 2, "log10": 10}
MAX_DISCRETE_VALUES = 10


@dataclass(frozen=True)
class Variable:
    column: str
    title: str  # for an axis label
    units: str
    log: str | None = None  # a key of LOG_BASES

    @classmethod
    def from_term(cls, term: Term, column: str, units: str) -> Variable:
        """Without `units`, take them from a heading such as "Speed (km/h)"."""
        log = term.function if term.function in LOG_BASES else None
        if term.label not in (term.column, f"C({term.column})", f"{log}({term.column})"):
            raise UserError(
                f"A new lab takes a column, its log, log2 or log10, or C(column), and not "
                f"'{term.label}'. To use that, add it to the data as a column."
            )
        title, *heading_units = re.split(r"\s+[(\[](.+)[)\]]$", term.column.strip("'# "))
        return cls(column, title, units or "".join(heading_units), log)

    @property
    def log_base(self) -> float:
        return LOG_BASES[self.log or "log"]

    @property
    def term(self) -> str:
        """The variable in a formula."""
        function = "log" if self.log == "log" else f"np.{self.log}"
        return f"{function}({self.column})" if self.log else self.column

    @property
    def code(self) -> str:
        """A Python expression for the variable's values."""
        values = f'data["{self.column}"]'
        return f"np.{self.log}({values})" if self.log else values

    @property
    def axis_label(self) -> str:
        label = f"{self.title} ({self.units})" if self.units else self.title
        if self.log:
            label = f"{self.log} of {label}"
        return label.replace("$", r"\$")

    @property
    def markdown(self) -> str:
        return f"`{self.log}({self.column})`" if self.log else f"`{self.column}`"

    @property
    def is_percent(self) -> bool:
        return self.units.lower() in ("%", "percent", "per cent")

    @property
    def units_clause(self) -> str:
        """The end of a sentence, such as ", in grams" or ", per 1,000"."""
        if not self.units:
            return ""
        units = "percent" if self.is_percent else escape_markdown(self.units)
        return f", {units}" if re.match(r"(per|in) ", units) else f", in {units}"

    def format_value(self, value: float, digits: int = 4) -> str:
        units = "%" if self.is_percent else f" {escape_markdown(self.units)}"
        return f"{format_number(value, digits)}{units}".strip()

    def format_difference(self, difference: float, digits: int = 4) -> str:
        """Format a `difference` between two values. For percentages it is in percentage points."""
        if not self.is_percent:
            return self.format_value(difference, digits)
        size = format_number(difference, digits)
        return "1 percentage point" if size == "1" else f"{size} percentage points"


def choose_prediction_value(x: np.ndarray) -> float:
    """Return a round value that the predictor `x` can take, for a question to predict at.

    It is inside the data but away from the mean, where every slope gives the same prediction. It
    is not 0 or 1 if that can be avoided, since there several mistakes give the right answer.

    >>> choose_prediction_value(np.linspace(172, 231))
    220
    >>> choose_prediction_value(np.array([0, 0, 1, 1, 1, 2, 3]))
    2
    """
    value = _find_round_value(x) if len(np.unique(x)) > MAX_DISCRETE_VALUES else None
    if value is None:
        value = _find_observed_value(x)
    return int(value) if value.is_integer() else value


def _find_round_value(x: np.ndarray) -> float | None:
    max_exponent = int(np.ceil(np.log10(np.ptp(x))))
    exponents = range(max_exponent, max_exponent - 8, -1)
    steps = [factor * 10.0**exponent for exponent in exponents for factor in (1, 0.5)]
    if (x % 1 == 0).all():
        steps = [step for step in steps if step >= 1]
    for low, high in np.quantile(x, [(0.7, 0.95), (0.05, 0.3), (0, 1)], method="nearest"):
        for step in steps:
            value = float(f"{np.floor(high / step + 1e-9) * step:.15g}")
            if value >= low and value not in (0, 1) and (low < high or step >= np.ptp(x) / 100):
                return value
    return None


def _find_observed_value(x: np.ndarray) -> float:
    """Return the value of `x` nearest its 85th percentile, preferring any to 0 and 1."""
    target = np.quantile(x, 0.85)
    return float(min(np.unique(x), key=lambda value: (value in (0, 1), abs(value - target))))
