"""The data that a check names. It is read once, and shared by every student."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from slrhelpers import datasets
from slrhelpers.checks.expressions import evaluate_expression, require_finite_number
from slrhelpers.checks.reference import Fit, Groups
from slrhelpers.checks.scales import Scale
from slrhelpers.checks.serialize.variables import format_label
from slrhelpers.errors import UserError, validate_choice
from slrhelpers.tables.formulas import Term, parse_formula

MAX_LEVELS = 50
MAX_CORRELATED_COLUMNS = 30
MIN_ROWS = 3


@dataclass(frozen=True, eq=False)
class RegressionData:
    """A response and a predictor in one table. Threads share the table, so never modify it."""

    table: pd.DataFrame  # what the student starts from, including missing values
    response: Term
    predictor: Term
    where: str | None = None
    levels: tuple[str, ...] = ()  # empty for a numeric predictor
    baseline: int = 0  # an index into `levels`
    population: "RegressionData | None" = None  # what a personal sample was drawn from
    is_other_model: bool = False  # not the model that the question asks for
    student_model: Any = None  # the student's own Fit or Groups, in place of the reference

    @property
    def x(self) -> str:
        """The name of the predictor's column."""
        return self.predictor.column

    @property
    def y(self) -> str:
        """The name of the response's column."""
        return self.response.column

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.predictor.columns, *self.response.columns]))

    def with_table(self, table: pd.DataFrame) -> "RegressionData":
        """Return the same model on the rows of `table`."""
        return replace(self, table=table, population=None)

    def with_student_model(self, student_model: Fit | Groups) -> "RegressionData":
        """Return the same rows, with the incorrect `student_model` as their fit."""
        return replace(self, student_model=student_model, is_other_model=True)

    @cached_property
    def complete_rows(self) -> pd.DataFrame:
        """The rows that satisfy `where` and have no missing value in the formula's columns."""
        selected = self.table if self.where is None else _filter_rows(self.table, self.where)
        return selected.dropna(subset=self.columns)

    @cached_property
    def x_scale(self) -> Scale:
        return Scale(self.predictor, self.complete_rows)

    @cached_property
    def y_scale(self) -> Scale:
        return Scale(self.response, self.complete_rows)

    @cached_property
    def _is_defined(self) -> np.ndarray:
        return self.x_scale.values.notna().to_numpy() & self.y_scale.values.notna().to_numpy()

    @cached_property
    def used_rows(self) -> pd.DataFrame:
        """The complete rows in which both terms have a value, which are those that `fit` uses."""
        if self._is_defined.all():
            return self.complete_rows
        return self.complete_rows[self._is_defined]

    def get_term_values(self, scale: Scale) -> pd.Series:
        """Return the values of `x_scale` or `y_scale` in the used rows."""
        return scale.values[self._is_defined]

    def get_column_values(self, column: str) -> np.ndarray:
        """Return the untransformed values of `column` in the used rows."""
        return self.used_rows[column].to_numpy(dtype=float)

    def get_level_index(self, level: object) -> int:
        return self.levels.index(validate_choice(format_label(level), self.levels, "level"))

    @cached_property
    def can_be_fitted(self) -> bool:
        try:
            validate_fittable(self)
        except UserError:
            return False
        return True

    @cached_property
    def after_dropna(self) -> "RegressionData | None":
        """The rows that a bare `dropna()` leaves, if it drops more and leaves enough to fit."""
        remaining = self.with_table(self.table.dropna())
        if MIN_ROWS <= len(remaining.complete_rows) < len(self.complete_rows):
            return remaining
        return None

    @cached_property
    def fit(self) -> Fit:
        """The reference fit for a numeric predictor."""
        if self.levels:
            raise UserError(
                f"This check needs a numeric predictor, and '{self.x}' is categorical. "
                f"{_describe_first_text(self.used_rows[self.x])}"
            )
        x = self.get_term_values(self.x_scale).to_numpy(dtype=float)
        y = self.get_term_values(self.y_scale).to_numpy(dtype=float)
        fit = self.student_model or Fit.from_arrays(x, y)
        return fit.replace(
            is_response_logged=self.y_scale.is_logarithmic,
            is_predictor_logged=self.x_scale.is_logarithmic,
            list_other_correlations=lambda: self._other_correlations,
            list_other_lines=lambda: self._other_lines,
            inverse_transform=self.y_scale.inverse_transform,
        )

    def fit_at(self, at: float | str) -> Fit:
        """Return the fit for a question about `at`: a value, or an expression in the column x."""
        if isinstance(at, str):
            at = require_finite_number(evaluate_expression(at, {"x": self.used_rows[self.x]}), at)
        return self.fit.replace(at=self.x_scale.transform(at), raw_at=at)

    @cached_property
    def groups(self) -> Groups:
        """The reference fit for a categorical predictor."""
        if not self.levels:
            raise UserError(f"This check needs groups. Write C({self.x}) to treat it as groups.")
        if self.student_model:
            return self.student_model
        x = self.get_term_values(self.x_scale)
        y = self.get_term_values(self.y_scale).to_numpy(dtype=float)
        codes = np.array(self.levels if is_numeric(x) else range(len(self.levels)), dtype=float)
        value_indices, distinct_values = pd.factorize(x)
        labels = [format_label(value) for value in distinct_values.tolist()]
        level_indices = pd.Index(self.levels).get_indexer(labels)[value_indices]
        groups = Groups.from_arrays(level_indices, y, codes, self.baseline)
        return groups.replace(levels=self.levels)

    @property
    def reference(self) -> Fit | Groups:
        """The reference fit, for either type of predictor."""
        return self.groups if self.levels else self.fit

    @property
    def _numeric_table(self) -> pd.DataFrame:
        return self.used_rows.select_dtypes("number").iloc[:, :MAX_CORRELATED_COLUMNS]

    @cached_property
    def _other_correlations(self) -> list[float]:
        matrix = self._numeric_table.corr().to_numpy()
        correlations = matrix[np.triu_indices(len(matrix), 1)]
        return correlations[np.isfinite(correlations)].tolist()

    @cached_property
    def _other_lines(self) -> list[tuple[float, float]]:
        names = self._numeric_table.columns.difference(self.columns)
        others = (replace(self, predictor=Term.from_column(name)) for name in names)
        return [(other.fit.intercept, other.fit.slope) for other in others if other.can_be_fitted]


