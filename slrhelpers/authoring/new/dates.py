"""Parse a column of dates, and convert it to a numeric predictor."""

import re
import warnings
from dataclasses import dataclass

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from slrhelpers.datasets.reading import TextTable
from slrhelpers.errors import UserError

MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE_PREFIX = re.compile(
    rf"\d{{4}}[-/]\d\d?\b|\d{{1,4}}[-/.]\d\d?[-/.]\d|\d\d?/\d{{4}}|(\d\d?\W)?{MONTH}\W+\d",
    re.IGNORECASE,
)
# pandas guesses no format for a two-digit year, or for a month with no day.
EXTRA_FORMATS = [
    f"%{first}{separator}%{second}{separator}%y"
    for first, second in ("dm", "md", "db")
    for separator in "/.-"
] + ["%b %Y", "%B %Y", "%b-%Y", "%b-%y", "%m/%Y"]
MIN_COMPACT_DATE, MAX_COMPACT_DATE = 1800_01_01, 2099_12_31
UNIT_LENGTHS = {
    "years": pd.Timedelta(days=365.25),
    "days": pd.Timedelta(days=1),
    "hours": pd.Timedelta(hours=1),
    "minutes": pd.Timedelta(minutes=1),
}


@dataclass(frozen=True)
class TimeScale:
    """Time in `units` since a round `start`, which makes the slope and intercept interpretable."""

    start: pd.Timestamp
    units: str  # a key of UNIT_LENGTHS

    @classmethod
    def from_dates(cls, dates: pd.Series) -> TimeScale:
        """Choose the longest unit of which `dates` span more than three."""
        first_date, span = dates.min(), dates.max() - dates.min()
        units = next((name for name in UNIT_LENGTHS if span > 3 * UNIT_LENGTHS[name]), "minutes")
        if units == "years":
            return cls(pd.Timestamp(first_date.year, 1, 1), units)
        return cls(first_date.normalize(), units)

    @property
    def column(self) -> str:
        return f"{self.units}_since_{self.start.year if self.units == 'years' else 'start'}"

    def to_elapsed(self, dates: pd.Series) -> pd.Series:
        return ((dates - self.start) / UNIT_LENGTHS[self.units]).round(4)

    def describe_time(self, elapsed: float) -> str:
        """Return the time that is `elapsed` units after the start, in words."""
        if self.units == "years":
            return f"{'during' if elapsed % 1 else 'the start of'} {self.start.year + int(elapsed)}"
        time = self.start + elapsed * UNIT_LENGTHS[self.units]
        day = f"{time.day} {time:%B %Y}"
        return day if self.units == "days" else f"{time:%H:%M} on {day}"


def list_date_interpretations(column: pd.Series) -> list[pd.Series]:
    """Return `column` as dates in each format that parses the most cells, or [] if it has none."""
    if column.dtype.kind in "iuf":
        return _list_compact_dates(column)
    texts = column.dropna().astype(str)
    date_texts = texts[texts.map(DATE_PREFIX.match).notna()]
    if len(date_texts) <= len(texts) / 2:
        return []
    first_text = date_texts.iloc[0]
    with warnings.catch_warnings(action="ignore"):  # pandas warns if the day can't come first.
        month_first = guess_datetime_format(first_text, dayfirst=False)
        day_first = guess_datetime_format(first_text, dayfirst=True)
    if first_text[:4].isdigit():
        formats = ["ISO8601", month_first]
    else:
        formats = [month_first, day_first, *EXTRA_FORMATS]
    interpretations = [
        pd.to_datetime(column, format=date_format, errors="coerce", utc=True).dt.tz_localize(None)
        for date_format in filter(None, formats)
    ]
    max_count = max(dates.count() for dates in interpretations)
    return [dates for dates in interpretations if dates.count() == max_count]


def _list_compact_dates(column: pd.Series) -> list[pd.Series]:
    """Return [dates] if every number in `column` is a valid date such as 20240131, or else []."""
    numbers = column.dropna()
    if not (numbers.between(MIN_COMPACT_DATE, MAX_COMPACT_DATE) & (numbers % 1 == 0)).all():
        return []
    dates = pd.to_datetime(numbers.astype("int64").astype(str), format="%Y%m%d", errors="coerce")
    return [dates.reindex(column.index)] if len(dates) and dates.notna().all() else []


def parse_dates(column: pd.Series, table: TextTable) -> pd.Series | None:
    """Return `column` of `table` as dates, or None if it does not hold dates.

    Raises `UserError` for a date that is invalid or ambiguous.
    """
    interpretations = list_date_interpretations(column)
    if not interpretations:
        return None
    dates = interpretations[0]
    masks_by_problem = {
        "is not a date that can be read": column.notna() & dates.isna(),
        "could have the day first or the month first": (
            dates.notna() & (dates != interpretations[-1])
        ),
    }
    for problem, mask in masks_by_problem.items():
        if mask.any():
            index = mask.idxmax()
            raise UserError(
                f"{table.format_location(index)}: '{column[index]}' {problem}. Write the dates as "
                f"2024-01-31. If they are groups, write C({column.name}) in the formula."
            )
    return dates
