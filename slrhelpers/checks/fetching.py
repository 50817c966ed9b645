"""Fetch an answer from the student's process, and explain why one is missing."""

from contextlib import suppress
from typing import Any

from slrhelpers.checks.comparison import InvalidAnswerError, Outcome, Quoted
from slrhelpers.checks.definition import Check
from slrhelpers.checks.parse import format_errors, replies
from slrhelpers.checks.parse.error_advice import make_cell_error
from slrhelpers.checks.serialize.variables import MAX_TEXT_LENGTH
from slrhelpers.checks.session import AnswerUnavailableError, Session

TEXT_FORMS = ("letter", "id", "formula")


def fetch_variable(session: Session, name: str, **request: object) -> Any:
    """Return the untrusted reply for the student's variable `name`."""
    try:
        return session.fetch({"name": name, **request})
    except AnswerUnavailableError as error:
        raise InvalidAnswerError(format_errors.UNAVAILABLE, error=str(error).rstrip(".")) from None


def fetch_answer(session: Session, check: Check, data: Any) -> tuple[Any, str | None]:
    """Return the reply for the answer of `check`, and any error that its cell raised afterwards.

    Raises InvalidAnswerError if there is no answer, or if its cell failed before assigning it.
    """
    reply = fetch_variable(session, check.name, **check.build_request(data))
    match reply:
        case {"kind": kind, "cell_error": {"error": str(error), "was_assigned": was_assigned}}:
            # A value left from an earlier run would be gone at grading. One found then is valid.
            if kind == "missing" or not (was_assigned or session.is_grading):
                raise make_cell_error(error, expects_text=check.form in TEXT_FORMS)
            return reply, error[:MAX_TEXT_LENGTH]
        case {"kind": "missing"}:
            raise _explain_missing_answer(session, check, data, reply)
    return reply, None


def _explain_missing_answer(
    session: Session, check: Check, data: Any, reply: dict[str, Any]
) -> InvalidAnswerError:
    other_answers = {call.arguments.get("name") for call in session.plan} | set(session.last_runs)

    def list_candidates(key: str) -> list[str]:
        return [name for name in replies.parse_names(reply.get(key)) if name not in other_answers]

    for name in list_candidates("similar_names"):
        if name.lower() == check.name.lower():
            return InvalidAnswerError(format_errors.LETTER_CASE, similar=Quoted(name))
        return InvalidAnswerError(format_errors.SIMILAR_NAME, similar=Quoted(name))
    # A name that merely shares a word is no evidence, unless it holds the correct answer.
    for name in list_candidates("related_names"):
        if session.reveals_verdicts and _holds_correct_answer(session, name, check, data):
            return InvalidAnswerError(format_errors.SIMILAR_NAME, similar=Quoted(name))
    # The grader runs every cell, but a student may have restarted the kernel.
    mistake = format_errors.BLANK if session.is_grading else format_errors.NOT_DEFINED
    return InvalidAnswerError(mistake, Outcome.NOT_ATTEMPTED)


def _holds_correct_answer(session: Session, name: str, check: Check, data: Any) -> bool:
    with suppress(InvalidAnswerError):
        answer = check.parse(fetch_variable(session, name, **check.build_request(data)), data)
        return check.compare(answer, data, lambda quantity: None).outcome is Outcome.CORRECT
    return False
