"""Names and links for the lesson that treats a mistake, and for that lesson's practice page."""

import json
import re
from dataclasses import dataclass
from urllib.parse import quote

from slrhelpers.course.course import Course
from slrhelpers.course.lab import parse_headings
from slrhelpers.errors import UserError

NUMBERED_TITLE = re.compile(r"(\d+[a-z]?)\. (.+)")  # Such as "8b. Resampling".


@dataclass(frozen=True)
class Link:
    title: str
    url: str | None  # None if the course's site has no known address.


@dataclass(frozen=True)
class LessonLinks:
    lesson: Link
    practice: Link | None = None


def get_site_url(course: Course) -> str | None:
    """Return the setting `c.Site.url` as a directory URL with a trailing slash, if it is set."""
    url = str(course.config.Site.get("url") or "").strip()
    if not url:
        return None
    if not url.startswith(("https://", "http://")):
        raise UserError(
            f"c.Site.url in nbgrader_config.py must start with https:// or http://; got {url!r}."
        )
    return url.removesuffix("index.html").rstrip("/") + "/"


def load_lesson_links(course: Course, lesson_stem: str) -> LessonLinks:
    """Return links for notebooks/`lesson_stem`.ipynb, or only that name if the course lacks it."""
    try:
        notebook = json.loads((course.root / "notebooks" / f"{lesson_stem}.ipynb").read_bytes())
        title, _ = parse_headings("".join(notebook["cells"][0]["source"]))[0]
    except OSError, ValueError, LookupError:
        return LessonLinks(Link(lesson_stem, None))
    site_url = get_site_url(course)

    def create_link(link_title: str, directory: str) -> Link:
        return Link(link_title, site_url and f"{site_url}{directory}/{quote(lesson_stem)}.html")

    match = NUMBERED_TITLE.fullmatch(title)
    if match is None:
        return LessonLinks(create_link(title, "lessons"))
    number = match[1]
    lesson_link = create_link(f"Lesson {number}: {match[2]}", "lessons")
    if number == "0":  # The introduction to notebooks has no practice questions.
        return LessonLinks(lesson_link)
    return LessonLinks(lesson_link, create_link(f"Practice {number}", "practice"))
