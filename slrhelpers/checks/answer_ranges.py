"""How the expected answers of a lab vary over its students' personal samples."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from slrhelpers.checks.catalogue.numeric import MAX_SUMMARIZED_VALUES
from slrhelpers.checks.definition import DEFINITIONS, Check, build_check
from slrhelpers.checks.plan import Call
from slrhelpers.checks.samples import load_sample

SIMULATED_ID_COUNT = 100


def describe_answer_ranges(plan: Sequence[Call], data_directory: Path) -> list[str]:
    """Return a heading and a line for each answer that depends on the sample, or no lines."""
    ranges = {}
    for check in (build_check(call) for call in plan if call.kind in DEFINITIONS):
        answers = compute_sample_answers(check, plan, data_directory)
        if answers and isinstance(answers[0], str):
            ranges[check.name] = _describe_letters(answers)
        elif answers and np.size(answers[0]) <= MAX_SUMMARIZED_VALUES:
            ranges[check.name] = _describe_numbers(answers)
    if not ranges:
        return []
    width = max(map(len, ranges))
    heading = f"The answers on the samples of {SIMULATED_ID_COUNT} simulated ids:"
    return [heading, *(f"  {name:<{width}}  {text}" for name, text in ranges.items())]


def compute_sample_answers(check: Check, plan: Sequence[Call], data_directory: Path) -> list[Any]:
    """Return the expected answer of `check` for each simulated id.

    The list is empty unless the check has a personal sample, a fixed formula and an exact answer.
    """
    model_spec = check.model_spec
    if not (model_spec and model_spec.sample and check.compute_expected):
        return []
    if model_spec.has_student_formula:
        return []
    sample_ids = (f"student-{number}" for number in range(SIMULATED_ID_COUNT))
    with np.errstate(all="ignore"):
        return [
            check.compute_expected(load_sample(model_spec, sample_id, plan, data_directory))
            for sample_id in sample_ids
        ]


def _describe_letters(answers: list[str]) -> str:
    counts = sorted(Counter(answers).items())
    return ", ".join(f"{letters} in {count / len(answers):.0%}" for letters, count in counts)


def _describe_numbers(answers: list[Any]) -> str:
    columns = np.reshape(answers, (len(answers), -1)).T
    ranges = [f"{_format_number(min(c))} to {_format_number(max(c))}" for c in columns]
    return "; ".join(ranges)


def _format_number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
