"""Measures what a worker and its child processes use in total, which no rlimit can limit."""

import os
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil

from slrhelpers.execution.limits import BLOCKED_TIME_FACTOR, MB, Limits

POLL_INTERVAL_SECONDS = 0.05
# A longer interval between two polls means that the grader was suspended or starved of CPU.
MAX_POLL_INTERVAL_SECONDS = 4 * POLL_INTERVAL_SECONDS
MAX_DIRECTORY_DEPTH = 50


@dataclass(frozen=True)
class TimeUsage:
    """Time that the student's code is responsible for. Time spent waiting for a core is not."""

    cpu_seconds: float = 0
    blocked_seconds: float = 0  # asleep, or waiting for input, a lock or a child process

    def __add__(self, other: Self) -> TimeUsage:
        return TimeUsage(
            self.cpu_seconds + other.cpu_seconds, self.blocked_seconds + other.blocked_seconds
        )

    @property
    def total_seconds(self) -> float:
        return self.cpu_seconds + self.blocked_seconds

    def describe_timeout(self, cpu_limit_seconds: float) -> str | None:
        """Return a phrase that names the exceeded limit, or None if neither is exceeded."""
        blocked_limit_seconds = BLOCKED_TIME_FACTOR * cpu_limit_seconds
        if self.cpu_seconds > cpu_limit_seconds:
            return f"ran for more than {cpu_limit_seconds:g} seconds"
        if self.blocked_seconds > blocked_limit_seconds:
            return f"waited for more than {blocked_limit_seconds:g} seconds"
        return None


class Watchdog:
    """Polls the process group of the worker `pid`, and its `scratch_directory`."""

    def __init__(self, pid: int, scratch_directory: Path, limits: Limits) -> None:
        self._pid = pid
        self._scratch_directory = scratch_directory
        self._limits = limits
        self._last_poll_time = time.monotonic()
        self._last_cpu_seconds = _sum_cpu_seconds(_open_processes([pid]))

    def is_poll_due(self) -> bool:
        return time.monotonic() - self._last_poll_time >= POLL_INTERVAL_SECONDS

    def poll(self) -> tuple[TimeUsage, str | None]:
        """Return the time used since the last poll, and a description of any exceeded limit."""
        processes = _open_processes(_list_process_group(self._pid))
        return self._measure_time(processes), self._find_exceeded_limit(processes)

    def _measure_time(self, processes: list[psutil.Process]) -> TimeUsage:
        now = time.monotonic()
        total_cpu_seconds = _sum_cpu_seconds(processes)
        elapsed_seconds = min(now - self._last_poll_time, MAX_POLL_INTERVAL_SECONDS)
        # The total drops when a process exits and its parent does not wait for it.
        cpu_seconds = max(0, total_cpu_seconds - self._last_cpu_seconds)
        self._last_poll_time = now
        self._last_cpu_seconds = total_cpu_seconds
        if cpu_seconds >= elapsed_seconds or any(map(_is_runnable, processes)):
            return TimeUsage(cpu_seconds)
        return TimeUsage(cpu_seconds, elapsed_seconds - cpu_seconds)

    def _find_exceeded_limit(self, processes: list[psutil.Process]) -> str | None:
        limits = self._limits
        if len(processes) > limits.processes:
            return f"it started more than {limits.processes} processes"
        thread_count = 0
        memory_bytes = 0
        deleted_file_bytes = 0
        for process in processes:
            with suppress(psutil.Error, OSError):
                thread_count += process.num_threads()
                memory_bytes += _measure_memory(process, shares_pages=len(processes) > 1)
                deleted_file_bytes += _measure_deleted_open_files(process.pid)
        if thread_count > limits.processes:
            return f"it started more than {limits.processes} processes or threads"
        if memory_bytes > limits.memory_mb * MB:
            return describe_memory_limit(limits)
        return _find_exceeded_disk_limit(self._scratch_directory, deleted_file_bytes, limits)


def describe_memory_limit(limits: Limits) -> str:
    return f"it used more than {limits.memory_mb:g} MB of memory"


def _list_process_group(leader_pid: int) -> set[int]:
    pids = {leader_pid}
    if sys.platform != "win32":
        for pid in psutil.pids():
            with suppress(OSError):
                if os.getpgid(pid) == leader_pid:
                    pids.add(pid)
    return pids


def _open_processes(pids: list[int] | set[int]) -> list[psutil.Process]:
    processes = []
    for pid in pids:
        with suppress(psutil.Error):
            processes.append(psutil.Process(pid))
    return processes


def _sum_cpu_seconds(processes: list[psutil.Process]) -> float:
    """Return the CPU time of `processes`, including the children that they have waited for."""
    seconds = 0.0
    for process in processes:
        with suppress(psutil.Error):
            times = process.cpu_times()
            seconds += times.user + times.system + times.children_user + times.children_system
    return seconds


def _is_runnable(process: psutil.Process) -> bool:
    """Return whether a thread of `process` is running or waiting for a core."""
    if sys.platform != "linux":  # other systems report a sleeping process as running
        return False
    try:
        return any(
            psutil.Process(thread.id).status() == psutil.STATUS_RUNNING
            for thread in process.threads()
        )
    except psutil.Error:
        return False


def _measure_memory(process: psutil.Process, shares_pages: bool) -> int:
    """Return the bytes that `process` uses. Only PSS, which is slow, allows for shared pages."""
    if shares_pages:
        # PSS is unavailable for another user's process, and on systems other than Linux.
        with suppress(psutil.AccessDenied, AttributeError):
            return process.memory_full_info().pss
    return process.memory_info().rss


def _measure_deleted_open_files(pid: int) -> int:
    total_bytes = 0
    for descriptor_path in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(OSError):
            status = descriptor_path.stat()
            if status.st_nlink == 0:
                total_bytes += status.st_size
    return total_bytes


def _find_exceeded_disk_limit(root: Path, used_bytes: int, limits: Limits) -> str | None:
    file_count = 0
    pending = [(root, 0)]
    while pending:
        directory, depth = pending.pop()
        try:
            for path in directory.iterdir():
                file_count += 1
                used_bytes += path.lstat().st_size
                if file_count > limits.files or depth > MAX_DIRECTORY_DEPTH:
                    return f"it made more than {limits.files} files, or nested them too deeply"
                if path.is_dir(follow_symlinks=False):
                    pending.append((path, depth + 1))
        except FileNotFoundError:
            continue
        except OSError:
            return "it made a directory that can't be read"
    if used_bytes > limits.disk_mb * MB:
        return f"it wrote more than {limits.disk_mb:g} MB"
    return None
