"""Times each `slr` command, on a simulated Canvas class that makes the demo's mistakes on ae-14."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.timing import BenchmarkResult, measure_command
from slrhelpers import demo, simulate
from slrhelpers.course.course import Course
from slrhelpers.course.lab import load_lab
from slrhelpers.demo import LAB_NAME
from slrhelpers.execution.launcher import Launcher
from slrhelpers.grading.batch import grade_class
from slrhelpers.grading.grader import Grader
from slrhelpers.grading.settings import make_execution_config

CLASS_SIZE = 300
LARGE_CLASS_SIZE = 3000
SHEET_PATH = f"marking/{LAB_NAME}.xlsx"


def run_benchmarks() -> Iterator[BenchmarkResult]:
    yield BenchmarkResult(
        "slr --help", "-", _measure_help("slr"), "nbgrader --help", _measure_help("nbgrader")
    )
    with TemporaryDirectory() as directory:
        yield from _measure_instructor_commands(Path(directory))
    for student_count in (CLASS_SIZE, LARGE_CLASS_SIZE):
        with TemporaryDirectory() as directory:
            yield from _measure_ta_commands(Path(directory), student_count)


def _measure_help(program: str) -> float:
    return min(measure_command(f"{program} --help").seconds for _ in range(3))


def _measure(command: str, size: str, root: Path) -> BenchmarkResult:
    usage = measure_command(command, root)
    return BenchmarkResult(command, size, usage.seconds, note=f"peak {usage.peak_mb:.0f} MB")


def _measure_instructor_commands(root: Path) -> Iterator[BenchmarkResult]:
    yield _measure("slr init .", "-", root)
    lab_count = len(Course.open(root).list_labs())
    for command in ("slr release", "slr handout", "slr site"):
        yield _measure(command, f"{lab_count} labs", root)
    yield _measure(f"slr gradescope {LAB_NAME}", "-", root)
    for row_count in (300, 30_000):
        simulate("ideal", row_count).to_csv(root / "data.csv", index=False)
        lab_name, size = f"rows-{row_count}", f"{row_count:,} rows"
        yield _measure(f"slr new {lab_name} --data data.csv --formula y~x", size, root)
        yield _measure(f"slr release {lab_name}", size, root)


def _measure_ta_commands(root: Path, student_count: int) -> Iterator[BenchmarkResult]:
    size = f"{student_count:,} students"
    make_class(root, student_count)
    yield _measure(f"slr collect {LAB_NAME} submissions.zip", size, root)
    if student_count == LARGE_CLASS_SIZE:
        _grade_distinct_code_once(Course.open(root))
    else:
        yield _measure(f"slr grade {LAB_NAME}", size, root)
    yield _measure("slr status", size, root)
    yield _measure(f"slr mark {LAB_NAME}", size, root)
    demo.fill_marking_sheet(root / SHEET_PATH)
    for command in (
        f"slr mark {LAB_NAME} {SHEET_PATH}",
        f"slr export {LAB_NAME}",
        f"slr export {LAB_NAME} --into canvas.csv --feedback back.zip",
        f"slr report {LAB_NAME}",
        f"slr due {LAB_NAME} 2030-09-20 --late 25",
        f"slr adjust {LAB_NAME} 101 --excuse --reason simulated",
        f"slr adjust {LAB_NAME} --all --question slope --drop --reason simulated",
        "slr export",
    ):
        yield _measure(command, size, root)
    yield _measure(f"slr grade {LAB_NAME}", f"{size}, none new", root)


def make_class(root: Path, student_count: int) -> None:
    """Write a download in which every written answer differs and half the notebooks need repair."""
    measure_command("slr init .", root)
    measure_command(f"slr release {LAB_NAME}", root)
    templates = [
        student
        for student in demo.STUDENTS
        if not student.is_blank and (student.filename or "").endswith(".ipynb")
    ]
    students = []
    for number, template in enumerate(islice(cycle(templates), student_count)):
        written_answer = {"slope_in_words": f"Simulated answer number {number}."}
        student = replace(
            template,
            name=f"{template.name} {number}",
            changed_answers=template.changed_answers | written_answer,
            is_messy=number % 2 == 1,
        )
        students.append(student)
    lab = load_lab(Course.open(root), LAB_NAME)
    demo.write_download(lab, root / "submissions.zip", students)
    demo.write_lms_gradebook(lab, root / "canvas.csv", students)


def _grade_distinct_code_once(course: Course) -> None:
    """Fill the gradebook for the commands that follow, without running 3,000 notebooks."""
    results_by_code = {}
    original_grade = Grader.grade

    def grade_with_cache(grader, notebooks, *args, **kwargs):
        cells = notebooks[LAB_NAME].cells
        code = tuple(cell.source for cell in cells if cell.cell_type == "code")
        if code not in results_by_code:
            results_by_code[code] = original_grade(grader, notebooks, *args, **kwargs)
        result = deepcopy(results_by_code[code])
        for graded_cell, cell in zip(result.notebooks[LAB_NAME].cells, cells, strict=True):
            graded_cell.source = cell.source
        return result

    with Launcher() as launcher, patch.object(Grader, "grade", grade_with_cache):
        grade_class(course, load_lab(course, LAB_NAME), make_execution_config(course, launcher))
