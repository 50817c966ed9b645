"""Listing, hashing and atomically writing files."""

import hashlib
import os
import shutil
import time
import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

# Maps a relative POSIX path to the file that has its content, which may be anywhere.
FileMap = Mapping[str, Path]

# Files that operating systems, editors and interrupted writes leave behind.
IGNORED_PATTERNS = (
    "__MACOSX",
    "._*",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
    "__pycache__",
    ".ipynb_checkpoints",
    ".virtual_documents",
    ".git",
    ".venv",
    ".*.partial",
)


def is_ignored(relative_path: str) -> bool:
    """Return whether any component of `relative_path` matches IGNORED_PATTERNS."""
    components = relative_path.split("/")
    return any(fnmatch(name, pattern) for name in components for pattern in IGNORED_PATTERNS)


def is_notebook(filename: str) -> bool:
    return filename.lower().endswith(".ipynb")


def list_files(directory: Path, ignore: Sequence[str] = ()) -> dict[str, Path]:
    """Return the regular files below `directory`, sorted by relative path.

    Files and directories whose names match a pattern in `ignore` are skipped. So are symbolic
    links, because a link in a submission could point at the solutions.
    """

    def is_included(path: Path) -> bool:
        return not path.is_symlink() and not any(fnmatch(path.name, pattern) for pattern in ignore)

    files = {}
    for parent, subdirectories, filenames in os.walk(directory):
        subdirectories[:] = [name for name in subdirectories if is_included(Path(parent, name))]
        for filename in filenames:
            path = Path(parent, filename)
            if is_included(path) and path.is_file():
                files[path.relative_to(directory).as_posix()] = path
    return dict(sorted(files.items()))


def exclude_notebooks(files: FileMap) -> dict[str, Path]:
    return {name: path for name, path in files.items() if not is_notebook(name)}


def copy_files(files: FileMap, directory: Path) -> None:
    """Copy `files` into `directory`. Each file is replaced atomically."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, source_path in files.items():
        with replace_atomically(directory / name) as partial_path:
            shutil.copyfile(source_path, partial_path)


def hash_files(files: FileMap) -> str:
    """Return a SHA-256 digest of the names and contents of `files`, in their order."""
    digest = hashlib.sha256()
    for name, path in files.items():
        with path.open("rb") as file:
            digest.update(os.fsencode(name) + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write, and then rename it to `path`.

    If the block raises or the process is killed, the existing file at `path` is unchanged.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial_path = _get_partial_path(path)
    try:
        yield partial_path
        partial_path.replace(path)
    finally:
        partial_path.unlink(missing_ok=True)


@contextmanager
def replace_directory(directory: Path) -> Iterator[Path]:
    """Yield an empty staging directory to fill, and then put it in the place of `directory`.

    If the block raises, `directory` is unchanged. The swap takes two renames. If the process is
    killed between them, the next call first restores the previous directory.
    """
    directory = directory.resolve()  # replace the target of a symbolic link, and keep the link
    staging_directory = _get_partial_path(directory)
    previous_directory = directory.with_name(f".{directory.name}.previous.partial")
    if previous_directory.exists() and not directory.exists():
        previous_directory.rename(directory)
    shutil.rmtree(previous_directory, ignore_errors=True)
    shutil.rmtree(staging_directory, ignore_errors=True)
    staging_directory.mkdir(parents=True)
    try:
        yield staging_directory
        if directory.exists():
            directory.rename(previous_directory)
        staging_directory.rename(directory)
    finally:
        shutil.rmtree(staging_directory, ignore_errors=True)
    shutil.rmtree(previous_directory, ignore_errors=True)


def _get_partial_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.partial")


def write_atomically(path: Path, data: str | bytes) -> None:
    content = data.encode(errors="replace") if isinstance(data, str) else data
    with replace_atomically(path) as partial_path:
        partial_path.write_bytes(content)


def write_zip(
    path: Path, members: Mapping[str, bytes | Path], executable: Collection[str] = ()
) -> None:
    """Write `members` to a zip file at `path`. Those named in `executable` get mode 755."""
    with replace_atomically(path) as partial_path, zipfile.ZipFile(partial_path, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name, time.localtime()[:6])
            mode = 0o100755 if name in executable else 0o100644
            member.external_attr = mode << 16
            data = content.read_bytes() if isinstance(content, Path) else content
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=1)
