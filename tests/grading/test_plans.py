"""A test that passes in a real kernel earns its points, however the notebook was edited."""

import os
import random
import re
from copy import deepcopy
from typing import NamedTuple

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbformat.v4 import new_code_cell
from nbgrader.utils import determine_grade
from support.courses import (
    get_cell,
    insert_cell_after,
    make_answer_cell,
    make_locked_cell,
    make_notebook,
    make_test_cell,
)
from support.grading import get_scores, grade_notebook

from slrhelpers.course.lab import get_grade_id
from slrhelpers.grading.grader import Grader
from slrhelpers.grading.notebook_run import NotebookRun


class Question(NamedTuple):
    correct: str
    wrong: str
    test: str


NOTEBOOK_COUNT = int(os.environ.get("SLR_RANDOM_NOTEBOOKS", "40"))
MODEL_ARGUMENTS = '"audience ~ critics", "movie_scores"'
QUESTIONS = {
    "total": Question("total = sum(numbers)", "total = -1", "assert total == 20"),
    "mean": Question(
        "n = len(numbers)\nmean = total / n", "mean = -1", "expected = 5\nassert mean == expected"
    ),
    "slope": Question("slope = 0.52", "slope = -1", f'check.slope("slope", {MODEL_ARGUMENTS})'),
    "root": Question(
        "def root(x):\n    return x**0.5", "root = abs", "assert is_close(root(9), 3)"
    ),
    "r": Question(
        "import statistics\nr = statistics.mean([0.781])",
        "r = 0",
        f'check.correlation("r", {MODEL_ARGUMENTS})',
    ),
}
SETUP = """from slrhelpers import check
numbers = [2, 4, 6]
numbers.append(8)
def is_close(a, b):
    return abs(a - b) < 1e-9"""
STRAY_LINES = [
    "1 / 0",
    "numbers = []",
    "numbers.pop()",
    "del numbers",
    "x = !echo",
    "# why?",
    "expected = 0",
]
EDITS = "move copy overwrite delete merge split cut paste type new retype".split()  # noqa: SIM905


def make_lab(question_names):
    """Return a lab in which each test prints "`name` is correct" when it passes."""
    cells = ["# A lab", make_locked_cell("setup", SETUP)]
    for name in question_names:
        question = QUESTIONS[name]
        test = question.test
        if "check." not in test:
            test += f' and not print("`{name}` is correct")'
        answer_cell = make_answer_cell(f"{name}_answer", question.correct)
        cells += [f"## The {name}", answer_cell, make_test_cell(name, test)]
    return make_notebook(*cells)


def split_source(cell):
    return re.split(r"\n(?! )", cell.source)


def apply_random_edit(cells, rng, typed_lines):
    """Make one edit that a student might make in JupyterLab."""
    index = rng.randrange(len(cells))
    target_index = rng.randrange(len(cells))
    cell, target_cell = cells[index], cells[target_index]
    statements, target_statements = split_source(cell), split_source(target_cell)
    statement_index = rng.randrange(len(statements))
    insertion_index = rng.randint(0, len(target_statements))

    def insert_statement(text):
        target_statements.insert(insertion_index, text)
        target_cell.source = "\n".join(target_statements)

    def copy_cell(source):
        cell_id = str(rng.random()).removeprefix("0.")
        return nbformat.from_dict({**deepcopy(cell), "id": cell_id, "source": source})

    match rng.choice(EDITS):
        case "move":
            cells.insert(target_index, cells.pop(index))
        case "copy":
            cells.insert(target_index, copy_cell(cell.source))
        case "overwrite":
            cells.insert(target_index, copy_cell(rng.choice(typed_lines)))
        case "delete":
            del cells[index]
        case "merge" if index > 0 and cells[index - 1].cell_type == cell.cell_type:
            merged_source = f"{cells[index - 1].source}\n\n{cell.source}"
            kept_cell = cells[index - rng.randint(0, 1)]
            kept_cell.source = merged_source
            cells[index - 1 : index + 1] = [kept_cell]
        case "split":
            cell.source = "\n".join(statements[:statement_index])
            cells.insert(index + 1, copy_cell("\n".join(statements[statement_index:])))
        case "cut" if cell is not target_cell:
            insert_statement(statements.pop(statement_index))
            cell.source = "\n".join(statements)
        case "paste":
            insert_statement(statements[statement_index])
        case "type":
            insert_statement(rng.choice(typed_lines))
        case "new":
            cells.insert(target_index, new_code_cell(rng.choice(typed_lines)))
        case "retype":
            cell.cell_type = "raw"


def generate_submission(released_notebook, rng):
    """Return a notebook, and the names of the questions to which it has no correct answer."""
    wrong_names = {name for name in QUESTIONS if rng.random() < 0.15}
    answers = {
        name: question.wrong if name in wrong_names else question.correct
        for name, question in QUESTIONS.items()
    }
    all_cells = deepcopy(released_notebook.cells)
    cells = [cell for cell in all_cells if cell.cell_type == "code" or rng.random() < 0.5]
    notebook = nbformat.NotebookNode(cells=cells)
    for name, answer in answers.items():
        get_cell(notebook, f"{name}_answer").source = answer
    if rng.random() < 0.3:  # an answer that depends on an edit to one of the lab's own lines
        setup_cell, answer_cell = get_cell(notebook, "setup"), get_cell(notebook, "total_answer")
        setup_cell.source = setup_cell.source.replace("numbers = [", "numbers = mine = [")
        answer_cell.source = answer_cell.source.replace("numbers", "mine")
    wrong_answers = [question.wrong for question in QUESTIONS.values()]
    for _ in range(rng.randint(1, 8)):
        apply_random_edit(notebook.cells, rng, [*answers.values(), *wrong_answers, *STRAY_LINES])
    if rng.random() < 0.3:
        for index, cell in enumerate(notebook.cells):
            cell.metadata = {}
            cell.id = f"new-{index}"
    return notebook, wrong_names


