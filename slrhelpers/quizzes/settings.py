"""quiz.toml, the file that determines a quiz. The instructor may edit it."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from slrhelpers.course.files import write_atomically
from slrhelpers.errors import UserError, validate_choice
from slrhelpers.quizzes.bank import TEMPLATES
from slrhelpers.quizzes.context import ModelForm
from slrhelpers.quizzes.variants import PRACTICE_SEED

SETTINGS_FILENAME = "quiz.toml"
MAX_VERSIONS = 26  # one for each letter
MAX_MINUTES = 180
MAX_QUESTIONS = 100
MAX_SEED = 2**63 - 1  # TOML's largest integer

_INTEGER_RANGES = {
    "seed": (PRACTICE_SEED + 1, MAX_SEED),
    "minutes": (1, MAX_MINUTES),
    "versions": (1, MAX_VERSIONS),
}
_DATA_KEYS = ("formula", "form", "case", "cases", "x_name", "x_units", "y_name", "y_units")
_TEXT_KEYS = ("title", "lessons", *_DATA_KEYS)


@dataclass(frozen=True)
class QuizSettings:
    title: str
    seed: int
    minutes: int
    versions: int
    questions: list[str]  # names of templates, in the quiz's order
    lessons: str = ""  # as given to --lessons; a record of how `questions` was chosen
    # The rest describe the instructor's data, which is copied beside the file.
    formula: str = ""  # as given to --formula; empty if the quiz uses the bundled contexts
    form: str = ModelForm.LINE.value
    case: str = "case"
    cases: str = "cases"
    x_name: str = "x"
    x_units: str = ""
    y_name: str = "y"
    y_units: str = ""


def write_settings(path: Path, settings: QuizSettings) -> None:
    values = {key: json.dumps(value, ensure_ascii=False) for key, value in asdict(settings).items()}
    lines = [
        "# Edit this file and run `slr quiz` with the quiz's name again. The same file always "
        "gives",
        "# the same quiz and key, so keep it private.",
        "",
        *(f"{key} = {values[key]}" for key in ("title", "minutes", "versions", "lessons")),
        f"seed = {values['seed']}  # change it for other numbers",
        "",
        "# `slr quiz --list` shows the names. A name may be repeated.",
        "questions = [",
        *(f'    "{name}",  # {TEMPLATES[name].description}' for name in settings.questions),
        "]",
    ]
    if settings.formula:
        lines += [
            "",
            "# The questions are about data.csv. Reword its rows, variables and units here.",
        ]
        lines += [f"{key} = {values[key]}" for key in _DATA_KEYS]
    write_atomically(path, "\n".join(lines) + "\n")


def read_settings(path: Path) -> QuizSettings:
    """Read and validate the file at `path`."""
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
        validate_options(dict.fromkeys([*_INTEGER_RANGES, "questions"]) | values)
    except (ValueError, UserError) as error:
        raise UserError(f"Fix {path}, and save it as UTF-8. {error}") from None
    values.setdefault("title", path.parent.name)
    return QuizSettings(**values)


def validate_options(options: Mapping[str, Any]) -> None:
    """Raise `UserError` unless each item of `options` is a valid field of `QuizSettings`."""
    for key, value in options.items():
        validate_choice(key, [*_INTEGER_RANGES, *_TEXT_KEYS, "questions"], "setting")
        if key in _INTEGER_RANGES:
            low, high = _INTEGER_RANGES[key]
            if type(value) is not int or not low <= value <= high:
                raise UserError(
                    f"`{key}` must be a whole number from {low} to {high}; got {value!r}."
                )
        elif key == "form":
            validate_choice(str(value), ModelForm, "form")
        elif key in _TEXT_KEYS:
            if not isinstance(value, str) or not value.isprintable():
                raise UserError(f"`{key}` must be one line of text; got {value!r}.")
        elif isinstance(value, list) and 1 <= len(value) <= MAX_QUESTIONS:
            for name in value:
                validate_choice(str(name), TEMPLATES, "question")
        else:
            raise UserError(
                f'`questions` must list 1 to {MAX_QUESTIONS} names, as in ["residual"].'
            )
