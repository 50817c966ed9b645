"""Grades a class in parallel, and stores each result at once so that a killed run can resume."""

import os
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from slrhelpers.course.course import Course
from slrhelpers.course.files import FileMap, hash_text
from slrhelpers.course.lab import Lab
from slrhelpers.course.resources import hash_package
from slrhelpers.errors import UserError
from slrhelpers.execution.client import ExecutionConfig
from slrhelpers.execution.errors import MachineError, RetryableError, UngradableError
from slrhelpers.execution.outputs import ABORTED_ERROR_NAME
from slrhelpers.gradebook.autograded import (
    clear_autograded,
    is_autograded_complete,
    write_autograded,
)
from slrhelpers.gradebook.grades import compute_previous_scores
from slrhelpers.gradebook.lab_records import LabRecords
from slrhelpers.gradebook.register import has_new_tests, open_result_writer
from slrhelpers.gradebook.result_writer import ResultWriter
from slrhelpers.gradebook.results import Fingerprint, Result, describe_answers
from slrhelpers.gradebook.student_grade import StudentGrade
from slrhelpers.gradebook.sync import sync_student_grades
from slrhelpers.grading.grader import Grader, GradingResult
from slrhelpers.grading.parallel import map_students
from slrhelpers.grading.repair.submission import Submission, SubmissionLoader
from slrhelpers.grading.verification import verify_lab_scores
from slrhelpers.reports.feedback import write_feedback_pages

# The fork server starts about this much later than the grader. It also bounds the memory used.
PREFETCH_SECONDS = 0.7

Outcome = tuple[Submission, GradingResult] | Exception


@dataclass(frozen=True)
class BatchSummary:
    attempted_student_ids: list[str]  # the students whose work was new or had changed
    previous_scores: dict[str, float]
    student_grades: list[StudentGrade]


def grade_class(
    course: Course,
    lab: Lab,
    execution_config: ExecutionConfig,
    *,
    student_ids: Collection[str] | None = None,
    jobs: int | None = None,
    force: bool = False,
    on_progress: Callable[[int, int], None] = lambda finished_count, total_count: None,
) -> BatchSummary:
    """Grade the submissions of `student_ids`, or of everyone, and write the feedback pages.

    Up to `jobs` notebooks run at once. Unless `force` is set, an up-to-date result is kept.
    """
    submitter_ids = [
        student_id
        for student_id in course.list_submitters(lab.name)
        if student_ids is None or student_id in student_ids
    ]
    if not submitter_ids:
        raise UserError(
            f"Nothing has been submitted for {lab.name}. Run `slr collect {lab.name} PATH`, or put "
            f"each student's work in {course.coursedir.submitted_directory}/<student>/{lab.name}/."
        )
    _validate_language(lab)
    with course.lock():
        if has_new_tests(course, lab):
            _validate_changed_tests(lab, execution_config)
        with open_result_writer(course, lab) as (writer, records):
            previous_scores = compute_previous_scores(records)
            batch = _Batch(course, lab, execution_config, records, writer)
            pending_ids = [each for each in submitter_ids if force or batch.needs_grading(each)]
            on_progress(0, len(pending_ids))
            outcomes = batch.grade_students(pending_ids, jobs or os.process_cpu_count() or 1)
            for finished_count, (student_id, outcome) in enumerate(outcomes, start=1):
                batch.store_outcome(student_id, outcome)
                on_progress(finished_count, len(pending_ids))
        student_grades = sync_student_grades(course, lab, rescore=True)
        write_feedback_pages(course, lab, student_grades)
    return BatchSummary(pending_ids, previous_scores, student_grades)


