"""Timeouts count only the student's time, and a fault of the machine is never a cell's error."""

import errno
import os
import signal
import tempfile
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest
from support.workers import get_error_name, get_printed_text, requires_landlock, run_cell

from slrhelpers.execution import machine, watchdog
from slrhelpers.execution.client import WorkerClient
from slrhelpers.execution.errors import (
    CellAbortedError,
    MachineError,
    RetryableError,
    UngradableError,
)
from slrhelpers.execution.limits import MB, Limits
from slrhelpers.execution.protocol import RunCell

BROKEN_EXTENSION_SOURCE = """
from importlib.machinery import EXTENSION_SUFFIXES
open("slr_broken" + EXTENSION_SUFFIXES[0], "w").close()
import slr_broken
"""
PARQUET_SOURCE = """
import sys, pandas as pd
sys.modules["pyarrow"] = sys.modules["fastparquet"] = None
pd.read_parquet("table.parquet")
"""
FULL_DISK_SOURCE = "import errno, os\nraise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))"


@pytest.fixture
def make_client(course_fixture):
    def make_client(limits=None, **changes):
        config = replace(course_fixture.execution_config, limits=limits or Limits(), **changes)
        return WorkerClient(config, {})

    return make_client


def get_worker_pid(client):
    return int(get_printed_text(client, "import os; print(os.getpid())"))


class TestTimeouts:
    @pytest.mark.parametrize(
        "source",
        [
            "while True: pass",
            "import subprocess; subprocess.run('while :; do :; done', shell=True)",
            "import asyncio\nwhile True: await asyncio.sleep(0)",
        ],
        ids=["loop", "child process", "coroutine"],
    )
    def test_cpu_time_aborts_cell_and_keeps_state(self, make_client, source):
        with make_client(Limits(cell_seconds=0.3)) as client:
            with pytest.raises(CellAbortedError, match=r"more than [\d.]+ seconds"):
                run_cell(client, f"earlier = 1\n{source}")
            assert get_printed_text(client, "print(earlier)") == "1\n"

    def test_sleep_may_exceed_cpu_limit(self, make_client):
        with make_client(Limits(cell_seconds=0.3)) as client:
            assert get_error_name(client, "import time; time.sleep(0.5)") is None

    def test_endless_sleep_aborts_cell(self, make_client):
        with (
            make_client(Limits(cell_seconds=0.1)) as client,
            pytest.raises(CellAbortedError, match=r"waited for more than 0\.4 seconds"),
        ):
            run_cell(client, "import time; time.sleep(1000)")

    def test_cell_that_ignores_interrupt_is_killed(self, make_client, monkeypatch):
        monkeypatch.setattr("slrhelpers.execution.client.INTERRUPT_GRACE_SECONDS", 0.1)
        source = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass"
        with make_client(Limits(cell_seconds=0.2)) as client:
            with pytest.raises(CellAbortedError, match=r"ran for more than 0\.2 seconds"):
                run_cell(client, f"earlier = 1\n{source}")
            assert get_printed_text(client, "print(earlier)") == "1\n"

    def test_notebook_limit_sums_cells(self, make_client):
        source = (
            "import time\nend = time.process_time() + 0.2\nwhile time.process_time() < end: pass"
        )
        with make_client(Limits(notebook_seconds=0.5)) as client:
            run_cell(client, source)
            with pytest.raises(UngradableError, match=r"ran for more than 0\.5 seconds in all"):
                for _ in range(3):
                    run_cell(client, source)

    def test_deadline_is_retryable(self, make_client):
        with make_client(deadline=time.monotonic()) as client, pytest.raises(RetryableError):
            run_cell(client, "import time; time.sleep(5)")

    def test_suspended_grader_is_not_charged(self, make_client, monkeypatch, tmp_path):
        with make_client() as client:
            worker_watchdog = watchdog.Watchdog(get_worker_pid(client), tmp_path, Limits())
            an_hour_later = time.monotonic() + 3600
            monkeypatch.setattr(watchdog, "time", SimpleNamespace(monotonic=lambda: an_hour_later))
            used_time, _ = worker_watchdog.poll()
        assert used_time.total_seconds <= watchdog.MAX_POLL_INTERVAL_SECONDS

    @requires_landlock
    def test_waiting_for_a_core_is_not_charged(self, make_client):
        """The worker has the lowest priority on a core that another worker keeps busy."""
        with make_client(Limits(cell_seconds=0.15)) as client, make_client() as rival:
            processes = [psutil.Process(get_worker_pid(each)) for each in (client, rival)]
            for process in processes:
                process.cpu_affinity(psutil.Process().cpu_affinity()[:1])
            processes[0].nice(19)
            busy_source = "import time\nend = time.time() + 1\nwhile time.time() < end: pass"
            rival_thread = threading.Thread(target=run_cell, args=(rival, busy_source))
            rival_thread.start()
            error_name = get_error_name(client, busy_source.replace("+ 1", "+ 0.8"))
            rival_thread.join()
        assert error_name is None


