import re
import shutil
import subprocess
import sys
import tomllib

import nbformat
import pytest
from support.courses import (
    REPOSITORY,
    get_cell,
    get_solution_answers,
    make_answer_cell,
    make_notebook,
    make_plain_lab,
)
from support.publishing import (
    STAFF_ONLY_STRINGS,
    add_lesson,
    find_dead_links,
    find_links,
    load_repository_publication,
    release_without_validation,
)

from slrhelpers.authoring.handout import write_handout
from slrhelpers.authoring.publication import load_publication
from slrhelpers.course.files import list_files, write_atomically
from slrhelpers.course.resources import STUDENT_MODULES
from slrhelpers.errors import UserError

LAB = "lab-03-diagnostics"


def extract_handout(publication, directory):
    write_handout(publication, directory / "handout.zip")
    shutil.unpack_archive(directory / "handout.zip", directory)
    return directory / "regression"


def read_dependencies(handout_directory):
    project = tomllib.loads((handout_directory / "package/pyproject.toml").read_text("utf-8"))[
        "project"
    ]
    return {re.split("[<>=]", requirement)[0] for requirement in project["dependencies"]}


@pytest.fixture(scope="module")
def handout_directory(tmp_path_factory):
    return extract_handout(load_repository_publication(LAB), tmp_path_factory.mktemp("handout"))


def test_handout_has_no_model_answer_or_key(handout_directory):
    text = "".join(p.read_text("utf-8") for p in handout_directory.rglob("*") if p.is_file())
    assert [staff_text for staff_text in STAFF_ONLY_STRINGS if staff_text in text] == []


def test_held_back_labs_leave_no_dead_link(handout_directory):
    assert [path.name for path in handout_directory.glob("release/*")] == [LAB]
    assert find_dead_links(handout_directory) == []
    lesson = handout_directory / "notebooks/06-checking-assumptions.ipynb"
    assert f"../release/{LAB}/{LAB}.ipynb" in find_links(lesson)
    assert {"docs/students.md", "docs/helpers.md"} <= {*find_links(handout_directory / "README.md")}


def test_handout_package_is_the_student_modules_and_their_libraries(handout_directory):
    libraries = "ipython jupyterlab matplotlib numpy pandas scipy seaborn statsmodels"
    assert read_dependencies(handout_directory) == {*libraries.split()}
    assert {path.name for path in handout_directory.glob("package/slrhelpers/*")} == {
        *STUDENT_MODULES
    }
    tools = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["tool"]
    (contract,) = (c for c in tools["importlinter"]["contracts"] if "students' side" in c["name"])
    expected_modules = {f"slrhelpers.{name.removesuffix('.py')}" for name in STUDENT_MODULES}
    assert expected_modules == {*contract["source_modules"], "slrhelpers.__init__"}


def test_stale_release_is_refused(course_fixture):
    source = make_plain_lab()
    release_without_validation(course_fixture.write_source(source))
    assert (
        extract_handout(load_publication(course_fixture.course, ["sums"]), course_fixture.root)
        / "release/sums/sums.ipynb"
    ).exists()
    source.cells[0].source += " More."
    with pytest.raises(UserError, match="Run `slr release sums`"):
        load_publication(course_fixture.write_source(source).course, ["sums"])


@pytest.mark.parametrize(
    ("name", "content", "expected_message"),
    [
        ("b.ipynb", "### BEGIN SOLUTION", "has a solution"),
        (
            "b.ipynb",
            nbformat.writes(make_notebook(make_answer_cell("a", "total = 20"))),
            "has a solution",
        ),
        ("notes.md", "**Rubric.** One point.", "rubric"),
        ("b.ipynb", "<html>", "not a notebook"),
        ("b.ipynb", "{}", "damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_file_beside_the_lessons_is_named(course_fixture, name, content, expected_message):
    add_lesson(course_fixture, "a", "# A\n\nRead `marks.csv`.")
    write_atomically(course_fixture.root / "notebooks/marks.csv", "mark\n1\n")
    write_atomically(course_fixture.root / "notebooks" / name, content)
    with pytest.raises(UserError, match=f"{name} .*{expected_message}"):
        load_publication(course_fixture.course, [])


def test_only_files_that_a_lesson_names_are_published(course_fixture):
    named = ["marks.csv", "pictures/a.png", "tools.py", "é 1.png"]
    unnamed = ["backup.zip", "hw answers.ipynb", "pictures/key.png", "section 2.csv"]
    add_lesson(
        course_fixture, "a", "# A\n\n`marks.csv`, pictures/, `import tools`, ![](%C3%A9%201.png)"
    )
    for name in [*named, *unnamed]:
        write_atomically(
            course_fixture.root / "notebooks" / name, nbformat.writes(make_notebook("Words."))
        )
    publication = load_publication(course_fixture.course, [])
    published_files = list_files(extract_handout(publication, course_fixture.root) / "notebooks")
    assert [*published_files] == ["a.ipynb", *named]
    assert [*publication.lessons[0].files] == named  # which its one-file notebook carries
    assert publication.omitted_files == [f"notebooks/{name}" for name in unnamed]


@pytest.mark.slow
def test_readme_commands_give_a_jupyter_that_runs_a_lab(tmp_path, monkeypatch):
    publication = load_repository_publication(LAB)
    handout_directory = extract_handout(publication, tmp_path)
    setup_commands, launch_command = re.findall(
        r"```\n(.*?)```", (handout_directory / "README.md").read_text(), re.DOTALL
    )
    assert setup_commands + launch_command in (handout_directory / "docs/students.md").read_text(
        "utf-8"
    )
    path = handout_directory / f"release/{LAB}/{LAB}.ipynb"
    notebook = nbformat.read(path, 4)
    for name, text in get_solution_answers(publication.labs[0]).items():
        get_cell(notebook, name).source = text
    notebook.cells.append(
        nbformat.v4.new_code_cell("import slrhelpers; print(slrhelpers.__file__)")
    )
    nbformat.write(notebook, path)
    monkeypatch.setenv("PIP_COMPILE", "false")
    script = f"""
        {setup_commands.replace("python3", sys.executable)}
        {launch_command.strip()} --version
        .venv/bin/jupyter execute --inplace {path}
    """
    subprocess.run(["sh", "-ec", script], cwd=handout_directory, check=True)
    notebook = nbformat.read(path, 4)
    assert '"output_type": "error"' not in path.read_text("utf-8")
    assert "correct" in get_cell(notebook, "summary").outputs[0].text
    assert notebook.cells[-1].outputs[0].text.startswith(str(handout_directory / ".venv"))
    assert not list(handout_directory.glob(".venv/**/nbgrader*"))
