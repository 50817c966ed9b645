"""Serialize the visible artists of a matplotlib Axes as points, lines and bars, in data units.

matplotlib is imported inside the functions, so that a lab without plots never loads it.
"""

from base64 import b64encode
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

# A LineCollection may have a segment for each row. Only this many are serialized as lines.
MAX_SEGMENTS = 200
MIN_ALPHA = 0.005
MIN_MARKER_SIZE = 0.05  # in points
SECONDS_PER_DAY = 86_400
NO_MARKER = ("None", "none", "", " ", None)


def serialize_artists(ax: Any, inverses: list[Callable[[Any], Any]]) -> dict[str, Any]:
    """Return the limits, points, lines and bars of `ax`, each as an encoded array.

    `inverses` holds, for x and for y, the inverse of any transformation that the plotting library
    applied before drawing.
    """

    def encode_rows(rows: Any, corner_count: int = 1) -> str:
        """Encode `rows`, which start with `corner_count` pairs of x and y, as base64 floats.

        A JSON list of numbers would take many times as long to write and to parse.
        """
        array = np.array(rows, dtype="<f8")
        for column, inverse in enumerate(inverses * corner_count):
            array[:, column] = inverse(array[:, column])
        array = array[np.isfinite(array).all(axis=1)]
        for column, axis in enumerate([ax.xaxis, ax.yaxis] * corner_count):
            array[:, column] = _convert_date_axis(axis, array[:, column])
        return b64encode(array.tobytes()).decode()

    # Reading the limits applies pending autoscaling, which the ends of an `axline` depend on.
    limits = np.column_stack([ax.get_xlim(), ax.get_ylim()])
    collections = _list_visible_collections(ax)
    lines = _list_visible_lines(ax)
    bars = np.vstack([np.empty((0, 5)), *_iterate_bars(ax, collections, lines)])
    return {
        "limits": encode_rows(limits),
        "points": [encode_rows(points) for points in _iterate_points(ax, collections)],
        "lines": [encode_rows(line) for line in _iterate_lines(ax, collections, lines)],
        "bars": encode_rows(bars, corner_count=2),
    }


def convert_to_years(dates: np.ndarray) -> np.ndarray:
    """Return `dates`, a datetime64 array, as years with a fractional part."""
    years = dates.astype("M8[Y]")
    start = years.astype("M8[s]")
    end = (years + np.timedelta64(1, "Y")).astype("M8[s]")
    return 1970 + years.astype(float) + (dates - start) / (end - start)


def _convert_date_axis(axis: Any, coordinates: np.ndarray) -> np.ndarray:
    """Convert `coordinates` from matplotlib's day counts to years, if `axis` shows dates."""
    from matplotlib.dates import DateLocator, get_epoch

    if not isinstance(axis.get_major_locator(), DateLocator):
        return coordinates
    elapsed = (coordinates * SECONDS_PER_DAY).astype("m8[s]")
    return convert_to_years(np.datetime64(get_epoch()) + elapsed)


def _is_visible(artist: Any, *colours: Any) -> bool:
    """Return whether `artist` is shown, with one of `colours` distinct from its background."""
    from matplotlib.colors import to_rgba, to_rgba_array

    alpha = artist.get_alpha()
    if not artist.get_visible() or (alpha is not None and np.max(alpha) < MIN_ALPHA):
        return False
    rgba = np.vstack([to_rgba_array(colour) for colour in colours])
    rgba = rgba[rgba[:, 3] >= MIN_ALPHA]
    background = to_rgba(artist.axes.get_facecolor())
    if np.any(rgba[:, :3] != background[:3]):
        return True
    # A white median line, for example, shows against its box.
    return len(rgba) > 0 and (background[3] == 0 or _has_filled_areas(artist.axes))


def _has_filled_areas(ax: Any) -> bool:
    from matplotlib.collections import LineCollection, PathCollection

    return bool(ax.patches or ax.images) or any(
        not isinstance(collection, LineCollection | PathCollection) for collection in ax.collections
    )


def _list_visible_collections(ax: Any) -> list[Any]:
    for collection in ax.collections:
        collection.update_scalarmappable()  # A colormap is otherwise applied only on rendering.
    return [
        collection
        for collection in ax.collections
        if _is_visible(collection, collection.get_facecolor(), collection.get_edgecolor())
    ]


def _list_visible_lines(ax: Any) -> list[Any]:
    return [
        line
        for line in ax.lines
        if line.get_linestyle() != "None"
        and line.get_linewidth() > 0
        and _is_visible(line, line.get_color())
    ]


def _iterate_points(ax: Any, collections: list[Any]) -> Iterator[np.ndarray]:
    """Yield an array for each layer of markers, with rows of x, y and colour code."""
    from matplotlib.collections import PathCollection

    for collection in collections:
        if isinstance(collection, PathCollection) and _has_size(collection):
            offsets = np.ma.asarray(collection.get_offsets(), dtype=float).filled(np.nan)
            yield _append_colours(offsets, collection.get_facecolor(), collection.get_edgecolor())
    for line in ax.lines:
        face, edge = line.get_markerfacecolor(), line.get_markeredgecolor()
        has_markers = (
            line.get_marker() not in NO_MARKER and line.get_markersize() >= MIN_MARKER_SIZE
        )
        if has_markers and _is_visible(line, face, edge):
            yield _append_colours(_get_vertices(line, ax), face, edge)


