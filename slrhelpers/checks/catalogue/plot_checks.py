"""Checks of a plot, from any library that draws with matplotlib."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from slrhelpers.checks import lessons
from slrhelpers.checks.comparators.plots.data_plots import compare_box_plot, compare_scatter_plot
from slrhelpers.checks.comparators.plots.normality_plots import compare_histogram, compare_qq_plot
from slrhelpers.checks.comparators.plots.residual_plots import FITTED, compare_residual_plot
from slrhelpers.checks.comparison import (
    WRONG,
    Comparison,
    Outcome,
    PreviousAnswerLookup,
    report_follow_through,
)
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.definition import Check, DataOptions, ModelSpec
from slrhelpers.checks.parse.panels import Panel, merge_panels, parse_panels
from slrhelpers.checks.reference import Fit
from slrhelpers.checks.runner import register_check
from slrhelpers.errors import validate_choice

PanelComparator = Callable[[Panel, RegressionData], Comparison]


@register_check(
    "scatter_plot", line="bool, default False: Whether the plot must show the least-squares line."
)
def scatter_plot(
    name: str,
    formula: str,
    data: str,
    *,
    line: bool = False,
    hue: str | None = None,
    **options: Unpack[DataOptions],
) -> Check:
    """Check a scatter plot's points and labels."""
    function = "sns.regplot" if line else "sns.scatterplot"
    check = _build_plot_check(
        name,
        ModelSpec.from_options(formula, data, options),
        partial(compare_scatter_plot, line=line, hue=hue),
        lesson=lessons.MODELS,
        advice=f"Call `{function}` with {{x}} across and {{y}} up the side, and assign the result",
        details={"line": "the least-squares line", "hue": hue},
        columns=[hue],
    )
    return replace(check, list_point_sets=_list_plotted_points)


def _list_plotted_points(panels: list[Panel], data: RegressionData) -> list[tuple[Any, Any]]:
    layers = merge_panels(panels).points
    if not layers:
        return []
    x = np.concatenate([layer.x for layer in layers])
    y = np.concatenate([layer.y for layer in layers])
    return [(x, y)]


@register_check(
    "residual_plot",
    against='str, optional: A column, or "fitted" for the fitted values. By default the predictor '
    "and the fitted values both pass.",
)
def residual_plot(
    name: str,
    formula: str,
    data: str,
    *,
    against: str | None = None,
    hue: str | None = None,
    **options: Unpack[DataOptions],
) -> Check:
    """Check a plot of the residuals, with a line at zero and labels."""
    column = None if against == FITTED else against
    details = {"y_name": "the residuals", "line": "a flat line at zero", "hue": hue}
    if against == FITTED:
        details["x_name"] = "the fitted values"
    elif column is not None:
        details["x_name"] = column
    return _build_plot_check(
        name,
        ModelSpec.from_options(formula, data, options),
        partial(compare_residual_plot, against=against, hue=hue),
        lesson=lessons.ASSUMPTIONS,
        advice="Draw a scatter plot with the model's `.resid` up the side, and assign it",
        details=details,
        columns=[column, hue],
    )


@register_check("residual_histogram")
def residual_histogram(name: str, formula: str, data: str, **options: Unpack[DataOptions]) -> Check:
    """Check a histogram of the residuals, with any bins."""
    return _build_plot_check(
        name,
        ModelSpec.from_options(formula, data, options),
        compare_histogram,
        lesson=lessons.ASSUMPTIONS,
        advice="Give the model's `.resid` to `sns.histplot`, and assign the result",
        details={"marks": "bars"},
    )


@register_check("qq_plot")
def qq_plot(name: str, formula: str, data: str, **options: Unpack[DataOptions]) -> Check:
    """Check a normal QQ plot of the residuals, raw or standardised, and its line."""
    return _build_plot_check(
        name,
        ModelSpec.from_options(formula, data, options),
        compare_qq_plot,
        lesson=lessons.ASSUMPTIONS,
        advice="Give the model's `.resid` to `sm.qqplot`, and assign the result",
        details={
            "x_name": "normal quantiles",
            "y_name": "the residuals",
            "line": "a line along the points",
        },
    )


