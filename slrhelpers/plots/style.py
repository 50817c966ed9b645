"""The style that the plots share, applied to each Axes and never to global settings."""

import textwrap
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from slrhelpers.errors import UserError

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN = "#0072B2", "#E69F00", "#009E73"
PINK, SKY, RED = "#CC79A7", "#56B4E9", "#D55E00"
INK, GREY = "#262626", "#666666"
TEXT_BACKGROUND = {
    "boxstyle": "round,pad=0.2",
    "facecolor": "white",
    "edgecolor": "none",
    "alpha": 0.85,
}


class DisplayOnceFigure(Figure):
    """A Figure that a notebook displays once, even when it is also the cell's result."""

    def _repr_mimebundle_(self, **_: object) -> None:
        if "inline" in plt.get_backend():
            plt.close(self)


def create_figure(width: float, height: float, layout: str = "none") -> Figure:
    return plt.figure(figsize=(width, height), layout=layout, FigureClass=DisplayOnceFigure)


def prepare_axes(ax: Axes | None) -> Axes:
    """Return `ax`, or new Axes if it is None, in the shared style."""
    if ax is None:
        _, ax = plt.subplots(figsize=(6.4, 4.2), layout="constrained")
    if not isinstance(ax, Axes):
        raise UserError("ax must be one matplotlib Axes. From several, pick one: ax=axes[0].")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def format_label(text: object, width: int = 36, lines: int = 2) -> str:
    """Wrap `text` to `lines` lines of `width`, and escape $ so that it does not start maths."""
    text = str(text)
    max_length = width * lines
    if len(text) > max_length:  # Cut the middle: long names often differ only at the end.
        text = f"{text[: max_length * 3 // 5]}…{text[len(text) - max_length // 3 :]}"
    return textwrap.fill(text, width).replace("$", r"\$")


def get_point_style(point_count: int) -> dict[str, Any]:
    """Return scatter options that get smaller and fainter as `point_count` grows."""
    log_count = np.log10(max(point_count, 1))
    return {
        "s": np.interp(log_count, [1.3, 2.5, 3.5, 4.5], [44, 24, 9, 3]),
        "alpha": np.interp(log_count, [1.3, 2.5, 3.5, 4.5], [0.9, 0.65, 0.4, 0.22]),
        "linewidths": 0,
        "rasterized": point_count > 5_000,
        "zorder": 2,
    }


def draw_zero_line(ax: Axes) -> None:
    ax.axhline(0, color=INK, linewidth=1, linestyle=(0, (4, 3)), zorder=2.5)


def add_legend(ax: Axes, title: str | None = None, inside: bool = False) -> None:
    """Add a legend beside `ax`, where it hides no point, or in its emptiest corner if `inside`."""
    if not ax.get_legend_handles_labels()[0]:
        return
    position: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    if inside:
        position = {"loc": "best"}
    legend = ax.legend(
        title=title and format_label(title, 20),
        alignment="left",
        fontsize="small",
        title_fontsize="small",
        edgecolor="#DDDDDD" if inside else "none",
        framealpha=0.9,
        **position,
    )
    for handle in legend.legend_handles:
        if handle is not None and hasattr(handle, "set_sizes"):
            handle.set(sizes=[36], alpha=1)
