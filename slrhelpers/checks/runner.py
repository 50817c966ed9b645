"""Run a check: find it in the lab's plan, evaluate it, and report that as nbgrader expects."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

from slrhelpers.checks import messages
from slrhelpers.checks.comparison import Outcome
from slrhelpers.checks.definition import DEFAULT_FOLLOW_THROUGH, DEFINITIONS, Check, build_check
from slrhelpers.checks.evaluator import CheckEvaluator
from slrhelpers.checks.parameters import build_docstring, build_signature
from slrhelpers.checks.plan import Call
from slrhelpers.checks.session import CheckFailed, LastRun, Session, get_current_session
from slrhelpers.errors import UserError, validate_choice

P = ParamSpec("P")


class PartialCredit(float):
    """A cell's result, which nbgrader reads as plain text and people see as HTML."""

    def _repr_html_(self) -> str:
        return f"<strong>Part marks: {self:g}</strong>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))  # `%precision` must not round the score


def register_check(
    kind: str, /, **descriptions: str
) -> Callable[[Callable[P, Check]], Callable[P, float | None]]:
    """Register a function that defines a check, and replace it with one that runs the check.

    `kind` identifies the check in released notebooks, and is its name in the `check` module.
    `descriptions` documents the parameters that are particular to it, each as "type: text".
    """

    def decorate(definition: Callable[P, Check]) -> Callable[P, float | None]:
        signature = build_signature(definition)

        @wraps(definition)
        def run(*args: P.args, **keywords: P.kwargs) -> float | None:
            for keyword in keywords:
                validate_choice(keyword, signature.parameters, "keyword")
            return run_check(Call(kind, dict(signature.bind(*args, **keywords).arguments)))

        run.__name__ = run.__qualname__ = kind
        run.__signature__ = signature  # type: ignore[attr-defined]
        run.__doc__ = build_docstring(inspect.getdoc(definition) or "", signature, descriptions)
        DEFINITIONS[kind] = definition
        return run

    return decorate


def run_check(call: Call) -> float | None:
    """Return None for full marks and a number for partial credit. Raise CheckFailed for none."""
    session = get_current_session()
    check = build_check(call)
    if check.is_planned:
        call = _find_or_add_to_plan(call, session)
    points, share = _get_credit_options(call)

    evaluation = CheckEvaluator(session).evaluate(call)
    outcome = evaluation.comparison.outcome
    partial_credit = points * share if outcome is Outcome.FOLLOW_THROUGH else 0
    result = messages.build_result(evaluation, partial_credit, points)
    session.results.append(result)
    session.last_runs[check.name] = LastRun(call, evaluation.fingerprint)

    if not partial_credit and outcome not in (Outcome.CORRECT, Outcome.RECORDED):
        raise CheckFailed(result.message) from None
    if not (session.is_grading and outcome is Outcome.RECORDED):
        session.show(result.message)
    return PartialCredit(partial_credit) if partial_credit else None


def describe_current_states(session: Session) -> dict[str, str]:
    """Return the summary's text for each checked answer, unless its result is out of date."""
    if session.is_grading:  # Each check has just run, in the lab's order.
        return {result.name: messages.STATES[Outcome(result.outcome)] for result in session.results}
    evaluator = CheckEvaluator(session)
    states = {}
    for name, last_run in session.last_runs.items():
        evaluation = evaluator.evaluate(last_run.call)
        if evaluation.fingerprint == last_run.fingerprint:
            states[name] = messages.describe_state(evaluation.comparison)
        else:
            states[name] = messages.OUT_OF_DATE
    return states


def _get_credit_options(call: Call) -> tuple[float, float]:
    """Return the cell's points (0 if they are unknown) and the share for follow-through."""
    points = call.arguments.get("points")
    if points is None:
        points = call.points or 0
    if not points >= 0:
        raise UserError(f"`points` must be the points of the test cell; got {points}.")
    share = call.arguments.get("follow_through", DEFAULT_FOLLOW_THROUGH)
    if not 0 <= share <= 1:
        raise UserError(f"`follow_through` must be between 0 and 1; got {share}.")
    return points, share


def _find_or_add_to_plan(call: Call, session: Session) -> Call:
    """Return the plan's copy of `call`, which may know its points.

    A call that is not in the plan goes last, except that checks of rows go before all others.
    """
    if call not in session.plan:
        session.plan.append(call)
        if call.kind == "rows":
            session.plan.sort(key=lambda planned: planned.kind not in ("formula", "rows"))
    return session.plan[session.plan.index(call)]
