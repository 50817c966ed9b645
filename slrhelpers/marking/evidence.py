"""What a marker sees beside an answer: the student's values and plots that the rubric quotes."""

from dataclasses import dataclass
from functools import lru_cache

from slrhelpers.checks.session import CheckResult
from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab, is_solution
from slrhelpers.course.rubrics import parse_rubric
from slrhelpers.course.student_work import Cell, get_work_by_question
from slrhelpers.gradebook.autograded import read_autograded
from slrhelpers.marking.items import GradingItem
from slrhelpers.reports.markup import get_image_url, is_saved_output

INCORRECT_OUTCOMES = ("follow-through", "mistake", "wrong")
MAX_PLOTS_PER_NAME = 2


@dataclass(frozen=True)
class StudentValue:
    name: str
    value: float | str
    is_incorrect: bool

    @property
    def text(self) -> str:
        return f"{self.value:.6g}" if isinstance(self.value, float) else str(self.value)


@dataclass(frozen=True)
class StudentPlot:
    name: str
    url: str  # A data URL.
    is_incorrect: bool
    is_saved: bool  # Copied from the submission, and not drawn by the grader.


@dataclass(frozen=True)
class Evidence:
    values: tuple[StudentValue, ...] = ()
    plots: tuple[StudentPlot, ...] = ()
    absent_names: tuple[str, ...] = ()  # Quoted and checked, but with no value or plot to show.
    sample_ids: frozenset[str] = frozenset()

    def format_values(self) -> str:
        """Return the text of the sheet's column "Student's numbers"."""
        lines = [
            f"{value.name} = {value.text}{' (wrong)' if value.is_incorrect else ''}"
            for value in self.values
        ]
        if self.plots:
            lines.append("(The marking page shows their plots.)")
        return "\n".join(lines)


class EvidenceLoader:
    """Reads autograded/ only for the answers and plots that the stored result does not hold."""

    def __init__(self, course: Course, lab: Lab) -> None:
        self._course = course
        self._lab = lab
        # Items arrive in order of student, so one submission is enough to keep.
        self._load_work = lru_cache(maxsize=1)(self._read_work)

    def load_evidence(self, item: GradingItem) -> Evidence:
        if not item.answer.text:
            return Evidence()
        latest_checks = {
            check_result.name: (column, check_result)
            for column, answer in item.result.answers.items()
            for check_result in answer.findings
        }
        latest_values = {
            result.name: StudentValue(result.name, result.value, _is_incorrect(result))
            for result in item.check_results
            if result.value is not None
        }
        values, plots, absent_names = [], [], []
        for name in parse_rubric(item.question).quoted_names:
            if name in latest_values:
                values.append(latest_values[name])
            elif name in latest_checks:
                column, check_result = latest_checks[name]
                named_plots = self._load_plots(item.student, column, check_result)
                plots += named_plots
                if not named_plots:
                    absent_names.append(name)
        sample_ids = frozenset(
            result.sample_id for result in item.check_results if result.sample_id
        )
        return Evidence(tuple(values), tuple(plots), tuple(absent_names), sample_ids)

    def load_answer_cells(self, item: GradingItem) -> list[Cell]:
        """Return the executed cells of the answer, or its stored text if they are not needed."""
        notebook = self._lab.get_notebook(item.question.notebook)
        question_cell = notebook.master.cells[notebook.index_by_grade_id[item.question.id]]
        is_prose = item.question.is_written and question_cell.cell_type == "markdown"
        stored_cell: Cell = {
            "cell_type": "markdown" if is_prose else "code",
            "source": item.answer.text,
            "outputs": [],
        }
        if is_prose and is_solution(question_cell) and not item.answer.has_image:
            return [stored_cell]
        return self._load_work(item.student).get(item.question.column) or [stored_cell]

    def _load_plots(self, student: str, column: str, result: CheckResult) -> list[StudentPlot]:
        cells = self._load_work(student).get(column, [])
        plots = [
            StudentPlot(result.name, url, _is_incorrect(result), is_saved_output(output))
            for cell in cells
            for output in cell.get("outputs", [])
            if (url := get_image_url(output.get("data", {})))
        ]
        return plots[-MAX_PLOTS_PER_NAME:]

    def _read_work(self, student: str) -> dict[str, list[Cell]]:
        """Map each question's column to the student's executed cells for it."""
        work_by_notebook = {
            name: get_work_by_question(notebook["cells"], self._lab.get_notebook(name))
            for name, notebook in read_autograded(self._course, self._lab, student).items()
        }
        return {
            question.column: work_by_notebook[question.notebook][question.id]
            for question in self._lab.questions
            if question.notebook in work_by_notebook
        }


def _is_incorrect(result: CheckResult) -> bool:
    return result.outcome in INCORRECT_OUTCOMES
