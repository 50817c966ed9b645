"""What each shortcut of the grader gains: a class's time without it, against its time with it."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.simulated_classes import SimulatedClass, make_ae14_class, make_plain_class
from benchmarks.timing import BenchmarkResult
from slrhelpers.course.course import Course
from slrhelpers.course.lab import load_lab
from slrhelpers.execution.client import WorkerClient
from slrhelpers.execution.launcher import Launcher
from slrhelpers.execution.protocol import RunCell
from slrhelpers.grading import rendering
from slrhelpers.grading.batch import grade_class
from slrhelpers.grading.settings import make_execution_config

STUDENT_COUNT = 6
PAIR_COUNT = 20

# Returns a context in which one shortcut is disabled.
Disabler = Callable[[], AbstractContextManager[object]]


def _prepend_cell(source: str) -> AbstractContextManager[object]:
    """Make each worker run `source` before its notebook, with `formatter` and `fonts` imported."""
    request = RunCell(f"from slrhelpers.execution.worker import fonts, formatter\n{source}")

    def enter_and_run(client: WorkerClient) -> WorkerClient:
        assert not client.run(request).outputs, f"{source!r} failed"
        return client

    return patch.object(WorkerClient, "__enter__", enter_and_run)


AE14_DISABLERS: dict[str, Disabler] = {
    "Showing saved figures": partial(patch.object, rendering, "_get_saved_figures", lambda _: []),
    "Skipping the lab's own cells": partial(
        patch.object, rendering.FigureRenderer, "find_skippable_steps", lambda *_: {}
    ),
}
# These act only on figures that are rendered, as all of the plain course's are.
RENDERING_DISABLERS: dict[str, Disabler] = {
    "Rendering in one pass": partial(
        _prepend_cell, "formatter.DeferredFormatter._render_in_one_pass = lambda *_: None"
    ),
    "Caching the layout of text": partial(
        _prepend_cell, "formatter._cache_text_layout = lambda get_layout: get_layout"
    ),
    "Caching the ticks": partial(
        _prepend_cell, "formatter._cache_ticks = lambda update_ticks: update_ticks"
    ),
    "A small buffer for font files": partial(
        _prepend_cell, "fonts.FT2Font.__init__ = fonts.FT2Font.__init__.__wrapped__"
    ),
}


def run_benchmarks() -> Iterator[BenchmarkResult]:
    with TemporaryDirectory() as directory:
        students = make_ae14_class(Path(directory), STUDENT_COUNT)
        yield from _measure_shortcuts(students, AE14_DISABLERS, nullcontext)
        students = make_plain_class(Path(directory), STUDENT_COUNT)
        yield from _measure_shortcuts(students, RENDERING_DISABLERS, partial(_prepend_cell, ""))


def _measure_shortcuts(
    students: SimulatedClass, disablers: dict[str, Disabler], control: Disabler
) -> Iterator[BenchmarkResult]:
    """Time pairs of runs in a warm grader, one under `control` and one under a disabler."""
    course = Course.open(students.create_course("graded"))
    lab = load_lab(course, students.lab_name)
    with Launcher() as launcher:
        config = make_execution_config(course, launcher)

        def measure_seconds(disabler: Disabler) -> float:
            with disabler():
                start = time.perf_counter()
                summary = grade_class(course, lab, config, force=True)
                seconds = time.perf_counter() - start
            assert not any(grade.error_message for grade in summary.student_grades)
            return seconds

        measure_seconds(control)
        for name, disabler in disablers.items():
            seconds = {control: [], disabler: []}
            for index in range(PAIR_COUNT):
                for each in (control, disabler) if index % 2 else (disabler, control):
                    seconds[each].append(measure_seconds(each))
            ratios = [slow / fast for fast, slow in zip(*seconds.values(), strict=True)]
            yield BenchmarkResult(
                name,
                f"{students.name}, {STUDENT_COUNT} students",
                fmean(seconds[control]),
                "without it",
                fmean(seconds[disabler]),
                f"standard error of the ratio {stdev(ratios) / PAIR_COUNT**0.5:.3f}",
            )
