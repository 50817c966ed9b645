"""Exporting a lab's scores. Everything is validated before either output file is written."""

from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo

from slrhelpers.course.course import Course
from slrhelpers.course.files import write_atomically
from slrhelpers.course.lab import Lab
from slrhelpers.course.times import load_lms_timezone, save_lms_timezone
from slrhelpers.errors import UserError
from slrhelpers.gradebook.deadlines import load_student_due_dates
from slrhelpers.gradebook.lab_gradebook import load_make_up_labs, load_scored_grades
from slrhelpers.gradebook.student_grade import StudentGrade
from slrhelpers.lms.adapters.base import GradebookIndex
from slrhelpers.lms.adapters.registry import read_lms_gradebook
from slrhelpers.lms.feedback_zip import FeedbackZip, write_feedback_zip
from slrhelpers.lms.matching import StudentRows, match_students
from slrhelpers.lms.roster_import import RosterImport, import_roster
from slrhelpers.lms.upload import DRAFT_HEADING, Upload, compute_scale_factor, select_column
from slrhelpers.lms.withholding import WithholdingPolicy
from slrhelpers.reports.scores import write_scores


@dataclass(frozen=True)
class UploadOptions:
    column_title: str | None = None  # None: the column named after the lab
    scale: bool | None = None  # None: reject a column with another maximum
    overwrite: bool = False
    timezone: ZoneInfo | None = None  # None: the course's stored zone
    include_drafts: bool = False


@dataclass(frozen=True)
class ExportResult:
    grades: list[StudentGrade]
    feedback_zip: FeedbackZip | None
    upload: Upload | None = None
    upload_notes: list[str] = field(default_factory=list)
    roster: RosterImport | None = None


def export_table(
    course: Course, lab: Lab, output_path: Path, feedback_path: Path | None
) -> ExportResult:
    """Write a table of scores. Without `feedback_path`, this only reads the course."""
    _validate_distinct_paths(output_path, feedback_path)
    grades = load_scored_grades(course, lab)
    feedback_zip = write_feedback_zip(course, lab, grades, feedback_path) if feedback_path else None
    write_scores(lab, grades, output_path)
    return ExportResult(grades, feedback_zip)


def export_upload(
    course: Course,
    lab: Lab,
    gradebook_path: Path,
    output_path: Path,
    feedback_path: Path | None,
    options: UploadOptions,
) -> ExportResult:
    """Write an upload for the LMS that exported the gradebook at `gradebook_path`."""
    _validate_distinct_paths(gradebook_path, output_path, feedback_path)
    if original_name := load_make_up_labs(course).get(lab.name):
        raise UserError(
            f"{lab.name} is a make-up, so its scores go in the column of {original_name}. Run "
            f"`slr export {original_name} --into SHEET`. For its feedback, run "
            f"`slr export {lab.name} --feedback ZIP`."
        )
    gradebook = read_lms_gradebook(gradebook_path)
    column = select_column(gradebook, lab, options.column_title)
    is_new_timezone = _update_timezone(course, lab, gradebook, options.timezone)
    # A new zone changes every time, so the stored ones are no evidence of another attempt.
    current_ids = course.list_submitters(lab.name) if is_new_timezone else []
    roster = import_roster(course, lab, gradebook, current_ids)
    grades = load_scored_grades(course, lab)
    scale_factor = compute_scale_factor(lab, grades[0].max_score, column, options.scale)

    student_ids = [grade.student for grade in grades if grade.status != "missing"]
    rows = match_students(course, lab, gradebook, student_ids)
    due_dates = load_student_due_dates(course, lab.name)
    policy = WithholdingPolicy(gradebook, rows, roster, due_dates, options.include_drafts)
    upload = Upload(gradebook, column, scale_factor, options.overwrite)
    for grade in grades:
        upload.add_grade(grade, rows, policy)
    if drafts := [item for item in roster.uncollected_drafts if item not in student_ids]:
        upload.lines_by_heading[DRAFT_HEADING] = drafts
    released_grades = [grade for grade in grades if grade.student not in upload.withheld_students]
    has_feedback = feedback_path and any(grade.status == "graded" for grade in released_grades)
    if not (upload.changes or has_feedback):
        raise upload.make_empty_upload_error(grades)
    content, notes = upload.serialize(output_path, roster.timezone)

    feedback_zip = None
    if feedback_path:
        prefixes = _make_feedback_prefixes(gradebook, rows)
        feedback_zip = write_feedback_zip(
            course, lab, released_grades, feedback_path, gradebook.adapter, prefixes
        )
    if upload.changes:
        write_atomically(output_path, content)
    return ExportResult(grades, feedback_zip, upload, notes, roster)


def _validate_distinct_paths(*paths: Path | None) -> None:
    resolved_paths = [path.resolve() for path in paths if path]
    for path in resolved_paths:
        if resolved_paths.count(path) > 1:
            raise UserError(f"{path.name} is given twice. Give each file a name of its own.")


def _update_timezone(
    course: Course, lab: Lab, gradebook: GradebookIndex, timezone: ZoneInfo | None
) -> bool:
    """Store `timezone`, and return True, if it differs from the course's LMS time zone."""
    if timezone is None or timezone == load_lms_timezone(course):
        return False
    if gradebook.adapter.has_submission_times:
        raise UserError(
            f"{gradebook.adapter.name}'s times are read as the work is collected. Run `slr collect "
            f"{lab.name} PATH --timezone {timezone}`, then grade and export again."
        )
    save_lms_timezone(course, timezone)
    return True


def _make_feedback_prefixes(gradebook: GradebookIndex, rows: StudentRows) -> dict[str, str]:
    """Return the prefixes that the gradebook gives, by student id."""
    if rows.team_rows:  # the LMS delivers feedback to whole teams only
        return {}
    return {
        student_id: prefix
        for student_id, (row,) in rows.upload_rows.items()
        if (prefix := gradebook.adapter.make_feedback_prefix(gradebook, row))
    }
