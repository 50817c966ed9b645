"""Formats displayed objects, rendering only what the grader has asked for."""

import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any

from IPython.core.formatters import DisplayFormatter
from IPython.core.pylabtools import print_figure
from IPython.display import display

from slrhelpers.execution.protocol import DEFERRED_FIGURE_KEY, RunCell
from slrhelpers.execution.worker.patching import replace_attribute

DEFAULT_PRINT_OPTIONS = {"fmt": "png", "base64": True, "bbox_inches": "tight"}
MAX_HTML_ONLY_CHARACTERS = 20_000  # a feedback page may show a longer table as plain text
PNG_OPTIONS = {"compress_level": 2}  # the same pixels as the default of 6, in less time


class DeferredFormatter(DisplayFormatter):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._deferred_figures: dict[int, list[object]] = defaultdict(list)
        self._request = RunCell("")  # its default options format everything

    def use_options(self, request: RunCell) -> AbstractContextManager[None]:
        """Apply the options of `request`. With a `figure_key`, each figure gives a placeholder."""
        return replace_attribute(self, "_request", request)

    def display_deferred_figures(self, figure_key: int) -> None:
        display(*self._deferred_figures.pop(figure_key, []))

    def format(self, obj: object, *args: Any, **kwargs: Any) -> Any:
        request = self._request
        if request.skips_formatting:
            return {}, {}
        if request.skips_table_text and type(obj) is sys.modules["pandas"].DataFrame:
            data, metadata = super().format(obj, include=["text/html"])
            if 0 < len(data.get("text/html", "")) <= MAX_HTML_ONLY_CHARACTERS:
                return data, metadata
        figure_module = sys.modules.get("matplotlib.figure")
        if figure_module and isinstance(obj, figure_module.Figure):
            if request.figure_key is not None:
                self._deferred_figures[request.figure_key].append(obj)
                return {"text/plain": repr(obj)}, {DEFERRED_FIGURE_KEY: True}
            with suppress(Exception):  # the default formatter below reports the error
                png = self._render_in_one_pass(obj)
                if png:
                    return {"text/plain": repr(obj), "image/png": png}, {}
        return super().format(obj, *args, **kwargs)

    def _render_in_one_pass(self, figure: Any) -> str | None:
        """Return IPython's PNG of a simple `figure`, without a first pass to find its bounds.

        Returns None for a figure or a configuration that this shortcut does not support.
        """
        print_png = self.formatters["image/png"].lookup(figure)
        is_default = print_png.func is print_figure and print_png.keywords == DEFAULT_PRINT_OPTIONS
        is_rectilinear = all(axes.name == "rectilinear" for axes in figure.axes)
        if not (is_default and is_rectilinear) or figure.get_layout_engine():
            return None
        padding = sys.modules["matplotlib"].rcParams["savefig.pad_inches"]
        text_class = sys.modules["matplotlib.text"].Text
        axis_class = sys.modules["matplotlib.axis"].Axis
        with ExitStack() as patches:
            get_layout = _cache_text_layout(text_class._get_layout)
            patches.enter_context(replace_attribute(text_class, "_get_layout", get_layout))
            update_ticks = _cache_ticks(axis_class._update_ticks)
            patches.enter_context(replace_attribute(axis_class, "_update_ticks", update_ticks))
            bounds = figure.get_tightbbox().padded(padding)
            for axes in figure.axes:  # get_tightbbox has already positioned their titles
                patches.enter_context(replace_attribute(axes, "_autotitlepos", False))
            return print_png(figure, bbox_inches=bounds, pil_kwargs=PNG_OPTIONS)


def _cache_ticks(update_ticks: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Wrap Axis._update_ticks, which matplotlib calls several times per axis for one image."""
    latest_by_axis: dict[Any, tuple[tuple, Any]] = {}

    def update_changed_ticks(axis: Any) -> Any:
        # A fixed aspect ratio can change the limits and the size while the figure is rendered.
        key = (*axis.get_view_interval(), *axis.axes.bbox.size.round(6))
        if axis not in latest_by_axis or latest_by_axis[axis][0] != key:
            latest_by_axis[axis] = (key, update_ticks(axis))
        return latest_by_axis[axis][1]

    return update_changed_ticks


def _cache_text_layout(get_layout: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Wrap Text._get_layout, which matplotlib calls four times per label for one image."""
    layouts: dict[tuple, Any] = {}

    def get_cached_layout(text: Any, renderer: Any) -> Any:
        key = (
            text,
            text.get_text(),
            hash(text.get_fontproperties()),
            text.get_rotation(),
            text.get_ha(),
            text.get_va(),
            renderer.dpi,
        )
        if text.get_wrap() or key not in layouts:  # wrapping also depends on the position
            layouts[key] = get_layout(text, renderer)
        return layouts[key]

    return get_cached_layout
