"""Validates cell outputs that come from a worker or from a submitted notebook."""

import re
from typing import Any

from slrhelpers.execution.protocol import Output

JSON_MIME_TYPE = re.compile(r"application/(.*\+)?json")
ABORTED_ERROR_NAME = "CellStopped"  # stored in autograded notebooks


def make_error_output(name: str, message: str) -> Output:
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": [message]}


def find_error(outputs: list[Output]) -> Output | None:
    return next((output for output in outputs if output["output_type"] == "error"), None)


def validate_outputs(untrusted_outputs: Any) -> list[Output]:
    """Return `untrusted_outputs` in the notebook format, or one error output if any is invalid."""
    try:
        return [_validate_output(output) for output in untrusted_outputs]
    except AttributeError, KeyError, TypeError, ValueError:
        return [make_error_output(ABORTED_ERROR_NAME, "This cell's output could not be read.")]


def _validate_output(output: Output) -> Output:
    output_type = output["output_type"]
    if output_type == "stream":
        name = "stderr" if output["name"] == "stderr" else "stdout"
        return {"output_type": output_type, "name": name, "text": _join_lines(output["text"])}
    if output_type == "error":
        error = make_error_output(str(output["ename"]), str(output["evalue"]))
        return error | {"traceback": [str(line) for line in output["traceback"]]}
    if output_type not in ("display_data", "execute_result"):
        raise ValueError(f"unknown output_type: {output_type!r}")
    data = {
        mime_type: value if JSON_MIME_TYPE.fullmatch(mime_type) else _join_lines(value)
        for mime_type, value in output["data"].items()
    }
    return {"output_type": output_type, "data": data, "metadata": dict(output["metadata"])}


def _join_lines(text: object) -> str:
    return "".join(text) if isinstance(text, list) else str(text)
