"""Match expected values with the points and bars of a panel, in whatever order they were drawn."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from slrhelpers.checks.parse.panels import Layer, Panel

# Fractions of the data's range. The tolerance accepts a plot made from rounded coefficients.
POINT_TOLERANCE = 0.003
MAX_JITTER = 0.03
MIN_QUANTILE_CORRELATION = 0.995


def iterate_clouds(layers: list[Layer], point_count: int) -> Iterator[Layer]:
    """Yield, as one layer, each run of consecutive `layers` that has `point_count` points.

    A plot that is drawn group by group has its points in several layers.
    """
    offsets = list(accumulate((len(layer.x) for layer in layers), initial=0))
    index_by_offset = {offset: index for index, offset in enumerate(offsets)}
    for start, offset in enumerate(offsets):
        end = index_by_offset.get(offset + point_count)
        if end is not None:
            run = layers[start:end]
            yield Layer(
                np.concatenate([layer.x for layer in run]),
                np.concatenate([layer.y for layer in run]),
                np.concatenate([layer.colour for layer in run]),
            )


def find_clouds(layers: list[Layer], x: np.ndarray, y: np.ndarray) -> list[Layer]:
    """Return the clouds in `layers` that show the points (`x`, `y`), with any jitter removed."""
    matches = (
        cloud if _has_same_points(cloud, x, y) else _remove_jitter(cloud, x, y)
        for cloud in iterate_clouds(layers, len(x))
    )
    return [cloud for cloud in matches if cloud is not None]


def has_same_values(actual: np.ndarray, expected: np.ndarray) -> bool:
    """Return whether `actual` is a permutation of `expected`, within the tolerance."""
    tolerance = POINT_TOLERANCE * np.ptp(expected) + 1e-12 * np.abs(expected).max()
    # Comparing the maxima first saves the sorts for most candidates.
    if len(actual) != len(expected) or not abs(actual.max() - expected.max()) <= tolerance:
        return False
    return bool(np.abs(np.sort(actual) - np.sort(expected)).max() <= tolerance)


def _has_same_points(cloud: Layer, x: np.ndarray, y: np.ndarray) -> bool:
    """Return whether `cloud` matches (`x`, `y`) projected on each axis and on a diagonal."""
    if not (has_same_values(cloud.x, x) and has_same_values(cloud.y, y)):
        return False
    # The diagonal follows the trend. Perpendicular to a strong trend, the range is so small that
    # rounding would exceed the tolerance.
    trend_sign = 1 if (x - x.mean()) @ y >= 0 else -1
    weight = trend_sign * np.ptp(y) / (np.ptp(x) or 1)
    return has_same_values(cloud.y + weight * (cloud.x - x[0]), y + weight * (x - x[0]))


def _remove_jitter(cloud: Layer, x: np.ndarray, y: np.ndarray) -> Layer | None:
    """Return (`x`, `y`) with the colours of `cloud`, or None if `cloud` is not a jittered copy.

    Jitter is allowed only on an axis with repeated values, and each point must still pair with
    its row.
    """
    if not (0.5 < np.ptp(cloud.x) / np.ptp(x) < 2 and 0.5 < np.ptp(cloud.y) / np.ptp(y) < 2):
        return None
    distinct_x, distinct_y = np.unique(x), np.unique(y)
    x_tolerance, y_tolerance = POINT_TOLERANCE * np.ptp(x), POINT_TOLERANCE * np.ptp(y)
    if len(distinct_x) < len(x):
        x_tolerance = max(np.diff(distinct_x).min() / 2, MAX_JITTER * np.ptp(x))
    if len(distinct_y) <= len(y) / 2:
        y_tolerance = max(np.diff(distinct_y).min() / 2, y_tolerance)
    y_midpoints = (distinct_y[1:] + distinct_y[:-1]) / 2
    nearest_y = distinct_y[np.searchsorted(y_midpoints, cloud.y)]
    cloud_order, row_order = np.lexsort((cloud.x, nearest_y)), np.lexsort((x, y))
    x_error = np.abs(cloud.x[cloud_order] - x[row_order]).max()
    y_error = np.abs(cloud.y[cloud_order] - y[row_order]).max()
    if x_error > x_tolerance or y_error > y_tolerance:
        return None
    return Layer(x[row_order], y[row_order], cloud.colour[cloud_order])


def get_bar_tips(panel: Panel) -> list[Layer]:
    """Return a layer with the free end of each bar or stem that starts at zero, if any does."""
    starts_at_zero = (panel.bars[:, 1] == 0) | (panel.bars[:, 3] == 0)
    if not starts_at_zero.any():
        return []
    left, bottom, right, top, colour = panel.bars[starts_at_zero].T
    return [Layer((left + right) / 2, bottom + top, colour)]


def is_coloured_by(cloud: Layer, x: np.ndarray, y: np.ndarray, groups: list[np.ndarray]) -> bool:
    """Return whether each of `groups`, an array of indexes into `x` and `y`, has its own colour."""
    colours, counts = np.unique(cloud.colour, return_counts=True)
    if len(colours) > len(groups) + 1:  # Rows whose group is missing may have one more colour.
        return False

    def is_colour_of_group(colour: float, group: np.ndarray) -> bool:
        # The tolerance comes from the whole cloud, since a small group may have almost no range.
        return all(
            np.abs(np.sort(actual[cloud.colour == colour]) - np.sort(expected[group])).max()
            <= POINT_TOLERANCE * np.ptp(expected)
            for actual, expected in [(cloud.x, x), (cloud.y, y)]
        )

    return all(
        any(is_colour_of_group(colour, group) for colour in colours[counts == len(group)])
        for group in groups
    )


def is_qq_plot(cloud: Layer, values: np.ndarray) -> bool:
    """Return whether `cloud` plots `values`, in any units, against normal quantiles."""
    from scipy.special import ndtri

    if not has_same_values(_standardise(cloud.y), _standardise(values)):
        return False
    # Libraries use slightly different plotting positions, so test the order and the shape.
    quantiles = ndtri((np.arange(len(values)) + 0.5) / len(values))
    x = cloud.x[np.lexsort((cloud.x, cloud.y))]
    is_sorted = np.abs(x - np.sort(x)).max() <= POINT_TOLERANCE * np.ptp(x)
    return bool(is_sorted and np.corrcoef(x, quantiles)[0, 1] > MIN_QUANTILE_CORRELATION)


def _standardise(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


def is_histogram(bars: np.ndarray, values: np.ndarray) -> bool:
    """Return whether the heights or areas of `bars` are proportional to bin counts of `values`."""
    bars = bars[bars[:, 2] > bars[:, 0]]
    # Stacked bars share a left edge, and their heights add up.
    lefts, first_indexes, bin_indexes = np.unique(
        bars[:, 0], return_index=True, return_inverse=True
    )
    bar_widths = bars[first_indexes, 2] - lefts
    heights = np.bincount(bin_indexes, bars[:, 3] - bars[:, 1])
    if len(lefts) < 2 or not heights.sum() > 0:
        return False
    # Bars may be narrower than their bins, which are contiguous.
    centres = lefts + bar_widths / 2
    bin_widths = bar_widths * np.min(2 * np.diff(centres) / (bar_widths[1:] + bar_widths[:-1]))
    values = np.sort(values)
    tolerance = POINT_TOLERANCE * np.ptp(values)
    # A bar starts at its bin's left edge, or is centred on the bin or on one of its edges.
    for bin_starts in (lefts, centres - bin_widths / 2, centres, centres - bin_widths):
        if bin_starts[0] > values[0] + tolerance:
            continue
        # A value on an edge may fall in either bin, so each cumulative count has two bounds.
        bin_ends = bin_starts + bin_widths
        min_counts = np.searchsorted(values, bin_ends - tolerance) - 0.01
        max_counts = np.searchsorted(values, bin_ends + tolerance) + 0.01
        for sizes in (heights, heights * bar_widths):  # counts, or densities
            counts = np.cumsum(sizes) / sizes.sum() * len(values)
            if np.all((min_counts <= counts) & (counts <= max_counts)):
                return True
    return False
