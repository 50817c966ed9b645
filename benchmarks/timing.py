"""What the benchmarks share: timers, and a row of results."""

import subprocess
import sys
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class BenchmarkResult:
    task: str
    size: str
    seconds: float
    peer: str | None = None
    peer_seconds: float | None = None
    note: str = ""


def measure_best_seconds(action: Callable[[], object], repeats: int = 3) -> float:
    """Return the shortest of several runs, which other work on the machine disturbs least."""
    return min(timeit.repeat(action, number=1, repeat=repeats))


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_mb: float  # of the command's largest process


# A child's peak starts at its parent's size, so a small process has to be the parent.
MEASUREMENT_SCRIPT = """
import resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(code)
"""


def measure_command(command: str, directory: Path | None = None) -> Usage:
    """Run `command` in `directory`, with a program of this environment. It must succeed."""
    program, *arguments = command.split()
    result = subprocess.run(
        [
            sys.executable,
            "-c",
            MEASUREMENT_SCRIPT,
            Path(sys.executable).with_name(program),
            *arguments,
        ],
        cwd=directory,
        capture_output=True,
        text=True,
    )
    if result.returncode:
        raise SystemExit(f"`{command}` failed:\n{result.stderr[-2000:]}")
    return Usage(*map(float, result.stdout.split()))
