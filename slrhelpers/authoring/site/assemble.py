"""Building every file of the site."""

import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

import slrhelpers
from slrhelpers.authoring.handout import write_handout
from slrhelpers.authoring.links import HELD_BACK_LABEL
from slrhelpers.authoring.publication import (
    LESSONS_DIRECTORY,
    PLAN_FILENAME,
    Document,
    serialize_notebook,
)
from slrhelpers.authoring.site import cells, paths
from slrhelpers.authoring.site.decks import render_deck
from slrhelpers.authoring.site.glossary import read_glossary
from slrhelpers.authoring.site.one_file import build_one_file_notebook
from slrhelpers.authoring.site.pages import Link, get_plain_title, render_asset, render_page
from slrhelpers.authoring.site.plan import read_plan
from slrhelpers.authoring.site.practice import PracticeSkill, render_practice
from slrhelpers.authoring.site.prompts import is_empty_exercise_cell, make_options_clickable
from slrhelpers.authoring.site.search import SearchEntry, index_page
from slrhelpers.authoring.site.site_map import SiteMap
from slrhelpers.authoring.site.solutions import build_worked_answers
from slrhelpers.course.lab import is_test

SITE_TITLE = "Simple linear regression"
NOTEBOOK_ONLY_TAG = "notebook-only"

type Page = tuple[str, str]  # its path below the site's root, and its HTML


def build_site(site: SiteMap) -> dict[str, bytes]:
    """Return the content of each file, by its path below the site's root."""
    files = {path: html.encode(errors="replace") for path, html in _iter_pages(site)}
    files |= {path: source.read_bytes() for _, path, source in site.attachments}
    for document in site.notebooks:
        content = serialize_notebook(build_one_file_notebook(document))
        files[paths.get_notebook_path(document.name)] = content
        # assets/page.js says why a page that is opened from a directory needs this copy.
        arguments = json.dumps([f"{document.name}.ipynb", content.decode()])
        files[f"downloads/{document.name}.js"] = f"saveNotebook(...{arguments});\n".encode()
    with tempfile.TemporaryDirectory() as directory:
        handout_path = Path(directory, "handout.zip")
        write_handout(site.publication, handout_path)
        files["handout.zip"] = handout_path.read_bytes()
    files[".nojekyll"] = b""  # GitHub Pages would otherwise skip names that begin with _
    return files


def _iter_pages(site: SiteMap) -> Iterator[Page]:
    search_entries: list[SearchEntry] = []
    bodies = {}
    for document in [*site.notebooks, *site.publication.guides]:
        path, link = site.page_paths[document.path], site.get_link(document)
        bodies[document] = _render_cells(site, document, path)
        search_entries += index_page(link.url, link.text, bodies[document])
        body = _add_notices(site, document, bodies[document])
        yield _make_page(site, path, link.text, body, site.list_actions(document))
    for lesson in site.lessons:
        path = paths.get_slides_path(lesson.name)
        yield path, render_deck(lesson, site.get_urls(path))
    for lab in site.solved_notebooks:
        path = paths.get_solutions_path(lab.name)
        answers = build_worked_answers(site.publication.course, lab)
        body = _render_cells(site, answers, path)
        back_link = Link("The lab", site.get_link(lab).url)
        yield _make_page(site, path, get_plain_title(answers), body, [back_link])
    yield from _iter_practice_pages(site, bodies)
    yield _make_page(site, paths.HOME_PATH, SITE_TITLE, _render_home(site))
    yield _make_page(site, paths.GLOSSARY_PATH, "Glossary", _render_glossary(site))
    yield _make_page(
        site, paths.SEARCH_PATH, "Search", render_asset("search.html", entries=search_entries)
    )


def _make_page(
    site: SiteMap, path: str, title: str, body: Markup, actions: Sequence[Link] = ()
) -> Page:
    return path, render_page(quote(path), title, body, site.navigation, actions)


def _render_cells(site: SiteMap, document: Document, page_path: str) -> Markup:
    parts = []
    for cell in document.rewrite_links(site.get_urls(page_path)).cells:
        if is_empty_exercise_cell(cell):
            parts.append(_render_notebook_notice(site, document, "To try it"))
        elif not is_test(cell) and not cells.has_tag(cell, NOTEBOOK_ONLY_TAG):
            parts.append(make_options_clickable(cells.render_cell(cell)))
    return Markup("\n").join(parts)


def _render_notebook_notice(site: SiteMap, document: Document, purpose: str) -> Markup:
    links = site.list_notebook_links(document)
    return render_asset("notebook_notice.html", purpose=purpose, links=links) if links else Markup()


def _add_notices(site: SiteMap, document: Document, body: Markup) -> Markup:
    """Say how to get a page's notebook, and end a lesson with the link to its practice."""
    purpose = "To work this lab" if document.lab else "To run it"
    notice = _render_notebook_notice(site, document, f"This page can't run code. {purpose}")
    title, separator, rest = body.partition(Markup("</h1>"))
    body = title + separator + notice + rest if separator else notice + body
    if practice_link := site.get_practice_link(document):
        body += render_asset("practice_link.html", link=practice_link)
    return body


def _iter_practice_pages(site: SiteMap, bodies: dict[Document, Markup]) -> Iterator[Page]:
    all_skills = []
    page_links = []
    for lesson in site.lessons:
        practice_link = site.get_practice_link(lesson)
        if practice_link is None:
            continue
        lesson_link = site.get_link(lesson)
        skills = [
            PracticeSkill.from_lesson(template, lesson_link, bodies[lesson])
            for template in site.list_templates(lesson)
        ]
        unnumbered_title = re.sub(r"^\w+\. ", "", lesson_link.text)
        heading = f"{practice_link.text}: {unnumbered_title}"
        actions = [Link("The lesson", lesson_link.url), Link("Mixed review", paths.REVIEW_PATH)]
        path = paths.get_practice_path(lesson.name)
        yield _make_page(site, path, heading, render_practice(heading, skills), actions)
        all_skills += skills
        page_links.append(Link(heading, practice_link.url))
    if all_skills:
        body = render_practice("Mixed review", all_skills, is_review=True)
        body += render_asset("practice_list.html", links=page_links)
        yield _make_page(site, paths.REVIEW_PATH, "Mixed review", body)


def _render_glossary(site: SiteMap) -> Markup:
    urls = site.get_urls(paths.GLOSSARY_PATH)
    entries = [
        (entry, site.get_link(lesson))
        for lesson in site.lessons
        for entry in read_glossary(lesson.rewrite_links(urls))
    ]
    entries.sort(key=lambda pair: pair[0].term.casefold())
    return render_asset("glossary.html", entries=entries, render_markdown=cells.render_markdown)


def _render_home(site: SiteMap) -> Markup:
    plan_path = site.publication.course.root / LESSONS_DIRECTORY / PLAN_FILENAME
    return render_asset(
        "home.html",
        title=SITE_TITLE,
        site=site,
        plan=read_plan(plan_path, site.notebooks, site.held_back_labs),
        held_back_label=HELD_BACK_LABEL,
        render_summary=_render_summary,
        helpers=dir(slrhelpers),
    )


def _render_summary(document: Document) -> Markup:
    """Render the first paragraph of `document`, without its links."""
    notebook_cells = document.rewrite_links({}).cells
    source = next((cell.source for cell in notebook_cells if cell.cell_type == "markdown"), "")
    paragraph = re.search(r"<p>.*?</p>", cells.render_markdown(source), re.DOTALL)
    return Markup(paragraph[0] if paragraph else "")
