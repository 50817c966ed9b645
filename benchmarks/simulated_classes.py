"""The simulated classes that the benchmarks of grading submit."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from benchmarks import ae14_class, plain_course
from benchmarks.timing import measure_command
from slrhelpers.course.course import add_scripts_to_path


@dataclass(frozen=True)
class SimulatedClass:
    name: str
    template_root: Path  # a course with a released lab and no submissions
    lab_name: str
    notebooks: Sequence[NotebookNode]

    def create_course(self, suffix: str) -> Path:
        """Return a copy of the template in which the notebooks have been submitted."""
        root = self.template_root.with_name(f"{self.name} {suffix}")
        shutil.copytree(self.template_root, root)
        for index, notebook in enumerate(self.notebooks):
            directory = root / "submitted" / f"student-{index:04}" / self.lab_name
            directory.mkdir(parents=True)
            text = json.dumps(notebook, indent=1)
            (directory / f"{self.lab_name}.ipynb").write_text(text, encoding="utf-8")
        return root


def make_ae14_class(directory: Path, student_count: int) -> SimulatedClass:
    root = directory / ae14_class.LAB_NAME
    ae14_class.write_source(root)
    _generate_assignment(root, ae14_class.LAB_NAME)
    notebooks = ae14_class.create_executed_notebooks(root, student_count)
    return SimulatedClass("ae-14, run and saved", root, ae14_class.LAB_NAME, notebooks)


def make_plain_class(directory: Path, student_count: int) -> SimulatedClass:
    root = directory / plain_course.LAB_NAME
    plain_course.write_source(root)
    _generate_assignment(root, plain_course.LAB_NAME)
    notebooks = plain_course.create_notebooks(root, student_count)
    return SimulatedClass("Plain asserts", root, plain_course.LAB_NAME, notebooks)


def _generate_assignment(root: Path, lab_name: str) -> None:
    add_scripts_to_path()
    measure_command(f"nbgrader generate_assignment {lab_name}", root)
