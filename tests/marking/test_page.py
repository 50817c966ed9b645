"""The marking page in a real browser, and the merge of the files that it saves."""

import base64
import io
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect
from support.courses import (
    CourseFixture,
    make_answer_cell,
    make_locked_cell,
    make_notebook,
    make_test_cell,
    make_written_cell,
)
from support.marking import read_sheet_records, run_slr

MODEL = '"audience ~ critics", "movie_scores"'
SETUP = """\
import matplotlib.pyplot as plt
from slrhelpers import check, load_movie_scores
movies = load_movie_scores()"""
PLOT = """\
figure, scatter = plt.subplots()
scatter.scatter(movies.critics, movies.audience, color="{color}")
scatter.set(xlabel="Critics", ylabel="Audience");"""
RUBRIC = """\
**Rubric.** Use their `slope` and `scatter`.

- 2 points: Gives the slope.
- Says on average.
- Claims no cause.

**Model answer.** MODEL PROSE"""
INJECTION = "</script></template><img src=x onerror=\"document.title='ran'\">"
TWIN_ANSWER = r"It rises by 0.52, so $\hat y$ grows."
EMPTY_MARK = (None, None, None)


def make_pasted_image():
    """Return Markdown for an image as Colab pastes it, larger than any limit on text."""
    buffer = io.BytesIO()
    Image.effect_noise((240, 160), 90).save(buffer, "PNG")
    return f"![image.png](data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()})"


@pytest.fixture(scope="module")
def template_course(make_course_fixture):
    lab = make_notebook(
        make_locked_cell("setup", SETUP),
        make_answer_cell("slope_answer", "slope = 0.5187"),
        make_test_cell("slope", f'check.slope("slope", {MODEL})'),
        make_answer_cell("scatter_answer", PLOT.format(color="teal")),
        make_test_cell("scatter", f'check.scatter_plot("scatter", {MODEL})'),
        "## In words\n\nInterpret the slope.",
        make_written_cell("words", RUBRIC, 4),
        "## Your opinion",
        make_written_cell("opinion", "Anything thoughtful.", 2),
    )
    course_fixture = make_course_fixture().write_source(lab)
    answers_and_colors = {
        "twin-1": (TWIN_ANSWER, "teal"),
        "twin-2": (TWIN_ANSWER, "teal"),
        "other-plot": (TWIN_ANSWER, "red"),
        "pasted": (f"{make_pasted_image()}\n\nAfter the image. {INJECTION}", "teal"),
    }
    for student, (text, color) in answers_and_colors.items():
        submission = course_fixture.make_submission(
            slope_answer="slope = 0.5187",
            scatter_answer=PLOT.format(color=color),
            words=text,
            opinion="I like it.",
        )
        course_fixture.submit(student, submission)
    course_fixture.grade()
    run_slr(course_fixture, "mark", "sums")
    return course_fixture


@pytest.fixture
def graded_course(template_course, tmp_path):
    root = shutil.copytree(template_course.root, tmp_path / "course")
    return CourseFixture(root, template_course.launcher)


@pytest.fixture
def open_page(browser, template_course):
    """Return a function that opens a marking page as a new marker, with empty browser storage."""
    contexts = []

    def open_as_new_marker(path=template_course.root / "marking/sums.html", **options):
        contexts.append(browser.new_context(viewport={"width": 1280, "height": 720}, **options))
        page = contexts[-1].new_page()
        page.goto(path.as_uri())
        expect(page.locator("#answer")).to_be_focused()
        return page

    yield open_as_new_marker
    for context in contexts:
        context.close()


