"""A simulated class that has completed ae-14, run it, and saved it with its outputs."""

import random
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial
from pathlib import Path

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell
from nbgrader.utils import is_solution

from slrhelpers.course.course import Course
from slrhelpers.course.lab import REGION_MARKER, LabNotebook, load_lab
from slrhelpers.execution.client import ExecutionConfig, WorkerClient
from slrhelpers.execution.launcher import Launcher
from slrhelpers.execution.protocol import RunCell
from slrhelpers.grading.settings import make_execution_config

LAB_NAME = "ae-14"
MISTAKE_PROBABILITY = 0.1
WRITTEN_WORD_COUNT = 60
PLOT_VARIABLES = {
    "scatter_plot_answer": "scatter",
    "line_plot_answer": "line_plot",
    "box_plot_answer": "island_plot",
}
# By answer cell: part of the correct code, and the wrong code that replaces it.
MISTAKES = {
    "rows_answer": ('subset=["flipper_length_mm", "body_mass_g"]', ""),
    "scatter_plot_answer": ('"flipper_length_mm"', '"bill_length_mm"'),
    "correlation_answer": (".corr(", ".cov("),
    "population_model_answer": ('"C"', '"A"'),
    "slope_answer": ('"flipper_length_mm"', '"Intercept"'),
    "r_squared_answer": ('"r_squared"', '"adj_r_squared"'),
    "line_plot_answer": ("ci=None", "fit_reg=False"),
    "prediction_210_answer": ("intercept + ", ""),
    "trust_answer": ('"D"', '"B"'),
    "box_plot_answer": ('x="island"', 'x="species"'),
    "island_means_answer": (".mean()", ".median()"),
    "dream_coefficient_answer": ("T.Dream", "T.Torgersen"),
}


def write_source(root: Path) -> None:
    shutil.copytree(Path(__file__).parents[1] / "source" / LAB_NAME, root / "source" / LAB_NAME)


def create_executed_notebooks(root: Path, student_count: int) -> list[NotebookNode]:
    """Return a notebook for each student. Each figure has a distinct title."""
    course = Course.open(root)
    (lab_notebook,) = load_lab(course, LAB_NAME).notebooks
    notebooks = [_fill_in_answers(lab_notebook, seed) for seed in range(student_count)]
    with Launcher() as launcher, ThreadPoolExecutor(2) as pool:
        execute = partial(_execute_notebook, make_execution_config(course, launcher))
        return list(pool.map(execute, notebooks))


def clear_outputs(notebook: NotebookNode) -> NotebookNode:
    cells = [cell | {"outputs": []} if "outputs" in cell else cell for cell in notebook.cells]
    return from_dict(notebook | {"cells": cells})


def make_messy(notebook: NotebookNode, seed: int) -> NotebookNode:
    """Return a copy of `notebook` with two of the EDITS, which students commonly make."""
    notebook = deepcopy(notebook)
    for edit in sorted(random.Random(seed).sample(EDITS, 2), key=EDITS.index):
        edit(notebook.cells, {cell.id: index for index, cell in enumerate(notebook.cells)})
    return notebook


def _fill_in_answers(lab_notebook: LabNotebook, seed: int) -> NotebookNode:
    notebook = deepcopy(lab_notebook.released)
    rng = random.Random(seed)
    for cell, solution_cell in zip(notebook.cells, lab_notebook.solution.cells, strict=True):
        if is_solution(cell):
            cell.source = REGION_MARKER.sub("", solution_cell.source).strip()
        if is_solution(cell) and cell.cell_type == "markdown":
            cell.source = " ".join(rng.choices(cell.source.split(), k=WRITTEN_WORD_COUNT))
        if cell.id in MISTAKES and rng.random() < MISTAKE_PROBABILITY:
            correct_code, wrong_code = MISTAKES[cell.id]
            assert correct_code in cell.source, f"{cell.id} has changed, so update MISTAKES"
            cell.source = cell.source.replace(correct_code, wrong_code)
        if cell.id in PLOT_VARIABLES:
            cell.source += f"\n{PLOT_VARIABLES[cell.id]}.set_title('Figure by student {seed}');"
    return notebook


def _execute_notebook(config: ExecutionConfig, notebook: NotebookNode) -> NotebookNode:
    with WorkerClient(config, {}) as client:
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs = from_dict(client.run(RunCell(cell.source)).outputs)
                for output in cell.outputs:
                    if output.output_type == "execute_result":
                        output.execution_count = None
    return notebook


Cells = list[NotebookNode]
IndexById = dict[str, int]


def _add_import(cells: Cells, indexes: IndexById) -> None:
    setup_cell = cells[indexes["setup"]]
    setup_cell.source = f"import numpy as np\n{setup_cell.source}"


def _merge_answer_with_test(cells: Cells, indexes: IndexById) -> None:
    test_cell = cells.pop(indexes["slope"])
    cells[indexes["slope_answer"]].source += f"\n\n{test_cell.source}"


def _move_answer_below_test(cells: Cells, indexes: IndexById) -> None:
    answer_cell = cells[indexes["dream_coefficient_answer"]]
    cells.insert(indexes["dream_coefficient"] + 1, new_code_cell(answer_cell.source))
    answer_cell.source = ""


def _move_cell(cells: Cells, indexes: IndexById) -> None:
    cells.insert(indexes["correlation_answer"], cells.pop(indexes["model_answer"]))


def _add_scratch_cell(cells: Cells, indexes: IndexById) -> None:
    cells.insert(indexes["rows"] + 1, new_code_cell("penguins_clean.describe()"))


def _remove_metadata(cells: Cells, indexes: IndexById) -> None:
    for index, cell in enumerate(cells):
        cell.metadata = {}
        cell.id = f"cell-{index}"


EDITS: list[Callable[[Cells, IndexById], None]] = [
    _add_import,
    _merge_answer_with_test,
    _move_answer_below_test,
    _move_cell,
    _add_scratch_cell,
    _remove_metadata,
]
