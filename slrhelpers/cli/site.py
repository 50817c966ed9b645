"""The `slr site` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from slrhelpers.cli.common import open_course, pluralize
from slrhelpers.cli.handout import LabNames, print_names, print_omitted_files
from slrhelpers.cli.output import console
from slrhelpers.errors import UserError
lazy from slrhelpers.authoring.publication import list_released_labs, load_publication
lazy from slrhelpers.authoring.site.assemble import build_site
lazy from slrhelpers.authoring.site.output_directory import (
    find_published_labs,
    replace_site,
    validate_output_directory,
)
lazy from slrhelpers.authoring.site.paths import GitHubRepository
lazy from slrhelpers.authoring.site.site_map import SiteMap
lazy from slrhelpers.authoring.site.solutions import validate_past_due

OutputDirectory = Annotated[Path, Option("--output", "-o", help="The directory to write.")]


def run_site(
    labs: LabNames = None,
    solutions: Annotated[
        list[str] | None,
        Option(metavar="LAB", help="Publish this lab's worked answers. May be repeated."),
    ] = None,
    no_labs: Annotated[bool, Option("--no-labs", help="Hold every lab back.")] = False,
    github: Annotated[
        str | None,
        Option(
            metavar="OWNER/REPO", help="Add Open in Colab links to this public copy of the site."
        ),
    ] = None,
    output: OutputDirectory = Path("site"),
) -> None:
    """Write the course's website: pages, practice, slides and one-file notebooks."""
    if no_labs and (labs or solutions):
        raise UserError("--no-labs holds every lab back. Leave it out, or name no lab.")
    repository = GitHubRepository.parse(github) if github else None
    course = open_course()
    validate_output_directory(course, output)
    solved_labs = [course.resolve_lab_name(name) for name in solutions or []]
    for name in solved_labs:
        validate_past_due(course, name)

    lab_names = [] if no_labs else labs
    if lab_names is None and solved_labs:
        lab_names = find_published_labs(course, output)
    if lab_names is None:
        lab_names = list_released_labs(course)
    publication = load_publication(course, [*lab_names, *solved_labs])
    site = SiteMap(publication, solved_labs, repository)
    replace_site(output, build_site(site))

    console.print(
        f"Wrote {output / 'index.html'}, with {pluralize(len(publication.lessons), 'lesson')}."
    )
    print_names("Labs", [lab.name for lab in publication.labs])
    print_names("With worked answers", solved_labs)
    print_names("Held back, or not released", site.held_back_labs)
    print_omitted_files(publication)
    if repository:
        console.print(
            f"The Colab links work once the contents of {output} are on branch {repository.branch} "
            f"of {repository.name}. That repository must be public, and hold only the site."
        )
