"""Convert one of the student's variables to JSON.

This package is the only code that touches a student's objects. It never sees an expected value.
"""

import io
from collections.abc import Mapping
from contextlib import redirect_stderr, redirect_stdout
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from slrhelpers.checks.serialize.cell_errors import format_error, get_cell_error
from slrhelpers.checks.serialize.figures import serialize_plot
from slrhelpers.checks.serialize.model_statistics import serialize_model_statistics
from slrhelpers.checks.serialize.models import serialize_model
from slrhelpers.checks.serialize.resamples import serialize_resamples
from slrhelpers.checks.serialize.similar_names import find_candidate_names
from slrhelpers.tables.columns import from_polars

Reply = dict[str, Any]

MAX_VALUES = 1_000_000
MAX_TEXT_LENGTH = 200
MAX_SMALL_TABLE_CELLS = 1_000
# A Series with one of these labels is a row from `predict`, `tidy` or `summary_frame`.
RESULT_ROW_LABELS = ("fitted", "conf_low", "mean_se")
NUMERIC_TYPES = (Real, Decimal, np.ndarray, pd.Series, pd.Index, ExtensionArray)


def serialize_variable(namespace: dict[str, Any], request: dict[str, Any]) -> Reply:
    """Serialize the variable `request["name"]` as the type `request["expected"]`. Never raises.

    >>> serialize_variable({"slope": pd.Series([0.5])}, {"name": "slope", "expected": "numbers"})
    {'kind': 'numbers', 'values': [0.5], 'labels': ['0']}
    """
    try:
        # nbgrader scores a test cell 0 if it writes to stderr, as a warning does.
        with redirect_stderr(io.StringIO()), redirect_stdout(io.StringIO()):
            name = request["name"]
            value = namespace.get(name, ...)
            if value is ...:  # Starter code may assign the ellipsis as a placeholder.
                expects_function = request["expected"] == "results"
                candidates = find_candidate_names(name, namespace, expects_function)
                reply: Reply = {"kind": "missing", **candidates}
            else:
                reply = _serialize_as_requested(from_polars(value), request)
            if "resample_columns" in request:
                reply["resamples"] = serialize_resamples(namespace, request["resample_columns"])
            if cell_error := get_cell_error(name, namespace):
                reply["cell_error"] = cell_error
            return reply
    except BaseException:  # The student's object may run any code, including sys.exit.
        return {"kind": "other", "type": "unreadable object"}


def serialize_value(value: Any) -> Reply:
    """Serialize text, numbers or a small table. Any other `value` gives only its type."""
    if value is None:
        return {"kind": "none"}
    if isinstance(value, str):
        return {"kind": "text", "text": value[:MAX_TEXT_LENGTH]}
    if isinstance(value, pd.Series) and any(name in RESULT_ROW_LABELS for name in value.index[:20]):
        value = value.to_frame().T.infer_objects()
    if isinstance(value, pd.DataFrame):
        return _serialize_table(value) if value.size <= MAX_SMALL_TABLE_CELLS else {"kind": "table"}
    if reply := _serialize_numbers(value):
        return reply
    return {"kind": "callable" if callable(value) else "other", "type": type(value).__name__}


def serialize_column(column: pd.Series) -> list[float | str | None]:
    """Return the values of `column`, with None for each missing one."""
    if pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(dtype=float, na_value=np.nan)
    else:
        text_column = column if column.dtype == "str" else column.astype(str)
        values = text_column.to_numpy(dtype=object)
    return np.where(pd.isna(column.array), np.array(None), values).tolist()


def format_label(value: object) -> str:
    """Format a level or a row label, so that 2007.0 and 2007 give the same text."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def format_labels(index: pd.Index) -> list[str]:
    formatter = str if index.dtype.kind == "i" else format_label  # str is quicker
    return list(map(formatter, index.tolist()))


def _serialize_as_requested(value: Any, request: dict[str, Any]) -> Reply:
    match request["expected"]:
        case "plot" if plot := serialize_plot(value):
            return plot
        case "model" if model := serialize_model(value):
            return model
        case "model statistics":
            return serialize_model_statistics(value, request["column"])
        case "rows" if isinstance(value, pd.DataFrame):
            requested_columns = [name for name in request["columns"] if name in value]
            all_names = [str(name) for name in [*value.index.names, *value.columns]]
            if requested_columns != list(value.columns):  # Selecting them copies the table.
                value = value[requested_columns]
            return _serialize_table(value) | {"names": all_names}
        case "letters" if isinstance(value, list | tuple | set):
            return serialize_value(" ".join(map(str, value)))
        case "results" if callable(value):
            results = [_call_function(value, arguments) for arguments in request["calls"]]
            return {"kind": "results", "results": results}
    return serialize_value(value)


def _serialize_numbers(value: Any) -> Reply | None:
    labels = None
    if isinstance(value, list | tuple) and value and all(map(_is_labelled_pair, value)):
        value = dict(value)
    if isinstance(value, Mapping):
        labels, value = list(value), list(value.values())
    elif isinstance(value, pd.Series) and len(value) <= MAX_SMALL_TABLE_CELLS:
        labels = value.index
    if isinstance(value, list | tuple):
        value = list(map(_unwrap_scalar, value))
    elif not isinstance(value, NUMERIC_TYPES):
        return None
    array = np.asarray(value).ravel()
    if array.dtype.kind not in "iuf" and not all(map(_is_number, array)):
        return None
    if len(array) > MAX_VALUES:
        return {"kind": "too large"}
    return {
        "kind": "numbers",
        "values": array.astype(float).tolist(),
        "labels": None if labels is None else [format_label(label) for label in labels],
    }


def _unwrap_scalar(item: Any) -> Any:
    """Return the number in an array of one, or in a one-row table from `predict`."""
    if isinstance(item, pd.DataFrame) and "fitted" in item:
        item = item["fitted"]
    return np.squeeze(item)[()] if hasattr(item, "shape") else item


def _is_labelled_pair(item: object) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], str)


def _is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _serialize_table(table: pd.DataFrame) -> Reply:
    if len(table) > MAX_VALUES:
        return {"kind": "too large"}
    return {
        "kind": "table",
        "index": format_labels(table.index),
        "columns": {str(name): serialize_column(column) for name, column in table.items()},
    }


def _call_function(function: Any, arguments: list[Any]) -> Reply:
    """Serialize what the student's `function` returns. Each list is passed to it as a Series."""
    arguments = [pd.Series(item) if isinstance(item, list) else item for item in arguments]
    try:
        return serialize_value(function(*arguments))
    except NotImplementedError:
        return {"kind": "missing"}
    except BaseException as error:
        return {"kind": "raised", "error": format_error(error)}
