"""Serialize a student's plot, from any library that draws with matplotlib.

Nothing is rendered, and no library is imported that the student has not imported.
"""

import sys
from collections import deque
from copy import deepcopy
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from slrhelpers.checks.serialize.artists import serialize_artists

MAX_PANELS = 12
MAX_TICKS = 1_000
MAX_RECENT_FIGURES = 32
FIGURE_HOOK = f"{__name__}:record_figure"

# A notebook closes its figures after each cell, so pyplot cannot list them later.
_recent_figures: deque[Any] = deque(maxlen=MAX_RECENT_FIGURES)


def install_figure_hook() -> None:
    """Make pyplot pass each new figure to `record_figure`, if matplotlib is imported.

    Call this before each cell, because `plt.style.use("default")` removes the hook.
    """
    matplotlib = sys.modules.get("matplotlib")
    if matplotlib is not None and FIGURE_HOOK not in matplotlib.rcParams["figure.hooks"]:
        matplotlib.rcParams["figure.hooks"] = [*matplotlib.rcParams["figure.hooks"], FIGURE_HOOK]


def record_figure(figure: Any) -> None:
    """Keep `figure`, so that it can be found from the result of `scipy.stats.probplot`."""
    _recent_figures.appendleft(figure)


def serialize_plot(value: Any) -> dict[str, Any] | None:
    """Return the axes and the artists of each panel of `value`, or None if it is not a plot."""
    if "matplotlib" not in sys.modules:
        return None
    axes = find_axes(value) or _find_probplot_axes(value)
    panels = [_serialize_panel(ax) for ax in axes[:MAX_PANELS] if ax.get_visible()]
    return {"kind": "plot", "panels": panels} if panels else None


def find_axes(value: Any) -> list[Any]:
    """Return each Axes that `value` is, contains or is drawn on."""
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, SubFigure

    if isinstance(value, dict | pd.Series):  # from plt.boxplot, or pandas' plots by group
        value = [item for _, item in islice(value.items(), MAX_PANELS)]
    if isinstance(value, list | tuple | np.ndarray):  # from plt.plot, plt.hist or plt.subplots
        items = islice(value.flat if isinstance(value, np.ndarray) else value, MAX_PANELS)
        return list(dict.fromkeys(ax for item in items for ax in find_axes(item)))
    value = _build_figure(value)
    for parent in (getattr(value, "axes", None), getattr(value, "figure", None)):
        if isinstance(parent, Axes):  # `value` is an Axes, or an artist on one
            return [parent]
        if isinstance(parent, Figure | SubFigure):  # `value` is a Figure, or a seaborn grid
            return parent.get_axes()
    return []


def _find_probplot_axes(value: Any) -> list[Any]:
    """Return the Axes on which `scipy.stats.probplot` last drew the points that `value` holds.

    `probplot` returns its coordinates and no artist. The result is empty if it drew nothing.
    """
    match value:
        case ((np.ndarray() as x, np.ndarray() as y), _) | (np.ndarray() as x, np.ndarray() as y):
            for figure in _recent_figures:
                for ax in figure.get_axes():
                    if any(np.array_equal(line.get_xydata().T, [x, y]) for line in ax.lines):
                        return [ax]
    return []


def _build_figure(value: Any) -> Any:
    """Return the Figure for a seaborn.objects or plotnine specification, or else `value`."""
    library = type(value).__module__.partition(".")[0]
    match library, type(value).__name__:
        case "seaborn", "Plot":
            return value.plot()._figure
        case "seaborn", "Plotter":
            return value._figure
        case "plotnine", "ggplot":
            return deepcopy(value).draw()  # Drawing mutates the specification.
    return value


def _serialize_panel(ax: Any) -> dict[str, Any]:
    # plotnine labels the figure and not the Axes, and transforms the data before it draws.
    ggplot = getattr(ax.figure.get_layout_engine(), "plot", None)
    panel: dict[str, Any] = {"title": ax.get_title()}
    inverses = []
    for name, axis in [("x", ax.xaxis), ("y", ax.yaxis)]:
        if ggplot:
            label = _get_visible_text(getattr(ggplot.theme.targets, f"axis_title_{name}"))
            transform = _get_ggplot_transform(ggplot, name)
        else:
            label = _find_axis_label(ax, name)
            transform = None
        inverses.append(transform.inverse if transform else np.asarray)
        is_log = hasattr(transform, "base") or _is_logarithmic(axis)
        panel[name] = {"label": label, "ticks": _get_custom_ticks(axis), "log": is_log}
    return panel | serialize_artists(ax, inverses)


def _find_axis_label(ax: Any, name: str) -> str:
    """Return the label of the axis `name` ("x" or "y"), of one that shares it, or of the figure."""
    for sibling in [ax, *getattr(ax, f"get_shared_{name}_axes")().get_siblings(ax)]:
        axis = getattr(sibling, f"{name}axis")
        label = _get_visible_text(axis.label)
        if label and axis.get_visible() and sibling.axison:
            return label
    return getattr(ax.figure, f"get_sup{name}label")()


def _get_ggplot_transform(ggplot: Any, name: str) -> Any:
    """Return the numeric transformation that plotnine applied to the axis `name`, or None."""
    scale = getattr(ggplot.layout.panel_params[0], name).scale
    coordinate_transform = getattr(ggplot.coordinates, f"trans_{name}", None)
    transform = coordinate_transform or getattr(scale, "_trans", None)
    return transform if getattr(transform, "domain_is_numerical", False) else None


def _get_visible_text(text: Any) -> str:
    return text.get_text() if text and text.get_visible() else ""


def _is_logarithmic(axis: Any) -> bool:
    """Return whether `axis` spaces equal ratios equally. seaborn.objects has its own log scale."""
    positions = np.ravel(axis.get_transform().transform(np.array([1.0, 10, 100])))
    first_step, second_step = np.diff(positions)
    return bool(first_step > 0 and np.isclose(first_step, second_step))


def _get_custom_ticks(axis: Any) -> dict[str, float]:
    """Return the position of each tick by its text, unless `axis` has a default formatter."""
    from matplotlib.ticker import LogFormatter, ScalarFormatter

    formatter = axis.get_major_formatter()
    if isinstance(formatter, ScalarFormatter | LogFormatter):
        return {}
    positions = axis.get_majorticklocs()[:MAX_TICKS]
    texts = formatter.format_ticks(positions)
    return {str(text): float(position) for text, position in zip(texts, positions, strict=True)}
