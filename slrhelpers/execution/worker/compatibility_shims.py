"""Lets code that was written on Colab, or on the student's own computer, run in a worker."""

import builtins
import io
import os
import re
import sys
import urllib.request
from collections.abc import Callable, Sequence
from functools import wraps
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

import matplotlib
import pandas.io.common
from IPython.core import interactiveshell
from IPython.display import publish_display_data
from numpy.lib import _datasource

from slrhelpers.execution.protocol import SUBSTITUTED_FILE_KEY

SHARED_TEMP_DIRECTORY = Path("/tmp")
# The part of a path that shows which computer it belongs to, as /content, /Users or /home/ann.
PATH_ROOT_PATTERN = re.compile(r"(/home)?/[^/]+")
# The functions of `os` that must also find redirected files, and how many paths each one takes.
PATH_COUNT_BY_FUNCTION = {
    "listdir": 1,
    "lstat": 1,
    "open": 1,
    "remove": 1,
    "rename": 2,
    "replace": 2,
    "rmdir": 1,
    "scandir": 1,
    "stat": 1,
    "unlink": 1,
}


def install_shims(data_file_names: Sequence[str], redirect_directory: Path) -> PathShims:
    """Install every shim. The parameters are those of `PathShims`."""
    path_shims = PathShims(data_file_names, redirect_directory)
    builtins.open = io.open = path_shims.wrap_open(io.open)
    interactiveshell.io_open = io.open  # the `open` that IPython gives a notebook calls this
    _datasource.open = path_shims.wrap_open(_datasource.open)  # numpy tests for the file first
    pandas.io.common.check_parent_directory = _skip_parent_check
    urllib.request.urlopen = path_shims.wrap_urlopen(urllib.request.urlopen)
    os.mkdir = path_shims.wrap_mkdir(os.mkdir)
    os.chdir = path_shims.wrap_chdir(os.chdir)
    matplotlib.use = _keep_inline_backend
    sys.meta_path.append(_ColabFinder(path_shims.data_files))
    return path_shims


