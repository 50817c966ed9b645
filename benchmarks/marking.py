"""The marking page, on a simulated hw-01 class that a scripted marker marks by keyboard."""

import random
import shutil
import statistics
import time
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from playwright.sync_api import Page, sync_playwright

from benchmarks.timing import BenchmarkResult, measure_command
from slrhelpers import check, fit
from slrhelpers.course.course import Course
from slrhelpers.course.lab import REGION_MARKER, get_grade_id, is_solution, load_lab
from slrhelpers.gradebook.lab_gradebook import load_student_grades

LAB_NAME = "hw-01-your-own-sample"
FORMULA = "body_mass_g ~ bill_length_mm"
STUDENT_COUNT = 300
MISS_PROBABILITY = 0.25  # For each line of each rubric.
# The marker comments on each answer that has this sentence.
CAUSAL_SENTENCE = "A longer bill makes a penguin heavier."
COMMENT = "The line shows an association, not a cause."
# For each rubric line of each question: sentences that earn it, and sentences that miss it.
SENTENCES = {
    "report": [
        (
            [
                "For each extra mm of bill we expect {slope:.1f} g more body mass, on average.",
                "Birds with bills 1 mm longer are predicted to be about {slope:.0f} g heavier.",
            ],
            [CAUSAL_SENTENCE, "The slope is positive."],
        ),
        (
            [
                "The intercept, {intercept:.0f} g, means nothing, as no bill is 0 mm long.",
                "No bird has a bill near 0 mm, so $b_0 = {intercept:.1f}$ only places the line.",
            ],
            ["The intercept is the mass of a newly hatched chick."],
        ),
        (
            [
                "Bill length accounts for {r_squared:.0%} of the variation in body mass.",
                "A typical prediction misses by about {sigma:,.0f} g, which is rough.",
            ],
            ["The model is right for about a third of the birds.", "The fit is good."],
        ),
    ],
    "assumptions": [
        (
            [
                "**Linearity** looks fair: the scatter plot has no clear bend.",
                "Linearity is doubtful, as the residuals rise and then fall for long bills.",
            ],
            ["Linearity holds, because $R^2 = {r_squared:.2f}$ is above zero."],
        ),
        (
            [
                "The residuals fan out as bills get longer, so the variance is not constant.",
                "The vertical spread is about the same from short bills to long ones.",
            ],
            ["The variance is constant, as there is only one sigma."],
        ),
        (
            [
                "The QQ plot stays near its line, so normality is reasonable.",
                "The QQ plot leaves its line only at the ends, so the errors are nearly normal.",
            ],
            ["With 60 birds, the data must be normal."],
        ),
        (
            [
                "Independence worries me most: Gentoos lie above zero and Chinstraps below it.",
                "Birds of one species have similar residuals, so they are not independent.",
            ],
            ["Each penguin is a different bird, so independence holds."],
        ),
    ],
}
# Resolves to the seconds from a key press until the next answer's images are decoded and painted.
MEASURE_NEXT_ANSWER = """async () => {
  const start = performance.now();
  const key = new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true });
  document.activeElement.dispatchEvent(key);
  await Promise.all([...document.images].map((image) => image.decode()));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return (performance.now() - start) / 1000;
}"""


def run_benchmarks(student_count: int = STUDENT_COUNT) -> Iterator[BenchmarkResult]:
    size = f"{student_count} students"
    with TemporaryDirectory() as directory, sync_playwright() as playwright:
        root = Path(directory)
        expected_lines = create_graded_class(root, student_count)
        usage = measure_command(f"slr mark {LAB_NAME}", root)
        page_path = root / "marking" / f"{LAB_NAME}.html"
        note = f"peak {usage.peak_mb:.0f} MB; a page of {page_path.stat().st_size / 1e6:.0f} MB"
        yield BenchmarkResult("slr mark hw-01", size, usage.seconds, note=note)

        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        viewport = {"width": 1280, "height": 720}
        with browser.new_page(viewport=viewport) as page:
            yield BenchmarkResult("Open the page", size, measure_opening(page, page_path))
            yield measure_next_answer(page, size)
        with browser.new_page(viewport=viewport) as page:
            measure_opening(page, page_path)
            key_counts = mark_by_keyboard(page, root / "save.csv")
        usage = measure_command(f"slr mark {LAB_NAME} save.csv", root)
        verify_marks(root, expected_lines)
        note = (
            f"keys per answer: median {statistics.median(key_counts):g}, "
            f"mean {statistics.fmean(key_counts):.2f}"
        )
        yield BenchmarkResult("slr mark hw-01 save.csv", size, usage.seconds, note=note)


