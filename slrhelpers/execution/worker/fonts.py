"""Makes matplotlib read its font files through a small buffer.

FreeType seeks in a font file about a thousand times for one figure, and reads a few bytes each
time. With Python's default buffer, each of those reads copies 128 KB.
"""

import io
from functools import wraps
from typing import Any

lazy from matplotlib.ft2font import FT2Font

from slrhelpers.execution.worker.patching import replace_attribute

FONT_BUFFER_BYTES = 4096


def reduce_font_buffer() -> None:
    """Apply FONT_BUFFER_BYTES to each font that this process or a fork of it opens from now on."""
    initialize_font = FT2Font.__init__
    open_file = io.open

    def open_font_file(
        file: Any, mode: str = "r", buffering: int = FONT_BUFFER_BYTES, *args: Any, **kwargs: Any
    ) -> Any:
        return open_file(file, mode, buffering, *args, **kwargs)

    # FT2Font also accepts an open file, but then has no file name, which the PDF backend needs.
    @wraps(initialize_font)
    def initialize_with_small_buffer(*args: Any, **kwargs: Any) -> None:
        with replace_attribute(io, "open", open_font_file):
            initialize_font(*args, **kwargs)

    FT2Font.__init__ = initialize_with_small_buffer  # type: ignore[method-assign]
