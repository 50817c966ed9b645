"""Find totals among the rows that a lab's checks fit.

A check fits every row of its file. With a total among them, it would expect a wrong line, and
would fail each student who rightly drops that row.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from slrhelpers.authoring.new.summary_rows import SummaryFinder
from slrhelpers.authoring.new.table_import import describe_row
from slrhelpers.checks.definition import DEFINITIONS, ModelSpec, build_check
from slrhelpers.checks.plan import Call
from slrhelpers.datasets.reading import read_text_table
from slrhelpers.errors import UserError


def validate_data_rows(plan: Sequence[Call], data_directory: Path) -> list[str]:
    """Return a message for each summary row that a check of `plan` would treat as data."""
    checks = (build_check(call) for call in plan if call.kind in DEFINITIONS)
    model_specs = dict.fromkeys(check.model_spec for check in checks if check.model_spec)
    messages: list[str] = []
    for model_spec in model_specs:
        if (data_directory / model_spec.data).is_file():
            with suppress(UserError):  # It is reported when the solution runs.
                messages += _find_fitted_summaries(model_spec, data_directory)
    return list(dict.fromkeys(messages))


def _find_fitted_summaries(model_spec: ModelSpec, data_directory: Path) -> Iterator[str]:
    table = read_text_table(data_directory / model_spec.data)
    if model_spec.has_student_formula:
        fitted_columns = table.to_frame()
    else:
        data = model_spec.load(data_directory)
        fitted_columns = data.used_rows[[data.y] if data.levels else data.columns]
    finder = SummaryFinder(table, list(fitted_columns.select_dtypes("number")))
    for index, statistic in finder.find_summaries().items():
        if index in fitted_columns.index:
            yield (
                f"{model_spec.data}, {describe_row(table, index)} holds the {statistic} of other "
                "rows, and a check would fit it as data. Delete it, or exclude it with `where=`."
            )
