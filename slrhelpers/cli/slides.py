"""The `slr slides` command."""

from pathlib import Path

from slrhelpers.cli.common import open_course, pluralize
from slrhelpers.cli.output import console
from slrhelpers.cli.site import OutputDirectory
lazy from slrhelpers.authoring.publication import read_lessons
lazy from slrhelpers.authoring.site.decks import render_deck
lazy from slrhelpers.course.files import write_atomically


def run_slides(output: OutputDirectory = Path("slides")) -> None:
    """Write only the lessons' slides, each deck as one file."""
    lessons = read_lessons(open_course())
    for lesson in lessons:
        write_atomically(output / f"{lesson.name}.slides.html", render_deck(lesson, {}))
    console.print(f"Wrote {pluralize(len(lessons), 'deck')} to {output}.")
