"""lms.json: the account and the source of the attempt in a directory. It moves with the files."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slrhelpers.course.course import LMS_METADATA_FILENAME, Course
from slrhelpers.course.files import write_atomically
from slrhelpers.course.lab import Lab
from slrhelpers.errors import UserError

ATTEMPTS_DIRECTORY = "attempts"
# The stored names of the sources that are not an LMS.
UNKNOWN_SOURCE = ""
DIRECTORY_SOURCE = "folder"
EXCHANGE_SOURCE = "exchange"


@dataclass(frozen=True)
class LmsAccount:
    """A student as one source identifies them, with what is needed to return feedback."""

    source: str
    key: str
    name: str = ""
    feedback_prefix: str = ""  # the LMS delivers a file whose name has this prefix
    feedback_filename: str = ""  # the name that the LMS gives that file, if it renames it


@dataclass(frozen=True)
class SubmissionMetadata:
    """The contents of lms.json."""

    account: LmsAccount | None
    source: str  # differs from the account's source for emailed work of an LMS's student
    digest: str  # of the files as they were collected
    has_notebook: bool
    sort_key: str | None = None  # orders one student's attempts: an ISO time or an upload number
    modified_time: str = ""  # of the newest file in the download, as a local ISO time
    is_late: bool = False

    @property
    def attempt_key(self) -> tuple[str, str | None]:
        """Identifies the attempt. The same files, submitted again later, are another attempt."""
        return self.digest, self.sort_key

    @property
    def attempt_order(self) -> str:
        """Orders one student's attempts from one source."""
        return self.sort_key or self.modified_time

    def is_resubmission_of(self, other: SubmissionMetadata) -> bool:
        """Return whether this attempt was submitted to the same LMS as `other`, and later."""
        is_same_lms = self.is_from_lms and self.source == other.source
        return is_same_lms and self.attempt_order > other.attempt_order

    @property
    def is_from_lms(self) -> bool:
        return self.source not in (UNKNOWN_SOURCE, DIRECTORY_SOURCE, EXCHANGE_SOURCE)

    @property
    def _has_upload_number(self) -> bool:
        return self.sort_key is not None and self.sort_key.isdigit()

    @property
    def lms_time(self) -> str | None:
        """The local ISO time of submission, if the LMS's download gave one."""
        return self.sort_key if self.is_from_lms and not self._has_upload_number else None

    @property
    def local_time(self) -> str:
        """A local ISO time that, unlike `sort_key`, is comparable between sources."""
        return self.lms_time or self.modified_time

    @property
    def late_flag(self) -> bool | None:
        """Whether the LMS calls the attempt late, or None if its download doesn't say.

        A download that numbers uploads instead of dating them flags the late ones.
        """
        return self.is_late if self.is_late or self._has_upload_number else None


def _serialize_account(account: LmsAccount) -> dict[str, str]:
    return {
        "lms": account.source,
        "key": account.key,
        "name": account.name,
        "reply_prefix": account.feedback_prefix,
        "reply_name": account.feedback_filename,
    }


def _deserialize_account(stored: dict[str, str]) -> LmsAccount:
    return LmsAccount(
        source=stored["lms"],
        key=stored["key"],
        name=stored.get("name", ""),
        feedback_prefix=stored.get("reply_prefix", ""),
        feedback_filename=stored.get("reply_name", ""),
    )


def _serialize_metadata(metadata: SubmissionMetadata) -> dict[str, Any]:
    return {
        "account": _serialize_account(metadata.account) if metadata.account else None,
        "source": metadata.source,
        "digest": metadata.digest,
        "has_notebook": metadata.has_notebook,
        "order": metadata.sort_key,
        "modified": metadata.modified_time,
        "late": metadata.is_late,
    }


def _deserialize_metadata(stored: dict[str, Any]) -> SubmissionMetadata:
    return SubmissionMetadata(
        account=_deserialize_account(stored["account"]) if stored["account"] else None,
        source=stored["source"],
        digest=stored["digest"],
        has_notebook=stored["has_notebook"],
        sort_key=stored.get("order"),
        modified_time=stored.get("modified", ""),
        is_late=stored.get("late", False),
    )


def write_submission_metadata(directory: Path, metadata: SubmissionMetadata) -> None:
    text = json.dumps(_serialize_metadata(metadata), ensure_ascii=False, indent=1)
    write_atomically(directory / LMS_METADATA_FILENAME, text)


def read_submission_metadata(directory: Path) -> SubmissionMetadata | None:
    """Return the metadata in `directory`, or None if `slr collect` did not write it."""
    path = directory / LMS_METADATA_FILENAME
    try:
        return _deserialize_metadata(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged. Delete it and collect again.") from error


def read_account(directory: Path) -> LmsAccount | None:
    metadata = read_submission_metadata(directory)
    return metadata.account if metadata else None


def get_history_directory(course: Course, lab: Lab, student_id: str) -> Path:
    return course.root / ATTEMPTS_DIRECTORY / student_id / lab.name


def read_earlier_attempts(course: Course, lab: Lab, student_id: str) -> list[SubmissionMetadata]:
    """Return the metadata of the student's attempts that don't count."""
    directories = get_history_directory(course, lab, student_id).glob("[0-9]*/")
    return list(filter(None, map(read_submission_metadata, directories)))


def has_resubmission_without_notebook(course: Course, lab: Lab, student_id: str) -> bool:
    """Return whether the LMS has a later attempt than the one that counts, with no notebook."""
    attempts = read_earlier_attempts(course, lab, student_id)
    if all(attempt.has_notebook for attempt in attempts):
        return False
    current = read_submission_metadata(course.get_submitted_directory(student_id, lab.name))
    latest_attempts = (item for item in attempts if current and item.is_resubmission_of(current))
    return any(not attempt.has_notebook for attempt in latest_attempts)
