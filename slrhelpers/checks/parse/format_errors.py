"""The messages for an answer that is missing, or is in a form that can't be compared."""

from typing import Any

from slrhelpers.checks.comparison import InvalidAnswerError, Mistake, Outcome
from slrhelpers.checks.parse.error_advice import make_function_error
from slrhelpers.checks.serialize.variables import MAX_VALUES

BLANK = Mistake(
    "not-attempted",
    "has no answer yet",
    "Write yours in the cell above, in place of `raise NotImplementedError()`, and run that cell",
)
NOT_DEFINED = Mistake(
    BLANK.label,
    "is not defined",
    "If you have written your answer, run its cell: restarting the kernel clears every variable, "
    "so run the cells above it first. If you haven't, write it in place of "
    "`raise NotImplementedError()`",
)
SIMILAR_NAME = Mistake(
    "similar-name",
    "is not defined, but `{similar}` is",
    "If that is your answer, give it exactly the name that the question asks for",
)
LETTER_CASE = Mistake(
    "letter-case",
    "is not defined, but `{similar}` is",
    "Python tells capitals from small letters, so spell the name as the question does",
)
NONE = Mistake(
    "none",
    "gives None where the question wants {expected}",
    "That is what you get from `print`, `plt.show`, `inplace=True` and a function with no `return`",
)
TEXT = Mistake(
    "text",
    "gives text where the question wants {expected}",
    "Give just that, with no quotes, words or units",
)
TOO_MANY_VALUES = Mistake(
    "wrong-length",
    "gives {count} where the question wants {expected}",
    'Display it to see what it holds. Pick one value out with `values["label"]`, `values[0]` or '
    "`values[0, 1]`, and total a column with `.sum()`",
)
TOO_FEW_VALUES = Mistake(
    "wrong-length",
    TOO_MANY_VALUES.symptom,
    "Display it to see what it holds, and add what is missing",
)
DECIMAL_COMMA = Mistake(
    "decimal-comma",
    "gives two whole numbers where the question wants one number",
    "Python reads a comma as the start of another number. Write decimals with a point, and "
    "thousands with nothing between them",
)
WHOLE_TABLE = Mistake(
    "whole-table",
    "gives a whole table where the question wants {expected}",
    'Pick out a column with `table["column"]`, or one value with `table.loc[row, "column"]`',
)
BOTH_INTERVALS = Mistake(
    "both-intervals",
    "holds both the confidence and the prediction interval",
    "Keep the two columns that the question asks for, by putting {pairs} after the table",
)
MANY_INTERVALS = Mistake(
    "many-intervals",
    "holds an interval in each of several rows",
    "Keep the row that the question asks for: `table.iloc[0]` is the first, and `table.iloc[1]` "
    "the second",
)
NOT_CALLED = Mistake(
    "method-not-called",
    "gives a function where the question wants {expected}",
    "Add parentheses to call it, as in `.mean()`",
)
NOT_FITTED = Mistake("not-fitted", "is a model that has not been fitted", "Add `.fit()` to it")
NOT_A_NUMBER = Mistake(
    "nan",
    "gives NaN (not a number) or infinity",
    "Look for a gap in the data, which spreads through arithmetic, or a division by zero",
)
NOT_A_PLOT = Mistake(
    "wrong-type",
    "is not a plot",
    "Assign what a seaborn or pandas plotting call returns, or else draw first and assign "
    "`plt.gca()` in the same cell. Put `.set(...)` on a line of its own",
)
UNAVAILABLE = Mistake("no-answer", "could not be read ({error})", "Look for a loop that never ends")
TOO_LARGE = Mistake(
    "too-large", f"holds more than {MAX_VALUES:,} values", "Look for a step that repeats rows"
)
MISSING_COLUMN = Mistake(
    "column-missing", "has no column `{column}`", "Keep that column as it came"
)
NOT_AN_OPTION = Mistake(
    "not-an-option", "is not one of the options", "Give one letter of {options}, in quotes"
)
NOT_OPTIONS = Mistake(
    "not-an-option",
    "is not a choice among the options",
    "Give each letter that applies, from {options}, together in one pair of quotes",
)
WRONG_TYPE = Mistake(
    "wrong-type", "is not {expected}", "Display it to see what it holds, and reread the question"
)


def make_format_error(reply: Any, expected: str) -> InvalidAnswerError:
    """Return the error that says why `reply` is not `expected`, which is such as "one number"."""
    match reply:
        case {"kind": "missing"}:
            return InvalidAnswerError(BLANK, Outcome.NOT_ATTEMPTED)
        case {"kind": "raised", "error": str(error)}:
            return make_function_error(error)
        case {"kind": "none"}:
            mistake = NONE
        case {"kind": "text"}:
            mistake = TEXT
        case {"kind": "table"} if "number" in expected:
            mistake = WHOLE_TABLE
        case {"kind": "callable"}:
            mistake = NOT_CALLED
        case {"kind": "unfitted"}:
            mistake = NOT_FITTED
        case {"kind": "too large"}:
            mistake = TOO_LARGE
        case _:
            mistake = NOT_A_PLOT if expected == "a plot" else WRONG_TYPE
    return InvalidAnswerError(mistake, expected=expected)
