"""Highlighting the numbers in an answer that match the student's own values."""

import pytest
from bs4 import BeautifulSoup

from slrhelpers.marking.evidence import StudentValue
from slrhelpers.marking.highlighting import highlight_values
from slrhelpers.reports.markup import render_student_markdown

VALUES = [
    StudentValue("slope", 49.68557, is_incorrect=False),
    StudentValue("intercept", -5780.831, is_incorrect=False),
    StudentValue("r_squared", 0.97211, is_incorrect=False),
    StudentValue("p_value", 4.37e-07, is_incorrect=False),
    StudentValue("interval", "[0.104, 2.61]", is_incorrect=False),
    StudentValue("student_id", "s1234", is_incorrect=False),
]


@pytest.mark.parametrize(
    ("text", "expected_matches"),
    [
        ("About 49.69 g, or 49,7 g, or 50g.", ["49.69", "49,7", "50"]),
        ("Not 49.5, 48, 497, -49.7 or 1234.", []),
        ("It is −5,780.83, so 5800 below zero.", ["−5,780.83", "5800"]),
        ("97% or 97.2 percent or .97, but not 97 birds or 1 mm", ["97", "97.2", ".97"]),
        ("p = 4.4e-7, from 0.1-2.6.", ["4.4e-7", "0.1", "2.6"]),
        (r"$\hat y = -5780.8 + 49.7x + 3$", ["5780.8", "49.7"]),
        ("Version 1.2.3, 0, 1e99 and " + "9" * 400, []),
    ],
)
def test_only_roundings_of_student_values_are_highlighted(text, expected_matches):
    html = highlight_values(render_student_markdown(text), VALUES)
    matches = BeautifulSoup(html, "html.parser").select(".match")
    assert [match.get_text() for match in matches] == expected_matches


def test_highlighting_keeps_text_escaped():
    html = highlight_values(render_student_markdown("<b>49.7</b> &lt;i&gt;"), VALUES)
    assert html.strip() == (
        '<p>&lt;b&gt;<mark class="match" title="slope">49.7</mark>&lt;/b&gt; &lt;i&gt;</p>'
    )
