"""Find, classify and add the columns of a DataFrame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from slrhelpers.errors import UserError, suggest_name


def from_polars(data: Any) -> Any:
    """Convert polars `data` to pandas, and return anything else unchanged.

    polars' own `to_pandas` would need pyarrow.
    """
    library = type(data).__module__.partition(".")[0]
    kind = type(data).__name__
    if library != "polars" or kind not in ("LazyFrame", "DataFrame", "Series"):
        return data
    if kind != "Series":
        return pd.DataFrame({column.name: from_polars(column) for column in data.lazy().collect()})
    if type(data.dtype).__name__ == "Enum":  # The order of its categories determines the baseline.
        return pd.Series(pd.Categorical(data.to_list(), list(data.dtype.categories)))
    if data.dtype.is_nested():
        return pd.Series(data.to_list())
    if data.dtype.is_decimal():
        data = data.cast(float)
    return pd.Series(data.to_numpy())


def require_frame(data: object) -> pd.DataFrame:
    """Return `data` as a pandas DataFrame, or raise `UserError`."""
    data = from_polars(data)
    if isinstance(data, pd.DataFrame):
        return data
    if callable(data):
        raise UserError("The data is a function. Call it by adding (), as in load_penguins().")
    raise UserError(
        f"The data must be a pandas DataFrame, but its type is {type(data).__name__}. "
        "Make one with pd.read_csv(...) or pd.DataFrame(...)."
    )


def get_column(data: pd.DataFrame, name: str) -> pd.Series:
    if not isinstance(name, str | int):
        raise UserError("Give the column's name in quotes, rather than its values.")
    if name not in data.columns:
        raise make_missing_column_error(name, data)
    column = data[name]
    if isinstance(column, pd.DataFrame):
        raise UserError(f"The data has more than one column called {name!r}. Rename or drop one.")
    return column


def make_missing_column_error(name: str, data: pd.DataFrame) -> UserError:
    return UserError(f"No column {name!r} in the data. {suggest_name(name, data.columns)}")


def is_numeric(column: pd.Series) -> bool:
    """Return whether `column` is numeric. Booleans are categorical, as in a formula."""
    return pd.api.types.is_any_real_numeric_dtype(column.dtype)


def is_datetime(column: pd.Series) -> bool:
    return column.dtype.kind == "M"


def add_columns(data: pd.DataFrame, new_columns: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Append `new_columns` to `data` by position, since row labels may repeat.

    A column of `data` that has the name of a new column gets the suffix "_original".
    """
    new_names = {name: f"{name}_original" for name in new_columns if name in data.columns}
    for name in new_names:
        while new_names[name] in data.columns:
            new_names[name] += "_original"
    if new_names:
        data = data.rename(columns=new_names)
    return pd.concat([data, pd.DataFrame(new_columns, index=data.index)], axis=1)
