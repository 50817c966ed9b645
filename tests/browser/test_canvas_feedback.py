"""The notebook that Canvas returns, as a student sees it in a JupyterLab that doesn't trust it."""

import base64
import io

import pytest
from PIL import Image
from playwright.sync_api import expect
from support.courses import get_cell, make_plain_lab

from slrhelpers.lms.adapters.canvas_feedback import convert_pages_to_notebook

CODE = "total = 20  # $5 or $6, `x` <b>\n\n\n    # ![a](http://example.org/a.png) \\(y\\) **z**"


def encode_image(width):
    buffer = io.BytesIO()
    Image.new("RGB", (width, 20), "teal").save(buffer, "png")
    return base64.b64encode(buffer.getvalue()).decode()


@pytest.mark.slow
def test_feedback_notebook_renders_text_math_and_images(course_fixture, jupyterlab, page):
    submission = course_fixture.write_source(make_plain_lab()).make_correct_submission(
        total_answer=CODE, words="It is $a<b$, or \\$7."
    )
    get_cell(submission, "words").attachments = {"p.png": {"image/png": encode_image(width=30)}}
    course_fixture.submit("a", submission)
    course_fixture.grade()
    feedback_html = course_fixture.get_feedback_path("a").read_text("utf-8")
    (jupyterlab.course / "returned.ipynb").write_bytes(convert_pages_to_notebook([feedback_html]))

    page.goto(jupyterlab.address.format("lab/workspaces/returned/tree/returned.ipynb"))

    cells = page.locator(".jp-RenderedMarkdown")
    expect(cells.nth(1)).to_contain_text("7 / 9")
    expect(cells.locator("img")).to_have_js_property("naturalWidth", 30)
    expect(cells.locator("mjx-container")).to_have_count(2)
    assert cells.locator("pre").first.inner_text() == CODE
    expect(cells.last).to_contain_text("or $7.")
