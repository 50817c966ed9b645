"""The model of a new lab: its two variables, its data, and what its residuals show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from slrhelpers.authoring.new import residual_diagnostics
from slrhelpers.authoring.new.dates import TimeScale, parse_dates
from slrhelpers.authoring.new.formatting import format_level
from slrhelpers.authoring.new.residual_diagnostics import Assessment
from slrhelpers.authoring.new.table_import import ImportedTable, import_table
from slrhelpers.authoring.new.time_order import find_time_order
from slrhelpers.authoring.new.variables import Variable, choose_prediction_value
from slrhelpers.checks.data import RegressionData, build_regression_data
from slrhelpers.datasets.reading import TextTable, is_number
from slrhelpers.errors import UserError, format_choices, validate_choice
from slrhelpers.tables import fit
from slrhelpers.tables.formulas import Term

MIN_ROWS_TO_ASSESS = 6


@dataclass(frozen=True)
class LabModel:
    table: pd.DataFrame  # every data row and every column
    data: RegressionData  # the rows of `table` that students can get, and their fit
    formula: str  # in the column names of `table`
    y: Variable
    x: Variable
    time_scale: TimeScale | None  # if the predictor was computed from dates
    time_column: str | None  # a numeric column that sorts the rows by time
    unlogged_y: Variable | None  # if `y` is a computed column of logarithms
    formula_columns: tuple[str, str]  # the file's own columns for the response and the predictor
    extra_columns: tuple[str, ...]  # those that the instructor asked to keep
    import_messages: list[str]

    @property
    def student_columns(self) -> list[str]:
        """The columns that students get. Any other could be private, or hold the fitted values."""
        names = {*self.formula_columns, *self.extra_columns, self.y.column, self.x.column}
        return [name for name in self.table if name in names | {self.independence_column}]

    @property
    def incomplete_row_count(self) -> int:
        return int(self.table[[self.y.column, self.x.column]].isna().any(axis=1).sum())

    @property
    def excluded_rows(self) -> pd.DataFrame:
        """The complete rows that are in no student's sample."""
        complete_rows = self.table.dropna(subset=[self.y.column, self.x.column])
        return complete_rows.drop(index=self.data.used_rows.index)

    @property
    def compared_level_index(self) -> int:
        """The largest group after the baseline. Choosing it by its mean would bias its test."""
        counts = self.data.used_rows[self.x.column].value_counts().sort_index()
        return 1 + int(counts.iloc[1:].argmax())

    @cached_property
    def prediction_value(self) -> float:
        return choose_prediction_value(self.data.get_column_values(self.x.column))

    @cached_property
    def results(self) -> Any:
        """The fitted statsmodels results."""
        return fit(self.formula, self.data.used_rows)

    @property
    def is_exact(self) -> bool:
        return self.results.rsquared > 1 - 1e-12

    @property
    def can_assess(self) -> bool:
        return len(self.data.used_rows) >= MIN_ROWS_TO_ASSESS and not self.is_exact

    @cached_property
    def cluster_effect(self) -> tuple[str, Assessment] | None:
        if not self.can_assess:
            return None
        other_columns = self.data.used_rows.drop(columns=self.x.column)
        residuals = self.results.resid.to_numpy()
        return residual_diagnostics.find_cluster_effect(other_columns, residuals)

    @property
    def independence_column(self) -> str | None:
        """The column of times or clusters against which students check independence."""
        if self.time_column or not self.cluster_effect:
            return self.time_column
        return self.cluster_effect[0]

    @cached_property
    def assessments(self) -> dict[str, Assessment]:
        """The assessment of each assumption for which the data has evidence, by name."""
        if not self.can_assess:
            return {}
        rows, residuals = self.data.used_rows, self.results.resid.to_numpy()
        assessments = {}
        if self.data.levels:
            groups = {
                f"for {format_level(level)}": group.to_numpy()
                for level, group in self.results.resid.groupby(rows[self.x.column])
            }
            variance = residual_diagnostics.assess_variance_between(groups)
        else:
            x = self.data.fit.x
            assessments["linearity"] = residual_diagnostics.assess_linearity(x, residuals)
            variance = residual_diagnostics.assess_variance_along(x, residuals)
        assessments["constant variance"] = variance
        assessments["normality"] = residual_diagnostics.assess_normality(
            residuals, self.describe_case
        )
        if self.time_column:
            in_order = residuals[rows[self.time_column].to_numpy().argsort()]
            assessments["independence"] = residual_diagnostics.assess_serial_independence(in_order)
        elif self.cluster_effect:
            _, assessments["independence"] = self.cluster_effect
        return assessments

    @property
    def doubted_assumptions(self) -> list[str]:
        return [name for name in self.assessments if not self.assessments[name].is_reasonable]

    @cached_property
    def influential_case(self) -> tuple[str, float] | None:
        """The case whose Cook's distance is above 1, and the slope without it."""
        line = self.data.fit
        leverage = line.compute_leverage(line.x)
        if not self.can_assess or np.max(leverage) > 1 - 1e-9:
            return None
        distances = line.residuals**2 * leverage / (2 * line.sigma**2 * (1 - leverage) ** 2)
        index = int(distances.argmax())
        if distances[index] <= 1:
            return None
        centred_x = np.delete(line.x, index) - line.x.mean()
        slope, _ = np.polyfit(centred_x, np.delete(line.y, index), 1)
        return self.describe_case(index), slope

    def describe_case(self, index: int) -> str:
        """Name the fitted row at `index`, by its label if students get a column of labels."""
        rows = self.data.used_rows
        for name in self.extra_columns:
            if rows[name].dtype.kind not in "iuf" and rows[name].nunique() == len(rows):
                return format_level(rows[name].iloc[index])
        x, y = rows[self.x.column].iloc[index], rows[self.y.column].iloc[index]
        x_text = format_level(x) if self.data.levels else self.x.format_value(x)
        y_text = self.y.format_value(y)
        return f"the point where `{self.x.column}` is {x_text} and `{self.y.column}` is {y_text}"

    def describe(self) -> Iterator[str]:
        """Yield messages that tell the instructor what was decided about the model."""
        data, x, y = self.data, self.x, self.y
        if self.incomplete_row_count:
            yield f"{self.incomplete_row_count:,} of the rows kept lack {y.column} or {x.column}."
        if len(self.excluded_rows):
            yield self._describe_excluded_rows()
        if self.time_scale:
            yield f"{x.column} counts {x.units} from {self.time_scale.describe_time(0)}."
        kind = f"the means of {len(data.levels)} groups" if data.levels else "a line"
        yield f"The lab is on {kind}: {self.formula}, fitted to {len(data.used_rows):,} rows."
        if not (y.units or self.unlogged_y):
            yield "It names no units. To add them, give --y-units and --x-units."
        if self.is_exact:
            yield "The fit is exact, so there are no residuals to ask about."
        if self.time_column:
            yield "It takes the rows to be a series in time."
        for name in self.doubted_assumptions:
            yield f"In this data, {name} {self.assessments[name].verdict}."
        student_columns = self.student_columns
        if withheld_columns := [name for name in self.table if name not in student_columns]:
            yield f"Students don't get the columns {format_choices(withheld_columns)}: see --keep."

    def _describe_excluded_rows(self) -> str:
        rows = self.excluded_rows
        names = [
            f"{self.x.column} {x}, {self.y.column} {y}"
            for x, y in rows[[self.x.column, self.y.column]].itertuples(index=False)
        ]
        for name in self.table.select_dtypes(exclude=["number", "datetime"]):
            if self.table[name].is_unique:
                names = list(rows[name])
                break
        return (
            f"No sample includes {format_choices(names, 5)}. One such row would dominate a "
            "sample, and make it harder than the others."
        )