def create_graded_class(root: Path, student_count: int) -> dict[tuple[str, str], tuple[int, ...]]:
    """Grade a class in `root`. Return the missed lines by student and question id."""
    measure_command("slr init .", root)
    course = Course.open(root)
    (lab_notebook,) = load_lab(course, LAB_NAME).notebooks
    expected_lines = {}
    for number in range(student_count):
        student, generator = f"simulated-{number}", random.Random(number)
        sources = {"id_answer": f'student_id = "{student}"'}
        for question_id in SENTENCES:
            text, missed_lines = compose_answer(student, question_id, generator)
            sources[question_id] = text
            expected_lines[student, question_id] = missed_lines
        notebook = deepcopy(lab_notebook.released)
        for cell, solution_cell in zip(notebook.cells, lab_notebook.solution.cells, strict=True):
            if is_solution(cell):
                solution_source = REGION_MARKER.sub("", solution_cell.source)
                cell.source = sources.get(get_grade_id(cell), solution_source)
        directory = course.get_submitted_directory(student, LAB_NAME)
        directory.mkdir(parents=True)
        nbformat.write(notebook, directory / f"{LAB_NAME}.ipynb")
    measure_command(f"slr grade {LAB_NAME}", root)
    return expected_lines


def compose_answer(
    student: str, question_id: str, generator: random.Random
) -> tuple[str, tuple[int, ...]]:
    """Return an answer with the numbers of the student's own sample, and the lines it misses."""
    model = fit(FORMULA, check.sample(student, FORMULA, "penguins"))
    intercept, slope = model.params
    sentences, missed_lines = [], []
    for line_index, (earning_sentences, missing_sentences) in enumerate(SENTENCES[question_id]):
        if generator.random() < MISS_PROBABILITY:
            missed_lines.append(line_index)
            sentences.append(generator.choice(missing_sentences))
        else:
            sentences.append(generator.choice(earning_sentences))
    text = " ".join(sentences).format(
        slope=slope, intercept=intercept, r_squared=model.rsquared, sigma=model.scale**0.5
    )
    return text, tuple(missed_lines)


def measure_opening(page: Page, page_path: Path) -> float:
    start = time.perf_counter()
    page.goto(page_path.as_uri())
    page.wait_for_selector("#answer:focus")
    return time.perf_counter() - start


def measure_next_answer(page: Page, size: str) -> BenchmarkResult:
    page.keyboard.press("n")  # The second question has three plots for each answer.
    durations = [page.evaluate(MEASURE_NEXT_ANSWER) for _ in range(25)]
    note = f"median of {len(durations)}; slowest {max(durations) * 1000:.0f} ms"
    return BenchmarkResult("Show the next answer", size, statistics.median(durations), note=note)


def mark_by_keyboard(page: Page, save_path: Path) -> list[int]:
    """Mark every answer from its text on the screen, and save. Return each one's number of keys."""
    key_counts, has_typed_comment = [], False
    for _ in range(page.locator("#progress").evaluate("progress => progress.max")):
        text = page.inner_text("#answer")
        keys = [
            str(line_index + 1)
            for lines in SENTENCES.values()
            for line_index, (_, missing_sentences) in enumerate(lines)
            if any(sentence.partition("$")[0] in text for sentence in missing_sentences)
        ]
        if CAUSAL_SENTENCE in text:
            keys += ["r", "1"] if has_typed_comment else ["c", *COMMENT]
            has_typed_comment = True
        keys.append("Enter")
        for key in keys:
            page.keyboard.press(key)
        key_counts.append(len(keys))
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as(save_path)
    return key_counts


def verify_marks(root: Path, expected_lines: dict[tuple[str, str], tuple[int, ...]]) -> None:
    course = Course.open(root)
    stored_lines = {
        (grade.student, question_id): grade.marks[question_id].missed_lines
        for grade in load_student_grades(course, load_lab(course, LAB_NAME))
        for question_id in SENTENCES
    }
    if stored_lines != expected_lines:
        raise SystemExit("The gradebook does not hold the lines that the marker selected.")