def _has_size(collection: Any) -> bool:
    return bool(np.any(np.sqrt(collection.get_sizes()) >= MIN_MARKER_SIZE))


def _append_colours(rows: Any, face_colours: Any, edge_colours: Any) -> np.ndarray:
    """Append a colour code to each row. A hollow or white marker gets its negated edge code."""
    codes = _encode_colours(face_colours, len(rows))
    if not codes.all():
        codes = np.where(codes > 0, codes, -_encode_colours(edge_colours, len(rows)))
    return np.column_stack([rows, codes])


def _encode_colours(colours: Any, count: int) -> np.ndarray:
    """Return `count` integer codes, cycling through `colours`. White and transparent are 0."""
    from matplotlib.colors import to_rgba_array

    rgba = to_rgba_array(colours)
    codes = np.round((1 - rgba[:, :3]) * 255) @ [256**2, 256, 1]
    return np.resize(np.where(rgba[:, 3] > 0, codes, 0), count)


def _iterate_lines(ax: Any, collections: list[Any], lines: list[Any]) -> Iterator[np.ndarray]:
    """Yield the vertices of each line."""
    from matplotlib.collections import LineCollection

    for collection in collections:
        if isinstance(collection, LineCollection):
            for path in collection.get_paths()[:MAX_SEGMENTS]:
                yield path.vertices
    for line in lines:
        yield _get_vertices(line, ax)


def _get_vertices(line: Any, ax: Any) -> np.ndarray:
    """Return the vertices of `line` in data coordinates, which `axhline` and `axline` don't use."""
    vertices, transform = line.get_xydata(), line.get_transform()
    if transform is ax.transData:
        return vertices
    return (transform - ax.transData).transform(vertices)


def _iterate_bars(ax: Any, collections: list[Any], lines: list[Any]) -> Iterator[np.ndarray]:
    """Yield arrays with rows of left, bottom, right, top and colour code. A stem has no width."""
    from matplotlib.collections import LineCollection, PathCollection
    from matplotlib.patches import Rectangle

    for line in lines:
        if "steps" in line.get_drawstyle():
            bars = _convert_outline_to_bars(line.get_path().vertices)
            yield _append_colours(bars, line.get_color(), "none")
            continue
        vertices = _get_vertices(line, ax)
        if 0 in vertices[:, 1]:
            yield _select_stems([vertices], line.get_color())
    for patch in ax.patches:
        face, edge = patch.get_facecolor(), patch.get_edgecolor()
        # A shaded band, such as `axvspan` draws, has another transform.
        if patch.get_data_transform() is not ax.transData or not _is_visible(patch, face, edge):
            continue
        if isinstance(patch, Rectangle):
            bars = np.sort(patch.get_bbox().get_points(), axis=0).reshape(1, 4)
        else:
            bars = _convert_outline_to_bars(patch.get_path().vertices)
        yield _append_colours(bars, face, edge)
    for collection in collections:
        outlines = [path.vertices for path in collection.get_paths()]
        if isinstance(collection, LineCollection):
            yield _select_stems(outlines, collection.get_edgecolor())
        elif outlines and not isinstance(collection, PathCollection):
            bars = np.vstack([_convert_outline_to_bars(outline) for outline in outlines])
            yield _append_colours(bars, collection.get_facecolor(), collection.get_edgecolor())


def _select_stems(lines: list[Any], colours: Any) -> np.ndarray:
    """Return, as bars, those of `lines` that are vertical segments with one end at zero."""
    segments = np.reshape([line for line in lines if len(line) == 2], (-1, 2, 2))
    bars = _append_colours(np.sort(segments, axis=1).reshape(-1, 4), colours, "none")
    left, bottom, right, top, _ = bars.T
    return bars[(left == right) & ((bottom == 0) | (top == 0))]


def _convert_outline_to_bars(outline: np.ndarray) -> np.ndarray:
    """Return the rectangle that `outline` traces, or the bars under its steps. A curve has none."""
    starts, ends = outline[:-1], outline[1:]
    is_axis_aligned = (starts == ends).any(axis=1)
    if 4 <= len(outline) <= 6 and is_axis_aligned[:3].all():
        corners = outline[:4]
        return np.array([[*corners.min(axis=0), *corners.max(axis=0)]])
    if np.count_nonzero(~is_axis_aligned) > 1:  # One diagonal edge may close the outline.
        return np.empty((0, 4))
    is_top = (starts[:, 1] == ends[:, 1]) & (starts[:, 1] > 0) & (starts[:, 0] != ends[:, 0])
    left, right = np.sort([starts[is_top, 0], ends[is_top, 0]], axis=0)
    bars = np.column_stack([left, np.zeros_like(left), right, starts[is_top, 1]])
    return np.unique(bars, axis=0)
