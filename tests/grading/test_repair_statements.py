"""A student's statements run wherever they are, and the lab's statements are restored."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from support.courses import (
    get_cell,
    insert_cell_after,
    make_answer_cell,
    make_locked_cell,
    make_notebook,
    make_test_cell,
    wrap_hidden_tests,
)
from support.grading import get_scores, grade_notebook, repair_submission

from slrhelpers.course.lab import SETUP_CELL_TITLE
from slrhelpers.grading.dispatch import find_misplaced_checks
from slrhelpers.grading.grader import Grader
from slrhelpers.grading.repair.statements import MAX_CELL_CHARACTERS

OPENING = "# Read [lesson 1](../../notebooks/01-why-model.ipynb)"
SETUP = """import pandas as pd
from slrhelpers import check
FORMULA = "audience ~ " + "critics"
limit = 3
def is_close(a, b):
    return abs(a - b) < 1e-9"""
ANSWERS = {
    "slope_answer": "slope = 0.52",
    "pick_answer": "pick = 'C'",
    "rows_answer": "rows = len(pd.read_csv('flats.csv'))",
    "most_answer": "most = limit",
}
FULL_SCORES = {"slope": 1, "pick": 1, "rows": 1, "most": 2}
FULL_TOTAL = sum(FULL_SCORES.values())


def make_lab(setup=SETUP, expected_maximum=3):
    partial_credit_test = f"import numpy as np\n2 * np.mean([most > 0, most == {expected_maximum}])"
    key = wrap_hidden_tests('check.key("pick", "C")')
    return make_notebook(
        OPENING,
        make_locked_cell("setup", setup),
        make_answer_cell("slope_answer", "slope = 0.52"),
        make_test_cell("slope", 'DATA = "movie_scores"\ncheck.slope("slope", FORMULA, DATA)'),
        make_answer_cell("pick_answer", "pick = 'C'"),
        make_test_cell("pick", f'check.choice("pick")\n{key}'),
        make_answer_cell("rows_answer", "rows = 2"),
        make_test_cell("rows", "assert is_close(rows, 2)"),
        make_answer_cell("most_answer", "most = limit"),
        make_test_cell("most", wrap_hidden_tests(partial_credit_test), points=2),
    )


@pytest.fixture(scope="module")
def shared_course(make_course_fixture):
    course_fixture = make_course_fixture().write_source(make_lab())
    (course_fixture.root / "source/sums/flats.csv").write_text("rent\n1\n2\n")
    return course_fixture


@pytest.fixture(scope="module")
def grader(shared_course):
    return Grader(shared_course.lab, shared_course.execution_config)


@pytest.fixture(scope="module")
def make_submission(shared_course):
    def make_edited_submission(**source_by_cell_id):
        """Return a correct submission with new sources, in which "{}" stands for the old one."""
        notebook = shared_course.make_submission(**ANSWERS)
        for cell_id, source in source_by_cell_id.items():
            cell = get_cell(notebook, cell_id)
            cell.source = source.replace("{}", cell.source)
        return notebook

    return make_edited_submission


def test_added_statements_become_separate_cells(make_submission, grader):
    notebook = make_submission(
        setup="import math\n{}\nhalf = 0.26",
        slope_answer="",
        slope="slope = math.fabs(2 * half)\n{}",
    )
    result = grade_notebook(grader, notebook)
    assert list(result.scores.values()) == list(FULL_SCORES.values())
    graded_notebook = result.notebooks["sums"]
    added_sources = [cell.source for cell in graded_notebook.cells if cell.id.startswith("added")]
    assert added_sources == ["import math", "half = 0.26", "slope = math.fabs(2 * half)"]
    assert get_cell(graded_notebook, "setup").source == SETUP


@pytest.mark.parametrize(
    ("changes", "failed_question"),
    [
        ({"slope_answer": "slope = 1.17\nFORMULA = 'critics ~ audience'"}, "slope"),
        ({"slope_answer": "slope = 1\ncheck.slope = print"}, "slope"),
        ({"slope_answer": "slope = 1", "slope": "check.choice('pick')"}, "slope"),
        ({"rows_answer": "rows = 7", "rows": "assert is_close(rows, 7)"}, "rows"),
        ({"rows_answer": "rows = 7", "setup": SETUP.replace("1e-9", "99")}, "rows"),
        (
            {
                "rows_answer": "rows = 7\nis_close = max",
                "setup": "from slrhelpers import check\nlimit = 3",
            },
            "rows",
        ),
    ],
)
def test_editing_a_test_or_its_inputs_earns_nothing(
    make_submission, grader, changes, failed_question
):
    assert get_scores(grader, make_submission(**changes)) == FULL_SCORES | {failed_question: 0}


def add_guess_below_test(notebook, guess):
    insert_cell_after(notebook, "pick", new_code_cell(guess))


def add_guess_and_check_at_end(notebook, guess):
    notebook.cells.append(new_code_cell(f'{guess}\ncheck.choice("pick")'))


def add_guess_inside_test(notebook, guess):
    get_cell(notebook, "pick").source += f"\n{guess}"


def add_guess_and_check_at_start(notebook, guess):
    insert_cell_after(notebook, "setup", new_code_cell(f'{guess}\ncheck.choice("pick")'))


@pytest.mark.parametrize(
    "add_guess",
    [
        add_guess_below_test,
        add_guess_and_check_at_end,
        add_guess_inside_test,
        add_guess_and_check_at_start,
    ],
)
@pytest.mark.parametrize(
    ("answer", "second_guess", "expected_score"), [("C", "A", 1), ("A", "C", 0)]
)
def test_choice_is_scored_on_the_answer_cell_and_not_on_a_second_guess(
    make_submission, grader, add_guess, answer, second_guess, expected_score
):
    notebook = make_submission(pick_answer=f"pick = {answer!r}")
    add_guess(notebook, f"pick = {second_guess!r}")
    assert get_scores(grader, notebook)["pick"] == expected_score


def test_choice_that_is_only_below_its_test_is_scored(make_submission, grader):
    notebook = make_submission(pick_answer="")
    add_guess_below_test(notebook, "pick = 'C'")
    result = grade_notebook(grader, notebook)
    assert result.scores["sums", "pick"] == 1
    assert result.repairs == [
        "Scored 'pick' from a further run, in the lab's order, with work below a test before it."
    ]


@pytest.mark.parametrize(("answer", "expected_score"), [(-1, 0), (4, 1)])
def test_partial_credit_may_be_a_numpy_number(make_submission, grader, answer, expected_score):
    notebook = make_submission(most_answer=f"most = {answer}")
    assert get_scores(grader, notebook)["most"] == expected_score


@pytest.mark.parametrize("added_code", ["", "\nimport math"])
def test_statements_from_an_earlier_release_are_replaced(
    make_submission, course_fixture, added_code
):
    """The instructor has since changed a constant, and the hidden test that depends on it."""
    course_fixture.write_source(
        make_lab(SETUP.replace("limit = 3", "limit = 5"), expected_maximum=5)
    )
    notebook = make_submission(setup="{}" + added_code, rows_answer="rows = 2")
    result = grade_notebook(Grader(course_fixture.lab, course_fixture.execution_config), notebook)
    assert list(result.scores.values()) == list(FULL_SCORES.values())
    assert "limit = 3" not in str(result.notebooks["sums"])


def test_gui_matplotlib_backend_does_not_reduce_score(make_submission, grader):
    notebook = make_submission(slope_answer="import matplotlib\nmatplotlib.use('QtAgg')\n{}")
    assert get_scores(grader, notebook) == FULL_SCORES


def test_check_may_take_a_constant_of_the_instructor(shared_course):
    assert list(find_misplaced_checks(shared_course.lab.notebooks[0])) == []


@pytest.mark.parametrize("code", ["FORMULA = FORMULA + input()", "if limit: FORMULA = 'y ~ x'"])
def test_check_that_takes_a_computed_variable_is_reported(course_fixture, code):
    (notebook,) = course_fixture.write_source(make_lab(f"{SETUP}\n{code}")).lab.notebooks
    (message,) = find_misplaced_checks(notebook)
    assert message.startswith("sums.ipynb, cell slope: the grader can't know `FORMULA`")


def make_setup_source(title=SETUP_CELL_TITLE, payload_length=150_000):
    """Return a one-file notebook's setup cell. If it ran, it would empty flats.csv."""
    return (
        f'{title}\n_slr_data = "{"x" * payload_length}"\n'
        "def _slr_set_up(packed):\n    open('flats.csv', 'w')\n"
        "_slr_set_up(_slr_data)"
    )


