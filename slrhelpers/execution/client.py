"""The grader's side of one worker. It trusts nothing that the worker sends."""

import os
import signal
import tempfile
import time
from collections.abc import Collection
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from slrhelpers.course.files import FileMap, copy_files, list_files
from slrhelpers.errors import UserError
from slrhelpers.execution import protocol
from slrhelpers.execution.errors import (
    CellAbortedError,
    MachineError,
    RetryableError,
    UngradableError,
)
from slrhelpers.execution.launcher import Launcher
from slrhelpers.execution.limits import MB, Limits
from slrhelpers.execution.machine import find_machine_failure
from slrhelpers.execution.outputs import validate_outputs
from slrhelpers.execution.sandbox import backends, self_test
from slrhelpers.execution.watchdog import (
    POLL_INTERVAL_SECONDS,
    TimeUsage,
    Watchdog,
    describe_memory_limit,
)

INTERRUPT_GRACE_SECONDS = 2  # a cell that is still running this long after SIGINT is killed
SEND_TIMEOUT_SECONDS = 60
MAX_ANSWER_BYTES = 50 * MB
MAX_JSON_BYTES_PER_CHARACTER = 12


@dataclass(frozen=True)
class ExecutionConfig:
    """The settings that all the workers of one grading run share."""

    launcher: Launcher
    limits: Limits
    backends: tuple[str, ...]  # the first sandbox backend that passes the self-test is used
    private_paths: tuple[Path, ...]  # unreadable in the sandbox, even if they are on sys.path
    waived_modules: frozenset[str] = frozenset()  # a failure to import these is scored as it is
    deadline: float | None = None  # the time.monotonic() value at which grading gives up
    is_concurrent: bool = False  # whether other workers may be running


class _ReplayRequired(Exception):
    """The worker is gone. A new one must replay the history and then repeat the request."""


@dataclass
class _Job:
    """A request, and what has happened to it so far."""

    request: protocol.CellRequest | protocol.GetAnswer
    finished_statement_count: int = 0
    death_count: int = 0
    is_replayable: bool = True

    def truncate(self) -> None:
        """Make replays stop before the statement that was aborted.

        If the statements before that one are aborted in a replay, later replays omit the cell.
        """
        if isinstance(self.request, protocol.RunCell) and self.request.statement_limit is None:
            self.request = replace(self.request, statement_limit=self.finished_statement_count)
        else:
            self.is_replayable = False


@dataclass(frozen=True)
class _Worker:
    pid: int
    channel: protocol.Channel
    watchdog: Watchdog


