"""Write a complete lab for an instructor's own data."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import nbformat

from slrhelpers.authoring.new.cells import parse_notebook
from slrhelpers.authoring.new.lab_model import LabModel, load_lab_model
from slrhelpers.authoring.new.outline import DATA_FILE, Outline, render_lab
from slrhelpers.authoring.new.sampling import plan_samples
from slrhelpers.errors import UserError

__all__ = ["LabModel", "Outline", "create_lab", "load_lab_model", "parse_notebook"]


def create_lab(
    course_root: Path,
    lab_name: str,
    data_path: Path,
    formula: str,
    outline: Outline | None = None,
    *,
    tab: str | None = None,
    y_units: str = "",
    x_units: str = "",
    keep: Sequence[str] = (),
) -> tuple[Path, list[str]]:
    """Write a notebook and a clean copy of the data to `source/<lab_name>/` in `course_root`.

    `load_lab_model` describes the other parameters. Returns the notebook's path, and messages that
    report what was read and decided.
    """
    if not re.fullmatch(r"\w[\w-]*", lab_name):
        raise UserError(
            f"'{lab_name}' can't name a lab. Use letters, digits and hyphens, as in lab-04."
        )
    directory = course_root / "source" / lab_name
    if directory.exists():
        raise UserError(
            f"{directory} already exists. Choose another name, or remove that directory."
        )
    model = load_lab_model(data_path, formula, tab=tab, y_units=y_units, x_units=x_units, keep=keep)
    outline = outline or Outline()
    sample_plan = plan_samples(model.data) if outline.assessed else None
    if sample_plan:
        # The model answers must describe the rows that students can get.
        model = replace(model, data=sample_plan.pool)
    text, size_message = render_lab(lab_name, model, outline, sample_plan)

    directory.mkdir(parents=True)
    table = model.table[model.student_columns]
    table.to_csv(directory / DATA_FILE, index=False, encoding="utf-8")
    notebook_path = directory / f"{lab_name}.ipynb"
    nbformat.write(parse_notebook(text), notebook_path)
    return notebook_path, [*model.import_messages, *model.describe(), size_message]
