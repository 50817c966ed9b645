"""Starts and kills worker processes for the grader."""

import multiprocessing
import os
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from slrhelpers.errors import UserError
from slrhelpers.execution import fork_server

# Student code sees only these of the grader's variables. The worker then replaces HOME.
INHERITED_VARIABLES = """
    HOME LANG LC_ALL LC_CTYPE TZ PATH LD_LIBRARY_PATH PYTHONPATH MPLCONFIGDIR XDG_CACHE_HOME
    OPENBLAS_CORETYPE OPENBLAS_L2_SIZE SYSTEMROOT COMSPEC PATHEXT USERPROFILE WINDIR
""".split()  # noqa: SIM905
THREAD_COUNT_VARIABLES = (
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)

_Process = multiprocessing.process.BaseProcess | subprocess.Popen[bytes]


class Launcher:
    """Owns the fork server, and the temporary directory that holds the scratch directories.

    The constructor starts the fork server, which preloads libraries in the background. Create the
    launcher before any slow import, so that the two overlap.
    """

    def __init__(self) -> None:
        self.directory = Path(tempfile.mkdtemp(prefix="slr-")).resolve()
        self._lock = threading.Lock()
        self._spawned_workers: dict[int, _Process] = {}
        self._server: subprocess.Popen[bytes] | None = None
        self._has_forked = False
        if sys.platform == "linux":  # Windows has no fork, and on macOS a fork is unsafe
            self._server_socket, child_socket = socket.socketpair()
            with child_socket:
                self._server = _start_python(
                    child_socket, str(self.directory), self._build_environment(), self.directory
                )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start_worker(
        self, home_directory: Path, command_prefix: Sequence[str] = ()
    ) -> tuple[int, socket.socket]:
        """Return the pid of a new worker, and a socket that is connected to it.

        With a `command_prefix`, or with no fork server, the worker is a new interpreter.
        """
        parent_socket, child_socket = socket.socketpair()
        with child_socket, self._lock:
            if command_prefix or self._server is None:
                pid = self._spawn_worker(child_socket, home_directory, command_prefix)
            else:
                pid = self._fork_worker(child_socket)
        return pid, parent_socket

    def kill_worker(self, pid: int) -> None:
        """Kill the worker `pid` and its process group."""
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
        process = self._spawned_workers.pop(pid, None)
        if isinstance(process, subprocess.Popen):
            process.kill()
            process.wait()
        elif process:
            process.kill()
            process.join()
        elif self._server:
            with suppress(OSError), self._lock:
                self._server_socket.sendall(fork_server.PID_FORMAT.pack(pid))

    def close(self) -> None:
        for pid in list(self._spawned_workers):
            self.kill_worker(pid)
        if self._server:
            with suppress(OSError):
                self._server_socket.shutdown(socket.SHUT_RDWR)
            self._server_socket.close()
            if not self._has_forked:  # it may still be preloading, and has no workers to kill
                self._server.kill()
            self._server.wait()
        shutil.rmtree(self.directory, ignore_errors=True)

    def _fork_worker(self, child_socket: socket.socket) -> int:
        self._has_forked = True
        request = fork_server.PID_FORMAT.pack(fork_server.FORK_REQUEST)
        reply = b""
        with suppress(OSError):
            socket.send_fds(self._server_socket, [request], [child_socket.fileno()])
            reply = self._server_socket.recv(fork_server.PID_FORMAT.size)
        if not reply:
            raise UserError("The process that runs notebooks has stopped. Run the command again.")
        (pid,) = fork_server.PID_FORMAT.unpack(reply)
        return pid

    def _spawn_worker(
        self, child_socket: socket.socket, home_directory: Path, command_prefix: Sequence[str]
    ) -> int:
        environment = self._build_environment()
        if command_prefix:  # the sandbox already applies to imports, which may write caches
            environment |= dict.fromkeys(("HOME", "TMPDIR", "IPYTHONDIR"), str(home_directory))
            environment["MPLCONFIGDIR"] = str(home_directory / ".matplotlib")
        process: _Process
        if sys.platform == "win32":  # only multiprocessing can pass a socket to a child there
            process = multiprocessing.get_context("spawn").Process(
                target=fork_server.run_spawned_worker, args=(child_socket, environment)
            )
            process.start()
        else:
            process = _start_python(
                child_socket, fork_server.SPAWN_FLAG, environment, home_directory, command_prefix
            )
        assert process.pid is not None
        self._spawned_workers[process.pid] = process
        return process.pid

    def _build_environment(self) -> dict[str, str]:
        inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
        return inherited | {
            **dict.fromkeys(THREAD_COUNT_VARIABLES, "1"),
            "PATH": sysconfig.get_path("scripts") + os.pathsep + inherited.get("PATH", os.defpath),
            "IPYTHONDIR": str(self.directory),
            "JOBLIB_MULTIPROCESSING": "0",  # n_jobs gives the same result without new interpreters
            "LOGNAME": "student",  # for getpass.getuser(), which cannot read the user database
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "NBGRADER_EXECUTION": "autograde",
            "PIP_NO_INDEX": "1",  # `!pip install` fails at once instead of retrying the network
        }


def _start_python(
    child_socket: socket.socket,
    argument: str,
    environment: dict[str, str],
    working_directory: Path,
    command_prefix: Sequence[str] = (),
) -> subprocess.Popen[bytes]:
    """Run the `fork_server` module with `argument` in a new interpreter."""
    descriptor = child_socket.fileno()
    command = [sys.executable, "-P", "-m", fork_server.__name__, str(descriptor), argument]
    return subprocess.Popen(
        [*command_prefix, *command],
        env=environment,
        cwd=working_directory,
        stdin=subprocess.DEVNULL,
        pass_fds=[descriptor],
        # It leads a process group, and it survives a killed grader so that it can clean up.
        start_new_session=True,
    )
