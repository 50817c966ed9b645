"""Making nbgrader's commands, and so Formgrader's buttons, do what `slr` does.

A converter creates its exporter before it deletes or writes anything. So each exporter here does
the whole job in its constructor, and leaves the converter no work. Every command imports this
module through the course's configuration, so the jobs are imported lazily.
"""

import logging
from collections.abc import Collection
from contextvars import ContextVar
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, override

from jupyter_core.paths import jupyter_config_path
from nbconvert.exporters import NotebookExporter
from nbgrader.converters import BaseConverter
from nbgrader.exchange.abc import Exchange
from traitlets.config import Application, Config

from slrhelpers.course.course import Course, set_default_database_url
from slrhelpers.errors import UserError
from slrhelpers.grading.nbgrader_log import log_message, report_user_errors
lazy from slrhelpers.authoring.release import release_lab
lazy from slrhelpers.course.lab import Lab, load_lab
lazy from slrhelpers.execution.launcher import Launcher
lazy from slrhelpers.gradebook.migrations import migrate_config
lazy from slrhelpers.gradebook.student_grade import StudentGrade
lazy from slrhelpers.gradebook.sync import sync_student_grades
lazy from slrhelpers.grading.batch import grade_class
lazy from slrhelpers.grading.settings import make_execution_config, make_trusted_execution_config
lazy from slrhelpers.reports.feedback import write_feedback_pages

RELEASE_ASSIGNMENT_PLUGIN = "slrhelpers.authoring.hub.ReleaseWithLessons"
COLLECT_PLUGIN = "slrhelpers.lms.exchange_plugins.CollectPlugin"
RELEASE_FEEDBACK_PLUGIN = "slrhelpers.lms.exchange_plugins.ReleaseFeedbackPlugin"

_is_loading_global_config = ContextVar("is_loading_global_config", default=False)


def configure(c: Config) -> None:
    """Install the plugins in the configuration `c`, except where it already names others.

    This is the only call that a course's nbgrader_config.py makes, so later fixes reach it.
    """
    set_default_database_url(c)
    c.GenerateAssignment.setdefault("exporter_class", ReleaseExporter)
    c.Autograde.setdefault("exporter_class", GradingExporter)
    c.GenerateFeedback.setdefault("exporter_class", FeedbackExporter)
    if "root" in c.Exchange:
        c.ExchangeFactory.setdefault("release_assignment", RELEASE_ASSIGNMENT_PLUGIN)
    if "root" in c.Exchange or not _has_global_exchange_plugin():
        c.ExchangeFactory.setdefault("collect", COLLECT_PLUGIN)
        c.ExchangeFactory.setdefault("release_feedback", RELEASE_FEEDBACK_PLUGIN)


def _has_global_exchange_plugin() -> bool:
    """Return whether Jupyter's global nbgrader_config.py installs an exchange, such as ngshare.

    The course's configuration takes precedence, so our plugins would replace that exchange's.
    """
    if _is_loading_global_config.get():  # the global file calls `configure` too
        return True
    loader = Application()
    with _is_loading_global_config.set(True):
        loader.load_config_file("nbgrader_config", jupyter_config_path())
    return bool({"collect", "release_feedback"} & loader.config.ExchangeFactory.keys())


def open_plugin_course(caller: BaseConverter | Exchange) -> Course:
    """Return the course that the nbgrader object `caller` is working on."""
    course = Course.from_config(caller.config, Path(caller.coursedir.root))
    migrate_config(course)
    return course


def select_names(names: Collection[str], pattern: str) -> list[str]:
    """Return those of `names` that nbgrader's `pattern` selects. An exact name is not a glob."""
    if pattern in names:
        return [pattern]
    return [name for name in names if fnmatchcase(name, pattern)]


def update_feedback(course: Course, lab: Lab, student_pattern: str) -> list[StudentGrade]:
    """Rewrite the outdated pages of the students in `student_pattern`, and of their partners.

    Return those students' grades, except the ones whose status is "missing".
    """
    with course.lock():
        all_grades = sync_student_grades(course, lab)
        student_ids = set(select_names([grade.student for grade in all_grades], student_pattern))
        grades = [
            grade
            for grade in all_grades
            if grade.student in student_ids or grade.partner_of in student_ids
        ]
        write_feedback_pages(course, lab, grades)
    grades = [grade for grade in grades if grade.status != "missing"]
    if grades and all(grade.status == "error" for grade in grades):
        raise UserError(f"No feedback was written. {grades[0].error_message}")
    return grades


class _JobExporter(NotebookExporter):
    """Calls `run_job` for each lab that the converter `parent` was asked to process."""

    def __init__(self, parent: BaseConverter, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        with report_user_errors(self.log):
            course = open_plugin_course(parent)
            for lab_name in select_names(course.list_labs(), parent.coursedir.assignment_id):
                parent.run_pre_convert_hook()
                lab = load_lab(course, lab_name)
                self.run_job(course, lab, parent.coursedir.student_id, parent.force)
                parent.run_post_convert_hook()
        parent.assignments.clear()

    def run_job(self, course: Course, lab: Lab, student_pattern: str, force: bool) -> None:
        raise NotImplementedError


class ReleaseExporter(_JobExporter):
    @override
    def run_job(self, course: Course, lab: Lab, student_pattern: str, force: bool) -> None:
        if course.get_release_directory(lab.name).exists() and not force:
            log_message(self.log, f"{lab.name} is already released. Add --force to replace it.")
            return
        with Launcher() as launcher:
            summary = release_lab(course, lab, make_trusted_execution_config(course, launcher))
        log_message(self.log, summary)


class GradingExporter(_JobExporter):
    @override
    def run_job(self, course: Course, lab: Lab, student_pattern: str, force: bool) -> None:
        student_ids = select_names(course.list_submitters(lab.name), student_pattern)
        if not student_ids:
            return
        with Launcher() as launcher:
            config = make_execution_config(course, launcher)
            summary = grade_class(course, lab, config, student_ids=student_ids, force=force)
        error_messages = []
        for grade in summary.student_grades:
            # A rubric edit rescores the whole class, and only this run reports it.
            for note in grade.rubric_notes:
                log_message(self.log, f"{grade.student}: {note}")
            if grade.student not in student_ids:
                continue
            if grade.error_message:
                error_messages.append(f"{grade.student}: {grade.error_message}")
            else:
                repairs = grade.result.repairs if grade.result else []
                notes = [f"{grade.student}: {grade.status}.", *grade.flags, *repairs]
                log_message(self.log, " ".join(notes))
        if error_messages:
            raise UserError("\n".join(error_messages))


class FeedbackExporter(_JobExporter):
    """Format 1 configurations name this class."""

    @override
    def run_job(self, course: Course, lab: Lab, student_pattern: str, force: bool) -> None:
        for grade in update_feedback(course, lab, student_pattern):
            if grade.error_message:
                log_message(self.log, f"{grade.student}: {grade.error_message}", logging.WARNING)
            else:
                log_message(self.log, f"{grade.student}: feedback is up to date.")
