"""Selecting the attempt that counts. It goes in submitted/, and the others in attempts/."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab
from slrhelpers.course.times import TIMESTAMP_FILENAME
from slrhelpers.gradebook.submission_metadata import (
    ATTEMPTS_DIRECTORY,
    UNKNOWN_SOURCE,
    SubmissionMetadata,
    get_history_directory,
    read_earlier_attempts,
    write_submission_metadata,
)
from slrhelpers.lms.adapters.base import SourceAdapter
from slrhelpers.lms.collect_report import CollectReport, Outcome

SCRATCH_PREFIX = ".unpacking-"
INCOMING_DIRECTORY = ".incoming"  # holds an attempt while the one before it leaves submitted/


@dataclass(frozen=True)
class StagedAttempt:
    """An attempt that is unpacked in a scratch directory."""

    directory: Path
    metadata: SubmissionMetadata


@contextmanager
def open_scratch_directory(course: Course) -> Iterator[Path]:
    """Yield a directory to unpack into, after repairing what a killed collect left.

    The caller holds the course lock.
    """
    attempts_directory = course.root / ATTEMPTS_DIRECTORY
    attempts_directory.mkdir(exist_ok=True)
    for directory in attempts_directory.glob(f"{SCRATCH_PREFIX}*"):
        shutil.rmtree(directory)
    for incoming in attempts_directory.glob(f"*/*/{INCOMING_DIRECTORY}"):
        student_id, lab_name = incoming.parts[-3:-1]
        _replace_submission(incoming, course.get_submitted_directory(student_id, lab_name))
    with TemporaryDirectory(dir=attempts_directory, prefix=SCRATCH_PREFIX) as scratch_directory:
        yield Path(scratch_directory)


@dataclass(frozen=True)
class AttemptStore:
    """Moves one download's staged attempts into the course, and adds to `report`."""

    course: Course
    lab: Lab
    adapter: SourceAdapter
    report: CollectReport
    overwrite_timestamps: bool  # because `--timezone` was given

    def store_attempts(
        self, student_id: str, attempts: Sequence[StagedAttempt], current: SubmissionMetadata | None
    ) -> None:
        """Store one student's `attempts`. `current` describes their work in submitted/."""
        submitted = self.course.get_submitted_directory(student_id, self.lab.name)
        history = get_history_directory(self.course, self.lab, student_id)
        earlier_attempts = read_earlier_attempts(self.course, self.lab, student_id)
        stored_keys = {metadata.attempt_key for metadata in earlier_attempts}
        attempts = sorted(attempts, key=lambda attempt: attempt.metadata.attempt_order)
        # A later upload of only a PDF or a data file doesn't withdraw the notebook.
        best = max(reversed(attempts), key=lambda attempt: attempt.metadata.has_notebook)

        outcome: Outcome = "unchanged"
        notes = []
        if current is None:
            outcome = "new"
        elif _is_same_attempt(best.metadata, current):
            self._refresh_metadata(submitted, best, current)
        elif reason := self._find_rejection_reason(best.metadata, current, stored_keys):
            notes.append(
                f"the work already collected stays: this one {reason}. To use it instead, move "
                f"{student_id}'s {self.lab.name} out of submitted/ and collect again"
            )
        else:
            outcome = "updated"
            write_submission_metadata(submitted, current)
            if best.metadata.source != current.source:
                notes.append(
                    f"this work replaced some from another source, now in {ATTEMPTS_DIRECTORY}/"
                )

        if outcome != "unchanged":
            incoming = history / INCOMING_DIRECTORY
            _move_directory(best.directory, incoming)
            _replace_submission(incoming, submitted)
            if not best.metadata.has_notebook:
                notes.append("no file is a notebook")
            elif best is not attempts[-1]:
                notes.append("the last attempt has no notebook, so one before counts")
            if self.adapter.is_named_by_staff and len(attempts) > 1:
                notes.append(
                    f"{len(attempts)} files or directories have this student's name, and only the "
                    "latest counts. If they are several students', rename them and collect again"
                )
        if current:
            stored_keys.add(current.attempt_key)
        for attempt in attempts:
            if attempt.directory.exists() and attempt.metadata.attempt_key not in stored_keys:
                stored_keys.add(attempt.metadata.attempt_key)
                _move_to_history(attempt.directory, history)

        self.report.outcomes[student_id] = outcome
        self.report.notes += [(student_id, note) for note in notes]
        is_counted = outcome != "unchanged" or (current and current.digest == best.metadata.digest)
        if best.metadata.is_late and is_counted:
            self.report.late_students.append(student_id)

    def _find_rejection_reason(
        self,
        new: SubmissionMetadata,
        current: SubmissionMetadata,
        stored_keys: set[tuple[str, str | None]],
    ) -> str | None:
        """Return why `new` doesn't replace `current`, or None if it does."""
        if new.has_notebook != current.has_notebook:
            return None if new.has_notebook else "has no notebook"
        is_same_source = new.source == current.source
        if is_same_source and self.adapter.selects_attempt:
            return None
        if new.attempt_key in stored_keys:
            # In a later download from an LMS, an earlier file was submitted again.
            is_resubmitted = new.is_resubmission_of(current)
            return None if is_resubmitted else "was collected before"
        if is_same_source:
            is_later = new.attempt_order >= current.attempt_order
        elif self.adapter.is_named_by_staff and current.lms_time is None:
            # An LMS may date its files by the download, so they can be older than they look.
            is_later = True
        else:
            is_later = new.local_time >= current.local_time
        return None if is_later else "is an earlier attempt"

    def _refresh_metadata(
        self, submitted: Path, duplicate: StagedAttempt, current: SubmissionMetadata
    ) -> None:
        """Keep the files, but take a late flag or a time that has changed from `duplicate`."""
        modified_time = current.modified_time or duplicate.metadata.modified_time
        metadata = replace(duplicate.metadata, modified_time=modified_time)
        if metadata != current:
            write_submission_metadata(submitted, metadata)
        timestamp_path = duplicate.directory / TIMESTAMP_FILENAME
        has_new_time = self.overwrite_timestamps or current.source == UNKNOWN_SOURCE
        if has_new_time and timestamp_path.exists():
            timestamp_path.replace(submitted / TIMESTAMP_FILENAME)
        shutil.rmtree(duplicate.directory)


def _is_same_attempt(new: SubmissionMetadata, current: SubmissionMetadata) -> bool:
    if current.source == UNKNOWN_SOURCE:
        return new.digest == current.digest
    return new.attempt_key == current.attempt_key


def _replace_submission(incoming: Path, submitted: Path) -> None:
    """Move `submitted`, if it exists, beside `incoming`, and then `incoming` to `submitted`."""
    history = incoming.parent
    if submitted.exists():
        _move_to_history(submitted, history)
    _move_directory(incoming, submitted)
    for directory in (history, history.parent):
        if not any(directory.iterdir()):
            directory.rmdir()


def _move_to_history(directory: Path, history: Path) -> None:
    numbered_paths = (history / str(number) for number in count(1))
    _move_directory(directory, next(path for path in numbered_paths if not path.exists()))


def _move_directory(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, destination)
