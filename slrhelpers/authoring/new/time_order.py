"""Detect whether the rows of a table are a time series.

The values decide: dates, evenly spaced years, or an evenly spaced counter. A name only tells a
counter of time, such as `week`, from one with the same values, such as `id`.
"""

import re

import numpy as np
import pandas as pd

from slrhelpers.authoring.new.dates import list_date_interpretations

TIME_NAME = re.compile(
    r"(year|yr|quarter|month|mon?|week|day|date|time|period)s?(_[a-z]+)?|t", re.IGNORECASE
)
MIN_YEAR, MAX_YEAR, MAX_YEAR_STEP = 1600, 2100, 10
MAX_CALENDAR_NUMBER = 366  # the largest quarter, month, week or day
STEP_TOLERANCE, MIN_REGULAR_SHARE = 0.15, 0.75


def find_time_order(table: pd.DataFrame, predictor: str, is_date: bool) -> pd.Series | None:
    """Return a distinct number for each row that sorts `table` by time, or None.

    The result is a column of `table`, or a new one named time_order. The column `predictor`, made
    from dates if `is_date`, may be in any order. Others count only if the rows are sorted by them.
    """
    numeric = table.select_dtypes("number")
    is_distinct_number = predictor in numeric and table[predictor].is_unique
    if is_distinct_number and (is_date or _is_time_index(table[predictor])):
        return table[predictor]
    for name in numeric:
        if _is_sorted(table[name]) and _is_time_index(table[name]):
            return table[name]

    candidates = [dates for name in table for dates in list_date_interpretations(table[name])]
    if field_names := [name for name in numeric if _is_calendar_field(table[name])]:
        candidates.append(pd.MultiIndex.from_frame(table[field_names]))
    for times in filter(_is_sorted, candidates):
        order = np.arange(1, len(table) + 1)
        if not times.is_monotonic_increasing:
            order = order[::-1]
        return pd.Series(order, table.index, name="time_order")
    return None


def _is_sorted(times: pd.Series | pd.Index) -> bool:
    return times.is_unique and (times.is_monotonic_increasing or times.is_monotonic_decreasing)


def _has_time_name(column: pd.Series) -> bool:
    return TIME_NAME.fullmatch(str(column.name)) is not None


def _is_in_year_range(column: pd.Series) -> bool:
    return bool(column.between(MIN_YEAR, MAX_YEAR).all())


def _is_time_index(column: pd.Series) -> bool:
    """Return whether the distinct numbers in `column` are years, or a counter of time."""
    steps = np.diff(np.sort(column.to_numpy(dtype=float)))
    if len(steps) < 2:
        return False
    step = np.median(steps)
    is_regular = np.mean(np.abs(steps - step) <= STEP_TOLERANCE * step) >= MIN_REGULAR_SHARE
    if _is_in_year_range(column):
        return _has_time_name(column) or bool(is_regular and step <= MAX_YEAR_STEP)
    return _has_time_name(column) and bool(is_regular)


def _is_calendar_field(column: pd.Series) -> bool:
    """Return whether `column` is one repeating part of a date, such as the year or the month."""
    if column.is_unique or not _has_time_name(column) or not (column % 1 == 0).all():
        return False
    return _is_in_year_range(column) or bool(column.between(0, MAX_CALENDAR_NUMBER).all())
