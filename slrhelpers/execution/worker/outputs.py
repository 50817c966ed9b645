"""Turns the kernel's messages and the process's streams into cell outputs, as a frontend does."""

import io
import json
import os
import sys
import tempfile
import warnings
from collections.abc import Callable
from typing import Any, TextIO

from jupyter_client.jsonutil import json_default

from slrhelpers.execution.protocol import Output

TRUNCATION_NOTICE = "\n[The rest of this cell's output is left out: it is past the size limit.]\n"
STREAM_DESCRIPTORS = {"stdout": 1, "stderr": 2}
STREAM_OVERHEAD_BYTES = 60  # the size of an empty stream output in a notebook file
MAX_SCORE_RESULT_BYTES = 200  # a longer execute_result cannot be partial credit
MAX_ERROR_CHARACTERS = 5000
MAX_TRACEBACK_ENTRIES = 10


class OutputCollector:
    """Collects the outputs of the current cell, up to `max_bytes`."""

    def __init__(self) -> None:
        self.max_bytes = sys.maxsize
        self.warning_stream_name = "stderr"
        self._capture_files: dict[str, io.FileIO] = {}
        self._capturing_widget_ids: set[str] = set()
        self._outputs: list[Output] = []
        self._byte_count = 0
        self._is_clear_pending = False

    def capture_streams(self) -> None:
        """Redirect sys.stdout, sys.stderr and warnings to this collector."""
        sys.stdout = _CollectedStream(self, "stdout")
        sys.stderr = _CollectedStream(self, "stderr")
        warnings.showwarning = self._wrap_showwarning(warnings.showwarning, sys.stderr)

    def capture_descriptors(self) -> None:
        """Also collect what child processes and C libraries write, as ipykernel does."""
        for name, descriptor in STREAM_DESCRIPTORS.items():
            self._capture_files[name] = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
            os.dup2(self._capture_files[name].fileno(), descriptor)

    def handle_message(self, message_type: str, content: dict[str, Any]) -> None:
        """Apply one IOPub message of the Jupyter protocol."""
        self._read_capture_files()
        display_id = (content.get("transient") or {}).get("display_id")
        match message_type:
            case "stream":
                self._append_text(content["name"], content["text"])
            case "display_data" | "execute_result":
                output = {"output_type": message_type, **_serialize_bundle(content)}
                self._append_output(output, display_id)
            case "update_display_data":
                for output in self._outputs:
                    if output.get("display_id") == display_id:
                        output.update(_serialize_bundle(content))
            case "error":
                self._append_output(format_error(content))
            case "clear_output" if not self._capturing_widget_ids:
                self._is_clear_pending = True
                if not content["wait"]:
                    self._apply_pending_clear()
            case "comm_msg":
                # An Output widget receives the cell's outputs for as long as its msg_id is set.
                state = content["data"].get("state", {})
                if state.get("msg_id"):
                    self._capturing_widget_ids.add(content["comm_id"])
                elif "msg_id" in state:
                    self._capturing_widget_ids.discard(content["comm_id"])

    def write(self, stream_name: str, text: str) -> None:
        self._read_capture_files()
        self._append_text(stream_name, text)

    def pop_outputs(self) -> list[Output]:
        """Return the outputs of the cell that has just run, and start collecting for the next."""
        self._read_capture_files()
        outputs = self._outputs
        for output in outputs:
            output.pop("display_id", None)
            if "text" in output:
                output["text"] = "".join(output["text"])
        if self._byte_count > self.max_bytes:
            outputs.append({"output_type": "stream", "name": "stdout", "text": TRUNCATION_NOTICE})
        self._capturing_widget_ids.clear()
        self._is_clear_pending = True
        self._apply_pending_clear()
        return outputs

    def _apply_pending_clear(self) -> None:
        if self._is_clear_pending:
            self._is_clear_pending = False
            self._outputs = []
            self._byte_count = 0

    def _reserve_bytes(self, byte_count: int) -> int:
        """Count `byte_count` against the limit, and return how many of those bytes fit."""
        remaining_bytes = max(0, self.max_bytes - self._byte_count)
        self._byte_count += byte_count
        return min(byte_count, remaining_bytes)

    def _append_output(self, output: Output, display_id: str | None = None) -> None:
        if self._capturing_widget_ids:
            return
        self._apply_pending_clear()
        byte_count = len(json.dumps(output))
        # These determine a test's score, so they are kept even past the limit.
        affects_score = output["output_type"] == "error" or (
            output["output_type"] == "execute_result" and byte_count < MAX_SCORE_RESULT_BYTES
        )
        if affects_score or self._reserve_bytes(byte_count) == byte_count:
            self._outputs.append(output | {"display_id": display_id})

    def _append_text(self, stream_name: str, text: str) -> None:
        if self._capturing_widget_ids or not text:
            return
        self._apply_pending_clear()
        kept_text = text[: self._reserve_bytes(len(text))]
        if not kept_text:
            # Any text on stderr fails a test, so the limit must not hide that there was some.
            has_stderr = any(output.get("name") == "stderr" for output in reversed(self._outputs))
            if stream_name != "stderr" or has_stderr:
                return
            kept_text = text[:MAX_ERROR_CHARACTERS]
        if not self._outputs or self._outputs[-1].get("name") != stream_name:
            self._outputs.append({"output_type": "stream", "name": stream_name, "text": []})
            self._byte_count += STREAM_OVERHEAD_BYTES
        self._outputs[-1]["text"].append(kept_text)

    def _read_capture_files(self) -> None:
        for stream_name, file in self._capture_files.items():
            if os.fstat(file.fileno()).st_size:
                file.seek(0)
                content = file.read(self.max_bytes + 1)
                file.seek(0)
                file.truncate()
                self._append_text(stream_name, content.decode(errors="replace"))

    def _wrap_showwarning(self, original: Callable[..., None], stderr: object) -> Any:
        def show_warning(
            message: Warning | str,
            category: type[Warning],
            filename: str,
            lineno: int,
            file: TextIO | None = None,
            line: str | None = None,
        ) -> None:
            if file is None and sys.stderr is stderr:
                text = warnings.formatwarning(message, category, filename, lineno, line)
                self.write(self.warning_stream_name, text)
            else:
                original(message, category, filename, lineno, file, line)

        return show_warning


def format_error(content: dict[str, Any]) -> Output:
    """Return an error output of bounded size, from an error message or a failed reply."""
    entries = content["traceback"][-MAX_TRACEBACK_ENTRIES:]
    return {
        "output_type": "error",
        "ename": content["ename"],
        "evalue": content["evalue"][:MAX_ERROR_CHARACTERS],
        "traceback": [entry[:MAX_ERROR_CHARACTERS] for entry in entries],
    }


def _serialize_bundle(content: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of a message's data and metadata that holds only JSON types."""
    bundle = {"data": content["data"], "metadata": content["metadata"] or {}}
    return json.loads(json.dumps(bundle, default=json_default, skipkeys=True))


class _CollectedStream(io.TextIOBase):
    """Replaces ipykernel's OutStream, which needs a thread and ZeroMQ sockets."""

    encoding = "UTF-8"

    def __init__(self, collector: OutputCollector, name: str) -> None:
        self._collector = collector
        self.name = name

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text)}")
        self._collector.write(self.name, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return STREAM_DESCRIPTORS[self.name]