def load_lab_model(
    path: Path,
    formula: str,
    *,
    tab: str | None = None,
    y_units: str = "",
    x_units: str = "",
    keep: Sequence[str] = (),
) -> LabModel:
    """Import the table at `path`, as it was published, and set up the model `formula` on it.

    `formula` and `keep`, the other columns that students get, use the file's own headings. `tab`
    selects a workbook's tab. `y_units` and `x_units` override the units that the file shows.
    Raises `UserError` for a file or formula that is invalid or ambiguous.
    """
    imported = import_table(path, formula, tab)
    table = imported.frame.copy()
    y = _make_variable(imported, imported.response, y_units)
    x = _make_variable(imported, imported.predictor, x_units)
    formula_columns = (y.column, x.column)
    names = {name: name for name in table} | imported.column_names
    extra_columns = tuple(names[validate_choice(heading, names, "column")] for heading in keep)

    time_scale = None
    if not imported.predictor.is_categorical:
        dates = parse_dates(table[x.column], imported.text_table)
        if dates is not None:
            time_scale = TimeScale.from_dates(dates)
            table[x.column], table[time_scale.column] = dates, time_scale.to_elapsed(dates)
            title = f"Time since {time_scale.describe_time(0)}"
            x = Variable(time_scale.column, title, time_scale.units, x.log)
    for variable in (y, x):
        _validate_logarithm(variable, table, imported.text_table)

    is_coded = imported.predictor.is_categorical or _is_group_code(table[x.column])
    unlogged_y = None
    if y.log and (is_coded or table[x.column].dtype.kind not in "iuf"):
        # Questions about group means are simpler when the logarithms are a column.
        unlogged_y, y = y, Variable(f"{y.log}_of_{y.column}", y.axis_label, "")
        table[y.column] = np.log(table[unlogged_y.column]) / np.log(unlogged_y.log_base)
    lab_formula = f"{y.term} ~ C({x.column})" if is_coded else f"{y.term} ~ {x.term}"

    complete_rows = table.dropna(subset=[y.column, x.column]).drop(columns=y.column)
    time_order = find_time_order(complete_rows, x.column, is_date=time_scale is not None)
    time_column = None if time_order is None else str(time_order.name)
    if time_column and time_column not in table:
        table[time_column] = time_order
    return LabModel(
        table=table,
        data=build_regression_data(lab_formula, table),
        formula=lab_formula,
        y=y,
        x=x,
        time_scale=time_scale,
        time_column=time_column,
        unlogged_y=unlogged_y,
        formula_columns=formula_columns,
        extra_columns=extra_columns,
        import_messages=imported.messages,
    )


def _make_variable(imported: ImportedTable, term: Term, units: str) -> Variable:
    variable = Variable.from_term(term, imported.column_names[term.column], units)
    cells = imported.text_table.columns[term.column]
    if not variable.units and any(cell.endswith("%") and is_number(cell) for cell in cells):
        return replace(variable, units="%")
    return variable


def _is_group_code(column: pd.Series) -> bool:
    """Return whether `column` labels groups with numbers: 0 and 1, or text such as 007."""
    values = column.dropna()
    if column.dtype.kind in "iuf":
        return set(values.unique()) == {0, 1}
    return bool(values.map(is_number).all())


def _validate_logarithm(variable: Variable, table: pd.DataFrame, text_table: TextTable) -> None:
    """Reject a value that has no logarithm, whose row `fit` would drop."""
    if not variable.log:
        return
    values = table[variable.column]
    is_invalid = values.notna() & ~(pd.to_numeric(values, errors="coerce") > 0)
    if is_invalid.any():
        index = is_invalid.idxmax()
        raise UserError(
            f"{text_table.format_location(index)}: {variable.column} is {values[index]}, which has "
            "no logarithm. Fix that cell, or take the log out of the formula."
        )
