"""Checks of a multiple-choice answer: its form, and its key."""

from collections.abc import Mapping
from dataclasses import replace
from string import ascii_uppercase
from typing import Any, Unpack

from slrhelpers.checks.comparators.choices import (
    Explanations,
    compare_conditional_letters,
    compare_letters,
    find_true_letters,
)
from slrhelpers.checks.comparison import RECORDED, Comparison, PreviousAnswerLookup
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.definition import Check, DataOptions, ModelSpec
from slrhelpers.checks.parse.replies import parse_choice
from slrhelpers.checks.runner import register_check
from slrhelpers.errors import UserError


@register_check("choice", options='str, default "ABCD": The letters of the options.')
def choice(name: str, options: str = "ABCD", *, several: bool = False) -> Check:
    """Check only that the answer is among the options. Follow it with a hidden `key`."""
    return _build_letter_check(name, options.upper(), several)


@register_check(
    "key",
    right="str or dict: Each letter that earns the points. With `several`, the answer must be all "
    "of them and no other. A dict gives each letter a condition on the fit of `formula` and "
    '`data`, such as "p_value < 0.05", in the quantities that `check.expression` takes.',
    why_not="dict, optional: For a wrong letter, or with `several` a missed one, a short label "
    "for the class report and a sentence for the student.",
)
def key(
    name: str,
    right: str | Mapping[str, str],
    why_not: Explanations | None = None,
    *,
    several: bool = False,
    lesson: str | None = None,
    formula: str | None = None,
    data: str | None = None,
    **options: Unpack[DataOptions],
) -> Check:
    """Mark a choice. This belongs among the hidden tests, and nowhere else."""
    explanations = why_not or {}
    check = replace(_build_letter_check(name, ascii_uppercase, several), lesson=lesson)
    if isinstance(right, str) and formula is None and data is None:
        expected = set(right.upper()) & set(ascii_uppercase)
        return replace(
            check,
            compare=lambda letters, data, find_previous: compare_letters(
                letters, expected, explanations, several
            ),
        )
    if isinstance(right, str) or formula is None or data is None:
        raise UserError(
            "A key that depends on the data needs `formula=`, `data=` and a condition for each "
            'letter, such as {"A": "p_value < 0.05", "B": "p_value >= 0.05"}.'
        )

    def compute_expected(data: RegressionData) -> str:
        letters = "".join(sorted(find_true_letters(right, data.reference)))
        if not letters:
            raise UserError(f"No condition in the key of `{name}` is true. Cover every case.")
        return letters

    def build_request(data: RegressionData) -> dict[str, Any]:
        compute_expected(data)  # so that an error in the key is raised even with no answer
        return check.build_request(data)

    def compare(
        letters: str, data: RegressionData, find_previous: PreviousAnswerLookup
    ) -> Comparison:
        return compare_conditional_letters(
            letters, right, data.reference, find_previous, explanations, several
        )

    return replace(
        check,
        compare=compare,
        model_spec=ModelSpec.from_options(formula, data, options),
        build_request=build_request,
        compute_expected=compute_expected,
    )


def _build_letter_check(name: str, options: str, several: bool) -> Check:
    return Check(
        name,
        "letter",
        parse=lambda reply, data: parse_choice(reply, options, several),
        compare=lambda letters, data, find_previous: RECORDED,
        build_request=lambda data: {"expected": "letters"},
        summarize_answer=str,
    )
