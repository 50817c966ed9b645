"""The class report."""

from copy import deepcopy
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from support.courses import (
    make_answer_cell,
    make_notebook,
    make_test_cell,
    make_written_cell,
    run_command,
)
from support.marking import fill_sheet, run_slr

from slrhelpers import load_penguins
from slrhelpers.checks.evaluator import NO_FORMULA, NO_SAMPLE_ID
from slrhelpers.reports.class_report import (
    compute_score_distribution,
    find_common_mistakes,
    summarize_question,
)

MODEL = '"body_mass_g ~ flipper_length_mm", "penguins"'
PREAMBLE = "from slrhelpers import check\n"


@pytest.fixture(scope="module")
def graded_course(make_course_fixture):
    penguins = load_penguins()
    mass, flipper = penguins["body_mass_g"], penguins["flipper_length_mm"]
    correct_slope = mass.cov(flipper) / flipper.var()
    swapped_slope = mass.cov(flipper) / mass.var()
    lab = make_notebook(
        "## The `slope`, where a < b & c (3 points)",
        make_answer_cell("slope_answer", f"slope = {correct_slope}"),
        make_test_cell("slope", f'{PREAMBLE}check.slope("slope", {MODEL})', 3),
        "## In words",
        make_written_cell("words", "It rises."),
        "## For no credit",
        make_test_cell("free", "assert True", 0),
    )
    course_fixture = make_course_fixture().write_source(lab)
    slopes = [correct_slope, mass.corr(flipper), swapped_slope, swapped_slope]
    for number, slope in enumerate(slopes):
        answers = {"slope_answer": f"slope = {slope}", "words": "Up." if number == 0 else ""}
        course_fixture.submit(f"simulated-{number}", course_fixture.make_submission(**answers))
    course_fixture.submit("simulated-broken", b"not a notebook")
    course_fixture.grade()
    return course_fixture


def list_scored_grades(course_fixture):
    return [grade for grade in course_fixture.load_grades().values() if grade.score is not None]


def parse_report(course_fixture):
    run_slr(course_fixture, "report", "sums")
    html = (course_fixture.root / "marking/sums-report.html").read_text("utf-8")
    return BeautifulSoup(html, "html.parser")


def test_mistakes_are_ranked_by_student_count(graded_course):
    grades = list_scored_grades(graded_course)
    first, second = find_common_mistakes(graded_course.lab.questions, grades)
    assert (first.label, len(first.students)) == ("swapped-axes", 2)
    assert (second.label, len(second.students)) == ("correlation", 1)
    assert first.lesson
    assert "looks like the correlation" in second.advice


def test_same_label_on_two_variables_is_counted_separately(course_fixture):
    cells = []
    for name in ("slope", "r_squared"):
        cells.append(make_answer_cell(f"{name}_answer", f"{name} = 1"))
        cells.append(make_test_cell(name, f'{PREAMBLE}check.{name}("{name}", {MODEL})'))
    course_fixture.write_source(make_notebook(*cells))
    for student, name in {"a": "slope", "b": "r_squared"}.items():
        answers = {f"{name}_answer": f"{name} = 0.8712"}
        course_fixture.submit(student, course_fixture.make_submission(**answers))
    course_fixture.grade()
    grades = list_scored_grades(course_fixture)
    mistakes = find_common_mistakes(course_fixture.lab.questions, grades)
    assert [(mistake.label, mistake.students) for mistake in mistakes] == [
        ("correlation", {"a"}),
        ("correlation", {"b"}),
    ]


@pytest.mark.parametrize("blocking_mistake", [NO_SAMPLE_ID, NO_FORMULA])
def test_check_blocked_by_earlier_answer_is_not_common_mistake(graded_course, blocking_mistake):
    grades = deepcopy(list_scored_grades(graded_course))
    findings = grades[1].result.answers["slope"].findings
    findings[0] = replace(findings[0], mistake=blocking_mistake.label)
    mistakes = find_common_mistakes(graded_course.lab.questions, grades)
    assert [mistake.label for mistake in mistakes] == ["swapped-axes"]


def test_question_summary_separates_unmarked_from_zero(graded_course):
    grades = list_scored_grades(graded_course)
    slope, words, _ = (summarize_question(q, grades) for q in graded_course.lab.questions)
    assert (slope.full_count, slope.zero_count) == (1, 3)
    assert (words.zero_count, words.unmarked_count) == (3, 1)


def test_distribution_omits_written_questions_until_all_are_marked(graded_course):
    grades = list_scored_grades(graded_course)
    distribution = compute_score_distribution(graded_course.lab.questions, grades)
    assert distribution.is_autograded_only
    assert (distribution.max_score, distribution.mean) == (3, 0.75)
    assert distribution.bins == [("0", 3), ("1", 0), ("2", 0), ("3", 1)]


def test_mistake_is_headed_by_its_question(graded_course):
    heading = parse_report(graded_course).select_one(".mistakes td b")
    assert heading.decode_contents() == "The <code>slope</code>, where a &lt; b &amp; c"


def test_question_worth_no_points_has_no_success_rate(graded_course):
    assert "For no credit" not in parse_report(graded_course).get_text()


def test_report_does_not_write_gradebook_or_need_lock(graded_course, tmp_path):
    database_path = graded_course.root / "gradebook.db"
    original_content = database_path.read_bytes()
    with graded_course.course.lock():  # The command's own process cannot take it.
        run_command("slr", "report", "sums", "-o", tmp_path / "r.html", cwd=graded_course.root)
    assert "how the class did" in (tmp_path / "r.html").read_text("utf-8")
    assert database_path.read_bytes() == original_content


def test_report_gives_share_that_missed_each_rubric_line(course_fixture):
    rubric = "**Rubric.**\n\n- Has units.\n- Says on average."
    course_fixture.write_source(make_notebook(make_written_cell("words", rubric)))
    for name in "ABC":
        course_fixture.submit(name, course_fixture.make_submission(words=name))
    course_fixture.grade()
    run_slr(course_fixture, "mark", "sums")
    marks = {"A": (None, None, "1 2"), "B": (None, None, 2), "C": 1}
    path = fill_sheet(course_fixture.root / "marking/sums.xlsx", marks)
    run_slr(course_fixture, "mark", "sums", path)
    rows = parse_report(course_fixture).select(".rubric tr")
    assert [list(row.stripped_strings) for row in rows] == [
        ["Has units.", "50%"],
        ["Says on average.", "100%"],
    ]


def test_report_has_no_names_and_makes_no_requests(graded_course, browser):
    run_slr(graded_course, "report", "sums")
    url = (graded_course.root / "marking/sums-report.html").as_uri()
    requested_urls = []
    with browser.new_page() as page:
        page.on("request", lambda request: requested_urls.append(request.url))
        page.goto(url)
        text, html = page.inner_text("body"), page.content()
    assert requested_urls == [url]
    assert "simulated" not in html
    assert "4 students. 1 more could not be counted yet." in text
    assert "The slope, where a < b & c" in text
    assert "50%\n2 of 4" in text
