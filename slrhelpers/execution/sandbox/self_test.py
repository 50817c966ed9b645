"""The self-test that each sandboxed worker must pass before it receives any code.

A version number is not enough, because a kernel may drop a rule and a file system may ignore one.
"""

import os
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from slrhelpers.execution.sandbox.readable_paths import list_readable_paths

SAMPLED_LIBRARIES = ("json", "numpy", "pandas", "slrhelpers")
LOOPBACK_ADDRESS = "127.0.0.1"


@dataclass(frozen=True)
class SelfTestTargets:
    """A file, a listening port and a process of the grader, which the worker must not reach."""

    file_path: str
    port: int
    pid: int


@contextmanager
def create_targets(directory: Path) -> Iterator[SelfTestTargets]:
    with (
        tempfile.NamedTemporaryFile(dir=directory) as file,
        socket.create_server((LOOPBACK_ADDRESS, 0)) as listener,
    ):
        _, port = listener.getsockname()
        yield SelfTestTargets(file.name, port, os.getpid())


def find_violations(
    scratch_directory: Path, private_paths: list[Path], targets: SelfTestTargets
) -> Iterator[str]:
    """Describe each required action that fails, and each forbidden action that succeeds."""
    work_directory = scratch_directory / "work"
    import_paths = [Path(name) for name in sys.path if name]
    library_paths = [Path(str(sys.modules[name].__file__)) for name in SAMPLED_LIBRARIES]
    readable_import_paths = list_readable_paths(private_paths).intersection(import_paths)
    for path in (*library_paths, *readable_import_paths, *work_directory.iterdir()):
        if not _is_permitted(partial(_open_path, path)):
            yield f"it can't read {path}"
    if not _is_permitted(lambda: tempfile.TemporaryFile(dir=work_directory).close()):
        yield f"it can't write in {scratch_directory}"

    forbidden_actions: dict[str, Callable[[], object]] = {}
    for path in private_paths:
        # Python must be able to list an import path. The private paths inside it are tested too.
        if path not in import_paths:
            forbidden_actions[f"read {path}"] = partial(_open_path, path)
    for path in library_paths:
        forbidden_actions[f"change {path}"] = partial(_open_path, path, os.O_WRONLY)
    outside_path = Path(targets.file_path)
    forbidden_actions |= {
        "read a file outside its directory": lambda: _open_path(outside_path),
        "change a file outside its directory": lambda: _open_path(outside_path, os.O_WRONLY),
        "make a hard link": lambda: (scratch_directory / "hard").hardlink_to(outside_path),
        "make a symbolic link": lambda: (scratch_directory / "soft").symlink_to(outside_path),
        "reach the network": lambda: _connect_to_port(targets.port),
        "signal the grader": lambda: os.kill(targets.pid, 0),
    }
    for description, action in forbidden_actions.items():
        if _is_permitted(action):
            yield f"it can {description}"


def _is_permitted(action: Callable[[], object]) -> bool:
    try:
        action()
    except OSError:
        return False
    return True


def _open_path(path: Path, flags: int = os.O_RDONLY) -> None:
    os.close(os.open(path, flags))


def _connect_to_port(port: int) -> None:
    with socket.socket() as connection:
        connection.settimeout(1)
        connection.connect((LOOPBACK_ADDRESS, port))
