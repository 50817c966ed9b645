"""ipykernel's own kernel, adapted to run with no sockets, threads, terminal or screen."""

import logging
import os
import subprocess
import sys
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ipykernel.zmqshell
from ipykernel.compiler import XCachingCompiler, get_tmp_directory
from ipykernel.ipkernel import IPythonKernel
from IPython.external.pickleshare import PickleShareDB
from jupyter_client.session import Session
from tornado.platform.asyncio import AsyncIOLoop
from traitlets import Type
from traitlets.config import Config

from slrhelpers.execution.protocol import STORE_DIRECTORY, Output
from slrhelpers.execution.worker.formatter import DeferredFormatter
from slrhelpers.execution.worker.outputs import OutputCollector, format_error

INSTALLER_MAGICS = ("pip", "conda", "mamba", "micromamba", "uv")


class CollectingSession(Session):
    """Passes each message to `collector` instead of sending it through ZeroMQ."""

    collector: OutputCollector

    def send(self, stream: Any, msg_or_type: Any, content: Any = None, *_: Any, **__: Any) -> None:
        if isinstance(msg_or_type, dict):
            self.collector.handle_message(msg_or_type["msg_type"], msg_or_type["content"])
        else:
            self.collector.handle_message(msg_or_type, content)


class CellCompiler(XCachingCompiler):
    def get_code_name(self, raw_code: str, code: str, number: int) -> str:
        """Return a file name of ipykernel's form, without its slow pure-Python hash."""
        return f"{get_tmp_directory()}{os.sep}{zlib.crc32(raw_code.encode(errors='replace'))}.py"


class GradingShell(ipykernel.zmqshell.ZMQInteractiveShell):
    display_formatter: DeferredFormatter

    def init_display_formatter(self) -> None:
        self.display_formatter = DeferredFormatter(parent=self)
        self.configurables.append(self.display_formatter)

    def should_run_async(self, raw_cell: str, **kwargs: Any) -> bool:
        """Skip the trial compilation of a cell that has no keyword for asynchronous code."""
        source = kwargs.get("transformed_cell") or raw_cell
        has_keyword = "await" in source or "async" in source
        return has_keyword and super().should_run_async(raw_cell, **kwargs)

    async def run_code(self, *args: Any, **kwargs: Any) -> bool:
        """Run one statement, and return whether the cell must end."""
        if not self.kernel.should_run_statement():
            return True
        return await super().run_code(*args, **kwargs)

    def ask_exit(self) -> None:
        """Ignore `exit()`. In Jupyter too, the rest of the cell still runs."""

    def enable_gui(self, gui: Any = None) -> None:
        """Ignore a request for a GUI event loop."""

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """Use the inline backend whatever `gui` is, because there is no screen."""
        gui_and_backend = super().enable_matplotlib("inline")
        # This hook would redraw each open figure after its cell, and discard the image.
        sys.modules["matplotlib.pyplot"].uninstall_repl_displayhook()
        return gui_and_backend


class GradingKernel(IPythonKernel):
    compiler_class = Type(CellCompiler)
    shell_class = Type(GradingShell)
    shell: GradingShell
    collector: OutputCollector
    # Called before each top-level statement. If it returns False, the cell ends there.
    should_run_statement: Callable[[], bool]

    def attach_to_worker(self) -> None:
        """Create the state that a worker cannot inherit. The event loop must be running."""
        self.io_loop = AsyncIOLoop.current()
        self.shell.db = PickleShareDB(Path(STORE_DIRECTORY).resolve())
        self.collector.capture_descriptors()

    async def execute_cell(self, source: str) -> list[Output]:
        """Run `source` as Jupyter does, and return the outputs that nbgrader would record."""
        assert self.session is not None
        self.set_parent([], self.session.msg("execute_request", {"code": source}))
        reply = await self.do_execute(source, silent=False)
        outputs = self.collector.pop_outputs()
        # The code may have hidden or cleared its error. nbgrader then takes it from the reply.
        error_names = [output.get("ename") for output in outputs]
        if reply["status"] == "error" and reply["ename"] not in error_names:
            outputs.append(format_error(reply))
        return outputs


def create_kernel() -> GradingKernel:
    """Create this process's only kernel, and redirect the standard streams to its collector."""
    config = Config()
    config.HistoryManager.enabled = False  # its database thread would not survive a fork
    config.InteractiveShell.colors = "nocolor"
    config.InteractiveShell.xmode = "Plain"
    collector = OutputCollector()
    collector.capture_streams()
    session = CollectingSession()
    session.collector = collector
    log = logging.getLogger(__name__)
    log.propagate = False  # a handler that a cell adds must not print the kernel's records
    # With no debugpy, ipykernel starts no debugger, which saves importing it.
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    kernel = GradingKernel.instance(
        config=config,
        session=session,
        log=log,
        shell_channel_thread=SimpleNamespace(parent_thread=threading.current_thread()),
    )
    del sys.modules["debugpy"]
    kernel.collector = collector
    kernel.should_run_statement = lambda: True
    kernel.shell.run_line_magic("load_ext", "storemagic")  # as IPKernelApp does
    for name in INSTALLER_MAGICS:
        kernel.shell.register_magic_function(_skip_installation, magic_name=name)
    ipykernel.zmqshell.system = _run_shell_command
    return kernel


def _run_shell_command(cmd: str) -> int:
    """Run `!cmd` without the pseudoterminal that IPython uses, which the sandbox denies."""
    return subprocess.run(cmd, shell=True, stderr=subprocess.STDOUT).returncode


def _skip_installation(line: str) -> None:
    print("Nothing is installed while a notebook is graded.")
