"""Tells a failure of the machine from an error in the student's code.

Student code can raise any exception, so an error message alone proves nothing. The grader
confirms each failure from its own process.
"""

import errno
import os
import shutil
import tempfile
import threading
from pathlib import Path

from slrhelpers.execution.limits import MB, Limits

PROBE_BYTES = 65_536


def find_machine_failure(directory: Path, limits: Limits, error_text: str = "") -> str | None:
    """Return why the machine cannot run notebooks in `directory`, or None if it can.

    `error_text` is what a failed cell reported. A library may delete its partial file after a
    failed write, so a reported full disk also counts if less than `limits.disk_mb` is free.
    """
    try:
        with tempfile.TemporaryFile(dir=directory) as file:
            file.write(bytes(PROBE_BYTES))
        if os.strerror(errno.ENOSPC) in error_text:
            free_mb = shutil.disk_usage(directory).free / MB
            if free_mb < limits.disk_mb:
                return f"only {free_mb:.0f} MB is free in {directory.parent}"
    except OSError as error:
        return f"{directory.parent} cannot be written to: {error.strerror}"
    try:
        threading.Thread().start()
    except RuntimeError:
        return "no more processes or threads can be started"
    return None
