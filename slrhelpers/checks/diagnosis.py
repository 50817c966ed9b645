"""Explain an incorrect answer by the wrong rows or the wrong formula that would give it."""

from dataclasses import replace
from typing import Any

from slrhelpers.checks import lessons
from slrhelpers.checks.comparators.numbers import NumericAnswer
from slrhelpers.checks.comparators.rows import find_rows_of_points
from slrhelpers.checks.comparison import Comparison, Mistake, Outcome, report_mistakes
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.definition import Check
from slrhelpers.checks.mistakes.wrong_data import (
    SOME_ROWS_DROPPED,
    SWAPPED,
    list_formula_mistakes,
    list_row_mistakes,
)

OUTSIDE_SAMPLE = Mistake(
    "outside-sample",
    "uses rows that are not in your own sample",
    "Use only the table that `check.sample` gives for your id. If you have changed the id, run "
    "the notebook again from the top",
    lesson=lessons.START,
)


def diagnose_wrong_data(
    comparison: Comparison, check: Check, answer: Any, data: RegressionData
) -> Comparison:
    """Return `comparison`, or one that names other rows or a formula for which `answer` holds."""
    if any(mistake.is_final for mistake in comparison.mistakes):
        return comparison
    # At the question's precision, such an answer equals every small value, as a tiny p-value does.
    rounds_to_zero = (
        isinstance(answer, NumericAnswer) and not answer.values.round(answer.decimals).any()
    )

    def is_correct_for(other: RegressionData) -> bool:
        if rounds_to_zero:
            other = replace(other, is_other_model=True)  # so that every digit shown must agree
        return check.compare(answer, other, lambda quantity: None).outcome is Outcome.CORRECT

    specific_mistakes = [mistake for mistake in comparison.mistakes if not mistake.is_vague]
    for mistake, other_rows in list_row_mistakes(data):
        if is_correct_for(other_rows):
            explained = report_mistakes(mistake, *specific_mistakes, **comparison.details)
            return replace(explained, wrong_rows=other_rows)
    if check.list_point_sets and comparison.is_unexplained and not data.levels:
        for x, y in check.list_point_sets(answer, data):
            kept_rows = find_rows_of_points(x, y, data)
            if kept_rows and is_correct_for(kept_rows):
                return replace(report_mistakes(SOME_ROWS_DROPPED), wrong_rows=kept_rows)
    if not check.quantity:  # A plot's comparator names formulas itself, and a table has none.
        return comparison
    for mistake, other_formula in list_formula_mistakes(data):
        if is_correct_for(other_formula):
            # A quantity has its own, more precise, wording for swapped variables.
            if not (mistake is SWAPPED and specific_mistakes):
                comparison = report_mistakes(mistake)
            return replace(comparison, wrong_formula=other_formula)
    return comparison


def has_rows_outside_sample(wrong_rows: RegressionData, data: RegressionData) -> bool:
    """Whether `data` is a personal sample that lacks some of the row labels of `wrong_rows`."""
    return bool(data.population) and not wrong_rows.table.index.isin(data.table.index).all()


def has_points_outside_sample(student_model: RegressionData, sample: RegressionData) -> bool:
    """Whether `student_model` was fitted to points of the population that `sample` lacks."""
    if sample.levels or sample.population is None:
        return False
    points = _collect_points(student_model)
    return not points <= _collect_points(sample) and points <= _collect_points(sample.population)


def _collect_points(data: RegressionData) -> set[tuple[float, float]]:
    return set(zip(data.fit.x.tolist(), data.fit.y.tolist(), strict=True))
