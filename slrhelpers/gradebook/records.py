"""The stored form of each record. The keys are the format, so Python names can change freely."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from nbgrader.api import Assignment, Gradebook
from sqlalchemy import select

from slrhelpers.checks.session import CheckResult
from slrhelpers.course.lab import Lab
from slrhelpers.gradebook.adjustments import (
    Adjustment,
    DroppedQuestion,
    Excuse,
    Extension,
    MakeUp,
    MinimumPoints,
    Partnership,
    PointsAdjustment,
    Rewording,
)
from slrhelpers.gradebook.database import read_records, read_records_by_lab, write_record
from slrhelpers.gradebook.earlier_marks import AnswerMark, EarlierMarks
from slrhelpers.gradebook.lateness import Deadline
from slrhelpers.gradebook.results import Answer, Fingerprint, Result, get_stored_names
from slrhelpers.gradebook.rubric_marks import RubricMark, RubricMarks

# Each of these maps the name of a field to its stored key.
FINGERPRINT_KEYS = {"submission": "submission", "lab": "lab", "grader": "grader"}
RESULT_KEYS = {
    "repairs": "repairs",
    "flags": "flags",
    "error": "error",
    "outdated_submission": "outdated_submission",
}
ANSWER_KEYS = {
    "digest": "digest",
    "max_points": "out_of",
    "text": "text",
    "has_image": "has_picture",
    "auto_score": "auto",
    "verdict": "verdict",
    "needs_review": "queried",
    "legacy_digests": "older_digests",
    "content_digest": "content",
}
CHECK_RESULT_KEYS = {
    "name": "name",
    "outcome": "outcome",
    "message": "message",
    "mistake": "mistake",
    "lesson": "lesson",
    "value": "value",
    "sample_id": "sample_id",
    "advice": "advice",
}
EARLIER_MARK_KEYS = {
    "digest": "digest",
    "points": "points",
    "extra_credit": "extra_credit",
    "comment": "comment",
}
DEADLINE_KEYS = {
    "percent": "percent",
    "reason": "reason",
    "unit": "per",
    "grace_seconds": "grace",
    "timezone": "timezone",
}
EXTENSION_KEYS = {
    "seconds": "value",
    "calendar_days": "days",
    "timezone": "timezone",
    "synced_seconds": "synced",
    "replaced_seconds": "replaced",
}
POINTS_KEYS = {
    "question": "question",
    "points": "value",
    "digest": "digest",
    "replaced_points": "replaced",
}
REWORDING_KEYS = {"question": "question", "old_description": "old", "new_description": "new"}
# The class and the keys of each stored "kind". Every adjustment also has a "reason".
ADJUSTMENT_FORMATS: dict[str, tuple[type[Adjustment], dict[str, str]]] = {
    "extension": (Extension, EXTENSION_KEYS),
    "points": (PointsAdjustment, POINTS_KEYS),
    "excused": (Excuse, {}),
    "partner": (Partnership, {"author": "value"}),
    "minimum": (MinimumPoints, {"question": "question", "points": "value"}),
    "drop": (DroppedQuestion, {"question": "question"}),
    "make-up": (MakeUp, {"original_lab": "value"}),
    "reworded": (Rewording, REWORDING_KEYS),
}
ADJUSTMENT_KINDS = {cls: kind for kind, (cls, _) in ADJUSTMENT_FORMATS.items()}


def _serialize_fields(record: object, keys: Mapping[str, str]) -> dict[str, Any]:
    return {key: getattr(record, field_name) for field_name, key in keys.items()}


def _parse_fields(stored: Mapping[str, Any], keys: Mapping[str, str]) -> dict[str, Any]:
    """Return constructor arguments. A key that an older format lacks leaves the field's default."""
    return {field_name: stored[key] for field_name, key in keys.items() if key in stored}


def write_result(gradebook: Gradebook, lab: Lab, student: str, result: Result) -> None:
    stored_names = get_stored_names(lab)
    stored = _serialize_fields(result, RESULT_KEYS)
    stored["fingerprint"] = _serialize_fields(result.fingerprint, FINGERPRINT_KEYS)
    stored["answers"] = {
        stored_names[column]: _serialize_answer(answer) for column, answer in result.answers.items()
    }
    write_record(gradebook, lab.name, "result", student, stored)


