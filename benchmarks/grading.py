"""`slr grade` against stock nbgrader: on ae-14, tidy and messy, and on a lab of plain asserts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from nbgrader.api import Gradebook

from benchmarks import ae14_class
from benchmarks.simulated_classes import SimulatedClass, make_ae14_class, make_plain_class
from benchmarks.timing import BenchmarkResult, Usage, measure_command

STUDENT_COUNT = 100
SIZE_LABEL = f"{STUDENT_COUNT} students"
FIGURES_PER_PAGE = 3
ROUNDS_PER_STEP = 2
Scores = dict[tuple[str, str], float | None]


def run_benchmarks() -> Iterator[BenchmarkResult]:
    with TemporaryDirectory() as directory:
        yield from _benchmark_ae14(make_ae14_class(Path(directory), STUDENT_COUNT))
        yield from _compare_with_nbgrader(make_plain_class(Path(directory), STUDENT_COUNT))


def _benchmark_ae14(tidy_class: SimulatedClass) -> Iterator[BenchmarkResult]:
    notebooks = tidy_class.notebooks
    messy_notebooks = [ae14_class.make_messy(each, seed) for seed, each in enumerate(notebooks)]
    cleared_notebooks = list(map(ae14_class.clear_outputs, notebooks))
    yield from _compare_with_nbgrader(
        tidy_class,
        replace(tidy_class, name="ae-14, every notebook messy", notebooks=messy_notebooks),
        replace(tidy_class, name="ae-14, saved without outputs", notebooks=cleared_notebooks),
    )
    graded_root, _ = _run_slr_grade(tidy_class, "regraded")
    usage = measure_command(f"slr grade {tidy_class.lab_name}", graded_root)
    yield BenchmarkResult("ae-14 again, with nothing changed", SIZE_LABEL, usage.seconds)


def _compare_with_nbgrader(
    students: SimulatedClass, *variants: SimulatedClass
) -> Iterator[BenchmarkResult]:
    """Time `students` against nbgrader, and each of `variants` against `students`.

    A machine's speed drifts, so the classes take turns before, between and after nbgrader's steps.
    """
    stock_root = students.create_course("by nbgrader")
    stock_seconds = 0.0
    runs_by_name = defaultdict(list)
    for step in (None, "autograde", "generate_feedback"):
        if step:
            command = f"nbgrader {step} {students.lab_name}"
            stock_seconds += measure_command(command, stock_root).seconds
        for each in (students, *variants) * ROUNDS_PER_STEP:
            runs = runs_by_name[each.name]
            runs.append(_run_slr_grade(each, str(len(runs))))

    stock_scores = _read_scores(stock_root, students.lab_name)
    result = _summarize_runs(students, runs_by_name[students.name], stock_scores)
    yield replace(result, peer="nbgrader", peer_seconds=stock_seconds)
    for variant in variants:
        variant_result = _summarize_runs(variant, runs_by_name[variant.name], stock_scores)
        yield replace(variant_result, peer=students.name, peer_seconds=result.seconds)


def _run_slr_grade(students: SimulatedClass, suffix: str) -> tuple[Path, Usage]:
    root = students.create_course(suffix)
    return root, measure_command(f"slr grade {students.lab_name}", root)


def _summarize_runs(
    students: SimulatedClass, runs: list[tuple[Path, Usage]], expected_scores: Scores
) -> BenchmarkResult:
    """Verify the scores and feedback of `runs`, and return the mean time."""
    for root, _ in runs:
        _verify_course(students, root, expected_scores)
    seconds = [usage.seconds for _, usage in runs]
    peak_mb = max(usage.peak_mb for _, usage in runs)
    note = (
        f"{min(seconds):.1f} to {max(seconds):.1f} s; "
        f"{len(expected_scores):,} scores equal; peak {peak_mb:.0f} MB"
    )
    return BenchmarkResult(students.name, SIZE_LABEL, fmean(seconds), note=note)


def _verify_course(students: SimulatedClass, root: Path, expected_scores: Scores) -> None:
    if not expected_scores.items() <= _read_scores(root, students.lab_name).items():
        raise SystemExit(f"{students.name}: the scores differ from nbgrader's.")
    pages = root.glob(f"feedback/*/{students.lab_name}/*.html")
    figure_counts = [page.read_bytes().count(b"data:image/png") for page in pages]
    if figure_counts != [FIGURES_PER_PAGE] * STUDENT_COUNT:
        raise SystemExit(f"{students.name}: a feedback page is missing, or lacks a figure.")


def _read_scores(root: Path, lab_name: str) -> Scores:
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        return {
            (submission.student_id, grade.name): grade.auto_score
            for submission in gradebook.assignment_submissions(lab_name)
            for notebook in submission.notebooks
            for grade in notebook.grades
        }
