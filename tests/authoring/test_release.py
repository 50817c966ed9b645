"""`slr release`: what it writes, what it refuses, and what it reports."""

import errno
import re
import shutil
from pathlib import Path

import pytest
from nbformat import from_dict
from nbformat.v4 import new_code_cell
from support.courses import (
    REPOSITORY,
    get_cell,
    make_answer_cell,
    make_locked_cell,
    make_notebook,
    make_plain_lab,
    make_test_cell,
)
from support.marking import make_zip, to_bytes

from slrhelpers.authoring.release import is_release_current, release_lab
from slrhelpers.authoring.stated_points import find_misstated_points
from slrhelpers.authoring.validation import validate_source
from slrhelpers.course.course import Course
from slrhelpers.course.lab import load_lab
from slrhelpers.errors import UserError

REPOSITORY_COURSE = Course.open(REPOSITORY)
INTERCEPT_CHECK = 'check.intercept("b", "audience ~ critics", "movie_scores", points={})'


def release(course_fixture):
    """Release the fixture's lab, and return the summary."""
    return release_lab(course_fixture.course, course_fixture.lab, course_fixture.execution_config)


def read_released_file(course_fixture, filename="sums.ipynb"):
    return (course_fixture.course.get_release_directory("sums") / filename).read_text("utf-8")


def make_reworded_lab(added_text):
    source = make_plain_lab()
    source.cells[0].source += f"\n\n{added_text}"
    return source


def write_lab_with_file(course_fixture, filename, content, added_text):
    """Write the plain lab with `added_text` in its opening, and the file `filename` beside it."""
    path = course_fixture.write_source(make_reworded_lab(added_text)).lab.directory / filename
    path.parent.mkdir(exist_ok=True)
    if filename.endswith((".zip", ".docx")):
        make_zip(path, {"inside": content})
    else:
        path.write_bytes(to_bytes(content))
    return course_fixture


@pytest.fixture(scope="module", params=REPOSITORY_COURSE.list_labs())
def repository_lab(request):
    return load_lab(REPOSITORY_COURSE, request.param)


def test_committed_release_is_current(repository_lab):
    is_current = is_release_current(REPOSITORY_COURSE, repository_lab)
    assert is_current, "Run `make release`, and commit release/."


def test_repository_lab_states_its_points_correctly(repository_lab):
    assert list(find_misstated_points(repository_lab)) == []


def test_release_directory_holds_only_the_labs():
    directory = REPOSITORY_COURSE.get_release_directory(".")
    assert sorted(path.name for path in directory.iterdir()) == REPOSITORY_COURSE.list_labs()


@pytest.fixture(scope="module")
def released_template(make_course_fixture):
    course_fixture = make_course_fixture().write_source(make_plain_lab())
    release(course_fixture)
    return course_fixture


@pytest.fixture
def released_course(course_fixture, released_template):
    """A course in which the plain lab has been released."""
    shutil.copytree(released_template.root, course_fixture.root, dirs_exist_ok=True)
    return course_fixture


def test_release_keeps_visible_tests(released_template):
    assert "assert total == 20" in read_released_file(released_template)


@pytest.mark.parametrize("secret", ["sum(numbers)", "SECRET", "MODEL PROSE"])
def test_release_omits_solutions_and_hidden_tests(released_template, secret):
    assert secret not in read_released_file(released_template)


def test_editing_the_source_makes_the_release_outdated(released_course):
    assert is_release_current(released_course.course, released_course.lab)
    released_course.write_source(make_reworded_lab("More."))
    assert not is_release_current(released_course.course, released_course.lab)


@pytest.mark.parametrize(
    ("cell_id", "cell_source", "expected_message"),
    [
        ("total_answer", "total = 21", "solution earns 0 of 1 on 'total'.*AssertionError"),
        ("total", "assert numbers", "blank lab earns points on 'total'"),
        ("mean", "### BEGIN HIDDEN TEST\nassert mean == 5\n### END HIDDEN TEST", "mistyped"),
        ("setup", "# begin solution\nnumbers = [2, 4, 6, 8]", "mistyped"),
        ("words", "**Rubric.** Centre.\n### BEGIN SOLUTION\nIt.\n### END SOLUTION", "rubric"),
        ("total", "check.key('total', 'A')", "key to a choice"),
        ("mean", INTERCEPT_CHECK.format(3), "points=3, but the cell has 2"),
        ("mean", INTERCEPT_CHECK.format(2) + ";", "must end its cell"),
        ("mean", INTERCEPT_CHECK.format(2) + "\nprint('done')", "must end its cell"),
    ],
)
def test_invalid_lab_is_refused_and_keeps_its_earlier_release(
    released_course, cell_id, cell_source, expected_message
):
    earlier_release = read_released_file(released_course)
    source = make_plain_lab()
    get_cell(source, cell_id).source = cell_source
    with pytest.raises(UserError, match=expected_message):
        release(released_course.write_source(source))
    assert read_released_file(released_course) == earlier_release


