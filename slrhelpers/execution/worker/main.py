"""The worker's main loop: enter the sandbox, then serve the grader's requests."""

import asyncio
import gc
import os
import re
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NoReturn

import numpy as np
from IPython.display import display

from slrhelpers.checks.serialize.figures import find_axes
from slrhelpers.checks.serialize.variables import serialize_variable
from slrhelpers.course.files import is_notebook
from slrhelpers.execution import protocol
from slrhelpers.execution.limits import MB, Limits, set_resource_limits
from slrhelpers.execution.sandbox import backends, self_test
from slrhelpers.execution.worker.compatibility_shims import install_shims
from slrhelpers.execution.worker.guards import GuardedKernel
from slrhelpers.execution.worker.kernel import GradingKernel
from slrhelpers.execution.worker.lab_state import LabState
from slrhelpers.execution.worker.patching import replace_attribute
from slrhelpers.execution.worker.process_pools import patch_process_pools
from slrhelpers.execution.worker.wildcards import WildcardDetector

BACKGROUND_TASK_SECONDS = 0.01
MAX_REPORTED_VIOLATIONS = 3
PANDAS_DEPENDENCY_MESSAGE = re.compile(r"`Import (\w+)` failed")


class Worker:
    """The fork server constructs one worker, and calls `serve` in each of its forks."""

    def __init__(self, kernel: GradingKernel) -> None:
        self._kernel = kernel
        self._lab_state = LabState(kernel)

    def serve(self, connection: socket.socket) -> NoReturn:
        """Serve requests from `connection` until it closes, and then exit the process."""
        try:
            self._channel = protocol.Channel(connection)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            loop = asyncio.SelectorEventLoop()
            task = loop.create_task(self._serve_requests())
            # Student code can make the loop exit early, by stopping it or by re-entering it.
            while not (task.done() or loop.is_closed()):
                with suppress(Exception, KeyboardInterrupt):
                    loop.run_until_complete(task)
        finally:
            os._exit(0)

    async def _serve_requests(self) -> None:
        start_request = self._channel.receive()
        assert isinstance(start_request, protocol.Start)
        try:
            self._start(start_request)
        except Exception as error:
            self._channel.send(protocol.Started(str(error) or repr(error)))
            return
        self._channel.send(protocol.Started())
        while True:
            request = self._channel.receive()
            signal.signal(signal.SIGINT, signal.default_int_handler)
            if isinstance(request, protocol.RunCell | protocol.RunTest):
                await _run_background_tasks()
            reply = await self._handle_request(request)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            self._channel.send(reply)

    def _start(self, request: protocol.Start) -> None:
        scratch_directory = Path(request.scratch_directory)
        work_directory = scratch_directory / "work"
        home_directory = scratch_directory / "home"
        limits = Limits(**request.limits)
        os.chdir(work_directory)
        os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(home_directory)))
        tempfile.tempdir = str(home_directory)
        self._kernel.collector.max_bytes = int(limits.output_mb * MB)
        self._kernel.attach_to_worker()
        if sys.platform == "linux":
            set_resource_limits(limits)
        if request.backend != backends.NO_SANDBOX:
            _enter_tested_sandbox(request)

        sys.path.insert(0, "")
        np.random.seed()  # Python reseeds its own generator after a fork, but numpy does not
        gc.enable()
        patch_process_pools(
            lambda pid, number: self._channel.send(protocol.SendSignal(pid, number))
        )
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._detach_child_process)
        file_names = [*request.student_file_names, *request.lab_file_names]
        self._path_shims = install_shims(
            list(filter(_is_data_file, file_names)), home_directory / ".redirected"
        )
        detector = WildcardDetector(work_directory, request.lab_file_names)
        self._guarded_kernel = GuardedKernel(self._kernel, self._lab_state, detector)

    def _detach_child_process(self) -> None:
        """Stop a fork of this worker from replying, and make it print to the captured files."""
        self._channel.connection.close()
        sys.stdout = sys.__stdout__
        sys.stderr = sys.__stderr__

    async def _handle_request(self, request: protocol.Message) -> protocol.Message:
        shell = self._kernel.shell
        collector = self._kernel.collector
        match request:
            case protocol.RunCell():
                outputs = await self._run_cell(request)
                return protocol.CellReply(outputs, self._find_missing_module())
            case protocol.RunTest():
                with replace_attribute(self._path_shims, "test_source", request.source):
                    outputs = await self._guarded_kernel.run_test(request)
                return protocol.CellReply(outputs, self._find_missing_module())
            case protocol.DrawFigures(figure_key):
                shell.display_formatter.display_deferred_figures(figure_key)
                return protocol.CellReply(collector.pop_outputs())
            case protocol.DrawVariable(name):
                axes = find_axes(shell.user_ns.get(name))
                display(*dict.fromkeys(each.get_figure(root=True) for each in axes))
                return protocol.CellReply(collector.pop_outputs())
            case protocol.GetAnswer(query):
                answer = serialize_variable(shell.user_ns, query)
                collector.pop_outputs()  # whatever the student's functions printed
                return protocol.AnswerReply(answer)
        raise TypeError(f"unexpected request: {request!r}")

    async def _run_cell(self, request: protocol.RunCell) -> list[protocol.Output]:
        statement_indexes = count()

        def should_run_statement() -> bool:
            index = next(statement_indexes)
            if index > 0:
                self._channel.send(protocol.Progress(index))
            return index != request.statement_limit

        with (
            replace_attribute(self._kernel, "should_run_statement", should_run_statement),
            self._kernel.shell.display_formatter.use_options(request),
        ):
            if request.is_lab_code:
                return await self._guarded_kernel.run_lab_cell(
                    request.source, request.defined_names
                )
            return await self._guarded_kernel.run_student_cell(request.source)

    def _find_missing_module(self) -> str | None:
        """Return the uninstalled module that caused the last cell's error, if one did."""
        result = self._kernel.shell.last_execution_result
        error = result.error_in_exec if result else None
        # A library may raise its own ImportError for an optional dependency.
        while isinstance(error, ImportError):
            if isinstance(error, ModuleNotFoundError) and error.name:
                package_name, _, submodule_name = error.name.partition(".")
                # Installing cannot fix a misspelled submodule, except in a namespace package.
                is_installed = getattr(sys.modules.get(package_name), "__file__", None) is not None
                return None if submodule_name and is_installed else error.name
            if error.path and getattr(error, "name_from", None) is None:
                return error.name  # an extension module that lacks a system library
            pandas_match = PANDAS_DEPENDENCY_MESSAGE.search(str(error))
            if pandas_match:
                return pandas_match[1]
            error = error.__cause__ or error.__context__
        return None


async def _run_background_tasks() -> None:
    """Let the student's asyncio tasks progress, as they do between two cells in Jupyter."""
    has_other_tasks = len(asyncio.all_tasks()) > 1
    await asyncio.sleep(BACKGROUND_TASK_SECONDS if has_other_tasks else 0)


def _is_data_file(name: str) -> bool:
    return not (is_notebook(name) or name.startswith(protocol.STORE_DIRECTORY))


def _enter_tested_sandbox(request: protocol.Start) -> None:
    """Enter the sandbox, and raise PermissionError if it fails the self-test."""
    scratch_directory = Path(request.scratch_directory)
    private_paths = [Path(path) for path in request.private_paths]
    backends.enter_sandbox(request.backend, scratch_directory, private_paths)
    targets = self_test.SelfTestTargets(**request.self_test_targets)
    violations = list(self_test.find_violations(scratch_directory, private_paths, targets))
    if violations:
        raise PermissionError("; ".join(violations[:MAX_REPORTED_VIOLATIONS]))
