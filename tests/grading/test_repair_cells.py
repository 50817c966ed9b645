"""An honest but messy submission gets the same score as the tidy version of it."""

import json
from copy import deepcopy
from dataclasses import dataclass
from itertools import compress

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from nbgrader.nbgraderformat import MetadataValidator
from support.courses import (
    PLAIN_ANSWERS,
    CourseFixture,
    get_auto_scores,
    get_cell,
    insert_cell_after,
    make_plain_lab,
)
from support.grading import get_scores

from slrhelpers.course.files import hash_files, list_files
from slrhelpers.grading.grader import Grader

FULL_SCORES = {"total": 1, "mean": 2, "root": 4, "words": None}
CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
TEXT_STUB = "YOUR ANSWER HERE"
MAX_AUTOGRADED_CHARACTERS = 1_500_000  # one cell's output limit, and a margin
UNINTERRUPTIBLE_LOOP = (
    "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
)


def duplicate_answer(notebook):
    insert_cell_after(notebook, "mean_answer", deepcopy(get_cell(notebook, "mean_answer")))


def duplicate_test(notebook):
    notebook.cells.append(deepcopy(get_cell(notebook, "total")))


def move_answer_to_copy(notebook):
    cell = get_cell(notebook, "total_answer")
    insert_cell_after(notebook, "total_answer", deepcopy(cell))
    cell.source = CODE_STUB


def move_answer_below_test(notebook):
    cell = get_cell(notebook, "mean_answer")
    insert_cell_after(notebook, "mean", new_code_cell(cell.source))
    cell.source = CODE_STUB


def move_prose_to_new_cell(notebook):
    cell = get_cell(notebook, "words")
    insert_cell_after(notebook, "words", new_markdown_cell(cell.source))
    cell.source = TEXT_STUB


def move_prose_to_code_comment(notebook):
    cell = get_cell(notebook, "words")
    insert_cell_after(notebook, "words", new_code_cell(f"# {cell.source}"))
    cell.source = TEXT_STUB


def move_prose_into_prompt(notebook):
    prompt_cell, answer_cell = notebook.cells[-2:]
    prompt_cell.source += f"\n\n{answer_cell.source}"
    answer_cell.source = TEXT_STUB


def restore_stubs(notebook):
    total_cell = get_cell(notebook, "total_answer")
    total_cell.source = f"{CODE_STUB}\n{total_cell.source}"
    root_cell = get_cell(notebook, "root_answer")
    root_cell.source = root_cell.source.replace(":\n", ":\n    raise NotImplementedError()\n", 1)


def delete_test(notebook):
    notebook.cells.remove(get_cell(notebook, "root"))


def delete_setup(notebook):
    notebook.cells.remove(get_cell(notebook, "setup"))


def edit_test(notebook):
    cell = get_cell(notebook, "total")
    cell.source = "pass"
    cell.metadata.nbgrader.points = 30


def convert_answer_to_markdown(notebook):
    get_cell(notebook, "root_answer").cell_type = "markdown"


def move_test_above_answer(notebook):
    answer_index = notebook.cells.index(get_cell(notebook, "total_answer"))
    test_index = notebook.cells.index(get_cell(notebook, "total"))
    notebook.cells.insert(answer_index, notebook.cells.pop(test_index))


def reorder_cells_in_reverse(notebook):
    notebook.cells.reverse()


def strip_metadata(notebook):
    for cell in notebook.cells:
        cell.metadata = {}


def strip_metadata_and_ids(notebook):
    strip_metadata(notebook)
    for index, cell in enumerate(notebook.cells):
        cell.id = f"new-{index}"


def use_unknown_kernel(notebook):
    notebook.metadata.kernelspec = {"name": "conda-env-stats", "display_name": "stats"}


def use_windows_line_endings(notebook):
    for cell in notebook.cells:
        cell.source = cell.source.replace("\n", "\r\n")


def save_huge_output(notebook):
    get_cell(notebook, "setup").outputs = [new_output("stream", text="x" * 3_000_000)]


def warn_during_test(notebook):
    get_cell(
        notebook, "root_answer"
    ).source = "import warnings\ndef root(x):\n    warnings.warn('old')\n    return x ** 0.5"


def reset_answer_below_test(notebook):
    insert_cell_after(notebook, "total", new_code_cell("total = 0"))
    get_cell(notebook, "mean_answer").source = "mean = 5"


def make_cell_inserter(code, after="total_answer"):
    return lambda notebook: insert_cell_after(notebook, after, new_code_cell(code))


