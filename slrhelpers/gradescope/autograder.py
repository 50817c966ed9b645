"""The program that grades one submission on Gradescope, as a class of one.

run_autograder has already written results that blame the autograder. They remain unless this
program replaces them, so a crash never looks like the student's 0. Only staff see what it prints.
"""

import json
import shutil
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from slrhelpers.course.course import Course
from slrhelpers.course.files import copy_files, write_atomically
from slrhelpers.course.lab import Lab, Question, load_lab
from slrhelpers.errors import UserError
from slrhelpers.execution.launcher import Launcher
from slrhelpers.execution.limits import MB, Limits
from slrhelpers.gradebook.register import register_student
from slrhelpers.gradebook.student_grade import StudentGrade
from slrhelpers.grading.batch import grade_class
from slrhelpers.grading.settings import make_execution_config, make_trusted_execution_config

STUDENT_ID = "student"
# The metadata holds the results of earlier submissions, including the hidden ones.
PRIVATE_PATHS = ("source/course", "results", "submission", "submission_metadata.json")
MEMORY_LIMIT_PATHS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
UNLIMITED_MEMORY_BYTES = 2**60  # cgroup v1 reports no limit as nearly 2**63
DEFAULT_CONTAINER_MB = 768
GRADER_MB = 200
RESUBMIT_ADVICE = "Fix that and submit your notebook again, or ask your instructor."


def format_results(output: str, tests: list[dict[str, Any]]) -> str:
    """Return the text of a results.json. With no `tests` it is valid, and gives no score."""
    return json.dumps(
        {"output": output, "output_format": "text", "stdout_visibility": "hidden", "tests": tests}
    )


def grade_submission(root: Path, requires_sandbox: bool, deadline: float) -> str:
    """Grade `root`/submission, and return the results. Raise UserError if the autograder fails.

    Grading stops when time.monotonic() reaches `deadline`.
    """
    course = Course.open(root / "source" / "course")
    lab = load_lab(course, course.list_labs()[0])
    _import_submission(root, course, lab)
    course.config.Grader.setdefault("memory_mb", compute_memory_limit_mb())
    private_paths = tuple((root / name).resolve() for name in PRIVATE_PATHS)
    for path in private_paths:
        path.chmod(0o700)
    make_config = make_execution_config if requires_sandbox else make_trusted_execution_config
    with Launcher() as launcher:
        config = make_config(course, launcher)
        config = replace(
            config, private_paths=config.private_paths + private_paths, deadline=deadline
        )
        (grade,) = grade_class(course, lab, config).student_grades

    result = grade.result
    is_retryable = result is None or not result.fingerprint.grader
    if result is None or (is_retryable and time.monotonic() < deadline):
        raise UserError(grade.error_message)
    print(grade.error_message or "", *grade.flags, *result.repairs, sep="\n")
    if grade.error_message:
        cause, _, _advice_for_staff = grade.error_message.rpartition(". ")
        return format_results(f"Your work was not graded. {cause}. {RESUBMIT_ADVICE}", [])
    tests = [
        _format_test(number, question, grade)
        for number, question in enumerate(lab.questions, start=1)
        if not question.is_written
    ]
    return format_results(
        "Your notebook was graded. You will see the results with your grade.", tests
    )


def compute_memory_limit_mb() -> float:
    """Return a limit that stops a cell before the container's own limit kills the autograder."""
    container_mb: float = DEFAULT_CONTAINER_MB
    for path in MEMORY_LIMIT_PATHS:
        with suppress(OSError, ValueError):  # cgroup v2 reports no limit as "max"
            limit_bytes = int(Path(path).read_text())
            if limit_bytes < UNLIMITED_MEMORY_BYTES:
                container_mb = limit_bytes / MB
    return min(Limits.memory_mb, container_mb - GRADER_MB)


def _import_submission(root: Path, course: Course, lab: Lab) -> None:
    submitted_directory = course.get_submitted_directory(STUDENT_ID, lab.name)
    shutil.rmtree(submitted_directory, ignore_errors=True)
    shutil.rmtree(course.get_autograded_directory(STUDENT_ID, lab.name), ignore_errors=True)
    copy_files(course.list_files(root / "submission"), submitted_directory)
    metadata = json.loads((root / "submission_metadata.json").read_bytes())
    user = (metadata.get("users") or [{}])[0]
    register_student(course, STUDENT_ID, email=user.get("email"), lms_user_id="gradescope")


def _format_test(number: int, question: Question, grade: StudentGrade) -> dict[str, Any]:
    score = grade.marks[question.column].score
    if score is None or grade.result is None:
        raise UserError(f"The check for '{question.title}' did not work.")
    return {
        "number": str(number),
        "name": question.title,
        "score": score,
        "max_score": question.points,
        "status": "passed" if score >= question.points else "failed",
        "output": "\n".join(grade.result.verdicts[question.column]),
        "output_format": "text",
        "visibility": "after_published",  # otherwise resubmitting would reveal each choice's key
    }


def main() -> None:
    """Run with the autograder's root, "required" or "optional" for the sandbox, and a timeout."""
    _, root, sandbox_mode, timeout_seconds = sys.argv
    deadline = time.monotonic() + float(timeout_seconds)
    try:
        results = grade_submission(Path(root), sandbox_mode == "required", deadline)
    except UserError as error:
        sys.exit(str(error))
    write_atomically(Path(root, "results", "results.json"), results)


if __name__ == "__main__":
    main()