@register_check("box_plot")
def box_plot(name: str, formula: str, data: str, **options: Unpack[DataOptions]) -> Check:
    """Check a box plot of the response for each level of the predictor."""
    return _build_plot_check(
        name,
        ModelSpec.from_options(formula, data, options),
        compare_box_plot,
        lesson=lessons.CATEGORICAL,
        advice="Call `sns.boxplot` with {x} across and {y} up the side, and assign the result",
        details={"marks": "boxes"},
    )


def _build_plot_check(
    name: str,
    model_spec: ModelSpec,
    compare_panel: PanelComparator,
    *,
    lesson: str,
    advice: str,
    details: dict[str, Any],
    columns: Sequence[str | None] = (),
) -> Check:
    """Return a check that applies `compare_panel` to the panels of the answer `name`.

    `details` fills the fields of the mistakes' texts. `columns` lists the columns that the plot
    needs besides those of the formula, and may include None.
    """
    extra_columns = [column for column in columns if column is not None]

    def build_request(data: RegressionData) -> dict[str, Any]:
        for column in extra_columns:
            validate_choice(column, data.table.columns, "column")
        return {"expected": "plot"}

    def compare(
        panels: list[Panel], data: RegressionData, find_previous: PreviousAnswerLookup
    ) -> Comparison:
        if not _has_columns(data, extra_columns):
            return WRONG
        comparison = _compare_panels(panels, data, compare_panel)
        if comparison.outcome is Outcome.CORRECT:
            return comparison
        follow_through = _find_follow_through(panels, data, compare_panel, find_previous)
        if follow_through is not None:
            return follow_through
        if not comparison.mistakes:
            return comparison
        defaults = {
            "x_name": data.predictor.label,
            "y_name": data.response.label,
            "marks": "points",
        }
        return replace(comparison, details={**defaults, **details, **comparison.details})

    def parse(reply: Any, data: RegressionData) -> list[Panel]:
        return parse_panels(reply)

    return Check(name, "plot", parse, compare, model_spec, build_request, lesson, advice)


def _has_columns(data: RegressionData, columns: list[str]) -> bool:
    """Return whether `columns` can be paired with the rows of the fit in `data`.

    That fails for a student's table that lacks a column, and for their model of other rows.
    """
    model = data.student_model
    if columns and isinstance(model, Fit) and model.n != len(data.used_rows):
        return False
    return set(columns) <= set(data.table.columns)


def _compare_panels(
    panels: list[Panel], data: RegressionData, compare_panel: PanelComparator
) -> Comparison:
    """Return the best comparison for one of `panels`, or for all of them as facets."""
    comparison = min((compare_panel(panel, data) for panel in panels), key=Comparison.get_sort_key)
    if len(panels) > 1 and comparison.is_unexplained:
        merged_comparison = compare_panel(merge_panels(panels), data)
        return min(comparison, merged_comparison, key=Comparison.get_sort_key)
    return comparison


def _find_follow_through(
    panels: list[Panel],
    data: RegressionData,
    compare_panel: PanelComparator,
    find_previous: PreviousAnswerLookup,
) -> Comparison | None:
    """Return follow-through if `panels` is correct for the student's own incorrect coefficients."""
    if data.levels:
        return None
    coefficients, names = {}, []
    for quantity in ("intercept", "slope"):
        previous = find_previous(quantity)
        if previous is not None and previous.comparison.is_incorrect:
            coefficients[quantity] = previous.answer.values[0]
            names.append(previous.name)
    if not coefficients:
        return None
    student_data = data.with_student_model(data.fit.replace(**coefficients))
    if _compare_panels(panels, student_data, compare_panel).outcome is Outcome.CORRECT:
        return report_follow_through(*names)
    return None
