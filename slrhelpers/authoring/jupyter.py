"""Preparing a course for JupyterLab, Formgrader and Assignment List."""

from contextlib import suppress

from slrhelpers.course.course import Course
from slrhelpers.course.files import write_atomically
from slrhelpers.course.lab import load_lab
from slrhelpers.errors import UserError
from slrhelpers.gradebook.register import list_registered_labs, register_lab

ASSIGNMENT_LIST_CONFIG = """\
# Assignment List looks for its settings in this directory.
load_subconfig("../nbgrader_config.py")
"""


def prepare_for_jupyter(course: Course) -> None:
    """Create what a fresh clone lacks: the exchange, and gradebook rows for its released labs."""
    for setting in ("root", "assignment_dir"):
        if directory := course.config.Exchange.get(setting):
            (course.root / directory).mkdir(parents=True, exist_ok=True)
    fetched_directory = course.root / course.config.Exchange.get("assignment_dir", ".")
    config_path = fetched_directory / "nbgrader_config.py"
    if fetched_directory.parent == course.root and not config_path.exists():
        write_atomically(config_path, ASSIGNMENT_LIST_CONFIG)
    _register_released_labs(course)


def _register_released_labs(course: Course) -> None:
    registered_names = list_registered_labs(course)
    for name in course.list_labs():
        if name not in registered_names and course.get_release_directory(name).is_dir():
            with suppress(UserError):  # JupyterLab must open, so that the lab can be fixed
                register_lab(course, load_lab(course, name))