class TestWorkerDeath:
    def test_killed_worker_is_replaced(self, make_client):
        with make_client() as client:
            run_cell(client, "earlier = 1")
            threading.Timer(0.1, os.kill, [get_worker_pid(client), signal.SIGKILL]).start()
            source = "import time\ntime.sleep(0.4)\nprint(earlier + 1)"
            assert get_printed_text(client, source) == "2\n"

    def test_repeated_death_aborts_cell_at_fatal_statement(self, make_client):
        with make_client() as client:
            with pytest.raises(CellAbortedError, match="it crashed Python"):
                run_cell(client, "import os\ncount = 1\nos._exit(1)\ncount = 2")
            assert get_printed_text(client, "print(count)") == "1\n"

    @pytest.mark.parametrize("source", ["import os; os._exit(1)", "raise MemoryError"])
    def test_death_among_other_workers_is_machine_error(self, make_client, source):
        with make_client(is_concurrent=True) as client, pytest.raises(MachineError):
            run_cell(client, source)


class TestMachineErrors:
    def test_reported_full_disk_is_student_error_if_space_is_free(self, make_client):
        with make_client(Limits(disk_mb=1)) as client:
            assert get_error_name(client, FULL_DISK_SOURCE) == "OSError"

    def test_reported_full_disk_is_machine_error_if_space_is_low(self, make_client, monkeypatch):
        monkeypatch.setattr(machine.shutil, "disk_usage", lambda path: SimpleNamespace(free=3 * MB))
        with make_client() as client, pytest.raises(MachineError, match="only 3 MB is free"):
            run_cell(client, FULL_DISK_SOURCE)

    def test_any_error_is_machine_error_if_quota_is_exceeded(self, make_client, monkeypatch):
        def raise_quota_error(**_):
            raise OSError(errno.EDQUOT, "Disk quota exceeded")

        with make_client() as client:
            run_cell(client, "pass")
            monkeypatch.setattr(tempfile, "TemporaryFile", raise_quota_error)
            with pytest.raises(MachineError, match="Disk quota exceeded"):
                run_cell(client, "1 / 0")


@pytest.mark.parametrize(
    ("source", "expected_module"),
    [
        ("import slr_absent.stats", "slr_absent"),
        ("%load_ext slr_absent", "slr_absent"),
        ("try:\n    import slr_absent\nexcept ImportError:\n    raise ImportError", "slr_absent"),
        (BROKEN_EXTENSION_SOURCE, "slr_broken"),
        (PARQUET_SOURCE, "pyarrow"),
        ("import matplotlib.pyplt", None),
        ("from math import absent", None),
        ("raise ModuleNotFoundError(name='[red]not a name')", None),
    ],
)
def test_reply_names_uninstalled_module(make_client, source, expected_module):
    with make_client() as client:
        assert client.run(RunCell(source)).missing_module == expected_module
