"""The `slr quiz` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slrhelpers.cli.common import format_relative_path, open_course, pluralize, print_list
from slrhelpers.cli.output import console, print_table
from slrhelpers.errors import UserError, validate_choice
lazy from slrhelpers.authoring.quiz_data import import_quiz_data
lazy from slrhelpers.quizzes.directory import (
    FORMATS,
    archive_outdated_key,
    create_quiz,
    get_quiz_directory,
    load_quiz,
    write_quiz,
)
lazy from slrhelpers.quizzes.selection import list_templates
lazy from slrhelpers.quizzes.settings import SETTINGS_FILENAME, validate_options

MIN_FILLED_SHARE = 0.75  # of the minutes, below which the command says so


def run_quiz(
    name: Annotated[str | None, Argument(help="A name for the quiz, such as week-2.")] = None,
    lessons: Annotated[
        str | None, Option(metavar="3-5", help="The lessons to ask about. Default: all.")
    ] = None,
    minutes: Annotated[int | None, Option(help="The time to fill. Default: 20.")] = None,
    versions: Annotated[
        int | None, Option(help="The number of versions, or the size of each LMS pool. Default: 4.")
    ] = None,
    output_format: Annotated[
        str, Option("--format", metavar="FORMAT", help="paper, moodle or canvas.")
    ] = "paper",
    data: Annotated[
        Path | None, Option(metavar="FILE", help="Set the questions on this table.")
    ] = None,
    formula: Annotated[
        str | None, Option(help='The model for --data, as "response ~ predictor".')
    ] = None,
    x_units: Annotated[str | None, Option(help="The predictor's units.")] = None,
    y_units: Annotated[str | None, Option(help="The response's units.")] = None,
    list_bank: Annotated[bool, Option("--list", help="Show the bank's questions.")] = False,
) -> None:
    """Write a quiz in several versions, with its key, to quizzes/NAME/."""
    if list_bank:
        _print_bank(lessons or "")
        return
    if name is None:
        raise UserError("Name the quiz, as in `slr quiz week-2 --lessons 3-5`, or pass --list.")
    output_format = validate_choice(output_format.lower(), FORMATS, "format")
    if bool(data) != bool(formula) or (not data and (x_units or y_units)):
        raise UserError("--data and --formula go together, and the units need both.")
    all_options = {
        "lessons": lessons,
        "minutes": minutes,
        "versions": versions,
        "formula": formula,
        "x_units": x_units,
        "y_units": y_units,
    }
    options = {key: value for key, value in all_options.items() if value is not None}
    validate_options(options)

    directory = get_quiz_directory(open_course().root, name)
    settings_path = directory / SETTINGS_FILENAME
    open_quiz = load_quiz if settings_path.exists() else create_quiz
    imported_data = import_quiz_data(data, formula) if data and formula else None
    quiz = open_quiz(directory, options, imported_data)
    earlier_key_path = archive_outdated_key(directory, quiz)
    paths = write_quiz(directory, quiz, output_format)

    for message in imported_data.messages if imported_data else []:
        console.print(message)
    console.print(
        f"{name} has {pluralize(len(quiz.pools), 'question')} in "
        f"{pluralize(quiz.settings.versions, 'version')}, for about "
        f"{pluralize(quiz.estimated_minutes, 'minute')} of work."
    )
    if quiz.estimated_minutes < MIN_FILLED_SHARE * quiz.settings.minutes:
        console.print(
            f"Students are told that they have {quiz.settings.minutes} minutes. In "
            f"{SETTINGS_FILENAME}, lower `minutes`, or repeat a question to ask it with other "
            "numbers."
        )
    print_list("Wrote", map(format_relative_path, paths))
    if earlier_key_path:
        console.print(
            "The key has changed. For pages that you have already printed, use "
            f"{format_relative_path(earlier_key_path)}."
        )
    console.print(
        f"To change it, edit {format_relative_path(settings_path)} and run: slr quiz {name}"
    )


def _print_bank(lessons: str) -> None:
    rows = [
        [
            template.lesson_number,
            template.name,
            template.minutes,
            "reasoning" if template.needs_reasoning else "",
            template.description,
        ]
        for template in list_templates(lessons)
    ]
    print_table(["Lesson", "Name", "Minutes", "Needs", "The student must"], rows)