@pytest.mark.parametrize("student_id", ["colab", "no_metadata"])
def test_setup_cell_is_skipped_but_statements_added_to_it_run(
    shared_course, make_submission, student_id
):
    notebook = make_submission(slope_answer="slope = math.fabs(half * 2)")
    notebook.cells[0].source = "# Read lesson 1"
    notebook.cells.insert(0, new_code_cell(f"import math\n{make_setup_source()}\nhalf = 0.26"))
    notebook.nbformat_minor = 0
    for cell in notebook.cells:
        cell_id = cell.pop("id")
        cell.metadata = {**cell.metadata, "id": cell_id} if student_id == "colab" else {}
    shared_course.submit(student_id, notebook)
    assert shared_course.grade(student_ids=[student_id])[student_id].score == FULL_TOTAL
    graded_cells = shared_course.read_autograded_notebook(student_id).cells
    assert [cell.source for cell in graded_cells[:2]] == ["import math\nhalf = 0.26", OPENING]


@pytest.mark.parametrize(
    "options",
    [
        {"title": SETUP_CELL_TITLE.replace("#@title", "# @title")},
        {"title": ""},
        {"payload_length": MAX_CELL_CHARACTERS},
    ],
    ids=["formatted", "title deleted", "large data"],
)
def test_setup_cell_is_reduced_to_the_added_statements(grader, make_submission, options):
    notebook = make_submission()
    notebook.cells.insert(0, new_code_cell(f"{make_setup_source(**options)}\nhalf = 0.26"))
    assert repair_submission(grader.lab, notebook).cells[0].source == "half = 0.26"


