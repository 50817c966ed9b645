"""How long a figure takes to follow the pointer in Chromium, against the 16 ms of one frame."""

import shutil
from collections.abc import Iterator

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from benchmarks.timing import BenchmarkResult, measure_best_seconds
from slrhelpers import fit, interactive, simulate
from slrhelpers.interactive import Explorer

MOVES = 60
FRAME_SECONDS = 0.016
# Each figure, and the control to drag.
FIGURES = {
    "move_the_line": "Left end",
    "move_a_point": "The chosen point",
    "tilt_the_line": "Right end",
    "select_the_extremes": "Cut-off",
    "draw_samples": "Sigma",
    "change_the_scale": "Predictor's scale",
}
LARGEST_SAMPLES = {"Samples drawn": "200", "Sample size": "300"}
VALUE_AFTER_THE_FRAME = """(control) => new Promise((done) =>
  requestAnimationFrame(() => setTimeout(() => done(control.ariaValueText))))"""


def measure_frame_seconds(browser: Browser, explorer: Explorer, control: str) -> np.ndarray:
    """Return the CPU seconds of the page's thread for each move: script, layout and paint.

    Turning the painted shapes into pixels happens on other threads, and isn't counted.
    """
    page = browser.new_page()
    page.set_content(explorer._repr_mimebundle_()[0]["text/html"])
    if control == "Sigma":
        for label, value in LARGEST_SAMPLES.items():
            page.get_by_label(label).fill(value)
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    target = page.get_by_label(control).last.element_handle()
    target.hover()
    box = target.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.down()

    task_durations, values = [], set()
    for move in range(MOVES + 1):
        page.mouse.move(x + 40 * np.sin(move / 2), y - 30 + 20 * np.cos(move / 2))
        values.add(target.evaluate(VALUE_AFTER_THE_FRAME))
        metrics = session.send("Performance.getMetrics")["metrics"]
        task_durations.append(next(m["value"] for m in metrics if m["name"] == "TaskDuration"))
    page.close()
    if len(values) < 10:
        raise SystemExit(f"Dragging '{control}' didn't move the figure.")
    return np.diff(task_durations)


def run_benchmarks() -> Iterator[BenchmarkResult]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, control in FIGURES.items():
            for point_count in (500,) if name == "draw_samples" else (500, 5_000):
                explorer = getattr(interactive, name)(fit("y ~ x", simulate("ideal", point_count)))
                seconds = measure_frame_seconds(browser, explorer, control)
                size = "200 samples of 300" if name == "draw_samples" else f"{point_count:,} points"
                note = f"median; {np.sum(seconds < FRAME_SECONDS)} of {MOVES} moves within 16 ms"
                yield BenchmarkResult(
                    f"`{name}`, one move", size, float(np.median(seconds)), note=note
                )
    explorer = interactive.move_the_line(fit("y ~ x", simulate("ideal", 500)))
    yield BenchmarkResult(
        "`move_the_line`, making the output",
        "500 points",
        measure_best_seconds(explorer._repr_mimebundle_),
    )