@pytest.fixture(scope="module")
def kernel_client():
    manager, client = start_new_kernel()
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def find_passing_names(kernel_client, notebook):
    """Run `notebook` in a real kernel, and return the names of the questions that pass."""
    texts = []
    sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    for source in ["%reset -f", *sources]:
        kernel_client.execute_interactive(
            source,
            stop_on_error=False,
            timeout=60,
            output_hook=lambda message: texts.append(message["content"].get("text", "")),
        )
    return set(re.findall(r"`(\w+)` is correct", "".join(texts)))


@pytest.mark.slow
def test_whatever_passes_in_jupyter_earns_its_points(make_course_fixture, kernel_client):
    """Every fourth notebook is graded by a revised lab, with its questions reordered."""
    course = make_course_fixture().write_source(make_lab(QUESTIONS))
    revised_course = make_course_fixture().write_source(make_lab(["r", "mean", "root", "slope"]))
    original_grader = Grader(course.lab, course.execution_config)
    revised_grader = Grader(revised_course.lab, revised_course.execution_config)
    pass_count = 0
    fail_count = 0
    for seed in range(NOTEBOOK_COUNT):
        notebook, wrong_names = generate_submission(course.released["sums"], random.Random(seed))
        grader = revised_grader if seed % 4 == 0 else original_grader
        result = grade_notebook(grader, notebook)
        question_names = [question.id for question in grader.lab.questions]
        earned_names = {name for (_, name), score in result.scores.items() if score == 1}
        passing_names = find_passing_names(kernel_client, notebook).intersection(question_names)
        assert passing_names <= earned_names, seed
        assert earned_names.isdisjoint(wrong_names), seed

        executed_notebook = result.notebooks["sums"]
        nbformat.validate(executed_notebook)
        tests = [cell for cell in executed_notebook.cells if get_grade_id(cell) in question_names]
        assert [get_grade_id(cell) for cell in tests] == question_names, seed
        assert [determine_grade(cell)[0] for cell in tests] == list(result.scores.values()), seed
        pass_count += len(passing_names)
        fail_count += len(question_names) - len(passing_names)
    assert min(pass_count, fail_count) > NOTEBOOK_COUNT


@pytest.fixture
def runs(monkeypatch):
    """A list that gains an item for each run of a notebook."""
    runs = []
    original_run = NotebookRun.run
    monkeypatch.setattr(NotebookRun, "run", lambda *args: runs.append(original_run(*args)))
    return runs


def add_import(notebook):
    get_cell(notebook, "setup").source = f"import math\n{SETUP}"


def merge_answer_with_test(notebook):
    test_cell = get_cell(notebook, "slope")
    get_cell(notebook, "slope_answer").source += f"\n{test_cell.source}"
    notebook.cells.remove(test_cell)


def add_cell_below_passing_test(notebook):
    insert_cell_after(notebook, "slope", new_code_cell("print(slope)"))


def add_cell_below_failing_test(notebook):
    insert_cell_after(notebook, "r", new_code_cell("print(r)"))


def move_answer_up(notebook):
    answer_cell = get_cell(notebook, "r_answer")
    notebook.cells.remove(answer_cell)
    insert_cell_after(notebook, "setup", answer_cell)


def test_answer_below_its_check_is_scored_in_one_run(course_fixture, runs):
    course_fixture.write_source(make_lab(["slope", "r"]))
    notebook = course_fixture.make_submission(slope_answer="", r_answer=QUESTIONS["r"].correct)
    insert_cell_after(notebook, "slope", new_code_cell(QUESTIONS["slope"].correct))
    result = grade_notebook(Grader(course_fixture.lab, course_fixture.execution_config), notebook)
    assert list(result.scores.values()) == [1, 1]
    assert "Scored 'slope' from a further run, in the lab's order" in result.repairs[0]
    assert len(runs) == 1


@pytest.mark.parametrize(
    ("edit_notebook", "expected_run_count"),
    [
        (add_import, 1),
        (merge_answer_with_test, 1),
        (add_cell_below_passing_test, 1),
        (add_cell_below_failing_test, 1),
        (move_answer_up, 2),
    ],
)
def test_further_run_needs_new_code_before_failed_test(
    course_fixture, runs, edit_notebook, expected_run_count
):
    course_fixture.write_source(make_lab(["slope", "r"]))
    notebook = course_fixture.make_submission(slope_answer="slope = 0.52", r_answer="r = 0")
    edit_notebook(notebook)
    grader = Grader(course_fixture.lab, course_fixture.execution_config)
    assert get_scores(grader, notebook) == {"slope": 1, "r": 0}
    assert len(runs) == expected_run_count
