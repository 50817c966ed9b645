"""Keeps process pools and child processes working inside the sandbox."""

import _multiprocessing
import ctypes
import mmap
import multiprocessing.heap
import os
import sys
from collections.abc import Callable
from typing import Any

import threadpoolctl

# Reported on every machine, so that a pool of the default size stays within the limits.
REPORTED_CPU_COUNT = 2


def patch_process_pools(request_signal: Callable[[int, int], None]) -> None:
    """Install the patches. `request_signal(pid, number)` asks the grader to send a signal."""
    os.cpu_count = os.process_cpu_count = lambda: REPORTED_CPU_COUNT
    # scikit-learn uses threadpoolctl, and a pool's process cannot read its own /proc directory.
    threadpoolctl._HAS_PROCFS = False
    if sys.platform == "linux":
        _use_anonymous_semaphores()
        _force_fork_start_method()
        _delegate_denied_signals(request_signal)


def _use_anonymous_semaphores() -> None:
    """Keep locks out of /dev/shm, which other programs share. Forks can inherit unnamed ones."""
    extension_module: Any = _multiprocessing
    original_class = extension_module.SemLock
    libc = ctypes.CDLL(None)
    live_locks = []

    class AnonymousSemLock:
        SEM_VALUE_MAX = original_class.SEM_VALUE_MAX

        def __new__(cls, kind: int, value: int, max_value: int, name: str, unlink: bool) -> Any:
            memory = ctypes.c_char.from_buffer(mmap.mmap(-1, mmap.PAGESIZE))
            libc.sem_init(ctypes.byref(memory), True, value)
            lock = original_class._rebuild(ctypes.addressof(memory), kind, max_value, None)
            live_locks.append((memory, lock))  # its destructor is valid only for a named semaphore
            return lock

    extension_module.SemLock = AnonymousSemLock
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]


def _force_fork_start_method() -> None:
    context_module: Any = multiprocessing.context
    fork_context = multiprocessing.get_context("fork")
    context_module._default_context._default_context = fork_context
    context_module._concrete_contexts.update(spawn=fork_context, forkserver=fork_context)


def _delegate_denied_signals(request_signal: Callable[[int, int], None]) -> None:
    """Before Linux 6.12 the sandbox denies signals to children too, so the grader sends them."""
    original_kill = os.kill

    def kill_process(pid: int, signal_number: int, /) -> None:
        try:
            original_kill(pid, signal_number)
        except PermissionError:
            if pid <= 0 or os.getpgid(pid) != os.getpgrp():
                raise
            request_signal(pid, signal_number)

    os.kill = kill_process
