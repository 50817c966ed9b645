import json
import zipfile
from datetime import datetime

import nbformat
import pytest
from bs4 import BeautifulSoup
from support.courses import REPOSITORY, get_cell, make_plain_lab, run_command
from support.publishing import (
    STAFF_ONLY_STRINGS,
    add_lesson,
    find_dead_links,
    find_links,
    release_without_validation,
)
from typer.testing import CliRunner

from slrhelpers.authoring.site.output_directory import replace_site
from slrhelpers.cli import app
from slrhelpers.course.files import list_files, write_atomically
from slrhelpers.errors import UserError
from slrhelpers.gradebook.database import open_gradebook


def run_site(*arguments):
    return CliRunner().invoke(app, ["site", *arguments], catch_exceptions=False).output


def read_html(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def read_all_text(site):
    with zipfile.ZipFile(site / "handout.zip") as handout:
        zipped = [handout.read(name) for name in handout.namelist()]
    files = [path.read_bytes() for path in list_files(site, ["*.zip"]).values()]
    return b"".join([*zipped, *files]).decode()


def read_plan_headings(site):
    run_site()
    return [tag.get_text() for tag in read_html(site / "index.html").select("main > h3, h4")]


@pytest.fixture
def site(course_fixture, monkeypatch):
    """The site directory, not yet written, of a course with two lessons and two labs."""
    add_lesson(
        course_fixture, "01 a&b", "# One <b>\n\nSee [two](02.ipynb#The-end), [data](my%20data.csv)."
    )
    add_lesson(course_fixture, "02", "# Two", "## The end\n\n[Sums](../release/sums/sums.ipynb)")
    (course_fixture.root / "notebooks/my data.csv").write_text("x\n1\n")
    source = make_plain_lab()
    get_cell(source, "total_answer").source = "total = sum(numbers)\nprint(f'Got {total}')"
    release_without_validation(course_fixture.write_source(source))
    course_fixture.lab_name = "later"
    release_without_validation(course_fixture.write_source(make_plain_lab(), "part one"))
    monkeypatch.chdir(course_fixture.root)
    return course_fixture.root / "site"


def test_links_lead_to_published_pages_and_files(site):
    run_site()
    assert (site / "notebooks/later-part one.ipynb").exists()
    assert "../labs/sums.html" in find_links(site / "lessons/02.html")
    assert "../files/01 a&b/my data.csv" in find_links(site / "lessons/01 a&b.html")
    assert find_dead_links(site) == []


def test_held_back_lab_leaves_no_file_and_reads_not_yet_available(site, course_fixture):
    (course_fixture.root / "notebooks/plan.toml").write_text('Week = ["02", "sums"]')
    run_site()
    assert "Held back, or not released: sums." in run_site("source/later/")
    assert not list(site.rglob("sums*"))
    assert find_dead_links(site) == []
    assert "Sums (not yet available)" in read_html(site / "lessons/02.html").get_text()
    assert (
        read_html(site / "index.html").select_one(".held-back").get_text()
        == "sums not yet available"
    )


def test_no_labs_publishes_no_lab_text(site):
    run_site("--no-labs")
    assert "four numbers" not in read_all_text(site)


def test_solutions_page_has_answers_and_no_staff_text(site):
    run_site("--solutions", "sums")
    page_text = read_html(site / "solutions/sums.html").main.get_text()
    for expected in ("Got 20", "return x**0.5", "MODEL PROSE"):
        assert expected in page_text
    site_text = read_all_text(site)
    for staff_text in ("Says centre", "SECRET", "root(49)", "SOLUTION"):
        assert staff_text not in site_text
    assert find_dead_links(site) == []

    run_site()
    assert not (site / "solutions").exists()
    site_text = read_all_text(site)
    assert [text for text in (*STAFF_ONLY_STRINGS, "MODEL PROSE") if text in site_text] == []


@pytest.mark.parametrize(
    ("first_arguments", "expected_pages"),
    [(["--no-labs"], {"sums.html"}), (["later"], {"sums.html", "later-part one.html"})],
)
def test_solutions_option_keeps_previous_selection_of_labs(site, first_arguments, expected_pages):
    run_site(*first_arguments)
    run_site("--solutions", "sums")
    assert list_files(site / "labs").keys() == expected_pages


def test_solutions_are_refused_before_the_due_date(site, course_fixture):
    with open_gradebook(course_fixture.course) as gradebook:
        gradebook.update_or_create_assignment("sums", duedate=datetime(2999, 1, 2))
    with pytest.raises(UserError, match="sums is open until 2999-01-02"):
        run_site("--solutions", "source/sums/")
    assert not site.exists()


@pytest.mark.parametrize(
    ("option", "expected_prefix"),
    [
        ("me/stats.site", "me/stats.site/blob/main"),
        ("https://github.com/me/x.git@gh-pages", "me/x/blob/gh-pages"),
    ],
)
def test_github_option_adds_a_colab_link_for_each_notebook(site, option, expected_prefix):
    run_site("--github", option)
    urls = [
        link["href"]
        for link in read_html(site / "index.html").find_all("a", string="Open in Colab")
    ]
    expected_names = ["01%20a%26b", "02", "later-part%20one", "sums"]
    assert urls == [
        f"https://colab.research.google.com/github/{expected_prefix}/notebooks/{name}.ipynb"
        for name in expected_names
    ]


def test_invalid_github_repository_is_refused(site):
    with pytest.raises(UserError, match="OWNER/REPO"):
        run_site("--github", 'me"><script>')


def test_page_replaces_what_only_a_notebook_can_do(site, course_fixture):
    instruction = nbformat.v4.new_markdown_cell(
        "Press Shift+Enter.", metadata={"tags": ["notebook-only"]}
    )
    add_lesson(
        course_fixture, "03", "# Three", instruction, nbformat.v4.new_code_cell("# Try it here.")
    )
    run_site("--no-labs")
    page_text = read_html(site / "lessons/03.html").main.get_text()
    assert "To try it, you need the notebook" in page_text
    for notebook_text in ("Press Shift+Enter.", "# Try it here."):
        assert notebook_text not in page_text
        assert notebook_text in (site / "notebooks/03.ipynb").read_text()


def test_glossary_links_each_term_to_the_section_that_teaches_it(site, course_fixture):
    glossary = (
        "## Glossary\n\n- **Outlier**: a far point.\n- **Influential point**: one that pulls."
    )
    add_lesson(
        course_fixture,
        "03",
        "# Three",
        "## A\n\nAn outlier.",
        "## B\n\n**Outliers** can be **influential**.",
        glossary,
    )
    run_site("--no-labs")
    entries = read_html(site / "glossary.html").select(".glossary li")
    assert [(entry.strong.string, entry.a["href"]) for entry in entries] == [
        ("Influential point", "lessons/03.html#b"),
        ("Outlier", "lessons/03.html#b"),
    ]


def test_search_index_has_published_sections_only(site):
    run_site("later")
    entries = json.loads(read_html(site / "search.html").select_one("#search-index").string)
    urls = {entry["url"] for entry in entries}
    assert {"lessons/02.html#the-end", "labs/later-part%20one.html"} <= urls
    assert "labs/sums.html" not in urls


def test_home_lists_lessons_then_labs_without_a_plan(site):
    assert read_plan_headings(site) == ["Lessons", "One", "Two", "Labs", "Sums", "Sums"]


def test_home_follows_the_plan_file(site, course_fixture):
    plan = '"<Día> 1" = ["02", "sums", "gone"]\r\nEmpty = ["gone"]'
    (course_fixture.root / "notebooks/plan.toml").write_text(plan, "utf-8-sig")
    assert read_plan_headings(site) == [
        "<Día> 1",
        "Two",
        "Sums",
        "More lessons",
        "One",
        "More labs",
        "Sums",
    ]


@pytest.mark.parametrize("plan", ["Week 1 = []", 'Week = "02"'])
def test_invalid_plan_file_is_refused(site, course_fixture, plan):
    (course_fixture.root / "notebooks/plan.toml").write_text(plan)
    with pytest.raises(UserError, match=r"plan\.toml"):
        run_site()


@pytest.mark.parametrize("output", [".", "notebooks/site", "source", "gradebook.db"])
def test_course_files_are_never_overwritten(site, course_fixture, output):
    expected_files = list_files(course_fixture.root, [".grading.lock"])
    with pytest.raises(UserError, match="--output"):
        run_site("-o", output)
    assert list_files(course_fixture.root, [".grading.lock"]) == expected_files


@pytest.fixture
def edited_site(tmp_path):
    """A site to which its owner has added files, and whose manifest names a path outside it."""
    directory = tmp_path / "site"
    write_atomically(directory / ".git/HEAD", "mine")
    replace_site(directory, {"old/a.html": b"", "shared/b.html": b""})
    for name in ("CNAME", "shared/mine.pdf", "../outside"):
        write_atomically(directory / name, "mine")
    with (directory / "written-by-slr.txt").open("a") as manifest:
        manifest.write("../outside\n")
    return directory


def test_rebuild_deletes_only_what_it_wrote(edited_site, tmp_path):
    replace_site(edited_site, {"new.html": b""})
    expected_names = {".git/HEAD", "CNAME", "shared/mine.pdf", "new.html", "written-by-slr.txt"}
    assert list_files(edited_site).keys() == expected_names
    assert not (edited_site / "old").exists()
    assert (tmp_path / "outside").exists()


def test_rebuild_refuses_to_overwrite_a_foreign_file(edited_site):
    with pytest.raises(UserError, match="holds CNAME"):
        replace_site(edited_site, {"CNAME": b""})


def test_partial_file_of_an_interrupted_build_is_not_foreign(tmp_path):
    (tmp_path / ".written-by-slr.txt.partial").touch()
    replace_site(tmp_path, {"index.html": b""})
    assert list_files(tmp_path).keys() == {"index.html", "written-by-slr.txt"}


@pytest.mark.parametrize("arguments", [["lint"], ["fmt", "--check"]])
def test_site_scripts_pass_deno(arguments, monkeypatch):
    monkeypatch.setenv("DENO_NO_UPDATE_CHECK", "1")
    config_path = REPOSITORY / "slrhelpers/interactive/browser/deno.json"
    scripts = (REPOSITORY / "slrhelpers/authoring/site/assets").glob("*.js")
    run_command("deno", *arguments, "--config", config_path, *scripts, cwd=REPOSITORY)
