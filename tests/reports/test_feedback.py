"""The feedback page that a student gets back."""

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from support.courses import (
    make_answer_cell,
    make_notebook,
    make_plain_lab,
    make_test_cell,
    make_written_cell,
)

from slrhelpers.errors import UserError
from slrhelpers.reports.feedback import write_feedback_pages

SCRIPT = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">"
REMOTE_URL = "http://127.0.0.1:9/picture.png"
MARKUP_STUDENT_ID = "<i>=1+1"
PHONE_VIEWPORT = {"width": 360, "height": 700}
LESSON_STEM = "03-least-squares"
SITE_URL = "https://example.edu/stats"


@pytest.fixture(scope="module")
def injection_page_path(make_course_fixture):
    """The page of a student whose id, code, outputs, answer and comment all contain HTML."""
    course_fixture = make_course_fixture().write_source(make_plain_lab())
    displaying_source = (
        "from IPython.display import HTML, SVG, Javascript, Markdown\n"
        f"html = {SCRIPT!r}\nprint(html)\n"
        f"display(HTML(html + '<img src={REMOTE_URL}><b>bold</b>'))\n"
        "display(Markdown(html), Javascript('1'))\n"
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nraise ValueError(html)"
    )
    submission = course_fixture.make_correct_submission(
        total_answer=displaying_source,
        mean_answer="mean = 4",
        root_answer="def root(x):\n    print('called with', x)\n    return 3",
        words=f"{SCRIPT} ![]({REMOTE_URL}) $\\text{{{SCRIPT}}}$ $\\frac{{$ and $\\bar x = 5$",
    )
    course_fixture.submit(MARKUP_STUDENT_ID, submission)
    course_fixture.grade()
    course_fixture.mark(MARKUP_STUDENT_ID, "words", 1.5, f"Say more. {SCRIPT}")
    course_fixture.grade()
    return course_fixture.get_feedback_path(MARKUP_STUDENT_ID)


@pytest.fixture(scope="module")
def mistakes_course(make_course_fixture):
    """One student, with a named mistake, a correct answer, a blank and an unmarked answer."""
    cells = []
    titles = {"slope": "The slope $b_1$", "correlation": "`r`", "intercept": "The intercept"}
    for name, title in titles.items():
        check = f'from slrhelpers import check\ncheck.{name}("{name}", "audience ~ critics", '
        cells.append(f"## {title}")
        cells.append(make_answer_cell(f"{name}_answer", f"{name} = 0"))
        cells.append(make_test_cell(name, f'{check}"movie_scores")', 2))
    cells += ["## Interpretation of the estimates", make_written_cell("words", "It rises.", 4)]
    course_fixture = make_course_fixture().write_source(make_notebook(*cells))
    (course_fixture.root / "notebooks").mkdir()
    lesson_path = course_fixture.root / f"notebooks/{LESSON_STEM}.ipynb"
    nbformat.write(make_notebook("# 3. Least squares"), lesson_path)
    course_fixture.configure(f"c.Site.url = {SITE_URL!r}")
    answers = {"slope_answer": "slope = 0.7814", "correlation_answer": "correlation = 0.7814"}
    course_fixture.submit("s", course_fixture.make_submission(**answers, words="Up."))
    course_fixture.grade()
    return course_fixture


def parse_page(course_fixture):
    return BeautifulSoup(course_fixture.get_feedback_path("s").read_text("utf-8"), "html.parser")


@pytest.mark.parametrize(
    "secret", ["SECRET", "1e-9", "root(49)", "with 49", "MODEL PROSE", "Rubric"]
)
def test_hidden_tests_and_model_answer_are_not_shown(injection_page_path, secret):
    assert secret not in injection_page_path.read_text("utf-8")


def test_page_makes_no_requests_and_runs_no_script(injection_page_path, browser):
    requested_urls = []
    with browser.new_page(bypass_csp=True) as page:
        page.on("request", lambda request: requested_urls.append(request.url))
        page.goto(injection_page_path.as_uri())
        assert requested_urls == [injection_page_path.as_uri()]
        assert page.title() == "Feedback on sums"
        assert page.locator("script, [onerror]").count() == 0
        text = page.inner_text("body")
    assert text.startswith(f"sums: feedback for {MARKUP_STUDENT_ID}\n\n1.5 / 9")
    assert f"Say more. {SCRIPT}" in text


def test_page_shows_questions_figures_and_maths(injection_page_path, browser):
    with browser.new_page() as page:
        page.goto(injection_page_path.as_uri())
        titles = page.locator("summary h3 > span:first-child").all_inner_texts()
        assert titles == ["The total", "The mean", "A function", "In words"]
        assert page.locator("img[alt='Figure']").evaluate("image => image.naturalWidth") > 100
        assert page.locator("#q1 .prompt math").bounding_box()["width"] > 10
        assert page.locator("#q4 mover").count() == 1


