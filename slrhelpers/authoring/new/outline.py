"""Render the templates of a new lab, and number its questions."""

from collections.abc import Sequence
from dataclasses import dataclass

import jinja2
import numpy as np

from slrhelpers.authoring.new import formatting
from slrhelpers.authoring.new.lab_model import LabModel
from slrhelpers.authoring.new.sampling import SamplePlan
from slrhelpers.checks.comparators.numbers import get_default_decimals
from slrhelpers.errors import UserError, validate_choice

DATA_FILE = "data.csv"
PARTS = ("basics", "diagnostics", "inference")

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "escape_markdown": formatting.escape_markdown,
    "format_level": formatting.format_level,
    "format_literal": formatting.format_literal,
    "format_number": formatting.format_number,
    "join_words": formatting.join_words,
}
TEMPLATES.globals |= {"get_decimals": get_default_decimals, "np": np}


@dataclass(frozen=True)
class Outline:
    """The instructor's choices about the contents of a lab."""

    parts: Sequence[str] = PARTS[:2]
    story: str = ""
    assessed: bool = False


def render_lab(
    lab_name: str, model: LabModel, outline: Outline, sample_plan: SamplePlan | None
) -> tuple[str, str]:
    """Return the lab as text for `parse_notebook`, and a sentence that gives its size."""
    parts = {validate_choice(part.strip().lower(), PARTS, "part") for part in outline.parts}
    if "inference" in parts and not model.can_assess:
        raise UserError("Inference needs six rows or more, with some scatter. Leave that part out.")
    if model.is_exact:
        parts.discard("diagnostics")

    questions = _QuestionWriter(model.formula, outline.assessed)
    text = TEMPLATES.get_template("lab.jinja").render(
        lab_name=lab_name,
        data_file=DATA_FILE,
        parts=parts,
        story=outline.story,
        sample_plan=sample_plan,
        model=model,
        data=model.data,
        x=model.x,
        y=model.y,
        questions=questions,
    )
    mode = "assessed, with a sample for each student" if outline.assessed else "for practice"
    size = f"It has {questions.count} questions and {questions.total_points} points, {mode}."
    return text, size


class _QuestionWriter:
    """Writes the cell headers of each question, so that their ids and points always agree."""

    def __init__(self, formula: str, is_assessed: bool) -> None:
        self.formula, self.is_assessed = formula, is_assessed
        self.count = self.total_points = 0
        self._answer_names: list[str] = []
        self._question_id, self._points = "", 0

    def start(self, question_id: str, title: str, points: int) -> str:
        self.count += 1
        self.total_points += points
        self._question_id, self._points = question_id, points
        points_text = "1 point" if points == 1 else f"{points} points"
        heading = f"### Question {self.count}. {title} ({points_text})"
        return f"%% text {question_id}_question\n{heading}\n"

    def start_code_answer(self) -> str:
        return f"%% answer {self._question_id}"

    def start_written_answer(self) -> str:
        return f"%% written {self._question_id} {self._points}"

    def write_check(self, kind: str, name: str, *arguments: str, **options: object) -> str:
        """Return a test cell that calls `check.<kind>` on the variable `name`.

        `arguments` follow the formula and the data. `options` that are None or False are omitted.
        """
        self._answer_names.append(name)
        if kind != "sample_id":
            arguments = (self.formula, DATA_FILE, *arguments)
            options["sample"] = "student_id" if self.is_assessed else None
        literals = [formatting.format_literal(argument) for argument in (name, *arguments)]
        literals += [
            f"{key}={formatting.format_literal(value)}"
            for key, value in options.items()
            if value is not None and value is not False
        ]
        return f"%% test {self._question_id} {self._points}\ncheck.{kind}({', '.join(literals)})"

    def format_evidence(self, *names: str) -> str:
        """Return the rubric's sentence that shows the marker those `names` that the lab checks."""
        quoted_names = [f"`{name}`" for name in names if name in self._answer_names]
        if not quoted_names:
            return ""
        return f" Judge it against the student's own {formatting.join_words(quoted_names)}."
