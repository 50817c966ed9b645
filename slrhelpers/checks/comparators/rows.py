"""Compare which rows a student's table kept."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from slrhelpers.checks.comparison import CORRECT, Comparison, Mistake, report_mistakes
from slrhelpers.checks.data import MIN_ROWS, RegressionData, is_numeric
from slrhelpers.checks.mistakes import units
from slrhelpers.checks.parse.replies import Table
from slrhelpers.checks.serialize.variables import format_labels, serialize_column
from slrhelpers.errors import format_choices

MAX_FULLY_COMPARED_CELLS = 20_000  # A larger table is compared only in the formula's columns.

MISSING_KEPT = Mistake(
    "no-rows-dropped",
    "still has rows with a gap in {columns}",
    "Use `dropna(subset=...)`, and assign the new table that it returns",
)
MISSING_FILLED = Mistake(
    "gaps-filled",
    "has values where the data has gaps",
    "Those values were never measured. Drop the rows that miss {columns}, and don't fill them in",
)
BARE_DROPNA = Mistake(
    "every-gap-dropped",
    "has lost every row with a gap in any column",
    "A row needs only {all_columns} to be useful here, so name those in `dropna(subset=...)`",
)
TOO_FEW_ROWS = Mistake(
    "too-few-rows",
    "has lost rows that it should keep",
    "Name just {all_columns} in `dropna(subset=...)`, and filter only as the question asks",
)
COLUMNS_LOST = Mistake(
    "columns-lost",
    "has lost columns that the question says to keep: {lost_columns}",
    "Don't pick columns out first. `dropna(subset=...)` looks at some, and keeps them all",
)


def list_columns_to_request(data: RegressionData) -> list[str]:
    if data.table.size <= MAX_FULLY_COMPARED_CELLS:
        return list(data.table.columns)
    return data.columns


def compare_table(
    answer: Table, data: RegressionData, required_columns: Sequence[str]
) -> Comparison:
    comparison = _compare_rows(answer, data)
    lost_columns = [name for name in required_columns if name not in answer.names]
    if comparison is CORRECT and lost_columns:
        return report_mistakes(COLUMNS_LOST, lost_columns=format_choices(lost_columns))
    return comparison


def build_student_tables(answer: Table, data: RegressionData) -> list[RegressionData]:
    """Return the model on the student's table, whose values may differ, if it can be fitted."""
    student_data = replace(data.with_table(pd.DataFrame(answer.columns)), where=None)
    if not (student_data.can_be_fitted and _has_enough_rows(len(student_data.used_rows), data)):
        return []
    if not (data.levels or is_numeric(student_data.get_term_values(student_data.x_scale))):
        return []
    return [student_data]


def find_rows_of_points(
    x: np.ndarray, y: np.ndarray, data: RegressionData
) -> RegressionData | None:
    """Return `data` on the rows with these points, if they are most of its rows but not all."""
    fit = data.fit
    if len(x) >= fit.n or not _has_enough_rows(len(x), data):
        return None
    actual_codes, expected_codes = _encode_rows(
        pd.DataFrame({"x": x, "y": y}), pd.DataFrame({"x": fit.x, "y": fit.y})
    )
    if (actual_codes < 0).any():
        return None
    actual_counts = np.bincount(actual_codes, minlength=fit.n)
    is_kept = _rank_within_code(expected_codes) < actual_counts[expected_codes]
    remaining = data.with_table(data.used_rows[is_kept])
    return remaining if remaining.can_be_fitted else None


def _compare_rows(answer: Table, data: RegressionData) -> Comparison:
    actual = pd.DataFrame({name: answer.columns[name] for name in data.columns})
    if actual.isna().any(axis=None):
        return report_mistakes(MISSING_KEPT)
    expected = data.complete_rows
    actual_codes, expected_codes = _encode_rows(actual, expected[data.columns])
    expected_counts = np.bincount(expected_codes)
    actual_counts = np.bincount(actual_codes.clip(0), minlength=len(expected_counts))

    if (actual_codes < 0).any() or (actual_counts > expected_counts).any():
        has_all_expected = (actual_counts >= expected_counts).all()
        if has_all_expected and len(actual) == len(data.table) and not data.where:
            return report_mistakes(MISSING_FILLED)
        return units.make_unit_comparison(_find_unit_change(actual, expected))
    if (actual_counts == expected_counts).all():
        return CORRECT

    def has_same_rows_as(subset: pd.DataFrame) -> bool:
        subset_codes = expected_codes[expected.index.isin(subset.index)]
        return np.array_equal(np.sort(actual_codes), np.sort(subset_codes))

    if has_same_rows_as(data.used_rows):  # It dropped only rows where the formula has no value.
        return CORRECT
    if data.after_dropna and has_same_rows_as(data.after_dropna.complete_rows):
        return replace(report_mistakes(BARE_DROPNA), wrong_rows=data.after_dropna)
    if not _has_enough_rows(len(actual), data):
        return report_mistakes(TOO_FEW_ROWS)
    kept_indices = _identify_kept_rows(answer, expected, expected_codes, actual_counts)
    wrong_rows = data.with_table(expected.iloc[kept_indices])
    return replace(report_mistakes(TOO_FEW_ROWS), wrong_rows=wrong_rows)


