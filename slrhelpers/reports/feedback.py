"""Writes each student's feedback page: the score, what to work on, and then every question."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial
from pathlib import Path

from slrhelpers.course.course import Course
from slrhelpers.course.files import hash_text, write_atomically
from slrhelpers.course.identify import NotebookIdentifier
from slrhelpers.course.lab import Lab, LabNotebook
from slrhelpers.course.resources import hash_package
from slrhelpers.course.student_work import Cell, get_answer_cell_keys, group_cells_by_question
from slrhelpers.gradebook.autograded import EXCHANGE_FILES, read_autograded
from slrhelpers.gradebook.student_grade import StudentGrade
from slrhelpers.reports.feedback_sections import Section
from slrhelpers.reports.lessons import get_site_url, load_lesson_links
from slrhelpers.reports.templates import render_template

TEMPLATE_PATH = Path(__file__).with_suffix(".html")


def write_feedback_pages(course: Course, lab: Lab, grades: Iterable[StudentGrade]) -> None:
    """Bring the pages of the students in `grades` up to date."""
    writer = _FeedbackWriter(course, lab)
    for grade in grades:
        if grade.score is not None or grade.status == "excused":
            writer.write_pages(grade)
            writer.copy_exchange_files(grade.student)
        elif not grade.ungraded:  # An adjustment that gave the student a page was undone.
            for notebook in lab.notebooks:
                writer.get_page_path(grade.student, notebook.name).unlink(missing_ok=True)


class _FeedbackWriter:
    def __init__(self, course: Course, lab: Lab) -> None:
        self._course = course
        self._lab = lab
        self._comment_cell_keys = get_answer_cell_keys(lab)
        self._shared_digest = hash_text(f"{hash_package()}{lab.questions}{get_site_url(course)}")
        self._get_lesson_links = cache(partial(load_lesson_links, course))
        # nbgrader's exchange preserves the mode, and students must be able to read the page.
        default_mode = 664 if course.coursedir.groupshared else 644
        self._file_mode = int(
            str(course.config.GenerateFeedback.get("permissions", default_mode)), 8
        )

    @cached_property
    def _identifier(self) -> NotebookIdentifier:
        return NotebookIdentifier(self._course, self._lab)

    def get_page_path(self, student: str, notebook_name: str) -> Path:
        directory = self._course.get_feedback_directory(student, self._lab.name)
        return directory / f"{notebook_name}.html"

    def write_pages(self, grade: StudentGrade) -> None:
        """Write a page for each notebook, unless all of them end in the digest of their inputs."""
        author = grade.partner_of or grade.student
        trailer = f"<!-- {self._hash_inputs(grade, author)} -->\n"
        paths = [self.get_page_path(grade.student, nb.name) for nb in self._lab.notebooks]
        if all(path.exists() and path.read_bytes().endswith(trailer.encode()) for path in paths):
            return
        executed_notebooks = read_autograded(self._course, self._lab, author)
        for notebook, path in zip(self._lab.notebooks, paths, strict=True):
            cells = executed_notebooks.get(notebook.name, {}).get("cells")
            write_atomically(path, self._render_page(notebook, grade, cells) + trailer)
            path.chmod(self._file_mode)

    def copy_exchange_files(self, student: str) -> None:
        """Put beside the pages what nbgrader's exchange needs to deliver them."""
        autograded_directory = self._course.get_autograded_directory(student, self._lab.name)
        feedback_directory = self._course.get_feedback_directory(student, self._lab.name)
        names = [name for name in EXCHANGE_FILES if (autograded_directory / name).exists()]
        for name in names:
            self._copy_if_different(autograded_directory / name, feedback_directory / name)
        if len(names) < len(EXCHANGE_FILES):
            return
        # A student can fetch a page only by the name of a notebook that they submitted.
        submitted_directory = self._course.get_submitted_directory(student, self._lab.name)
        for stem, name in self._identifier.match_notebook_names(submitted_directory).items():
            if stem != name:
                page_path = self.get_page_path(student, name)
                self._copy_if_different(page_path, self.get_page_path(student, stem))

    def _copy_if_different(self, source_path: Path, target_path: Path) -> None:
        content = source_path.read_bytes()
        if not target_path.exists() or target_path.read_bytes() != content:
            write_atomically(target_path, content)
            target_path.chmod(self._file_mode)

    def _hash_inputs(self, grade: StudentGrade, author: str) -> str:
        directory = self._course.get_autograded_directory(author, self._lab.name)
        inputs = (
            self._shared_digest,
            [path.stat().st_mtime_ns for path in sorted(directory.glob("*.ipynb"))],
            grade.result and (grade.result.fingerprint, grade.result.is_outdated),
            grade.marks,
            grade.comments,
            grade.notes,
            grade.score,
            grade.max_score,
        )
        return hash_text(repr(inputs))

    def _render_page(
        self, notebook: LabNotebook, grade: StudentGrade, cells: Sequence[Cell] | None
    ) -> str:
        sections = self._build_sections(notebook, grade, cells)
        if grade.score is None or grade.make_up:
            score, max_score = grade.score, grade.max_score
        else:
            earned = grade.points_by_notebook.get(notebook.name, 0)
            score = round(max(earned - grade.lateness.penalties.get(notebook.name, 0), 0), 9)
            max_score = sum(s.question.points for s in sections if s.status != "dropped")
        lab_name = self._lab.name
        return render_template(
            TEMPLATE_PATH,
            title=lab_name if notebook.name == lab_name else f"{lab_name}: {notebook.name}",
            student=grade.student,
            score=score,
            max_score=max_score,
            unmarked_points=sum(s.question.points for s in sections if s.status == "waiting"),
            is_earlier_submission=bool(grade.result and grade.result.is_outdated),
            notes=grade.notes,
            sections=sections,
            get_lesson_links=self._get_lesson_links,
        )

    def _build_sections(
        self, notebook: LabNotebook, grade: StudentGrade, cells: Sequence[Cell] | None
    ) -> list[Section]:
        if grade.result is None or not grade.marks:
            return []
        cells_by_question = group_cells_by_question(cells or [], notebook)
        sections = []
        for question in self._lab.questions:
            if question.notebook != notebook.name:
                continue
            question_grade = grade.marks[question.column]
            rows = (grade.comments.get(key) for key in self._comment_cell_keys[question.column])
            comments = [row.text for row in rows if row and row.text]
            if question_grade.needs_marking and question_grade.note:
                comments = []  # They may be about an earlier answer or an earlier rubric.
            sections.append(
                Section(
                    question=question,
                    answer=grade.result.answers[question.column],
                    grade=question_grade,
                    cells=None if cells is None else cells_by_question[question.id],
                    comments=comments,
                )
            )
        return sections
