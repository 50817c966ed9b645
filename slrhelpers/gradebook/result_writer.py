"""Stores results. Every result goes through here, so a mark always stays with its answer."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from nbgrader import api

from slrhelpers.course.lab import Lab, Question
from slrhelpers.course.rubrics import parse_rubric
from slrhelpers.course.student_work import get_comment_cell_keys
from slrhelpers.gradebook.earlier_marks import (
    UNKNOWN_DIGEST,
    AnswerMark,
    MarkState,
    format_review_note,
    update_mark_state,
)
from slrhelpers.gradebook.nbgrader_tables import update_rows
from slrhelpers.gradebook.records import (
    read_earlier_marks,
    read_rubric_marks,
    write_earlier_marks,
    write_result,
    write_rubric_marks,
    write_timestamp,
)
from slrhelpers.gradebook.results import Answer, Fingerprint, Result
from slrhelpers.gradebook.submission_rows import SubmissionRowFactory


class ResultWriter:
    """Writes the results of one registered lab, each student's in one transaction."""

    def __init__(self, gradebook: api.Gradebook, lab: Lab) -> None:
        self._gradebook = gradebook
        self._lab = lab
        self._comment_keys = get_comment_cell_keys(lab)
        self._row_factory = SubmissionRowFactory(gradebook, lab)

    def store(
        self,
        student: str,
        timestamp: datetime | None,
        result: Result,
        previous: Result | None,
        marked_digests: Mapping[str, str] | None = None,
    ) -> None:
        """Replace `previous`, the student's stored result, with `result`.

        A mark in nbgrader's rows is taken to be for the answer in `previous`. An import overrides
        that with `marked_digests`, which has the digest of the marked answer by column.
        """
        gradebook, lab = self._gradebook, self._lab
        grade_rows, comment_rows = self._row_factory.ensure_rows(student, timestamp)
        stored_history = read_earlier_marks(gradebook, lab, name=student).get(student, {})
        history = dict(stored_history)
        answers, grade_values, comment_values = {}, {}, {}
        for question in lab.questions:
            grade_row = grade_rows.get(question.key)
            if grade_row is None:  # An imported notebook may predate the question.
                continue
            column = question.column
            comment_key = self._comment_keys.get(column)
            comment_row = comment_rows.get(comment_key) if comment_key else None
            previous_answer = previous.answers.get(column) if previous else None
            answer = _inherit_digests(column, result, previous)
            mark = AnswerMark(
                digest=previous_answer.digest if previous_answer else UNKNOWN_DIGEST,
                points=grade_row.manual_score,
                extra_credit=grade_row.extra_credit,
                comment=comment_row.text if comment_row else None,
            )
            if previous and self._transfer_mark(student, question, mark, result, previous):
                mark = replace(mark, digest=answer.digest)
            if marked_digests and column in marked_digests:
                mark = replace(mark, digest=marked_digests[column])
            state = MarkState(
                mark,
                needs_review=bool(previous_answer and previous_answer.needs_review),
                history=history.get(question.stored_name, []),
            )
            has_same_content = _has_same_content(previous_answer, answer)
            state = update_mark_state(state, grade_row.needs_manual_grade, answer, has_same_content)

            answers[column] = replace(answer, needs_review=state.needs_review)
            if state.history or question.stored_name in history:
                history[question.stored_name] = state.history
            grade_values[grade_row.id] = _build_grade_values(state, answer)
            if comment_row:
                comment_values[comment_row.id] = _build_comment_values(state, answer)

        update_rows(gradebook, api.Grade, grade_values)
        update_rows(gradebook, api.Comment, comment_values)
        if history != stored_history:
            write_earlier_marks(gradebook, lab, student, history)
        write_timestamp(gradebook, lab, student, timestamp)
        write_result(gradebook, lab, student, replace(result, answers=answers))
        gradebook.db.commit()

    def store_error(
        self, student: str, fingerprint: Fingerprint, message: str, previous: Result | None
    ) -> None:
        """Record that grading failed. The answers in `previous` stay, since they may have marks."""
        result = Result(fingerprint, error=message)
        if previous:
            result = replace(previous, fingerprint=fingerprint, error=message)
            has_same_submission = fingerprint.submission == previous.fingerprint.submission
            if not has_same_submission or fingerprint.lab != previous.fingerprint.lab:
                result = replace(result, outdated_submission=previous.graded_submission)
        write_result(self._gradebook, self._lab, student, result)
        self._gradebook.db.commit()

    def _transfer_mark(
        self, student: str, question: Question, mark: AnswerMark, result: Result, previous: Result
    ) -> bool:
        """Return whether `mark` still applies although the answer's digest has changed.

        It does if the answer itself is unchanged. A mark that holds rubric lines also
        survives a change of the question's points. The lines are then stored under the new digest.
        """
        answer = result.answers[question.column]
        previous_answer = previous.answers.get(question.column)
        if previous_answer is None or previous_answer.digest == answer.digest:
            return False
        is_same_answer = _is_same_answer(question.column, result, previous)
        if not (is_same_answer or _has_same_content(previous_answer, answer)):
            return False
        marks = read_rubric_marks(self._gradebook, self._lab, name=student).get(student, {})
        marks_by_digest = marks.get(question.stored_name, {})
        rubric_mark = marks_by_digest.get(previous_answer.digest)
        if rubric_mark is None:
            return is_same_answer
        follows_rubric = (
            rubric_mark.synced_points == mark.points and not rubric_mark.has_typed_points
        )
        if not (is_same_answer or (follows_rubric and parse_rubric(question).lines)):
            return False
        marks_by_digest[answer.digest] = marks_by_digest.pop(previous_answer.digest)
        write_rubric_marks(self._gradebook, self._lab, student, marks)
        return True


