"""Names and links for lessons and their practice pages."""

import pytest
from support.courses import REPOSITORY

from slrhelpers.course.course import Course
from slrhelpers.reports.lessons import LessonLinks, Link, load_lesson_links


@pytest.mark.parametrize(
    ("lesson_stem", "expected_title", "expected_practice"),
    [
        ("03-least-squares", "Lesson 3: Least squares", Link("Practice 3", None)),
        ("08b-resampling", "Lesson 8b: Resampling", Link("Practice 8b", None)),
        ("00-start-here", "Lesson 0: Start here", None),
        ("absent", "absent", None),
    ],
)
def test_lessons_are_named_without_site_url(lesson_stem, expected_title, expected_practice):
    links = load_lesson_links(Course.open(REPOSITORY), lesson_stem)
    assert links == LessonLinks(Link(expected_title, None), expected_practice)
