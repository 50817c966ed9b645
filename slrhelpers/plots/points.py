"""Map a column to the x axis, and draw points coloured by another column."""

import textwrap
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib import colormaps, dates
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.ticker import AutoLocator

from slrhelpers.errors import UserError
from slrhelpers.plots.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    SKY,
    format_label,
    get_point_style,
)
from slrhelpers.tables.columns import is_datetime, is_numeric

MAX_GROUPS, MAX_HUES = 60, 12
_COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY)
_MARKERS = "o^sDvP"  # Shapes duplicate the colours, for print and colour-blind readers.


@dataclass(frozen=True)
class XAxis:
    name: str
    positions: np.ndarray  # one for each row
    groups: pd.Index | None = None  # drawn at 0, 1, 2, ...
    is_datetime: bool = False

    def apply(self, ax: Axes) -> None:
        ax.set_xlabel(format_label(self.name, 48))
        if self.groups is not None:
            self._set_group_ticks(ax, self.groups)
        elif self.is_datetime:
            ax.xaxis_date()
            ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(ax.xaxis.get_major_locator()))
        else:
            locator = AutoLocator()
            locator.set_params(integer=not np.any(self.positions % 1 > 0), steps=[1, 2, 5, 10])
            ax.xaxis.set_major_locator(locator)
            # Years are shown in full. Timestamps need an offset, or their labels would overlap.
            ax.ticklabel_format(
                axis="x", useOffset=bool(np.nanmax(np.abs(self.positions), initial=0) > 1e6)
            )

    @staticmethod
    def _set_group_ticks(ax: Axes, groups: pd.Index) -> None:
        max_length = max(int(ax.bbox.width / ax.figure.dpi * 8.5 / len(groups)), 1)  # in characters
        wrapped_names = [
            textwrap.wrap(str(group), max_length, break_long_words=False) for group in groups
        ]
        if all(
            len(lines) <= 3 and all(len(line) <= max_length for line in lines)
            for lines in wrapped_names
        ):
            ax.set_xticks(
                range(len(groups)), [format_label(group, max_length, 3) for group in groups]
            )
        else:
            names = [format_label(group, 22, 1) for group in groups]
            size = "small" if len(groups) <= 25 else "xx-small"
            ax.set_xticks(
                range(len(groups)),
                names,
                rotation=45,
                ha="right",
                rotation_mode="anchor",
                size=size,
            )
        ax.set_xlim(-0.6, len(groups) - 0.4)


def make_x_axis(column: pd.Series, is_categorical: bool = False) -> XAxis:
    name = str(column.name)
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if is_numeric(column) and not is_categorical:
        return XAxis(name, column.to_numpy(dtype=float, na_value=np.nan))
    if is_datetime(column) and not is_categorical:
        return XAxis(name, dates.date2num(column.dt.tz_localize(None).to_numpy()), is_datetime=True)
    codes, groups = _factorize(column, MAX_GROUPS)
    # Add reproducible jitter, so that equal values don't overlap.
    # A small seed would repeat the draws of simulated data, and so draw a pattern that isn't there.
    jitter = np.random.default_rng(0x5EED_CAFE).uniform(-0.2, 0.2, len(codes))
    return XAxis(name, codes + jitter, groups)


def draw_points(
    ax: Axes, x: np.ndarray, y: np.ndarray, hue: pd.Series | None = None, connect: bool = False
) -> None:
    if hue is None:
        ax.scatter(x, y, color=BLUE, **get_point_style(len(x)))
    elif (is_numeric(hue) or is_datetime(hue)) and hue.nunique() > len(_COLOURS):
        _draw_with_colour_scale(ax, x, y, make_x_axis(hue))
    else:
        _draw_grouped(ax, x, y, hue, connect)
        return
    if connect:
        _connect_points(ax, x, y, BLUE if hue is None else GREY)


def _draw_with_colour_scale(ax: Axes, x: np.ndarray, y: np.ndarray, hue_axis: XAxis) -> None:
    colormap = colormaps["viridis"].with_extremes(bad=GREY)
    style = get_point_style(len(x))
    points = ax.scatter(x, y, c=hue_axis.positions, cmap=colormap, plotnonfinite=True, **style)
    bar = ax.figure.colorbar(
        ScalarMappable(points.norm, colormap), ax=ax, label=format_label(hue_axis.name)
    )
    if hue_axis.is_datetime:
        bar.locator = dates.AutoDateLocator()
        bar.formatter = dates.ConciseDateFormatter(bar.locator)


def _draw_grouped(ax: Axes, x: np.ndarray, y: np.ndarray, hue: pd.Series, connect: bool) -> None:
    codes, groups = _factorize(hue, MAX_HUES)
    for code, group in enumerate(groups):
        colour, marker = _COLOURS[code % len(_COLOURS)], _MARKERS[code % len(_MARKERS)]
        style = get_point_style(len(x))
        if marker in "^vP":  # These look smaller at the same size.
            style["s"] *= 1.35
        name = format_label(group, 20)
        if not name or name.startswith("_"):  # matplotlib would leave it out of the legend
            name = f" {name}"
        is_in_group = codes == code
        ax.scatter(x[is_in_group], y[is_in_group], color=colour, marker=marker, label=name, **style)
        if connect:
            _connect_points(ax, x[is_in_group], y[is_in_group], colour)


def _connect_points(ax: Axes, x: np.ndarray, y: np.ndarray, colour: str) -> None:
    order = np.argsort(x, kind="stable")
    width = 1 if len(x) <= 1_000 else 0.2
    ax.plot(x[order], y[order], color=colour, linewidth=width, alpha=0.55, zorder=1)


def _factorize(column: pd.Series, max_groups: int) -> tuple[np.ndarray, pd.Index]:
    """Return each row's group index, and the sorted groups. Missing values form the last group."""
    codes, groups = pd.factorize(column, sort=True)
    if len(groups) > max_groups:
        raise UserError(
            f"The column {column.name!r} has {len(groups):,} different values, and the plot has "
            f"room for {max_groups} groups. Choose another column, or convert this one with "
            "pd.to_numeric or pd.to_datetime if it holds numbers or dates."
        )
    if (codes < 0).any():
        return np.where(codes < 0, len(groups), codes), pd.Index([*groups, "(missing)"])
    return codes, groups
