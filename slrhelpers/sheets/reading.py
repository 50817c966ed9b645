"""Read the staff's spreadsheets, whose text may be in any encoding."""

import os
from collections.abc import Iterator

lazy import chardet

from slrhelpers.datasets.reading.files import iter_tabs
from slrhelpers.datasets.reading.sheet import Sheet


def read_sheet(path: str | os.PathLike[str]) -> Sheet:
    """Read a delimited text file, or the first non-empty tab of an .xlsx, .xls or .ods file."""
    return next(read_tabs(path))


def read_tabs(path: str | os.PathLike[str], allow_whitespace: bool = False) -> Iterator[Sheet]:
    """Yield each visible, non-empty tab of the file at `path`. A text file is one tab.

    With `allow_whitespace`, the columns of a text file may be separated by spaces.
    """
    return iter_tabs(path, detect_encoding, allow_whitespace)


def detect_encoding(data: bytes) -> str | None:
    """Return the name of the codec for `data`, or None if it is not text."""
    # By default only the first 200 kB are examined, and the first accent may come later.
    return chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        compat_names=False,
    )["encoding"]
