"""Reads what format 1 stored outside the gradebook: result.json, and the merge base of sheets."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from slrhelpers.checks.session import CheckResult
from slrhelpers.course.course import Course
from slrhelpers.course.files import hash_files, hash_text
from slrhelpers.course.lab import CellKey, Lab
from slrhelpers.course.student_work import extract_images, extract_text, get_work_by_question
from slrhelpers.gradebook import records
from slrhelpers.gradebook.autograded import Notebooks
from slrhelpers.gradebook.results import Answer, Result


def parse_result(course: Course, lab: Lab, stored: Mapping[str, Any]) -> Result | None:
    """Return the result in `stored` without its answers, or None if it is not in format 1."""
    try:
        result = records.parse_result(stored, answers={})
    except KeyError, TypeError:
        return None
    # Format 1's digest of a lab covers every byte of its source directory.
    if result.fingerprint.lab == hash_files(course.list_files(lab.directory)):
        return replace(result, fingerprint=replace(result.fingerprint, lab=lab.digest))
    return result


def parse_findings(lab: Lab, stored: Mapping[str, Any]) -> dict[CellKey, list[CheckResult]]:
    return {
        question.key: records.parse_check_results(stored["findings"].get(question.column, []))
        for question in lab.questions
    }


def add_sheet_digests(
    lab: Lab, notebooks: Notebooks, answers: dict[str, Answer]
) -> dict[str, Answer]:
    """Add the digests of format 1's sheets, which cover outputs and any of the student's values."""
    values = {
        finding.name: f"{finding.value:.6g}" if isinstance(finding.value, float) else finding.value
        for answer in answers.values()
        for finding in answer.findings
        if finding.value is not None
    }
    cells_by_notebook = {
        name: get_work_by_question(notebook["cells"], lab.get_notebook(name))
        for name, notebook in notebooks.items()
    }
    updated_answers = {}
    for question in lab.questions:
        cells = cells_by_notebook.get(question.notebook, {}).get(question.id, [])
        quoted_names = dict.fromkeys(re.findall(r"`(\w+)`", question.rubric))
        quoted_values = [values[name] for name in quoted_names if name in values]
        content = [extract_text(cells).split(), extract_images(cells)]
        digests = [hash_text(json.dumps([*content, shown])) for shown in (quoted_values, [])]
        answer = answers[question.column]
        updated_answers[question.column] = replace(
            answer, legacy_digests=answer.legacy_digests + digests
        )
    return updated_answers


def read_merge_base(course: Course, lab: Lab) -> dict[str, str]:
    """Return each sheet cell's last value, by a digest of its path, edition, answer and column."""
    path = course.root / "marking" / f".{lab.name}-read.json"
    return json.loads(path.read_bytes()) if path.exists() else {}
