"""Reject a formula or data that can't be fitted, or that would silently fit another model."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from slrhelpers.errors import UserError, format_choices
from slrhelpers.tables.columns import is_datetime, is_numeric
from slrhelpers.tables.formulas import is_declared_categorical

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import OLS

MAX_GROUPS = 500  # Each group is a column of the design matrix, so an id column exhausts memory.
_NUMBER_PATTERN = re.compile(r"\s*[-+$€£]?[\d.,]*\d\s*%?\s*")


def validate_formula(formula: str, data: pd.DataFrame) -> None:
    for term in _split_terms(formula):
        if term in data and not term.isidentifier() and not term.isdigit():
            raise UserError(
                f"The name {term!r} has a space or a symbol in it. "
                f"Rename the column, or write Q({term!r}) in the formula."
            )
        if power := re.fullmatch(r"(\w+)\s*(?:\*\*|\^)\s*([\d.]+)", term):
            raise UserError(
                f"In a formula, {term} is not a power. Write I({power[1]}**{power[2]}) for that."
            )


def validate_response(column: pd.Series) -> None:
    if not is_numeric(column):
        _reject_numbers_as_text(column, "")
        raise UserError(
            f"The response {column.name!r} holds values such as '{column.iloc[0]}', but a response "
            "must hold numbers. It goes left of the ~: are the two sides swapped?"
        )
    if _is_constant(column):
        raise UserError(
            f"The response {column.name!r} is {column.iloc[0]} in every row, so there is no "
            "variation to explain. Choose another response, or keep more rows."
        )


def validate_predictor(column: pd.Series, right_side: str) -> None:
    name = str(column.name)
    is_untransformed = name in _split_terms(right_side)
    is_categorical = is_declared_categorical(name, right_side) or (
        is_untransformed and not is_numeric(column)
    )
    values = pd.Series(column.unique(), name=name) if is_categorical else column
    if (is_untransformed or is_categorical) and _is_constant(values):
        raise UserError(
            f"The predictor {name!r} is '{column.iloc[0]}' in every row, so it can't explain "
            "anything. Choose another predictor, or keep more rows."
        )
    if is_untransformed and is_datetime(column):
        raise UserError(
            f"The predictor {name!r} holds dates. Make a column of numbers from it first, such as "
            f"data['days'] = (data[{name!r}] - data[{name!r}].min()).dt.days."
        )
    if is_untransformed and not is_numeric(column) and column.dtype not in ("category", "bool"):
        _reject_numbers_as_text(values, f" If it names groups, write C({name}) in the formula.")
    if is_categorical and (len(values) == len(column) or len(values) > MAX_GROUPS):
        raise UserError(
            f"The predictor {name!r} splits {len(column):,} rows into {len(values):,} groups. A "
            f"model needs fewer groups than rows, and at most {MAX_GROUPS}. Choose another "
            "predictor."
        )


def validate_design(ols: OLS) -> None:
    row_count, coefficient_count = ols.exog.shape
    if row_count <= coefficient_count:
        raise make_row_count_error(row_count, min_row_count=coefficient_count + 1)
    if not (np.isfinite(ols.endog).all() and np.isfinite(ols.exog).all()):
        raise make_infinite_value_error(ols.formula)


def make_row_count_error(row_count: int, min_row_count: int) -> UserError:
    return UserError(
        f"Too few rows: the data has {row_count} with no missing values, and this model "
        f"needs at least {min_row_count}. Check any filter that you applied to the data."
    )


def make_infinite_value_error(formula: str) -> UserError:
    return UserError(
        f"In some rows {formula!r} has an infinite value, as with the log of 0. "
        "Remove those rows, or use another transformation."
    )


def _is_constant(column: pd.Series) -> bool:
    values = column.to_numpy()
    return bool((values == values[0]).all())


def _reject_numbers_as_text(column: pd.Series, alternative: str) -> None:
    texts = [str(value) for value in column.unique()]
    number_count = sum(1 for text in texts if _NUMBER_PATTERN.fullmatch(text))
    if number_count <= len(texts) / 2:
        return
    values = pd.Series(texts)
    invalid_values = values[pd.to_numeric(values, errors="coerce").isna()]
    advice = (
        f" Fix entries such as {format_choices(invalid_values[:3])} first."
        if len(invalid_values)
        else ""
    )
    raise UserError(
        f"The column {column.name!r} holds numbers stored as text. "
        f"Convert it with pd.to_numeric.{advice}{alternative}"
    )


def _split_terms(formula: str) -> list[str]:
    """Split `formula` at each ~ and + outside brackets. Inside them, + is arithmetic."""
    terms, depth = [""], 0
    for character in formula:
        if character in "([{":
            depth += 1
        elif character in ")]}":
            depth -= 1
        if character in "~+" and depth == 0:
            terms.append("")
        else:
            terms[-1] += character
    return [re.sub(r"-\s*1\s*$", "", term).strip() for term in terms]
