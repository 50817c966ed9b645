"""Finding the scores that an upload must omit, because the gradebook's row casts doubt on them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from slrhelpers.course.times import convert_to_utc
from slrhelpers.gradebook.student_grade import StudentGrade
from slrhelpers.lms.adapters.base import GradebookIndex, RowStatus
from slrhelpers.lms.matching import StudentRows
from slrhelpers.lms.roster_import import RosterImport


@dataclass(frozen=True)
class WithholdingPolicy:
    gradebook: GradebookIndex
    rows: StudentRows
    roster: RosterImport
    due_dates: Mapping[str, datetime | None]  # by student id, with extensions
    include_drafts: bool

    def find_reason(self, grade: StudentGrade, row: int | None) -> str | None:
        """Return why `grade` may be wrong for the student in `row`, or None."""
        # Only a gradebook with statuses shows that the LMS has times, which were not imported.
        if grade.make_up and grade.make_up.lateness.unknown and self.gradebook.statuses:
            return (
                f"the make-up may be late. Collect {grade.make_up.lab_name} again with its own "
                "worksheet as --gradebook, or give the work a timestamp.txt"
            )
        if grade.make_up or not grade.is_submitted:
            return None  # the gradebook describes other work than that which was graded
        lms_name = self.gradebook.adapter.name
        author = grade.partner_of or grade.student
        if author in self.roster.draft_students and not self.include_drafts:
            return "the work is an unsubmitted draft. --include-drafts uploads its score"
        if author in self.roster.outdated_students:
            return (
                f"{lms_name} shows a submission other than the one that was collected. "
                "Download both files again, and collect them with --gradebook"
            )
        if grade.lateness.unknown:
            return self.roster.time_errors.get(author)
        if not grade.penalty:
            return None
        statuses = [] if row is None else [self.gradebook.statuses.get(row)]
        if author not in self.rows.team_rows:  # a team member's extension is theirs alone
            statuses.append(self.roster.statuses.get(author))
        if any(self._has_longer_extension(grade, status) for status in statuses if status):
            return (
                f"{lms_name} has an extension for them. Give it here too, with "
                "`slr adjust --extend`"
            )
        return None

    def _has_longer_extension(self, grade: StudentGrade, status: RowStatus) -> bool:
        """Return whether `status` gives more time than `grade` was computed with."""
        if not status.has_extension:
            return False
        if status.extended_due_date is None:
            return not (grade.lateness.extended and status.is_late)
        lms_due_date = convert_to_utc(status.extended_due_date, self.roster.timezone)
        due_dates = [self.due_dates[item] for item in (grade.student, grade.partner_of) if item]
        return all(due_date is None or due_date < lms_due_date for due_date in due_dates)
