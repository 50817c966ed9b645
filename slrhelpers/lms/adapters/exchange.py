"""nbgrader's exchange. It keeps every attempt itself, so one per student is taken from it."""

import re
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from nbgrader.exchange import ExchangeFactory
from nbgrader.exchange.default import ExchangeCollect

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab
from slrhelpers.course.times import InvalidTimeError, get_exchange_timezone, parse_timestamp
from slrhelpers.errors import UserError
from slrhelpers.gradebook.deadlines import load_student_due_dates
from slrhelpers.gradebook.submission_metadata import EXCHANGE_SOURCE, LmsAccount
from slrhelpers.lms.adapters.base import Attempt, Download, SourceAdapter, group_files
from slrhelpers.lms.archive import DownloadFile, iter_directory_files

FILENAME = re.compile(r"^(?P<prefix>[^/]+)/(?P<filename>.+)")
# A directory is named "<login>+<lab>+<time>+<random text>". The time may end in an offset.
RANDOM_SUFFIX = re.compile(r"\+(?!\d\d(\d\d)?$)[\w=-]+$")


@dataclass(frozen=True, order=True)
class InboundSubmission:
    login: str
    time: datetime  # naive UTC
    directory: Path


@dataclass
class ExchangeAdapter(SourceAdapter):
    """The submissions selected from the exchange for one lab."""

    name = EXCHANGE_SOURCE
    description = "the exchange"
    allows_exchange_files = True
    selects_attempt = True

    submissions: list[InboundSubmission] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)  # a login and a message

    def iter_files(self) -> Iterator[DownloadFile]:
        for submission in self.submissions:
            yield from iter_directory_files(submission.directory, submission.directory.parent)

    def group_attempts(self, download: Download) -> list[Attempt]:
        submission_by_name = {item.directory.name: item for item in self.submissions}
        attempts = []
        for match, files in group_files(FILENAME, download.files):
            submission = submission_by_name[match["prefix"]]
            account = LmsAccount(self.name, submission.login)
            attempts.append(Attempt(account, submission.login, files, submission.time.isoformat()))
        return attempts


def scan_exchange(course: Course, lab: Lab, logins: Collection[str] | None) -> ExchangeAdapter:
    """Select the submission that counts for each of `logins`, or for everyone if that is None.

    It is the latest one or, with `ExchangeCollect.before_duedate`, the latest that was on time.
    """
    if not issubclass(ExchangeFactory(config=course.config).collect, ExchangeCollect):
        raise UserError(f"This course has its own exchange. Run `nbgrader collect {lab.name}`.")
    settings = ExchangeCollect(coursedir=course.coursedir, config=course.config)
    inbound = course.root / settings.root / course.coursedir.course_id / "inbound"
    adapter = ExchangeAdapter()
    submissions_by_login: dict[str, list[InboundSubmission]] = {}
    for directory in _list_directories(inbound, lab):
        login, _, suffix = directory.name.rpartition(f"+{lab.name}+")
        if not login or (logins is not None and login not in logins):
            continue
        try:
            time = parse_timestamp(RANDOM_SUFFIX.sub("", suffix), get_exchange_timezone(course))
        except InvalidTimeError as error:
            adapter.notes.append((login, f"{directory.name} is skipped, since {error.reason}"))
            continue
        submissions_by_login.setdefault(login, []).append(InboundSubmission(login, time, directory))

    due_dates = load_student_due_dates(course, lab.name) if settings.before_duedate else None
    for login, submissions in sorted(submissions_by_login.items()):
        due_date = due_dates[login] if due_dates is not None else None
        on_time = [item for item in submissions if due_date and item.time <= due_date]
        selected = max(on_time or submissions)
        adapter.submissions.append(selected)
        if selected != max(submissions):
            adapter.notes.append((login, "a later attempt came after the due date, and is left"))
        # Anyone can write to the exchange under any login.
        owner = _get_owner(selected.directory)
        if owner not in (None, login):
            adapter.notes.append((login, f"the work was sent from the account '{owner}'"))
    return adapter


def _list_directories(inbound: Path, lab: Lab) -> list[Path]:
    try:
        return [path for path in inbound.iterdir() if path.is_dir() and not path.is_symlink()]
    except OSError as error:
        raise UserError(
            f"Can't read nbgrader's exchange at {inbound} ({error.strerror}). To collect an LMS's "
            f"download instead, run `slr collect {lab.name} PATH`."
        ) from error


def _get_owner(path: Path) -> str | None:
    """Return the user name of `path`'s owner, or None if this system has none for it."""
    if sys.platform != "win32":
        with suppress(KeyError):
            return path.owner()
    return None