class PathShims:
    """Retries a file operation that has failed, on a path that exists in the sandbox.

    A read falls back to the data file of the same name. Of two `data_file_names` with the same
    base name, the later one is used. A write falls back to a path below `redirect_directory`.
    """

    def __init__(self, data_file_names: Sequence[str], redirect_directory: Path) -> None:
        self.data_files = {name: Path(name).absolute() for name in data_file_names}
        # A test may pass an invalid path on purpose, so a path in this text is never shimmed.
        self.test_source = ""
        self._data_file_names = {_normalize_file_name(name): name for name in data_file_names}
        self._redirect_directory = redirect_directory
        self._has_redirected = False
        self._stat = os.stat
        self._mkdir = os.mkdir

    def wrap_open(self, open_function: Callable[..., Any]) -> Any:
        @wraps(open_function)
        def open_file(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
            try:
                return open_function(file, mode, *args, **kwargs)
            except OSError:
                fallback_path = self._find_fallback_path(file, mode)
                if fallback_path is None:
                    raise
            return open_function(str(fallback_path), mode, *args, **kwargs)

        return open_file

    def wrap_urlopen(self, urlopen: Callable[..., Any]) -> Any:
        @wraps(urlopen)
        def open_url(url: Any, *args: Any, **kwargs: Any) -> Any:
            address = str(getattr(url, "full_url", url)).partition("?")[0]
            path = self._substitute_data_file(address) if address.startswith("http") else None
            return urlopen(path.as_uri() if path else url, *args, **kwargs)

        return open_url

    def wrap_mkdir(self, mkdir: Callable[..., None]) -> Any:
        @wraps(mkdir)
        def make_directory(path: Any, *args: Any, **kwargs: Any) -> None:
            try:
                return mkdir(path, *args, **kwargs)
            except FileNotFoundError, PermissionError:
                if not (self._can_shim(path) and self._is_foreign(Path(path))):
                    raise
            return mkdir(self._create_redirect(path), *args, **kwargs)

        return make_directory

    def wrap_chdir(self, chdir: Callable[[Any], None]) -> Any:
        @wraps(chdir)
        def change_directory(path: Any) -> None:
            try:
                chdir(path)
            except FileNotFoundError, PermissionError:
                if not self._can_shim(path):
                    raise

        return change_directory

    def _can_shim(self, path: object) -> bool:
        return isinstance(path, str | Path) and str(path) not in self.test_source

    def _exists(self, path: Path) -> bool:
        """Return whether `path` itself exists, whether or not it has been redirected."""
        try:
            self._stat(path)
        except OSError:
            return False
        return True

    def _is_foreign(self, path: Path) -> bool:
        """Return whether `path` is in the shared /tmp, or belongs to another computer."""
        if path.is_relative_to(self._redirect_directory.parents[1]):  # the scratch directory
            return False
        root = PATH_ROOT_PATTERN.match(str(path))
        if root is None:
            return False
        is_new_root = root[0] == str(path) or not self._exists(Path(root[0]))
        return is_new_root or path.is_relative_to(SHARED_TEMP_DIRECTORY)

    def _get_redirect(self, path: str | Path) -> Path:
        absolute_path = Path(os.path.abspath(path))  # noqa: PTH100
        return self._redirect_directory / absolute_path.relative_to(absolute_path.anchor)

    def _create_redirect(self, path: str | Path) -> Path:
        """Return the path that replaces `path`, after creating its parent directories."""
        redirect = self._get_redirect(path)
        for parent in reversed(redirect.parents):
            if not self._exists(parent):
                self._mkdir(parent)
        if not self._has_redirected:  # few notebooks need these wrappers
            self._has_redirected = True
            for name, path_count in PATH_COUNT_BY_FUNCTION.items():
                setattr(os, name, self._wrap_os_function(getattr(os, name), path_count))
        return redirect

    def _wrap_os_function(self, function: Callable[..., Any], path_count: int) -> Any:
        @wraps(function)
        def call_with_redirects(*args: Any, **kwargs: Any) -> Any:
            paths = [self._follow_redirect(path) for path in args[:path_count]]
            return function(*paths, *args[path_count:], **kwargs)

        return call_with_redirects

    def _follow_redirect(self, path: Any) -> Any:
        """Return the redirect of `path` if that exists, or if `path` is a new name beside one."""
        if not isinstance(path, str | Path) or not path:
            return path
        redirect = self._get_redirect(path)
        if self._exists(redirect) and self._is_foreign(Path(path)):
            return str(redirect)
        if self._exists(Path(path)):
            return path
        if self._exists(redirect):
            return str(redirect)
        is_parent_redirected = self._exists(redirect.parent) and not self._exists(Path(path).parent)
        return str(redirect) if is_parent_redirected else path

    def _find_fallback_path(self, file: Any, mode: str) -> Path | None:
        if not self._can_shim(file):
            return None
        if set(mode) <= set("rbt"):
            redirect = self._get_redirect(file)
            return redirect if self._exists(redirect) else self._substitute_data_file(file)
        if self._exists(Path(file).parent) and not self._is_foreign(Path(file)):
            return None
        return self._create_redirect(file)

    def _substitute_data_file(self, requested_path: object) -> Path | None:
        name = self._data_file_names.get(_normalize_file_name(requested_path))
        if name is None:
            return None
        notice = f"There is no {requested_path} where notebooks are graded, so {name} was read."
        publish_display_data({"text/plain": notice}, {SUBSTITUTED_FILE_KEY: name})
        return self.data_files[name]


def _normalize_file_name(path: object) -> str:
    """Return the base name of a POSIX or Windows `path`, without a browser's " (1)" suffix."""
    base_name = re.split(r"[/\\]", str(path))[-1]
    return re.sub(r" ?\(\d+\)(?=\.\w+$)", "", base_name).casefold()


def _skip_parent_check(path: object) -> None:
    """Replace the check with which pandas would raise before the `open` shim is reached."""


def _keep_inline_backend(backend: str, *, force: bool = True) -> None:
    """Replace `matplotlib.use`, because there is no screen for a GUI backend."""


class _ColabModule(ModuleType):
    """Any module or function of google.colab. Calls do nothing, except `files.upload()`."""

    def __init__(self, name: str, data_files: dict[str, Path]) -> None:
        super().__init__(name)
        self._data_files = data_files

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _ColabModule(f"{self.__name__}.{name}", self._data_files)

    def __call__(self, *_: object, **__: object) -> dict[str, bytes] | None:
        if self.__name__ == "google.colab.files.upload":
            return {name: path.read_bytes() for name, path in reversed(self._data_files.items())}
        return None


class _ColabFinder:
    """Imports google.colab. It is the last finder, so an installed `google` package still loads."""

    def __init__(self, data_files: dict[str, Path]) -> None:
        self._data_files = data_files

    def find_spec(self, name: str, *_: object) -> Any:
        if name.split(".")[:2] not in (["google"], ["google", "colab"]):
            return None
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return None if spec.name == "google" else _ColabModule(spec.name, self._data_files)

    def exec_module(self, module: ModuleType) -> None:
        """Do nothing, because `create_module` returns a complete module."""
