"""Collecting submissions: identify each attempt's student, unpack everything, then store it."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

from slrhelpers.course.course import Course
from slrhelpers.course.files import hash_files, is_notebook
from slrhelpers.course.identify import NOTEBOOK_PARSE_ERRORS, NotebookIdentifier, parse_cell
from slrhelpers.course.lab import Lab
from slrhelpers.course.times import (
    convert_to_utc,
    load_lms_timezone,
    write_timestamp,
)
from slrhelpers.errors import UserError
from slrhelpers.gradebook.database import open_gradebook
from slrhelpers.gradebook.roster import enroll_students
from slrhelpers.gradebook.student_identity import read_lab_aliases
from slrhelpers.gradebook.submission_metadata import (
    UNKNOWN_SOURCE,
    LmsAccount,
    SubmissionMetadata,
    read_submission_metadata,
    write_submission_metadata,
)
from slrhelpers.gradebook.sync import sync_student_grades
from slrhelpers.lms.adapters.base import Attempt, Download, GradebookIndex, SourceAdapter
from slrhelpers.lms.adapters.exchange import scan_exchange
from slrhelpers.lms.adapters.registry import detect_adapter
from slrhelpers.lms.archive import DownloadFile, open_download
from slrhelpers.lms.attempt_selection import AttemptStore, StagedAttempt, open_scratch_directory
from slrhelpers.lms.collect_report import CollectReport
from slrhelpers.lms.student_ids import StudentIdRegistry, load_id_registry, save_id_registry
from slrhelpers.lms.unpacking import AttemptUnpacker, list_files_within_limit, make_download_quota

# How much of a download is read to identify its lab.
SAMPLE_NOTEBOOK_COUNT = 15
MAX_SAMPLE_BYTES = 5_000_000


@dataclass(frozen=True)
class CollectOptions:
    adapter: SourceAdapter | None = None  # None: detect it from the file names
    gradebook: GradebookIndex | None = None
    timezone: ZoneInfo | None = None  # None: the course's stored zone
    include_drafts: bool = False


def collect_download(
    course: Course, lab: Lab, path: Path, options: CollectOptions | None = None
) -> CollectReport:
    """Collect the zip, directory or notebook at `path`."""
    if course.root.is_relative_to(path.resolve()):
        raise UserError(
            f"{path} holds the course itself. Give the directory with the students' work."
        )
    with open_download(path) as files:
        report = _collect_files(
            course, lab, list_files_within_limit(files), options or CollectOptions()
        )
    if not (report.outcomes or report.draft_students):
        example = f", such as {report.skipped_files[0][0]}," if report.skipped_files else ""
        raise UserError(
            f"No file in {path}{example} is named as a student's work. Give the zip as the LMS "
            "made it, or a directory of notebooks named by student, such as student-01.ipynb."
        )
    return report


def collect_from_exchange(
    course: Course, lab: Lab, logins: Collection[str] | None = None
) -> CollectReport:
    """Collect from nbgrader's exchange, for `logins` or, if that is None, for everyone."""
    exchange = scan_exchange(course, lab, logins)
    files = list_files_within_limit(exchange.iter_files())
    report = _collect_files(course, lab, files, CollectOptions(exchange))
    report.notes += exchange.notes
    return report


def _collect_files(
    course: Course, lab: Lab, files: Sequence[DownloadFile], options: CollectOptions
) -> CollectReport:
    safe_files = [file for file in files if not file.rejection_reason]
    _reject_other_lab(course, lab, safe_files)
    download = Download(safe_files, lab, options.gradebook)
    adapter = options.adapter or detect_adapter(download)
    attempts = adapter.group_attempts(download)
    draft_keys = set() if options.include_drafts else _find_draft_keys(adapter, download, attempts)
    grouped_files = {file for attempt in attempts for file in attempt.files.values()}
    report = CollectReport(adapter.description, adapter.has_submission_times)
    report.skipped_files = [
        (file.name, file.rejection_reason or "its name gives no student")
        for file in files
        if file not in grouped_files
    ]

    with course.lock(), open_scratch_directory(course) as scratch_directory:
        current_metadata = {
            student_id: _read_current_metadata(course, lab, student_id)
            for student_id in course.list_submitters(lab.name)
        }
        lab_accounts = {key: item.account for key, item in current_metadata.items() if item.account}
        registry = load_id_registry(course)
        id_by_key = registry.assign_ids(adapter, attempts, lab_accounts)
        if adapter.is_named_by_staff:
            id_by_key |= _resolve_logins(course, lab, attempts, id_by_key)
        report.notes += _describe_similar_ids(registry, adapter, attempts, id_by_key)
        report.draft_students = sorted(id_by_key[key] for key in draft_keys)
        report.notes += [
            (student_id, "their work from an earlier collect stays in submitted/")
            for student_id in report.draft_students
            if student_id in current_metadata
        ]

        # Everything is unpacked before anything is stored, so an error changes nothing.
        quota = make_download_quota()
        attempts = [attempt for attempt in attempts if attempt.account.key not in draft_keys]
        unpackers = [
            AttemptUnpacker(
                attempt.files, scratch_directory / str(index), quota, adapter.allows_exchange_files
            )
            for index, attempt in enumerate(attempts)
        ]
        timezone = options.timezone or load_lms_timezone(course)
        staged_by_student: dict[str, list[StagedAttempt]] = defaultdict(list)
        accounts = {}
        for attempt, unpacker in zip(attempts, unpackers, strict=True):
            student_id = id_by_key[attempt.account.key]
            accounts[student_id] = _select_account(adapter, attempt, lab_accounts.get(student_id))
            staged = _stage_attempt(attempt, accounts[student_id], unpacker, timezone)
            staged_by_student[student_id].append(staged)
            report.skipped_files += unpacker.skipped_files

        save_id_registry(course, registry)
        enroll_students(course, accounts)
        store = AttemptStore(course, lab, adapter, report, options.timezone is not None)
        for student_id, staged_attempts in sorted(staged_by_student.items()):
            store.store_attempts(student_id, staged_attempts, current_metadata.get(student_id))
        sync_student_grades(course, lab)
    return report


