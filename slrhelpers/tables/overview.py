"""Print an overview of a DataFrame."""

import pandas as pd

from slrhelpers.tables.columns import require_frame
from slrhelpers.tables.equations import format_number


def glimpse(data: pd.DataFrame, width: int = 88) -> None:
    """Print one line for each column: its name, type, count of missing values and first values.

    Parameters
    ----------
    data : pandas.DataFrame or polars.DataFrame
        The table to look at.
    width : int, default 88
        The longest line to print, in characters.

    See Also
    --------
    fit : Fit a model from a formula.

    Examples
    --------
    >>> from slrhelpers import glimpse, load_penguins
    >>> glimpse(load_penguins()[["body_mass_g", "year"]], width=60)
    344 rows, 2 columns
    body_mass_g  float64  2 missing  3750, 3800, 3250, NaN, ...
    year         int64               2007, 2007, 2007, 2007, ...
    """
    data = require_frame(data)
    print(f"{_format_count(len(data), 'row')}, {_format_count(data.shape[1], 'column')}")
    fields = [
        [str(name) for name in data.columns],
        [str(dtype) for dtype in data.dtypes],
        [
            f"{missing_count:,} missing" if missing_count else ""
            for missing_count in data.isna().sum()
        ],
    ]
    padded = [
        [text.ljust(max(map(len, field)) + 2) for text in field] for field in fields if any(field)
    ]
    for (_, column), *parts in zip(data.head(width).items(), *padded, strict=True):
        start = "".join(parts)
        values = _truncate_values(
            ", ".join(map(_format_value, column)), max(width - len(start), 12)
        )
        print((start + values).rstrip())


def _format_count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _format_value(value: object) -> str:
    if isinstance(value, float):
        return "NaN" if pd.isna(value) else format_number(value, 6)
    return " ".join(str(value).split())


def _truncate_values(text: str, max_length: int) -> str:
    """Cut `text` to `max_length`, between values if possible, so that no number is split."""
    if len(text) <= max_length:
        return text
    prefix = text[: max_length - len("...")]
    complete_values, separator, _ = prefix.rpartition(", ")
    return f"{complete_values}, ..." if separator else f"{prefix}..."