def read_results(gradebook: Gradebook, lab: Lab) -> dict[str, Result]:
    """Return each student's result, without answers to questions that `lab` no longer has."""
    stored_names = get_stored_names(lab)
    results = {}
    for student, stored in read_records(gradebook, lab.name, "result").items():
        answers = {
            column: _parse_answer(stored["answers"][stored_name])
            for column, stored_name in stored_names.items()
            if stored_name in stored["answers"]
        }
        results[student] = parse_result(stored, answers)
    return results


def parse_result(stored: Mapping[str, Any], answers: dict[str, Answer]) -> Result:
    fingerprint = Fingerprint(**_parse_fields(stored["fingerprint"], FINGERPRINT_KEYS))
    return Result(fingerprint, answers, **_parse_fields(stored, RESULT_KEYS))


def parse_check_results(stored: list[dict[str, Any]]) -> list[CheckResult]:
    return [CheckResult(**_parse_fields(item, CHECK_RESULT_KEYS)) for item in stored]


def _serialize_answer(answer: Answer) -> dict[str, Any]:
    stored = _serialize_fields(answer, ANSWER_KEYS)
    stored["findings"] = [_serialize_fields(item, CHECK_RESULT_KEYS) for item in answer.findings]
    return stored


def _parse_answer(stored: Mapping[str, Any]) -> Answer:
    findings = parse_check_results(stored["findings"])
    return Answer(findings=findings, **_parse_fields(stored, ANSWER_KEYS))


def read_earlier_marks(gradebook: Gradebook, lab: Lab, **where: str) -> dict[str, EarlierMarks]:
    """Return each student's marks for answers that have been replaced."""
    return {
        student: {
            question: [AnswerMark(**_parse_fields(mark, EARLIER_MARK_KEYS)) for mark in history]
            for question, history in stored.items()
        }
        for student, stored in read_records(gradebook, lab.name, "earlier marks", **where).items()
    }


def write_earlier_marks(gradebook: Gradebook, lab: Lab, student: str, marks: EarlierMarks) -> None:
    stored = {
        question: [_serialize_fields(mark, EARLIER_MARK_KEYS) for mark in history]
        for question, history in marks.items()
        if history
    }
    write_record(gradebook, lab.name, "earlier marks", student, stored or None)


def read_rubric_marks(gradebook: Gradebook, lab: Lab, **where: str) -> dict[str, RubricMarks]:
    return {
        student: {
            question: {digest: _parse_rubric_mark(mark) for digest, mark in marks.items()}
            for question, marks in stored.items()
        }
        for student, stored in read_records(gradebook, lab.name, "rubric marks", **where).items()
    }


def write_rubric_marks(gradebook: Gradebook, lab: Lab, student: str, marks: RubricMarks) -> None:
    stored = {
        question: {digest: _serialize_rubric_mark(mark) for digest, mark in by_digest.items()}
        for question, by_digest in marks.items()
        if by_digest
    }
    write_record(gradebook, lab.name, "rubric marks", student, stored or None)


def _serialize_rubric_mark(mark: RubricMark) -> dict[str, Any]:
    return {
        "lines": mark.line_descriptions,
        "missed": mark.missed_indexes,
        "points": mark.synced_points,
        "typed": mark.has_typed_points,
    }


def _parse_rubric_mark(stored: Mapping[str, Any]) -> RubricMark:
    return RubricMark(
        line_descriptions=tuple(stored["lines"]),
        missed_indexes=tuple(stored["missed"]),
        synced_points=stored["points"],
        has_typed_points=stored["typed"],
    )


def read_rubric_digests(gradebook: Gradebook, lab: Lab) -> dict[str, str] | None:
    """Return the digests of the rubrics when marks were last rescored, or None in format 2."""
    return read_records(gradebook, lab.name, "rubric").get("")


def write_rubric_digests(gradebook: Gradebook, lab: Lab, digests: Mapping[str, str]) -> None:
    write_record(gradebook, lab.name, "rubric", "", digests)


