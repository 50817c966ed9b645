"""An ordinary nbgrader course and a simulated class: twelve plain asserts, and three plots."""

import random
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import nbformat

from slrhelpers import load_penguins
from slrhelpers.authoring.new import parse_notebook

LAB_NAME = "penguins"
MISTAKE_PROBABILITY = 0.1
SETUP = """
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import statsmodels.formula.api as smf

penguins = pd.read_csv("penguins.csv")
x, y = "flipper_length_mm", "body_mass_g"
penguins.head()
"""


class Task(NamedTuple):
    name: str
    correct: str
    wrong: str
    test: str


TASKS = (
    Task(
        "rows",
        "clean = penguins.dropna(subset=[x, y])",
        "clean = penguins.dropna()",
        "assert len(clean) == 342",
    ),
    Task(
        "scatter",
        "scatter = sns.scatterplot(clean, x=x, y=y)",
        "scatter = sns.scatterplot(clean, x=y, y=x)",
        "assert scatter.get_xlabel() == x",
    ),
    Task(
        "r",
        "r = clean[x].corr(clean[y])",
        "r = clean[x].cov(clean[y])",
        "assert abs(r - 0.8712) < 5e-4",
    ),
    Task(
        "model",
        "model = smf.ols(f'{y} ~ {x}', clean).fit()\nmodel.params",
        "model = smf.ols(f'{y} ~ {x} - 1', clean).fit()\nmodel.params",
        "assert len(model.params) == 2",
    ),
    Task("slope", "slope = model.params[x]", "slope = r", "assert abs(slope - 49.686) < 0.01"),
    Task(
        "intercept",
        "intercept = model.params['Intercept']",
        "intercept = clean[y].mean()",
        "assert abs(intercept + 5780.83) < 0.01",
    ),
    Task(
        "r_squared",
        "r_squared = model.rsquared",
        "r_squared = model.rsquared_adj",
        "assert abs(r_squared - 0.759) < 5e-4",
    ),
    Task(
        "line",
        "line = sns.regplot(clean, x=x, y=y, ci=None)",
        "line = sns.scatterplot(clean, x=x, y=y)",
        "assert len(line.lines) == 1",
    ),
    Task(
        "prediction",
        "mass = intercept + slope * 210",
        "mass = slope * 210",
        "assert abs(mass - 4653.14) < 1",
    ),
    Task(
        "boxes",
        "boxes = sns.boxplot(clean, x='island', y=y)",
        "boxes = sns.boxplot(clean, x='species', y=y)",
        "assert boxes.get_xlabel() == 'island'",
    ),
    Task(
        "means",
        "means = clean.groupby('island')[y].mean()\nmeans",
        "means = clean.groupby('island')[y].median()\nmeans",
        "assert np.allclose(means, [4716.018, 3712.903, 3706.373])",
    ),
    Task(
        "dream",
        "dream = smf.ols(f'{y} ~ island', clean).fit().params['island[T.Dream]']",
        "dream = means['Dream']",
        "assert abs(dream + 1003.115) < 0.01",
    ),
)


def write_source(root: Path) -> None:
    text = f"%% given setup\n{SETUP}"
    for task in TASKS:
        text += f"%% text {task.name}_question\n## The {task.name}\n"
        text += f"%% answer {task.name}\n{task.correct}\n"
        text += f"%% test {task.name} 1\n"
        text += f"### BEGIN HIDDEN TESTS\n{task.test}\n### END HIDDEN TESTS\n"
    directory = root / "source" / LAB_NAME
    directory.mkdir(parents=True)
    nbformat.write(parse_notebook(text), directory / f"{LAB_NAME}.ipynb")
    load_penguins().to_csv(directory / "penguins.csv", index=False)


def create_notebooks(root: Path, student_count: int) -> list[nbformat.NotebookNode]:
    """Return a notebook for each student. Each figure has a distinct title."""
    released_notebook = nbformat.read(root / "release" / LAB_NAME / f"{LAB_NAME}.ipynb", 4)
    rng = random.Random(0)
    notebooks = [deepcopy(released_notebook) for _ in range(student_count)]
    for index, notebook in enumerate(notebooks):
        cells_by_id = {cell.id: cell for cell in notebook.cells}
        for task in TASKS:
            source = task.wrong if rng.random() < MISTAKE_PROBABILITY else task.correct
            if "sns." in source:
                source += f"\nplt.title('Student {index}');"
            cells_by_id[f"{task.name}_answer"].source = source
    return notebooks
