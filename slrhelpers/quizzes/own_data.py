"""An instructor's table as a context. A quiz keeps a copy of the two columns that it uses."""

import numpy as np
import pandas as pd

from slrhelpers.errors import UserError
from slrhelpers.quizzes.context import Context, ModelForm, Variable
from slrhelpers.quizzes.contexts import make_table_source
from slrhelpers.quizzes.formatting import count_decimals, escape_markdown, format_number
from slrhelpers.quizzes.settings import QuizSettings

DATA_FILENAME = "data.csv"
MIN_ROW_COUNT = 15
MAX_LEVEL_COUNT = 6
MAX_RECORDED_DIGITS = 5  # significant digits of the column's spread that a question displays


def make_own_context(table: pd.DataFrame, settings: QuizSettings) -> Context:
    """Make a context of `table`, whose columns are the predictor and then the response."""
    if len(table) < MIN_ROW_COUNT:
        raise UserError(
            f"A quiz needs at least {MIN_ROW_COUNT} complete rows, so that each version can have "
            f"its own sample; got {len(table)}."
        )
    form = ModelForm(settings.form)
    x_column, y_column = (table[name] for name in table.columns)
    y = _make_numeric_variable(y_column, settings.y_name, settings.y_units)
    if form is ModelForm.GROUPS:
        x_values, levels = _factorize_groups(x_column)
        if len(levels) > MAX_LEVEL_COUNT:
            raise UserError(
                f"A quiz can show up to {MAX_LEVEL_COUNT} groups, and {x_column.name} has "
                f"{len(levels)}. Keep only the rows of some, or choose another predictor."
            )
        x_name, x_heading = map(escape_markdown, (settings.x_name, str(x_column.name)))
        x = Variable(x_name, x_heading, levels=tuple(map(escape_markdown, levels)))
    else:
        x_values = x_column.to_numpy(float)
        x = _make_numeric_variable(x_column, settings.x_name, settings.x_units)
    return Context(
        name=DATA_FILENAME,
        form=form,
        case=escape_markdown(settings.case),
        cases=escape_markdown(settings.cases),
        x=x,
        y=y,
        draw_rows=make_table_source(x_values, y_column.to_numpy(float)),
        is_simulated=False,
    )


def _factorize_groups(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Return each row's index into the sorted levels, and the names of the levels.

    A level that is a number is called "group 1", because an option such as "1 = 0" is unreadable.
    """
    numbers = pd.to_numeric(column, errors="coerce")
    if numbers.isna().any():
        indexes, levels = pd.factorize(column, sort=True)
        return indexes, list(levels)
    indexes, levels = pd.factorize(numbers, sort=True)
    return indexes, [f"group {format_number(level, digits=10)}" for level in levels]


def _make_numeric_variable(column: pd.Series, name: str, units: str) -> Variable:
    values = column.to_numpy(float)
    max_decimals = count_decimals(np.ptp(values), MAX_RECORDED_DIGITS)
    exact_decimals = (
        count for count in range(max_decimals) if np.array_equal(values.round(count), values)
    )
    return Variable(
        escape_markdown(name),
        escape_markdown(str(column.name)),
        escape_markdown(units),
        singular_unit="percentage point" if units == "%" else "",
        decimals=next(exact_decimals, max_decimals),
    )
