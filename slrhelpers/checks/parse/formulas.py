"""Validate a formula that a student chose, before any check evaluates it.

A formula is code, and the grader evaluates it outside the sandbox. So each side must be exactly one
column, or one allowed function of one column, and the result is rebuilt from those parts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np
import pandas as pd

from slrhelpers.checks.comparison import InvalidAnswerError, Mistake, Outcome, Quoted
from slrhelpers.checks.data import is_numeric
from slrhelpers.errors import format_choices, validate_choice
from slrhelpers.tables.formulas import FORMULA_FUNCTIONS, Term, parse_formula

TRANSFORMS = ("log", "log10", "log2", "log1p", "sqrt")
MIN_DISTINCT_VALUES = 5

UNKNOWN_COLUMN = Mistake(
    "formula-unknown-column",
    "names a column that the table doesn't have ({reason})",
    "Copy the name just as the table spells it",
)
UNSUPPORTED = Mistake(
    "formula-unsupported",
    "is not a formula that this lab can check",
    'Write "response ~ predictor", with one column on each side{transforms}',
)
SAME_COLUMN = Mistake(
    "formula-same-column",
    "has `{column}` on both sides",
    "A column always predicts itself, so choose two different columns",
)
NOT_OFFERED = Mistake(
    "formula-column-not-offered", "has `{column}` as its {role}", "Choose that from {choices}"
)
EXCLUDED = Mistake(
    "formula-excluded", "uses {columns}, which this lab rules out", "{reason}. Choose again"
)
NOT_NUMERIC = Mistake(
    "formula-not-numeric",
    "uses `{column}`, which does not hold numbers",
    "A line needs two columns of amounts, so choose another",
)
TOO_FEW_ROWS = Mistake(
    "formula-too-few-rows",
    "uses two columns that only {row_count} rows have together",
    "This lab needs {min_rows} rows, so choose columns with fewer gaps",
)
TOO_FEW_VALUES = Mistake(
    "formula-too-few-values",
    "uses `{column}`, which has too few different values for a line",
    "Choose a column that varies more",
)
OUTSIDE_DOMAIN = Mistake(
    "formula-undefined",
    "takes the {function} of `{column}`, which can't be done for {row_count} of the rows",
    "Their values are zero or below. Use the column as it is, or choose another",
)
NEAR_PERFECT = Mistake(
    "formula-trivial",
    "uses two columns that rise or fall together almost perfectly",
    "One is probably computed from the other, so there is nothing to find out. Choose again",
)


@dataclass(frozen=True)
class FormulaRules:
    """The arguments of `check.formula` that limit the student's choice."""

    responses: Sequence[str] | None
    predictors: Sequence[str] | None
    transforms: Sequence[str]
    excluded: Mapping[str | tuple[str, ...], str]
    min_rows: int
    max_correlation: float

    def validate(self, table: pd.DataFrame) -> None:
        """Raise UserError if the rules name a function or a column of `table` that is unknown."""
        for transform in self.transforms:
            validate_choice(transform, TRANSFORMS, "transform")
        columns = [*(self.responses or ()), *(self.predictors or ())]
        for exclusion in self.excluded:
            columns += _list_excluded_columns(exclusion)
        for column in columns:
            validate_choice(column, table.columns, "column")


def parse_student_formula(text: str, table: pd.DataFrame, rules: FormulaRules) -> str:
    """Return the formula `text` in its standard spelling, or raise InvalidAnswerError."""
    try:
        response, predictor = parse_formula(text, table.columns)
    except (ValueError, RecursionError, MemoryError) as error:  # UserError, or Python's parser
        if str(error).startswith("No column"):
            _reject(UNKNOWN_COLUMN, reason=Quoted(str(error).rstrip(".")))
        _reject_unsupported(rules.transforms)
    terms = (response, predictor)
    transforms = [_identify_transform(term, rules.transforms) for term in terms]
    _validate_columns(response.column, predictor.column, table, rules)
    complete_rows = table[[response.column, predictor.column]].dropna()
    _validate_values(complete_rows, transforms, rules)
    sides = map(_format_side, complete_rows.columns, transforms)
    return " ~ ".join(sides)


def _reject(mistake: Mistake, **details: object) -> NoReturn:
    raise InvalidAnswerError(mistake, Outcome.MISTAKE, **details)


def _reject_unsupported(transforms: Sequence[str]) -> NoReturn:
    calls = " or ".join(f"`{transform}()`" for transform in transforms)
    _reject(UNSUPPORTED, transforms=f", as it is or inside {calls}" if calls else "")


def _identify_transform(term: Term, allowed: Sequence[str]) -> str | None:
    """Return the function that `term` applies to its column, or None for the bare column."""
    column = Term.from_column(term.column).expression
    spellings: dict[str, str | None] = {column: None}
    for transform in allowed:
        spellings[f"{transform}({column})"] = transform
        spellings[f"np.{transform}({column})"] = transform
    if term.is_categorical or term.expression not in spellings:
        _reject_unsupported(allowed)
    return spellings[term.expression]


def _validate_columns(
    response: str, predictor: str, table: pd.DataFrame, rules: FormulaRules
) -> None:
    if response == predictor:
        _reject(SAME_COLUMN, column=response)
    for exclusion, reason in rules.excluded.items():
        excluded_columns = _list_excluded_columns(exclusion)
        chosen = [column for column in (response, predictor) if column in excluded_columns]
        if len(chosen) == min(len(excluded_columns), 2):
            columns = " with ".join(f"`{column}`" for column in chosen)
            _reject(EXCLUDED, columns=columns, reason=reason.rstrip("."))
    roles = [("response", response, rules.responses), ("predictor", predictor, rules.predictors)]
    for role, column, choices in roles:
        if choices is not None and column not in choices:
            _reject(NOT_OFFERED, column=column, role=role, choices=format_choices(choices, 30))
        if not is_numeric(table[column]):
            _reject(NOT_NUMERIC, column=column)


def _validate_values(
    complete_rows: pd.DataFrame, transforms: list[str | None], rules: FormulaRules
) -> None:
    if len(complete_rows) < rules.min_rows:
        _reject(TOO_FEW_ROWS, row_count=len(complete_rows), min_rows=rules.min_rows)
    for (column, values), transform in zip(complete_rows.items(), transforms, strict=True):
        if values.nunique() < MIN_DISTINCT_VALUES:
            _reject(TOO_FEW_VALUES, column=column)
        if transform:
            transformed = FORMULA_FUNCTIONS[transform](values.to_numpy(dtype=float))
            if undefined_count := np.count_nonzero(~np.isfinite(transformed)):
                _reject(
                    OUTSIDE_DOMAIN, function=transform, column=column, row_count=undefined_count
                )
    # Ranks don't change under a transform, so a log can't disguise a trivial pair.
    if abs(complete_rows.rank().corr().iloc[0, 1]) > rules.max_correlation:
        _reject(NEAR_PERFECT)


def _list_excluded_columns(exclusion: str | tuple[str, ...]) -> tuple[str, ...]:
    return (exclusion,) if isinstance(exclusion, str) else exclusion


def _format_side(column: str, transform: str | None) -> str:
    term = Term.from_column(column)
    if transform:
        term = replace(term, expression=f"{transform}({term.expression})")
    return term.code
