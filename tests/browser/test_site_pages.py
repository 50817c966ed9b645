"""The site in a browser, opened from a directory and with no network.

One module holds the pages, the decks and the practice, so that the site is built once.
"""

import json
import re

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support.courses import make_notebook
from support.lessons import LESSON_NAMES, read_lesson
from support.publishing import STAFF_ONLY_STRINGS, find_dead_links, load_repository_publication

from slrhelpers.authoring.publication import Document
from slrhelpers.authoring.site.assemble import build_site
from slrhelpers.authoring.site.cells import render_markdown
from slrhelpers.authoring.site.decks import render_deck
from slrhelpers.authoring.site.glossary import read_glossary
from slrhelpers.authoring.site.output_directory import replace_site
from slrhelpers.authoring.site.pages import Navigation, render_page
from slrhelpers.authoring.site.site_map import SiteMap

LESSON_PAGE = "lessons/03-least-squares.html"
PRACTICE_PAGE = "practice/03-least-squares.html"
DESKTOP = {"width": 1280, "height": 720}
PHONE = {"width": 360, "height": 740}
MAX_PAGE_BYTES = 2_000_000
# Presses Right through a deck, and describes each slide with its answers open.
DESCRIBE_SLIDES = """() => [...document.querySelectorAll(".slide")].map(() => {
  const slide = document.querySelector(".current");
  const body = slide.querySelector(".body");
  for (const answer of slide.querySelectorAll("details")) answer.open = true;
  const footerTop = document.querySelector("nav").getBoundingClientRect().top;
  const clipped = [...body.querySelectorAll("*")].filter((element) => {
    const box = element.getBoundingClientRect();
    return box.left < 0 || box.top < 0 || box.right > 1280 || box.bottom > footerTop;
  });
  const description = {
    index: [...slide.parentNode.children].indexOf(slide),
    text: body.innerText,
    scale: Number(body.style.getPropertyValue("--shrink")),
    clipped: clipped.map((element) => element.tagName),
    hasFigure: body.querySelector(".figure, .slr-figure") !== null,
  };
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
  return description;
})"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("site")
    replace_site(directory, build_site(SiteMap(load_repository_publication())))
    return directory


@pytest.fixture
def tab(browser):
    """A page that fails the test on any network request or script error."""
    errors = []

    def reject_request(route):
        errors.append(route.request.url)
        route.abort()

    def record_console_error(message):
        if message.type == "error":
            errors.append(message.text)

    with browser.new_context(viewport=DESKTOP) as context:
        context.route(re.compile("^(?!file:)"), reject_request)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", record_console_error)
        yield context.new_page()
    assert errors == []


def open_deck(tab, path):
    tab.goto(path.as_uri())
    tab.wait_for_selector(".current")


def describe_slides(tab, path):
    open_deck(tab, path)
    slides = tab.evaluate(DESCRIBE_SLIDES)
    assert [slide["index"] for slide in slides] == list(range(len(slides)))
    assert [slide for slide in slides if slide["clipped"] or not slide["text"].strip()] == []
    return slides


def go_to_slide_with(tab, selector):
    index = tab.locator(selector).first.evaluate(
        "element => [...document.querySelectorAll('.slide')].findIndex((slide) => "
        "slide.contains(element))"
    )
    tab.evaluate(f"location.hash = '#{index + 1}'")
    expect(tab.locator(selector).first).to_be_visible()
    return index + 1


@pytest.mark.slow
def test_no_link_is_dead(site):
    assert find_dead_links(site) == []


def test_no_page_has_staff_text_or_is_too_large(site):
    for path in site.rglob("*.html"):
        html = path.read_text("utf-8")
        assert [text for text in STAFF_ONLY_STRINGS if text in html] == []
        assert path.stat().st_size < MAX_PAGE_BYTES


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSON_NAMES)
def test_deck_is_legible_and_shows_its_terms_and_the_figures_that_it_asks_about(site, tab, lesson):
    slides = describe_slides(tab, site / f"slides/{lesson}.slides.html")
    deck_text = " ".join(slide["text"] for slide in slides)
    assert min(slide["scale"] for slide in slides) > 0.6
    assert not re.search(r"\\[a-z]+\{|Drawing code", deck_text)
    notebook = read_lesson(lesson)
    notes = [
        cell.source for cell in notebook.cells if cell.metadata.slideshow.slide_type == "notes"
    ]
    for entry in read_glossary(notebook):
        if entry.is_bold_in("\n".join(notes)):
            assert entry.term.split()[0].lower() in deck_text.lower()
    for slide in slides:
        if re.search(
            r"Which panel|each of the three plots|Set Samples drawn|Press Start again",
            slide["text"],
        ):
            assert slide["hasFigure"], slide["text"]


@pytest.mark.parametrize(
    "selector", [".slr-figure input", ".slr-figure button", "summary", "#notes"]
)
def test_keys_advance_the_deck_after_a_click(site, tab, selector):
    open_deck(tab, site / "slides/02-the-line-and-the-model.slides.html")
    slide_number = go_to_slide_with(tab, "summary" if selector == "summary" else ".slr-figure")
    tab.locator(selector).first.click()
    tab.wait_for_function("document.activeElement === document.body")
    tab.keyboard.press(" ")
    tab.keyboard.press("ArrowRight")
    assert tab.url.endswith(f"#{slide_number + 2}")


def test_notes_do_not_cover_the_plot(site, tab):
    open_deck(tab, site / "slides/06-checking-assumptions.slides.html")
    go_to_slide_with(tab, ".slide:has(.notes) .figure")
    tab.keyboard.press("n")
    plot, notes = (tab.locator(f".current {name}").bounding_box() for name in (".figure", ".notes"))
    assert plot["x"] + plot["width"] <= notes["x"]


def test_deck_of_a_lesson_without_slide_types_loses_no_text(tab, tmp_path):
    paragraphs = [f"Paragraph {index}. " + "Many more words. " * 5 * index for index in range(9)]
    notes = nbformat.v4.new_markdown_cell("An aside.\n\nSecond, add.")
    notes.metadata.slideshow = {"slide_type": "notes"}
    table = "|a" * 40 + "|\n" + "|-" * 40 + "|\n" + ("|12345" * 40 + "|\n") * 30
    remote = '![A chart](https://example.org/a.png) <iframe src="https://example.org/"></iframe>'
    code = nbformat.v4.new_code_cell("1 + 1")
    notebook = make_notebook("# A", *paragraphs, notes, code, f"## B\n{table}", remote)
    path = tmp_path / "a.html"
    path.write_text(render_deck(Document("a", tmp_path / "a.ipynb", notebook, {}), {}), "utf-8")

    deck_text = " ".join(slide["text"] for slide in describe_slides(tab, path))
    assert re.findall(r"Paragraph (\d)", deck_text) == list("012345678")
    assert re.search(r"Second, add\.\s+1 \+ 1.*12345.*A chart", deck_text, re.DOTALL)
    assert "An aside" not in deck_text
    tab.keyboard.press("n")
    while not tab.get_by_text("An aside.").is_visible():
        assert not tab.url.endswith("#1")
        tab.keyboard.press("ArrowLeft")


@pytest.mark.slow
@pytest.mark.parametrize(("color_scheme", "viewport"), [("light", DESKTOP), ("dark", PHONE)])
def test_pages_fit_the_screen_and_have_no_serious_axe_violation(site, tab, color_scheme, viewport):
    tab.emulate_media(color_scheme=color_scheme)
    tab.set_viewport_size(viewport)
    for name in ("index.html", LESSON_PAGE, "practice/05-r-squared.html", "search.html"):
        tab.goto((site / name).as_uri())
        tab.evaluate("document.querySelectorAll('details').forEach((item) => (item.open = true))")
        assert tab.evaluate("document.documentElement.scrollWidth") == viewport["width"]
        violations = Axe().run(tab, options={"resultTypes": ["violations"]}).response["violations"]
        serious = [item["id"] for item in violations if item["impact"] in ("serious", "critical")]
        assert serious == [], name


def test_wide_content_scrolls_with_a_hint_and_does_not_widen_a_phone_page(tab, tmp_path):
    formula = "x + " * 30 + "y"
    body = render_markdown(
        f"# A\n\nSo ${formula}$, and `{'long_name' * 12}`.\n\n$${formula}$$\n\n$$x$$"
    )
    path = tmp_path / "a.html"
    path.write_text(render_page("a.html", "A", body, Navigation()), "utf-8")
    tab.set_viewport_size(PHONE)
    tab.goto(path.as_uri())
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    expect(tab.get_by_text("Scroll sideways")).to_have_count(2)


@pytest.mark.parametrize("lesson", ["03-least-squares", "07-a-categorical-predictor"])
def test_each_formula_that_is_too_wide_for_a_phone_has_a_hint(site, tab, lesson):
    tab.set_viewport_size({"width": 390, "height": 700})
    tab.goto((site / f"lessons/{lesson}.html").as_uri())
    wide_count = tab.evaluate("""() => {
      for (const answer of document.querySelectorAll("details")) answer.open = true;
      const formulas = [...document.querySelectorAll("math")];
      return formulas.filter((formula) => formula.scrollWidth > formula.clientWidth + 1).length;
    }""")
    assert wide_count > 0
    hints = tab.locator(":is(math, .scrollable:has(> math)) + .scroll-hint")
    expect(hints).to_have_count(wide_count)


def test_lesson_page_typesets_maths_and_folds_answers(site, tab):
    tab.goto((site / LESSON_PAGE).as_uri())
    assert tab.locator("math msqrt").first.is_visible()
    assert not tab.get_by_text("Drawing code").first.is_visible()
    answer = tab.locator("details:not(.hidden-source) p").first
    assert not answer.is_visible()
    tab.get_by_text("Show the answer").first.click()
    assert answer.is_visible()


def test_copy_button_copies_the_code(site, tab):
    tab.goto((site / LESSON_PAGE).as_uri())
    tab.get_by_role("button", name="Copy").first.click()
    tab.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    tab.keyboard.press("ControlOrMeta+v")
    assert tab.locator("textarea").input_value() == tab.locator(".code code").first.text_content()


def test_notebook_downloads_from_a_directory(site, tab):
    tab.goto((site / LESSON_PAGE).as_uri())
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download the notebook").first.click()
    assert download.value.suggested_filename == "03-least-squares.ipynb"
    assert (
        download.value.path().read_bytes()
        == (site / "notebooks/03-least-squares.ipynb").read_bytes()
    )


def test_next_and_previous_links_follow_the_lesson_order(site, tab):
    tab.goto((site / "lessons/08-how-sure-are-we.html").as_uri())
    tab.locator("[rel=next]").click()
    assert tab.locator("h1").inner_text() == "8b. Resampling"
    tab.locator("[rel=prev]").click()
    assert tab.url.endswith("08-how-sure-are-we.html")


def test_every_multiple_choice_prompt_of_the_lessons_takes_clicks(site):
    for lesson in LESSON_NAMES:
        expected_count = sum("- **A.**" in cell.source for cell in read_lesson(lesson).cells)
        html = (site / f"lessons/{lesson}.html").read_text("utf-8")
        assert html.count('data-correct="true"') == expected_count, lesson


def test_clicked_option_is_explained(site, tab):
    tab.goto((site / "lessons/05-r-squared.html").as_uri())
    tab.get_by_role("button", name="variation in critics").click()
    expect(tab.get_by_role("alert")).to_contain_text("Not quite. C names the wrong variable")
    tab.get_by_role("button", name="variation in audience").click()
    expect(tab.get_by_role("alert")).to_contain_text("Right.")


def test_search_leads_to_the_section_that_teaches_a_term(site, tab):
    tab.goto((site / "search.html").as_uri())
    tab.get_by_role("searchbox").fill("Leverage")
    tab.locator(".results a").first.click()
    assert tab.url.endswith("lessons/05-r-squared.html#one-point-can-do-a-lot")


@pytest.mark.parametrize(
    ("query", "expected_page"),
    [
        ("p value", "08"),
        ("t-test", "08-"),
        ("R^2", "05"),
        ("R²", "05"),
        ("r-squared", "05"),
        ("q-q plot", "06"),
        ("heteroscedasticity", "06"),
        ("bootstrapping", "08b"),
        ("extrapolate", "04"),
        ("What is a confounder?", "04"),
    ],
)
def test_search_finds_a_term_in_another_spelling(site, tab, query, expected_page):
    tab.goto((site / "search.html").as_uri())
    tab.get_by_role("searchbox").fill(query)
    first_url = tab.locator(".results a").first.get_attribute("href")
    assert first_url.startswith(f"lessons/{expected_page}")


def test_search_treats_the_query_as_text(site, tab):
    tab.goto((site / "search.html").as_uri())
    tab.get_by_role("searchbox").fill("<img src=x> (a[\\")
    expect(tab.get_by_role("status")).to_contain_text("Nothing found")


@pytest.fixture
def practice_skills(site, tab):
    """Open lesson 3's practice, whose first skill takes a number, and return its data."""
    tab.goto((site / PRACTICE_PAGE).as_uri())
    return json.loads(tab.locator("#practice-data").text_content())


