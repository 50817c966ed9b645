"""Replacements for nbgrader's Collect and Release Feedback, which `plugins.configure` installs.

nbgrader's own versions assume that every submission came through the exchange.
"""

import logging
import shutil
from pathlib import Path
from typing import override

from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash

from slrhelpers.course.course import Course
from slrhelpers.course.files import replace_atomically
from slrhelpers.grading.nbgrader_log import log_message, report_user_errors
from slrhelpers.grading.plugins import open_plugin_course, select_names, update_feedback
lazy from slrhelpers.course.identify import NotebookIdentifier
lazy from slrhelpers.course.lab import Lab, load_lab
lazy from slrhelpers.gradebook.submission_metadata import (
    get_history_directory,
    read_submission_metadata,
)
lazy from slrhelpers.lms.adapters.exchange import scan_exchange
lazy from slrhelpers.lms.collect import collect_from_exchange
lazy from slrhelpers.lms.collect_report import format_collect_report

SECRET_FILENAME = "submission_secret.txt"  # a student fetches feedback by a hash of its content


class CollectPlugin(ExchangeCollect):
    """Does what `slr collect LAB` does, so that it never replaces or deletes newer work."""

    @override
    def init_src(self) -> None:
        """Do nothing: `copy_files` reads the exchange."""

    @override
    def copy_files(self) -> None:
        with report_user_errors(self.log):
            course = open_plugin_course(self)
            lab = load_lab(course, self.coursedir.assignment_id)
            report = collect_from_exchange(course, lab, self._select_logins(course, lab))
        log_message(self.log, "\n".join(format_collect_report(report)))

    def _select_logins(self, course: Course, lab: Lab) -> set[str] | None:
        """Apply nbgrader's --student and --update options. None selects every student."""
        may_update = self.update or self.before_duedate
        student_pattern = self.coursedir.student_id or "*"
        if may_update and student_pattern == "*":
            return None
        inbound_logins = [item.login for item in scan_exchange(course, lab, None).submissions]
        logins = set(select_names(inbound_logins, student_pattern))
        collected_logins = logins.intersection(course.list_submitters(lab.name))
        if collected_logins and not may_update:
            names = ", ".join(sorted(collected_logins))
            log_message(self.log, f"Already collected, so skipped without --update: {names}")
            return logins - collected_logins
        return logins


class ReleaseFeedbackPlugin(ExchangeReleaseFeedback):
    """Brings the feedback pages up to date, and then copies them to the exchange."""

    @override
    def copy_files(self) -> None:
        with report_user_errors(self.log):
            course = open_plugin_course(self)
            lab = load_lab(course, self.coursedir.assignment_id)
            identifier = NotebookIdentifier(course, lab)
            excluded_ids = self.coursedir.student_id_exclude.split(",")
            for grade in update_feedback(course, lab, self.coursedir.student_id or "*"):
                if grade.student in excluded_ids:
                    continue
                if grade.status == "error":
                    self._warn_not_released(grade.student, grade.error_message or "")
                else:
                    self._release_pages(course, lab, grade.student, identifier)

    def _release_pages(
        self, course: Course, lab: Lab, student_id: str, identifier: NotebookIdentifier
    ) -> None:
        attempt_directory = _find_exchange_attempt(course, lab, student_id)
        name_by_stem = {}
        if attempt_directory:
            name_by_stem = identifier.match_notebook_names(attempt_directory)
        if attempt_directory is None or not name_by_stem:
            reason = "No notebook of theirs came through the exchange. Send the page in feedback/."
            self._warn_not_released(student_id, reason)
            return
        secret = _read_secret(attempt_directory)
        feedback_directory = course.get_feedback_directory(student_id, lab.name)
        for submitted_stem, notebook_name in name_by_stem.items():
            digest = notebook_hash(secret=secret, notebook_id=submitted_stem)
            with replace_atomically(Path(self.dest_path, f"{digest}.html")) as partial_path:
                shutil.copy(feedback_directory / f"{notebook_name}.html", partial_path)
        log_message(self.log, f"{student_id}: released.")

    def _warn_not_released(self, student_id: str, reason: str) -> None:
        log_message(self.log, f"{student_id}: not released. {reason}", logging.WARNING)


def _find_exchange_attempt(course: Course, lab: Lab, student_id: str) -> Path | None:
    """Return the directory of the attempt under which the student can fetch their feedback.

    It is the attempt that counts or, if that came by another route, their last exchange attempt.
    """
    submitted_directory = course.get_submitted_directory(student_id, lab.name)
    if _read_secret(submitted_directory):
        return submitted_directory
    history_directory = get_history_directory(course, lab, student_id)
    directories = [path for path in history_directory.glob("[0-9]*/") if _read_secret(path)]
    return max(directories, key=_get_submission_time, default=None)


def _get_submission_time(directory: Path) -> str:
    metadata = read_submission_metadata(directory)
    return (metadata.sort_key or "") if metadata else ""


def _read_secret(directory: Path) -> str:
    path = directory / SECRET_FILENAME
    return path.read_text(errors="replace") if path.is_file() else ""
