"""The messages between the grader and a worker, and the channel that carries them.

Each message is one line of JSON. Student code can forge any message from a worker, so the
protocol never uses pickle, and the grader validates each field that it reads.
"""

import json
import socket
from dataclasses import dataclass, field
from typing import Any, get_args

Output = dict[str, Any]  # one cell output, in the notebook format
# Keys that a worker adds to the metadata of an output.
DEFERRED_FIGURE_KEY = "slr_deferred"
SUBSTITUTED_FILE_KEY = "slr_substituted"
STORE_DIRECTORY = "../home/.store"  # the database of `%store`, from the working directory
RECEIVE_BUFFER_BYTES = 65_536


@dataclass(frozen=True)
class Start:
    """The first request. The worker enters its sandbox and replies with `Started`."""

    scratch_directory: str
    limits: dict[str, Any]  # the fields of `Limits`
    backend: str
    private_paths: list[str]
    self_test_targets: dict[str, Any]  # the fields of `SelfTestTargets`; empty without a sandbox
    student_file_names: list[str]
    lab_file_names: list[str]


@dataclass(frozen=True)
class RunCell:
    """Run a cell that is not a test. The reply is a `CellReply`."""

    source: str
    is_lab_code: bool = False
    defined_names: list[str] = field(default_factory=list)  # what lab code imports or defines
    skips_formatting: bool = False  # displayed objects produce no output
    skips_table_text: bool = False  # a small DataFrame gives only HTML, which feedback shows
    figure_key: int | None = None  # defers the figures until a `DrawFigures` with this key
    statement_limit: int | None = None  # runs only this many top-level statements


@dataclass(frozen=True)
class RunTest:
    """Run a plain test cell under the guards. The reply is a `CellReply`."""

    source: str
    released_source: str  # without the hidden tests; this is what the input history records
    defined_names: list[str]
    protected_names: list[str]  # built-ins and lab definitions, which a student cannot shadow
    answer_names: list[str]  # the other global names that the test reads


@dataclass(frozen=True)
class DrawFigures:
    """Display the figures that a `RunCell` deferred. The reply is a `CellReply`."""

    figure_key: int


@dataclass(frozen=True)
class DrawVariable:
    """Display the plot that a variable holds, if any. The reply is a `CellReply`."""

    name: str


@dataclass(frozen=True)
class GetAnswer:
    """Serialize a variable for a check. The reply is an `AnswerReply`."""

    query: dict[str, Any]


@dataclass(frozen=True)
class Started:
    error: str | None = None  # why the worker must not be used


@dataclass(frozen=True)
class CellReply:
    outputs: list[Output]
    missing_module: str | None = None  # a module that is not installed, if that caused an error


@dataclass(frozen=True)
class AnswerReply:
    answer: Any


@dataclass(frozen=True)
class Progress:
    """Sent while a cell runs, so that a replay can stop before a statement that crashes."""

    finished_statement_count: int


@dataclass(frozen=True)
class SendSignal:
    """Asks the grader to signal a child process, where the sandbox denies that to the worker."""

    pid: int
    signal_number: int


CellRequest = RunCell | RunTest | DrawFigures | DrawVariable
Request = Start | CellRequest | GetAnswer
Message = Request | Started | CellReply | AnswerReply | Progress | SendSignal
MESSAGE_CLASSES = {message_class.__name__: message_class for message_class in get_args(Message)}


class Channel:
    """Sends and receives messages on a connected socket."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self._buffer = bytearray()

    def send(self, message: Message, timeout: float | None = None) -> None:
        line = json.dumps([type(message).__name__, vars(message)]) + "\n"
        self.connection.settimeout(timeout)
        self.connection.sendall(line.encode())

    def poll(self, timeout: float | None, max_bytes: float = 1e9) -> Message | None:
        """Return the next message, or None if one read within `timeout` does not complete it.

        Raises ConnectionError if the peer has closed the socket, or has sent an invalid message
        or one longer than `max_bytes`.
        """
        line_end = self._buffer.find(b"\n")
        if line_end < 0:
            self.connection.settimeout(timeout)
            try:
                chunk = self.connection.recv(RECEIVE_BUFFER_BYTES)
            except TimeoutError:
                return None
            if not chunk:
                raise ConnectionError("the connection is closed")
            if len(self._buffer) > max_bytes:
                raise ConnectionError(f"the message is longer than {max_bytes:g} bytes")
            self._buffer += chunk
            line_end = self._buffer.find(b"\n", -len(chunk))
            if line_end < 0:
                return None
        line = self._buffer[:line_end]
        del self._buffer[: line_end + 1]
        try:
            class_name, fields = json.loads(line)
            return MESSAGE_CLASSES[class_name](**fields)
        except (KeyError, RecursionError, TypeError, ValueError) as error:
            raise ConnectionError("the message is invalid") from error

    def receive(self) -> Message:
        """Block until the next message arrives. Use this only with a trusted peer."""
        while True:
            message = self.poll(timeout=None)
            if message is not None:
                return message
