"""quizzes/NAME/: creating a quiz's settings there, and writing its pages and LMS files."""

import io
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from slrhelpers.course.files import write_atomically
from slrhelpers.errors import UserError
from slrhelpers.quizzes.context import Context
from slrhelpers.quizzes.own_data import DATA_FILENAME, make_own_context
from slrhelpers.quizzes.quiz import Quiz, build_quiz, generate_pool
from slrhelpers.quizzes.renderers import canvas, moodle, paper
from slrhelpers.quizzes.selection import list_templates, select_templates
from slrhelpers.quizzes.settings import (
    MAX_SEED,
    SETTINGS_FILENAME,
    QuizSettings,
    read_settings,
    write_settings,
)
from slrhelpers.quizzes.template import Template
from slrhelpers.quizzes.variants import UnsuitableContextError

QUIZZES_DIRECTORY = "quizzes"
EARLIER_KEYS_DIRECTORY = "earlier-keys"
DEFAULT_MINUTES = 20
DEFAULT_VERSIONS = 4
# Each format's renderer, and the pattern of the file names that it writes.
FORMATS = {
    "paper": (paper.render_versions, "version-?.html"),
    "moodle": (moodle.render_moodle_xml, moodle.FILENAME),
    "canvas": (canvas.render_qti_zip, canvas.FILENAME),
}


@dataclass(frozen=True)
class ImportedData:
    """An instructor's table."""

    csv_text: str  # the complete rows of the predictor and the response
    default_settings: Mapping[str, str]  # fields of `QuizSettings` that the file implies
    messages: list[str]  # what the import dropped or converted


def get_quiz_directory(course_root: Path, name: str) -> Path:
    if not re.fullmatch(r"\w[\w .-]{0,79}", name) or name.endswith((".", " ")):
        raise UserError(f"A quiz's name must be a directory name, such as week-2; got '{name}'.")
    return course_root / QUIZZES_DIRECTORY / name


def create_quiz(directory: Path, options: Mapping[str, Any], data: ImportedData | None) -> Quiz:
    """Choose a new quiz, and save its settings. `options` are fields of `QuizSettings`."""
    settings = QuizSettings(
        title=directory.name,
        seed=1 + secrets.randbelow(MAX_SEED),
        minutes=DEFAULT_MINUTES,
        versions=DEFAULT_VERSIONS,
        questions=[],
    )
    settings = replace(settings, **{**(data.default_settings if data else {}), **options})
    own_context = _parse_own_context(data.csv_text, settings) if data else None

    def is_usable(template: Template) -> bool:
        return own_context is None or _can_use_data(template, settings, own_context)

    templates = select_templates(
        list_templates(settings.lessons), settings.minutes, settings.seed, is_usable
    )
    if not templates and own_context is None:
        raise UserError(f"No question fits in {settings.minutes} minute. Raise --minutes.")
    if not templates:
        raise UserError(
            f"No question of those lessons suits '{settings.formula}' in {settings.minutes} "
            "minutes. Groups need lesson 7, logarithms need lesson 9, and the other lessons need "
            "two numeric columns. Change --lessons or --formula."
        )
    settings = replace(settings, questions=[template.name for template in templates])
    quiz = build_quiz(settings, own_context)
    _ignore_in_git(directory.parent)
    if data:
        write_atomically(directory / DATA_FILENAME, data.csv_text)
    write_settings(directory / SETTINGS_FILENAME, settings)
    return quiz


def _parse_own_context(csv_text: str, settings: QuizSettings) -> Context:
    try:
        table = pd.read_csv(io.StringIO(csv_text), dtype=str, keep_default_na=False)
        return make_own_context(table, settings)
    except UserError:
        raise
    except ValueError as error:
        raise UserError(
            f"The quiz's {DATA_FILENAME} is not as `slr quiz` wrote it ({error}). To change the "
            "data, make a new quiz."
        ) from None


def _can_use_data(template: Template, settings: QuizSettings, own_context: Context) -> bool:
    if own_context.form not in template.forms:
        return False
    try:
        generate_pool(template, settings, own_context)
    except UnsuitableContextError:
        return False
    return True


def load_quiz(directory: Path, options: Mapping[str, Any], data: ImportedData | None) -> Quiz:
    """Rebuild the quiz in `directory`. `options` and `data` must agree with what it stores.

    A printed quiz needs its key, so a command's options never change a quiz that exists.
    """
    settings_path = directory / SETTINGS_FILENAME
    settings = read_settings(settings_path)
    for key, value in options.items():
        if value != getattr(settings, key):
            raise UserError(
                f"{directory.name} exists with {key} = {getattr(settings, key)!r}; got {value!r}. "
                f"Edit {settings_path}, or give the new quiz another name."
            )
    own_context = None
    if settings.formula:
        csv_text = (directory / DATA_FILENAME).read_text("utf-8-sig")
        if data and data.csv_text != csv_text:
            raise UserError(
                f"{directory.name} exists with other rows than --data has. Leave out "
                "--data and --formula to keep them, or give the new quiz another name."
            )
        own_context = _parse_own_context(csv_text, settings)
    return build_quiz(settings, own_context)


def write_quiz(directory: Path, quiz: Quiz, requested_format: str) -> list[Path]:
    """Write the key and `requested_format`, and return the paths.

    Each format that an earlier run wrote is written again, so that none disagrees with the key.
    """
    files = paper.render_key(quiz)
    previous_paths = []
    for format_name, (render_files, pattern) in FORMATS.items():
        existing_paths = list(directory.glob(pattern))
        if existing_paths or format_name == requested_format:
            files |= render_files(quiz)
            previous_paths += existing_paths
    _ignore_in_git(directory.parent)
    for filename, content in files.items():
        write_atomically(directory / filename, content)
    for path in previous_paths:
        if path.name not in files:
            path.unlink()
    return [directory / filename for filename in files]


def archive_outdated_key(directory: Path, quiz: Quiz) -> Path | None:
    """Copy the key in `directory` if it is not that of `quiz`, and return the copy's path.

    Pages that were printed before an edit or an upgrade can be marked only with their own key.
    """
    key_path = directory / paper.KEY_FILENAME
    if not key_path.exists():
        return None
    content = key_path.read_bytes()
    if content == paper.render_key(quiz)[paper.KEY_FILENAME]:
        return None
    paths = (directory / EARLIER_KEYS_DIRECTORY / f"key-{number}.html" for number in count(1))
    archive_path = next(path for path in paths if not path.exists())
    write_atomically(archive_path, content)
    return archive_path


def _ignore_in_git(quizzes_directory: Path) -> None:
    """A file of its own covers existing courses too, whatever their .gitignore says."""
    write_atomically(quizzes_directory / ".gitignore", "*\n")