def test_full_disk_keeps_the_earlier_release(released_course, monkeypatch):
    earlier_release = read_released_file(released_course)
    write_lab_with_file(released_course, "extra.csv", "x", "See extra.csv.")
    write_bytes = Path.write_bytes

    def fail_on_released_notebook(path, data):
        if path.is_relative_to(released_course.root / "release") and "ipynb" in path.name:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, data)

    monkeypatch.setattr(Path, "write_bytes", fail_on_released_notebook)
    with pytest.raises(UserError, match=r"earlier release is unchanged.*No space left"):
        release(released_course)
    assert read_released_file(released_course) == earlier_release
    remaining_names = [path.name for path in released_course.root.glob("release/**/*")]
    assert remaining_names == ["sums", "sums.ipynb"]


@pytest.mark.parametrize("cell_number", [1, 6, 13])
@pytest.mark.parametrize(
    ("added_cell", "expected_message"),
    [
        (make_test_cell("my total", "assert total"), "An ID has only letters"),
        (new_code_cell("### BEGIN SOLUTION\n1\n### END SOLUTION"), "Make this cell an answer"),
        (make_answer_cell("more", "### BEGIN SOLUTION"), "End the solution"),
    ],
)
def test_cell_that_nbgrader_rejects_is_named(
    course_fixture, added_cell, expected_message, cell_number
):
    source = make_plain_lab()
    source.cells.insert(cell_number - 1, from_dict({**added_cell, "id": "added"}))
    with pytest.raises(UserError, match=f"cell {cell_number}: .*{expected_message}"):
        course_fixture.write_source(source)


def test_duplicate_grade_id_is_reported_at_the_second_cell(course_fixture):
    source = make_plain_lab()
    source.cells.append(from_dict({**make_test_cell("total", "assert total"), "id": "added"}))
    with pytest.raises(UserError, match=r"cell 14: Duplicate grade id: total\. A copied cell"):
        course_fixture.write_source(source)


def test_unreadable_source_is_reported_without_a_cell(course_fixture):
    (course_fixture.write_source(make_plain_lab()).lab.directory / "sums.ipynb").write_text("{")
    with pytest.raises(UserError, match=r"sums\.ipynb: Notebook does not appear to be JSON"):
        load_lab(course_fixture.course, "sums")


def test_misstated_points_are_found_in_headings_and_the_opening(course_fixture):
    source = make_notebook(
        "**4 points, about an hour.**",
        "### Both (3 points)",
        make_test_cell("a", "assert a", points=1),
        "#### Then",
        make_test_cell("b", "assert b", points=2),
        "### Changed (1 point)",
        make_test_cell("c", "assert c", points=2),
        "### Unstated",
        make_test_cell("d", "assert d", points=1),
    )
    assert list(find_misstated_points(course_fixture.write_source(source).lab)) == [
        "The heading 'Changed' gives the points as 1, but the cells give 2.",
        "The opening gives the points as 4, but the cells give 6.",
    ]


