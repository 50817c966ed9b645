"""Rendering students' Markdown."""

import pytest
from bs4 import BeautifulSoup

from slrhelpers.reports.markup import render_student_markdown


@pytest.mark.parametrize(
    "text", ["2*3*4", "$5 to $6", "x**2 + y**2", "(a)*b*(c)", "5$ or 6$", "2 * 3 * 4", "a_1 + b_1"]
)
def test_arithmetic_and_currency_are_not_formatted(text):
    assert render_student_markdown(text).striptags() == text


def test_attachment_is_rendered_where_it_is_referenced():
    attachments = {"unused.png": {"image/png": "BBBB"}, "my plot.png": {"image/png": "AAAA"}}
    html = render_student_markdown("Before ![](attachment:my%20plot.png) after", attachments)
    assert html.index("Before") < html.index("AAAA") < html.index("after") < html.index("BBBB")
    assert len(BeautifulSoup(html, "html.parser").select("img[alt='Pasted image']")) == 2


def test_remote_and_missing_images_are_named_and_not_loaded():
    html = render_student_markdown("![](https://example.org/a.png) ![](attachment:absent.png) text")
    assert "<img" not in html
    assert "not in the notebook: https://example.org/a.png" in html
    assert "not in the notebook: absent.png" in html


def test_formatting_around_image_is_kept():
    html = render_student_markdown(
        "**Before** ![](attachment:a) *after*", {"a": {"image/png": "A"}}
    )
    tag_names = [tag.name for tag in BeautifulSoup(html, "html.parser").find_all()]
    assert tag_names == ["p", "strong", "img", "em"]
