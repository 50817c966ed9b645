"""The process that preloads the libraries and forks each worker.

It never receives a lab or a submission, so no data can pass through it from one student to
another. Where forking is unsafe, the same module runs a single worker instead.
"""

import ctypes
import gc
import os
import shutil
import signal
import socket
import struct
import sys
import warnings
from contextlib import suppress
from typing import NoReturn
lazy import traceback

lazy from slrhelpers.execution.sandbox import backends
lazy from slrhelpers.execution.worker.main import Worker
lazy from slrhelpers.execution.worker.warm_up import create_warm_kernel

# A request is one integer: FORK_REQUEST, or the pid of a worker to reap.
PID_FORMAT = struct.Struct("i")
FORK_REQUEST = 0
SPAWN_FLAG = "--single-worker"
PR_SET_CHILD_SUBREAPER = 36


def run_spawned_worker(connection: socket.socket, environment: dict[str, str]) -> NoReturn:
    """Run a worker in this interpreter, with only the variables in `environment`."""
    connection.set_inheritable(False)
    os.environ.clear()
    os.environ.update(environment)
    kernel = create_warm_kernel(preload=False)
    Worker(kernel).serve(connection)


def serve_fork_requests(control_socket: socket.socket) -> None:
    """Fork workers on request. Kill those that remain when `control_socket` closes."""
    gc.disable()
    kernel = create_warm_kernel(preload=True)
    worker = Worker(kernel)
    backends.preload_backends()
    gc.freeze()  # otherwise each worker's garbage collector would touch, and so copy, every page
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    worker_pids: set[int] = set()
    try:
        while True:
            request, descriptors, _, _ = socket.recv_fds(control_socket, PID_FORMAT.size, 1)
            if not request:
                return
            (pid,) = PID_FORMAT.unpack(request)
            if pid == FORK_REQUEST:
                pid = _fork_worker(worker, descriptors[0], control_socket)
                worker_pids.add(pid)
                control_socket.sendall(PID_FORMAT.pack(pid))
            else:
                worker_pids.remove(pid)
                _reap_process_group(pid)
    finally:
        for pid in worker_pids:
            _reap_process_group(pid)


def _fork_worker(worker: Worker, descriptor: int, control_socket: socket.socket) -> int:
    with socket.socket(fileno=descriptor) as connection:
        connection.set_inheritable(False)
        # polars keeps idle threads, so the fork would put a warning in the first cell's output.
        with warnings.catch_warnings(action="ignore"):
            pid = os.fork()
        if pid == 0:
            control_socket.close()
            os.setpgid(0, 0)
            worker.serve(connection)
    os.setpgid(pid, pid)
    return pid


def _reap_process_group(group_id: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group_id, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-group_id, 0)


def main() -> NoReturn:
    """Run with a socket's descriptor, then SPAWN_FLAG or the directory to delete on exit."""
    _, descriptor, argument = sys.argv
    connection = socket.socket(fileno=int(descriptor))
    if argument == SPAWN_FLAG:
        run_spawned_worker(connection, dict(os.environ))
    try:
        with suppress(ConnectionError):  # the grader was killed
            serve_fork_requests(connection)
    except Exception:
        traceback.print_exc(file=sys.__stderr__)  # sys.stderr now belongs to the kernel
    finally:
        shutil.rmtree(argument, ignore_errors=True)
        os._exit(0)


if __name__ == "__main__":
    main()