@pytest.mark.parametrize(
    ("filename", "content", "added_text"),
    [
        ("Answer key.csv", "20", ""),
        ("section 2.csv", "name,midterm", ""),
        ("section 2.csv", "name,midterm", 'Read `f"site_{number}.csv"` or `f"{name}.csv"`.'),
        ("grades.csv", "name,midterm", 'Read each of `glob("*.csv")`.'),
        ("fitted.csv", "20", 'Colour the plot by "fitted".'),
        ("for tas.txt", "One point for the units.", ""),
        ("notes.docx", "Twenty.", ""),
        ("figure.png", "PNG", "![](other-figure.png)"),
        ("data/expected.json", "20", "Your files are in data/."),
        ("backup.zip", make_plain_lab(), "Open backup.zip."),
        ("help.md", "**Model answer.** Twenty.", "Read help.md."),
        ("tools.py", "total = sum(numbers)\nmean = total / len(numbers)", "`import tools`"),
        ("Untitled.ipynb", make_notebook(new_code_cell("mean = total / len(numbers)")), ""),
        ("sums-Copy1.ipynb", make_plain_lab(), ""),
        ("last year.ipynb", make_plain_lab(), ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_file_that_could_hold_solutions_is_refused(course_fixture, filename, content, added_text):
    with pytest.raises(UserError, match=filename):
        release(write_lab_with_file(course_fixture, filename, content, added_text))
    assert not course_fixture.course.get_release_directory("sums").exists()


@pytest.mark.parametrize(
    ("filename", "reference"),
    [
        ("site_1.csv", 'pd.read_csv(f"site_{number}.csv")'),
        ("north.csv", 'Path().glob("*.csv")'),
        ("tools.py", "import math, numpy as np, tools"),
        ("tools.py", 'importlib.import_module("tools")'),
        ("tools.py", "%run tools"),
    ],
)
def test_file_that_the_lab_reaches_indirectly_is_accepted(course_fixture, filename, reference):
    write_lab_with_file(course_fixture, filename, "x = 1", f"`{reference}`")
    assert list(validate_source(course_fixture.course, course_fixture.lab)) == []


def test_file_that_the_solution_reads_is_released(course_fixture):
    source = make_plain_lab()
    get_cell(source, "total_answer").source = "total = int(open('sum.txt').read())"
    (course_fixture.write_source(source).lab.directory / "sum.txt").write_text("20")
    assert "sum.txt" in release(course_fixture)


def test_file_that_the_solution_saves_is_refused(course_fixture):
    source = make_plain_lab()
    get_cell(source, "total_answer").source += "\ntable.to_csv('out.csv')"
    (course_fixture.write_source(source).lab.directory / "out.csv").write_text("20")
    with pytest.raises(UserError, match=r"out\.csv holds solutions"):
        release(course_fixture)


def test_already_released_table_needs_no_reference(course_fixture):
    release(write_lab_with_file(course_fixture, "extra.csv", "x", "See extra.csv."))
    release(write_lab_with_file(course_fixture, "extra.csv", "y", ""))
    assert read_released_file(course_fixture, "extra.csv") == "y"


def test_referenced_files_are_released_and_listed(course_fixture):
    text = "![](solution%20curve.svg), `from tools import f`, pictures/ and [more](more.ipynb)."
    text += """ Read `f"{name}.csv"` for each name in `["data"]`."""
    filenames = [
        "LICENSE",
        "data.csv",
        "more.ipynb",
        "pictures/a.png",
        "solution curve.svg",
        "tools.py",
    ]
    for filename in filenames:
        content = make_notebook("More.") if filename.endswith(".ipynb") else "x"
        write_lab_with_file(course_fixture, filename, content, text)
    expected_list = ", ".join(sorted([*filenames, "sums.ipynb"]))
    assert release(course_fixture).endswith(f"Students get {expected_list}.")


def test_lab_with_a_module_that_students_complete_is_released_with_a_note(course_fixture):
    course_fixture.configure("c.Autograde.exclude_overwriting = {'sums': ['work.py']}")
    test_cell = make_test_cell("two", "import work\nassert work.get_two() == 2")
    lab = course_fixture.write_source(make_notebook("Complete the module.", test_cell)).lab
    (lab.directory / "work.py").write_text("def get_two():\n    raise NotImplementedError\n")
    assert "Students hand in their own work.py" in release(course_fixture)


def test_summary_reports_an_outdated_copy_in_the_exchange(released_course):
    released_course.configure("c.CourseDirectory.course_id = 'c'", "c.Exchange.root = 'exchange'")
    outbound_directory = released_course.root / "exchange/c/outbound/sums"
    shutil.copytree(released_course.course.get_release_directory("sums"), outbound_directory)
    assert "exchange" not in release(released_course)
    released_course.write_source(make_reworded_lab("More."))
    assert "still holds the old sums" in release(released_course)


def test_check_that_crashes_is_refused(course_fixture):
    source = make_notebook(
        make_locked_cell("setup", "from slrhelpers import check"),
        make_answer_cell("b_answer", "b = 0.52"),
        make_test_cell("b", "check.slope('b', 'audience ~ critic', 'movie_scores')"),
    )
    with pytest.raises(UserError, match="Did you mean 'critics'"):
        release(course_fixture.write_source(source))


def test_summary_shows_the_range_of_answers_over_personal_samples(course_fixture):
    summary = release(course_fixture.copy_lab("hw-01-your-own-sample"))
    lowest, highest = re.search(r"\n +slope +(\S+) to (\S+)", summary).groups()
    assert float(lowest) < float(highest)
