"""A question's scatter plot, in black and white: as SVG for pages, and as PNG for an LMS."""

import hashlib
import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from markupsafe import Markup
lazy from matplotlib.figure import Figure
lazy from matplotlib.ticker import MaxNLocator

from slrhelpers.quizzes.formatting import (
    format_number,
    format_scientific,
    get_exponent,
    render_inline_markdown,
)
from slrhelpers.reports.templates import render_template

SVG_TEMPLATE = Path(__file__).with_name("plot.svg.jinja")
WIDTH_PX, HEIGHT_PX = 400, 270
LEFT_PX, RIGHT_PX, TOP_PX, BOTTOM_PX = 66, 378, 10, 226  # the edges of the plotting area
MAX_TICK_LABEL_LENGTH = 6  # A longer label would touch the y axis's label.
CHARACTER_WIDTH_PX = 7

type Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    """An axis that ends at its first and last tick."""

    ticks: np.ndarray
    pixel_range: tuple[int, int]

    @classmethod
    def from_values(cls, values: np.ndarray, pixel_range: tuple[int, int]) -> Axis:
        margin = 0.03 * np.ptp(values)
        low = values.min() - margin
        if values.min() >= 0:
            low = max(low, 0)
        locator = MaxNLocator(nbins=7, steps=[1, 2, 5, 10])
        return cls(locator.tick_values(low, values.max() + margin), pixel_range)

    def to_pixels(self, values: np.ndarray) -> list[int]:
        pixels = np.interp(values, self.ticks[[0, -1]], self.pixel_range)
        return np.rint(pixels).astype(int).tolist()

    @cached_property
    def tick_labels(self) -> list[str]:
        """A label for each tick. On a horizontal axis, every other one is empty if they touch."""
        step = self.ticks[1] - self.ticks[0]
        ticks = self.ticks.round(1 - get_exponent(step))
        labels = [format_number(tick, digits=10) for tick in ticks]
        if _get_max_length(labels) > MAX_TICK_LABEL_LENGTH:
            scientific = [format_scientific(tick, digits=10) if tick else "0" for tick in ticks]
            labels = min(labels, scientific, key=_get_max_length)
        start_px, end_px = self.pixel_range
        is_horizontal = start_px < end_px
        step_px = abs(end_px - start_px) / (len(ticks) - 1)
        if is_horizontal and _get_max_length(labels) * CHARACTER_WIDTH_PX > step_px:
            return ["" if index % 2 else label for index, label in enumerate(labels)]
        return labels

    def label_ticks(self) -> list[tuple[int, str]]:
        return list(zip(self.to_pixels(self.ticks), self.tick_labels, strict=True))


def _get_max_length(labels: list[str]) -> int:
    return max(map(len, labels))


@dataclass(frozen=True, eq=False)
class Plot:
    """The texts are Markdown, as in the rest of a question."""

    x: np.ndarray
    y: np.ndarray
    x_label: str
    y_label: str
    description: str  # the alt text, which stands in for the plot and names no answer
    line: tuple[Point, Point] | None = None
    marked_points: tuple[tuple[Point, str], ...] = ()  # larger rings, each with a label
    is_connected: bool = False  # whether segments join the points in order

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.x.tobytes() + self.y.tobytes()).hexdigest()[:16]

    @cached_property
    def axes(self) -> tuple[Axis, Axis]:
        other_points = [*(self.line or ()), *(point for point, _ in self.marked_points)]
        x_values = np.append(self.x, [x for x, _ in other_points])
        y_values = np.append(self.y, [y for _, y in other_points])
        return (
            Axis.from_values(x_values, (LEFT_PX, RIGHT_PX)),
            Axis.from_values(y_values, (BOTTOM_PX, TOP_PX)),
        )

    @property
    def alt_text(self) -> str:
        return _to_plain_text(self.description)

    def _get_label_position(self, point: Point) -> tuple[bool, bool]:
        """Return whether the label of `point` extends to the right, and whether it is above.

        It extends towards the plot's centre, on the side that the line leaves free.
        """
        extends_right = point[0] < self.axes[0].ticks.mean()
        is_rising = self.line is not None and self.line[1][1] > self.line[0][1]
        return extends_right, extends_right != is_rising

    def render_svg(self) -> Markup:
        """Render from a template: matplotlib's SVG is too slow and large for hundreds of plots."""
        x_axis, y_axis = self.axes

        def to_pixels(points: object) -> list[tuple[int, int]]:
            x, y = np.reshape(points, (-1, 2)).T
            return list(zip(x_axis.to_pixels(x), y_axis.to_pixels(y), strict=True))

        svg = render_template(
            SVG_TEMPLATE,
            width=WIDTH_PX,
            height=HEIGHT_PX,
            left=LEFT_PX,
            right=RIGHT_PX,
            top=TOP_PX,
            bottom=BOTTOM_PX,
            alt_text=self.alt_text,
            x_label=_to_plain_text(self.x_label),
            y_label=_to_plain_text(self.y_label),
            x_ticks=x_axis.label_ticks(),
            y_ticks=y_axis.label_ticks(),
            points=to_pixels(np.column_stack([self.x, self.y])),
            is_connected=self.is_connected,
            line=to_pixels(self.line or []),
            marked_points=[
                (*to_pixels(point)[0], label, *self._get_label_position(point))
                for point, label in self.marked_points
            ],
        )
        return Markup(svg.replace("\n", ""))

    def render_png(self) -> bytes:
        x_axis, y_axis = self.axes
        figure = Figure(figsize=(5, 3.4))
        ax = figure.add_axes((0.17, 0.16, 0.79, 0.8))
        line_style = "-" if self.is_connected else "none"
        ax.plot(self.x, self.y, "o", color="black", ms=3, linestyle=line_style, linewidth=0.5)
        if self.line:
            ax.plot(*np.transpose(self.line), color="black", linewidth=1.2)
        for point, label in self.marked_points:
            ax.plot(*point, "o", color="black", fillstyle="none", ms=10)
            extends_right, is_above = self._get_label_position(point)
            ax.annotate(
                label,
                point,
                xytext=(0, 12 if is_above else -20),
                textcoords="offset points",
                ha="left" if extends_right else "right",
                bbox={"facecolor": "white", "pad": 2, "linewidth": 0.5},
            )
        ax.set_xlabel(_to_plain_text(self.x_label), parse_math=False)
        ax.set_ylabel(_to_plain_text(self.y_label), parse_math=False)
        ax.set(xticks=x_axis.ticks, xticklabels=x_axis.tick_labels, xlim=x_axis.ticks[[0, -1]])
        ax.set(yticks=y_axis.ticks, yticklabels=y_axis.tick_labels, ylim=y_axis.ticks[[0, -1]])
        ax.grid(color="0.88")
        png_file = io.BytesIO()
        figure.savefig(png_file, format="png", dpi=96)
        return png_file.getvalue()


def _to_plain_text(markdown: str) -> str:
    return render_inline_markdown(markdown).striptags()


def read_plot_style() -> Markup:
    """Return the CSS that a page needs to show `Plot.render_svg`."""
    return Markup(Path(__file__).with_name("plot.css").read_text("utf-8"))
