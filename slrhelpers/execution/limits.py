"""The resources that one notebook may use."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

if sys.platform == "linux":
    import resource

MB = 1024 * 1024
# Code may sleep or block for this many times its limit of CPU time.
BLOCKED_TIME_FACTOR = 4
MAX_OPEN_FILES = 1024


@dataclass(frozen=True)
class Limits:
    """The field names are public: each one is a `c.Grader` setting."""

    cell_seconds: float = 30  # of CPU time, summed over the worker and its child processes
    notebook_seconds: float = 300
    memory_mb: float = 2048
    output_mb: float = 1  # for each cell
    notebook_mb: float = 50  # for the submitted file, and separately for the output of one run
    processes: int = 64  # including threads
    disk_mb: float = 500
    files: int = 10_000


def set_resource_limits(limits: Limits) -> None:
    """Set the Linux rlimits of the calling process. The watchdog limits totals across processes."""
    values_by_resource = {
        resource.RLIMIT_DATA: int(limits.memory_mb * MB),
        resource.RLIMIT_FSIZE: int(limits.disk_mb * MB) + 1,
        resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    for resource_id, value in values_by_resource.items():
        _, hard_limit = resource.getrlimit(resource_id)
        if hard_limit != resource.RLIM_INFINITY:
            value = min(value, hard_limit)
        resource.setrlimit(resource_id, (value, value))
    # If the machine runs out of memory, the OOM killer should pick a worker and not the grader.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
