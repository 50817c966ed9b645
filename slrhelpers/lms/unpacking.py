"""Writing an attempt's files into a directory, within size limits and under safe names."""

import re
import shutil
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile

from slrhelpers.course.course import LMS_METADATA_FILENAME
from slrhelpers.course.files import is_notebook
from slrhelpers.errors import UserError
from slrhelpers.gradebook.autograded import EXCHANGE_FILES, STAMP_FILENAME
from slrhelpers.lms.archive import (
    ZIP_ERRORS,
    DownloadFile,
    find_common_directory,
    is_notebook_or_zip,
    is_zip,
    iter_zip_files,
    open_zip,
)

MAX_DOWNLOAD_BYTES = 2_000_000_000
MAX_DOWNLOAD_FILES = 20_000
# Each attempt has its own limit, so that one student can't exhaust the download's.
MAX_ATTEMPT_BYTES = 200_000_000
MAX_ATTEMPT_FILES = 2_000
MAX_LISTED_FILES = 10 * MAX_DOWNLOAD_FILES  # includes files that an attempt's limit skips
MAX_ZIP_DEPTH = 2
MAX_PATH_DEPTH = 8
MAX_FILENAME_BYTES = 100
READ_CHUNK_BYTES = 1 << 20

WINDOWS_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass
class Quota:
    remaining_bytes: int
    remaining_files: int

    def try_reserve(self, files: Collection[DownloadFile]) -> bool:
        """Subtract all `files` and return True or, if they don't fit, subtract none."""
        total_bytes = sum(file.size for file in files)
        if total_bytes > self.remaining_bytes or len(files) > self.remaining_files:
            return False
        self.remaining_bytes -= total_bytes
        self.remaining_files -= len(files)
        return True


def make_download_quota() -> Quota:
    return Quota(MAX_DOWNLOAD_BYTES, MAX_DOWNLOAD_FILES)


def _make_size_error() -> UserError:
    return UserError(
        f"The download has more than {MAX_DOWNLOAD_BYTES / 1e9:g} GB unpacked or "
        f"{MAX_DOWNLOAD_FILES:,} files, so nothing was collected. Check that it is the right "
        "one, or download and collect it a section at a time."
    )


def list_files_within_limit(files: Iterable[DownloadFile]) -> list[DownloadFile]:
    """Return `files` as a list. Raises a UserError as soon as there are too many."""
    listed_files = list(islice(files, MAX_LISTED_FILES + 1))
    if len(listed_files) > MAX_LISTED_FILES:
        raise _make_size_error()
    return listed_files


