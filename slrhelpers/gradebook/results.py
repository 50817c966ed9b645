"""The result of grading one submission: each answer, its automatic score and its verdict."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from slrhelpers.checks.session import CheckResult
from slrhelpers.course.files import hash_text
from slrhelpers.course.lab import CellKey, Lab, Question, get_grade_id
from slrhelpers.course.student_work import Cell, extract_images, extract_text, get_work_by_question

MAX_TEXT_LENGTH = 32_000
GRADER_ERROR_NAMES = ("CellStopped", "CheckBroken")


@dataclass(frozen=True)
class Fingerprint:
    """Digests of everything that an automatic score depends on."""

    submission: str
    lab: str
    grader: str  # Of the grading code and its limits. Empty makes the next run grade again.


@dataclass(frozen=True)
class Answer:
    digest: str  # Of what a mark is for: the content, and the question's points.
    max_points: float
    text: str  # Empty for a blank answer.
    has_image: bool
    auto_score: float | None  # None if staff must mark the answer.
    verdict: list[str]
    findings: list[CheckResult]
    needs_review: bool = False  # Staff marked, or may have marked, a different answer.
    legacy_digests: list[str] = field(default_factory=list)  # As formats 1 and 2 computed it.
    content_digest: str = ""  # Of the text, pasted images and personal sample. Empty in format 2.

    @property
    def requires_manual_score(self) -> bool:
        return self.needs_review or self.auto_score is None

    def has_digest(self, digest: str) -> bool:
        return digest == self.digest or digest in self.legacy_digests


@dataclass(frozen=True)
class Result:
    fingerprint: Fingerprint  # Of the latest attempt to grade, whether or not it succeeded.
    answers: dict[str, Answer] = field(default_factory=dict)  # By Question.column.
    repairs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    error: str | None = None  # Why that attempt failed. `answers` are from the last success.
    # The digest of the submission that `answers` are from, if it or the lab has changed since.
    outdated_submission: str | None = None

    @property
    def graded_submission(self) -> str:
        """The digest of the submission that `answers` are from."""
        return self.outdated_submission or self.fingerprint.submission

    @property
    def is_outdated(self) -> bool:
        return self.outdated_submission is not None

    @property
    def findings(self) -> dict[str, list[CheckResult]]:
        return {column: answer.findings for column, answer in self.answers.items()}

    @property
    def verdicts(self) -> dict[str, list[str]]:
        return {column: answer.verdict for column, answer in self.answers.items()}

    @property
    def sample_ids(self) -> list[str]:
        return _list_sample_ids(self.findings.values())


def get_stored_names(lab: Lab) -> dict[str, str]:
    """Map each question's column to the name that records use for it."""
    return {question.column: question.stored_name for question in lab.questions}


def describe_answers(
    lab: Lab,
    notebooks: Mapping[str, Mapping[str, Any]],
    scores: Mapping[CellKey, float | None],
    findings: Mapping[CellKey, list[CheckResult]],
) -> dict[str, Answer]:
    """Return each question's answer in the executed `notebooks`, by column."""
    sample_ids = _list_sample_ids(findings.get(question.key, []) for question in lab.questions)
    answers = {}
    for notebook in lab.notebooks:
        cells = notebooks[notebook.name]["cells"] if notebook.name in notebooks else []
        cells_by_question = get_work_by_question(cells, notebook)
        cells_by_grade_id = {get_grade_id(cell): cell for cell in cells}
        for question in lab.questions:
            if question.notebook == notebook.name:
                cell_index = notebook.index_by_grade_id[question.id]
                answers[question.column] = _describe_answer(
                    question,
                    question_cell=cells_by_grade_id.get(question.id, {}),
                    answer_cells=cells_by_question.get(question.id, []),
                    auto_score=scores.get(question.key),
                    findings=findings.get(question.key, []),
                    has_hidden_tests=notebook.has_hidden_tests(cell_index),
                    sample_ids=sample_ids,
                )
    return answers


def _list_sample_ids(findings_by_question: Iterable[list[CheckResult]]) -> list[str]:
    findings = chain.from_iterable(findings_by_question)
    return sorted({finding.sample_id for finding in findings if finding.sample_id})


def _describe_answer(
    question: Question,
    *,
    question_cell: Cell,
    answer_cells: list[Cell],
    auto_score: float | None,
    findings: list[CheckResult],
    has_hidden_tests: bool,
    sample_ids: list[str],
) -> Answer:
    # An imported notebook may have been graded when the question had other points.
    cell_metadata = question_cell.get("metadata", {}).get("nbgrader", {})
    max_points = float(cell_metadata.get("points", question.points))
    content = _extract_marked_content(question, answer_cells)
    text = extract_text(answer_cells, include_outputs=question.is_written or auto_score is None)
    verdict = []
    if not question.is_written:
        verdict = _extract_verdict(question_cell.get("outputs", []), findings, has_hidden_tests)
    return Answer(
        # Without a sample, this equals format 2's digest, which ignored samples.
        digest=_hash_json([*content, max_points, *sample_ids]),
        legacy_digests=[_hash_json([*content, max_points])] if sample_ids else [],
        content_digest=_hash_json([*content, *sample_ids]),
        max_points=max_points,
        text=text[:MAX_TEXT_LENGTH],
        has_image=bool(extract_images(answer_cells)),
        auto_score=auto_score,
        verdict=verdict,
        findings=findings,
    )


def _extract_marked_content(question: Question, cells: list[Cell]) -> tuple[list[str], list[str]]:
    """Return the words and the pasted images. Outputs can differ between runs of one answer."""
    marked_cells = [cell for cell in cells if question.is_written or cell["cell_type"] == "code"]
    words = extract_text(marked_cells, include_outputs=False).split()
    images = extract_images(marked_cells, include_outputs=False)
    return words, [re.sub(r"\s", "", "".join(image)) for image in images]


def _hash_json(value: object) -> str:
    return hash_text(json.dumps(value))


def _extract_verdict(
    outputs: list[dict[str, Any]], findings: list[CheckResult], has_hidden_tests: bool
) -> list[str]:
    """Return the messages that the student is shown about one test cell's `outputs`."""
    errors = [output for output in outputs if output["output_type"] == "error"]
    grader_messages = [error["evalue"] for error in errors if error["ename"] in GRADER_ERROR_NAMES]
    if grader_messages:
        return grader_messages
    if findings:
        return [finding.message for finding in findings]
    if has_hidden_tests:
        # What a hidden test prints or raises can reveal the test or the expected value.
        return ["Your answer did not pass all of the tests."] if errors else []
    streams = [output for output in outputs if output["output_type"] == "stream"]
    messages = ["".join(stream["text"]).strip() for stream in streams]
    messages += [f"{error['ename']}: {error['evalue']}".removesuffix(": ") for error in errors]
    return [message[:MAX_TEXT_LENGTH] for message in messages if message]