def make_code_appender(code):
    def append_code(notebook):
        get_cell(notebook, "total_answer").source += f"\n{code}"

    return append_code


# Each dictionary maps a student id to the edit that the student makes.
EDITS_WITH_REPAIR_NOTE = {
    edit.__name__: edit
    for edit in (
        duplicate_answer,
        duplicate_test,
        move_answer_to_copy,
        move_answer_below_test,
        move_prose_to_new_cell,
        move_prose_to_code_comment,
        move_prose_into_prompt,
        restore_stubs,
        delete_test,
        delete_setup,
        edit_test,
        convert_answer_to_markdown,
        move_test_above_answer,
        reorder_cells_in_reverse,
        strip_metadata,
        strip_metadata_and_ids,
    )
}
EDITS = EDITS_WITH_REPAIR_NOTE | {
    "unknown_kernel": use_unknown_kernel,
    "windows_line_endings": use_windows_line_endings,
    "huge_saved_output": save_huge_output,
    "warning": warn_during_test,
    "exit": make_code_appender("exit()"),
    "sys_exit": make_cell_inserter("import sys\nsys.exit(1)"),
    "crash": make_code_appender("import ctypes\nctypes.string_at(0)"),
    "hard_exit": make_cell_inserter("import os\nos._exit(0)"),
    "infinite_loop": make_code_appender("while True: pass"),
    "infinite_printing": make_cell_inserter("while True: print('again')"),
    "uninterruptible_loop": make_code_appender(UNINTERRUPTIBLE_LOOP),
    "input": make_cell_inserter("name = input('Name? ')"),
    "syntax_error": make_cell_inserter("def (:"),
    "memory_leak": make_code_appender("kept = []\nwhile True: kept.append(bytearray(20_000_000))"),
    "huge_line": make_cell_inserter("print('x' * 50_000_000)"),
    "pip_and_shell": make_cell_inserter("%pip install seaborn\n!ls\n%matplotlib inline"),
    "name_reused_later": make_cell_inserter("total = 'something else'", after="root_answer"),
    "reset_below_test": reset_answer_below_test,
}
# The files in which each of these students submits a correct notebook.
RENAMED_FILES = {
    "renamed": ["sums (1).ipynb"],
    "upper_case": ["SUMS.IPYNB"],
    "in_subdirectory": ["my work/final.ipynb.json"],
    "beside_blank": ["Copy of sums.ipynb"],
    "same_twice": ["a.ipynb", "b.ipynb"],
}
ENCODINGS = ["utf-8-sig", "utf-16"]


@dataclass(repr=False)  # Hypothesis prints the arguments of a failing test
class GradedClass:
    course_fixture: CourseFixture
    grades: dict
    digest_before_grading: str


def hash_submitted_files(course_fixture):
    return hash_files(list_files(course_fixture.root / "submitted"))


@pytest.fixture(scope="module")
def messy_class(make_course_fixture):
    course_fixture = make_course_fixture().write_source(make_plain_lab())
    course_fixture.configure("c.Grader.cell_seconds = 2", "c.Grader.memory_mb = 700")
    correct_notebook = course_fixture.make_correct_submission()
    blank_notebook = course_fixture.make_submission()
    for student_id, edit in EDITS.items():
        notebook = deepcopy(correct_notebook)
        edit(notebook)
        course_fixture.submit(student_id, notebook)
    for student_id, filenames in RENAMED_FILES.items():
        for filename in filenames:
            course_fixture.submit(student_id, correct_notebook, filename)
    for encoding in ENCODINGS:
        course_fixture.submit(encoding, nbformat.writes(correct_notebook).encode(encoding))
    course_fixture.submit("tidy", correct_notebook)
    course_fixture.submit("blank", blank_notebook)
    course_fixture.submit("beside_blank", blank_notebook)
    course_fixture.submit("beside_scratch", correct_notebook)
    course_fixture.submit("beside_scratch", nbformat.v4.new_notebook(), "Untitled.ipynb")
    digest = hash_submitted_files(course_fixture)
    return GradedClass(course_fixture, course_fixture.grade(), digest)


@pytest.fixture(scope="module")
def grader(messy_class):
    return Grader(messy_class.course_fixture.lab, messy_class.course_fixture.execution_config)