class _Batch:
    def __init__(
        self,
        course: Course,
        lab: Lab,
        config: ExecutionConfig,
        records: LabRecords,
        writer: ResultWriter,
    ) -> None:
        self._course = course
        self._lab = lab
        self._config = config
        self._records = records
        self._writer = writer
        self._loader = SubmissionLoader(course, lab, config.limits)
        self._prefetched_submissions: dict[str, Submission] = {}
        self._grader = Grader(lab, config)
        rubric_names = sorted(self._grader.rubric_names)  # they decide which figures are rendered
        self._grader_digest = hash_text(f"{hash_package()}{config.limits}{rubric_names}")

    def needs_grading(self, student_id: str) -> bool:
        result = self._records.results.get(student_id)
        if result is None or result.fingerprint != self._make_fingerprint(student_id):
            return True
        if result.error:
            return False
        is_recorded = student_id in self._records.submissions
        return not (is_recorded and is_autograded_complete(self._course, self._lab, student_id))

    def grade_students(
        self, student_ids: Sequence[str], jobs: int
    ) -> Iterator[tuple[str, Outcome]]:
        """Yield each outcome. Work that meets a machine fault is retried at the end, alone."""
        self._prefetch_submissions(student_ids)
        serial_ids = list(student_ids)
        if jobs > 1 and len(student_ids) > 1:
            serial_ids = []
            grader = Grader(self._lab, replace(self._config, is_concurrent=True))
            grade_student = partial(self._grade_student, grader)
            for student_id, outcome in map_students(grade_student, student_ids, jobs):
                if isinstance(outcome, MachineError):
                    serial_ids.append(student_id)
                else:
                    yield student_id, outcome
        yield from map_students(partial(self._grade_student, self._grader), serial_ids, 1)

    def store_outcome(self, student_id: str, outcome: Outcome) -> None:
        fingerprint = self._make_fingerprint(student_id)
        previous_result = self._records.results.get(student_id)
        if isinstance(outcome, Exception):
            if isinstance(outcome, RetryableError):  # this digest never matches
                fingerprint = replace(fingerprint, grader="")
            self._writer.store_error(student_id, fingerprint, str(outcome), previous_result)
            return
        submission, graded = outcome
        result = Result(
            fingerprint,
            describe_answers(self._lab, graded.notebooks, graded.scores, graded.check_results),
            repairs=[*submission.repairs, *graded.repairs, *_describe_aborted_cells(graded)],
            flags=[*graded.crash_messages, *graded.staff_notes],
        )
        # In this order, a kill never leaves Formgrader showing an answer other than the stored one.
        clear_autograded(self._course, self._lab, student_id)
        self._writer.store(student_id, submission.timestamp, result, previous_result)
        write_autograded(self._course, self._lab, student_id, graded.notebooks, submission.files)

    def _prefetch_submissions(self, student_ids: Sequence[str]) -> None:
        """Load the first submissions while the fork server is still importing its libraries."""
        deadline = time.monotonic() + PREFETCH_SECONDS
        for student_id in student_ids:
            if time.monotonic() > deadline:
                return
            with suppress(Exception):  # `_grade_student` loads it again, and reports the error
                self._prefetched_submissions[student_id] = self._loader.load_submission(student_id)

    def _make_fingerprint(self, student_id: str) -> Fingerprint:
        submission_digest = self._records.submission_digests[student_id]
        return Fingerprint(submission_digest, self._lab.digest, self._grader_digest)

    def _grade_student(self, grader: Grader, student_id: str) -> Outcome:
        """Return the student's result, or the UngradableError that explains why there is none."""
        try:
            prefetched = self._prefetched_submissions.pop(student_id, None)
            submission = prefetched or self._loader.load_submission(student_id)
            result = grader.grade(submission.notebooks, self._merge_files(submission.files))
        except UserError:
            raise  # it applies to every student, as an unavailable sandbox does
        except UngradableError as error:
            return error
        except Exception as error:
            return MachineError(
                f"The grader failed ({error!r}). Run `slr grade {self._lab.name}` again."
            )
        if result.missing_modules:
            return RetryableError(_describe_missing_modules(sorted(result.missing_modules)))
        return submission, result

    def _merge_files(self, student_files: FileMap) -> FileMap:
        """Add the lab's files, which replace the student's unless students may edit them."""
        lab_files = {
            name: path
            for name, path in self._lab.files.items()
            if name not in self._lab.student_editable_files
        }
        return {**student_files, **lab_files}


def _describe_missing_modules(names: list[str]) -> str:
    options = " ".join(f"--without {name}" for name in names)
    return (
        f"The work imports {' and '.join(names)}, which this machine lacks. "
        f"Install what is missing and grade again, or add `{options}` to score the work as it is."
    )


def _describe_aborted_cells(result: GradingResult) -> list[str]:
    messages = (
        output["evalue"].replace("This cell", "A cell")
        for notebook in result.notebooks.values()
        for cell in notebook["cells"]
        for output in cell.get("outputs", [])
        if output.get("ename") == ABORTED_ERROR_NAME
    )
    return list(dict.fromkeys(messages))


def _validate_changed_tests(lab: Lab, config: ExecutionConfig) -> None:
    """Refuse a source whose edit is incomplete, which would take points from correct answers."""
    errors = "".join(f"\n  - {error}" for error in verify_lab_scores(lab, config))
    if errors:
        raise UserError(
            f"Nothing was graded: the tests of {lab.name} have changed since it was released. "
            f"Fix its source first:{errors}"
        )


def _validate_language(lab: Lab) -> None:
    for notebook in lab.notebooks:
        language = notebook.master.metadata.get("kernelspec", {}).get("language", "python")
        if language != "python":
            raise UserError(f"{notebook.name}.ipynb is in {language}. Use `nbgrader autograde`.")
