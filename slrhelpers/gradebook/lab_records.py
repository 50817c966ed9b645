"""Reads everything that one lab's grades depend on into an immutable value. Nothing is written."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain

from nbgrader.api import Gradebook
from nbgrader.preprocessors import AssignLatePenalties

from slrhelpers.course.course import Course
from slrhelpers.course.files import hash_files
from slrhelpers.course.lab import Lab, Question
from slrhelpers.gradebook.adjustments import (
    Adjustment,
    DroppedQuestion,
    PointsAdjustment,
    Rewording,
    find_adjustment,
)
from slrhelpers.gradebook.earlier_marks import EarlierMarks
from slrhelpers.gradebook.lateness import Deadline
from slrhelpers.gradebook.nbgrader_tables import SubmissionRecord, read_submissions
from slrhelpers.gradebook.records import (
    read_adjustments,
    read_class_adjustments,
    read_deadline,
    read_earlier_marks,
    read_lms_times,
    read_make_up_labs,
    read_results,
    read_rubric_digests,
    read_rubric_marks,
    read_timestamps,
)
from slrhelpers.gradebook.results import Result
from slrhelpers.gradebook.roster import read_logins
from slrhelpers.gradebook.rubric_marks import RubricMark, RubricMarks
from slrhelpers.gradebook.student_identity import read_lab_aliases, read_lab_scoped_ids, read_teams
from slrhelpers.gradebook.submission_metadata import (
    has_resubmission_without_notebook,
    read_submission_metadata,
)


@dataclass(frozen=True)
class LabRecords:
    """Everything that is stored about one lab. Mappings are by student id unless they say not."""

    lab: Lab
    submission_digests: dict[str, str]  # Of the files that are in submitted/ now.
    submissions: dict[str, SubmissionRecord]
    results: dict[str, Result]
    earlier_marks: dict[str, EarlierMarks]
    rubric_marks: dict[str, RubricMarks]
    rubric_digests: dict[str, str] | None  # By stored name, as of the last rescoring.
    adjustments: dict[str, list[Adjustment]]
    class_adjustments: list[Adjustment]
    make_up_labs: list[str]  # The names of the labs that are make-ups for this one.
    deadline: Deadline
    submission_times: dict[str, datetime | None]  # Of the submissions that were graded.
    lms_late_flags: dict[str, bool | None]  # For submissions that have no time.
    skipped_resubmission_ids: set[str]  # A later attempt in the LMS has no notebook.
    # nbgrader's late plugin. It takes a student id, a notebook's points and the seconds late.
    plugin_penalty: Callable[[str, float, float], float | None]
    enrolled_ids: set[str]
    aliases: dict[str, str]  # Maps a student's unused id to the id that is in use in this lab.
    team_by_member: dict[str, str]
    logins: dict[str, set[str]]

    @cached_property
    def active_ids(self) -> set[str]:
        """The ids that have a submission or an adjustment."""
        return {*self.submission_digests, *self.submissions, *self.adjustments}

    @cached_property
    def student_ids(self) -> set[str]:
        return (self.enrolled_ids | self.active_ids) - self.aliases.keys()

    @cached_property
    def question_titles(self) -> dict[str, str]:
        return {question.stored_name: question.title for question in self.lab.questions}

    @cached_property
    def counted_questions(self) -> list[Question]:
        """The questions that have not been dropped."""
        return [
            question
            for question in self.lab.questions
            if not find_adjustment(self.class_adjustments, DroppedQuestion, question.stored_name)
        ]

    @cached_property
    def max_score(self) -> float:
        return sum(question.points for question in self.counted_questions)

    def has_current_result(self, student: str) -> bool:
        """Return whether the stored result is for the present submission and lab."""
        result = self.results.get(student)
        if result is None or result.fingerprint.lab != self.lab.digest:
            return False
        graded_digest = result.fingerprint.submission
        # A result stays current if its submission is removed from submitted/.
        if self.submission_digests.get(student, graded_digest) != graded_digest:
            return False
        return student in self.submissions or bool(result.error)

    def get_rewordings(self, question: Question) -> tuple[Rewording, ...]:
        return tuple(
            adjustment
            for adjustment in self.class_adjustments
            if isinstance(adjustment, Rewording) and adjustment.question == question.stored_name
        )

    def find_points_adjustment(self, student: str, question: Question) -> PointsAdjustment | None:
        """Return the adjustment, unless its answer or nbgrader's manual score has changed."""
        adjustments = self.adjustments.get(student, [])
        adjustment = find_adjustment(adjustments, PointsAdjustment, question.stored_name)
        if adjustment is None or not self.has_stored_answer(student, question):
            return None
        answer = self.results[student].answers[question.column]
        manual_score = self.submissions[student].marks[question.key].manual_score
        is_in_force = answer.has_digest(adjustment.digest) and manual_score == adjustment.points
        return adjustment if is_in_force else None

    def find_rubric_mark(self, student: str, question: Question) -> RubricMark | None:
        """Return the stored answer's mark, unless staff have since entered other points."""
        marks_by_digest = self.rubric_marks.get(student, {}).get(question.stored_name)
        if not marks_by_digest or not self.has_stored_answer(student, question):
            return None
        mark = marks_by_digest.get(self.results[student].answers[question.column].digest)
        manual_score = self.submissions[student].marks[question.key].manual_score
        if mark is None or mark.synced_points != manual_score:
            return None
        return None if self.find_points_adjustment(student, question) else mark

    def has_stored_answer(self, student: str, question: Question) -> bool:
        """Return whether both our result and nbgrader's rows include `question`."""
        result, submission = self.results.get(student), self.submissions.get(student)
        if result is None or submission is None:
            return False
        return question.column in result.answers and question.key in submission.marks


