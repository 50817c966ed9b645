"""Checks that need no data: a function, an id, and the form of an answer."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from slrhelpers.checks.catalogue.numeric import NUMERIC_PARSERS
from slrhelpers.checks.comparators.functions import FUNCTION_SPECS, FunctionSpec, compare_function
from slrhelpers.checks.comparison import CORRECT, RECORDED, InvalidAnswerError
from slrhelpers.checks.definition import Check, CreditOptions
from slrhelpers.checks.fetching import fetch_variable
from slrhelpers.checks.parse import replies
from slrhelpers.checks.parse.panels import parse_panels
from slrhelpers.checks.runner import register_check
from slrhelpers.checks.session import get_current_session
from slrhelpers.errors import validate_choice

# The request and the parser for each form. Released notebooks hold these keys.
FORMS: dict[str, tuple[dict[str, Any], Callable[[Any], object]]] = {
    **{form: ({"expected": "numbers"}, parse) for form, parse in NUMERIC_PARSERS.items()},
    "number for each group": ({"expected": "numbers"}, replies.parse_group_values),
    "table": ({"expected": "rows", "columns": []}, replies.parse_table),
    "model": ({"expected": "model"}, replies.parse_model),
    "plot": ({"expected": "plot"}, parse_panels),
    "answer": ({"expected": "text"}, replies.parse_any_answer),
}
# For each form of function, a quantity whose function takes the same arguments.
FUNCTION_FORMS = {"function": "slope", "function of a line": "rss"}


@register_check(
    "function",
    computes='str: "slope", "intercept" or "tss", from (x, y); or "rss" or "r_squared", from '
    "(x, y, intercept, slope).",
)
def function(name: str, computes: str, **options: Unpack[CreditOptions]) -> Check:
    """Check a student's function, by calling it on data that they haven't seen."""
    return _build_function_check(name, computes)


@register_check("sample_id")
def sample_id(name: str) -> Check:
    """Check that the student has typed an id, and note it for staff."""
    return Check(
        name,
        "id",
        parse=lambda reply, data: replies.parse_sample_id(reply),
        compare=lambda answer, data, find_previous: CORRECT,
        build_request=lambda data: {"expected": "text"},
        summarize_answer=str,
    )


@register_check("form", kind='str: The form, such as "number", "interval", "model" or "plot".')
def form(name: str, kind: str) -> Check:
    """Check only an answer's form. `slr release` writes this for each check of an assessed lab."""
    if kind in FUNCTION_FORMS:
        return replace(
            _build_function_check(name, FUNCTION_FORMS[kind]),
            compare=lambda answer, data, find_previous: RECORDED,
            quantity=None,
            lesson=None,
        )
    request, parse = FORMS[validate_choice(kind, FORMS, "form")]
    return Check(
        name,
        kind,
        parse=lambda reply, data: parse(reply),
        compare=lambda answer, data, find_previous: RECORDED,
        build_request=lambda data: request,
    )


def _build_function_check(name: str, computes: str) -> Check:
    spec = FUNCTION_SPECS[validate_choice(computes, FUNCTION_SPECS, "kind of function")]
    return Check(
        name,
        "function of a line" if spec.takes_line else "function",
        parse=lambda reply, data: replies.parse_function_results(reply, len(spec.fits)),
        compare=lambda results, data, find_previous: compare_function(
            results, spec, find_previous, _call_student_function
        ),
        build_request=lambda data: {"expected": "results", "calls": spec.calls},
        lesson=spec.quantity.lesson,
        advice="Work out the answer for three points by hand, and then try your function on them",
        quantity=computes,
        message_fields={"x": "x", "y": "y"},
    )


def _call_student_function(name: str, spec: FunctionSpec) -> np.ndarray | None:
    with suppress(InvalidAnswerError):
        reply = fetch_variable(get_current_session(), name, expected="results", calls=spec.calls)
        return replies.parse_function_results(reply, len(spec.fits))
    return None
