"""Where a check gets its answers and records its results: a notebook's kernel, or the grader."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from slrhelpers.checks.plan import Call
from slrhelpers.checks.serialize.variables import serialize_variable
from slrhelpers.errors import wrap_message

# Requests and replies are JSON. A reply comes from the student's process, so it is untrusted.
Fetch = Callable[[dict[str, Any]], Any]


class AnswerUnavailableError(Exception):
    """The student's process hung or died while it serialized an answer. The message says which."""


class CheckFailed(AssertionError):
    """An answer earned no points. The message is for the student."""

    def _render_traceback_(self) -> list[str]:
        return [wrap_message(str(self))]


@dataclass(frozen=True)
class CheckResult:
    """What a check concluded about one answer, as staff see it."""

    name: str
    outcome: str  # the value of an Outcome
    message: str
    mistake: str | None = None  # a short label, the same for every student who made the mistake
    lesson: str | None = None  # the lesson to reread, as "03-least-squares"
    value: float | str | None = None  # the answer, if it is a few numbers, a choice or a formula
    sample_id: str | None = None  # the id that the student's sample was drawn with
    advice: str | None = None  # the mistake or a first step, with none of the student's own text
    staff_note: str | None = None  # something about the submission that staff should know


class LastRun(NamedTuple):
    """The latest check of an answer. If its `fingerprint` would now differ, it is out of date."""

    call: Call
    fingerprint: object


@dataclass
class Session:
    """One student's run through one lab."""

    fetch: Fetch
    show: Callable[[str], object]
    data_directory: Path
    is_grading: bool = False  # if so, checks give their full result even in an assessed lab
    results: list[CheckResult] = field(default_factory=list)
    is_assessed: bool = False
    # The lab's checks, in order. A check that is not listed is added when it first runs.
    plan: list[Call] = field(default_factory=list)
    last_runs: dict[str, LastRun] = field(default_factory=dict)  # by the answer's name

    @property
    def reveals_verdicts(self) -> bool:
        """Whether a check may say if an answer is correct."""
        return self.is_grading or not self.is_assessed


_active_session: ContextVar[Session] = ContextVar("session")


@contextmanager
def use_session(session: Session) -> Iterator[None]:
    """Make `session` the current one for the checks that this thread runs."""
    token = _active_session.set(session)
    try:
        yield
    finally:
        _active_session.reset(token)


def get_current_session() -> Session:
    """Return the session from `use_session`, or else the session of this notebook's kernel."""
    return _active_session.get(None) or _get_kernel_session()


@cache
def _get_kernel_session() -> Session:
    return Session(
        # IPython makes the notebook's namespace the main module.
        fetch=lambda request: serialize_variable(vars(sys.modules["__main__"]), request),
        show=lambda message: print(wrap_message(message)),
        data_directory=Path.cwd(),
        is_grading=os.environ.get("NBGRADER_EXECUTION") == "autograde",
    )
