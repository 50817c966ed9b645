"""Runs code in a worker, under a chosen sandbox backend."""

import base64
import io
import os
from dataclasses import replace

import pytest
from matplotlib.image import imread

from slrhelpers.execution.protocol import RunCell
from slrhelpers.execution.sandbox import backends
from slrhelpers.grading.settings import make_execution_config

requires_landlock = pytest.mark.skipif(
    "Landlock" not in backends.list_available_backends(), reason="needs Landlock"
)
requires_root = pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs root")
# The strongest backend on this machine, and the one that root falls back to.
BACKENDS = [
    *backends.list_available_backends()[:1],
    pytest.param("chroot", marks=[requires_root, pytest.mark.slow]),
]


def make_backend_config(course_fixture, backend):
    config = make_execution_config(course_fixture.course, course_fixture.launcher)
    return replace(config, backends=(backend,))


def run_cell(client, source):
    return client.run(RunCell(source)).outputs


def get_error_name(client, source):
    """Run `source`, and return the name of the error that it raises, or None."""
    return next((output["ename"] for output in run_cell(client, source) if "ename" in output), None)


def get_printed_text(client, source):
    """Run `source`, and return what it prints, followed by the message of any error."""
    outputs = run_cell(client, source)
    return "".join(output.get("text") or output.get("evalue", "") for output in outputs)


def decode_png(base64_text):
    return imread(io.BytesIO(base64.b64decode(base64_text)))
