"""Converts the marks of formats 1 and 2, which kept missed rubric lines in the comment's text."""

from dataclasses import replace

from slrhelpers.course.lab import Question
from slrhelpers.course.rubrics import normalize_line_text, parse_rubric, split_missed_block
from slrhelpers.course.student_work import get_comment_cell_keys
from slrhelpers.gradebook.earlier_marks import UNKNOWN_DIGEST, AnswerMark
from slrhelpers.gradebook.lab_records import LabRecords
from slrhelpers.gradebook.nbgrader_tables import CommentRow
from slrhelpers.gradebook.question_grades import hash_rubric_lines
from slrhelpers.gradebook.rubric_marks import RubricMark, get_line_descriptions


def convert_marks(records: LabRecords) -> LabRecords:
    """Return `records` in the current format. No score changes, and nothing is written."""
    if records.rubric_digests is not None:
        return records
    rubric_digests = {
        question.stored_name: hash_rubric_lines(question) for question in records.lab.questions
    }
    converted = replace(
        records,
        submissions={
            student: replace(submission, comments=dict(submission.comments))
            for student, submission in records.submissions.items()
        },
        earlier_marks={student: dict(marks) for student, marks in records.earlier_marks.items()},
        rubric_marks={},
        rubric_digests=rubric_digests,
    )
    comment_keys = get_comment_cell_keys(records.lab)
    for student, submission in converted.submissions.items():
        for question in records.lab.questions:
            key = comment_keys.get(question.column)
            if key in submission.comments and records.has_stored_answer(student, question):
                row = submission.comments[key]
                comment = _convert_answer(converted, student, question, row.text)
                submission.comments[key] = CommentRow(row.id, comment)
                if _is_inconsistent_with_rubric(converted, student, question, comment):
                    rubric_digests[question.stored_name] = UNKNOWN_DIGEST
    return converted


def _convert_answer(
    records: LabRecords, student: str, question: Question, comment: str | None
) -> str | None:
    """Update one answer's rubric marks and history in `records`, and return its new comment."""
    row = records.submissions[student].marks[question.key]
    answer = records.results[student].answers[question.column]
    history = list(records.earlier_marks.get(student, {}).get(question.stored_name, []))
    if comment and answer.needs_review and row.manual_score is None:
        # These formats left the comment on a replaced answer beside the new one.
        if not history:
            history.append(AnswerMark(UNKNOWN_DIGEST, comment=comment))
        if history[-1].comment == comment:
            comment = None

    is_in_doubt = answer.needs_review and row.needs_manual_grade
    current_digest = UNKNOWN_DIGEST if is_in_doubt else answer.digest
    marks = [*history, AnswerMark(current_digest, row.manual_score, comment=comment)]
    for index, mark in enumerate(marks):
        rubric_mark = _infer_rubric_mark(question, mark)
        if rubric_mark:
            student_marks = records.rubric_marks.setdefault(student, {})
            student_marks.setdefault(question.stored_name, {})[mark.digest] = rubric_mark
            if mark.comment:
                marks[index] = replace(mark, comment=split_missed_block(mark.comment)[0] or None)
    *history, current_mark = marks
    if history:
        records.earlier_marks.setdefault(student, {})[question.stored_name] = history
    return current_mark.comment


def _infer_rubric_mark(question: Question, mark: AnswerMark) -> RubricMark | None:
    """Return the lines in the mark's comment. Full points mean that no line was missed."""
    rubric = parse_rubric(question)
    if not rubric.lines or mark.points is None or mark.digest == UNKNOWN_DIGEST:
        return None
    descriptions = get_line_descriptions(rubric)
    if mark.points == question.points:
        return RubricMark(descriptions, missed_indexes=(), synced_points=mark.points)
    _, missed_texts = split_missed_block(mark.comment or "")
    missed_descriptions = set(map(normalize_line_text, missed_texts))
    if not missed_descriptions or not missed_descriptions.issubset(descriptions):
        return None
    missed_indexes = tuple(
        index for index, text in enumerate(descriptions) if text in missed_descriptions
    )
    has_typed_points = mark.points != rubric.compute_points(missed_indexes)
    return RubricMark(descriptions, missed_indexes, mark.points, has_typed_points)


def _is_inconsistent_with_rubric(
    records: LabRecords, student: str, question: Question, comment: str | None
) -> bool:
    """Return whether a mark lists missed lines that do not give its points under this rubric."""
    mark = records.find_rubric_mark(student, question)
    _, unconverted_lines = split_missed_block(comment or "")
    return mark.has_typed_points if mark else bool(unconverted_lines)
