"""Validate and parse a serialized plot, which comes from the student's process and is untrusted."""

from base64 import b64decode
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from slrhelpers.checks.parse.format_errors import make_format_error
from slrhelpers.checks.parse.replies import parse_floats, require_finite
from slrhelpers.checks.serialize.variables import MAX_TEXT_LENGTH

EXPECTED_FORM = "a plot"

# An increasing function of the coordinates on one axis.
AxisTransform = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Layer:
    """The points of one artist, or the vertices of one line."""

    x: np.ndarray
    y: np.ndarray
    colour: np.ndarray  # a colour code for each point


@dataclass(frozen=True)
class Axis:
    label: str
    ticks: dict[str, float]  # each tick's position by its text; empty for default numeric ticks
    is_log: bool
    limits: np.ndarray  # the lower and the upper limit, even if the axis is inverted


@dataclass(frozen=True)
class Panel:
    """The visible contents of one matplotlib Axes."""

    points: list[Layer]
    lines: list[Layer]
    bars: np.ndarray  # rows of left, bottom, right, top and colour code
    x: Axis
    y: Axis
    title: str

    def transform(self, transform_x: AxisTransform, transform_y: AxisTransform) -> "Panel":
        """Return a copy with the two functions applied to the points, lines and limits."""

        def transform_layer(layer: Layer) -> Layer:
            return Layer(transform_x(layer.x), transform_y(layer.y), layer.colour)

        return replace(
            self,
            points=[transform_layer(layer) for layer in self.points],
            lines=[transform_layer(layer) for layer in self.lines],
            x=replace(self.x, limits=transform_x(self.x.limits)),
            y=replace(self.y, limits=transform_y(self.y.limits)),
        )

    def transpose(self) -> "Panel":
        """Return a copy with x and y exchanged."""
        return replace(
            self,
            points=[Layer(layer.y, layer.x, layer.colour) for layer in self.points],
            lines=[Layer(layer.y, layer.x, layer.colour) for layer in self.lines],
            bars=self.bars[:, [1, 0, 3, 2, 4]],
            x=self.y,
            y=self.x,
        )


def merge_panels(panels: list[Panel]) -> Panel:
    """Return the facets in `panels` as one panel."""
    x_axis = _merge_axes([panel.x for panel in panels])
    # A facet with a single box has the box's level as its title.
    title_ticks = {panel.title: 0.0 for panel in panels}
    return Panel(
        points=[layer for panel in panels for layer in panel.points],
        lines=[layer for panel in panels for layer in panel.lines],
        bars=np.vstack([panel.bars for panel in panels]),
        x=replace(x_axis, ticks=title_ticks | x_axis.ticks),
        y=_merge_axes([panel.y for panel in panels]),
        title="",
    )


def _merge_axes(axes: list[Axis]) -> Axis:
    """Return the first labelled axis, with the ticks and the combined limits of all `axes`."""
    labelled_axis = next((axis for axis in axes if axis.label), axes[0])
    limits = np.array([axis.limits for axis in axes])
    return replace(
        labelled_axis,
        ticks={text: position for axis in axes for text, position in axis.ticks.items()},
        limits=np.array([limits.min(), limits.max()]),
    )


def parse_panels(reply: Any) -> list[Panel]:
    """Return the panels in `reply`, or raise InvalidAnswerError if it is not a valid plot."""
    match reply:
        case {"kind": "plot", "panels": [_, *_] as panels}:
            return [_parse_panel(panel) for panel in panels]
    raise make_format_error(reply, EXPECTED_FORM)


def _parse_panel(panel: Any) -> Panel:
    match panel:
        case {
            "limits": limits,
            "points": list(points),
            "lines": list(lines),
            "bars": bars,
            "x": x_axis,
            "y": y_axis,
            "title": str(title),
        }:
            x_limits, y_limits = _decode_rows(limits, column_count=2).T
            point_columns = [_decode_rows(layer, column_count=3).T for layer in points]
            line_columns = [_decode_rows(line, column_count=2).T for line in lines]
            return Panel(
                points=[Layer(x, y, colour) for x, y, colour in point_columns if len(x) > 0],
                lines=[Layer(x, y, np.zeros(len(x))) for x, y in line_columns if len(x) > 1],
                bars=_decode_rows(bars, column_count=5),
                x=_parse_axis(x_axis, x_limits),
                y=_parse_axis(y_axis, y_limits),
                title=title.strip(),
            )
    raise make_format_error(None, EXPECTED_FORM)


def _parse_axis(axis: Any, limits: np.ndarray) -> Axis:
    match axis:
        case {"label": str(label), "ticks": dict(ticks), "log": bool(is_log)} if len(limits) == 2:
            parse_floats(list(ticks.values()), EXPECTED_FORM)
            return Axis(label.strip()[:MAX_TEXT_LENGTH], ticks, is_log, np.sort(limits))
    raise make_format_error(None, EXPECTED_FORM)


def _decode_rows(encoded: Any, column_count: int) -> np.ndarray:
    try:
        return require_finite(np.frombuffer(b64decode(encoded), "<f8").reshape(-1, column_count))
    except (TypeError, ValueError):
        raise make_format_error(None, EXPECTED_FORM) from None