@dataclass(frozen=True)
class _TableSource:
    """The cache key for a bundled data set, or for one version of a file."""

    name_or_path: str | Path
    modified_ns: int | None = None


def load_table(data: str, data_directory: Path) -> pd.DataFrame:
    """Return the bundled data set called `data`, or else that file in `data_directory`."""
    return _read_source(_find_source(data, data_directory))


def load_regression_data(
    formula: str,
    data: str,
    data_directory: Path,
    where: str | None = None,
    baseline: object = None,
) -> RegressionData:
    """Return the model `formula` on the table that `load_table` finds."""
    return _build_from_source(formula, _find_source(data, data_directory), where, baseline)


def build_regression_data(
    formula: str, table: pd.DataFrame, where: str | None = None
) -> RegressionData:
    """Find the two variables of `formula` in `table`. Raise UserError if they can't be fitted."""
    response, predictor = parse_formula(formula, table.columns)
    if response.label == predictor.label:
        raise UserError(
            f"'{response.label}' is on both sides of the formula. Choose two different columns."
        )
    data = RegressionData(table, response, predictor, where)
    validate_fittable(data)
    x = data.get_term_values(data.x_scale)
    if is_numeric(x) and not predictor.is_categorical:
        return data
    if x.dtype.kind == "M" and not predictor.is_categorical and x.nunique() > MAX_LEVELS:
        raise UserError(f"'{data.x}' holds dates. Add a column of numbers, such as days, for it.")
    levels = sorted(x.unique().tolist())
    if len(levels) > min(MAX_LEVELS, len(x) - 1):
        raise UserError(
            f"'{predictor.label}' has {len(levels)} different values, too many for groups. If it "
            f"should be numeric, fix its text. {_describe_first_text(x)}"
        )
    return replace(data, levels=tuple(map(format_label, levels)))


def validate_fittable(data: RegressionData) -> None:
    """Raise UserError unless `data` has enough rows, and finite variables that vary."""
    y_label, x_label = data.response.label, data.predictor.label
    if len(data.used_rows) < MIN_ROWS:
        condition = f" where {data.where}" if data.where else ""
        raise UserError(
            f"Only {len(data.used_rows)} rows{condition} have both '{y_label}' and '{x_label}'. "
            "A fit needs three."
        )
    y = data.get_term_values(data.y_scale)
    if y.dtype.kind not in "iufb":
        raise UserError(
            f"The response '{y_label}' must hold only numbers. {_describe_first_text(y)}"
        )
    for label, values in [(y_label, y), (x_label, data.get_term_values(data.x_scale))]:
        if (values == values.iloc[0]).all():
            raise UserError(f"'{label}' is the same in every row. Choose a column that varies.")
        if is_numeric(values) and np.isinf(values).any():
            raise UserError(
                f"'{label}' holds an infinite value, as the log of 0 is. "
                "Fix that cell, or leave its row out with where=."
            )


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def _find_source(data: str, data_directory: Path) -> _TableSource:
    if hasattr(datasets, f"load_{data}"):
        return _TableSource(data)
    path = data_directory / data
    if not path.is_file():
        raise UserError(f"No data set or file named '{data}'. Put the file beside the notebook.")
    return _TableSource(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=32)
def _read_source(source: _TableSource) -> pd.DataFrame:
    if isinstance(source.name_or_path, str):
        return getattr(datasets, f"load_{source.name_or_path}")()
    from slrhelpers.datasets.reading import read_table

    # read_table detects no encoding, so the student and the grader decode the file alike.
    return read_table(source.name_or_path)


@lru_cache(maxsize=128)
def _build_from_source(
    formula: str, source: _TableSource, where: str | None, baseline: object
) -> RegressionData:
    data = build_regression_data(formula, _read_source(source), where)
    if baseline is None:
        baseline = data.predictor.baseline
    if baseline is None:
        return data
    return replace(data, baseline=data.get_level_index(baseline))


def _filter_rows(table: pd.DataFrame, where: str) -> pd.DataFrame:
    try:
        is_selected = table.eval(where, engine="python")
        if is_selected.dtype.kind != "b":
            raise TypeError("it is not true or false")
    except Exception as error:  # `where` is code, so it can raise anything.
        raise UserError(
            f"Can't pick rows with where={where!r}: {str(error).rstrip('.')}. Write a condition "
            'on the columns, such as "x < 50" or "species == \'Adelie\'".'
        ) from None
    return table[is_selected]


def _describe_first_text(column: pd.Series) -> str:
    from slrhelpers.datasets.reading import is_number

    text = next((cell for cell in column.astype(str) if not is_number(cell)), None)
    return "" if text is None else f"It holds '{text}'."
