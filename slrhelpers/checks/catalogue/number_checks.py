"""Checks of a number that the author defines: as a value, or as an expression in the fit."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from slrhelpers.checks.catalogue.numeric import (
    build_numeric_check,
    find_required_decimals,
    summarize_numbers,
)
from slrhelpers.checks.comparators.numbers import NumericAnswer, matches_rounded
from slrhelpers.checks.comparators.sealed import (
    Advice,
    Seal,
    compare_sealed,
    make_author_mistake,
    make_seal,
)
from slrhelpers.checks.comparison import (
    CORRECT,
    WRONG,
    Comparison,
    Mistake,
    PreviousAnswer,
    PreviousAnswerLookup,
    report_follow_through,
    report_mistakes,
)
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.definition import Check, CreditOptions, NumberOptions
from slrhelpers.checks.expressions import (
    STATISTICS,
    evaluate_expression,
    evaluate_on_fit,
    find_variable_names,
    require_finite_number,
)
from slrhelpers.checks.mistakes import Derivation, Quantity
from slrhelpers.checks.parse import replies
from slrhelpers.checks.plan import unpack
from slrhelpers.checks.runner import register_check
from slrhelpers.errors import UserError

# Every combination of the inputs' roundings is tried, so the time is exponential in this.
MAX_ROUNDED_INPUTS = 4
FIRST_STEP = "Write down in words what the question asks for, and display each part as you go"

DEPENDS_ON_INCORRECT = Mistake(
    "earlier-slip",
    "is not right, and depends on {previous_names}, which is not right either",
    "Fix that earlier answer first, and then run this one again",
)


@register_check(
    "expression",
    expression='str: The right answer, as Python in the quantities of the fit, such as "25 * '
    'slope". They are slope, intercept, r, r_squared, sigma, standard_error, t_statistic, p_value, '
    "t_star, rss, tss, n, df, mean_x, mean_y, sd_x, sd_y, x, y, fitted and residuals. A "
    'categorical predictor has intercept and means["level"].',
    mistakes="dict, optional: For each wrong expression that you expect, a sentence of advice, or "
    "a pair of a short label for the class report and that sentence.",
)
def expression(
    name: str,
    formula: str,
    data: str,
    expression: str,
    *,
    mistakes: Mapping[str, Advice] | None = None,
    lesson: str | None = None,
    **options: Unpack[NumberOptions],
) -> Check:
    """Check any number that follows from the fit, on each student's own sample or formula."""
    mistakes = mistakes or {}
    quantity = Quantity(
        "expression",
        partial(evaluate_on_fit, expression),
        lesson or "",
        FIRST_STEP,
        mistakes=tuple(
            replace(
                make_author_mistake(advice, number),
                compute_answer=partial(evaluate_on_fit, wrong_expression),
            )
            for number, (wrong_expression, advice) in enumerate(mistakes.items(), 1)
        ),
        derivations=(Derivation(_find_rounded_inputs(expression)),),
        compute_scale=lambda fit: 0,
    )

    def compute_expected(data: RegressionData) -> float:
        return require_finite_number(quantity.compute_value(data.reference), expression)

    def build_request(data: RegressionData) -> dict[str, Any]:
        # Evaluate everything now, so that the author sees an error even with a correct answer.
        compute_expected(data)
        for mistake in quantity.mistakes:
            mistake.compute_answer(data.reference)
        return {"expected": "numbers"}

    check = build_numeric_check(
        quantity,
        name,
        formula,
        data,
        options,
        form="prediction",
        get_reference=lambda data: data.reference,
    )
    return replace(
        check, build_request=build_request, compute_expected=compute_expected, lesson=lesson
    )


@register_check(
    "number",
    value="float: The right answer. Write it out, or as arithmetic on numbers.",
    mistakes="dict, optional: For each wrong value that you expect, a sentence of advice, or a "
    "pair of a short label for the class report and that sentence.",
    working="str, optional: How it comes from the numbers that earlier checks ask for, as "
    '"2 ** slope". This gives follow-through.',
)
def number(
    name: str,
    value: float,
    *,
    decimals: int | None = None,
    mistakes: Mapping[float, Advice] | None = None,
    lesson: str | None = None,
    working: str | None = None,
    **options: Unpack[CreditOptions],
) -> Check:
    """Check any number that you work out yourself. Release seals it in the students' copy."""
    if not isinstance(working, str | None):
        raise UserError('Write `working` as Python in quotes, such as "2 ** slope".')
    seal = make_seal(name, value, decimals, mistakes or {})
    input_names = find_variable_names(working) if working else ()
    return replace(
        _build_sealed_check(name, seal, lesson, input_names, working),
        quantity="number",
        find_required_decimals=lambda data: find_required_decimals(value, decimals, scale=1),
    )


@register_check("sealed_number", seal="str: The digests of the number and of its mistakes.")
def sealed_number(name: str, seal: str) -> Check:
    """What `slr release` writes in place of `check.number`."""
    decimals, entries, lesson, *input_names = unpack(seal)
    return _build_sealed_check(name, Seal(decimals, entries), lesson, tuple(input_names))


def _find_rounded_inputs(expression: str) -> tuple[str, ...]:
    """Return the quantities in `expression` that a student may have rounded or got wrong."""
    names = set(find_variable_names(expression))
    if names & {"fitted", "residuals"}:
        names |= {"intercept", "slope"}
    inputs = [name for name in (*STATISTICS, "means") if name in names]
    return tuple(inputs[:MAX_ROUNDED_INPUTS])


def _build_sealed_check(
    name: str,
    seal: Seal,
    lesson: str | None,
    input_names: tuple[str, ...],
    working: str | None = None,
) -> Check:
    def compare(
        answer: NumericAnswer, data: None, find_previous: PreviousAnswerLookup
    ) -> Comparison:
        comparison = compare_sealed(answer.values[0], name, seal)
        if comparison is CORRECT:
            return comparison
        inputs = [
            previous
            for previous in map(find_previous, input_names)
            if previous and isinstance(previous.answer, NumericAnswer)
        ]
        incorrect_names = [previous.name for previous in inputs if previous.comparison.is_incorrect]
        follow_through = report_follow_through(*incorrect_names)
        if working and len(inputs) == len(input_names) and _is_derived(answer, working, inputs):
            return follow_through if incorrect_names else CORRECT
        if comparison is WRONG and incorrect_names:
            return report_mistakes(DEPENDS_ON_INCORRECT, **follow_through.details)
        return comparison

    return Check(
        name,
        "prediction",
        parse=lambda reply, data: NumericAnswer(replies.parse_prediction(reply), seal.decimals),
        compare=compare,
        lesson=lesson,
        advice=FIRST_STEP,
        input_names=input_names,
        summarize_answer=summarize_numbers,
    )


def _is_derived(answer: NumericAnswer, working: str, inputs: list[PreviousAnswer]) -> bool:
    """Whether `working` gives `answer` from the student's `inputs`, either exact or rounded."""
    if not all(previous.can_propagate for previous in inputs):
        return False
    exact = {previous.name: previous.answer.values.squeeze()[()] for previous in inputs}
    rounded = {
        previous.name: np.round(exact[previous.name], previous.answer.decimals)
        for previous in inputs
    }
    results = [evaluate_expression(working, values) for values in (exact, rounded)]
    return matches_rounded(answer.values, results, answer.decimals)
