"""autograded/: the executed notebooks, which Formgrader shows and feedback takes figures from."""

import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from nbgrader.utils import remove, rmtree

from slrhelpers.course.course import Course
from slrhelpers.course.files import FileMap, copy_files, exclude_notebooks, write_atomically
from slrhelpers.course.lab import Lab
from slrhelpers.course.times import TIMESTAMP_FILENAME

# This file says that we wrote the directory. Stock nbgrader deletes it when it grades.
STAMP_FILENAME = "result.json"
STAMP = {"format": 2}
SECRET_FILENAME = "submission_secret.txt"
# nbgrader's exchange needs these beside a feedback page to deliver it.
EXCHANGE_FILES = (TIMESTAMP_FILENAME, SECRET_FILENAME)

Notebooks = Mapping[str, Mapping[str, Any]]


def clear_autograded(course: Course, lab: Lab, student: str) -> None:
    directory = course.get_autograded_directory(student, lab.name)
    if directory.exists():
        # If a kill left notebooks without the stamp, they would be imported as stock nbgrader's.
        for notebook in lab.notebooks:
            with suppress(FileNotFoundError):
                remove(str(directory / f"{notebook.name}.ipynb"))
        rmtree(str(directory))


def write_autograded(
    course: Course, lab: Lab, student: str, notebooks: Notebooks, files: FileMap
) -> None:
    """Write the executed `notebooks` and the submission's other `files`, the notebooks last."""
    directory = course.get_autograded_directory(student, lab.name)
    copy_files(exclude_notebooks(files), directory)
    # nbgrader's release_feedback stops for the whole class at a directory that lacks these.
    defaults = {TIMESTAMP_FILENAME: "", SECRET_FILENAME: secrets.token_hex()}
    for filename, text in defaults.items():
        if filename not in files:
            write_atomically(directory / filename, text)
    write_stamp(course, lab, student)
    for name, notebook in notebooks.items():
        write_atomically(directory / f"{name}.ipynb", json.dumps(notebook))


def read_autograded(course: Course, lab: Lab, student: str) -> dict[str, dict[str, Any]]:
    """Return the readable notebooks by name, as plain JSON, which loads faster than nbformat."""
    directory = course.get_autograded_directory(student, lab.name)
    notebooks = {}
    for notebook in lab.notebooks:
        with suppress(OSError, ValueError):
            notebooks[notebook.name] = json.loads(
                (directory / f"{notebook.name}.ipynb").read_bytes()
            )
    return notebooks


def is_autograded_complete(course: Course, lab: Lab, student: str) -> bool:
    directory = course.get_autograded_directory(student, lab.name)
    filenames = [STAMP_FILENAME, *(f"{notebook.name}.ipynb" for notebook in lab.notebooks)]
    return all((directory / filename).exists() for filename in filenames)


def write_stamp(course: Course, lab: Lab, student: str) -> None:
    directory = course.get_autograded_directory(student, lab.name)
    write_atomically(directory / STAMP_FILENAME, json.dumps(STAMP))


def read_stamp(course: Course, lab: Lab, student: str) -> dict[str, Any]:
    """Return STAMP, or the whole result in format 1, or {} if the file is missing or damaged."""
    path = course.get_autograded_directory(student, lab.name) / STAMP_FILENAME
    try:
        return dict(json.loads(path.read_bytes()))
    except OSError, ValueError, TypeError:
        return {}
