"""Writing messages to nbgrader's log, which Formgrader shows in a dialog."""

import logging
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

from nbgrader.converters import NbGraderException
from nbgrader.exchange import ExchangeError

from slrhelpers.course.terminal import escape_control_characters
from slrhelpers.errors import UserError

DIALOG_WIDTH = 66  # in characters; the dialog does not wrap, and a line starts with its level


class ReportedError(NbGraderException, ExchangeError):
    """A failure whose cause is in the log. nbgrader's commands catch one of its base classes."""

    # Formgrader shows traceback.format_exc() for any failure. This reduces that to one line.
    __traceback__ = None


def log_message(log: logging.Logger, message: str, level: int = logging.INFO) -> None:
    """Log `message`, wrapped to DIALOG_WIDTH and with its control characters escaped."""
    lines = escape_control_characters(message).splitlines()
    wrapped_lines = [textwrap.fill(line, DIALOG_WIDTH, break_on_hyphens=False) for line in lines]
    log.log(level, "%s", "\n".join(wrapped_lines))


@contextmanager
def report_user_errors(log: logging.Logger) -> Iterator[None]:
    """Log a UserError or an OSError as a message, and raise ReportedError in its place."""
    try:
        yield
    except (UserError, OSError) as error:
        log_message(log, str(error), logging.ERROR)
        raise ReportedError("see the log above.") from None
