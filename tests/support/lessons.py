"""The lessons, and the parts of them that tests look at."""

import importlib.util
import re
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[2]
LESSON_NAMES = sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))

_spec = importlib.util.spec_from_file_location("run_lessons", ROOT / "tools" / "run_lessons.py")
run_lessons = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(run_lessons)

PYTHON_BLOCK = re.compile(r"```python\n(.*?)```", re.DOTALL)


def read_lesson(lesson):
    return nbformat.read(ROOT / "notebooks" / f"{lesson}.ipynb", as_version=4)


def join_markdown(notebook):
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def get_outputs(notebook):
    return [(cell, output) for cell in notebook.cells for output in cell.get("outputs", [])]


def get_figures(notebook):
    return [pair for pair in get_outputs(notebook) if "image/png" in pair[1].get("data", {})]
