"""Scores one test cell: a plain test from its outputs, and a check cell by running it."""

import re
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode, from_dict
from nbgrader.utils import determine_grade

from slrhelpers.checks import check
from slrhelpers.checks.runner import PartialCredit
from slrhelpers.checks.session import CheckFailed, CheckResult, Session, use_session
from slrhelpers.execution.errors import UngradableError
from slrhelpers.execution.outputs import find_error, make_error_output
from slrhelpers.execution.protocol import Output
from slrhelpers.grading.dispatch import RESULT_NAME, CheckCell

ANSWERED_OUTCOMES = ("correct", "follow-through", "mistake", "wrong")
UNANSWERED_ERROR_NAMES = ("NameError", "NotImplementedError")
NUMPY_SCALAR_REPR = re.compile(r"(?:np\.(?:float|u?int)\d+|array)\(([-+.\de]+)(?:, dtype=\w+)?\)")


@dataclass(frozen=True)
class CellResult:
    """The result of one test cell, at one point of one run."""

    outputs: list[Output]
    score: float | None  # None if staff must decide
    has_passed: bool
    has_answer: bool  # False if the answer was missing or malformed
    check_results: list[CheckResult] = field(default_factory=list)
    crash_message: str | None = None  # set if one of the checks has a bug
    plan_description: str | None = None  # set if it does not come from the first plan


def score_outputs(cell: NotebookNode, outputs: list[Output]) -> tuple[float | None, bool]:
    """Return nbgrader's score for `cell` with `outputs`, and whether it is the maximum."""
    try:
        score, max_score = determine_grade(NotebookNode(cell, outputs=from_dict(outputs)))
    except KeyError, ValueError:  # a result with no text, or more points than the cell has
        return None, False
    return score, score == max_score


def score_plain_test(cell: NotebookNode, outputs: list[Output]) -> CellResult:
    for output in outputs:
        # nbgrader cannot parse `np.float64(0.0)` as partial credit, and would give full marks.
        if output["output_type"] == "execute_result":
            match = NUMPY_SCALAR_REPR.fullmatch(output["data"].get("text/plain", ""))
            if match:
                output["data"] = {"text/plain": match[1]}
    score, has_passed = score_outputs(cell, outputs)
    error = find_error(outputs)
    has_answer = error is None or error["ename"] not in UNANSWERED_ERROR_NAMES
    return CellResult(outputs, score, has_passed, has_answer)


def run_check_cell(cell: NotebookNode, check_cell: CheckCell, session: Session) -> CellResult:
    """Run `check_cell` in this process. `session` fetches each answer from the worker."""
    printed_lines: list[str] = []
    session.show = printed_lines.append
    first_result_index = len(session.results)
    crash_message = None
    try:
        outputs = _execute_checks(check_cell, session)
    except CheckFailed as failure:
        outputs = [make_error_output("CheckFailed", str(failure))]
    except UngradableError, MemoryError:
        raise
    except Exception as error:
        crash_message = f"{type(error).__name__}: {error}"
        message = "This check did not work, so staff mark it by hand."
        outputs = [make_error_output("CheckBroken", message)]
    if printed_lines:
        text = "".join(f"{line}\n" for line in printed_lines)
        outputs.insert(0, {"output_type": "stream", "name": "stdout", "text": text})

    score, has_passed = (None, False) if crash_message else score_outputs(cell, outputs)
    results = session.results[first_result_index:]
    has_answer = not results or results[-1].outcome in ANSWERED_OUTCOMES
    latest_results = list({result.name: result for result in results}.values())
    return CellResult(outputs, score, has_passed, has_answer, latest_results, crash_message)


def _execute_checks(check_cell: CheckCell, session: Session) -> list[Output]:
    """Run `check_cell`, and return the output of its last expression, if there is one."""
    namespace: dict[str, Any] = {**check_cell.constants, "check": check}
    with use_session(session):
        exec(check_cell.code, namespace)
    result = namespace.get(RESULT_NAME)
    if result is None:
        return []
    data = {"text/plain": repr(result)}
    if isinstance(result, PartialCredit):
        data["text/html"] = result._repr_html_()
    return [{"output_type": "execute_result", "data": data, "metadata": {}}]