def test_page_opens_with_lost_points_mistake_lesson_and_practice(mistakes_course):
    slope_topic, blank_topic = parse_page(mistakes_course).select(".topics > li")
    assert slope_topic.select_one(".points").get_text() == "2 points lost"
    assert "looks like the correlation" in slope_topic.get_text()
    assert {link.get_text(): link["href"] for link in slope_topic.select("a")} == {
        "Lesson 3: Least squares": f"{SITE_URL}/lessons/{LESSON_STEM}.html",
        "Practice 3": f"{SITE_URL}/practice/{LESSON_STEM}.html",
    }
    assert "intercept had no answer." in blank_topic.get_text()


def test_page_has_no_notebook_instructions_or_fragment_links(mistakes_course):
    page = parse_page(mistakes_course)
    assert "cell above" not in page.get_text()
    assert page.select("a[href^='#']") == []


def test_only_questions_with_lost_points_are_unfolded(mistakes_course):
    sections = parse_page(mistakes_course).select("details")
    assert [section.has_attr("open") for section in sections] == [True, False, True, False]


def test_headings_render_maths_and_code(mistakes_course):
    page = parse_page(mistakes_course)
    assert page.select_one("#q1 summary math")
    assert page.select_one("#q2 summary code").get_text() == "r"


def test_page_is_accessible_and_readable_on_phone(mistakes_course, browser):
    with browser.new_page(viewport=PHONE_VIEWPORT, bypass_csp=True) as page:
        page.goto(mistakes_course.get_feedback_path("s").as_uri())
        assert page.locator("#q4 h3 > span").first.bounding_box()["width"] > 190
        results = Axe().run(page, options={"resultTypes": ["violations"]})
    assert results.violations_count == 0, results.generate_report()


def test_site_url_without_scheme_is_refused(course_fixture):
    course_fixture.write_source(make_plain_lab()).configure("c.Site.url = 'example.edu'")
    with pytest.raises(UserError, match=r"c\.Site\.url.*must start with https://"):
        write_feedback_pages(course_fixture.course, course_fixture.lab, [])


def test_list_item_with_maths_keeps_its_number(course_fixture, browser):
    course_fixture.write_source(make_plain_lab())
    wide_formula = "$" + "+".join("x" * 80) + "$"
    course_fixture.submit("s", course_fixture.make_correct_submission(words=f"1. {wide_formula}"))
    course_fixture.grade()
    with browser.new_page(viewport=PHONE_VIEWPORT) as page:
        page.goto(course_fixture.get_feedback_path("s").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(item => item.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE_VIEWPORT["width"]
        numbered_list = page.locator("ol:has(math)")
        screenshot = numbered_list.screenshot()
        numbered_list.evaluate("list => list.style.listStyle = 'none'")
        assert numbered_list.screenshot() != screenshot


def test_overridden_score_and_wide_markdown_fit_phone(course_fixture, browser):
    lab = make_plain_lab()
    lab.cells[2].source += "\n\n```python\n# a comment\n```"
    wide_table = "| a long heading " * 12 + "|\n" + "|---" * 12 + "|"
    wide_formula = "$" + "+".join("x" * 80) + "$"
    course_fixture.write_source(lab)
    submission = course_fixture.make_correct_submission(words=f"{wide_table}\n\n{wide_formula}")
    course_fixture.submit("s", submission)
    course_fixture.grade()
    course_fixture.mark("s", "total", 0)
    course_fixture.mark("s", "words", 1, "Say **why** $\\bar x$ *matters*.")
    course_fixture.grade()
    with browser.new_page(viewport=PHONE_VIEWPORT) as page:
        page.goto(course_fixture.get_feedback_path("s").as_uri())
        assert page.inner_text("#q1 h3").split("\n") == ["The total", "0 / 1"]
        assert "A marker set this score, in place of the check's 1." in page.inner_text("#q1")
        assert page.locator(".comment p :is(strong, math, em)").count() == 3
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE_VIEWPORT["width"]


def test_page_says_that_resubmission_was_unreadable(course_fixture):
    course_fixture.write_source(make_plain_lab())
    course_fixture.submit("s", course_fixture.make_correct_submission())
    course_fixture.grade()
    assert "latest submission" not in parse_page(course_fixture).get_text()
    course_fixture.submit("s", b"not a notebook")
    course_fixture.grade()
    assert "Your latest submission could not be read" in parse_page(course_fixture).get_text()


def test_exchange_file_is_restored_beside_current_page(mistakes_course):
    timestamp_path = mistakes_course.get_feedback_path("s").with_name("timestamp.txt")
    timestamp_path.unlink()
    mistakes_course.grade()
    assert timestamp_path.exists()