def type_answer(tab, text):
    tab.get_by_label("Your answer").fill(text)
    tab.keyboard.press("Enter")
    return tab.locator("#feedback")


def test_each_lesson_ends_with_a_link_to_its_practice(site, tab):
    tab.goto((site / LESSON_PAGE).as_uri())
    tab.locator(".practice-link a").click()
    assert tab.url.endswith(PRACTICE_PAGE)
    skills = json.loads(tab.locator("#practice-data").text_content())
    assert min(len(skill["variants"]) for skill in skills) >= 25


@pytest.mark.parametrize("replacements", [{}, {".": ","}, {"-": " − "}])
def test_right_number_is_accepted_as_people_type_it(tab, practice_skills, replacements):
    text = f"{practice_skills[0]['variants'][0]['answer']['value']:.3f}"
    expect(type_answer(tab, text.translate(str.maketrans(replacements)))).to_have_text("Right.")


def test_named_mistake_is_explained_with_a_link_to_the_section(tab, practice_skills):
    mistake = practice_skills[0]["variants"][0]["mistakes"][0]
    feedback = type_answer(tab, str(mistake["value"]))
    expect(feedback).to_contain_text("predicted minus observed")
    feedback.get_by_role("link").click()
    assert tab.url.endswith(f"{LESSON_PAGE}#residuals")