def read_lab_records(course: Course, gradebook: Gradebook, lab: Lab) -> LabRecords:
    submission_digests = {
        student: hash_submission(course, lab, student)
        for student in course.list_submitters(lab.name)
    }
    submissions = read_submissions(gradebook, lab.name)
    results = read_results(gradebook, lab)
    adjustments = read_adjustments(gradebook, lab.name)
    teams = read_teams(gradebook, lab.name)
    mentioned_ids = chain(submission_digests, adjustments, *teams.values())
    aliases = read_lab_aliases(course, gradebook, lab.name, submissions, mentioned_ids)
    logins = read_logins(gradebook, lab.name)
    submission_times = _read_submission_times(gradebook, lab, submissions, results)
    late_penalties = AssignLatePenalties(config=course.config)
    late_penalties.init_plugin()
    return LabRecords(
        lab=lab,
        submission_digests=submission_digests,
        submissions=submissions,
        results=results,
        earlier_marks=read_earlier_marks(gradebook, lab),
        rubric_marks=read_rubric_marks(gradebook, lab),
        rubric_digests=read_rubric_digests(gradebook, lab),
        adjustments=_merge_aliased_adjustments(adjustments, aliases),
        class_adjustments=read_class_adjustments(gradebook).get(lab.name, []),
        make_up_labs=[
            name for name, original in read_make_up_labs(gradebook).items() if original == lab.name
        ],
        deadline=read_deadline(gradebook, lab.name),
        submission_times=submission_times,
        lms_late_flags={
            student: _read_lms_late_flag(course, lab, student)
            for student, time in submission_times.items()
            if time is None
        },
        skipped_resubmission_ids={
            student
            for student in submission_digests
            if has_resubmission_without_notebook(course, lab, student)
        },
        plugin_penalty=late_penalties.plugin_inst.late_submission_penalty,
        enrolled_ids=logins.keys() - read_lab_scoped_ids(gradebook),
        aliases=aliases,
        team_by_member={
            aliases.get(member, member): aliases.get(team, team)
            for team, members in teams.items()
            for member in members
        },
        logins=logins,
    )


def hash_submission(course: Course, lab: Lab, student: str) -> str:
    return hash_files(course.list_files(course.get_submitted_directory(student, lab.name)))


def _read_submission_times(
    gradebook: Gradebook,
    lab: Lab,
    submissions: Mapping[str, SubmissionRecord],
    results: Mapping[str, Result],
) -> dict[str, datetime | None]:
    # Format 2 kept the timestamp only in nbgrader's row.
    times = {student: submission.timestamp for student, submission in submissions.items()}
    times |= read_timestamps(gradebook, lab)
    lms_times = read_lms_times(gradebook, lab.name)
    for student, result in results.items():
        if result.graded_submission in lms_times.get(student, {}):
            times[student] = lms_times[student][result.graded_submission]
    return times


def _read_lms_late_flag(course: Course, lab: Lab, student: str) -> bool | None:
    metadata = read_submission_metadata(course.get_submitted_directory(student, lab.name))
    return metadata.late_flag if metadata else None


def _merge_aliased_adjustments(
    adjustments: Mapping[str, list[Adjustment]], aliases: Mapping[str, str]
) -> dict[str, list[Adjustment]]:
    """Move adjustments from a student's unused id to the id in use, whose own take precedence."""
    merged = {student: items for student, items in adjustments.items() if student not in aliases}
    for alias in sorted(adjustments.keys() & aliases.keys()):
        existing = merged.get(aliases[alias], [])
        merged[aliases[alias]] = existing + [
            adjustment
            for adjustment in adjustments[alias]
            if not find_adjustment(existing, type(adjustment), adjustment.subject)
        ]
    return merged
