"""Parse a reply from the student's process. It may hold anything, so nothing in it is trusted.

Each parser returns validated data, or raises InvalidAnswerError. A parameter called `expected`
describes the expected form for the student, as in "one number".
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from slrhelpers.checks.comparison import InvalidAnswerError, Outcome
from slrhelpers.checks.parse import format_errors
from slrhelpers.checks.parse.format_errors import make_format_error
from slrhelpers.checks.serialize.variables import MAX_TEXT_LENGTH, format_label

Cell = float | str | None
# The columns that hold an interval in the tables of `predict`, `tidy` and `summary_frame`.
INTERVAL_COLUMNS = [
    ("conf_low", "conf_high"),
    ("pred_low", "pred_high"),
    ("mean_ci_lower", "mean_ci_upper"),
    ("obs_ci_lower", "obs_ci_upper"),
]
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")  # as f"{r:.3f}" gives it
# A letter, which may follow a word such as "Option" and be followed by the option's text.
LETTER = re.compile(
    r"\W*(?:(?:OPTION|ANSWER|CHOICE)\W+)?([A-Z])(?:\W*|[.):]\S*\s.*\w{4}.*)", re.DOTALL
)
MAX_NAMES = 10


@dataclass(frozen=True)
class Table:
    index: list[str]
    columns: dict[str, list[Cell]]
    names: list[str]  # of every column, whether or not its cells were requested


@dataclass(frozen=True)
class Model:
    # Each possible reading: the intercept, then the other coefficients in ascending order.
    interpretations: list[np.ndarray]
    row_count: int | None  # how many rows it was fitted to, if its library records that


def parse_floats(values: Any, expected: str) -> np.ndarray:
    if not isinstance(values, list) or not set(map(type, values)) <= {float}:
        raise InvalidAnswerError(format_errors.WRONG_TYPE, expected=expected)
    return np.array(values, dtype=float)


def require_finite(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise InvalidAnswerError(format_errors.NOT_A_NUMBER)
    return values


def parse_number(reply: Any) -> np.ndarray:
    """Return one number, as an array of one."""
    expected = "one number"
    return _require_count(_parse_values(reply, expected), 1, expected)


def parse_prediction(reply: Any) -> np.ndarray:
    """Return one number, given alone or in the table from `predict` or `summary_frame`."""
    match reply:
        case {"kind": "table", "columns": {"fitted": fitted} | {"mean": fitted, "mean_se": _}}:
            return parse_number({"kind": "numbers", "values": fitted})
    return parse_number(reply)


def parse_interval(reply: Any) -> np.ndarray:
    """Return the two limits of an interval, the lower first."""
    expected = "two numbers"
    match reply:
        case {"kind": "table", "columns": dict(columns)} if pairs := _find_limit_columns(columns):
            if len(pairs) > 1:  # To choose one for the student would answer part of the question.
                selections = " or ".join(f"`[{list(pair)}]`" for pair in pairs)
                raise InvalidAnswerError(format_errors.BOTH_INTERVALS, pairs=selections)
            limits = np.concatenate([parse_floats(columns[name], expected) for name in pairs[0]])
            if len(limits) > 2:
                raise InvalidAnswerError(format_errors.MANY_INTERVALS)
        case _:
            limits = _parse_values(reply, expected)
    return np.sort(_require_count(limits, 2, expected))


def parse_column(reply: Any, expected: str = "a number for each row") -> np.ndarray:
    """Return two or more numbers, without the NaN that a row with a missing value gives."""
    values = _parse_values(reply, expected)
    if len(values) < 2:
        raise InvalidAnswerError(format_errors.WRONG_TYPE, expected=expected)
    if np.isfinite(values).any():
        values = values[~np.isnan(values)]
    return require_finite(values)


def parse_group_values(
    reply: Any, levels: Sequence[str] = (), orders: Sequence[Sequence[str]] = ()
) -> list[np.ndarray]:
    """Return each interpretation of `reply` as one number for each of `levels`, in that order.

    A table may have several numeric columns. Values with no labels may be in any of `orders`.
    With no `levels`, only the form is validated, and any number of groups will do.
    """
    expected = "one number for each group"
    columns, label_lists = _parse_labelled_columns(reply, expected)
    _require_count(columns[0], len(levels) or max(len(columns[0]), 2), expected)
    interpretations = []
    for label_list in label_lists:
        labels = [format_label(label) for label in label_list if isinstance(label, str | float)]
        if labelled_columns := _match_labels(columns, labels, levels):
            # The labels 0, 1, ... may be the levels, or only the default index of pandas.
            is_default_index = labels == [str(index) for index in range(len(labels))]
            if not (is_default_index and label_list is label_lists[-1]):
                return labelled_columns
            interpretations += labelled_columns
    for order in orders:
        interpretations += _reorder_columns(columns, order, levels)
    return interpretations


def parse_model(reply: Any) -> Model:
    expected = "a fitted model"
    match reply:
        case {"kind": "model", "coefficients": [_, *_] as coefficients}:
            values = require_finite(parse_floats(coefficients, expected))
            row_count = reply.get("row_count")
            if not isinstance(row_count, int):
                row_count = None
            if reply.get("either_order") and len(values) == 2:
                return Model([values, values[::-1]], row_count)
            return Model([np.append(values[0], np.sort(values[1:]))], row_count)
    raise make_format_error(reply, expected)


def parse_function_results(reply: Any, call_count: int) -> np.ndarray:
    """Return the number that a function returned from each of `call_count` calls."""
    match reply:
        case {"kind": "results", "results": list(results)} if len(results) == call_count:
            return np.concatenate([parse_number(result) for result in results])
    raise make_format_error(reply, "a function")


def parse_table(reply: Any, required_columns: Sequence[str] = ()) -> Table:
    match reply:
        case {"kind": "table", "index": list(index), "columns": dict(columns)} if all(
            _is_column(cells, len(index)) for cells in [index, *columns.values()]
        ):
            for name in required_columns:
                if name not in columns:
                    raise InvalidAnswerError(format_errors.MISSING_COLUMN, column=name)
            names = reply.get("names")
            return Table(index, columns, names if isinstance(names, list) else list(columns))
    raise make_format_error(reply, "a table")


def parse_any_answer(reply: Any) -> object:
    """Return `reply`, unless the answer is missing or None."""
    match reply:
        case {"kind": "missing" | "none"}:
            raise make_format_error(reply, "an answer")
    return reply


def parse_choice(reply: Any, options: str, several: bool = False) -> str:
    """Return one of the letters in `options`, typed as "b", "(B)", "Option B" or "B. Its text".

    With `several`, return the letters in order, typed as "AC", "c, a" or "A and C".
    """
    match reply:
        case {"kind": "text", "text": str(text)}:
            letters = _normalize_text(text).strip("().").upper()
            if several:
                letters = "".join(sorted(set(re.sub(r"\bAND\b|\W", "", letters))))
            elif letter_match := LETTER.fullmatch(letters):
                letters = letter_match[1]
            if not letters:
                raise InvalidAnswerError(format_errors.BLANK, Outcome.NOT_ATTEMPTED)
            if set(letters) <= set(options) and (several or len(letters) == 1):
                return letters
    mistake = format_errors.NOT_OPTIONS if several else format_errors.NOT_AN_OPTION
    raise InvalidAnswerError(mistake, options=", ".join(options))


def parse_sample_id(reply: Any) -> str:
    """Return an id, in lower case and without outer spaces."""
    match reply:
        case {"kind": "text", "text": str(text)}:
            sample_id = _normalize_text(text).casefold()
            if not sample_id:
                raise InvalidAnswerError(format_errors.BLANK, Outcome.NOT_ATTEMPTED)
            if sample_id.isprintable():
                return sample_id
        case {"kind": "numbers", "values": [float(number)]} if number.is_integer():
            return format_label(number)
    raise InvalidAnswerError(format_errors.WRONG_TYPE, expected="an id in quotes")


def parse_text(reply: Any, expected: str) -> str:
    """Return one line of text, without outer spaces."""
    match reply:
        # Text at the limit may have been truncated.
        case {"kind": "text", "text": str(text)} if len(text) < MAX_TEXT_LENGTH:
            if not text.strip():
                raise InvalidAnswerError(format_errors.BLANK, Outcome.NOT_ATTEMPTED)
            if text.strip().isprintable():
                return text.strip()
    raise InvalidAnswerError(format_errors.WRONG_TYPE, expected=expected)


def parse_names(names: Any) -> list[str]:
    """Return the valid variable names in the list `names`."""
    if not isinstance(names, list):
        return []
    texts = (name for name in names[:MAX_NAMES] if isinstance(name, str))
    return [name for name in texts if name.isidentifier() and len(name) <= MAX_TEXT_LENGTH]


def _normalize_text(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:MAX_TEXT_LENGTH]).strip()


def _parse_values(reply: Any, expected: str) -> np.ndarray:
    match reply:
        case {"kind": "numbers", "values": values}:
            return parse_floats(values, expected)
        case {"kind": "table", "columns": dict(columns)} if len(columns) == 1:
            (values,) = columns.values()
            return parse_floats(values, expected)
        case {"kind": "text", "text": str(text)}:
            if number_match := NUMBER.fullmatch(text[:MAX_TEXT_LENGTH].strip()):
                return np.array([float(number_match[0])])
    raise make_format_error(reply, expected)


def _require_count(values: np.ndarray, count: int, expected: str) -> np.ndarray:
    if len(values) == count:
        return require_finite(values)
    if count == 1 and len(values) == 2 and (values == values.round()).all():
        raise InvalidAnswerError(format_errors.DECIMAL_COMMA)
    mistake = format_errors.TOO_FEW_VALUES if len(values) < count else format_errors.TOO_MANY_VALUES
    actual_count = "one value" if len(values) == 1 else f"{len(values)} values"
    raise InvalidAnswerError(mistake, count=actual_count, expected=expected)


def _find_limit_columns(columns: dict[str, Any]) -> list[Sequence[str]]:
    if len(columns) == 2:
        return [list(columns)]
    return [pair for pair in INTERVAL_COLUMNS if set(pair) <= set(columns)]


def _is_column(cells: Any, length: int) -> bool:
    if not isinstance(cells, list) or len(cells) != length:
        return False
    return set(map(type, cells)) <= {float, str, type(None)}


def _parse_labelled_columns(reply: Any, expected: str) -> tuple[list[np.ndarray], list[list[Any]]]:
    """Return the numeric columns in `reply`, and each list that might label their values."""
    match reply:
        case {"kind": "table", "index": _}:
            table = parse_table(reply)
            numeric_columns = {
                name: cells
                for name, cells in table.columns.items()
                if set(map(type, cells)) == {float}
            }
            if not numeric_columns:
                raise make_format_error(reply, expected)
            if len(table.index) == 1:  # one column for each level
                return [np.ravel(list(numeric_columns.values()))], [list(numeric_columns)]
            names = sorted(numeric_columns, key=lambda name: name not in ("fitted", "mean"))
            columns = [parse_floats(numeric_columns[name], expected) for name in names]
            return columns, [*table.columns.values(), table.index]
        case {"labels": list(labels)}:
            return [_parse_values(reply, expected)], [labels]
    return [_parse_values(reply, expected)], []


def _match_labels(
    columns: list[np.ndarray], labels: list[str], levels: Sequence[str]
) -> list[np.ndarray]:
    """Return `columns` in the order of `levels`, or no columns if `labels` are not the levels."""
    # Try the exact names first, because two levels may differ only in letter case.
    for normalize in (str, lambda label: label.strip().casefold()):
        actual, expected = list(map(normalize, labels)), list(map(normalize, levels))
        if sorted(actual) == sorted(expected):
            return _reorder_columns(columns, actual, expected)
    return []


def _reorder_columns(
    columns: list[np.ndarray], current_order: Sequence[str], new_order: Sequence[str]
) -> list[np.ndarray]:
    indices = [current_order.index(label) for label in new_order]
    return [values[indices] for values in columns]
