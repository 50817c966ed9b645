"""Checks of a table, of a fitted model, and of the results for a categorical predictor."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from slrhelpers.checks import lessons
from slrhelpers.checks.catalogue.numeric import build_numeric_check
from slrhelpers.checks.comparators.models import compare_model
from slrhelpers.checks.comparators.numbers import NumericAnswer, matches_rounded
from slrhelpers.checks.comparators.rows import (
    build_student_tables,
    compare_table,
    list_columns_to_request,
)
from slrhelpers.checks.comparators.student_models import rebuild_student_models
from slrhelpers.checks.comparison import (
    Comparison,
    Mistake,
    Outcome,
    PreviousAnswerLookup,
    report_mistakes,
)
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.definition import Check, DataOptions, ModelSpec, NumberOptions
from slrhelpers.checks.fetching import fetch_variable
from slrhelpers.checks.mistakes import categories, coefficients
from slrhelpers.checks.parse import replies
from slrhelpers.checks.reference import Groups
from slrhelpers.checks.runner import register_check
from slrhelpers.checks.serialize.variables import format_label
from slrhelpers.checks.session import get_current_session
from slrhelpers.errors import UserError, format_choices, validate_choice

WRONG_ORDER = Mistake(
    "wrong-order",
    "has the right values in the wrong order",
    "Give them in the order {order}, or label each with its level",
)


@register_check(
    "rows", keep='"all" or list of str, optional: Other columns that the table must still have.'
)
def rows(
    name: str,
    formula: str,
    data: str,
    *,
    keep: str | Sequence[str] = (),
    **options: Unpack[DataOptions],
) -> Check:
    """Check that a table kept exactly the rows that have the formula's variables."""

    def compare(
        answer: replies.Table, data: RegressionData, find_previous: PreviousAnswerLookup
    ) -> Comparison:
        return compare_table(answer, data, _resolve_kept_columns(keep, list(data.table.columns)))

    return Check(
        name,
        "table",
        parse=lambda reply, data: replies.parse_table(reply, data.columns),
        compare=compare,
        model_spec=ModelSpec.from_options(formula, data, options),
        build_request=lambda data: {"expected": "rows", "columns": list_columns_to_request(data)},
        lesson=lessons.START,
        advice="Start from the data as it was loaded, and drop rows without changing any value. "
        "`table.isna().sum()` counts the gaps in each column",
        build_student_models=build_student_tables,
    )


@register_check("model")
def model(
    name: str,
    formula: str,
    data: str,
    *,
    baseline: str | None = None,
    **options: Unpack[DataOptions],
) -> Check:
    """Check a fit from statsmodels, scikit-learn, `linregress`, `polyfit` or `np.polynomial`."""

    def build_student_models(answer: replies.Model, data: RegressionData) -> list[RegressionData]:
        session = get_current_session()
        reply = fetch_variable(session, name, expected="model statistics", column=data.x)
        return rebuild_student_models(answer, reply, data)

    def list_point_sets(answer: replies.Model, data: RegressionData) -> list[tuple[Any, Any]]:
        if answer.row_count is None or answer.row_count >= data.fit.n:
            return []
        return [(other.fit.x, other.fit.y) for other in build_student_models(answer, data)]

    return Check(
        name,
        "model",
        parse=lambda reply, data: replies.parse_model(reply),
        compare=lambda answer, data, find_previous: compare_model(answer, data),
        model_spec=ModelSpec.from_options(formula, data, options, baseline),
        build_request=lambda data: {"expected": "model"},
        advice=coefficients.LINE_MODEL.advice,
        quantity="model",
        build_student_models=build_student_models,
        list_point_sets=list_point_sets,
    )


@register_check(
    "group_means",
    order="list of str, optional: The order of the levels that the question asks for, which "
    "values without labels must follow. By default they may be sorted, or in the data's order.",
)
def group_means(
    name: str,
    formula: str,
    data: str,
    *,
    baseline: str | None = None,
    order: Sequence[str] | None = None,
    **options: Unpack[NumberOptions],
) -> Check:
    """Check each level's mean, which is also its prediction: a Series, table, dict or list."""

    def get_reference(data: RegressionData) -> Groups:
        if order is not None and sorted(map(format_label, order)) != sorted(data.levels):
            raise UserError(f"`order` must list each of {format_choices(data.levels)} once.")
        return data.groups

    def parse_interpretations(reply: Any, data: RegressionData) -> list[np.ndarray]:
        interpretations = replies.parse_group_values(reply, data.levels, _list_orders(data, order))
        return sorted(interpretations, key=lambda means: np.abs(means - data.groups.means).sum())

    check = build_numeric_check(
        categories.GROUP_MEANS,
        name,
        formula,
        data,
        options,
        form="number for each group",
        get_reference=get_reference,
        parse_interpretations=parse_interpretations,
        baseline=baseline,
    )
    if order is None:
        return check

    def compare(
        answer: NumericAnswer, data: RegressionData, find_previous: PreviousAnswerLookup
    ) -> Comparison:
        comparison = check.compare(answer, data, find_previous)
        if comparison.outcome in (Outcome.MISTAKE, Outcome.WRONG) and matches_rounded(
            np.sort(answer.values), np.sort(data.groups.means), answer.decimals
        ):
            return report_mistakes(WRONG_ORDER, order=format_choices(order))
        return comparison

    return replace(check, compare=compare)


@register_check("coefficient", level="str: The level whose coefficient the question asks for.")
def coefficient(
    name: str,
    formula: str,
    data: str,
    *,
    level: str,
    baseline: str | None = None,
    **options: Unpack[NumberOptions],
) -> Check:
    """Check one level's coefficient, which is how far its mean lies from the baseline's."""

    def get_reference(data: RegressionData) -> Groups:
        groups = data.groups.replace(at=data.get_level_index(level))
        if groups.at == groups.baseline:
            raise UserError(f"'{level}' is the baseline, so it has no coefficient. Choose another.")
        return groups

    return build_numeric_check(
        categories.COEFFICIENT,
        name,
        formula,
        data,
        options,
        get_reference=get_reference,
        baseline=baseline,
    )


def _resolve_kept_columns(keep: str | Sequence[str], columns: list[str]) -> list[str]:
    if keep == "all":
        return columns
    names = [keep] if isinstance(keep, str) else keep
    return [validate_choice(name, columns, "column") for name in names]


def _list_orders(data: RegressionData, order: Sequence[str] | None) -> list[Sequence[str]]:
    """Return the orders of the levels that values without labels may have."""
    if order is not None:
        return [list(map(format_label, order))]
    data_order = list(map(format_label, data.get_term_values(data.x_scale).unique().tolist()))
    if sorted(data_order) == sorted(data.levels):
        return [data.levels, data_order]
    return [data.levels]
