"""The `slr handout` command, and what `slr site` shares with it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slrhelpers.cli.common import open_course
from slrhelpers.cli.output import console
from slrhelpers.errors import UserError
lazy from slrhelpers.authoring.handout import write_handout
lazy from slrhelpers.authoring.publication import Publication, list_released_labs, load_publication

LabNames = Annotated[
    list[str] | None,
    Argument(metavar="[LAB]...", help="The labs to give out. Default: every released lab."),
]


def run_handout(
    labs: LabNames = None,
    output: Annotated[
        Path, Option("--output", "-o", dir_okay=False, help="The file to write.")
    ] = Path("handout.zip"),
) -> None:
    """Zip the lessons, released labs and helpers for students."""
    course = open_course()
    lab_names = labs or list_released_labs(course)
    if not lab_names:
        raise UserError("No lab has been released yet. Run `slr release` first.")
    publication = load_publication(course, lab_names)
    write_handout(publication, output)
    included = ", ".join(lab.name for lab in publication.labs)
    console.print(f"Wrote {output}, with the lessons and {included}.")
    print_omitted_files(publication)


def print_omitted_files(publication: Publication) -> None:
    print_names("Left out, because no lesson names them", publication.omitted_files)


def print_names(heading: str, names: Sequence[str]) -> None:
    if names:
        console.print(f"{heading}: {', '.join(names)}.")