def _is_same_answer(column: str, result: Result, previous: Result) -> bool:
    answer, previous_answer = result.answers[column], previous.answers.get(column)
    if previous_answer is None:
        return False
    if previous_answer.digest == answer.digest:
        return True
    is_same_submission = previous.graded_submission == result.fingerprint.submission
    if is_same_submission and _has_inline_image(previous_answer):
        return answer.max_points == previous_answer.max_points
    # One of the digests may leave out the sample. Format 2's always does, and so does that of a run
    # in which no check reported it.
    if not (answer.has_digest(previous_answer.digest) or previous_answer.has_digest(answer.digest)):
        return False
    return is_same_submission or previous.sample_ids == result.sample_ids


def _has_inline_image(answer: Answer) -> bool:
    """Format 2 kept a pasted image in the text. As an attachment, it gives another digest."""
    return not answer.content_digest and "data:image/" in answer.text


def _has_same_content(previous_answer: Answer | None, answer: Answer) -> bool:
    return previous_answer is not None and previous_answer.content_digest == answer.content_digest


def _inherit_digests(column: str, result: Result, previous: Result | None) -> Answer:
    """Return the answer in `result`, with the digests by which older sheets identify it."""
    answer = result.answers[column]
    if previous is None or not _is_same_answer(column, result, previous):
        return answer
    previous_answer = previous.answers[column]
    digests = [*answer.legacy_digests, *previous_answer.legacy_digests]
    if _has_inline_image(previous_answer):
        digests.append(previous_answer.digest)
    return replace(answer, legacy_digests=list(dict.fromkeys(digests)))


def _build_grade_values(state: MarkState, answer: Answer) -> dict[str, object]:
    has_no_score = state.mark.points is None and answer.auto_score is None
    return {
        "auto_score": answer.auto_score,
        "manual_score": state.mark.points,
        "extra_credit": state.mark.extra_credit,
        "needs_manual_grade": state.needs_review or has_no_score,
    }


def _build_comment_values(state: MarkState, answer: Answer) -> dict[str, object]:
    """Formgrader shows `auto_comment` to the marker while there is no manual comment."""
    auto_comment = None
    if state.needs_review:
        auto_comment = format_review_note(state.history, state.mark.points)
    elif not answer.text:
        auto_comment = "No response."
    return {"auto_comment": auto_comment, "manual_comment": state.mark.comment}
