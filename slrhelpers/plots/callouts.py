"""Label a few points, with the labels positioned to overlap as little as possible."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from slrhelpers.plots.style import GREY, INK, TEXT_BACKGROUND, format_label

_DIAGONALS = [(dx, dy) for dy in (0.5, -0.5, 1, -1) for dx in (1, -1)]
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), *_DIAGONALS])
_DISTANCES = np.array([7, 16, 28, 44, 64, 90])  # from a point to its label, in typographic points
_RING_RADIUS = 4.5  # in typographic points


def annotate_points(ax: Axes, x: np.ndarray, y: np.ndarray, names: dict[int, str]) -> None:
    """Circle and label the points of `x` and `y` whose indexes are the keys of `names`."""
    indexes = [index for index in names if np.isfinite([x[index], y[index]]).all()]
    indexes.sort(key=lambda index: -abs(y[index]))  # The outermost point has the fewest options.
    ax.plot(x[indexes], y[indexes], "o", color=INK, fillstyle="none", markersize=7, mew=0.9)
    callouts = [
        ax.annotate(
            format_label(names[index], 34, lines=1),
            (x[index], y[index]),
            (0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize="small",
            color=INK,
            bbox=TEXT_BACKGROUND,
            in_layout=False,
            zorder=5,
        )
        for index in indexes
    ]
    ax.add_artist(_CalloutLayout(ax, callouts, np.column_stack([x, y])))


class _CalloutLayout(Artist):
    """Positions the labels at draw time, when their sizes are final, and draws their leaders."""

    zorder = 4

    def __init__(self, ax: Axes, callouts: list[Annotation], points: np.ndarray) -> None:
        super().__init__()
        self.ax, self.callouts = ax, callouts
        self.points = points[:: 1 + len(points) // 2_000]
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        pixels_per_point = self.ax.figure.dpi / 72
        to_pixels = self.ax.transData.transform
        anchors = [to_pixels(callout.xy) for callout in self.callouts]
        occupied_boxes = [
            (anchor, np.full(2, _RING_RADIUS * pixels_per_point)) for anchor in anchors
        ]
        drawn_pixels = np.vstack([to_pixels(self.points), *map(_sample_line, self.ax.lines)])
        for callout, anchor in zip(self.callouts, anchors, strict=True):
            half_size = np.add(callout.get_window_extent(renderer).size, 4 * pixels_per_point) / 2
            candidates = _list_candidates(anchor, half_size, pixels_per_point, self.ax.bbox)
            costs = _compute_costs(
                candidates, half_size, anchor, occupied_boxes, drawn_pixels, pixels_per_point
            )
            centre = candidates[costs.argmin()]
            callout.xyann = tuple((centre - anchor) / pixels_per_point)
            occupied_boxes.append((centre, half_size))
            leader = np.linspace(anchor, centre, 50)
            drawn_pixels = np.vstack([drawn_pixels, leader])
            is_visible = np.hypot(*(leader - anchor).T) > _RING_RADIUS * pixels_per_point
            is_visible &= (np.abs(leader - centre) > half_size).any(axis=1)
            Line2D(*leader[is_visible].T, color=GREY, linewidth=0.7).draw(renderer)


def _list_candidates(
    anchor: np.ndarray, half_size: np.ndarray, pixels_per_point: float, bounds: Bbox
) -> np.ndarray:
    """Return candidate centres for a label around `anchor`, each moved to lie within `bounds`."""
    centres = anchor + _DIRECTIONS * (half_size + _DISTANCES[:, None, None] * pixels_per_point)
    return np.clip(centres.reshape(-1, 2), bounds.min + half_size, bounds.max - half_size)


def _compute_costs(
    candidates: np.ndarray,
    half_size: np.ndarray,
    anchor: np.ndarray,
    occupied_boxes: list[tuple[np.ndarray, np.ndarray]],
    drawn_pixels: np.ndarray,
    pixels_per_point: float,
) -> np.ndarray:
    """Return the cost of each of `candidates`.

    Overlapping another label costs the most, then a leader that crosses one, and then covering
    drawn pixels or being far from `anchor`.
    """
    distances = (
        np.hypot(*np.maximum(np.abs(candidates - anchor) - half_size, 0).T) / pixels_per_point
    )
    costs = np.round(distances / 4) + 2 * _is_within(
        drawn_pixels[:, None], candidates, half_size
    ).sum(axis=0)
    leaders = np.linspace(anchor, candidates, 50)
    for centre, box_half_size in occupied_boxes:
        costs += 1e5 * _is_within(candidates, centre, half_size + box_half_size)
        if not _is_within(anchor, centre, box_half_size):
            costs += 100 * _is_within(leaders, centre, box_half_size).any(axis=0)
    return costs


def _is_within(points: np.ndarray, centres: np.ndarray, half_size: np.ndarray) -> np.ndarray:
    within_width = np.abs(points[..., 0] - centres[..., 0]) <= half_size[0]
    within_height = np.abs(points[..., 1] - centres[..., 1]) <= half_size[1]
    return within_width & within_height


def _sample_line(line: Line2D) -> np.ndarray:
    """Return pixels along `line`, dense enough that any label on the line covers some."""
    path = line.get_transform().transform_path(line.get_path())
    if line.get_linestyle() == "None" or len(path) < 2:
        return np.empty((0, 2))
    return np.asarray(path.interpolated(1 + 80 // len(path)).vertices)
