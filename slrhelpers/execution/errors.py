"""The ways in which running a submission can fail."""


class CellAbortedError(Exception):
    """A request timed out, crashed the worker or exceeded a limit. Later requests still run."""


class UngradableError(Exception):
    """The submission gets no score. The message gives the cause and the next step."""


class RetryableError(UngradableError):
    """The cause is not in the submission, so the next grading run tries it again."""


class MachineError(RetryableError):
    """The machine failed, perhaps only because it was running other notebooks too."""
