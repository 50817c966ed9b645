"""An instructor, a simulated student and a TA, each clicking through a real JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect
from support.courses import get_cell, get_solution_answers

from slrhelpers.course.course import Course
from slrhelpers.course.lab import load_lab
from slrhelpers.gradebook.lab_gradebook import load_student_grades

LAB_NAME = "ae-14"


def press_formgrader_button(page, button_class, expected_message):
    page.locator("tr", has_text=LAB_NAME).locator(f"td.{button_class} a").click()
    expect(page.locator(".modal")).to_contain_text(expected_message)
    page.reload()


def choose_menu_item(page, menu, item):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(".lm-Menu").get_by_text(item, exact=True).click()


def open_assignment_list(page, server, workspace_name):
    page.goto(server.address.format(f"lab/workspaces/{workspace_name}"))
    choose_menu_item(page, "Nbgrader", "Assignment List")


def wait_for_kernel(page):
    expect(page.locator(".jp-StatusBar-Widget, #jp-main-statusbar")).to_contain_text("Idle")


def fill_answers_with_wrong_slope(server):
    """Edit the fetched notebook on disk, so that only one answer needs typing."""
    path = server.course / f"fetched/{LAB_NAME}/{LAB_NAME}.ipynb"
    notebook = nbformat.read(path, as_version=4)
    lab = load_lab(Course.open(server.course), LAB_NAME)
    changed_answers = {"slope_answer": "slope = r"} | {
        question.id: "My words." for question in lab.questions if question.is_written
    }
    for cell_id, source in (get_solution_answers(lab) | changed_answers).items():
        get_cell(notebook, cell_id).source = source
    nbformat.write(notebook, path)


def complete_and_submit_lab(page, server):
    open_assignment_list(page, server, "working")
    page.get_by_role("button", name="Fetch").click()
    fetched_list = page.locator("#fetched_assignments_list")
    fetched_list.get_by_role("button", name=LAB_NAME).click()
    fill_answers_with_wrong_slope(server)
    fetched_list.locator(".nested_list_item a").click()
    wait_for_kernel(page)

    choose_menu_item(page, "Run", "Run All Cells")
    check_cell = page.locator(".jp-CodeCell", has_text='check.slope("slope"')
    verdict = check_cell.locator(".jp-OutputArea-output")
    expect(verdict).to_contain_text("looks like the correlation")
    expect(verdict).not_to_contain_text("Traceback")

    page.locator(".cm-content", has_text="slope = r").fill("slope = flipper_model.params.iloc[1]")
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Shift+Enter")
    expect(verdict).to_contain_text("`slope` is correct.")

    page.get_by_role("button", name="Validate").click()
    expect(page.get_by_role("dialog")).to_contain_text("passes all the tests")
    page.get_by_role("dialog").get_by_role("button").click()
    page.get_by_role("tab", name="Assignments").click()
    fetched_list.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("button", name="Fetch Feedback")).to_be_visible()


def grade_and_mark(page, server):
    page.goto(server.address.format("formgrader"))
    press_formgrader_button(page, "collect", "Successfully collected")
    page.goto(server.address.format(f"formgrader/manage_submissions/{LAB_NAME}"))
    page.locator("td.autograde a").click()
    expect(page.locator(".modal")).to_contain_text("Successfully autograded")

    page.goto(server.address.format(f"formgrader/gradebook/{LAB_NAME}/{LAB_NAME}"))
    page.get_by_role("link", name="Submission #1").click()
    expect(page.locator("#slope")).to_have_attribute("placeholder", "2")
    for selector, text in {
        "#slope_in_words": "2",
        "#slope_in_words-comment": "Say on average.",
        "#moving_a_penguin": "3",
    }.items():
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator(selector).fill(text)
            page.locator(selector).blur()

    page.goto(server.address.format("formgrader"))
    press_formgrader_button(page, "generate-feedback", "Successfully generated feedback")
    press_formgrader_button(page, "release-feedback", "Successfully released feedback")


@pytest.mark.slow
def test_lab_goes_from_release_to_fetched_feedback(jupyterlab, page):
    page.goto(jupyterlab.address.format("formgrader"))
    press_formgrader_button(page, "release", "Successfully released")
    complete_and_submit_lab(page, jupyterlab)
    grade_and_mark(page, jupyterlab)

    open_assignment_list(page, jupyterlab, "reading")
    page.get_by_role("button", name="Fetch Feedback").click()
    page.get_by_text("view feedback").click()
    page.locator(".jp-DirListing-item", has_text=f"{LAB_NAME}.html").dblclick()
    feedback = page.frame_locator(".jp-HTMLViewer iframe")
    expect(feedback.locator(".total")).to_have_text("31 / 32")
    expect(feedback.locator(".comment")).to_contain_text("Say on average.")

    course = Course.open(jupyterlab.course)
    (grade,) = load_student_grades(course, load_lab(course, LAB_NAME))
    assert (grade.status, grade.score) == ("graded", 31)
