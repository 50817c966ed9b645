"""Listing the files of a download: a zip, a directory or one notebook."""

import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO

from slrhelpers.course.files import is_ignored, is_notebook
from slrhelpers.errors import UserError

PATH_TRAVERSAL = re.compile(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)")
# zipfile raises RuntimeError for a password, and a subclass of it for an unknown compression.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError)


@dataclass(frozen=True, eq=False)
class DownloadFile:
    name: str  # the path within the download, with forward slashes
    size: int
    modified_time: str  # local, in ISO format
    open: Callable[[], IO[bytes]]
    is_link: bool = False

    @property
    def rejection_reason(self) -> str | None:
        if self.is_link:
            return "it is a link, not a file"
        if PATH_TRAVERSAL.search(self.name):
            return "its path leaves its directory"
        return None


def is_zip(filename: str) -> bool:
    return filename.lower().endswith(".zip")


def is_notebook_or_zip(filename: str) -> bool:
    return is_notebook(filename) or is_zip(filename)


@contextmanager
def open_download(path: Path) -> Iterator[Iterable[DownloadFile]]:
    """Yield the files at `path`, which can be opened until the context exits."""
    if not path.exists():
        raise UserError(f"There is no {path}. Give the zip or directory that you downloaded.")
    if path.is_dir():
        yield iter_directory_files(path, path)
    elif is_notebook(path.name):
        yield [_describe_disk_file(path.resolve(), path.name)]
    else:
        try:
            with open_zip(path) as archive:
                yield iter_zip_files(archive)
        except ZIP_ERRORS as error:
            raise UserError(
                f"{path.name} is not a zip that can be read ({error}). Download it again."
            ) from error


def iter_directory_files(directory: Path, root: Path) -> Iterator[DownloadFile]:
    """Yield the files below `directory`, named relative to `root`. Links are not followed."""
    try:
        children = sorted(directory.iterdir())
    except OSError as error:
        raise UserError(
            f"Can't read {directory}: {error.strerror}. Check its permissions."
        ) from error
    for path in children:
        if is_ignored(path.name):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from iter_directory_files(path, root)
        else:
            yield _describe_disk_file(path, path.relative_to(root).as_posix())


def _describe_disk_file(path: Path, name: str) -> DownloadFile:
    status = path.lstat()
    return DownloadFile(
        name=_compose_accents(os.fsencode(name).decode(errors="replace")),
        size=status.st_size,
        modified_time=datetime.fromtimestamp(int(status.st_mtime)).isoformat(),
        open=lambda: path.open("rb"),
        is_link=not stat.S_ISREG(status.st_mode),
    )


def _compose_accents(name: str) -> str:
    """macOS stores é as two code points."""
    return unicodedata.normalize("NFC", name)


def open_zip(path: Path) -> zipfile.ZipFile:
    try:
        # macOS writes UTF-8 names without setting the zip format's UTF-8 flag.
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(path)


def iter_zip_files(archive: zipfile.ZipFile) -> Iterator[DownloadFile]:
    for member in archive.infolist():
        name = _compose_accents(member.filename).replace("\\", "/").removeprefix("./")
        if name and not name.endswith("/") and not is_ignored(name):
            yield DownloadFile(
                name=name,
                size=member.file_size,
                modified_time="{:04}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*member.date_time),
                open=partial(archive.open, member),
                is_link=stat.S_ISLNK(member.external_attr >> 16),
            )


def find_common_directory(files: Iterable[DownloadFile]) -> str:
    """Return the deepest directory that holds all `files`, with a trailing slash, or ""."""
    common_directory = ""
    for names in zip(*(file.name.split("/")[:-1] for file in files), strict=False):
        if len(set(names)) > 1:
            break
        common_directory += f"{names[0]}/"
    return common_directory
