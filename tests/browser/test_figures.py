"""A figure in a real JupyterLab: as a student first opens it, once run, and saved and reopened."""

import nbformat
import pytest
from playwright.sync_api import expect
from support.lessons import read_lesson


@pytest.mark.slow
def test_figure_is_static_until_run_and_then_needs_no_kernel(jupyterlab, page):
    lesson = read_lesson("03-least-squares")
    lesson.cells = [c for c in lesson.cells if c.id in ("setup", "load", "explorer", "recap")]
    nbformat.write(lesson, jupyterlab.course / "figure.ipynb")
    page.goto(jupyterlab.address.format("lab/workspaces/figure/tree/figure.ipynb"))
    still_image = page.get_by_alt_text("with a square on each residual")
    expect(still_image).to_be_visible()
    assert still_image.evaluate("image => image.naturalWidth") > 0
    expect(page.locator(".jp-OutputArea-output")).to_have_text(
        "This is a still picture. To move it, run the notebook's cells down to here."
    )

    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    handle = page.get_by_label("Right end of your line")
    expect(handle).to_be_visible()
    expect(still_image).to_be_hidden()
    with page.expect_response(lambda r: r.request.method == "PUT" and "figure.ipynb" in r.url):
        page.keyboard.press("Control+s")

    page.route_web_socket("**/kernels/**", lambda socket: None)  # no kernel answers from here on
    page.reload()
    caption = page.locator(".slr-figure p[role=status]")
    expect(caption).to_contain_text("slope 0.")
    handle.drag_to(handle, target_position={"x": 12, "y": 60}, force=True)
    expect(caption).to_contain_text("slope −0.")
    for _ in range(6):
        page.keyboard.press("Shift+ArrowUp")
    expect(caption).to_contain_text("slope 0.")
    expect(handle).to_be_focused()
    page.get_by_role("button", name="Start again").press("Enter")
    expect(caption).to_contain_text("slope 0. Its")
    page.get_by_role("button", name="Show the best line").press(" ")
    expect(caption).to_contain_text("The best line has")