@pytest.mark.parametrize("text", ["", "12 kg", "1,2,3"])
def test_text_that_is_no_number_is_not_counted_as_a_miss(tab, practice_skills, text):
    expect(type_answer(tab, text)).to_contain_text("Type one number")
    assert "missed" not in tab.locator("#skills").text_content()


def test_missed_skill_returns_after_two_others_and_after_a_reload(tab, practice_skills):
    type_answer(tab, "123456789")
    for expected_reason in ("", "", "You missed this kind before"):
        tab.get_by_role("button", name="Next question").click()
        expect(tab.locator("#reason")).to_have_text(expected_reason)
    tab.reload()
    expect(tab.locator("#reason")).to_have_text("You missed this kind before")


def test_skill_is_learned_by_keyboard_after_two_right_answers(tab, practice_skills):
    tab.locator("#skill").focus()
    for variant in practice_skills[0]["variants"][:2]:
        tab.keyboard.press("Tab")
        tab.keyboard.type(str(variant["answer"]["value"]))
        tab.keyboard.press("Enter")
        tab.keyboard.press("Shift+Tab")
        expect(tab.get_by_role("button", name="Fresh numbers")).to_be_focused()
        tab.keyboard.press("Enter")
    tab.reload()
    expect(tab.locator("#progress-text")).to_have_text(
        f"1 of {len(practice_skills)} skills learned"
    )


def test_worked_solution_counts_as_a_miss_and_hint_does_not(tab, practice_skills):
    tab.get_by_role("button", name="Hint").click()
    expect(tab.locator("#help")).to_contain_text("observed minus predicted")
    assert "missed" not in tab.locator("#skills").text_content()
    tab.get_by_role("button", name="Worked solution").click()
    expect(tab.locator("#help")).to_contain_text("The residual is")
    assert "missed" in tab.locator("#skills").text_content()


def test_mixed_review_shows_every_skill_without_widening_a_phone_page(site, tab):
    tab.set_viewport_size(PHONE)
    tab.goto((site / "practice/index.html").as_uri())
    shown = tab.evaluate("""() => [...document.querySelectorAll("#skills li")].map(() => {
      const prompt = document.getElementById("prompt");
      const state = { prompt: prompt.innerHTML, width: document.documentElement.scrollWidth };
      document.getElementById("next-question").click();
      return state;
    })""")
    assert len({state["prompt"] for state in shown}) == len(shown) >= 30
    assert {state["width"] for state in shown} == {PHONE["width"]}
