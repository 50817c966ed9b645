"""Refuse a release that would draw other personal samples than those of submitted work."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat

from slrhelpers.checks.plan import unpack
from slrhelpers.course.check_calls import find_check_calls
from slrhelpers.course.constants import find_instructor_constants
from slrhelpers.course.course import Course
from slrhelpers.course.identify import NOTEBOOK_PARSE_ERRORS
from slrhelpers.course.lab import Lab

DRAW_PARAMETERS = ("size", "seed")


def validate_unchanged_samples(course: Course, lab: Lab) -> Iterator[str]:
    """Yield a message if `lab` has submissions, and a draw differs from its earlier release."""
    if not course.list_submitters(lab.name):
        return
    for notebook in lab.notebooks:
        released_path = course.get_release_directory(lab.name) / f"{notebook.name}.ipynb"
        draws = [call for call in notebook.plan if call.kind == "sample"]
        for released_draw, draw in zip(_read_draws(released_path), draws, strict=False):
            for name in DRAW_PARAMETERS:
                released_value = released_draw.get(name)
                if draw.arguments.get(name) != released_value:
                    yield (
                        f"check.sample was released with {name}={released_value}, and submitted "
                        "work would now be graded against other rows. Restore that value. For "
                        "other samples, make a new lab."
                    )


def _read_draws(path: Path) -> list[dict[str, Any]]:
    """Return the arguments of each `check.sample` in the release at `path`, if it is readable."""
    draws = []
    with suppress(OSError, *NOTEBOOK_PARSE_ERRORS):
        notebook = nbformat.read(path, as_version=4)
        for call in find_check_calls(notebook, find_instructor_constants(notebook)):
            if call.kind == "sample":
                draws.append(call.constant_arguments)
            elif call.kind == "sealed_sample":
                draws.append(unpack(str(call.constant_arguments["seal"])))
    return draws
