"""Helpers that prepare a course for publishing, and inspect the published files."""

import html
import re
from functools import cache
from urllib.parse import unquote

import nbformat
from markdown_it import MarkdownIt
from support.courses import REPOSITORY, make_notebook

from slrhelpers.authoring.publication import list_released_labs, load_publication
from slrhelpers.authoring.release import build_release_files
from slrhelpers.course.course import Course
from slrhelpers.course.files import write_atomically

STAFF_ONLY_STRINGS = ("BEGIN SOLUTION", "BEGIN HIDDEN", "check.key(", "Model answer", "Rubric")
RELATIVE_URL = re.compile(r'<(?:a|img)\b[^>]* (?:href|src)="(?!https?:|data:)([^"]*)"')


@cache
def load_repository_publication(*lab_names):
    """Return the repository's own publication, with `lab_names` or else all released labs."""
    course = Course.open(REPOSITORY)
    return load_publication(course, lab_names or list_released_labs(course))


def add_lesson(course_fixture, name, *cells):
    path = course_fixture.root / f"notebooks/{name}.ipynb"
    write_atomically(path, nbformat.writes(make_notebook(*cells)))


def release_without_validation(course_fixture):
    directory = course_fixture.course.get_release_directory(course_fixture.lab_name)
    for filename, content in build_release_files(course_fixture.lab).items():
        write_atomically(directory / filename, content)


def render_html(path):
    """Return the HTML of a page, of a Markdown file, or of a notebook's Markdown cells."""
    text = path.read_text("utf-8")
    if path.suffix == ".html":
        return text
    if path.suffix == ".ipynb":
        cells = nbformat.reads(text, as_version=4).cells
        text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return MarkdownIt().enable("table").render(text)


def find_links(path):
    """Return the relative URL of each link and image in the file at `path`."""
    return [unquote(html.unescape(url)) for url in RELATIVE_URL.findall(render_html(path))]


def find_dead_links(directory):
    """Return (filename, URL) for each link whose file or anchor is not in `directory`."""
    paths = [path for path in directory.rglob("*") if path.suffix in (".html", ".ipynb", ".md")]
    assert paths
    return [
        (path.name, url)
        for path in paths
        for url in set(find_links(path))
        if not _is_live_link(url, path, directory)
    ]


def _is_live_link(url, source_path, directory):
    filename, _, anchor = url.partition("#")
    target = (source_path.parent / filename if filename else source_path).resolve()
    if not (target.is_file() and target.is_relative_to(directory.resolve())):
        return False
    return not anchor or target.suffix != ".html" or f'id="{anchor}"' in render_html(target)