def read_adjustments(gradebook: Gradebook, lab_name: str) -> dict[str, list[Adjustment]]:
    """Return each student's adjustments, in the order in which they were made."""
    records = read_records(gradebook, lab_name, "adjustments")
    return {student: _parse_adjustments(stored) for student, stored in records.items()}


def write_adjustments(
    gradebook: Gradebook, lab_name: str, student: str, adjustments: Sequence[Adjustment]
) -> None:
    write_record(gradebook, lab_name, "adjustments", student, _serialize_adjustments(adjustments))


def read_class_adjustments(gradebook: Gradebook) -> dict[str, list[Adjustment]]:
    """Return the adjustments for the whole class, by lab name."""
    records = read_records_by_lab(gradebook, "class adjustments")
    return {lab_name: _parse_adjustments(stored) for lab_name, stored in records.items()}


def read_make_up_labs(gradebook: Gradebook) -> dict[str, str]:
    """Map the name of each make-up lab, in alphabetical order, to that of its original."""
    return {
        lab_name: adjustment.original_lab
        for lab_name, adjustments in sorted(read_class_adjustments(gradebook).items())
        for adjustment in adjustments
        if isinstance(adjustment, MakeUp)
    }


def write_class_adjustments(
    gradebook: Gradebook, lab_name: str, adjustments: Sequence[Adjustment]
) -> None:
    write_record(gradebook, lab_name, "class adjustments", "", _serialize_adjustments(adjustments))


def _serialize_adjustments(adjustments: Sequence[Adjustment]) -> list[dict[str, Any]] | None:
    stored = []
    for adjustment in adjustments:
        kind = ADJUSTMENT_KINDS[type(adjustment)]
        _, keys = ADJUSTMENT_FORMATS[kind]
        fields = _serialize_fields(adjustment, keys)
        stored.append({"kind": kind, "reason": adjustment.reason, **fields})
    return stored or None


def _parse_adjustments(stored: list[dict[str, Any]]) -> list[Adjustment]:
    adjustments = []
    for item in stored:
        adjustment_type, keys = ADJUSTMENT_FORMATS[item["kind"]]
        adjustments.append(adjustment_type(item["reason"], **_parse_fields(item, keys)))
    return adjustments


def read_deadline(gradebook: Gradebook, lab_name: str) -> Deadline:
    """Combine the due date in nbgrader's table, which Formgrader edits, with our late policy."""
    due = gradebook.db.scalar(select(Assignment.duedate).filter_by(name=lab_name))
    policy = read_records(gradebook, lab_name, "late").get("", {})
    return Deadline(due, **_parse_fields(policy, DEADLINE_KEYS))


def write_deadline(gradebook: Gradebook, lab_name: str, deadline: Deadline) -> None:
    """Store `deadline`. nbgrader's API commits the transaction."""
    policy = _serialize_fields(deadline, DEADLINE_KEYS) if deadline.due else None
    write_record(gradebook, lab_name, "late", "", policy)
    gradebook.update_or_create_assignment(lab_name, duedate=deadline.due)


def read_lms_times(gradebook: Gradebook, lab_name: str) -> dict[str, dict[str, datetime]]:
    """Return the submission times from an LMS's gradebook, by student and submission digest."""
    return {
        student: {digest: datetime.fromisoformat(time) for digest, time in stored.items()}
        for student, stored in read_records(gradebook, lab_name, "time").items()
    }


def write_lms_time(
    gradebook: Gradebook, lab_name: str, student: str, submission_digest: str, time: datetime
) -> None:
    """Store `time`, keeping the times of the student's other submissions."""
    stored = read_records(gradebook, lab_name, "time", name=student).get(student, {})
    stored[submission_digest] = time.isoformat()
    write_record(gradebook, lab_name, "time", student, stored)


def read_timestamps(gradebook: Gradebook, lab: Lab) -> dict[str, datetime | None]:
    """Return the time in each graded submission's timestamp.txt, or None if it had no such file."""
    return {
        student: datetime.fromisoformat(stored) if stored else None
        for student, stored in read_records(gradebook, lab.name, "timestamp").items()
    }


def write_timestamp(gradebook: Gradebook, lab: Lab, student: str, time: datetime | None) -> None:
    write_record(gradebook, lab.name, "timestamp", student, time.isoformat() if time else "")
