"""Zipping feedback pages under the names by which the LMS delivers them."""

import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from slrhelpers.course.course import Course
from slrhelpers.course.files import replace_atomically
from slrhelpers.course.lab import Lab
from slrhelpers.errors import UserError
from slrhelpers.gradebook.student_grade import StudentGrade
from slrhelpers.gradebook.submission_metadata import read_account
from slrhelpers.lms.adapters.base import LmsAdapter
from slrhelpers.lms.adapters.registry import ADAPTER_BY_NAME, DIRECTORY
from slrhelpers.reports.feedback import write_feedback_pages


@dataclass(frozen=True)
class FeedbackZip:
    student_count: int
    instructions: str
    unreachable_students: list[str]  # the LMS will not deliver their pages


def write_feedback_zip(
    course: Course,
    lab: Lab,
    grades: Sequence[StudentGrade],
    path: Path,
    adapter: LmsAdapter | None = None,
    fallback_prefixes: Mapping[str, str] | None = None,
) -> FeedbackZip:
    """Write the pages of the final `grades` to the zip `path`.

    `adapter` is the destination, if a gradebook showed it. `fallback_prefixes` has a file name
    prefix, by student id, for those whom the download did not name.
    """
    grades = [grade for grade in grades if grade.status == "graded" and not grade.make_up]
    if not grades:
        raise UserError(
            f"Nobody's feedback is finished, so nothing was written. Run `slr mark {lab.name}`."
        )
    write_feedback_pages(course, lab, grades)  # Formgrader may have changed marks since
    unreachable_students = []
    # The pages are mostly images, so compression would dominate the time and save only a third.
    with replace_atomically(path) as partial_path, zipfile.ZipFile(partial_path, "w") as archive:
        for grade in grades:
            files = _read_pages(course, lab, grade.student)
            prefix = fallback_prefixes.get(grade.student) if fallback_prefixes else None
            account = read_account(course.get_submitted_directory(grade.student, lab.name))
            if account and (source := ADAPTER_BY_NAME.get(account.source)):
                files = source.package_feedback(files, account)
                prefix = account.feedback_prefix or prefix
                if adapter is None and isinstance(source, LmsAdapter):
                    adapter = source
            if not prefix:
                unreachable_students.append(grade.student)
                prefix = f"{grade.student}_"
            for filename, content in files.items():
                archive.writestr(prefix + filename, content)
    if adapter is None or not adapter.delivers_feedback_zip:
        return FeedbackZip(len(grades), (adapter or DIRECTORY).feedback_instructions, [])
    return FeedbackZip(len(grades), adapter.feedback_instructions, unreachable_students)


def _read_pages(course: Course, lab: Lab, student_id: str) -> dict[str, bytes]:
    directory = course.get_feedback_directory(student_id, lab.name)
    return {
        f"{notebook.name}-feedback.html": (directory / f"{notebook.name}.html").read_bytes()
        for notebook in lab.notebooks
    }