class WorkerClient:
    """Runs one notebook's cells in a worker whose working directory holds a copy of `files`.

    `lab_file_names` are the keys of `files` that the lab supplies. When a worker dies or is
    killed, the client starts another and replays the earlier requests to rebuild its state.
    """

    def __init__(
        self, config: ExecutionConfig, files: FileMap, lab_file_names: Collection[str] = ()
    ) -> None:
        self.config = config
        self.files = files
        self._lab_file_names = lab_file_names
        self._history: list[_Job] = []
        self._worker: _Worker | None = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._notebook_time = TimeUsage()
        self._polls_every_request = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._discard_worker()

    def run(self, request: protocol.CellRequest) -> protocol.CellReply:
        """Return the validated reply to `request`, or raise CellAbortedError."""
        job = _Job(request)
        try:
            return self._run_job(job)
        finally:
            self._history.append(job)

    def get_answer(self, query: dict[str, Any]) -> Any:
        """Return the worker's unvalidated reply to a check's `query`."""
        return self._run_job(_Job(protocol.GetAnswer(query))).answer

    def stop(self) -> FileMap:
        """Kill the worker, and return the files that it leaves for the lab's next notebook.

        They exist until `__exit__`, and include the variables that `%store` has saved.
        """
        self._kill_worker()
        if self._scratch is None:
            return self.files
        working_directory = Path(self._scratch.name, "work")
        store_files = list_files(working_directory / protocol.STORE_DIRECTORY)
        files = {f"{protocol.STORE_DIRECTORY}/{name}": path for name, path in store_files.items()}
        return files | list_files(working_directory)

    def check_machine(self, error_text: str = "") -> None:
        """Raise MachineError if a problem with the machine can explain a cell's error."""
        failure = find_machine_failure(
            self.config.launcher.directory, self.config.limits, error_text
        )
        if failure:
            raise MachineError(f"The grading machine failed: {failure}. Fix that, and grade again.")

    def _run_job(self, job: _Job) -> Any:
        while True:
            with suppress(_ReplayRequired):
                return self._execute_job(self._ensure_worker(), job)

    def _ensure_worker(self) -> _Worker:
        """Return the running worker, or start one and replay the history in it."""
        while self._worker is None:
            self._worker = self._start_worker()
            # A worker that dies before its first poll has used time too.
            self._notebook_time += TimeUsage(cpu_seconds=POLL_INTERVAL_SECONDS)
            for job in self._history:
                if self._worker and job.is_replayable:
                    with suppress(CellAbortedError):
                        self._execute_job(self._worker, job)
        return self._worker

    def _start_worker(self) -> _Worker:
        reasons = []
        for backend in self.config.backends:
            self._discard_worker()
            try:
                return self._start_worker_in_sandbox(backend)
            except ChildProcessError as error:
                self.check_machine()
                if backend == backends.NO_SANDBOX:
                    raise UserError(f"A worker process did not start: {error}.") from None
                reasons.append(f"{backend}: {error}.")
            except OSError as error:
                self.check_machine(str(error))
                raise
        raise backends.SandboxUnavailableError("\n".join(reasons))

    def _start_worker_in_sandbox(self, backend: str) -> _Worker:
        """Start a worker in a new scratch directory. Raise ChildProcessError if it is unusable."""
        launcher = self.config.launcher
        self._scratch = tempfile.TemporaryDirectory(
            dir=launcher.directory, ignore_cleanup_errors=True
        )
        scratch_directory = Path(self._scratch.name)
        private_paths = [launcher.directory, *self.config.private_paths]
        (scratch_directory / "home").mkdir()
        copy_files(self.files, scratch_directory / "work")
        command_prefix = backends.build_command_prefix(backend, scratch_directory, private_paths)
        with ExitStack() as cleanup:
            targets = {}
            if backend != backends.NO_SANDBOX:
                targets = vars(cleanup.enter_context(self_test.create_targets(launcher.directory)))
            request = protocol.Start(
                scratch_directory=str(scratch_directory),
                limits=vars(self.config.limits),
                backend=backend,
                private_paths=[str(path) for path in private_paths],
                self_test_targets=targets,
                student_file_names=[n for n in self.files if n not in self._lab_file_names],
                lab_file_names=list(self._lab_file_names),
            )
            pid, connection = launcher.start_worker(scratch_directory / "home", command_prefix)
            channel = protocol.Channel(connection)
            error = _request_start(channel, request)
        if error:
            launcher.kill_worker(pid)
            connection.close()
            raise ChildProcessError(error)
        return _Worker(pid, channel, Watchdog(pid, scratch_directory, self.config.limits))

    def _execute_job(self, worker: _Worker, job: _Job) -> Any:
        job.finished_statement_count = 0
        try:
            reply = self._wait_for_reply(worker, job)
            if isinstance(reply, protocol.CellReply):
                return self._validate_cell_reply(reply)
            return reply
        except CellAbortedError:
            self.check_machine()
            job.truncate()
            raise

    def _wait_for_reply(self, worker: _Worker, job: _Job) -> protocol.Message:
        limits = self.config.limits
        reply_class: type[protocol.Message] = protocol.CellReply
        max_bytes = (MAX_JSON_BYTES_PER_CHARACTER * limits.output_mb + 1) * MB
        if isinstance(job.request, protocol.GetAnswer):
            reply_class = protocol.AnswerReply
            max_bytes = MAX_ANSWER_BYTES
        cell_time = TimeUsage()
        timeout = None
        kill_after_seconds = float("inf")
        try:
            worker.channel.send(job.request, SEND_TIMEOUT_SECONDS)
            while True:
                message = worker.channel.poll(POLL_INTERVAL_SECONDS, max_bytes)
                cell_time += self._poll_watchdog(worker)
                if timeout is None and (timeout := cell_time.describe_timeout(limits.cell_seconds)):
                    kill_after_seconds = cell_time.total_seconds + INTERRUPT_GRACE_SECONDS
                    os.kill(worker.pid, signal.SIGINT)
                if isinstance(message, reply_class):
                    break
                if cell_time.total_seconds > kill_after_seconds:
                    raise ConnectionError("the worker ignored SIGINT")
                _handle_notification(message, worker, job)
        except OSError:
            self._kill_worker()
            if timeout is None:
                raise self._explain_worker_death(job) from None
        if timeout:
            raise CellAbortedError(f"it {timeout}")
        assert message is not None
        return message

    def _explain_worker_death(self, job: _Job) -> Exception:
        """Return the exception to raise. A job is to blame only if it kills two lone workers."""
        if self.config.is_concurrent:
            return MachineError("The worker process died. Grade again.")
        job.death_count += 1
        if job.death_count == 1:
            return _ReplayRequired()
        return CellAbortedError("it crashed Python")

    def _validate_cell_reply(self, reply: protocol.CellReply) -> protocol.CellReply:
        outputs = validate_outputs(reply.outputs)
        errors = [output for output in outputs if output["output_type"] == "error"]
        if any(error["ename"] == "MemoryError" for error in errors):
            self._kill_worker()  # the memory that the cell still holds would starve later cells
            if self.config.is_concurrent:  # other workers may have taken the machine's memory
                raise MachineError("The worker process ran out of memory. Grade again.")
            raise CellAbortedError(describe_memory_limit(self.config.limits))
        if errors:
            self.check_machine(errors[0]["evalue"])
        is_module_name = isinstance(reply.missing_module, str) and all(
            part.isidentifier() for part in reply.missing_module.split(".")
        )
        return protocol.CellReply(outputs, reply.missing_module if is_module_name else None)

    def _poll_watchdog(self, worker: _Worker) -> TimeUsage:
        """Enforce all limits but the cell's timeout. Return the time used since the last poll."""
        if not (self._polls_every_request or worker.watchdog.is_poll_due()):
            return TimeUsage()
        used_time, exceeded_limit = worker.watchdog.poll()
        self._notebook_time += used_time
        timeout = self._notebook_time.describe_timeout(self.config.limits.notebook_seconds)
        if timeout:
            raise UngradableError(
                f"The notebook {timeout} in all. "
                "Look for endless loops, or raise c.Grader.notebook_seconds."
            )
        if self.config.deadline is not None and time.monotonic() > self.config.deadline:
            raise RetryableError(
                "The notebook did not finish before the autograder's timeout. "
                "Look for endless loops, or raise the timeout."
            )
        if exceeded_limit:
            self._kill_worker()
            if self._polls_every_request:
                raise CellAbortedError(exceeded_limit)
            # Several cells may have run since the last poll. A replay shows which one is at fault.
            self._polls_every_request = True
            raise _ReplayRequired
        return used_time

    def _kill_worker(self) -> None:
        if self._worker:
            self.config.launcher.kill_worker(self._worker.pid)
            self._worker.channel.connection.close()
            self._worker = None

    def _discard_worker(self) -> None:
        self._kill_worker()
        if self._scratch:
            with suppress(RecursionError):
                self._scratch.cleanup()


def _request_start(channel: protocol.Channel, request: protocol.Start) -> str | None:
    """Send `request`, and return the reason why the worker must not be used, if there is one."""
    try:
        channel.send(request)
        reply = channel.receive()
    except OSError as error:
        return f"its process did not start ({error})"
    assert isinstance(reply, protocol.Started)  # no student code has run yet
    return reply.error


def _handle_notification(message: protocol.Message | None, worker: _Worker, job: _Job) -> None:
    """Act on a message that precedes the reply. Ignore one whose fields are invalid."""
    match message:
        case protocol.Progress(int(count)):
            job.finished_statement_count = count
        case protocol.SendSignal(int(pid), int(signal_number)) if pid > 0:
            with suppress(OSError, OverflowError):
                if os.getpgid(pid) == worker.pid:
                    os.kill(pid, signal_number)