def press_keys(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def download_save(page, path):
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as(path)
    return path


def show_answer(page, fragment):
    press_keys(page, "ArrowLeft ArrowLeft ArrowLeft")
    for _ in range(2):
        if fragment not in page.inner_text("#answer"):
            press_keys(page, "ArrowRight")
    assert fragment in page.inner_text("#answer")


def get_mark(course_fixture, student, column="words"):
    """Return the points, the missed lines and the comment."""
    grade = course_fixture.load_grades()[student]
    question_grade = grade.marks[column]
    return question_grade.points, question_grade.missed_lines, grade.comments["sums", column].text


def test_answer_values_plot_and_rubric_fit_one_screen(open_page):
    page = open_page()
    show_answer(page, "It rises")
    assert page.locator("#answer .match").all_inner_texts() == ["0.52"]
    assert page.locator("#answer math").count() == 1
    assert page.inner_text("#values") == "slope 0.5187"
    expect(page.locator("#plots img")).not_to_have_js_property("naturalWidth", 0)
    for selector in ("#answer", "#plots img", ".line:last-of-type", "#comment", "footer"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    press_keys(page, "q")
    assert "Interpret the slope." in page.inner_text("#prompt")
    assert "MODEL PROSE" in page.inner_text("#prompt")


def test_clipped_answer_shows_hint_until_scrolled_to_end(open_page):
    page = open_page()
    page.set_viewport_size({"width": 1280, "height": 560})
    show_answer(page, "After the image")
    expect(page.locator("#answer")).to_have_class("has-more")
    press_keys(page, "End")
    expect(page.locator("#answer")).not_to_have_class("has-more")
    show_answer(page, "It rises")
    expect(page.locator("#answer")).not_to_have_class("has-more")


def test_progress_counts_change_that_was_left_unrecorded(open_page):
    page = open_page()
    press_keys(page, "Enter ArrowLeft 1 ArrowRight")
    assert page.inner_text("#progress-text") == "1 of 4 marked, 1 changed but not recorded"


def test_identical_answers_share_row_unless_plots_differ(template_course):
    rows = read_sheet_records(template_course.root / "marking/sums.xlsx")
    assert sorted(row["Note"] for row in rows if row["Answer"] == TWIN_ANSWER) == [
        "",
        "2 students.",
    ]


def test_page_has_no_student_ids(template_course):
    html = (template_course.root / "marking/sums.html").read_text("utf-8")
    assert [name for name in ("twin-1", "twin-2", "other-plot") if name in html] == []


def test_pasted_image_and_following_text_are_shown_as_text(open_page, template_course):
    page = open_page(bypass_csp=True)
    show_answer(page, f"After the image. {INJECTION}")
    expect(page.locator("#answer img")).to_have_js_property("naturalWidth", 240)
    assert page.title() == "Marking sums"
    page.goto(template_course.get_feedback_path("pasted").as_uri())
    expect(page.locator("#q3 img")).to_have_js_property("naturalWidth", 240)
    assert "After the image." in page.text_content("#q3")


def test_keyboard_marks_reach_gradebook(open_page, graded_course, tmp_path):
    page = open_page()
    comment = '-1: say "why",\nnaïvely'
    show_answer(page, "After the image")
    press_keys(page, "1 2 3 2 c")
    page.keyboard.insert_text(comment)
    assert page.inner_text("#score") == "1 / 4"
    press_keys(page, "Enter")
    show_answer(page, "It rises")
    press_keys(page, "r 1 Enter")
    if "In words" not in page.input_value("#question-select"):
        press_keys(page, "n")
    press_keys(page, "Enter")
    press_keys(page, "3 Enter")
    expect(page.locator("#message")).to_have_text("Type points from 0 to 2.")
    press_keys(page, "Backspace 1 , 5 Enter")
    expect(page.locator("#finished-dialog")).to_be_visible()
    expect(page.locator("#unsaved")).to_have_text("4 marks not saved to a file")
    output = run_slr(graded_course, "mark", "sums", download_save(page, tmp_path / "save.csv"))
    assert "Still to mark: 0 answers." in " ".join(output.split())
    expect(page.locator("#unsaved")).to_have_text("Nothing to save")
    assert get_mark(graded_course, "pasted") == (1, (0, 2), comment)
    assert get_mark(graded_course, "twin-1") == get_mark(graded_course, "twin-2")
    other_marks = {get_mark(graded_course, student) for student in ("twin-1", "other-plot")}
    assert other_marks == {(4, (), comment), (4, (), None)}
    assert get_mark(graded_course, "twin-1", "opinion") == (1.5, None, None)


def test_deferred_answer_returns_last(open_page):
    page = open_page()
    press_keys(page, "l Enter Enter Enter")
    assert page.inner_text("#position") == "Answer 1 of 3"
    assert page.inner_text("#progress-text") == "3 of 4 marked, 1 for later"


def test_discarded_draft_is_restored_by_undo(open_page):
    page = open_page()
    press_keys(page, "c H i Escape Escape")
    assert page.input_value("#comment") == ""
    press_keys(page, "u")
    assert page.input_value("#comment") == "Hi"


def test_held_enter_key_records_one_mark(open_page):
    page = open_page()
    for _ in range(3):
        page.keyboard.down("Enter")
    assert page.inner_text("#progress-text") == "1 of 4 marked"


def test_list_shows_answers_that_missed_one_line(open_page):
    page = open_page()
    press_keys(page, "2 Enter 2 3 Enter m 2")
    assert page.locator("#missed-answers > li").count() == 2
    press_keys(page, "3")
    page.get_by_role("button", name="Open answer 2").press("Enter")
    assert (page.inner_text("#position"), page.inner_text("#score")) == ("Answer 2 of 3", "2 / 4")


@pytest.mark.parametrize("is_local_storage_lost", [False, True])
def test_reload_warns_and_keeps_marks_and_draft(open_page, is_local_storage_lost):
    page = open_page()
    dialog_types = []
    page.on("dialog", lambda dialog: (dialog_types.append(dialog.type), dialog.accept()))
    press_keys(page, "Enter 1 c H i")
    if is_local_storage_lost:  # A browser that crashes may not have flushed it.
        page.evaluate("localStorage.clear()")
    page.reload()
    expect(page.locator("#unsaved")).to_have_text("1 mark not saved to a file")
    assert (page.inner_text("#score"), page.input_value("#comment")) == ("2 / 4", "Hi")
    assert dialog_types == ["beforeunload"]


def test_second_tab_does_not_discard_marks_of_first(open_page):
    first_tab = open_page()
    second_tab = first_tab.context.new_page()
    second_tab.goto(first_tab.url)
    expect(second_tab.locator("#answer")).to_be_focused()
    press_keys(first_tab, "Enter")
    expect(second_tab.locator("#progress-text")).to_have_text("1 of 4 marked")
    press_keys(second_tab, "n Enter")
    expect(first_tab.locator("#progress-text")).to_have_text("2 of 4 marked")


@pytest.fixture
def three_saves(open_page, tmp_path):
    """One marker's saves: line 1 missed, then line 2 in its place, and then no mark at all."""
    page = open_page()
    show_answer(page, "After the image")
    keys_by_filename = {"z.csv": "1 c A Enter", "a.csv": "u 1 2 Enter", "a (1).csv": "u"}
    paths = []
    for filename, keys in keys_by_filename.items():
        press_keys(page, keys)
        paths.append(download_save(page, tmp_path / filename))
    return paths


@pytest.mark.parametrize(
    ("commands", "expected_mark"),
    [
        ([[0], [1]], (3, (1,), "A")),
        ([[1], [0]], (3, (1,), "A")),
        ([[1, 0]], (3, (1,), "A")),
        ([[0], [2], [1]], EMPTY_MARK),
    ],
)
def test_latest_save_wins_in_any_order(graded_course, three_saves, commands, expected_mark):
    for save_indexes in commands:
        run_slr(graded_course, "mark", "sums", *(three_saves[index] for index in save_indexes))
    assert get_mark(graded_course, "pasted") == expected_mark


def test_saves_of_two_markers_conflict(open_page, graded_course, tmp_path):
    for keys, expected_exit_code in (("1 Enter", 0), ("2 Enter", 1)):
        page = open_page()
        show_answer(page, "After the image")
        press_keys(page, keys)
        path = download_save(page, tmp_path / "same-name.csv")
        run_slr(graded_course, "mark", "sums", path, exit_code=expected_exit_code)
    assert get_mark(graded_course, "pasted") == (2, (0,), None)


def test_later_page_changes_only_edited_marks(open_page, graded_course, tmp_path):
    page = open_page()
    press_keys(page, "2 Enter 2 Enter 2 p 3 . 5 Enter")
    run_slr(graded_course, "mark", "sums", download_save(page, tmp_path / "first.csv"))
    graded_course.mark("pasted", "opinion", 3, "A bonus.")
    run_slr(graded_course, "mark", "sums")
    page = open_page(graded_course.root / "marking/sums-round-2.html")
    output = run_slr(graded_course, "mark", "sums", download_save(page, tmp_path / "same.csv"))
    assert "Entered 0 marks and 0 comments" in output
    press_keys(page, "n")
    show_answer(page, "After the image")
    press_keys(page, "3 Enter")
    run_slr(graded_course, "mark", "sums", download_save(page, tmp_path / "edited.csv"))
    assert get_mark(graded_course, "pasted") == (2, (1, 2), None)


@pytest.mark.parametrize(
    ("color_scheme", "dialog_keys"),
    [
        ("light", ""),
        pytest.param("dark", "", marks=pytest.mark.slow),
        pytest.param("light", "q r m z ?", marks=pytest.mark.slow),
    ],
)
def test_axe_finds_no_violations(open_page, color_scheme, dialog_keys):
    page = open_page(color_scheme=color_scheme, bypass_csp=True)
    press_keys(page, "1 c A Enter")
    show_answer(page, "It rises")
    for key in dialog_keys.split() or ["2"]:
        press_keys(page, key)
        results = Axe().run(page, options={"resultTypes": ["violations"]})
        assert results.violations_count == 0, results.generate_report()
        press_keys(page, "Escape")
