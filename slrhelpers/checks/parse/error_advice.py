"""The advice for an error that a student's code raised."""

import re

from slrhelpers.checks.comparison import InvalidAnswerError, Mistake, Quoted
from slrhelpers.checks.serialize.variables import MAX_TEXT_LENGTH

# The first pattern that matches the error's last line gives the label and the advice.
ADVICE_BY_PATTERN = [
    (
        r"TypeError: .*(xor'|for \^)",
        "caret-for-power",
        "It seems to use `^` for a power, and Python writes a square as `value**2`",
    ),
    (
        r"TypeError: unsupported operand.*'(method|function)'",
        "method-not-called",
        "It does arithmetic with a function, and not with its result. Add parentheses and any "
        "arguments to call it, as in `x.mean()`",
    ),
    (
        "NameError",
        "earlier-cell-not-run",
        "If that name is the answer to an earlier question, do that question first. If not, run "
        "the cell that makes it (again, if the kernel has restarted), import it or fix its "
        "spelling. Then run your answer again",
    ),
    (
        "NotImplementedError",
        "placeholder-left-in",
        "Delete the line `raise NotImplementedError()`, and run the cell again",
    ),
    (
        "KeyError",
        "no-such-label",
        "Display the table or the model's `params`, and copy the label just as it is spelled there",
    ),
    (
        "SyntaxError",
        "syntax-error",
        "Python could not read it. Look for a missing bracket, quote or `*`, and for stray spaces "
        "at the start of a line",
    ),
]
CELL_SYMPTOM = "comes from a cell that stopped with an error ({error})"
CELL_RAISED = Mistake("cell-raised", CELL_SYMPTOM, "Fix that error, and run the cell again")
NO_QUOTES = Mistake("no-quotes", CELL_SYMPTOM, "Put your answer between quotes, so that it is text")
FUNCTION_RAISED = Mistake(
    "function-raised",
    "stopped with an error ({error})",
    "Call it yourself on two short columns to see which line fails",
)


def make_cell_error(error: str, *, expects_text: bool) -> InvalidAnswerError:
    """Explain `error`, the last line of the traceback of an answer's cell."""
    if expects_text and re.match("NameError|SyntaxError", error):
        return InvalidAnswerError(NO_QUOTES, error=Quoted(error[:MAX_TEXT_LENGTH]))
    return _explain_error(error, CELL_RAISED)


def make_function_error(error: str) -> InvalidAnswerError:
    """Explain `error`, the last line of the traceback of a student's function."""
    return _explain_error(error, FUNCTION_RAISED)


def _explain_error(error: str, default: Mistake) -> InvalidAnswerError:
    error = Quoted(error[:MAX_TEXT_LENGTH])
    for pattern, label, advice in ADVICE_BY_PATTERN:
        if re.match(pattern, error):
            return InvalidAnswerError(Mistake(label, default.symptom, advice), error=error)
    return InvalidAnswerError(default, error=error)
