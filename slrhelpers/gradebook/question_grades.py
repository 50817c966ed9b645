"""Computes one answer's grade from its stored rows, under the current rubric. No I/O is done."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from slrhelpers.course.files import hash_text
from slrhelpers.course.lab import Question
from slrhelpers.course.rubrics import parse_rubric
from slrhelpers.gradebook.adjustments import DroppedQuestion, MinimumPoints, find_adjustment
from slrhelpers.gradebook.earlier_marks import format_review_note
from slrhelpers.gradebook.lab_records import LabRecords
from slrhelpers.gradebook.rubric_marks import (
    RubricMark,
    get_line_descriptions,
    match_lines,
    rescore_mark,
)
from slrhelpers.gradebook.student_grade import QuestionGrade


def compute_question_grade(records: LabRecords, student: str, question: Question) -> QuestionGrade:
    row = records.submissions[student].marks[question.key]
    answer = records.results[student].answers[question.column]
    if row.manual_score is None:
        needs_marking = answer.requires_manual_score
    else:
        needs_marking = answer.needs_review and row.needs_manual_grade
    note = ""
    if needs_marking and answer.needs_review:
        history = records.earlier_marks.get(student, {}).get(question.stored_name, [])
        note = format_review_note(history, row.manual_score)
    grade = QuestionGrade(
        grade_row_id=row.id,
        auto_score=answer.auto_score,
        manual_score=row.manual_score,
        extra_credit=row.extra_credit,
        needs_marking=needs_marking,
        note=note,
    )
    if question.is_written:
        grade = _apply_rubric_mark(records, student, question, grade)
    return apply_class_adjustments(records, question, grade)


def _apply_rubric_mark(
    records: LabRecords, student: str, question: Question, grade: QuestionGrade
) -> QuestionGrade:
    grade = replace(grade, rewordings=records.get_rewordings(question))
    mark, rubric = records.find_rubric_mark(student, question), parse_rubric(question)
    if mark is None:
        return grade
    answer = records.results[student].answers[question.column]
    is_blank = not (answer.text or answer.has_image)
    if rubric.conflicting_total and not (mark.has_typed_points or is_blank):
        note = "The points of the rubric's lines no longer add up to the question's."
        return replace(grade, manual_score=None, needs_marking=True, note=note)
    if not rubric.lines:
        return grade
    score = rescore_mark(mark, rubric, grade.rewordings, is_blank)
    if mark.has_typed_points:
        return replace(grade, missed_lines=score.missed_indexes)
    is_reopened = score.points is None
    return replace(
        grade,
        missed_lines=score.missed_indexes,
        manual_score=score.points,
        needs_marking=is_reopened,
        note="The rubric has a new line since this was marked." if is_reopened else "",
    )


def apply_class_adjustments(
    records: LabRecords, question: Question, grade: QuestionGrade
) -> QuestionGrade:
    if not records.class_adjustments:
        return grade
    if find_adjustment(records.class_adjustments, DroppedQuestion, question.stored_name):
        return replace(grade, is_dropped=True, needs_marking=False)
    minimum = find_adjustment(records.class_adjustments, MinimumPoints, question.stored_name)
    if minimum is None:
        return grade
    # The question's points may have been lowered since the adjustment was made.
    minimum_points = min(minimum.points, question.points)
    needs_marking = grade.needs_marking and minimum_points < question.points
    return replace(grade, minimum_points=minimum_points, needs_marking=needs_marking)


@cache
def hash_rubric_lines(question: Question) -> str:
    lines = parse_rubric(question).lines
    return hash_text(json.dumps(sorted((line.description, line.points) for line in lines)))


def find_possible_rewordings(
    records: LabRecords, question: Question, mark: RubricMark
) -> dict[int, str]:
    """Map the index of each line that may be new or reworded to the description it may replace."""
    descriptions = get_line_descriptions(parse_rubric(question))
    match = match_lines(mark.line_descriptions, descriptions, records.get_rewordings(question))
    return match.possible_rewordings


def list_rubric_notes(
    records: LabRecords, student: str, grades: Mapping[str, QuestionGrade]
) -> list[str]:
    """Tell staff what the edits of rubrics since the last rescoring do to the student's marks."""
    notes = []
    for question in records.lab.questions:
        grade = grades[question.column]
        if not question.is_written or grade.is_dropped:
            continue
        mark = records.find_rubric_mark(student, question)
        rubric = parse_rubric(question)
        follows_lines = mark is not None and not mark.has_typed_points
        if mark and follows_lines and rubric.lines:
            notes += _describe_rescoring(records, question, mark, grade)
        elif follows_lines and rubric.conflicting_total and grade.needs_marking:
            notes.append(
                f"The rubric of {question.column} states {rubric.conflicting_total:g} points, so "
                f"its lines cannot add up to the question's {question.points:g}. Correct the "
                "points in the source, and the mark returns."
            )
        elif grade.manual_score is not None and _is_rubric_edited(records, question):
            cause = "has no lines left to follow" if follows_lines else "is in points"
            notes.append(
                f"The mark of {grade.manual_score:g} for {question.column} {cause}, so "
                "edits of the rubric do not rescore it."
            )
    return notes


def _is_rubric_edited(records: LabRecords, question: Question) -> bool:
    previous_digest = (records.rubric_digests or {}).get(question.stored_name)
    return previous_digest not in (None, hash_rubric_lines(question))


def _describe_rescoring(
    records: LabRecords, question: Question, mark: RubricMark, grade: QuestionGrade
) -> list[str]:
    previous_points, points = mark.synced_points, grade.manual_score
    if points is not None:
        if points == previous_points:
            return []
        origin = "" if previous_points is None else f" from {previous_points:g}"
        return [f"The edited rubric rescores {question.column}{origin} to {points:g}."]
    possible_rewordings = find_possible_rewordings(records, question, mark)
    if not possible_rewordings:
        return [f"The rubric has a new line, so {question.column} needs marking again."]
    command = ["slr", "adjust", records.lab.name, "--all", "--question", question.column]
    return [
        f"Is line {index + 1} of the rubric of {question.column} a rewording of '{description}'? "
        f"If so, keep the marks with `{shlex.join(command)} --reworded {index + 1}`. If it is a "
        "new line, mark again."
        for index, description in sorted(possible_rewordings.items())
    ]