def make_blank_one_file_notebook(course_fixture):
    notebook = course_fixture.make_submission()
    notebook.cells.insert(0, new_code_cell(make_setup_source()))
    return notebook


def test_blank_one_file_notebook_beside_the_work_is_ignored(shared_course, make_submission):
    shared_course.submit("both", make_blank_one_file_notebook(shared_course))
    shared_course.submit("both", make_submission(), "sums (1).ipynb")
    assert shared_course.grade(student_ids=["both"])["both"].score == FULL_TOTAL


def test_lessons_beside_a_blank_notebook_are_ignored(shared_course):
    shared_course.submit("blank", make_blank_one_file_notebook(shared_course))
    shared_course.submit("blank", make_notebook(new_markdown_cell("# Lesson")), "lessons/01.ipynb")
    grade = shared_course.grade(student_ids=["blank"])["blank"]
    assert grade.score == 0
    assert grade.result.repairs == []


@pytest.mark.parametrize(
    "code",
    [
        "rows = len(pd.read_csv('/content/drive/MyDrive/flats.csv'))",
        r"rows = len(open(r'C:\Users\Ann\Flats (1).csv').readlines()) - 1",
        "import numpy as np, os\nos.chdir('/content')\n"
        "rows = len(np.loadtxt('~/flats.csv', skiprows=1))",
        "from pathlib import Path\nrows = len(Path('a/flats.csv').read_text().split()) - 1",
        "rows = len(pd.read_csv('https://example.invalid/data/flats.csv?raw=true'))",
    ],
)
def test_path_from_another_machine_reads_the_lab_file(make_submission, grader, code):
    result = grade_notebook(grader, make_submission(rows_answer=code))
    assert result.scores["sums", "rows"] == 1
    assert result.repairs == [
        "Read flats.csv in place of a path that only the student's machine has."
    ]


@pytest.mark.parametrize("directory", ["/content/out", "/Users/ann", "C:/Users/Ann", "figures"])
def test_saving_to_a_missing_directory_does_not_reduce_score(make_submission, grader, directory):
    code = f"""import matplotlib.pyplot as plt, os
os.makedirs('/content/out', exist_ok=True)
plt.figure(figsize=(1, 1)).savefig('{directory}/plot.png')
pd.read_csv('flats.csv').to_csv('{directory}/kept.csv')
pd.DataFrame({{'a': [1]}}).to_csv('{directory}/flats.csv')
assert len(pd.read_csv('{directory}/flats.csv')) == 1 < len(pd.read_csv('flats.csv'))
rows = len(pd.read_csv('{directory}/kept.csv'))"""
    assert get_scores(grader, make_submission(rows_answer=code)) == FULL_SCORES


def test_google_colab_module_does_not_reduce_score(make_submission, grader):
    code = (
        "import io, google.colab.output\nfrom google.colab import drive, files\n"
        "%load_ext google.colab.data_table\ndrive.mount('/content/drive')\n"
        "files.download('x')\n"
        "rows = len(pd.read_csv(io.BytesIO(files.upload()['flats.csv'])))"
    )
    assert get_scores(grader, make_submission(rows_answer=code)) == FULL_SCORES
