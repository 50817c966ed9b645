"""`slr quiz`, and the files that it writes."""

import base64
import re
import subprocess
import xml.etree.ElementTree as ET
import zipfile
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

from slrhelpers.cli import app
from slrhelpers.errors import UserError
from slrhelpers.quizzes.bank import TEMPLATES
from slrhelpers.quizzes.directory import load_quiz
from slrhelpers.quizzes.own_data import make_own_context
from slrhelpers.quizzes.quiz import generate_pool
from slrhelpers.quizzes.selection import list_templates, select_templates
from slrhelpers.quizzes.settings import QuizSettings
from slrhelpers.quizzes.variants import generate_practice_variants

EDITED_SETTINGS = """
title = "A <b> & c/d"
seed = 7
minutes = 10
versions = 2
questions = ["slope-from-summary", "interpret-slope", "slope-from-plot", "slope-from-summary"]
"""


def run_quiz(*arguments):
    return CliRunner().invoke(app, ["quiz", *map(str, arguments)], catch_exceptions=False).output


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.is_file()}


def read_html(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


@pytest.fixture
def directory(course_fixture, monkeypatch):
    monkeypatch.chdir(course_fixture.root)
    return course_fixture.root / "quizzes" / "q1"


@pytest.fixture
def edited_quiz(directory):
    directory.mkdir(parents=True)
    (directory / "quiz.toml").write_text(EDITED_SETTINGS)
    return load_quiz(directory, {}, None)


def test_default_quiz_has_a_page_for_each_version_and_a_key(directory):
    run_quiz("q1", "--lessons", "3-5", "--minutes", 20, "--versions", 3)
    expected_names = {"quiz.toml", "key.html", "version-A.html", "version-B.html", "version-C.html"}
    assert read_files(directory).keys() == expected_names
    quiz = load_quiz(directory, {}, None)
    assert {pool[0].template.lesson_number for pool in quiz.pools} == {"3", "4", "5"}
    assert 19 <= quiz.estimated_minutes <= 20


def test_same_command_writes_identical_files(directory):
    arguments = ["q1", "--lessons", "3,4", "--format", "canvas"]
    run_quiz(*arguments)
    first_files = read_files(directory)
    run_quiz(*arguments)
    assert read_files(directory) == first_files


def test_other_options_do_not_change_an_existing_quiz(directory):
    run_quiz("q1", "--lessons", "3")
    first_files = read_files(directory)
    with pytest.raises(UserError, match="q1 exists with lessons = '3'; got '4'"):
        run_quiz("q1", "--lessons", "4")
    assert read_files(directory) == first_files


def test_edit_rewrites_every_earlier_format_and_removes_spare_versions(directory, edited_quiz):
    run_quiz("q1")
    run_quiz("q1", "--format", "moodle")
    first_files = read_files(directory)
    (directory / "quiz.toml").write_text(EDITED_SETTINGS.replace("versions = 2", "versions = 1"))
    run_quiz("q1")
    files = read_files(directory)
    assert first_files.keys() - files.keys() == {"version-B.html"}
    assert files["moodle.xml"] != first_files["moodle.xml"]


def test_each_replaced_key_is_kept(directory, edited_quiz):
    keys = []
    for seed in (7, 7, 8, 9):
        (directory / "quiz.toml").write_text(EDITED_SETTINGS.replace("seed = 7", f"seed = {seed}"))
        output = run_quiz("q1")
        keys.append((directory / "key.html").read_bytes())
    assert read_files(directory / "earlier-keys") == {"key-1.html": keys[0], "key-2.html": keys[2]}
    assert "key-2.html" in output


def test_git_ignores_quizzes_in_a_course_whose_gitignore_does_not(directory, course_fixture):
    subprocess.run(["git", "init", "-q"], check=True)
    run_quiz("q1", "--lessons", "1")
    status = subprocess.check_output(["git", "status", "--porcelain", "-uall"], text=True)
    assert "quizzes" not in status


def test_version_page_has_no_answer_and_key_has_each(directory, edited_quiz):
    run_quiz("q1")
    page_text = read_html(directory / "version-B.html").get_text()
    key_text = read_html(directory / "key.html").select(".key")[1].get_text()
    question = edited_quiz.versions["B"][0].question
    assert "A <b> & c/d" in page_text
    for secret in (question.solution, question.mistakes[0].feedback):
        assert secret in key_text
        assert secret not in page_text


def test_repeated_template_gets_other_numbers(edited_quiz):
    fingerprints = [variant.question.fingerprint for pool in edited_quiz.pools for variant in pool]
    assert len(set(fingerprints)) == len(fingerprints)


@pytest.mark.parametrize(
    "name", ["what-a-baseline-changes", "parts-of-a-model", "residual-or-error"]
)
def test_largest_pool_shares_one_context_and_no_practice_variant(name):
    """These templates have the fewest distinct prompts."""
    template = TEMPLATES[name]
    published = {variant.question.fingerprint for variant in generate_practice_variants(template)}
    for seed in range(1, 6):
        pool = generate_pool(template, QuizSettings("", seed, 20, 26, [name]), None)
        assert len({variant.sample.context.name for variant in pool}) == 1
        assert not published & {variant.question.fingerprint for variant in pool}


@pytest.mark.parametrize("seed", range(20))
def test_selection_fills_the_time_and_a_third_needs_reasoning(seed):
    minutes = 10 + 2 * seed
    selected = select_templates(list_templates("2-6"), minutes, seed, lambda template: True)
    assert minutes - 1 <= sum(template.minutes for template in selected) <= minutes
    assert sum(template.needs_reasoning for template in selected) >= len(selected) // 3


def test_moodle_xml_has_a_category_for_each_question(directory, edited_quiz):
    run_quiz("q1", "--format", "moodle")
    root = ET.parse(directory / "moodle.xml").getroot()
    expected_types = [
        "category",
        "numerical",
        "numerical",
        "category",
        "multichoice",
        "multichoice",
    ]
    assert [question.get("type") for question in root][:6] == expected_types
    assert root[0].findtext("category/text") == "$course$/top/A <b> & c//d/01 slope-from-summary"


def test_moodle_xml_has_mistakes_as_answers_worth_nothing(directory, edited_quiz):
    run_quiz("q1", "--format", "moodle")
    answers = ET.parse(directory / "moodle.xml").getroot()[1].findall("answer")
    question = edited_quiz.pools[0][0].question
    expected_values = [question.answer.value, *(mistake.value for mistake in question.mistakes)]
    assert [float(answer.findtext("text")) for answer in answers] == pytest.approx(expected_values)
    assert [answer.get("fraction") for answer in answers] == [
        "100",
        *["0"] * len(question.mistakes),
    ]
    assert "looks like the correlation" in "".join(
        answer.findtext("feedback/text") for answer in answers
    )


def test_moodle_xml_embeds_each_plot(directory, edited_quiz):
    run_quiz("q1", "--format", "moodle")
    text = ET.parse(directory / "moodle.xml").getroot().find(".//file/..")
    assert f'src="@@PLUGINFILE@@/{text.find("file").get("name")}"' in text.findtext("text")
    assert base64.b64decode(text.findtext("file")).startswith(b"\x89PNG")


@pytest.fixture
def canvas_zip(directory, edited_quiz):
    run_quiz("q1", "--format", "canvas")
    with zipfile.ZipFile(directory / "canvas.zip") as archive:
        yield archive


def read_assessment(canvas_zip):
    manifest = ET.fromstring(canvas_zip.read("imsmanifest.xml"))
    return ET.fromstring(canvas_zip.read(manifest.find(".//{*}file").get("href")))


def test_canvas_groups_each_pick_one_variant(canvas_zip):
    groups = read_assessment(canvas_zip).findall(".//{*}section/{*}section")
    assert [len(group.findall("{*}item")) for group in groups] == [2, 2, 2, 2]
    assert {group.findtext(".//{*}selection_number") for group in groups} == {"1"}


def test_canvas_numerical_item_has_only_the_correct_range(canvas_zip, edited_quiz):
    """Canvas would import a mistake's range as a second correct answer."""
    item = read_assessment(canvas_zip).find(".//{*}item")
    question = edited_quiz.pools[0][0].question
    (low,), (high,) = (
        [float(end.text) for end in item.findall(f".//{{*}}{tag}")] for tag in ("vargte", "varlte")
    )
    assert low < round(question.answer.value, 4) < high
    assert not any(low <= round(mistake.value, 4) <= high for mistake in question.mistakes)
    feedback = item.findtext("{*}itemfeedback[@ident='general_incorrect_fb']//{*}mattext")
    assert "looks like the correlation" in feedback


def test_canvas_choice_item_scores_the_correct_option(canvas_zip, edited_quiz):
    item = read_assessment(canvas_zip).findall(".//{*}item")[2]
    correct_id = item.findtext(".//{*}setvar/..//{*}varequal")
    (expected,) = (
        option.text for option in edited_quiz.pools[1][0].question.options if option.is_correct
    )
    assert item.findtext(f".//{{*}}response_label[@ident='{correct_id}']//{{*}}mattext") == expected


def test_canvas_hides_results_from_students_who_finish_early(canvas_zip):
    manifest = ET.fromstring(canvas_zip.read("imsmanifest.xml"))
    quiz_id = read_assessment(canvas_zip).find("{*}assessment").get("ident")
    resource = manifest.find(f".//{{*}}resource[@href='{quiz_id}/assessment_meta.xml']")
    assert resource.get("type").endswith("learning-application-resource")
    settings = ET.fromstring(canvas_zip.read(resource.find("{*}file").get("href")))
    names = ["hide_results", "time_limit", "allowed_attempts", "points_possible"]
    assert [settings.findtext(f"{{*}}{name}") for name in names] == ["always", "10", "1", "4"]


def test_canvas_zip_has_each_linked_image(canvas_zip):
    html = "".join(text.text for text in read_assessment(canvas_zip).iterfind(".//{*}mattext"))
    paths = [
        unquote(url).removeprefix("$IMS-CC-FILEBASE$/")
        for url in re.findall(r'src="([^"]+)"', html)
    ]
    assert len(paths) == 2
    assert set(paths) < set(canvas_zip.namelist())


@pytest.fixture
def data_path(tmp_path):
    rng = np.random.default_rng(3)
    speed = rng.integers(20, 90, 60)
    table = pd.DataFrame(
        {
            "Speed <i>*a*</i> (km/h)": speed,
            "distance": (2 + 0.6 * speed * np.exp(rng.normal(0, 0.2, 60))).round(1),
            "road": rng.choice(["dry", "wet"], 60),
            "driver": [f"private-{index}" for index in range(60)],
        }
    )
    table.to_csv(tmp_path / "cars.csv", index=False, sep=";", decimal=",")
    return tmp_path / "cars.csv"


LINE_FORMULA = "distance ~ Q('Speed <i>*a*</i> (km/h)')"


@pytest.mark.parametrize(
    ("formula", "expected_lessons"),
    [
        (LINE_FORMULA, {"3", "4"}),
        ("distance ~ road", {"7"}),
        ("log(distance) ~ log(Q('Speed <i>*a*</i> (km/h)'))", {"9"}),
    ],
)
def test_own_data_sets_every_question(directory, data_path, formula, expected_lessons):
    run_quiz("q1", "--data", data_path, "--formula", formula, "--lessons", "3,4,7,9")
    variants = [variant for pool in load_quiz(directory, {}, None).pools for variant in pool]
    assert {variant.template.lesson_number for variant in variants} == expected_lessons
    distances = set(pd.read_csv(data_path, sep=";", decimal=",")["distance"])
    for variant in variants:
        assert set(variant.sample.y) <= distances
        assert len(variant.sample.y) < 60


def test_own_data_is_kept_without_its_other_columns(directory, data_path):
    run_quiz("q1", "--data", data_path, "--formula", LINE_FORMULA, "--lessons", "3")
    first_files = read_files(directory)
    data_path.unlink()
    run_quiz("q1")
    assert read_files(directory) == first_files
    assert b"private" not in first_files["data.csv"]


def test_column_name_stays_text(directory, data_path):
    run_quiz(
        "q1", "--data", data_path, "--formula", LINE_FORMULA, "--lessons", "1-3", "--minutes", 60
    )
    page = read_html(directory / "version-A.html")
    assert "Speed <i>*a*</i> (km/h)" in page.get_text()
    assert page.select("i, em") == []


def test_numeric_groups_are_named_and_sorted_as_numbers(directory, data_path):
    table = pd.read_csv(data_path, sep=";", decimal=",")
    table.assign(gears=table["road"].map({"dry": 10, "wet": 8})).to_csv(data_path, index=False)
    output = run_quiz("q1", "--data", data_path, "--formula", "distance ~ C(gears)")
    page_text = read_html(directory / "version-A.html").get_text()
    assert "The levels of gears are group 8 and group 10." in page_text
    assert "group 10 = 1" in page_text or "group 10 = 0" in page_text
    assert "Students are told that they have 20 minutes." in output


def generate_own_pool(name, x, y):
    settings = QuizSettings("", 1, 20, 26, [name])
    context = make_own_context(pd.DataFrame({"x": x, "y": y}), settings)
    return generate_pool(TEMPLATES[name], settings, context)


def test_prediction_from_a_curved_plot_is_the_option_nearest_the_points():
    x = np.linspace(0, 6, 200)
    for variant in generate_own_pool("predict-from-scatter-plot", x, np.exp(x)):
        question = variant.question
        expected = np.exp(float(re.search(r"x is ([\d.]+)\.", question.prompt)[1]))
        nearest = min(
            question.options,
            key=lambda option: abs(float(option.text[6:].replace("−", "-")) - expected),
        )
        assert nearest.is_correct, question.prompt


@pytest.mark.parametrize("name", ["match-correlation", "describe-scatter-plot"])
def test_plot_question_does_not_depend_on_a_high_leverage_point(name):
    x = np.append(np.linspace(0, 10, 149), 500)
    for variant in generate_own_pool(name, x, x + np.sin(np.arange(150))):
        assert variant.question.plot.x.max() <= 10


def test_formula_that_suits_no_lesson_is_refused(directory, data_path):
    with pytest.raises(UserError, match="Groups need lesson 7"):
        run_quiz("q1", "--data", data_path, "--formula", "distance ~ road", "--lessons", "3")
    assert not directory.exists()


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["q1", "--lessons", "5-3"], "got '5-3'"),
        (["q1", "--lessons", "0"], "The lessons with questions are 1, 2"),
        (["q1", "--minutes", "1"], "--minutes"),
        (["q1", "--versions", "27"], "from 1 to 26; got 27"),
        (["q1", "--format", "moodel"], "Did you mean 'moodle'"),
        (["q1", "--formula", "y ~ x"], "go together"),
        (["../q1"], "directory name"),
        ([], "Name the quiz"),
    ],
)
def test_invalid_options_are_refused(directory, arguments, expected_message):
    with pytest.raises(UserError, match=expected_message):
        run_quiz(*arguments)
    assert not directory.exists()


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ("seed = 7", "", "`seed` must be a whole number"),
        ("seed = 7", "seed = 0", "from 1 to"),
        ("minutes", "minuts", "`minutes` must be"),
        ("interpret-slope", "interpret slope", "Did you mean 'interpret-slope'"),
        ("versions = 2", "versions = ", "Fix .*quiz.toml"),
    ],
)
def test_invalid_settings_file_names_the_cause(directory, edited_quiz, old, new, expected_message):
    (directory / "quiz.toml").write_text(EDITED_SETTINGS.replace(old, new))
    with pytest.raises(UserError, match=expected_message):
        run_quiz("q1")


def test_list_shows_the_templates_of_the_lessons():
    output = (
        CliRunner()
        .invoke(app, ["quiz", "--list", "--lessons", "8b"], env={"COLUMNS": "200"})
        .output
    )
    assert "more-resamples" in output
    assert "t-statistic" not in output