def sanitize_filename(name: str) -> str:
    """Return `name` as one path component that Windows, macOS and Linux all accept."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).rstrip(". ") or "_"
    if len(name.encode()) > MAX_FILENAME_BYTES:
        start = name.encode()[: MAX_FILENAME_BYTES - 20].decode(errors="ignore")
        name = start + name[-len(".ipynb") :]
    return f"_{name}" if WINDOWS_DEVICE_NAME.fullmatch(name) else name


class AttemptUnpacker:
    """Writes one attempt's `files` into `directory`, and expands the student's zips.

    The constructor only selects files, so an oversized download fails before any is written.
    Unless `allow_exchange_files` is set, timestamp.txt is renamed, since a student could
    otherwise choose their submission time. Inside a student's zip it is always renamed.
    """

    def __init__(
        self,
        files: Mapping[str, DownloadFile],
        directory: Path,
        download_quota: Quota,
        allow_exchange_files: bool,
    ) -> None:
        self.directory = directory
        self.written_files: dict[str, Path] = {}
        self.skipped_files: list[tuple[str, str]] = []  # a file name and a reason
        self._download_quota = download_quota
        self._attempt_quota = Quota(MAX_ATTEMPT_BYTES, MAX_ATTEMPT_FILES)
        self._allow_exchange_files = allow_exchange_files
        self._selected_files = self._select_files(files)

    def unpack(self) -> None:
        self.directory.mkdir()
        self._write_files(self._selected_files, zip_depth=0)

    def _select_files(self, files: Mapping[str, DownloadFile]) -> dict[str, DownloadFile]:
        """Return the files within the attempt's quota: notebooks first, then by ascending size."""
        selected_files = {}
        excess_names = []
        for name in sorted(files, key=lambda name: (not is_notebook(name), files[name].size, name)):
            if self._attempt_quota.try_reserve([files[name]]):
                selected_files[name] = files[name]
            else:
                excess_names.append(files[name].name)
        if excess_names:
            label = excess_names[0]
            if len(excess_names) > 1:
                label += f" and {len(excess_names) - 1:,} more"
            limit = f"{MAX_ATTEMPT_BYTES / 1e6:g} MB and {MAX_ATTEMPT_FILES:,} files"
            self.skipped_files.append((label, f"one attempt may have only {limit}"))
        if not self._download_quota.try_reserve(selected_files.values()):
            raise _make_size_error()
        return selected_files

    def _write_files(self, files: Mapping[str, DownloadFile], zip_depth: int) -> None:
        reserved_names = {LMS_METADATA_FILENAME, STAMP_FILENAME}
        if zip_depth or not self._allow_exchange_files:
            reserved_names.update(EXCHANGE_FILES)
        # Zips come last, so that a file submitted beside a zip keeps its name.
        for name in sorted(files, key=lambda name: (is_zip(name), name)):
            path = self._write_file(name, files[name], reserved_names)
            if is_zip(name) and (error := self._expand_zip(path, zip_depth)):
                self.skipped_files.append((files[name].name, f"left packed, since {error}"))

    def _write_file(self, name: str, file: DownloadFile, reserved_names: Collection[str]) -> Path:
        parts = [sanitize_filename(part) for part in PurePosixPath(name).parts] or ["_"]
        *directory_names, filename = parts[-MAX_PATH_DEPTH:]
        parent = self.directory
        for directory_name in directory_names:
            parent = _find_unused_path(parent / directory_name, Path.is_file, reserved_names)
        parent.mkdir(parents=True, exist_ok=True)
        path = _find_unused_path(parent / filename, Path.exists, reserved_names)
        self.written_files[path.relative_to(self.directory).as_posix()] = path
        with path.open("wb") as destination, file.open() as source:
            shutil.copyfileobj(source, destination)
        return path

    def _expand_zip(self, path: Path, zip_depth: int) -> str | None:
        """Replace the zip at `path` with its contents, or return why that failed.

        A zip with no notebook or zip in it is a data file, and stays packed.
        """
        try:
            with open_zip(path) as archive:
                members = list(iter_zip_files(archive))
                if not any(is_notebook_or_zip(member.name) for member in members):
                    return None
                if zip_depth >= MAX_ZIP_DEPTH:
                    return f"it lies within {MAX_ZIP_DEPTH} other zips"
                self._attempt_quota.remaining_bytes += path.stat().st_size
                self._write_files(self._select_zip_members(members), zip_depth + 1)
        except ZIP_ERRORS:
            return "it is damaged or has a password"
        del self.written_files[path.relative_to(self.directory).as_posix()]
        path.unlink()
        return None

    def _select_zip_members(self, members: list[DownloadFile]) -> dict[str, DownloadFile]:
        """Return the members to write, after reading each to detect corruption."""
        safe_members = []
        for member in members:
            if member.rejection_reason:
                self.skipped_files.append((member.name, member.rejection_reason))
            else:
                safe_members.append(member)
        prefix = find_common_directory(safe_members)
        selected_members = self._select_files(
            {member.name.removeprefix(prefix): member for member in safe_members}
        )
        try:
            for member in selected_members.values():
                with member.open() as content:
                    while content.read(READ_CHUNK_BYTES):
                        pass
        except OSError as error:  # from a corrupt offset; a full disk must not pass for one
            raise BadZipFile(error) from error
        return selected_members


def _find_unused_path(
    preferred_path: Path, is_used: Callable[[Path], bool], reserved_names: Collection[str]
) -> Path:
    path = preferred_path
    copy_number = 1
    while is_used(path) or path.name.casefold() in reserved_names:
        copy_number += 1
        path = preferred_path.with_stem(f"{preferred_path.stem} ({copy_number})")
    return path
