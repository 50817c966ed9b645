"""Serialize the variables that show how a student computed a bootstrap.

An interval does not show its level, and a list of slopes does not show the size of its resamples.
The student's list of slopes and one resampled table do, whatever their names are.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

MIN_LIST_LENGTH = 50
MAX_LIST_LENGTH = 200_000
MAX_SERIALIZED_LENGTH = 5_000  # A longer list is summarised by this many quantiles.
MAX_TABLE_ROWS = 100_000
MAX_VARIABLES = 20


def serialize_resamples(namespace: dict[str, Any], columns: list[str]) -> list[list[float]]:
    """Return each table in `namespace` that has `columns`, as those columns' values, row by row.

    If `columns` is empty, return each long list of floats. The newest variables come first.
    """
    values = reversed(list(namespace.values()))
    serialized = _iterate_tables(values, columns) if columns else _iterate_lists(values)
    return list(islice(serialized, MAX_VARIABLES))


def _iterate_tables(values: Iterator[Any], columns: list[str]) -> Iterator[list[float]]:
    for value in values:
        if isinstance(value, pd.DataFrame) and len(value) <= MAX_TABLE_ROWS:
            with suppress(KeyError, TypeError, ValueError):  # A column is absent or not numeric.
                yield value[columns].dropna().to_numpy(dtype=float).ravel().tolist()


def _iterate_lists(values: Iterator[Any]) -> Iterator[list[float]]:
    for value in values:
        if not isinstance(value, list | np.ndarray | pd.Series):
            continue
        with suppress(TypeError, ValueError):  # It holds something other than floats.
            is_long = MIN_LIST_LENGTH <= len(value) <= MAX_LIST_LENGTH
            if is_long and isinstance(next(iter(value)), float):
                yield _summarise_list(np.array(value, dtype=float))


def _summarise_list(values: np.ndarray) -> list[float]:
    values = values[np.isfinite(values)]
    if len(values) > MAX_SERIALIZED_LENGTH:
        values = np.quantile(values, np.linspace(0, 1, MAX_SERIALIZED_LENGTH))
    return values.tolist()
