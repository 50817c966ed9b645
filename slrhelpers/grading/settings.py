"""Reads the `c.Grader` section of nbgrader_config.py into an ExecutionConfig."""

from dataclasses import fields, replace
from pathlib import Path

from slrhelpers.course.course import Course
from slrhelpers.course.resources import find_bundled_courses
from slrhelpers.errors import UserError, validate_choice
from slrhelpers.execution.client import ExecutionConfig
from slrhelpers.execution.launcher import Launcher
from slrhelpers.execution.limits import Limits
from slrhelpers.execution.sandbox import backends

LIMIT_SETTINGS = tuple(field.name for field in fields(Limits))
OTHER_SETTINGS = ("sandbox", "without")


def read_limits(course: Course) -> Limits:
    config = course.config
    values = {name: value for name, value in config.Grader.items() if name not in OTHER_SETTINGS}
    for name, value in values.items():
        validate_choice(name, [*LIMIT_SETTINGS, *OTHER_SETTINGS], "c.Grader setting")
        if not isinstance(value, int | float) or value <= 0:
            raise UserError(f"c.Grader.{name} must be a number above 0, not {value!r}.")
    # A course that has already set nbgrader's timeout keeps it. There, None or -1 means no limit.
    default_timeout = config.ExecutePreprocessor.get("timeout", Limits.cell_seconds)
    nbgrader_timeout = config.Execute.get("timeout", default_timeout)
    if nbgrader_timeout and nbgrader_timeout > 0:
        values.setdefault("cell_seconds", nbgrader_timeout)
    else:
        values.setdefault("cell_seconds", values.get("notebook_seconds", Limits.notebook_seconds))
    return Limits(**values)


def read_waived_modules(course: Course) -> frozenset[str]:
    """Return `c.Grader.without`: the modules that students must do without."""
    names = course.config.Grader.get("without", [])
    if not isinstance(names, list | tuple | set) or not all(isinstance(n, str) for n in names):
        raise UserError(f"c.Grader.without must be a list of module names, not {names!r}.")
    return frozenset(names)


def make_execution_config(
    course: Course, launcher: Launcher, use_sandbox: bool = True
) -> ExecutionConfig:
    """Return the configuration for students' code. Raise if a required sandbox is unavailable."""
    config = ExecutionConfig(
        launcher=launcher,
        limits=read_limits(course),
        backends=(backends.NO_SANDBOX,),
        private_paths=(),
        waived_modules=read_waived_modules(course),
    )
    if not use_sandbox or course.config.Grader.get("sandbox") is False:
        return config
    reason = backends.get_unavailable_reason()
    if reason:
        raise backends.SandboxUnavailableError(reason)
    return replace(
        config,
        backends=backends.list_available_backends(),
        private_paths=_list_private_paths(course),
    )


def make_trusted_execution_config(course: Course, launcher: Launcher) -> ExecutionConfig:
    """Return the configuration for the course's own notebooks, for which a sandbox is optional."""
    has_sandbox = backends.get_unavailable_reason() is None
    config = make_execution_config(course, launcher, use_sandbox=has_sandbox)
    return replace(config, backends=(*config.backends, backends.NO_SANDBOX))


def _list_private_paths(course: Course) -> tuple[Path, ...]:
    """Return where solutions, submissions and scores are stored, with links resolved."""
    coursedir = course.coursedir
    paths: list[str | Path] = [
        course.root,
        Path.home(),
        course.database_path,
        coursedir.source_directory,
        coursedir.submitted_directory,
        coursedir.autograded_directory,
        coursedir.feedback_directory,
    ]
    for section_name, section in course.config.items():
        if section_name.startswith("Exchange"):
            paths += [section[key] for key in ("root", "cache") if key in section]
    paths += [directory / "source" for directory in find_bundled_courses()]
    # A directory that cannot be listed may still hold files that can be read.
    paths += course.get_source_directory(".").glob("*/*.ipynb")
    return tuple(dict.fromkeys((course.root / path).resolve() for path in paths))
