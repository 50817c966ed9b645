"""The check of a formula that the student chooses, which later checks are then compared on."""

from collections.abc import Mapping, Sequence
from typing import Any

from slrhelpers.checks import lessons
from slrhelpers.checks.comparison import CORRECT
from slrhelpers.checks.data import load_table
from slrhelpers.checks.definition import Check, validate_data_name
from slrhelpers.checks.parse.formulas import FormulaRules, parse_student_formula
from slrhelpers.checks.parse.replies import parse_text
from slrhelpers.checks.runner import register_check
from slrhelpers.checks.session import get_current_session


@register_check(
    "formula",
    responses="list of str, optional: The columns that may be the response. By default, any.",
    predictors="list of str, optional: The columns that may be the predictor. By default, any.",
    transforms='list of str, default ("log", "log10", "log2"): The functions that may be applied '
    'to either column. "log1p" and "sqrt" may be listed too.',
    excluded="dict, optional: The reason for refusing each column, or each tuple of columns of "
    "which no two may be used together.",
    min_rows="int, default 30: How many rows must have both columns.",
    max_correlation="float, default 0.99: A pair whose rank correlation is stronger than this is "
    "refused as trivial.",
)
def formula(
    name: str,
    data: str,
    *,
    responses: Sequence[str] | None = None,
    predictors: Sequence[str] | None = None,
    transforms: Sequence[str] = ("log", "log10", "log2"),
    excluded: Mapping[str | tuple[str, ...], str] | None = None,
    min_rows: int = 30,
    max_correlation: float = 0.99,
) -> Check:
    """Check the student's own choice of formula. Later checks take `name` as their `formula`."""
    validate_data_name(data)
    rules = FormulaRules(
        responses, predictors, transforms, excluded or {}, min_rows, max_correlation
    )

    def build_request(_: None) -> dict[str, Any]:
        rules.validate(load_table(data, get_current_session().data_directory))
        return {"expected": "text"}

    def parse(reply: Any, _: None) -> str:
        text = parse_text(reply, "a formula in quotes")
        table = load_table(data, get_current_session().data_directory)
        return parse_student_formula(text, table, rules)

    return Check(
        name,
        "formula",
        parse,
        compare=lambda text, data, find_previous: CORRECT,
        build_request=build_request,
        lesson=lessons.MODELS,
        advice='List the table\'s columns, and write two of them as "response ~ predictor"',
        quantity="formula",
        summarize_answer=str,
    )