def _reject_other_lab(course: Course, lab: Lab, files: Sequence[DownloadFile]) -> None:
    """Raise a UserError if `files` are another lab's. They would replace everyone's attempt."""
    identifier = NotebookIdentifier(course, lab)
    sample = [file for file in files if is_notebook(file.name)][:SAMPLE_NOTEBOOK_COUNT]
    lab_counts = Counter[str]()
    for file in sample:
        with file.open() as notebook, suppress(*NOTEBOOK_PARSE_ERRORS):
            cells = map(parse_cell, json.loads(notebook.read(MAX_SAMPLE_BYTES))["cells"])
            if identified := identifier.identify(file.name, cells):
                lab_counts[identified[0]] += 1
    for lab_name, notebook_count in lab_counts.items():
        if lab_name != lab.name and 2 * notebook_count > len(sample):
            raise UserError(
                f"These notebooks are {lab_name}, not {lab.name}, so nothing was collected. "
                f"Collect them with `slr collect {lab_name} PATH`, or give {lab.name}'s download."
            )


def _find_draft_keys(
    adapter: SourceAdapter, download: Download, attempts: Sequence[Attempt]
) -> set[str]:
    """Return the account keys whose submission the download's gradebook shows as a draft."""
    gradebook = download.gradebook
    if gradebook is None or gradebook.adapter is not adapter:
        return set()
    accounts = [attempt.account for attempt in attempts]
    matches = gradebook.adapter.match_accounts(gradebook, accounts)
    draft_rows = {row for row, status in gradebook.statuses.items() if status.is_draft}
    return {
        account.key
        for account, match in zip(accounts, matches, strict=True)
        if match.rows and match.rows <= draft_rows
    }


def _read_current_metadata(course: Course, lab: Lab, student_id: str) -> SubmissionMetadata:
    """Return the metadata of the work in submitted/, computed if it was put there by hand."""
    directory = course.get_submitted_directory(student_id, lab.name)
    if metadata := read_submission_metadata(directory):
        return metadata
    files = course.list_files(directory)
    return SubmissionMetadata(None, UNKNOWN_SOURCE, hash_files(files), any(map(is_notebook, files)))


def _resolve_logins(
    course: Course, lab: Lab, attempts: Sequence[Attempt], id_by_key: Mapping[str, str]
) -> dict[str, str]:
    """Return the id in use in `lab`, for each key that is a student's login or alias."""
    logins = {item.account.key for item in attempts if item.account.key == item.preferred_id}
    with open_gradebook(course) as gradebook:
        aliases = read_lab_aliases(course, gradebook, lab.name, (), [*logins, *id_by_key.values()])
    return {
        key: aliases.get(key) or aliases[student_id]
        for key, student_id in id_by_key.items()
        if key in aliases or student_id in aliases
    }


def _describe_similar_ids(
    registry: StudentIdRegistry,
    adapter: SourceAdapter,
    attempts: Sequence[Attempt],
    id_by_key: Mapping[str, str],
) -> list[tuple[str, str]]:
    """Return a note for each new student who may be another student under a similar name."""
    account_by_id = {id_by_key[item.account.key]: item.account for item in attempts}
    notes = []
    for student_id in sorted(registry.created_ids & account_by_id.keys()):
        similar_ids = registry.find_similar_ids(student_id)
        # Two accounts in one LMS download are certainly two people.
        is_distinct = not adapter.is_named_by_staff and account_by_id.keys() & similar_ids
        if similar_ids and not is_distinct:
            account = account_by_id[student_id]
            note = (
                f"'{account.name or account.key}' has an id of its own, though the name resembles "
                f"that of {', '.join(similar_ids[:3])}. If they are one student, see 'Student "
                "ids' in docs/lms.md"
            )
            notes.append((student_id, note))
    return notes


def _select_account(
    adapter: SourceAdapter, attempt: Attempt, current_account: LmsAccount | None
) -> LmsAccount:
    """Emailed work keeps the student's LMS account, which has their gradebook row."""
    return current_account if adapter.is_named_by_staff and current_account else attempt.account


def _stage_attempt(
    attempt: Attempt, account: LmsAccount, unpacker: AttemptUnpacker, timezone: ZoneInfo | None
) -> StagedAttempt:
    unpacker.unpack()
    files = dict(sorted(unpacker.written_files.items()))
    metadata = SubmissionMetadata(
        account,
        source=attempt.account.source,
        digest=hash_files(files),
        has_notebook=any(map(is_notebook, files)),
        sort_key=attempt.sort_key,
        modified_time=max(file.modified_time for file in attempt.files.values()),
        is_late=attempt.is_late,
    )
    write_submission_metadata(unpacker.directory, metadata)
    if attempt.time:
        write_timestamp(unpacker.directory, convert_to_utc(attempt.time, timezone))
    return StagedAttempt(unpacker.directory, metadata)