def _find_unit_change(actual: pd.DataFrame, expected: pd.DataFrame) -> int:
    """Return the power of ten by which a change of units multiplied a column, or 0."""
    if len(actual) != len(expected):
        return 0
    for name in actual.select_dtypes("number"):
        if is_numeric(expected[name]):
            actual_values, expected_values = np.sort(actual[name]), np.sort(expected[name])
            power = units.find_power_of_ten(actual_values, expected_values)
            if power and np.allclose(actual_values, expected_values * 10.0**power, atol=0):
                return power
    return 0


def _identify_kept_rows(
    answer: Table, expected: pd.DataFrame, expected_codes: np.ndarray, actual_counts: np.ndarray
) -> np.ndarray:
    """Return the indices of the rows of `expected` that `answer` most likely kept.

    Rows with the same code are told apart by their other columns, and then by their labels.
    """
    shared_columns = [name for name in expected if name in answer.columns]
    actual_rows = list(zip(*(answer.columns[name] for name in shared_columns), strict=True))
    expected_rows = zip(*(serialize_column(expected[name]) for name in shared_columns), strict=True)
    unlabelled_rows = set(actual_rows)
    labelled_rows = set(zip(answer.index, actual_rows, strict=True))
    match_scores = [
        sum([row in unlabelled_rows, (label, row) in labelled_rows])
        for label, row in zip(format_labels(expected.index), expected_rows, strict=True)
    ]
    order = np.argsort(-np.array(match_scores), kind="stable")
    ordered_codes = expected_codes[order]
    return np.sort(order[_rank_within_code(ordered_codes) < actual_counts[ordered_codes]])


def _rank_within_code(codes: np.ndarray) -> np.ndarray:
    return pd.Series(codes).groupby(codes).cumcount().to_numpy()


def _has_enough_rows(row_count: int, data: RegressionData) -> bool:
    """Whether later answers may be compared on `row_count` rows. Too few would be trivial."""
    return row_count >= max(MIN_ROWS, len(data.used_rows) / 2)


def _encode_rows(actual: pd.DataFrame, expected: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Give each distinct row of `expected` a code, in both tables. Any other row gets -1."""
    actual_codes, expected_codes = np.zeros(len(actual), int), np.zeros(len(expected), int)
    for name in expected:
        actual_cells, expected_cells = _encode_cells(actual[name], expected[name])
        expected_codes, known_pairs = pd.factorize(expected_codes * len(expected) + expected_cells)
        is_unknown = (actual_codes < 0) | (actual_cells < 0)
        actual_pairs = np.where(is_unknown, -1, actual_codes * len(expected) + actual_cells)
        actual_codes = pd.Index(known_pairs).get_indexer(actual_pairs)
    return actual_codes, expected_codes


def _encode_cells(actual: pd.Series, expected: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Give each distinct value of `expected` a code, in both columns. Any other value gets -1."""
    if actual.dtype.kind == "f" and is_numeric(expected):
        values, expected_codes = np.unique(expected.to_numpy(dtype=float), return_inverse=True)
        # Take the nearest value, because two CSV readers may differ in a float's last bit.
        nearest = np.searchsorted((values[1:] + values[:-1]) / 2, actual)
        is_close = np.isclose(actual, values[nearest], rtol=1e-11, atol=0)
        return np.where(is_close, nearest, -1), expected_codes
    expected_codes, values = pd.factorize(pd.Series(serialize_column(expected), dtype=object))
    return pd.Index(values, dtype=object).get_indexer(actual.astype(object)), expected_codes