@pytest.mark.parametrize(
    "student_id", ["tidy", "beside_scratch", *EDITS, *RENAMED_FILES, *ENCODINGS]
)
def test_correct_work_gets_full_scores_and_a_valid_notebook(messy_class, student_id):
    assert get_auto_scores(messy_class.grades[student_id]) == FULL_SCORES
    notebook = messy_class.course_fixture.read_autograded_notebook(student_id)
    assert PLAIN_ANSWERS["words"] in get_cell(notebook, "words").source
    nbformat.validate(notebook)
    MetadataValidator().validate_nb(notebook)


@pytest.mark.parametrize("student_id", [*EDITS_WITH_REPAIR_NOTE, *RENAMED_FILES])
def test_repair_gets_a_note(messy_class, student_id):
    assert messy_class.grades[student_id].result.repairs


@pytest.mark.parametrize(
    ("student_id", "expected_notes"),
    [("tidy", []), ("blank", []), ("delete_test", ["Restored the missing cells 'root'."])],
)
def test_notes_list_only_the_repairs_made(messy_class, student_id, expected_notes):
    assert messy_class.grades[student_id].result.repairs == expected_notes


def test_blank_notebook_scores_zero_and_needs_no_marking(messy_class):
    grade = messy_class.grades["blank"]
    assert grade.status == "graded"
    assert grade.score == 0


def test_grading_does_not_change_submitted_files(messy_class):
    assert hash_submitted_files(messy_class.course_fixture) == messy_class.digest_before_grading


@pytest.mark.parametrize("student_id", ["huge_line", "infinite_printing", "huge_saved_output"])
def test_large_output_is_truncated(messy_class, student_id):
    notebook = messy_class.course_fixture.read_autograded_notebook(student_id)
    assert len(json.dumps(notebook)) < MAX_AUTOGRADED_CHARACTERS


@pytest.mark.parametrize("code", ["while True: pass", "import os; os.abort()"])
def test_hang_or_crash_costs_only_the_dependent_questions(course_fixture, code):
    course_fixture.write_source(make_plain_lab()).configure("c.Grader.cell_seconds = 1")
    course_fixture.submit("in_answer", course_fixture.make_correct_submission(total_answer=code))
    function = f"def root(x):\n    {code}"
    course_fixture.submit("in_test", course_fixture.make_correct_submission(root_answer=function))
    grades = course_fixture.grade()
    assert get_auto_scores(grades["in_answer"]) == FULL_SCORES | {"total": 0, "mean": 0}
    assert get_auto_scores(grades["in_test"]) == FULL_SCORES | {"root": 0}


@pytest.mark.parametrize(("answer", "second_guess", "expected_score"), [(5, 6, 2), (6, 5, 0)])
def test_hidden_test_ignores_a_second_guess(
    messy_class, grader, answer, second_guess, expected_score
):
    notebook = messy_class.course_fixture.make_correct_submission(mean_answer=f"mean = {answer}")
    insert_cell_after(notebook, "mean", new_code_cell(f"mean = {second_guess}\nassert mean > 0"))
    assert get_scores(grader, notebook)["mean"] == expected_score


# The order matters: an edit may need a cell that a later edit removes.
COMBINABLE_EDITS = [
    move_prose_to_new_cell,
    restore_stubs,
    move_answer_below_test,
    move_answer_to_copy,
    duplicate_answer,
    make_cell_inserter("1 / 0"),
    make_cell_inserter("exit()", after="root_answer"),
    edit_test,
    move_test_above_answer,
    duplicate_test,
    convert_answer_to_markdown,
    delete_test,
    delete_setup,
    use_windows_line_endings,
    strip_metadata,
]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    selection=st.tuples(*[st.booleans() for _ in COMBINABLE_EDITS]),
    wrong_cell_ids=st.sets(st.sampled_from(["total_answer", "mean_answer", "root_answer"])),
    loses_ids=st.booleans(),
)
def test_any_combination_of_edits_keeps_the_score(
    messy_class, grader, selection, wrong_cell_ids, loses_ids
):
    wrong_answers = {cell_id: f"{PLAIN_ANSWERS[cell_id]} + 1" for cell_id in wrong_cell_ids}
    tidy_notebook = messy_class.course_fixture.make_correct_submission(**wrong_answers)
    edits = list(compress(COMBINABLE_EDITS, selection))
    # A Markdown cell with no id cannot be recognized as a code answer.
    if loses_ids and convert_answer_to_markdown not in edits:
        edits.append(strip_metadata_and_ids)
    messy_notebook = deepcopy(tidy_notebook)
    for edit in edits:
        edit(messy_notebook)
    assert get_scores(grader, messy_notebook) == get_scores(grader, tidy_notebook)
